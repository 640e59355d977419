"""Which of the project's functions a run showed a statement to call. Before a run, domain/callees.py guesses."""

from dataclasses import replace

from jstc_tui.domain.case import Call, Case, Export, Fixture, Ref
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.entries import driver_of, label_of
from jstc_tui.domain.outcome import Member, Outcome


class Callees:
    def __init__(self, index: Index) -> None:
        self._exported = {function.access: function for function in index.functions if function.access}
        self._overloads = {(one.access, one.overload): one for one in index.functions if one.typed}
        self._methods = {one.name: one for one in index.public if one.kind == "method"}
        self._entries: dict[str, list[Function]] = {}
        for function in index.public:
            if function.entry:
                self._entries.setdefault(function.entry.label, []).append(function)
        self._located: dict[tuple[str, int], list[Function]] = {}
        for function in sorted(index.functions, key=lambda function: not function.public):
            self._located.setdefault((function.file, function.line), []).append(function)

    def at(self, member: Member) -> list[Function]:
        """The public functions that a member may be."""
        found = [function for function in self._located.get((member.file, member.line), []) if function.public]
        found = [function for function in found if not function.entry]
        return found if len(found) < 2 else [one for one in found if member.path and one.name.endswith(member.path[-1])]

    def of_member(self, member: Member | None, name: object = "") -> Function | None:
        """Where several functions share a line, the member's name decides."""
        found = self._located.get((member.file, member.line), []) if member else []
        name = member.path[-1] if member and member.path else name
        return next((function for function in found if function.member == name), found[0] if found else None)

    def of_statement(self, case: Case, outcome: Outcome | None, position: int) -> Function | None:
        statement = case.statements[position]
        if not isinstance(statement, Call):
            return None
        if isinstance(statement.callee, Export) and statement.callee in self._exported:
            return self._overloads.get((statement.callee, statement.overload), self._exported[statement.callee])
        result = outcome.results[position] if outcome and position < len(outcome.results) else None
        driver = driver_of(statement, case.statements)
        if driver and (entry := self._entry(driver, label_of(statement), result.callee if result else None)):
            return entry
        entered = self.of_member(result.callee, "".join(map(str, statement.callee.path[-1:]))) if result else None
        is_wrapper = entered is not None and bool(entered.parent) and not entered.public
        return (self._decorated(statement, case, outcome) if outcome and is_wrapper else None) or entered

    def _decorated(self, call: Call, case: Case, outcome: Outcome) -> Function | None:
        """The method of the receiver's class, where a run shows only what a decorator put in its place."""
        makers = zip(case.statements, outcome.results, strict=False)
        types = (
            result.type for one, result in makers if Ref(getattr(one, "name", "")) == replace(call.callee, path=())
        )
        return self._methods.get(".".join((next(types, ""), *map(str, call.callee.path))))

    def _entry(self, driver: Fixture, label: str, entered: Member | None) -> Function | None:
        """Where several share a label, the driver's target decides, and then what the run entered."""
        found = [one for one in self._entries.get(label, ()) if one.entry and one.entry.driver == driver.kind]
        found = [one for one in found if one.entry and one.entry.target in driver.args] or found
        located = (one for one in found if entered and (one.file, one.line) == (entered.file, entered.line))
        return next(located, found[0] if found else None)

    def by_result(self, case: Case, outcome: Outcome) -> dict[str, Function]:
        """The function of each call, by the name of its result."""
        return {
            call.name: function
            for position, call in enumerate(case.statements)
            if isinstance(call, Call) and (function := self.of_statement(case, outcome, position))
        }

    def public(self, case: Case, outcome: Outcome) -> list[tuple[int, Function]]:
        """The public functions that the case calls itself, with the positions of the calls."""
        called = ((at, self.of_statement(case, outcome, at)) for at in range(len(case.statements)))
        return [(position, function) for position, function in called if function and function.public]
