"""The semantic agent: each parameter's type and constraints, from the clues in and around a function."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from jstc_tui.context.graph import Graph
from jstc_tui.context.questions import MODEL_CONFIDENCE, ModelQuestions
from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import ELEMENT, TYPES, Clue, Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Evidence, Fact
from jstc_tui.domain.text import clip, source_lines

_DEPTH = 3  # calls that a value is followed through
_BORROWED = 0.8  # what a clue keeps of its confidence in another function
_CALL_SITE = 0.6
_RIVAL = 0.6  # a further type counts if it has this share of the best one's confidence
_EMPTY = ("null", "undefined")
_PLAIN = frozenset({"string", "number", "boolean", "path", "url", *_EMPTY})  # no members to describe
_LISTED = 8


@dataclass(frozen=True)
class _Sign:
    """A clue, and where it was found."""

    clue: Clue
    file: str
    via: str = ""

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.file, self.clue.line, f"{self.clue.text or self.clue.kind}{self.via}")

    def borrowed(self, via: str) -> "_Sign":
        clue = replace(self.clue, confidence=self.clue.confidence * _BORROWED)
        return _Sign(clue, self.file, self.via or via)


class SemanticAgent:
    def __init__(self, index: Index, graph: Graph) -> None:
        self._index = index
        self._graph = graph
        self._inner: dict[tuple[str, int, int], list[_Sign]] = {}

    def types(self, function: Function) -> list[Fact]:
        found = (_type_fact(param.name, self._signs(function, place)) for place, param in enumerate(function.params))
        return [fact for fact in found if fact]

    def facts(self, function: Function) -> list[Fact]:
        found = self.types(function)
        plain = {fact.param for fact in found if _PLAIN.issuperset(fact.types)}
        for place, param in enumerate(function.params):
            signs = self._signs(function, place)
            if param.name not in plain:
                found += _shape(param.name, signs)
            found += _constraints(param.name, signs)
        for line, condition in function.guards[:_LISTED]:
            if condition:
                evidence = Evidence(function.file, line, condition.rpartition(" && ")[2])
                found.append(Fact("semantic", "constraint", f"It throws if `{clip(condition, 90)}`.", evidence))
        return found

    def additions(self, function: Function, questions: ModelQuestions) -> list[Fact]:
        """The model's types for the parameters that parsing knows less about than the model is trusted to."""
        known = {fact.param for fact in self.types(function) if fact.confidence >= MODEL_CONFIDENCE}
        unknown = [param.name for param in function.params if param.name not in known]
        if not unknown:
            return []
        source = "\n".join(source_lines(function, self._index))[:700]
        answer = questions.ask("types", f"{unknown[0]}:", ("\n\n",), source=source, params=unknown)
        evidence = Evidence(function.file, function.line, questions.source)
        facts = []
        for name in unknown:
            line = re.search(rf"^\W*{re.escape(name)}\W*:(.*)", answer, re.MULTILINE)
            if line and (types := _stated_types(line[1])):
                fact = _typed(name, types, evidence, MODEL_CONFIDENCE)
                facts.append(replace(fact, text=f"{fact.text}, says the model", by_model=True))
        return facts

    def _signs(self, function: Function, place: int) -> list[_Sign]:
        signs = list(self._inside(function, place, _DEPTH))
        name = function.params[place].name
        for link in self._graph.links(function.id, "twins"):
            twin = self._index.by_id[link.target]
            names = [param.name for param in twin.params]
            theirs = names.index(name) if name in names else place
            # One twin's callback stands where the other may have its options.
            if theirs < len(names) - (twin.style == "callback" and name not in names):
                signs += [sign.borrowed(f", in its twin {twin.name}") for sign in self._inside(twin, theirs, _DEPTH)]
        for caller, site in self._graph.call_sites(function.id)[: 2 * _LISTED]:
            if place >= len(site.args) or function.params[place].rest:
                continue
            argument, via = site.args[place], f", in its caller {caller.name}"
            if argument.type:
                clue = Clue("passed", argument.type, confidence=_CALL_SITE, text=site.text, line=site.line)
                signs.append(_Sign(clue, caller.file, via))
            for theirs, param in enumerate(caller.params):
                if param.name == argument.parameter and not param.rest and caller.id != function.id:
                    signs += [sign.borrowed(via) for sign in self._inside(caller, theirs, 0)]
        return signs

    def _inside(self, function: Function, place: int, depth: int) -> list[_Sign]:
        """The clues in a function, and in those that it passes the parameter on to."""
        key = function.id, place, depth
        if key not in self._inner:
            param = function.params[place]
            signs = [_Sign(clue, function.file) for clue in (_of_items(param.clues) if param.rest else param.clues)]
            for site in self._graph.calls(function.id) if depth and not param.rest else ():
                callee = self._index.by_id.get(site.callee)
                if callee is None or callee.id == function.id:
                    continue
                for theirs, (argument, receiver) in enumerate(zip(site.args, callee.params, strict=False)):
                    if argument.parameter == param.name and not receiver.rest:
                        below = self._inside(callee, theirs, depth - 1)
                        signs += [sign.borrowed(f", in {callee.name}") for sign in below]
            self._inner[key] = list(dict.fromkeys(signs))
        return self._inner[key]


def _of_items(clues: Iterable[Clue]) -> list[Clue]:
    """A caller writes a rest parameter's items, never the array that holds them."""
    return [replace(clue, path=clue.path[1:]) for clue in clues if clue.path[:1] == (ELEMENT,)]


def correction(function: Function, param: str, types: str) -> Fact:
    names = [known.name for known in function.params]
    if param not in names:
        raise JstcError(f"{function.name} has no parameter '{param}'. It has: {', '.join(names) or 'none'}.")
    given = [name.strip() for name in re.split(r"[|,]|\bor\b", types) if name.strip()]
    if not given:
        raise JstcError(f"Give a type for {param}, such as: string | number")
    plain = [name.lower() if name.lower() in TYPES else name for name in given]
    return replace(_typed(param, plain, Evidence(note="corrected by the user"), 1.0), agent="user")


def _typed(param: str, types: Sequence[str], evidence: Evidence, confidence: float) -> Fact:
    text = f"{param}: {' | '.join(types)}"
    return Fact("semantic", "type", text, evidence, round(confidence, 2), param=param, types=tuple(types))


def _stated_types(text: str) -> list[str]:
    """The types that a model's line opens with. Whatever follows them is prose."""
    lead = re.match(r"\W*(?:an? )?(\w+(?:\[\])?(?:\s*(?:\||/| or )\s*\w+(?:\[\])?)*)", text.lower())
    names = ["array" if name.endswith("]") else name for name in re.findall(r"\w+(?:\[\])?", lead[1])] if lead else []
    return [name for name in dict.fromkeys(names) if name in TYPES]


def _likely(clues: Iterable[Clue]) -> dict[str, float]:
    """Types with their confidence, best first. Clues of different kinds add up; repeats of one kind do not."""
    strongest: dict[tuple[str, str], float] = defaultdict(float)
    for clue in clues:
        if clue.type:
            strongest[clue.type, clue.kind] = max(strongest[clue.type, clue.kind], clue.confidence)
    doubt: dict[str, float] = defaultdict(lambda: 1.0)
    for (name, _), confidence in strongest.items():
        doubt[name] *= 1 - confidence
    scores = {name: 1 - doubt[name] for name in sorted(doubt, key=lambda name: (name in _EMPTY, doubt[name]))}
    best = next(iter(scores.values()), 0.0)
    # What the code converts or checks for is accepted, however sure another type is.
    accepted = {name for (name, kind), sure in strongest.items() if kind in ("coercion", "guard") and sure > 0.5}
    return {name: score for name, score in scores.items() if score >= best * _RIVAL or name in accepted}


def _type_fact(param: str, signs: list[_Sign]) -> Fact | None:
    direct = [sign for sign in signs if sign.clue.type and not sign.clue.path]
    if declared := [sign for sign in direct if sign.clue.kind == "declared" and not sign.via]:
        direct = declared
    elif all(sign.clue.type in _EMPTY or sign.clue.kind == "name" for sign in direct):
        direct += [_container(sign) for sign in signs if sign.clue.path]
    scores = _likely(sign.clue for sign in direct)
    if all(name in _EMPTY for name in scores):
        return None
    types = list(scores)[:4]
    best = max((sign for sign in direct if sign.clue.type == types[0]), key=lambda sign: sign.clue.confidence)
    return _typed(param, types, best.evidence, scores[types[0]])


def _container(sign: _Sign) -> _Sign:
    kind = "array" if sign.clue.path[0] == ELEMENT else "object"
    return replace(sign, clue=replace(sign.clue, kind="member", type=kind, path=()))


def _shape(param: str, signs: list[_Sign]) -> Iterator[Fact]:
    """The members that are read, with what is known of each."""
    members: dict[tuple[str, ...], list[Clue]] = defaultdict(list)
    inner = [sign for sign in signs if set(sign.clue.path) - {ELEMENT}]
    for sign in inner:
        members[sign.clue.path].append(sign.clue)
    parents = {path[:-1] for path in members}
    shown = []
    for path, clues in members.items():
        values = _listed(constant for clue in clues for constant in clue.constants)
        known = values or " | ".join([name for name in _likely(clues) if name not in _EMPTY][:2])
        if path not in parents:
            name = ".".join(path).replace(f".{ELEMENT}", ELEMENT)
            shown.append(f"{name} ({known})" if known else name)
    if shown:
        text = f"`{param}` has {', '.join(shown[:_LISTED])}."
        yield Fact("semantic", "shape", text, inner[0].evidence, 0.8, param=param)
    elif items := [sign for sign in signs if sign.clue.path and sign.clue.kind == "declared" and not sign.via]:
        text = f"The items of `{param}` are {' | '.join(_likely(sign.clue for sign in items))}."
        yield Fact("semantic", "shape", text, items[0].evidence, 0.8, param=param)


def _constraints(param: str, signs: list[_Sign]) -> Iterator[Fact]:
    direct = [sign for sign in signs if not sign.clue.path]
    compared = [sign for sign in direct if sign.clue.kind == "compared" and sign.clue.constants]
    if values := _listed(constant for sign in compared for constant in sign.clue.constants):
        text = f"`{param}` is compared with {values}."
        yield Fact("semantic", "constraint", text, compared[-1].evidence, 0.9, param=param)
    for sign in [sign for sign in direct if sign.clue.pattern][:2]:
        text = f"`{param}` is matched against /{clip(sign.clue.pattern, 80)}/."
        yield Fact("semantic", "constraint", text, sign.evidence, 0.8, param=param)
    for sign in direct:
        if sign.clue.kind == "default" and not sign.via and (values := _listed(sign.clue.constants)):
            yield Fact("semantic", "constraint", f"`{param}` defaults to {values}.", sign.evidence, 0.7, param=param)


def _listed(constants: Iterable[Scalar]) -> str:
    shown = dict.fromkeys(clip(json.dumps(constant), 30) for constant in constants if constant is not None)
    return ", ".join(list(shown)[:_LISTED])
