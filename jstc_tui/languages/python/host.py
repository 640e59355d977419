"""Where and how a project's Python runs."""

import importlib.util
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from jstc_tui.domain.code import SourceFile
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.store import Cache
from jstc_tui.languages.python.pytest_settings import PytestSettings
from jstc_tui.sandbox import Jail, Sandbox

Needs = Mapping[str, tuple[Mapping[str, str], bool]]  # by file: its settings, and whether loading it writes

HARNESS = Path(__file__).parent / "harness"
_OLDEST = (3, 9)
_PYTEST = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
_DESCRIBE = (
    "import importlib.util, json, sys; "
    "print(json.dumps([sys.version_info[:2], sys.path, bool(importlib.util.find_spec('pytest'))]))"
)


def root_of(file: str, module: str) -> str:
    """The folder that must be on the import path for `file` to be called `module`."""
    depth = module.count(".") + file.endswith("__init__.py")
    return str(PurePosixPath(file).parents[depth])


@dataclass(frozen=True)
class Interpreter:
    version: tuple[int, ...]
    path: tuple[Path, ...]  # where it imports from
    has_pytest: bool


@dataclass(frozen=True)
class Host:
    project: Path
    python: Path
    sandbox: Sandbox
    cache: Cache
    scratch: Path  # removed when the language closes
    out: Path | None = None  # where the user wants the tests
    start_settings: dict[str, str] = field(default_factory=dict)  # without which a conftest.py does not load

    @cached_property
    def pytest(self) -> PytestSettings:
        return PytestSettings(self.project, self.out)

    def jail(self, *readable: Path, env: Mapping[str, str] | None = None) -> Jail:
        settings = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "TZ": "UTC", **(env or {})}
        settings["JSTC_BYTECODE"] = str(self._bytecode)
        ours = (HARNESS, self._bytecode, *self.spare_pytest.iterdir(), self.spare_pytest)
        shown = (*ours, *self.pytest.above, *readable)
        return Jail(self.project, Path(tempfile.mkdtemp(dir=self.scratch)), shown, settings)

    @contextmanager
    def keeping_bytecode(self, jail: Jail) -> Iterator[Jail]:
        """Later commands get what this one compiles, and it gets theirs, unless it can see files hidden from them."""
        if jail.shows_ignored:
            yield replace(jail, env={name: value for name, value in jail.env.items() if name != "JSTC_BYTECODE"})
            return
        file = jail.scratch / "bytecode"
        yield replace(jail, env={**jail.env, "JSTC_NEW_BYTECODE": str(file)})
        if not file.is_symlink() and file.is_file():
            file.rename(self._bytecode / jail.scratch.name)

    def command(self, role: str, *arguments: object) -> list[str]:
        """Runs `main` of a module of the harness."""
        return [str(word) for word in (self.python, HARNESS / "launch.py", role, *arguments)]

    def manifest_of(self, files: Sequence[SourceFile], code: Path | None = None) -> Path:
        needs = {file.path: (dict(file.settings), file.writes) for file in files}
        return self.manifest({file.path: file.format for file in files}, needs, code)

    def manifest(self, modules: Mapping[str, str], needs: Needs, code: Path | None = None) -> Path:
        """What harness/loader.py reads, in a folder of its own or that of the instrumented `code`."""
        path = (code.parent if code else Path(tempfile.mkdtemp(dir=self.scratch))) / "manifest.json"
        roots = dict.fromkeys([*sorted(root_of(file, name) for file, name in modules.items()), "."])
        extra = [] if self.interpreter.has_pytest else [str(self.spare_pytest)]
        tops = sorted({file.stem for root in roots for file in (self.project / root).glob("*.py")})
        places = {"modules": modules, "top_modules": tops, "roots": [*roots], "extra": extra}
        hosting = {"needs": needs, "start_settings": self.start_settings, "pytest": self._hosting(path.parent)}
        path.write_text(json.dumps({**places, **hosting, "code": code and str(code)}))
        return path

    def _hosting(self, folder: Path) -> dict[str, object]:
        """The plan for a pytest that hosts cases: two empty tests where the saved ones will be."""
        if not self.pytest.apply:
            return {}
        names = (self.pytest.function_pattern.replace("*", word) for word in ("case", "next"))
        (copy := folder / "test_jstc.py").write_text("".join(f"def {name}(): pass\n" for name in names))
        path = self.pytest.out / self.pytest.file_pattern.replace("*", "jstc")
        options = ["--assert=plain", "--capture=no", "--override-ini=tmp_path_retention_policy=none"]
        return self.pytest_plan({copy: path}, options)

    def pytest_plan(self, files: Mapping[Path, Path], options: Sequence[str]) -> dict[str, object]:
        """For harness/pytest_session.py. `files` has, for each that is to run, the path that it stands for."""
        settings, paths = self.pytest, dict[Path, None]()
        drafts: dict[str, dict[str, str]] = {}  # by a file of the project that has the same conftest files as they will
        saved = (file for file, path in files.items() if file == path and file.is_relative_to(settings.root))
        plain = [*islice((file for file in saved if not settings.conftests(file.parent)), 1)]
        for file, path in files.items():
            if file != path and (beside := settings.conftests(path.parent) or plain):
                drafts.setdefault(str(beside[0]), {})[os.path.relpath(path, settings.root)] = str(file)
                file = beside[0]
            paths[file] = None
        # Or pytest lists every folder above, which Landlock forbids.
        top = settings.root if any(path.is_relative_to(settings.root) for path in paths) else next(iter(paths)).parent
        places = [f"-c{settings.file or os.devnull}", f"--rootdir={settings.root}", f"--confcutdir={top}"]
        return {"options": [*places, *options], "paths": list(map(str, paths)), "drafts": drafts}

    @cached_property
    def interpreter(self) -> Interpreter:
        finished = self.sandbox.run([self.python, "-I", "-c", _DESCRIBE], self.jail(), 30)
        try:
            version, path, has_pytest = json.loads(finished.stdout.splitlines()[-1])
        except (ValueError, IndexError, TypeError):
            cause = finished.stderr.strip().rpartition("\n")[2] or finished.ended
            raise JstcError(f"{self.python} is not Python 3.9 or later ({cause}). Choose one with --python.") from None
        if tuple(version) < _OLDEST:
            raise JstcError(f"{self.python} is Python {version[0]}.{version[1]}. Choose 3.9 or later with --python.")
        return Interpreter(tuple(version), tuple(Path(entry) for entry in path if os.path.isdir(entry)), has_pytest)

    @cached_property
    def _bytecode(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    @cached_property
    def spare_pytest(self) -> Path:
        """A folder of links to jstc's own pytest and to nothing else that jstc has installed."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name in _PYTEST:
            if (spec := importlib.util.find_spec(name)) and spec.origin:
                origin = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
                (folder / origin.name).symlink_to(origin)
        return folder
