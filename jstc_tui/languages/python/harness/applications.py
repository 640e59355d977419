"""Finds what the project's fixtures give, and the routes and commands of its applications."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from . import arrangements, guard, hosts, inputs, needs, world
from .bare_host import Host
from .contacts import Guard, is_project_file
from .errors import error_text
from .frameworks import FRAMEWORKS, MOUNTED, READY
from .frameworks.base import Framework, Input
from .kinds import kind_of
from .loader import Project

Node = dict[str, Any]

_FACTORY = re.compile(r"(create|make|build|get)_(app|application)")


@contextlib.contextmanager
def _attempt() -> Iterator[None]:
    """What fails, or tries what no test may, is not there to be used."""
    world.reset()
    Guard.active = Guard.loading = True
    try:
        with contextlib.suppress(BaseException):
            yield
    finally:
        Guard.active = False


class Finder:
    def __init__(self, project: Project, host: Host) -> None:
        self._project, self._host = project, host
        self._fixtures: dict[str, Node] = {}
        self._applications: list[tuple[int, Node]] = []  # each with its rank: the lower, the likelier a test uses it

    def found(self, in_use: Iterable[str]) -> Node:
        for file in self._project.needs:
            with self._host.loading(), _attempt():
                self._project.load(file)
        for name in self._host.harmless_fixtures(in_use):
            self._host.run(lambda name=name: self._look_at_fixture(name), [name])  # type: ignore[misc]
        for module in self._project.modules():
            for name, value in list(vars(module).items()):
                with _attempt():
                    self._look_at_export(self._project.files[module.__name__], name, value)
        ranked = [application for _, application in sorted(self._applications, key=lambda one: one[0])]
        return {"fixtures": self._fixtures, "applications": ranked}

    def _look_at_fixture(self, name: str) -> None:
        value, flask = self._host.fixtures[name], sys.modules.get("flask")
        self._fixtures[name] = {"kind": kind_of(value), "has_context": bool(flask and flask.has_app_context())}
        for framework in FRAMEWORKS.values():
            if (application := framework.application_of(value)) is not None:
                self._add(name != "client", framework, application, framework.name + READY, fixture=name)
            elif framework.is_application(value):
                self._fixtures[name]["framework"] = framework.name
                self._add(2, framework, value, framework.name, fixture=name)

    def _look_at_export(self, file: str, name: str, value: Any) -> None:
        is_factory = _FACTORY.fullmatch(name) and self._id(value) == f"{file}:{name}"
        guard.faults.clear()
        application = value() if is_factory else value
        for framework in FRAMEWORKS.values():
            if name[0] != "_" and framework.is_application(application) and not guard.faults:
                if is_factory:
                    self._add(4, framework, application, framework.name, maker=self._id(value))
                elif self._export(value) == [file, name]:
                    self._add(3, framework, application, framework.name, target=[file, name])
            elif framework.is_router(value) and self._export(value) == [file, name]:
                bare = arrangements.application(framework.name, value)
                self._add(5, framework, bare, framework.name + MOUNTED, target=[file, name])

    def _add(self, rank: int, framework: Framework, application: Any, word: str, **source: object) -> None:
        ways = [
            {"label": way.label, "id": id, "inputs": list(filter(None, map(self._input, way.inputs)))}
            for way in framework.ways(application)
            if (id := self._id(way.handler))
        ]
        hooks = list(filter(None, map(self._id, framework.hooks(application))))
        found = {"framework": word, "ways": ways, "through": hooks, "lacks": _lacking(framework), **source}
        self._applications.append((rank, found))

    def _input(self, given: Input) -> Node | None:
        if given.dependency is None:
            return vars(given)
        dependency = self._export(given.dependency)
        return dependency and {**vars(given), "dependency": dependency, "cls": self._class(given.cls)}  # type: ignore[return-value]

    def _id(self, function: Any) -> str:
        """Empty unless the project defines it."""
        code = getattr(function := inspect.unwrap(function), "__code__", None)
        if code is None or not is_project_file(code.co_filename):
            return ""
        return f"{os.path.relpath(code.co_filename)}:{function.__qualname__.replace('<locals>.', '')}"

    def _export(self, value: Any) -> list[str] | None:
        """A file and a public name for it: where it is defined, else in the module that has least to import."""
        project, home = self._project, getattr(getattr(value, "callback", value), "__module__", "")
        holders = [
            (module.__name__ != home, len(project.imported_by({file})), file, name)
            for module in project.modules()
            for name, held in vars(module).items()
            if held is value and name[0] != "_" and (file := project.files[module.__name__])
        ]
        return list(min(holders)[2:]) if holders else None

    def _class(self, cls: Any) -> Node | None:
        return None if cls is None else self._project.export_of(cls)


def _lacking(framework: Framework) -> str:
    try:
        importlib.import_module(framework.client_class.rpartition(".")[0])
    except (ImportError, RuntimeError):
        return framework.needs
    return ""


def main(report: str, *fixtures_in_use: str) -> None:
    project = Project()
    guard.install()
    inputs.install(project.top_modules)
    if not project.pytest:
        needs.withhold_files()
    host = hosts.opened(project)
    world.install()

    def write(started: Host) -> None:
        try:
            found = Finder(project, started).found(fixtures_in_use)
        except Exception as error:  # pytest would take it for its own
            found = {"problem": error_text(error)}
        with open(report, "w", encoding="utf-8") as out:
            json.dump(found, out, default=str)
        guard.real_exit(0)

    host(write)
