"""Static feedback on a candidate. It names what is wrong and never rewrites."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from jstc_tui.domain.callees import calls_to, function_called, short_name
from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Let, Ref, Source, Value, walk
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.tests import Feedback, Snippet


def validate(snippet: Snippet, function: Function | None, index: Index) -> tuple[Feedback, ...]:
    """The reader's problems, then what shows in the case. Only a test with a title needs an assertion."""
    found = list(snippet.problems)
    if case := snippet.case:
        found += _unknown_names(case)
        found += _unknown_exports(case, index)
        found += _misspelt_methods(case, index)
        if function and not _reaches(case, function, index):
            found.append(Feedback("target not called", f"The test never calls {function.name}."))
        if snippet.title and not case.checks and not case.opaque:
            found.append(Feedback("no assertion", "The test asserts nothing."))
        if any(_is_tautology(check, case) for check in case.checks):
            found.append(Feedback("tautology", "An assertion holds whatever the code does."))
    return tuple(dict.fromkeys(found))


def _unknown_names(case: Case) -> Iterator[Feedback]:
    bound = {statement.name for statement in case.statements if isinstance(statement, Let | Call)}
    for value in case.values():
        if isinstance(value, Ref) and value.name not in bound:
            yield Feedback("unknown name", f"{value.name} is not defined.")


def _unknown_exports(case: Case, index: Index) -> Iterator[Feedback]:
    for value in case.values():
        if not isinstance(value, Export) or value.external:
            continue
        file = index.by_path.get(value.module)
        if file is None:
            yield Feedback("unknown name", f"The project has no module {value.module}.")
        elif value.path and file.exports:
            names = {name.split(".")[0] for name, _ in file.exports}
            names |= {f.access.path[0] for f in index.public if f.access and f.access.path and f.file == file.path}
            if value.path[0] not in names and not any(function.access == value for function in index.public):
                message = f"{value.module} does not export {value.path[0]}.{_suggestion(value.path[0], names)}"
                yield Feedback("unknown member", message)


def _misspelt_methods(case: Case, index: Index) -> Iterator[Feedback]:
    """Inherited members are not in the index, so only a near miss of a known method is reported."""
    owners = {call.name: function_called(call.callee, (), index) for call in case.calls if call.new}
    for call in case.calls:
        if not isinstance(call.callee, Ref) or len(call.callee.path) != 1:
            continue
        owner, member = owners.get(call.callee.name), str(call.callee.path[0])
        if owner and not any(short_name(function) == member for function in index.functions):
            methods = [function.member for function in index.public if function.owner == owner.id]
            if suggestion := _suggestion(member, methods):
                yield Feedback("unknown member", f"{owner.name} has no method {member}.{suggestion}")


def _suggestion(name: str, names: Iterable[str]) -> str:
    close = get_close_matches(name, sorted(names), n=1, cutoff=0.75)
    return f" Did you mean {close[0]}?" if close else ""


def _reaches(case: Case, function: Function, index: Index) -> bool:
    if not function.public or calls_to(case, function, index):
        return True  # Only a run shows whether a private function is reached.
    name = short_name(function)
    if any(value == function.access or (isinstance(value, Ref) and name in value.path) for value in case.values()):
        return True
    return any(isinstance(s, Source) and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", s.code) for s in case.statements)


def _is_tautology(check: Check, case: Case) -> bool:
    if check.op in ("equals", "same", "close") and check.subject == check.expected:
        return True
    constants = {s.name for s in case.statements if isinstance(s, Let) and not _depends_on_code(s.value, set())}
    passed_on = {value.name for s in case.statements for value in walk(s) if isinstance(value, Ref)}
    untouched = set() if case.opaque else constants - passed_on
    return not any(_depends_on_code(value, untouched) for value in (check.subject, check.expected))


def _depends_on_code(value: Value, constants: set[str]) -> bool:
    return any(
        isinstance(part, Export | Fixture) or (isinstance(part, Ref) and part.name not in constants)
        for part in walk(value)
    )
