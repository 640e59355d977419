"""The processes behind `--jobs`. Each gets a job on standard input, and stops once that is closed."""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import IO

from jstc_tui import wiring
from jstc_tui.domain.addresses import API_KEY_VARIABLE
from jstc_tui.domain.errors import Cancelled, JstcError, Stop
from jstc_tui.domain.key import take_api_key
from jstc_tui.domain.records import dumps
from jstc_tui.engine.jobs import Job, Report, work
from jstc_tui.engine.session import Session
from jstc_tui.home import Home
from jstc_tui.session.log import MemoryJournal

_POLL_SECONDS = 0.05
_PARTING_SECONDS = 10


@contextmanager
def workers(jobs: Sequence[Job], stop: Stop) -> Iterator[Iterator[Report]]:
    """Their reports as they come, until each has ended or failed."""
    inbox: queue.SimpleQueue[Report] = queue.SimpleQueue()
    with ExitStack() as stack:
        started = [stack.enter_context(closing(_Worker(job, inbox))) for job in jobs]

        def reports() -> Iterator[Report]:
            running = len(started)
            while running:
                for worker in started if stop() else ():
                    worker.dismissed.set()
                with suppress(queue.Empty):
                    report = inbox.get(timeout=_POLL_SECONDS)
                    running -= bool(report.ended or report.failure)
                    yield report

        try:
            yield reports()
        finally:
            for worker in started:
                worker.dismissed.set()


class _Worker:
    def __init__(self, job: Job, inbox: queue.SimpleQueue[Report]) -> None:
        self.dismissed, key = threading.Event(), take_api_key()
        try:
            self._process = subprocess.Popen(
                # -P keeps the current folder, which may be the project under test, out of the import path.
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "JSTC_WORKERS": str(job.settings.jobs), API_KEY_VARIABLE: key},
                process_group=0,  # Ctrl+C is for the parent to handle
            )
        except OSError as error:
            raise JstcError(f"Cannot start a job: {error.strerror}. Give a smaller --jobs.") from error
        threading.Thread(target=self._employ, args=(job,), daemon=True).start()
        threading.Thread(target=self._listen, args=(inbox,), daemon=True).start()

    def close(self) -> None:
        self.dismissed.set()
        self._process.wait()

    def _employ(self, job: Job) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            _send(job, pipe)
            self.dismissed.wait()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_PARTING_SECONDS)
        self._process.kill()

    def _listen(self, inbox: queue.SimpleQueue[Report]) -> None:
        assert self._process.stdout
        report = Report()
        with self._process.stdout as pipe:
            while not report.ended and not report.failure:
                try:
                    report = pickle.load(pipe)
                except (EOFError, pickle.UnpicklingError):
                    code = self._process.wait()
                    cause = f"it was killed by signal {-code}" if code < 0 else f"it exited with {code}"
                    report = Report(failure=cause)
                inbox.put(report)


def _send(message: Job | Report, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve(job: Job, out: IO[bytes]) -> None:
    journal = MemoryJournal()
    for event in job.history:
        journal.append(dumps(event))
    ports = wiring.open_ports(job.project, job.settings, Home.locate(), lambda _: None)
    with closing(Session(journal, job.settings, ports)) as session:

        def await_dismissal() -> None:
            os.read(0, 1)  # which also returns if the parent is killed
            session.machine.stop(for_good=True)

        threading.Thread(target=await_dismissal, daemon=True).start()
        work(session, job, lambda report: _send(report, out))


def _main() -> None:
    gc.set_threshold(50_000, 20, 1_000)  # as in the parent
    # Whatever a library prints must not land among the reports.
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError), os.fdopen(os.dup(1), "wb") as out:
        os.dup2(2, 1)
        try:
            _serve(pickle.load(sys.stdin.buffer), out)
        except Cancelled:
            _send(Report(ended="stopped"), out)
        except JstcError as error:
            _send(Report(failure=str(error)), out)


if __name__ == "__main__":
    _main()
