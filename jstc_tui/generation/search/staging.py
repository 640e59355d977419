"""The moves that put the last call's object into another state first."""

import re
from collections.abc import Set
from dataclasses import replace

from jstc_tui.cases.editing import free_names, inputs, with_statement, with_value
from jstc_tui.domain.case import Call, Case, Lit, Ref, Value
from jstc_tui.domain.code import Function
from jstc_tui.generation.search.changes import MAX_STATEMENTS
from jstc_tui.generation.search.moves import Moves


class Staging(Moves):
    def any(self, names: Set[str]) -> Case | None:
        """`names` are those that a change has brought in or taken out."""
        position, last = len(self.case.statements) - 1, self.case.statements[-1]
        function = self._callee(position)
        if not (isinstance(last, Call) and isinstance(last.callee, Ref) and function and function.owner):
            return None
        if len(self.case.statements) >= MAX_STATEMENTS - 2:
            return None
        moved = self._repeated() if self.random.random() < 0.4 else None
        return moved or self._preceded(position, last, function, names)

    def _preceded(self, position: int, last: Call, function: Function, names: Set[str]) -> Case | None:
        """By another of its methods, most likely one that sets what the change is about."""
        methods = [one for one in self.known.index.public if one.owner == function.owner and one.params]
        if not (methods and isinstance(last.callee, Ref)):
            return None
        (method,) = self.random.choices(methods, [_relevance(one, names) for one in methods])
        draft = self._draft(position)
        draft.careful = draft.chance(0.7)
        result = draft.call(replace(last.callee, path=(*last.callee.path[:-1], method.member)), method)
        owner = self.known.index.by_id[function.owner].name.rpartition(".")[2]
        # A method that gives such an object may leave its own as it was.
        if owner in (*method.makes[:1], *method.return_types) or not (method.typed or method.writes):
            last = replace(last, callee=replace(result, path=last.callee.path[-1:]))
        return draft.finish(with_statement(self.case, position, last))

    def _repeated(self) -> Case | None:
        """An earlier call once more, with values that are close to its own, of which the last call then gets one."""
        earlier = [(at, one) for at, one in enumerate(self.case.statements[:-1]) if isinstance(one, Call)]
        methods = [(at, one) for at, one in earlier if isinstance(one.callee, Ref) and one.args]
        if not methods:
            return None
        position, call = self.random.choice(methods)
        draft, case = self._draft(position + 1), self.case
        draft.added.append(replace(call, name=next(free_names(case.statements)), args=tuple(map(_close_to, call.args))))
        texts = [one for one in call.args if isinstance(one, Lit) and isinstance(one.value, str)]
        last = len(case.statements) - 1
        places = [at for at, one in inputs(case) if at[0] == last and isinstance(getattr(one, "value", None), str)]
        if texts and places and draft.chance(0.6):
            case = with_value(case, self.random.choice(places), self.random.choice(texts))
        return draft.finish(case)


def _relevance(method: Function, names: Set[str]) -> int:
    own = {*(param.name for param in method.params), *(state.rpartition(".")[2] for state in method.writes)}
    is_mentioned = not names.isdisjoint(re.findall(r"\w+", method.source))
    return 1 + 2 * bool(method.writes) + 2 * is_mentioned + 20 * (not names.isdisjoint(own))


def _close_to(value: Value) -> Value:
    match value:
        case Lit(bool()):
            return value
        case Lit(str(text)):
            return Lit(f"{text}s")
        case Lit(int(number) | float(number)):
            return Lit(number + 1)
    return value
