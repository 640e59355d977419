"""What an adapter declares about its language, so that the core needs no word of any."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from jstc_tui.domain.case import Export, Scalar, Value
from jstc_tui.domain.code import Function

_NEVER = re.compile("(?!)")


@dataclass(frozen=True)
class Syntax:
    """Patterns for the little that the core has to recognise in source text."""

    receiver: re.Pattern[str] = _NEVER  # what stands before the name of a method's own field
    borrows_receiver: re.Pattern[str] = _NEVER  # in a function that is no method, yet must be called on an object
    callback: re.Pattern[str] = _NEVER  # the start of a function that still works when a spy wraps it
    special: re.Pattern[str] = _NEVER  # a member whose name means something to the language itself
    exit: re.Pattern[str] = _NEVER  # the message of a trapped exit, with the status as its group
    nouns: tuple[
        tuple[re.Pattern[str], str], ...
    ] = ()  # finds a name in an expression: of a "class", say, or of its type
    names_tests: bool = False  # a test's title becomes an identifier, in which only words can be read
    regexp: Callable[[str], Value] | None = None  # a pattern as a value, if a test can match an error's message


@dataclass(frozen=True)
class Field:
    """A member that a test can give a class of its own."""

    type: Value
    value: Value
    data: Value  # that value as JSON would hold it


@dataclass(frozen=True)
class ClassParts:
    """What a test can make its own classes of."""

    fields: Mapping[str, Field]  # by name, the plainest first
    list_type: Value
    optional_type: Value
    aliases: tuple[Value, ...] = ()  # the project's own names for types


@dataclass(frozen=True)
class Driver:
    """A framework's way into a function that nobody calls directly."""

    kind: str  # of the fixture, which takes the function and then one of `inputs`
    fits: Callable[[Function], bool]
    inputs: tuple[tuple[Value, ...], ...]
    named: Mapping[str, tuple[Scalar, ...]] = field(default_factory=dict)  # values, by a word of a parameter's name


@dataclass(frozen=True)
class Streams:
    """The names by which a test drives the platform's streams and emitters of events."""

    writers: tuple[str, ...]
    listen: str
    emit: str
    events: tuple[str, ...]


@dataclass(frozen=True)
class Trials:
    """What the rules for suspects need to say in the language."""

    append: str = "add"  # the method that lengthens a list
    hash: Export | str = "hashCode"  # the function that hashes an object, or the object's method
    long: Mapping[str, Value] = field(default_factory=dict)  # more than a stack has frames, by type: "number array"
    deep: Mapping[str, Value] = field(default_factory=dict)
    inherited: tuple[str, ...] = ()  # words that every table seems to have as keys
    intrusions: tuple[Value, ...] = ()  # input whose keys lead to what all objects share
    shared_members: Value | None = None  # the names of the members that code has added to all objects
    variable: Callable[[str], Value] | None = None  # the global one of a name, which need not exist


@dataclass(frozen=True)
class Abilities:
    fixtures: frozenset[str]  # the kinds that its tests can have
    samples: Mapping[str, tuple[Value, ...]]  # natural values of each type that has no literal, the plainest first
    syntax: Syntax = Syntax()
    drivers: tuple[Driver, ...] = ()
    classes: ClassParts | None = None
    streams: Streams | None = None
    trials: Trials = Trials()
    forks: bool = False  # a run that leaves the modules changed is the last in its process
