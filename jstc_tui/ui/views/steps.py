"""The session's history: its steps, one step in full, and two attempts side by side."""

from __future__ import annotations

import difflib
from collections import Counter
from functools import partial

from rich.text import Text

from jstc_tui.domain import events as ev
from jstc_tui.domain.text import counted
from jstc_tui.session.progress import Attempt, StepRecord
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.context import prompt_rows, sample_rows
from jstc_tui.ui.views.results import candidate_rows
from jstc_tui.ui.views.text import (
    ACCENT,
    BAD,
    FAINT,
    GOOD,
    LazyRows,
    Row,
    beside,
    code_rows,
    line,
    note,
    paragraph,
    row,
)


def outcome(record: StepRecord) -> str:
    """What came of a step, in a few words."""
    if record.end is None or record.end.stopped:
        return "stopped" if record.end else "running"
    if record.end.error:
        return "failed: " + record.end.error.strip().rpartition("\n")[2]
    if any(isinstance(event, ev.Sent) for event in record.events):
        return "sent to the model"
    tally: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    for event in record.events:
        match event:
            case ev.Indexed():
                tally["function"] += len(event.targets)
            case ev.Baselined():
                tally["passing test"] += event.passed
            case ev.Gathered():
                tally["fact"] += len(event.facts)
            case ev.Planned():
                tally["scenario"] += len(event.scenarios)
            case ev.Proposed():
                tally["candidate"] += len(event.candidates)
            case ev.Suspected():
                tally["suspect"] += 1
            case ev.Written():
                tally["file"] += len(event.files)
            case ev.Assessed():
                verdicts[event.status] += 1
    parts = [counted(n, noun) for noun, n in tally.items()] + [f"{n} {status}" for status, n in verdicts.items()]
    return ", ".join(parts) or "done"


def steps(ui: UiState, _: int) -> LazyRows | list[Row]:
    """Newest first."""
    records = ui.session.state.steps[::-1]

    def make(position: int) -> Text:
        record = records[position]
        style = "bold" if ui.function and record.step.function == ui.function.id else ""
        what = ui.session.state.describe(record.step)
        return line((f"{record.number:>4} ", FAINT), (what, style), (f"  {outcome(record)}", FAINT))

    items = [Item("step", number=record.number) for record in records]
    return LazyRows(items, make) if records else note("No steps yet.")


def _title(text: str) -> Row:
    return row((text, f"bold {ACCENT}"))


def inspection(ui: UiState, record: StepRecord) -> list[Row]:
    step, file = record.step, ui.file_of(record.step.function)
    inputs = [row(ui.session.state.describe(step))]
    work = ui.session.state.work.get(step.function)
    if work and (scenario := work.scenarios.get(step.subject)):
        inputs.append(row(f"Scenario: {scenario.text}"))
    outputs = [row(outcome(record), (f"  {record.end.seconds:.2f} s" if record.end else "", FAINT))]
    asked = "".join(record.attempt.prompts[:1]) if record.attempt else ""  # for a step that only takes a reply up
    for event in record.events:
        if isinstance(event, ev.Prompted):
            asked = event.prompt
            inputs += prompt_rows(asked)
        elif isinstance(event, ev.Replied):
            outputs += sample_rows(asked, event.texts, file)
        else:
            outputs += _output(event, record, file)
    if record.end and record.end.error:
        outputs += paragraph(record.end.error, BAD)
    return [_title("Inputs"), *inputs, row(), _title("Outputs"), *outputs]


def _output(event: ev.Event, record: StepRecord, file: str) -> list[Row]:
    match event:
        case ev.Gathered():
            return [row((f"{fact.agent:11}", FAINT), fact.text, indent=11) for fact in event.facts]
        case ev.Planned():
            return [row((f"{scenario.kind:11}", FAINT), scenario.text, indent=11) for scenario in event.scenarios]
        case ev.Proposed():
            return [each for candidate in event.candidates for each in candidate_rows(candidate, file)]
        case ev.Assessed() if record.attempt:
            text = record.attempt.candidates[event.number].text
            then = ev.Candidate(0, text, None, "user", event.status, problems=event.problems, reason=event.reason)
            return candidate_rows(then, file)
        case ev.Kept():
            return code_rows(event.code, file)
        case ev.Suspected():
            return [row(f"Suspect: {event.suspect.reason}"), *code_rows(event.code, file, "    ")]
        case ev.Spent():
            return note(f"{event.prompt_tokens} tokens read, {event.completion_tokens} written")
        case ev.Notice():
            return paragraph(event.text)
        case ev.Written():
            return paragraph("\n".join(event.files))
    return []


def comparison(ui: UiState, before: Attempt, after: Attempt, width: int) -> list[Row]:
    file, paired = ui.file_of(after.step.function), partial(beside, width=width)

    def gained(attempt: Attempt) -> list[Row]:
        counts, kills = ui.session.state.reach.count(attempt.reached), len(attempt.killed)
        ran = len(attempt.having("passed", "kept", "dropped"))
        return [
            row(f"{ran} of {counted(len(attempt.candidates), 'candidate')} passed, {len(attempt.tests)} kept"),
            row(f"+{counted(counts['s'], 'statement')}  +{counted(counts['b'], 'branch')}  kills {kills}"),
        ]

    def replied(attempt: Attempt) -> list[Row]:
        return sample_rows(attempt.prompts[0], attempt.replies[0], file) if attempt.replies else note("No reply.")

    def heading(when: str, attempt: Attempt) -> list[Row]:
        return [row((f"{when}: step {attempt.number}, {attempt.step.strategy}", "bold"))]

    old, new = ("".join(attempt.prompts[:1]).splitlines() for attempt in (before, after))
    changes, prompts = [], []
    for change, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        same = change == "equal"
        pair = paired(
            [row((f"  {text}", FAINT) if same else (f"- {text}", BAD)) for text in old[old_start:old_end]],
            [row((f"  {text}", FAINT) if same else (f"+ {text}", GOOD)) for text in new[new_start:new_end]],
        )
        prompts += pair
        changes += [] if same else pair
    return [
        *paired(heading("Before", before), heading("After", after)),
        *(_title("Coverage"), *paired(gained(before), gained(after))),
        *(_title("What changed in the prompt"), *(changes or note("Nothing."))),
        *(_title("Reply"), *paired(replied(before), replied(after))),
        *(_title("Prompt"), *prompts),
    ]
