"""Requests that run beside the steps. The model's replies wait for events of the run, never for time."""

import threading
from contextlib import closing

import pytest

from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import Cancelled, ModelError
from jstc_tui.domain.records import dumps
from jstc_tui.domain.settings import Settings
from jstc_tui.engine import policy
from jstc_tui.engine.budget import Budget
from jstc_tui.session.log import Log, MemoryJournal
from jstc_tui.session.pairs import pairs
from tests.support import PASSWORD, ScriptedModel, string_call

UNLOCK = "index.js:unlock"


class HeldModel(ScriptedModel):
    """Replies once it is released, and heeds a cancellation meanwhile."""

    def __init__(self, *replies):
        super().__init__(*replies or [lambda request: string_call(request, PASSWORD)])
        self.released = threading.Event()

    def complete(self, request, on_text=None, cancelled=None):
        while not self.released.wait(0.005):
            if cancelled():
                raise Cancelled
        return super().complete(request, on_text, cancelled)


def on(session, kind, react):
    session.subscribe(lambda event: isinstance(event, kind) and react())


def release_when_awaited(session, model):
    on(session, ev.Sent, model.released.clear)
    on(session, ev.StepStarted, lambda: session.state.steps[-1].step.task == "reply" and model.released.set())


def has_model_thread():
    return any(thread.name.startswith("model") for thread in threading.enumerate())


def has_password(session):
    return any(PASSWORD in entry.code for entry in session.state.tests.values())


def test_search_goes_on_until_the_reply_is_taken_up(start, home):
    session = start(model := HeldModel())
    release_when_awaited(session, model)
    assert session.machine.run() == "dry"

    reply = next(record for record in session.state.steps if record.step.task == "reply")
    between = session.state.steps[reply.attempt.number : reply.number - 1]
    assert "search" in {record.step.strategy for record in between}
    assert has_password(session) and not has_model_thread()
    assert PASSWORD in pairs([session.state])[0]["test"]
    with closing(wiring.follow_session(session.id, home)) as follower:
        assert follower.state.steps == session.state.steps


def test_a_reply_that_has_come_is_taken_up_next(start):
    session = start(ScriptedModel("1)"))
    on(session, ev.Sent, lambda: session.machine.models.sent.reply.result())
    session.machine.run()
    reply = next(record for record in session.state.steps if record.step.task == "reply")
    assert reply.number == reply.attempt.number + 1


def test_with_steps_a_slow_model_and_a_fast_one_give_the_same_run(start, monkeypatch):
    monkeypatch.setattr(policy, "REQUEST_EFFORT", 100)

    def journal(is_slow):
        session = start(model := HeldModel(), steps=21, seed=3, fresh=True)
        if is_slow:
            release_when_awaited(session, model)
        else:
            model.released.set()
            on(session, ev.Sent, lambda: session.machine.models.sent.reply.result())
        session.machine.run()
        assert has_password(session) and any(isinstance(event, ev.ReplyDue) for event in session.events)
        return [(record.step, record.events, record.end.effort) for record in session.state.steps]

    assert journal(is_slow=True) == journal(is_slow=False)


@pytest.mark.parametrize("ending", ["stopped", "deadline"])
def test_the_end_of_a_run_cancels_the_request_and_the_next_run_asks_again(start, ending):
    session, now = start(model := HeldModel()), [0]
    end = session.machine.stop if ending == "stopped" else lambda: now.append(100)
    on(session, ev.Sent, lambda: model.released.is_set() or end())
    assert session.machine.run(budget=Budget(100, 0, lambda: now[-1])) == ending
    assert session.state.tests and not session.state.awaited and not has_model_thread()
    assert session.state.work[UNLOCK].last_request is None

    model.released.set()
    assert session.machine.run() == "dry" and has_password(session)


def test_another_thread_sees_the_request_and_closes_the_session(start):
    session, waiting, endings = start(HeldModel(), without=("search",)), threading.Event(), []
    on(session, ev.StepStarted, lambda: session.state.steps[-1].step.task == "reply" and waiting.set())
    worker = threading.Thread(target=lambda: endings.append(session.machine.run()))
    worker.start()
    assert waiting.wait(60)
    with session.lock:
        assert session.machine.asking.prompts and session.state.tests
    session.steering.note(UNLOCK, "slow")
    session.machine.close()
    worker.join()
    assert endings == ["stopped"] and session.state.steps[-1].end.stopped and not has_model_thread()


def test_a_journal_that_a_kill_cuts_in_mid_request_resumes_without_it(start):
    session = start(HeldModel())
    on(session, ev.Sent, session.machine.stop)
    session.machine.run()
    sent = next(position for position, event in enumerate(session.events) if isinstance(event, ev.Sent))
    for end in (sent, sent + 1, sent + 2):
        journal = MemoryJournal()
        for event in (*session.events[:end], session.events[0]):
            journal.append(dumps(event))
        state = Log(journal).state
        assert not (state.awaited or state.attempt or state.work[UNLOCK].last_request)
        assert state.tests.keys() == session.state.tests.keys()


def test_after_a_step_back_into_a_request_a_step_by_hand_brings_its_own_reply(start):
    session = start(model := HeldModel())
    release_when_awaited(session, model)
    session.machine.run()
    session.history.step_back(next(record.number for record in session.state.steps if record.step.task == "reply"))
    assert session.state.awaited and not has_password(session)

    while not (record := session.machine.step()).step.asks_model:
        assert not session.state.awaited
    assert record.step.stage == "generate" and record.attempt.prompts and record.attempt.replies


def test_a_repair_runs_beside_search_too(start):
    model = HeldModel("  nothing(((", f"  assert.strictEqual(unlock('{PASSWORD}'), 'open');\n}});")
    session = start(model, form="test")
    release_when_awaited(session, model)
    session.machine.run()
    replies = [record for record in session.state.steps if record.step.task == "reply"]
    assert [record.step.stage for record in replies[:2]] == ["generate", "refine"]
    assert replies[0].attempt is replies[1].attempt and has_password(session)


def test_an_error_is_reported_by_the_step_that_takes_the_reply_up(start):
    session = start(ScriptedModel(ModelError("out of memory")))
    assert session.machine.run() == "dry"
    assert "did not answer: out of memory" in session.state.notices[0].text
    assert {record.step.task for record in session.state.steps if record.end.error} == {"reply"}


def test_the_real_model_replies_beside_search(project, home):
    with closing(wiring.open_session(project, Settings(model="smollm2-360m", fresh=True), home=home)) as session:
        on(session, ev.Replied, session.machine.stop)
        session.machine.run()
        reply = session.state.steps[-1]
        assert reply.step.task == "reply" and reply.number > reply.attempt.number + 1
        assert any(reply.attempt.replies[0]) and session.state.usage.completion_tokens
