"""A project whose interpreter is newer than the one that runs jstc."""

import os
import shutil

import pytest

from tests.conftest import CHECKOUT

SOURCE = """
    type Names = list[str]

    def first[T: int](items: list[T]) -> T:
        return items[0]

    def lines(names: Names) -> str:
        return f"{"\\n".join(names)}!"
"""


@pytest.fixture(scope="module")
def lab(open_lab):
    newer = shutil.which("python3.13", path=f"{CHECKOUT.tools / 'python3.13/bin'}{os.pathsep}{os.environ['PATH']}")
    assert newer, "this test needs Python 3.13: run `make test`"
    return open_lab({"modern.py": SOURCE, "broken.py": "type A = int\ndef f(:"}, python=newer)


def test_its_sources_are_read_and_its_errors_are_its_own(lab):
    for name, item in {"first": "number", "lines": "string"}.items():
        assert [clue.type for clue in lab.functions[name].params[0].clues][:2] == ["array", item]
    assert [(one.file, one.line) for one in lab.index.skipped] == [("broken.py", 2)]


def test_a_saved_file_that_was_edited_with_it_takes_more_tests(lab):
    path, edit = lab.project / "tests/jstc/test_modern.py", 'def test_mine[T]():\n    assert f"{"#"}" == "#"\n'
    addition = "from modern import first\n\n\ndef test_first():\n    assert first([1]) == 1\n"
    merged = lab.adapter.editor.merged(path, edit, addition)
    assert edit in merged and [one.name for one in lab.adapter.editor.blocks(path, merged)] == [
        "test_mine",
        "test_first",
    ]
