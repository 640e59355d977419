import pytest

from jstc_tui.domain.case import Export, Lit
from tests.support import assertions

FILES = {
    "src/shop/__init__.py": "from ._prices import total\n",
    "src/shop/_prices.py": '''
        import click
        from typing import Literal, Optional, Protocol

        class Priced(Protocol):
            def price(self): ...

        class Apple:
            def price(self):
                return 3

        def total(items: list[Priced], unit: Optional[Literal["eur", "usd"]] = None, **options):
            """
            >>> total([])
            0
            >>> total(None)
            Traceback (most recent call last):
            TypeError: not iterable
            """
            click.unstyle("")
            return sum(item.price() for item in items) + options.get("tip", 0)

        def label(text, width):
            """:param int width: columns"""
            return text.center(width)
        ''',
    "src/space/stubbed.py": "def half(n):\n    return n\n",
    "src/space/stubbed.pyi": "def half(n: float) -> float: ...\n",
    "latin.py": b"# coding: latin-1\r\ndef caf\xe9():\r\n    return '\xe9'\r\n",
    "marked.py": b"\xef\xbb\xbfdef one():\r\n    return 1\r\n",
    "broken.py": "def f(:\n",
    "asks.py": "name = input()\n",
    "exits.py": "import sys\nsys.exit(3)\n",
    "dies.py": "import os\nos._exit(1)\n",
    "sleeps.py": "import time\ndef never(): pass\nwhile True:\n    time.sleep(1)\n",
    "writes.py": "open('log.txt', 'w')\n",
    "tests/test_own.py": "from marked import one\ndef test_one(): assert one() == 1\ndef test_two(): assert 0\n",
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab(FILES)


def declared(function, name):
    (param,) = [param for param in function.params if param.name == name]
    return {(clue.path, clue.type, clue.constants) for clue in param.clues if clue.kind == "declared"}


def test_modules_are_named_as_users_import_them(lab):
    assert lab.functions["total"].access == Export("src/shop/__init__.py", ("total",))
    assert lab.index.by_path["src/space/stubbed.py"].format == "space.stubbed"


def test_types_come_from_annotations_stubs_and_docstrings(lab):
    assert declared(lab.functions["total"], "items") == {((), "array", ()), (("[]",), "Apple", ())}
    assert declared(lab.functions["total"], "unit") == {((), "null", ()), ((), "string", ("eur", "usd"))}
    assert declared(lab.functions["half"], "n") == declared(lab.functions["label"], "width") == {((), "number", ())}


def test_keys_read_from_kwargs_are_parameters(lab):
    assert [param.name for param in lab.functions["total"].params if param.named] == ["unit", "tip"]


def test_doctests_become_documented_checks(lab):
    total = lab.functions["total"]
    cases = [snippet.case for snippet in lab.reader.read_example(total.examples[0], total)]
    assert [(check.op, check.basis) for case in cases for check in case.checks] == [
        ("equals", "documented"),
        ("throws", "documented"),
    ]
    assert [lab.runner.observe(case).status for case in cases] == ["ok", "ok"]


@pytest.mark.parametrize(("code", "result"), [("café()", "é"), ("one()", 1)])
def test_encodings_and_line_ends_are_honoured(lab, code, result):
    outcome = lab.runner.observe(lab.case(code))
    assert assertions(outcome)[0].expected == Lit(result) and outcome.covered


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("broken.py", "syntax error"),
        ("asks.py", "input()"),
        ("exits.py", "sys.exit(3)"),
        ("dies.py", "os._exit"),
        ("sleeps.py", "does not finish"),
        ("writes.py", "writes log.txt"),
    ],
)
def test_a_module_that_cannot_be_imported_is_reported_with_its_cause(lab, file, cause):
    assert cause in {skipped.file: skipped.reason for skipped in lab.index.skipped}[file]


def test_a_dependency_is_read_without_running_it(lab):
    assert [(site.library, site.member) for site in lab.functions["total"].calls] == [("click", "unstyle")]
    library = lab.analyser.library("click", "src/shop/_prices.py")
    assert library.version and ("text: str",) in [one.params for one in library.signatures if one.name == "unstyle"]
    assert lab.analyser.library("not_installed", "latin.py").problem


def test_the_projects_own_tests_are_the_baseline(lab):
    baseline = lab.suite.own()
    assert (baseline.passed, baseline.failed, baseline.problem) == (1, 1, "")
    assert baseline.covered == {goal.id for goal in lab.runner.goals.within("marked.py") if goal.kind != "mutant"}


@pytest.mark.parametrize(("params", "ending", "brackets"), [("self", "till.add(", 1), ("self, owner", "Till(", 0)])
def test_a_prompt_for_a_method_leaves_room_to_call_it(open_lab, params, ending, brackets):
    lab = open_lab(
        {"till.py": f"class Till:\n    def __init__({params}): pass\n    def add(self, cents): return cents\n"}
    )
    opening = lab.reader.opening(lab.functions["Till.add"], "call")
    assert opening.text.endswith(ending)
    assert opening.open_brackets == brackets
