"""A comparison as JSON and as Markdown, and the sentences that every view of one shares."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from jstc_tui.domain.differences import Comparison, Difference
from jstc_tui.domain.text import counted, first_few, markdown_code, markdown_text, place, safe

_KINDS = {"added": "Added", "removed": "Removed", "renamed": "Renamed", "moved": "Moved", "signature": "New signature"}
_ENDINGS = {
    "deadline": " The budget ended the search.",
    "steps": " --steps ended the search.",
    "stopped": " Stopped early.",
}


def verdict(comparison: Comparison) -> str:
    commit = comparison.commit[:7]
    against = commit if comparison.commit.startswith(comparison.revision) else f"{comparison.revision} ({commit})"
    if comparison.ended == "unchanged":
        return f"No difference: no source has changed since {against}."
    found = counted(len(comparison.differences), "difference") if comparison.differences else "No difference"
    tried = f"{counted(comparison.inputs, 'input')} ran on both versions."
    return f"{found} from {against}. {tried}{_ENDINGS.get(comparison.ended, '')}"


def also(difference: Difference) -> str:
    return f"It also shows in {first_few([*difference.also])}." if difference.also else ""


def remarks(comparison: Comparison) -> Iterator[str]:
    """What has changed in what can be called, and then what was not compared."""
    for kind, heading in _KINDS.items():
        listed = (" → ".join(filter(None, (one.old, one.new))) for one in comparison.alterations if one.kind == kind)
        if names := list(dict.fromkeys(listed)):
            yield f"{heading}: {first_few(names)}"
    for one in comparison.unreached:
        file = one.file if one.version == "new" else f"{one.file} at {comparison.revision}"
        if one.lines:
            yield f"Not reached: {file}, {_ranges(one.lines)}"
        if one.partly:
            yield f"Reached only in part: {file}, {_ranges(one.partly)}"
    yield from (f"Not compared: {one.file}: {one.reason}" for one in comparison.skipped)
    if comparison.unsteady:
        yield f"Not compared: what varies with the time or by chance in {first_few([*comparison.unsteady])}"
    if comparison.inputs and not (comparison.unreached or comparison.skipped):
        yield "Every changed line that can be compared was reached."


def _ranges(lines: Sequence[int]) -> str:
    runs = ([line for _, line in run] for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]))
    spans = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
    return f"line{'s' * (len(lines) > 1)} {spans}"


def data(comparison: Comparison) -> dict[str, Any]:
    fields = ("file", "line", "code", "old", "new", "also")
    return {
        "ref": comparison.revision,
        "commit": comparison.commit,
        "files": comparison.files,
        "differences": [
            {"function": one.name, **{name: getattr(one, name) for name in fields}} for one in comparison.differences
        ],
        "unreached": [asdict(one) for one in comparison.unreached],
        "functions": [asdict(one) for one in comparison.alterations],
        "unsteady": comparison.unsteady,
        "skipped": [{"file": one.file, "reason": one.reason} for one in comparison.skipped],
        "inputs": comparison.inputs,
        "ended": comparison.ended,
    }


def markdown(comparison: Comparison) -> str:
    parts = ["# Differences in behaviour", markdown_text(verdict(comparison))]
    for one in comparison.differences:
        parts.append(f"## {markdown_text(one.name)} ({markdown_text(place(one.file, one.line))})")
        parts += [markdown_code(safe(one.code), PurePosixPath(one.file).suffix[1:])] * bool(one.code)
        parts.append(f"- Old: {markdown_text(one.old)}\n- New: {markdown_text(one.new)}")
        parts += [markdown_text(also(one))] * bool(one.also)
    if notes := [f"- {markdown_text(remark)}" for remark in remarks(comparison)]:
        parts += ["## Notes", "\n".join(notes)]
    return "\n\n".join(parts) + "\n"
