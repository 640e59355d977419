"""What a run left behind, in no language's terms. A harness reports it, and the oracle makes assertions of it."""

from __future__ import annotations

from typing import Literal

from jstc_tui.domain.case import Value
from jstc_tui.domain.records import record


@record
class Seen:
    """One value. A harness states only what a test in its language could assert.

    A thrown error has the type "error". Its parts are what tells it from others, such as "name" or "code", its
    "message", and its own fields. Where a test names its class in code, that is the part "class".
    """

    type: str  # as a `type` check names it
    literal: Value | None = None  # what it equals. A very long text is cut, and then has no size
    shape: Literal["list", "record", ""] = ""  # it equals a literal made of its parts
    parts: tuple[tuple[str | int, Seen], ...] = ()  # each under the step that leads to it
    keys: tuple[str, ...] = ()  # of a record, where they differ from the steps
    size: int | None = None
    class_name: str = ""
    declared: bool = False  # the compiler already vouches for its class
    id: int = 0  # the same for the same object, and 0 where identity means nothing
    local: bool = False  # the machine or the platform's release decides what it holds


@record
class Observation:
    """`how` it came to be: an input that is as it was given, something made or changed, or a double's record."""

    subject: Value
    how: Literal["given", "made", "recorded", "threw", "rejected"]
    seen: Seen
    whole: bool = False  # no path into it can be written


@record
class Snapshot:
    observations: tuple[Observation, ...] = ()  # of the variables in their order, then of files and output
    files: tuple[str, ...] | None = None  # what `list_files` gives, if the test has a folder and can list it
    folder: str = ""  # that folder, if a test can name a path in it as text
    project: str = ""
    paths: tuple[str, ...] = ()  # others of this machine
    noise: str = ""  # a pattern for text that no other run would repeat, such as an object's address
