"""Which facts go into a prompt, and why the others do not."""

from collections import Counter
from collections.abc import Collection, Sequence

from jstc_tui.domain.facts import SET_UP, WORKING_CALL, Fact
from jstc_tui.domain.records import record

# How much a kind of fact helps a model to choose inputs. Kinds that are not here only inform the user.
_WORTH = {
    SET_UP: 2.0, WORKING_CALL: 2.0,
    "type": 1.0, "example": 1.0, "signature": 0.9, "shape": 0.8, "argument": 0.7, "call site": 0.65, "constraint": 0.6,
    "twin": 0.6, "purpose": 0.8, "style": 0.5, "probe": 0.45, "inverse": 0.45, "state": 0.3, "receiver": 0.2,
    "caller": 0.15, "related": 0.15, "summary": 0.15,
}  # fmt: skip
_REPEAT = 0.6  # each further fact of one kind is worth this much of the one before, unless each parameter has one
# A small budget means a slow model, so weak facts stay out even where they would fit. A large one admits them.
_BAR = 0.3
_SMALL_BUDGET = 300


@record
class FactUse:
    fact: Fact
    used: bool
    reason: str = ""  # why it is left out; "pinned" if it is in regardless of the budget


def choose(
    facts: Sequence[Fact],
    budget: int,
    pinned: Collection[str] = (),
    off: Collection[str] = (),
    without: Collection[str] = (),
    source: str = "",
) -> list[FactUse]:
    """One entry for each fact, in the order given. `pinned` and `off` hold fact ids, and `without` names agents.

    Pinned facts and the user's own are always used, even beyond `budget`. A parameter gets one type, so a
    user's fact of kind "type" corrects the agents'. The most useful of the rest fill the tokens that remain.
    `source` is the code that the prompt shows anyway (`Prompts.source`): a constraint that stands there is left out.
    """
    uses: dict[int, FactUse] = {}
    typed: set[str] = set()
    said: set[str] = set()
    worth = _worth(facts)
    bar = _BAR * _SMALL_BUDGET / max(budget, _SMALL_BUDGET)

    def rank(place: int) -> tuple[int, float, int]:
        """The user's facts, newest first, then pinned ones, then by worth."""
        if facts[place].agent == "user":
            return 0, 0, -place
        return (1 if facts[place].id in pinned else 2), -worth[place], place

    for place in sorted(worth, key=rank):
        fact = facts[place]
        forced = fact.agent == "user" or fact.id in pinned
        if fact.id in off:
            reason = "switched off"
        elif fact.agent in without:
            reason = "agent switched off"
        elif fact.refuted:
            reason = "refuted by a run"
        elif fact.text in said:
            reason = "repeats another fact"
        elif fact.kind == "type" and fact.param in typed:
            reason = "a better type is known"
        else:
            reason = "" if forced else _objection(fact, worth[place] >= bar, budget, source)
        uses[place] = FactUse(fact, not reason, reason or ("pinned" if fact.id in pinned else ""))
        if not reason:
            budget -= fact.tokens
            said.add(fact.text)
            if fact.kind == "type" and fact.param:
                typed.add(fact.param)
    return [uses[place] for place in range(len(facts))]


def _objection(fact: Fact, worthwhile: bool, room: int, source: str) -> str:
    if fact.kind not in _WORTH:
        return "for information"
    if fact.kind == "constraint" and fact.evidence.note and fact.evidence.note in source:
        return "shown in the source"
    if not worthwhile:
        return "not worth its tokens"
    return "over budget" if fact.tokens > max(room, 0) else ""


def _worth(facts: Sequence[Fact]) -> dict[int, float]:
    """By position."""
    seen: Counter[str] = Counter()
    worth: dict[int, float] = {}
    for place in sorted(range(len(facts)), key=lambda place: -facts[place].confidence):
        fact = facts[place]
        worth[place] = _WORTH.get(fact.kind, 0) * fact.confidence * _REPEAT ** seen[fact.kind]
        seen[fact.kind] += fact.kind not in ("type", "shape", SET_UP)
    return worth
