"""Runs `jstc run --only` on one file, among 10 modules and among 1,000. The second may take twice as long at most.

The projects are those of `scaling`, with a file of the project's own tests for each module. Each run starts on an empty
cache, takes the same number of steps with no model, and saves its tests. CPU time is that of all its processes.

The file is the last module, which imports others. With `--shared` it is the tenth, which a tenth or so of the larger
project imports: all their tests must run, so that has no target.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import scaling
from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.scaling import Cost, Module
from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home

SIZES, MOST_COST, STEPS = (10, 1000), 2, 30
_TSCONFIG = {"compilerOptions": {"target": "es2022", "module": "commonjs", "esModuleInterop": True}}


def javascript(all: list[Module]) -> Iterator[tuple[str, str]]:
    yield from scaling.javascript(all)
    for module in all:
        text = f"""\
const assert = require('node:assert');
const {{ it }} = require('node:test');
const {{ format }} = require('../lib/{module.package}/{module.name}');

it('formats an amount', () => {{
  assert.strictEqual(format(1), '1');
}});
"""
        yield f"test/{module.package}-{module.name}.test.js", text


def typescript(all: list[Module]) -> Iterator[tuple[str, str]]:
    yield "tsconfig.json", json.dumps(_TSCONFIG)
    for name, text in javascript(all):
        if name.endswith(".js"):
            text = re.sub(r"exports\.(\w+) = require\((.*)\);", r"export * as \1 from \2;", text)
            text = re.sub(r"const (\w+) = require\((.*)\);", r"import * as \1 from \2;", text)
            text = re.sub(r"const (.*) = require\((.*)\);", r"import \1 from \2;", text)
            text = text.replace("module.exports =", "export").replace("(text) {", "(text: string) {")
            text = text.replace("options = {}", "options: { unit?: string } = {}")
            text = text.replace("  constructor(owner)", "  owner: string;\n  entries: number[];\n  constructor(owner)")
        yield re.sub(r"\.js$", ".ts", name), text


def python(all: list[Module]) -> Iterator[tuple[str, str]]:
    yield from scaling.python(all)
    for module in all:
        text = f"from large.{module.package}.{module.name} import render\n\n\n"
        yield (
            f"tests/test_{module.package}_{module.name}.py",
            text + 'def test_render():\n    assert render(1) == "1"\n',
        )


LANGUAGES = {"javascript": (javascript, ".js"), "typescript": (typescript, ".ts"), "python": (python, ".py")}


def measure(work: Path, language: str, size: int, shared: bool) -> Cost:
    (files, suffix), all, project = LANGUAGES[language], scaling.modules(size), work / "project"
    scaling.write_files(project, files(all))
    chosen = all[min(SIZES) - 1 if shared else -1]
    flags = ["--only", f"{chosen.package}/{chosen.name}{suffix}", "--model", "none", "--steps", str(STEPS), "--json"]
    cost, printed = scaling.cost_of(
        [sys.executable, "-m", "jstc_tui", "run", str(project), *flags], Home(work / "home")
    )
    summary = json.loads(printed.splitlines()[-1]) if printed else {}
    if not (summary.get("added") and summary["existing"]["passed"]):
        raise JstcError(f"Among {size} {language} modules, the run added no test or counted none of the project's.")
    return cost


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help=f"any of {', '.join(LANGUAGES)} (all)")
    parser.add_argument("--shared", action="store_true", help="choose a module that many others import")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the projects and the runs' output there")
    options, met = parser.parse_args(), True
    if not set(options.languages) <= set(LANGUAGES):
        parser.error(f"give languages among {', '.join(LANGUAGES)}")
    Home.locate().tools.mkdir(parents=True, exist_ok=True)
    print_header("Language", "Measure", *(f"{size:,} modules" for size in SIZES), "Ratio")
    for language in options.languages or LANGUAGES:
        with work_folder(options.keep) as work:
            small, large = (measure(work / f"{language}-{size}", language, size, options.shared) for size in SIZES)
        for title, few, many in (("wall s", small.wall, large.wall), ("CPU s", small.cpu, large.cpu)):
            print_row(language, title, few, many, f"{many / few:.2f}")
            met &= options.shared or many <= MOST_COST * few
    return met


if __name__ == "__main__":
    exit_with(main)
