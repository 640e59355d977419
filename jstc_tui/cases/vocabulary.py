"""The values that a person would give each parameter of a project. Search starts from them, and tests end with them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from jstc_tui.cases import typical_values
from jstc_tui.cases.callees import Callees
from jstc_tui.cases.input_profiles import InputProfile, InputProfiles
from jstc_tui.cases.quotations import Quotable, quotations
from jstc_tui.cases.slots import slots
from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Case, Lit, Record
from jstc_tui.domain.code import Document, Example, Function, Index
from jstc_tui.domain.literals import as_json, in_json
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.text import gist, words

T = TypeVar("T")
# Of texts and a query, the positions of the texts that mean much the same, best first.
Retrieve = Callable[[Sequence[str], str], Iterable[int]]

_MOST_VALUES = 8  # from one source, for one name
_LONGEST_TEXT = 600
_MOST_TESTS = 1000  # of the project's own that are read
# Such a name says too little for its values to suit another function.
_VAGUE = frozenset({
    "", "a", "b", "x", "y", "n", "s", "v", "arg", "args", "data", "input", "obj", "object", "other", "source", "src",
    "str", "string", "text", "val", "value", "values", "content", "file", "path",
})  # fmt: skip
_READS = re.compile("pars|read|load|decod|deserial|from|token|lex|scan|valid|compil|render|convert|feed", re.IGNORECASE)
_OPTIONS = frozenset({"opt", "opts", "options", "params", "props", "kwargs"})


class Vocabulary:
    def __init__(self, index: Index, documents: Iterable[Document] = (), retrieve: Retrieve = lambda *_: ()) -> None:
        self._index, self._retrieve = index, retrieve
        self._profiles, self._callees = InputProfiles(index), Callees(index)
        self._documents = {document.text: document for document in documents}
        self._written, self._suggested, self._records = _Pool[Quotable](), _Pool[Quotable](), _Pool[Record]()
        self._similar: dict[tuple[str, str], list[Quotable]] = {}
        self._related: dict[str, list[str]] = {}  # documents, by the names that ask for them
        by_name: dict[str, list[Function]] = defaultdict(list)
        for function in index.public:
            by_name[short_name(function)].append(function)
        # The documentation comes before the tests, which also pass what is wrong on purpose.
        own = (example for function in index.functions for example in function.examples)
        for example in dict.fromkeys((*own, *index.examples, *index.tests[:_MOST_TESTS])):
            self._read(example, by_name)

    def learn(self, case: Case, outcome: Outcome) -> None:
        """From a case that the documentation or the user wrote, whose run shows which functions it calls."""
        for slot in slots(case, self._callees.by_result(case, outcome), self._profiles):
            self._written.add(slot.profile.function, "" if slot.is_content else slot.profile.name, slot.value)

    def suggest(self, function: Function, name: str, value: Quotable) -> None:
        """What the model would pass."""
        self._suggested.add(function, name, value)

    def is_known(self, value: Quotable) -> bool:
        """Whether a person or the model gave it to anything."""
        return value in self._written.all or value in self._suggested.all or value in self._documents

    def written(self, profile: InputProfile) -> list[Quotable]:
        return self._written.of(profile.function, profile.name)

    def own(self, profile: InputProfile) -> list[Quotable]:
        """What a person, or else the model, gave this very parameter or member."""
        return [*self.written(profile), *self._suggested.of(profile.function, profile.name)]

    def namesakes(self, profile: InputProfile) -> list[Quotable]:
        """What they gave anything of its name."""
        name = profile.name
        return [] if is_vague(name) else [*self._written.of(None, name), *self._suggested.of(None, name)]

    def suited(self, profile: InputProfile) -> list[Quotable]:
        """The best first: its own, those of its namesakes, and those that its name or its function's name suggests."""
        name, function = profile.name, profile.function
        is_subject = is_vague(name) and function and function.params and function.params[0].name == name
        # `isEmail(text)` takes an email, but `count(text)` takes no count.
        subject = typical_values.named(short_name(function)) if function and is_subject else ()
        by_function = [value for value in subject if isinstance(value, str)]
        if function and is_subject:
            by_function += map(str, typical_values.in_formats_named(f"{gist(function.doc)} {self._topic(function)}"))
        documents = self.documents(profile) if is_subject else ()
        values = (*self.own(profile), *self.namesakes(profile), *documents, *by_function, *self._by_name(profile))
        return list(dict.fromkeys(values))

    def _by_name(self, profile: InputProfile) -> Sequence[Quotable]:
        """What a method takes as a `name` is seldom a person's, and a file is of a kind that the code knows."""
        values, function = typical_values.named(profile.name), profile.function
        if function is None:
            return values
        if values == typical_values.ANY_FILES:
            constants = (*function.constants, *self._index.by_path[function.file].constants)
            return [f"example{one}" for one in constants if typical_values.EXTENSION.fullmatch(str(one))][:3] or values
        is_method = bool(function.owner or function.kind == "constructor")
        if profile.name == "name" and is_method and any(one.name == "name" for one in function.params):
            return values if typical_values.is_person(function.name) else values[1:]
        return values

    def documents(self, profile: InputProfile) -> list[str]:
        """Those whose title or format the parameter or its function names, the closest first."""
        function = profile.function
        return self._named_in(f"{profile.name} {function.name} {self._topic(function)}" if function else profile.name)

    def streamed(self) -> list[str]:
        """What a stream of this project may be meant to read."""
        return [*self._named_in(self._index.name), *map(str, typical_values.in_formats_named(self._index.name))]

    def _topic(self, function: Function) -> str:
        """A package's name may give the format that it reads, but not each of its helpers reads that."""
        is_main = function.access is not None and function.access.is_whole_module
        return self._index.name if is_main or _READS.search(short_name(function)) else ""

    def _named_in(self, names: str) -> list[str]:
        if names not in self._related:
            named = set(words(names)) - _VAGUE
            shared = {text: len(named & {*words(one.title), one.format}) for text, one in self._documents.items()}
            self._related[names] = sorted(filter(shared.get, shared), key=lambda text: -shared[text])[:_MOST_VALUES]
        return self._related[names]

    def records(self, profile: InputProfile) -> list[Record]:
        """Those that a person gave this parameter, or else one of its name."""
        own = self._records.of(profile.function, profile.name) if profile.function else []
        return own or (self._records.of(None, profile.name) if _is_shared(profile.name) else [])

    @property
    def all_documents(self) -> list[str]:
        return list(self._documents)

    def format_of(self, content: str) -> str:
        """As a file's extension has it."""
        if document := self._documents.get(content):
            return document.format
        first = content.partition("\n")[0]
        if in_json(Lit(content)) or in_json(Lit(first)):
            return "json"
        return "csv" if re.fullmatch(r"\w+(,\w+)+", first) else "txt"

    def similar(self, profile: InputProfile) -> list[Quotable]:
        """What people gave the parameters that are most like this one. Dear, for it may load the embedder."""
        function = profile.function
        if function is None:
            return []
        if (key := (function.id, profile.name)) not in self._similar:
            others = [(id, name) for id, name in self._written.given if id and (id, name) != key]
            texts = [_in_words(self._index.by_id[id], name) for id, name in others]
            hits = self._retrieve(texts, _in_words(function, profile.name)) if texts else ()
            self._similar[key] = [value for hit in hits for value in self._written.given[others[hit]]]
        return self._similar[key]

    def _read(self, example: Example, by_name: dict[str, list[Function]]) -> None:
        for value, callee, label in quotations(example.code):
            spelt = str(as_json(value).value) if isinstance(value, Record) else str(value)
            if len(spelt) > _LONGEST_TEXT:
                continue
            takers: list[tuple[Function | None, str]] = [(None, label if isinstance(label, str) else "")]
            takers += ((one, _parameter(one, label)) for one in by_name.get(callee, ()))
            for function, name in takers:
                if not isinstance(value, Record):
                    self._written.add(function, name, value)
                    continue
                self._records.add(function, name, value)
                if function and _is_shared(name):  # what is passed as a record, a file may hold as JSON
                    self._documents.setdefault(spelt, Document(name, "json", spelt))


class _Pool(Generic[T]):
    def __init__(self) -> None:
        self.given: dict[tuple[str, str], list[T]] = {}  # by a function's id, or "" for any, and a name
        self.all: set[T] = set()

    def add(self, function: Function | None, name: str, value: T) -> None:
        self.all.add(value)
        for id in ("", function.id if function else "") if name else ():
            values = self.given.setdefault((id, name), [])
            if value not in values and (id or len(values) < _MOST_VALUES):
                values.append(value)

    def of(self, function: Function | None, name: str) -> list[T]:
        return self.given.get((function.id if function else "", name), [])


def is_vague(name: str) -> bool:
    return _VAGUE.issuperset(words(name))


def _is_shared(name: str) -> bool:
    """Whether records of this name are alike, whichever function takes them."""
    return not (_VAGUE | _OPTIONS).issuperset(words(name))


def _parameter(function: Function, label: str | int) -> str:
    if isinstance(label, str):
        return label
    params = function.params
    return params[label].name if label < len(params) else params[-1].name if params and params[-1].rest else ""


def _in_words(function: Function, name: str) -> str:
    return f"{' '.join(words(name))} of {' '.join(words(function.name))}"
