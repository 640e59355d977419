"""Ways to move and combine clues."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import ELEMENT, RESULT, Clue

MAX_CONSTANTS = 40
_MAX_PATH = 4
_MAX_CLUES = 48
Clues = Iterator[Clue]


def within(path: tuple[str, ...], clues: Iterable[Clue]) -> Clues:
    """The same clues, as seen from a value that holds theirs at `path`."""
    for c in clues:
        if len(path) + len(c.path) - (*path, *c.path).count(RESULT) <= _MAX_PATH:
            yield Clue(c.kind, c.type, path + c.path, c.constants, c.pattern, c.confidence, c.text, c.line)


def merged(clues: Iterable[Clue], limit: int = _MAX_CLUES, by_kind: bool = True) -> tuple[Clue, ...]:
    """One clue for each path, type and pattern, with all their constants. Shallow and sure ones come first."""
    kept: dict[object, Clue] = {}
    for clue in clues:
        key = (clue.path, clue.type, clue.pattern, by_kind and clue.kind)
        known = kept.setdefault(key, clue)
        if known is not clue and (clue.constants or clue.confidence > known.confidence):
            constants = distinct(known.constants + clue.constants)[:MAX_CONSTANTS]
            best = clue if clue.confidence > known.confidence else known
            kept[key] = best if constants == best.constants else replace(best, constants=constants)
    typed = {clue.path for clue in kept.values() if clue.type}
    useful = (clue for clue in kept.values() if clue.type or clue.required or clue.path not in typed)
    return tuple(sorted(useful, key=lambda clue: (len(clue.path), -clue.confidence))[:limit])


def declared_as(shapes: Iterable[Clue], written: str, line: int) -> list[Clue]:
    """The clues of a declared type, which show it as it is `written`."""
    shown = "{" + " ".join(written.split())[:60] + "}"
    # A member that may hold anything must still be there.
    telling = (one for one in shapes if one.type or (one.required and one.path and one.path[-1] != ELEMENT))
    return [
        replace(one, kind=one.kind if one.type else "member", confidence=0.95, text=shown, line=line) for one in telling
    ]


def distinct(values: Iterable[Scalar]) -> tuple[Scalar, ...]:
    return tuple({(type(value), value): value for value in values}.values())


def passed_on(clues: Iterable[Clue]) -> Clues:
    """What a callee's parameter says about the argument that a caller gives it."""
    for clue in clues:
        if clue.kind != "name":
            sure = round(clue.confidence * 0.8, 2)
            yield Clue("passed", clue.type, clue.path, clue.constants, clue.pattern, sure, clue.text, clue.line)
