"""Makes TypeScript tests pass the project's compiler, through harness/type-check.cjs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from jstc_tui.domain.language import Stop, never
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.suite import runners, support
from jstc_tui.languages.javascript.suite.conventions import installed
from jstc_tui.languages.javascript.suite.render import Renderer

_SECONDS = 180


@dataclass(frozen=True)
class _Error:
    titles: tuple[str, ...]  # of the suites and the test around it
    message: str


@dataclass(frozen=True)
class _Checked:
    text: str
    errors: tuple[_Error, ...]  # those that no repair removed


class TypeCheck:
    """Each text is checked once, so saving what was confirmed does not start the compiler again."""

    def __init__(self, host: Host, renderer: Renderer) -> None:
        self._host, self._renderer = host, renderer
        self._checked: dict[tuple[Path, str], _Checked] = {}
        self._latest: dict[Path, _Checked] = {}
        runner = renderer.conventions.runner
        self._types = ["node", *([runner] if runner in ("mocha", "jest") else [])]

    def repaired(self, files: dict[Path, str]) -> dict[Path, str]:
        return files | {path: checked.text for path, checked in self._check(files, never).items()}

    def failures(self, files: dict[Path, str], tests: Sequence[Test], stop: Stop) -> dict[str, str]:
        """An error in a hook counts against all the tests of its suite."""
        errors = [error for checked in self._check(files, stop).values() for error in checked.errors]
        return {
            entry.test.id: f"it does not type-check: {error.message[:300]}"
            for entries in self._renderer.arrange(tests).values()
            for entry in entries
            for error in errors
            if error.titles[-2:] == (entry.group, entry.title) or error.titles[-1:] == (entry.group,)
        }

    @property
    def advice(self) -> list[str]:
        """What stands between the latest files and the compiler, and is no test's fault."""
        checked = self._latest
        wanted = [f"@types/{name}" for name in self._types] if checked else []
        missing = " ".join(package for package in wanted if not installed(self._host.project, package))
        install = [f"To type-check the tests, run `npm install --save-dev {missing}`."] if missing else []
        general = ((path, error) for path, each in checked.items() for error in each.errors if not error.titles)
        return [*install, *(f"{path.name} does not type-check: {error.message}" for path, error in general)][:3]

    def _check(self, files: dict[Path, str], stop: Stop) -> dict[Path, _Checked]:
        tests = {path: text for path, text in files.items() if is_typescript(path.name) and ".test." in path.name}
        if fresh := {path: text for path, text in tests.items() if (path, text) not in self._checked}:
            declarations = {path: text for path, text in files.items() if path.name.endswith(support.DECLARATIONS)}
            self._checked |= {(path, fresh[path]): each for path, each in self._run(fresh, declarations, stop).items()}
        self._latest = {path: self._checked[path, text] for path, text in tests.items()}
        return self._latest

    def _run(self, files: dict[Path, str], declarations: dict[Path, str], stop: Stop) -> dict[Path, _Checked]:
        jail = self._host.jail()
        request = jail.scratch / "types.json"
        named = {
            key: {str(path): text for path, text in texts.items()}
            for key, texts in (("files", files), ("declarations", declarations))
        }
        request.write_text(json.dumps({"folder": str(self._renderer.conventions.out), "types": self._types, **named}))
        command = (self._host.node, HARNESS / "type-check.cjs", request)
        finished = self._host.sandbox.run(command, jail, _SECONDS, stop)
        if finished.code != 0:
            failure = _Error((), f"the compiler failed: {runners.last_words(finished)}")
            return {path: _Checked(text, (failure,)) for path, text in files.items()}
        results = msgspec.convert(json.loads(request.read_bytes()), dict[str, _Checked])
        return {path: results[str(path)] for path in files}
