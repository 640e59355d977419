"""Code that nobody writes unit tests for, in any language: migrations, mocks, test helpers, stories and generated code.

A folder's name alone decides little, since a library may be about any of these.
"""

import re
from collections.abc import Collection
from pathlib import Path

from jstc_tui.sandbox.checkout.products import read

_HEAD_BYTES = 4000
_MANIFESTS = ("package.json", "pyproject.toml", "setup.cfg", "setup.py")
_NAME = re.compile(r"""^\s*\{?\s*["']?name["']?\s*[:=]\s*["']?([\w@./-]+)""", re.MULTILINE)
_ABOUT_TESTING = re.compile(r"mock|fake|stub|fixture|factory|(?<![a-z])(py|unit)?test|jest|vitest|mocha|junit")

_ALWAYS = re.compile(r"(^|/)__(mocks|fixtures|stories)__/|\.stor(y|ies)\.\w+$")
_FOR_TESTS = re.compile(
    r"(^|/)(mocks|_?test[-_]?(utils?|helpers?|support|setup|data)|setup[-_]?tests?|(jest|vitest)[.-]setup)(/|\.\w+$)"
    r"|\.(mocks?|fixtures?)\.\w+$",
    re.IGNORECASE,
)
# A football club has fixtures, and a plant has factories.
_MAYBE_FOR_TESTS = re.compile(r"mock|fake|stub|fixture|factor(y|ies)|helper|testing", re.IGNORECASE)
_USES_A_TEST_LIBRARY = re.compile(
    r"^(from|import) (static )?(pytest|factory|mock|unittest\.mock|org\.mockito|org\.junit)\b"
    r"""|(from |require\()['"](vitest|@jest/globals|@testing-library/[\w-]+|sinon|msw|nock)['"/]|\bjest\.fn\(""",
    re.MULTILINE,
)

_IN_MIGRATIONS = re.compile(r"(^|/)(migrations?|migrate|seeds|seeders)/", re.IGNORECASE)
_VERSIONED = re.compile(r"(\d{3,}|V\d[\d_.]*_|R_)[-_.]")
_STEP = r"^(?:export (?:async )?(?:function|const) |(?:module\.)?exports\.| {0,4}(?:async )?)%s\b ?[(:=]"
_UP_AND_DOWN = [re.compile(_STEP % name, re.MULTILINE) for name in ("up", "down")]
_CLASS = re.compile(r"\bclass \w+.*\{")
_MIGRATION = re.compile(
    r"^class Migration\(migrations\.Migration\)|^down_revision\b.*=|^from alembic import context$"
    r"|^(export |public )?class \w+ (implements MigrationInterface|extends (Migration|BaseJavaMigration))\b",
    re.MULTILINE,
)

_OPENING_COMMENTS = re.compile(r'''(\s+|//.*|#.*|/\*(?s:.*?)\*/|"""(?s:.*?)"""|['"]use strict['"];?)*+''')
_MARKER = re.compile(
    r"@generated\b|^[\W_]*(note\W+)?(code |this (file|code|class|module) (is|was|has been) )?"
    r"(auto(matically)?[- ]?generated\b|generated (by|from|with|using|code|file|automatically)\b)"
    r"|generated\b.*\bdo not (edit|modify)|do not (edit|modify)\b.*\bgenerated",
    re.IGNORECASE | re.MULTILINE,
)
_ANNOTATED = re.compile(r"^@(\w+\.)*Generated\b", re.MULTILINE)


def left_out(project: Path, sources: Collection[str]) -> set[str]:
    """Where most of the sources are generated, they are all that there is of the project, and stay."""
    names = (_NAME.search(_head(project / manifest)) for manifest in _MANIFESTS)
    is_about_testing = bool(_ABOUT_TESTING.search(next((name[1].lower() for name in names if name), "")))
    found, generated = set(), set()
    for path in sources:
        head = _head(project / path)
        if _ALWAYS.search(path) or _is_migration(path, head) or (not is_about_testing and _serves_tests(path, head)):
            found.add(path)
        elif _is_generated(head):
            generated.add(path)
    return found | generated if 2 * len(generated) <= len(sources) - len(found) else found


def _head(file: Path) -> str:
    return read(file, _HEAD_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _is_migration(path: str, head: str) -> bool:
    if _MIGRATION.search(head):
        return True
    if not _IN_MIGRATIONS.search(path):
        return False
    has_steps = all(step.search(head) for step in _UP_AND_DOWN) and not _CLASS.search(head)  # a tool's class has too
    return has_steps or _VERSIONED.match(path.rpartition("/")[2]) is not None


def _serves_tests(path: str, head: str) -> bool:
    return bool(_FOR_TESTS.search(path) or (_MAYBE_FOR_TESTS.search(path) and _USES_A_TEST_LIBRARY.search(head)))


def _is_generated(head: str) -> bool:
    opening = _OPENING_COMMENTS.match(head)
    return bool((opening and _MARKER.search(opening[0])) or _ANNOTATED.search(head))
