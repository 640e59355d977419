"""Runs one case's statements, and says how each ended."""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
import types
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from . import drivers, idioms, probes, warned, world
from .contacts import is_project_class
from .declared import DOUBLE, annotation_of, kind_for
from .errors import error_kind, error_text, last_step
from .explaining import explaining
from .guard import Ended
from .kinds import KINDS, kind_of
from .probes import Exhausted, State
from .sites import is_called, site_of
from .values import Node, Scope, entry_goal, members_of

_MAX_ITEMS = 200
_SAMPLES: tuple[object, ...] = ("", {}, [], b"", set(), int, types, lambda: None)  # what may have a missing member
_WANTED = {
    "subscriptable": "object",
    "iterable": "array",
    "len()": "array",
    "operand": "number",
    "between": "number",
    "PathLike": "path",
}


class Halt(Exception):
    """Ends a run early."""

    def __init__(self, status: str, error: str) -> None:
        self.status, self.error = status, error


class Step:
    def __init__(self, statement: Node) -> None:
        self.statement, self.name = statement, statement.get("name", "")
        self.how = "returned"
        self.form = ""  # how its result had to be driven, if at all
        self.value: Any = None
        self.callee: Any = None
        self.error: BaseException | None = None
        self.initially = ""


@functools.cache
def _idiom(template: str) -> Callable[..., Any]:
    namespace: dict[str, Any] = {}
    code = template.format("a", "b", "c")
    is_statement = " = " in code or code.startswith("del ")
    exec(f"def idiom(a, b=None, c=None): {'' if is_statement else 'return '}{code}", namespace)
    return namespace["idiom"]  # type: ignore[no-any-return]


def _run(awaitable: Any) -> Any:
    """As asyncio.run does, without really sleeping."""
    import asyncio

    real_sleep = asyncio.sleep

    async def sleep(delay: float, result: Any = None) -> Any:
        world.sleep(delay)
        return await real_sleep(0, result)

    asyncio.sleep = sleep
    try:
        return asyncio.run(awaitable)
    finally:
        asyncio.sleep = real_sleep


def _need_valid(complaint: dict[str, Any]) -> None:
    """Of the input that one of Pydantic's complaints is about."""
    if place := State.trace.place_of(complaint.get("input")):
        key = str(complaint["loc"][-1]) if complaint["type"] == "missing" else ""
        State.trace.add(
            "needed", place, key, KINDS.get(complaint["type"].partition("_")[0].replace("string", "str"), "")
        )


async def _collected(items: Any) -> list[Any]:
    return [item async for item in items]


class Execution:
    def __init__(self, scope: Scope, case: Node, observing: bool) -> None:
        self.scope, self._case, self._observing = scope, case, observing
        self.steps: list[Step] = []
        self._contexts = scope.contexts
        self._entered: dict[str, contextlib.ExitStack] = {}  # by the variable of each `with`

    def run(self) -> Halt | None:
        controls = (statement.get("value", {}) for statement in self._case["statements"])
        expected = [[arg["value"] for arg in one["args"]] for one in controls if one.get("kind") == "expect_warning"]
        try:
            with warned.recorded(expected) as warnings:
                try:
                    self._statements()
                finally:
                    self._contexts.close()
        except Halt as halt:
            return halt
        except (Exhausted, Ended):
            return Halt("timeout", "it runs too long")
        except BaseException as error:
            return Halt("accident", error_text(error))
        return Halt("failed", "it does not warn") if expected and warned.lacks(warnings, expected) else None

    def _statements(self) -> None:
        checks = self._case["checks"]
        expected = {one["subject"].get("name") for one in checks if one["op"] in ("throws", "rejects")}
        for position, statement in enumerate(self._case["statements"]):
            self.steps.append(step := Step(statement))
            getattr(self, f"_{statement['_'].lower()}")(statement, step, position)
            if State.looks and (step.error or position == len(self._case["statements"]) - 1):
                self._note_unset(step)
            if State.trace.fault:
                raise Halt("accident", f"TypeError: {State.trace.fault}")
            if step.error is None:
                self.scope.variables[step.name] = step.value
            elif not (step.name and step.name in expected):
                # A library that refuses a double's reply shows that the reply is wrong, and nothing about the code.
                is_misfed = bool(State.trace.replies) and isinstance(step.error, ValueError)
                is_accident = error_kind(step.error) in ("accident", "platform" * is_misfed)
                if is_accident:
                    self._blame(step.error)
                if is_accident or checks or statement["_"] == "Source":
                    raise Halt("accident" if is_accident else "failed", error_text(step.error))
                return

    def _note_unset(self, step: Step) -> None:
        """The fields that a method reads, and that its class leaves for its users to assign."""
        holder, code = getattr(step.callee, "__self__", None), getattr(step.callee, "__code__", None)
        position = next((at for at, one in enumerate(self.steps) if one.value is holder), None)
        cls: Any = type(holder)
        if code is None or position is None or not is_project_class(cls):
            return
        given = getattr(getattr(cls.__init__, "__code__", None), "co_varnames", ())
        for name in (name for name in code.co_names if name[0] != "_" and name not in given):
            declared = annotation_of(cls, name)
            if inspect.getattr_static(holder, name, None if declared is not Any else cls) is None:
                kind = "function" if is_called(code.co_filename, name) else kind_for(declared)
                State.trace.add("unset", (position,), name + idioms.SETTER, kind)

    @contextlib.contextmanager
    def _attempt(self, step: Step, how: str = "threw") -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            step.how, step.error, step.value = how, error, None

    def _wait(self, statement: Node, step: Step, position: int) -> None:
        """Every call has been driven to its end already."""

    def _let(self, statement: Node, step: Step, position: int) -> None:
        if statement["value"]["_"] == "Ref":  # a property may raise
            with self._attempt(step):
                step.value = self.scope.build(statement["value"])
            return
        step.value = self.scope.build(statement["value"], (position, 0))
        if self._observing and statement["value"]["_"] in ("ListOf", "Record"):
            step.initially = shown(step.value, 10_000)
        elif statement["value"].get("kind") == "request_context":
            step.initially = shown(dict(step.value.session), 10_000)

    def _call(self, statement: Node, step: Step, position: int) -> None:
        callee, keywords = statement["callee"], statement.get("keywords", ())
        args = self.scope.build_all(statement["args"], (position,), 1)
        named = dict(zip(keywords, args[len(args) - len(keywords) :]))
        args = args[: len(args) - len(keywords)]
        member = str(callee["path"][-1]) if callee["path"] else ""
        template = "" if named else idioms.template(member, len(args))
        function: Any
        if isinstance(driver := self.scope.variables.get(callee.get("name", "")), drivers.Driver):
            self.scope.cost += drivers.COST
            function, args, named = driver.send, [member, args, named], {}
        elif member == idioms.EXIT and not args:
            function = self._entered[callee["name"]].close
        elif template or member == idioms.ENTER:
            receiver = self.scope.build({**callee, "path": callee["path"][:-1]})
            step.callee = getattr(type(receiver), member.rstrip(idioms.SETTER), None)
            step.callee = getattr(step.callee, "fset", step.callee)
            function, args = _idiom(template) if template else self._entering(step), [receiver, *args]
        elif member in idioms.EXPRESSIONS or idioms.is_statement(member):
            raise TypeError(f"{member} takes other arguments")
        else:
            function = step.callee = self.scope.build(callee)
        with self._attempt(step):
            step.value = function(*args, **named)
        callees = (one.get("callee", {}) for one in self._case["statements"][position:])
        if any(one.get("name") == step.name and one["path"] == [idioms.ENTER] for one in callees):
            return  # the case enters it itself
        if step.error is None and not any(other is not step and other.value is step.value for other in self.steps):
            with self._attempt(step, "rejected"):
                self._drive(step)

    def _entering(self, step: Step) -> Callable[..., Any]:
        self._entered[step.name] = self._contexts.enter_context(contextlib.ExitStack())
        return self._entered[step.name].enter_context

    def _drive(self, step: Step) -> None:
        """The variable holds what a coroutine returns, what a generator yields, or what a context gives."""
        value = step.value
        if isinstance(value, types.CoroutineType):
            step.form = "coroutine"
            step.value = _run(value)
        elif isinstance(value, types.AsyncGeneratorType):
            step.form = "async generator"
            step.value = _run(_collected(value))
        elif isinstance(value, contextlib._GeneratorContextManager):
            step.form = "context"
            step.value = self._contexts.enter_context(value)
        elif hasattr(type(value), "_fetch_all"):  # a query of Django's
            step.form, step.value = "generator", list(value)
        elif hasattr(type(value), "__next__") and type(value).__module__ in ("builtins", "itertools"):
            step.form, step.value = "generator", list(islice(value, idioms.ENDLESS_ITEMS))
            steps, infected = len(probes.hits), set(probes.infected)
            step.value += islice(value, _MAX_ITEMS - len(step.value))
            if len(step.value) == _MAX_ITEMS:  # a saved test takes only the first few
                step.form, step.value = "endless generator", step.value[: idioms.ENDLESS_ITEMS]
                probes.discount(steps)
                probes.infected.intersection_update(infected)
        if step.form:
            step.how = "resolved"

    def _source(self, statement: Node, step: Step, position: int) -> None:
        code = compile(explaining(statement["code"]), "<case>", "exec", dont_inherit=True)
        try:
            exec(code, {**self.scope.variables, "__name__": "test_case"})
        except (Exception, SystemExit) as error:
            is_failure = isinstance(error, AssertionError) or error_kind(error) != "accident"
            raise Halt("failed" if is_failure else "accident", error_text(error)) from error

    @staticmethod
    def _blame(error: BaseException) -> None:
        """Names the input that lacks a key, or the keys that an input could have been."""
        trace, key = State.trace, error.args[0] if error.args else None
        holder, name = getattr(error, "obj", trace), getattr(error, "name", "") or ""
        fitting = [kind_of(sample) for sample in _SAMPLES if hasattr(sample, name)]
        if type(error).__module__.startswith("pydantic") and hasattr(error, "errors"):
            _need_valid(error.errors()[0])
        elif trace.empty and "NoneType" in (message := error_text(error)):
            wanted = (kind for words, kind in _WANTED.items() if words in message)
            if name and not fitting and site_of(last_step(error).tb_frame, name, last_step(error).tb_lineno):
                trace.add("needed", trace.empty, name, "function")
            else:
                trace.add("needed", trace.empty, "", (*fitting, DOUBLE)[0] if name else next(wanted, ""))
        elif trace.split and (count := re.search(r"values to unpack \(expected (\d)", error_text(error))):
            trace.need_pieces(int(count[1]))
        elif trace.sought and isinstance(error, (LookupError, TypeError)):
            trace.add("needed", *trace.sought)
        elif isinstance(error, KeyError) and isinstance(key, str):
            lacking = [place for place, value in trace.places.values() if type(value) is dict and key not in value]
            if lacking and not trace.is_input(key):
                trace.add("needed", lacking[-1], key)
        elif isinstance(error, AttributeError) and (place := trace.place_of(holder)):
            cls: Any = type(holder)
            wants_double = trace.is_in_reply(place) or cls is dict or annotation_of(cls, name) is not Any
            trace.add("needed", place, "", (*fitting, DOUBLE if wants_double else "made")[0])
        elif "not enough values to unpack" in error_text(error):
            trace.need_of_reply(list, "[]", "")
        elif "PathLike object, not dict" in error_text(error):
            trace.need_of_reply(dict, "", "path")

    def results(self, describe: bool) -> list[dict[str, Any]]:
        return [self._result(step, describe) for step in self.steps]

    def _result(self, step: Step, describe: bool) -> dict[str, Any]:
        result: dict[str, Any] = {"how": step.how, "type": step.form or kind_of(step.value), "text": ""}
        if step.error is not None:
            result["text"] = error_text(step.error)
        elif self._observing:
            result["text"] = shown(step.value)
        if isinstance(step.value, drivers.Reply):
            result.update(type=step.value.kind, status=step.value.status)
        if step.how == "resolved":
            result["resolvedType"] = kind_of(step.value)
        if describe:
            project = self.scope.project
            members = members_of(step.value, project)
            result.update(traits=["lazy"] * bool(step.form), members=members, resolvedMembers=[])
            if step.callee is not None:
                result["callee"] = entry_goal(step.callee, project)
        return result


def shown(value: object, width: int = 300) -> str:
    try:
        return repr(value)[:width].encode(errors="replace").decode()
    except Exception:
        return f"<{type(value).__name__}>"
