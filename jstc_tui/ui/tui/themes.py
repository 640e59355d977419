"""A dark and a light theme. Views name terminal colours, and these say what each looks like."""

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    name="jstc-dark", dark=True, primary="#6cb6ff", accent="#6cb6ff", foreground="#d5dbe3", background="#161b22",
    surface="#1d232c", panel="#2a323e", success="#7fd18b", warning="#e3b75c", error="#ff8078",
)  # fmt: skip
LIGHT = Theme(
    name="jstc-light", dark=False, primary="#0b5cc4", accent="#0b5cc4", foreground="#22272e", background="#fcfcfa",
    surface="#f1f2f4", panel="#dfe3e8", success="#17702f", warning="#8a5a00", error="#bb2024",
)  # fmt: skip


def _terminal(theme: Theme, magenta: str, cyan: str, faint: str) -> TerminalTheme:
    def rgb(colour: str | None) -> tuple[int, int, int]:
        return Color.parse(colour or "").rgb

    hues = [rgb(c) for c in (theme.error, theme.success, theme.warning, theme.primary, magenta, cyan, theme.foreground)]
    return TerminalTheme(rgb(theme.background), rgb(theme.foreground), [rgb(theme.panel), *hues], [rgb(faint), *hues])


DARK_TERMINAL = _terminal(DARK, magenta="#d2a8ff", cyan="#68d4de", faint="#8793a3")
LIGHT_TERMINAL = _terminal(LIGHT, magenta="#7a3ec8", cyan="#096c7a", faint="#667080")
