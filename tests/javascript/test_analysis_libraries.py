"""Signatures of dependencies."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from jstc_tui.languages.javascript.analysis import JsAnalyser

INSTALLED = Path(__file__).parent.parent / "node"
TIMER = """
/**
 * Waits.
 * @param {number} ms
 * @throws {RangeError} when negative
 * @example wait(5)
 */
exports.wait = function (ms) { if (ms > 9) throw new Error('long'); };
exports.Clock = class Clock extends require('events') { static now() {} tick(by) {} };
"""


def project_with(folder, files, declared=("timer",)):
    files = files | {"package.json": json.dumps({"dependencies": dict.fromkeys(declared, "*")})}
    for name, content in ({"node_modules/timer/package.json": '{"version": "1.2.3"}'} | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def by_name(library):
    return {signature.name: signature for signature in library.signatures}


def test_hex_is_an_instance_method_of_the_real_color_hash(host_for):
    found = by_name(JsAnalyser(host_for(INSTALLED)).library("color-hash", "index.js"))
    assert found["ColorHash"].kind == "class"
    hex = found["ColorHash.hex"]
    assert (hex.kind, hex.params) == ("instance method", ("str",))
    assert ".hex(" in hex.examples[0]
    assert "prototype.hex" in (INSTALLED / hex.file).read_text().splitlines()[hex.line - 1]


def test_signatures_draw_on_jsdoc_types_readme_and_source(host_for, tmp_path):
    project = project_with(tmp_path, {
        "node_modules/timer/index.js": TIMER,
        "node_modules/timer/README.md": "## Clock.now()\n\nThe time.\n\n```js\nClock.now();\n```\n",
        "node_modules/@types/timer/index.d.ts": "export class Clock {\n  /** Moves on. */\n"
        "  tick(by?: number): this;\n}",
    })  # fmt: skip
    library = JsAnalyser(host_for(project)).library("timer", "lib/a.js")
    found = by_name(library)
    assert library.version == "1.2.3"
    assert {name: signature.kind for name, signature in found.items()} == {
        "wait": "function", "Clock": "class", "Clock.now": "static method", "Clock.tick": "instance method",
    }  # fmt: skip
    wait, tick, now = found["wait"], found["Clock.tick"], found["Clock.now"]
    assert (wait.params, wait.doc, wait.examples) == (("ms: number",), "Waits.", ("wait(5)",))
    assert wait.constraints == ("throws if ms > 9", "throws {RangeError} when negative")
    assert (tick.params, tick.returns, tick.doc) == (("by?: number",), "this", "Moves on.")
    assert (tick.file, tick.line) == ("node_modules/@types/timer/index.d.ts", 3)
    assert (now.doc, now.examples) == ("The time.", ("Clock.now();",))


def test_another_project_reuses_the_same_version_only(host_for, tmp_path):
    host = host_for(project_with(tmp_path / "a", {"node_modules/timer/index.js": TIMER}))
    first = JsAnalyser(host).library("timer", "index.js")
    other = project_with(tmp_path / "b", {"node_modules/timer/index.js": "exports.sleep = () => {};"})
    analyser = JsAnalyser(replace(host, project=other))
    assert analyser.library("timer", "index.js") == first
    (other / "node_modules/timer/package.json").write_text('{"version": "2.0.0"}')
    assert list(by_name(analyser.library("timer", "index.js"))) == ["sleep"]


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("timer", "it throws while loading: Error: needs a browser"),
        ("absent", "it is not installed"),
        ("stray", "it is not declared in package.json"),
    ],
)
def test_a_library_is_skipped_with_its_reason(host_for, tmp_path, name, problem):
    files = {"node_modules/timer/index.js": "throw new Error('needs a browser');", "node_modules/stray/index.js": ""}
    library = JsAnalyser(host_for(project_with(tmp_path, files, ["timer", "absent"]))).library(name, "index.js")
    assert (library.problem, library.signatures) == (problem, ())
