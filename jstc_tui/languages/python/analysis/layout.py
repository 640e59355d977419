"""Sorts a project's files into source, tests and documentation, and names its modules."""

import keyword
import posixpath
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.languages.left_out import left_out
from jstc_tui.languages.project_files import project_files

_TESTS = re.compile(r"(^|/)(tests?|testing_data)/|(^|/)(test_[^/]*|[^/]*_test|tests?|conftest)\.py$")
_ASIDE = re.compile(
    r"(^|/)(_?vendor(ed)?|third_party|jstc|[^/]*\.egg-info)/"
    r"|^(examples?|samples?|demos?|bench|benchmarks?|docs?|scripts|build|dist)/"
    r"|(^|/)(setup|noxfile|fabfile|manage|versioneer)\.py$|_pb2(_grpc)?\.py$"
)
_DOCUMENT = re.compile(r"(^|/)(readme[^/]*(/.*)?|(usage|api|guide)\.(md|rst)|docs?/.*\.(md|rst))$", re.IGNORECASE)
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


class Layout:
    """The project as it is on disk now. Paths are relative to it. `is_test` knows those under other names."""

    def __init__(self, root: Path, is_test: Callable[[str], bool] = lambda _: False) -> None:
        if not root.is_dir():
            raise JstcError(f"{root} is not a folder." if root.exists() else f"{root} does not exist.")
        files = list(project_files(root))
        code = [path for path in files if path.endswith(".py")]
        self._packages = {posixpath.dirname(path) for path in code if path.endswith("/__init__.py")}
        projects = {"", *(posixpath.dirname(path) for path in files if posixpath.basename(path) in _MANIFESTS)}
        self._roots = (projects | {posixpath.join(top, name) for top in projects for name in ("src", "lib")}) - (
            self._packages
        )
        self.tests = [path for path in code if _TESTS.search(path) or is_test(path)]
        self._root, self._own = root, {path for path in code if not _ASIDE.search(path)} - {*self.tests}
        self.documents = [path for path in files if _DOCUMENT.search(path) and not _TESTS.search(path)]
        self.stubs = {path[:-1] for path in files if path.endswith(".pyi")}

    @cached_property
    def sources(self) -> list[str]:
        return sorted(self._own - left_out(self._root, self._own))

    def module_name(self, path: str, imports_sibling: bool = False) -> str:
        """Empty if no import statement can name it.

        A folder without `__init__.py` is a namespace package, unless its files import each other as scripts do.
        """
        *folders, name = path.removesuffix(".py").split("/")
        parts = [] if name == "__init__" else [name]
        while folders and (folder := "/".join(folders)) not in self._roots:
            is_namespace = _is_name(folders[-1]) and not imports_sibling
            if folder not in self._packages and not is_namespace:
                break
            parts.insert(0, folders.pop())
        return ".".join(parts) if all(map(_is_name, parts)) else ""


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)
