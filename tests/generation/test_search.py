"""Search on functions that each need one kind of feedback. Lines to reach are marked with what they return."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from jstc_tui.domain.case import Call, Fixture, Lit, Ref
from jstc_tui.domain.errors import Cancelled
from jstc_tui.domain.records import dumps
from jstc_tui.generation.search import Search
from jstc_tui.home import Home
from tests.warm import call, case, warm_project

# What the code wants is computed or comes from elsewhere, so that only running it can tell.
SOURCE = r"""
const fs = require('fs');
const { createHash } = require('crypto');
const reversed = (text) => [...text].reverse().join('');
const digest = (text) => createHash('sha1').update(String(text)).digest('hex');
const TABLE = Object.fromEntries(['eno', 'owt'].map((word) => [reversed(word), word]));

exports.compare = function (amount, word) {
  if (amount === 83 * 97) {
    if (word === reversed('drowssap')) {
      return 'both operands';
    }
  }
};
exports.between = function (amount) {
  if (amount > 83 * 97 && amount < 83 * 97 + 2) {
    return 'a neighbour';
  }
};
exports.lookUp = function (word) {
  if (Object.hasOwn(TABLE, word)) {
    return 'a key of the table';
  }
};
exports.variable = (name) => process.env[name];
exports.configure = function (options) {
  if (options[reversed('tropsnart')][reversed('edom')] === reversed('tsaf')) {
    return 'nested members';
  }
};
exports.parse = function (text) {
  if (new RegExp(['^inv', '[A-Z]{2}', '\\d{4}$'].join('-')).test(text)) {
    return 'a match';
  }
};

const tickets = new WeakSet();
exports.issue = function () {
  const ticket = { describe() {} };
  tickets.add(ticket);
  return ticket;
};
exports.redeem = function (ticket) {
  if (tickets.has(ticket)) {
    return 'an earlier result';
  }
};
exports.Door = class Door {
  #unlocked = false;
  unlock() {
    this.#unlocked = true;
  }
  open() {
    if (this.#unlocked) {
      return 'a sequence';
    }
  }
};
exports.curried = (a) =>
  (b) =>
    (c) => {
      return 'a returned function';
    };
exports.transaction = function (work) {
  return work({
    query(callback) {
      return callback(function release() {
        return 'a nested callback';
      });
    },
  });
};
exports.retry = function (task) {
  return task((error) => {
    if (error instanceof Error) {
      return 'a failing callback';
    }
  });
};
exports.count = function (dir) {
  if (fs.readdirSync(dir).length > 1) {
    return 'a folder';
  }
};

exports.unlockWith = function (phrase) {
  if (digest(phrase).startsWith('5bcaff7f')) {
    return 'the secret';
  }
};
exports.verify = function (word) {
  if (digest(word).slice(0, 8) === '5bcaff7f') {
    return 'the shared secret';
  }
};
exports.isAdult = (age) => age >= 6 * 3;
exports.spin = function (n) {
  while (n !== 0) n -= 2;
};
"""
FILES = {"index.js": SOURCE}
SEED = 1
ROUND, ROUNDS = 100, 40


@pytest.fixture(scope="module")
def project(home, tmp_path_factory):
    with warm_project(tmp_path_factory.mktemp("search"), home, FILES) as opened:
        yield opened


@pytest.fixture
def search(project):
    project.runner.close()  # a worker hints less at comparisons that it has seen met, so each test gets a new one
    return Search(project.index, project.runner, SEED)


def reaching(project, search, name, marker):
    """The first case found that runs the marked line."""
    goals, done = project.goals_at(f"return '{marker}'", "statement"), set()
    for _ in range(ROUNDS):
        for found in search.explore(project.function(name), ROUND, done).found:
            outcome = project.runner.observe(found)
            assert outcome.status == "ok"
            if goals <= outcome.covered:
                return found
            done |= outcome.covered
    pytest.fail(f"search never reached {marker}")


@pytest.mark.parametrize(
    ("name", "marker"),
    [
        ("compare", "both operands"),
        ("between", "a neighbour"),
        ("lookUp", "a key of the table"),
        ("configure", "nested members"),
        ("parse", "a match"),
        ("redeem", "an earlier result"),
        ("Door.open", "a sequence"),
        ("curried", "a returned function"),
        ("transaction", "a nested callback"),
        ("retry", "a failing callback"),
    ],
)
def test_search_reaches(project, search, name, marker):
    assert reaching(project, search, name, marker).calls


def test_the_sandboxs_variables_are_never_suggested(project):
    (outcome,) = project.runner.probe([case(call("variable", "hello"))], describe=True)
    assert outcome.status == "ok" and not [hint for hint in outcome.hints if hint.kind == "compared"]


def test_paths_are_temporary(project, search):
    found = reaching(project, search, "count", "a folder")
    assert any(isinstance(value, Fixture) and value.kind == "temp_folder" for value in found.values())


def test_an_offered_value_is_reported_and_shared_with_other_functions(project, search):
    offered = case(call("unlockWith", "open sesame"))
    assert search.offer(offered, project.function("unlockWith").id).status == "ok"
    assert Lit("open sesame") in reaching(project, search, "verify", "the shared secret").values()
    assert search.offer(case(), "").error == "it calls nothing"


def test_once_all_is_covered_search_aims_at_mutants(project, search):
    goals = project.runner.goals
    (boundary,) = (goal.id for goal in goals.all if goal.arm == "age > 6 * 3")
    done = {goal.id for goal in goals.all} - {boundary}
    rounds = (search.explore(project.function("isAdult"), ROUND, done) for _ in range(ROUNDS))
    explored = next(one for one in rounds if one.kills)
    assert explored.kills == {boundary}
    assert any(Lit(18) in found.values() for found in explored.found)


def test_a_hang_is_an_anomaly_and_never_a_find(project, search):
    explored = search.explore(project.function("spin"), ROUND, set())
    assert {outcome.status for _, outcome in explored.anomalies} == {"timeout"}
    assert {outcome.status for outcome in project.runner.probe(explored.found)} <= {"ok"}


def test_effort_bounds_an_exploration_and_stop_ends_it(project, search):
    short, long = (search.explore(project.function("compare"), effort, set()) for effort in (20, 200))
    assert 20 <= short.effort < 200 <= long.effort < 400
    assert 0 < short.executions < long.executions
    with pytest.raises(Cancelled):
        search.explore(project.function("compare"), 10**9, set(), stop=lambda: True)


def test_simple_calls_need_no_runs_and_a_receiver_is_learned(project, search):
    method, cost = project.function("Door.open"), project.runner.cost
    door = Call("v0", project.function("Door").access, new=True)
    assert {replace(one.calls[0], args=()) for one in search.simple(method)} == {door}
    assert {one.calls[-1].callee for one in search.simple(method)} == {Ref("v0", ("open",))}
    assert (project.runner.cost, search.receiver(method)) == (cost, None)
    search.offer(case(door), project.function("Door").id)
    assert search.receiver(method) == case(door)


def transcript(project, seed):
    project.runner.close()  # as a new session starts
    search = Search(project.index, project.runner, seed)
    explored = [search.explore(function, 15, set()) for function in project.index.public]
    return dumps([(one.found, one.samples, one.executions, one.effort) for one in explored])


def test_the_seed_alone_decides_even_in_another_process(project):
    here = transcript(project, SEED)
    assert transcript(project, SEED + 1) != here
    command = [sys.executable, "-m", "tests.generation.test_search", project.host.project.parent]
    environment = {**os.environ, "PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    root = Path(__file__).parents[2]
    assert subprocess.run(command, cwd=root, env=environment, stdout=subprocess.PIPE, check=True).stdout == here


if __name__ == "__main__":
    with warm_project(Path(sys.argv[1]), Home.locate(), FILES) as reopened:
        sys.stdout.buffer.write(transcript(reopened, SEED))
