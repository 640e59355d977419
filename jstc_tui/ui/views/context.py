"""What the model is told and why, and what it answers."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from jstc_tui.domain.text import counted, place
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.text import ACCENT, BAD, FAINT, GOOD, WARN, Row, code_rows, note, paragraph, row

if TYPE_CHECKING:
    from jstc_tui.context import FactUse

LEGEND = "[x] in the prompt   [*] pinned   [ ] left out   [-] switched off"
AGENTS = ("user", "semantic", "structural", "library", "examples")
_NO_FUNCTION = "Select a function to see what the model is told about it."


def facts(ui: UiState, _: int, agent: str = "") -> list[Row]:
    """Those of one agent, or of all."""
    if ui.function is None or (context := ui.context) is None:
        return note("…" if ui.function else _NO_FUNCTION)
    left_out = sum(use.reason == "over budget" for use in context.facts)
    rows = [row((f"{context.tokens}/{context.room} tokens", "bold"), (f" of facts, {left_out} over budget", FAINT))]
    if context.edited:
        rows.append(row((f"Your edited prompt is sent instead. {ui.press('reset-prompt')} to go back.", WARN)))
    if not context.gathered:
        rows += note(
            "Gathering…" if ui.can_preview_facts else f"{ui.press('gather')} to have the agents gather their facts."
        )
    for name in (agent,) if agent else AGENTS:
        # Not sorted by use, or a fact would move from under the cursor as it is switched.
        uses = [use for use in context.facts if use.fact.agent == name]
        if uses or agent or (name != "user" and context.gathered):
            rows.append(_heading(ui, name, uses))
            rows += [each for use in uses for each in _fact(use)]
    return rows


def _heading(ui: UiState, agent: str, uses: list[FactUse]) -> Row:
    used = [use for use in uses if use.used]
    summary = f"{len(used)} of {counted(len(uses), 'fact')}, {counted(sum(use.fact.tokens for use in used), 'token')}"
    if agent in ui.session.state.agents_off:
        summary = "switched off"
    item = None if agent == "user" else Item("agent", agent)
    return row(("yours" if agent == "user" else agent, f"bold {ACCENT}"), (f"  {summary}", FAINT), item=item)


def _fact(use: FactUse) -> list[Row]:
    fact, evidence = use.fact, use.fact.evidence
    box = "[*]" if use.reason == "pinned" else "[x]" if use.used else "[-]" if "switched off" in use.reason else "[ ]"
    details = [
        "" if use.used else use.reason,
        f"{fact.tokens} tok",
        f"conf {fact.confidence:.2f}",
        "" if fact.score is None else f"score {fact.score:.2f}",
        "the model's claim" if fact.by_model else "",
        place(evidence.file, evidence.line),
        evidence.note,
    ]
    text = fact.text if len(fact.text) <= 240 else f"{fact.text[:239]}…"
    head = row((f"{box} ", GOOD if use.used else FAINT), (text, "" if use.used else FAINT), indent=4)
    return [Row(head.text, Item("fact", fact.id), 4), row("    ", (" · ".join(filter(None, details)), FAINT), indent=4)]


def prompt_rows(text: str) -> list[Row]:
    return [
        row((each.text.plain, ACCENT)) if each.text.plain.startswith("=== ") else Row(each.text)
        for each in paragraph(text)
    ]


def prompt(ui: UiState, _: int) -> list[Row]:
    if ui.function is None or (context := ui.context) is None:
        return note("…" if ui.function else _NO_FUNCTION)
    if not context.prompt:
        return note("No prompt yet." if ui.function.public else "Only exported functions have prompts.")
    which = "Your edited" if context.edited else "The next" if ui.session.machine.indexed else "The last"
    return [row((f"{which} prompt for {ui.function.name}", "bold")), *_with_changes(ui.earlier_prompt, context.prompt)]


def _with_changes(old: str, new: str) -> list[Row]:
    """The latest change is marked in the margin, and the cursor goes to it."""
    before, after = prompt_rows(old), prompt_rows(new)
    matcher = SequenceMatcher(None, [each.text.plain for each in before], [each.text.plain for each in after])
    rows = []
    for change, old_start, old_end, start, end in matcher.get_opcodes():
        if change == "equal":
            rows += [row("  ", each.text, indent=4) for each in after[start:end]]
            continue
        gone = [row((f"- ({counted(old_end - old_start, 'line')} taken out)", BAD))]
        first, *rest = [row((f"+ {each.text.plain}", GOOD), indent=4) for each in after[start:end]] or gone
        rows += [Row(first.text, Item("mark", new, start), first.indent), *rest]
    return rows


def sample_rows(prompt: str, texts: tuple[str, ...], file: str) -> list[Row]:
    """Each sample after the last line of the prompt, which it continues."""
    opening, rows = prompt.rpartition("\n")[2], []
    for number, text in enumerate(texts, 1):
        first, *rest = code_rows(opening + text, file)
        rows += [row((f"{number} ", ACCENT), first.text, indent=4), *(row("  ", r.text, indent=4) for r in rest)]
    return rows


def reply(ui: UiState, _: int) -> list[Row]:
    machine = ui.session.machine
    if attempt := machine.asking:
        function, texts = ui.session.state.functions[attempt.step.function], machine.models.meter.texts
        if not any(texts):
            return [row((f"The model is reading the prompt for {function.name}…", "bold"))]
        heading = row((f"The model is writing, for {function.name}…", "bold"))
        return [heading, *sample_rows(attempt.prompts[-1], texts, function.file)]
    attempt = ui.work.last_request
    if attempt is None or not attempt.replies:
        return note(f"No reply for this function yet. {ui.press('ask')} to ask the model now.")
    rows = []
    for turn, (asked, texts) in enumerate(zip(attempt.prompts, attempt.replies, strict=False)):
        what = f"Repair {turn}" if turn else f"Step {attempt.number}, {attempt.step.strategy}"
        rows += [
            row((what, "bold"), (f"  {counted(len(texts), 'sample')}", FAINT)),
            *sample_rows(asked, texts, ui.file),
        ]
    return rows
