"""Makes new text pass the project's formatter and linters, through harness/format.cjs."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.domain.suite import Draft, Files
from jstc_tui.languages.javascript.analysis.packages import Package
from jstc_tui.languages.javascript.analysis.syntax import string
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.own_runner import installed, last_words
from jstc_tui.languages.javascript.suite import support
from jstc_tui.languages.javascript.suite.resident import Resident
from jstc_tui.languages.javascript.suite.script import Script
from jstc_tui.sandbox import WorkerLost
from jstc_tui.sandbox.checkout.products import read
from jstc_tui.sandbox.checkout.showing import folders_up, may_show

_PACKAGES = {"prettier": "prettier", "eslint": "eslint", "biome": "@biomejs/biome"}
_SETTINGS = (".editorconfig", ".prettierrc*", "prettier.config.*", ".eslintrc*", "eslint.config.*", "biome.json*")
_UNDEFINED = re.compile(
    r"'(describe|it|suite|test|(?:before|after)Each|setup|teardown|expect|jest|vi|require|process)' is not defined"
)
_MOST_PASSES = 3


@dataclass(frozen=True)
class _Complaint:
    tool: str
    rule: str  # empty where the tool cannot read the file
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.tool} objects to it: {self.rule or self.message[:300]}"


@dataclass(frozen=True)
class _Styled:
    text: str
    complaints: tuple[_Complaint, ...] = ()  # that no fix removed
    failures: tuple[tuple[str, str], ...] = ()  # tools that did not run, with their words


class Styling:
    """A test must be clean by itself. For the lines around the tests, and for fixtures, a comment excuses a rule."""

    def __init__(self, host: Host) -> None:
        project = host.project
        above = list(_settings_above(project))
        folders = {tool: folder for tool, package in _PACKAGES.items() if (folder := installed(project, package))}
        if not any(file.match("biome.json*") for file in (*project.glob("biome.json*"), *above)):
            folders.pop("biome", None)
        if "prettier" in folders and not _uses_prettier(project, folders["prettier"], above):
            del folders["prettier"]
        self._tools = {tool: {"folder": folder, "words": _words(project, tool)} for tool, folder in folders.items()}
        if "eslint" in folders and "ESLINT_USE_FLAT_CONFIG=false" in str(Package(project).table("scripts")):
            self._tools["eslint"]["useFlatConfig"] = False
        self._worker = Resident(host, "format.cjs", lambda: self._tools, above)
        self._styled: dict[tuple[Path, str], _Styled] = {}
        self._failures: dict[str, str] = {}

    @property
    def lints(self) -> bool:
        return bool(self._tools.keys() - {"prettier"})

    def close(self) -> None:
        self._worker.close()

    def applied(self, files: Files, stop: Stop) -> dict[Path, str]:
        """Where a tool fails, the text stands as it was."""
        return {path: styled.text for path, styled in self._style(files, stop).items()}

    def failures(self, files: Files, drafts: Mapping[Path, Draft], stop: Stop) -> dict[str, str]:
        """By test id. `files` are the drafts as the compiler wants them, and their fixtures."""
        styled, found = self._style(files, stop), dict[str, str]()
        unclean = {path: one.complaints[0] for path, one in styled.items() if path not in drafts and one.complaints}
        for path, draft in drafts.items():
            if not (script := Script.parsed(path, styled[path].text)):
                continue
            ids = {name: id for id, name in draft.names.items()}
            # A fix may have changed a title.
            names = dict(zip(script.tests, Script(path, draft.text).tests, strict=False))
            reasons: dict[str, str] = {}
            for complaint in styled[path].complaints:
                reasons = dict.fromkeys(_tests_at(script, complaint.line) or names, str(complaint)) | reasons
            fixtures = {name for load in script.loads if support.is_named_by(string(load.specifier))
                        for name in load.bindings}  # fmt: skip
            for file, complaint in unclean.items():
                needy = (name for name in names if fixtures & script.block(name).words)
                reasons |= dict.fromkeys(needy, f"it needs {file.name}, and {complaint}")
            found |= {ids[names[name]]: reason for name, reason in reasons.items() if names.get(name) in ids}
        return found

    @property
    def advice(self) -> list[str]:
        return [
            f"The new tests were not checked by {tool}, which failed: {why}" for tool, why in self._failures.items()
        ]

    def _style(self, files: Files, stop: Stop) -> dict[Path, _Styled]:
        pending = {path: text for path, text in files.items() if (path, text) not in self._styled}
        done: dict[Path, _Styled] = {}
        for _ in range(_MOST_PASSES):
            answers = self._ask(pending, stop)
            done |= answers
            pending = {path: text for path, one in answers.items() if (text := _excused(path, one)) != one.text}
        for path, styled in done.items():
            self._styled[path, files[path]] = styled
            self._failures |= {tool: last_words(words) for tool, words in styled.failures}
        return {path: self._styled[path, text] for path, text in files.items()}

    def _ask(self, files: Files, stop: Stop) -> dict[Path, _Styled]:
        if not files or not self._tools:
            return {path: _Styled(text) for path, text in files.items()}
        request = {str(path): {"text": text, "fixes": not support.is_file(path)} for path, text in files.items()}
        try:
            answers = self._worker.ask(request, dict[str, _Styled], stop)
        except WorkerLost as lost:
            failure = " and ".join(self._tools), lost.output_tail or str(lost.ended)
            return {path: _Styled(text, failures=(failure,)) for path, text in files.items()}
        return {
            Path(path): _Styled(one.text.replace("\r\n", "\n"), one.complaints, one.failures)
            for path, one in answers.items()
        }


def _tests_at(script: Script, line: int) -> list[str]:
    """One test, or all the rows of a table."""
    spans = ((name, test.statement) for name, test in script.tests.items())
    return [name for name, node in spans if node.start_point[0] < line <= node.end_point[0] + 1]


def _excused(path: Path, styled: _Styled) -> str:
    if not styled.complaints or not (script := Script.parsed(path, styled.text)):
        return styled.text
    lines, names, rules = styled.text.split("\n"), set[str](), set[str]()
    for complaint in sorted({(one.line, one.rule): one for one in styled.complaints}.values(), key=lambda c: -c.line):
        if not complaint.rule or _tests_at(script, complaint.line):
            continue
        if complaint.tool == "Biome":
            lines.insert(complaint.line - 1, f"// biome-ignore {complaint.rule}: generated")
        elif not _UNDEFINED.match(complaint.message):
            rules.add(complaint.rule)
    if "no-undef" not in rules:
        names = {found[1] for one in styled.complaints if (found := _UNDEFINED.match(one.message))}
    return _directed(_directed("\n".join(lines), "global", sorted(names)), "eslint-disable", sorted(rules))


def _directed(text: str, directive: str, names: Sequence[str]) -> str:
    """With a comment for ESLint, after the header."""
    comment = f"/* {directive} {', '.join(names)} */\n"
    return re.sub(r"\A(// (?!biome-).*\n)*", lambda header: header[0] + comment, text) if names else text


def _words(project: Path, tool: str) -> list[str]:
    """The tool's arguments in the first script that runs it, starting with `lint`."""
    scripts = Package(project).table("scripts")
    for name in sorted(scripts, key=lambda name: (name != "lint", "fix" in name)):
        if found := re.search(rf"(?<![\w.:/-]){tool}(?: ([^&|;]*)|$)", str(scripts[name])):
            with suppress(ValueError):
                return shlex.split(found[1] or "")
    return []


def _uses_prettier(project: Path, folder: Path, above: Sequence[Path]) -> bool:
    """Another package may have brought it along, and its defaults are then nobody's style."""
    manifests = (read(owner / "package.json", SOURCE_BYTES) for owner in (project, folder.parents[1]))
    settings = (*project.glob("*prettier*"), *above)
    return any(b"prettier" in text for text in manifests) or any("prettier" in file.name for file in settings)


def _settings_above(project: Path) -> Iterator[Path]:
    """A package of a workspace takes them from the repository, which the sandbox does not show."""
    folders = [*folders_up(project)][1:]
    files = (file for folder in folders for pattern in _SETTINGS for file in folder.glob(pattern))
    return (file for file in files if may_show(file, project))
