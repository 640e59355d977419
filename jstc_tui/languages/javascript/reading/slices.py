"""Cuts a long example into small cases: each is one call, with the statements that it depends on."""

import re

from jstc_tui.domain.callees import calls_to, function_called, short_name
from jstc_tui.domain.case import Call, Case, Check, Fixture, Let, Ref
from jstc_tui.domain.code import Function, Index
from jstc_tui.languages.javascript.reading.draft import Draft, refs, tidied

_MAX_EARLIER_CALLS = 6
_CONFIGURES = re.compile(r"set|add|use|register|config|define|extend|enable|disable|init|locale|reset|install")


def slices(draft: Draft, target: Function | None, index: Index) -> list[Case]:
    """With a `target`, only those that are about it."""
    whole = draft.case()
    calls = {n: s for n, s in enumerate(whole.statements) if isinstance(s, Call)}
    functions = {n: function_called(call.callee, whole.statements, index) for n, call in calls.items()}
    ours = {n for n, call in calls.items() if functions[n] or Case((Let("", call.callee),)).modules}
    wanted = set(calls_to(whole, target, index)) if target else ours
    checks_of: dict[int, list[Check]] = {position: [] for position in calls}
    for check, count in zip(draft.checks, draft.checked_at, strict=True):
        if (owner := _owner(whole, check, count)) is not None:
            checks_of[owner].append(check)
    changers = {n for n in calls if _may_change_things(functions[n], bool(checks_of[n]))}
    results = {calls[n].name for n in wanted if not calls[n].new}
    found: list[tuple[frozenset[int], list[Check]]] = []
    for position, checks in checks_of.items():
        needed, complete = _needed(whole, position, checks, changers)
        last_of_ours = max((n for n in needed & ours if n <= position), default=None)
        if last_of_ours in wanted and (last_of_ours == position or checks):
            found.append((needed, checks if complete and _is_faithful(draft, needed) else []))
        elif results & refs(calls[position]) and (position in ours or not checks):
            found.append((needed, []))  # It puts the target's result to use, but what it states is about another.
    cases = (
        _anonymous(tidied(Case(tuple(whole.statements[n] for n in sorted(needed)), tuple(checks))), draft.reserved)
        for needed, checks in found
        if checks or not any(needed < other for other, _ in found)
    )
    return list(dict.fromkeys(cases))


def _anonymous(case: Case, own_names: frozenset[str]) -> Case:
    """Names that the reader made up were unique in the whole example. The suite picks better ones."""
    draft = Draft(own_names, list(case.statements), list(case.checks))
    for number, name in enumerate(name for name in draft.bound if name not in own_names):
        draft.rename(name, draft.fresh(f"v{number}"))
    return draft.case()


def _may_change_things(function: Function | None, has_stated_result: bool) -> bool:
    if function is None or function.writes:
        return True
    return not has_stated_result and (bool(function.owner) or bool(_CONFIGURES.match(short_name(function))))


def _owner(case: Case, check: Check, count: int) -> int | None:
    """The last call before the check that made or touched its subject, or that set off its callback."""
    names = refs(check.subject)
    for statement in reversed(case.statements[:count]):
        if isinstance(statement, Let) and statement.name in names:
            names |= refs(statement)
    about_callback = isinstance(check.subject, Ref) and check.subject.path[:1] == ("calls",)
    owner = None
    for position, statement in enumerate(case.statements[:count]):
        if isinstance(statement, Call) and (not names or names & {statement.name, *refs(statement)}):
            owner = position
            names |= {statement.name} if about_callback else set()
    return owner


def _needed(case: Case, last: int, checks: list[Check], changers: set[int]) -> tuple[frozenset[int], bool]:
    """The positions that the call needs, and whether those are all the earlier calls that may matter."""
    names = refs(case.statements[last], *(value for check in checks for value in (check.subject, check.expected)))
    needed, extra = {last}, 0
    for position in reversed(range(len(case.statements))):
        statement = case.statements[position]
        if not isinstance(statement, Let | Call) or position == last:
            continue
        if statement.name not in names:
            if position > last or not _prepares(statement, position in changers, names, bool(checks)):
                continue
            extra += 1
            if extra > _MAX_EARLIER_CALLS:
                continue
        needed.add(position)
        names |= refs(statement)
    return frozenset(needed), extra <= _MAX_EARLIER_CALLS


def _prepares(statement: Let | Call, changes: bool, names: set[str], exact: bool) -> bool:
    """Whether it may change what a later call sees. For a stated result, settings of the module count too."""
    if isinstance(statement, Let):
        return not statement.name or (
            exact and isinstance(statement.value, Fixture) and statement.value.kind == "temp_file"
        )
    if isinstance(statement.callee, Ref):
        return changes and statement.callee.name in names
    return changes and exact and not statement.new


def _is_faithful(draft: Draft, needed: frozenset[int]) -> bool:
    """A stated result means nothing once an input was made up, or a statement that may matter was dropped."""
    case = Case(tuple(draft.statements[n] for n in needed))
    names = {statement.name for statement in case.statements if isinstance(statement, Let | Call)}
    return not draft.unfaithful & {*(names - {""}), *case.modules}
