"""Any value, text or reply, and sources past the limits."""

import ast
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jstc_tui.domain.case import Case, Source
from jstc_tui.domain.limits import NESTING, SOURCE_BYTES
from jstc_tui.domain.tests import Suspect
from tests.support import assertions

QUICK = settings(max_examples=60, derandomize=True, database=None, deadline=None)
TEXT = st.text(st.characters(), max_size=12) | st.text("\"'\\\n\r#{}[](),: a\u2028\x00", max_size=8)
SCALARS = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), TEXT, st.binary(max_size=4), st.dates(),
    st.timedeltas(), st.sets(st.integers(0, 9), max_size=3), st.tuples(TEXT, st.integers()),
)  # fmt: skip
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3), max_leaves=6
)
PIECES = (
    "def test_a():", "\n    ", "\n", "assert ", "echo(", ")", "[", "1", "'", " == ", "class A:", "@echo", "x = ", "x",
    "with pytest.raises(E):", "```", "from things import *", "lambda: ", ",", ".", "await ", "*", "\x00", "x: int",
)  # fmt: skip


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab({
        "things.py": "import datetime\ndef echo(x): return x\ndef made(source): return eval(source)\n",
        "large.py": "#" * (SOURCE_BYTES + 1),
        "deep.py": "def total(n):\n    return " + " + ".join("n" * (NESTING + 1)),
        "within.py": "def long_sum(n):\n    return " + " + ".join("n" * (NESTING - 10)),
    })  # fmt: skip


@QUICK
@given(value=VALUES)
def test_an_observed_value_is_written_as_code_that_gives_it_back(lab, value):
    case = lab.case(f"result = made({ascii(value)!r})")
    outcome = lab.runner.observe(case)
    assert assertions(outcome)
    code = lab.suite.show(replace(case, checks=assertions(outcome)))
    written = Source(f"import datetime, re, pytest\nfrom things import made\n{code}")
    assert lab.runner.observe(Case((written,))).status == "ok", code


@pytest.fixture(scope="module")
def tests(lab):
    return [lab.test(code) for code in ("echo(1)", "echo(2)", "echo(3)", "made('1')")]


@QUICK
@given(text=TEXT)
def test_titles_and_reasons_stay_text(lab, tests, text):
    test = tests[0]
    (change,) = lab.suite.changes([replace(one, title=text) for one in tests])
    assert [type(node) for node in ast.parse(change.after).body[-2:]] == [ast.FunctionDef] * 2
    suspect = Suspect("s", test.function, "crash", text, test.case)
    for is_skipped in (False, True):
        nodes = ast.parse(lab.suite.show_suspect(suspect, is_skipped)).body
        assert {type(node) for node in nodes} <= {ast.Import, ast.ImportFrom, ast.FunctionDef}


@settings(QUICK, max_examples=400)
@given(reply=st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | TEXT)
def test_a_reply_is_read_or_refused_with_a_reason(lab, reply):
    for snippet in lab.reader.read(reply, lab.functions["echo"]):
        assert bool(snippet.case) != bool(snippet.problems)


def test_sources_past_the_limits_are_skipped_with_the_limit(lab):
    assert {skipped.file: skipped.reason for skipped in lab.index.skipped} == {
        "large.py": "is larger than 2 MiB",
        "deep.py": f"it is nested more than {NESTING} levels deep",
    }
    assert lab.runner.observe(lab.case("long_sum(1)")).status == "ok"
