import pytest

from jstc_tui.context import Graph
from jstc_tui.context.graph import GROUP_LIMIT
from jstc_tui.domain.code import Function, Index
from tests.context.study import study

FILES = {
    "index.js": """
const fs = require('fs');
const { tidy } = require('./text');
let count = 0;
function load(file, callback) { fs.readFile(file, 'utf8', callback); }
function loadSync(file) { return fs.readFileSync(file, 'utf8'); }
async function save(file, text) { await fs.promises.writeFile(file, text); }
function saveSync(file, text) { fs.writeFileSync(file, text); }
function parseList(text) { return text.split(',').map((item) => clean(item)); }
function formatList(items) { return items.join(','); }
function parseFlag(text) { return text === 'yes'; }
function hexToRgb(hex) { return [hex]; }
function rgbToHex(rgb) { return rgb[0]; }
function clean(item) { return innermost(tidy(item)); }
function innermost(item) { return item ? innermost(item.slice(1)) : item; }
function orphan() {}
function bump() { count += 1; }
function current() { return count; }
function loadList(file) { return parseList(loadSync(file)); }
class Stack {
  constructor() { this.items = []; }
  push(item) { this.items.push(item); }
  peek() { return this.items.at(-1); }
}
class Queue {
  add(item) { this.items = [item]; }
}
module.exports = { load, loadSync, save, saveSync, parseList, formatList, parseFlag, hexToRgb, rgbToHex, bump,
  current, loadList, Stack, Queue };
""",
    "text.js": "exports.tidy = (text) => text.trim();\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory, home):
    with study(tmp_path_factory.mktemp("graph"), home, FILES) as opened:
        yield opened


@pytest.mark.parametrize(
    ("name", "relation", "expected"),
    [
        ("clean", "callers", {"parseList"}),
        ("clean", "callees", {"innermost", "tidy"}),
        ("innermost", "callers", {"clean"}),
        ("parseList", "producers", {"loadSync"}),
        ("loadSync", "consumers", {"parseList"}),
        ("load", "twins", {"loadSync"}),
        ("saveSync", "twins", {"save"}),
        ("loadList", "twins", set()),
        ("parseList", "inverses", {"formatList"}),
        ("hexToRgb", "inverses", {"rgbToHex"}),
        ("parseFlag", "inverses", set()),
        ("parseFlag", "similar names", {"parseList"}),
        ("current", "state writers", {"bump"}),
        ("Stack.push", "state readers", {"Stack.peek"}),
        ("Queue.add", "state readers", set()),
    ],
)
def test_relations(project, name, relation, expected):
    assert {link.name for link in project.graph.links(project[name].id, relation)} == expected


def test_a_link_shows_the_call_that_proves_it(project):
    [link] = project.graph.neighbours(project["tidy"].id)["callers"]
    assert (link.evidence.file, link.evidence.line, link.evidence.note) == ("index.js", 14, "tidy(item)")


def test_an_unexported_function_is_reached_through_its_public_caller(project):
    parse, clean, innermost = (project[name].id for name in ("parseList", "clean", "innermost"))
    assert project.graph.routes(innermost) == [(parse, clean, innermost)]
    assert project.graph.reached(parse) == [clean, innermost]
    assert project.graph.routes(project["orphan"].id) == []
    assert project.graph.neighbours("gone.js:nothing") == {}


def test_a_large_cluster_gives_each_member_only_its_nearest():
    functions = tuple(
        Function(f"a.js:{n}", f"getItem{n}", "a.js", n, n, "", public=True, reads=("all",), writes=("all",))
        for n in range(5000)
    )
    neighbours = Graph(Index("large", functions=functions)).neighbours("a.js:2500")
    assert set(neighbours) == {"same file", "similar names", "state readers", "state writers"}
    for links in neighbours.values():
        assert all(abs(link.evidence.line - 2500) <= GROUP_LIMIT for link in links)


def test_namesakes_in_other_files_are_not_twins():
    functions = (
        Function("a.js:run", "run", "a.js", 1, 1, ""),
        Function("b.js:run", "run", "b.js", 1, 1, "", style="promise"),
    )
    assert Graph(Index("two", functions=functions)).links("a.js:run", "twins") == ()
