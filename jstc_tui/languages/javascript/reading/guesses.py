"""Stand-ins for what code leaves out: values for undefined variables, and temporary files for paths."""

import posixpath
import re

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Fixture, Func, ListOf, Lit, Raw, Record, Ref, Value
from jstc_tui.domain.code import ELEMENT, Clue, Function, Param
from jstc_tui.languages.javascript.reading.draft import Draft
from jstc_tui.languages.javascript.reading.modules import Modules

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
_CONTENTS = {".json": '{"name": "example"}\n', ".csv": "name,count\napple,2\n", ".txt": "hello\nworld\n"}
_FILE_SYSTEM = re.compile(r"""\b_?fs\b|['"](glob|mkdirp|rimraf)['"]""")
_NETWORK = re.compile(r"""['"](node:)?(https?|node-fetch|axios|got|request|follow-redirects|undici)['"]""")


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)] or [""]


def invented(name: str, param: Param | None) -> Value:
    """A plausible value for an undefined variable, from the parameter's clues and from the names."""
    return _from_clues(param.clues if param else (), (), (name, param.name) if param else (name,))


def invented_arguments(function: Function) -> tuple[Value, ...]:
    return tuple(invented(param.name, param) for param in function.params if not (param.optional or param.rest))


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


def with_fixtures(draft: Draft, value: Value, function: Function, param: Param | None, modules: Modules) -> Value:
    """Paths and URLs in an argument become the test's own files and server, where the function would open them."""

    def convert(value: Value, name: str, path: tuple[str, ...]) -> Value:
        held = draft.held(value)
        if isinstance(held, Record) and not path:
            fields = tuple((key, convert(item, key, (key,))) for key, item in held.fields)
            return value if fields == held.fields else Record(fields)
        text = value.value if isinstance(value, Lit) else None
        if not isinstance(text, str):
            return value
        if text in draft.files:
            return draft.files[text]
        if re.match(r"https?://", text) and function.style != "sync" and modules.uses(function.file, _NETWORK):
            draft.repair("path", f"Used a loopback server in place of {text}.")
            return Fixture("server", (Lit(200), Lit("hello")))
        clues = [clue for clue in (param.clues if param else ()) if clue.type == "path" and clue.path == path]
        by_name = _TYPE_OF_WORD.get(_words(name)[-1]) == "path" or text.startswith("/tmp/")
        # A plain `path` is as often a route or a key, so there the function itself must use the file system.
        uses_files = any(map(_FILE_SYSTEM.search, function.needs)) or (
            name != "path" and modules.uses(function.file, _FILE_SYSTEM)
        )
        is_path = any(clue.kind != "name" for clue in clues) or (uses_files and (by_name or clues))
        if is_path and _could_be_path(text):
            return _stand_in(draft, text, _words(name), short_name(function))
        return value

    return convert(value, param.name if param else "", ())


def _stand_in(draft: Draft, path: str, name: list[str], callee: str) -> Ref:
    """A file or folder that the function may read, or a free path for one that it makes."""
    extension = posixpath.splitext(path)[1]
    is_folder = not extension and name[-1] in _FOLDER_WORDS
    if _CREATES.match(callee) or (_OUTPUT_WORDS & set(name) and not is_folder):
        return temporary(draft, path, "temp_path")
    is_file = extension or any("file" in word for word in name) or "file" in _words(callee)
    if is_folder or not is_file:
        return temporary(draft, path, "temp_folder", Record((("notes.txt", Lit("hello\n")),)))
    return temporary(draft, path, "temp_file", Lit(_CONTENTS.get(extension, "")))


def _could_be_path(text: str) -> bool:
    return 0 < len(text) < 200 and not re.search(r"://|[\0\n*<>{}]", text)


def temporary(draft: Draft, path: str, kind: str, *content: Value) -> Ref:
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
