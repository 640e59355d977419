"""Changing what the model is told."""

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Fact
from jstc_tui.engine.steering import SWITCHES
from jstc_tui.ui.actions.browsing import jump_to
from jstc_tui.ui.actions.record import Argument, Given, a_function, action, in_editor, indexed, writable
from jstc_tui.ui.desk import Desk
from jstc_tui.ui.views.catalogue import FACT_VIEWS
from jstc_tui.ui.views.context import last_request
from jstc_tui.ui.views.text import Row, row


def _fact(desk: Desk, given: Given) -> Fact | None:
    return next((fact for fact in (*(desk.work.facts or ()), *desk.work.added.values()) if fact.id == given.id), None)


def _changed(desk: Desk, what: str) -> None:
    then = f"{desk.press('rerun')} to rerun" if last_request(desk) else f"{desk.press('ask')} to ask the model"
    desk.front.say(f"{what} {then} with it." if desk.session.machine.model and desk.function else what)


def _switch(desk: Desk, agent: str) -> None:
    on = agent in desk.session.state.agents_off
    desk.session.steering.switch_agent(agent, on)
    desk.front.say(f"{agent.title()} is switched {'on' if on else 'off'}, for all functions.")


@action("g", needs=(writable, a_function), slow="Gathering context")
def gather(desk: Desk, given: Given) -> None:
    """Have the agents gather their facts about the selected function."""
    desk.session.machine.gather(given.function)


@action("space", views=FACT_VIEWS, on=("fact", "agent"), needs=(writable,))
def toggle(desk: Desk, given: Given) -> None:
    """Switch a fact, or the agent of a heading, off or on."""
    if given.item and given.item.kind == "agent":
        _switch(desk, given.id)
        return
    off = desk.work.modes.get(given.id) != "off"
    desk.session.steering.set_fact(given.function, given.id, "off" if off else "auto")
    _changed(desk, f"The fact is switched {'off' if off else 'on'}, and the prompt follows.")


@action("p", views=FACT_VIEWS, on=("fact",), needs=(writable,))
def pin(desk: Desk, given: Given) -> None:
    """Keep a fact in the prompt whatever the budget, or unpin it."""
    pinned = desk.work.modes.get(given.id) != "pinned"
    desk.session.steering.set_fact(given.function, given.id, "pinned" if pinned else "auto")
    _changed(desk, f"The fact is {'pinned' if pinned else 'unpinned'}, and the prompt follows.")


@action("enter", views=FACT_VIEWS, on=("fact",))
def evidence(desk: Desk, given: Given) -> None:
    """Go to the line that a fact comes from."""
    if fact := _fact(desk, given):
        jump_to(desk, fact.evidence.file, fact.evidence.line)


def _agents(desk: Desk) -> list[Row]:
    return [row("[ ] " if name in desk.session.state.agents_off else "[x] ", name, item=name) for name in SWITCHES]


@action("G", needs=(writable,), argument=Argument("NAME", "Switch an agent off or on", choices=_agents))
def agent(desk: Desk, given: Given) -> None:
    """Switch an agent, or search, off or on."""
    _switch(desk, given.text)


def _present_type(desk: Desk, given: Given) -> str:
    """Of the fact under the cursor, else the first parameter's name."""
    if (fact := _fact(desk, given)) and fact.param:
        return f"{fact.param}: {' | '.join(fact.types)}"
    params = desk.session.index.by_id[given.function].params if desk.session.index else ()
    return f"{params[0].name}: " if params else ""


_TYPE = Argument("PARAMETER: TYPE", "Correct a parameter's type", "port: string | number", initial=_present_type)


@action("T", needs=(indexed, a_function), slow="Correcting the type", argument=_TYPE)
def type_(desk: Desk, given: Given) -> None:
    """Correct a parameter's type, for the model and for search."""
    param, colon, types = given.text.partition(":")
    if not colon:
        raise JstcError(f"Give the parameter and its type, such as `{_TYPE.example}`.")
    desk.session.steering.correct_type(given.function, param.strip(), types.strip())
    _changed(desk, f"The prompt now says that {param.strip()} is {types.strip()}.")


_HINT = Argument("TEXT", "Tell the model about this function", "try -1; for a method, `code that builds its receiver`")


@action("h", needs=(indexed, a_function), slow="Adding the hint", argument=_HINT)
def hint(desk: Desk, given: Given) -> None:
    """Add a hint or a fact, in plain words, to the function's prompts."""
    desk.session.steering.add_fact(given.function, given.text)
    _changed(desk, "The hint is in the prompt.")


_PROMPT = Argument(
    "TEXT", "Edit the prompt", form="text", initial=lambda d, g: d.session.steering.context(g.function).prompt
)


@action("e", needs=(indexed, a_function), argument=_PROMPT)
def edit_prompt(desk: Desk, given: Given) -> None:
    """Edit the function's prompt."""
    desk.session.steering.edit_prompt(given.function, given.text)
    desk.front.show("prompt")
    _changed(desk, "The function's requests now use your prompt.")


prompt_editor = in_editor(edit_prompt, "prompt-editor", "E", "Edit the function's prompt in $EDITOR")


@action("P", needs=(writable, lambda desk: "The prompt has not been edited." if desk.work.prompt is None else ""))
def reset_prompt(desk: Desk, given: Given) -> None:
    """Go back to the prompt that is built from the facts."""
    desk.session.steering.edit_prompt(given.function, None)
    desk.front.say("The prompt is built from the facts again.")
