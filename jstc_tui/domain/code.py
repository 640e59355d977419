"""What analysis knows about a project's source and its libraries."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

from jstc_tui.domain.case import Case, Export, Scalar, Statement
from jstc_tui.domain.records import loads, record

# The vocabulary of types that all languages share. Any other type is the name of a class.
TYPES = frozenset({
    "string", "number", "bigint", "boolean", "null", "undefined", "array", "object", "function", "regexp", "date",
    "buffer", "error", "promise", "stream", "map", "set", "path", "url",
})  # fmt: skip
ELEMENT = "[]"
SETTER = "="  # ends the name of the member that assigns to a field
RESULT = "()"  # of calling it. Where one clue says "promise", the others there describe what that resolves to


def is_field(state: str) -> bool:
    """Whether one of a function's `reads` or `writes` belongs to its receiver, and not to its module."""
    return "." in state


@record
class Clue:
    """One sign of what a value should be. `path` leads into it through member names, ELEMENT and RESULT."""

    kind: Literal["declared", "default", "guard", "coercion", "member", "compared", "pattern", "passed", "name"]
    type: str = ""
    path: tuple[str, ...] = ()
    constants: tuple[Scalar, ...] = ()  # values that it is compared with, or defaults to
    pattern: str = ""  # a regular expression that it is tested against
    confidence: float = 0.5
    text: str = ""  # the code that shows it, in a few words
    line: int = 0
    required: bool = False  # a compiler refuses a test whose value has nothing at `path`, or another type


@record
class Param:
    name: str
    optional: bool = False
    rest: bool = False
    declared: str = ""  # the annotation or documented type, as written
    clues: tuple[Clue, ...] = ()
    named: bool = False  # a test passes it by name. These stand after the others, but before a `rest`.


@record
class Argument:
    text: str = ""
    type: str = ""
    constants: tuple[Scalar, ...] = ()  # the literal, if it is one
    parameter: str = ""  # the caller's parameter that is passed on
    result_of: str = ""  # the id of the function whose result it is


@record
class CallSite:
    """A call to one of the project's functions (`callee` is its id) or to `member` of a library."""

    line: int
    text: str
    callee: str = ""
    library: str = ""
    member: str = ""
    args: tuple[Argument, ...] = ()


@record
class Example:
    """Code from the documentation, or one of the project's own tests."""

    code: str
    file: str
    line: int
    title: str = ""


@record
class Document:
    """A sample of the data that a project reads."""

    title: str
    format: str  # as a file's extension has it
    text: str


@record
class Subclass:
    """The least class that extends an abstract one or a mixin. Each member has a name, and the type that it gives."""

    name: str
    base: Export
    methods: tuple[tuple[str, str], ...] = ()
    properties: tuple[tuple[str, str], ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.methods or self.properties)


@record
class Entry:
    """How a test reaches a function that a framework calls. entries.py says what such a call looks like."""

    driver: str  # the kind of the fixture
    framework: str  # its first argument, which only the adapter reads
    label: str  # the driver's method: "GET /orders/:id"
    target: Export | None = None  # its second argument, such as the application
    fixture: str = ""  # or else the name of the project's fixture that gives that
    maker: str = ""  # or else the id of the function that makes it
    through: tuple[str, ...] = ()  # the ids of what may run on the way, such as middleware
    texts: tuple[str, ...] = ()  # what a component shows only at times, so that a test can say that it is absent
    overrides: tuple[tuple[str, Export], ...] = ()  # (parameter, the dependency whose result it stands in for)


@record
class Function:
    """Any function in the source, nested and unexported ones too. Lines count from 1.

    A test reaches a public one through `access`, or as `member` of an instance of `owner` or of its `entry`'s driver.
    """

    id: str  # "file:qualified name"; unchanged when lines move
    name: str  # the public name, else the declared one
    file: str
    line: int
    end_line: int
    source: str  # empty for nested functions: their parent holds it
    kind: Literal["function", "constructor", "method", "getter", "setter"] = "function"
    params: tuple[Param, ...] = ()
    public: bool = False
    access: Export | None = None
    owner: str = ""  # the id of a method's constructor
    member: str = ""
    parent: str = ""  # the id of the function that it is nested in
    style: Literal["sync", "promise", "callback"] = "sync"
    doc: str = ""
    returns: str = ""  # the declared result type, as written
    return_types: tuple[str, ...] = ()  # the same in TYPES and class names; empty if anything goes
    needs: tuple[str, ...] = ()  # the rest of its slice: imports and declarations of its file that it uses
    calls: tuple[CallSite, ...] = ()
    reads: tuple[str, ...] = ()  # changeable state that it shares: module variables, and fields after their receiver
    writes: tuple[str, ...] = ()
    guards: tuple[tuple[int, str], ...] = ()  # (line, condition under which it throws)
    constants: tuple[Scalar, ...] = ()  # string and number literals in its body, nested functions included
    patterns: tuple[str, ...] = ()  # its regular expressions, without delimiters or flags
    examples: tuple[Example, ...] = ()
    typed: bool = False  # a call with other types than its `declared` clues give would not compile
    strict: bool = False  # a call with more or fewer arguments than `params` allow fails
    overload: str = ""  # tells it from others of the same name
    makes: tuple[str, ...] = ()  # if typed: the class of its result, then that class's supertypes
    generated: bool = False  # by a tool: it makes objects for tests, and gets none itself
    subclass: Subclass | None = None  # of a constructor whose class is there to be extended
    entry: Entry | None = None
    set_up: tuple[str, ...] = ()  # the names of the project's fixtures that a call may need
    arranging: str = ""  # `arranged` as a Case in JSON, since the cache cannot tell one statement from another

    @property
    def arranged(self) -> tuple[Statement, ...]:
        """What may have to stand before a call. Search fills the rows among it."""
        return loads(self.arranging, Case).statements if self.arranging else ()

    def yields_to_callback(self, position: int) -> bool:
        """Whether a function in this place is meant for a later parameter, as where options are left out."""
        signs = [
            {clue.kind for clue in param.clues if clue.type == "function" and not clue.path} for param in self.params
        ]
        own, *later = signs[position:] or [set()]
        return "name" not in own and ("guard" in own or not own) and any("name" in one for one in later)

    @property
    def shown(self) -> str:
        """A route or a command goes by what its users type."""
        return self.entry.label if self.entry and self.entry.driver in ("http_client", "command_runner") else self.name


@record
class SourceFile:
    path: str  # relative to the project, with forward slashes
    digest: str
    language: str
    format: str = ""  # JavaScript: "commonjs" or "module". Python: the dotted name that imports it
    doc: str = ""
    imports: tuple[str, ...] = ()  # files of the project
    libraries: tuple[str, ...] = ()  # packages, without built-ins
    exports: tuple[tuple[str, str], ...] = ()  # (name, type) as loading showed them; "" names the module itself
    loads: bool = True
    settings: tuple[tuple[str, str], ...] = ()  # variables that a test must set before it loads this, with their values
    writes: bool = False  # loading it makes folders or log files, which a test must keep it from doing
    logs: tuple[str, ...] = ()  # folders that loading it makes and files that it appends to, which a test must discard
    stays_open: bool = False  # loading it starts a timer or a server
    constants: tuple[Scalar, ...] = ()  # literals outside any function
    patterns: tuple[str, ...] = ()
    members: tuple[Clue, ...] = ()  # how each member name is used, on whatever object; `path` is (name,)


@record
class Skipped:
    file: str
    reason: str
    line: int = 0
    is_copy: bool = False  # of other code, as a bundle is
    is_language: bool = False  # all the files of one, which `file` is a pattern for


@record
class Index:
    name: str  # the package's name, else its folder's
    files: tuple[SourceFile, ...] = ()
    functions: tuple[Function, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    examples: tuple[Example, ...] = ()  # code blocks of the README and other documentation
    tests: tuple[Example, ...] = ()  # the project's own tests, one each
    entries: tuple[tuple[str, str], ...] = ()  # (specifier that users import, file), the main one first
    outside: tuple[str, ...] = ()  # sources that are there, but that a narrowed run has not read
    left_out: tuple[str, ...] = ()  # files that others need, and that get no tests: generated code and the like
    fixtures: tuple[tuple[str, str], ...] = ()  # (name, type) of the project's that a saved test may ask for

    @cached_property
    def by_id(self) -> dict[str, Function]:
        return {function.id: function for function in self.functions}

    @cached_property
    def by_path(self) -> dict[str, SourceFile]:
        return {file.path: file for file in self.files}

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """Of all sources, for what must not depend on how a run is narrowed, such as the name of a file of tests."""
        return (*self.by_path, *self.outside)

    @cached_property
    def public(self) -> tuple[Function, ...]:
        return tuple(function for function in self.functions if function.public)


@record
class Signature:
    name: str  # "parse", "Client", "Client.open"; the package's own name if the module is the function
    kind: Literal["function", "class", "static method", "instance method"]
    params: tuple[str, ...] = ()
    returns: str = ""
    doc: str = ""
    examples: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    file: str = ""  # the best evidence, relative to the project
    line: int = 0
    source: str = ""  # its opening lines


@record
class Library:
    name: str
    version: str
    signatures: tuple[Signature, ...] = ()
    problem: str = ""  # why it was skipped


def without_item_types(type: str) -> str:
    """As a run shows it: "tuple" for "str int tuple"."""
    return type.rpartition(" ")[2]
