"""The closing report of a run."""

from collections import Counter
from textwrap import indent
from typing import Any

from jstc_tui.domain.outcome import Coverage, percent
from jstc_tui.domain.text import counted
from jstc_tui.engine.scope import file_of
from jstc_tui.engine.share import Share
from jstc_tui.engine.state import State
from jstc_tui.ui.cli.output import say, table

_MOST_FILES = 30


def print_results(state: State, summary: dict[str, Any]) -> None:
    _files(state, summary["tests"])
    if summary["shard"]:
        files = f"{len(Share(state).files())} of {counted(len(state.reach.files), 'file')}"
        say(f"Shard {summary['shard']} holds {files}. `jstc merge` joins the shards.")
    if passed := summary["existing"]["passed"]:
        say(f"Coverage includes the project's own {counted(passed, 'test')}.")
    if model := summary["model"]:
        tokens = f"{model['prompt_tokens']} tokens read, {model['completion_tokens']} written"
        say(f"Model {model['name']}: {counted(model['requests'], 'request')}, {tokens}.")
    _scenarios(summary["scenarios"])
    _section("Skipped files", [f"{place(s['file'], s['line'])}: {s['reason']}" for s in summary["skipped"]])
    _section("Suspected bugs, not saved as expected behaviour", [_suspect(s) for s in summary["suspects"]])
    changed = [f"{test['function']}: {test['test']}\n  {test['reason']}" for test in summary["changed"]]
    advice = "These tests are left as they were. Decide in the TUI or in `jstc repl`, with --resume."
    _section("Behaviour changed: accept or keep?", [*changed, advice] if changed else [])
    if summary["command"]:
        saved = {entry.test.id for entry in Share(state).entries()} & {*(state.written.tests if state.written else ())}
        say(f"\nSaved {counted(len(saved), 'test')}. In {state.project}, run:")
        say(f"  {summary['command']}", bold=True)
    for line in summary["advice"]:
        say(line)
    say(f"Session {summary['session']}")


def place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file


def _files(state: State, total: int) -> None:
    share = Share(state)
    tests = Counter(file_of(test.function, state.functions) for test in share.passing_tests())
    coverages = {path: state.reach.within(path) for path in share.files() if state.reach.files[path].ids}
    shown = sorted(sorted(coverages, key=lambda path: -tests[path])[:_MOST_FILES])
    rows = [[path, tests[path], *_shares(coverages[path])] for path in shown]
    if len(coverages) > len(shown):
        rows.append([f"and {counted(len(coverages) - len(shown), 'more file')}", "", "", "", ""])
    rows.append(["Total", total, *_shares(share.coverage())])
    table(["File", "Tests", "Statements", "Branches", "Mutants killed"], rows)


def _shares(coverage: Coverage) -> list[str]:
    shares = [f"{percent(share):.1f}%" if share[1] else "-" for share in (coverage.statements, coverage.branches)]
    return [*shares, "{}/{}".format(*coverage.mutants) if coverage.mutants[1] else "-"]


def _scenarios(scenarios: list[dict[str, Any]]) -> None:
    if scenarios:
        say(f"Scenarios with a passing test: {sum(s['tests'] > 0 for s in scenarios)} of {len(scenarios)}.")
    listed = [s for s in scenarios if s["kind"] == "user"]
    _section("Use cases", [f"{'tested ' if s['tests'] else 'no test'}  {s['function']}: {s['text']}" for s in listed])


def _suspect(suspect: dict[str, Any]) -> str:
    where = place(suspect["file"], suspect["line"])
    return f"{suspect['function']} ({where}): {suspect['reason']}\n{indent(suspect['code'].rstrip(), '    ')}"


def _section(title: str, entries: list[str]) -> None:
    if entries:
        say(f"\n{title}", bold=True)
        for entry in entries:
            say(indent(entry, "  "))
