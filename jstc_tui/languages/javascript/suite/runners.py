"""Which runner a file of tests was written for, and how a run counts what it covers."""

import json
import re
from contextlib import suppress
from pathlib import Path

from jstc_tui.languages.javascript.own_runner import installed
from jstc_tui.languages.javascript.suite.conventions import Conventions, imports_node_runner

# node:test has no limit of its own.
TIMEOUT_SECONDS = {"mocha": 2.0, "jest": 5.0, "vitest": 5.0, "node": 5.0}


def written_for(text: str, conventions: Conventions) -> str:
    """The runner of a file of tests, which need not be today's. `node --test` also runs any plain script."""
    if re.search(r"""['"]vitest['"]""", text):
        return "vitest"
    if imports_node_runner(text) or not re.search(
        r"\b(describe|it|suite)\(|(?<![\w.])(describe|it|test)(\.\w+)?[(`]", text
    ):
        return "node"
    expects = "expect(" in text and "chai" not in text
    if expects and conventions.runner == "vitest":
        return "vitest"
    return "jest" if conventions.runner == "jest" or (expects and installed(conventions.project, "jest")) else "mocha"


def counting(manifest: Path, scratch: Path) -> dict[str, str]:
    (scratch / "hits").mkdir()
    return {"JSTC_MANIFEST": str(manifest), "JSTC_HITS": str(scratch / "hits")}


def counted(scratch: Path) -> set[int]:
    covered: set[int] = set()
    for file in scratch.glob("hits/*"):
        with suppress(ValueError, TypeError):
            covered.update(json.loads(file.read_bytes()))
    return covered
