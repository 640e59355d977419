"""From code that leaves the process to tests with doubles, which every runner then passes."""

from collections import defaultdict

import pytest

from jstc_tui.cases.input_profiles import InputProfiles
from jstc_tui.domain.case import Export, Fixture, Func, Let, Lit, Record
from jstc_tui.domain.doubles import double_of, doubled
from jstc_tui.domain.tests import Suspect
from jstc_tui.generation.search import Search
from jstc_tui.languages.javascript.suite import JsSuite
from jstc_tui.oracle import Keeper
from jstc_tui.oracle.naturals import Naturals
from tests.javascript.suite_samples import NODE_MODULES
from tests.saving import Saving
from tests.warm import call, case, value, warm_project

FILES = {
    "db.js": """\
const net = require('net');
exports.query = async (text, params) => net.connect(5432, 'db.invalid').write(JSON.stringify([text, params]));
exports.quote = (name) => `"${name}"`;
""",
    "copies.js": """\
const { query } = require('./db');
exports.remove = async function (id) {
  await query('DELETE FROM orders WHERE id = $1', [id]);
};
""",
    "node_modules/jsonwebtoken/index.js": "exports.verify = () => { throw new Error('jwt malformed'); };",
    "node_modules/ask/index.js": "module.exports = async (host) => require('net').connect(80, host);",
    "node_modules/cross-spawn/index.js": "module.exports = (...args) => require('child_process').spawn(...args);",
    "packages.js": """\
const ask = require('ask');
const spawn = require('cross-spawn');
exports.motd = async () => `Today: ${(await ask('motd.example.com')).body}`;
exports.upgrade = async (app) => {
  spawn('npm', ['update']).on('close', () => app.screens.open('home'));
};
""",
    "site.js": """\
const cp = require('child_process');
const { exec, execSync } = require('child_process');
const fs = require('fs');
const { promisify } = require('util');
const jwt = require('jsonwebtoken');
const run = promisify(exec);

exports.head = async () => (await run('git rev-parse HEAD')).stdout.split('\\n')[0];
exports.log = () => execSync('git log', { encoding: 'utf8' });
const git = (...args) =>
  new Promise((resolve) => cp.spawn('git', args).stdout.on('data', (text) => resolve(String(text).split('\\n')[0])));
exports.mirror = async () => {
  await git('clone', '--mirror', await git('config', 'remote.origin.url'));
};
exports.kind = () => {
  if (fs.existsSync('site.config.json')) return 'configured';
  return 'bare';
};
exports.caller = (token) => {
  try {
    const { email } = jwt.verify(token, 'secret');
    return `Dear ${email}`;
  } catch {
    throw new Error('sign in first');
  }
};
exports.newest = (store) => store.load().then((page) => page.rows.at(0)).catch(() => 'offline');
""",
    "index.js": """\
const cp = require('child_process');
const https = require('https');
const db = require('./db');

exports.findOrder = async function (id) {
  try {
    const { rows } = await db.query(`SELECT * FROM ${db.quote('orders')} WHERE id = $1`, [id]);
    return rows[0] ?? null;
  } catch (error) {
    throw new Error('the shop is closed', { cause: error });
  }
};
exports.totals = async function (store, logger) {
  logger.info('adding up');
  const found = await store.find({ open: true }).limit(5).toArray();
  return found.map((order) => order.total);
};
exports.forecast = async function () {
  let response = await fetch('https://weather.example.com/today');
  if (response.status === 503) response = await fetch('https://weather.example.com/today');
  if (!response.ok) throw new Error('no forecast');
  const { temperature } = await response.json();
  return { low: temperature.min, high: temperature.max };
};
exports.invite = async (users) => `Dear ${(await users.findMostRecentMember()).email}`;
exports.rename = (name) => db.quote(name.trim());
exports.pull = () =>
  new Promise((resolve, reject) => {
    const child = cp.spawn('git', ['pull']);
    child.on('close', (code) => (code ? reject(new Error('git failed')) : resolve('pulled')));
  });
exports.latest = () =>
  new Promise((resolve) => {
    https.get('https://registry.example.com/left-pad', (response) => {
      response.on('data', (text) => resolve(JSON.parse(text).version));
    });
  });
""",
}
SEARCHED = ("findOrder", "totals", "forecast", "pull", "latest", "remove", "caller", "invite", "head", "log", "kind")
SEARCHED += ("motd", "upgrade", "mirror")
EFFORT = 250


@pytest.fixture(scope="module")
def project(home, tmp_path_factory):
    with warm_project(tmp_path_factory.mktemp("doubles"), home, FILES) as opened:
        yield opened


@pytest.fixture(scope="module")
def kept(project):
    """By function, the tests that search leads to."""
    search, keeper, done = Search(project.index, project.runner, 0), Keeper(project.index, project.runner), set()
    tests = defaultdict(list)
    for name in SEARCHED:
        function = project.function(name)
        for found in search.explore(function, EFFORT, done).found:
            if not isinstance(test := keeper.keep(found, function.id, "search", done), str):
                tests[project.index.by_id[test.function].name].append(test)
                done |= test.covers | test.kills
    return tests


def suite_for(project, runner):
    link = project.host.project / "node_modules" / runner
    if runner in ("jest", "vitest") and not link.exists():
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(NODE_MODULES / runner)
    return Saving.around(JsSuite(project.host, project.index, None, None, runner), project.host.project)


def written(project, runner, tests):
    return " ".join("".join(change.after for change in suite_for(project, runner).changes(tests)).split())


def test_the_seams_are_the_calls_under_way_and_never_a_pure_one(project):
    (outcome,) = project.runner.probe([case(call("findOrder", 17))])
    assert outcome.status == "unsafe"
    assert [(seam.level, seam.owner, seam.member) for seam in outcome.seams] == [("project", Export("db.js"), "query")]


def test_a_text_that_needs_no_trimming_suggests_one_that_does(project):
    (dropped,) = (goal.id for goal in project.runner.goals.all if goal.arm == "without .trim()")
    tidy, padded = project.runner.probe([case(call("rename", "Ada")), case(call("rename", " Ada "))])
    assert ("Ada", " Ada ") in [hint.constants for hint in tidy.hints]
    assert dropped in padded.infected - tidy.infected


def test_a_reply_is_filled_empty_and_failing(project, kept):
    text = written(project, "jest", kept["findOrder"])
    assert "jest.spyOn(db, 'query').mockResolvedValue({ rows: [{ id: 17 }] })" in text
    assert "expect(query).toHaveBeenCalledWith('SELECT * FROM \"orders\" WHERE id = $1', [" in text
    assert "afterEach(() => { jest.restoreAllMocks(); });" in text
    titles = {test.title for test in kept["findOrder"]}
    assert {"resolves to null when query returns no rows", "rejects with an error when query fails"} <= titles


def test_a_collaborator_grows_a_chain_and_its_logger_is_not_verified(project, kept):
    text = written(project, "jest", kept["totals"])
    assert "toArray: jest.fn().mockResolvedValue([{ total: " in text
    assert "expect(store.find).toHaveBeenCalledWith({ open: true })" in text
    assert "adding up" not in text


def test_a_body_has_what_is_read_from_it_and_a_retry_is_counted(project, kept):
    text = written(project, "vitest", kept["forecast"])
    assert "Response.json({ temperature: { min: 1, max: 10 } })" in text
    assert "{ status: 503 }" in text
    assert "expect(fetchMock).toHaveBeenCalledTimes(2)" in text


def test_processes_and_node_s_own_client_get_replies(kept):
    assert "rejects with an error when the command exits with 1" in [test.title for test in kept["pull"]]
    assert Lit("1.2.3") in [check.expected for test in kept["latest"] for check in test.case.checks]


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("head", "(null, { stdout: 'hello' })"),
        ("log", "mockReturnValue('hello')"),
        ("kind", "enterFolder(tempFolder('work', { 'site.config.json': '{}' }))"),
        ("caller", "jest.spyOn(jsonwebtoken, 'verify').mockReturnValue({ email: 'ada@example.com' })"),
    ],
)
def test_search_supplies_what_no_argument_can(project, kept, name, part):
    assert part in written(project, "jest", kept[name])


def test_a_promise_s_handler_is_not_reached_by_a_reply_that_lacks_a_field(project):
    store = double_of(Record((("load", Func("resolves", (Record(),))),)))
    (outcome,) = project.runner.probe([case(call("newest", store, module="site.js"))])
    assert outcome.status == "accident"
    assert [(hint.key, hint.type) for hint in outcome.hints if hint.kind == "needed"] == [("rows", "array")]


def test_a_long_text_in_a_reply_is_no_flaw(kept):
    assert [test.flaws for test in kept["invite"] if Lit("ada@example.com") in test.case.values()][:1] == [0]


def test_the_keys_of_a_reply_are_never_gibberish(project):
    reply = Func("resolves", (value({"qzxv": 1}),))
    query = Let("query", Fixture("replace", (Export("db.js"), Lit("query"), reply)))
    assert Naturals(project.index, InputProfiles(project.index)).oddities(case(query, call("findOrder", 17))) == 0


def test_a_destructured_import_is_mocked_before_it_is_taken(project, kept):
    assert [one.member for one in doubled(kept["remove"][0].case)] == ["query"]
    assert "jest.mock('../../db.js', () => ({ ...jest.requireActual(" in written(project, "jest", kept["remove"])
    assert "relay(db, 'query'); ({ remove } = require(" in written(project, "node", kept["remove"])


def test_a_package_that_is_a_function_is_replaced_before_it_is_taken(project, kept):
    text = written(project, "mocha", kept["motd"])
    assert "relayPackage(ask); ({ motd } = require(" in text
    assert "mock.method( relayPackage(ask), 'exports', async () => ({ body:" in text.replace("(relay", "( relay")


def test_what_a_listener_does_with_a_collaborator_is_awaited_and_verified(project, kept):
    text = written(project, "mocha", kept["upgrade"])
    assert "await idle();" in text and "['home']" in text


def test_output_that_is_passed_on_suits_the_command_that_gave_it(project, kept):
    assert "'--mirror', 'https://example.com/origin'" in written(project, "jest", kept["mirror"])


@pytest.mark.parametrize("is_skipped", [False, True])
def test_a_reproduction_loads_the_code_behind_its_relay(project, kept, is_skipped):
    host, test = project.host, kept["remove"][0]
    suspect = Suspect("s", test.function, "example", "It differs.", test.case)
    text = suite_for(project, "node").show_suspect(suspect, is_skipped)
    file = host.project / ("test/jstc/repro.cjs" if is_skipped else "repro.cjs")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text.replace("it.skip(", "it("))
    finished = host.sandbox.run([host.node, file], host.jail(), 60)
    file.unlink()
    assert finished.code == 0, finished.stdout + finished.stderr


@pytest.mark.parametrize("runner", ["mocha", "node", "jest"])
def test_every_runner_passes_them(project, kept, runner):
    tests = [test for own in kept.values() for test in own]
    assert suite_for(project, runner).failures(tests) == {}
