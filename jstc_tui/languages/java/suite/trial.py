"""Compiles test classes and runs them with JUnit, in a fresh JVM in the sandbox (harness/jstc/Trial.java)."""

import json
import re
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from jstc_tui.domain.language import Stop
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.suite.render import Method, TestClass

_TEST_SECONDS = 60
_LEAST_SECONDS = 240  # a JVM, javac and Mockito must start, even on a busy machine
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

    def run(self, sources: dict[str, str], classes: list[str], seconds: float, seed: int = 0) -> Report:
        """With a seed, in another order and environment."""
        jail = self.host.jail(self.manifest.parent)
        request, report = jail.scratch / "request.json", jail.scratch / "report.json"
        request.write_text(json.dumps({"sources": sources, "classes": classes, "seed": seed, "seconds": _TEST_SECONDS}))
        # Mockito would otherwise attach its agent through a socket, which the sandbox has no place for.
        agent = f"-javaagent:{self.host.tools.jars['byte-buddy-agent']}"
        java = self.host.java(jail, "Trial", agent, *(_ELSEWHERE if seed else ()), without="mockito-subclass")
        try:
            done = self.host.sandbox.run([*java, self.manifest, request, report], jail, seconds, self.stop)
            if not report.is_file():
                return Report(lost=f"the JVM ended early ({done.ended}). {done.stderr.strip()[-300:]}".strip())
            data = json.loads(report.read_bytes())
        finally:
            shutil.rmtree(jail.scratch, ignore_errors=True)
        problems = [(one["file"], one["line"], one["message"]) for one in data["problems"]]
        return Report(problems, data["passed"], data["failed"], frozenset(data["hits"]))

    def failures(self, classes: list[TestClass], seconds: float) -> dict[str, str]:
        """Why each test fails, by its id. Those that fail are left out of later runs."""
        deadline, failures = time.monotonic() + seconds, dict[str, str]()
        seeds = [0, 1]
        while seeds and (classes := [one for one in classes if one.methods]):
            names = {f"{one.package}.{one.stem}Trial{at}".lstrip("."): one for at, one in enumerate(classes)}
            sources = {name.replace(".", "/") + ".java": one.text(name.split(".")[-1]) for name, one in names.items()}
            report = self.run(sources, list(names), max(_LEAST_SECONDS, deadline - time.monotonic()), seeds[0])
            for (name, one), (file, text) in zip(names.items(), sources.items(), strict=True):
                errors = [(line, message) for where, line, message in report.problems if where in (file, "")]
                for line, message in errors:
                    for method in _methods_at(one, text, line):
                        failures.setdefault(method.test.id, f"it does not compile: {message}")
                for method in one.methods if not report.problems else ():
                    if (key := f"{name}#{method.name}") not in report.passed:
                        failures[method.test.id] = report.failed.get(key) or report.lost or "it did not run"
                one.methods = [method for method in one.methods if method.test.id not in failures]
            if not report.problems:
                # Without the tests that failed, the others meet different static state.
                seeds = [0, 1] if report.failed and time.monotonic() < deadline else seeds[1:]
        return failures


def _methods_at(test_class: TestClass, text: str, line: int) -> list[Method]:
    """The method that holds a line. An error among the imports is laid to the methods that name the class."""
    lines = text.split("\n")[: max(line, 1)]
    if count := sum(bool(re.match(r"    void \w+\(", one)) for one in lines):
        return test_class.methods[count - 1 : count] or test_class.methods
    name = lines[-1].rstrip(";").rpartition(".")[2]
    return [method for method in test_class.methods if name in method.body] or test_class.methods
