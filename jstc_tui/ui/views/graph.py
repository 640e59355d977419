"""The selected function among its neighbours: what leads to it above, and the rest below."""

from collections.abc import Mapping, Sequence

from jstc_tui.domain.graph import Link, Relation
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.text import ACCENT, FAINT, Row, fit, line, note, row

CENTRE = Item("mark")
_LOOSE = "··"
# Each relation's edge, and what the neighbour is to the function.
_ABOVE: dict[Relation, tuple[str, str]] = {
    "callers": ("──", "caller"),
    "producers": ("╌╌", "data in"),
    "state writers": ("╌╌", "sets state"),
}
_BELOW: dict[Relation, tuple[str, str]] = {
    "callees": ("─▶", "callee"),
    "libraries": ("─▶", "library"),
    "consumers": ("╌▶", "data out"),
    "state readers": ("╌▶", "reads state"),
    "twins": ("══", "twin"),
    "inverses": ("◀▶", "inverse"),
    "similar names": (_LOOSE, "like name"),
    "same file": (_LOOSE, "same file"),
}


def graph(ui: UiState, width: int) -> list[Row]:
    function, relations = ui.function, ui.session.graph
    if function is None:
        return note("Select a function to see its neighbours.")
    if relations is None:
        return note("The graph needs the sources, which this view has not read.")
    return draw(function.name, relations.neighbours(function.id), width)


def draw(name: str, neighbours: Mapping[Relation, Sequence[Link]], width: int) -> list[Row]:
    names = min(max((len(link.name) for links in neighbours.values() for link in links), default=0), width - 16)

    drawn: set[str] = set()

    def side(edges: dict[Relation, tuple[str, str]], end: int, corner: str) -> list[Row]:
        links: list[tuple[Relation, Link]] = []
        for relation in edges:
            loose = edges[relation][0] == _LOOSE  # not worth a second row for a neighbour that is drawn already
            links += [(relation, link) for link in neighbours.get(relation, ()) if not (loose and link.target in drawn)]
            drawn.update(link.target for _, link in links)
        rows = []
        for position, (relation, link) in enumerate(links):
            edge, role = edges[relation]
            joint = corner if position == end % len(links) else "├"
            label = link.name if len(link.name) <= names else f"…{link.name[1 - names :]}"
            why = f"  {link.evidence.note}" if width > names + 28 else ""
            text = line((f"{joint}{edge} ", ACCENT), label.ljust(names), (f" {role:11}{why}".rstrip(), FAINT))
            # A neighbour may stand in several relations, so its position tells the rows apart.
            item = Item("library" if relation == "libraries" else "function", link.target, position + end * len(links))
            rows.append(Row(fit(text, width), item))
        return rows

    above, below = side(_ABOVE, 0, "╭"), side(_BELOW, -1, "╰")
    centre = Row(fit(line(("● ", ACCENT), (name, "bold")), width), CENTRE)
    if not above and not below:
        return [centre, *note("It has no neighbours.")]
    return [*above, *([row(("▼", ACCENT))] if above else []), centre, *below]
