"""Stand-ins for what code leaves out: values for undefined variables, and temporary files for paths."""

import posixpath
import re

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Fixture, FixtureKind, Func, ListOf, Lit, Raw, Record, Ref, Value
from jstc_tui.domain.code import ELEMENT, Clue, Function, Index, Param
from jstc_tui.languages.javascript.reading.draft import Draft

_BY_TYPE: dict[str, Value] = {
    "string": Lit("hello world"),
    "number": Lit(2),
    "bigint": Raw("2n", "bigint"),
    "boolean": Lit(True),
    "array": ListOf((Lit(1), Lit(2), Lit(3))),
    "object": Record(),
    "function": Func(),
    "regexp": Raw("/a/", "regexp"),
    "date": Raw("new Date('2020-01-15T12:00:00Z')", "date"),
    "buffer": Raw("Buffer.from('hello')", "buffer"),
    "error": Raw("new Error('failed')", "error"),
    "promise": Raw("Promise.resolve(1)", "promise"),
    "stream": Fixture("readable", (ListOf((Lit("hello"),)),)),
    "map": Raw("new Map([['a', 1]])", "map"),
    "set": Raw("new Set([1, 2])", "set"),
    "path": Lit("data.txt"),
    "url": Lit("https://example.com/docs?page=1"),
}
_TYPE_WORDS = {
    "function": "callback cb done fn func handler listener next predicate iteratee",
    "path": "file filename filepath path dir directory folder dirname src dest",
    "url": "url uri href link",
    "array": "array arr list items values numbers args elements",
    "object": "options opts config settings params obj object data",
    "number": "n i x y a b num number count index size length limit port width height amount ms delay timeout",
    "boolean": "flag enabled",
    "regexp": "regex regexp re pattern",
    "error": "err error",
    **{kind: kind for kind in ("date", "buffer", "promise", "stream")},
}
_TYPE_OF_WORD = {word: kind for kind, words in _TYPE_WORDS.items() for word in words.split()}
_FOLDER_WORDS = frozenset({"dir", "directory", "folder", "dirname", "dirpath", "root", "cwd"})
_OUTPUT_WORDS = frozenset({"dest", "destination", "dst", "target", "out", "output", "to", "new"})
_CREATES = re.compile(r"(write|save|output|dump|mk|make|ensure|create(?!Read))")
_CONTENTS = {".json": '{"name": "example"}\n', ".csv": "name,count\napple,2\n"}


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)] or [""]


def invented(name: str, param: Param | None) -> Value:
    """A plausible value for an undefined variable, from the parameter's clues and from the names."""
    return _from_clues(param.clues if param else (), (), (name, param.name) if param else (name,))


def _from_clues(clues: tuple[Clue, ...], path: tuple[str, ...], names: tuple[str, ...]) -> Value:
    here = sorted((clue for clue in clues if clue.path == path), key=lambda clue: -clue.confidence)
    by_name = next((_TYPE_OF_WORD[word] for name in names if (word := _words(name)[-1]) in _TYPE_OF_WORD), "")
    steps = [clue.path[len(path)] for clue in clues if len(clue.path) > len(path) and clue.path[: len(path)] == path]
    kind = next((clue.type for clue in here if clue.type in _BY_TYPE), "object" if steps else by_name or "string")
    if kind == "object" and len(path) < 2:
        keys = [step for step in dict.fromkeys(steps) if step != ELEMENT][:6]
        return Record(tuple((key, _from_clues(clues, (*path, key), (key,))) for key in keys))
    if kind == "array" and ELEMENT in steps and len(path) < 2:
        return ListOf((_from_clues(clues, (*path, ELEMENT), ()),))
    if kind == "string" and by_name in ("path", "url"):
        kind = by_name
    if kind == "path" and any(_words(name)[-1] in _FOLDER_WORDS for name in names):
        return Lit("folder")
    choices = [choice for clue in here for choice in clue.constants if isinstance(choice, str) and choice]
    return Lit(choices[0]) if kind == "string" and choices else _BY_TYPE[kind]


def with_temporary_paths(draft: Draft, value: Value, function: Function, param: Param | None, index: Index) -> Value:
    """Paths in an argument become the test's own files, where the function takes them as files."""

    def convert(value: Value, name: str, path: tuple[str, ...]) -> Value:
        held = draft.held(value)
        if isinstance(held, Record) and not path:
            fields = tuple((key, convert(item, key, (key,))) for key, item in held.fields)
            return value if fields == held.fields else Record(fields)
        if not isinstance(value, Lit) or not isinstance(value.value, str) or not _could_be_path(value.value):
            return value
        if value.value in draft.files:
            return draft.files[value.value]
        by_clue = any(clue.type == "path" and clue.path == path for clue in (param.clues if param else ()))
        by_name = _TYPE_OF_WORD.get(_words(name)[-1]) == "path" or value.value.startswith("/tmp/")
        if not by_clue and not (by_name and _uses_files(function, index)):
            return value
        is_new = bool(_OUTPUT_WORDS & set(_words(name))) or bool(_CREATES.match(short_name(function)))
        has_extension = bool(posixpath.splitext(value.value)[1])
        is_folder = not has_extension and (
            _words(name)[-1] in _FOLDER_WORDS or not is_new and "file" not in name.lower()
        )
        if is_new and not (is_folder and not _CREATES.match(short_name(function))):
            return temporary(draft, value.value, "temp_path")
        if is_folder:
            return temporary(draft, value.value, "temp_folder", Record((("notes.txt", Lit("hello\n")),)))
        content = _CONTENTS.get(posixpath.splitext(value.value)[1], "hello\nworld\n")
        return temporary(draft, value.value, "temp_file", Lit(content))

    return convert(value, param.name if param else "", ())


def _could_be_path(text: str) -> bool:
    return 0 < len(text) < 200 and not re.search(r"://|[\0\n*<>{}]", text)


def _uses_files(function: Function, index: Index) -> bool:
    neighbours = (other for other in index.functions if other.file == function.file)
    return any(re.search(r"\bfs\b", call.library) for other in neighbours for call in other.calls)


def temporary(draft: Draft, path: str, kind: FixtureKind, *content: Value) -> Ref:
    """The same path in the code is the same file throughout the case."""
    name = re.sub(r"[^\w.-]", "_", posixpath.basename(path.replace("\\", "/").rstrip("/")))
    name = name if name.strip(".") else "folder"
    if folder := file_name(draft, draft.files.get(posixpath.dirname(path))):
        name = f"{folder}/{name}"
    if any(file_name(draft, ref) == name for other, ref in draft.files.items() if other != path):
        name = f"{len(draft.files)}-{name}"
    draft.files[path] = draft.let("folder" if kind == "temp_folder" else "file", Fixture(kind, (Lit(name), *content)))
    draft.repair("path", f"Used a temporary path in place of {path}.")
    return draft.files[path]


def file_name(draft: Draft, value: Value | None) -> str:
    """Its name in the temporary folder, if it is there."""
    held = draft.held(value) if value else None
    is_temporary = isinstance(held, Fixture) and held.kind.startswith("temp_")
    name = held.args[0] if is_temporary and isinstance(held, Fixture) and held.args else None
    return str(name.value) if isinstance(name, Lit) else ""
