from dataclasses import replace
from types import SimpleNamespace

import pytest

from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError, ModelError
from jstc_tui.engine.budget import Budget
from jstc_tui.session.summary import summary
from tests.support import PASSWORD, ScriptedModel, string_call

UNLOCK = "index.js:unlock"
SIMPLE = {"without": ("search",)}


def attempt(session, strategy, function=UNLOCK):
    session.machine.prepare()
    session.steering.ask(function, strategy)
    while session.state.requests or session.state.attempt:
        session.machine.step()
    assert not session.state.notices
    return session.state.work[function].attempts[-1]


def codes(session):
    return [entry.code for entry in session.state.tests.values() if entry.passing]


def test_steps_take_the_whole_road_and_pause_where_asked(start, home):
    session = start(ScriptedModel(lambda request: string_call(request, PASSWORD)))
    assert not session.machine.indexed and not session.state.steps
    follower = wiring.follow_session(session.id, home)
    streamed = []
    session.subscribe(lambda event: isinstance(event, ev.Streamed) and streamed.append(event.text))
    session.machine.prepare()
    session.steering.focus(session.find("unlock"))

    assert session.machine.run(until="generate") == "arrived"
    prompt = session.steering.context(UNLOCK).prompt
    session.steering.set_breakpoint(ev.Breakpoint("stage", "keep"))
    assert session.machine.run() == "breakpoint" and not session.state.tests
    kept = session.machine.step()

    stages = [record.step.stage for record in session.state.steps if record.step.stage != "index"]
    assert stages == ["context", "plan", "generate", "validate", "execute", "keep"]
    assert kept.attempt.prompts == [prompt] and PASSWORD in "".join(streamed)
    assert "'open'" in codes(session)[0]

    follower.refresh()
    assert summary(follower) == summary(session)
    with pytest.raises(JstcError, match="read-only"):
        follower.machine.step()

    session.history.step_back()
    assert not session.state.tests and session.machine.next_step() == kept.step
    assert isinstance(session.authoring.undo(), ev.Rewound) and len(codes(session)) == 1
    follower.refresh()
    assert summary(follower) == summary(session)


def test_a_rerun_with_a_hint_is_compared_with_the_first_attempt(start):
    model = ScriptedModel(lambda request: string_call(request, PASSWORD if "Ali Baba" in request.user else "please"))
    session = start(model, **SIMPLE)
    first = attempt(session, "model call")
    session.steering.add_fact(UNLOCK, "Ali Baba knows the word")

    old, new = session.history.rerun(first.number)

    assert old is first and session.state.comparison(UNLOCK) == (old, new)
    assert "Ali Baba" in new.prompts[0] and "Ali Baba" not in old.prompts[0]
    assert model.requests[0].seed == model.requests[1].seed
    assert len(codes(session)) == 1 and PASSWORD in codes(session)[0]


def test_the_prompt_follows_every_edit_of_the_context(start):
    model = ScriptedModel("50)")
    session, grade = start(model, **SIMPLE), "index.js:grade"
    session.machine.gather(grade)
    typed = next(use.fact for use in session.steering.context(grade).facts if use.fact.kind == "type")
    assert "{number} score" in session.steering.context(grade).prompt

    session.steering.correct_type(grade, "score", "bigint")
    assert "{bigint} score" in session.steering.context(grade).prompt
    session.authoring.undo()
    session.steering.set_fact(grade, typed.id, "off")
    assert "{number} score" not in session.steering.context(grade).prompt
    session.steering.set_fact(grade, typed.id, "auto")
    session.steering.switch_agent("semantic", False)
    assert not any(use.used for use in session.steering.context(grade).facts if use.fact.agent == "semantic")

    with pytest.raises(JstcError, match="no message"):
        session.steering.edit_prompt(grade, " ")
    session.steering.edit_prompt(grade, "Give a low score.")
    attempt(session, "model call", grade)
    assert model.requests[0].user == "Give a low score."


def test_failures_are_repaired_within_a_limit_and_stay_on_record(start):
    wrong = "  assert.strictEqual(unlock('a'), 'ajar');\n});"
    model = ScriptedModel("  nothing(((", f"  assert.strictEqual(unlock('{PASSWORD}'), 'open');\n}});", wrong, "(((")
    session = start(model, **SIMPLE)

    mended = attempt(session, "model test")
    assert mended.retries == 1 and [c.status for c in mended.candidates] == ["invalid", "kept"]
    assert len(session.state.mended) == 1

    failed = attempt(session, "model test")
    assert [c.status for c in failed.candidates] == ["failed", "kept"]
    assert "ajar" in failed.candidates[0].text and "'shut'" in codes(session)[1]
    assert not session.state.raised_suspects()
    session.authoring.report_bug(failed.number, 0)
    assert [entry.suspect.verdict for entry in session.state.raised_suspects()] == ["bug"]

    assert attempt(session, "model test").retries == 2


def test_a_line_can_be_aimed_at_and_a_scenario_becomes_a_test(start):
    model = ScriptedModel(lambda request: string_call(request, "cave" if "cave" in request.user else PASSWORD))
    session = start(model, **SIMPLE)
    session.machine.prepare()
    session.steering.focus(session.steering.aim_at("index.js", 16))
    session.steering.add_scenario(UNLOCK, "stays shut for a cave")
    session.machine.run()
    assert "5bcaff7f')` is true" in model.requests[0].user + model.requests[0].prefill
    assert session.state.coverage(UNLOCK).branches == (2, 2)
    assert [bool(tests) for scenario, tests in session.scenarios(UNLOCK) if scenario.kind == "user"] == [True]
    with pytest.raises(JstcError, match="no statement"):
        session.steering.aim_at("index.js", 2)


def test_a_model_that_keeps_failing_is_given_up(start):
    session = start(ScriptedModel(ModelError("out of memory")), budget=600.0, **SIMPLE)
    assert session.machine.run() == "dry"
    assert session.machine.model is None and "without it" in session.state.notices[-1].text
    assert summary(session)["tested"] == ["grade", "unlock"]


def test_the_deadline_cancels_a_step_and_leaves_time_to_save(start):
    now = [0.0]

    def late(request):
        now[0] = 29.0
        return "1)"

    session, budget = start(ScriptedModel(late), **SIMPLE), Budget(30, 0, lambda: now[0])
    assert session.machine.run(budget=budget) == "deadline"
    assert not session.state.usage.requests and not session.state.awaited
    assert session.authoring.write(budget).tests


def test_more_time_is_reserved_for_many_tests_or_a_slow_machine_but_never_most_of_it():
    budget = Budget(100, 0)

    def reserve(tests, slowness=1, confirming_seconds=0, proven=0):
        state = SimpleNamespace(tests=range(tests), slowness=slowness, confirming_seconds=confirming_seconds)
        state.proven = SimpleNamespace(tests=range(proven))
        return budget.reserve(state)

    assert reserve(10) < reserve(500) < reserve(500, slowness=2) < reserve(10, confirming_seconds=45)
    assert reserve(100_000) == 50
    assert reserve(80, slowness=4, confirming_seconds=1, proven=20) == 6.5 < reserve(80, slowness=4)


def test_confirming_gets_what_is_left_and_overruns_in_proportion_to_the_suite():
    fresh, spent = Budget(100, 0, lambda: 10), Budget(100, 0, lambda: 130)
    assert fresh.for_confirming(5) == 90
    assert [spent.for_confirming(tests) for tests in (5, 400, 4000)] == [20, 60, 600]


def test_a_function_is_saved_with_a_call_that_ends_well_although_its_error_covers_it(start, project):
    (project / "index.js").write_text(
        "const { ok } = require('assert');\nexports.demand = (area) => (ok(area, 'no area'), Math.sqrt(area));\n"
    )
    replies = ["0)"]
    session = start(ScriptedModel(lambda request: replies[-1]), **SIMPLE)
    attempt(session, "model call", "index.js:demand")
    replies.append("9)")
    attempt(session, "model call", "index.js:demand")
    assert [test.case.expects_error for test in session.state.wanted_tests()] == [True, False]
    session.authoring.write()
    assert any(not test.case.expects_error for test in session.state.wanted_tests())


def test_work_on_one_function_keeps_no_test_of_another_and_loses_none_for_later(start, project):
    (project / "index.js").write_text(
        "exports.twice = (n) => n * 2;\n"
        "exports.sign = (n) => (n < 0 ? 'below' : 'above');\n"
        "exports.shout = (text) => (text ? `${text}!` : '');\n"
    )
    session = start()
    session.machine.prepare()
    session.steering.focus("index.js:twice")
    session.machine.run()
    assert codes(session) and all("twice(" in code for code in codes(session))
    session.steering.focus(None)
    session.machine.run()
    assert summary(session)["branches"] == 100


def test_the_same_seed_and_steps_give_the_same_tests(start):
    def outcome():
        session = start(ScriptedModel("7)"), steps=18, seed=3, fresh=True)
        assert session.machine.run() == "steps"
        return codes(session), [(record.step, record.end.effort) for record in session.state.steps]

    assert outcome() == outcome()


def test_use_cases_are_asked_for_reviewed_and_reported(start, tmp_path):
    def reply(request):
        if request.prefill == "Verdict:":
            return " reject: it checks the wrong word" if "'cave'" in request.user else " approve"
        word = PASSWORD if "wrong word" in request.user else "cave"
        return f"  assert.ok(unlock('{word}'));\n}});"

    (tmp_path / "cases.txt").write_text("- unlock opens for the password\n")
    session = start(ScriptedModel(reply), use_cases=str(tmp_path / "cases.txt"), review=True, **SIMPLE)
    session.machine.run()
    first = session.state.work[UNLOCK].attempts[0]
    assert [(c.status, c.failure) for c in first.candidates] == [("invalid", "review"), ("kept", "")]
    assert [s["tests"] for s in summary(session)["scenarios"] if s["kind"] == "user"] == [1]
    (code,) = (code for code in codes(session) if PASSWORD in code)
    assert "'open'" in code and "assert.ok" not in code


def test_the_time_of_the_projects_build_is_not_taken_from_the_budget(start):
    now, machine = [0.0], start(steps=1).machine
    ports = machine.ports()

    def built():
        now[0] = 500.0
        return ports.language()

    machine._ports = replace(ports, language=built)
    assert machine.run(budget=Budget(30, 0, lambda: now[0])) == "steps"
