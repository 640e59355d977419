"""The rules for suspects whose faults are at home in Python."""

import pytest

from jstc_tui.generation.search import Search
from jstc_tui.oracle.suspects import Triage

SOURCE = '''
    class Tag:
        def __init__(self, name: str):
            self.name = name

        def __eq__(self, other):
            return self.name.lower() == other.name.lower()

        def __hash__(self):
            return hash(self.name)


    class Label(Tag):
        def __eq__(self, other):
            return self.name == other.name

        def __hash__(self):
            return hash(self.name)


    class Basket:
        items = []

        def add(self, item: str):
            self.items.append(item)


    class Cart:
        def __init__(self, items=[]):
            self.items = items

        def add(self, item: str):
            self.items.append(item)


    def collect(name: str, names: list[str] = []):
        names.append(name)
        return names


    def seconds(text: str):
        """:raises ValueError: if it is not a duration"""
        return int(text[:-1]) * {"s": 1, "m": 60}[text[-1]]


    def number(text: str):
        """:raises ValueError: if it is not a number"""
        return int(text)


    def size(text: str):
        return len(text.encode("ascii"))


    def to_ascii(text: str):
        return text.encode("ascii")
'''


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab({"things.py": SOURCE})


@pytest.mark.parametrize(
    ("name", "code", "kinds"),
    [
        ("Tag.__eq__", "Tag('a').__eq__(Tag('b'))", ["hash"]),
        ("Label.__eq__", "Label('a').__eq__(Label('b'))", []),
        ("Basket.add", "Basket().add('tea')", ["repeat"]),
        ("Cart", "Cart()", ["repeat"]),
        ("Cart.add", "Cart().add('tea')", []),
        ("collect", "collect('a', names=['b'])", ["repeat"]),
        ("seconds", "seconds('5m')", ["error"]),
        ("number", "number('5')", []),
        ("size", "size('a')", ["accident"]),
        ("to_ascii", "to_ascii('a')", []),
    ],
)
def test_rules_tell_faults_from_their_look_alikes(lab, name, code, kinds):
    case = lab.case(f"from things import *\n{code}")
    triage = Triage(lab.index, lab.runner, calls=Search(lab.index, lab.runner, 1).simple)
    suspects = triage.audit(lab.functions[name], case, lab.runner.observe(case))
    assert [suspect.kind for suspect in suspects] == kinds
