"""Whether each of a project's test runners passes a trivial test in the sandbox."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from jstc_tui import wiring
from jstc_tui.doctor.finding import Finding
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import never
from jstc_tui.domain.settings import Settings
from jstc_tui.home import Home
from jstc_tui.languages.detection import SUFFIXES
from jstc_tui.suite.proving import fault_in_set_up

_SUBJECT = "test runner"
_FIX = "See that the project's own test command works in a fresh clone, without the network."
_SAMPLED_SOURCES = 3  # of each language: a suite needs one, and reading all may take minutes


def examine(project: Path, settings: Settings, home: Home) -> Iterator[Finding]:
    try:
        with closing(wiring.open_ports(project, replace(settings, offline=True), home, lambda _: None)) as ports:
            language = ports.language()
            sources = language.analyser.sketch().sources
            by_language = ([path for path in sources if path.endswith(suffixes)] for suffixes in SUFFIXES.values())
            index = language.analyser.index(never, {path for own in by_language for path in own[:_SAMPLED_SOURCES]})
            yield from (Finding(_SUBJECT, "problem", one.reason) for one in index.skipped if one.is_language)
            language.runner.prepare(index)
            for suite in (suite for suite, _ in language.suites(index) if suite.index.files):
                if fault := fault_in_set_up(suite, never):
                    yield Finding(_SUBJECT, "problem", f"A trivial test fails under {suite.runner_name}: {fault}", _FIX)
                else:
                    yield Finding(_SUBJECT, "ok", f"{suite.runner_name} passes a trivial test")
    except JstcError as error:
        yield Finding.from_error(_SUBJECT, error, _FIX)
