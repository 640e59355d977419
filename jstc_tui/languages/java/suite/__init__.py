"""Prints, edits and runs test classes for the project's JUnit.

The harness lists a case's statements and `render` lays them out. `places` says where they go, `formatting` has the
project format them, `editing` reads and changes saved classes, `trial` runs them, and `building` says how the user
does.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.generated import HEADER, check_folder
from jstc_tui.domain.suite import Baseline, Conditions, Draft, Files, Suite, Trial
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.languages.detection import SUFFIXES
from jstc_tui.languages.java import junit, layout
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.names import Imports, plain, uses_mockito
from jstc_tui.languages.java.runner import JavaRunner
from jstc_tui.languages.java.source import in_ascii
from jstc_tui.languages.java.suite import building
from jstc_tui.languages.java.suite.editing import JavaEditor
from jstc_tui.languages.java.suite.formatting import Formatter
from jstc_tui.languages.java.suite.places import Places
from jstc_tui.languages.java.suite.render import TestClass, arranged, with_tables
from jstc_tui.languages.java.suite.trial import Trials, class_of
from jstc_tui.languages.splicing import encoded

_SHARES_STATE = "it fails after another test that changes static state"
_NEEDS_MOCKITO = "it needs Mockito, which its module does not have"
_HAS_TESTS = re.compile(r"@[\w.]*Test\b|extends \w*Test")


class JavaSuite(Suite):
    suffixes = SUFFIXES["java"]

    def __init__(self, host: Host, index: Index, runner: JavaRunner, out: Path | None = None) -> None:
        self._host, self.index, self._runner, self._out = host, index, runner, out
        self._places, self._formatter = Places(host, index, out), Formatter(host)
        self._roots = sorted({self._places.root(file.path) for file in index.files})
        for root in self._roots:
            check_folder(root)
        self.editor, self.folders = JavaEditor(host.project, index, self._places), (host.project, host.scratch)
        self._usual_roots = {self._places.usual_root(file.path) for file in index.files}
        self.runner_name = " and ".join(sorted(set(map(self._junit, index.by_path)))) or "JUnit 5"
        self._own: Files = {}  # the project's tests and their helpers, once `baseline` has run them
        self._reached: dict[str, list[int]] = {}  # the mutants that each of those classes came by

    def show(self, case: Case) -> str:
        listing = self._runner.listing(case, self._places.dialect(next(iter(case.modules), "")))
        return f"// {listing.problem}" if listing.problem else plain(listing.lines)

    def show_test(self, test: Test) -> str:
        return self._arranged([test])[0].methods[0].text(Imports())

    def show_suspect(self, suspect: Suspect, skipped_test: bool = False) -> str:
        (alone,) = self._arranged([Test(suspect.id, suspect.function, "behaves as it should", suspect.case, "search")])
        note = alone.remark(f"Suspected bug: {' '.join(suspect.reason.split())}", skipped_test)
        return alone.text(f"{alone.stem}Bug{self._places.ending}", note)

    def test_files(self) -> list[Path]:
        in_folders = (path for root in self._roots for path in root.rglob("*Test*.java"))
        return sorted({*in_folders, *self._own_tests()})

    def groups(self, tests: Sequence[Test]) -> list[list[Test]]:
        return [[method.test for method in one.methods] for one in self._arranged(tests)]

    def places(self, group: Sequence[Test]) -> Iterator[Path]:
        (planned,) = self._arranged(group)
        return self._places.paths(planned.source, planned.package)

    def draft(self, group: Sequence[Test], path: Path, taken: Set[str], isolate: bool) -> Draft:
        taken = {name.partition("[")[0] for name in taken}
        (planned,) = self._arranged(group, taken)
        if planned.dialect is junit.Dialect.JUPITER and self._host.build.has_tables(planned.source):
            planned = with_tables(planned, self.index, taken)
        names = {id: name for method in planned.methods for id, name in method.names.items()}
        text = f"// {HEADER}\n{planned.text(path.stem)}"
        return Draft(text if self._is_utf_8 else in_ascii(text), names)

    def polished(self, files: Files, stop: Stop) -> Files:
        return self._formatter.formatted(files, stop)

    def objections(self, tests: Sequence[Test], stop: Stop) -> dict[str, str]:
        dependent = self._runner.order_dependent([test.case for test in tests], stop)
        found = {test.id: _SHARES_STATE for test in tests if test.case in dependent}
        for planned in (one for one in self._arranged(tests) if not self._host.build.may_mock(one.source)):
            found |= {one.test.id: _NEEDS_MOCKITO for one in planned.methods if uses_mockito(one.body)}
        return found

    def run(self, files: Files, conditions: Conditions, stop: Stop) -> Trial:
        return Trials(self._host, self._runner.manifest, stop).judged(files, sorted(self._usual_roots), conditions)

    def baseline(self, generated: Set[Path], stop: Stop) -> Baseline:
        sources = {path: self._host.read(path).decode() for path in self._own_tests() if path not in generated}
        tests = [path for path, text in sources.items() if _HAS_TESTS.search(text)]
        if not tests:
            return Baseline()
        report = Trials(self._host, self._runner.manifest, stop).run(sources, tests, [], Conditions(measured=True))
        self._own, self._reached = sources if report.reached else {}, report.reached
        problems = (f"{Path(file).name}:{line} does not compile: {message}" for file, line, message in report.problems)
        return Baseline(len(report.passed), len(report.failed), report.hits, next(problems, report.lost))

    def kills(self, generated: Files, mutants: Sequence[int], stop: Stop) -> dict[int, bool]:
        """Of the project's own classes, only those run that `baseline` saw reach one of the mutants."""
        own = self._own
        tests = [path for path, text in own.items() if {*self._reached.get(class_of(path, text), ())} & {*mutants}]
        saved = {path: self._host.normalised(encoded(text), path).decode() for path, text in generated.items()}
        return Trials(self._host, self._runner.manifest, stop).kills({**own, **saved}, [*saved, *tests], mutants)

    def command(self, files: Files, sources: Set[str]) -> str:
        return building.command(self._host, self.index, self._roots, self._elsewhere is None)

    def advice(self, files: Files, sources: Set[str]) -> list[str]:
        build, project = self._host.build, self._host.project
        if not build.tool:
            return []
        notes = [f"Move the tests from {self._elsewhere} to src/test/java for your build to run them."] * bool(
            self._elsewhere
        )
        texts: dict[tuple[str, ...], str] = defaultdict(str)
        for path, text in files.items():
            texts[build.jars_of(os.path.relpath(path, project))] += text
        notes += (note for jars, text in texts.items() for note in building.advice(build.tool, jars, text))
        return [*dict.fromkeys(notes), *self._formatter.advice(building.program(self._host) or build.tool)]

    @property
    def _elsewhere(self) -> Path | None:
        """The folder for tests, if it is not one where the build looks for them."""
        return None if self._out is None or self._usual_roots == {self._out.resolve()} else self._out

    @property
    def _is_utf_8(self) -> bool:
        return self._host.build.encoding.upper() in ("", "UTF-8", "UTF8")

    def _junit(self, source: str) -> str:
        if self._places.dialect(source) is not junit.Dialect.JUPITER:
            return "JUnit 4"
        return f"JUnit {junit.jupiter_version(self._host.build.jars_of(source)).partition('.')[0] or 5}"

    def _arranged(self, tests: Sequence[Test], taken: Set[str] = frozenset()) -> list[TestClass]:
        return arranged(tests, self.index, self._runner, self._places.dialect, taken)

    def _own_tests(self) -> list[Path]:
        return [self._host.project / path for path in layout.own_tests(self._host.project)]
