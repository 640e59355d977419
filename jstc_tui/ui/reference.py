"""The table of actions, as help and as docs/keys.md. `python -m jstc_tui.ui.reference` prints the latter."""

from jstc_tui.ui.actions import GROUPS, Action
from jstc_tui.ui.keymap import FILE, Keymap
from jstc_tui.ui.views.catalogue import VIEWS
from jstc_tui.ui.views.text import ACCENT, FAINT, Row, row

_INTRODUCTION = """\
# Keys and commands

<!-- Made from jstc_tui/ui/actions: python -m jstc_tui.ui.reference > docs/keys.md -->

The TUI and the line mode (`jstc repl`) have the same actions. In the TUI, `:` finds any of them by name, and `?` shows
the keys. A key with a view beside it works there only, on the row under the cursor. In the line mode that row is `N`:
the number that the view prints, which for the source is the line, and for the steps the step.

A click selects a row, a tab or a key in the footer, a double click is Enter, and the wheel scrolls.
"""
_SETTINGS = f"""\
## Your own keys

Put `{FILE}` in `$JSTC_HOME` if that is set, else in `~/.config/jstc` (on macOS,
`~/Library/Application Support/jstc`). It is never read from a project. If it has a mistake, jstc says which and uses
the defaults. `NO_COLOR` turns colour off; every state also has a mark.

```toml
theme = "light"

[keys]
step = ["s", "f10"]
continue = "f5"
copy = []
```

The names are the commands above, and the ids in the Screen table.
"""


def usage(action: Action) -> str:
    """In the line mode."""
    name = action.argument.name if action.argument and action.argument.form != "editor" else ""
    optional = action.argument and action.argument.form in ("optional", "live", "text")
    return " ".join(filter(None, (action.id, "N" if action.on else "", f"[{name}]" if optional else name)))


def _where(action: Action) -> str:
    return action.views[0].title() if action.views else ""


def help_rows(keymap: Keymap, view: str) -> list[Row]:
    """The keys of the view in use come first."""

    def listed(title: str, actions: list[Action]) -> list[Row]:
        rows = [
            row(
                (f"{' '.join(keymap.keys[a.id]):14}", f"bold {ACCENT}"),
                a.description,
                (f"  {_where(a)}", FAINT),
                indent=14,
            )
            for a in actions
            if keymap.keys[a.id]
        ]
        return [row((title, "bold")), *rows, row()] if rows else []

    rows = listed(f"In {view.title()}", [a for group in GROUPS.values() for a in group if view in a.views])
    rows += [row(("Marks", "bold")), row(VIEWS[view].legend, indent=0), row()] if VIEWS[view].legend else []
    return rows + [each for title, group in GROUPS.items() for each in listed(title, list(group))]


def markdown() -> str:
    parts = [_INTRODUCTION]
    for title, group in GROUPS.items():
        lines = [
            f"## {title}\n",
            f"| Keys | View | {'Id' if title == 'Screen' else 'Command'} | Does |",
            "| --- " * 4 + "|",
        ]
        for action in group:
            keys = " ".join(f"`{key}`" for key in action.keys)
            lines.append(f"| {keys} | {_where(action)} | `{usage(action)}` | {action.description} |")
        parts.append("\n".join(lines) + "\n")
    legends = {view.legend: view.name for view in reversed(VIEWS.values()) if view.legend}
    marks = (f"| {name.title()} | {_marks(legend)} |" for legend, name in reversed(legends.items()))
    parts.append("\n".join(("## Marks\n", "| View | Marks |", "| --- | --- |", *marks)) + "\n")
    return "\n".join((*parts, _SETTINGS))


def _marks(legend: str) -> str:
    entries = ((entry[:3], entry[4:]) if entry[0] == "[" else (entry[0], entry[2:]) for entry in legend.split("   "))
    return "; ".join(f"`{mark}` {meaning}" for mark, meaning in entries)


if __name__ == "__main__":
    print(markdown(), end="")
