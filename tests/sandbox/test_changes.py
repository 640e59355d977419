"""Confined code changes nothing outside its scratch, though it owns what it aims at. All of that is made here."""

import json
import os
import resource
import socket
import stat
import subprocess
import sys

import pytest

ATTEMPTS = """
import ctypes, fcntl, json, os, resource, socket, struct, sys
def succeeds(statement):
    try:
        exec(statement)
    except OSError:
        return False
    return True
def c(function, *arguments):
    if getattr(ctypes.CDLL(None), function)(*arguments) < 0:
        raise OSError
print(json.dumps([statement for statement in sys.argv[1:] if succeeds(statement)]))
"""
METADATA = ("os.chmod({}, 0o600)", "os.chown({}, -1, os.getgid())", "os.utime({})", "os.utime({}, (1, 1))")
FS_IOC_SETFLAGS, NODUMP, PR_SET_NO_NEW_PRIVS = 0x40086602, 0x40, 38

# Binds a terminal of its own over /dev/null, so that a sandbox that fails changes nothing of the machine's.
WITH_A_SPARE_DEVICE = """
import os, subprocess, sys
from pathlib import Path
from jstc_tui.sandbox import Jail, Sandbox
level, project, scratch, *command = sys.argv[1:]
_, terminal = os.openpty()
subprocess.run(["mount", "--bind", os.ttyname(terminal), os.devnull], check=True)
before = os.fstat(terminal)
assert os.path.samestat(before, os.stat(os.devnull))
finished = Sandbox(level).run(command, Jail(Path(project), Path(scratch)), 60)
assert os.fstat(terminal).st_ctime_ns == before.st_ctime_ns
print(finished.stdout, finished.stderr)
"""


def succeeding(sandbox, jail, *statements):
    finished = sandbox.run([sys.executable, "-c", ATTEMPTS, *statements], jail, 60)
    assert finished.code == 0, finished
    return json.loads(finished.stdout)


def test_a_device_keeps_its_metadata_by_whatever_way_it_is_reached(confined, jail):
    (jail.project / ".env").write_text("hidden")
    ways = ("os.devnull", "os.open(os.devnull, os.O_WRONLY)", "0", "1", "2", "'/proc/self/fd/0'", "'.env'")
    command = [sys.executable, "-c", ATTEMPTS, *(change.format(way) for change in METADATA for way in ways)]
    private = ["unshare", "--map-root-user", "--mount", sys.executable, "-c", WITH_A_SPARE_DEVICE]
    done = subprocess.run([*private, confined.level, jail.project, jail.scratch, *command], capture_output=True)
    assert done.stdout.strip() == b"[]", done


def test_a_readable_file_keeps_its_metadata(confined, jail):
    file = jail.project / "source"
    file.write_text("kept")
    jail.make_scratch()
    (jail.scratch / "link").symlink_to(file)
    (jail.scratch / "folder").symlink_to(jail.project)
    before = file.stat().st_ctime_ns
    opened = "os.open('source', os.O_RDONLY)"
    paths = ("source", f"{jail.scratch}/link", f"{jail.scratch}/folder/source", os.path.relpath(file, jail.scratch))
    ways = (opened, f"'/proc/self/fd/%d' % {opened}", *map(repr, paths[:3]), repr(f"{jail.scratch}/{paths[3]}"))
    changes = [change.format(way) for change in (*METADATA, "os.setxattr({}, 'user.a', b'1')") for way in ways]
    changes += [
        f"fcntl.ioctl({opened}, {FS_IOC_SETFLAGS}, struct.pack('l', {NODUMP}))",
        "os.open('source', os.O_TRUNC)",
    ]
    assert succeeding(confined, jail, *changes) == []
    assert file.stat().st_ctime_ns == before


def test_metadata_can_be_changed_in_scratch(confined, jail):
    jail.make_scratch()
    folder = jail.scratch / "tmp"
    for name in ("named", "opened", "linked", "relative"):
        (folder / name).touch()
    (folder / "link").symlink_to("linked")
    (folder / "outward").symlink_to(jail.project)
    ways = (repr(f"{folder}/named"), f"os.open('{folder}/opened', os.O_RDONLY)", repr(f"{folder}/link"), "'relative'")
    changes = [f"os.chdir('{folder}')", *(change.format(way) for way in ways for change in METADATA)]
    changes.append("os.utime('outward', (2, 2), follow_symlinks=False)")
    assert succeeding(confined, jail, *changes, "os.chmod('missing', 0)", "os.chown('named', 12345, -1)") == changes
    for name in ("named", "opened", "linked", "relative"):
        assert (stat.S_IMODE((folder / name).stat().st_mode), (folder / name).stat().st_mtime) == (0o600, 1)
    assert (folder / "outward").lstat().st_mtime == 2 != jail.project.stat().st_mtime


def test_a_pipe_or_socket_in_the_project_leads_nowhere(confined, jail, monkeypatch):
    monkeypatch.chdir(jail.project)
    os.mkfifo("pipe")
    with open("pipe", "r+b", buffering=0) as pipe, socket.socket(socket.AF_UNIX) as server:
        pipe.write(b"waiting")
        server.bind("stream")
        server.listen()
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver:
            receiver.bind("datagrams")
            assert not succeeding(
                confined,
                jail,
                "os.read(os.open('pipe', os.O_RDONLY), 1)",
                "os.write(os.open('pipe', os.O_WRONLY), b'x')",
                "socket.socket(socket.AF_UNIX).connect('stream')",
                "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'datagrams')",
            )
        assert pipe.read(100) == b"waiting"


def test_proc_is_read_only(confined, jail):
    attempts = ("open('/proc/self/comm').read()", "open('/proc/self/comm', 'w')")
    assert succeeding(confined, jail, *attempts) == [attempts[0]]


def test_another_process_keeps_its_priority_limits_and_cores(confined, jail):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        changes = (
            "os.setpriority(os.PRIO_PROCESS, {}, 19)",
            "resource.prlimit({}, resource.RLIMIT_NOFILE, (99, 99))",
            "os.sched_setaffinity({0}, [min(os.sched_getaffinity(0))])",
            "os.sched_setscheduler({}, os.SCHED_BATCH, os.sched_param(0))",
        )
        own = [change.format(0) for change in changes]
        assert succeeding(confined, jail, *(change.format(other.pid) for change in changes), *own) == own
        assert resource.prlimit(other.pid, resource.RLIMIT_NOFILE) == resource.getrlimit(resource.RLIMIT_NOFILE)


@pytest.mark.parametrize("option", [("--shmem", "64"), ("--queue",), ("--semaphore", "1")])
def test_a_system_v_object_cannot_be_removed(confined, jail, option):
    id = subprocess.run(["ipcmk", *option], capture_output=True, text=True, check=True).stdout.split()[-1]
    removal = ["ipcrm", f"{option[0]}-id", id]
    try:
        assert confined.run(removal, jail, 60).code == 1
    finally:
        assert subprocess.run(removal).returncode == 0


def test_it_inherits_only_pipes_of_its_own(confined, jail, tmp_path):
    with open(tmp_path / "log", "w") as log:
        os.set_inheritable(log.fileno(), True)
        listing = confined.run(["sh", "-c", "readlink /proc/$$/fd/*"], jail, 60).stdout
    assert [line.partition(":")[0] for line in listing.split()] == ["pipe"] * 3


def test_the_filter_stands_in_for_an_old_landlock_and_for_a_listener_that_is_taken(tmp_path):
    (tmp_path / "file").write_text("kept")
    twice = f"from jstc_tui.sandbox.warden import kernel, seccomp; kernel.prctl({PR_SET_NO_NEW_PRIVS}, 1)\n"
    twice += "assert [len(seccomp.restrict(seccomp.for_landlock(1))) for _ in range(2)] == [1, 0]"
    refused = (
        "os.truncate('file', 0)",
        "os.open('file', os.O_TRUNC)",
        "os.chmod('file', 0)",
        "os.kill(os.getpid(), 0)",
    )
    command = [sys.executable, "-c", twice + ATTEMPTS, *refused, "open('new', 'w')"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert json.loads(done.stdout or "null") == ["open('new', 'w')"], done
