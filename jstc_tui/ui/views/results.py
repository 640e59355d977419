"""Tests, candidates that failed, suspected bugs, the diff and messages."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence

from jstc_tui.domain.events import Candidate
from jstc_tui.domain.suite import FileChange
from jstc_tui.session.progress import SuspectEntry, TestEntry
from jstc_tui.ui.desk import Desk, Item, Level
from jstc_tui.ui.views.text import ACCENT, BAD, FAINT, GOOD, WARN, Row, code_rows, count, line, note, paragraph, row

LEGEND = "✓ passes   ★ accepted   ✗ fails   – rejected   ○ a candidate on its way   ▶ your call"
LEVELS: dict[Level, tuple[str, str]] = {"info": ("", ""), "warning": ("! ", WARN), "error": ("✗ ", BAD)}
_MARKS = {"kept": ("✓", GOOD), "accepted": ("★", GOOD), "rejected": ("–", FAINT)}
_MOST_WITH_CODE = 40  # tests; a longer list shows titles only
_LATEST_MESSAGES = 200


def tests(desk: Desk, width: int) -> list[Row]:
    state, function = desk.session.state, desk.function
    if function:
        entries = state.tests_of(function.id)
    else:
        owners = [id for id, outline in state.functions.items() if desk.file in ("", outline.file)]
        entries = [entry for owner in (desk.file, *owners) for entry in state.tests_of(owner)]
    entries = [entry for entry in entries if entry.wanted or entry.status in ("rejected", "postponed")]
    rows = _notes(desk, function.id, "") if function else []
    rows += _trial(desk) + _on_disk(desk)
    for entry in sorted(entries, key=lambda entry: entry.status != "changed"):
        rows += _test(desk, entry, width, with_code=len(entries) <= _MOST_WITH_CODE)
    rows += _candidates(desk) + _scenarios(desk)
    return rows or note(
        f"No tests here yet. {desk.press('step')} to take a step, or {desk.front.how('try')} to try a call."
    )


def gains(entry: TestEntry) -> str:
    parts = [
        f"+{count(entry.statements, 'statement')}" if entry.statements else "",
        f"+{count(entry.branches, 'branch')}" if entry.branches else "",
        f"kills {entry.kills}" if entry.kills else "",
    ]
    return "  ".join(filter(None, parts))


def _notes(desk: Desk, subject: str, margin: str) -> list[Row]:
    notes = desk.session.state.notes.get(subject, ())
    return [row(margin, (f"✎ {each.text}", ACCENT), (f"  {each.author}", FAINT), indent=4) for each in notes]


def _on_disk(desk: Desk) -> list[Row]:
    """Saved tests that fail, and that the session does not hold."""
    state, rows = desk.session.state, []
    for test in state.on_disk.failing:
        is_held = test.id in state.tests and state.tests[test.id].wanted
        if not is_held and (desk.function is None or desk.function.id in test.functions):
            rows += [row(("✗ ", BAD), (test.name, "bold"), (f"  {test.file}", FAINT)), row("  ", (test.reason, BAD))]
    return rows


def _trial(desk: Desk) -> list[Row]:
    if desk.trial is None:
        return []
    code, trial = desk.trial
    new = f"  reaches {count(trial.new_goals, 'new goal')}" if trial.new_goals else ""
    return [
        row(("▶ ", ACCENT), (code, "bold"), item=Item("trial")),
        row("  ", (trial.result, GOOD if trial.outcome.status == "ok" else BAD), (new, FAINT)),
        *(paragraph(trial.outcome.output, FAINT, "  │ ") if trial.outcome.output else []),
    ]


def _test(desk: Desk, entry: TestEntry, width: int, with_code: bool) -> list[Row]:
    test, (mark, style) = entry.test, _MARKS.get(entry.status, ("✗", BAD))
    title = (test.title, "bold" if entry.wanted else f"strike {FAINT}")
    head, details = line((f"{mark} ", style), title), line((f"  {test.origin}  {gains(entry)}".rstrip(), FAINT))
    item = Item("test", test.id)
    rows = [Row(head + details, item)] if len(head) + len(details) <= width else [Row(head, item), Row(details)]
    if entry.status == "changed":
        choice = f"{desk.press('accept')} to accept it, or {desk.front.how('bug')} to keep the test."
        rows.append(row("  ", (f"Behaviour changed: {entry.reason}", BAD), f" {choice}"))
    elif entry.status == "insisted":
        rows.append(row("  ", ("Kept, and failing until the code is mended.", BAD)))
    elif entry.status == "postponed":
        rows.append(row("  ", (f"Not written: {entry.reason}", WARN)))
    rows += _notes(desk, test.id, "  ")
    return rows + (code_rows(entry.code, desk.file, "    ") if with_code and entry.wanted else [])


def candidate_rows(candidate: Candidate, file: str, item: Item | None = None) -> list[Row]:
    failed = candidate.status in ("invalid", "failed")
    mark = ("✗ ", BAD) if failed else ("✓ ", GOOD) if candidate.status == "kept" else ("○ ", FAINT)
    why = candidate.reason or "; ".join(problem.message for problem in candidate.problems)
    head = row(mark, candidate.status, (f": {why}" if why else "", BAD if failed else FAINT), item=item)
    repairs = [row("    ", (f"repaired: {repair.message}", FAINT), indent=6) for repair in candidate.repairs]
    return [head, *(code_rows(candidate.text.strip(), file, "    ") if candidate.text.strip() else []), *repairs]


def _candidates(desk: Desk) -> list[Row]:
    """Those that did not become tests: of the last request to the model, and of the last attempt of any kind."""
    attempts = desk.work.attempts
    rows = []
    for attempt in {a.number: a for a in attempts[-1:] + [a for a in attempts if a.prompts][-1:]}.values():
        if open := attempt.having("new", "valid", "passed", "invalid", "failed"):
            rows.append(row((f"Candidates of step {attempt.number}, {attempt.step.strategy}", f"bold {ACCENT}")))
        for candidate in open:
            rows += candidate_rows(candidate, desk.file, Item("candidate", str(attempt.number), candidate.number))
    return rows


def _scenarios(desk: Desk) -> list[Row]:
    if desk.function is None or all(scenario.kind != "user" for scenario in desk.work.scenarios.values()):
        return []
    yours = [(scenario, met) for scenario, met in desk.session.scenarios(desk.function.id) if scenario.kind == "user"]
    rows = [row(("✓ ", GOOD) if met else ("○ ", FAINT), scenario.text) for scenario, met in yours]
    return [row(("Your scenarios", f"bold {ACCENT}")), *rows]


def suspects(desk: Desk, _: int) -> list[Row]:
    state = desk.session.state
    quiet = [entry for entry in state.suspects.values() if not entry.raised]
    rows = [each for entry in state.raised_suspects() for each in _suspect(desk, entry)]
    if quiet:
        rows.append(row(("Judged as intended, or with weak evidence", f"bold {ACCENT}")))
        rows += [each for entry in quiet[:_MOST_WITH_CODE] for each in _suspect(desk, entry)]
    return rows or note("No suspected bugs.")


def _suspect(desk: Desk, entry: SuspectEntry) -> list[Row]:
    suspect, evidence = entry.suspect, entry.suspect.evidence
    mark = {"open": ("? ", WARN), "bug": ("✗ bug: ", BAD), "intended": ("✓ intended: ", GOOD)}[suspect.verdict]
    details = [
        suspect.kind,
        "hard evidence" if suspect.hard else "",
        f"{evidence.file}:{evidence.line}" if evidence.file else "",
        *(f"{judge}: {'bug' if bug else 'no bug'}" for judge, bug in suspect.votes),
    ]
    outline = desk.session.state.functions.get(suspect.function)
    return [
        row(mark, (desk.name(suspect.function), "bold"), f"  {suspect.reason}", item=Item("suspect", suspect.id)),
        row("  ", (" · ".join(filter(None, details)), FAINT)),
        *code_rows(entry.code, outline.file if outline else "", "    "),
    ]


def diff_rows(changes: Sequence[FileChange], project: str) -> list[Row]:
    styles, rows = {"+": GOOD, "-": BAD, "@": ACCENT}, []
    for change in changes:
        what = "new file" if change.before is None else "removed" if change.after is None else "changed"
        rows.append(row((os.path.relpath(change.path, project), "bold"), (f"  {what}", FAINT)))
        lines = difflib.unified_diff((change.before or "").splitlines(), (change.after or "").splitlines(), lineterm="")
        rows += [row((text, styles.get(text[0], "")), indent=4) for text in list(lines)[2:]]
    return rows


def diff(desk: Desk, _: int) -> list[Row]:
    if desk.diff is None or desk.diff[0] != len(desk.session.events):
        return note(f"{desk.press('diff')} to confirm the tests and see what writing them would change.")
    return diff_rows(desk.diff[1], desk.session.state.project) or note("The saved files are up to date.")


def output(desk: Desk, _: int) -> list[Row]:
    """Newest first."""
    state, rows = desk.session.state, []
    for text, level in reversed(desk.messages[-_LATEST_MESSAGES:]):
        mark, style = LEVELS[level]
        rows += paragraph((mark or "· ") + text, style)
    if any(state.existing):
        rows.append(row("· Tests that the project had already: {} pass, {} fail.".format(*state.existing)))
    for one in state.on_disk.followed:
        fate = f"is now {one.source}, and takes along" if one.source else "is gone, and writing removes"
        rows.append(row(f"· {one.module} {fate} {count(one.tests, 'test')}."))
    for skipped in state.skipped:
        rows.append(
            row((f"! Skipped {skipped.file}{f':{skipped.line}' if skipped.line else ''}: {skipped.reason}", WARN))
        )
    return rows or note("No messages.")
