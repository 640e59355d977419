"""How the project names and writes its tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

from jstc_tui.languages.python.suite.imports import FIXTURES, Imports
from jstc_tui.languages.python.suite.layout import folded

DOCSTRING = "Generated tests of "  # opens that of a file, where the linter wants one
_TYPES = {"monkeypatch": "pytest.MonkeyPatch", "capsys": "pytest.CaptureFixture[str]", "tmp_path": "pathlib.Path"}


@dataclass(frozen=True)
class Style:
    name: str = "test_*"  # of a new test
    collected: tuple[str, ...] = ("test*",)  # the patterns of the functions that pytest takes for tests
    width: int = 0  # of the longest line that the linter allows, if it minds
    annotated: bool = False
    documented: bool = False
    has_tables: bool = True

    def collects(self, name: str) -> bool:
        return name.lower().startswith("test") or any(fnmatch(name, pattern) for pattern in self.collected)

    def head(self, name: str, fixtures: Sequence[str], imports: Imports, result: str = "None") -> Iterator[str]:
        def annotated(fixture: str) -> str:
            module, dot, type = _TYPES.get(fixture, "None" if fixture in FIXTURES else "typing.Any").rpartition(".")
            return f"{fixture}: {module and imports.module(module)}{dot}{type}"

        parameters = ", ".join(map(annotated, fixtures) if self.annotated else fixtures)
        return folded(f"def {name}({parameters}){f' -> {result}' * self.annotated}:")
