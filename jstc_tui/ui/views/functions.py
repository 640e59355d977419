"""The tree of files and functions."""

from __future__ import annotations

from functools import lru_cache
from itertools import groupby

from rich.text import Text

from jstc_tui.domain.events import Breakpoint, Outline
from jstc_tui.domain.outcome import Coverage
from jstc_tui.session import why
from jstc_tui.session.state import State
from jstc_tui.ui import fuzzy
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.text import ACCENT, BAD, FAINT, GOOD, WARN, LazyRows, Row, fit, line, note, share

LEGEND = (
    "✓ tested   ✗ failing   ? suspect   ! blocked   · no tests yet   ▶ running   ● breakpoint   ✎ note   ◎ only this"
)
_WIDEST = 72


def reached(coverage: Coverage) -> tuple[int, int]:
    """Statements and branches together."""
    return coverage.statements[0] + coverage.branches[0], coverage.statements[1] + coverage.branches[1]


def need(state: State) -> dict[str, tuple[float, int]]:
    """For each function, a key that sorts the least tested first, and of those the one with most to gain."""
    pairs = {id: reached(state.coverage(id)) for id in state.functions}
    return {id: (done / total if total else 1.0, done - total) for id, (done, total) in pairs.items()}


def blockage(state: State) -> dict[str, tuple[float, int]]:
    """Those with no test although they were tried, then those left with gaps, the untried, and the covered."""

    def rank(function: str) -> tuple[float, int]:
        left, work = why.missed(state, function), state.work.get(function)
        is_stuck = work is not None and bool(work.obstacles or work.attempts)
        return 0 if why.is_blocked(state, function) else 3 if not left else 1 if is_stuck else 2, -left

    return {id: rank(id) for id in state.functions}


class _Same:
    """Lets a cache tell large values apart by identity."""

    def __init__(self, *values: object) -> None:
        self.values = values

    def __hash__(self) -> int:
        return hash(tuple(map(id, self.values)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and all(a is b for a, b in zip(self.values, other.values, strict=True))


def listed(ui: UiState) -> list[Item]:
    """The tree's items, in order. An unexported function is among them while it is selected."""
    function = ui.function
    guest = function.id if function and not function.public else ""
    return _listed(ui, _Same(ui.session.state.functions, ui.ranks, ui.folded), ui.query, ui.unexported, guest)


@lru_cache(maxsize=1)
def _listed(ui: UiState, _: _Same, query: str, unexported: bool, guest: str) -> list[Item]:
    state = ui.session.state
    aside = state.reach.files.keys() - state.reach.counted  # a narrowed run does not know how well these are tested
    everyone = [
        f for f in state.functions.values() if f.id == guest or (f.file not in aside and (f.public or unexported))
    ]
    if query:
        ranked = [(rank, len(f.name), f.id) for f in everyone if (rank := _match(query, f)) is not None]
        return [Item("function", id) for *_, id in sorted(ranked)]
    if (ranks := ui.ranks) is not None:
        return [Item("function", f.id) for f in sorted(everyone, key=lambda f: ranks.get(f.id, (0.0, 0)))]
    items = []
    for file, functions in groupby(sorted(everyone, key=lambda f: (f.file, f.line)), key=lambda f: f.file):
        items.append(Item("file", file))
        items += [] if file in ui.folded else [Item("function", function.id) for function in functions]
    return items


def _match(query: str, function: Outline) -> int | None:
    ranks = [fuzzy.match(query, name) for name in (function.name, function.name.rpartition(".")[2])]
    ranks.append(10 if query.lower() in function.id.lower() else None)
    return min((rank for rank in ranks if rank is not None), default=None)


def tree(ui: UiState, width: int) -> LazyRows | list[Row]:
    state, items = ui.session.state, listed(ui)
    if not items:
        if state.index is None:
            return note("Not indexed yet.")
        return note(f"No function matches '{ui.query}'." if ui.query else "No exported function was found.")
    suspected = {entry.suspect.function for entry in state.suspects.values() if entry.raised}
    flat, width = bool(ui.query or ui.ranks is not None), min(width, _WIDEST)

    def make(position: int) -> Text:
        item = items[position]
        if item.kind == "file":
            path = item.id if len(item.id) <= width - 7 else f"…{item.id[8 - width :]}"
            label = line(("▸ " if item.id in ui.folded else "▾ ", FAINT), (path, "bold"))
            return _with_share(label, state.reach.within(item.id), width)
        function = state.functions[item.id]
        badges = _badges(ui, function.id)
        room = width - 7 - 2 * (not flat) - len(badges)
        name = function.name if len(function.name) <= room else f"…{function.name[1 - room :]}"
        label = line("" if flat else "  ", _status(ui, function.id, suspected), " ")
        label += line((name, "" if function.public else "italic"), (badges, ACCENT))
        if flat and len(name) + len(file := f" {function.file.rpartition('/')[2]}") <= room:
            label += line((file, FAINT))
        return _with_share(label, state.coverage(function.id), width)

    return LazyRows(items, make)


def _with_share(label: Text, coverage: Coverage, width: int) -> Text:
    figure, style = share(reached(coverage))
    return line(fit(label, width - 5), (figure.rjust(5), style))


def _status(ui: UiState, function: str, suspected: set[str]) -> tuple[str, str]:
    state, running = ui.session.state, ui.session.machine.running
    tests = state.tests_of(function)
    if running and running.function == function:
        return "▶", ACCENT
    if function in state.on_disk.failing_functions or any(entry.status in ("changed", "insisted") for entry in tests):
        return "✗", BAD
    if function in suspected:
        return "?", WARN
    if any(entry.passing for entry in tests):
        return "✓", GOOD
    attempts = state.work[function].attempts if function in state.work else []
    if attempts and attempts[-1].having("failed", "invalid"):
        return "✗", BAD
    return ("!", WARN) if why.is_blocked(state, function) else ("·", FAINT)


def _badges(ui: UiState, function: str) -> str:
    state = ui.session.state
    holds = {
        " ◎": ui.scope == function,
        " ●": Breakpoint("function", function) in state.breakpoints,
        " ✎": bool(state.notes.get(function)),
    }
    return "".join(badge for badge, shown in holds.items() if shown)
