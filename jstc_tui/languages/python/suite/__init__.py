"""Prints, edits and runs files of tests for pytest.

`render` lays out a file and `body` one test, `blocks` and `editing` read and change saved ones, and `trial` runs them.
`style` and `tools` make them look like the project's own.
"""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.generated import HEADER, check_folder, has_header
from jstc_tui.domain.language import never
from jstc_tui.domain.suite import Baseline, Conditions, Draft, Files, Key, Suite, Trial
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.languages.detection import SUFFIXES
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.python.analysis.layout import Layout
from jstc_tui.languages.python.host import Host, root_of
from jstc_tui.languages.python.runner import PyRunner
from jstc_tui.languages.python.suite import own_copies, trial
from jstc_tui.languages.python.suite.blocks import rows_among, spans_in
from jstc_tui.languages.python.suite.body import Body
from jstc_tui.languages.python.suite.editing import PyEditor
from jstc_tui.languages.python.suite.imports import Imports
from jstc_tui.languages.python.suite.layout import string
from jstc_tui.languages.python.suite.names import file_names, stem_for
from jstc_tui.languages.python.suite.render import TestFile, source_of
from jstc_tui.languages.python.suite.style import DOCSTRING, Style
from jstc_tui.languages.python.suite.tools import Tools

_COLLECTED = re.compile(r"test.*\.py|.*_test\.py")
_PACKAGE = '"""Tests that jstc generated."""\n'
# What the linter says of this shows what it minds.
_SAMPLE = f'''import pytest


@pytest.mark.parametrize(("text", "size"), [("a", 1)])
def test_sample(text, size):
    assert len(text + "{"word " * 70}") > size
'''


class PySuite(Suite):
    runner_name = "pytest"
    suffixes = SUFFIXES["python"]
    fixes_code = True

    def __init__(self, host: Host, index: Index, runner: PyRunner) -> None:
        self._host, self.index, self._runner = host, index, runner
        self._pytest, self._out, self._tools = host.pytest, host.pytest.out, Tools(host)
        check_folder(self._out)
        self._editor = self.editor = PyEditor(host, index, self._tools)
        self._own_files: dict[Path, Path] = {}  # that the baseline ran
        self.folders = host.project, host.scratch
        self._names_elsewhere = {path.name for path in self.test_files() if path.parent != self._out}

    @cached_property
    def _style(self) -> Style:
        path = self._out / self._pytest.file_pattern.replace("*", "sample")
        _, complaints = self._tools.polished({path: _SAMPLE}, never)[path]
        said = {one.code: one.message for one in complaints}
        heads = re.findall(r"(?m)^\s*(?:async )?def test[^(]*\([^)]*\)( *->)?", self._sample_of_own_tests())
        annotated = "ANN201" in said or 2 * sum(map(bool, heads)) > len(heads)
        return Style(
            name=self._pytest.function_pattern,
            collected=self._pytest.function_patterns,
            width=int(re.findall(r"\d+", said.get("E501", "0"))[-1]),
            annotated=annotated,
            documented="D103" in said,
            has_tables=not annotated and said.keys().isdisjoint({"PT006", "PT007"}),  # a column may hold any type
        )

    def _sample_of_own_tests(self) -> str:
        texts = map(text_of, self._pytest.own_tests[:20])
        return "\n".join(text for text in texts if not has_header(text))

    def show(self, case: Case) -> str:
        return "\n".join(Body(case, self.index, Imports(self.index)).lines())

    def show_test(self, test: Test) -> str:
        return TestFile(self.index, self._style, [test]).functions[0]

    def show_suspect(self, suspect: Suspect, skipped_test: bool = False) -> str:
        reason = " ".join("".join(one if one.isprintable() else " " for one in suspect.reason).split())
        test = Test(suspect.id, suspect.function, "suspected bug", suspect.case, "search")
        if skipped_test:
            return TestFile(self.index, self._style, [test], f"@pytest.mark.skip(reason={string(reason)})").text()
        command = self._command({*test.case.modules, source_of(test)})
        conftests = self._pytest.conftests(self._out)  # its fixtures may be what keeps the call harmless
        path = self._shown(conftests[0].with_name("test_repro.py")) if conftests else "test_repro.py"
        usage = f"Save as {path} in the project's folder, and run: {command} {path}"
        return f"# {reason}\n# {usage}\n{TestFile(self.index, self._style, [test]).text()}"

    def test_files(self) -> list[Path]:
        found = {*self._out.glob("*.py"), *(self._host.project / path for path in Layout(self._host.project).tests)}
        usual = (path for path in found if _COLLECTED.fullmatch(path.name))
        return sorted(
            {*usual, *self._pytest.test_files(), *self._out.glob(self._pytest.file_pattern)}
            - {self._out / "__init__.py"}
        )

    def groups(self, tests: Sequence[Test]) -> list[list[Test]]:
        groups = defaultdict(list)
        for test in tests:
            groups[source_of(test)].append(test)
        return [groups[source] for source in sorted(groups)]

    def places(self, group: Sequence[Test]) -> Iterator[Path]:
        """Pytest refuses two files of one name, in whichever folders."""
        names = file_names(stem_for(source_of(group[0]), self.index), self._pytest.file_pattern)
        return (self._out / name for name in names if name not in self._names_elsewhere)

    def draft(self, group: Sequence[Test], path: Path, taken: Set[str], isolate: bool) -> Draft:
        file = TestFile(self.index, self._style, group, taken=taken)
        docstring = f'"""{DOCSTRING}{Path(source_of(group[0])).name}."""\n\n' * self._style.documented
        return Draft(f"# {HEADER}\n{docstring}{file.text()}", {id: name for name, id in file.ids.items()})

    def polished(self, files: Files, stop: Stop) -> Files:
        return {path: text for path, (text, _) in self._tools.polished(files, stop).items()}

    def companions(self, files: Files, whole: bool = False) -> Files:
        """Among tests that form a package, pytest finds the project's modules only from within a package."""
        marks = {path.with_name("__init__.py") for path in files if (path.parents[1] / "__init__.py").is_file()}
        return {mark: _PACKAGE for mark in marks if mark.parent == self._out and not mark.exists()}

    def objections(self, tests: Sequence[Test], stop: Stop) -> dict[str, str]:
        found: dict[str, str] = {}
        for test in tests if self._pytest.apply else ():
            if stop():
                raise Cancelled
            if own_copies.fixture_for(test, self.index) and (why := self._runner.objection_to_own_copies(test.case)):
                found[test.id] = f"with its own copies of the modules, which no fixture has patched, {why}"
        # What is left of a table may be written another way.
        while unclean := self._unclean([test for test in tests if test.id not in found], False, stop):
            found |= unclean
        if self._style.annotated:  # mypy passes over functions that are not
            found |= self._unclean([test for test in tests if test.id not in found], True, stop)
        return found

    def _unclean(self, tests: Sequence[Test], by_types: bool, stop: Stop) -> dict[str, str]:
        places = ((group, next(self.places(group))) for group in self.groups(tests))
        drafts = {path: self.draft(group, path, set(), False) for group, path in places}
        results = self._tools.polished({path: draft.text for path, draft in drafts.items()}, stop)
        texts = {path: text for path, (text, _) in results.items()}
        said = self._tools.type_errors(texts, stop) if by_types else {path: results[path][1] for path in texts}
        found: dict[str, str] = {}
        for path, complaints in said.items():
            names, spans = drafts[path].names, spans_in(texts[path], self._editor.parser) if complaints else {}
            for line, code, message in complaints:
                at = next((name for name, span in spans.items() if line in span), "")
                within = [id for id, name in names.items() if at in (name, name.partition("[")[0])]
                why = f"the project's checks object: {f'{code} {message}'.strip()}"
                if not (code == "INP001" and self.companions({path: ""})):
                    found = dict.fromkeys(within or names, why) | found
        return found

    def run(self, files: Files, conditions: Conditions, stop: Stop) -> Trial:
        placed = trial.placed(self._host, _without_companions(files))
        names = {path: [one.name for one in self.editor.blocks(path, text) or ()] for path, text in files.items()}

        def key_of(copy: Path, name: str, row: str) -> Key:
            """A conftest.py that fails is no file of tests, so the first takes the blame."""
            path = placed.get(copy) or next(iter(placed.values()))
            function = name.partition("[")[0].partition("::")[0]
            rows = rows_among(names[path], function)
            return path, rows[int(row)] if rows and row else function

        manifest = self._runner.instrumented if conditions.measured else self._host.manifest_of(self.index.files)
        return trial.run_pytest(self._host, manifest, placed, conditions, stop, key_of)

    def baseline(self, generated: Set[Path], stop: Stop) -> Baseline:
        files = self._own_files = {path: path for path in self._pytest.test_files() if path not in generated}
        if not files:
            return Baseline()
        manifest, measured = self._runner.instrumented, Conditions(measured=True)
        run = trial.run_pytest(self._host, manifest, files, measured, stop, lambda path, name, _: (path, name))
        failed = {*run.failed, *run.misbehaved, *run.unloaded}
        return Baseline(len(run.passed.keys() - failed), len(failed), frozenset(run.covered), run.problem)

    def kills(self, generated: Files, mutants: Sequence[int], stop: Stop) -> dict[int, bool]:
        files = self._own_files | trial.placed(self._host, _without_companions(generated))
        return trial.kills(self._host, self._runner.instrumented, files, mutants, stop) if files else {}

    def _roots(self, sources: Set[str]) -> list[str]:
        """The folders to import from, besides the project's own and those that an editable install has added."""
        files = (file for file in self.index.files if file.path in sources)
        roots, installed = {root_of(file.path, file.format) for file in files} - {"."}, self._host.interpreter.path
        return sorted(root for root in roots if self._host.project / root not in installed)

    def _shown(self, path: Path) -> str:
        return shlex.quote(
            str(path.relative_to(self._host.project) if path.is_relative_to(self._host.project) else path)
        )

    def _command(self, sources: Set[str]) -> str:
        roots = self._roots(sources)
        prefix = f"PYTHONPATH={shlex.quote(os.pathsep.join(roots))} " * bool(roots)
        return f"{prefix}{self._shown(self._host.python)} -m pytest"

    def command(self, files: Files, sources: Set[str]) -> str:
        return " ".join([self._command(sources), *map(self._shown, sorted({path.parent for path in files}))])

    def advice(self, files: Files, sources: Set[str]) -> list[str]:
        advice = []
        if self._tools.failure:
            advice.append(f"The new tests were not checked by Ruff or Black, which failed: {self._tools.failure}")
        if not self._host.interpreter.has_pytest:
            advice.append(f"The tests need pytest: {self._shown(self._host.python)} -m pip install pytest")
        inside = (path for path in files if path.is_relative_to(self._host.project))
        if passed_over := [path for path in inside if not self._pytest.collects(path)]:
            advice.append(f"Plain `pytest` passes over {self._shown(passed_over[0])}: see testpaths and python_files.")
        if (roots := self._roots(sources)) and not self._pytest.words("pythonpath"):
            listed = ", ".join(map(string, roots))
            advice.append(
                f"Unless the project is installed, plain `pytest` needs pythonpath = [{listed}] under "
                "[tool.pytest.ini_options] in pyproject.toml."
            )
        return advice


def _without_companions(files: Files) -> Files:
    return {path: text for path, text in files.items() if path.name != "__init__.py"}
