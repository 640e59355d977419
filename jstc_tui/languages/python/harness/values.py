"""Builds the values of a case, and lists what can be called on them."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import io
import os
import pathlib
import random
import shutil
import sys
import tempfile
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import arrangements, clients, doubles, drivers, idioms, machine
from .contacts import Guard
from .definitions import MODULE, Field, Namespace, define_class
from .errors import THROWN_ON_REQUEST
from .loader import Project
from .probes import State
from .world import World, is_scheduler

Node = dict[str, Any]
Place = tuple[int, ...]
_HOLD_INPUTS = (
    "feed_input", "fix_arguments", "set_variable", "spy", "response", "process", "instance", "row", "request_context",
)  # fmt: skip
_ARRANGING_COST = 3000


def follow(value: Any, path: list[Any]) -> Any:
    """A step is an index, an attribute, "['key']" or "method()"."""
    for step in path:
        if isinstance(step, int) or (type(value) is dict and step in value and not hasattr(dict, step)):
            value = value[step]
        elif step.startswith("["):
            value = value[ast.literal_eval(step[1:-1])]
        elif step.endswith("()"):
            value = getattr(value, step[:-2])()
        elif step == "calls" and hasattr(type(value), "assert_called"):
            value = [list(call.args) if not call.kwargs else call for call in value.call_args_list]
        else:
            value = getattr(value, step)
    return value


class Scope:
    def __init__(self, project: Project, screen: io.StringIO, fixtures: Mapping[str, Any]) -> None:
        self.project, self.screen, self._fixtures = project, screen, fixtures
        self.contexts = contextlib.ExitStack()  # they end with the statements, and so before the checks
        self.cost = 0  # of what no step counts
        self.variables: dict[str, Any] = {}
        self.folder: pathlib.Path | None = None
        self.has_moved = False  # the test has set a variable or the working folder
        self._namespace = Namespace()
        self._undoings = contextlib.ExitStack()

    def build(self, node: Node, place: Place = ()) -> Any:
        """`place` is where an input stands in the case, and is empty for anything else."""
        kind = node["_"]
        value: Any
        if kind == "Lit":
            value = node["value"]
        elif kind == "Ref":
            value = follow(self.variables[node["name"]], node["path"])
        elif kind == "Export":
            module = importlib.import_module(node["module"]) if node["external"] else self.project.load(node["module"])
            return follow(module, node["path"])
        elif kind == "ListOf":
            value = self.build_all(node["items"], place)
        elif kind == "Record":
            keys = [key for key, _ in node["fields"]]
            value = dict(zip(keys, self.build_all([field for _, field in node["fields"]], place)))
            State.trace.scalars.update(keys if place else ())
        elif kind == "Raw":
            value = self._namespace.evaluate(node["source"])
        elif kind == "Func":
            value = self._function(node, self.build_all(node["values"], place))
        elif node["kind"] == "define_class":
            value = self._class(*node["args"])
        elif node["kind"] in ("double", "replace") or (node["kind"] == "spy" and len(node["args"]) > 1):
            return self._stand_in(node, place)
        else:
            fixture = getattr(self, f"_{node['kind']}", None)
            if fixture is None:
                raise TypeError(f"Python tests have no {node['kind']}")
            return fixture(*self.build_all(node["args"], place if node["kind"] in _HOLD_INPUTS else ()))
        if place:
            State.trace.note(value, place)
        return value

    def build_all(self, nodes: list[Node], place: Place = (), first: int = 0) -> list[Any]:
        return [self.build(node, place and (*place, at)) for at, node in enumerate(nodes, first)]

    @staticmethod
    def _function(node: Node, values: list[Any]) -> Callable[..., Any]:
        action, result = node["action"], values[0] if values else None
        if action in ("throws", "rejects"):
            from unittest.mock import AsyncMock, Mock

            if not isinstance(result, Exception):
                raise TypeError("only exceptions can be raised")
            setattr(result, THROWN_ON_REQUEST, True)
            return (Mock if action == "throws" else AsyncMock)(side_effect=result)
        if action == "resolves":
            from unittest.mock import AsyncMock

            return AsyncMock(return_value=result)
        if action == "echoes":
            return lambda *args, **kwargs: args[node["parameter"]]
        if action == "calls":
            path = [node["member"]] if node["member"] else []
            return lambda *args, **kwargs: follow(args[node["parameter"]], path)(*values)
        return lambda *args, **kwargs: result

    def _stand_in(self, node: Node, place: Place) -> Any:
        State.trace.replies += [place] * bool(place)
        if node["kind"] == "spy":
            return doubles.spy("", self._replies(node, place))
        owner, second = self.build(node["args"][0]), node["args"][1]
        if node["kind"] == "replace":
            spy = doubles.spy(second["value"], self._replies(node, place), getattr(owner, second["value"]))
            return self._patch(owner, second["value"], spy)
        data, methods = {}, {}
        for at, (name, member) in enumerate(second["fields"]):
            here = place and (*place, 1, at)
            if member["_"] == "Func" or member.get("kind") == "spy":
                methods[name] = self._replies(member, here)
            else:
                data[name] = self.build(member, here)
        return doubles.double(owner, data, methods, place and (*place, 1))

    def _replies(self, node: Node, place: Place) -> list[doubles.Reply]:
        if node["_"] != "Func":
            given = ((one, place and (*place, at)) for at, one in enumerate(node["args"]) if one["_"] == "Func")
            return [reply for one, here in given for reply in self._replies(one, here)]
        values = self.build_all(node["values"], place)
        action = node["action"] if node["action"] in ("echoes", "calls") else "returns"
        return [doubles.Reply(node["action"], values, self._function({**node, "action": action}, values), place)]

    def _patch(self, owner: Any, name: str, value: Any) -> Any:
        from unittest.mock import patch

        return self._undoings.enter_context(patch.object(owner, name, value))

    def _response(self, client: str, status: int, body: Any) -> Any:
        State.trace.has_copies = True
        return clients.response(client, status, body)

    def _process(self, api: str, code: int, output: str) -> Any:
        return clients.process(api, code, output)

    def _instance(self, cls: Any, fields: dict[str, Any]) -> Any:
        return cls(**fields)

    def _row(self, cls: Any, session: Any, fields: dict[str, Any]) -> Any:
        self.cost += _ARRANGING_COST
        return arrangements.row(cls, session, fields)

    def _application(self, framework: str) -> Any:
        self.cost += _ARRANGING_COST
        return arrangements.application(framework)

    def _request_context(self, app: Any, groups: dict[str, Any]) -> Any:
        return arrangements.request_context(app, groups, self.contexts)

    def _project_fixture(self, name: str, file: str) -> Any:
        self.cost += _ARRANGING_COST
        return self._fixtures[name]

    def _joined(self, *parts: object) -> str:
        return "".join(map(str, parts))

    def _http_client(self, framework: str, target: Any) -> drivers.Driver:
        State.trace.has_copies = True
        return drivers.HttpClient(framework, target, self._undoings)

    def _command_runner(self, framework: str, target: Any) -> drivers.Driver:
        return drivers.CommandRunner(framework, target, self._undoings)

    def _class(self, name: Node, bases: Node, members: Node) -> type:
        methods = {key: member for key, member in members["fields"] if member["_"] == "Func"}
        if any(method["action"] != "returns" for method in methods.values()):
            raise TypeError("a method only returns a value")
        return define_class(self.build(name), self.build(bases), self.build(members), set(methods))

    def _field(self, type: Any, *default: Any) -> Field:
        return Field(type, default)

    def _generic(self, origin: Any, *arguments: Any) -> Any:
        if origin is None:
            return arguments[0] | None
        return origin[arguments if len(arguments) > 1 else arguments[0]]

    def _spy(self, function: Any = None) -> Any:
        from unittest.mock import Mock

        return function if isinstance(function, Mock) else Mock(side_effect=function, return_value=None)

    def _temp_path(self, name: str) -> str:
        if self.folder is None:
            self.folder = pathlib.Path(tempfile.mkdtemp())
        if os.path.isabs(name) or ".." in name.split("/"):
            raise ValueError("a temporary file lies within the test's folder")
        return str(self.folder / name)

    def _temp_file(self, name: str, content: str) -> str:
        path = pathlib.Path(self._temp_path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return str(path)

    def _temp_folder(self, name: str, files: dict[str, str]) -> str:
        os.makedirs(self._temp_path(name), exist_ok=True)
        for file, content in files.items():
            self._temp_file(f"{name}/{file}", content)
        return self._temp_path(name)

    def _path_object(self, path: str) -> pathlib.Path:
        return pathlib.Path(path)

    def _read_file(self, name: str) -> str:
        return pathlib.Path(self._temp_path(name)).read_text(encoding="utf-8")

    def _list_files(self) -> list[str]:
        root = self.folder
        return sorted(str(path.relative_to(root)) + "/" * path.is_dir() for path in root.rglob("*")) if root else []

    def _readable(self, chunks: list[str]) -> io.StringIO:
        return io.StringIO("".join(chunks))

    def _writable(self) -> io.StringIO:
        return io.StringIO()

    def _feed_input(self, lines: list[str]) -> None:
        if not (isinstance(lines, list) and all(isinstance(line, str) and "\n" not in line for line in lines)):
            raise TypeError("input is lines of text")
        World.lines = list(lines)

    def _fix_arguments(self, words: Iterable[str] = ()) -> None:
        if isinstance(words, str) or not all(isinstance(word, str) for word in words):
            raise TypeError("a command line is a list of words")
        World.arguments += words

    def _fix_clock(self, iso_time: str, *clocks: str) -> None:
        def fixed(reading: float) -> Callable[[], float]:
            def read() -> float:
                if is_scheduler(sys._getframe(1)):
                    raise TypeError("an event loop needs a clock that moves")
                return reading

            return read

        from unittest.mock import Mock

        for clock in clocks:
            target, method, form = idioms.clock_target(clock)
            module, _, name = target.rpartition(".")
            if not method:
                self._patch(sys.modules[module], name, fixed(idioms.reading(name, iso_time)))
                continue
            if not isinstance(dates := getattr(sys.modules[module], name), Mock):
                dates = self._patch(sys.modules[module], name, Mock(wraps=dates))
            getattr(dates, method).return_value = idioms.date_reading(form, iso_time)

    def _fix_platform(self, name: str, *sources: str) -> None:
        if "platform.system" in sources:
            self._patch(sys.modules["platform"], "system", lambda: idioms.SYSTEMS[name])
        if "sys.platform" in sources:
            self._patch(sys, "platform", name)
            machine.fixed.add("platform")
            self._undoings.callback(machine.fixed.clear)

    def _set_variable(self, name: str, value: str | None) -> None:
        def assign(text: str | None) -> None:
            if text is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = text

        self.has_moved = True
        self._undoings.callback(assign, os.environ.get(name))
        assign(value)

    def _clear_variables(self) -> None:
        for name in list(os.environ):
            self._set_variable(name, None)

    def _enter_folder(self, path: str) -> None:
        self.has_moved = True
        self._undoings.callback(os.chdir, os.getcwd())
        os.chdir(path)

    def _fix_random(self, value: float) -> None:
        random.seed(round(value * 100))

    def _capture_output(self) -> None:
        """Output is always captured."""

    def _expect_warning(self, category: str, words: str) -> None:
        """That lasts only as long as the statements, so execute.py sees to it."""

    def _printed(self) -> str:
        return self.screen.getvalue()

    def files(self) -> dict[str, str | None]:
        def text(name: str) -> str | None:
            try:
                return self._read_file(name)
            except (OSError, ValueError):
                return None

        return {name: text(name) for name in self._list_files()}

    def clean_up(self) -> None:
        Guard.active = False
        self._undoings.close()
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


def entry_goal(function: Any, project: Project) -> int | None:
    """The goal of entering it, looking through decorators."""
    found = None
    for _ in range(8):
        if isinstance(function, type):
            function = function.__init__  # type: ignore[misc]
        code = getattr(function, "__code__", None)
        if isinstance(code, types.CodeType):
            found = project.entries.get((code.co_filename, code.co_firstlineno), found)
        if not isinstance(function, (types.FunctionType, types.MethodType, *_WRAPPERS)):
            break
        inner = (getattr(function, name, None) for name in ("__func__", "__wrapped__", "fget", "func"))
        function = next(filter(None, inner), None)
    return found


_WRAPPERS = (property, staticmethod, classmethod, functools.cached_property, type(functools.cache(len)))
_PLAIN = (str, int, float, bool, list, dict, tuple, type(None))


def members_of(value: Any, project: Project) -> list[tuple[list[str], int | None]]:
    """The project's own functions that can be called on it, each with the goal of entering it."""
    if type(value) in _PLAIN:
        return []
    if isinstance(value, (types.FunctionType, types.MethodType)):
        code = value.__code__
        goal = project.entries.get((code.co_filename, code.co_firstlineno))
        return [] if goal is None else [([], goal)]
    is_class = isinstance(value, type)
    own = value if is_class else type(value)
    found: dict[str, int | None] = {}
    for cls in reversed(own.__mro__):
        # A decorator or a factory of the project may have put its functions on a class from elsewhere.
        is_projects = getattr(sys.modules.get(cls.__module__), "__file__", None) in project.paths
        for name, member in vars(cls).items() if is_projects or cls.__module__ == MODULE or cls is own else ():
            is_offered = not name.startswith("_") or name in idioms.CALLABLE
            if is_offered and (not is_class or isinstance(member, (classmethod, staticmethod))):
                found[name] = None if isinstance(member, type) else entry_goal(member, project)
                if isinstance(member, property) and member.fset:
                    found[name + idioms.SETTER] = entry_goal(member.fset, project)
    members: list[tuple[list[str], int | None]] = [([name], goal) for name, goal in found.items() if goal is not None]
    return [([], entry_goal(value, project)), *members] if is_class and own.__module__ == MODULE else members
