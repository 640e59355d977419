"""TypeScript and JSX, from the index to saved tests, with real Node and the real compiler."""

import re
import shlex
from contextlib import closing
from dataclasses import replace

import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Func, Let, Lit, Record, Ref
from jstc_tui.domain.language import never
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript import JavaScript
from jstc_tui.languages.javascript.analysis.files import Layout
from jstc_tui.oracle import Keeper
from tests.saving import Saving
from tests.support import assertions, write_project

FILES = {
    "package.json": '{"name": "yard", "main": "built/index.js"}',
    "base.json": """{
      // Comments and last commas are allowed here.
      "compilerOptions": {"strict": true, "paths": {"@/*": ["./src/*"]}, /* "a": 1 */ "outDir": "built",},
    }""",
    "tsconfig.json": """{"extends": "./base", "include": ["src", "test"],
      "compilerOptions": {"target": "es2022", "module": "node16", "jsx": "react", "skipLibCheck": true}}""",
    "built/index.js": "exports.stale = () => 1;\n",
    "src/index.ts": "export * from './crate';\nexport { Size } from './model';\n",
    "src/ambient.d.ts": "declare const React: any;\ndeclare namespace JSX { interface IntrinsicElements { b: any } }\n",
    "src/model.ts": """export enum Size { Small = 1, Large }
type Mode =
  | 'air' // the quickest
  | 'sea';
interface Named { name: string }
export interface Parcel extends Named {
  size: Size;
  mode?: Mode;
  label?: () => string;
  paid?: { by: 'card'; number: string; note: unknown } | { by: 'cash'; note: unknown };
}
""",
    "src/crate.ts": """import { Size, type Parcel as Item } from '@/model';

export class Crate<T extends Item = Item> {
  private items: T[] = [];
  label = 'crate';
  constructor(protected readonly limit: number = 2) {}

  add(item: T): number {
    if (this.isFull()) throw new Error('full');
    return this.items.push(item);
  }

  private isFull(): boolean {
    return this.items.length >= this.limit;
  }
}

/** What it costs to send. */
export function fee(parcel: Item): number;
export function fee(kilos: number, rate: number): number;
export function fee(what: Item | number, rate = 1): number {
  if (typeof what === 'number') return what * rate;
  return (what as Item).size === Size.Large ? 9 : 4;
}

let ticket = 0;
export const nextTicket = (): number => ++ticket;
export const visit = (each: (name: string) => void): void => each('a');
export namespace Units {
  export const grams = (kilos: number): number => kilos * 1000;
}
""",
    "src/post.d.ts": """export enum Speed { Slow = 'slow', Fast = 'fast' }
export interface Route { via: 'air' | 'sea'; km?: number }
export interface Depot { id: number; open(): void }
interface Van { plate: string; start(): void }
export {};
export declare function ship(route: Route, speed?: Speed): unknown;
export declare function store(depot: Depot, van?: Van): void;
export declare function pick(via: Route['via']): number;
export const wrap = <T>(label: string, content: T) => ({ label, content });
""",
    "src/badge.tsx": """export const initial = (name: string): string => name[0]!.toUpperCase();
export const Badge = ({ name }: { name: string }) => <b title="who">{initial(name)}</b>;
export function pageTitle(): string { return document.title; }
""",
    "src/plain.jsx": "export const twice = (n) => n * 2;\nexport const Rule = () => <hr />;\n",
    "src/page.ts": "type Pixels = number;\n\nexport const width: Pixels = window.innerWidth;\n",
    "tests/own.test.ts": """import assert from 'node:assert';
import { test } from 'node:test';
import { fee } from '../src/crate';

test('fee', () => assert.equal(fee(2, 3) as number, 6));
""",
}


def export(*path):
    return Export("src/index.ts", path)


def case_of(name, *args, returns):
    return Case((Call("v0", export(name), args),), (Check(Ref("v0"), "equals", returns),))


def as_test(id, name, case, **details):
    return Test(id, f"src/crate.ts:{name}", id, case, "search", **details)


@pytest.fixture(scope="module")
def host(host_for, tmp_path_factory):
    project = tmp_path_factory.mktemp("yard")
    write_project(project, FILES)
    host = host_for(project)
    (project / "node_modules").symlink_to(host.tools / "node_modules")
    return host


@pytest.fixture(scope="module")
def language(host):
    with closing(JavaScript(host)) as opened:
        yield opened


@pytest.fixture(scope="module")
def index(language):
    found = language.analyser.index()
    language.runner.prepare(found)
    return found


def test_the_targets_are_the_public_functions_of_the_sources(index):
    assert index.entries == (("yard", "src/index.ts"),)
    assert {function.name: function.line for function in index.public} == {
        "Crate": 6, "Crate.add": 8, "fee": 21, "nextTicket": 27, "visit": 28, "Units.grams": 30, "initial": 1,
        "twice": 1,
    }  # fmt: skip


def test_what_needs_a_browser_is_skipped_with_that_reason(index):
    assert [(each.file, each.line, each.reason) for each in index.skipped] == [
        ("src/badge.tsx", 2, "Badge needs a browser: it renders JSX"),
        ("src/badge.tsx", 3, "pageTitle needs a browser: it uses document"),
        ("src/page.ts", 3, "needs a browser: it uses window while loading"),
        ("src/plain.jsx", 2, "Rule needs a browser: it renders JSX"),
    ]


def test_declared_types_are_followed_across_files(index):
    (item,) = index.by_id["src/crate.ts:Crate.add"].params
    assert {(c.path, c.type, c.constants, c.required) for c in item.clues if c.kind == "declared"} == {
        ((), "object", (), True),
        (("name",), "string", (), True),
        (("size",), "number", (1, 2), True),
        (("mode",), "string", ("air", "sea"), False),
        (("label",), "function", (), False),
        (("label", "()"), "string", (), True),
        (("paid",), "object", (), False),
        (("paid", "by"), "string", ("card", "cash"), True),
        (("paid", "number"), "string", (), False),
    }
    assert any(clue.required for clue in item.clues if clue.path == ("paid", "note"))


def test_overloads_are_one_function(index):
    fee = index.by_id["src/crate.ts:fee"]
    assert [(param.declared, param.optional) for param in fee.params] == [("Item | number", False), ("number", True)]
    assert fee.doc == "What it costs to send." and fee.return_types == ("number",)


def test_goals_are_on_the_lines_of_the_source_and_none_come_from_types(language, index):
    runner = language.runner
    outcome = runner.observe(case_of("fee", Record((("size", Lit(2)),)), returns=Lit(9)))
    branches = {(runner.goals[id].line, runner.goals[id].arm) for id in outcome.covered}
    assert outcome.status == "ok" and {(22, "false"), (23, "true")} <= branches
    assert not runner.goals.within("src/model.ts")


def test_private_and_protected_members_are_neither_offered_nor_asserted_on(language, index):
    outcome = language.runner.observe(Case((Call("v0", export("Crate"), new=True),)))
    assert {check.subject.path for check in assertions(outcome)} == {(), ("label",)}
    assert [member.path for member in outcome.results[0].members] == [("add",)]


def test_the_worker_loads_modules_afresh(language, index):
    case = case_of("nextTicket", returns=Lit(1))
    assert [language.runner.observe(case).status for _ in range(2)] == ["ok", "ok"]


def test_an_argument_from_search_is_fitted_to_its_type(language, index):
    case = Case((Call("v0", export("fee"), (Record((("size", Lit(2)),)),)),))
    test = Keeper(index, language.runner).keep(case, "src/crate.ts:fee", "search", frozenset())
    assert dict(test.case.calls[0].args[0].fields) == {"name": Lit("Ada"), "size": Lit(2)}


def test_the_projects_own_tests_count(language, index):
    baseline = Saving.of(language, index, None).own()
    lines = {language.runner.goals[id].line for id in baseline.covered}
    assert (baseline.passed, baseline.failed) == (1, 0) and 22 in lines and 23 not in lines


def test_saved_tests_run_and_pass_the_compiler_after_repairs(host, language, index):
    spied = Case(
        (Let("v0", Fixture("spy", (Func(),))), Call("v1", export("visit"), (Ref("v0"),))),
        (Check(Ref("v0", ("calls",)), "length", Lit(1)),),
    )
    tests = [
        as_test("typed", "fee", case_of("fee", Lit(2), Lit(3), returns=Lit(6))),
        as_test("mistyped", "fee", case_of("fee", Lit(2), Lit("3"), returns=Lit(6))),
        as_test("spied", "visit", spied),
        as_test("first", "nextTicket", case_of("nextTicket", returns=Lit(1)), stateful=True),
        as_test("first again", "nextTicket", case_of("nextTicket", returns=Lit(1)), stateful=True),
    ]
    suite = Saving.of(JavaScript(host, host.project / "test/jstc"), index, host.project)
    verdict = suite.verdict(tests)
    assert list(verdict.failures) == ["mistyped"] and "does not type-check" in verdict.failures["mistyped"]
    kept = [test for test in tests if test.id != "mistyped"]
    suite.save(kept[:2])
    command = suite.save(kept).command
    assert command == "node --import tsx --test test/jstc/*.test.ts"
    ran = host.sandbox.run(["sh", "-c", command.replace("node", shlex.quote(str(host.node)), 1)], host.jail(), 120)
    assert ran.code == 0 and "# pass 4" in ran.stdout
    checked = host.sandbox.run([host.node, "node_modules/typescript/bin/tsc", "--noEmit"], host.jail(), 120)
    assert (checked.code, checked.stdout) == (0, "")
    assert not any("any" in path.read_text() for path in host.project.glob("test/jstc/*.test.ts"))


REPAIRS = {
    "assert.throws(() => ship(42))": "assert.throws(() => ship(42 as never))",
    "assert.throws(() => ship({ via: 'road' }))": "assert.throws(() => ship({ via: 'road' } as never))",
    "ship({ via: 'road' })": None,
    "assert.throws(() => Units.grams())": "assert.throws(() => Units.grams(undefined as never))",
    "wrap('gift')": "wrap('gift', undefined)",
    "ship({})": None,
    "const way = { via: 'air' }; way.km; ship(way)": "const way: Route = { via: 'air' }; way.km; ship(way)",
    "ship({ via: 'air' }, 'warp')": None,
    "ship({ via: 'air' }, 'fast')": "ship({ via: 'air' }, 'fast' as Speed)",
    "const route = { via: 'air' }; ship(route)": "const route: Route = { via: 'air' }; ship(route)",
    "store({ id: 7 })": "store({ id: 7 } as Depot)",
    "store({ id: '7' })": None,
    "store({ id: 7, open() {} }, {})": "store({ id: 7, open() {} }, {} as Parameters<typeof store>[1])",
    "assert.ok(ship({ via: 'sea' }).legs[0])": "assert.ok((ship({ via: 'sea' }) as { legs: unknown[] }).legs[0])",
}


def test_only_what_a_typed_project_would_write_is_repaired(host, language, index):
    ((suite, _),) = language.suites(index)
    path = host.project / "test/post.test.ts"
    imports = "import assert from 'node:assert';\nimport { pick, ship, store, wrap } from '../src/post';\n"
    imports += "import { Units } from '../src/crate';\n"
    table = "declare const it: any, each: <T>(rows: readonly T[]) => (test: (row: T) => void) => void;\n"
    table += "each([{ via: 'air' }])(({ via }) => pick(via));\n"
    tests = "".join(f"it('{at}', () => {{ {code}; }});\n" for at, code in enumerate(REPAIRS))
    repaired = suite.polished({path: imports + table + tests}, never)[path]
    assert re.findall(r"(?m)^it.*?=> \{ (.*); \}\);", repaired) == [new or old for old, new in REPAIRS.items()]
    assert "each([{ via: 'air' }] as const)" in repaired
    assert {*re.search(r"import type \{ (.*) \} from '../src/post';", repaired)[1].split(", ")} == {
        "Depot",
        "Route",
        "Speed",
    }


def test_an_unbuilt_module_package_is_confirmed_under_mocha(host_for, case_project):
    with closing(JavaScript(host_for(case_project("ts-no-build")), runner="mocha")) as language:
        suite = Saving.of(language, language.analyser.index(), None)
        test = Test("a", "src/index.ts:toMinutes", "adds", case_of("toMinutes", Lit("1:05"), returns=Lit(65)), "search")
        assert not suite.failures([replace(test, stateful=True)])
        assert suite.planned([test]).command == "npx mocha --import=tsx test/jstc/*.test.ts"
        assert any("--save-dev tsx" in line for line in suite.planned([test]).advice)


def test_a_published_package_is_still_tested_as_javascript(host_for, tmp_path):
    files = {"package.json": '{"main": "lib/index.js"}', "lib/index.js": "", "src/index.ts": "", "test/a.test.ts": ""}
    write_project(tmp_path, files)
    layout = Layout(host_for(tmp_path))
    assert (layout.sources, layout.tests) == (["lib/index.js"], [])
