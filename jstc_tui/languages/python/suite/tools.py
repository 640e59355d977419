"""The project's own Ruff, Black (harness/polish.py) and mypy, run in the sandbox with its settings."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.suite import Files
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.splicing import encoded
from jstc_tui.sandbox.checkout.showing import folders_up, may_show

_SECONDS = 300
_OF_RUFF = ("ruff.toml", ".ruff.toml")
_NAMING_TOOLS = (
    "pyproject.toml",
    ".pre-commit-config.yaml",
    "*requirements*.txt",
    "requirements/*",
    "tox.ini",
    "Makefile",
    "mypy.ini",
    "setup.cfg",
)
# A test that needs its own copies of the modules has to import them itself, after a fixture that it never mentions.
_BY_DESIGN = {"PLC0415": r"^\s+(from|import) ", "ARG001": r"fresh_modules|with_settings"}


class Complaint(NamedTuple):
    line: int
    code: str
    message: str


_Result = tuple[str, list[Complaint]]


class Tools:
    """A tool counts if it is installed beside the interpreter and the project names it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._known: dict[tuple[Path, str, bool], _Result] = {}
        self.failure = ""  # why they did not run. The tests then stand unchecked

    @cached_property
    def _settings(self) -> list[Path]:
        files = (folder / name for folder in folders_up(self._host.project) for name in (*_OF_RUFF, "pyproject.toml"))
        return [file for file in files if may_show(file, self._host.project)]

    @cached_property
    def _named(self) -> str:
        files = [*self._settings, *(file for name in _NAMING_TOOLS for file in self._host.project.glob(name))]
        return "\n".join(f"{file.name}\n{text_of(file)}" for file in files)

    def _tool(self, name: str, *options: str) -> list[str]:
        program = shutil.which(self._host.python.with_name(name))
        return [str(program), *options] if program and re.search(rf"\b{name}\b", self._named) else []

    def _ruff(self, *options: str) -> list[str]:
        return self._tool("ruff", *options, "--no-cache", "--force-exclude", "--quiet")

    @cached_property
    def _formatter(self) -> list[str]:
        prefers_ruff = re.search(r"ruff[ .-]format|^\[format\]|^format\.", self._named, re.MULTILINE)
        black = [str(self._host.python), "-I", "-m", "black", "--quiet"]
        has_black = bool(self._tool("black"))
        return black if has_black and not (prefers_ruff and self._ruff()) else self._ruff("format")

    def polished(self, files: Files, stop: Stop) -> dict[Path, _Result]:
        """Each text fixed and formatted, with what the linter still has against it."""
        results = self._run(files, False, stop)
        excused = {path: _excused(*result) for path, result in results.items()}
        return results | self._run(
            {path: text for path, text in excused.items() if text != results[path][0]}, False, stop
        )

    def type_errors(self, files: Files, stop: Stop) -> dict[Path, list[Complaint]]:
        """mypy sees copies, so where it cannot find an import, that says nothing about a test."""
        if not (files and self._tool("mypy")):
            return {}
        host, jail = self._host, self._host.jail()
        copies = {jail.scratch / f"test_jstc_{number}.py": path for number, path in enumerate(files)}
        for copy, path in copies.items():
            copy.write_bytes(encoded(files[path]))
        options = [f"--cache-dir={os.devnull}", "--follow-imports=silent", "--no-pretty", "--no-color-output"]
        said = host.sandbox.run([host.python, "-I", "-m", "mypy", *options, *copies], jail, _SECONDS, stop).stdout
        return {
            path: [
                Complaint(int(line), "mypy:", message)
                for line, message in re.findall(rf"{copy.name}:(\d+):[\d:]* error: (.*)", said)
                if "[import" not in message
            ]
            for copy, path in copies.items()
        }

    def imports(self, path: Path, text: str) -> str:
        """A block of imports, sorted and formatted by itself."""
        return self._run({path: text}, True, never)[path][0]

    def _run(self, files: Files, only_imports: bool, stop: Stop) -> dict[Path, _Result]:
        if not self._formatter:
            return {path: (text, []) for path, text in files.items()}
        if new := {str(path): text for path, text in files.items() if (path, text, only_imports) not in self._known}:
            scope = ["--fixable=I001", "--unfixable=F401"] * only_imports
            fix = self._ruff("check", "--fix-only", "--no-unsafe-fixes", "--exit-zero", *scope)
            check = [] if only_imports else self._ruff("check", "--no-fix", "--exit-zero", "--output-format=json")
            steps = [fix, self._formatter, fix, self._formatter] if fix else [self._formatter]
            for path, result in self._ask(new, steps, check, stop).items():
                self._known[Path(path), new[path], only_imports] = result
        return {path: self._known[path, text, only_imports] for path, text in files.items()}

    def _ask(
        self, files: Mapping[str, str], steps: Sequence[list[str]], check: list[str], stop: Stop
    ) -> dict[str, _Result]:
        host = self._host
        above = (file for file in self._settings if not file.is_relative_to(host.project))
        jail = host.jail(*above, *map(Path, self._tool("ruff")))  # which may be a link
        (job := jail.scratch / "job.json").write_text(json.dumps({"files": files, "steps": steps, "check": check}))
        finished = host.sandbox.run(host.command("polish", job), jail, _SECONDS, stop)
        if finished.code:
            self.failure = " ".join(finished.stderr.split())[-300:] or finished.ended
            return {path: (text, []) for path, text in files.items()}
        return {
            path: (text, [Complaint(one["location"]["row"], one["code"] or "", one["message"]) for one in found])
            for path, (text, found) in json.loads(finished.stdout).items()
        }


def _excused(text: str, complaints: list[Complaint]) -> str:
    lines = text.split("\n")
    for line, code, _ in complaints:
        if code in _BY_DESIGN and re.search(_BY_DESIGN[code], lines[line - 1]) and "# noqa" not in lines[line - 1]:
            lines[line - 1] += f"  # noqa: {code}"
    return "\n".join(lines)
