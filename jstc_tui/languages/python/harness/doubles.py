"""Doubles that say what the code wants of them.

A saved test has those of unittest.mock, which answer anything. These are stricter: a run that leans on an answer which
its case does not give is an accident, so whatever passes here passes there for the reasons that the test shows.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from .contacts import is_project_file
from .declared import DOUBLE, annotation_of, kind_for, misfit, result_of
from .errors import THROWN_ON_REQUEST
from .idioms import KEYWORD
from .probes import State
from .sites import Site, site_of

Place = tuple[int, ...]

_ENTERING = ("__enter__", "__aenter__")


class Reply(NamedTuple):
    action: str
    values: list[Any]
    answer: Callable[..., Any]  # for the actions that work on the arguments
    place: Place


def _need(fault: str, place: Place, key: str = "", type: str = "") -> NoReturn:
    """The run is an accident even if the code swallows the error."""
    if not State.trace.fault:
        State.trace.fault = fault
        if place:
            State.trace.add("needed", place, key, type)
    raise TypeError(fault)


async def _later(give: Callable[[], Any]) -> Any:
    return give()


class _Spy:
    """Gives its replies in turn, in the place of `original`. Without any, it serves only where its result is unused."""

    def __init__(self, name: str, replies: list[Reply], original: Any = None, is_async: bool = False) -> None:
        self._name, self._replies, self._original = name, replies, original
        self._is_async = is_async or any(reply.action in ("resolves", "rejects") for reply in replies)
        self.calls: list[list[Any]] = []

    def __repr__(self) -> str:
        return "<Mock>"

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        named = {name + KEYWORD: value for name, value in keywords.items()}
        self.calls.append([*args, named] if named else list(args))
        site, count = site_of(sys._getframe(1), self._name), len(self.calls)

        def give() -> Any:
            return self._answer(self._turn(count), site, args, keywords) if self._replies else None

        return _later(give) if self._is_async else give()

    def _turn(self, count: int) -> Reply:
        if count > len(self._replies):
            State.trace.add("repeated", self._replies[-1].place)
            if len(self._replies) > 1:  # as a list in `side_effect` does
                _need(f"{self._name} has run out of replies", ())
        return self._replies[min(count, len(self._replies)) - 1]

    def _answer(self, reply: Reply, site: Site | None, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if reply.action in ("throws", "rejects"):
            if self._name in _ENTERING or not (reply.values and isinstance(reply.values[0], Exception)):
                _need("only exceptions can be raised", ())
            setattr(reply.values[0], THROWN_ON_REQUEST, True)
            raise reply.values[0]
        for name in site.caught if site and reply.place else ():
            State.trace.add("caught", reply.place, "", name)
        value = reply.answer(*args, **keywords)
        if value is None and self._name in _ENTERING:
            _need("a context gives something", reply.place, "", DOUBLE)
        if site and site.is_discarded:
            return value
        if keywords.get("check") and getattr(value, "returncode", 0):
            _need("a program that fails would raise an error there", ())
        declared = result_of(self._original)
        if wrong := misfit(value, declared, isinstance(value, _Double)):
            place = (*reply.place, 0, *wrong[0]) if wrong[0] else reply.place
            _need(f"{self._name} is declared to return something else", reply.place and place, "", wrong[1])
        if value is None and reply.place:
            State.trace.empty = reply.place
            State.trace.add("missing", reply.place, "", kind_for(declared))
        return value


class _Double:
    """Its attributes are its members. `place` is that of their record."""

    __slots__ = ("__dict__", "__weakref__", "_Double__place", "_Double__spec")

    def __init__(self, spec: Any, place: Place) -> None:
        self.__spec, self.__place = spec, place

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self.__spec or _Double

    def __repr__(self) -> str:
        return "<Mock>"

    def __getattr__(self, name: str) -> Any:
        frame = asker = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").endswith(".probes"):
            frame = frame.f_back
        is_declared = hasattr(self.__spec, name) or annotation_of(self.__spec, name) is not Any
        if name.startswith("_") or not (is_declared or is_project_file(frame.f_code.co_filename)):
            raise AttributeError(name)
        site = site_of(frame, name) or (site_of(frame, "") if frame is not asker else None)  # `getattr(one, name)()`
        method = _method(self.__spec, name)
        if not (site or method):
            _need(f"the double lacks {name}", self.__place, name, kind_for(annotation_of(self.__spec, name)))
        if self.__spec and not method:
            _need(f"{self.__spec.__name__} has no method {name}", ())
        is_async = inspect.iscoroutinefunction(method)
        is_promise = site is not None and site.is_awaited and not is_async
        if is_promise or not (site and site.is_discarded):
            _need(f"the double has no reply for {name}", self.__place, name, "promise" if is_promise else "function")
        if site and site.caught:  # a reply is the first step towards one that fails
            State.trace.add("missing", self.__place, name, "function")
        return vars(self).setdefault(name, _Spy(name, [], method, is_async))

    def __enter__(self) -> Any:
        return self.__entered("__enter__")

    async def __aenter__(self) -> Any:
        return await self.__entered("__aenter__")

    def __exit__(self, *_: object) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        pass

    def __entered(self, name: str) -> Any:
        if name not in vars(self):
            _need("the double is no context manager", self.__place, name, "function")
        return vars(self)[name]()


def _method(spec: Any, name: str) -> Any:
    member = getattr(spec, name, None) if spec else None
    return member if inspect.isroutine(member) else None


def spy(name: str, replies: list[Reply], original: Any = None) -> Any:
    return _Spy(name, replies, original)


def double(spec: Any, data: dict[str, Any], methods: dict[str, list[Reply]], place: Place) -> Any:
    """`spec` is its class. A mere name says nothing here."""
    if not isinstance(spec, (type, str, type(None))):
        raise TypeError("a double stands for an instance of a class")
    spec = spec if isinstance(spec, type) else None
    if not all(name.isidentifier() for name in (*data, *methods)):
        raise TypeError("the members of a double need names")
    made = _Double(spec, place)
    vars(made).update(data)
    for name, value in data.items():
        if misfit(value, annotation_of(spec, name), isinstance(value, _Double)):
            raise TypeError(f"{name} is declared to be something else")
    for name, replies in methods.items():
        if (method := _method(spec, name)) is None and spec:
            raise TypeError(f"{spec.__name__} has no method {name}")
        vars(made)[name] = _Spy(name, replies, method, name == "__aenter__" or inspect.iscoroutinefunction(method))
    return made


def records_of(value: Any) -> list[list[str]]:
    """The paths to the calls that it has recorded, if it is one of these doubles."""
    if type(value) is _Double:
        return [[name, "calls"] for name, member in vars(value).items() if type(member) is _Spy and name[0] != "_"]
    return [["calls"]] * (type(value) is _Spy)
