"""Tests, candidates that failed, suspected bugs, the diff and messages."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence

from jstc_tui.domain.events import Candidate
from jstc_tui.domain.suite import FileChange
from jstc_tui.domain.text import counted, place
from jstc_tui.session.progress import SuspectEntry, TestEntry
from jstc_tui.session.shortfall import skipped_by_cause
from jstc_tui.session.why import is_blocked
from jstc_tui.ui.state import Item, Level, UiState
from jstc_tui.ui.views.text import ACCENT, BAD, FAINT, GOOD, WARN, Row, code_rows, line, note, paragraph, row

LEGEND = "✓ passes   ★ accepted   ✗ fails   – rejected   ○ a candidate on its way   ▶ your call"
LEVELS: dict[Level, tuple[str, str]] = {"info": ("", ""), "warning": ("! ", WARN), "error": ("✗ ", BAD)}
_MARKS = {"kept": ("✓", GOOD), "accepted": ("★", GOOD), "rejected": ("–", FAINT)}
_STANDINGS = {
    "tested": ("✓ ", GOOD, ""),
    "untested": ("○ ", FAINT, "  no test asserts this"),
    "contradicted": ("✗ ", BAD, "  the code contradicts this"),
}
_MOST_WITH_CODE = 40  # tests; a longer list shows titles only
_LATEST_MESSAGES = 200


def tests(ui: UiState, width: int) -> list[Row]:
    state, function = ui.session.state, ui.function
    if function:
        entries = state.tests_of(function.id)
    else:
        owners = [id for id, outline in state.functions.items() if ui.file in ("", outline.file)]
        entries = [entry for owner in (ui.file, *owners) for entry in state.tests_of(owner)]
    entries = [entry for entry in entries if entry.wanted or entry.status in ("rejected", "postponed")]
    rows = _notes(ui, function.id, "") if function else []
    rows += _trial(ui) + _on_disk(ui)
    for entry in sorted(entries, key=lambda entry: entry.status != "changed"):
        rows += _test(ui, entry, width, with_code=len(entries) <= _MOST_WITH_CODE)
    rows += _candidates(ui) + _scenarios(ui) + _set_ups(ui)
    if function and is_blocked(state, function.id):
        rows += note(f"No call has made a test. {ui.press('why')} to see why.")
    return rows or note(
        f"No tests here yet. {ui.press('step')} to take a step, or {ui.frontend.how('try')} to try a call."
    )


def gains(entry: TestEntry) -> str:
    parts = [
        f"+{counted(entry.statements, 'statement')}" if entry.statements else "",
        f"+{counted(entry.branches, 'branch')}" if entry.branches else "",
        f"kills {entry.kills}" if entry.kills else "",
    ]
    return "  ".join(filter(None, parts))


def _notes(ui: UiState, subject: str, margin: str) -> list[Row]:
    notes = ui.session.state.notes.get(subject, ())
    return [row(margin, (f"✎ {each.text}", ACCENT), (f"  {each.author}", FAINT), indent=4) for each in notes]


def _on_disk(ui: UiState) -> list[Row]:
    """Saved tests that fail, and that the session does not hold."""
    state, rows = ui.session.state, []
    for test in state.on_disk.failing:
        is_held = test.id in state.tests and state.tests[test.id].wanted
        if not is_held and (ui.function is None or ui.function.id in test.functions):
            rows += [row(("✗ ", BAD), (test.name, "bold"), (f"  {test.file}", FAINT)), row("  ", (test.reason, BAD))]
    return rows


def _trial(ui: UiState) -> list[Row]:
    if ui.trial is None:
        return []
    code, trial = ui.trial
    new = f"  reaches {counted(trial.new_goals, 'new goal')}" if trial.new_goals else ""
    lines = code.strip().splitlines()
    return [
        row(("▶ ", ACCENT), (lines[0] if len(lines) == 1 else trial.title or "Your code", "bold"), item=Item("trial")),
        row("  ", (trial.result, GOOD if trial.outcome.status == "ok" else BAD), (new, FAINT)),
        *(code_rows(code.strip(), ui.file, "    ") if len(lines) > 1 else []),
        *(paragraph(trial.outcome.output, FAINT, "  │ ") if trial.outcome.output else []),
    ]


def _test(ui: UiState, entry: TestEntry, width: int, with_code: bool) -> list[Row]:
    test, (mark, style) = entry.test, _MARKS.get(entry.status, ("✗", BAD))
    is_pinning = entry.status == "kept" and any(
        test.id in one.suspect.pinned_by for one in ui.session.state.raised_suspects()
    )
    mark, style = ("?", WARN) if is_pinning else (mark, style)
    title = (test.title, "bold" if entry.wanted else f"strike {FAINT}")
    head, details = line((f"{mark} ", style), title), line((f"  {test.origin}  {gains(entry)}".rstrip(), FAINT))
    item = Item("test", test.id)
    rows = [Row(head + details, item)] if len(head) + len(details) <= width else [Row(head, item), Row(details)]
    if entry.status == "changed":
        choice = f"{ui.press('accept')} to accept it, or {ui.frontend.how('bug')} to keep the test."
        rows.append(row("  ", (f"Behaviour changed: {entry.reason}", BAD), f" {choice}"))
    elif entry.status == "insisted":
        rows.append(row("  ", ("Kept, and failing until the code is mended.", BAD)))
    elif is_pinning:
        rows.append(row("  ", ("It expects a suspected bug.", WARN)))
    elif entry.status == "postponed":
        rows.append(row("  ", (f"Not written: {entry.reason}", WARN)))
    rows += _notes(ui, test.id, "  ")
    return rows + (code_rows(entry.code, ui.file, "    ") if with_code and entry.wanted else [])


def candidate_rows(candidate: Candidate, file: str, item: Item | None = None) -> list[Row]:
    failed = candidate.status in ("invalid", "failed")
    mark = ("✗ ", BAD) if failed else ("✓ ", GOOD) if candidate.status == "kept" else ("○ ", FAINT)
    why = candidate.reason or "; ".join(problem.message for problem in candidate.problems)
    head = row(mark, candidate.status, (f": {why}" if why else "", BAD if failed else FAINT), item=item)
    repairs = [row("    ", (f"repaired: {repair.message}", FAINT), indent=6) for repair in candidate.repairs]
    return [head, *(code_rows(candidate.text.strip(), file, "    ") if candidate.text.strip() else []), *repairs]


def _candidates(ui: UiState) -> list[Row]:
    """Those that did not become tests: of the last request to the model, and of the last attempt of any kind."""
    attempts = ui.work.attempts
    rows = []
    for attempt in {a.number: a for a in attempts[-1:] + [a for a in attempts if a.prompts][-1:]}.values():
        if open := attempt.having("new", "valid", "passed", "invalid", "failed"):
            rows.append(row((f"Candidates of step {attempt.number}, {attempt.step.strategy}", f"bold {ACCENT}")))
        for candidate in open:
            rows += candidate_rows(candidate, ui.file, Item("candidate", str(attempt.number), candidate.number))
    return rows


def _scenarios(ui: UiState) -> list[Row]:
    if ui.function is None or all(scenario.kind != "user" for scenario in ui.work.scenarios.values()):
        return []
    from jstc_tui.session.use_cases import use_case_standing

    rows = []
    for scenario in (one for one in ui.work.scenarios.values() if one.kind == "user"):
        mark, style, verdict = _STANDINGS[use_case_standing(ui.session.state, scenario).status]
        rows.append(row((mark, style), scenario.text, (verdict, style)))
    return [row(("Your scenarios", f"bold {ACCENT}")), *rows]


def _set_ups(ui: UiState) -> list[Row]:
    arranging, rows = ui.session.arranging, []
    for number, one in enumerate(arranging.listed(), 1):
        kept = (
            "kept with the project"
            if arranging.is_kept(one)
            else f"{ui.press('share-set-ups')} to keep it with the project."
        )
        rows += [
            row((f"Set-up {number}", f"bold {ACCENT}"), (f"  {kept}", FAINT)),
            *code_rows(one.code, one.file, "    "),
        ]
        rows += paragraph(f"Not used. {problem}", BAD, "  ") if (problem := arranging.problem(one)) else []
    return rows


def suspects(ui: UiState, _: int) -> list[Row]:
    state = ui.session.state
    quiet = [entry for entry in state.suspects.values() if not entry.raised]
    rows = [each for entry in state.raised_suspects() for each in _suspect(ui, entry)]
    if quiet:
        rows.append(row(("Judged as intended, or with weak evidence", f"bold {ACCENT}")))
        rows += [each for entry in quiet[:_MOST_WITH_CODE] for each in _suspect(ui, entry)]
    return rows or note("No suspected bugs.")


def _suspect(ui: UiState, entry: SuspectEntry) -> list[Row]:
    suspect, evidence = entry.suspect, entry.suspect.evidence
    mark = {"open": ("? ", WARN), "bug": ("✗ bug: ", BAD), "intended": ("✓ intended: ", GOOD)}[suspect.verdict]
    details = [
        suspect.kind,
        "hard evidence" if suspect.hard else "",
        place(evidence.file, evidence.line),
        *(f"{judge}: {'bug' if bug else 'no bug'}" for judge, bug in suspect.votes),
    ]
    return [
        row(mark, (ui.name(suspect.function), "bold"), f"  {suspect.reason}", item=Item("suspect", suspect.id)),
        row("  ", (" · ".join(filter(None, details)), FAINT)),
        *code_rows(entry.code, ui.file_of(suspect.function), "    "),
    ]


def diff_rows(changes: Sequence[FileChange], project: str) -> list[Row]:
    styles, rows = {"+": GOOD, "-": BAD, "@": ACCENT}, []
    for change in changes:
        what = "new file" if change.before is None else "removed" if change.after is None else "changed"
        rows.append(row((os.path.relpath(change.path, project), "bold"), (f"  {what}", FAINT)))
        lines = difflib.unified_diff((change.before or "").splitlines(), (change.after or "").splitlines(), lineterm="")
        rows += [row((text, styles.get(text[0], "")), indent=4) for text in list(lines)[2:]]
    return rows


def diff(ui: UiState, _: int) -> list[Row]:
    if ui.diff is None or ui.diff[0] != len(ui.session.events):
        return note(f"{ui.press('diff')} to confirm the tests and see what writing them would change.")
    return diff_rows(ui.diff[1], ui.session.state.project) or note("The saved files are up to date.")


def output(ui: UiState, _: int) -> list[Row]:
    """Newest first."""
    state, rows = ui.session.state, []
    for text, level in reversed(ui.messages[-_LATEST_MESSAGES:]):
        mark, style = LEVELS[level]
        rows += paragraph((mark or "· ") + text, style)
    if any(state.existing):
        rows.append(row("· Tests that the project had already: {} pass, {} fail.".format(*state.existing)))
    for one in state.on_disk.followed:
        fate = f"is now {one.source}, and takes along" if one.source else "is gone, and writing removes"
        rows.append(row(f"· {one.module} {fate} {counted(one.tests, 'test')}."))
    rows += [row((f"! Skipped {line}", WARN)) for line in skipped_by_cause(state.skipped)]
    return rows or note("No messages.")
