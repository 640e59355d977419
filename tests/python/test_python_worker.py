"""The fork server's children take many requests, and yet no run finds what an earlier one has left."""

import pytest

from jstc_tui.domain.case import Case, Check, Lit, Ref
from jstc_tui.oracle.worth import FILLER, Worth

SOURCE = """
    import ctypes
    import functools
    import os
    import re

    seen = []
    COLOUR = re.compile("red|blue")


    def process():
        return os.getpid()


    def note(name):
        seen.append(name)
        return len(seen)


    @functools.lru_cache
    def square(number):
        return number * number


    def die():
        ctypes.string_at(0)


    def is_colour(text):
        return bool(COLOUR.fullmatch(text))


    class Store:
        def save(self, row):
            raise NotImplementedError

        def size(self):
            return 0
"""


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab({"things.py": SOURCE})


def result(lab, code):
    outcome = lab.runner.observe(Case(lab.case(code).statements), fresh=False)
    return outcome.results[-1].text, outcome.covered


def test_a_child_that_has_changed_nothing_stays(lab):
    result(lab, "process()")
    assert result(lab, "process()") == result(lab, "process()")


@pytest.mark.parametrize("code", ["note('ada')", "square(3)"])
def test_one_that_has_changed_a_list_or_a_cache_does_not(lab, code):
    assert result(lab, code) == result(lab, code)


def test_a_crash_in_a_later_request_costs_only_its_own_case(lab):
    result(lab, "process()")
    cases = [lab.case(code) for code in ("square(2)", "die()", "square(4)")]
    assert [outcome.status for outcome in lab.runner.probe(cases)] == ["ok", "crashed", "ok"]


def test_an_alternative_of_a_compiled_pattern_has_a_mutant_that_only_its_text_kills(lab):
    (mutant,) = (goal.id for goal in lab.runner.goals.all if goal.arm == "red|(?!)blue")

    def is_killed(text):
        (call,) = lab.case(f"is_colour({text!r})").calls
        return bool(lab.runner.kills(Case((call,), (Check(Ref(call.name), "equals", Lit(True)),)), [mutant]))

    assert [is_killed("red"), is_killed("blue")] == [False, True]


def test_a_method_that_is_left_to_subclasses_gets_no_test(lab):
    case = Case(lab.case("Store().save('ada')").statements)
    assert Worth(lab.index, lab.runner).appraised(case).objection == FILLER


def test_no_child_stays_where_a_module_holds_an_iterator(open_lab):
    lab = open_lab({"ids.py": "import itertools\n_ids = itertools.count(1)\ndef new_id():\n    return next(_ids)\n"})
    assert [result(lab, "new_id()")[0] for _ in range(2)] == ["1", "1"]
