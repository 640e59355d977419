"""The closing report of a run."""

from collections import Counter
from collections.abc import Iterator
from textwrap import indent
from typing import Any

from jstc_tui.domain.outcome import Coverage, percent
from jstc_tui.domain.text import counted, place
from jstc_tui.session.scope import file_of
from jstc_tui.session.share import Share
from jstc_tui.session.shortfall import dropped_in_full, files_counted, skipped_by_cause
from jstc_tui.session.state import State
from jstc_tui.ui.cli.output import say, table

_MOST_FILES, _MOST_BLOCKED = 30, 5
NARROWED = "These figures are of the files that --only or --changed chose, and not of the whole project."


def print_results(state: State, summary: dict[str, Any]) -> None:
    _files(state, summary["tests"])
    if state.scope is not None:
        say(NARROWED)
    if summary["shard"]:
        files = f"{len(Share(state).files())} of {counted(len(state.reach.counted), 'file')}"
        say(f"Shard {summary['shard']} holds {files}. `jstc merge` joins the shards.")
    if passed := summary["existing"]["passed"]:
        say(f"Coverage includes {counted(passed, 'test')} that the project had already.")
    if model := summary["model"]:
        tokens = f"{model['prompt_tokens']} tokens read, {model['completion_tokens']} written"
        say(f"Model {model['name']}: {counted(model['requests'], 'request')}, {tokens}.")
    _scenarios(summary["scenarios"])
    _section("Skipped files", skipped_by_cause(state.skipped))
    _section("Suspected bugs, not saved as expected behaviour", [_suspect(s) for s in summary["suspects"]])
    _section("Tests that fail, and are left as they are", list(_changed(state, summary["changed"])))
    moved = [
        f"{one['module']} is now {one['source']}: {counted(one['tests'], 'test')} moved" for one in summary["moved"]
    ]
    removed = [f"{one['module']} is gone: {counted(one['tests'], 'test')} removed" for one in summary["removed"]]
    _section("Sources that moved or are gone", [*moved, *removed])
    _section("Tests that were kept, and then dropped", dropped_in_full(state))
    _section("Functions that got no test", _blocked(summary["blocked"]))
    if why := summary["why"]:
        say(f"\nNo test was added. {why['cause'].rstrip('.')}.\n{why['remedy']}")
    if summary["command"]:
        saved = f"Saved {counted(summary['added'], 'new test')}. " if summary["added"] else ""
        say(f"\n{saved}In {state.project}, run:")
        say(f"  {summary['command']}", bold=True)
    for line in summary["advice"]:
        say(line)
    say(f"Session {summary['session']}")


def _blocked(functions: list[dict[str, str]]) -> list[str]:
    lines = [f"{one['function']}: {one['reason']}" for one in functions[:_MOST_BLOCKED]]
    more = f"And {len(functions) - len(lines)} more. " * (len(functions) > len(lines))
    return [*lines, f"{more}`jstc why PATH FUNCTION` tells what would help."] if lines else []


def _changed(state: State, tests: list[dict[str, str]]) -> Iterator[str]:
    """Those that fail for one reason, as when a module does not load, take one entry."""
    by_reason: dict[str, list[dict[str, str]]] = {}
    for test in tests:
        by_reason.setdefault(test["reason"], []).append(test)
    for reason, (first, *rest) in by_reason.items():
        files = list(dict.fromkeys(test["file"] or test["function"] for test in (first, *rest)))
        more = f", and {len(rest)} more" if rest else ""
        yield f"{files_counted(files) if files[1:] else files[0]}: {first['test']}{more}\n  {reason}"
    if tests:
        can_accept = any(entry.status == "changed" for entry in state.tests.values())
        accepting = " To accept the new behaviour, use the TUI or `jstc repl`, with --resume." * can_accept
        yield f"Their functions get no new tests until the code or the tests are mended.{accepting}"


def _files(state: State, total: int) -> None:
    share = Share(state)
    tests = Counter(file_of(test.function, state.functions) for test in share.passing_tests())
    coverages = {path: state.reach.within(path) for path in share.files() if state.reach.files[path].ids}
    shown = sorted(sorted(coverages, key=lambda path: -tests[path])[:_MOST_FILES])
    rows = [[path, tests[path], *_shares(coverages[path])] for path in shown]
    if len(coverages) > len(shown):
        rows.append([f"and {counted(len(coverages) - len(shown), 'more file')}", "", "", "", ""])
    rows += [[path, 0, "0.0%", "-", "-"] for path in state.reach.unread if not state.settings.shard][:_MOST_FILES]
    rows.append(["Total", total, *_shares(share.coverage())])
    table(["File", "Tests", "Statements", "Branches", "Mutants killed"], rows)


def _shares(coverage: Coverage) -> list[str]:
    shares = [f"{percent(share):.1f}%" if share[1] else "-" for share in (coverage.statements, coverage.branches)]
    return [*shares, "{}/{}".format(*coverage.mutants) if coverage.mutants[1] else "-"]


def _scenarios(scenarios: list[dict[str, Any]]) -> None:
    if scenarios:
        say(f"Scenarios with a passing test: {sum(s['tests'] > 0 for s in scenarios)} of {len(scenarios)}.")
    listed = [s for s in scenarios if s["kind"] == "user"]
    _section("Use cases", [f"{s['status']:12}  {s['function']}: {s['text']}" for s in listed])


def _suspect(suspect: dict[str, Any]) -> str:
    where = place(suspect["file"], suspect["line"])
    return f"{suspect['function']} ({where}): {suspect['reason']}\n{indent(suspect['code'].rstrip(), '    ')}"


def _section(title: str, entries: list[str]) -> None:
    if entries:
        say(f"\n{title}", bold=True)
        for entry in entries:
            say(indent(entry, "  "))
