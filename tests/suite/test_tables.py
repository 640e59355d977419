"""Tests of one shape share a table, in which each row stays a test of its own."""

import ast
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from jstc_tui import wiring
from jstc_tui.domain.case import Lit, Raw
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.tables import Table, tabled
from jstc_tui.languages.java.suite.tables import cells_in, parameterized
from jstc_tui.languages.javascript.suite.script import Script
from jstc_tui.languages.python.suite.blocks import blocks_in
from jstc_tui.languages.splicing import cut, with_commas
from tests.javascript.suite_samples import INDEX, NODE_MODULES, call, check, kept
from tests.suite.conftest import ROWS, Team
from tests.support import write_files

TABLES = {
    "javascript": """\
  it.each([
    { total: 10, expected: 1 },
    { total: 21, expected: 3 },
    { total: 70, expected: 3 },
  ])('returns $expected for $total', ({ total, expected }) => {
    expect(tip(total)).toBe(expected);
  });
""",
    "python": """\
@pytest.mark.parametrize(
    ("total", "expected"),
    [
        (10, 1),
        (21, 3),
        (70, 3),
    ],
)
def test_tip_returns_expected_for_total(total, expected):
    assert tip(total) == expected
""",
    "java": """\
    @ParameterizedTest
    @CsvSource({
        "10, 1",
        "21, 3",
        "70, 3"
    })
    void tipReturnsExpectedForTotal(int total, int expected) {
""",
}
PLAIN = kept("plain", "normalizePort", call("v0", "normalizePort", "80"), check("v0", "equals", 80))


def port(title, given, expected, name="v0"):
    return kept(title, "normalizePort", call(name, "normalizePort", given), check(name, "equals", expected))


def table_of(*rows):
    first, *rest = tabled([*rows, replace(PLAIN, origin="documented")], INDEX)
    return rest[0] if first.id == PLAIN.id and isinstance(rest[0], Table) else None


def test_titles_that_only_give_their_literals_make_one_title():
    rows = port("returns 1 for '1'", "1", 1), port("returns 0 for an empty string", "", 0, "result")
    table = table_of(*rows, port("returns 2 for val [2]", [2], 2), port("returns 7 for a number", 7, 7))
    assert (table.title("$"), len(table.rows)) == ("returns $expected for $val", 4)


def test_an_input_may_stand_within_the_title():
    table = table_of(*(port(f"turns '{number}' into {number}", str(number), number) for number in (1, 2, 3)))
    assert table.title("$") == "turns $val into $expected"


def test_only_what_differs_is_a_column_and_common_words_stay():
    rows = (port(f"returns false for a negative port, given {given}", given, False) for given in (-1, -2, -80))
    table = table_of(*rows)
    assert table.title("$") == "returns false for a negative port: $val"
    assert [(column.name, column.cells) for column in table.columns] == [("val", (Lit(-1), Lit(-2), Lit(-80)))]


@pytest.mark.parametrize(
    "odd",
    [
        port("returns 3 when the port is a number already", 3, 3),
        port("returns false for -1", -1, False),
        port("returns 3 for a string", "0" * 50 + "3", 3),
        port("returns 3 for a date", Raw("new Date(3)", "date"), 3),
    ],
)
def test_a_test_that_says_or_does_more_is_no_row(odd):
    assert table_of(port("returns 1 for '1'", "1", 1), port("returns 2 for '2'", "2", 2), odd) is None


def test_java_cells_keep_their_commas_and_spaces():
    texts = {"a, b": True, "": False, " #": False}
    table = table_of(
        *(port(f"returns {str(holds).lower()} for '{text}'", text, holds) for text, holds in texts.items())
    )
    shared = parameterized(table, [f'assert{holds}(Ports.has("{text}", 2));' for text, holds in texts.items()])
    assert shared.body == "assertEquals(expected, Ports.has(val, 2));"
    rows = shared.annotations.split('"')[1::2]
    assert [cells_in(row) for row in rows] == [[text, str(holds).lower()] for text, holds in texts.items()]
    assert parameterized(table, [f'assertTrue(Ports.has("{text}\\n"));' for text in texts]) is None


def test_a_list_that_ended_without_a_comma_still_does(tmp_path):
    script = Script(tmp_path / "a.js", "it.each([\n  { a: 1 },\n  { a: 2 }\n])('b', () => {})\n")
    shorter = cut(script.source, with_commas({script.tests["b[2]"].row}))
    assert shorter == "it.each([\n  { a: 1 }\n])('b', () => {})\n"


def test_a_labelled_row_keeps_the_name_and_fingerprint_that_earlier_releases_recorded():
    text = '@pytest.mark.parametrize(("a",), [pytest.param(1, id="one")])\ndef test_f(a):\n    assert f(a)\n'
    assert [(one.name, one.fingerprint) for one in blocks_in(text, ast.parse, bool)] == [("test_f[one]", "7d13f501c3")]


@pytest.fixture(params=ROWS)
def team(request, home, tmp_path):
    project = write_files(tmp_path.resolve() / "till", ROWS[request.param].files)
    if request.param == "javascript":
        write_files(project, {"package.json": '{"scripts": {"test": "jest"}}'})
        (project / "node_modules").mkdir()
        (project / "node_modules/jest").symlink_to(NODE_MODULES / "jest")
    with closing(wiring.open_ports(project, Settings(python=sys.executable), home, print)) as ports:
        yield Team(request.param, project, ports.language())


def test_each_row_is_saved_blamed_and_removed_alone(team):
    def tip(total):
        return replace(team.test("tip", total), title=f"returns {3 if total > 20 else 1} for {total}")

    tests = _, _, least, large = [tip(total) for total in (1, 10, 21, 70)]
    (path,) = team.suite.save(tests).files
    assert TABLES[team.name] in path.read_text() and team.suite.planned(tests).changes == []

    path.write_text(team.row.reformat(path.read_text()))
    team.suite.save([], revised=[large.id])
    assert "70" not in path.read_text() and team.suite.planned(tests).changes == []

    team.price.unlink()
    write_files(team.project, {name: text.replace("> 20", "> 21") for name, text in team.row.moved.items()})
    on_disk = team.pull().on_disk()
    assert (on_disk.passed, [one.id for one in on_disk.failing], len(on_disk.unedited)) == (2, [least.id], 3)
    assert [one.tests for one in on_disk.followed] == [3]
    assert [team.suite.is_declined(tip(total), on_disk) for total in (10, 11, 90)] == [True, False, True]
