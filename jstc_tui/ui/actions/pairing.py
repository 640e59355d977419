"""Writing tests together: asking for them, judging them and saving them."""

import os
from pathlib import Path
from typing import Literal

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.ui.actions.browsing import jump_to
from jstc_tui.ui.actions.record import Argument, Given, a_function, a_model, action, in_editor, indexed, writable
from jstc_tui.ui.actions.running import fulfil
from jstc_tui.ui.desk import Desk, Item
from jstc_tui.ui.views.results import diff_rows
from jstc_tui.ui.views.text import count

_TESTS, _SUSPECTS = ("tests",), ("suspects",)
_UNDONE: dict[type, str] = {
    ev.Written: "the write", ev.FactSet: "the change to a fact", ev.FactAdded: "the fact that you added",
    ev.AgentSwitched: "the agent's switch", ev.PromptEdited: "the edit of the prompt", ev.Noted: "the note",
    ev.ScenarioAdded: "the scenario", ev.Authored: "your test", ev.Decided: "the decision on a test",
    ev.Renamed: "the new title", ev.Judged: "the verdict", ev.Reported: "the bug report", ev.Rewound: "the step back",
}  # fmt: skip


def _opening(desk: Desk, given: Given) -> str:
    """The last call again, to vary it, or else the start of one."""
    if desk.trial and desk.trial[1].function == given.function:
        return desk.trial[0]
    return desk.session.steering.call_opening(given.function) if given.function else ""


@action("t", needs=(indexed,), slow="Running your call", argument=Argument("CODE", "Try a call", initial=_opening))
def try_(desk: Desk, given: Given) -> None:
    """Type a call, and see its result."""
    trial = desk.session.authoring.try_call(given.text, given.function or None)
    desk.trial = given.text, trial
    desk.front.show("tests", Item("trial"))
    keepable = trial.outcome.status == "ok"
    desk.front.say(f"{desk.press('accept')} to keep it as a test." if keepable else trial.result)


_SCENARIO = Argument("TEXT", "Describe a test that you want", "rejects a port above 65535")


@action("i", needs=(indexed, a_function, a_model), slow="Asking", argument=_SCENARIO)
def scenario(desk: Desk, given: Given) -> None:
    """Describe a test in plain words, and have the model write it."""
    desk.session.steering.add_scenario(given.function, given.text)
    fulfil(desk, given.function)


@action("a", "enter", views=("source",), on=("line",), needs=(indexed,), slow="Aiming")
def aim(desk: Desk, given: Given) -> None:
    """Ask for a test that reaches a line."""

    def verdict() -> str:
        reach = desk.session.state.reach
        goals = [goal for goal in reach.goals(given.id, given.number, given.number) if goal.kind != "mutant"]
        return f"Line {given.number} is {'covered' if all(g.id in reach.done for g in goals) else 'not yet covered'}: "

    fulfil(desk, desk.session.steering.aim_at(given.id, given.number), verdict)


@action("a", views=_TESTS, on=("test", "candidate", "trial"), needs=(writable,))
def accept(desk: Desk, given: Given) -> None:
    """Accept a test or its changed behaviour; keep your call, or a failed candidate's, with what it really gives."""
    session, trial = desk.session, desk.trial
    assert given.item
    kind = given.item.kind
    if kind == "test" and session.state.tests[given.id].status not in ("changed", "insisted"):
        session.authoring.accept_test(given.id)
        desk.front.say("Accepted: the test is never pruned.")
        return

    def job() -> None:
        if kind == "test":
            session.authoring.accept_test(given.id)
            desk.front.say("The test now expects the new behaviour.")
            return
        if kind == "trial" and trial:
            test, desk.trial = session.authoring.keep_trial(trial[1]), None
        else:
            test = session.authoring.accept_observed(int(given.id), given.number)
        desk.visit(Item("function", test.function))
        desk.front.show("tests", Item("test", test.id))
        desk.front.say(f"Kept: {test.title}")

    desk.front.work("Keeping the test", job)


@action("r", "delete", views=_TESTS, on=("test", "trial"), needs=(writable,))
def reject(desk: Desk, given: Given) -> None:
    """Reject a test, so that it is not written, or discard your call."""
    if given.item == Item("trial"):
        desk.trial = None
        return
    desk.session.steering.reject_test(given.id)
    desk.front.say(f"Rejected. {desk.press('undo')} to undo.")


@action("b", views=_TESTS, on=("candidate", "test"), needs=(writable,), slow="Noting the bug")
def bug(desk: Desk, given: Given) -> None:
    """The code is wrong: keep a failed candidate as a suspected bug, or a test that now fails as it is."""
    if given.item and given.item.kind == "test":
        desk.session.steering.keep_failing(given.id)
        desk.front.say("The test stays as it is, and fails until the code is mended.")
    else:
        desk.front.show("suspects", Item("suspect", desk.session.authoring.report_bug(int(given.id), given.number).id))


@action("r", views=_TESTS, on=("candidate",), needs=(indexed, a_model), slow="Repairing")
def repair(desk: Desk, given: Given) -> None:
    """Have the model repair a failed candidate."""
    desk.session.steering.repair(int(given.id), given.number)
    fulfil(desk, given.function)


_TITLE = Argument("TITLE", "Rename the test", initial=lambda desk, given: desk.session.state.tests[given.id].test.title)


@action("n", views=_TESTS, on=("test",), needs=(indexed,), argument=_TITLE)
def rename(desk: Desk, given: Given) -> None:
    """Rename a test."""
    desk.session.steering.rename_test(given.id, given.text)
    desk.front.say("Renamed.")


_CODE = Argument(
    "CODE", "Edit the test", form="text", initial=lambda desk, given: desk.session.authoring.editable(given.id)
)


@action("e", "enter", views=_TESTS, on=("test",), needs=(indexed,), slow="Running the edited test", argument=_CODE)
def edit(desk: Desk, given: Given) -> None:
    """Edit a test, and run it again."""
    test = desk.session.authoring.edit_test(given.id, given.text)
    desk.front.show("tests", Item("test", test.id))
    desk.front.say("The edited test passes, and takes the old one's place.")


editor = in_editor(edit, "editor", "E", "Edit a test in $EDITOR, and run it again")


@action("N", views=_TESTS, on=("test",), needs=(writable,), argument=Argument("TEXT", "A note on this test"))
def note_test(desk: Desk, given: Given) -> None:
    """Leave a note on a test."""
    desk.session.steering.note(given.id, given.text)
    desk.front.say("Noted.")


@action("N", needs=(writable, a_function), argument=Argument("TEXT", "A note on this function"))
def note(desk: Desk, given: Given) -> None:
    """Leave a note on the selected function."""
    desk.session.steering.note(given.function, given.text)
    desk.front.say("Noted. It shows above the function's tests.")


@action("b", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Judging")
def confirm(desk: Desk, given: Given) -> None:
    """Judge a suspect to be a bug."""
    desk.session.authoring.judge(given.id, "bug")
    desk.front.say(f"It is a bug, so no test pins it. {desk.press('report')} to save a report.")


@action("a", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Judging")
def intended(desk: Desk, given: Given) -> None:
    """Judge a suspect to be intended behaviour, which a test may then pin."""
    desk.session.authoring.judge(given.id, "intended")
    desk.front.say("It is intended, so tests may pin it.")


@action("r", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Judging")
def reopen(desk: Desk, given: Given) -> None:
    """Take back the verdict on a suspect."""
    desk.session.authoring.judge(given.id, "open")
    desk.front.say("The suspect is open again.")


@action("enter", views=_SUSPECTS, on=("suspect",))
def locate(desk: Desk, given: Given) -> None:
    """Go to a suspect's function and evidence."""
    suspect = desk.session.state.suspects[given.id].suspect
    desk.visit(Item("function", suspect.function))
    if suspect.evidence.file:
        jump_to(desk, suspect.evidence.file, suspect.evidence.line)
    else:
        desk.front.show("source")


def _export(desk: Desk, given: Given, form: Literal["report", "test"]) -> None:
    if not given.text.strip():
        raise JstcError("Give a new file to write to.")
    path = Path(desk.session.state.project) / os.path.expanduser(given.text.strip())
    desk.session.authoring.export_suspect(given.id, form, path)
    desk.front.say(f"Wrote {given.text.strip()}.")


_REPORT = Argument("FILE", "Save the report in the project as", initial=lambda desk, given: f"bug-{given.id}.md")
_SKIPPED = Argument("FILE", "Save the skipped test as", "a new file in the folder of generated tests")


@action("e", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Exporting", argument=_REPORT)
def report(desk: Desk, given: Given) -> None:
    """Save a suspect as a Markdown report."""
    _export(desk, given, "report")


@action("E", views=_SUSPECTS, on=("suspect",), needs=(writable,), slow="Exporting", argument=_SKIPPED)
def skipped_test(desk: Desk, given: Given) -> None:
    """Save a suspect as a skipped test."""
    _export(desk, given, "test")


@action("d", needs=(writable,), slow="Confirming the tests")
def diff(desk: Desk, given: Given) -> None:
    """Confirm the tests, and show what writing them would change."""
    changes = desk.session.authoring.diff()
    desk.diff = len(desk.session.events), changes
    desk.front.show("diff")


@action("w", needs=(writable,), slow="Confirming the tests")
def write(desk: Desk, given: Given) -> None:
    """Show the diff, and then write the tests into the project."""
    state = desk.session.state
    changes = desk.session.authoring.diff() if state.tests or state.unsaved else []
    if not changes:
        empty = f"There are no tests to write yet. {desk.press('continue')} to generate some."
        desk.front.say("The saved tests are up to date." if state.wanted_tests() else empty)
        return

    def job() -> None:
        written = desk.session.authoring.write()
        files = count(len(changes), "file")
        what = f"Wrote {count(written.added, 'test')} in {files}." if written.added else f"Changed {files}."
        desk.front.say(" ".join((f"{what} Run them with: {written.command}", *(f"\n{a}" for a in written.advice))))

    heading = f"Write {count(len(desk.session.state.to_write()), 'test')}? {count(len(changes), 'file')} will change"
    rows = diff_rows(changes, state.project)
    desk.front.confirm(heading, lambda _: rows, "write", job)


@action("u", needs=(writable,), slow="Undoing")
def undo(desk: Desk, given: Given) -> None:
    """Undo your last edit, verdict, write or step back."""
    desk.front.say(f"Undid {_UNDONE.get(type(desk.session.authoring.undo()), 'the last change')}.")
