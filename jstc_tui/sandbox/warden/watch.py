"""Starts the command, and watches over it."""

import _socket
import os
import resource
import select
import signal
import sys
import time

from . import landlock, metadata, seccomp
from .kernel import prctl

MAX_PROCESSES = 64
MAX_SCRATCH_FILES = 100_000
_SPARE_TASKS = 4096  # processes and threads that a burst can start before it is noticed
_TICK_SECONDS = 0.05
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_BLOCK = 512
_HANDOVER_BYTES = _socket.CMSG_LEN(4)  # one descriptor


def _lower(kind: int, limit: int) -> None:
    limit = min([limit, *(old for old in resource.getrlimit(kind) if old != resource.RLIM_INFINITY)])
    resource.setrlimit(kind, (limit, limit))


def _tasks() -> int:
    """At least as many as this user runs, since RLIMIT_NPROC counts them all."""
    try:
        with open("/proc/loadavg", "rb") as file:
            return int(file.read().split()[3].partition(b"/")[2])
    except OSError:
        return 0


class Descendants:
    """Finds this process's descendants in /proc. Every other process is read once only."""

    def __init__(self) -> None:
        self._strangers: set[int] = set()

    def resident_bytes(self) -> dict[int, int]:
        if sys.platform != "linux":
            return {}
        pids = {int(name) for name in os.listdir("/proc") if name.isdigit()}
        self._strangers &= pids
        children: dict[int, list[int]] = {}
        pages = {}
        for pid in pids - self._strangers:
            try:
                with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
                    fields = file.read().rpartition(b")")[2].split()
                children.setdefault(int(fields[1]), []).append(pid)
                pages[pid] = int(fields[21])
            except (OSError, IndexError):
                continue  # it has just ended
        ours = _below([os.getpid()], children)
        # A process whose parent ended during the scan is in neither group, and is read again next time.
        self._strangers.update(set(_below([0, *self._strangers], children)) - set(ours))
        return {pid: pages[pid] * resource.getpagesize() for pid in ours}


def _below(roots: list[int], children: dict[int, list[int]]) -> list[int]:
    found = list(roots)
    for pid in found:
        found += children.pop(pid, [])
    return found[len(roots) :]


def overflows(scratch: str, limit: int) -> bool:
    size = count = 0
    folders = [scratch]
    while folders:
        try:
            for entry in os.scandir(folders.pop()):
                size += entry.stat(follow_symlinks=False).st_blocks * _BLOCK
                count += 1
                if size > limit or count > MAX_SCRATCH_FILES:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except OSError:
            continue  # removed while we looked
    return False


def _confine(level: str, rules: list[str]) -> list[int]:
    """Confines this process as far as the command does not do so itself. Returns the filter's listener, if any."""
    if level not in ("bubblewrap", "landlock"):
        return []
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    if level == "bubblewrap":
        return seccomp.restrict(seccomp.for_bubblewrap())
    landlock.restrict(rules)
    return seccomp.restrict(seccomp.for_landlock(landlock.version()))


class Warden:
    def __init__(
        self, command: list[str], confinement: list[str], memory: int, scratch: str, scratch_size: int
    ) -> None:
        self._memory, self._scratch, self._scratch_size = memory, scratch, scratch_size
        self._descendants = Descendants()
        self.code: int | None = None
        ours, theirs = _socket.socketpair()  # `socket` takes longer to import than all of this
        self._child = os.fork()
        if self._child == 0:
            self._become(command, confinement, theirs)
        theirs.close()
        self._listeners = [int.from_bytes(data, sys.byteorder) for _, _, data in ours.recvmsg(1, _HANDOVER_BYTES)[1]]
        ours.close()

    def _become(self, command: list[str], confinement: list[str], warden: _socket.socket) -> None:
        try:
            os.setsid()
            if sys.platform == "linux":
                prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # in case the warden itself is killed
            for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would pass that on
                signal.signal(number, signal.SIG_DFL)
            _lower(resource.RLIMIT_CORE, 0)
            # The kernel holds these between two looks.
            _lower(resource.RLIMIT_NPROC, _tasks() + _SPARE_TASKS)
            _lower(resource.RLIMIT_FSIZE, 2 * self._scratch_size)
            for listener in _confine(confinement[0], confinement[1:]):
                warden.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, listener.to_bytes(4, sys.byteorder))])
            os.execv(command[0], command)
        except OSError as error:
            os.write(2, f"Cannot run {command[0]}: {error.strerror}\n".encode(errors="replace"))
        finally:
            os._exit(127)

    def watch(self, lifeline: int, wakeup: int) -> str:
        """Returns why the command must end."""
        poller = select.poll()
        for descriptor in (lifeline, wakeup, *self._listeners):
            poller.register(descriptor, select.POLLIN)
        next_look = next_measure = 0.0
        while self._reap() and self.code is None:
            ready = dict(poller.poll(_TICK_SECONDS * 1000))
            if lifeline in ready or (wakeup in ready and set(os.read(wakeup, 4096)) != {signal.SIGCHLD}):
                break
            for listener in self._listeners:
                if ready.get(listener, 0) & select.POLLIN:
                    metadata.serve(listener, self._scratch)
            if ready and time.monotonic() < next_look:
                continue
            next_look = time.monotonic() + _TICK_SECONDS
            resident = self._descendants.resident_bytes()
            if len(resident) > MAX_PROCESSES:
                return "processes"
            if sum(resident.values()) > self._memory:
                return "memory"
            if (start := time.monotonic()) > next_measure:
                if overflows(self._scratch, self._scratch_size):
                    return "output"
                next_measure = start + 50 * (time.monotonic() - start)  # 2% of a core, however many files
        return "exited"

    def kill_all(self) -> None:
        # The group first: that is atomic, so forking cannot outrun it. Then whatever left the group.
        victims = [-self._child] + ([self._child] if self.code is None else [])
        while True:
            for victim in victims:
                try:
                    os.kill(victim, signal.SIGKILL)
                except OSError:
                    continue  # already gone
            if not self._reap():
                return
            time.sleep(0.001)
            victims = list(self._descendants.resident_bytes())

    def _reap(self) -> bool:
        """Collects the dead. Returns whether any process is left."""
        try:
            while (dead := os.waitpid(-1, os.WNOHANG))[0]:
                if dead[0] == self._child:
                    code = os.waitstatus_to_exitcode(dead[1])
                    self.code = code if code >= 0 else 128 - code
        except ChildProcessError:
            return False
        return True


def main(arguments: list[str]) -> None:
    """LIFELINE_FD VERDICT_FD MEMORY_MB SCRATCH_MB SCRATCH LEVEL RULE... -- COMMAND..."""
    split = arguments.index("--")
    lifeline, verdict, memory_mb, scratch_mb = map(int, arguments[:4])
    for descriptor in (lifeline, verdict):
        os.set_inheritable(descriptor, False)
    if sys.platform == "linux":
        prctl(_PR_SET_CHILD_SUBREAPER, 1)  # orphans stay our descendants
    wakeup, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    warden = Warden(arguments[split + 1 :], arguments[5:split], memory_mb << 20, arguments[4], scratch_mb << 20)
    try:
        ended = warden.watch(lifeline, wakeup)
    finally:
        warden.kill_all()
    os.write(verdict, f"{ended} {warden.code}".encode())
