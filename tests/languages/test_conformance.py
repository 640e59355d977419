"""What every language adapter does. A language joins with one row, and a project that has the same functions:

sign(n) gives "big" above 100, else "small", and throws "negative" below 0. spin(n) never ends.
save(path) writes "saved" to a file. thirds(n) gives the list [n / 3]. repeat(n) gives "ab" n times.
"""

from contextlib import closing
from dataclasses import fields, replace
from types import SimpleNamespace

import msgspec
import pytest

from jstc_tui import wiring
from jstc_tui.domain.case import TOLERANCE, Call, Case, Check, Fixture, Lit, Ref
from jstc_tui.domain.fixtures import KINDS
from jstc_tui.domain.language import for_file
from jstc_tui.domain.outcome import Hint
from jstc_tui.domain.records import from_data
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.snapshot import Snapshot
from jstc_tui.domain.tests import Test
from jstc_tui.languages.connection import Connection
from jstc_tui.languages.wire import Reply
from jstc_tui.oracle import Keeper
from jstc_tui.oracle.assertions import LONGEST_TEXT
from tests.saving import Saving
from tests.support import assertions

JAVASCRIPT = {
    "package.json": '{"name": "numbers", "main": "lib.js"}',
    "lib.js": """
exports.sign = function (n) {
  if (n < 0) throw new Error('negative');
  if (n > 100) return 'big';
  return 'small';
};
exports.spin = function (n) {
  while (n > 0) n += 1;
};
exports.thirds = (n) => [n / 3];
exports.repeat = (n) => 'ab'.repeat(n);
exports.save = function (path) {
  require('fs').writeFileSync(path, 'saved');
};
""",
}
TYPESCRIPT = {
    "package.json": '{"name": "numbers", "main": "dist/lib.js"}',
    "tsconfig.json": '{"compilerOptions": {"strict": true, "module": "node16", "outDir": "dist"}}',
    "lib.ts": """
import { writeFileSync } from 'node:fs';

export function sign(n: number): 'big' | 'small' {
  if (n < 0) throw new Error('negative');
  if (n > 100) return 'big';
  return 'small';
}
export function spin(n: number): void {
  while (n > 0) n += 1;
}
export const thirds = (n: number): number[] => [n / 3];
export const repeat = (n: number): string => 'ab'.repeat(n);
export function save(path: string): void {
  writeFileSync(path, 'saved');
}
""",
}
PYTHON = {
    "pyproject.toml": "",
    "lib.py": """
def sign(n):
    if n < 0:
        raise ValueError("negative")
    if n > 100:
        return "big"
    return "small"

def spin(n):
    while n > 0:
        n += 1

def thirds(n):
    return [n / 3]

def repeat(n):
    return "ab" * n

def save(path):
    with open(path, "w") as file:
        file.write("saved")
""",
}
JAVA = {
    "src/numbers/Lib.java": """
package numbers;

public class Lib {
    public static String sign(int n) {
        if (n < 0) throw new IllegalArgumentException("negative");
        if (n > 100) return "big";
        return "small";
    }

    public static void spin(long n) {
        while (n > 0) n += 1;
    }

    public static double[] thirds(int n) {
        return new double[] {n / 3.0};
    }

    public static String repeat(int n) {
        return "ab".repeat(n);
    }

    public static void save(String path) throws java.io.IOException {
        java.nio.file.Files.writeString(java.nio.file.Path.of(path), "saved");
    }
}
""",
}
# The files of a project, and the one among them that is under test.
ROWS = {
    "javascript": (JAVASCRIPT, "lib.js"),
    "typescript": (TYPESCRIPT, "lib.ts"),
    "python": (PYTHON, "lib.py"),
    "java": (JAVA, "src/numbers/Lib.java"),
    "python beside javascript": (JAVASCRIPT | PYTHON, "lib.py"),
}


@pytest.fixture(scope="module", params=ROWS)
def lab(request, home, tmp_path_factory):
    files, source = ROWS[request.param]
    project = tmp_path_factory.mktemp("project")
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    with closing(wiring.open_ports(project, Settings(), home, print)) as ports:
        language = ports.language()
        index = language.analyser.index()
        language.runner.prepare(index)
        functions = {one.name.rpartition(".")[2]: one for one in index.public if one.file == source}
        yield SimpleNamespace(
            project=project,
            source=source,
            index=index,
            functions=functions,
            analyser=language.analyser,
            runner=language.runner,
            reader=language.reader(index),
            suite=Saving.of(language, index, project),
            call=lambda name, arg, *checks: Case((Call("result", functions[name].access, (arg,)),), checks),
        )


def equals(value):
    return Check(Ref("result"), "equals", Lit(value))


def kept(lab, case):
    return Keeper(lab.index, lab.runner).keep(case, lab.functions["sign"].id, "user", frozenset(), force=True)


def test_the_index_has_the_public_functions_with_their_parameters(lab):
    assert {"sign", "spin", "save"} <= lab.functions.keys()
    assert [param.name for param in lab.functions["sign"].params] == ["n"]
    assert lab.analyser.changed(lab.index) == []


def test_a_run_tells_where_it_ended_and_what_it_compared(lab):
    """Before the others, since a comparison is reported only until it has gone both ways."""
    small, negative = lab.runner.probe([lab.call("sign", Lit(7)), lab.call("sign", Lit(-1))])
    compared = {lab.runner.goals[one.goal].text: one[1:] for one in small.comparisons}
    assert compared["n > 100"] == (False, "7", "100")
    lines = (lab.project / lab.source).read_text().split("\n")
    for outcome, word in ((small, "small"), (negative, "negative")):
        assert outcome.ended_at[0] == lab.source and word in lines[outcome.ended_at[1] - 1]


def test_inputs_reach_different_branches_of_the_right_file(lab):
    small, big = lab.runner.probe([lab.call("sign", Lit(1)), lab.call("sign", Lit(500))])
    only_big = [lab.runner.goals[goal] for goal in big.covered - small.covered]
    assert {goal.file for goal in only_big} == {lab.source}
    assert [(goal.text, goal.arm) for goal in only_big if goal.kind == "branch"] == [("n > 100", "true")]


def test_a_comparison_gives_a_hint(lab):
    (outcome,) = lab.runner.probe([lab.call("sign", Lit(7))])
    assert (7, 100) in [hint.constants for hint in outcome.hints if hint.kind == "compared"]


def test_a_result_is_observed_and_a_wrong_check_is_named(lab):
    assert equals("small") in assertions(lab.runner.observe(lab.call("sign", Lit(1))))
    outcome = lab.runner.observe(lab.call("sign", Lit(1), equals("small"), equals("big")))
    assert (outcome.status, outcome.broken) == ("failed", (1,))


def test_an_error_on_purpose_is_behaviour(lab):
    outcome = lab.runner.observe(lab.call("sign", Lit(-1)))
    (check,) = assertions(outcome)
    assert (outcome.status, check.op, dict(check.expected.fields)["message"]) == ("ok", "throws", Lit("negative"))


def test_one_tolerance_holds_in_the_harness_and_in_the_saved_test(lab):
    def near(error):
        return lab.call("thirds", Lit(1000), Check(Ref("result", (0,)), "close", Lit(1000 / 3 * (1 + error))))

    cases = {"within": near(TOLERANCE / 2), "beyond": near(TOLERANCE * 20)}
    assert [lab.runner.observe(case).status for case in cases.values()] == ["ok", "failed"]
    tests = [Test(name, lab.functions["thirds"].id, f"is {name}", case, "user") for name, case in cases.items()]
    assert list(lab.suite.failures(tests)) == ["beyond"]


def test_a_long_text_gets_the_same_assertions_in_every_language(lab):
    case = lab.call("repeat", Lit(LONGEST_TEXT))
    checks = assertions(lab.runner.observe(case))
    assert [(check.op, check.expected) for check in checks] == [("matches", Lit("ab" * 30))]
    assert lab.runner.observe(replace(case, checks=checks)).status == "ok"


def test_every_reply_follows_the_schema_and_has_no_other_field(lab, monkeypatch):
    lines, ask = [], Connection.ask
    monkeypatch.setattr(Connection, "ask", lambda *args: (lines.append(line) or line for line in ask(*args)))
    cases = [lab.call("sign", Lit(7)), lab.call("sign", Lit(-1)), lab.call("save", Lit("out.txt"))]
    cases += [lab.call("thirds", Lit(1)), lab.call("save", Fixture("temp_path", (Lit("out.txt"),)))]
    lab.runner.probe(cases)
    lab.runner.probe(cases, describe=True)
    for case in cases:
        lab.runner.kills(case, sorted(lab.runner.observe(case).infected))
    replies = [msgspec.convert(line, Reply) for line in lines]
    assert len([from_data(reply.snapshot, Snapshot) for reply in replies if reply.snapshot]) >= 4
    hints = [hint for line in lines for hint in line.get("hints", ())]
    assert hints and all(hint.keys() <= {field.name for field in fields(Hint)} for hint in hints)


def test_an_adapter_declares_only_fixtures_that_exist(lab):
    assert {"temp_file", "spy"} <= for_file(lab.runner, lab.source).abilities.fixtures <= KINDS.keys()


def test_only_a_boundary_value_kills_the_boundary_mutant(lab):
    (mutant,) = [goal.id for goal in lab.runner.goals.within(lab.source) if goal.arm == "n >= 100"]
    assert lab.runner.kills(lab.call("sign", Lit(100), equals("small")), [mutant]) == {mutant: {0}}
    assert lab.runner.kills(lab.call("sign", Lit(5), equals("small")), [mutant]) == {}


def test_an_endless_loop_costs_one_outcome(lab):
    outcomes = lab.runner.probe([lab.call("spin", Lit(1)), lab.call("sign", Lit(1))])
    assert [outcome.status for outcome in outcomes] == ["timeout", "ok"]


def test_only_temporary_files_may_be_written(lab):
    assert lab.runner.observe(lab.call("save", Lit("out.txt"))).status == "unsafe"
    assert not (lab.project / "out.txt").exists()
    outcome = lab.runner.observe(lab.call("save", Fixture("temp_path", (Lit("out.txt"),))))
    assert Check(Fixture("read_file", (Lit("out.txt"),)), "equals", Lit("saved")) in assertions(outcome)


@pytest.mark.parametrize("number", [1, -1])
def test_what_is_shown_can_be_read_back(lab, number):
    case = kept(lab, lab.call("sign", Lit(number))).case
    (snippet,) = lab.reader.read(lab.suite.show(case), lab.functions["sign"])
    assert [check.op for check in snippet.case.checks] == [check.op for check in case.checks]
    assert lab.runner.observe(snippet.case).status == "ok"


def test_an_open_call_and_its_reply_make_a_case(lab):
    function = lab.functions["sign"]
    reader = for_file(lab.reader, function.file)
    (snippet,) = reader.read(reader.opening(function, "call").text + "500)", function)
    assert snippet.case.calls[-1].args == (Lit(500),)


def test_the_real_runner_refutes_only_the_wrong_test(lab):
    right = kept(lab, lab.call("sign", Lit(1)))
    wrong = replace(right, id="wrong", title="is wrong", case=lab.call("sign", Lit(500), equals("small")))
    assert list(lab.suite.failures([right, wrong])) == ["wrong"]
