"""Which languages a project is written in."""

import re
from collections import Counter
from pathlib import Path

from jstc_tui.languages.project_files import project_files

SUFFIXES = {
    "javascript": (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"),
    "python": (".py",),
    "java": (".java",),
}
_MANIFESTS = {
    "javascript": ("package.json", "tsconfig.json"),
    "python": ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"),
    "java": ("pom.xml", "build.gradle", "build.gradle.kts"),
}
_ASIDE = re.compile(r"(^|/)(tests?|_*fixtures?_*|examples?|samples?|docs?|vendor|third[_-]party|static|resources)/$")
_PACKAGES = re.compile(r"(^|/)java/.")  # below this, folders are named after packages
_TOOLING = re.compile(r"(^|/)(setup|conftest|noxfile)\.py$|\.(config|min)\.\w+$|^(scripts|tools)/")
_LEAST_SHARE = 0.25


def languages_of(project: Path) -> list[str]:
    """Largest first. One without a manifest must be a real part of the project, not a stray script."""
    sources: Counter[str] = Counter()
    declared = set()
    for path in project_files(project, lambda folder: bool(_PACKAGES.search(folder)) or not _ASIDE.search(folder)):
        for language, suffixes in SUFFIXES.items():
            if path.rpartition("/")[2] in _MANIFESTS[language]:
                declared.add(language)
            if path.endswith(suffixes) and not _TOOLING.search(path):
                sources[language] += 1
    fewest = max(_LEAST_SHARE * sources.total(), 2 if declared & sources.keys() else 1)
    found = [language for language, count in sources.most_common() if language in declared or count >= fewest]
    return found or sorted(declared)[-1:] or ["javascript"]


def has_sources(project: Path) -> bool:
    suffixes = tuple(suffix for each in SUFFIXES.values() for suffix in each)
    return any(path.endswith(suffixes) for path in project_files(project))
