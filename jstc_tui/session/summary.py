"""A session's results as plain data: the last line of `run --json`, and what the tables are drawn from."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.outcome import percent
from jstc_tui.domain.tests import Suspect
from jstc_tui.session import shortfall, why
from jstc_tui.session.log import Log
from jstc_tui.session.share import Share
from jstc_tui.session.state import State
from jstc_tui.session.use_cases import use_case_standing


def summary(session: Log) -> dict[str, Any]:
    state, share = session.state, Share(session.state)
    tests = share.passing_tests()
    called = {id for test in tests for id in (test.function, *test.calls)}
    coverage, written = share.coverage(), state.written
    return {
        "event": "summary",
        "session": session.id,
        "shard": state.settings.shard,
        "scope": None if state.scope is None else list(state.scope),
        "tests": len(tests),
        "tested": sorted({one.handler or one.name for id in called if (one := state.functions.get(id))}),
        "functions": len(state.targets),
        "statements": percent(coverage.statements),
        "branches": percent(coverage.branches),
        "mutants": {"killed": coverage.mutants[0], "total": coverage.mutants[1]},
        "origins": dict(Counter(test.origin for test in tests)),
        "candidates": _candidates(state),
        "existing": dict(zip(("passed", "failed"), state.existing, strict=True)),
        "added": (written and written.added) or 0,
        "dropped": shortfall.dropped(state),
        "why": asdict(cause) if (cause := shortfall.why_nothing(state, session.id)) else None,
        "blocked": [{"function": state.name(id), "reason": why.in_brief(state, id)} for id in why.blocked(state)],
        "changed": _changed(state, share),
        "moved": [asdict(one) for one in state.on_disk.followed if one.source],
        "removed": [{"module": one.module, "tests": one.tests} for one in state.on_disk.followed if not one.source],
        "suspects": [{**_suspect(state, entry.suspect), "code": entry.code} for entry in share.raised_suspects()],
        "skipped": [{"file": one.file, "reason": one.reason, "line": one.line} for one in state.skipped],
        "scenarios": [_scenario(state, scenario, len(passing)) for scenario, passing in session.scenarios()],
        "model": {"name": state.last_model, **asdict(state.usage)} if state.last_model else None,
        "steps": len(state.steps),
        "runner": state.confirmed.runner if state.confirmed else None,
        "files": list(written.files) if written else [],
        "command": written.command if written else "",
        "advice": list(written.advice) if written else [],
    }


def _scenario(state: State, scenario: Scenario, tests: int) -> dict[str, Any]:
    status = use_case_standing(state, scenario).status if scenario.kind == "user" else "tested" if tests else "untested"
    function = state.name(scenario.function)
    return {"function": function, "kind": scenario.kind, "text": scenario.text, "tests": tests, "status": status}


def _changed(state: State, share: Share) -> list[dict[str, str]]:
    """Those that the session holds, then the others that fail in their files."""
    held = {entry.test.id: entry for entry in share.entries() if entry.status in ("changed", "insisted")}
    files = {test.id: test.file for test in state.on_disk.failing}
    rows = [(e.test.title, e.test.function, e.reason, files.get(id, "")) for id, e in held.items()]
    others = (test for test in state.on_disk.failing if test.id not in held)
    rows += [(test.name, "".join(test.functions[:1]), test.reason, test.file) for test in others]
    return [
        {"test": title, "function": state.name(function), "reason": reason, "file": file}
        for title, function, reason, file in rows
    ]


def _candidates(state: State) -> dict[str, int]:
    """The model's: search proposes only what has passed."""
    attempts = (a for work in state.work.values() for a in work.attempts if a.step.asks_model)
    statuses = Counter(candidate.status for attempt in attempts for candidate in attempt.candidates)
    passed = statuses["passed"] + statuses["kept"] + statuses["dropped"]
    return {"from_model": statuses.total(), "passed": passed, "kept": statuses["kept"]}


def _suspect(state: State, suspect: Suspect) -> dict[str, Any]:
    return {
        "id": suspect.id,
        "function": state.name(suspect.function),
        "related": state.name(suspect.related),
        "kind": suspect.kind,
        "reason": suspect.reason,
        "file": suspect.evidence.file,
        "line": suspect.evidence.line,
        "hard": suspect.hard,
        "votes": [{"judge": judge, "bug": bug} for judge, bug in suspect.votes],
        "verdict": suspect.verdict,
    }
