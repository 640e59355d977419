"""A small project, and tests of it that use every kind of statement, value and check."""

import json
from pathlib import Path

from jstc_tui.domain.case import (
    Call,
    Case,
    Check,
    Export,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Raw,
    Record,
    Ref,
    Source,
    Wait,
)
from jstc_tui.domain.code import Function, Index, Param, SourceFile
from jstc_tui.domain.tests import Test

NODE_MODULES = Path(__file__).parents[1] / "node" / "node_modules"
FUNCTIONS = {
    "normalizePort": "(val) { const port = Number(val); return port >= 0 ? port : false; }",
    "mean": "(values) { if (!values.length) throw new RangeError('no values'); return values[0] / 3; }",
    "later": "(value) { return value ? Promise.resolve({ value }) : Promise.reject(new Error('nothing')); }",
    "load": "(file, callback) { require('fs').readFile(file, 'utf8', callback); }",
    "apply": "(task) { return new Promise((resolve) => task(1, resolve)); }",
    "nextId": "() { return ++count; }",
    "twice": "(val) { return this.normalizePort(val) * 2; }",
    "run": "(code) { return eval(code); }",
}
STACK = """class Stack {
  constructor(limit) { this.limit = limit; this.items = []; }
  push(item) { this.items.push(item); return this; }
  size() { return this.items.length; }
}
"""


def make_project(folder, manifest=None, modules=()):
    functions = "".join(f"function {name}{rest}\n" for name, rest in FUNCTIONS.items())
    files = {
        "package.json": json.dumps({"name": "sample-lib", **(manifest or {})}),
        "index.cjs": f"let count = 0;\n{functions}{STACK}module.exports = {{ {', '.join(FUNCTIONS)}, Stack }};\n",
        "lib/my ticket.mjs": "export { ticket as default } from './counter.mjs';\n",
        "lib/counter.mjs": "let count = 0;\nexport const ticket = () => ++count;\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for name in modules:
        (folder / "node_modules").mkdir(exist_ok=True)
        (folder / "node_modules" / name).symlink_to(NODE_MODULES / name)
    return folder


def lib(*path):
    return Export("index.cjs", path)


def _function(line, name, source, **more):
    params = tuple(Param(p) for p in source[1 : source.index(")")].split(", ") if p)
    return Function(f"index.cjs:{name}", name, "index.cjs", line, line, source, params=params, public=True, **more)


TICKET = Export("lib/my ticket.mjs", ("default",))
INDEX = Index(
    "sample-lib",
    (
        SourceFile("index.cjs", "", "javascript", "commonjs"),
        SourceFile(TICKET.module, "", "javascript", "module"),
    ),
    (
        *(_function(n, name, source, access=lib(name)) for n, (name, source) in enumerate(FUNCTIONS.items(), 2)),
        _function(11, "Stack", "(limit) { this.limit }", kind="constructor", access=lib("Stack")),
        _function(12, "Stack.push", "(item) {}", kind="method", owner="index.cjs:Stack", member="push"),
        _function(13, "Stack.size", "() {}", kind="method", owner="index.cjs:Stack", member="size"),
        Function(f"{TICKET.module}:ticket", "ticket", TICKET.module, 1, 1, "", public=True, access=TICKET),
    ),
    entries=(("sample-lib", "index.cjs"),),
)


def value(data):
    if isinstance(data, list):
        return ListOf(tuple(map(value, data)))
    if isinstance(data, dict):
        return Record(tuple((key, value(item)) for key, item in data.items()))
    return Lit(data) if data is None or isinstance(data, str | int | float) else data


def call(name, callee, *args, **more):
    return Call(name, lib(callee) if isinstance(callee, str) else callee, tuple(map(value, args)), **more)


def check(subject, op, expected=None):
    return Check(Ref(subject) if isinstance(subject, str) else subject, op, value(expected))


def case(*parts):
    return Case(tuple(p for p in parts if not isinstance(p, Check)), tuple(p for p in parts if isinstance(p, Check)))


def kept(title, function, *parts, stateful=False):
    function = function if ":" in function or function in INDEX.by_path else f"index.cjs:{function}"
    return Test(title, function, title, case(*parts), "search", stateful=stateful)


def port(title, given, expected):
    return kept(title, "normalizePort", call("v0", "normalizePort", given), check("v0", "equals", expected))


def running(title, code, expected=1):
    return kept(title, "run", call("v0", "run", code), Wait(Ref("v0")), check(Ref("v0", (), True), "equals", expected))


def first_id(title, stateful=False):
    return kept(title, "nextId", call("v0", "nextId"), check("v0", "equals", 1), stateful=stateful)


def first_ticket(title, stateful=False):
    return kept(title, f"{TICKET.module}:ticket", call("v0", TICKET), check("v0", "equals", 1), stateful=stateful)


def pushes(count):
    steps = [call(f"v{n + 1}", Ref(f"v{n}", ("push",)), n) for n in range(count)]
    size = call("v9", Ref(f"v{count}", ("size",)))
    built = call("v0", "Stack", 5, new=True)
    return kept(f"holds {count}", "Stack.push", built, *steps, size, check("v9", "equals", count))


RESOLVED = Ref("v0", awaited=True)
EVERY_KIND = [
    port("reads a 'quoted' \"port\"", "8080", 8080),
    port("refuses a negative port", -1, False),
    kept("divides", "mean", call("v0", "mean", [-1]), check("v0", "close", -1 / 3), check("v0", "type", "number")),
    kept("throws", "mean", call("v0", "mean", []),
         check("v0", "throws", {"name": "RangeError", "message": "no values"})),
    kept("throws so", "mean", call("v0", "mean", []), check("v0", "throws", {"message": Raw("/no v/", "regexp")})),
    kept("throws text", "run", call("v0", "run", "throw 'up'"), check("v0", "throws", "up")),
    kept("throws a list", "run", call("v0", "run", "throw [1]"), check("v0", "throws", [1])),
    kept("resolves", "later", call("v0", "later", "a/b"), Wait(Ref("v0")), check(RESOLVED, "equals", {"value": "a/b"}),
         check(Ref("v0", ("value",), True), "matches", "^a/b"), check(Ref("v0", ("value",), True), "length", 3)),
    kept("rejects", "later", call("v0", "later", 0), Wait(Ref("v0")), check("v0", "rejects", {"message": "nothing"})),
    kept("reads", "load", Let("v0", Fixture("temp_file", (Lit("a.txt"), Lit("hi")))), Let("v1", Fixture("spy")),
         call("v2", "load", Ref("v0"), Ref("v1")), Wait(Ref("v1"), 1),
         check(Ref("v1", ("calls",)), "equals", [[None, "hi"]]), check(Fixture("list_files"), "equals", ["a.txt"])),
    kept("misses", "load", Let("v1", Fixture("spy")), call("v2", "load", Fixture("temp_path", (Lit("b"),)), Ref("v1")),
         Wait(), check(Ref("v1", ("calls", 0, 0)), "instance", "Error")),
    kept("calls", "apply", call("v0", "apply", Func("calls", (Lit(7),), 1, late=True)), check(RESOLVED, "equals", 7)),
    kept("keeps this", "twice", call("v0", "twice", 2), check("v0", "equals", 4)),
    kept("fixes time", "run", Let("", Fixture("fix_clock", (Lit("2020-01-01T00:00:00Z"),))),
         call("v0", "run", "new Date().getUTCFullYear()"), check("v0", "equals", 2020)),
    kept("builds", "Stack", call("v0", "Stack", 1, new=True), check("v0", "instance", "Stack"), check("v0", "ok")),
    kept("only runs", "Stack", call("v0", "Stack", 2, new=True)),
    kept("opaque", "Stack", Let("lib", lib()), call("stack", Ref("lib", ("Stack",)), 1, new=True),
         Source("for (const n of [1, 2]) stack.push(n);\nassert.equal(await stack.size(), 2);")),
    kept("exports", "index.cjs", check(lib("mean"), "type", "function")),
    *map(pushes, (1, 2, 3)),
    first_ticket("starts at one"),
]  # fmt: skip
