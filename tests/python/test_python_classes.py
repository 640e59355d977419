"""Code that takes classes and functions, is there to be extended, or reads its command line."""

import subprocess
import sys

import pytest

from jstc_tui.generation.search import Search
from jstc_tui.oracle import Keeper

SOURCE = """
    import abc, argparse, dataclasses, functools, inspect, json

    class Shape(abc.ABC):
        @abc.abstractmethod
        def area(self) -> float: ...
        def is_large(self):
            if self.area() > 50:
                return True
            return False

    class JsonMixin:
        def to_json(self):
            return json.dumps(dataclasses.asdict(self), default=str)

    def columns(cls: type):
        found = []
        for field in dataclasses.fields(cls):
            if field.type is float:
                found.append("REAL")
            elif field.default is not dataclasses.MISSING:
                found.append("DEFAULT")
        return found

    def traced(function):
        if inspect.isgeneratorfunction(function):
            raise ValueError("no generators")
        @functools.wraps(function)
        def wrapper(*args):
            return ["called", function(*args)]
        return wrapper

    def depth(json_text: str):
        if isinstance(json.loads(json_text), dict):
            return "object"
        return "other"

    def main():
        parser = argparse.ArgumentParser()
        parser.add_argument("--loud", action="store_true")
        if parser.parse_args().loud:
            return "HELLO"
        return "hello"
"""
WRITTEN = {
    "class Square(Shape):\n    def area(self):\n        return 60\nassert Square().is_large()": "class Square(Shape):",
    "@dataclasses.dataclass\nclass Pet(JsonMixin):\n    name: str\nPet(name='Rex').to_json()": "    name: str",
    "@traced\ndef double(n):\n    return n * 2\nassert double(2) == ['called', 4]": "def double(n):",
    "monkeypatch.setattr('sys.argv', ['x', '--loud'])\nmain()": '"--loud"])',
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab({"things.py": SOURCE})


@pytest.mark.parametrize("code", WRITTEN)
def test_definitions_are_read_run_and_shown_again(lab, code):
    test = lab.test(code)
    assert not test.case.opaque
    assert WRITTEN[code] in lab.suite.show_test(test)
    assert lab.runner.observe(lab.case(lab.suite.show(test.case))).status == "ok"


def test_search_covers_it_with_tests_that_pass_pytest_and_ruff(lab):
    search, keeper, covered, by_id = Search(lab.index, lab.runner, 1), Keeper(lab.index, lab.runner), set(), {}
    for name in ("Shape.is_large", "JsonMixin.to_json", "columns", "traced", "depth", "main"):
        function = lab.functions[name]
        goals = lab.runner.goals.within(function.file, function.line, function.end_line)
        for _ in range(10):
            for case in search.explore(function, 50, covered).found:
                if not isinstance(test := keeper.keep(case, function.id, "search", frozenset(covered)), str):
                    by_id[test.id] = test  # several cases may shrink to one
                    covered |= lab.runner.observe(test.case).covered
            if covered.issuperset(goal.id for goal in goals if goal.kind == "statement"):
                break
    assert [goal.line for goal in lab.runner.goals.all if goal.kind == "statement" and goal.id not in covered] == []
    tests = list(by_id.values())
    assert lab.suite.failures(tests) == {}
    (change,) = lab.suite.changes(tests)
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--extend-select=I,B,W", "-"]
    linted = subprocess.run(ruff, input=change.after, text=True, capture_output=True, cwd=lab.project)
    assert linted.returncode == 0, linted.stdout
