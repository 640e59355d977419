import subprocess
import sys
from dataclasses import replace

import pytest

from jstc_tui.domain.case import Case, Lit, Source
from jstc_tui.domain.errors import Cancelled
from jstc_tui.oracle import Keeper

SOURCE = """
    import collections, contextlib, datetime, enum, itertools, os, random, subprocess, sys

    _seen = []

    class Colour(enum.Enum):
        RED = 1

    class Money:
        def __init__(self, cents, *, unit="eur"):
            self.cents, self._unit = cents, unit
        def __add__(self, other):
            return Money(self.cents + other.cents)
        def __enter__(self):
            self.cents += 1
        def __exit__(self, *error):
            self.cents *= 2
        @property
        def unit(self):
            return self._unit
        @unit.setter
        def unit(self, unit):
            self._unit = unit.upper()

    def double(n): return 2 * n
    def third(n): return n / 3
    def pair(): return (1, "a")
    def red(): return Colour.RED
    def evens(): yield from itertools.count(0, 2)
    def upto(n):
        if n < 0:
            raise ValueError("n (the end) is negative")
        yield from range(n)
    async def later(n): return n
    async def stream(n): yield n
    @contextlib.contextmanager
    def opened(): yield "inside"
    def greet(): print("hello", input())
    def leave(): sys.exit(2)
    def each(callback): callback(1, "a")
    def size(path): return os.path.getsize(path)
    def roll(): return random.randint(1, 1000)
    def remember(item):
        _seen.append(item)
        return len(_seen)
    def unordered(): return list({"apple", "pear", "plum", "fig", "lime", "kiwi"})
    def year(): return datetime.date.today().year
    def die(): os._exit(0)
    def spawn(): subprocess.run(["true"])
    def configure(): os.environ["MODE"] = "on"
    def tally(text): return collections.Counter(text)
    def watched():
        sys.settrace(lambda *args: None)
        double(1)
        sys.settrace(None)
    class Strict:
        def __setattr__(self, name, value): vars(self)[name] = value + 1
    def touch(path): open(path, "w").close()
    def late():
        for n in itertools.count():
            yield double(n) if n > 50 else n
    def either(a, b): return list({a, b})
    def shout(text): return text.upper()
"""
# What a user might type, and a line that its saved test has.
IDIOMS = {
    "Money(1, unit='usd')": 'Money(1, unit="usd")',
    "Money(1) + Money(2)": "(money + second_money).cents == 3",
    "m = Money(1)\nm.unit = 'usd'\nassert m.unit == 'USD'": 'm.unit = "usd"',
    "m = Money(1)\nm.__enter__()\nassert m.cents == 4": "with m:",
    "third(1)": "pytest.approx(0.333",
    "pair()": '== (1, "a")',
    "red()": "is Colour.RED",
    "evens()": "list(itertools.islice(evens(), 5)) == [0, 2, 4, 6, 8]",
    "upto(2)": "list(upto(2)) == [0, 1]",
    "upto(-1)": r'pytest.raises(ValueError, match=r"n \(the end\) is negative")',
    "later(1)": "asyncio.run(later(1)) == 1",
    "stream(1)": "async for item in stream(1)",
    "opened()": "with opened() as result:",
    "monkeypatch.setattr('sys.stdin', io.StringIO('Ada'))\ngreet()": 'capsys.readouterr().out == "hello Ada\\n"',
    "leave()": "raised.value.code == 2",
    "each(Mock())": 'callback.assert_called_once_with(1, "a")',
    "size((tmp_path / 'a/b.txt').write_text('abc'))": 'size(str(tmp_path / "a/b.txt")) == 3',
    "tally('aab')": '== {"a": 2, "b": 1}',
    "s = Strict()\ns.__setattr__('size', 1)\nassert s.size == 2": "s.size = 1",
    "touch(str(tmp_path / 'new.txt'))": 'tmp_path.iterdir()) == ["new.txt"]',
    "roll()": "random.seed(",
    "remember(1)": "(fresh_modules):",
    "remember(2)": "remember(2) == 1",
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab({"things.py": SOURCE})


@pytest.fixture(scope="module")
def tests(lab):
    return {code: lab.test(code) for code in (*IDIOMS, "double(1)", "double(2)", "double(3)", "double(4)")}


@pytest.mark.parametrize("code", IDIOMS)
def test_tests_are_idiomatic(lab, tests, code):
    assert IDIOMS[code] in lab.suite.show_test(tests[code])


def test_they_pass_pytest_and_ruff(lab, tests):
    assert lab.suite.failures(list(tests.values())) == {}
    (change,) = lab.suite.changes(list(tests.values()))
    assert "@pytest.mark.parametrize" in change.after
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--extend-select=I,B,W", "-"]
    linted = subprocess.run(ruff, input=change.after, text=True, capture_output=True, cwd=lab.project)
    assert linted.returncode == 0, linted.stdout


def test_no_check_depends_on_the_hash_seed_or_the_date(lab):
    assert [check.op for check in lab.test("x = unordered()\nassert len(x) == 6").case.checks] == ["length"]
    years = {lab.runner.observe(lab.case("year()"), variation).results[-1].text for variation in (0, 1, 2)}
    assert len(years) == 3


@pytest.mark.parametrize(
    ("code", "status", "cause"),
    [
        ("die()", "unsafe", "os._exit"),
        ("spawn()", "unsafe", "starts a program"),
        ("configure()", "unsafe", "which all tests share"),
        ("greet()", "accident", "asks for input"),
        ("shout(1)", "accident", "AttributeError"),
    ],
)
def test_what_is_never_saved_does_not_harm_the_next_case(lab, code, status, cause):
    first, second = lab.runner.probe([lab.case(code), lab.case("double(1)")])
    assert (first.status, cause in first.error, second.status) == (status, True, "ok")


def test_a_reply_is_mended_and_what_has_no_form_still_runs(lab):
    (snippet,) = lab.reader.read("from nowhere import double\nresult = double([1, 2", None)
    assert {repair.code for repair in snippet.repairs} == {"syntax", "import"}
    assert snippet.case.calls[0].args[0].items == (Lit(1), Lit(2))
    loop = "base = double(1)\nfor n in (1, 2):\n    assert double(n) == {}"
    assert [lab.runner.observe(lab.case(loop.format(said))).status for said in ("n * base", "n")] == ["ok", "failed"]


@pytest.mark.parametrize("code", ["watched()", "late()"])
def test_only_what_the_saved_test_is_seen_to_run_is_coverage(lab, code):
    """Not what runs under the project's own trace function, nor the later items of an endless generator."""
    doubling, seen = (outcome.covered for outcome in lab.runner.probe([lab.case("double(1)"), lab.case(code)]))
    assert seen and doubling.isdisjoint(seen)


def test_no_order_of_a_set_is_pinned_because_a_few_hash_seeds_agree(lab):
    for letter in "abcdefghijklmnop":
        checks = lab.test(f"either('{letter}', 'z')").case.checks
        assert [check.op for check in checks if check.op == "equals"] == [], letter


def test_a_stop_does_not_wait_for_the_remaining_hash_seeds(lab, monkeypatch):
    tried, observe = set(), lab.runner.observe

    def noting(case, variation=0, **how):
        tried.add(variation)
        return observe(case, variation, **how)

    monkeypatch.setattr(lab.runner, "observe", noting)
    keeper, case = Keeper(lab.index, lab.runner), lab.case("either('a', 'z')")
    with pytest.raises(Cancelled):
        keeper.keep(case, "", "user", frozenset(), force=True, stop=lambda: 3 in tried)
    assert max(tried) == 3


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import faulthandler\nfaulthandler._sigsegv()", "ends the test process"),
        ("import subprocess\ntry:\n    subprocess.run(['true'])\nexcept BaseException:\n    pass", "starts a program"),
        ("assert double(1) == 3", "assert"),
    ],
)
def test_pytest_refutes_only_the_test_at_fault(lab, tests, code, reason):
    good = tests["double(1)"]
    bad = replace(good, id="bad", case=Case((*good.case.statements, Source(code))))
    with_fault = lab.suite.failures([good, bad])
    assert list(with_fault) == ["bad"] and reason in with_fault["bad"].lower()


def test_a_keyword_that_a_variable_holds_does_not_stall_the_keeper(open_lab):
    lab = open_lab({"greet.py": "def greet(name, *, extras=None):\n    return 'Hello, ' + name\n"})
    case = lab.case("from greet import greet\nextras = [1, 2]\ngreet('Ada', extras=extras)")
    test = Keeper(lab.index, lab.runner).keep(case, lab.functions["greet"].id, "search", frozenset())
    assert not test.case.calls[0].keywords
