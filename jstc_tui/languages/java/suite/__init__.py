"""Prints, edits and runs test classes for JUnit 5.

The harness lists a case's statements and `render` lays them out. `editing` reads and changes saved classes, `trial`
runs them, and `building` says how the user does.
"""

import re
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.generated import HEADER, check_folder
from jstc_tui.domain.suite import Baseline, Conditions, Draft, Files, Suite, Trial
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.languages.detection import SUFFIXES
from jstc_tui.languages.java import layout
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.names import Imports, plain
from jstc_tui.languages.java.runner import JavaRunner
from jstc_tui.languages.java.source import in_ascii
from jstc_tui.languages.java.suite import building
from jstc_tui.languages.java.suite.editing import SUFFIX, JavaEditor
from jstc_tui.languages.java.suite.render import TestClass, arranged, quoted
from jstc_tui.languages.java.suite.trial import Trials
from jstc_tui.languages.naming import numbered

_SHARES_STATE = "it fails after another test that changes static state"


class JavaSuite(Suite):
    runner_name = "JUnit 5"
    suffixes = SUFFIXES["java"]

    def __init__(self, host: Host, index: Index, runner: JavaRunner, out: Path | None = None) -> None:
        self._host, self.index, self._runner, self._out = host, index, runner, out
        self._roots = sorted({self._root(file.path) for file in index.files})
        for root in self._roots:
            check_folder(root)
        self.editor, self.folders = JavaEditor(host.project, index, self._paths), (host.project, host.scratch)
        self._usual_roots = {host.project / layout.test_folder(file.path) for file in index.files}

    def show(self, case: Case) -> str:
        listing = self._runner.listing(case)
        return f"// {listing.problem}" if listing.problem else plain(listing.lines)

    def show_test(self, test: Test) -> str:
        return self._arranged([test])[0].methods[0].text(Imports())

    def show_suspect(self, suspect: Suspect, skipped_test: bool = False) -> str:
        (alone,) = self._arranged([Test(suspect.id, suspect.function, "behaves as it should", suspect.case, "search")])
        reason = quoted(f"Suspected bug: {' '.join(suspect.reason.split())}")
        note = f"@`org.junit.jupiter.api|{'Disabled' if skipped_test else 'DisplayName'}`({reason})\n"
        return alone.text(f"{alone.stem}Bug{SUFFIX}", note)

    def test_files(self) -> list[Path]:
        in_folders = (path for root in self._roots for path in root.rglob(f"*{SUFFIX}.java"))
        return sorted({*in_folders, *self._own_tests()})

    def groups(self, tests: Sequence[Test]) -> list[list[Test]]:
        return [[method.test for method in one.methods] for one in self._arranged(tests)]

    def places(self, group: Sequence[Test]) -> Iterator[Path]:
        (planned,) = self._arranged(group)
        return self._paths(planned.source, planned.package)

    def draft(self, group: Sequence[Test], path: Path, taken: Set[str], isolate: bool) -> Draft:
        (planned,) = arranged(group, self.index, self._runner, taken)
        text = f"// {HEADER}\n{planned.text(path.stem)}"
        return Draft(text if self._is_utf_8 else in_ascii(text), {one.test.id: one.name for one in planned.methods})

    def objections(self, tests: Sequence[Test], stop: Stop) -> dict[str, str]:
        dependent = self._runner.order_dependent([test.case for test in tests], stop)
        return {test.id: _SHARES_STATE for test in tests if test.case in dependent}

    def run(self, files: Files, conditions: Conditions, stop: Stop) -> Trial:
        return Trials(self._host, self._runner.manifest, stop).judged(files, sorted(self._usual_roots), conditions)

    def baseline(self, generated: Set[Path], stop: Stop) -> Baseline:
        sources = {path: self._host.read(path).decode() for path in self._own_tests() if path not in generated}
        tests = [path for path, text in sources.items() if re.search(r"@\w*Test\b|extends \w*Test", text)]
        if not tests:
            return Baseline()
        report = Trials(self._host, self._runner.manifest, stop).run(sources, tests, [], Conditions(measured=True))
        problems = (f"{Path(file).name}:{line} does not compile: {message}" for file, line, message in report.problems)
        return Baseline(len(report.passed), len(report.failed), report.hits, next(problems, report.lost))

    def command(self, files: Files, sources: Set[str]) -> str:
        return building.command(self._host, self.index, self._roots, self._elsewhere is None)

    def advice(self, files: Files, sources: Set[str]) -> list[str]:
        return building.advice(self._host, any("org.mockito" in text for text in files.values()), self._elsewhere)

    @property
    def _elsewhere(self) -> Path | None:
        """The folder for tests, if it is not one where the build looks for them."""
        return None if self._out is None or self._usual_roots == {self._out.resolve()} else self._out

    @property
    def _is_utf_8(self) -> bool:
        return self._host.build.encoding.upper() in ("", "UTF-8", "UTF8")

    def _arranged(self, tests: Sequence[Test]) -> list[TestClass]:
        return arranged(tests, self.index, self._runner)

    def _root(self, source: str) -> Path:
        return self._out or self._host.project / layout.test_folder(source)

    def _paths(self, source: str, package: str) -> Iterator[Path]:
        folder = self._root(source) / package.replace(".", "/")
        return (folder / f"{stem}{SUFFIX}.java" for stem in numbered(Path(source).stem))

    def _own_tests(self) -> list[Path]:
        return [self._host.project / path for path in layout.own_tests(self._host.project)]
