"""Compiles test classes and runs them with JUnit, in a fresh JVM in the sandbox (harness/jstc/Trial.java)."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Conditions, Files, Trial
from jstc_tui.languages.java.host import Host, classpath
from jstc_tui.languages.java.suite.editing import ParsedClass
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.splicing import encoded
from jstc_tui.languages.trials import HANG_SECONDS, under

_ELSEWHERE = ("-Duser.timezone=Asia/Kathmandu", "-Duser.language=de", "-Duser.country=DE")


@dataclass(frozen=True)
class Report:
    """Tests go by "class#method", and rows by "class#method#number"."""

    problems: list[tuple[str, int, str]] = field(default_factory=list)  # the compiler's: file, line and message
    passed: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    hits: frozenset[int] = frozenset()
    reached: dict[str, list[int]] = field(default_factory=dict)  # the mutants that each class's tests come by
    lost: str = ""  # why there is no report
    kills: dict[int, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Trials:
    host: Host
    manifest: Path
    stop: Stop

    def run(
        self,
        sources: Files,
        tests: Sequence[Path],
        helpers: Sequence[Path],
        conditions: Conditions,
        mutants: Sequence[int] = (),
    ) -> Report:
        """Runs the classes of the files `tests`. Sources in the folders `helpers` are compiled as needed.

        Then it tries them against the `mutants`, until it is stopped or one of those ends the JVM.
        """
        jail = under(conditions, self.host.jail(self.manifest.parent))
        request, report, verdicts = (jail.scratch / name for name in ("request.json", "report.json", "verdicts"))
        wanted = {
            "sources": {str(path): text for path, text in sources.items()},
            "classes": [class_of(path, sources[path]) for path in tests],
            "classpath": self.host.for_tests(json.loads(self.manifest.read_bytes())["classpath"]),
            "helpers": classpath(helpers),
            "processing": self.host.build.processing,
            "mutants": mutants,
            "seed": int(conditions.elsewhere),
            "seconds": HANG_SECONDS,
        }
        request.write_text(json.dumps(wanted))
        options = _ELSEWHERE if conditions.elsewhere else ()
        java = self.host.java(jail, "Trial", self.host.agent, *options, runs_tests=True)
        done = None
        try:
            with suppress(*[Cancelled] * bool(mutants)):
                command = [*java, *map(str, (self.manifest, request, report, verdicts))]
                done = self.host.sandbox.run(command, jail, LONGEST_RUN, self.stop)
            kills = _verdicts(text_of(verdicts), has_ended=bool(done and done.ended != "timeout"))
            if not (done and report.is_file()):
                cause = f"({done.ended}). {done.stderr.strip()[-300:]}" if done else ""
                return Report(lost=f"the JVM ended early {cause}".strip(), kills=kills)
            data = json.loads(report.read_bytes())
        finally:
            shutil.rmtree(jail.scratch, ignore_errors=True)
        problems = [(one["file"], one["line"], one["message"]) for one in data["problems"]]
        return Report(problems, data["passed"], data["failed"], frozenset(data["hits"]), data["reached"], kills=kills)

    def kills(self, sources: Files, tests: Sequence[Path], mutants: Sequence[int]) -> dict[int, bool]:
        """A mutant that ends the JVM is killed, and a new JVM goes on with the rest."""
        found: dict[int, bool] = {}
        while (rest := [one for one in mutants if one not in found]) and not self.stop():
            if not (judged := self.run(sources, tests, [], Conditions(measured=True), rest).kills):
                break
            found |= judged
        return found

    def judged(self, files: Files, helpers: Sequence[Path], conditions: Conditions) -> Trial:
        sources = {path: self.host.normalised(encoded(text), path).decode() for path, text in files.items()}
        report = self.run(sources, list(sources), helpers, conditions)
        trial = Trial(covered=set(report.hits), problem=report.lost)
        for file, line, message in report.problems:
            trial.problem = reason = f"it does not compile: {message}"
            if (path := Path(file)) in sources and (blamed := ParsedClass(sources[path]).tests_to_blame(line)):
                trial.misbehaved = {(path, name): reason for name in blamed} | trial.misbehaved
            elif path in sources:
                trial.unloaded.setdefault(path, reason)
        rows = {path: ParsedClass(text).rows for path, text in sources.items()}
        paths = {class_of(path, text): path for path, text in sources.items()}
        for test, error in [*((test, "") for test in report.passed), *report.failed.items()]:
            owner, method, number, *_ = *test.split("#"), ""
            outer, _, nested = owner.partition("$")
            if outer not in paths:  # a test that it inherits
                continue
            name = nested.partition("$")[0] or method
            table = list(rows[paths[outer]].get(name, ()))
            key = paths[outer], table[int(number) - 1] if table and number else name
            if error:
                trial.failed.setdefault(key, error)
            else:
                trial.note_pass(key)
        return trial


def _verdicts(log: str, has_ended: bool) -> dict[int, bool]:
    """The last line has no verdict if the JVM ended, or was stopped, with that mutant on."""
    rows = (line.split() for line in log.splitlines())
    return {int(mutant): verdict != ["survived"] for mutant, *verdict in rows if verdict or has_ended}


def class_of(path: Path, text: str) -> str:
    return f"{ParsedClass(text).package}.{path.stem}".lstrip(".")
