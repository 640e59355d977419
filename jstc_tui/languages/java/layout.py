"""Where a Java project keeps its sources and its tests."""

import re
from pathlib import Path
from typing import NamedTuple

from jstc_tui.domain.code import SourceFile
from jstc_tui.languages.project_files import project_files
from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.checkout.products import read

BUILD_FILES = {
    "maven": ("pom.xml",),
    "gradle": ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
}
_MAIN = "src/main/java/"
_OUTPUT = re.compile(r"(^|/)(target|build|out|bin)/$")
_NAME = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|(\w+)""", re.DOTALL)  # outside comments and strings
_TEST = re.compile(r"(^|/)src/\w*[tT]est\w*/|^tests?/")


def files_of(project: Path) -> list[str]:
    """Without build output. Below `src`, a folder called `build` is a package."""
    return list(project_files(project, lambda folder: "src/" in folder or not _OUTPUT.search(folder)))


def _java_files(project: Path) -> list[str]:
    return sorted(path for path in files_of(project) if path.endswith(".java") and not path.endswith("-info.java"))


def _is_test(path: str) -> bool:
    return _MAIN not in path and (bool(_TEST.search(path)) or path.endswith(("Test.java", "Tests.java")))


class Sources(NamedTuple):
    buildable: list[str]
    unbuildable: dict[str, str]  # with the ignored source that each needs


def sources(project: Path) -> Sources:
    """Where the standard layout is used, Java files outside it are samples or build scripts."""
    found = [path for path in _java_files(project) if not _is_test(path)]
    found = [path for path in found if _MAIN in path and not _TEST.search(module_of(path))] or found
    unbuildable = _needing(project, found, [file for file in Checkout(project).ignored_files if file.endswith(".java")])
    return Sources([path for path in found if path not in unbuildable], unbuildable)


def _needing(project: Path, paths: list[str], ignored: list[str]) -> dict[str, str]:
    """javac gives up on all files if one names a missing class, so those are left out, and those that name them."""
    declared = {Path(path).stem for path in paths}
    pending = [(Path(file).stem, file) for file in ignored if Path(file).stem not in declared]
    names = {path: set(_NAME.findall(read(project / path).decode(errors="replace"))) for path in paths if pending}
    found: dict[str, str] = {}
    for missing, file in pending:
        for path in [path for path in paths if missing in names[path] and path not in found]:
            found[path] = file
            pending.append((Path(path).stem, file))
    return found


def own_tests(project: Path) -> list[str]:
    return [path for path in _java_files(project) if _is_test(path) and "/resources/" not in path]


def module_of(source: str) -> str:
    """Its folder with a slash, or nothing for the project itself."""
    return source.partition(_MAIN)[0] if _MAIN in source else ""


def source_folder(file: SourceFile) -> str:
    """The one above its packages, with a slash, or nothing for the project itself."""
    return root_of(file.path, file.format)


def root_of(path: str, package: str) -> str:
    return path.removesuffix(f"{package.replace('.', '/')}/{Path(path).name}".lstrip("/"))


def test_folder(source: str) -> str:
    """Nothing outside the standard layout."""
    return f"{module_of(source)}src/test/java" if _MAIN in source else ""
