"""Where the project's pytest looks for tests, and whether its set-up can change how code runs."""

import configparser
import glob
import os
import re
import shlex
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatch
from functools import cache, cached_property, partial
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.languages.project_files import project_files, text_of
from jstc_tui.sandbox.checkout.showing import folders_up, may_show

# In pytest's order, each with its section.
_FILES = {
    "pytest.toml": "pytest", ".pytest.toml": "pytest", "pytest.ini": "pytest", ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest", "tox.ini": "pytest", "setup.cfg": "tool:pytest",
}  # fmt: skip
_ONLY_SELECT = {"testpaths", "python_files", "python_classes", "python_functions", "norecursedirs", "minversion"}
_ONLY_REPORT = {
    "markers",
    "console_output_style",
    "junit_family",
    "xfail_strict",
    "cache_dir",
    "strict",
    "strict_markers",
}
_IDLE_OPTION = re.compile(  # the words of `addopts` that change neither what is loaded nor how it runs
    r"[^-].*|-([qvxsl]+|[rn].*)|--(color|cov|no-cov|strict|tb|durations|junit|doctest|ignore|maxfail|verbose).*"
)
_FOR_TESTS = re.compile(r"(^|[/_])(tests?|testing|specs?|checks?)($|[/_])")
_ASKING = re.compile(r"^\s*(?:(?:async )?def test\w*|@pytest\.mark\.usefixtures)\(([^)]*)", re.MULTILINE)
FOLDER = "jstc"


class PytestSettings:
    def __init__(self, project: Path, out: Path | None = None) -> None:
        self._project, self._out, self._is_shown = project, out, cache(partial(may_show, project=project))
        files = (folder / name for folder in folders_up(project) for name in _FILES)
        found = ((file, values) for file in filter(self._is_shown, files) if (values := _read(file)) is not None)
        first = next(found, None)
        self.file = first[0] if first else None
        self._values = first[1] if first else {}
        self.root = self.file.parent if self.file else project

    def words(self, key: str) -> list[str]:
        value = self._values.get(key, [])
        try:
            return list(map(str, value)) if isinstance(value, list) else shlex.split(str(value))
        except ValueError as error:
            raise JstcError(f"pytest's setting {key} in {self.file} cannot be read: {error}") from error

    def conftests(self, folder: Path) -> list[Path]:
        """Those that apply to tests in it, the nearest first."""
        files = (one / "conftest.py" for one in (folder, *folder.parents))
        return [
            file
            for file in files
            if file in self.above or (file.is_relative_to(self._project) and self._is_shown(file.resolve()))
        ]

    @cached_property
    def above(self) -> list[Path]:
        """The files outside the project that pytest reads."""
        folders = (folder for folder in self._project.parents if folder.is_relative_to(self.root))
        files = (*(folder / "conftest.py" for folder in folders), *filter(None, [self.file]))
        return [file for file in files if not file.is_relative_to(self._project) and self._is_shown(file)]

    @property
    def apply(self) -> bool:
        """Whether code may run otherwise under this pytest than by itself."""
        others = self._values.keys() - _ONLY_SELECT - _ONLY_REPORT - {"addopts"}
        return bool(self.conftests(self.out) or others or not all(map(_IDLE_OPTION.fullmatch, self.words("addopts"))))

    def collects(self, path: Path | str) -> bool:
        """By its name and its place, when pytest is given no arguments."""
        return self._is_named_as_tests(str(path)) and any(f"{path}/".startswith(f"{top}/") for top in self._searched)

    def marks_as_test(self, file: str) -> bool:
        """Whether `python_files` shows that it is no source. Some projects have pytest look into every file."""
        if not self.words("python_files") or not self.collects(self._project / file):
            return False
        return "*.py" not in self._file_patterns or _FOR_TESTS.search(os.path.dirname(file)) is not None

    def test_files(self) -> list[Path]:
        """All that it collects."""
        files = (f"{self._project}/{path}" for path in project_files(self._project) if path.endswith(".py"))
        return list(map(Path, filter(self.collects, files)))

    @cached_property
    def own_tests(self) -> list[Path]:
        return [path for path in self.test_files() if path.parent.name != FOLDER]

    def fixtures_in_use(self) -> list[str]:
        """The names that its own tests ask for, where they mean what they would in a new test."""
        names, conftests = set[str](), self.conftests(self.out)
        for text in (
            text_of(path) for path in self.own_tests if conftests and self.conftests(path.parent) == conftests
        ):
            asked = re.findall(r"\w+", " ".join(_ASKING.findall(text)))
            names |= {*asked} - {*re.findall(r"\bdef (\w+)", text)}
        return sorted(names)

    @cached_property
    def out(self) -> Path:
        """Beside the project's own tests, under the conftest.py that they all share."""
        if self._out:
            return self._out

        def within(folder: Path) -> list[Path]:
            return [path for path in self.own_tests if str(path).startswith(f"{folder}/")]

        searched = [path for path in self._searched if not path.suffix] or [self._project]
        top = home = max(searched, key=lambda folder: ("unit" in folder.name, len(within(folder))))
        if not _FOR_TESTS.search(str(top.relative_to(self._project))):
            home = top / ("test" if within(top / "test") else "tests")
        if tests := within(home) or within(top):
            shared = self.conftests(Path(os.path.commonpath([path.parent for path in tests])))
            if shared and not home.is_relative_to(shared[0].parent):
                home = shared[0].parent
        return home / FOLDER

    @cached_property
    def file_pattern(self) -> str:
        """For the names of new files, with one star: the one that most of its tests follow."""
        usable = [one for one in map(os.path.basename, self._file_patterns) if re.fullmatch(r"\w*\*\w*\.py", one)]
        best = max(usable, key=lambda one: sum(fnmatch(path.name, one) for path in self.own_tests), default="*.py")
        return "test_*.py" if fnmatch("test_x.py", best) else _parted(best.removesuffix(".py")) + ".py"

    @cached_property
    def function_patterns(self) -> tuple[str, ...]:
        """Of the functions that it collects. A pattern without a star is a prefix."""
        return tuple(one if "*" in one else f"{one}*" for one in self.words("python_functions") or ["test"])

    @property
    def function_pattern(self) -> str:
        """For the names of new tests, with one star."""
        usable = (_parted(one) for one in self.function_patterns if re.fullmatch(r"\w*\*\w*", one))
        is_usual = any(fnmatch("test_x", one) for one in self.function_patterns)
        return "test_*" if is_usual else next(usable, "test_*")

    @cached_property
    def _file_patterns(self) -> list[str]:
        return self.words("python_files") or ["test_*.py", "*_test.py"]

    def _is_named_as_tests(self, path: str) -> bool:
        name = os.path.basename(path)
        matches = (fnmatch(path, f"*/{one}") if "/" in one else fnmatch(name, one) for one in self._file_patterns)
        return name not in ("conftest.py", "__init__.py") and any(matches)

    @cached_property
    def _searched(self) -> list[Path]:
        listed = (
            sorted(glob.glob(one, root_dir=self.root, recursive=True)) or [one] for one in self.words("testpaths")
        )
        paths = (Path(os.path.normpath(self.root / name)) for names in listed for name in names if "*" not in name)
        return [path for path in paths if path.is_relative_to(self._project)] or [self._project]


def _parted(pattern: str) -> str:
    """With an underscore on either side of what the star stands for."""
    return re.sub(r"\*(?=[^\W_])", "*_", re.sub(r"(?<=[^\W_])\*", "_*", pattern))


def _read(file: Path) -> Mapping[str, object] | None:
    """None unless it is for pytest."""
    section, text = _FILES[file.name], text_of(file)
    is_dedicated = section == "pytest" and file.name != "tox.ini"
    if "pytest" not in text:
        return {} if is_dedicated else None
    try:
        if file.suffix == ".toml":
            table = tomllib.loads(text)
            found = table.get("pytest") if is_dedicated else table.get("tool", {}).get("pytest")
            found = found and found.get("ini_options", found)
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text, file.name)
            found = dict(parser[section]) if section in parser else None
    except (tomllib.TOMLDecodeError, configparser.Error, AttributeError) as error:
        raise JstcError(f"pytest's settings in {file} cannot be read: {error}") from error
    return {} if found is None and is_dedicated else found
