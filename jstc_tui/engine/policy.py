"""Which step comes next: a pure function of the state. Costs are effort, about a millisecond a unit, never time."""

from dataclasses import replace
from typing import NamedTuple

from jstc_tui.domain.case import type_of
from jstc_tui.domain.events import MODEL_STRATEGIES, Step, Strategy
from jstc_tui.domain.facts import Scenario
from jstc_tui.session.attempts import MUTANT_GAIN
from jstc_tui.session.progress import Attempt, Work, Yield
from jstc_tui.session.state import State

PROMPT_TOKEN_EFFORT = 9
COMPLETION_TOKEN_EFFORT = 22
STEP_EFFORT = 2  # the least that any step costs

FIRST_PASS_EFFORT = 8_000  # shared among all functions, within the next two limits
LEAST_SEARCH, MOST_FIRST_SEARCH, MOST_SEARCH = 25, 150, 1_500
SEARCH_GROWTH = 1.6  # a search is this much longer for each one in a row that found nothing
HOPE = 1.0  # the gain expected of a search with many goals missing, before any evidence
FAINT_HOPE = 0.02  # and with none in sight, for a function may lead where analysis does not see
SEARCH_MISSES, PATIENT_SEARCH_MISSES = 3, 9  # in a row, before a function counts as dry
COVERED_SHARE = 0.4  # of that patience, for a function with nothing missing

FIRST_MODEL_REQUEST = 1_500  # effort after which the model is asked, even in the midst of the first pass
LEAST_MODEL_SHARE, MOST_MODEL_SHARE = 0.15, 0.45  # of all effort; a request that runs beside other steps takes none
MODEL_MISSES, PATIENT_MODEL_MISSES = 1, 3  # in a row, before the model leaves a function alone
MODEL_DROUGHT, PATIENT_MODEL_DROUGHT = 4, 16  # in a row over all functions, before it counts as dry
REQUEST_EFFORT = 4_000  # expected of a request, before any evidence; with `--steps`, a reply is due after it
FORM_HOPE: dict[Strategy, float] = {"model call": 4.0, "model test": 1.5}
VALUES_EFFORT = 1_000  # the same for a request for values, which is short
VALUES_PER_MISS = 4  # requests for values to each one for code, unless the last of those gained something
INQUIRE_AFTER = 2  # misses on a function, before the model is asked for facts about it

FIRST_CHECKPOINT, CHECKPOINT_GROWTH = 20, 4  # new tests; all checkpoints together cost a third more than the last

RELATIONS = ("twin", "round trip", "pipeline", "state")
_NAMEABLE = frozenset({"string", "number"})


class NextUp(NamedTuple):
    """The function whose turn it is, for each kind of work. Empty where there is none."""

    unvisited: str
    searchable: str
    stuck: str
    unnamed: str = ""  # the model has yet to suggest its values


def next_step(state: State, next_up: NextUp) -> Step | None:
    """None once the gains have dried up."""
    if state.chores:
        return Step("index", task=state.chores[0])
    if state.stale:
        return Step("index", task="stale tests")
    if state.attempt:
        return state.follow_up()
    if state.requests:
        return _prepared(state, state.requests[0])
    if awaited := next(iter(state.awaited.values()), None):
        beside = None if awaited.is_due or state.focus else _without_model(state, next_up)
        return _prepared(state, beside) if beside else _reply(awaited)
    if state.unvoted and _model_has_room(state) and (vote := _vote(state, is_urgent=True)):
        return vote
    step = _focused(state, state.focus) if state.focus else _best(state, next_up)
    return _prepared(state, step) if step else _vote(state, is_urgent=False)


def is_reply_due(state: State, attempt: Attempt) -> bool:
    """The fixed point at which a run that must repeat takes a reply up, however early or late it comes."""
    return state.effort >= attempt.sent_at + (
        VALUES_EFFORT if attempt.step.strategy == "model values" else REQUEST_EFFORT
    )


def is_checkpoint(state: State) -> bool:
    """Whether it is time to confirm the tests kept so far, so that search can replace those that fail."""
    if state.attempt or state.chores or state.stale or state.steps[-1].step.stage != "keep":
        return False
    return len(state.to_write()) >= max(FIRST_CHECKPOINT, CHECKPOINT_GROWTH * len(state.proven.tests))


def search_score(state: State, work: Work) -> float:
    """The gain per effort expected of one more search."""
    past = work.yields["search"]
    patience = PATIENT_SEARCH_MISSES if state.patient else SEARCH_MISSES
    if not past.attempts or past.misses >= patience * (1 if work.missing else COVERED_SHARE):
        return 0.0
    left = work.missing + MUTANT_GAIN * work.survivors
    hope = FAINT_HOPE + HOPE * left / (left + 5)
    recent = past.recent_gain if left else past.recent_gain / 4
    return (recent + hope) / (past.recent_effort + _search_effort(state, work))


def model_score(state: State, work: Work) -> float:
    """High where much is missing, search is stuck, and the model has not failed yet."""
    misses = sum(work.yields[form].misses for form in MODEL_STRATEGIES)
    if misses >= (PATIENT_MODEL_MISSES if state.patient else MODEL_MISSES):
        return 0.0
    stuck = 1 + min(work.yields["search"].misses, 3)
    return float(work.missing**0.5 * stuck * (1 if work.tests else 2) / 3**misses)


def values_score(state: State, work: Work) -> float:
    """The tests whose values search has made up. A function that has none yet comes after those that do."""
    if work.yields["model values"].attempts or "values" in state.agents_off:
        return 0.0
    cases = (test.case for id in work.tests if (test := state.tests[id].test).origin == "search")
    made_up = sum(any(type_of(value) in _NAMEABLE for value in case.values()) for case in cases)
    return made_up + 0.5 * any(not _NAMEABLE.isdisjoint(fact.types) for fact in work.facts or ())


def first_pass(state: State, function: str) -> Step | None:
    """The cheap attempts that every function gets, until it has had them."""
    work = state.work[function]
    if not work.planned:
        return Step("plan", function)
    kinds = {scenario.kind for scenario in work.scenarios.values()}
    wanted: dict[Strategy, bool] = {
        "examples": "example" in kinds,
        "search" if state.searches else "simple": True,
        "relations": not kinds.isdisjoint(RELATIONS),
    }
    strategy = next((name for name, applies in wanted.items() if applies and not work.yields[name].attempts), None)
    return generate(state, function, strategy) if strategy else None


def generate(state: State, function: str, strategy: Strategy, scenario: str = "") -> Step:
    effort = _search_effort(state, state.work[function]) if strategy == "search" else 0
    return Step("generate", function, strategy=strategy, subject=scenario, effort=effort)


def best_form(state: State) -> Strategy:
    return max(_forms(state), key=lambda form: _rate(state.yields[form], FORM_HOPE[form], REQUEST_EFFORT))


def _forms(state: State) -> list[Strategy]:
    return [form for form in MODEL_STRATEGIES if state.settings.form in (None, form.removeprefix("model "))]


def _best(state: State, next_up: NextUp) -> Step | None:
    other = _without_model(state, next_up)
    if not state.model:
        return other
    function = _wants_code(state, next_up, is_idle=other is None)
    if next_up.unnamed and (not function or _is_turn_of_values(state)):
        return generate(state, next_up.unnamed, "model values")
    return _ask(state, function) if function else other


def _is_turn_of_values(state: State) -> bool:
    for_code = sum(state.yields[form].attempts for form in MODEL_STRATEGIES)
    share = 1 if for_code and not state.model_misses else VALUES_PER_MISS
    return state.yields["model values"].attempts < share * (for_code + 1)


def _wants_code(state: State, next_up: NextUp, is_idle: bool) -> str:
    """The function that the model should write a call or a test for, if any."""
    unvisited, stuck = next_up.unvisited, next_up.stuck
    asked = any(state.yields[form].attempts for form in MODEL_STRATEGIES)
    if not asked and state.targets and (state.effort >= FIRST_MODEL_REQUEST or not unvisited):
        return stuck or max(state.targets, key=lambda id: _length(state, id))
    is_ready = asked and stuck not in ("", unvisited)  # search has the first try at every function
    has_hope = state.model_misses < (PATIENT_MODEL_DROUGHT if state.patient else MODEL_DROUGHT)
    return stuck if is_ready and (has_hope if is_idle else _model_has_room(state)) else ""


def _without_model(state: State, next_up: NextUp) -> Step | None:
    if next_up.unvisited:
        return first_pass(state, next_up.unvisited)
    return generate(state, next_up.searchable, "search") if next_up.searchable else None


def _reply(attempt: Attempt) -> Step:
    return replace(attempt.step, stage="refine" if attempt.retries else "generate", task="reply")


def _length(state: State, function: str) -> int:
    return state.functions[function].end_line - state.functions[function].line


def _focused(state: State, function: str) -> Step | None:
    """Someone is watching, so the model has its say before search, and as often."""
    work = state.work[function]
    requests = sum(work.yields[form].attempts for form in MODEL_STRATEGIES)
    first = first_pass(state, function)
    if state.model and not requests and (first is None or first.strategy in ("search", "simple")):
        return _ask(state, function)
    if first:
        return first
    searchable = search_score(state, work) > 0
    if state.model and model_score(state, work) and (not searchable or requests < work.yields["search"].attempts):
        return _ask(state, function)
    return generate(state, function, "search") if searchable else None


def _ask(state: State, function: str) -> Step:
    return model_request(state, function) if state.work[function].aimed else Step("plan", function)


def model_request(state: State, function: str) -> Step:
    work = state.work[function]
    aims = [aim for aim in work.scenarios.values() if aim.case is None and aim.kind not in ("example", *RELATIONS)]
    aim = min(aims, key=lambda scenario: _aim_order(state, work, scenario), default=None)
    return generate(state, function, best_form(state), aim.id if aim else "")


def _aim_order(state: State, work: Work, scenario: Scenario) -> tuple[bool, int, bool]:
    """An open gap that has been asked for least; but while no call works, a typical one."""
    met = scenario.goal in state.reach.done if scenario.goal is not None else bool(work.tests)
    return met, work.tried[scenario.id], (scenario.kind == "typical") == bool(work.tests)


def _prepared(state: State, step: Step) -> Step:
    """The step, or what has to come before it."""
    work = state.work[step.function]
    asks, watched = step.strategy in MODEL_STRATEGIES, bool(state.focus or state.requests)
    if not work.deep and (asks or watched):
        return Step("context", step.function, task="deep")
    if work.facts is None:
        return Step("context", step.function)
    if step.stage == "generate" and not work.planned:
        return Step("plan", step.function)
    # What the user asks for is sent with the context that they saw.
    misses = 0 if state.requests else sum(work.yields[form].misses for form in MODEL_STRATEGIES)
    if asks and not work.inquired and misses >= INQUIRE_AFTER:
        return Step("context", step.function, task="inquire")
    return step


def _vote(state: State, is_urgent: bool) -> Step | None:
    """A vote holds search up. Unless it could dismiss an alarm, it waits until nothing else is left."""
    waiting = (state.suspects[id] for id in state.unvoted if id in state.suspects)
    found = next((one.suspect for one in waiting if (one.raised and not one.suspect.hard) or not is_urgent), None)
    return Step("keep", found.function, task="vote", subject=found.id) if found and state.model else None


def _search_effort(state: State, work: Work) -> int:
    past = work.yields["search"]
    if not past.attempts:
        return max(LEAST_SEARCH, min(MOST_FIRST_SEARCH, FIRST_PASS_EFFORT // max(len(state.targets), 1)))
    return min(MOST_SEARCH, int(MOST_FIRST_SEARCH * SEARCH_GROWTH**past.misses))


def _model_has_room(state: State) -> bool:
    """The model's share of all effort follows its yield against that of search, within limits."""
    model = max(_rate(state.yields[form], FORM_HOPE[form], REQUEST_EFFORT) for form in _forms(state))
    search = _rate(state.yields["search"], HOPE, MOST_SEARCH)
    share = max(LEAST_MODEL_SHARE, min(MOST_MODEL_SHARE, model / (model + search)))
    return state.model_effort < share * state.effort


def _rate(past: Yield, hope: float, effort: int) -> float:
    return (past.recent_gain + hope) / (past.recent_effort + effort)
