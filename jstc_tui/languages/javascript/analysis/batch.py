"""Scans many files, on several cores where that repays starting more interpreters."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import msgspec

from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.languages.javascript.analysis.parsed import ParsedFile
from jstc_tui.languages.javascript.analysis.scanning import scan
from jstc_tui.languages.javascript.caching import collector_paused

BYTES_PER_PROCESS = 400_000
_MAX_PROCESSES = 6
_POLL_SECONDS = 0.02


def scan_all(contents: dict[str, bytes], stop: Stop) -> dict[str, ParsedFile]:
    worthwhile = sum(map(len, contents.values())) // BYTES_PER_PROCESS
    count = max(min(worthwhile, os.cpu_count() or 1, _MAX_PROCESSES), 1)
    by_size = sorted(contents, key=lambda path: -len(contents[path]))
    shares = [{path: contents[path] for path in by_size[start::count]} for start in range(count)]
    with ExitStack() as children:
        collectors = [children.enter_context(_child(share, stop)) for share in shares[1:]]
        parsed = _scan_here(shares[0], stop)
        for collect in collectors:
            parsed |= collect()
    return parsed


def _scan_here(contents: dict[str, bytes], stop: Stop) -> dict[str, ParsedFile]:
    parsed = {}
    for path, content in contents.items():
        if stop():
            raise Cancelled
        parsed[path] = scan(path, content)
    return parsed


@contextmanager
def _child(contents: dict[str, bytes], stop: Stop) -> Iterator[Callable[[], dict[str, ParsedFile]]]:
    """Not multiprocessing: a fork would hold the sandbox's lifelines open, and a spawn reruns the main script."""
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as reply:
        request.write(msgspec.msgpack.encode(contents))
        request.seek(0)
        # With -P, nothing is imported from the working folder, which may be the project under test.
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=request, stdout=reply, stderr=subprocess.DEVNULL)

        def collect() -> dict[str, ParsedFile]:
            while process.poll() is None:
                if stop():
                    raise Cancelled
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            if process.returncode != 0:
                return _scan_here(contents, stop)
            reply.seek(0)
            return msgspec.msgpack.decode(reply.read(), type=dict[str, ParsedFile])

        try:
            yield collect
        finally:
            process.kill()
            process.wait()


@collector_paused()
def _serve() -> None:
    contents = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=dict[str, bytes])
    sys.stdout.buffer.write(msgspec.msgpack.encode(_scan_here(contents, lambda: False)))


if __name__ == "__main__":
    _serve()
