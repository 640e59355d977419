"""Writing tests together: asking for them, judging them and saving them."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Literal

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.text import counted
from jstc_tui.session.shortfall import dropped_in_full
from jstc_tui.ui.actions.browsing import jump_to
from jstc_tui.ui.actions.record import Argument, Given, a_function, a_model, action, in_editor, indexed, writable
from jstc_tui.ui.actions.running import fulfil
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.results import diff_rows

_TESTS, _SUSPECTS = ("tests",), ("suspects",)
_UNDONE: dict[type, str] = {
    ev.Written: "the write", ev.FactSet: "the change to a fact", ev.FactAdded: "the fact that you added",
    ev.AgentSwitched: "the agent's switch", ev.PromptEdited: "the edit of the prompt", ev.Noted: "the note",
    ev.ScenarioAdded: "the scenario", ev.Authored: "your test", ev.Decided: "the decision on a test",
    ev.Renamed: "the new title", ev.Judged: "the verdict", ev.Reported: "the bug report", ev.Rewound: "the step back",
    ev.SetUpAdded: "the set-up", ev.SetUpDropped: "dropping the set-up", ev.Pasted: "your file of tests",
    ev.SetUpsShared: "keeping the set-ups with the project",
}  # fmt: skip


def _opening(ui: UiState, given: Given) -> str:
    """The last call again, to vary it, or else the start of one."""
    if ui.trial and ui.trial[1].function == given.function:
        return ui.trial[0]
    return ui.session.steering.call_opening(given.function) if given.function else ""


@action("t", needs=(indexed,), slow="Running your call", argument=Argument("CODE", "Try a call", initial=_opening))
def try_(ui: UiState, given: Given) -> None:
    """Type a call or paste a test, and see its result."""
    trial = ui.session.authoring.try_call(given.text, given.function or None)
    ui.trial = given.text, trial
    ui.frontend.show("tests", Item("trial"))
    how = f"save it as {trial.file.name}" if trial.file else "keep it as a test"
    ui.frontend.say(f"{ui.press('accept')} to {how}." if trial.outcome.status == "ok" else trial.result)


def _last_typed(ui: UiState, given: Given) -> str:
    return ui.trial[0] if ui.trial and ui.trial[1].function == given.function else ""


_TYPED = Argument("CODE", "Type or paste a test", form="text", initial=_last_typed)
type_test = replace(try_, id="type-test", keys=("I",), description="Type a test of several lines", argument=_TYPED)


_SCENARIO = Argument("TEXT", "Describe a test that you want", "rejects a port above 65535")


@action("i", needs=(indexed, a_function, a_model), slow="Asking", argument=_SCENARIO)
def scenario(ui: UiState, given: Given) -> None:
    """Describe a test in plain words, and have the model write it."""
    ui.session.steering.add_scenario(given.function, given.text)
    fulfil(ui, given.function)


@action("a", "enter", views=("source",), on=("line",), needs=(indexed,), slow="Aiming")
def aim(ui: UiState, given: Given) -> None:
    """Ask for a test that reaches a line."""

    def verdict() -> str:
        reach = ui.session.state.reach
        goals = [goal for goal in reach.goals(given.id, given.number, given.number) if goal.kind != "mutant"]
        return f"Line {given.number} is {'covered' if all(g.id in reach.done for g in goals) else 'not yet covered'}: "

    fulfil(ui, ui.session.steering.aim_at(given.id, given.number), verdict)


@action("a", views=_TESTS, on=("test", "candidate", "trial"), needs=(writable,))
def accept(ui: UiState, given: Given) -> None:
    """Accept a test or its changed behaviour; keep your call, or a failed candidate's, with what it really gives."""
    session, trial = ui.session, ui.trial
    assert given.item
    kind = given.item.kind
    if kind == "test" and session.state.tests[given.id].status not in ("changed", "insisted"):
        session.authoring.accept_test(given.id)
        ui.frontend.say("Accepted: the test is never pruned.")
        return

    def job() -> None:
        if kind == "test":
            session.authoring.accept_test(given.id)
            ui.frontend.say("The test now expects the new behaviour.")
            return
        if kind == "trial" and trial and trial[1].file:
            saved, ui.trial = session.authoring.keep_file(trial[1]), None
            ui.frontend.say(f"Saved as {saved}, among your own tests. {ui.press('undo')} to undo.")
            return
        if kind == "trial" and trial:
            test, ui.trial = session.authoring.keep_trial(trial[1]), None
        else:
            test = session.authoring.accept_observed(int(given.id), given.number)
        ui.visit(Item("function", test.function))
        ui.frontend.show("tests", Item("test", test.id))
        ui.frontend.say(f"Kept: {test.title}")

    ui.frontend.work("Keeping the test", job)


@action("r", "delete", views=_TESTS, on=("test", "trial"), needs=(writable,))
def reject(ui: UiState, given: Given) -> None:
    """Reject a test, so that it is not written, or discard your call."""
    if given.item == Item("trial"):
        ui.trial = None
        return
    ui.session.steering.reject_test(given.id)
    ui.frontend.say(f"Rejected. {ui.press('undo')} to undo.")


@action("b", views=_TESTS, on=("candidate", "test"), needs=(writable,), slow="Noting the bug")
def bug(ui: UiState, given: Given) -> None:
    """The code is wrong: keep a failed candidate as a suspected bug, or a test that now fails as it is."""
    if given.item and given.item.kind == "test":
        ui.session.steering.keep_failing(given.id)
        ui.frontend.say("The test stays as it is, and fails until the code is mended.")
    else:
        ui.frontend.show("suspects", Item("suspect", ui.session.authoring.report_bug(int(given.id), given.number).id))


@action("r", views=_TESTS, on=("candidate",), needs=(indexed, a_model), slow="Repairing")
def repair(ui: UiState, given: Given) -> None:
    """Have the model repair a failed candidate."""
    ui.session.steering.repair(int(given.id), given.number)
    fulfil(ui, given.function)


_TITLE = Argument("TITLE", "Rename the test", initial=lambda ui, given: ui.session.state.tests[given.id].test.title)


@action("n", views=_TESTS, on=("test",), needs=(indexed,), argument=_TITLE)
def rename(ui: UiState, given: Given) -> None:
    """Rename a test."""
    ui.session.steering.rename_test(given.id, given.text)
    ui.frontend.say("Renamed.")


_CODE = Argument(
    "CODE", "Edit the test", form="text", initial=lambda ui, given: ui.session.authoring.editable(given.id)
)


@action("e", "enter", views=_TESTS, on=("test",), needs=(indexed,), slow="Running the edited test", argument=_CODE)
def edit(ui: UiState, given: Given) -> None:
    """Edit a test, and run it again."""
    test = ui.session.authoring.edit_test(given.id, given.text)
    ui.frontend.show("tests", Item("test", test.id))
    ui.frontend.say("The edited test passes, and takes the old one's place.")


editor = in_editor(edit, "editor", "E", "Edit a test in $EDITOR, and run it again")


@action("N", views=_TESTS, on=("test",), needs=(writable,), argument=Argument("TEXT", "A note on this test"))
def note_test(ui: UiState, given: Given) -> None:
    """Leave a note on a test."""
    ui.session.steering.note(given.id, given.text)
    ui.frontend.say("Noted.")


@action("N", needs=(writable, a_function), argument=Argument("TEXT", "A note on this function"))
def note(ui: UiState, given: Given) -> None:
    """Leave a note on the selected function."""
    ui.session.steering.note(given.function, given.text)
    ui.frontend.say("Noted. It shows above the function's tests.")


@action("b", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Judging")
def confirm(ui: UiState, given: Given) -> None:
    """Judge a suspect to be a bug."""
    ui.session.authoring.judge(given.id, "bug")
    ui.frontend.say(f"It is a bug, so no test pins it. {ui.press('report')} to save a report.")


@action("a", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Judging")
def intended(ui: UiState, given: Given) -> None:
    """Judge a suspect to be intended behaviour, which a test may then pin."""
    ui.session.authoring.judge(given.id, "intended")
    ui.frontend.say("It is intended, so tests may pin it.")


@action("r", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Judging")
def reopen(ui: UiState, given: Given) -> None:
    """Take back the verdict on a suspect."""
    ui.session.authoring.judge(given.id, "open")
    ui.frontend.say("The suspect is open again.")


@action("enter", views=_SUSPECTS, on=("suspect",))
def locate(ui: UiState, given: Given) -> None:
    """Go to a suspect's function and evidence."""
    suspect = ui.session.state.suspects[given.id].suspect
    ui.visit(Item("function", suspect.function))
    if suspect.evidence.file:
        jump_to(ui, suspect.evidence.file, suspect.evidence.line)
    else:
        ui.frontend.show("source")


def _export(ui: UiState, given: Given, form: Literal["report", "test"]) -> None:
    if not given.text.strip():
        raise JstcError("Give a new file to write to.")
    path = Path(ui.session.state.project) / os.path.expanduser(given.text.strip())
    ui.session.authoring.export_suspect(given.id, form, path)
    ui.frontend.say(f"Wrote {given.text.strip()}.")


_REPORT = Argument("FILE", "Save the report in the project as", initial=lambda ui, given: f"bug-{given.id}.md")
_SKIPPED = Argument("FILE", "Save the skipped test as", "a new file in the folder of generated tests")


@action("e", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Exporting", argument=_REPORT)
def report(ui: UiState, given: Given) -> None:
    """Save a suspect as a Markdown report."""
    _export(ui, given, "report")


@action("E", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Exporting", argument=_SKIPPED)
def skipped_test(ui: UiState, given: Given) -> None:
    """Save a suspect as a skipped test."""
    _export(ui, given, "test")


@action("d", needs=(writable,), slow="Confirming the tests")
def diff(ui: UiState, given: Given) -> None:
    """Confirm the tests, and show what writing them would change."""
    changes = ui.session.authoring.diff()
    ui.diff = len(ui.session.events), changes
    ui.frontend.show("diff")


@action("w", needs=(writable,), slow="Confirming the tests")
def write(ui: UiState, given: Given) -> None:
    """Show the diff, and then write the tests into the project."""
    state = ui.session.state
    changes = ui.session.authoring.diff() if state.tests or state.unsaved else []
    if not changes:
        empty = f"There are no tests to write yet. {ui.press('continue')} to generate some."
        if lost := dropped_in_full(ui.session.state):
            empty = f"Every test was dropped. {'; '.join(lost)}. {ui.press('why')} to see what would help."
        ui.frontend.say("The saved tests are up to date." if state.wanted_tests() else empty)
        return

    def job() -> None:
        written = ui.session.authoring.write()
        files = counted(len(changes), "file")
        what = f"Wrote {counted(written.added, 'test')} in {files}." if written.added else f"Changed {files}."
        ui.frontend.say(" ".join((f"{what} Run them with: {written.command}", *(f"\n{a}" for a in written.advice))))

    heading = f"Write {counted(len(ui.session.state.to_write()), 'test')}? {counted(len(changes), 'file')} will change"
    rows = diff_rows(changes, state.project)
    ui.frontend.confirm(heading, lambda _: rows, "write", job)


@action("u", needs=(writable,), slow="Undoing")
def undo(ui: UiState, given: Given) -> None:
    """Undo your last edit, verdict, write or step back."""
    ui.frontend.say(f"Undid {_UNDONE.get(type(ui.session.authoring.undo()), 'the last change')}.")
