"""Ctrl+C, `kill` and a closed terminal all end jstc in good order, with exit code 130."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jstc_tui.engine.session import Session

INTERRUPTED = 130
_REPEAT_SECONDS = 0.05
_GRACE_SECONDS = 2.0
_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(KeyboardInterrupt):
    """Unlike Ctrl+C, which may be meant for one command, this ends the program."""


@contextmanager
def handling(react: Callable[[int], None], numbers: Iterable[int] = (signal.SIGINT, *_ENDING)) -> Iterator[None]:
    """`react` gets the signal's number, on the main thread, between any two lines."""

    def handle(number: int, _: object) -> None:
        _silence_lost_terminal()
        react(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    # `nohup` asks for a signal to be ignored. A shell does so with Ctrl+C for any job that a script starts.
    heeded = (n for n in numbers if on_main_thread and (n == signal.SIGINT or signal.getsignal(n) != signal.SIG_IGN))
    previous = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def raising_on_signals() -> Iterator[None]:
    """`kill` and a closed terminal raise, as Ctrl+C does, so that whatever is open gets closed."""
    raised = False

    def react(_: int) -> None:
        nonlocal raised
        if not raised:  # a closed terminal sends two, and the second must not cut the closing short
            raised = True
            raise Terminated

    def repeat(lost: sys.UnraisableHookArgs) -> None:
        """Python discards what is raised in a finaliser, and a signal can land in one."""
        nonlocal raised
        if not isinstance(lost.exc_value, Terminated):
            if not raised:  # else it is the finaliser of something that the signal left half made
                usual(lost)
            return
        raised = False
        again = threading.Timer(_REPEAT_SECONDS, os.kill, (os.getpid(), signal.SIGTERM))
        undo.callback(again.cancel)
        again.start()

    with handling(react, _ENDING), ExitStack() as undo:
        usual, sys.unraisablehook = sys.unraisablehook, repeat
        undo.callback(setattr, sys, "unraisablehook", usual)
        yield


@contextmanager
def stopping_on_signals(session: Session) -> Iterator[threading.Event]:
    """A signal ends the step cleanly, and every later one. Work that does not heed it is soon interrupted."""
    signalled = threading.Event()
    insisting = threading.Timer(_GRACE_SECONDS, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT))

    def react(number: int) -> None:
        if not signalled.is_set():
            signalled.set()
            session.machine.stop(for_good=True)
            insisting.start()
        elif number == signal.SIGINT:
            raise KeyboardInterrupt

    with handling(react):
        try:
            yield signalled
        finally:
            insisting.cancel()


def _silence_lost_terminal() -> None:
    """Once a terminal has hung up, even printing nothing to it fails."""
    for descriptor in (1, 2):
        try:
            os.write(descriptor, b"")
        except OSError:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), descriptor)
