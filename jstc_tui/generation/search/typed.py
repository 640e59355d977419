"""Drafts for code whose compiler enforces the declared types, where any other value is a wasted run."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from jstc_tui.cases import typical_values
from jstc_tui.cases.input_profiles import InputProfile
from jstc_tui.cases.replies import Replies, class_named
from jstc_tui.domain.case import Call, Case, Export, Func, ListOf, Lit, Record, Ref, Value, type_of
from jstc_tui.domain.code import ELEMENT, TYPES, Function
from jstc_tui.domain.doubles import double_of
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.text import words
from jstc_tui.generation.search.drafts import MAX_DEPTH, MAX_METHODS, Draft
from jstc_tui.generation.search.knowledge import Knowledge
from jstc_tui.generation.search.patterns import matching

MAX_NESTING = 4  # of objects that are made for one another
MAX_ADDED, FEW_ADDED = 7, 3  # statements


def draft_for(known: Knowledge, focus: Function, case: Case, outcome: Outcome | None, position: int) -> Draft:
    return (TypedDraft if focus.typed else Draft)(known, focus, case, outcome, position)


class TypedDraft(Draft):
    _making: tuple[str, ...] = ()

    @cached_property
    def _keys(self) -> dict[str, Value]:
        """By class, the id of the object that the function is asked about, as `petId` is of a Pet."""
        params = (
            (words(one.name), self.known.profiles.param(self.focus, at)) for at, one in enumerate(self.focus.params)
        )
        ids = Replies(Case(()))
        keys = {"".join(name[:-1]): ids.value(profile) for name, profile in params if name[1:][-1:] == ("id",)}
        return keys if keys and (self.careful or self.chance(0.4)) else {}

    def _key_of(self, types: Iterable[str]) -> Value | None:
        return next(filter(None, (self._keys.get(re.split("[.$]", type)[-1].lower()) for type in types)), None)

    def call(self, callee: Export | Ref, function: Function | None, args: tuple[Value, ...] | None = None) -> Ref:
        result = super().call(callee, function, args)
        if function and function.overload and isinstance(last := self.added[-1], Call):
            self.added[-1] = replace(last, overload=function.overload)
        return result

    def reach(self, function: Function) -> Export | Ref | None:
        owner = self.known.index.by_id.get(function.owner)
        if owner is None:
            return function.access
        if self.known.memory.holders(function.id) and not self._keys and self.chance(0.5):
            return super().reach(function)
        receiver = self._instance(owner.makes[0])
        if isinstance(receiver, Export):
            receiver = self.let(receiver)
        return replace(receiver, path=(function.member,)) if isinstance(receiver, Ref) else None

    def _made_by(self, maker: Function) -> Value | None:
        return self._instance(maker.makes[0]) if maker.makes else super()._made_by(maker)

    def arguments(self, function: Function | None) -> tuple[Value, ...]:
        params = [param for param in function.params if not param.named] if function else []
        extra = self.random.choice((-1, 0, 0, 1, 1, 2)) if params and params[-1].rest else 0
        return tuple(self.value(self.known.profiles.param(function, at)) for at in range(len(params) + extra))

    def value(self, profile: InputProfile, depth: int = 0, type: str = "") -> Value:
        if (
            profile.function is self.focus
            and profile.name.endswith("Id")
            and (key := self._key_of([profile.name[:-2]]))
        ):
            return key
        if not profile.types:  # a library declares its type, which only a hint tells
            made = self._instance(type) if type and type not in TYPES else None
            is_plain = type in ("number", "boolean", "object", "array", "function")
            return made or self._literal(profile, type if is_plain else "string", depth)
        if type not in profile.types:
            weights = [weight**3 if self.careful else weight for weight in profile.types.values()]
            (type,) = self.random.choices(list(profile.types), weights)
        if type not in TYPES:
            return self._instance(type) or (self.double(profile) if "object" in profile.types else Lit(None))
        if type == "null" or self.careful or profile.members_of(type):
            return self._literal(profile, type, depth)
        memory = self.known.memory
        # The same text in two calls is what makes a look-up succeed.
        for share, values in (
            (0.3, self._used),
            (0.25, [*map(Lit, profile.constants)]),
            (0.25, memory.by_name.all(profile.name)),
            (0.1, memory.meaningful.all(type)),
        ):
            if self.chance(share) and (fitting := [value for value in values if type_of(value) == type]):
                return self.random.choice(fitting)
        made = self._literal(profile, type, depth)
        if isinstance(made, Lit):
            self._used.append(made)
        return made

    def double(self, profile: InputProfile) -> Value:
        """With filled replies for the methods that the function under test seems to call. Hints add the others."""
        index, entry = self.known.index, self.focus.entry
        on_the_way = (index.by_id[id] for id in (entry.through if entry else ()) if id in index.by_id)
        source = " ".join(one.source for one in (*self.known.near(self.focus), *on_the_way))
        called = [key for key in profile.keys if re.search(rf"[.:]{re.escape(key.partition('(')[0])}\b", source)]
        was_careful, self.careful = self.careful, self.careful or self.chance(0.5)
        members = tuple((key, self.function(profile.member(key), 0)) for key in called[:MAX_METHODS])
        self.careful = was_careful
        return double_of(Record(members), class_named(profile))

    def keywords(self, function: Function | None, depth: int) -> dict[str, Value]:
        """An object that setters fill often gets the objects that belong to it, while the case is short."""
        named = super().keywords(function, depth)
        for at, param in enumerate(function.params if function and function.generated else ()):
            profile = self.known.profiles.param(function, at)
            holds_it = self._key_of((*profile.types, *profile.member(ELEMENT).types))
            if param.named and function and param.name == "id" and (key := self._key_of(function.makes[:1])):
                named["id"] = key
            elif (
                param.named
                and param.name not in named
                and (holds_it or (len(self.added) < FEW_ADDED and self.chance(0.4)))
            ):
                named[param.name] = self.value(profile, depth)
        return named

    def _literal(self, profile: InputProfile, type: str, depth: int) -> Value:
        if listed := profile.members_of(type):
            return Lit(listed[0] if self.careful or self.chance(0.4) else self.random.choice(listed))
        if type == "array" and self._making and not set(profile.member(ELEMENT).types) <= TYPES:
            count = self.random.choice((1, 1, 2) if self.careful else (0, 1, 1, 2))  # each takes a statement
            items = (self.value(profile.member(ELEMENT), depth + 1) for _ in range(count))
            return ListOf(tuple(item for item in items if item != Lit(None)))
        if type != "object":
            return super()._literal(profile, type, depth)
        if profile.member(ELEMENT).types:
            keys = (self.string(profile) for _ in range(self.random.choice((0, 1, 1, 2))))
            return Record(tuple({key: self.value(profile.member(ELEMENT), depth + 1) for key in keys if key}.items()))
        is_data = any("function" not in profile.member(key).types for key in profile.keys)
        if not is_data:
            return self.double(profile)
        share = 0 if self.careful and profile.required else self.random.choice((0.2, 0.9))
        fields = (key for key in profile.keys if key in profile.required or self.chance(share))
        return Record(tuple((key, self.value(profile.member(key), depth + 1)) for key in fields))

    def string(self, profile: InputProfile) -> str:
        """Parsers want the code's own marks, next to texts that other calls were given."""
        if profile.patterns and (self.careful or self.chance(0.6)):
            return matching(self.random.choice(profile.patterns), self.random)
        if self.careful or self.chance(0.65):
            return super().string(profile)
        marks = [text for text in self._source(profile)[0] if isinstance(text, str) and len(text) <= 2]
        used = [value.value for value in self._used if isinstance(value, Lit) and isinstance(value.value, str)]
        marks, words = marks or list(typical_values.SEPARATORS), used or list(typical_values.STRINGS[:3])
        choice = self.random.choice
        return "".join(choice(marks) + choice(words) for _ in range(choice((1, 1, 2))))[choice((0, 0, 1)) :][:80]

    def function(self, profile: InputProfile, depth: int) -> Func:
        if not self.careful and self.chance(0.15):
            error = self.random.choice(self.known.samples["error"])
            return self.random.choice((Func("echoes"), Func("throws", (error,))))
        result = profile.member("()")
        return Func("returns", (self.value(result, min(depth + 1, MAX_DEPTH - 1)),)) if result.types else Func()

    def _instance(self, type: str) -> Value | None:
        """From an earlier statement, a constant, a known recipe, or a function that makes one."""
        choice = self.random.choice
        if (earlier := [ref for ref, result in self.earlier if result.type == type]) and self.chance(0.5):
            return choice(earlier)
        constants, recipes = self.known.samples.get(type, ()), self.known.memory.makers.all(type)
        makers = self.known.makers.get(type, [])
        # A method of the type itself needs one already.
        makers = [maker for maker in makers if maker.access] or makers if type in self._making else makers
        if len(self._making) >= MAX_NESTING or len(self.added) >= MAX_ADDED:
            makers, recipes = [], sorted(recipes, key=lambda recipe: len(recipe.case.statements))[:1]
        if self._keys and (beans := [maker for maker in makers if maker.generated and maker.access]):
            makers, recipes = beans, []
        if constants and (self.careful or not (makers or recipes) or self.chance(0.5 if self._making else 0.35)):
            return constants[0] if self.careful or self.chance(0.2) else choice(constants)
        if recipes and (not makers or self.chance(0.55)):
            return self.adopt(choice(recipes))
        if not makers:
            return None
        direct = [maker for maker in makers if maker.access]
        maker = choice(direct if direct and (self.careful or self.chance(0.6)) else makers)
        count, self._making = len(self.added), (*self._making, type)
        made = self.call_public(maker)
        self._making = self._making[:-1]
        if made is None:
            del self.added[count:]
        return made
