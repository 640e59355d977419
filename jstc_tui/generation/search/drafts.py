"""Makes new values and calls for one position in a case."""

import json
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from jstc_tui.cases import typical_values
from jstc_tui.cases.editing import free_names, inserted, is_safeguard, name_of, renamed
from jstc_tui.cases.input_profiles import InputProfile
from jstc_tui.cases.replies import Replies, class_named, is_collaborator
from jstc_tui.domain.case import (
    Call,
    Case,
    Export,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Record,
    Ref,
    Scalar,
    Statement,
    Value,
    fixture_of,
    type_of,
)
from jstc_tui.domain.code import ELEMENT, TYPES, Function
from jstc_tui.domain.doubles import REPLACEMENTS, double_of, is_double
from jstc_tui.domain.entries import project_fixture
from jstc_tui.domain.literals import as_json
from jstc_tui.domain.outcome import Outcome, Result
from jstc_tui.generation.search.classes import Classes
from jstc_tui.generation.search.knowledge import Knowledge
from jstc_tui.generation.search.memory import Recipe
from jstc_tui.generation.search.patterns import matching

T = TypeVar("T")
MAX_DEPTH = 3
DESCRIPTOR = "fd"
MAX_METHODS = 8  # that a double starts with
# The weight of each type where clues say nothing, which is also how often clues are disregarded.
ANY_TYPE = {
    "string": 0.03, "number": 0.025, "object": 0.02, "array": 0.015, "function": 0.015, "boolean": 0.008, "null": 0.005,
    "undefined": 0.005, "made": 0.025, "path": 0.004, "error": 0.003, "regexp": 0.002, "buffer": 0.002, "date": 0.002,
    "promise": 0.002, "stream": 0.001, "map": 0.001, "set": 0.001,
}  # fmt: skip


class Draft:
    """Values made here may need statements of their own, which `finish` puts in front of `position`."""

    def __init__(self, known: Knowledge, focus: Function, case: Case, outcome: Outcome | None, position: int) -> None:
        self.known, self.focus, self.random = known, focus, known.random
        self.position = position
        self.added: list[Statement] = []
        self._names = free_names(case.statements)
        self.earlier: list[tuple[Ref, Result]] = [
            (Ref(name), result)
            for statement, result in zip(case.statements[:position], outcome.results if outcome else (), strict=False)
            if (name := name_of(statement)) and result.how != "threw" and not fixture_of(statement, *REPLACEMENTS)
        ]
        self._used = [arg for call in case.calls for arg in call.args if isinstance(arg, Lit | Fixture)]
        self.careful = False  # follow the clues and nothing else
        self._before = case.statements[:position]
        self.classes = Classes(self)

    @property
    def statements(self) -> list[Statement]:
        """All that would run before the next one."""
        return [*self._before, *self.added]

    def finish(self, case: Case) -> Case:
        return inserted(case, self.position, self.added)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def let(self, value: Value) -> Ref:
        self.added.append(Let(name := next(self._names), value))
        return Ref(name)

    def adopt(self, recipe: Recipe) -> Ref:
        names = {name: next(self._names) for statement in recipe.case.statements if (name := name_of(statement))}
        self.added += renamed(recipe.case, names).statements
        return replace(recipe.ref, name=names[recipe.ref.name])

    def call(self, callee: Export | Ref, function: Function | None, args: tuple[Value, ...] | None = None) -> Ref:
        if function and function.kind == "getter":
            return self.let(callee)
        if (named := self.classes.arguments(callee)) is None:
            named = self.keywords(function, 0 if args is None else 2)
            args = self.arguments(function) if args is None else args
        else:
            args = ()
        new = function is not None and function.kind == "constructor"
        self.added.append(Call(name := next(self._names), callee, (*args, *named.values()), new, keywords=(*named,)))
        return Ref(name)

    def call_public(self, function: Function) -> Ref | None:
        safeguards = (fixture_of(one, "project_fixture") for one in self.statements if is_safeguard(one))
        given = [fixture.args[0] for fixture in safeguards if fixture]
        self.added += (Let("", project_fixture(name, function)) for name in function.set_up if Lit(name) not in given)
        callee = self.driven(function) if function.entry else self.reach(function)
        made = self.call(callee, function) if callee else None
        if made and function.entry and isinstance(call := self.added[-1], Call) and (self.careful or self.chance(0.5)):
            names = [param.name for param in function.params]
            profiles = (
                self.known.profiles.param(function, call.position_of(at, names)) for at in range(len(call.args))
            )
            self.added.pop()  # what its new values need goes before it
            args = tuple(map(self._conforming, call.args, profiles))
            self.added.append(replace(call, args=args))
        return made

    def _conforming(self, value: Value, profile: InputProfile) -> Value:
        """With all that a declared model requires: a framework lets nothing less through to the handler."""
        if isinstance(value, Record):
            missing = (key for key in profile.keys if key in profile.required and key not in dict(value.fields))
            added = [(key, self.value(profile.member(key), 1, profile.member(key).best_type)) for key in missing]
            return Record(
                tuple((key, self._conforming(one, profile.member(key))) for key, one in (*value.fields, *added))
            )
        members = profile.members_of(type_of(value)) if isinstance(value, Lit) else ()
        return Lit(self.random.choice(members)) if members and value not in [*map(Lit, members)] else value

    def driven(self, function: Function) -> Ref | None:
        """An entry point as a callee, on the driver that the case has for it or on a new one."""
        entry = function.entry
        assert entry
        for earlier in self.statements:
            if (driver := fixture_of(earlier, entry.driver)) and entry.target in (None, *driver.args):
                return Ref(name_of(earlier), (entry.label,))
        given = entry.target or (project_fixture(entry.fixture, function) if entry.fixture else None)
        target = given or self._made_by(self.known.index.by_id[entry.maker])
        if target is None:
            return None
        return replace(
            self.let(Fixture(entry.driver, (Lit(entry.framework), target, *map(Lit, entry.texts)))), path=(entry.label,)
        )

    def _made_by(self, maker: Function) -> Value | None:
        return self.call_public(maker)

    def reach(self, function: Function) -> Export | Ref | None:
        """The function as a callee, with a receiver if it needs one."""
        recipes = self.known.memory.holders(function.id)
        if extended := self._through_subclass(function, is_needed=not recipes):
            return extended
        if access := function.access:
            if recipes and function.strict and len(access.path) > 1 and self.chance(0.3):
                return self.adopt(self.random.choice(recipes))  # a class method, on a class that inherits it
            uses_receiver = self.known.abilities.syntax.borrows_receiver.search(function.source)
            needs_receiver = access.path and uses_receiver and function.kind != "constructor"
            if not needs_receiver or self.chance(0.1 if recipes else 0.3):
                return access
            if recipes and self.chance(0.8):
                return self.adopt(self.random.choice(recipes))
            # Its object may be a prototype or a mixin: a stand-in gets the members that it turns out to read.
            receiver = self.let(Fixture("inherit", (replace(access, path=access.path[:-1]), Record())))
            return replace(receiver, path=access.path[-1:])
        owner = self.known.index.by_id.get(function.owner)
        if recipes and (self.chance(0.85) or not (owner and owner.access)):
            plainest = min(recipes, key=lambda recipe: len(recipe.case.statements))
            return self.adopt(plainest if self.careful or self.chance(0.3) else self.random.choice(recipes))
        if owner and owner.access:
            return replace(self.call(owner.access, owner), path=(function.member,))
        return None

    def _through_subclass(self, function: Function, is_needed: bool) -> Ref | None:
        """As a member of a new subclass, or of an instance of one."""
        access, extendable = function.access, self.known.extendable
        owner = (
            extendable.get(replace(access, path=access.path[:-1]))
            if access
            else self.known.index.by_id.get(function.owner)
        )
        if not (owner and owner.subclass and self.chance(1 if is_needed and not owner.access else 0.3)):
            return None
        cls = self.classes.extension(owner.subclass)
        return (
            replace(cls, path=access.path[-1:]) if access else replace(self.call(cls, owner), path=(function.member,))
        )

    def keywords(self, function: Function | None, depth: int) -> dict[str, Value]:
        """The required ones of the parameters that are passed by name, and a few of the others."""
        named = [(at, param) for at, param in enumerate(function.params if function else ()) if param.named]
        if not named:
            return {}
        share = 0 if self.careful else min(0.7, self.random.choice((0, 1, 1, 3)) / len(named))
        chosen = [(at, param) for at, param in named if not param.optional or self.chance(share)]
        return {param.name: self.value(self.known.profiles.param(function, at), depth) for at, param in chosen}

    def arguments(self, function: Function | None) -> tuple[Value, ...]:
        params = [param for param in function.params if not param.named] if function else []
        required = sum(not (param.optional or param.rest) for param in params)
        count = self.random.randint(required, len(params)) if self.chance(0.6) else len(params)
        is_loose = not (function and function.strict)
        if (params and params[-1].rest) or (not params and is_loose and self.chance(0.3 if function else 0.8)):
            count += self.random.choice((0, 1, 1, 2))
        positions = list(range(count))
        if count and is_loose and not self.careful and self.chance(0.2):
            # Callers leave out trailing arguments, and options in front of a callback.
            del positions[-2 if count > 1 and self.chance(0.5) else -1]
        return tuple(self.value(self.known.profiles.param(function, position)) for position in positions)

    def value(self, profile: InputProfile, depth: int = 0, type: str = "") -> Value:
        if (
            self.known.can("double")
            and is_collaborator(profile)
            and (self.careful or profile.declared or self.chance(0.75))
        ):
            return self.double(profile)
        is_descriptor = profile.name == DESCRIPTOR and {type, profile.best_type} <= {"", "number"}
        if is_descriptor and self.known.can("open_file"):  # a made-up number may be the worker's own
            return Fixture("open_file", (Fixture("temp_file", (Lit("notes.txt"), Lit("hello\n"))),))
        if not (type or self.careful):
            if self.chance(0.25) and (known := self.known.memory.by_name.pick(profile.name)):
                return known
            if self._used and self.chance(0.08):
                return self.random.choice(self._used)
        if profile.constants and self.chance(0.15 if self.careful else 0.35):
            constant = Lit(self.random.choice(profile.constants))
            if type in ("", type_of(constant)):
                return constant
        records = self.known.vocabulary.records(profile) if type in ("", "object") else []
        if records and "array" not in profile.types and self.chance(0.9 if self.careful else 0.25):
            return self._one_of(records)
        type = type or self._type(profile, depth)
        if self.known.abilities.classes and depth < 2 and self.chance(0.6) and (fitting := self.classes.value(type)):
            return fitting
        if type == "string" and not depth and self._reads_json(profile) and self.chance(0.4):
            return as_json(self._data(0))
        if not self.careful and self.chance(0.2) and (meaningful := self.known.memory.meaningful.pick(type)):
            return meaningful
        if stand_in := self._stand_in(profile, type):
            return stand_in
        is_object = type not in TYPES or type in ("object", "function", "promise", "stream")
        share = (0.5 if type in self.known.samples else 0.9) if type not in TYPES else 0.3 if is_object else 0.05
        if self.chance(share) and not (self.careful and type in TYPES) and (made := self._made(type, depth)):
            return made
        return self._literal(profile, type, depth)

    def _stand_in(self, profile: InputProfile, type: str) -> Value | None:
        """For an interface, or where a run has asked for a double: one of the declared class, if it has one."""
        for name in sorted(profile.declared) if type == "double" else [type]:
            if (samples := self.known.samples.get(name)) and is_double(samples[0]):
                return samples[0]
            if type == "double" and (cls := self._constructor(name)) and cls.access:
                return double_of(Record(), cls.access)
        return None

    def _constructor(self, type: str) -> Function | None:
        makers = (one for one in self.known.index.public if one.kind == "constructor")
        return next((one for one in makers if one.name.endswith(type)), None)

    def double(self, profile: InputProfile) -> Value:
        """One that has served before, or a new one with the methods that the code is known to call."""
        earlier = self.known.memory.by_name.pick(profile.name)
        if earlier and is_double(earlier) and self.chance(0.5):
            return earlier
        replies = Replies(Case(tuple(self.statements)))
        methods = (key for key in profile.keys if "function" in profile.member(key).types)
        members = Record(tuple((key, replies.reply(profile.member(key))) for key in islice(methods, MAX_METHODS)))
        return double_of(members, class_named(profile))

    def _type(self, profile: InputProfile, depth: int) -> str:
        weights = dict(ANY_TYPE) if not (self.careful and profile.types) else {}
        if weights:  # the language's own types, such as tuples
            weights |= dict.fromkeys(self.known.own_types, 0.002)
        if not self.known.profiles.uses_files:
            weights.pop("path", None)
        for type, weight in profile.types.items():
            weights[type] = weights.get(type, 0) + (weight**3 if self.careful else weight)
        if not profile.types and (suited := self.known.typical(profile)):
            weights[type_of(Lit(suited[0]))] += 0.15
        type = self.random.choices(list(weights), list(weights.values()))[0]
        return "string" if depth >= MAX_DEPTH and type in ("object", "array") and not profile.types else type

    def _made(self, type: str, depth: int) -> Value | None:
        """Something that the project's own functions made."""
        anything = type in ("made", "object")
        fitting = [ref for ref, result in self.earlier if result.type == type or (anything and result.members)]
        fitting += [replace(ref, awaited=True) for ref, result in self.earlier if result.resolved_type == type]
        if fitting and self.chance(0.6):
            return self.random.choice(fitting)
        if len(self.added) > 6 or depth > 1:
            return None
        public = self.known.index.public
        if type == "function" and self.chance(0.1):
            return self.random.choice(public).access
        if recipe := self.known.memory.makers.pick("" if anything else type):
            return self.adopt(recipe)
        constructor = self._constructor(type)
        if constructor and constructor.access:
            args = tuple(
                self.value(self.known.profiles.param(constructor, at), 2)
                for at, param in enumerate(constructor.params)
                if not param.named
            )
            return self.call(constructor.access, constructor, args)
        return None

    def _literal(self, profile: InputProfile, type: str, depth: int) -> Value:
        choice = self.random.choice
        samples = self.known.samples.get(type)
        share = {"number": 0.06, "object": 0.06, "function": 0.3 if self.known.abilities.classes else 0.06}.get(type)
        if samples and (share is None or (not self.careful and self.chance(share))):
            return samples[0] if self.careful or self.chance(0.4 if len(samples) < 9 else 0.1) else choice(samples)
        match type:
            case "string":
                return Lit(self.string(profile))
            case "number":
                return Lit(self.number(profile))
            case "boolean" | "null":
                return Lit(self.chance(0.6) if type == "boolean" else None)
            case "array":
                return self._array(profile.member(ELEMENT), depth)
            case "function":
                return self.function(profile, depth)
            case "path":
                return self.path(profile)
            case "url" if self.known.can("server") and self.chance(0.5):
                return Fixture("server", (Lit(choice((200, 200, 404, 500, 302))), Lit("hello")))
            case "url":
                return Lit(choice(typical_values.URLS))
            case "stream":
                return choice((Fixture("readable", (ListOf((Lit("one\n"), Lit("two"))),)), Fixture("writable")))
        if type not in TYPES and "double" in self.known.samples and profile.declared.isdisjoint(TYPES):
            # In that language a record is no object.
            return self._stand_in(profile, "double") or self.known.samples["double"][0]
        has_methods = any("function" in profile.member(key).types for key in profile.keys)
        is_unbuildable = type not in TYPES and has_methods
        if (is_unbuildable or is_collaborator(profile)) and self.known.can("double"):
            return self.double(profile)
        share = 0.9 if self.careful else choice((0.15, 0.5, 0.9)) * min(1, 6 / (len(profile.keys) or 1))
        keys = [key for key in profile.keys if self.chance(share)][:6] if depth < MAX_DEPTH else []
        if not profile.keys and depth < 2 and profile.member(ELEMENT).types and self.chance(0.8):
            names = typical_values.KEYS[: choice((1, 2))]
            return Record(tuple((key, self.value(profile.member(ELEMENT), depth + 1)) for key in names))
        if not profile.keys and depth < 2 and self.chance(0.5):
            return Record((("name", self.value(self.known.profiles.anything, MAX_DEPTH - 1)),))
        return Record(tuple((key, self.value(profile.member(key), depth + 1)) for key in keys))

    def _array(self, element: InputProfile, depth: int) -> Value:
        count = self.random.choice((2, 3) if self.careful else (0, 1, 1, 2, 2, 3)) if depth < MAX_DEPTH else 0
        type = self._type(element, depth + 1) if self.chance(0.85) else ""
        return ListOf(tuple(self.value(element, depth + 1, type) for _ in range(count)))

    def _reads_json(self, profile: InputProfile) -> bool:
        name = (profile.function or self.focus).name.lower()
        return "json" in name or "yaml" in name or "json" in profile.name.lower()

    def _data(self, depth: int) -> Value:
        """Any that JSON can hold."""
        anything, count = self.known.profiles.anything, self.random.choice((0, 1, 1, 2, 2))
        kinds = ("object", "object", "object", "array", "array", "string", "number", "boolean", "null")
        match kind := self.random.choice(kinds[(0, 3, 5)[min(depth, 2)] :]):
            case "object":
                return Record(tuple((key, self._data(depth + 1)) for key in typical_values.KEYS[:count]))
            case "array":
                return ListOf(tuple(self._data(depth + 1) for _ in range(count)))
        return self._literal(anything, kind, depth)

    def _source(self, profile: InputProfile) -> tuple[list[Scalar], list[str]]:
        return self.known.words(profile.function if profile.function and self.chance(0.7) else self.focus)

    def string(self, profile: InputProfile) -> str:
        constants, patterns = self._source(profile)
        if profile.patterns and self.chance(0.4):
            return matching(self.random.choice(profile.patterns), self.random)
        if (suited := [value for value in self.known.typical(profile) if isinstance(value, str)]) and self._is_usual():
            return self._one_of(suited)
        if not self.careful:
            if patterns and self.chance(0.2):
                return matching(self.random.choice(patterns), self.random)
            if (words := [value for value in constants if isinstance(value, str)]) and self.chance(0.4):
                return self.random.choice(words)
        return self.random.choice(typical_values.STRINGS[: 3 if self.careful else None])

    def number(self, profile: InputProfile) -> int | float:
        suited = [value for value in self.known.typical(profile) if isinstance(value, int | float)]
        if suited and self._is_usual():
            return self._one_of(suited)
        numbers = [value for value in self._source(profile)[0] if type(value) in (int, float)]
        if numbers and not self.careful and self.chance(0.3):
            number = self.random.choice(numbers)
            assert isinstance(number, int | float)
            return number + self.random.choice((0, 0, 1, -1))
        return self.random.choice(typical_values.NUMBERS[: 3 if self.careful else None])

    def _is_usual(self) -> bool:
        """Search starts from natural values, but needs odd ones to go on."""
        return self.chance(0.9 if self.careful else 0.45)

    def _one_of(self, best_first: list[T]) -> T:
        return self.random.choice(best_first[: 3 if self.careful else None])

    def path(self, profile: InputProfile) -> Fixture:
        choice = self.random.choice
        name = profile.name.lower()
        weights = (1, 6, 2) if "dir" in name or "folder" in name else (6, 1, 2) if "file" in name else (4, 3, 3)
        match self.random.choices(("file", "folder", "missing"), weights)[0]:
            case "file":
                return Fixture("temp_file", (Lit(choice(typical_values.FILE_NAMES[:4])), Lit(self._content(profile))))
            case "folder":
                files = tuple((file, Lit(content)) for file, content in choice(typical_values.FOLDERS).items())
                return Fixture("temp_folder", (Lit(choice(("docs", "docs", "backup"))), Record(files)))
        return Fixture("temp_path", (Lit(choice(typical_values.FILE_NAMES[: 5 if "file" in name else None])),))

    def _content(self, profile: InputProfile) -> str:
        """One of the project's own documents, or now and then a line of JSON with names from the code as its keys."""
        vocabulary = self.known.vocabulary
        if (documents := vocabulary.documents(profile) or vocabulary.all_documents) and self.chance(0.45):
            return self._one_of(documents)
        names = [word for word in self._source(profile)[0] if isinstance(word, str) and word.isidentifier()]
        if not (names and self.chance(0.25)):
            return self.random.choice(typical_values.FILE_CONTENTS)
        keys = self.random.sample(names, min(len(names), 4))
        return json.dumps(dict.fromkeys(keys, "hello"), separators=(",", ":")) + "\n"

    def function(self, profile: InputProfile, depth: int) -> Func:
        choice = self.random.choice
        if self.careful or depth >= MAX_DEPTH or self.chance(0.45):
            return Func()
        result = (self.value(profile.member("()"), depth + 1),)
        error = self.known.samples["error"][:1]
        return choice((
            Func("returns", result),
            Func("returns", result),
            Func("returns", (Lit(self.chance(0.6)),)),
            Func("echoes"),
            Func("throws", error),
            choice((Func("resolves", result), Func("rejects", error))),
            Func("calls", self.callback_arguments(depth), choice((0, 1, 1, 2)), late=self.chance(0.3)),
        ))  # fmt: skip

    def callback_arguments(self, depth: int) -> tuple[Value, ...]:
        result = self.value(self.known.profiles.anything, depth + 2)
        success = (Lit(None), result)
        return self.random.choice(((), (result,), success, success, self.known.samples["error"][:1], (Lit(True),)))
