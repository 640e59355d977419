"""Prints, edits and runs files of JavaScript and TypeScript tests, for the project's runner.

`render` lays out a file and `body` one test, in the project's `conventions`. `script` and `editing` read and change
saved ones. `trial` runs them, and `baseline` the project's own, with the command lines of `runners`.
"""

import json
import re
import shlex
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.generated import HEADER, check_folder, sealed
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Baseline, Conditions, Draft, Files, Suite, Trial
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.languages.detection import SUFFIXES
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.runner import JsRunner
from jstc_tui.languages.javascript.suite import companions, places, runners, support
from jstc_tui.languages.javascript.suite.baseline import OwnTests
from jstc_tui.languages.javascript.suite.conventions import Conventions, installed
from jstc_tui.languages.javascript.suite.editing import JsEditor
from jstc_tui.languages.javascript.suite.render import Renderer, TestFile, TitledTest
from jstc_tui.languages.javascript.suite.trial import Trials
from jstc_tui.languages.javascript.suite.typecheck import TypeCheck
from jstc_tui.languages.project_files import project_files

_FORMAT_SECONDS = 120


class JsSuite(Suite):
    suffixes = SUFFIXES["javascript"]
    can_isolate = True

    def __init__(
        self, host: Host, index: Index, runner: JsRunner, out: Path | None = None, runner_name: str | None = None
    ) -> None:
        self._conventions = Conventions.detect(host, index, out, runner_name)
        self._host = replace(host, project=host.project / self._conventions.subfolder)
        self.index, self._runner = index, runner
        check_folder(self._conventions.out)
        self._renderer = Renderer(index, self._conventions)
        self._types = TypeCheck(self._host, self._renderer)
        self._trials = Trials(self._host, self._conventions)
        self.editor, self.folders = JsEditor(self._renderer), (host.project, self._host.project, host.scratch)
        self.runner_name = self._conventions.runner
        self.timeout_seconds = runners.TIMEOUT_SECONDS[self.runner_name]

    def show(self, case: Case) -> str:
        return self._renderer.show(case)

    def show_test(self, test: Test) -> str:
        file = self._alone(test, self._conventions.out)
        return file.show(file.entries[0])

    def show_suspect(self, suspect: Suspect, skipped_test: bool = False) -> str:
        """The script runs in the project's folder, and the skipped test in that of the tests."""
        reason = " ".join(suspect.reason.split())
        test = Test(suspect.id, suspect.function, f"suspected bug: {reason}", suspect.case, "search")
        if skipped_test:
            file = self._alone(test, self._conventions.out)
            return support.embedded(file.skipped(), file.fixtures, file.is_module)
        file = TestFile(
            Renderer(self.index, self._conventions.for_script()), self._entries(test), self._conventions.project
        )
        script = file.script()
        name = f"repro{file.suffix}"
        loader = "--import tsx " * self._conventions.compiles
        folder = self._conventions.subfolder or "the project's folder"
        usage = f"Save as {name} in {folder}, and run: node {loader}{name}"
        return f"// {reason}\n// {usage}\n{support.embedded(script, file.fixtures, file.is_module)}"

    def test_files(self) -> list[Path]:
        root = self._conventions.root
        paths = {*self._conventions.out.glob("*"), *(root / path for path in project_files(root))}
        return sorted(path for path in paths if places.TEST_FILE.fullmatch(path.name))

    def groups(self, tests: Sequence[Test]) -> list[list[Test]]:
        return [[entry.test for entry in entries] for entries in self._renderer.arrange(tests).values()]

    def places(self, group: Sequence[Test]) -> Iterator[Path]:
        ((source, entries),) = self._renderer.arrange(group).items()
        file = TestFile(self._renderer, entries, self._conventions.out)
        ending = f".test{self._conventions.extension(file.is_module, file.typed)}"
        return places.numbered(self._conventions.out, places.stem_for(source, self.index), ending)

    def draft(self, group: Sequence[Test], path: Path, taken: Set[str], isolate: bool) -> Draft:
        """Tests that join others share no set-up, which might clash with theirs."""
        ((source, entries),) = self._renderer.arrange(group, taken).items()
        fresh = isolate or any(test.stateful for test in group)

        def printed(support_name: str) -> tuple[str, set[str]]:
            file = TestFile(self._renderer, entries, path.parent, fresh, support_name, shares_set_up=not taken)
            return f"// {HEADER}\n{file.text(source)}", file.fixtures

        text, fixtures = printed(support.NAME)
        if (name := companions.name_for(path.parent, fixtures)) != support.NAME:
            text, _ = printed(name)
        return Draft(text, {entry.test.id: entry.name for entry in entries})

    def polished(self, files: Files, stop: Stop) -> Files:
        typed = self._types.repaired({**self.companions(files), **files}, stop)
        formatted = self._formatted({path: typed[path] for path in files}, stop)
        return {path: sealed(text) for path, text in formatted.items()}

    def companions(self, files: Files, whole: bool = False) -> Files:
        return companions.needed_by(files, whole)

    def objections(self, tests: Sequence[Test], stop: Stop) -> dict[str, str]:
        out = self._conventions.out
        files = [TestFile(self._renderer, entries, out) for entries in self._renderer.arrange(tests).values()]
        found = self._syntax_errors(files, stop)
        if not self._conventions.compiles:
            return found
        groups = self.groups([test for test in tests if test.id not in found])
        drafts = {(path := next(self.places(group))): self.draft(group, path, set(), False) for group in groups}
        texts = {path: draft.text for path, draft in drafts.items()}
        return found | self._types.failures({**self.companions(texts), **texts}, drafts, stop)

    def run(self, files: Files, conditions: Conditions, stop: Stop) -> Trial:
        return self._trials.run(files, conditions, self._runner.instrumented if conditions.measured else None, stop)

    def baseline(self, generated: Set[Path], stop: Stop) -> Baseline:
        if any(map(is_typescript, self.index.by_path)):
            self._types.start()
        ours = [path for path in generated if path.name.endswith(self.suffixes)]
        return OwnTests(self._host, self.index, self._conventions, self._runner.instrumented, ours).measure(stop)

    def command(self, files: Files, sources: Set[str]) -> str:
        folder, command = self._conventions.subfolder, self._command(files, sources)
        return f"(cd {shlex.quote(folder)} && {command})" if folder and command else command

    def advice(self, files: Files, sources: Set[str]) -> list[str]:
        if not (command := self._command(files, sources)):
            return []
        lines = [*runners.advice(self._conventions, list(self._in_folder(files)), command), *self._types.advice]
        return [f"{folder}: {line}" if (folder := self._conventions.subfolder) else line for line in lines]

    def close(self) -> None:
        self._types.close()

    def _command(self, files: Files, sources: Set[str]) -> str:
        if not (files := self._in_folder(files)):
            return ""
        # Outside a module package, TypeScript's imports are compiled away.
        native = (text for path, text in files.items() if path.suffix != ".ts" or self._conventions.prefers_import)
        modules = any(re.search(r"^import ", text, re.MULTILINE) for text in native)
        stays_open = self._trials.lingers or self._stays_open(sources)
        return runners.for_user(self._conventions, list(files), modules, stays_open)

    def _in_folder(self, files: Files) -> Files:
        return {path: text for path, text in files.items() if path.parent == self._conventions.out}

    def _entries(self, test: Test) -> list[TitledTest]:
        (entries,) = self._renderer.arrange([test]).values()
        return entries

    def _alone(self, test: Test, folder: Path) -> TestFile:
        return TestFile(self._renderer, self._entries(test), folder)

    def _stays_open(self, sources: Set[str]) -> bool:
        files = self.index.by_path
        loaded = set(sources & files.keys())
        while more := {other for file in loaded for other in files[file].imports if other in files} - loaded:
            loaded |= more
        return any(files[file].stays_open for file in loaded)

    def _syntax_errors(self, files: Sequence[TestFile], stop: Stop) -> dict[str, str]:
        """By test id. A run would lay each to its whole file."""
        codes = {e.test.id: "'use strict';" * file.is_module + file.show(e) for file in files for e in file.entries}
        jail = self._host.jail()
        request = jail.scratch / "tests.json"
        request.write_text(json.dumps(codes))
        parsed = self._host.sandbox.run([self._host.node, HARNESS / "parses.cjs", request], jail, LONGEST_RUN, stop)
        return dict(json.loads(parsed.stdout)) if parsed.code == 0 else {}

    def _formatted(self, files: dict[Path, str], stop: Stop) -> dict[Path, str]:
        """By the project's Prettier, whose settings may be code. If it fails, our own layout stands."""
        prettier = installed(self._host.project, "prettier")
        if not prettier or not files:
            return files
        jail = self._host.jail()
        request = jail.scratch / "files.json"
        request.write_text(json.dumps({str(path): text for path, text in files.items()}))
        command = (self._host.node, HARNESS / "format.cjs", prettier, request)
        if self._host.sandbox.run(command, jail, _FORMAT_SECONDS, stop).code != 0:
            return files
        formatted = json.loads(request.read_bytes())
        return {path: formatted[str(path)].replace("\r\n", "\n") for path in files}
