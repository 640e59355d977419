"""Changing what the model is told."""

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Fact
from jstc_tui.engine.steering import SWITCHES
from jstc_tui.ui.actions.browsing import jump_to
from jstc_tui.ui.actions.record import Argument, Given, a_function, action, in_editor, indexed, writable
from jstc_tui.ui.state import UiState
from jstc_tui.ui.views.catalogue import FACT_VIEWS
from jstc_tui.ui.views.text import Row, row


def _fact(ui: UiState, given: Given) -> Fact | None:
    return next((use.fact for use in (ui.context.facts if ui.context else ()) if use.fact.id == given.id), None)


def _changed(ui: UiState, what: str) -> None:
    then = f"{ui.press('rerun')} to rerun" if ui.work.last_request else f"{ui.press('ask')} to ask the model"
    ui.frontend.say(f"{what} {then} with it." if ui.session.machine.model and ui.function else what)


def _switch(ui: UiState, agent: str) -> None:
    on = agent in ui.session.state.agents_off
    ui.session.steering.switch_agent(agent, on)
    ui.frontend.say(f"{agent.title()} is switched {'on' if on else 'off'}, for all functions.")


@action("g", needs=(writable, a_function), slow="Gathering context")
def gather(ui: UiState, given: Given) -> None:
    """Have the agents gather their facts about the selected function."""
    ui.session.machine.gather(given.function)


@action("space", views=FACT_VIEWS, on=("fact", "agent"), needs=(writable,))
def toggle(ui: UiState, given: Given) -> None:
    """Switch a fact, or the agent of a heading, off or on."""
    if given.item and given.item.kind == "agent":
        _switch(ui, given.id)
        return
    off = ui.work.modes.get(given.id) != "off"
    ui.session.steering.set_fact(given.function, given.id, "off" if off else "auto")
    _changed(ui, f"The fact is switched {'off' if off else 'on'}, and the prompt follows.")


@action("p", views=FACT_VIEWS, on=("fact",), needs=(writable,))
def pin(ui: UiState, given: Given) -> None:
    """Keep a fact in the prompt whatever the budget, or unpin it."""
    pinned = ui.work.modes.get(given.id) != "pinned"
    ui.session.steering.set_fact(given.function, given.id, "pinned" if pinned else "auto")
    _changed(ui, f"The fact is {'pinned' if pinned else 'unpinned'}, and the prompt follows.")


@action("enter", views=FACT_VIEWS, on=("fact",))
def evidence(ui: UiState, given: Given) -> None:
    """Go to the line that a fact comes from."""
    if fact := _fact(ui, given):
        jump_to(ui, fact.evidence.file, fact.evidence.line)


def _agents(ui: UiState) -> list[Row]:
    return [row("[ ] " if name in ui.session.state.agents_off else "[x] ", name, item=name) for name in SWITCHES]


@action("G", needs=(writable,), argument=Argument("NAME", "Switch an agent off or on", choices=_agents))
def agent(ui: UiState, given: Given) -> None:
    """Switch an agent, or search, off or on."""
    _switch(ui, given.text)


def _present_type(ui: UiState, given: Given) -> str:
    """Of the fact under the cursor, else the first parameter's name."""
    if (fact := _fact(ui, given)) and fact.param:
        return f"{fact.param}: {' | '.join(fact.types)}"
    params = ui.session.index.by_id[given.function].params if ui.session.index else ()
    return f"{params[0].name}: " if params else ""


_TYPE = Argument("PARAMETER: TYPE", "Correct a parameter's type", "port: string | number", initial=_present_type)


@action("T", needs=(indexed, a_function), slow="Correcting the type", argument=_TYPE)
def type_(ui: UiState, given: Given) -> None:
    """Correct a parameter's type, for the model and for search."""
    param, colon, types = given.text.partition(":")
    if not colon:
        raise JstcError(f"Give the parameter and its type, such as `{_TYPE.example}`.")
    ui.session.steering.correct_type(given.function, param.strip(), types.strip())
    _changed(ui, f"The prompt now says that {param.strip()} is {types.strip()}.")


_HINT = Argument("TEXT", "Tell the model about this function", "try -1; for a method, `code that builds its receiver`")


@action("h", needs=(indexed, a_function), slow="Adding the hint", argument=_HINT)
def hint(ui: UiState, given: Given) -> None:
    """Add a hint or a fact, in plain words, to the function's prompts."""
    ui.session.steering.add_fact(given.function, given.text)
    _changed(ui, "The hint is in the prompt.")


_PROMPT = Argument(
    "TEXT", "Edit the prompt", form="text", initial=lambda d, g: d.session.steering.context(g.function).prompt
)


@action("e", needs=(indexed, a_function), argument=_PROMPT)
def edit_prompt(ui: UiState, given: Given) -> None:
    """Edit the function's prompt."""
    ui.session.steering.edit_prompt(given.function, given.text)
    ui.frontend.show("prompt")
    _changed(ui, "The function's requests now use your prompt.")


prompt_editor = in_editor(edit_prompt, "prompt-editor", "E", "Edit the function's prompt in $EDITOR")


@action("P", needs=(writable, lambda ui: "The prompt has not been edited." if ui.work.prompt is None else ""))
def reset_prompt(ui: UiState, given: Given) -> None:
    """Go back to the prompt that is built from the facts."""
    ui.session.steering.edit_prompt(given.function, None)
    ui.frontend.say("The prompt is built from the facts again.")
