"""`jstc diff` from end to end, in each language, and its actions in the line mode."""

import json
from contextlib import closing

import pytest

from jstc_tui.ui.cli import invoke
from jstc_tui.ui.repl.shell import Shell
from tests.support import scripted_session

SHOP = """\
const { createHash, randomUUID } = require('crypto');
const { FREE_FROM } = require('./rates');
const pad = require('pad');

function checked(weight) {
  if (weight < 0) throw new RangeError('negative weight');
  return weight;
}
exports.postage = (weight) => checked(weight) * 2;
exports.shipping = (total) => (total >= FREE_FROM ? 0 : 5);
exports.order = (name) => [pad(name), randomUUID(), __dirname, { lucky: Math.random() < 0.5, at: Date.now() }];
exports.unlock = function (word) {
  if (createHash('sha1').update(String(word)).digest('hex').startsWith('5bcaff7f')) {
    return 'open';
  }
  return 'shut';
};
"""
CART = """\
import uuid

RUN = uuid.uuid4().hex


def label(name: str) -> list:
    return [name, RUN]


def mean(values: list[int]) -> float:
    if not values:
        return 0
    return sum(values) / len(values)
"""
TILL = """\
public class Till {
    public static final Till MAIN = new Till();
    private Till() {}
    public boolean isLarge(int amount) { return amount > 100; }
    public static int toss() { return (int) (Math.random() * 2); }
}
"""
DOUBLE = {"package.json": "{}", "index.js": "exports.double = (n) => n * 2;\n"}


def edited(text, *replacements):
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.fixture
def diff(home, capsys):
    def run(*words):
        return invoke(["diff", *map(str, words)]), *capsys.readouterr()

    return run


def shown(output):
    return {(one["code"], one["old"], one["new"]) for one in json.loads(output)["differences"]}


def test_javascript_below_the_root_of_its_repository(repository, diff, tmp_path):
    source = edited(
        SHOP,
        ("  if (weight < 0) throw new RangeError('negative weight');\n", ""),
        ("Math.random() < 0.5, at: Date.now()", "Math.random() >= 0.5, at: new Date().getTime()"),
        ("'open'", "'opened'"),
    )
    committed = {".gitignore": "node_modules\n", "shop/package.json": "{}", "shop/index.js": SHOP}
    installed = {"node_modules/pad/index.js": "module.exports = (text) => ` ${text}`;\n"}
    root = repository(
        committed | {"shop/rates.js": "exports.FREE_FROM = 50;\n"},
        installed | {"shop/index.js": source, "shop/rates.js": "exports.FREE_FROM = 60;\n"},
    )
    code, output, _ = diff(root / "shop", "main", "--steps=16", "--json", "--markdown", tmp_path / "report.md")
    assert code == 1
    assert shown(output) == {
        ("postage(-1);", "throws RangeError: negative weight", "returns -2"),
        ("shipping(50);", "returns 0", "returns 5"),
    }
    assert {"file": "index.js", "version": "new", "lines": [13], "partly": []} in json.loads(output)["unreached"]
    assert "```js\nshipping(50);\n```\n\n- Old: returns 0\n- New: returns 5" in (tmp_path / "report.md").read_text()


def test_python_with_a_revision_and_no_path(repository, diff, bare_python, monkeypatch):
    source = edited(CART, ("[name, RUN]", "list((name, RUN))"), ("    if not values:\n        return 0\n", ""))
    monkeypatch.chdir(repository({"pyproject.toml": "", "cart.py": CART}, {"cart.py": source}))
    code, output, _ = diff("main", "--steps=5", "--python", bare_python)
    assert code == 1 and "1 difference from main" in output
    assert "    mean([])\n  old: returns 0\n  new: throws ZeroDivisionError" in output


def test_java(repository, diff):
    source = edited(TILL, ("> 100", ">= 100"), ("(int) (Math.random() * 2)", "new java.util.Random().nextInt(2)"))
    code, output, _ = diff(repository({"Till.java": TILL}, {"Till.java": source}), "--steps=5", "--json")
    assert (code, shown(output)) == (1, {("Till.MAIN.isLarge(100);", "returns false", "returns true")})


def test_a_file_that_no_longer_loads_is_a_difference(repository, diff):
    code, output, _ = diff(repository(DOUBLE, {"index.js": "exports.double = (n) => n *;\n"}))
    assert code == 1 and "new: does not load" in output


def test_nothing_but_documents_has_changed(repository, diff):
    code, output, _ = diff(repository(DOUBLE, {"README.md": "Doubles.\n"}))
    assert code == 0 and "no source has changed since HEAD" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((".", "nowhere"), "does not know the revision 'nowhere'"),
        (("nowhere",), "neither a folder nor a revision"),
        (("main",), "both a path and a revision"),
        (("main", "HEAD"), "had no files at"),
        (("..", "HEAD"), "needs a git repository"),
        ((".", "HEAD", "more"), "one too many"),
        (("--json", "--markdown"), "give --markdown a file"),
        (("--markdown", "HEAD~0"), "took the revision 'HEAD~0' for its FILE"),
    ],
)
def test_bad_input(repository, diff, monkeypatch, words, message):
    monkeypatch.chdir(repository(DOUBLE, {"main/new.js": ""}))
    code, output, error = diff(*words)
    assert (code, output) == (2, "") and message in error


def test_a_difference_becomes_a_suspect_or_a_test(repository, home, capsys):
    root = repository(DOUBLE, {"index.js": "exports.double = (n) => n * 3;\n"})
    with closing(scripted_session(root, home)) as session:
        shell, state = Shell(session), session.state
        for command in ("behaviour HEAD", "suspect-change 1"):
            shell.execute(command)
        (suspected,), (check,) = state.raised_suspects(), shell.ui.comparison.differences[0].case.checks
        given = suspected.suspect.case.calls[0].args[0].value
        assert check.expected.value == 2 * given and f"new: returns {3 * given}" in capsys.readouterr().out
        shell.execute("accept-change 1")
        (test,) = session.state.wanted_tests()
        assert test.case.checks[0].expected.value == 3 * given and not session.state.raised_suspects()
