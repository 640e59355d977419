"""Values as Python expressions."""

import posixpath
import re
from collections.abc import Iterator

from jstc_tui.domain.case import Export, Fixture, Func, ListOf, Lit, Raw, Record, Ref, Value
from jstc_tui.languages.naming import unique
from jstc_tui.languages.python.harness.definitions import split
from jstc_tui.languages.python.harness.idioms import PROGRAM, SYSTEMS, clock_target, date_reading, reading
from jstc_tui.languages.python.suite.imports import FIXTURES, Imports
from jstc_tui.languages.python.suite.layout import INDENT, string

LISTING_OF_NAMES = "sorted(path.name for path in tmp_path.iterdir())"
_LISTING = 'sorted(str(path.relative_to(tmp_path)) + "/" * path.is_dir() for path in tmp_path.rglob("*"))'


class Values:
    """Some values need statements first, which gather in `set_up`, and some need pytest's `fixtures`."""

    def __init__(self, imports: Imports) -> None:
        self.imports = imports
        self.names: dict[str, str] = {}
        self.set_up: list[str] = []
        self.fixtures: set[str] = set()
        self._defined: set[str] = set()

    @property
    def parameters(self) -> list[str]:
        """The project's fixtures, and then pytest's."""
        return [*sorted(self.fixtures.difference(FIXTURES)), *(one for one in FIXTURES if one in self.fixtures)]

    def show(self, value: Value) -> str:
        match value:
            case Lit(str(text)):
                return string(text)
            case Lit(other):
                return repr(other)
            case Raw(source):
                return self._raw(source)
            case ListOf(items):
                return f"[{self.listed(items)}]"
            case Record(fields):
                return "{" + ", ".join(f"{string(key)}: {self.show(field)}" for key, field in fields) + "}"
            case Ref(name, path):
                return self.names.get(name, name) + "".join(map(_step, path))
            case Export():
                return self.imports.export(value)
            case Func():
                return self._function(value)
        return self._fixture(value)

    def listed(self, values: tuple[Value, ...]) -> str:
        return ", ".join(map(self.show, values))

    def _raw(self, source: str) -> str:
        if '"' not in source and "\\" not in source:
            source = re.sub(r"'([^']*)'", r'"\1"', source)
        definitions, value = split(self.imports.raw(source))
        for name, text in definitions.items():
            if name not in self._defined:
                self._defined.add(name)
                self.set_up += [*text.split("\n"), ""]
        return value

    def _mock(self, arguments: str, name: str = "Mock") -> str:
        return f"{self.imports.standard('unittest.mock', name)}({arguments})"

    def _function(self, function: Func) -> str:
        result = self.show(function.values[0]) if function.values else "None"
        match function.action:
            case "throws" | "rejects":
                return self._mock(f"side_effect={result}", "Mock" if function.action == "throws" else "AsyncMock")
            case "resolves":
                return self._mock(f"return_value={result}", "AsyncMock")
            case "echoes":
                result = f"args[{function.parameter}]"
            case "calls":
                member = f".{function.member}" * bool(function.member)
                result = f"args[{function.parameter}]{member}({self.listed(function.values)})"
        return f"lambda *args, **kwargs: {result}"

    def _path(self, name: object) -> str:
        self.fixtures.add("tmp_path")
        return f"tmp_path / {string(str(name))}"

    def _prepare(self, line: str) -> None:
        if line not in self.set_up:
            self.set_up.append(line)

    def _folder(self, name: str) -> None:
        if name:
            self._prepare(f"({self._path(name)}).mkdir({'parents=True, ' * ('/' in name)}exist_ok=True)")

    def _file(self, name: str, content: Value) -> None:
        self._folder(posixpath.dirname(name))
        text = self.show(content)
        self._prepare(f"({self._path(name)}).write_text({text}{_encoding(text)})")

    def _patching(self, call: str) -> str:
        self.fixtures.add("monkeypatch")
        return f"monkeypatch.{call}"

    def _fixture(self, fixture: Fixture) -> str:
        """A control gives the statement that sets it up, if it needs one."""
        match fixture.kind, fixture.args:
            case "path_object", (path,):
                shown = self.show(path)
                return shown[4:-1] if shown.startswith("str(") else f"{self.imports.module('pathlib')}.Path({shown})"
            case "temp_file", (Lit(str(name)), content):
                self._file(name, content)
                return f"str({self._path(name)})"
            case "temp_folder", (Lit(str(name)), Record(files)):
                self._folder(name)
                for file, content in files:
                    self._file(f"{name}/{file}", content)
                return f"str({self._path(name)})"
            case "temp_path", (Lit(name),):
                return f"str({self._path(name)})"
            case "read_file", (Lit(name),):
                return f'({self._path(name)}).read_text(encoding="utf-8")'
            case "list_files", _:
                self.fixtures.add("tmp_path")
                return _LISTING
            case "spy", (Func("returns", values),):
                return self._mock(f"return_value={self.listed(values[:1]) or None}")
            case "spy", (Func("throws" | "rejects" | "resolves") as function,):
                return self.show(function)
            case "spy", functions:
                return self._mock(f"side_effect={self.listed(functions)}" if functions else "return_value=None")
            case "readable", (ListOf(chunks),):
                return f"{self.imports.module('io')}.StringIO({self._text(chunks, '')})"
            case "writable", _:
                return f"{self.imports.module('io')}.StringIO()"
            case "feed_input", (ListOf(lines),):
                typed = self._text(lines, "\n")
                return self._patching(f'setattr("sys.stdin", {self.imports.module("io")}.StringIO({typed}))')
            case "generic", (Lit(None), type):
                return f"{self.show(type)} | None"
            case "generic", (origin, *arguments):
                return f"{self.show(origin)}[{self.listed(tuple(arguments))}]"
            case "fix_arguments", given:
                words = (Lit(PROGRAM), *(word for words in given for word in getattr(words, "items", ())))
                return self._patching(f'setattr("sys.argv", [{self.listed(words)}])')
            case "set_variable", (name, Lit(None)):
                return self._patching(f"delenv({self.show(name)}, raising=False)")
            case "set_variable", (name, text):
                return self._patching(f"setenv({self.show(name)}, {self.show(text)})")
            case "clear_variables", _:
                self.set_up.append(f"for variable in list({self.imports.module('os')}.environ):")
                return INDENT + self._patching("delenv(variable)")
            case "enter_folder", (path,):
                return self._patching(f"chdir({self.show(Fixture('path_object', (path,)))})")
            case "fix_clock", (Lit(str(moment)), *clocks):
                names = [str(clock.value) for clock in clocks if isinstance(clock, Lit)]
                patches = [line for name in names for line in self._clock(name, moment)]
                self.set_up += patches[:-1]
                return "".join(patches[-1:])
            case "fix_platform", (Lit(str(name)), *sources):
                answers = {
                    "sys.platform": string(name),
                    "platform.system": f"lambda: {string(SYSTEMS.get(name, name))}",
                }
                asked = (source for source in answers if Lit(source) in sources)
                self.set_up += [self._patching(f"setattr({string(source)}, {answers[source]})") for source in asked]
            case "fix_random", (Lit(int(value) | float(value)),):
                return f"{self.imports.module('random')}.seed({round(value * 100)})"
            case "printed", _:
                self.fixtures.add("capsys")
                return "capsys.readouterr().out"
        return ""

    def _clock(self, clock: str, moment: str) -> Iterator[str]:
        """A class of dates cannot be changed, so a mock that wraps it takes its place."""
        target, method, form = clock_target(clock)
        if not method:
            yield self._patching(f"setattr({string(target)}, lambda: {reading(target, moment)})")
            return
        now, known = self._raw(repr(date_reading(form, moment))), f"<{target}>"
        if is_new := known not in self.names:
            self.names[known] = unique("clock", {*self.names.values(), *self.imports.taken}, "_{}")
            yield f"{self.names[known]} = {self._mock('wraps=' + now.partition('(')[0])}"
        yield f"{self.names[known]}.{method}.return_value = {now}"
        if is_new:
            yield self._patching(f"setattr({string(target)}, {self.names[known]})")

    def _text(self, parts: tuple[Value, ...], end: str) -> str:
        if all(isinstance(part, Lit) for part in parts):
            return string("".join(f"{part.value}{end}" for part in parts if isinstance(part, Lit)))
        return " + ".join(self.show(part) + f" + {string(end)}" * bool(end) for part in parts)


def _encoding(text: str) -> str:
    return "" if text.isascii() else ', encoding="utf-8"'


def _step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return re.sub(r"^\['([^'\"\\]*)'\]$", r'["\1"]', step) if step.startswith("[") else f".{step}"
