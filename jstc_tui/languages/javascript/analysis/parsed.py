"""What parsing one file yields. It depends on nothing but that file, so it is cached by the file's digest."""

from dataclasses import dataclass

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import Argument, Clue, Function

Span = tuple[int, int]  # in bytes, after any BOM


@dataclass(frozen=True)
class Link:
    """A function of the same file, by id, or else a path into an imported module."""

    function: str = ""
    module: str = ""
    path: tuple[str, ...] = ()


@dataclass(frozen=True)
class ParsedCall:
    line: int
    text: str
    target: Link
    args: tuple[Argument, ...]
    results: tuple[tuple[int, Link], ...]  # arguments that are the result of another call, by position


@dataclass(frozen=True)
class ParsedFunction:
    function: Function  # without its source, needs and calls, and not yet public
    anchors: tuple[tuple[int, int], ...]  # lines and columns at which V8 may say that it starts
    source: Span
    needs: tuple[Span, ...]
    calls: tuple[ParsedCall, ...]
    base: Link | None = None  # for a class with no constructor: the class whose parameters it takes
    hidden: bool = False  # it is private or protected
    browser: str = ""  # what it does that needs one
    texts: tuple[str, ...] = ()  # that its JSX shows only under a condition


@dataclass(frozen=True)
class Named:
    """A statement that gives a name to a function, or to what `wrapper` makes of one. "" names the module."""

    name: str
    target: Link
    wrapper: str = ""


@dataclass(frozen=True)
class Import:
    specifier: str  # empty if it is computed
    line: int
    eager: bool  # loading the file needs it


@dataclass(frozen=True)
class ParsedFile:
    functions: tuple[ParsedFunction, ...] = ()
    names: tuple[Named, ...] = ()
    imports: tuple[Import, ...] = ()
    module_syntax: bool = False
    jsx: bool = False
    doc: str = ""
    constants: tuple[Scalar, ...] = ()
    patterns: tuple[str, ...] = ()
    members: tuple[Clue, ...] = ()
    outline: str = ""  # a digest of the code outside function bodies
    error_line: int = 0
    problem: str = ""  # why it was not analysed
