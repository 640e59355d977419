"""Modules that need variables or make files as they load, in a project that lints and formats its tests."""

import pytest

FILES = {
    "pyproject.toml": """
        [tool.ruff]
        line-length = 72
        format.quote-style = "single"
        lint.select = ["E", "F", "I", "PT", "B", "ANN", "PLC0415"]
        lint.isort.force-single-line = true
        lint.isort.required-imports = ["from __future__ import annotations"]

        [tool.mypy]
        disallow_untyped_defs = true
    """,
    ".env.example": "ORIGIN=https://shop.example.com\nUNUSED=1\n",
    "gate/__init__.py": "",
    "gate/config.py": """
        import functools, os
        @functools.cache
        def read(): return os.environ["ORIGIN"], int(os.environ["PORT"]), os.environ["MODE"]
    """,
    "gate/access.py": "from .config import read\nMODE = read()[2]\ndef mode(): return MODE",
    "gate/origins.py": """
        import logging, pathlib
        from .config import read
        ORIGIN = read()[0]
        LOGS = pathlib.Path(__file__).parents[1] / "logs"
        LOGS.mkdir(exist_ok=True)
        log = logging.getLogger("gate")
        log.addHandler(logging.FileHandler(LOGS / "gate.log"))
        def is_allowed(origin):
            log.warning(origin)
            return origin.lower() == ORIGIN
    """,
    "gate/broken.py": "import os\nos.environ.get('HARMLESS')\n1 / 0",
    "gate/words.py": "def shout(text: str) -> str: return str(text).upper()\ndef whisper(text): return text.lower()",
    "tests/test_own.py": """
        from __future__ import annotations

        import os

        from gate.access import mode


        def test_it_has_the_users_value() -> None:
            assert mode() == os.environ['MODE']
    """.lstrip("\n"),
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab(FILES, env=("MODE=strict",))


def test_only_what_a_module_reads_is_supplied(lab):
    files = lab.index.by_path
    wanted = {"ORIGIN": "https://shop.example.com", "PORT": "8080", "MODE": "strict"}
    assert dict(files["gate/origins.py"].settings) == dict(files["gate/access.py"].settings) == wanted
    assert [path for path, file in files.items() if file.writes] == ["gate/origins.py"]
    assert not files["gate/words.py"].settings
    assert [(one.file, "ZeroDivisionError" in one.reason) for one in lab.index.skipped] == [("gate/broken.py", True)]


def test_only_a_text_that_matches_once_tidied_kills_the_mutant_without_the_tidying(lab):
    (mutant,) = (goal.id for goal in lab.runner.goals.all if (goal.text, goal.arm) == ("origin.lower()", "origin"))
    (missed,) = lab.runner.probe([lab.case("is_allowed('Other')")])
    assert mutant not in missed.infected
    assert ("Other", "HTTPS://SHOP.EXAMPLE.COM") in [hint.constants for hint in missed.hints]
    assert mutant in lab.test("is_allowed('HTTPS://SHOP.EXAMPLE.COM')").kills


def test_saved_tests_are_clean_leave_nothing_and_share_no_value_with_the_user(lab):
    tests = [lab.test(code) for code in ("is_allowed('https://shop.example.com')", "mode()", "shout('a')")]
    too_long, mistyped = lab.test(f"shout('{'word ' * 20}')"), lab.test("shout(1)")
    failures = lab.suite.failures([*tests, too_long, mistyped])
    assert failures.keys() == {too_long.id, mistyped.id}, failures
    assert "E501" in failures[too_long.id] and "arg-type" in failures[mistyped.id]
    lab.suite.save(tests)
    words = lab.project / "tests/jstc/test_words.py"
    words.write_text(words.read_text() + "\n\nMINE = [1,2]  # fmt: skip\n")
    lab.suite.save([lab.test("whisper('A')")])
    assert "MINE = [1,2]" in words.read_text() and "import whisper" in words.read_text()
    lab.passes("ruff", "check", "--no-cache", "tests")
    lab.passes("ruff", "format", "--no-cache", "--check", "tests")
    assert "5 passed" in lab.passes("pytest", ORIGIN="mine", PORT="1", MODE="mine")
    assert not (lab.project / "logs").exists()


def test_a_conftest_gets_the_variables_that_its_imports_need(open_lab):
    source = "import os\nKEY = os.environ['API_KEY']\ndef key(): return KEY"
    lab = open_lab({"app.py": source, "tests/conftest.py": "import app"})
    tests = [lab.test("key()")]
    assert lab.suite.failures(tests) == {}
    lab.suite.save(tests)
    assert "1 passed" in lab.passes("pytest", API_KEY="the user's")
