"""Which lines of one version are not in the other, and the goals that a run must reach to have tried them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path, PurePosixPath

from pygments.lexers import TextLexer, find_lexer_class_for_filename
from pygments.token import Comment, String

from jstc_tui.context import Graph
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.domain.outcome import Goal, Goals
from jstc_tui.domain.sketch import Sketch
from jstc_tui.domain.text import is_comment

Line = tuple[str, int]  # a file, and a number from 1

_ASSIGNED = re.compile(r"([\w$]+)\s*(?::[^=(]+|\[[^=]*\])?\s*[-+|]?=(?![=>])")
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_IMPORT = re.compile(r"\bimport\b|\brequire\(")
_PROSE = (".md", ".rst", ".adoc")
_FOLLOWED_NAMES = 3  # from a constant to those that are made of it


def lines_of(file: Path) -> list[str]:
    """None of a file that is missing, a link or too large."""
    try:
        is_source = not file.is_symlink() and file.is_file() and file.stat().st_size <= SOURCE_BYTES
        return file.read_text("utf-8-sig", "replace").split("\n") if is_source else []
    except OSError:
        return []


def edited_lines(file: str, old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    """The numbers of the lines of code that only the old text has, and of those that only the new one has."""
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]

    def code(lines: Sequence[str], spans: list[range]) -> list[int]:
        edited = [at for span in spans for at in span]
        doubtful = {at for at in edited if not lines[at].strip() or is_comment(lines[at])}
        idle = doubtful.difference(_code_in(file, lines)) if doubtful else doubtful
        return [at + 1 for at in edited if at not in idle]

    return code(old, [range(*edit[1:3]) for edit in edits]), code(new, [range(*edit[3:]) for edit in edits])


def _code_in(file: str, lines: Sequence[str]) -> Iterator[int]:
    """Lines from 0. One that looks blank or like a comment may be part of a text, or continue a product."""
    lexer, at = (find_lexer_class_for_filename(file) or TextLexer)(stripnl=False), 0
    for kind, text in lexer.get_tokens("\n".join(lines)):
        for offset, part in enumerate(text.split("\n")):
            if kind in String or (part.strip() and kind not in Comment):
                yield at + offset
        at += text.count("\n")


def readers_of(data: Sequence[str], sketch: Sketch) -> set[str]:
    """The sources that name one of these other files, or its folder, and so may read it."""
    paths = [PurePosixPath(path) for path in data if not path.endswith(_PROSE) and path not in sketch.tests]
    names = {name for path in paths for name in (path.name, path.stem, path.parent.name) if name}
    quoted = re.compile(rf"""["'`/](?:{"|".join(map(re.escape, sorted(names)))})["'`/]""")
    return {path for path in sketch.sources if names and quoted.search(sketch.text(path))}


@dataclass(frozen=True)
class _Witnesses:
    own: tuple[Goal, ...]  # of the line itself
    users: frozenset[int]  # entering a function that uses what it defines, which loading alone does not


class Aim:
    """What search goes for in one version. `readers` are sources that have not changed, but whose data has."""

    def __init__(
        self, folder: Path, index: Index, goals: Goals, edited: Mapping[str, Sequence[int]], readers: Set[str]
    ) -> None:
        self._index, self._goals, self._graph = index, goals, Graph(index)
        self._lines = cache(lambda file: lines_of(folder / file))
        self._by_file: dict[str, list[Function]] = defaultdict(list)
        for function in index.functions:
            self._by_file[function.file].append(function)
        self.functions: dict[str, Function] = {}  # those that hold a changed line, or use what one defines
        self.goals: set[int] = set()  # within those
        self.is_diffuse = bool(readers)  # what has changed may show in any function of its file, or of an importer
        self.text = ""  # of the changed lines
        self._users = cache(self._users_of)
        self._witnesses = {
            (file, at): self._take((file, at)) for file in edited if file in index.by_path for at in edited[file]
        }
        self.files = {file for file in (*edited, *readers) if file in index.by_path}

    def unreached(self, covered: Set[int]) -> tuple[list[Line], list[Line]]:
        """The changed lines that never ran, and those of which a part never did."""
        never, partly = [], []
        for line, witnesses in self._witnesses.items():
            missed = [goal for goal in witnesses.own if goal.id not in covered]
            is_unused = witnesses.users and witnesses.users.isdisjoint(covered)
            is_declaration = any(goal.kind == "function" for goal in missed) and self.holder(line) is not None
            if is_unused or (missed and len(missed) == len(witnesses.own)) or (is_declaration and self._is_outer(line)):
                never.append(line)
            elif missed:
                partly.append(line)
        return never, partly

    def holder(self, line: Line) -> Function | None:
        """The innermost function around it."""
        around = (one for one in self._by_file[line[0]] if one.line <= line[1] <= one.end_line)
        return min(around, key=lambda one: one.end_line - one.line, default=None)

    def _is_outer(self, line: Line) -> bool:
        holder = self.holder(line)
        return holder is not None and not holder.parent

    def _take(self, line: Line) -> _Witnesses:
        holder = self.holder(line)
        self.text += self._lines(line[0])[line[1] - 1] + "\n"
        own = [goal for goal in self._goals.within(line[0], line[1], line[1]) if goal.kind != "mutant"]
        users: list[Function] = []
        if holder:
            own = own or self._nearest(holder, line[1])
            self.functions[holder.id] = holder
            self.goals.update(goal.id for goal in own)
        if holder is None or not self._graph.routes(holder.id):  # it may run only as its module loads
            users = [user for name in self._names(line) for user in self._users(line[0], name) if user is not holder]
        self.is_diffuse |= holder is None or holder.kind == "constructor" or not self._graph.routes(holder.id)
        entries = frozenset(goal.id for user in users for goal in self._entry(user))
        self.functions.update((user.id, user) for user in users)
        self.goals |= entries
        return _Witnesses(tuple(own), frozenset() if holder else entries)

    def _entry(self, function: Function) -> list[Goal]:
        goals = self._goals.within(function.file, function.line, function.end_line)
        return sorted((goal for goal in goals if goal.kind == "function"), key=lambda goal: goal.line)[:1]

    def _nearest(self, function: Function, line: int) -> list[Goal]:
        """For a line that continues a statement, or a signature."""
        before = (
            goal for goal in self._goals.within(function.file, function.line + 1, line) if goal.kind == "statement"
        )
        own = [goal for goal in before if self.holder((goal.file, goal.line)) is function]
        return [max(own, key=lambda goal: goal.line)] if own else self._entry(function)

    def _names(self, line: Line) -> set[str]:
        """What a line defines or changes. A row of a table goes by the less indented lines above it."""
        names, depth = set[str](), 1 << 30
        for text in reversed(self._lines(line[0])[: line[1]]):
            if text.strip() and not is_comment(text) and (indent := len(text) - len(text.lstrip())) < depth:
                depth = indent
                if _IMPORT.search(text):
                    return {*names, *_NAME.findall(text.partition("=")[0].split(" from ")[0].rpartition("import")[2])}
                if assigned := _ASSIGNED.search(text):
                    return {assigned[1]}
                names = set(_NAME.findall(text)[:1]) if "(" in text or not names else names
                if not indent:
                    break
        return names

    def _users_of(self, file: str, name: str) -> list[Function]:
        files = [file, *(one.path for one in self._index.files if file in one.imports)]
        users, names = dict[str, Function](), {name} - {"const", "let", "var", "type"}
        for _ in range(_FOLLOWED_NAMES):
            for line in list(self._mentions(files, names)):
                if (holder := self.holder(line)) and self._graph.routes(holder.id):
                    users[holder.id] = holder
                elif not _IMPORT.search(self._lines(line[0])[line[1] - 1]):
                    names = names | self._names(line)
        return list(users.values())

    def _mentions(self, files: Sequence[str], names: Set[str]) -> Iterator[Line]:
        for file in files:
            for number, text in enumerate(self._lines(file), 1):
                if not is_comment(text) and not names.isdisjoint(_NAME.findall(text)):
                    yield file, number
