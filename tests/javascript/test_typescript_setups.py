"""Projects as teams set them up: each is indexed, gets tests, and runs them with the command that jstc prints."""

import json
import os
from dataclasses import replace

import pytest

from jstc_tui.domain.case import Call, Case, Lit
from jstc_tui.languages.javascript import JavaScript
from jstc_tui.oracle import Keeper
from tests.javascript.suite_samples import NODE_MODULES
from tests.saving import Saving
from tests.support import write_project

STRICT = {"strict": True, "target": "es2022", "lib": ["es2022"], "skipLibCheck": True, "types": ["node"]}
TWICE = "export const twice = (n: number): number => n * 2;\n"
ALIASED = {"src/index.ts": "export { twice } from '@/twice';\n", "src/twice.ts": TWICE}
BUNDLED = STRICT | {"module": "esnext", "moduleResolution": "bundler", "paths": {"@/*": ["./src/*"]}}
JEST_TRANSFORM = """const compilerOptions = { module: 'commonjs', jsx: 'react' };
exports.process = (text, file) =>
  require('typescript').transpileModule(text, { fileName: file, compilerOptions }).outputText;
const { process: compile } = exports;
exports.process = (...args) => ({ code: compile(...args) });
"""
JSX_IN_JS = {
    "src/index.js": "import { twice } from './twice';\nexport { twice };\nexport const Rule = () => <hr />;\n",
    "src/twice.js": "export const twice = (n) => n * 2;\n",
}


@pytest.fixture
def opened(host_for, tmp_path):
    """Opens a project whose JSON files are given as data, with the packages of jstc and of its tests installed."""
    languages = []

    def open_project(files, package=""):
        project = tmp_path / "dépôt one"
        write_project(
            project, {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()}
        )
        if package:
            (project / "package.json").unlink()
        host = host_for(project)
        (project / package / "node_modules").symlink_to(NODE_MODULES)
        (tmp_path / "node_modules").symlink_to(host.tools / "node_modules")
        languages.append(JavaScript(host))
        return host, languages[-1]

    yield open_project
    for language in languages:
        language.close()


def run(host, command):
    jail = host.jail(host.node.parent.parent)
    jail = replace(jail, env={"PATH": f"{host.node.parent}:{os.defpath}", "NO_COLOR": "1"})
    finished = host.sandbox.run(["sh", "-c", command], jail, 120)
    assert finished.code == 0, finished.stdout + finished.stderr
    return finished.stdout + finished.stderr


def save_a_test_of_twice(language):
    """Returns the file, and the command that runs it."""
    index = language.analyser.index()
    language.runner.prepare(index)
    (function,) = (function for function in index.public if function.name == "twice")
    case = Case((Call("v0", function.access, (Lit(4),)),))
    test = Keeper(index, language.runner).keep(case, function.id, "user", frozenset())
    suite = Saving.of(language, index, language.runner._host.project)
    assert not suite.failures([test])
    plan = suite.save([test])
    (change,) = plan.shown
    assert "twice(4)" in change.after and "8" in change.after and "any" not in change.after
    return change.path, plan.command


def type_check(host, config="tsconfig.json"):
    """Returns the files that were checked."""
    return run(host, f"node {host.tools}/node_modules/typescript/bin/tsc --noEmit --listFiles -p {config}")


def test_a_package_in_a_folder_keeps_its_tests_and_its_vitest(opened):
    files = {
        "package.json": {"type": "module", "scripts": {"test": "vitest run"}},
        "tsconfig.json": {"compilerOptions": BUNDLED, "include": ["src", "test"]},
        "vitest.config.js": "export default { resolve: { alias: { '@': `${import.meta.dirname}/src` } } };\n",
        **ALIASED,
    }
    host, language = opened({f"web/{name}": text for name, text in files.items()}, package="web")
    path, command = save_a_test_of_twice(language)
    assert path == host.project / "web/test/jstc/twice.test.ts"
    assert command == "(cd web && npx vitest run test/jstc)"
    assert str(path) in type_check(host, "web")
    assert "from '../../src'" in path.read_text()  # with no suffix, like the import by its alias


def test_jest_compiles_with_the_projects_own_transform(opened):
    host, language = opened({
        "package.json": {"scripts": {"test": "jest"}, "jest": {"transform": {r"\.ts$": "./jest.config.compile.cjs"}}},
        "tsconfig.json": {"compilerOptions": STRICT | {"module": "commonjs"}},
        "jest.config.compile.cjs": JEST_TRANSFORM,
        "src/index.ts": TWICE,
    })  # fmt: skip
    path, command = save_a_test_of_twice(language)
    assert (path.name, command) == ("index.test.ts", "npx jest test/jstc")


def test_top_level_await_and_a_root_folder_that_must_hold_the_tests(opened):
    host, language = opened({
        "package.json": {"type": "module"},
        "tsconfig.json": {"compilerOptions": STRICT | {"module": "nodenext", "rootDir": "src", "outDir": "dist"}},
        "src/factor.ts": "export const factor: number = await Promise.resolve(2);\n",
        "src/index.ts": "\ufeffimport { factor } from './factor.js';\r\n" + TWICE.replace("2", "factor"),
    })  # fmt: skip
    path, command = save_a_test_of_twice(language)
    assert path == host.project / "src/__tests__/jstc/index.test.ts"
    assert "# pass 1" in run(host, command) and str(path) in type_check(host)


def test_aliases_are_found_above_the_package_behind_a_tsconfig_that_only_lists_others(opened, tmp_path):
    write_project(tmp_path, {
        "shared/paths.json": json.dumps({"extends": "../strict", "compilerOptions": {"baseUrl": "../dépôt one"}}),
        "strict.json": json.dumps({"compilerOptions": BUNDLED}),
    })  # fmt: skip
    host, language = opened({
        "package.json": {"type": "module"},
        "tsconfig.json": {"files": [], "references": [{"path": "./tsconfig.app.json"}]},
        "tsconfig.app.json": {"extends": "../shared/paths.json", "include": ["src", "test"]},
        **ALIASED,
    })  # fmt: skip
    path, command = save_a_test_of_twice(language)
    assert "# pass 1" in run(host, command) and str(path) in type_check(host, "tsconfig.app.json")


def test_plain_functions_beside_jsx_in_a_js_file_are_indexed(opened):
    manifest = {"devDependencies": {"jest": "29"}, "jest": {"transform": {r"src/.*\.js$": "./jest.config.compile.cjs"}}}
    _, language = opened({"package.json": manifest, "jest.config.compile.cjs": JEST_TRANSFORM, **JSX_IN_JS})
    index = language.analyser.index()
    assert [function.name for function in index.public] == ["twice"]
    (skipped,) = index.skipped
    assert skipped.file == "package.json" and "jsdom" in skipped.reason and "(Rule)" in skipped.reason


def test_mocha_loads_typescript_through_the_options_that_its_script_gives_to_node(opened):
    host, language = opened({
        "package.json": {"type": "module", "scripts": {"test": "mocha --import=tsx 'test/**/*.test.ts'"}},
        "tsconfig.json": {"compilerOptions": STRICT | {"module": "nodenext"}},
        "src/index.ts": TWICE,
    })  # fmt: skip
    index = language.analyser.index()
    language.runner.prepare(index)
    (function,) = index.public
    (outcome,) = language.runner.probe([Case((Call("v0", function.access, (Lit(4),)),))])
    assert outcome.status == "ok" and outcome.covered and not index.skipped
