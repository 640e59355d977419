"""One-line summaries: coverage, and where the work stands."""

from rich.text import Text

from jstc_tui.domain.events import STAGES, Breakpoint
from jstc_tui.domain.text import counted
from jstc_tui.engine.session import Session
from jstc_tui.ui.state import UiState
from jstc_tui.ui.views.text import ACCENT, FAINT, WARN, line, safe, share


def totals(ui: UiState, brief: bool = False) -> Text:
    state = ui.session.state
    if state.index is None:
        return line()
    total, (statements, branches) = state.coverage(), ("stmt", "br") if brief else ("statements", "branches")
    suspects = sum(entry.raised for entry in state.suspects.values())
    text = line((f"{statements} ", FAINT), share(total.statements), (f"  {branches} ", FAINT), share(total.branches))
    if not brief:
        text += line(("  mutants ", FAINT), f"{total.mutants[0]}/{total.mutants[1]}")
    text += line(f"  {counted(state.test_count, 'test')}")
    text += line(("*" if brief else " (unwritten)", FAINT)) if state.unsaved else line()
    return text + line((f"  {suspects}?" if brief else f"  {counted(suspects, 'suspect')}", WARN)) if suspects else text


def stages(ui: UiState) -> Text:
    """The road that every candidate takes, with the running step in brackets, or else the last one ticked."""
    state = ui.session.state
    last = state.steps[-1] if state.steps else None
    text = line()
    for stage in STAGES:
        text += line(("●", WARN)) if Breakpoint("stage", stage) in state.breakpoints else line()
        if last and last.step.stage == stage:
            label = f"[{stage.upper()}]" if last.end is None else stage + ("■" if last.end.stopped else "✓")
            text += line((label, f"bold {ACCENT}"))
        else:
            text += line((stage, FAINT))
        text += line(" ")
    return text


def pace(ui: UiState) -> str:
    """The model's speed while it writes, and the most that the run can still take."""
    session, parts = ui.session, []
    if session.machine.asking:
        meter = session.machine.models.meter
        writing = f"{meter.tokens_per_second:.0f} tokens/s" if meter.tokens_per_second else "writing"
        parts.append(writing if any(meter.texts) else "reading the prompt")
    if session.machine.seconds_left is not None:
        minutes, seconds = divmod(int(session.machine.seconds_left), 60)
        parts.append(f"≤{minutes}:{seconds:02} left")
    return "  ".join(parts)


def greeting(ui: UiState) -> str:
    """Teaches the next key."""
    session, state, how = ui.session, ui.session.state, ui.frontend.how
    if session.machine.read_only:
        return f"Following session {session.id}, read-only. {ui.press('steps')} to see its steps."
    if state.imported:
        return f"This session was imported, and runs nothing until you ask. {ui.press('step')} to go on with it."
    if not session.machine.indexed:
        return "Reading the project, and running its own tests…"
    found = counted(len(state.targets), "function") + f", {counted(len(state.skipped), 'file')} skipped" * bool(
        state.skipped
    )
    start = f"{ui.press('continue')} to test them all, or {how('step')} to take one step."
    model = "" if state.model else f"\nThere is no model: {how('model')} to choose one."
    return f"{found}. {start}{model}"


def after_edits(ui: UiState, files: list[str]) -> str:
    changed = [entry for entry in ui.session.state.tests.values() if entry.status == "changed"]
    names = ", ".join(dict.fromkeys(ui.name(entry.test.function) for entry in changed))
    result = (
        f"Behaviour changed in {names}: see {counted(len(changed), 'test')} marked ✗." if changed else "No test broke."
    )
    return f"You edited {', '.join(files)}. {result}"


def farewell(session: Session) -> str:
    """What stays on the terminal."""
    state = session.state
    if state.unsaved and state.wanted_tests() and not session.machine.read_only:
        return (
            f"Some tests are not written yet. Session {session.id} keeps them: open the project again to write them.\n"
        )
    return safe(f"Run the saved tests with: {state.written.command}\n") if state.written else ""
