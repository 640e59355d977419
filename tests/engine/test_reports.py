from dataclasses import replace
from xml.etree import ElementTree

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index, Skipped
from jstc_tui.domain.outcome import Goal, Goals
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.session.reports import junit, lcov, markdown

INDEX = Index("shop", functions=(Function("a.js:f", "f", "a.js", 1, 4, ""),), skipped=(Skipped("b|c.js", "bad"),))
GOALS = Goals(
    [
        Goal(0, "function", "a.js", 1),
        Goal(1, "statement", "a.js", 2),
        Goal(2, "branch", "a.js", 2, "if", "x", "true"),
        Goal(3, "branch", "a.js", 2, "if", "x", "false"),
        Goal(4, "statement", "a.js", 3),
        Goal(5, "mutant", "a.js", 2),
    ]
)
REACHED = {0, 1, 3, 5}
TESTS = [Test("1", "a.js:f", "returns <b> & \0", Case(()), "search"), Test("2", "z.js", "exports", Case(()), "search")]
SUSPECT = Suspect("s", "a.js:f", "example", "gives *2*\nnot 3", Case(()))
SUSPECTS = [SUSPECT, replace(SUSPECT, id="t", verdict="intended")]


def test_lcov():
    assert lcov(INDEX, GOALS, REACHED).split() == [
        "TN:", "SF:a.js", "FN:1,f", "FNDA:1,f", "FNF:1", "FNH:1", "BRDA:2,0,0,0", "BRDA:2,0,1,1", "BRF:2", "BRH:1",
        "DA:1,1", "DA:2,1", "DA:3,0", "LF:3", "LH:2", "end_of_record",
    ]  # fmt: skip


def test_lcov_has_a_count_that_agrees_with_each_line_of_branches():
    """Line 1 defines a function that is never called, and the condition that starts on line 2 goes on in 3."""
    rows = [("statement", 1), ("function", 1), ("branch", 1), ("statement", 2), ("branch", 3), ("branch", 4)]
    goals = Goals(Goal(id, kind, "a.js", line) for id, (kind, line) in enumerate(rows))
    counts = [record for record in lcov(INDEX, goals, {0, 3, 4}).split() if record.startswith("DA:")]
    assert counts == ["DA:1,0", "DA:2,1", "DA:3,1", "DA:4,0"]


def test_junit_is_well_formed_and_counts_failures_and_suspects():
    root = ElementTree.fromstring(junit(INDEX, TESTS, SUSPECTS, {"2": "behaviour changed"}))
    assert root.attrib == {"name": "shop", "tests": "3", "failures": "1", "errors": "0", "skipped": "1"}
    assert [(suite.get("name"), suite.get("tests")) for suite in root] == [("a.js", "2"), ("z.js", "1")]
    assert root.find(".//testcase").attrib == {"classname": "f", "name": "returns <b> & \ufffd"}
    assert root.find(".//failure").get("message") == "behaviour changed"


def test_markdown_escapes_what_the_project_wrote():
    lines = markdown(INDEX, GOALS, REACHED, TESTS, SUSPECTS).splitlines()
    assert "| a.js | 1 | 50% (1/2) | 50% (1/2) | 100% (1/1) |" in lines
    assert "| z.js | 1 | - | - | - |" in lines
    assert lines.count(r"- **f** (example): gives \*2\* not 3") == 1
    assert r"- b\|c.js: bad" in lines


def test_an_empty_run_gives_valid_reports():
    assert lcov(INDEX, Goals(), set()) == ""
    assert ElementTree.fromstring(junit(INDEX, [])).get("tests") == "0"
    assert "| **Total** | 0 | - | - | - |" in markdown(INDEX, Goals(), set(), [])
