"""Ways to say when a behaviour shows. Each is true of its test, and its siblings decide which set it apart."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum

from jstc_tui.cases.surroundings import LATER, NEVER_UNSET, mentions, variables_set
from jstc_tui.cases.typical_values import PLAIN_WORDS
from jstc_tui.domain.case import (
    Call,
    Case,
    Fixture,
    Lit,
    Raw,
    Record,
    Ref,
    Value,
    children,
    class_defined,
    fixture_of,
    type_of,
    walk,
)
from jstc_tui.domain.code import SETTER
from jstc_tui.domain.doubles import doubled
from jstc_tui.domain.outcome import Goal
from jstc_tui.domain.text import words
from jstc_tui.oracle.titles.conditions import Clause, clauses
from jstc_tui.oracle.titles.doubles import unusual_replies
from jstc_tui.oracle.titles.focal_call import FocalCall, label
from jstc_tui.oracle.titles.wording import (
    article,
    brief,
    emptiness,
    is_blank,
    is_function,
    kind_of,
    listing,
    traits_of,
    wording_of,
)

_OPTIONS = re.compile(r"opt(ion)?s?|config|settings", re.IGNORECASE)
_FORKS = ("if", "ternary", "switch")
_NEGATIVE = re.compile(r"^!|\b(not|lacks)\b")
_COMPLAINTS = (
    (r"KeyError|NoSuch|unknown|not found|no such|unrecogni[sz]ed|does not exist", "unknown"),
    (r"SyntaxError|invalid|illegal|malformed|\bnot an? |cannot parse", "invalid"),
)
_ONLY_MAKES = re.compile(r"(build|builder|create|get[A-Z_]\w*)$")
_WRITES = re.compile(r"(write|save|dump|store|create|make)", re.IGNORECASE)
_DEALS_WITH = ("handle", "parse", "process", "visit", "decode")
_NO_NOUNS = ("to", "from", "as", "by", "with", "all", "internal", "impl", "sync", "async", "one", "next")
_NEAR = 2  # lines from a branch to the statement that ends the call, for the one to have decided the other


class Rank(IntEnum):
    """How well a circumstance explains a behaviour, the best first."""

    CAUSE = 0  # the check that the call fails, an empty input, the surroundings
    CHOICE = 1  # a branch on an argument, an option
    STATE = 2  # a branch on something else, earlier calls, the sort of input
    INPUT = 3  # the input itself
    DETAIL = 4  # it only tells two tests apart


Circumstance = tuple[Rank, str]


def circumstances(focal: FocalCall) -> dict[str, Rank]:
    ranks: dict[str, Rank] = {}
    for source in (
        _replies,
        _surroundings,
        _files,
        _refusals,
        _edges,
        _branches,
        _options,
        _history,
        _helpers,
        _inputs,
        _details,
    ):
        for rank, text in source(focal):
            ranks[text] = min(rank, ranks.get(text, rank))
    return {text: rank for text, rank in ranks.items() if text.isprintable()}


def _replies(focal: FocalCall) -> Iterator[Circumstance]:
    """An error's own words say more than a guess at which reply it objects to."""
    is_worded = _is_worded(focal)
    return ((Rank.STATE if is_worded and is_guess else Rank.CAUSE, text) for text, is_guess in unusual_replies(focal))


def _is_worded(focal: FocalCall) -> bool:
    return any(wording_of(check) for check in focal.case.checks if check.expects_error)


def _surroundings(focal: FocalCall) -> Iterator[Circumstance]:
    """The variables that the test gives a value or the function names, what is typed, and the time that passes."""
    for name, value in variables_set(focal.case).items():
        if mentions(focal.function, name) or (value != Lit(None) and name not in NEVER_UNSET):
            rank = Rank.DETAIL if value != Lit(None) and any(doubled(focal.case)) else Rank.CAUSE  # such as a token
            rank = Rank.DETAIL if focal.method and value == Lit(None) else rank  # its class may be what reads it
            yield rank, f"when {name} is {'not set' if value == Lit(None) else focal.shown(value) or 'set'}"
    for typed in (line for one in focal.case.fixtures("feed_input") for line in children(one.args[0])[-1:]):
        if typed == Lit("") or (not _is_filler(typed) and focal.shown(typed)):
            yield Rank.CAUSE, f"when the user types {'nothing' if typed == Lit('') else focal.shown(typed)}"
    for clock in focal.case.fixtures("fix_clock")[1:][-1:]:
        if later := LATER.get(str(getattr(clock.args[0], "value", ""))):
            yield Rank.CAUSE, later


def _files(focal: FocalCall) -> Iterator[Circumstance]:
    is_written = bool(focal.case.fixtures("read_file", "list_files")) or len(focal.case.calls) > 1
    is_written |= bool(_WRITES.match(label(focal.call))) and not focal.case.expects_error
    is_refused = any("SyntaxError" in str(check.expected) for check in focal.case.checks)
    for name, value in focal.inputs[:1]:
        match next(iter(value.args)) if isinstance(value, Fixture) and value.kind == "path_object" else value:
            case Fixture("temp_path") if not is_written:
                yield Rank.CAUSE, f"when the {'folder' if re.search('(?i)dir|folder', name) else 'file'} does not exist"
            case Fixture("temp_file", (_, Lit(str(text)))) if text.startswith("\ufeff"):
                yield Rank.CHOICE, "when the file has a byte order mark"
            case Fixture("temp_file", (Lit(str(file)), Lit(str(text)))) if text and file.endswith(".json"):
                try:
                    json.loads(text)
                except ValueError:
                    yield Rank.CAUSE, "when the file is not valid JSON"
            case Fixture("temp_file", (_, Lit(str(text)))) if text and is_refused:
                yield Rank.CAUSE, "when the file is malformed"


def _refusals(focal: FocalCall) -> Iterator[Circumstance]:
    """An error that quotes one input often says what is wrong with it."""
    errors = (check.expected for check in focal.case.checks if check.expects_error)
    said = " ".join(str(part.value) for error in errors for part in walk(error) if isinstance(part, Lit))
    texts = ((name, str(value.value or "")) for name, value in focal.inputs if isinstance(value, Lit))
    quoted = [name for name, text in texts if words(text) and text in said]
    for pattern, quality in (
        _COMPLAINTS if len(quoted) == 1 and type_of(dict(focal.inputs)[quoted[0]]) == "string" else ()
    ):
        if re.search(pattern, said, re.IGNORECASE):
            noun = " ".join(words(quoted[0]))
            yield Rank.CAUSE, "for " + article(f"{quality} {noun if len(noun) > 3 else 'input'}")
            return


def _edges(focal: FocalCall) -> Iterator[Circumstance]:
    if not focal.call.args and focal.own and focal.function and focal.function.params:
        is_usual = all(param.optional for param in focal.function.params) and not focal.case.expects_error
        yield Rank.STATE, "by default" if is_usual else "with no arguments"
    for at, (name, value) in enumerate(focal.inputs):
        if name and value == Lit(0):
            yield Rank.STATE, f"when {name} is 0"
        if name and at and focal.case.expects_error and kind_of(value) == "a negative number":
            yield Rank.CAUSE, f"when {name} is negative"
        is_overwritten = isinstance(value, Fixture) and focal.case.fixtures("read_file")
        declared = next((p.declared for p in focal.function.params if p.name == name), "") if focal.function else ""
        is_stand_in = value == Record() and re.fullmatch(r"(?!Map$|Object$|Dict$|Any$)[A-Z]\w+", declared)
        if not (empty := emptiness(value)) or _OPTIONS.fullmatch(name) or is_overwritten or is_stand_in:
            continue
        if isinstance(value, Fixture):  # shrinking empties those that make no difference
            finds_nothing = any(emptiness(check.expected) for check in focal.case.checks) and not at
            yield Rank.CAUSE if finds_nothing or len(focal.inputs) == 1 else Rank.DETAIL, f"for {empty}"
        elif len(focal.inputs) == 1 or not (name or at):
            yield Rank.STATE if value == Record() and _is_worded(focal) else Rank.CAUSE, f"for {empty}"
        elif name:
            yield Rank.STATE, f"when {name} is {'empty' if ' ' in empty else empty}"


def _branches(focal: FocalCall) -> Iterator[Circumstance]:
    """Those that the one call takes in only one way, the last first."""
    taken = [goal for goal in focal.goals if goal.id in focal.test.covers and goal.kind != "mutant"]
    forks = sorted((goal for goal in taken if goal.construct in _FORKS), key=lambda goal: -goal.line)
    arms = Counter(goal.text for goal in forks)
    end = max(taken, key=lambda goal: (goal.line, goal.construct == "throw"), default=None)
    for goal in forks if end and len(focal.own) == 1 else ():
        if arms[goal.text] > 1 or goal.arm == "default":
            continue
        text = f"{goal.text} == {goal.arm}" if goal.construct == "switch" else goal.text
        known = clauses(focal.syntax.receiver.sub("this.", text), goal.arm != "false", dict(focal.arguments))
        is_last = goal is forks[0] and end is not None and end.line - goal.line <= _NEAR
        for choice in known:
            ranks = [_rank(focal, goal, clause) for clause in choice]
            if None in ranks or len(choice) > 2:
                continue
            rank = max(filter(None, ranks))
            if focal.case.expects_error:
                is_private = choice[0].subject.startswith(("this._", "this.#"))
                is_cause = is_last and end is not None and end.construct == "throw" and rank < Rank.DETAIL
                rank = Rank.CAUSE if is_cause and not is_private else Rank.DETAIL
            elif goal.arm == "false":  # most often, that only says which check the call got past
                is_passing = len(known) > 1 or _NEGATIVE.search(f"{text} {choice[0].predicate}")
                rank = rank if is_last and not is_passing and not _is_guard(focal, goal) else Rank.DETAIL
            elif (not is_last and (rank > Rank.CHOICE or choice[0].predicate == "is set")) or (
                _NEGATIVE.search(choice[0].predicate) and choice[0].subject not in dict(focal.arguments)
            ):
                rank = Rank.DETAIL
            yield rank, f"when {_either(choice)}"


def _is_guard(focal: FocalCall, branch: Goal) -> bool:
    return any(goal.construct == "throw" and 0 <= goal.line - branch.line <= 1 for goal in focal.goals)


def _is_visible(focal: FocalCall, clause: Clause) -> bool:
    """To a caller: it is about an argument or the receiver."""
    parameters = (param.name for param in focal.function.params) if focal.function else ()
    return clause.subject.partition(".")[0] in ("this", *parameters)


def _rank(focal: FocalCall, goal: Goal, clause: Clause) -> Rank | None:
    """None if a caller would not understand it, or might take it to be about an argument that the code has replaced."""
    assert focal.function
    root, *members = clause.subject.split(".")
    if clause.fits is False or len(members) > 1 or len((members or [root])[-1].strip("_")) < 3:
        return None
    if root == "this":
        is_own_doing = any(name.endswith(f".{members[0]}") for name in focal.function.writes if members)
        return Rank.DETAIL if is_own_doing and clause.predicate == "is missing" else Rank.STATE
    given = dict(focal.arguments).get(root)
    if members and _OPTIONS.fullmatch(root) and members[0] not in dict(getattr(given, "fields", ())):
        return None  # it is about a default
    is_optional = any(param.name == root and param.optional for param in focal.function.params)
    if clause.predicate == "is set" and not members and not is_optional and type_of(given or Lit(None)) == "string":
        return None  # that only guards the real condition
    if not _is_visible(focal, clause):
        return None if clause.predicate.endswith((" set", " true")) else Rank.DETAIL
    if root in _left_out(focal):
        return None
    before = "\n".join(focal.function.source.split("\n")[1 : goal.line - focal.function.line])
    return None if not members and re.search(rf"(?<![\w.]){root} = ", before) else Rank.CHOICE


def _left_out(focal: FocalCall) -> list[str]:
    """The parameters in whose place a later one's callback stands."""
    return [focal.function.params[at].name for at in focal.left_out] if focal.function else []


def _either(choice: list[Clause]) -> str:
    def subject(clause: Clause) -> str:
        root, _, member = clause.subject.partition(".")
        return f"the {member} option" if member and _OPTIONS.fullmatch(root) else clause.subject

    first, last = choice[0], choice[-1]
    if first.predicate == last.predicate:
        text = f"{' or '.join(dict.fromkeys(map(subject, choice)))} {first.predicate}"
    else:
        second = last.predicate if first.subject == last.subject else f"{subject(last)} {last.predicate}"
        text = f"{subject(first)} {first.predicate} or {second}"
    return re.sub(r"\bthis\._*", "", re.sub(r"^(?=(file|path|folder|directory) )", "the ", text))


def _options(focal: FocalCall) -> Iterator[Circumstance]:
    params = focal.function.params if focal.function else ()
    optional = {param.name for param in params if param.optional}
    # They move up when an argument before them is left out.
    later = (param for param in params[len(focal.arguments) :] if _OPTIONS.fullmatch(param.name))
    yield from ((Rank.STATE, f"without {name}") for name in _left_out(focal))
    settable = {clue.path[0] for param in later for clue in param.clues if clue.path}
    for at, (name, value) in enumerate(focal.arguments):
        if isinstance(value, Record) and (
            _OPTIONS.fullmatch(name) or (at and (settable.intersection(dict(value.fields)) or name in ("", *optional)))
        ):
            yield from ((Rank.CHOICE, _setting(focal, key, field, "the {} option")) for key, field in value.fields)
        elif name in ("obj", "value", "other") and is_function(value):
            yield Rank.STATE, "for a function"
        elif name and is_function(value):
            yield Rank.STATE, f"with {article(name) if re.search('(?i)fn|func|er$|or$', name) else 'a callback'}"
        elif name and (name in optional or (at and value in (Lit(True), Lit(False)))) and not emptiness(value):
            yield Rank.CHOICE if at else Rank.STATE, _setting(focal, name, value, "{} set")


def _setting(focal: FocalCall, name: str, value: Value, form: str) -> str:
    if value == Lit(True):
        return f"with {form.format(name) if 'option' in form else name}"
    return f"when {name} is {focal.shown(value)}" if is_blank(value) else f"with {form.format(name)}"


def _history(focal: FocalCall) -> Iterator[Circumstance]:
    """How the receiver was made, and the earlier calls that are there for what they do."""
    held = (*focal.lets.values(), *(arg for call in focal.case.calls for arg in call.args))
    passed = {value.name for one in held for value in walk(one) if isinstance(value, Ref)}
    receivers = {call.callee.name for call in focal.case.calls if isinstance(call.callee, Ref)}
    steps = [
        c for c in focal.earlier if c.name not in passed and (isinstance(c.callee, Ref) or c.name not in receivers)
    ]
    assigned = [label(call).removesuffix(SETTER) for call in steps if label(call).endswith(SETTER)]
    if assigned:
        yield Rank.CHOICE, f"with {listing(assigned[-2:])} set"
        steps = [call for call in steps if not label(call).endswith(SETTER)]
    names = list(dict.fromkeys(label(call) for call in steps if call not in focal.own))
    names = [name for name in names if not _ONLY_MAKES.match(name)]
    if len(focal.own) > 1 and focal.own[-2] in steps:
        name = focal.parameter(0) if focal.call.args and focal.own[-2].args[:1] == focal.call.args[:1] else ""
        yield Rank.STATE, f"when called again{f' with the same {name}' * bool(name)}"
    if names and all(name[:1].isalpha() for name in names):
        yield Rank.STATE, f"after {listing(names[-2:])}"
    yield from ((Rank.DETAIL, f"after {_written(focal, call)}") for call in steps if label(call))
    if not (maker := focal.maker(focal.call.callee)):
        return
    for other in filter(None, (focal.maker(value) for _, value in focal.inputs)):
        if other.callee == maker.callee and label(maker)[:1].isupper():
            yield Rank.CHOICE, f"for {'an equal' if other.args == maker.args else 'a different'} {label(maker)}"
    is_built = maker.new or label(maker)[:1].isupper()
    options = (field for arg in maker.positional[-1:] if is_built for field in getattr(arg, "fields", ()))
    for name, value in (*maker.named.items(), *options):
        if name in maker.keywords or not is_function(value):  # else it is a stub
            yield Rank.STATE if _may_matter(focal, name) else Rank.DETAIL, _setting(focal, name, value, "{} set")
    if is_built and (name := label(maker) or focal.owner):
        finds_nothing = any(check.expects_error or is_blank(check.expected) for check in focal.checks(focal.call.name))
        is_stateful = not focal.inputs or bool(finds_nothing and focal.function and focal.function.reads)
        is_untouched = not steps and is_stateful and (finds_nothing or all(isinstance(a, Fixture) for a in maker.args))
        is_untouched &= not (focal.later or maker.keywords or any(getattr(arg, "fields", ()) for arg in maker.args))
        is_subclass = bool(focal.own and focal.owner) and name != focal.owner
        yield Rank.STATE if is_untouched or is_subclass else Rank.DETAIL, f"for {article('new ' * is_untouched + name)}"
    elif not (steps or focal.call.args or maker.args):
        yield from ((Rank.STATE, "by default") for one in focal.checks(focal.call.name) if is_blank(one.expected))
    if (made := _written(focal, maker)).endswith(")"):
        yield Rank.DETAIL, f"for {made}"


def _may_matter(focal: FocalCall, setting: str) -> bool:
    """A short function that calls no other depends only on what it names."""
    function = focal.function
    return not function or bool(function.calls) or not set(words(setting)).isdisjoint(words(function.source))


def _helpers(focal: FocalCall) -> Iterator[Circumstance]:
    """A private function such as `handleLongOption` says which kind of input has come its way."""
    for helper in focal.helpers:
        verb, *rest = words(helper.rpartition(".")[2]) or ("",)
        if verb in _DEALS_WITH and rest and rest[0] not in _NO_NOUNS and all(map(str.isalpha, rest)):
            noun = " ".join(rest)
            is_plural = rest[-1].endswith("s") and not {"with", "without"} & {*rest}
            yield Rank.STATE, f"for {noun if is_plural else article(noun)}"


def _inputs(focal: FocalCall) -> Iterator[Circumstance]:
    for definition in filter(None, map(class_defined, reversed(focal.case.statements))):
        yield Rank.STATE, f"for {kind_of(definition)}"
    texts = [focal.shown(value) for _, value in focal.inputs]
    # Where a verdict rests on several inputs, a title that names one of them states a false rule.
    is_verdict = any(type_of(check.expected) == "boolean" for check in focal.checks(focal.call.name))
    if 1 < len(texts) < 4 and all(texts) and not focal.call.keywords and not focal.case.expects_error:
        rank = Rank.DETAIL if any(_is_filler(value) for _, value in focal.inputs) else Rank.INPUT
        yield Rank.CAUSE if is_verdict and not focal.receiver else rank, f"for {listing(texts)}"
    for at, (name, value) in enumerate(focal.inputs):
        kind = sort_of(focal, value)
        if kind and not at:
            is_vague = kind in ("a path", "a file", "a folder") or ("number" in kind and len(texts) > 1)
            is_vague |= kind in ("a number", "a boolean") and not focal.case.expects_error
            yield Rank.DETAIL if is_vague or "result" in kind else Rank.STATE, f"for {kind}"
        elif kind and name:
            yield Rank.DETAIL, f"when {name} is {kind}"
        for trait in traits_of(value) if not (texts[at] or at) else ():
            yield Rank.STATE if len(texts) == 1 else Rank.DETAIL, f"for {trait}"
        rank = Rank.DETAIL if _is_filler(value) and not is_verdict else Rank.INPUT
        if texts[at] and not at and (len(texts) == 1 or not name or type_of(value) == "string"):
            yield rank, f"for {texts[at]}"
        elif texts[at] and name:
            yield rank, f"when {name} is {texts[at]}"


def _is_filler(value: Value) -> bool:
    """Any other text would have done, so it explains nothing."""
    text = str(getattr(value, "value", ""))
    return text in PLAIN_WORDS or text.startswith(("test-", "other-"))


def sort_of(focal: FocalCall, value: Value) -> str:
    if maker := focal.maker(value):
        is_new = (
            maker.new and not maker.args and all(getattr(c.callee, "name", "") != maker.name for c in focal.earlier)
        )
        return (
            article("new " * is_new + label(maker))
            if label(maker)[:1].isupper()
            else label(maker) and f"the result of {label(maker)}"
        )
    for pattern, noun in focal.syntax.nouns if isinstance(value, Raw) else ():
        if named := pattern.search(getattr(value, "source", "")):
            return article(noun or named[1])
    return kind_of(value)


def _details(focal: FocalCall) -> Iterator[Circumstance]:
    records = (value for value in Case(focal.case.statements).values() if isinstance(value, Record))
    for key, value in (field for record in records for field in record.fields if len(field[0]) < 24):
        if key.isidentifier() and not (fixture_of(value, "field") or is_function(value)):
            yield Rank.DETAIL, f"when {key} is {text}" if (text := focal.shown(value)) else f"with {key}"
    for key, value in focal.fields(focal.call.name).items():
        if text := focal.shown(value):
            yield Rank.DETAIL, f"where {key} is {text}"
    for _, value in focal.inputs:
        if (maker := focal.maker(value)) and (made := _written(focal, maker)).endswith(")"):
            yield Rank.DETAIL, f"for {made}"
        text_given = value.args[1] if isinstance(value, Fixture) and value.kind == "temp_file" else value
        if (text := brief(text_given, 40)) and not focal.shown(value):
            yield Rank.DETAIL, f"for {text}"
    for driver in focal.case.fixtures("driver"):
        if said := " ".join(str(arg.value) for arg in driver.args if isinstance(arg, Lit)):
            yield Rank.STATE, f"for {said}"


def _written(focal: FocalCall, call: Call) -> str:
    arguments = [brief(arg) if emptiness(arg) else focal.shown(arg) for arg in map(focal.resolved, call.args[:2])]
    return (
        f"{label(call)}({', '.join(arguments)})"
        if all((label(call), *arguments)) and len(call.args) < 3
        else label(call)
    )
