import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from jstc_tui.domain.errors import Cancelled
from jstc_tui.sandbox import Sandbox, WorkerLost

PATIENCE = 120
# Replies to each line with its value, as JavaScript.
EVALUATOR = """
const reply = (text) => fs.writeFileSync(+process.env.JSTC_OUT, `${text}\\n`);
const input = fs.createReadStream(null, { fd: +process.env.JSTC_IN });
readline.createInterface({ input }).on('line', (line) => reply(eval(line)));
"""


@pytest.fixture
def worker(confined, jail):
    with closing(confined.start(["node", "-e", EVALUATOR], replace(jail, memory_mb=300))) as worker:
        yield worker


def ask(worker, source, timeout=PATIENCE):
    worker.send(source.encode())
    return worker.receive(timeout).decode()


def test_printing_does_not_disturb_replies(worker):
    assert [ask(worker, f"console.log('x'.repeat(3e5)), console.error(1), {n}") for n in range(3)] == ["0", "1", "2"]


def test_large_lines_sent_ahead_do_not_deadlock(worker):
    texts = [letter * 3_000_000 for letter in (b"a", b"b", b"c")]
    for text in texts:
        worker.send(b"'%s'\n" % text)
    assert [worker.receive(PATIENCE) for _ in texts] == texts


def test_last_lines_arrive_before_the_loss_is_reported(worker):
    assert ask(worker, "reply('last'), console.error('dying words'), process.kill(process.pid, 9)") == "last"
    for _ in range(2):
        with pytest.raises(WorkerLost) as lost:
            ask(worker, "1")
        assert (lost.value.ended, lost.value.output_tail) == ("exited", "dying words\n")


@pytest.mark.parametrize(
    ("source", "timeout", "ended"),
    [
        ("for (;;);", 0.3, "timeout"),
        ("globalThis.kept = Buffer.alloc(400e6, 1); for (;;);", PATIENCE, "memory"),
        ("for (;;) fs.writeSync(1, 'x'.repeat(1e5))", PATIENCE, "output"),
        ("for (;;) fs.writeSync(+process.env.JSTC_OUT, 'x'.repeat(1e5))", PATIENCE, "output"),
    ],
)
def test_a_limit_ends_the_worker(worker, survivors, source, timeout, ended):
    with pytest.raises(WorkerLost) as lost:
        ask(worker, source, timeout)
    assert lost.value.ended == ended
    assert len(lost.value.output_tail) < 10_000
    assert survivors() == []


def test_cancelling_ends_the_worker(worker, survivors):
    with pytest.raises(Cancelled):
        worker.receive(PATIENCE, lambda: True)
    assert survivors() == []


def test_a_worker_outlives_the_thread_that_started_it(confined, jail):
    def start():
        worker = confined.start(["node", "-e", EVALUATOR], jail)
        ask(worker, "1")
        return worker

    with ThreadPoolExecutor(1) as pool:
        started = pool.submit(start)
    with closing(started.result()) as worker:
        assert ask(worker, "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200)") == "timed-out"


def test_another_thread_may_close_a_waiting_worker(worker, survivors):
    ask(worker, "1")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(ask, worker, "for (;;);")
        worker.close()
        assert waiting.exception().ended == "exited"
    assert survivors() == []


def test_closing_at_once_leaks_no_process_or_descriptor(jail, survivors):
    sandbox = Sandbox.detect()
    before = set(os.listdir("/proc/self/fd"))
    workers = [sandbox.start(["sleep", "300"], jail) for _ in range(3)]
    for worker in workers:
        worker.close()
    assert len(os.listdir("/proc/self/fd")) <= len(before)
    assert survivors() == []
