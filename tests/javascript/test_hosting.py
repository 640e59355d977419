"""The worker inside the project's own runner: one project for each, whose settings the code cannot do without."""

import json
from contextlib import closing

import pytest

from jstc_tui.domain.case import Check, Lit, Raw, Ref
from jstc_tui.domain.language import never
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript import JavaScript
from jstc_tui.languages.javascript.hosting import Hosting
from jstc_tui.languages.javascript.launching import Launcher, Plan
from tests.javascript.suite_samples import NODE_MODULES
from tests.saving import Saving
from tests.support import write_project
from tests.warm import Project, call, case, value

FUNCTIONS = """
function label(name) { return `${SHOP} ${flavour} ${name}`; }
function take() { return stock.items.pop(); }
function pair(n) { return { list: [n], when: new Date(0), seen: new Set([n]) }; }
function save(file) { fs.writeFileSync(file, ''); }
function home() { return process.env.SHOP_HOME; }
function spin() { for (;;) stock.turns += 1; }
function later() { return new Promise((resolve) => setTimeout(() => resolve(Date.now()), 100)); }
function sweep(folder) { stock.folder = folder; }
function count() { return (calls += 1); }
function isAdult(age) { return age >= 18; }
function twice(n) { return n * 2; }
let calls = 0;
const flavour = process.env.FLAVOUR;
"""
NAMES = "{ label, take, pair, save, home, spin, later, sweep, count, isAdult, twice }"
SET_UP = """
globalThis.SHOP = 'Ada';
const fill = () => { stock.items = ['apple']; };
const clear = () => { if (stock.folder) fs.rmSync(stock.folder, { force: true }); stock.folder = ''; };
"""
OWN_TESTS = """
it('is weak', () => { assert.equal(typeof shop.isAdult(18), 'boolean'); });
it('is strong', () => { assert.equal(shop.twice(4), 8); });
it('fails', () => { assert.equal(shop.isAdult(18), 'never'); });
"""
SOURCES = {
    "logger": "if (!fs.existsSync('logs')) fs.mkdirSync('logs'); fs.appendFileSync('logs/app.log', 'started');"
    "function warn(text) { fs.appendFileSync('logs/app.log', text); return text.length; }",
    "model": "registry.define('order'); function kind() { return registry.kind; }",
    "keyed": "if (!process.env.API_TOKEN) throw new Error('no API_TOKEN'); const { API_TOKEN } = process.env;"
    "function size() { return API_TOKEN.length; }",
    "folder": "const dir = process.env.DATA_DIR;"
    "function wipe() { if (dir) fs.rmSync(dir, { recursive: true }); return 1; }",
}
EXPORTS = {"logger": "{ warn }", "model": "{ kind }", "keyed": "{ size }", "folder": "{ wipe }"}
REGISTRY = """const names = new Set();
module.exports = { kind: 'once', define(name) { if (names.has(name)) throw new Error('twice'); names.add(name); } };
"""


def files_for(runner):
    is_module = runner == "vitest"

    def module(imports, body, exports=""):
        form = "import {} from '{}';\n" if is_module else "const {} = require('{}');\n"
        ending = exports and (f"\nexport {exports};" if is_module else f"\nmodule.exports = {exports};")
        return "".join(form.format(*one) for one in imports.items()) + body + ending

    stock = "./stock.js" if runner == "mocha" else "@shop/stock.js"
    hooks = "exports.mochaHooks = { beforeEach: fill, afterEach: clear };"
    hooks = hooks if runner == "mocha" else "beforeEach(fill); afterEach(clear);"
    manifest = {
        "type": "module" if is_module else "commonjs",
        "scripts": {"test": f"FLAVOUR=mint {runner}"},
        "jest": {"setupFilesAfterEnv": ["./test/set-up.js"], "moduleNameMapper": {"^@shop/(.*)": "<rootDir>/src/$1"}},
        "mocha": {"require": "test/set-up.js", "spec": "test/*.test.js"},
    }
    return {
        "package.json": json.dumps(manifest),
        "vitest.config.js": """const alias = { '@shop': `${import.meta.dirname}/src` };
            const shop = { resolve: { alias }, test: { name: 'shop', globals: true, setupFiles: ['test/set-up.js'] } };
            export default { test: { projects: [{ test: { name: 'other', include: ['other/*.js'] } }, shop] } };""",
        "node_modules/registry/package.json": "{}",
        "node_modules/registry/index.js": REGISTRY,
        "src/stock.js": "const stock = { items: [], turns: 0 };\n"
        + ("export default stock;" if is_module else "module.exports = stock;"),
        "src/shop.js": module({"fs": "fs", "stock": stock}, FUNCTIONS, NAMES),
        **{
            f"src/{name}.js": module({"fs": "fs", "registry": "registry"}, body, EXPORTS[name])
            for name, body in SOURCES.items()
        },
        "test/set-up.js": module({"fs": "fs", "stock": "../src/stock.js"}, SET_UP + hooks),
        "test/shop.test.js": module(
            {"assert": "assert", "* as shop" if is_module else "shop": "../src/shop.js"}, OWN_TESTS
        ),
    }


@pytest.fixture(scope="module", params=["jest", "vitest", "mocha"])
def language(request, host_for, tmp_path_factory):
    host = host_for(write_project(tmp_path_factory.mktemp("above") / "shop", files_for(request.param)))
    modules = host.tools / "node_modules" if request.param == "mocha" else NODE_MODULES
    (host.project / "node_modules" / request.param).symlink_to(modules / request.param)
    (host.project.parent / "node_modules").symlink_to(NODE_MODULES)
    with closing(JavaScript(host)) as opened:
        yield host, opened


@pytest.fixture(scope="module")
def shop(language):
    host, opened = language
    index = opened.analyser.index()
    assert not index.skipped
    opened.runner.prepare(index)
    return Project(host, index, opened.runner)


def returns(shop, expected, function, *args, module="src/shop.js", awaited=False):
    checks = [Check(Ref("result", awaited=awaited), "equals", value(expected))]
    outcome = shop.runner.observe(case(call(function, *args, module=module), checks=checks))
    assert (outcome.status, outcome.error) == ("ok", ""), outcome.results
    return outcome


def attempt(shop, function, *args):
    (outcome,) = shop.runner.probe([case(call(function, *args, module="src/shop.js"))])
    return outcome


def test_code_sees_the_set_up_the_aliases_and_the_scripts_variables(shop):
    outcome = returns(shop, "Ada mint tea", "label", "tea")
    assert shop.goals_at("function label", "function", file="src/shop.js") <= set(outcome.covered)


def test_hooks_run_around_each_case_on_the_modules_that_the_code_uses(shop):
    returns(shop, "apple", "take")
    returns(shop, "apple", "take")


def test_modules_load_afresh(shop):
    returns(shop, 1, "count")
    returns(shop, 1, "count")


def test_values_of_the_runners_realm_are_seen_for_what_they_are(shop):
    expected = {"list": [1], "when": Raw("new Date(0)", "date"), "seen": Raw("new Set([1])", "set")}
    (observation,) = returns(shop, expected, "pair", 1).snapshot.observations
    parts = dict(observation.seen.parts)
    assert (observation.seen.shape, parts["list"].shape, parts["seen"].literal) == ("record", "list", expected["seen"])


def test_the_guard_the_step_limit_and_the_virtual_clock_hold(shop):
    assert attempt(shop, "save", "notes.txt").error.startswith(f"it writes to {shop.host.project}/notes.txt")
    assert [(one.act, one.subject) for one in attempt(shop, "home").contacts if not one.loading] == [
        ("reads", "SHOP_HOME")
    ]
    assert attempt(shop, "spin").status == "timeout"
    returns(shop, 1710504000100, "later", awaited=True)


def test_a_case_is_unsafe_if_it_leads_a_hook_to_harm(shop):
    assert attempt(shop, "sweep", "notes.txt").error.startswith(f"it deletes {shop.host.project}/notes.txt")


def test_a_library_that_registers_things_once_survives_reloading(shop):
    for _ in range(3):
        returns(shop, "once", "kind", module="src/model.js")


def test_a_variable_that_loading_needs_is_supplied(shop):
    ((name, made_up),) = shop.index.by_path["src/keyed.js"].settings
    assert (name, shop.index.by_path["src/shop.js"].settings) == ("API_TOKEN", ())
    returns(shop, len(made_up), "size", module="src/keyed.js")


def test_a_module_that_opens_a_log_gets_tests_that_leave_nothing(shop, language):
    assert shop.index.by_path["src/logger.js"].logs == ("logs",)
    returns(shop, 3, "warn", "low", module="src/logger.js")
    checked = case(call("warn", "low", module="src/logger.js"), checks=[Check(Ref("result"), "equals", Lit(3))])
    saving = Saving.of(language[1], shop.index, shop.host.project)
    assert saving.failures([Test("warn", shop.function("warn").id, "returns 3", checked, "search")]) == {}


def test_a_rehearsal_shows_what_a_variable_would_make_it_delete(shop):
    outcome = shop.runner.observe(case(call("wipe", module="src/folder.js")), variation=1)
    assert outcome.status == "unsafe" and outcome.error.startswith("on another machine it deletes")


def test_mutants_are_switched_on(shop):
    mutants = sorted(shop.goals_at("function twice", "mutant", file="src/shop.js"))
    checked = case(call("twice", 4, module="src/shop.js"), checks=[Check(Ref("result"), "equals", Lit(8))])
    assert sorted(shop.runner.kills(checked, mutants)) == mutants


def test_only_the_mutants_that_a_passing_test_notices_are_killed(shop, language):
    ((suite, _),) = language[1].suites(shop.index)
    weak, strong = (shop.goals_at(f"function {name}", "mutant", file="src/shop.js") for name in ("isAdult", "twice"))
    (emptied,) = (id for id in weak if shop.runner.goals[id].arm == "{}")
    assert suite.kills({}, sorted(weak | strong), never) == {id: id in {*strong, emptied} for id in weak | strong}


@pytest.mark.parametrize("compiler", ["tsx", "absent"])
def test_mocha_hosts_search_only_with_settings_that_confirming_uses(host_for, tmp_path, compiler):
    manifest = {"scripts": {"test": f"mocha -r {compiler}/register"}, "devDependencies": {compiler: "1"}}
    host = host_for(write_project(tmp_path, {"package.json": json.dumps(manifest)}))
    (tmp_path / "node_modules").symlink_to(host.tools / "node_modules")
    command, _ = Launcher(host, "mocha").launch(host.jail(), Plan())
    assert bool(Hosting.of(host, [], False, never)) == (f"{compiler}/register" in command) == (compiler == "tsx")
