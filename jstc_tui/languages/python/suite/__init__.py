"""Prints, edits and runs files of tests for pytest.

`render` lays out a file and `body` one test, `blocks` and `editing` read and change saved ones, and `trial` runs them.
"""

import os
import re
import shlex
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
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.python.analysis.layout import Layout
from jstc_tui.languages.python.host import Host, root_of
from jstc_tui.languages.python.runner import PyRunner
from jstc_tui.languages.python.suite.body import Body
from jstc_tui.languages.python.suite.editing import PyEditor
from jstc_tui.languages.python.suite.imports import Imports
from jstc_tui.languages.python.suite.layout import string
from jstc_tui.languages.python.suite.names import file_names, stem_for
from jstc_tui.languages.python.suite.render import TestFile, source_of
from jstc_tui.languages.python.suite.trial import run_files, run_pytest, settings_file

_COLLECTED = re.compile(r"test.*\.py|.*_test\.py")


class PySuite(Suite):
    runner_name = "pytest"
    suffixes = SUFFIXES["python"]

    def __init__(self, host: Host, index: Index, runner: PyRunner, out: Path | None = None) -> None:
        self._host, self.index, self._runner = host, index, runner
        has_own = (host.project / "test").is_dir() and any(test.file.startswith("test/") for test in index.tests)
        self._out = out or host.project / ("test" if has_own else "tests") / "jstc"
        check_folder(self._out)
        self.editor, self.folders = PyEditor(host, index), (host.project, host.scratch)
        self._names_elsewhere = {path.name for path in self.test_files() if path.parent != self._out}

    def show(self, case: Case) -> str:
        return "\n".join(Body(case, self.index, Imports(self.index)).lines())

    def show_test(self, test: Test) -> str:
        return TestFile(self.index, [test]).functions[0]

    def show_suspect(self, suspect: Suspect, skipped_test: bool = False) -> str:
        reason = " ".join("".join(one if one.isprintable() else " " for one in suspect.reason).split())
        test = Test(suspect.id, suspect.function, "suspected bug", suspect.case, "search")
        if skipped_test:
            return TestFile(self.index, [test], f"@pytest.mark.skip(reason={string(reason)})").text()
        command = self._pytest({*test.case.modules, source_of(test)})
        usage = f"Save as test_repro.py in the project's folder, and run: {command} test_repro.py"
        return f"# {reason}\n# {usage}\n{TestFile(self.index, [test]).text()}"

    def test_files(self) -> list[Path]:
        found = {*self._out.glob("*.py"), *(self._host.project / path for path in Layout(self._host.project).tests)}
        return sorted(path for path in found if _COLLECTED.fullmatch(path.name))

    def groups(self, tests: Sequence[Test]) -> list[list[Test]]:
        groups = defaultdict(list)
        for test in tests:
            groups[source_of(test)].append(test)
        return [groups[source] for source in sorted(groups)]

    def places(self, group: Sequence[Test]) -> Iterator[Path]:
        """Pytest refuses two files of one name, in whichever folders."""
        names = file_names(stem_for(source_of(group[0]), self.index))
        return (self._out / name for name in names if name not in self._names_elsewhere)

    def draft(self, group: Sequence[Test], path: Path, taken: Set[str], isolate: bool) -> Draft:
        file = TestFile(self.index, group, taken=taken)
        return Draft(f"# {HEADER}\n{file.text()}", {id: name for name, id in file.ids.items()})

    def run(self, files: Files, conditions: Conditions, stop: Stop) -> Trial:
        modules = {file.path: file.format for file in self.index.files}
        manifest = self._runner.instrumented if conditions.measured else self._host.manifest(modules)
        return run_files(self._host, manifest, files, conditions, stop)

    def baseline(self, generated: Set[Path], stop: Stop) -> Baseline:
        if not (paths := [path for path in self.test_files() if path not in generated]):
            return Baseline()
        manifest, measured = self._runner.instrumented, Conditions(measured=True)
        trial = run_pytest(self._host, manifest, paths, measured, stop, lambda path, name: (path, name))
        failed = {*trial.failed, *trial.misbehaved, *trial.unloaded}
        return Baseline(len(trial.passed.keys() - failed), len(failed), frozenset(trial.covered), trial.problem)

    def _roots(self, sources: Set[str]) -> list[str]:
        """The folders to import from, besides the project's own."""
        files = (file for file in self.index.files if file.path in sources)
        return sorted({root_of(file.path, file.format) for file in files} - {"."})

    def _shown(self, path: Path) -> str:
        return shlex.quote(
            str(path.relative_to(self._host.project) if path.is_relative_to(self._host.project) else path)
        )

    def _pytest(self, sources: Set[str]) -> str:
        roots = self._roots(sources)
        prefix = f"PYTHONPATH={shlex.quote(os.pathsep.join(roots))} " * bool(roots)
        return f"{prefix}{self._shown(self._host.python)} -m pytest"

    def command(self, files: Files, sources: Set[str]) -> str:
        return " ".join([self._pytest(sources), *map(self._shown, sorted({path.parent for path in files}))])

    def advice(self, files: Files, sources: Set[str]) -> list[str]:
        advice = []
        if not self._host.interpreter.has_pytest:
            advice.append(f"The tests need pytest: {self._shown(self._host.python)} -m pip install pytest")
        settings = settings_file(self._host.project)
        if (roots := self._roots(sources)) and not (settings and "pythonpath" in text_of(settings)):
            listed = ", ".join(map(string, roots))
            advice.append(
                f"Unless the project is installed, plain `pytest` needs pythonpath = [{listed}] under "
                "[tool.pytest.ini_options] in pyproject.toml."
            )
        return advice
