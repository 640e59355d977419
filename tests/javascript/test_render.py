"""How cases read once they are code."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from jstc_tui.domain.case import Export, Fixture, Func, Let, Lit, Raw, Ref, Source, Wait
from jstc_tui.domain.code import SourceFile
from jstc_tui.domain.tests import Suspect
from jstc_tui.languages.javascript.host import HARNESS
from jstc_tui.languages.javascript.reading import JsReader
from jstc_tui.languages.javascript.suite import JsSuite, support
from jstc_tui.languages.javascript.suite.layout import Style
from tests.javascript.suite_samples import (
    EVERY_KIND,
    INDEX,
    NODE_MODULES,
    RESOLVED,
    call,
    case,
    check,
    first_ticket,
    kept,
    lib,
    make_project,
    port,
    pushes,
    value,
)  # fmt: skip
from tests.saving import Saving


@pytest.fixture
def host(host_for, tmp_path):
    return host_for(make_project(tmp_path))


@pytest.fixture
def suite(host):
    return JsSuite(host, INDEX, None, None, "mocha")


def node(host, script):
    jail = host.jail()
    (jail.scratch / "script.cjs").write_text(script)
    return host.sandbox.run([host.node, jail.scratch / "script.cjs"], jail, 60)


def saved(suite, *tests):
    return next(change.after for change in Saving.around(suite, Path()).changes(tests) if ".test." in change.path.name)


STACK = call("v0", "Stack", 2, new=True)
SHOWN = {
    "a result used once is inlined": (
        [call("v0", "normalizePort", "8080"), check("v0", "equals", 8080)],
        "assert.strictEqual(normalizePort('8080'), 8080);",
    ),
    "an example's `result` is inlined too": (
        [call("result", "normalizePort", "80"), check("result", "equals", 80)],
        "assert.strictEqual(normalizePort('80'), 80);",
    ),
    "a name that is taken gets an ordinal": (
        [
            Let("v0", Fixture("spy")),
            Let("v1", Fixture("spy")),
            check("v0", "same", Ref("v1")),
            check("v1", "same", Ref("v0")),
        ],
        "const callback = spy();\nconst secondCallback = spy();\n"
        "assert.strictEqual(callback, secondCallback);\nassert.strictEqual(secondCallback, callback);",
    ),
    "an unused result is not bound": ([Let("v0", Lit(1)), call("v1", "nextId")], "nextId();"),
    "a result is not moved past another call": (
        [call("v0", "nextId"), call("v1", "nextId"), check("v1", "equals", 2), check("v0", "equals", 1)],
        "const result = nextId();\nassert.strictEqual(nextId(), 2);\nassert.strictEqual(result, 1);",
    ),
    "a result is not moved past a read of a member": (
        [STACK, call("v1", Ref("v0", ("size",))), check(Ref("v0", ("limit",)), "equals", Ref("v1"))],
        "const stack = new Stack(2);\nconst result = stack.size();\nassert.deepStrictEqual(stack.limit, result);",
    ),
    "a result is not moved into a function": (
        [call("v0", "nextId"), call("v1", "apply", Func("returns", (Ref("v0"),)))],
        "const result = nextId();\napply(() => result);",
    ),
    "only the call that throws is inside the assertion": (
        [call("v0", "nextId"), call("v1", "mean", Ref("v0")), check("v1", "throws", {})],
        "const id = nextId();\nassert.throws(() => mean(id));",
    ),
    "a changed argument has its parameter's name": (
        [Let("v0", value([3])), call("v1", "mean", Ref("v0")), check("v0", "equals", [3])],
        "const values = [3];\nmean(values);\nassert.deepStrictEqual(values, [3]);",
    ),
    "good names stay, but shadow nothing": (
        [call("first", "nextId"), call("nextId", "nextId"), check("first", "same", Ref("nextId"))],
        "const first = nextId();\nconst result = nextId();\nassert.strictEqual(first, result);",
    ),
    "a promise is kept where it is used itself": (
        [call("v0", "later", 1), Wait(Ref("v0")), check("v0", "ok"), check(RESOLVED, "ok")],
        "const promise = later(1);\nconst result = await promise;\nassert.ok(promise);\nassert.ok(result);",
    ),
    "a member of an awaited result": (
        [call("v0", "later", 1), check(Ref("v0", ("value",), True), "equals", 1)],
        "assert.strictEqual((await later(1)).value, 1);",
    ),
    "a rejection that need not settle is asserted at the end": (
        [call("v0", "later", 0, settle=False), call("v1", "nextId"), check("v0", "rejects", {"code": "E"})],
        "const promise = later(0);\nnextId();\nawait assert.rejects(promise, { code: 'E' });",
    ),
    "a function that uses this keeps its receiver": ([call("v0", "twice", 1)], "sampleLib.twice(1);"),
    "asynchronous fixtures are awaited": (
        [call("v0", "later", Fixture("server", (Lit(404),)))],
        "later(await server(404));",
    ),
    "accents": ([call("v0", "run", {"déjà": "\u0300"})], "run({ déjà: '\\u0300' });"),
    "functions": (
        [call("v0", "run", Func("echoes", parameter=2), Func("resolves", (value({"a": 1}),)), Func())],
        "run((_1, _2, value) => value, async () => ({ a: 1 }), () => {});",
    ),
    "names stay beside opaque code": (
        [Let("v0", Lit(1)), Source("v0 += 1;\nassert.equal(v0, 2);")],
        "let v0 = 1;\nv0 += 1;\nassert.equal(v0, 2);",
    ),
    "a long literal is wrapped": (
        [call("v0", "run", {"first": "a" * 50, "second-one": ["b" * 50, Raw("NaN")]})],
        f"run({{\n  first: '{'a' * 50}',\n  'second-one': ['{'b' * 50}', NaN],\n}});",
    ),
}


@pytest.mark.parametrize("name", SHOWN)
def test_show(suite, name):
    parts, expected = SHOWN[name]
    assert suite.show(case(*parts)) == expected


@pytest.mark.parametrize("test", EVERY_KIND, ids=lambda test: test.id)
def test_the_reader_accepts_what_is_shown(suite, test):
    (snippet,) = JsReader(INDEX).read(suite.show(test.case), INDEX.by_id.get(test.function))
    assert snippet.case is not None, snippet.problems
    assert snippet.case.modules == test.case.modules


def test_any_literal_evaluates_back_to_itself(host):
    rng = random.Random(5)
    alphabet = "ab'\"`\\\n\r\t\0 ${}/*\x7f\x85\u2028\ufeffé😀\ud800\U000e0001"

    def text():
        return rng.choice(["__proto__", "", "1", "a-b", "".join(rng.choices(alphabet, k=rng.randrange(12)))])

    def data(depth):
        kinds = [text, lambda: rng.choice([None, True, 0, -7, 1e21, 1e-7, rng.uniform(-1e6, 1e6)])]
        if depth:
            kinds.append(lambda: [data(depth - 1) for _ in range(rng.randrange(9))])
            kinds.append(lambda: {text(): data(depth - 1) for _ in range(rng.randrange(6))})
        return rng.choice(kinds)()

    values = [data(3) for _ in range(150)]
    suite = JsSuite(host, INDEX, None, None, "mocha")
    shown = suite.show(case(*(call("", "run", item) for item in values)))
    finished = node(host, f"const all = [], run = (v) => all.push(v);\n{shown}\nconsole.log(JSON.stringify(all));")
    assert json.loads(finished.stdout) == values


def test_a_file_reads_as_a_maintainer_would_write_it(suite):
    tests = [port("same", -1, False), replace(port("same", "80", 80), id="z"), pushes(1), pushes(2), pushes(3)]
    text = saved(suite, *tests)
    assert text == saved(suite, *reversed(tests))
    assert text.count("today's behaviour") == 1
    assert text.partition("\n")[2].startswith(
        "const assert = require('node:assert');\n"
        "const { normalizePort, Stack } = require('../../index.cjs');\n\n"
        "describe('normalizePort', () => {\n"
        "  it('same', () => {\n    assert.strictEqual(normalizePort(-1), false);\n  });\n\n"
        "  it('same (2)', () => {\n    assert.strictEqual(normalizePort('80'), 80);\n  });\n});\n\n"
        "describe('Stack.push', () => {\n  let stack;\n\n  beforeEach(() => {\n    stack = new Stack(5);\n  });\n\n"
        "  it('holds 1', () => {\n    assert.strictEqual(stack.push(0).size(), 1);\n"
    )


def test_the_style_is_the_projects(host):
    (host.project / "index.cjs").write_text('function f() {\n\tconst a = "x" + "y" // don\'t\n\treturn a\n}\n')
    suite = JsSuite(host, INDEX, None, None, "mocha")
    text = saved(suite, replace(port("t", "1", 1), stateful=True))
    assert '\t\t;({ normalizePort } = require("../../index.cjs"))\n' in text
    assert '\t\t\tassert.strictEqual(normalizePort("1"), 1)\n' in text


def test_the_projects_prettier_has_the_last_word(host_for, tmp_path):
    project = make_project(tmp_path, {"prettier": {"tabWidth": 3}}, ["prettier"])
    suite = JsSuite(host_for(project), INDEX, None, None, "mocha")
    assert '\n   it("t", () => {\n' in saved(suite, port("t", "1", 1))
    saving = Saving.around(suite, project)
    saving.save(EVERY_KIND[:5])
    saving.save(EVERY_KIND)
    assert saving.changes(EVERY_KIND) == []
    text = (project / "test/jstc/index.test.js").read_text()
    assert '\n   it("misses"' in text and "'" not in text.replace("'quoted'", "").replace("throw 'up'", "")[90:]


def test_an_export_named_like_a_fixture_or_a_global_shadows_neither(host):
    exports = (("spy", "function"), ("Promise", "function"))
    suite = JsSuite(host, replace(INDEX, files=(SourceFile("index.cjs", "", "", exports=exports),)), None, None, None)
    assert "new sampleLib.spy(spy())" in suite.show(case(call("", "spy", Fixture("spy"), new=True)))
    assert suite.show(case(call("", "Promise", new=True))) == "new sampleLib.Promise();"


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("function run() { return { size() { return this.n; } }; }", "run();"),
        ("function run() { return () => this; }", "sampleLib.run();"),
        ("run() { return this; }", "sampleLib.run();"),
    ],
)
def test_only_a_functions_own_this_keeps_its_receiver(host, source, shown):
    index = replace(INDEX, functions=(replace(INDEX.by_id["index.cjs:run"], source=source),))
    assert JsSuite(host, index, None, None, None).show(case(call("", "run"))) == shown


def test_a_modules_path_is_escaped_as_a_url(host):
    index = replace(INDEX, files=(SourceFile("a#1.mjs", "", "javascript", "module"),))
    test = kept("t", "a#1.mjs:f", call("v0", Export("a#1.mjs", ("f",))), check("v0", "ok"))
    (change,) = Saving.around(JsSuite(host, index, None, None, None), host.project).changes([test])
    assert change.path.name == "a-1.test.mjs"
    assert "import { f } from '../../a%231.mjs';" in change.after


def test_numbers_without_a_json_form():
    assert [Style().literal(n) for n in (-0.0, 2.0, float("-inf"), float("nan"))] == ["-0", "2", "-Infinity", "NaN"]


def test_each_trimmed_support_file_declares_all_that_it_uses(host):
    """ESLint finds both a missing declaration and a spare one."""
    jail = host.jail(NODE_MODULES.parent)
    names = support.among(set((HARNESS / support.NAME).read_text().replace(",", " ").split()))
    assert {"cleanUp", "spy", "importFresh"} <= names
    for name in names:
        (jail.scratch / f"{name}.cjs").write_text(support.source({name, "printed"}))
    config = NODE_MODULES.parent / "eslint.config.cjs"
    script = f"process.chdir({json.dumps(str(jail.scratch))}); require(process.argv[1])"
    eslint = NODE_MODULES / "eslint" / "bin" / "eslint.js"
    rules = ["--rule", "prefer-const: off"]
    finished = host.sandbox.run([host.node, "-e", script, eslint, "-c", config, *rules, "."], jail, 60)
    assert finished.code == 0, finished.stdout + finished.stderr


@pytest.mark.parametrize("test", [EVERY_KIND[9], first_ticket("t")], ids=["commonjs", "module"])
def test_a_suspects_script_stands_alone_and_fails_where_its_check_does(host, suite, test):
    wrong = check(Fixture("temp_path"), "equals", "the right answer")
    suspect = Suspect("s", test.function, "example", "It differs\nfrom the docs.", test.case)
    for checks, code in (((), 0), ((wrong,), 1)):
        script = suite.show_suspect(replace(suspect, case=replace(test.case, checks=test.case.checks + checks)))
        name = script.split("node ")[1].split()[0]
        (host.project / name).write_text(script)
        finished = host.sandbox.run([host.node, name], host.jail(), 60)
        assert finished.code == code, finished.stderr
    assert "the right answer" in finished.stderr
    assert "it.skip('suspected bug: It differs from the docs.'" in suite.show_suspect(suspect, skipped_test=True)


def test_an_alias_of_an_export_becomes_an_import(suite):
    parts = Let("api", lib()), call("v0", Ref("api", ("nextId",))), check("v0", "equals", 1)
    assert suite.show_test(kept("t", "nextId", *parts)) == "it('t', () => {\n  assert.strictEqual(nextId(), 1);\n});"
