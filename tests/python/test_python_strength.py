import sys

from tests.python.test_python_run import summary_of

SOURCE = """
def is_adult(age: int) -> bool:
    return age >= 18


def countdown(steps: int) -> int:
    while steps > 0:
        steps -= 1
    return steps
"""
TESTS = """
from rules import countdown, is_adult

def test_weakly():
    assert is_adult(40)

def test_well():
    assert (countdown(3), countdown(0), countdown(-2)) == (0, 0, -2)

def test_that_fails_kills_nothing():
    assert not is_adult(18)
"""


def test_only_the_weakly_tested_function_gets_the_test_that_it_lacks(home, tmp_path):
    (tmp_path / "tests").mkdir()
    for name, text in {"pyproject.toml": "", "rules.py": SOURCE, "tests/test_own.py": TESTS}.items():
        (tmp_path / name).write_text(text)
    summary_of(tmp_path, "--steps", "25", "--python", sys.executable)
    saved = (tmp_path / "tests/jstc/test_rules.py").read_text()
    assert "is_adult(18) is True" in saved and "countdown" not in saved
