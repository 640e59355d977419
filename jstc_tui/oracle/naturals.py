"""Gives a test the values that a person would have chosen. Each replacement is verified by running it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce

from jstc_tui.cases import typical_values
from jstc_tui.cases.editing import inputs, swapped, value_at, with_value
from jstc_tui.cases.input_profiles import InputProfiles, is_options
from jstc_tui.cases.lexicon import Lexicon
from jstc_tui.cases.quotations import Quotable
from jstc_tui.cases.slots import Slot, arguments, slots
from jstc_tui.cases.vocabulary import Vocabulary, is_vague
from jstc_tui.domain.case import Call, Case, Func, Lit, Raw, Record, Value, fixture_of, transform
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.doubles import is_in_double
from jstc_tui.domain.text import words
from jstc_tui.oracle.rewording import Rewording

Functions = Mapping[str, Function]  # by the name of each call's result

_BOUNDARIES = ("", 0, -1)
_ABOUT_FILES = frozenset({"file", "files", "filename", "filepath", "name", "path", "pathname", "paths"})
_OPENING = re.compile(r"\w+:/+")  # code compares the start of an address with it
_NO_NOUN = re.compile("[Dd]efault|[Vv]alue|_with|^(_|std|wh|(is|has)[_A-Z])|(s|ed|ing)$")
_ANY_CONTENT = ("hello\n", "world\n")
_WHOLE_TRIES = 4  # for one literal
_MOST_RUNS = 60  # for one case


class Naturals:
    def __init__(self, index: Index, profiles: InputProfiles, vocabulary: Vocabulary | None = None) -> None:
        self.profiles, self.vocabulary, self.lexicon = profiles, vocabulary or Vocabulary(index), Lexicon(index)

    def natural(self, case: Case, functions: Functions, still_works: Callable[[Case], bool]) -> Case:
        return _Revision(self, case, functions, still_works).finished()

    def oddities(self, case: Case) -> int:
        """How many of its texts and keys are gibberish."""
        texts = {slot.value for slot in slots(case, {}, self.profiles)} | set(_keys(case))
        return sum(self.is_gibberish(text) for text in texts)

    def is_gibberish(self, value: Quotable) -> bool:
        is_made_up = isinstance(value, str) and not (
            self.vocabulary.is_known(value) or typical_values.is_typical(value)
        )
        return is_made_up and self.lexicon.is_gibberish(str(value))


class _Revision:
    """Of one case, literal by literal. Places stay as they are, once records are in."""

    def __init__(self, naturals: Naturals, case: Case, functions: Functions, works: Callable[[Case], bool]) -> None:
        self._naturals, self._vocabulary, self._lexicon = naturals, naturals.vocabulary, naturals.lexicon
        self._case, self._functions, self._works = case, functions, works
        self._tried = {case}
        self._settled: set[tuple[int, ...]] = set()

    def finished(self) -> Case:
        self._take_records()
        while slot := next((one for one in self._slots() if one.place not in self._settled), None):
            group = self._group(slot)
            self._settled.update(one.place for one in group)
            if not all(map(self._is_natural, group)) or self._has_double(slot):
                self._revise(slot, group)
        for key in _keys(self._case):
            if self._naturals.is_gibberish(key) or key in typical_values.STRINGS[1:]:
                self._rename_key(key)
        self._name_files()
        self._name_paths()
        return self._case

    def _take_records(self) -> None:
        """Those of the documentation, for arguments that only stand in for one."""
        for place, argument, profile in arguments(self._case, self._functions, self._naturals.profiles):
            if (records := self._vocabulary.records(profile)) and argument not in records and _is_stand_in(argument):
                any(self._take(with_value(self._case, place, record)) for record in (*records[:2], Record()))

    def _slots(self) -> list[Slot]:
        return list(slots(self._case, self._functions, self._naturals.profiles))

    def _take(self, case: Case) -> bool:
        if case in self._tried or len(self._tried) > _MOST_RUNS:
            return False
        self._tried.add(case)
        if works := self._works(case):
            self._case = case
        return works

    def _group(self, slot: Slot) -> list[Slot]:
        """The places that are meant to hold the same, such as a key that is set and then got."""

        def belongs(other: Slot) -> bool:
            if other.place[0] == slot.place[0]:
                return other.place == slot.place
            is_namesake, is_repeat = other.profile.name == slot.profile.name, self._callee(other) == self._callee(slot)
            if isinstance(slot.value, str):
                return is_namesake or not is_repeat
            # Numbers are often equal by chance.
            are_unlike = not is_namesake and all(self._vocabulary.suited(one.profile) for one in (slot, other))
            return not (is_repeat or are_unlike)

        return [other for other in self._slots() if other.value == slot.value and belongs(other)]

    def _callee(self, slot: Slot) -> object:
        statement = self._case.statements[slot.place[0]]
        return statement.callee.path[-1:] if isinstance(statement, Call) else None

    def _has_double(self, slot: Slot) -> bool:
        """An earlier argument of the same call is equal, so the test would not notice if the code swapped them."""
        earlier = (one for one in self._slots() if one.place[0] == slot.place[0] and one.place < slot.place)
        is_given = slot.value in (
            *_BOUNDARIES,
            *slot.profile.members_of("string"),
        ) or slot.value in self._vocabulary.written(slot.profile)
        return not is_given and any(one.value == slot.value for one in earlier)

    def _is_natural(self, slot: Slot) -> bool:
        value, profile = slot.value, slot.profile
        if _is_boundary(value, slot):
            return False  # it stays where the test is about it
        if _is_bare_extension(slot):
            return False
        if value in profile.constants and not _OPENING.fullmatch(str(value)):
            return True
        if slot.is_content:
            return value in (self._vocabulary.documents(profile) or _ANY_CONTENT)
        if profile.function is None and value in self._vocabulary.streamed():
            return True
        if isinstance(value, str) and value in _keys(self._case):  # it looks that member up
            return True
        given = self._vocabulary.namesakes if is_in_double(self._case, slot.place) else self._vocabulary.own
        if best := self._of_its_type(slot, given(profile) or self._vocabulary.suited(profile)):
            return value in best and (value not in typical_values.URLS or best[0] in typical_values.URLS)
        if not isinstance(value, str):
            return value == 1 or value in typical_values.PLAIN_NUMBERS or self._vocabulary.is_known(value)
        return value not in typical_values.STRINGS and self._vocabulary.is_known(value)

    def _revise(self, slot: Slot, group: list[Slot]) -> None:
        old, models = slot.value, self._models(group)
        taken = {one.value for one in self._slots()}
        everywhere = [one for one in self._slots() if one.value == old]
        if old in models and not self._has_double(slot):  # only better ones will do
            models = models[: models.index(old)]
        # A boundary in the place of a real value would leave the test with nothing to show.
        options = [new for new in models if new not in taken and not _is_boundary(new, slot)][:_WHOLE_TRIES]
        if any(self._take(self._with(group, new)) for new in options):
            return
        if any(self._take(self._with(everywhere, new)) for new in options[:2]):
            self._settled.update(one.place for one in everywhere)
        elif isinstance(old, str) and old and (old in typical_values.STRINGS or self._needs_rewording(old)):
            texts = [model for model in self._models(group) if isinstance(model, str)]
            plain = next((word for word in typical_values.PLAIN_WORDS if word not in taken), old)
            is_plain = old in typical_values.PLAIN_WORDS or (
                not slot.is_content and self._take(self._with(everywhere, plain))
            )
            if not is_plain and self._needs_rewording(old):
                Rewording(self._lexicon, texts, lambda new: self._take(self._with(everywhere, new))).of(old)
            self._settled.update(one.place for one in everywhere)

    def _needs_rewording(self, text: str) -> bool:
        is_typical = text in typical_values.STRINGS or text in typical_values.all_texts()
        return not (is_typical or self._vocabulary.is_known(text) or self._lexicon.is_constant(text))

    def _models(self, group: list[Slot]) -> list[Quotable]:
        """What may stand in these places, the best first."""
        slot, vocabulary = group[0], self._vocabulary
        if slot.is_content:
            format = vocabulary.format_of(str(slot.value))
            plain = (one for one in typical_values.FILE_CONTENTS if vocabulary.format_of(one) == format)
            # Code that names no format may not care what the file holds.
            first = vocabulary.documents(slot.profile) or _ANY_CONTENT
            return [*first, *[slot.value] * vocabulary.is_known(slot.value), *plain]
        if _is_bare_extension(slot):
            return [f"example{slot.value}"]
        found = self._of_its_type(slot, [value for one in group for value in vocabulary.suited(one.profile)])
        if not isinstance(slot.value, str):
            as_text = [value for value in vocabulary.suited(slot.profile) if str(value).isdigit()]  # such as a port
            return found or [*as_text[:1], *typical_values.PLAIN_NUMBERS]
        if slot.profile.function is None and re.search("[,\n]", slot.value):
            found += vocabulary.streamed()
        if not (slot.value.isascii() or vocabulary.is_known(slot.value)):
            return [*found[:1], *typical_values.FOREIGN]
        name = slot.profile.name
        is_telling = len(name) > 3 and not (is_vague(name) or is_options(name) or _NO_NOUN.search(name))
        is_telling &= len(slot.place) < 3 or not isinstance(value_at(self._case, slot.place[:-1]), Func)  # a verb
        telling = typical_values.placeholders(name) * (is_telling and slot.profile.best_type in ("", "string"))
        listed = [one for one in slot.profile.constants if isinstance(one, str) and one.isalpha()][:1]
        similar = () if found else self._of_its_type(slot, vocabulary.similar(slot.profile))[:2]
        return found or [*listed, *similar, *telling, *typical_values.PLAIN_WORDS]

    @staticmethod
    def _of_its_type(slot: Slot, values: list[Quotable]) -> list[Quotable]:
        return [value for value in dict.fromkeys(values) if isinstance(value, str) == isinstance(slot.value, str)]

    def _with(self, group: list[Slot], new: Quotable) -> Case:
        """A file that they name is renamed with them."""

        def renamed(value: Value) -> Value:
            if not (folder := fixture_of(value, "temp_folder")) or not isinstance(files := folder.args[-1], Record):
                return value
            fields = tuple((str(new) if name == group[0].value else name, text) for name, text in files.fields)
            return replace(folder, args=(*folder.args[:-1], Record(fields)))

        return transform(reduce(lambda case, slot: with_value(case, slot.place, Lit(new)), group, self._case), renamed)

    def _rename_key(self, old: str) -> None:
        free = (key for key in (*typical_values.KEYS, *typical_values.PLAIN_WORDS) if key not in _keys(self._case))
        if (new := next(free, None)) is None:
            return

        def rename(value: Value) -> Value:
            if isinstance(value, Record):
                return Record(tuple((new if key == old else key, field) for key, field in value.fields))
            return Lit(new) if value == Lit(old) else value

        self._take(transform(self._case, rename))

    def _name_files(self) -> None:
        """After their content and their parameter, where search picked the name."""
        for slot in (one for one in self._slots() if one.is_content):
            old = value_at(self._case, (*slot.place[:-1], 0))
            if getattr(old, "value", "") not in typical_values.FILE_NAMES:
                continue
            contents = (str(slot.value), *self._vocabulary.documents(slot.profile))
            format = self._vocabulary.format_of(next(filter(None, contents), ""))
            telling = [word for word in words(slot.profile.name) if len(word) > 3 and word not in _ABOUT_FILES]
            new = Lit(f"{telling[0] if telling else 'notes' if format == 'txt' else 'data'}.{format}")
            if new not in self._case.values():
                self._take(swapped(self._case, old, new))

    def _name_paths(self) -> None:
        """A file that is yet to be written gets the extension of what its function reads or writes."""
        for _, value, profile in arguments(self._case, self._functions, self._naturals.profiles):
            old = next(iter(path.args), None) if (path := fixture_of(value, "temp_path")) else None
            if getattr(old, "value", "") in typical_values.FILE_NAMES[:3] and (
                documents := self._vocabulary.documents(profile)
            ):
                new = Lit(f"data.{self._vocabulary.format_of(documents[0])}")
                if old and new not in self._case.values():
                    self._take(swapped(self._case, old, new))


def _is_boundary(value: Quotable, slot: Slot) -> bool:
    """A space is a fine separator, but nothing for a function to work on."""
    is_subject = slot.place[1:] == (1,) and not typical_values.named(slot.profile.name)
    return value in _BOUNDARIES or (is_subject and str(value).isspace())


def _is_bare_extension(slot: Slot) -> bool:
    """Search has taken it from the code, where a whole name belongs."""
    is_named = words(slot.profile.name)[-1:] in (("name",), ("filename",), ("file",), ("path",))
    return (
        is_named and bool(typical_values.EXTENSION.fullmatch(str(slot.value))) and slot.value in slot.profile.constants
    )


def _is_stand_in(value: Value) -> bool:
    match value:
        case Lit(str(text)):
            return bool(text) and text in (*typical_values.STRINGS, *typical_values.PLAIN_WORDS)
        case Record(fields):
            return any(key in typical_values.KEYS for key, _ in fields)
    return isinstance(value, Raw) and value.type == "object"


def _keys(case: Case) -> list[str]:
    """Those of records. A folder's are the names of files, and a double's are those that the code asked for."""
    folders = {folder.args[-1] for folder in case.fixtures("temp_folder")}
    given = (value for place, value in inputs(case) if isinstance(value, Record) and not is_in_double(case, place))
    records = (record for record in given if record not in folders)
    return list(dict.fromkeys(key for record in records for key, _ in record.fields))
