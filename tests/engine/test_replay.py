"""Whatever a user does, the journal alone gives the same state."""

import random
from contextlib import closing, suppress
from dataclasses import is_dataclass

import pytest

from jstc_tui import wiring
from jstc_tui.domain.errors import JstcError
from jstc_tui.session.exchange import export_session, read_session
from tests.support import PASSWORD, ScriptedModel, string_call


def plain(value):
    """As nested data. A defaultdict's entries that only a look has made are left out."""
    if isinstance(value, dict):
        blank = plain(value.default_factory()) if getattr(value, "default_factory", None) else object()
        return {key: data for key, item in value.items() if (data := plain(item)) != blank}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if is_dataclass(value) and not value.__dataclass_params__.frozen:
        return plain({name: getattr(value, name) for name in value.__dataclass_fields__})
    return value


def seen(state):
    names = ("steps", "tests", "suspects", "work", "notes", "requests", "focus", "agents_off", "usage", "written")
    return {name: plain(getattr(state, name)) for name in names} | {"coverage": state.coverage()}


def act(session, chance):
    function = chance.choice(list(session.state.targets))
    test = chance.choice(list(session.state.tests) or ["none"])
    actions = [
        *[session.machine.step] * 10,
        session.history.step_back,
        session.authoring.undo,
        lambda: session.steering.ask(function, chance.choice(["model call", "model test"])),
        lambda: session.steering.focus(chance.choice([function, None])),
        lambda: session.steering.add_fact(function, "a hint"),
        lambda: session.steering.switch_agent("semantic", chance.random() < 0.5),
        lambda: session.steering.note(function, "a note"),
        lambda: session.authoring.keep_trial(session.authoring.try_call(f"grade({chance.randrange(100)})")),
        lambda: chance.choice([session.authoring.accept_test, session.steering.reject_test])(test),
        lambda: session.steering.rename_test(test, "renamed"),
    ]
    with suppress(JstcError):  # not every action applies at every moment
        chance.choice(actions)()


@pytest.mark.parametrize("seed", range(3))
def test_replaying_a_journal_gives_the_same_state(start, home, tmp_path, seed):
    chance = random.Random(seed)
    session = start(ScriptedModel(lambda request: string_call(request, chance.choice([PASSWORD, "no", "'"]))))
    session.machine.prepare()
    with closing(wiring.follow_session(session.id, home)) as follower:
        for _ in range(60):
            act(session, chance)
            follower.refresh()
            assert seen(follower.state) == seen(session.state)
    assert session.state.tests
    (tmp_path / "session.json").write_bytes(export_session(wiring.open_sessions(home), session.id))
    assert seen(read_session(tmp_path / "session.json").state) == seen(session.state)
