"""Long lines break where a formatter breaks them."""

import subprocess
import sys

from jstc_tui.languages.python.suite.layout import folded

WORDS = '"' + "word " * 11 + '"'
LINES = [
    f'assert repr(base_error) == "BaseError([Message(text={WORDS[1:]}',
    f"assert describe({WORDS}) == {WORDS}",
    f"assert is_valid({WORDS}, strict=True) is False",
    f"assert split({WORDS}) == [{WORDS}, 1]",
    f"result = parse({WORDS}).render(indent=2, ascii=False)",
]


def test_the_formatter_leaves_folded_lines_as_they_are():
    text = "".join(f"{part}\n" for line in LINES for part in folded(line))
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "-"]
    assert subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout == text
