import subprocess

import pytest

from jstc_tui.domain.code import Function, Index, SourceFile
from jstc_tui.domain.errors import JstcError
from jstc_tui.engine.steps.index import outline
from jstc_tui.git import changed_lines
from jstc_tui.session import scope
from tests.support import write_project


def function(file, name, line=1):
    return Function(f"{file}:{name}", name, file, line, line + 4, "", public=True)


ADD, PARSE, OTHER = function("lib/cart.js", "Cart.add"), function("main.js", "parse", 10), function("bin.js", "parse")
INDEX = Index(
    "sample",
    (SourceFile("main.js", "", "", imports=("lib/cart.js",)),),
    (OTHER, ADD, PARSE),
    entries=(("sample", "main.js"),),
)
OUTLINES = {f.id: outline(f) for f in INDEX.functions}


def test_entry_modules_come_first_then_what_they_import():
    assert scope.ordered(INDEX) == [PARSE, ADD, OTHER]


@pytest.mark.parametrize("name", ["Cart.add", "add", "lib/cart.js:Cart.add", "lib/cart.js:3"])
def test_a_function_is_found_by_any_of_its_names(name):
    assert scope.find_function(name, OUTLINES).id == ADD.id


@pytest.mark.parametrize(("name", "message"), [("parse", "several"), ("prase", "Did you mean parse"), ("", "no func")])
def test_a_doubtful_name_is_refused(name, message):
    with pytest.raises(JstcError, match=message):
        scope.find_function(name, OUTLINES)


@pytest.mark.parametrize(
    ("pattern", "found"), [("Cart", True), ("./lib/", True), ("a*", True), ("lib/*.js", True), ("d*", False)]
)
def test_patterns_match_names_and_files(pattern, found):
    assert scope.matches(ADD, [pattern]) is found


def test_changed_lines_cover_edits_removals_and_new_files(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path, check=True, capture_output=True)

    with pytest.raises(JstcError, match="git repository"):
        changed_lines(tmp_path, "HEAD")
    package = tmp_path / "package"
    package.mkdir()
    lines = [f"line {number}\n" for number in range(1, 21)]
    for name in ("main.js", "déjà vu.js"):
        (package / name).write_text("".join(lines))
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    (package / "main.js").write_text("".join([*lines[:11], *lines[12:]]))
    (package / "déjà vu.js").write_text("".join(["++ first\n", *lines[1:]]))
    (package / "bin.js").write_text("new\n")

    changed = changed_lines(package, "HEAD")
    assert changed["déjà vu.js"] == [range(1, 2)]
    assert scope.edited(INDEX, changed) == [OTHER, PARSE]
    with pytest.raises(JstcError, match="does not know"):
        changed_lines(package, "no-such-branch")


def test_a_narrowed_run_keeps_no_test_of_another_function(start, project):
    write_project(project, {"index.js": "exports.add = (a, b) => a + b;\nexports.negate = (n) => (n ? -n : 0);\n"})
    session = start(only=("add",), steps=12)
    session.machine.run()
    assert {"index.js:add" in test.calls for test in session.state.wanted_tests()} == {True}
