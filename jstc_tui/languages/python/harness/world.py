"""The surroundings of a run: time, chance, the terminal, and the state that tests share."""

from __future__ import annotations

import builtins
import gc
import io
import os
import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from datetime import date, timedelta  # by name, since a test may replace them in their module
from types import FunctionType, ModuleType
from typing import Any

from . import probes
from .contacts import Guard, is_project_file
from .idioms import CLOCKS, PROGRAM
from .machine import has_terminal
from .probes import Exhausted, State

_LONGEST_SLEEP = 0.25  # a saved test really waits
_MAX_OUTPUT = 200_000
_RANDOM = (
    "random",
    "randint",
    "randrange",
    "choice",
    "choices",
    "shuffle",
    "sample",
    "uniform",
    "gauss",
    "getrandbits",
)
_STILL_READINGS = 50
_real_time = time.time
_SCALARS = (str, int, float, bool, bytes, type(None))


class World:
    variation = 0
    slept = 0.0
    may_sleep = _LONGEST_SLEEP
    readings = 0
    began: dict[object, float] = {}  # by clock, its first reading in this run
    lines: list[str] = []
    arguments: list[str] = []
    uses: set[str] = set()


class _CommandLine(list):  # type: ignore[type-arg]
    def __getitem__(self, key: Any) -> Any:
        World.uses.add("arguments")
        return super().__getitem__(key)

    def __len__(self) -> int:
        World.uses.add("arguments")
        return super().__len__()


class _Screen(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() > _MAX_OUTPUT:
            State.exhausted = True
            raise Exhausted
        return super().write(text)

    def isatty(self) -> bool:
        return has_terminal()


class _Keyboard(io.TextIOBase):
    def isatty(self) -> bool:
        return has_terminal()

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        World.uses.add("input")
        if not World.lines:
            raise EOFError("it asks for input")
        return World.lines.pop(0) + "\n"

    def read(self, size: int | None = -1) -> str:
        text = self.readline() + "".join(line + "\n" for line in World.lines)
        World.lines = []
        return text

    def __next__(self) -> str:  # type: ignore[override]
        if not World.lines and "input" in World.uses:
            raise StopIteration
        return self.readline()


def sleep(seconds: float) -> None:
    World.slept += seconds
    if World.slept > World.may_sleep:
        if Guard.leaving:
            Guard.leaving("sleep", True)
        State.exhausted = True
        raise Exhausted


def is_scheduler(frame: Any) -> bool:
    """Whether it is the standard library's code that waits for a clock to move."""
    return str(frame.f_globals.get("__name__")).startswith(("asyncio", "threading", "queue", "concurrent"))


def _varied(clock: Callable[[], float], scale: float) -> float:
    """In a variation the clock is years ahead, and stands still or races: no check on a time or a duration survives."""
    World.readings += 1
    ahead = World.slept + World.variation * 4e7
    if World.variation % 2 and World.readings < _STILL_READINGS:
        return World.began.setdefault(clock, clock()) + ahead * scale
    return clock() + (ahead + World.variation * 1.37 * World.readings) * scale


def _imported(value: object, frame: Any) -> str:
    """Its dotted name in a module of the project that has imported it by name."""
    names = frame.f_globals.items() if is_project_file(frame.f_code.co_filename) else ()
    return next((f"{frame.f_globals['__name__']}.{name}" for name, one in names if one is value), "")


def _moved(name: str) -> Callable[[], float]:
    clock, scale = getattr(time, name), 10**9 if name.endswith("_ns") else 1

    def read() -> float:
        caller = sys._getframe(1)
        if is_scheduler(caller) or caller.f_globals is vars(probes):  # `today` is moved already
            return clock()  # type: ignore[no-any-return]
        World.uses.update(("clock", f"clock {_imported(read, caller) or name}"))
        return _varied(clock, scale) if scale == 1 else int(_varied(clock, scale))

    return read


def _moved_date(moment: date, method: str, frame: Any) -> date:
    """The `now` that a run gets. The dates' own clock cannot be replaced, so the project's calls come here."""
    owner = _imported(type(moment), frame) or f"datetime.{type(moment).__name__}"
    form = "date" if type(moment) is date else "utc" if getattr(moment, "tzinfo", None) else "naive"
    World.uses.update(("clock", "date", f"clock {owner}.{method} {form}"))
    if not World.variation:
        return moment
    real = _real_time()
    return moment + timedelta(seconds=_varied(_real_time, 1) - real)


def _noted(function: Callable[..., Any]) -> Callable[..., Any]:
    def draw(*args: Any, **keywords: Any) -> Any:
        World.uses.add("random")
        return function(*args, **keywords)

    return draw


def install(variation: int = 0) -> None:
    World.variation = variation
    State.moved = _moved_date
    time.sleep = sleep  # type: ignore[assignment]
    for name in CLOCKS:
        setattr(time, name, _moved(name))
    for name in _RANDOM:
        setattr(random, name, _noted(getattr(random, name)))
    reset()


def reset() -> io.StringIO:
    """Gives the screen of the next run."""
    if "random" in World.uses or not World.readings:
        random.seed(World.variation + 1000)
    World.slept, World.lines, World.uses, World.readings, World.began = 0.0, [], set(), 1, {}
    sys.argv = World.arguments = _CommandLine([PROGRAM])
    screen = _Screen()
    sys.stdin, sys.stdout, sys.stderr = _Keyboard(), screen, _Screen()
    return screen


def shared() -> tuple[object, ...]:
    """What all tests in a process share, and no fixture puts back."""
    threading = sys.modules.get("threading")
    return (
        os.getcwd(), dict(vars(os.environ)["_data"]), [*sys.path], id(sys.argv), len(vars(builtins)), sys.gettrace(),
        sys.getprofile(), sys.stdin, sys.stdout, sys.stderr, sys.excepthook, sys.getrecursionlimit(), gc.isenabled(),
        threading.active_count() if threading else 1,
    )  # fmt: skip


class _Unseen(Exception):
    """State that no fingerprint would show."""


def state_of(modules: list[ModuleType]) -> object:
    """What an earlier run could leave for a later one to find. None if that may be rows or an iterator's position."""
    try:
        return None if "sqlite3" in sys.modules else (len(sys.modules), fingerprint(modules, _hidden_in))
    except _Unseen:
        return None


def _hidden_in(value: Any) -> Iterable[object]:
    """Caches, closures and the like. They are no reason for a saved test to load its own modules."""
    cls = type(value)
    if cls.__name__ == "_lru_cache_wrapper":
        return [value.cache_info().currsize]
    if issubclass(cls, (Iterator, random.Random)) and not issubclass(cls, io.IOBase):
        raise _Unseen
    if cls is FunctionType:
        return [*vars(value).values(), *gc.get_referents(*value.__closure__ or ())]
    if issubclass(cls, MutableMapping):
        return getattr(value, "__dict__", {}).values()
    return gc.get_referents(value) if cls is tuple or vars(cls).get("__slots__") else ()


def fingerprint(
    modules: Iterable[ModuleType], more: Callable[[Any], Iterable[object]] = lambda value: ()
) -> dict[str, list[object]]:
    """For each module, its variables and what they hold, a few levels deep. `more` gives further parts of a value."""
    names = {module.__name__ for module in modules}
    seen: set[int] = set()

    def contents(value: Any, depth: int) -> object:
        if type(value) in _SCALARS:
            return value if value == value else None
        if id(value) in seen or not depth:
            return id(value)
        seen.add(id(value))
        cls = type(value)
        parts = [*more(value)]
        if issubclass(cls, dict):
            parts += dict.values(value)
        elif issubclass(cls, (list, set)) or cls.__name__ == "deque":
            parts += value
        elif cls is FunctionType:
            parts += value.__defaults__ or ()
        if (value if issubclass(cls, type) else cls).__module__ in names:
            fields = getattr(value, "__dict__", {})
            parts += (field for name, field in fields.items() if not str(name).startswith(("__", "_abc_")))
        return id(value), len(parts), [contents(part, depth - 1) for part in parts[:200]]

    return {
        module.__name__: [contents(value, 4) for name, value in [*vars(module).items()] if not name.startswith("__")]
        for module in modules
    }
