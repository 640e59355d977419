"""The warm worker: instrumenting, outcomes, what is never saved, fixtures and observed values."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from jstc_tui.domain.case import Check, Export, Fixture, Func, Let, ListOf, Lit, Raw, Record, Ref, Source
from tests.support import assertions
from tests.warm import call, case, value, warm_project

SOURCE = """\
exports.clamp = function (n, limit) {
  if (n > limit) return limit;
  return n + 0.5;
};
const UNIT = 'kg';
exports.weigh = (n) => [n, UNIT];
exports.same = (x) => x;
exports.length = (list) => list.length;
exports.refuse = () => { throw new TypeError('no is not a function'); };
exports.spin = () => { for (let i = 0; i >= 0; i++) try { i *= 1; } catch {} };
exports.block = () => { for (;;); };
exports.die = () => process.abort();
let count = 0;
exports.next = () => ++count;
exports.deny = () => { throw Object.assign(new Error('denied'), { status: 403, at: Date.now() }); };
exports.box = () => new (class Box {
  #size = 2;
  _hidden = 1;
  get size() { return this.#size; }
  get saved() { return require('fs').existsSync('box.json'); }
})();
"""
FILES = {
    "index.js": SOURCE,
    "awkward.js": Path(__file__).with_name("awkward.cjs").read_text(),
    "modern.mjs": "const base = await 10;\nlet count = 0;\nexport default (n) => (n ? base + ++count : 0);\n",
    "data.txt": "kept",
}
PLAIN_RUN = """
const { createInstrumenter } = require(`${process.env.JSTC_TOOLS}/node_modules/istanbul-lib-instrument`);
const instrumenter = createInstrumenter({ esModules: false, autoWrap: true });
instrumenter.instrumentSync(require('fs').readFileSync('awkward.js', 'utf8'), 'awkward.js');
const { s, f, b } = instrumenter.lastFileCoverage();
const count = (counters) => Object.values(counters).flat().length;
const totals = { statement: count(s), function: count(f), branch: count(b) };
const calls = Object.entries(require('./awkward.js')).map(async ([name, run]) => [name, JSON.stringify(await run())]);
Promise.all(calls).then((results) => console.log(JSON.stringify({ totals, results })));
"""
RESULT = Ref("result")


@pytest.fixture(scope="module")
def project(home, tmp_path_factory):
    with warm_project(tmp_path_factory.mktemp("runner"), home, FILES) as opened:
        yield opened


@pytest.fixture(scope="module")
def runner(project):
    return project.runner


@pytest.fixture(scope="module")
def plain(project):
    """What plain Istanbul counts in the awkward file, and what its functions give without instrumenting."""
    host = project.host
    finished = host.sandbox.run([str(host.node), "-e", PLAIN_RUN], host.jail(), 120)
    assert finished.code == 0, finished.stderr
    return json.loads(finished.stdout)


def fixture(kind, *args):
    return Fixture(kind, tuple(map(value, args)))


def running(code, *args):
    """A case that calls a function written in the test. Its first argument holds some of Node's modules."""
    modules = {name: Export(name, external=True) for name in ("fs", "os", "net", "http", "child_process")}
    node = value({**modules, "timers": Export("timers/promises", external=True)})
    return Let("action", Raw(code)), call(Ref("action"), node, *args)


def observed(outcome, subject=RESULT):
    assert outcome.status == "ok", outcome.error
    return next(check.expected for check in assertions(outcome) if check.subject == subject)


def test_instrumented_code_behaves_as_the_original(project, runner, plain):
    assert len(plain["results"]) == 8
    for name, text in plain["results"]:
        compare = Source(f"assert.strictEqual(JSON.stringify(await result), {json.dumps(text)});")
        (outcome,) = runner.probe([case(call(name, module="awkward.js"), compare)])
        assert (outcome.status, outcome.error) == ("ok", ""), name
        assert outcome.covered


def test_totals_equal_plain_istanbuls(runner, plain):
    kinds = Counter(goal.kind for goal in runner.goals.within("awkward.js") if goal.kind != "mutant")
    assert kinds == plain["totals"]


def test_a_run_reports_the_branch_that_it_took(runner):
    for outcome, arm in zip(runner.probe([case(call("clamp", n, 5)) for n in (9, 1)]), ("true", "false"), strict=True):
        branches = [runner.goals[id] for id in outcome.covered if runner.goals[id].kind == "branch"]
        assert [(goal.line, goal.construct, goal.text, goal.arm) for goal in branches] == [(2, "if", "n > limit", arm)]


def killed(runner, statement, expected):
    checked = case(statement, checks=[Check(RESULT, "equals", value(expected))])
    mutants = [goal.id for goal in runner.goals.within("index.js") if goal.kind == "mutant"]
    kills = runner.kills(checked, mutants)
    outcome = runner.observe(checked, fresh=False)
    assert outcome.status == "ok", "a mutant stayed on"
    assert kills.keys() <= outcome.infected
    assert set(kills.values()) == {frozenset({0})}
    return {runner.goals[mutant].arm for mutant in kills}


def test_mutants_are_switched_on_one_at_a_time(runner):
    assert killed(runner, call("clamp", 9, 5), 5) == {"n <= limit", "false", "{}"}
    assert killed(runner, call("clamp", 5, 5), 5.5) == {"n <= limit", "n >= limit", "true", "n - 0.5", "{}"}
    assert killed(runner, call("weigh", 1), [1, "kg"]) == {"''", "[]"}  # the first acts as the module loads
    assert runner.kills(case(call("clamp", 9, 5)), sorted(runner.goals.mutants)[:5]) == {}


@pytest.mark.parametrize(("statement", "first"), [(call("next"), 1), (call("default", 1, module="modern.mjs"), 11)])
def test_modules_load_afresh_on_request(runner, statement, first):
    results = [observed(runner.observe(case(statement), fresh=fresh)) for fresh in (True, False, True)]
    assert results == [Lit(first), Lit(first + 1), Lit(first)]


@pytest.mark.parametrize(
    ("statements", "status", "error"),
    [
        ([call("clamp", 1, 2)], "ok", ""),
        ([call("refuse")], "ok", ""),
        ([call("same", 1), Source("assert.strictEqual(result, 2);")], "failed", "AssertionError"),
        ([call("length", None)], "accident", "Cannot read properties of null"),
        ([call("missing")], "accident", "missing is not a function"),
        ([call("same", module="absent.js")], "accident", "cannot load"),
        (running("async () => null.length"), "accident", "Cannot read"),
        (running("(_, done) => { try { null.x } catch (error) { done(error) } }", Func()), "accident", "Cannot read"),
        (running("() => { setTimeout(() => { throw new Error('late') }, 5) }"), "crashed", "late"),
        (running("() => { Promise.reject(new Error('unheard')) }"), "crashed", "unheard"),
        ([call("spin")], "timeout", "runs too long"),
        (running("() => { setInterval(() => {}, 1000) }"), "timeout", "leaves a timer open"),
        (running("({ net }) => { net.createServer().listen(0) }"), "timeout", "leaves a Server open"),
        ([Source("await new Promise(() => {});")], "timeout", "never happens"),
    ],
)
def test_status(runner, statements, status, error):
    outcome, following = runner.probe([case(*statements), case(call("same", 1))])
    assert (outcome.status, following.status) == (status, "ok")
    assert error in outcome.error


def test_false_checks_are_named(runner):
    checks = [Check(RESULT, op, value(expected)) for op, expected in (("equals", [1]), ("length", 2), ("same", [1]))]
    outcome = runner.observe(case(call("same", [1]), checks=checks))
    assert (outcome.status, outcome.broken) == ("failed", (1, 2))


def test_a_blocked_or_dead_worker_costs_one_outcome(runner):
    names = ("same", "block", "same", "die", "same")
    outcomes = runner.probe([case(call(name, 1)) for name in names])
    assert [outcome.status for outcome in outcomes] == ["ok", "timeout", "ok", "crashed", "ok"], outcomes
    assert outcomes[0].covered == outcomes[-1].covered != frozenset()


# Each aims at the test's own project, or at a server that it has just closed.
@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("({ fs }) => fs.writeFileSync('data.txt', '')", "outside its temporary folder"),
        ("({ fs }) => { try { fs.rmSync('data.txt') } catch {} }", "deletes"),
        ("async ({ fs, timers }) => { await timers.setTimeout(100); fs.rmSync('data.txt') }", "deletes"),
        ("({ fs }) => { setTimeout(() => fs.rmSync('data.txt'), 5000).unref() }", "deletes"),
        ("({ child_process }) => child_process.execSync('true')", "starts the process"),
        ("() => process.kill(process.pid, 0)", "signals process"),
        (
            "({ net }) => { const own = net.createServer().listen(0), { port } = own.address();"
            " own.close(); net.connect(port) }",
            "a server that it did not start",
        ),
        ("({ fs }) => fs.existsSync('absent.txt')", "depends on"),
        ("() => void process.stdin", "standard input"),
    ],
)
def test_what_a_saved_test_must_never_do_is_unsafe(project, runner, code, reason):
    outcome = runner.observe(case(*running(code)))
    assert outcome.status == "unsafe"
    assert reason in outcome.error
    assert (project.host.project / "data.txt").read_text() == "kept"


def test_reading_the_project_and_changing_temporary_files_is_safe(runner):
    assert observed(runner.observe(case(*running("({ fs }) => fs.readFileSync('data.txt', 'utf8')")))) == Lit("kept")
    folder = fixture("temp_folder", "docs", {"old.txt": "old"})
    move = "({ fs }, dir) => fs.promises.rename(`${dir}/old.txt`, `${dir}/new.txt`).then(() => dir)"
    outcome = runner.observe(case(*running(move, folder)))
    assert observed(outcome, Ref("result", awaited=True)) == fixture("temp_path", "docs")
    assert observed(outcome, fixture("list_files")) == value(["docs/", "docs/new.txt"])
    assert observed(outcome, fixture("read_file", "docs/new.txt")) == Lit("old")


def test_a_request_is_handled_in_memory(runner):
    handler = Raw("(req, res) => { res.statusCode = 201; res.setHeader('to', req.headers.from); res.end(req.url) }")
    outcome = runner.observe(case(Let("sent", fixture("request", handler, "GET", "/a", {"from": "me"}))))
    assert observed(outcome, Ref("sent", ("reply",))) == value({"status": 201, "headers": {"to": "me"}, "body": "/a"})


def test_a_loopback_server_answers(runner):
    get = "({ http }, url) => new Promise((end) => http.get(url, (r) => r.on('data', (d) => end(r.statusCode + d))))"
    outcome = runner.observe(case(*running(get, fixture("server", 404, " gone"))))
    assert observed(outcome, Ref("result", awaited=True)) == Lit("404 gone")


def test_a_stub_makes_a_process_safe_and_ends_with_its_case(runner):
    stub = fixture("stub", Export("child_process", external=True), "execSync", Func("returns", (Lit("out"),)))
    statements = running("({ child_process }) => child_process.execSync('true')")
    assert observed(runner.observe(case(Let("", stub), *statements))) == Lit("out")
    assert runner.observe(case(*statements)).status == "unsafe"


def test_streams_are_fed_and_watched(runner):
    source = fixture("readable", ["a", "b"])
    piped = case(Let("sink", fixture("writable")), *running("(_, from, to) => void from.pipe(to)", source, Ref("sink")))
    assert observed(runner.observe(piped), Ref("sink", ("chunks",))) == value(["a", "b"])
    watched = case(Let("chunks", fixture("watch_stream", source)))
    assert observed(runner.observe(watched), Ref("chunks")) == value(["a", "b"])


@pytest.mark.parametrize(
    ("code", "use", "control", "result"),
    [
        ("() => new Date().getTime() + Date.now()", "clock", fixture("fix_clock", "1970-01-01T00:00:01Z"), 2000),
        ("() => Math.random()", "random", fixture("fix_random", 0.5), 0.5),
        ("() => process.argv.slice(2)", "arguments", fixture("fix_arguments"), []),
        ("() => (Array.prototype.extra = [].extra ? 2 : 1)", "globals", fixture("restore_globals"), 1),
        ("() => (process.exitCode = 3)", "exit", fixture("trap_exit"), 3),
        ("() => console.log('hi') ?? 1", "output", fixture("capture_output"), 1),
    ],
)
def test_each_use_of_the_world_is_noticed_and_has_a_control(runner, code, use, control, result):
    assert runner.observe(case(*running(code))).uses == (use,)
    controlled = case(Let("", control), *running(code))
    assert observed(runner.observe(controlled)) == value(result)
    assert len({runner.observe(controlled, variation).results[-1].text for variation in range(3)}) == 1


@pytest.mark.parametrize("code", ["Date.now()", "new Date(0).getTimezoneOffset()", "Math.random()", "process.pid"])
def test_variations_differ_and_repeat(runner, code):
    results = [
        runner.observe(case(*running(f"() => {code}")), variation).results[-1].text for variation in (0, 1, 2, 0)
    ]
    assert len(set(results)) == 3
    assert results[0] == results[3]


LEAVES = (
    *map(Lit, (None, True, 0, -7, 2**53, 1e21, 1 / 3, "", 'it\'s \\ "é"\n😀', "\ud800", "long " * 80)),
    *map(Raw, ("undefined", "NaN", "-0", "-Infinity", "10n", "Symbol('a')", "/['\\/]/gi", "new Date(5)", "[1, , 2]")),
    *map(Raw, ("new Date(NaN)", "Buffer.from('a')", "Buffer.from([39, 255])", "new Set([1, 'a'])", "new Set([-0.5])")),
    *map(Raw, ("new Map([['a', -0]])", "new Map([[1, {}]])", "new Uint8Array(2)", "Object.create(null)", "() => 1")),
    *map(
        Raw, ("new RangeError('a/b/c d')", "new (class Box { a = 1 })()", "({ get a() { return 1 } })", "({ _a: 1 })")
    ),
    Raw("Object.assign([1], { more: 2 })"),
    Raw("process.cwd() + ' is the folder'"),
)


def random_value(random, depth=0):
    if depth > 2 or random.random() < 0.5:
        return random.choice(LEAVES)
    inner = tuple(random_value(random, depth + 1) for _ in range(random.randint(0, 3)))
    return random.choice((ListOf(inner), Record(tuple(zip(("a", "b c", "0"), inner, strict=False)))))


def test_what_is_observed_of_a_value_holds_for_it(runner):
    random = Random(1)
    for given in (*LEAVES, *(random_value(random) for _ in range(60))):
        statement = call("same", given)
        checks = assertions(runner.observe(case(statement)))
        assert checks, given
        assert runner.observe(case(statement, checks=checks)).status == "ok", (given, checks)


@pytest.mark.parametrize(
    "source",
    [
        "new Map([['a', { b: [1n, new Date('2024-01-02T00:00:00.000Z')] }]])",
        'new Set(["it\'s", null])',
        "{ __proto__: null, a: 1, 'b c': new Set() }",
        "new Uint8Array([1, 255])",
        "Buffer.from('27ff', 'hex')",
        "Buffer.from('é\\n')",
    ],
)
def test_contents_that_json_cannot_hold_are_written_out(runner, source):
    (check,) = assertions(runner.observe(case(call("same", Raw(source)))))
    assert (check.op, check.expected.source) == ("equals", source)


def test_getters_and_errors_show_what_they_hold(runner):
    def held(name, *args):
        checks = assertions(runner.observe(case(call(name, *args))))
        return {check.subject.path: check.expected for check in checks if check.op in ("equals", "throws")}

    assert held("box") == {("size",): Lit(2)}
    assert held("deny") == {(): value({"message": "denied", "status": 403})}
    assert held("same", ListOf((Raw("new Error('late')"),))) == {(): ListOf((Raw("new Error('late')", "error"),))}


@pytest.mark.parametrize("code", ["() => process.env", "() => process.getBuiltinModule('fs').statSync('index.js')"])
def test_nothing_that_describes_the_machine_is_pinned(runner, code):
    outcome = runner.observe(case(*running(code)))
    about_result = [check for check in assertions(outcome) if getattr(check.subject, "name", "") == "result"]
    assert about_result == [Check(RESULT, "type", Lit("object"))]


def test_work_that_goes_on_for_ever_is_not_blamed_on_the_next_case(home, tmp_path):
    source = "exports.spin = function spin() { setImmediate(spin); };\nexports.one = () => 1;\n"
    with warm_project(tmp_path, home, {"index.js": source}) as project:
        # A dependency's code counts no steps, so no limit ends it.
        endless = case(call(Export("node:vm", ("runInThisContext",), True), "(function f() { setImmediate(f); })()"))
        outcomes = project.runner.probe(
            [case(call("one")), endless, case(call("one")), case(call("spin")), case(call("one"))]
        )
    assert [outcome.status for outcome in outcomes] == ["ok", "timeout", "ok", "timeout", "ok"]
