"""The policy on made-up projects: a `World` says what each attempt finds, and nothing runs."""

from collections import Counter

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case, Let, Lit
from jstc_tui.domain.facts import Fact, Scenario
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.tests import Test
from jstc_tui.engine import policy
from jstc_tui.engine.agenda import Agenda, Ranking
from jstc_tui.session.state import State

GOALS = 200  # for each function
NO_CASE = Case(())


class World:
    def __init__(self, names, finds=lambda step, count: 0, model="", examples=(), case=NO_CASE, **settings):
        self.state, self.finds, self.examples, self.case = State(), finds, examples, case
        self.left = {name: list(range(n * GOALS, (n + 1) * GOALS)) for n, name in enumerate(names)}
        self.attempts, self.agenda = [], Agenda()
        ids = tuple(range(GOALS * len(names)))
        outlines = tuple(ev.Outline(name, name, "a.js", 1, 1) for name in names)
        self.say(ev.Opened(ev.FORMAT, "/project", Settings(fresh=True, **settings), model))
        self.say(ev.Indexed("a", outlines, (ev.FileGoals("a.js", "", ids, ids, "b" * len(ids)),), tuple(names)))
        self.say(ev.Baselined(0, 0, frozenset()))

    def say(self, event):
        self.state.apply(event)

    def run(self, limit=5000):
        for _ in range(limit):
            if (step := self.agenda.next_step(self.state)) is None:
                return True
            self.say(ev.StepStarted(step))
            getattr(self, step.stage)(step)
            asked = step.stage == "generate" and step.strategy in ev.MODEL_STRATEGIES
            self.say(ev.StepEnded(3000 if asked else step.effort + 2))
        return False

    def context(self, step):
        self.say(ev.Gathered(step.function, (), step.task))

    def plan(self, step):
        name = step.function
        planned = [Scenario("typical", name, "typical", ""), Scenario("gap", name, "branch", "", goal=-1)]
        planned += [Scenario("doc", name, "example", "", case=Case(()))] * (name in self.examples)
        self.say(ev.Planned(name, tuple(planned)))
        self.say(ev.Surveyed(name, len(self.left[name]), 0))

    def generate(self, step):
        self.attempts.append(step)
        count = self.finds(step, len(self.state.work[step.function].attempts))
        left = self.left[step.function]
        if found := frozenset(left[:count]):
            del left[:count]
            self.say(ev.Kept(Test(str(min(found)), step.function, "", self.case, "search", found), ""))
        self.say(ev.Surveyed(step.function, len(left), 0))

    def tally(self, field):
        return Counter(getattr(step, field) for step in self.attempts)


def test_every_function_gets_its_examples_and_a_short_search_before_any_gets_more():
    world = World("abc", lambda step, _: 50, examples="b")
    world.run()
    first = [(step.function, step.strategy) for step in world.attempts[:4]]
    assert first == [("a", "search"), ("b", "examples"), ("b", "search"), ("c", "search")]


def test_steps_go_to_the_function_that_still_gains():
    world = World("abc", lambda step, _: 5 * (step.function == "b"))
    world.run(limit=6 + 20)
    assert world.tally("function")["b"] > 15


def test_a_fruitless_search_comes_back_later_and_longer_until_it_is_dry():
    world = World("a")
    assert world.run()
    efforts = [step.effort for step in world.attempts]
    assert efforts == sorted(set(efforts)) and len(efforts) == policy.SEARCH_MISSES


def test_an_explicit_budget_buys_patience():
    hasty, patient = World("a"), World("a", budget=60.0)
    assert hasty.run() and patient.run()
    assert len(patient.attempts) > len(hasty.attempts)


def test_the_model_is_asked_early_even_in_a_huge_project():
    world = World([f"f{n}" for n in range(1000)], lambda step, _: 1, model="small")
    world.run(limit=300)
    assert world.tally("strategy")["model call"] == 1


def test_the_model_is_asked_once_even_if_search_covers_everything():
    world = World("a", lambda step, _: GOALS, model="small")
    assert world.run()
    assert world.tally("strategy")["model call"] == 1


def test_the_models_share_follows_its_yield_within_limits():
    def share(model_gain):
        def finds(step, count):
            return count % 2 if step.strategy == "search" else model_gain

        world = World([f"f{n}" for n in range(40)], finds, model="small", budget=600.0)
        world.run(limit=1500)
        return world.state.model_effort / world.state.effort

    assert policy.LEAST_MODEL_SHARE - 0.02 < share(0) < share(15) < policy.MOST_MODEL_SHARE + 0.05


def test_a_model_whose_code_gains_nothing_is_mostly_asked_for_values_and_once_a_function():
    def asked(**settings):
        names, case = [f"f{n}" for n in range(40)], Case((Let("v0", Lit("hello")),))
        world = World(names, lambda step, count: count == 1, model="small", case=case, **settings)
        assert world.run()
        return [step for step in world.attempts if step.asks_model]

    assert sum(step.strategy == "model values" for step in asked()[:20]) >= 16
    assert set(Counter(step.function for step in asked() if step.strategy == "model values").values()) == {1}
    assert all(step.strategy != "model values" for step in asked(without=("values",)))


def test_the_form_that_yields_more_is_asked_more():
    world = World("abcdefgh", lambda step, _: 20 * (step.strategy == "model test"), model="large", budget=600.0)
    world.run()
    forms = world.tally("strategy")
    assert forms["model test"] > 5 * forms["model call"] > 0


def test_the_model_is_aimed_at_a_missing_branch_once_a_call_works():
    world = World("a", lambda step, count: count == 1, model="small")
    world.run()
    assert next(step.subject for step in world.attempts if step.strategy == "model call") == "gap"


def test_without_search_simple_inputs_stand_in():
    world = World("ab", without=("search",))
    assert world.run()
    assert world.tally("strategy") == {"simple": 2}


def test_a_focus_keeps_to_one_function_and_advice_revives_it():
    world = World("abc", model="small")
    world.say(ev.Focused("b"))
    assert world.run()
    assert set(world.tally("function")) == {"b"} and world.attempts[0].strategy == "model call"
    world.say(ev.FactAdded("b", Fact("user", "hint", "pass a date")))
    assert world.agenda.next_step(world.state).function == "b"


def test_a_step_ranks_only_its_own_function(monkeypatch):
    world = World([f"f{n}" for n in range(500)], lambda step, _: 1)
    scored = []
    monkeypatch.setattr(policy, "model_score", lambda state, work: scored.append(work) or 0)
    world.run(limit=2000)
    world.agenda.next_step(world.state)
    assert len(scored) == 2000


def test_a_ranking_gives_the_best_and_takes_turns_among_equals():
    ranking = Ranking()
    for name, score in (("a", 1), ("b", 3), ("c", 1), ("b", 0), ("a", 1)):
        ranking.set(name, score)
    assert ranking.best == (1, "c")


def test_a_chosen_form_is_the_only_one_asked_for():
    def forms(**settings):
        world = World("abcdef", model="small", budget=60, **settings)
        world.run()
        return set(world.tally("strategy")) & set(ev.MODEL_STRATEGIES)

    assert forms() == {"model call", "model test"}
    assert forms(form="call") == {"model call"}
    assert forms(form="test") == {"model test"}
