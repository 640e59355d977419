"""Compiles test classes and runs them with JUnit, in a fresh JVM in the sandbox (harness/jstc/Trial.java)."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Conditions, Files, Trial
from jstc_tui.languages.java.host import Host, classpath
from jstc_tui.languages.java.suite.editing import ParsedClass
from jstc_tui.languages.splicing import encoded
from jstc_tui.languages.trials import HANG_SECONDS, under

_ELSEWHERE = ("-Duser.timezone=Asia/Kathmandu", "-Duser.language=de", "-Duser.country=DE")


@dataclass(frozen=True)
class Report:
    """Tests go by "class#method"."""

    problems: list[tuple[str, int, str]] = field(default_factory=list)  # the compiler's: file, line and message
    passed: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    hits: frozenset[int] = frozenset()
    lost: str = ""  # why there is no report


@dataclass(frozen=True)
class Trials:
    host: Host
    manifest: Path
    stop: Stop

    def run(self, sources: Files, tests: Sequence[Path], helpers: Sequence[Path], conditions: Conditions) -> Report:
        """Runs the classes of the files `tests`. Sources in the folders `helpers` are compiled as needed."""
        jail = under(conditions, self.host.jail(self.manifest.parent))
        request, report = jail.scratch / "request.json", jail.scratch / "report.json"
        wanted = {
            "sources": {str(path): text for path, text in sources.items()},
            "classes": [_class_of(path, sources[path]) for path in tests],
            "helpers": classpath(helpers),
            "seed": int(conditions.elsewhere),
            "seconds": HANG_SECONDS,
        }
        request.write_text(json.dumps(wanted))
        # Mockito would otherwise attach its agent through a socket, which the sandbox has no place for.
        agent = f"-javaagent:{self.host.tools.jars['byte-buddy-agent']}"
        options = _ELSEWHERE if conditions.elsewhere else ()
        java = self.host.java(jail, "Trial", agent, *options, without="mockito-subclass")
        try:
            done = self.host.sandbox.run([*java, self.manifest, request, report], jail, LONGEST_RUN, self.stop)
            if not report.is_file():
                return Report(lost=f"the JVM ended early ({done.ended}). {done.stderr.strip()[-300:]}".strip())
            data = json.loads(report.read_bytes())
        finally:
            shutil.rmtree(jail.scratch, ignore_errors=True)
        problems = [(one["file"], one["line"], one["message"]) for one in data["problems"]]
        return Report(problems, data["passed"], data["failed"], frozenset(data["hits"]))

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
        paths = {_class_of(path, text): path for path, text in sources.items()}
        for test, error in [*((test, "") for test in report.passed), *report.failed.items()]:
            owner, _, method = test.partition("#")
            outer, _, nested = owner.partition("$")
            if outer not in paths:  # a test that it inherits
                continue
            key = paths[outer], nested.partition("$")[0] or method
            if error:
                trial.failed.setdefault(key, error)
            else:
                trial.note_pass(key)
        return trial


def _class_of(path: Path, text: str) -> str:
    return f"{ParsedClass(text).package}.{path.stem}".lstrip(".")
