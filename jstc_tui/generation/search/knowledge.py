"""Everything that drafts draw on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from jstc_tui.cases.callees import Callees
from jstc_tui.cases.input_profiles import InputProfile, InputProfiles
from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.abilities import Abilities
from jstc_tui.domain.case import Scalar, Value
from jstc_tui.domain.code import TYPES, Function, Index, SourceFile
from jstc_tui.domain.doubles import is_double
from jstc_tui.domain.text import words
from jstc_tui.generation.search.memory import Memory


@dataclass
class Knowledge:
    index: Index
    abilities: Abilities
    random: Random
    callees: Callees
    profiles: InputProfiles
    memory: Memory
    vocabulary: Vocabulary
    _words: dict[str, tuple[list[Scalar], list[str]]] = field(default_factory=dict)

    @cached_property
    def makers(self) -> dict[str, list[Function]]:
        """The public and the generated functions that are declared to return each class."""
        found: dict[str, list[Function]] = {}
        for function in (one for one in self.index.functions if one.public or one.generated):
            for type in function.makes:
                found.setdefault(type, []).append(function)
        return found

    @cached_property
    def extendable(self) -> dict[Value, Function]:
        """The constructors of classes that are there to be extended, by how a test names the class."""
        return {function.subclass.base: function for function in self.index.functions if function.subclass}

    @cached_property
    def class_names(self) -> set[str]:
        return {function.name for function in self.index.functions if function.kind == "constructor"}

    @property
    def samples(self) -> Mapping[str, tuple[Value, ...]]:
        return self.abilities.samples

    def can(self, fixture: str) -> bool:
        return fixture in self.abilities.fixtures

    def typical(self, profile: InputProfile) -> tuple[Scalar, ...]:
        """Values that a person would give a parameter."""
        drivers, name = self.abilities.drivers, profile.name
        framework = (value for driver in drivers for word in words(name)[-1:] for value in driver.named.get(word, ()))
        return tuple(framework) or tuple(self.vocabulary.suited(profile))

    @cached_property
    def own_types(self) -> list[str]:
        """The language's and the project's, such as tuples and enums."""
        return [type for type, values in self.samples.items() if type not in TYPES and not any(map(is_double, values))]

    def near(self, function: Function) -> list[Function]:
        """A function and the first of those that it calls, directly or not."""
        near = [function]
        for caller in near:
            callees = (self.index.by_id.get(id) for id in dict.fromkeys(site.callee for site in caller.calls))
            near += [callee for callee in callees if callee and len(near) < 12 and callee not in near]
        return near

    def words(self, function: Function) -> tuple[list[Scalar], list[str]]:
        """The constants and the patterns of a function, of what it calls, and of its file."""
        if function.id not in self._words:
            sources: list[Function | SourceFile] = [*self.near(function), self.index.by_path[function.file]]
            constants = [value for source in sources for value in source.constants]
            patterns = [pattern for source in sources for pattern in source.patterns]
            # Sentences are messages, not inputs.
            self._words[function.id] = [value for value in constants if str(value).count(" ") < 2], patterns
        return self._words[function.id]
