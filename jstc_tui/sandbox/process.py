"""Talks to a command that runs under the warden, and enforces the limits on time and output."""

import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import Literal, cast

from jstc_tui.domain.errors import Cancelled, JstcError
from jstc_tui.sandbox.jail import Jail

Ended = Literal["exited", "timeout", "memory", "output", "processes"]

MAX_OUTPUT = 32 << 20  # printed by one command, or by a worker for one reply
MAX_LINE = 64 << 20
_TAIL = 8 << 10
_CHUNK = 64 << 10
_CANCEL_SECONDS = 0.05
_KILLED = 137
_NO_LIMIT_MB = 1 << 24
# It sees neither the project nor site-packages.
_START_WARDEN = "import sys; sys.path.append(sys.argv[1]); from warden.watch import main; main(sys.argv[2:])"
_WARDEN = (sys.executable, "-I", "-S", "-c", _START_WARDEN, str(Path(__file__).parent))


@dataclass(frozen=True)
class Finished:
    code: int  # 128 + N after signal N
    stdout: str
    stderr: str
    ended: Ended


class WorkerLost(Exception):
    """The worker and all its processes are gone."""

    def __init__(self, ended: Ended, output_tail: str) -> None:
        super().__init__(ended, output_tail)
        self.ended = ended
        self.output_tail = output_tail


@dataclass(frozen=True)
class Launch:
    command: list[str]
    env: dict[str, str]
    jail: Jail
    confinement: Sequence[str] = ("none",)  # for the warden to apply: the level, then Landlock's rules


def _pipe() -> tuple[FileIO, FileIO]:
    reader, writer = os.pipe()
    return FileIO(reader, "r"), FileIO(writer, "w")


class _Tree:
    """A command and its descendants. They live while this process holds the lifeline open, however it dies."""

    def __init__(self, launch: Launch, pipes: dict[str, FileIO]) -> None:
        lifeline, self._lifeline = _pipe()
        self.verdict, verdict = _pipe()
        stdin, no_input = _pipe()  # of its own, where /dev/null would be the machine's
        no_input.close()
        self.stdout, stdout = _pipe()
        self.stderr, stderr = _pipe()
        jail = launch.jail
        settings = (lifeline.fileno(), verdict.fileno(), jail.memory_mb, jail.scratch_mb, jail.scratch.absolute())
        passed = (lifeline, verdict, *pipes.values())
        try:
            self._warden = subprocess.Popen(
                [*_WARDEN, *map(str, settings), *launch.confinement, "--", *launch.command],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=jail.project,
                env=launch.env | {name: str(pipe.fileno()) for name, pipe in pipes.items()},
                pass_fds=[pipe.fileno() for pipe in passed],
                start_new_session=True,  # out of reach of Ctrl+C and of the terminal
            )
        except OSError as error:
            self.close()
            raise JstcError(f"Cannot start a process in {jail.project}: {error.strerror}.") from error
        finally:
            for pipe in (*passed, stdin, stdout, stderr):
                pipe.close()
        for pipe in (self.stdout, self.stderr):
            os.set_blocking(pipe.fileno(), False)

    def end(self) -> tuple[Ended, int]:
        """Returns once every process is gone, with the limit that the warden enforced, if any, and the exit code."""
        self._warden.terminate()
        self._warden.wait()
        ended, code = self.verdict.readall().decode().split() or ("exited", str(_KILLED))
        return cast(Ended, ended), int(code)

    def close(self) -> None:
        for pipe in (self._lifeline, self.verdict, self.stdout, self.stderr):
            pipe.close()


def _watch(*pipes: FileIO) -> "select.poll":
    poller = select.poll()
    for pipe in pipes:
        poller.register(pipe, select.POLLIN)
    return poller


def _ready(poller: "select.poll", deadline: float) -> list[int]:
    wait = min(max(deadline - time.monotonic(), 0), _CANCEL_SECONDS)
    return [descriptor for descriptor, _ in poller.poll(wait * 1000)]


def _read(descriptor: int, poller: "select.poll") -> bytes:
    chunk = os.read(descriptor, _CHUNK)
    if not chunk:
        poller.unregister(descriptor)
    return chunk


def _text(output: bytes | bytearray) -> str:
    return output.decode(errors="replace")


def run_to_end(launch: Launch, timeout: float, cancelled: Callable[[], bool] | None) -> Finished:
    tree = _Tree(launch, {})
    deadline = time.monotonic() + timeout
    poller = _watch(tree.stdout, tree.stderr, tree.verdict)
    stdout, stderr = bytearray(), bytearray()
    outputs = {tree.stdout.fileno(): stdout, tree.stderr.fileno(): stderr}
    exceeded: Ended | None = None
    try:
        while exceeded is None and tree.verdict.fileno() not in (ready := _ready(poller, deadline)):
            for descriptor in ready:
                outputs[descriptor] += _read(descriptor, poller)
            if cancelled and cancelled():
                raise Cancelled
            if len(stdout) + len(stderr) > MAX_OUTPUT:
                exceeded = "output"
            elif time.monotonic() > deadline:
                exceeded = "timeout"
    finally:
        ended, code = tree.end()
        stdout += tree.stdout.read() or b""
        stderr += tree.stderr.read() or b""
        tree.close()
    return Finished(code, _text(stdout), _text(stderr), exceeded or ended)


def run_unconfined(command: list[str], folder: Path, environment: dict[str, str], timeout: float) -> Finished:
    """For a build that the user has allowed. The warden only sees to it that none of its processes outlives jstc."""
    jail = Jail(folder, Path(os.devnull), memory_mb=_NO_LIMIT_MB, scratch_mb=_NO_LIMIT_MB)
    return run_to_end(Launch(command, environment, jail), timeout, None)


class Worker:
    """A long-lived command that reads lines from descriptor $JSTC_IN and writes lines to $JSTC_OUT.

    One thread at a time sends and receives. Any thread may close.
    """

    def __init__(self, launch: Launch) -> None:
        requests, self._requests = _pipe()
        self._replies, replies = _pipe()
        self._tree = _Tree(launch, {"JSTC_IN": requests, "JSTC_OUT": replies})
        for pipe in (self._requests, self._replies):
            os.set_blocking(pipe.fileno(), False)
        self._poller = _watch(self._replies, self._tree.stdout, self._tree.stderr, self._tree.verdict)
        self._unsent = bytearray()
        self._unread = bytearray()
        self._tail = b""
        self._ended: Ended | None = None
        self._closing = False
        self._lock = threading.RLock()

    def send(self, line: bytes) -> None:
        """Never blocks or fails: `receive` sends what did not fit in the pipe, and reports a dead worker."""
        with self._lock:
            if self._ended is None:
                self._unsent += line if line.endswith(b"\n") else line + b"\n"
                self._poller.register(self._requests, select.POLLOUT)
                self._flush()

    def receive(self, timeout: float, cancelled: Callable[[], bool] | None = None) -> bytes:
        """The next line, without its newline. WorkerLost and Cancelled both leave the worker closed."""
        deadline = time.monotonic() + timeout
        printed = searched = 0
        with self._lock:
            while (end := self._unread.find(b"\n", searched)) < 0:
                if self._ended is not None:
                    raise WorkerLost(self._ended, _text(self._tail))
                if cancelled and cancelled():
                    self._end()
                    raise Cancelled
                searched = len(self._unread)
                printed += self._exchange(deadline)
                if printed > MAX_OUTPUT or len(self._unread) > MAX_LINE:
                    self._unread.clear()
                    self._end("output")
                elif self._closing:
                    self._end()
                elif time.monotonic() > deadline and self._unread.find(b"\n", searched) < 0:
                    self._end("timeout")
            line = bytes(self._unread[:end])
            del self._unread[: end + 1]
            return line

    def close(self) -> None:
        self._closing = True  # makes a `receive` in another thread let go of the lock
        with self._lock:
            self._end()

    def _exchange(self, deadline: float) -> int:
        """Moves what is ready in either direction. Returns how many bytes the worker printed."""
        ready = _ready(self._poller, deadline)
        if self._tree.verdict.fileno() in ready:
            self._end()
            return 0
        printed = 0
        for descriptor in ready:
            if descriptor == self._replies.fileno():
                self._unread += _read(descriptor, self._poller)
            elif descriptor == self._requests.fileno():
                self._flush()
            else:
                chunk = _read(descriptor, self._poller)
                self._tail = (self._tail + chunk)[-_TAIL:]
                printed += len(chunk)
        return printed

    def _flush(self) -> None:
        try:
            with suppress(BlockingIOError):
                del self._unsent[: os.write(self._requests.fileno(), self._unsent)]
        except BrokenPipeError:
            self._unsent.clear()
        if not self._unsent:
            self._poller.unregister(self._requests)

    def _end(self, exceeded: Ended | None = None) -> None:
        if self._ended is not None:
            return
        ended, _ = self._tree.end()
        self._ended = exceeded or ended
        if exceeded is None:  # a worker's last lines still count
            self._unread += self._replies.read() or b""
        for pipe in (self._tree.stdout, self._tree.stderr):
            self._tail = (self._tail + (pipe.read() or b""))[-_TAIL:]
        self._tree.close()
        self._requests.close()
        self._replies.close()
