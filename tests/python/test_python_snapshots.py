"""Values that are awkward to report, and what is asserted of them."""

import pytest

from jstc_tui.domain.case import Lit
from tests.support import assertions

FILES = {
    "odd.py": """
import enum, os, pathlib

class Right(enum.Flag):
    READ = 1

Colour = enum.Enum("Color", "RED")

def no_rights(): return Right(0)
def red(): return Colour.RED
def status(): return os.stat(__file__)
def root(): return pathlib.Path(__file__).parent
def above(): return str(pathlib.Path(__file__).parents[1])
def orange(): return hex(0xff8800)
def usage(): print("word " * 60)
def cycle():
    ring = []
    ring.append(ring)
    return ring
""",
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab(FILES)


@pytest.mark.parametrize(
    ("name", "op", "expected"),
    [
        ("no_rights", "instance", "Right"),
        ("red", "instance", "Color"),
        ("status", "type", "object"),
        ("root", "type", "object"),
        ("above", "type", "string"),
        ("orange", "equals", "0xff8800"),
    ],
)
def test_only_what_any_machine_repeats_is_asserted(lab, name, op, expected):
    outcome = lab.runner.observe(lab.case(f"result = {name}()"))
    assert [(check.op, check.expected) for check in assertions(outcome)] == [(op, Lit(expected))], outcome.error


def test_a_cycle_is_reported_and_long_output_is_read_once(lab):
    tests = [lab.test("result = cycle()"), lab.test("usage()")]
    assert [check.op for check in tests[1].case.checks if check.op != "equals"] == ["length", "matches"]
    assert not lab.suite.failures(tests), lab.suite.show_test(tests[1])
