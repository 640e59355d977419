"""Values and text survive the way from a run into a saved test."""

import json
import random
from contextlib import closing

import pytest

from jstc_tui.domain.case import Check, Lit, Raw, Ref
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.languages.javascript.suite import JsSuite
from tests.saving import Saving
from tests.support import assertions
from tests.warm import call, case, warm_project

ALPHABET = "ab'\"`\\\n\r\t\0 ${}/*\x7f\x85\u2028\u2029\ufeffé\u0301😀\U000e0001"
ATOMS = (
    "null", "undefined", "true", "NaN", "-0", "-Infinity", "1e21", "2 ** 53", "5e-324", "0.1", "-7", "-(10n ** 30n)",
    "new Date(-1e14)", "Buffer.from('a b')", "new Set([1, 'a'])", "new Map([['a', 1]])", "new Map()",
)  # fmt: skip
BREAKOUTS = (
    "'); ran(); ('",
    '"); ran(); ("',
    "${ran()}`",
    "*/ ran() /*",
    "\\",
    *(f"{end}ran();" for end in "\n\r\u2028\u2029"),
)


def expression(rng, depth):
    def text():
        return json.dumps("".join(rng.choices(ALPHABET, k=rng.randrange(8))))

    def several(make):
        return ", ".join(make() for _ in range(rng.randrange(4)))

    kinds = [text, lambda: rng.choice(ATOMS), lambda: f"new RegExp({text()}.replace(/[\\\\*{{}}]/g, ''), 'i')"]
    if depth:
        kinds.append(lambda: f"[{several(lambda: expression(rng, depth - 1))}]")
        kinds.append(lambda: f"{{ {several(lambda: f'[{json.dumps(rng.choice(BREAKOUTS))}]: {expression(rng, 0)}')} }}")
    return rng.choice(kinds)()


@pytest.fixture(scope="module")
def project(home, tmp_path_factory):
    """TypeScript's tests are printed by the same code, and also pass through the compiler's repairs."""
    files = {"index.ts": "export const same = (x: unknown) => x;"}
    with warm_project(tmp_path_factory.mktemp("literals"), home, files) as opened:
        yield opened


@pytest.fixture(scope="module")
def suite(project):
    with closing(JsSuite(project.host, project.index, project.runner)) as opened:
        yield opened


def test_any_observed_value_is_asserted_as_a_literal_that_equals_it(project, suite):
    rng, same = random.Random(9), project.function("same")
    lines = []
    for source in (*ATOMS, *(expression(rng, 2) for _ in range(120))):
        made = call(same.access, Raw(f"({source})"))
        (check,) = assertions(project.runner.observe(case(made), fresh=False))
        assert check.op == "equals", source
        lines.append(f"{{\n{suite.show(case(made, checks=[check]))}\n}}")
    jail = project.host.jail()
    script = jail.scratch / "script.cjs"
    script.write_text("\n".join(["const assert = require('node:assert'), same = (x) => x;", *lines]))
    finished = project.host.sandbox.run([project.host.node, script], jail, 60)
    assert finished.code == 0, finished.stderr


def test_hostile_text_stays_text_in_titles_and_comments(project, suite):
    """`ran` does not exist, so text that became code would fail."""
    same, host = project.function("same"), project.host
    body = case(call(same.access, 1), checks=[Check(Ref("result"), "equals", Lit(1))])
    tests = [Test(str(number), same.id, text, body, "user") for number, text in enumerate(BREAKOUTS)]
    script = suite.show_suspect(Suspect("s", same.id, "example", " ".join(BREAKOUTS), body))
    (change,) = Saving.around(suite, host.project).save(tests).shown
    repro = host.project / f"repro{change.path.suffix}"
    repro.write_text(script)
    loader = ["--import", (host.tools / "node_modules/tsx/dist/loader.mjs").as_uri()]
    finished = host.sandbox.run([host.node, *loader, "--test", change.path, repro], host.jail(), 120)
    assert finished.code == 0 and f"# pass {len(tests) + 1}" in finished.stdout, finished.stdout
