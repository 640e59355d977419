import random

from jstc_tui.context import choose
from jstc_tui.domain.facts import Evidence, Fact


def fact(kind, text, tokens=10, agent="structural", **fields):
    return Fact(agent, kind, text, tokens=tokens, **fields)


def reasons(uses):
    return [use.reason if not use.used else "used" for use in uses]


def test_the_most_useful_facts_fill_the_budget_and_a_small_one_still_fits():
    facts = [fact("inverse", "a", 5), fact("twin", "b", 30), fact("example", "c", 20)]
    assert reasons(choose(facts, 26)) == ["used", "over budget", "used"]


def test_many_facts_of_one_kind_do_not_crowd_out_another_kind():
    facts = [*(fact("signature", text) for text in "abc"), fact("twin", "d")]
    assert reasons(choose(facts, 20)) == ["used", "over budget", "over budget", "used"]


def test_weak_facts_are_left_out_of_a_small_budget_and_used_in_a_large_one():
    facts = [fact("summary", "a")]
    assert [reasons(choose(facts, budget)) for budget in (200, 2000)] == [["not worth its tokens"], ["used"]]


def test_pinned_facts_and_hints_go_beyond_the_budget():
    facts = [fact("example", "a"), fact("relationship", "b", 50), fact("hint", "c", agent="user")]
    uses = choose(facts, 20, pinned={facts[1].id})
    assert [(use.used, use.reason) for use in uses] == [(False, "over budget"), (True, "pinned"), (True, "")]


def test_every_fact_left_out_says_why():
    facts = [
        fact("twin", "a"),
        fact("signature", "b", agent="library"),
        fact("type", "c", refuted=True),
        fact("skipped", "d"),
        fact("related", "e", confidence=0.1),
        fact("constraint", "f", evidence=Evidence(note="n < 0")),
    ]
    uses = choose(facts, 999, {facts[0].id, facts[2].id}, {facts[0].id}, ["library"], "if (n < 0) fail()")
    assert reasons(uses) == [
        "switched off",
        "agent switched off",
        "refuted by a run",
        "for information",
        "not worth its tokens",
        "shown in the source",
    ]


def test_the_latest_correction_replaces_other_types_until_it_is_switched_off():
    parsed = fact("type", "x: string", agent="semantic", param="x")
    first, second = (fact("type", f"x: {name}", agent="user", param="x") for name in ("array", "number"))
    assert [use.used for use in choose([parsed, first, second], 99)] == [False, False, True]
    assert [use.used for use in choose([parsed, second], 99, off={second.id})] == [True, False]


def test_unforced_facts_never_exceed_the_budget():
    rng = random.Random(1)
    for _ in range(100):
        facts = [fact(rng.choice(["twin", "example", "state"]), str(n), rng.randint(1, 60)) for n in range(12)]
        budget = rng.randint(0, 200)
        uses = choose(facts, budget)
        left = budget - sum(use.fact.tokens for use in uses if use.used)
        assert [use.fact for use in uses] == facts
        assert left >= 0
        assert all(use.fact.tokens > left for use in uses if use.reason == "over budget")
