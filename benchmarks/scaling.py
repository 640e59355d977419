"""Indexes a project and one ten times its size, in each language. Time and memory may grow twelve times at most.

The projects are generated: packages of modules that import each other, with classes, documentation, and functions of
the same name in many files. Indexing is a session's first step on an empty cache: parsing, loading in the sandbox,
instrumenting and the graph. CPU time and peak memory are those of all its processes. "Net" leaves out what a project
of one module costs, so that start-up does not flatter the ratio.
"""

import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from jstc_tui import wiring
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.home import Home

GROWTH, MOST_COST = 10, 12
MODULES_A_PACKAGE = 10
FUNCTIONS_A_MODULE = 6  # at least, that tests can call
_SAMPLE_SECONDS = 0.05


class Module(NamedTuple):
    number: int
    uses: int | None  # an earlier module

    @property
    def package(self) -> str:
        return f"area{self.number // MODULES_A_PACKAGE}"

    @property
    def name(self) -> str:
        """The same in every package, as utils and models are in real projects."""
        return f"part{self.number % MODULES_A_PACKAGE}"


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def modules(count: int) -> list[Module]:
    chance = random.Random(0)
    return [Module(number, chance.randrange(number) if number else None) for number in range(count)]


def javascript(all: list[Module]) -> Iterator[tuple[str, str]]:
    yield "package.json", '{"name": "large", "main": "index.js"}'
    packages = dict.fromkeys(module.package for module in all)
    yield "index.js", "".join(f"exports.{package} = require('./lib/{package}');\n" for package in packages)
    yield "README.md", "".join(f"```js\nrequire('large').{p}.part0.parse('1'); // => 1\n```\n" for p in packages)
    for package in packages:
        names = (module.name for module in all if module.package == package)
        yield f"lib/{package}/index.js", "".join(f"exports.{name} = require('./{name}');\n" for name in names)
    for module in all:
        n, used = module.number, None if module.uses is None else all[module.uses]
        text = f"""\
const base = {f"require('../{used.package}/{used.name}')" if used else "{ parse: Number }"};

function clamp(value, limit) {{
  return value > limit ? limit : value;
}}

/**
 * Reads an amount.
 * @param {{string}} text
 */
function parse(text) {{
  if (typeof text !== 'string') throw new TypeError('text must be a string');
  return clamp(base.parse(text.trim()), {n + 100});
}}

function format(amount, options = {{}}) {{
  return options.unit ? `${{amount}} ${{options.unit}}` : String(amount);
}}

function total{n}(items) {{
  let sum = 0;
  for (const item of items) if (item.price > {n}) sum += parse(item.label) * item.price;
  return sum;
}}

class Account{n} {{
  constructor(owner) {{
    this.owner = owner;
    this.entries = [];
  }}

  add(text) {{
    this.entries.push(parse(text));
    return this;
  }}

  describe() {{
    return this.entries.length === 0 ? 'empty' : this.entries.map((entry) => format(entry)).join(', ');
  }}
}}

module.exports = {{ parse, format, total{n}, Account{n} }};
"""
        yield f"lib/{module.package}/{module.name}.js", text


def python(all: list[Module]) -> Iterator[tuple[str, str]]:
    yield "pyproject.toml", '[project]\nname = "large"\nversion = "1"\n'
    yield "large/__init__.py", ""
    for package in dict.fromkeys(module.package for module in all):
        own = (module for module in all if module.package == package)
        yield f"large/{package}/__init__.py", "".join(f"from .{m.name} import Account{m.number}\n" for m in own)
    for module in all:
        n, used = module.number, None if module.uses is None else all[module.uses]
        text = f'''\
{f"from large.{used.package}.{used.name} import parse as read" if used else "read = float"}


def _clamp(value, limit):
    return limit if value > limit else value


def parse(text: str) -> float:
    """Reads an amount.

    >>> parse("1")
    1.0
    """
    if not isinstance(text, str):
        raise TypeError("text must be a string")
    return _clamp(read(text.strip()), {n + 100})


def render(amount, unit=None):
    return f"{{amount}} {{unit}}" if unit else str(amount)


def total{n}(items):
    return sum(parse(item["label"]) * item["price"] for item in items if item["price"] > {n})


class Account{n}:
    def __init__(self, owner: str):
        self.owner = owner
        self.entries = []

    def add(self, text):
        self.entries.append(parse(text))
        return self

    def describe(self):
        return ", ".join(map(render, self.entries)) if self.entries else "empty"
'''
        yield f"large/{module.package}/{module.name}.py", text


def java(all: list[Module]) -> Iterator[tuple[str, str]]:
    for module in all:
        n, used = module.number, None if module.uses is None else all[module.uses]
        text = f"""\
package large.{module.package};

{f"import large.{used.package}.Account{used.number};" if used else ""}
import java.util.ArrayList;
import java.util.List;

public class Account{n} {{
    private final String owner;
    private final List<Double> entries = new ArrayList<>();

    public Account{n}(String owner) {{
        this.owner = owner;
    }}

    private static double clamp(double value, double limit) {{
        return value > limit ? limit : value;
    }}

    /** Reads an amount. */
    public static double parse(String text) {{
        if (text == null) throw new IllegalArgumentException("text must be given");
        return clamp({f"Account{used.number}.parse" if used else "Double.parseDouble"}(text.trim()), {n + 100});
    }}

    public static String format(double amount, String unit) {{
        return unit.isEmpty() ? String.valueOf(amount) : amount + " " + unit;
    }}

    public double total{n}({f"Account{used.number}" if used else "Object"} other) {{
        double sum = 0;
        for (double entry : entries) if (entry > {n} && other != null) sum += entry;
        return sum;
    }}

    public Account{n} add(String text) {{
        entries.add(parse(text));
        return this;
    }}

    public String describe() {{
        return entries.isEmpty() ? "empty" : owner + ": " + format(entries.get(0), "");
    }}
}}
"""
        yield f"src/main/java/large/{module.package}/Account{n}.java", text


LANGUAGES: dict[str, Callable[[list[Module]], Iterator[tuple[str, str]]]] = {
    "javascript": javascript, "python": python, "java": java,
}  # fmt: skip


def write_files(folder: Path, files: Iterator[tuple[str, str]]) -> Path:
    for name, text in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def index(project: str) -> None:
    """In a process of its own. Prints how many functions it found to test."""
    with closing(wiring.open_session(Path(project), Settings(model="none"))) as session:
        session.machine.read_sources()
        print(len(session.state.targets))


def cost_of(command: list[str], home: Home) -> tuple[Cost, bytes]:
    """With what it prints. The home is new, so its cache is empty."""
    home.root.mkdir()
    home.tools.symlink_to(Home.locate().tools)
    started, peak, seconds, printed = time.monotonic(), 0, {}, home.root / "printed"
    environment = {**os.environ, "JSTC_HOME": str(home.root)}
    with printed.open("wb") as out, psutil.Popen(command, stdout=out, env=environment) as root:
        # Sampled, since the kernel does not add a killed sandbox's time to its parent's.
        while root.poll() is None:
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                seconds.update((process.pid, sum(process.cpu_times()[:2])) for process in family)
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(_SAMPLE_SECONDS)
    return Cost(time.monotonic() - started, sum(seconds.values()), peak / (1 << 20)), printed.read_bytes()


def measure(work: Path, language: str, size: int) -> Cost:
    project = write_files(work / "project", LANGUAGES[language](modules(size)))
    command = [sys.executable, "-c", f"from benchmarks.scaling import index; index({str(project)!r})"]
    cost, printed = cost_of(command, Home(work / "home"))
    if (found := int(printed or 0)) < size * FUNCTIONS_A_MODULE:
        raise JstcError(f"Indexing found only {found} functions in {size} {language} modules.")
    return cost


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help=f"any of {', '.join(LANGUAGES)} (all)")
    parser.add_argument("--modules", type=int, default=100, help="in the smaller project (100)")
    options = parser.parse_args()
    if options.modules < 2 or not set(options.languages) <= set(LANGUAGES):
        parser.error(f"give at least 2 modules, and languages among {', '.join(LANGUAGES)}")
    sizes, met = (1, options.modules, GROWTH * options.modules), True
    Home.locate().tools.mkdir(parents=True, exist_ok=True)
    print_header("Language", "Measure", *(f"{size:,} module{'s' * (size > 1)}" for size in sizes), "Ratio", "Net ratio")
    for language in options.languages or LANGUAGES:
        with work_folder() as work:
            measure(work / "first", language, 1)  # fetches the language's tools, if need be
            costs = [measure(work / str(size), language, size) for size in sizes]
        for title, *figures in zip(("wall s", "CPU s", "MB"), *costs, strict=True):
            start, small, large = figures
            net = (large - start) / (small - start) if small > start else None
            print_row(language, title, *figures, large / small, net)
            met &= large <= MOST_COST * small
    return met


if __name__ == "__main__":
    exit_with(main)
