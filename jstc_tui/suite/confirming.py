"""Finds the new tests that pass under the real runner, beside the saved ones, whatever the order and the machine."""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from jstc_tui.domain import machines
from jstc_tui.domain.case import Export, Lit, Raw
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Conditions, Key, Suite, Trial
from jstc_tui.domain.tests import Test
from jstc_tui.suite.measuring import run
from jstc_tui.suite.working_copy import WorkingCopy

_LAPTOP = Conditions(machines.LAPTOP.environment, shows_ignored=True)
_BUILD_SERVER = Conditions(machines.BUILD_SERVER.environment, elsewhere=True)
# In the place of whatever the laptop's run said, which may quote a secret.
_ONLY_ON_LAPTOP = "it fails in its file's order, in a colour terminal, or with the files that Git ignores"
_NO_TIME = "time ran out before it was confirmed"
_SLOW_SHARE = 0.25  # of the runner's timeout: a test that takes longer may time out on a slower machine
# A large suite gives up a few order-dependent tests rather than reload its modules for every test.
_ALWAYS_WORTH_A_CURE, _TESTS_WORTH_A_CURE = 800, 50


@dataclass
class Verdict:
    """By test id. A test that is in neither has passed."""

    failures: dict[str, str] = field(default_factory=dict)
    unconfirmed: dict[str, str] = field(default_factory=dict)  # through no known fault of its own
    isolate: bool = False  # the tests pass together only with modules loaded afresh for each


@dataclass(frozen=True)
class _Round:
    """What the two runs of some tests showed."""

    passed: frozenset[str]
    failures: dict[str, str]
    broken: frozenset[Key]  # saved tests that did not pass
    unloaded: frozenset[Path]
    curable: bool  # loading modules afresh may help
    problem: str


class Confirmation:
    """After `seconds` no further round starts, provided that some test has passed. No round is cut short."""

    def __init__(self, working: WorkingCopy, suite: Suite, seconds: float, stop: Stop) -> None:
        self._working, self._suite, self._stop = working.copy(), suite, stop
        self._deadline = time.monotonic() + seconds
        self._verdict = Verdict()
        self._passed: set[str] = set()
        self._problem = ""
        self._may_isolate = suite.can_isolate
        self._saved_pass_alone = not working.of(suite)

    def verdict(self, tests: Sequence[Test]) -> Verdict:
        self._verdict.failures = self._suite.objections(tests, self._stop) | {
            test.id: "it names a folder of this machine" for test in tests if _names_any(test, self._suite.folders)
        }
        self._settle(tests)
        left = {test.id for test in tests} - self._passed - self._verdict.failures.keys()
        return replace(self._verdict, unconfirmed=dict.fromkeys(sorted(left), self._problem or _NO_TIME))

    def _settle(self, tests: Sequence[Test]) -> None:
        """Drops what fails and runs the rest again, until all of it passes."""
        failures = self._verdict.failures
        while (tests := [test for test in tests if test.id not in failures]) and self._has_time():
            result = self._round(tests, self._verdict.isolate)
            if (result.broken or result.unloaded) and not self._saved_pass_alone:
                self._set_aside_what_fails_alone()
                continue
            result = self._cured(tests, result)
            self._passed |= result.passed if not result.broken else set()
            failures |= result.failures
            if result.failures:
                continue
            if not result.problem:
                failures |= {test.id: "the runner passes over it" for test in tests if test.id not in result.passed}
                return
            if not result.passed and not result.broken:
                self._problem = f"the test runner cannot run it: {result.problem}"
                return
            self._find_culprit(tests, result.problem)

    def _find_culprit(self, tests: Sequence[Test], problem: str) -> None:
        """The run went wrong and no new test failed: look in each half, and if both are sound, give up the second."""
        failures, middle = self._verdict.failures, len(tests) // 2
        self._passed -= {test.id for test in tests}
        known = len(failures)
        if middle:
            self._settle(tests[:middle])
            self._settle(tests[middle:])
        if len(failures) == known and (not middle or self._has_time()):
            failures |= {test.id: problem for test in tests[middle:]}
        elif len(failures) == known:
            self._passed -= {test.id for test in tests[middle:]}

    def _set_aside_what_fails_alone(self) -> None:
        """A saved test that fails without the new ones is not theirs to answer for."""
        self._saved_pass_alone = True
        while (result := self._round([], False)).broken or result.unloaded:
            before = self._working.texts(self._suite)
            self._working.remove(result.broken)
            for path in result.unloaded:
                self._working.put(replace(self._working.files[path], text=""))
            if self._working.texts(self._suite) == before:
                return

    def _cured(self, tests: Sequence[Test], result: _Round) -> _Round:
        """Tries the failed tests first, since loading modules afresh makes a whole suite many times slower."""
        failed = [test for test in tests if test.id in result.failures]
        is_worth_it = len(tests) <= _TESTS_WORTH_A_CURE * len(failed) + _ALWAYS_WORTH_A_CURE
        if not (self._may_isolate and result.curable and is_worth_it and self._has_time()):
            return result
        if not result.broken and not self._round(failed, True).passed:
            return result
        self._may_isolate = False
        isolated = self._round(tests, True)
        if len(isolated.passed) - len(isolated.broken) <= len(result.passed) - len(result.broken):
            return result
        self._verdict.isolate = True
        return isolated

    def _has_time(self) -> bool:
        has_any = bool(self._passed - self._verdict.failures.keys())
        return time.monotonic() < self._deadline + (0 if has_any else LONGEST_RUN)

    def _round(self, tests: Sequence[Test], isolate: bool) -> _Round:
        working = self._working.copy()
        keys = working.add(self._suite, tests, isolate, {}, self._stop if self._suite.fixes_code else None)
        with ThreadPoolExecutor(2) as pool:
            laptop, server = pool.map(lambda one: run(working, self._suite, one, self._stop), (_LAPTOP, _BUILD_SERVER))
        laptop = _silenced(laptop)
        both = {key: min(seconds, server.passed[key]) for key, seconds in laptop.passed.items() if key in server.passed}
        new = set(keys.values())
        slow = {key for key in new & both.keys() if both[key] > _SLOW_SHARE * self._suite.timeout_seconds}
        lasting = {key: f"it is too slow: {both[key]:.1f} s" for key in slow} | laptop.misbehaved | server.misbehaved
        unloaded = laptop.unloaded | server.unloaded
        for path, problem in unloaded.items():
            blamed = _importing_most([test for test in tests if keys[test.id][0] == path])
            lasting |= {keys[test.id]: f"its file does not load: {problem}" for test in blamed}
        failed = laptop.failed | server.failed | lasting
        broken = failed.keys() - new
        return _Round(
            passed=frozenset(id for id, key in keys.items() if key in both and key not in failed),
            failures={id: failed[key] for id, key in keys.items() if key in failed},
            broken=frozenset(broken),
            unloaded=frozenset(path for path in unloaded if path in self._working.texts(self._suite)),
            curable=len(both.keys() | failed.keys()) > 1 and bool(failed.keys() - lasting.keys()),
            problem=f"it breaks the saved test {min(broken)[1]!r}" if broken else server.problem or laptop.problem,
        )


def _silenced(trial: Trial) -> Trial:
    return Trial(
        trial.passed,
        dict.fromkeys(trial.failed, _ONLY_ON_LAPTOP),
        dict.fromkeys(trial.misbehaved, _ONLY_ON_LAPTOP),
        dict.fromkeys(trial.unloaded, _ONLY_ON_LAPTOP),
        problem=trial.problem and _ONLY_ON_LAPTOP,
    )


def _names_any(test: Test, folders: Sequence[Path]) -> bool:
    """A folder as short as /app does not count, since any text may hold that."""
    names = {str(path) for folder in folders for path in (folder, folder.resolve()) if len(path.parts) > 2}
    texts = (str(v.value if isinstance(v, Lit) else v.source) for v in test.case.values() if isinstance(v, Lit | Raw))
    return any(name in text for text in texts for name in names)


def _importing_most(tests: Sequence[Test]) -> list[Test]:
    """Those that import more than the others, else all."""
    imports = [{value.module for value in test.case.values() if isinstance(value, Export)} for test in tests]
    common = set.intersection(*imports) if imports else set()
    return [test for test, modules in zip(tests, imports, strict=True) if modules != common] or list(tests)
