from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jstc_tui.domain.errors import JstcError
from jstc_tui.ui import fuzzy, keymap, reference
from jstc_tui.ui.views.text import highlight, line, share


def test_the_key_reference_is_current():
    page = Path(__file__).parents[2] / "docs" / "keys.md"
    assert page.read_text("utf-8") == reference.markdown(), "python -m jstc_tui.ui.reference > docs/keys.md"


def test_the_default_keys_do_not_clash(tmp_path):
    assert keymap.load(tmp_path / "missing.toml") == keymap.Keymap()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[keys", "Expected"),
        ('theme = "pink"', "may hold only"),
        ('[keys]\nstpe = "n"', "no action 'stpe'"),
        ("[keys]\nstep = 5", "not a key"),
        ('[keys]\nstep = "control-n"', "not a key"),
        ('[keys]\nstep = "c"', "step and continue both"),
    ],
)
def test_a_bad_file_of_keys_is_explained(tmp_path, text, complaint):
    (tmp_path / "keys").write_text(text)
    with pytest.raises(JstcError, match=complaint):
        keymap.load(tmp_path / "keys")


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text(st.sampled_from("a[]/*'`\\\n\r\t\x1b\x07\x9b\x0c\u2028\u202e\ufeff\udc80é界")))
def test_any_text_keeps_its_lines_and_loses_its_controls(text):
    lines = highlight(text, "a.js")
    assert len(lines) == text.count("\n") + 1
    assert all(each.plain.isprintable() for each in (*lines, line(text)))


def test_closer_matches_rank_first():
    ranks = [fuzzy.match("port", name) for name in ("Port", "portOf", "normalizePort", "pooRest")]
    assert ranks == sorted(set(ranks)) and fuzzy.match("port", "trop") is None


def test_only_everything_is_a_hundred_percent():
    assert [share(pair)[0] for pair in ((999, 1000), (3, 3), (0, 0))] == ["99%", "100%", "100%"]
