"""Replies, examples and typed code, read against a real index and run by real Node."""

import random

import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Let, ListOf, Lit, Raw, Record, Ref, Source
from jstc_tui.domain.code import Example
from jstc_tui.domain.records import dumps, loads
from jstc_tui.languages.javascript import JavaScript

FILES = {
    "package.json": '{"name": "tool-box", "main": "index.js"}',
    "README.md": "# tool-box\n\n```js\nconst tb = require('tool-box');\n```\n",
    "lib/text.mjs": "export default function shout(text) { return text.toUpperCase() + '!'; }\n",
    "index.js": """
const fs = require('fs');
let unit = 'm';
class Stack {
  constructor(limit) { this.limit = limit; this.items = []; }
  push(item) { this.items.push(item); return this; }
  pop() { return this.items.pop(); }
  get size() { return this.items.length; }
}
function add(a, b) { if (a < 0) throw new RangeError('a is negative'); return a + b; }
function parse(text) { const [key, value] = text.split('='); return { key, value }; }
function sortAll(list) { list.sort(); }
function each(list, visit) { return list.map((item, at) => visit(item, at)); }
async function double(n) { if (n < 0) throw new Error('negative'); return n * 2; }
function later(n, callback) { setImmediate(() => callback(null, n + 1)); }
function load(file) { return fs.readFileSync(file, 'utf8'); }
function save(file, text) { fs.writeFileSync(file, text); }
function area(shape) { return shape.width * shape.height; }
function setUnit(name) { unit = name; }
function length(n) { return n + unit; }
module.exports = { Stack, add, parse, sortAll, each, double, later, load, save, area, setUnit, length };
""",
}
ADD = Export("index.js", ("add",))


class Project:
    def __init__(self, language):
        self.index = language.analyser.index()
        self.runner, self.reader, self.suite = (
            language.runner,
            language.reader(self.index),
            language.suites(self.index)[0][0],
        )
        self.runner.prepare(self.index)

    def function(self, name):
        return next(function for function in self.index.public if function.name.split(".")[-1] == name)

    def read(self, text, name="add"):
        (snippet,) = self.reader.read(text, self.function(name))
        return snippet

    def examples(self, code, name=None):
        snippets = self.reader.read_example(Example(code, "README.md", 1), name and self.function(name))
        return [snippet.case for snippet in snippets if snippet.case]

    def status(self, case):
        return self.runner.observe(case).status


@pytest.fixture(scope="module")
def project(host_for, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tool-box")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    language = JavaScript(host_for(folder))
    yield Project(language)
    language.close()


def repairs(snippet):
    return {repair.code for repair in snippet.repairs}


@pytest.mark.parametrize(
    "code",
    [
        "const { add } = require('tool-box'); add(1, 2)",
        "const { add: plus } = require('../index.js'); plus(1, 2)",
        "const add = require('..').add; add(1, 2)",
        "const add = require('./src/math/add'); add(1, 2)",
        "import { add } from 'tool-box'; add(1, 2)",
        "import * as lib from './index'; lib.add(1, 2)",
        "import lib from 'your-package'; lib.add(1, 2)",
        "const lib = await import('tool-box'); lib.add(1, 2)",
        "add(1, 2)",
        "tb.add(1, 2)",
        "toolBox.add(1, 2)",
        "const one = 1; const rest = [2]; add(one, ...rest)",
        "add(a = 1, b = 2)",
        "const add = add(1, 2)",
        "console.log('sum:', add(1, 2))",
        "Here's how you call it:\n```javascript\nadd(1, 2);\n```\nThat's all (really).",
        "add(1, 2)\n```\nThis calls add(3, 4) too.",
        "add(1, 2,",
    ],
)
def test_every_way_to_write_a_call_gives_the_same_call(project, code):
    (call,) = project.read(code).case.statements
    assert (call.callee, call.args) == (ADD, (Lit(1), Lit(2)))


def test_literals_are_structured_and_the_rest_is_raw_with_its_type(project):
    code = (
        "add([-1.5, `a${2}`, '\\ud83d\\ude00', { k: null, 'x y': true }], new Date(0), /(?<y>a)/u, 5n, NaN, x => x?.y)"
    )
    assert project.read(code).case.calls[0].args == (
        ListOf((Lit(-1.5), Lit("a2"), Lit("😀"), Record((("k", Lit(None)), ("x y", Lit(True)))))),
        Raw("new Date(0)", "date"),
        Raw("/(?<y>a)/u", "regexp"),
        Raw("5n", "bigint"),
        Raw("NaN", "number"),
        Raw("x => x?.y", "function"),
    )


def test_nested_and_chained_calls_become_successive_calls(project):
    stack, inner, push, pop = project.read("new Stack(2).push(add(1, 2)).pop()", "pop").case.statements
    assert stack.new and inner.callee == ADD
    assert (push.callee, push.args) == (Ref(stack.name, ("push",)), (Ref(inner.name),))
    assert pop.callee == Ref(push.name, ("pop",))


# Each is a test's body, which holds for 3 and fails for 4.
STRUCTURED = [
    "assert.strictEqual(add(1, 2), {});",
    "assert.equal({}, add(1, 2));",
    "assert.strictEqual(add(1_000n, 2n), 1_00{}n - 1n);",
    "assert(add(1, 2) === {});",
    "const expected = {}; const actual = add(1, 2); assert.deepEqual(actual, expected);",
    "expect(add(1, 2)).toBe({});",
    "expect(add(1, 2)).to.equal({});",
    "add(1, 2).should.equal({});",
    "expect(parse('a=3')).to.deep.equal({{ key: 'a', value: '{}' }});",
    "expect(parse('a=3')).toHaveProperty('value', '{}');",
    "expect(parse('abc=1').key).to.have.lengthOf({});",
    "const {{ value }} = parse('a=3'); assert.match(value, /{}/);",
    "assert.isTrue(parse('a=3').value.includes('{}'));",
    "assert.strictEqual(await double(1.5), {});",
    "const result = double(1.5); assert.strictEqual(result, {});",
    "await expect(double(1.5)).resolves.toBe({});",
    "return double(1.5).then((n) => {{ assert.equal(n, {}); }}).catch(done);",
    "later(2, (err, n) => {{ if (err) return done(err); assert.ifError(err); assert.equal(n, {}); done(); }});",
    "later(1, (err, n) => later(n, (err, m) => {{ assert.equal(m, {}); }}));",
    "assert.throws(() => add({} - 4 < 0 ? -1 : 1, 1), RangeError); assert.equal(add(1, 1), 2);",
    "expect(() => add({} - 4, 1)).toThrow('negative');",
    "await assert.rejects(double({} - 4), {{ message: 'negative' }});",
    "const s = new Stack(); assert.equal(s.size, 0); s.push({}); assert.equal(s.size, 1); assert.equal(s.pop(), 3);",
    "const list = [{}, 1]; sortAll(list); assert.deepStrictEqual(list, [1, 3]);",
    "const shape = {{ width: 1 }}; shape.height = {}; assert.equal(area(shape), 3);",
    "const visit = jest.fn(); each([1, 2, 3], visit); expect(visit).toHaveBeenCalledTimes({});",
    "const file = path.join(__dirname, 'a.txt'); fs.writeFileSync(file, '3'); assert.equal(load(file), '{}');",
    "save('/etc/out.txt', '3'); assert.equal(fs.readFileSync('/etc/out.txt', 'utf8'), '{}'); fs.unlinkSync('x');",
    "const dir = fs.mkdtempSync(path.join(os.tmpdir(), 't-')); const f = path.join(dir, 'a'); save(f, '3');"
    "assert.equal(load(f), '{}');",
    "const add = add(1, 2); assert.equal(add, {});",
    "function add(a, b) {{ return 4; }} assert.equal(add(1, 2), {});",
    "helper.setUp(); assert.equal(add(1, 2), {}); const = ;",
]
OPAQUE = [
    "const sum = add(1, 2); assert.ok(sum >= {});",
    "expect(add(2, 2)).not.toBe({});",
    "let total = 0; for (const n of [1, 2]) total = add(total, n); assert.equal(total, {});",
    "const seen = []; each([3], (item) => seen.push(item)); assert.deepEqual(seen, [{}]);",
    "const n = await double(1.5); assert.ok((n ?? 0) >= {});",
    "try {{ add({} - 4, 1); assert.fail('no error'); }} catch (error) {{ assert.ok(error instanceof RangeError); }}",
    "later(2, (err, n) => {{ assert.ok(n >= {}); done(); }});",
    "return double(1.5).then((n) => assert.ok(n >= {}));",
    "assert.ok(add(1, 1) > 0); const parse = parse('a=3'); assert.equal(parse.value, {});",
    "let ok = true; try {{ add({} - 4, 1); assert.ok(ok); ok = false; }} catch {{ assert.ok(true); }} assert.ok(ok);",
    "const pair = parse('é=3'); assert.equal(pair.none?.value ?? pair?.value, '{}');",
    "let sum = null; sum ??= add(1, 2); assert.equal(sum, {});",
    "async function* all() {{ yield add(1, 2); }} for await (const n of all()) {{ expect(n).toBe({}); break; }}",
    "class Box {{ #n; constructor(n) {{ this.#n = add(n, 2); }} get n() {{ return this.#n; }} }}"
    "assert.ok(new Box(1).n >= {});",
]


@pytest.mark.parametrize("body", STRUCTURED + OPAQUE)
def test_assertions_keep_their_meaning(project, body):
    right, wrong = (project.read(f"it('holds', async (done) => {{\n{body.format(n)}\n}});") for n in (3, 4))
    assert right.case.opaque == (body in OPAQUE)
    assert (project.status(right.case), project.status(wrong.case)) in [("ok", "failed"), ("ok", "crashed")]
    assert {check.basis for check in right.case.checks} <= {"predicted"}


@pytest.mark.parametrize("body", STRUCTURED + OPAQUE)
def test_what_the_suite_shows_reads_back(project, body):
    for n, passes in ((3, True), (4, False)):
        shown = project.suite.show(project.read(f"it('holds', async (done) => {{\n{body.format(n)}\n}});").case)
        assert (project.status(project.read(shown).case) == "ok") == passes, shown


def test_a_file_of_tests_gives_one_snippet_each_with_the_shared_set_up(project):
    reply = """Sure! Here are the tests:

```js
const { expect } = require('chai');
const { Stack } = require('../src/stack');

describe('Stack', function () {
  let stack;
  beforeEach(() => { stack = new Stack(3); });
  afterEach(() => { stack = null; });
  it('starts empty', () => { expect(stack.size).to.equal(0); });
  describe('pop', () => {
    beforeEach(() => stack.push('a'));
    test('gives the last item', () => { expect(stack.pop()).to.equal('a'); });
    it('is cut off', () => {
      expect(stack.size).to.equal(1);
      expect(stack.pop()).to.deep.equal({ a: [1, 'x"""
    snippets = project.reader.read(reply, project.function("pop"))
    assert [snippet.title for snippet in snippets] == ["starts empty", "gives the last item", "is cut off"]
    assert [(len(s.case.checks), project.status(s.case)) for s in snippets] == [(1, "ok")] * 3
    assert {"fences", "cut off", "import", "assertion style"} <= repairs(snippets[2])


def test_opaque_code_gets_its_imports_and_its_calls_become_seeds(project):
    snippet = project.read("it('sums', () => { assert.ok(add(1, 2) < add(3, 4)); });")
    assert snippet.case.statements == (Let("add", ADD), Source("assert.ok(add(1, 2) < add(3, 4));"))
    assert [seed.calls[0].args for seed in snippet.seeds] == [(Lit(1), Lit(2)), (Lit(3), Lit(4))]


def test_an_optional_chain_is_not_read_as_a_plain_one(project):
    assert project.status(project.read("assert.strictEqual(sortAll([])?.length, undefined);").case) == "ok"


def test_a_callbacks_parameter_does_not_hide_the_function_outside_it(project):
    snippet = project.read("add(1, (error, add) => { console.log(add); })", "add")
    assert [call.callee for call in snippet.case.calls] == [ADD]


def test_an_undefined_argument_is_made_up_from_the_clues(project):
    snippet = project.read("area(rectangle)", "area")
    assert snippet.case.calls[0].args == (Record((("width", Lit(2)), ("height", Lit(2)))),)
    assert "undefined variable" in repairs(snippet)
    assert project.read("area(...args)", "area").case == snippet.case


@pytest.mark.parametrize("code", ["stack.push(1)", "Stack.push(1)", "Stack(2).push(1)"])
def test_a_method_gets_a_receiver(project, code):
    case = project.read(code, "push").case
    assert case.calls[0].new and project.runner.observe(case).results[-1].type == "Stack"


def test_paths_become_temporary_files(project):
    assert project.read("load('/home/me/data.json')", "load").case.calls[0].args[0].kind == "temp_file"
    saved = project.read("save('../../out.txt', 'out.txt')", "save").case
    assert saved.calls[0].args == (Fixture("temp_path", (Lit("out.txt"),)), Lit("out.txt"))


def test_a_callback_keeps_its_arity_and_logic_but_not_its_logging(project):
    code = "const step = 2; each([1], function (item, at) { console.log(item); db.save(item); return item * step; })"
    (case,) = project.examples(code, "each")
    assert " ".join(case.calls[0].args[1].source.split()) == "function (item, at) { return item * 2; }"


def test_fixtures_read_back(project):
    case = project.read(
        "fixRandom(0.5); const cb = spy(); later(load(tempFile('a', 'b')), cb); await cb.called();"
    ).case
    kinds = [value.kind for value in case.values() if isinstance(value, Fixture)]
    assert (kinds, project.status(case)) == (["fix_random", "spy", "temp_file"], "ok")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("add(1, 2); // => 3", Lit(3)),
        ("add(1, 2)\n//=> 3", Lit(3)),
        ("const sum = add(1, 2) // returns 3", Lit(3)),
        ("console.log(add('a', 'b')) // 'ab'", Lit("ab")),
        ("add(1, 2) /* → 3 */", Lit(3)),
        ("add(1, 2) == 3", Lit(3)),
        ("add(1, 2)\n// => [\n//   1,\n// ]\n// and so on", ListOf((Lit(1),))),
        ("add(1, 2) // 3 apples", None),
        ("add(1, 2) // 1 + 2", None),
        ("add(1, 2) // => [1, 2, ...]", None),
        ("console.log(add(1, 2)) // sum", None),
        ("add(1, 2)\n\n// 3", None),
        ("add(1, 2) == 4 // false", None),
        ("add(price, 2) // => 3", None),
        ("const pair = [price];\nparse('a');\nadd(pair, 2) // => 3", None),
        ("tb.mode = 'strict';\ntb.add(1, 2) // => 3", None),
    ],
)
def test_a_comment_is_a_documented_result_only_if_it_is_wholly_a_literal_about_that_very_call(project, code, expected):
    (case,) = project.examples(code, "add")
    wanted = (Check(Ref(case.calls[0].name), "equals", expected, "documented"),) if expected else ()
    assert case.checks == wanted


def test_a_long_example_becomes_small_cases_that_all_hold(project):
    readme = """
tb.add(1, 2) // => 3
tb.length(1) // => '1m'
tb.setUnit('km')
tb.length(1) // => '1km'
const stack = new tb.Stack(5)
stack.push('a')
stack.pop() // => 'a'
tb.add(-1, 2) // throws RangeError
async function main() {
  console.log(await tb.double(2)) // 4
}
main()
"""
    cases = project.examples(readme)
    assert [project.status(case) for case in cases] == ["ok"] * len(cases)
    assert sum(len(case.checks) for case in cases) == 6
    assert [len(case.calls) for case in project.examples(readme, "length")] == [1, 2]
    assert [call.callee.path[-1] for call in project.examples(readme, "pop")[0].calls][-3:] == ["Stack", "push", "pop"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "target not called"),
        ("I cannot help with that.", "target not called"),
        ("subtract(1, 2)", "unknown name"),
        ("add(1 2)", "syntax"),
        ("add(" + "[" * 3000, "syntax"),
    ],
)
def test_a_reply_without_a_call_is_refused_with_the_reason(project, text, problem):
    snippet = project.read(text)
    assert (snippet.case, snippet.problems[0].code) == (None, problem)


@pytest.mark.parametrize("name", ["add", "Stack", "push", "shout", "double"])
def test_an_opening_and_its_continuation_read_as_a_call_of_the_function(project, name):
    function = project.function(name)
    opening = project.reader.opening(function, "call")
    assert opening.text.endswith(f"{name}(") and opening.open_brackets == 1
    snippet = project.read(opening.text + "'a')", name)
    assert (project.status(snippet.case), snippet.repairs) == ("ok", ())
    assert project.runner.observe(snippet.case).results[-1].callee.line == function.line


def test_the_opening_of_a_test_has_its_title_and_receiver(project):
    receiver = Case((Call("v0", Export("index.js", ("Stack",)), (Lit(9),), new=True),))
    opening = project.reader.opening(project.function("pop"), "test", "it's empty", receiver)
    snippet = project.read(opening.text + "assert.strictEqual(stack.pop(), undefined);\n})", "pop")
    assert (snippet.title, snippet.case.calls[0].args, project.status(snippet.case)) == ("it's empty", (Lit(9),), "ok")


def test_hints_are_jsdoc(project):
    assert project.reader.hint("port", ["string", "number"]) == "@param {string|number} port"
    assert project.reader.hint("file", ["path"]) == "@param {string} file a file path"


def mangled(chance, texts):
    text = chance.choice(texts)
    for _ in range(chance.randrange(4)):
        start = chance.randrange(len(text) + 1)
        other = chance.choice(texts)
        insert = chance.choice(
            ["", chance.choice("(){}[]'\"`/\\,;.=\n\0é"), other[chance.randrange(len(other)) :][:30]]
        )
        text = text[:start] + insert + text[start + chance.choice([0, 1, 5, 500]) :]
    return text


def test_any_text_is_read_or_refused(project):
    chance = random.Random(1)
    texts = [body.format(3) for body in STRUCTURED + OPAQUE] + [FILES["index.js"], FILES["lib/text.mjs"]]
    texts += [f"it('t', async (done) => {{ {text} }})" for text in texts]
    for _ in range(400):
        text = mangled(chance, texts)
        function = chance.choice([None, *project.index.public])
        for snippet in (*project.reader.read(text, function), *project.reader.read_example(Example(text, "", 1), None)):
            assert snippet.case or snippet.problems, text
            assert "unreadable" not in [problem.code for problem in snippet.problems], text
            if snippet.case:
                names = [s.name for s in snippet.case.statements if isinstance(s, Let | Call) and s.name]
                assert len(names) == len(set(names)), text
                assert {value.name for value in snippet.case.values() if isinstance(value, Ref)} <= set(names), text
                assert loads(dumps(snippet.case), Case) == snippet.case
