"""Which JUnit a module's tests are written for, and the jars that run them."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from pathlib import Path

_JUNIT_4 = re.compile(r"junit(?:-dep)?(?:-([34])\.(\d+).*)?\.jar")
_MOCKITO = re.compile(r"mockito-core(?!-1\.)")  # the first version lacks the matchers that tests use
_PLATFORM = re.compile(r"junit-platform-commons-(\d.*)\.jar")
_JUPITER = re.compile(r"junit-jupiter-api-(\d.*)\.jar")
_RUNNERS = ("junit-platform-launcher", "junit-platform-engine", "junit-jupiter-engine")
_IMPORTS_JUNIT_4 = re.compile(r"^import (static )?(org\.junit\.[A-Z*]|junit\.framework\.)", re.MULTILINE)


class Dialect(Enum):
    """harness/jstc/Plan.java has the same names."""

    JUPITER = "org.junit.jupiter.api.Assertions"
    JUNIT_4 = "org.junit.Assert"
    OLD_JUNIT_4 = "org.junit.Assert, before assertThrows"

    @property
    def assertions(self) -> str:
        return self.value.partition(",")[0]


def dialect_of(jars: Sequence[str], tests: Iterable[str]) -> Dialect:
    """From the names of a module's jars. Where it has both or neither, the texts of its tests show which one runs."""
    old = next(filter(None, map(_JUNIT_4.fullmatch, jars)), None)
    if bool(old) == has_jupiter(jars):
        texts = list(tests)
        is_old = any(map(_IMPORTS_JUNIT_4.search, texts)) and not any("org.junit.jupiter" in text for text in texts)
    else:
        is_old = bool(old)
    if not is_old:
        return Dialect.JUPITER
    return Dialect.JUNIT_4 if old and old[1] == "4" and int(old[2]) >= 13 else Dialect.OLD_JUNIT_4


def has_jupiter(jars: Iterable[str]) -> bool:
    return any(name.startswith("junit-jupiter") for name in jars)


def has_junit_4(jars: Iterable[str]) -> bool:
    return any(found[1] != "3" for found in map(_JUNIT_4.fullmatch, jars) if found)


def has_mockito(jars: Iterable[str]) -> bool:
    return any(map(_MOCKITO.match, jars))


def jupiter_version(jars: Iterable[str]) -> str:
    return next((found[1] for found in map(_JUPITER.fullmatch, jars) if found), "")


def can_launch(jars: Sequence[str]) -> bool:
    """Whether they have all that runs JUnit 5 or 6."""
    return all(any(name.startswith(artifact) for name in jars) for artifact in _RUNNERS)


def missing_to_run(classpath: Iterable[str]) -> list[str]:
    """The coordinates of what a build tool adds by itself when it runs JUnit 5 or 6."""
    jars = [Path(entry).name for entry in classpath]
    platform = next((found[1] for found in map(_PLATFORM.fullmatch, jars) if found), "")
    if not (platform and (jupiter := jupiter_version(jars))):
        return []
    needed = (
        f"org.junit.platform:junit-platform-launcher:{platform}",
        f"org.junit.platform:junit-platform-engine:{platform}",
        f"org.junit.jupiter:junit-jupiter-engine:{jupiter}",
    )
    return [one for one in needed if not any(name.startswith(one.split(":")[1]) for name in jars)]
