"""Where a Java project keeps its sources and its tests."""

import re
from pathlib import Path

from jstc_tui.languages.tree import project_files

BUILD_FILES = {
    "maven": ("pom.xml",),
    "gradle": ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
}
_MAIN = "src/main/java/"
_OUTPUT = re.compile(r"(^|/)(target|build|out|bin)/$")
_TEST = re.compile(r"(^|/)src/\w*[tT]est\w*/|^tests?/")


def files_of(project: Path) -> list[str]:
    """Without build output. Below `src`, a folder called `build` is a package."""
    return list(project_files(project, lambda folder: "src/" in folder or not _OUTPUT.search(folder)))


def _java_files(project: Path) -> list[str]:
    return sorted(path for path in files_of(project) if path.endswith(".java") and not path.endswith("-info.java"))


def _is_test(path: str) -> bool:
    return _MAIN not in path and (bool(_TEST.search(path)) or path.endswith(("Test.java", "Tests.java")))


def sources(project: Path) -> list[str]:
    """Where the standard layout is used, Java files outside it are samples or build scripts."""
    found = [path for path in _java_files(project) if not _is_test(path)]
    return [path for path in found if _MAIN in path and not _TEST.search(module_of(path))] or found


def own_tests(project: Path) -> list[str]:
    return [path for path in _java_files(project) if _is_test(path) and "/resources/" not in path]


def module_of(source: str) -> str:
    """Its folder with a slash, or nothing for the project itself."""
    return source.partition(_MAIN)[0] if _MAIN in source else ""


def test_folder(source: str) -> str:
    return f"{module_of(source)}src/test/java" if _MAIN in source else "test"
