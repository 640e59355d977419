"""What the real compiler says of types and of tsconfig.json."""

import json
import subprocess

import pytest

from jstc_tui.domain.errors import Cancelled
from jstc_tui.languages.javascript.analysis import JsAnalyser
from jstc_tui.languages.javascript.analysis.files import Layout
from jstc_tui.languages.javascript.host import Host
from tests.support import write_project

USER = "export interface User { id: number; name: string; role?: 'admin' | 'guest' }\n"
ID, NAME, ROLE = ("id", "number", True), ("name", "string", True), ("role", "string", False, "admin", "guest")
OBJECT = ("", "object", True)
TYPES = {
    "User": {OBJECT, ID, NAME, ROLE},
    "Omit<User, 'id'>": {OBJECT, NAME, ROLE},
    "Pick<User, 'id'>": {OBJECT, ID},
    "Partial<User>": {OBJECT, ("id", "number", False), ("name", "string", False), ROLE},
    "Required<Pick<User, 'role'>>": {OBJECT, ("role", "string", True, "admin", "guest")},
    "Record<'on', boolean>": {OBJECT, ("on", "boolean", True)},
    "keyof Omit<User, 'role' | 'id'>": {("", "string", True, "name")},
    "T": {OBJECT, ID},
    "Level[]": {("", "array", True), ("[]", "number", True, 1, 2)},
    "string & { brand: 'id' }": {("", "string", True)},
    "[number] & { note?: string }": {("", "array", True), ("[]", "number", True)},
    "URL": {("", "url", True)},
    "Buffer | Date | null": {("", "buffer", True), ("", "date", True), ("", "null", True)},
    "Transform": {("", "Transform", True)},
    "Chain": {OBJECT, ("next", "object", False)},
    "Unit": {("", "string", True, "kg")},
    "Ambient": {("", "number", True, 7)},
    "unknown": set(),
}
FILES = {
    "package.json": "{}",
    "tsconfig.json": '{"extends": "settings/base.json"}',
    "node_modules/settings/base.json": '{"compilerOptions": {"paths": {"~/*": ["${configDir}/src/*"]}}}',
    "node_modules/units/index.d.ts": "export type Unit = 'kg';",
    "src/ambient.d.ts": "type Ambient = 7;",
    "src/user.ts": USER,
    "src/index.ts": "import type { User } from '~/user';\nimport type { Unit } from 'units';\n"
    "enum Level { Low = 1, High }\nclass Transform {}\ninterface Chain { next?: Chain }\n"
    "export const greet: (user: User) => void = (user) => {};\n"
    "export function find(): User['role'] { return undefined; }\n"
    + "".join(f"export function f{n}<T extends {{ id: number }}>(v: {of}) {{}}\n" for n, of in enumerate(TYPES)),
}


def declared(index, name):
    (param,) = index.by_id[f"src/index.ts:{name}"].params
    return {(".".join(c.path), c.type, c.required, *c.constants) for c in param.clues if c.kind == "declared"}


@pytest.fixture(scope="module")
def index(host_for, tmp_path_factory):
    write_project(project := tmp_path_factory.mktemp("types"), FILES)
    return JsAnalyser(host_for(project)).index()


@pytest.mark.parametrize("written", TYPES)
def test_a_type_gives_the_clues_of_what_it_means(index, written):
    assert declared(index, f"f{list(TYPES).index(written)}") == TYPES[written]


def test_a_variables_type_declares_its_functions_parameters(index):
    assert declared(index, "greet") == TYPES["User"]


def test_results_and_definitions_come_from_other_files(index):
    assert set(index.by_id["src/index.ts:find"].return_types) == {"string", "undefined"}
    assert USER.strip() in index.by_id["src/index.ts:f1"].needs


def test_the_compiler_runs_again_only_when_something_that_it_read_has_changed(host_for, tmp_path, monkeypatch):
    write_project(tmp_path, FILES)
    analyser, scripts, ask = JsAnalyser(host_for(tmp_path)), [], Host.ask
    first = analyser.index()
    monkeypatch.setattr(Host, "ask", lambda host, script, *rest: scripts.append(script) or ask(host, script, *rest))
    assert analyser.index() == first and not scripts
    write_project(tmp_path, {"src/user.ts": USER.replace("id: number", "id: string")})
    assert ("id", "string", True) in declared(analyser.index(), "f0")
    write_project(tmp_path, {"node_modules/units/index.d.ts": "export type Unit = 'lb';"})
    assert declared(analyser.index(), f"f{list(TYPES).index('Unit')}") == {("", "string", True, "lb")}


def test_plain_javascript_never_starts_the_compiler(host_for, tmp_path, monkeypatch):
    write_project(tmp_path, {"index.js": "exports.one = () => 1;", "jsconfig.json": "{}"})
    monkeypatch.delattr(Host, "ask")
    assert [function.name for function in JsAnalyser(host_for(tmp_path)).index().public] == ["one"]


def test_code_is_still_indexed_when_the_compiler_fails(host_for, tmp_path):
    too_deep = "export type Deep = " + "[" * 20_000 + "]" * 20_000
    write_project(tmp_path, {"index.js": "exports.one = () => 1;", "index.d.ts": too_deep})
    index = JsAnalyser(host_for(tmp_path)).index()
    assert [function.name for function in index.public] == ["one"]
    assert [(each.file, "Maximum call stack" in each.reason) for each in index.skipped] == [("index.d.ts", True)]


def test_the_compiler_can_be_stopped(host_for, tmp_path):
    write_project(tmp_path, FILES)
    with pytest.raises(Cancelled):
        Layout(host_for(tmp_path), lambda: True).config_of("src/index.ts")


def test_a_tsconfig_that_cannot_be_read_names_the_cause(host_for, tmp_path):
    causes = {
        "{\n nonsense": "(tsconfig.json, line 2)",
        "[1]": "must be an object",
        json.dumps({"extends": "./tsconfig.json"}): "Circularity",
        json.dumps({"extends": "absent"}): "File 'absent' not found",
        json.dumps({"extends": "../../local/base.json"}): "extends base.json, which the sandbox hides: Git ignores it",
        json.dumps({"extends": "../../keys.json"}): "holds no compiler settings",
    }
    write_project(tmp_path, {".gitignore": "local", "local/base.json": '{"compilerOptions": {}}', "keys.json": "{}"})
    write_project(tmp_path, {f"app/{n}/tsconfig.json": text for n, text in enumerate(causes)})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    layout = Layout(host := host_for(tmp_path / "app"))
    for n, cause in enumerate(causes.values()):
        assert cause in layout.config_of(f"{n}/a.ts").problem
    assert not host.settings
