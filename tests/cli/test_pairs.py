import json
from contextlib import ExitStack, closing

import pytest

from tests.support import PASSWORD, ScriptedModel, scripted_session, string_call

WHOLE_TEST = f"assert.strictEqual(unlock('{PASSWORD}'), 'open');\n}});"


@pytest.fixture
def start(project, home):
    with ExitStack() as stack:
        yield lambda *model, **how: stack.enter_context(closing(scripted_session(project, home, *model, **how)))


def pairs_of(call, *words):
    code, out, _ = call("sessions", "pairs", *words)
    assert code == (0 if out else 1)
    return [json.loads(line) for line in out.splitlines()]


def asking(start, model, form):
    session = start(model, form=form, only=("unlock",), without=("search", "semantic", "library"), steps=16)
    session.machine.run()
    return session


def test_a_repaired_test_is_paired_with_the_prompt_that_brought_it(start, call, tmp_path):
    model = ScriptedModel("nonsense(;\n});", WHOLE_TEST)
    session = asking(start, model, "test")
    (pair,) = pairs_of(call, session.id)
    system, user, assistant = pair["messages"]
    assert system == {"role": "system", "content": model.requests[1].system}
    assert user == {"role": "user", "content": model.requests[1].user} and "is wrong" in user["content"]
    assert assistant == {"role": "assistant", "content": f"```js\n{pair['test'].strip()}\n```"}
    assert f"unlock('{PASSWORD}')" in pair["test"] and (pair["form"], pair["function"]) == ("test", "index.js:unlock")

    call("sessions", "export", session.id, tmp_path / "déjà vu.json")
    assert call("sessions", "pairs", tmp_path / "déjà vu.json", session.id, "-o", tmp_path / "new/pairs.jsonl")[0] == 0
    assert json.loads((tmp_path / "new/pairs.jsonl").read_text()) == pair


def test_the_last_word_on_a_test_decides_whether_it_is_a_pair(start, call, project):
    first = asking(start, ScriptedModel(lambda request: string_call(request, PASSWORD)), "call")
    (pair,) = pairs_of(call, "--project", project)
    answer = pair["messages"][-1]["content"]
    assert pair["form"] == "call" and PASSWORD in answer and "assert" not in answer and "assert" in pair["test"]
    assert not pairs_of(call, "--project", project, "--reviewed")

    (test,) = (test.id for test in first.state.wanted_tests() if test.origin == "model call")
    later = start()
    later.machine.read_sources()
    later.authoring.accept_test(test)
    assert pairs_of(call, "--project", project, "--reviewed") == [pair]
    later.steering.reject_test(test)
    assert not pairs_of(call, "--project", project)
