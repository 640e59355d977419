"""What names, documentation and types are taken to promise."""

import pytest

from jstc_tui.domain.case import ListOf, Lit
from jstc_tui.domain.code import Function, Param
from jstc_tui.oracle.suspects.rules import promises


def function(doc="", name="work", declared="", params=("items", "target")):
    return Function("id", name, "a", 1, 1, "", params=tuple(Param(one, declared=declared) for one in params), doc=doc)


@pytest.mark.parametrize(
    ("doc", "value"),
    [
        ("The longest title, or '' if there are none.", Lit("")),
        ("The mean.\n@return the mean, or 0 if the list is empty", Lit(0)),
        ("Returns None for an empty list.", Lit(None)),
        ("The mean (0.5 when `items` is empty).", Lit(0.5)),
        ("If there are no items, returns -1.", Lit(-1)),
        ("Splits it. An empty string gives an empty list.", ListOf()),
        ("Returns true if the list is not empty.", None),
        ("Returns 0 if it is empty and the flag is set.", None),
        ("Adds 1 for each empty line.", None),
        ("Returns 1 for each empty line.", None),
    ],
)
def test_a_result_for_empty_input_is_read_only_where_it_is_stated_plainly(doc, value):
    stated = promises.stated_for_nothing(function(doc))
    assert (stated and stated.value) == value


@pytest.mark.parametrize(
    ("doc", "error"),
    [
        ("Reads.\n\nRaises:\n    ValueError: if it is bad.", "ValueError"),
        ("Reads.\n\nRaises\n------\nValueError\n    if it is bad.", "ValueError"),
        ("Reads.\n:raises pkg.ParseError: if it is bad", "ParseError"),
        ("Reads.\n@throws {RangeError} if it is bad", "RangeError"),
        ("Reads.\n@throws IllegalArgumentException if it is bad", "IllegalArgumentException"),
        ("Reads. Raises a KeyError if it is bad.", "KeyError"),
    ],
)
def test_documented_errors_are_read_in_each_style(doc, error):
    assert promises.refusals(function(doc)) == [(error, "if it is bad")]


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (function("Returns a new list, shortest first."), {"items", "target"}),
        (function("Fills the object. `items` is not modified."), {"items"}),
        (function(name="sortedByAge"), {"items", "target"}),
        (function(declared="readonly string[]"), {"items", "target"}),
        (function("Sorts them in place.", name="sorted"), set()),
        (function("Returns a new list unless a target is given."), set()),
        (function("Creates a new user."), set()),
    ],
)
def test_the_arguments_that_must_stay_unchanged(given, names):
    assert promises.unchanged(given) == names


@pytest.mark.parametrize(
    ("name", "doc", "copies"),
    [("deepClone", "", True), ("fork", "An independent copy.", True), ("clone", "A shallow copy.", False)],
)
def test_a_copy_is_known_by_its_name_or_its_documentation(name, doc, copies):
    assert promises.copies(function(doc, name, params=("value",))) == copies
