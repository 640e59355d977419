"""Values that are awkward to report, and what is asserted of them."""

import pytest

from jstc_tui.domain.case import Lit
from tests.support import assertions

FILES = {
    "odd.py": """
import collections, datetime, enum, json, os, pathlib, types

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

class OutOfStock(Exception):
    def __init__(self, sku):
        super().__init__("sold out")
        self.sku = sku

class Cart:
    def __init__(self): self._items = ["tea"]
    def __eq__(self, other): return self._items == other._items
    def __contains__(self, item): return item in self._items
    def __setitem__(self, at, item): self._items[at] = item
    @property
    def first(self): return self._items[0]
    @property
    def saved(self): return os.path.exists("cart.json")

def make_cart(): return Cart()
def dated(): return (datetime.date(2024, 1, 2), frozenset({1}))
def frozen(): return types.MappingProxyType({"a": 1})
def queue(): return collections.deque([1])
def options(): return types.SimpleNamespace(size=2)
def sell(): raise OutOfStock("tea")
def load(): return json.loads("{")
""",
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab(FILES)


@pytest.mark.parametrize(
    ("name", "op", "expected"),
    [
        ("status", "type", "object"),
        ("root", "type", "object"),
        ("above", "type", "string"),
        ("orange", "equals", "0xff8800"),
    ],
)
def test_only_what_any_machine_repeats_is_asserted(lab, name, op, expected):
    outcome = lab.runner.observe(lab.case(f"result = {name}()"))
    assert [(check.op, check.expected) for check in assertions(outcome)] == [(op, Lit(expected))], outcome.error


SHOWN = {
    "no_rights()": ".value == 0",
    "red()": ".value == 1",
    "make_cart()": '.first == "tea"',
    "dated()": "== (datetime.date(2024, 1, 2), frozenset({1}))",
    "frozen()": 'frozen() == {"a": 1}',
    "queue()": "== collections.deque([1])",
    "options()": ".size == 2",
    "sell()": 'assert raised.value.sku == "tea"',
    "load()": "pytest.raises(json.JSONDecodeError)",
    "Cart() == Cart()": "assert cart == second_cart\n",
    "'jam' in Cart()": 'assert "jam" not in cart\n',
    "c = Cart()\nc.__setitem__(0, 'jam')": 'c.first == "jam"',
}


def test_contents_are_asserted_as_a_person_would(lab):
    tests = [lab.test(code) for code in SHOWN]
    for test, line in zip(tests, SHOWN.values(), strict=True):
        shown = lab.suite.show_test(test) + "\n"
        assert line in shown and "None" not in shown and "saved" not in shown, shown
    assert lab.suite.failures(tests) == {}


def test_a_cycle_is_reported_and_long_output_is_read_once(lab):
    tests = [lab.test("result = cycle()"), lab.test("usage()")]
    assert lab.suite.show_test(tests[1]).count("readouterr") == 1
    assert not lab.suite.failures(tests), lab.suite.show_test(tests[1])
