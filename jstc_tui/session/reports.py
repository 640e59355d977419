"""A run's results in the formats that CI reads. Each function returns a whole file."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import groupby
from xml.etree import ElementTree

from jstc_tui.domain.code import Index
from jstc_tui.domain.outcome import Goal, Goals, coverage, percent
from jstc_tui.domain.shards import WHOLE, Shard
from jstc_tui.domain.tests import Failing, Suspect, Test
from jstc_tui.domain.text import markdown_text, safe
from jstc_tui.session.scope import file_of
from jstc_tui.session.shortfall import skipped_by_cause


def lcov(index: Index, goals: Goals, reached: Set[int]) -> str:
    """A tracefile with paths relative to the project. Every count is 0 or 1."""
    names = {(function.file, function.line): function.name for function in reversed(index.functions)}
    lines = (line for file in _files(goals) for line in _trace(names, file, goals.within(file), reached))
    return "".join(safe(line).replace("\n", " ") + "\n" for line in lines)


def junit(
    index: Index,
    tests: Sequence[Test],
    suspects: Sequence[Suspect] = (),
    failures: Mapping[str, str] | None = None,
    on_disk: Sequence[Failing] = (),
) -> str:
    """One suite a source file. `failures` maps a test's id to why it fails; a suspect is a skipped test."""
    failures = failures or {}
    rows = [(t.function, t.title, "failure" if t.id in failures else "", failures.get(t.id, "")) for t in tests]
    rows += [(next(iter(test.functions), test.file), test.name, "failure", test.reason) for test in on_disk]
    rows += [(s.function, f"suspected bug: {s.kind}", "skipped", s.reason) for s in _standing(suspects)]
    root = ElementTree.Element("testsuites", name=safe(index.name))
    for file, group in groupby(
        sorted(rows, key=lambda row: file_of(row[0], index.by_id)), lambda row: file_of(row[0], index.by_id)
    ):
        suite = ElementTree.SubElement(root, "testsuite", name=safe(file))
        for function, title, state, message in group:
            case = ElementTree.SubElement(suite, "testcase", classname=safe(_name(index, function)), name=safe(title))
            if state:
                ElementTree.SubElement(case, state, message=safe(message))
    for element in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(total, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def markdown(
    index: Index,
    goals: Goals,
    reached: Set[int],
    tests: Sequence[Test],
    suspects: Sequence[Suspect] = (),
    shard: Shard = WHOLE,
) -> str:
    """A summary for a pull request or a job's page. `reached` includes the mutants killed."""

    def row(label: str, count: int, counted: Sequence[Goal]) -> str:
        found = coverage(counted, reached)
        shares = (f"{percent(s):g}% ({s[0]}/{s[1]})" if s[1] else "-" for s in vars(found).values())
        return f"| {label} | {count} | {' | '.join(shares)} |"

    counts = Counter(file_of(test.function, index.by_id) for test in tests)
    files = sorted({*filter(shard.holds, _files(goals)), *counts})
    lines = [
        f"# Generated tests for {markdown_text(index.name)}" + f", shard {shard}" * (shard != WHOLE),
        "",
        "| File | Tests | Statements | Branches | Mutants killed |",
        "| --- | ---: | ---: | ---: | ---: |",
        *(row(markdown_text(file), counts[file], goals.within(file)) for file in files),
        row("**Total**", len(tests), [goal for file in files for goal in goals.within(file)]),
    ]
    if standing := _standing(suspects):
        lines += ["", "## Suspected bugs", ""]
        lines += [
            f"- **{markdown_text(_name(index, s.function))}** ({s.kind}): {markdown_text(s.reason)}" for s in standing
        ]
    if index.skipped:
        lines += ["", "## Skipped files", ""]
        lines += [f"- {markdown_text(line)}" for line in skipped_by_cause(index.skipped)]
    return "\n".join(lines) + "\n"


def _trace(names: Mapping[tuple[str, int], str], file: str, goals: Sequence[Goal], reached: Set[int]) -> Iterator[str]:
    yield from ("TN:", f"SF:{file}")
    functions: dict[str, Goal] = {}
    for goal in (goal for goal in goals if goal.kind == "function"):
        name = re.sub(r"[,\s]", "_", names.get((file, goal.line)) or "(anonymous)")
        functions[f"{name}_{len(functions)}" if name in functions else name] = goal
    yield from (f"FN:{goal.line},{name}" for name, goal in functions.items())
    yield from (f"FNDA:{int(goal.id in reached)},{name}" for name, goal in functions.items())
    yield from (f"FNF:{len(functions)}", f"FNH:{sum(goal.id in reached for goal in functions.values())}")
    branches = [goal for goal in goals if goal.kind == "branch"]
    for block, (_, arms) in enumerate(groupby(branches, lambda goal: (goal.construct, goal.text))):
        yield from (f"BRDA:{arm.line},{block},{number},{int(arm.id in reached)}" for number, arm in enumerate(arms))
    yield from (f"BRF:{len(branches)}", f"BRH:{sum(goal.id in reached for goal in branches)}")
    lines = _lines_run(goals, reached)
    yield from (f"DA:{line},{int(ran)}" for line, ran in sorted(lines.items()))
    yield from (f"LF:{len(lines)}", f"LH:{sum(lines.values())}", "end_of_record")


def _lines_run(goals: Sequence[Goal], reached: Set[int]) -> dict[int, bool]:
    """lcov 2 wants a count for each line with a function or a branch, and one that agrees with the line's branches."""
    lines: dict[int, bool] = {}
    for kinds in (("statement", "function"), ("branch",)):
        counted = [goal for goal in goals if goal.kind in kinds]
        lines |= {goal.line: False for goal in counted} | {goal.line: True for goal in counted if goal.id in reached}
    return lines


def _files(goals: Goals) -> list[str]:
    return sorted({goal.file for goal in goals.all})


def _name(index: Index, function: str) -> str:
    return index.by_id[function].name if function in index.by_id else function


def _standing(suspects: Sequence[Suspect]) -> list[Suspect]:
    return sorted((s for s in suspects if s.verdict != "intended"), key=lambda s: (-s.strength, s.id))
