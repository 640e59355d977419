"""No run blesses a regression that a saved test has caught."""

import json
import shutil

import pytest

from tests.support import jstc, write_files

PRICE = """\
import datetime


def format(total: int) -> int:
    return 5


def next_day(day: datetime.date) -> datetime.date:
    return day + datetime.timedelta(days=1)
"""
CART = "from till.datetime import format\n\n\ndef total(count: int) -> int:\n    return format(count) + 1000\n"
WORDS = ("--model", "none", "--steps", 30, "--json", "--fresh")


@pytest.fixture(scope="module")
def tested(home, tmp_path_factory):
    project = write_files(tmp_path_factory.mktemp("till"), {"setup.cfg": "", "till/datetime.py": PRICE})
    assert jstc("run", project, *WORDS).returncode == 0
    return project


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text,
        lambda text: text.replace("def test_format", "@__import__('pytest').mark.skip\ndef test_format"),
        lambda text: f"{text}<<<<<<< ours\n",
    ],
    ids=["failing", "skipped", "in conflict"],
)
def test_neither_the_function_nor_its_callers_get_a_test(tested, tmp_path, edit):
    """The module has the name of one that its tests import, and they call the function by an alias."""
    project = shutil.copytree(tested, tmp_path / "clone")
    saved = project / "tests/jstc/test_datetime.py"
    saved.write_text(before := edit(saved.read_text()))
    write_files(project, {"till/datetime.py": PRICE.replace("5", "6"), "till/cart.py": CART})

    summary = json.loads(jstc("run", project, *WORDS, "--seed", 5).stdout.splitlines()[-1])
    assert not {"format", "total"} & set(summary["tested"]) and summary["removed"] == []
    assert saved.read_text() == before
