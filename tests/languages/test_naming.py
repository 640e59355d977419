import pytest

from jstc_tui.languages.java.suite.naming import method_name
from jstc_tui.languages.python.suite.names import name_of_test


@pytest.mark.parametrize(
    ("title", "said"),
    [
        ("returns '?' for '.'", "returns question mark for dot"),
        ("is -1 for '' and '\\n'", "is minus 1 for empty text and newline"),
        ("is 'café' when n <= 2", "is cafe when n at most 2"),
        ("keeps '{}'", "keeps braces"),
    ],
)
def test_signs_become_words(title, said):
    assert name_of_test("f", title) == f"test_f_{said.replace(' ', '_')}"
    assert method_name(title, None, set()) == f"test{said.title().replace(' ', '')}"


def test_a_long_name_is_not_cut_after_a_linking_word():
    title = f"returns {'x' * 74} as the {'y' * 30}"
    assert name_of_test("f", title).endswith("x") and method_name(title, None, set()).endswith("x")


def test_a_long_name_keeps_the_circumstance_that_sets_it_apart():
    title = "keeps the given latitude and longitude when latitude is 90"
    assert name_of_test("GeoPoint.move_v2", title, 55) == "test_move_v2_keeps_latitude_when_latitude_is_90"
