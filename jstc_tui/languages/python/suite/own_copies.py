"""The fixtures of tests that import the project's modules for themselves, and leave other tests' copies as they are."""

from collections.abc import Iterable

from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.domain.tests import Test
from jstc_tui.languages.python.suite.imports import FRESH_MODULES, WITH_SETTINGS, Imports
from jstc_tui.languages.python.suite.layout import INDENT, folded, string
from jstc_tui.languages.python.suite.style import Style

_PURPOSES = {
    FRESH_MODULES: "For a test that changes the state of its modules.",
    WITH_SETTINGS: "For a test whose modules need this in order to load.",
}
_FORGET = """
def loaded(){listed}:
    return [name for name in sys.modules if name.partition(".")[0] in packages]

# The test imports its own copies.
packages = {packages}
for name in loaded():
    monkeypatch.delitem(sys.modules, name)
"""
_WITHHOLD = """
# Importing would make folders and log files.
open_log = logging.FileHandler.__init__
with monkeypatch.context() as patch:
    patch.setattr("os.mkdir", Mock())
    patch.setattr("pathlib.Path.mkdir", Mock())
    patch.setattr(logging.FileHandler, "__init__", lambda log, *_, **__: open_log(log, os.devnull))
"""
_TEAR_DOWN = """
yield
for name in loaded():
    del sys.modules[name]
"""


def _needy(tests: Iterable[Test], index: Index) -> list[SourceFile]:
    files = map(index.by_path.get, sorted({path for test in tests for path in test.case.modules}))
    return [file for file in files if file and (file.settings or file.writes)]


def fixture_for(test: Test, index: Index) -> str:
    """Empty if it can share the modules with other tests."""
    return WITH_SETTINGS if _needy([test], index) else FRESH_MODULES * test.stateful


def definition(name: str, tests: Iterable[Test], index: Index, imports: Imports, style: Style) -> str:
    files = _needy(tests, index) if name == WITH_SETTINGS else []
    settings = sorted({setting for file in files for setting in file.settings})
    packages = ", ".join(map(string, sorted({file.format.partition(".")[0] for file in index.files})))
    lines = [f'"""{_PURPOSES[name]}"""', *(f"monkeypatch.setenv({string(k)}, {string(v)})" for k, v in settings)]
    lines += _FORGET.format(packages=f"{{{packages}}}", listed=" -> list[str]" * style.annotated).splitlines()
    imports.module("sys")
    if writers := [file.format for file in files if file.writes]:
        imports.standard("unittest.mock", "Mock")
        for module in ("importlib", "logging", "os"):
            imports.module(module)
        lines += _WITHHOLD.strip().splitlines()
        lines += (f"{INDENT}importlib.import_module({string(module)})" for module in writers)
    lines += _TEAR_DOWN.strip().splitlines()
    result = f"{imports.standard('collections.abc', 'Iterator')}[None]" if style.annotated else ""
    head = [f"@{imports.module('pytest')}.fixture", *style.head(name, ["monkeypatch"], imports, result)]
    body = (part for line in lines for part in _laid_out(line))
    return "\n".join((*head, *body))


def _laid_out(line: str) -> Iterable[str]:
    code = line.lstrip()
    return folded(code, INDENT + line.removesuffix(code)) if code else [""]
