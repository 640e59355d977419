"""Runs cases in the warm JVM (harness/jstc/Worker.java)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.outcome import Goal, Goals, Member
from jstc_tui.domain.text import clip
from jstc_tui.languages.java.abilities import abilities
from jstc_tui.languages.java.analysis import JavaAnalyser
from jstc_tui.languages.java.analysis.beans import is_collaborator
from jstc_tui.languages.java.analysis.http import responses
from jstc_tui.languages.java.compiling import Compiler, write_manifest
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.junit import Dialect
from jstc_tui.languages.rehearsal import Stage, Vocabulary
from jstc_tui.languages.wire import Members
from jstc_tui.languages.worker import WorkerClient
from jstc_tui.sandbox import Worker

_RUN_SECONDS = 8.0  # the first use of javac or of Mockito takes a while
_SPRING_SECONDS = 40.0  # and the first request loads thousands of classes
_TEST = re.compile(r"(} *)?(else )?(if|while) *\(")


@dataclass(frozen=True)
class Listing:
    """A case as the body of a test. Classes are written as `package|Name` between backticks."""

    lines: tuple[str, ...] = ()
    home: str | None = None  # the package that it must be in
    thrown: str = ""  # what its method must declare
    problem: str = ""


class JavaRunner(WorkerClient):
    def __init__(self, host: Host, analyser: JavaAnalyser, compiler: Compiler) -> None:
        super().__init__()
        self._host, self._analyser, self._compiler = host, analyser, compiler
        self._listings: dict[tuple[Case, Dialect], Listing] = {}
        self._uncalled: set[tuple[str, int, str]] = set()  # methods that only a framework or a snapshot calls
        self.manifest = Path()  # once prepared

    def prepare(self, index: Index, stop: Stop = never) -> None:
        self.close()
        self._listings.clear()
        catalogue = self._analyser.catalogue
        self.abilities = abilities(
            catalogue.constants() | {"HttpResponse": responses(catalogue)}, catalogue.errors(), index
        )
        through = {id for one in index.public if one.entry for id in (one.id, *one.entry.through)}
        driven = (one for one in index.functions if one.id in through and (one.entry or not one.public))
        self._uncalled = {(one.file, one.line, one.name.rpartition(".")[2]) for one in driven} | catalogue.accessors()
        self.run_seconds = _SPRING_SECONDS if through else _RUN_SECONDS
        self.vocabulary = Vocabulary(self._host.project, index)
        classes = self._compiler.classes(stop)
        self.manifest = write_manifest(
            self._host,
            classes,
            classes.parent,
            packages={file.path: file.format + "." * bool(file.format) for file in index.files},
            written=self._analyser.written,
            ambiguous=[one.binary_name for one in catalogue.ambiguous],
            collaborators=[one.binary_name for one in catalogue.classes if is_collaborator(one)],
            mocks=any(map(self._host.build.may_mock, index.by_path)),
        )
        (reply,) = self._ask([None], lambda _: {"op": "goals"}, [Case(())], stop)
        if "goals" not in reply:
            raise JstcError(f"The JVM could not load the project's classes: {reply['error']}")
        self.goals = Goals(self._located(reply["goals"], index))

    def listing(self, case: Case, dialect: Dialect = Dialect.JUPITER) -> Listing:
        if (case, dialect) not in self._listings:
            request = {"op": "list", "cases": [case], "dialect": dialect.name}
            (reply,) = self._ask([case], lambda _: request, [Case(())], never)
            if "listing" not in reply:
                return Listing(problem=reply["error"])
            self._listings[case, dialect] = Listing(**reply["listing"] | {"lines": tuple(reply["listing"]["lines"])})
        return self._listings[case, dialect]

    def diagnose(self, case: Case) -> str:
        """What the compiler has against opaque code, if anything."""
        (reply,) = self._ask([case], lambda _: {"op": "compile", "case": case}, [case], never)
        return str(reply["error"])

    def order_dependent(self, cases: Sequence[Case], stop: Stop) -> set[Case]:
        """Those that fail when another of them has run before."""
        list(self._ask(cases, lambda rest: {"op": "meet", "cases": rest}, cases, stop))
        replies = self._ask(cases, lambda rest: {"op": "reorder", "cases": rest}, cases, stop)
        return {case for case, reply in zip(cases, replies, strict=True) if not reply.get("independent", True)}

    def _start(self, stage: Stage | None) -> tuple[Worker, Path]:
        jail = self._host.jail(self.manifest.parent)
        jail = stage.set_up(jail, self.vocabulary) if stage else jail
        return self._host.sandbox.start([*self._host.java(jail, "Worker"), self.manifest], jail), jail.scratch

    def _members(self, members: Members) -> tuple[Member, ...]:
        return tuple(one for one in super()._members(members) if (one.file, one.line, *one.path) not in self._uncalled)

    def _located(self, goals: list[dict[str, Any]], index: Index) -> Iterator[Goal]:
        """Bytecode knows a file by its package and name, and a method by its first statement."""
        paths = {
            f"{file.format.replace('.', '/')}/{Path(file.path).name}".lstrip("/"): file.path for file in index.files
        }
        lines = {path: self._host.read(path).decode().split("\n") for path in paths.values()}
        named: dict[tuple[str, str], list[Function]] = {}
        for function in index.functions:
            name = "<init>" if function.kind == "constructor" else function.name.rpartition(".")[2]
            named.setdefault((function.file, name), []).append(function)
        for id, goal in enumerate(goals):
            file, line = paths.get(goal["file"], goal["file"]), goal["line"]
            text = clip("".join(lines.get(file, [])[line - 1 : line]), 100)
            if goal["kind"] == "function":
                around = [one.line for one in named.get((file, goal["arm"]), ()) if one.line <= line <= one.end_line]
                yield Goal(id, "function", file, max(around, default=line), text=goal["arm"])
            elif goal["kind"] == "statement":
                yield Goal(id, "statement", file, line, "throw" * text.startswith("throw "), text)
            elif goal["construct"] != "if":
                yield Goal(id, goal["kind"], file, line, goal["construct"], text, goal["arm"])
            elif condition := _condition(text):
                arm = goal["arm"] if goal["kind"] == "branch" else _mutated(condition, goal["arm"])
                yield Goal(id, goal["kind"], file, line, "if", condition, arm)
            else:
                yield Goal(id, goal["kind"], file, line, "logical", text, goal["arm"])


def _condition(line: str) -> str:
    """That of an `if` or a `while` with one test, for which a single jump stands."""
    start = _TEST.match(line)
    depths = accumulate((char == "(") - (char == ")") for char in line)
    end = next((at for at, depth in enumerate(depths) if start and at >= start.end() and depth == 0), None)
    condition = line[start.end() : end] if start and end else ""
    return "" if re.search(r"&&|\|\||\?", line) else condition


def _mutated(condition: str, change: str) -> str:
    if change == "a moved boundary":
        return re.sub(r"([<>])(=?)", lambda sign: sign[1] + "=" * (not sign[2]), condition, count=1)
    return f"!({condition})"
