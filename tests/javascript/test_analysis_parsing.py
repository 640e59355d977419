"""What parsing alone finds in one file."""

import random
from pathlib import Path

import pytest

from jstc_tui.languages.javascript.analysis import batch
from jstc_tui.languages.javascript.analysis.scanning import scan

CASES = Path(__file__).parent.parent / "cases"


def functions(source):
    return {parsed.function.name: parsed.function for parsed in scan("a.js", source.encode()).functions}


def shown(clues):
    return {(".".join(clue.path), clue.type, *clue.constants, *filter(None, [clue.pattern])) for clue in clues}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if (typeof v !== 'string') throw 1;", ("", "string")),
        ("switch (typeof v) { case 'function': }", ("", "function")),
        ("v instanceof RegExp", ("", "regexp")),
        ("v instanceof Basket", ("", "Basket")),
        ("Array.isArray(v)", ("", "array")),
        ("const port = parseInt(v, 10); if (port >= 1024) return;", ("", "number", 1024)),
        ("parseInt(v, 10)", ("", "string")),
        ("v * 2", ("", "number")),
        ("v.trim().toLowerCase() === 'yes'", ("", "string", "yes")),
        ("v(null)", ("", "function")),
        ("v.pipe(out)", ("", "stream")),
        ("v?.user.age > -1", ("user.age", "number", -1)),
        ("const { a: { b = 2 } } = v;", ("a.b", "number", 2)),
        ("for (const item of v) item.name.trim();", ("[].name", "string")),
        ("for (let i = 0; i < 3; i++) v[i].run();", ("[].run", "function")),
        ("v.reduce((sum, { price }) => sum + price * 2, 0)", ("[].price", "number")),
        ("switch (v.kind) { case 'a': case 'b\\n': }", ("kind", "string", "a", "b\n")),
        ("const LIMIT = 5; v === LIMIT", ("", "number", 5)),
        ("['x', 'y'].includes(v)", ("", "string", "x", "y")),
        ("const table = { up: 1, down: 2 }; table[v]", ("", "string", "up", "down")),
        ("const HEX = /^#\\d+$/i; HEX.test(v)", ("", "string", "^#\\d+$")),
        ("const { readFile } = require('node:fs/promises'); readFile(v)", ("", "path")),
        ("promisify(fs.stat)(v)", ("", "path")),
        ("new URL(v.link)", ("link", "url")),
        ("v = v || {}; v.depth--;", ("depth", "number")),
        ("const defaults = { mode: 'r' }; const o = Object.assign({}, defaults, v);", ("mode", "string", "r")),
        ("const o = { ...v }; o.retries ??= 3;", ("retries", "number", 3)),
        ("return () => () => v.push(1);", ("", "array")),
        ("function help(w) { w.getTime(); } help(v.when);", ("when", "date")),
        ("arguments[0].toFixed()", ("", "number")),
        ("v.hasOwnProperty('odd')", ("odd", "")),
    ],
)
def test_use_shows_what_a_parameter_is(body, expected):
    assert expected in shown(functions(f"function f(v) {{ {body} }}")["f"].params[0].clues)


def test_a_shadowed_name_gives_no_clues():
    source = "function f(v) { { const v = 1; v * 2; } [1].map((v) => v.trim()); for (const v of []) v(); }"
    assert functions(source)["f"].params[0].clues == ()


def test_a_stored_argument_is_followed_into_methods():
    found = functions("class Job { constructor(v) { this.task = v; } run() { this.task(); } }")
    assert ("", "function") in shown(found["Job"].params[0].clues)


def test_jsdoc():
    function = functions("""
        /** @typedef {Object} Point
         *  @property {number} x */

        /**
         * Draws.
         * @param {Array.<Point>|?string} points
         * @param {Object} [options]
         * @param {'thin'|'bold'} [options.pen='thin']
         * @param {...number} sizes
         * @returns {Promise<void>|null}
         * @example
         * draw([]); // => null
         */
        exports.draw = function (points, options, ...sizes) {};
    """)["draw"]
    points, options, sizes = function.params
    assert shown(points.clues) == {("", "array"), ("[]", "object"), ("[].x", "number"), ("", "string"), ("", "null")}
    assert options.optional and ("pen", "string", "thin", "bold") in shown(options.clues)
    assert sizes.rest and shown(sizes.clues) == {("[]", "number")}
    assert (function.return_types, function.style) == (("promise", "null"), "promise")
    assert function.doc.startswith("Draws.\n@param") and "@example" not in function.doc
    assert [(example.code, example.line) for example in function.examples] == [("draw([]); // => null", 12)]


def test_parameters_that_only_arguments_shows():
    found = functions("function f() { arguments[1].trim(); } function g(a) { return [...arguments]; }")
    assert [param.name for param in found["f"].params] == ["arg0", "arg1"]
    assert [(param.name, param.rest) for param in found["g"].params] == [("a", False), ("args", True)]


def test_members_are_inferred_on_any_object():
    source = "a.type === 'A'; b.type === 'B'; c.report(1); d.body[0]; e.parent.type; const { size = 2 } = f;"
    assert shown(scan("a.js", source.encode()).members) >= {
        ("type", "string", "A", "B"), ("report", "function"), ("body", "array"), ("parent", "object"),
        ("size", "number", 2),
    }  # fmt: skip


def test_lines_are_those_of_the_function_nodes():
    source = "const a =\n  async (x) =>\n    function () {};\nclass B {\n  constructor() {}\n}\nclass C {\n  m() {}\n}"
    found = functions(source)
    assert {name: function.line for name, function in found.items()} == {
        "a": 2, "<anonymous>": 3, "B": 5, "C": 7, "C.m": 8,
    }  # fmt: skip
    assert (found["<anonymous>"].parent, found["C.m"].owner) == ("a.js:a", "a.js:C")


def test_state_guards_and_literals():
    found = functions("""
        const LIMIT = 3, seen = new Set();
        function add(key) { if (!key || seen.size > LIMIT) throw new Error('full'); seen.add(key); }
        function has(key, done) { done(seen.has(key) && /^a/.test(key) && [1].map(() => -2.5)); }
    """)
    assert (found["add"].writes, found["has"].writes, found["has"].reads) == (("seen",), (), ("seen",))
    assert found["add"].guards == ((3, "!key || seen.size > LIMIT"),)
    assert (found["has"].constants, found["has"].patterns, found["has"].style) == ((1, -2.5), ("^a",), "callback")


def test_typescript_gives_what_the_same_javascript_does():
    typed = """import fs = require('fs');
        export abstract class Shelf<T> extends Base<T> implements Held {
          /** Puts away. */
          @logged('x')
          public put(this: Shelf<T>, item: Item<'no'>, at: number = 2, ...rest: T[]) {
            (item as Box).size! > 3 && fs.statSync(<string>item.file);
          }
          take = (name?: string) => name!.trim();
        }"""
    plain = """const fs = require('fs');
        export class Shelf extends Base {
          /** Puts away. */
          put(item, at = 2, ...rest) { (item).size > 3 && fs.statSync(item.file); }
          take = (name) => name.trim();
        }"""

    def found(path, source):
        functions = (parsed.function for parsed in scan(path, source.encode()).functions)
        return [
            (f.name, f.doc, f.constants, [(p.name, p.optional, shown(p.clues)) for p in f.params]) for f in functions
        ]

    assert found("a.ts", typed) == found("a.js", plain)


def test_damaged_source_never_raises():
    sources = [path.read_bytes() for path in sorted(CASES.rglob("*.*js"))]
    chance = random.Random(1)
    for _ in range(600):
        source = chance.choice(sources)
        start = chance.randrange(len(source))
        filler = chance.choice([b"", b"(", b"}", b"\xff", b"=>", b"/**", b"`", b"...", b"class "])
        parsed = scan("a.js", source[:start] + filler + source[start + chance.randrange(30) :])
        assert len({each.function.id for each in parsed.functions}) == len(parsed.functions)


def test_child_processes_give_what_scanning_here_does(monkeypatch):
    contents = {str(path): path.read_bytes() for path in sorted(CASES.rglob("*.*js"))}
    expected, here = {path: scan(path, content) for path, content in contents.items()}, []
    monkeypatch.setattr(batch, "BYTES_PER_PROCESS", 1)
    monkeypatch.setattr(batch.os, "cpu_count", lambda: 2)
    monkeypatch.setattr(batch, "scan", lambda path, content: here.append(path) or scan(path, content))
    assert batch.scan_all(contents, lambda: False) == expected
    assert 0 < len(here) < len(contents)
