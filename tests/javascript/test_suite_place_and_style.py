"""New tests go where the project's own command finds them, and pass its formatter and linter."""

import json
import os
from dataclasses import replace

import pytest

from jstc_tui.domain.case import Export, Fixture, Let, Lit, Ref, Source
from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.languages.javascript.suite import JsSuite
from tests.javascript.suite_samples import NODE_MODULES, call, check, kept
from tests.saving import Saving
from tests.support import write_project

COMMONJS = "exports.twice = (n) => n * 2;\n"
MODULE = "export const twice = (n) => n * 2;\n"
OWN = "describe('own', () => {\n  it('passes', () => {});\n});\n"
KEY = (("API_KEY", "made-up"),)
NEEDS_KEY = "const key = process.env.API_KEY;\nconst twice = (n) => (key === 'made-up' ? n * 2 : 0);\n"


def doubles(source, title="doubles", *more):
    act = call("v0", Export(source, ("twice",)), 4)
    return replace(kept(title, f"{source}:twice", *more, act, check("v0", "equals", 8)), id=f"{source} {title}")


def with_fixture(source):
    return doubles(source, "uses a fixture", Let("", Fixture("fix_random", (Lit(0.5),))))


class Project:
    def __init__(self, host, sources, settings):
        self.host, self.root = host, host.project
        files = tuple(
            SourceFile(
                path,
                "",
                "javascript",
                "module" if "export " in text else "commonjs",
                exports=(("twice", "function"),),
                settings=settings,
            )
            for path, text in sources.items()
        )
        self.index, self.suites = Index("shop", files, ()), []

    def saving(self, out=None):
        self.suites.append(JsSuite(self.host, self.index, None, out))
        return Saving.around(self.suites[-1], self.root)

    def save(self, *tests, out=None):
        """Gives the new and changed files."""
        self.plan = self.saving(out).save(tests)
        return {str(change.path.relative_to(self.root)): change.after for change in self.plan.shown}

    def run(self, command, **env):
        """In a copy, since runners keep caches in the project."""
        jail = self.host.jail(self.host.node.parent.parent, NODE_MODULES)
        path = f"{self.root}/node_modules/.bin:{self.host.node.parent}:{os.defpath}"
        jail = replace(jail, env={"PATH": path, "NO_COLOR": "1", **env})
        script = f'cp -a .. "$TMPDIR/p" && cd "$TMPDIR/p/my shop" && {command}'
        finished = self.host.sandbox.run(["sh", "-c", script], jail, 300)
        assert finished.code == 0, finished.stdout + finished.stderr
        return finished.stdout + finished.stderr


@pytest.fixture
def project_of(host_for, tmp_path):
    made = []

    def build(manifest, sources, others=None, settings=()):
        root = tmp_path / "my shop"
        write_project(root, {"package.json": json.dumps(manifest), **sources, **(others or {})})
        host = host_for(root)
        modules = host.tools / "node_modules" if "mocha" in str(manifest) else NODE_MODULES
        (tmp_path / "node_modules").symlink_to(modules)
        (root / "node_modules").mkdir(exist_ok=True)
        (root / "node_modules/.bin").symlink_to(modules / ".bin")
        made.append(Project(host, sources, settings))
        return made[-1]

    yield build
    for suite in (suite for project in made for suite in project.suites):
        suite.close()


@pytest.mark.parametrize(
    ("script", "own", "expected"),
    [
        ("mocha", "", "test/price.test.js"),
        ("mocha", "test/price.js", "test/price.2.js"),
        ("mocha --recursive", "test/unit/cart/other_spec.js", "test/unit/cart/price_spec.js"),
        ("nyc mocha 'lib/**/*.spec.js'", "", "lib/cart/price.spec.js"),
        ("mocha test/**/*.test.js", "test/own.test.js", "test/price.test.js"),
        ("mocha 'qa/*.check.js'", "qa/own.js", "qa/price.check.js"),
        ("node --test lib/*/__tests__/*.js", "lib/cart/__tests__/own.js", "lib/cart/__tests__/price.js"),
    ],
)
def test_tests_go_where_the_script_finds_them(project_of, script, own, expected):
    project = project_of({"scripts": {"test": script}}, {"lib/cart/price.js": COMMONJS}, {own: OWN} if own else {})
    assert project.save(doubles("lib/cart/price.js")).keys() == {expected}
    assert (project.plan.command, project.plan.advice) == ("npm test", ())


def test_a_script_that_names_its_files_gets_advice_and_out_wins(project_of):
    project = project_of({"scripts": {"test": "mocha test/own.js"}}, {"a.js": COMMONJS}, {"test/own.js": OWN})
    assert project.save(doubles("a.js")).keys() == {"test/jstc/a.test.js"}
    assert '"test": "mocha test/own.js && mocha test/jstc"' in project.plan.advice[0]
    files = project.save(with_fixture("a.js"), out=project.root / "mine")
    assert files.keys() == {"mine/a.test.js", "mine/support.cjs"}


def test_a_runner_that_is_not_installed_is_named_and_its_script_left_alone(project_of):
    project = project_of({"scripts": {"test": "vitest run"}}, {"a.js": COMMONJS})
    (project.root.parent / "node_modules").unlink()
    project.save(doubles("a.js"))
    (advice,) = project.plan.advice
    assert project.plan.command.startswith("node --test") and "Vitest is not installed" in advice


@pytest.mark.parametrize("exits", [False, True])
def test_a_module_that_stays_open_needs_a_forced_exit(project_of, exits):
    project = project_of({"scripts": {"test": "mocha"}, "mocha": {"exit": exits}}, {"a.js": COMMONJS})
    project.index = replace(project.index, files=(replace(project.index.files[0], stays_open=True),))
    project.save(doubles("a.js"))
    assert project.plan.command == ("npm test" if exits else "npx mocha --exit test/a.test.js")
    assert ("--exit" in "".join(project.plan.advice)) != exits


@pytest.mark.parametrize(("interface", "passing"), [("tdd", 2), ("qunit", 2), ("exports", 0)])
def test_mochas_interface_is_followed_and_fixtures_are_no_test(project_of, interface, passing):
    settings = {"ui": interface, "recursive": True}
    others = {"test/empty.js": ""}
    project = project_of({"scripts": {"test": "mocha"}, "mocha": settings}, {"a.js": COMMONJS}, others)
    project.save(doubles("a.js"))
    assert "jstc/support.cjs" in project.save(with_fixture("a.js"))
    assert f" {passing} passing" in project.run("mocha")
    assert " 2 passing" in project.run(project.plan.command.replace("npm test", "mocha").removeprefix("npx "))


def test_saved_tests_are_added_to_where_they_are_and_follow_a_source_that_they_stand_beside(project_of):
    sources = {"src/a.js": COMMONJS, "src/b.js": COMMONJS}
    project = project_of({"scripts": {"test": "mocha 'src/**/*.spec.js'"}}, sources)
    project.save(doubles("src/a.js"), out=project.root / "test/jstc")
    files = project.save(doubles("src/a.js", "again"), with_fixture("src/b.js"))
    assert files.keys() == {"test/jstc/a.test.js", "src/b.spec.js", "test/jstc/support.cjs"}
    moved = SourceFile("src/deep/c.js", "", "javascript", "commonjs")
    editor, path = project.suites[-1].editor, project.root / "src/b.spec.js"
    path, text = editor.moved(path, files["src/b.spec.js"], "src/b.js", moved, lambda _: True)
    assert path == project.root / "src/deep/c.spec.js"
    assert "require('./c.js')" in text and "require('../../test/jstc/support.cjs')" in text


def test_jest_with_babel_a_root_folder_and_settings(project_of):
    own = "import { expect, test } from '@jest/globals';\nimport '../pay';\n\ntest('own', () => expect(1).toBe(1));\n"
    # Stands in for a preset of Babel's.
    compiles = "exports.process = (text) => require('esbuild').transformSync(text, { format: 'cjs' });\n"
    settings = {"rootDir": "src", "testRegex": r"\.spec\.js$", "injectGlobals": False}
    project = project_of(
        {"scripts": {"test": "jest"}, "jest": settings | {"transform": {r"\.js$": "<rootDir>/../compile.cjs"}}},
        {"src/pay/index.js": NEEDS_KEY + "export { twice };\n", "src/a.js": MODULE},
        {"src/__tests__/own.spec.js": own, "compile.cjs": compiles},
    )
    pay, plain = project.index.files
    project.index = replace(project.index, files=(replace(pay, settings=KEY), plain))
    files = project.save(with_fixture("src/pay/index.js"), doubles("src/a.js"))
    assert "require('..')" in files["src/pay/__tests__/index.spec.js"]
    assert "import { twice } from '../a';" in files["src/__tests__/a.spec.js"]
    assert "3 passed, 3 total" in project.run("jest -i", API_KEY="the real one")


def test_each_of_vitests_projects_gets_its_own(project_of):
    patterns = ("checks/server/**/*.test.js", "src/client/**/*.spec.js")
    config = {"test": {"projects": [{"test": {"name": one[:3], "include": [one]}} for one in patterns]}}
    sources = dict.fromkeys(("src/server/a.js", "src/client/b.js"), NEEDS_KEY + "export { twice };\n")
    own = "import { it } from 'vitest';\n\nit('own', () => {});\n"
    others = {"vitest.config.js": f"export default {json.dumps(config)};", "checks/server/own.test.js": own}
    project = project_of({"type": "module", "scripts": {"test": "vitest run"}}, sources, others, KEY)
    assert project.save(*map(doubles, sources)).keys() == {"checks/server/a.test.js", "src/client/b.spec.js"}
    assert "3 passed (3)" in project.run("vitest run --no-file-parallelism", API_KEY="the real one")


@pytest.mark.parametrize("script", ["mocha", "node --test"])
def test_settings_hold_in_both_formats_and_reach_no_other_test(project_of, script):
    sources = {"a.cjs": NEEDS_KEY + "exports.twice = twice;\n", "b.mjs": NEEDS_KEY + "export { twice };\n"}
    own = (
        "require('../a.cjs');\nimport('../b.mjs');\nconst { it } = globalThis.it ? globalThis : require('node:test');\n"
        "it('own', () => require('assert').equal(process.env.API_KEY, 'the real one'));\n"
    )
    project = project_of({"scripts": {"test": script}}, sources, {"test/z.test.js": own}, KEY)
    tests = list(map(doubles, sources))
    assert project.saving().failures(tests) == {}
    project.save(*tests)
    said = project.run(script, API_KEY="the real one")
    assert "3 passing" in said or "# pass 3" in said


def test_jest_26_is_given_no_node_prefix(project_of):
    project = project_of({}, {"a.js": COMMONJS}, {"node_modules/jest/package.json": '{"version": "26.6.3"}'})
    suite = JsSuite(project.host, project.index, None, project.root / "out", "jest")
    file = Let("", Fixture("temp_file", (Lit("a"),))), Source("assert.ok(true);")
    draft = suite.draft([doubles("a.js", "reads", *file)], project.root / "out/a.test.js", set(), False)
    (fixtures,) = suite.companions({project.root / "out/a.test.js": draft.text}).values()
    assert "require('assert')" in draft.text and "require('fs')" in fixtures and "node:" not in draft.text + fixtures


RULES = {"no-undef": 2, "no-eval": 2, "no-plusplus": 2, "no-var": 2, "quotes": [2, "double"], "sort-imports": 2}
RULES |= {"max-lines-per-function": [2, 6], "padded-blocks": [2, "never"], "one-var": [2, "never"]}


@pytest.mark.parametrize("config", ["eslint.config.js", ".eslintrc.json"])
def test_the_projects_eslint_passes(project_of, config):
    legacy = {"root": True, "env": {"node": True, "es2022": True}, "rules": RULES}
    flat = f'[{{ languageOptions: {{ globals: require("globals").node }}, rules: {json.dumps(RULES)} }}]'
    others = {config: json.dumps(legacy) if "json" in config else f"module.exports = {flat};\n"}
    lint = f"{'ESLINT_USE_FLAT_CONFIG=false ' * ('json' in config)}eslint ."
    project = project_of({"scripts": {"lint": lint}}, {"a.js": COMMONJS}, others)
    saving = project.saving()
    dirty = doubles("a.js", "evaluates", Source("eval('1');"))
    fixable = doubles("a.js", "declares", Source("var one = 1;\nassert.ok(one);"))
    assert saving.failures([dirty, fixable, with_fixture("a.js")]) == {dirty.id: "ESLint objects to it: no-eval"}
    saving.save([fixable])
    spies = Let("v1", Fixture("spy")), check(Ref("v1", ("calls",)), "length", 0)
    plan = saving.save([with_fixture("a.js"), doubles("a.js", "spies", *spies)])
    assert len(plan.saved) == 3 and "var " not in (project.root / "test/jstc/a.test.js").read_text()
    project.run(lint)


def test_a_users_lines_stay_and_formatting_the_fixtures_is_no_edit(project_of):
    others = {"eslint.config.js": "module.exports = [{ rules: { 'no-var': 2 } }];\n"}
    project = project_of({}, {"a.js": COMMONJS}, others)
    project.save(with_fixture("a.js"))
    tests, fixtures = project.root / "test/jstc/a.test.js", project.root / "test/jstc/support.cjs"
    mine = "describe('mine',()=>{ var a = 1; it('x',()=>{ assert.ok(a) }) })\n"
    tests.write_text(tests.read_text() + mine)
    fixtures.write_text(fixtures.read_text().replace("  ", "\t").replace(";\n", "\n"))
    files = project.save(doubles("a.js", "spies", Let("", Fixture("spy"))))
    assert files.keys() == {"test/jstc/a.test.js", "test/jstc/support.cjs"} and mine in files["test/jstc/a.test.js"]
