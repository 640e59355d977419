"""Prints, edits and runs files of JavaScript and TypeScript tests, for the project's runner.

`render` lays out a file and `body` one test, in the project's `conventions` and `manners`, and `styling` hands it to
the project's formatter and linters. `placing` says where it goes. `script` and `editing` read and change saved ones.
`trial` runs them, and `baseline` the project's own, with the command lines of `runners`. `commands` has the user's.
"""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.generated import HEADER, check_folder, has_header
from jstc_tui.domain.language import never
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Baseline, Conditions, Draft, Files, Suite, Trial
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.languages.detection import SUFFIXES
from jstc_tui.languages.javascript.analysis.files import is_test
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.runner import JsRunner
from jstc_tui.languages.javascript.suite import commands, companions, places, runners, support
from jstc_tui.languages.javascript.suite.baseline import OwnTests
from jstc_tui.languages.javascript.suite.conventions import Conventions, in_module_scope
from jstc_tui.languages.javascript.suite.editing import JsEditor
from jstc_tui.languages.javascript.suite.habits import own_tests
from jstc_tui.languages.javascript.suite.kills import Kills
from jstc_tui.languages.javascript.suite.listing import Listing
from jstc_tui.languages.javascript.suite.manners import Manners
from jstc_tui.languages.javascript.suite.placing import Placing
from jstc_tui.languages.javascript.suite.render import Renderer, TestFile, TitledTest
from jstc_tui.languages.javascript.suite.script import Script
from jstc_tui.languages.javascript.suite.styling import Styling
from jstc_tui.languages.javascript.suite.tables import with_tables
from jstc_tui.languages.javascript.suite.trial import Trials
from jstc_tui.languages.javascript.suite.typecheck import TypeCheck
from jstc_tui.languages.project_files import project_files, text_of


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
        own = own_tests(self._conventions.project)
        self._listing = Listing(self._host, self._conventions)
        self._placing = Placing(index, self._conventions, self._listing, own)
        models = list(own.values()) if self._listing.can_ask else []  # or they are for another runner
        self._renderer = Renderer(index, self._conventions, Manners.of_project(self._conventions, index, models))
        self._styling = Styling(self._host)
        self.fixes_code = self._styling.lints
        self._types = TypeCheck(self._host, self._renderer)
        self._trials = Trials(self._host, self._conventions)
        self._passed_over: Set[Path] = set()  # by the baseline
        self.editor = self._editor = JsEditor(self._renderer)
        self.folders = (host.project, self._host.project, host.scratch)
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
            return support.embedded(file.skipped(), file.fixtures, file.is_module, self._conventions.knows_node_prefix)
        renderer = Renderer(self.index, self._conventions.for_script(), Manners())
        file = TestFile(renderer, self._entries(test), self._conventions.project)
        script = file.script()
        name = f"repro{file.suffix}"
        loader = "--import tsx " * self._conventions.compiles
        folder = self._conventions.subfolder or "the project's folder"
        usage = f"Save as {name} in {folder}, and run: node {loader}{name}"
        return f"// {reason}\n// {usage}\n{support.embedded(script, file.fixtures, file.is_module)}"

    def test_files(self) -> list[Path]:
        root, out = self._conventions.root, self._conventions.out
        files = [root / path for path in project_files(root)]
        recorded = {path.parent for path in files if path.match("jstc-record.*")}
        likely = (path for path in files if path.parent in recorded or is_test(str(path.relative_to(root))))
        return sorted(path for path in {*out.glob("*"), *likely} if places.TEST_FILE.fullmatch(path.name))

    def groups(self, tests: Sequence[Test]) -> list[list[Test]]:
        return [[entry.test for entry in entries] for entries in self._renderer.arrange(tests).values()]

    def places(self, group: Sequence[Test]) -> Iterator[Path]:
        (source,) = self._renderer.arrange(group)

        def extension(folder: Path) -> str:
            return self._renderer.extension([test.case for test in group], folder)

        saved = (path for path in self._saved.get(source, ()) if path.suffix == extension(path.parent))
        if not self._conventions.is_out_given and (first := next(saved, None)):
            return places.beside(first)
        return self._placing.places(source, extension)

    def draft(self, group: Sequence[Test], path: Path, taken: Set[str], isolate: bool) -> Draft:
        """A table that the compiler or a linter objects to is written as single tests, which answer for themselves."""
        apart: set[str] = set()
        while True:
            draft, rows = self._draft(group, path, taken, isolate, apart)
            if not (rows and (unfit := rows & self._faults({path: draft}, never).keys())):
                return draft
            apart |= unfit

    def _draft(
        self, group: Sequence[Test], path: Path, taken: Set[str], isolate: bool, apart: Set[str]
    ) -> tuple[Draft, set[str]]:
        """Also gives the ids of its rows. Tests that join others share no set-up, which might clash with theirs."""
        renderer = self._renderer.having(self._manners_in(path))
        ((source, singles),) = renderer.arrange(group, taken).items()
        entries = list(with_tables(renderer, singles, path, taken, apart))
        # Under Mocha, another file may have loaded a module already, with the user's own settings.
        cases = [test.case for test in group]
        is_shared = self.runner_name == "mocha" and bool(renderer.settings(cases) or renderer.logs(cases))
        fresh = isolate or is_shared or any(test.stateful for test in group)

        def printed(fixtures: Path | None) -> tuple[str, set[str]]:
            file = TestFile(renderer, entries, path.parent, fresh, fixtures, shares_set_up=not taken)
            return f"// {HEADER}\n{file.text(source)}", file.fixtures

        text, fixtures = printed(None)
        if fixtures:
            folder = self._placing.fixtures_for(path.parent)
            text, _ = printed(folder / companions.name_for(folder, fixtures))
        names = {id: name for entry in entries for id, name in entry.names.items()}
        return Draft(text, names), {id for entry in entries if entry.table for id in entry.names}

    def polished(self, files: Files, stop: Stop) -> Files:
        styled = self._styling.applied(self._types.repaired({**self.companions(files), **files}, stop), stop)
        return {
            path: companions.sealed(path, styled[path]) if support.is_file(path) else styled[path] for path in files
        }

    def companions(self, files: Files, whole: bool = False) -> Files:
        return companions.needed_by(files, whole, self._conventions.knows_node_prefix)

    def objections(self, tests: Sequence[Test], stop: Stop) -> dict[str, str]:
        out = self._conventions.out
        files = [TestFile(self._renderer, entries, out) for entries in self._renderer.arrange(tests).values()]
        found = self._syntax_errors(files, stop)
        if self._conventions.compiles or self._styling.lints:
            found |= self._faults(self._drafted([test for test in tests if test.id not in found]), stop)
        return found

    def run(self, files: Files, conditions: Conditions, stop: Stop) -> Trial:
        return self._trials.run(files, conditions, self._runner.instrumented if conditions.measured else None, stop)

    def baseline(self, generated: Set[Path], stop: Stop) -> Baseline:
        if any(map(is_typescript, self.index.by_path)):
            self._types.start()
        self._passed_over = generated
        return self._own_tests(generated).measure(stop)

    def kills(self, generated: Files, mutants: Sequence[int], stop: Stop) -> dict[int, bool]:
        own = self._own_tests({*generated, *self._passed_over})
        return Kills(self._host, self._conventions, self._runner.instrumented, own).judge(generated, mutants, stop)

    def command(self, files: Files, sources: Set[str]) -> str:
        folder, files = self._conventions.subfolder, self._to_run(files)
        command = self._commands(files, sources).command() if files else ""
        return f"(cd {shlex.quote(folder)} && {command})" if folder and command else command

    def advice(self, files: Files, sources: Set[str]) -> list[str]:
        if not (files := self._to_run(files)):
            return []
        lines = [*self._commands(files, sources).advice(), *self._types.advice, *self._styling.advice]
        return [f"{folder}: {line}" if (folder := self._conventions.subfolder) else line for line in lines]

    def close(self) -> None:
        self._types.close()
        self._styling.close()

    def _own_tests(self, generated: Set[Path]) -> OwnTests:
        ours = [path for path in generated if path.name.endswith(self.suffixes)]
        return OwnTests(self._host, self.index, self._conventions, self._runner.instrumented, ours)

    def _commands(self, files: Files, sources: Set[str]) -> commands.Commands:
        # Outside a module package, imports are compiled away.
        native = (text for path, text in files.items() if path.suffix[1] == "m" or in_module_scope(path.parent))
        return commands.Commands(
            self._conventions,
            list(files),
            are_found=self._placing.finds(list(files)),
            has_modules=any(re.search(r"^import ", text, re.MULTILINE) for text in native),
            stays_open=self._trials.lingers or self._stays_open(sources),
            answer=self._listing.latest,
            is_writable=self._placing.is_writable,
        )

    def _to_run(self, files: Files) -> Files:
        conventions = self._conventions
        return {
            path: text for path, text in files.items() if path.parent == conventions.out or not conventions.is_out_given
        }

    @cached_property
    def _saved(self) -> dict[str, list[Path]]:
        """By source, the generated files that are named after it."""
        found: dict[str, list[Path]] = {}
        for path in self.test_files():
            if has_header(text := text_of(path)) and not path.is_symlink() and Script.parsed(path, text):
                for source in self._editor.spellings(path, text):
                    found.setdefault(source, []).extend([path] * places.is_named_after(path, source))
        return found

    def _manners_in(self, path: Path) -> Manners:
        """Tests that join a saved file follow that."""
        manners, text = self._renderer.manners, text_of(path)
        if has_header(text) and Script.parsed(path, text):
            requires = not re.search(r"^import |\bprocess\.env\b", text, re.MULTILINE)
            manners = manners.following(self.runner_name, [text])
            manners = replace(manners, requires=requires, spellings=self._editor.spellings(path, text))
        return manners.under(self._placing.interface)

    def _drafted(self, tests: Sequence[Test]) -> dict[Path, Draft]:
        drafts: dict[Path, Draft] = {}
        for group in self.groups(tests):
            free = (one for one in self.places(group) if not one.exists() or has_header(text_of(one)))
            path = next(one for one in free if one not in drafts)
            drafts[path] = self.draft(group, path, set(), False)
        return drafts

    def _faults(self, drafts: Mapping[Path, Draft], stop: Stop) -> dict[str, str]:
        """What the linters and the compiler have against tests, by id."""
        texts = {path: draft.text for path, draft in drafts.items()}
        texts = {**self.companions(texts), **texts}
        found = self._styling.failures(self._types.repaired(texts, stop), drafts, stop) if self._styling.lints else {}
        return found | (self._types.failures(texts, drafts, stop) if self._conventions.compiles else {})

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
        plain = ((file, e) for file in files for e in file.entries if not e.test.case.fixtures("component"))  # no JSX
        codes = {e.test.id: "'use strict';" * file.is_module + file.show(e) for file, e in plain}
        jail = self._host.jail()
        request = jail.scratch / "tests.json"
        request.write_text(json.dumps(codes))
        parsed = self._host.sandbox.run([self._host.node, HARNESS / "parses.cjs", request], jail, LONGEST_RUN, stop)
        return dict(json.loads(parsed.stdout)) if parsed.code == 0 else {}
