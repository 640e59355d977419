"""Generated tests under the real runners."""

import shlex
import shutil
import subprocess

import pytest

from jstc_tui.domain.case import Export, Source
from jstc_tui.domain.errors import Cancelled
from jstc_tui.languages.javascript.own_runner import program
from jstc_tui.languages.javascript.suite import JsSuite
from jstc_tui.sandbox import Jail
from tests.javascript.suite_samples import (
    EVERY_KIND,
    INDEX,
    call,
    check,
    first_id,
    first_ticket,
    kept,
    make_project,
    port,
    running,
)  # fmt: skip
from tests.saving import Saving
from tests.support import saved_files

RUNNERS = ["mocha", "node", "jest", "vitest"]
PATIENCE = 120
GOOD = [port("good", "1", 1), port("also good", "2", 2)]


@pytest.fixture
def suite_for(host_for, tmp_path):
    def build(runner):
        host = host_for(make_project(tmp_path / "my project", modules=[runner] * (runner in ("jest", "vitest"))))
        return host, Saving.around(JsSuite(host, INDEX, None, None, runner), host.project)

    return build


def run_saved(host, suite, tests):
    """Runs the command that the user is given, on a copy of the project that the runner can write in."""
    jail = host.jail(*(link.resolve().parent for link in host.project.glob("node_modules/*")))
    copy = shutil.copytree(host.project, jail.scratch / "copy", symlinks=True)
    runner = shlex.join(program(host, suite.runner_name))
    command = suite.planned(tests).command.replace(f"npx {suite.runner_name}", runner)
    env = {"PATH": f"{host.node.parent}:/usr/bin:/bin", "NO_COLOR": "1"}
    jail = Jail(host.project, jail.scratch, (*jail.readable, host.node), env)
    return host.sandbox.run(["sh", "-c", f"cd {shlex.quote(str(copy))} && {command}"], jail, PATIENCE)


@pytest.mark.parametrize("runner", RUNNERS)
def test_every_kind_of_test_is_confirmed_and_passes_once_saved(suite_for, runner):
    host, suite = suite_for(runner)
    tests = [*EVERY_KIND, first_id("one", True), first_id("one again"), first_ticket("one too", True)]
    suite.save(tests[:9])
    before = saved_files(host.project)
    assert suite.failures([*tests, port("wrong", "1", 2)]).keys() == {"wrong"}
    assert saved_files(host.project) == before
    suite.save(tests)
    finished = run_saved(host, suite, tests)
    assert finished.code == 0, finished.stdout + finished.stderr
    said = {"mocha": "{} passing", "node": "# pass {}", "jest": "{} passed", "vitest": "{} passed"}[runner]
    assert said.format(len(tests)) in (finished.stdout + finished.stderr).replace("ℹ", "#")


@pytest.mark.parametrize("runner", ["mocha", "node", "jest"])
def test_tests_that_share_state_are_isolated(suite_for, runner):
    _, suite = suite_for(runner)
    verdict = suite.verdict([first_id("a"), first_id("b"), first_ticket("c"), first_ticket("d"), *GOOD])
    assert (verdict.failures, verdict.isolate) == ({}, True)


@pytest.mark.parametrize("runner", RUNNERS)
def test_misbehaviour_is_blamed_on_its_cause(suite_for, runner, tmp_path):
    _, suite = suite_for(runner)
    outside = tmp_path / "outside.txt"
    tests = [
        running("a late error", "setTimeout(() => { throw new Error('late'); }, 5); 1"),
        running("a stray rejection", "void Promise.reject(new Error('stray')); 1"),
        running("a swallowed write", f"try {{ require('fs').writeFileSync('{outside}', '') }} catch {{}}; 1"),
        running("waits meanwhile", "new Promise((resolve) => setTimeout(resolve, 30, 1))"),
    ]
    failures = suite.failures([*tests, *GOOD])
    assert failures.keys() == {"a late error", "a stray rejection", "a swallowed write"}
    assert "late" in failures["a late error"]
    assert failures["a swallowed write"] == f"it writes {outside}"
    assert not outside.exists()


@pytest.mark.parametrize(
    ("runner", "name", "settings"),
    [
        ("jest", "jest.config.js", "module.exports = { testRegex: 'spec/', setupFiles: ['./setup.cjs'] };"),
        ("vitest", "vitest.config.mjs", "export default { test: { include: ['x'], setupFiles: ['./setup.cjs'] } };"),
    ],
)
def test_the_projects_settings_apply_except_those_that_choose_files(suite_for, runner, name, settings):
    host, suite = suite_for(runner)
    (host.project / name).write_text(settings)
    (host.project / "setup.cjs").write_text("globalThis.prepared = 1;")
    assert suite.failures([running("set up", "prepared")]) == {}


def test_tests_that_depend_on_their_surroundings_fail(suite_for):
    host, suite = suite_for("mocha")
    tests = [
        running("zone", "new Date(0).getHours()", 0),
        running("locale", "(1.5).toLocaleString()", "1.5"),
        running("date", "Number(Date.now() - require('fs').statSync(require('os').tmpdir()).mtimeMs < 1e9)"),
        running("folder", "require('path').basename(process.cwd())", "my project"),
        running("path", "__dirname", str(host.project)),
    ]
    verdict = suite.verdict([*tests, *GOOD])
    assert (verdict.failures.keys(), verdict.isolate) == ({test.id for test in tests}, False)


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("process.exit(0)", "ends the test process"),
        ("new Promise((resolve) => setTimeout(resolve, 600, 1))", "too slow|does not finish"),
    ],
)
def test_a_test_that_stops_or_slows_the_run_fails_alone(suite_for, code, why):
    _, suite = suite_for("mocha")
    failures = suite.failures([running("bad", code), *GOOD])
    assert failures.keys() == {"bad"}
    assert any(reason in failures["bad"] for reason in why.split("|"))


def test_a_test_that_breaks_its_file_fails_alone(suite_for):
    _, suite = suite_for("mocha")
    unparsable = kept("syntax", "mean", call("v0", "mean", [3]), Source("assert.ok(;"))
    absent = kept("import", "mean", call("v0", "mean", [3]), check(Export("absent", external=True), "ok"))
    failures = suite.failures([unparsable, absent, *GOOD])
    assert failures.keys() == {"syntax", "import"}
    assert "SyntaxError" in failures["syntax"]
    assert "absent" in failures["import"]


def test_a_test_that_leaves_a_timer_makes_the_command_exit(suite_for):
    _, suite = suite_for("mocha")
    tests = [running("ticks", "setInterval(() => {}, 1000); 1")]
    assert suite.planned(tests).command == "npx mocha test/jstc"
    assert suite.failures(tests) == {}
    assert suite.planned(tests).command == "npx mocha --exit test/jstc"


def test_tests_are_confirmed_even_when_time_is_up_and_a_stop_cancels(suite_for):
    _, suite = suite_for("mocha")
    verdict = suite.verdict([*GOOD, running("hangs", "for (;;);"), port("wrong", "1", 2)], 0)
    assert (verdict.failures.keys(), verdict.unconfirmed) == ({"hangs", "wrong"}, {})
    assert "does not finish" in verdict.failures["hangs"] and suite.failures([]) == {}
    with pytest.raises(Cancelled):
        suite.verdict(GOOD, PATIENCE, lambda: True)


def test_a_new_test_never_breaks_a_saved_one(suite_for):
    _, suite = suite_for("mocha")
    suite.save([first_id("saved"), running("fails already", "2")])
    meddling = running("meddles", "nextId(), 1")
    verdict = suite.verdict([meddling, *GOOD])
    assert (verdict.failures, verdict.isolate) == ({}, True)

    suite.save([running("reads a global", "Number(!globalThis.mode)")])
    failures = suite.failures([running("sets a global", "globalThis.mode = 1"), *GOOD])
    assert failures == {"sets a global": "it breaks the saved test 'run: reads a global'"}


def test_a_result_that_an_ignored_file_or_the_terminal_decides_is_refused_without_a_word_of_it(suite_for):
    host, suite = suite_for("mocha")
    subprocess.run(["git", "init", "-q"], cwd=host.project, check=True)
    (host.project / ".gitignore").write_text("token.txt\n")
    (host.project / "token.txt").write_text("made-up-wren-7")
    reads = "try { require('fs').readFileSync(__dirname + '/token.txt', 'utf8') } catch { '' }"
    tests = [running("token", reads, ""), running("colour", "Number(process.env.TERM === 'dumb')")]
    failures = suite.failures([*tests, running("ci", "Number(!process.env.CI)"), *GOOD])
    assert failures.keys() == {"token", "colour", "ci"} and "wren" not in str(failures)
