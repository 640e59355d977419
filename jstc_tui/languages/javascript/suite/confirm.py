"""Finds the tests that pass together under the real runner, whatever the order and the surroundings."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from jstc_tui.domain.case import Export, Lit, Raw
from jstc_tui.domain.language import Stop, Verdict
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.suite.render import Renderer, TestFile
from jstc_tui.languages.javascript.suite.runners import TIMEOUT_SECONDS
from jstc_tui.languages.javascript.suite.trial import Trial, run_trial

_SLOW_SHARE = 0.25  # of the runner's timeout: a slower machine must still pass
# A large suite gives up a few order-dependent tests rather than reload its modules for every test.
_ALWAYS_WORTH_A_CURE, _TESTS_WORTH_A_CURE = 800, 50
_VARIED = "in reverse order, with another time zone, locale, date and folder: "


@dataclass(frozen=True)
class Round:
    """What the two runs of some tests showed."""

    passed: frozenset[str]
    failures: dict[str, str]
    curable: bool  # loading modules afresh may help
    problem: str


class Confirmation:
    def __init__(self, host: Host, renderer: Renderer, seconds: float, stop: Stop) -> None:
        self._host, self._renderer, self._stop = host, renderer, stop
        self._deadline = time.monotonic() + seconds
        self._isolate = False
        self._may_isolate = True
        self._passed: set[str] = set()
        self._failures: dict[str, str] = {}
        self.lingers = False

    def verdict(self, tests: Sequence[Test]) -> Verdict:
        folders = (str(self._host.project), str(self._host.project.resolve()), str(self._host.scratch))
        for test in tests:
            texts = [
                str(v.value if isinstance(v, Lit) else v.source) for v in test.case.values() if isinstance(v, Lit | Raw)
            ]
            if any(folder in text for folder in folders if folder.count("/") > 1 for text in texts):
                self._failures[test.id] = "it names a folder of this machine"
        self._settle(tests)
        unconfirmed = {test.id: "time ran out before it was confirmed" for test in tests if test.id not in self._passed}
        return Verdict(unconfirmed | self._failures, self._isolate)

    def _settle(self, tests: Sequence[Test]) -> None:
        """Drops what fails and runs the rest again, until all of it passes."""
        while (tests := [test for test in tests if test.id not in self._failures]) and self._has_time():
            result = self._round(tests, self._isolate)
            if self._may_isolate and self._has_time() and self._isolation_cures(tests, result):
                self._may_isolate = False
                isolated = self._round(tests, True)
                if len(isolated.passed) > len(result.passed) and not isolated.passed.isdisjoint(result.failures):
                    result, self._isolate = isolated, True
            self._passed |= result.passed
            self._failures |= result.failures
            if result.failures:
                continue
            if result.problem and len(tests) == 1:
                self._failures[tests[0].id] = result.problem
            elif result.problem:
                # The runner is unhappy and no test is to blame: look in each half, and try what is left together.
                self._passed -= {test.id for test in tests}
                known = len(self._failures)
                self._settle(tests[: len(tests) // 2])
                self._settle(tests[len(tests) // 2 :])
                if len(self._failures) > known:
                    continue
                self._failures |= {test.id: result.problem for test in tests[len(tests) // 2 :]}
                continue
            return

    def _isolation_cures(self, tests: Sequence[Test], result: Round) -> bool:
        """Tries the failed tests first, since loading modules afresh makes a whole suite many times slower."""
        failed = [test for test in tests if test.id in result.failures]
        if not result.curable or len(tests) > _TESTS_WORTH_A_CURE * len(failed) + _ALWAYS_WORTH_A_CURE:
            return False
        return bool(self._round(failed, True).passed)

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def _round(self, tests: Sequence[Test], isolate: bool) -> Round:
        def attempt(elsewhere: bool) -> Trial:
            return run_trial(self._host, self._renderer, tests, isolate, elsewhere, self._deadline, self._stop)

        with ThreadPoolExecutor(2) as pool:
            plain, varied = pool.map(attempt, (False, True))
        self.lingers = plain.lingers
        limit = _SLOW_SHARE * TIMEOUT_SECONDS[self._renderer.conventions.runner]
        both = {id: min(seconds, varied.passed[id]) for id, seconds in plain.passed.items() if id in varied.passed}
        lasting = {id: f"it is too slow: {seconds:.1f} s" for id, seconds in both.items() if seconds > limit}
        lasting |= varied.misbehaved | plain.misbehaved
        for trial in (varied, plain):
            for file in trial.unloaded:
                lasting |= self._why_unloaded(file, trial.problem)
        failed = {id: _VARIED + why for id, why in varied.failed.items()} | plain.failed
        failures = failed | lasting
        problem = (plain.problem or varied.problem) if plain.finished and varied.finished else ""
        # A test alone has nobody to be isolated from.
        curable = len(tests) > 1 and bool(failed.keys() - lasting.keys())
        return Round(frozenset(both.keys() - failures.keys()), failures, curable, problem)

    def _why_unloaded(self, file: TestFile, problem: str) -> dict[str, str]:
        """Blames tests with bad syntax, else those that import more than the others, else all."""
        strict = "'use strict';" * file.is_module
        codes = {entry.test.id: strict + file.show(entry) for entry in file.entries}
        jail = self._host.jail()
        request = jail.scratch / "tests.json"
        request.write_text(json.dumps(codes))
        seconds = max(self._deadline - time.monotonic(), 0)
        parsed = self._host.sandbox.run([self._host.node, HARNESS / "parses.cjs", request], jail, seconds, self._stop)
        if parsed.code == 0 and (errors := json.loads(parsed.stdout)):
            return dict(errors)
        imports = {e.test.id: {v.module for v in e.test.case.values() if isinstance(v, Export)} for e in file.entries}
        common = set.intersection(*imports.values())
        blamed = [id for id, modules in imports.items() if modules != common] or imports
        return dict.fromkeys(blamed, f"its file does not load: {problem}")
