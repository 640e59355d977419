"""Any value or text, tests that share state, and sources as people save them or past the limits."""

import random
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Lit, Raw, Ref
from jstc_tui.domain.limits import NESTING, SOURCE_BYTES
from jstc_tui.domain.tests import Test
from tests.saving import Saving
from tests.support import assertions

ALPHABET = "abu0'\"`|\\\n\r\t\0 */\x7f\x85\u2028\ufeffé\u0301😀"
ATOMS = (
    "true", "Long.MIN_VALUE", "Integer.MIN_VALUE", "(byte) -128", "(short) 7", "-0.0", "Double.MIN_VALUE", "1e21",
    "Double.NaN", "Float.NEGATIVE_INFINITY", "0.1f", "1.0 / 3", "(char) 39", "(char) 10", "java.time.Month.MAY",
    "java.math.BigInteger.TEN.pow(30)", "java.math.BigDecimal.valueOf(150, 2)",
)  # fmt: skip
BREAKOUTS = ('"); ran(); ("', "*/ ran() /*", "\\", "\\u000a ran();", "\nran();", "\rran();", "`a|b`", "1 é 😀", "")
THINGS = """\ufeffpublic class Things {\r
    static int mode;\r
    public static <T> T same(T value) { return value; }\r
    public static char[] letters(String text) { return text.toCharArray(); }\r
    public static java.util.List<Long> both(long n) { return java.util.List.of(n, -1L); }\r
    public static int set(int wanted) { return mode = wanted; }\r
    public static int get() { return mode; }\r
}\r
"""


@pytest.fixture(scope="module")
def lab(open_java, tmp_path_factory):
    project = tmp_path_factory.mktemp("java") / "mes données"
    project.mkdir()
    (project / "Things.java").write_text(THINGS)
    with closing(open_java(project)) as java:
        index = java.analyser.index()
        java.runner.prepare(index)
        yield SimpleNamespace(function=index.public[0].id, runner=java.runner, suite=Saving.of(java, index, project))


def call(member, *args, gives=None):
    checks = () if gives is None else (Check(Ref("v0"), "equals", Lit(gives)),)
    return Case((Call("v0", Export("Things.java", ("Things", member)), args),), checks)


def test_any_observed_value_is_asserted_by_code_that_passes(lab):
    chance = random.Random(9)
    texts = ["".join(chance.choices(ALPHABET, k=chance.randrange(8))) for _ in range(40)]
    wholes = [chance.getrandbits(chance.randint(1, 62)) for _ in range(10)]
    reals = [chance.random() * 10.0 ** chance.randint(-30, 30) for _ in range(20)]
    cases = [call("same", Raw(source, "object")) for source in ATOMS]
    cases += [call("same", Lit(value)) for value in (*texts, *wholes, *reals)]
    cases += [call("letters", Lit(text.replace("😀", ""))) for text in texts[:20]]
    cases += [call("both", Lit(number)) for number in wholes]
    tests = []
    for case in cases:
        observed = assertions(lab.runner.observe(case))
        assert observed and observed[0].op in ("equals", "close"), case
        tests.append(Test(f"{len(tests)} {case}", lab.function, "is kept", replace(case, checks=observed), "user"))
    assert lab.suite.failures(tests) == {}


def test_hostile_titles_stay_text(lab):
    case = call("same", Lit(1), gives=1)
    tests = [Test(str(number), lab.function, text, case, "user") for number, text in enumerate(BREAKOUTS)]
    assert lab.suite.failures(tests) == {}
    assert lab.suite.changes(tests)[0].after.count("@Test") == len(tests)


def test_a_test_that_fails_after_another_is_refuted(lab):
    cases = {"reads": call("get", gives=0), "writes": call("set", Lit(3), gives=3)}
    tests = [Test(id, lab.function, id, case, "user") for id, case in cases.items()]
    assert list(lab.suite.failures(tests)) == ["reads"]


def test_sources_past_the_limits_are_skipped_with_the_limit(open_java, tmp_path):
    (tmp_path / "Things.java").write_text(THINGS)
    (tmp_path / "Large.java").write_text("class Large {}" + " " * SOURCE_BYTES)
    (tmp_path / "Deep.java").write_text(f"class Deep {{ int n = {'(' * NESTING}1{')' * NESTING}; }}")
    with closing(open_java(tmp_path)) as java:
        index = java.analyser.index()
    reasons = {skipped.file: skipped.reason for skipped in index.skipped}
    assert "2 MiB" in reasons["Large.java"] and str(NESTING) in reasons["Deep.java"] and index.public
