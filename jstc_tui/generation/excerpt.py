"""As much of a function's source as a prompt can afford. It goes by indentation, so it fits any language."""

import re
from collections.abc import Iterator

from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.text import estimate_tokens, is_comment, source_lines

_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_IMPORT = re.compile(r"import |from \S+ import |(const|let|var) [^=]+= require\(")  # it tells nothing of arguments
_DOCSTRING = re.compile(r"""(?<=:\n)\s*r?("{3}|'{3}).*?\1""", re.DOTALL)  # the prompt has its gist
_LINE_WIDTH = 160


def excerpt(function: Function, index: Index, scenario: Scenario | None, tokens: int) -> str:
    """The function and, if the scenario's line is in another, that one too. Spare room goes to what it needs."""
    line = scenario.line if scenario else 0
    helper = _helper(function, index, scenario) if scenario and line else None
    if helper:
        below = _trimmed(helper, index, line, tokens // 2)
        call = next((site.line for site in function.calls if site.callee == helper.id), 0)
        return f"{_trimmed(function, index, call, tokens - estimate_tokens(below))}\n{below}"
    text = _trimmed(function, index, line, tokens)
    needs: list[str] = []
    for whole in function.needs:
        need = "\n".join(line for line in whole.splitlines() if not is_comment(line))
        if not _IMPORT.match(need) and estimate_tokens("\n".join((*needs, need, text))) <= tokens:
            needs.append(need)
    return "\n".join((*needs, text))


def _helper(function: Function, index: Index, scenario: Scenario) -> Function | None:
    def holds(other: Function) -> bool:
        return other.file == scenario.file and other.line <= scenario.line <= other.end_line

    if holds(function):
        return None
    # The widest one, unless that is a wrapper around the whole module.
    around = [other for other in index.functions if holds(other)]
    apart = [f for f in around if f.file != function.file or not f.line <= function.line <= f.end_line]
    return max(apart, key=lambda other: other.end_line - other.line, default=None)


def _trimmed(function: Function, index: Index, target: int, tokens: int) -> str:
    source = _DOCSTRING.sub(lambda doc: "\n" * doc[0].count("\n"), "\n".join(source_lines(function, index)), count=1)
    lines = {
        number: text.rstrip().expandtabs(2)[:_LINE_WIDTH]
        for number, text in enumerate(source.split("\n"), function.line)
        if text.strip() and not is_comment(text)
    }
    kept: set[int] = set()
    for number in _by_relevance(lines, target, {param.name for param in function.params}):
        cost = 0 if number in kept else estimate_tokens(lines[number].lstrip()) + 2
        if cost <= tokens or not kept or number == target:
            kept.add(number)
            tokens -= cost
        elif tokens < 12:
            break
    shown: list[str] = []
    for number, text in lines.items():
        if number in kept:
            shown.append(text)
        elif shown[-1].strip() != "...":
            shown.append(" " * _indent(text) + "...")
    return "\n".join(shown)


def _by_relevance(lines: dict[int, str], target: int, params: set[str]) -> Iterator[int]:
    """The signature; the target, the blocks around it and where its names were last used; then from the top."""
    numbers = list(lines)
    yield from numbers[:1]
    if target in lines:
        above = [number for number in reversed(numbers[1:]) if number < target]
        path = [target]
        for number in above:
            if _indent(lines[number]) < _indent(lines[path[-1]]):
                path.append(number)
        yield from path
        yield from numbers[numbers.index(target) + 1 :][:1]
        names = {name for number in path for name in _NAME.findall(lines[number])} - {"if", "else", "return"}
        for number in above:
            assigned = re.match(r"\s*(?:\w+\s+)?([\w$.]+)\s*[-+|]?=(?!=)", lines[number])
            if assigned and assigned[1].rpartition(".")[2] in names:
                names.update(_NAME.findall(lines[number]))
                yield number
    yield from (number for number in numbers if params.intersection(_NAME.findall(lines[number])))
    yield from numbers


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
