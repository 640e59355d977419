"""What the user is told to run, and what their own test command lacks."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.languages.javascript.analysis.packages import Package
from jstc_tui.languages.javascript.own_runner import config_file, installed, last_words, runner_in
from jstc_tui.languages.javascript.suite.conventions import Conventions
from jstc_tui.languages.javascript.suite.listing import Answer
from jstc_tui.languages.project_files import text_of


@dataclass(frozen=True)
class Commands:
    conventions: Conventions
    files: Sequence[Path]
    are_found: bool  # by the project's runner, as its script starts it
    has_modules: bool  # that Node loads as ES modules
    stays_open: bool
    answer: Answer
    is_writable: bool  # the files are in the interface that Mocha is set to

    def command(self) -> str:
        """The project's own, where the files stand among its tests and it needs no change."""
        is_own = runner_in(self.conventions.test_script) == self.conventions.runner and self.are_found
        return "npm test" if is_own and not self._folder and not self._missing_flags() else self._direct()

    def advice(self) -> list[str]:
        conventions, line = self.conventions, self._direct().replace("npx ", "")
        script, project, runner = conventions.test_script, conventions.project, conventions.runner
        setup = []
        if runner == "mocha" and not installed(project, "mocha"):
            setup = ["Mocha is not installed in the project. Add it with `npm install --save-dev mocha`."]
        if conventions.needs_tsx and not installed(project, "tsx") and not self.are_found:
            setup.append("The tests run the sources through tsx. Add it with `npm install --save-dev tsx`.")
        if not script:
            wanted = json.dumps(line)
            return [*setup, f'The project has no `npm test`. Add to "scripts" in package.json: "test": {wanted}']
        if (own := runner_in(script)) in ("jest", "vitest") and not installed(project, own):
            remedy = f"For tests under {own.title()}, delete these, run `npm install`, and run jstc again with --fresh."
            return [*setup, f"{own.title()} is not installed, so `npm test` cannot run the new tests. {remedy}"]
        if self.answer.problem and "No test files found" not in self.answer.problem:
            why = last_words(self.answer.problem)
            return [*setup, f"Check that `npm test` runs the new tests. Asked for its files, {runner} said: {why}"]
        if runner_in(script) != runner or not self.are_found:
            written = Package(project).table("scripts")["test"]
            change = f'Change its line in package.json to: "test": {json.dumps(f"{written} && {line}")}'
            return [*setup, f"`npm test` would miss the new tests. {change}"]
        flags = self._missing_flags()
        return setup + [f"The new tests need --{flag}. Add it to `npm test`, as in: {line}" for flag in flags]

    def _missing_flags(self) -> list[str]:
        conventions = self.conventions
        flags = re.findall(r"--(exit|test-force-exit|forceExit|experimental-vm-modules)\b", self._direct())
        config = config_file(conventions.project, "jest")
        jest = f"{text_of(config) if config else ''} {Package(conventions.project).table('jest')}"
        given = re.findall(r"[\w][\w-]*", f"{conventions.test_script} {jest} {'exit' * self.answer.exits}")
        return [flag for flag in flags if flag not in given]

    @property
    def _folder(self) -> str:
        """The one for generated tests, if it holds them all."""
        out = self.conventions.out
        return self._shown(out) if all(file.parent == out for file in self.files) else ""

    def _shown(self, path: Path) -> str:
        project = self.conventions.project
        return shlex.quote(os.path.relpath(path, project) if path.is_relative_to(project) else str(path))

    def _direct(self) -> str:
        conventions, folder = self.conventions, self._folder
        project, runner = conventions.project, conventions.runner
        listed = " ".join(map(self._shown, sorted(self.files)))
        matching = f"{folder}/{pattern}" if folder and (pattern := _pattern(self.files)) else listed
        # Mocha passes an option on to Node only as one word.
        loader = ("--import=tsx " if runner == "mocha" else "--import tsx ") * conventions.needs_tsx
        env = "".join(f"{name}={shlex.quote(value)} " for name, value in conventions.tsx_settings.items() if loader)
        if runner == "mocha":
            flags = f"{loader}{'--exit ' * self.stays_open}{'--no-config --no-package ' * (not self.is_writable)}"
            return f"{env}npx mocha {flags}{matching if loader else folder or listed}"
        if runner == "node":
            return f"{env}node {loader}--test {'--test-force-exit ' * self.stays_open}{matching}"
        if runner == "vitest":
            is_outside = folder and not conventions.out.is_relative_to(project)
            return f"npx vitest run {'--dir ' if is_outside else ''}{folder or listed}"
        where = folder or listed
        if not self.are_found:
            roots = " ".join(sorted({self._shown(file.parent) for file in self.files}))
            patterns = [pattern] if (pattern := _pattern(self.files)) else sorted({file.name for file in self.files})
            # Without a value, the first option clears the project's own, which Jest refuses beside the second.
            where = f"--roots {roots} --testRegex --testMatch {shlex.join(f'**/{one}' for one in patterns)}"
        options = "NODE_OPTIONS=--experimental-vm-modules " * self.has_modules
        return f"{options}npx jest {'--forceExit ' * self.stays_open}{where}"


def _pattern(files: Sequence[Path]) -> str:
    if not all(".test." in file.name for file in files):
        return ""
    suffixes = {file.suffix for file in files}
    if suffixes in ({".js"}, {".ts"}):
        return f"*.test{suffixes.pop()}"
    endings = {suffix[-2:] for suffix in suffixes}
    return f"*.test.*{endings.pop() if len(endings) == 1 else 's'}"
