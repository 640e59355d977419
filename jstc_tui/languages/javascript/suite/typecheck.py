"""Makes TypeScript tests pass the project's compiler, through harness/type-check.cjs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Draft
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.own_runner import installed, last_words
from jstc_tui.languages.javascript.suite import support
from jstc_tui.languages.javascript.suite.render import Renderer
from jstc_tui.languages.javascript.suite.resident import Resident
from jstc_tui.languages.javascript.suite.script import block_name
from jstc_tui.sandbox import WorkerLost


@dataclass(frozen=True)
class _Error:
    titles: tuple[str, ...]  # of the suites and the test around it
    message: str

    def is_in(self, test: str) -> bool:
        *outer, innermost = ("", *self.titles)
        names = block_name(outer[-1], innermost), innermost
        return test in names or test.startswith((block_name(innermost, ""), *(f"{name}[" for name in names)))


@dataclass(frozen=True)
class _Checked:
    text: str
    errors: tuple[_Error, ...]  # those that no repair removed


class TypeCheck:
    """Each text is checked once, by a compiler that stays warm: starting it costs far more than a check."""

    def __init__(self, host: Host, renderer: Renderer) -> None:
        self._host, self._renderer = host, renderer
        self._checked: dict[tuple[Path, str], _Checked] = {}
        self._latest: dict[Path, _Checked] = {}
        runner = renderer.conventions.runner
        has_globals = runner == "mocha" or (runner == "jest" and not renderer.manners.provider)
        self._types = ["node", *[runner] * has_globals]
        self._compiler = Resident(host, "type-check.cjs", self._settings)

    def start(self) -> None:
        """Returns at once. The compiler reads the sources meanwhile, so that saving need not wait for it."""
        self._compiler.start()

    def close(self) -> None:
        self._compiler.close()

    def _settings(self) -> dict[str, object]:
        conventions = self._renderer.conventions
        sources = [conventions.root / path for path in self._renderer.index.by_path if is_typescript(path)]
        return {"folder": conventions.out, "types": self._types, "sources": sources}

    def repaired(self, files: dict[Path, str], stop: Stop) -> dict[Path, str]:
        return files | {path: checked.text for path, checked in self._check(files, stop).items()}

    def failures(self, files: dict[Path, str], drafts: Mapping[Path, Draft], stop: Stop) -> dict[str, str]:
        """An error in a hook counts against all the tests of its suite."""
        return {
            id: f"it does not type-check: {error.message[:300]}"
            for path, checked in self._check(files, stop).items()
            for error in checked.errors
            for id, name in drafts[path].names.items()
            if error.titles and error.is_in(name)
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
        tests = {path: text for path, text in files.items() if is_typescript(path.name) and not support.is_file(path)}
        if fresh := {path: text for path, text in tests.items() if (path, text) not in self._checked}:
            declarations = {path: text for path, text in files.items() if path.name.endswith(support.DECLARATIONS)}
            self._checked |= {(path, fresh[path]): each for path, each in self._run(fresh, declarations, stop).items()}
        found = {path: self._checked[path, text] for path, text in tests.items()}
        self._latest |= found
        return found

    def _run(self, files: dict[Path, str], declarations: dict[Path, str], stop: Stop) -> dict[Path, _Checked]:
        request = {str(path): text for path, text in (files | declarations).items()}
        try:
            results = self._compiler.ask(request, dict[str, _Checked], stop)
        except WorkerLost as lost:
            failure = _Error((), f"the compiler failed ({lost.ended}): {last_words(lost.output_tail)}")
            return {path: _Checked(text, (failure,)) for path, text in files.items()}
        return {path: results[str(path)] for path in files}
