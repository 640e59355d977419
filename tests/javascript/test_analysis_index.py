"""Which files and functions an index lists, with real Node in the real sandbox."""

import json
from pathlib import Path

import pytest

from jstc_tui.domain.case import Export
from jstc_tui.domain.errors import Cancelled, JstcError
from jstc_tui.languages.javascript.analysis import JsAnalyser, loader

CASES = sorted(path.parent for path in (Path(__file__).parent.parent / "cases").glob("*/case.json"))
CASES = [case for case in CASES if json.loads((case / "case.json").read_text())["language"] == "javascript"]
ONE = "exports.one = () => 1;"


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))

    return write


@pytest.fixture
def analyser(host_for, tmp_path):
    return JsAnalyser(host_for(tmp_path))


@pytest.fixture
def index_of(write, analyser):
    def index_of(files):
        write(files)
        return analyser.index()

    return index_of


@pytest.fixture
def loads(monkeypatch):
    """The names of the modules that are loaded, in order."""
    names, load = [], loader.Loader.load

    def spy(self, file, *args, **options):
        names.append(file.name)
        return load(self, file, *args, **options)

    monkeypatch.setattr(loader.Loader, "load", spy)
    return names


def public(index):
    assert len({function.id for function in index.functions}) == len(index.functions)
    return {function.name: function for function in index.public}


def names(index):
    return sorted(function.name for function in index.public)


def skipped(index):
    return {each.file: (each.line, each.reason) for each in index.skipped}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_case_lists_its_functions_once(case, case_project, host_for):
    project = case_project(case.name)
    for manifest in project.glob("packages/*/package.json"):
        link = project / "node_modules" / json.loads(manifest.read_text())["name"]
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(manifest.parent)
    index = JsAnalyser(host_for(project)).index()
    for name in json.loads((case / "case.json").read_text())["functions"]:
        assert names(index).count(name) == 1, name
    for function in index.public:
        lines = (project / function.file).read_text(encoding="utf-8-sig").splitlines()
        assert function.source in "\n".join(lines[function.line - 1 : function.end_line])


def test_commonjs_export_forms(case_project, host_for):
    found = public(JsAnalyser(host_for(case_project("cjs-export-forms"))).index())
    assert sorted(found) == ["makePadder", "slug", "text.initials", "text.wordCount", "toFeet", "toMetres", "truncate"]
    assert (found["slug"].file, found["slug"].access) == ("lib/utils.js", Export("index.js", ("slug",)))
    assert found["text.initials"].access.path == ("text", "initials")
    assert "'...'" in found["truncate"].source
    assert found["toFeet"].params[0].name == "length"
    assert found["slug"].needs[0].startswith("function squeeze")


def test_a_default_that_the_barrel_does_not_forward(case_project, host_for):
    found = public(JsAnalyser(host_for(case_project("esm-renames-reexports"))).index())
    assert found["spread"].access == Export("range.js", ("default",))
    assert found["average"].access == Export("index.js", ("average",))


def test_only_source_files_are_indexed(index_of, tmp_path, write):
    others = ["test/a.js", "a.test.js", "lib/__tests__/a.js", "examples/a.js", "docs/a.js", "benchmarks/a.js"]
    others += ["jest.config.js", ".eslintrc.js", "Gruntfile.js", "node_modules/a/index.js", "a.min.js", "dist/a.js"]
    write(dict.fromkeys([*others, "generated/a.js", "lib/local.js", "lib/kept.js", "lib/examples/used.js"], ONE))
    (tmp_path / "copy.js").symlink_to(tmp_path / "index.js")
    index = index_of({
        "index.js": "require('./lib/examples/used');",
        ".gitignore": "generated/\n\\\n",
        "lib/.gitignore": "*.js\n!kept.js\n!used.js",
        "browser.js": "({1:[function(require,module,exports){\n" + "one();\n" * 400 + "},{}]})",
        "packed.js": "function a(){};" * 400,
    })  # fmt: skip
    assert list(index.by_path) == ["index.js", "lib/examples/used.js", "lib/kept.js"]
    assert skipped(index) == {"browser.js": (0, "is a bundle, not source"), "packed.js": (0, "is minified, not source")}


def test_built_output_is_source_only_where_there_is_no_other(index_of):
    files = {"package.json": {"name": "p", "main": "dist"}, ".gitignore": "dist", "src/index.coffee": ""}
    index = index_of(files | {"dist/index.js": "module.exports = require('./one');", "dist/one.js": ONE})
    assert public(index)["one"].file == "dist/one.js"
    index = index_of({"src/index.js": ONE})
    assert (list(index.by_path), index.entries) == (["src/index.js"], (("p", "src/index.js"),))


@pytest.mark.parametrize(("first", "second"), [("dist/cjs/{}.js", "dist/esm/{}.js"), ("dist/{}.js", "dist/{}.mjs")])
def test_a_second_build_of_the_same_code_is_left_out(index_of, first, second):
    exported = {"require": "./" + first.format("index"), "import": "./" + second.format("index")}
    files = {build.format(name): ONE for build in (first, second) for name in ("index", "part")}
    index = index_of(files | {"package.json": {"exports": exported}})
    assert list(index.by_path) == [first.format("index"), first.format("part")]


def test_exports_patterns_and_private_imports(index_of):
    manifest = {"name": "p", "type": "module", "imports": {"#helper": "./helper.js"}}
    manifest["exports"] = {"./*": "./parts/*.js", ".": {"types": "./main.d.ts", "default": "./main.js"}, "./no": None}
    index = index_of({
        "package.json": manifest,
        "main.js": "import { help } from '#helper'; export const run = () => help();",
        "helper.js": "export function help() {}",
        "parts/left-pad.js": "export default (text) => text;",
    })  # fmt: skip
    assert index.entries == (("p", "main.js"), ("p/left-pad", "parts/left-pad.js"))
    assert names(index) == ["help", "leftPad", "run"]
    assert public(index)["run"].calls[0].callee == "helper.js:help"


def test_classes_old_and_new(index_of):
    index = index_of({"index.js": """
        function Old(size) { this.size = size; }
        Old.prototype.grow = function (by) { return this.check(by); };
        Old.prototype.check = function (by) {};
        Old.prototype._secret = function () {};
        Old.of = function () {};
        class Base {
          constructor(label) { label.trim(); }
          describe() {}
        }
        class Modern extends Base {
          get size() { throw new Error('only on instances'); }
          #hidden() {}
          static make() {}
          make() {}
        }
        class Cursor { next() {} }
        module.exports = { Old, Modern, open: () => new Cursor(), get lazy() { return require('./lazy'); } };
    """, "lazy.js": "module.exports = function lazy() {};"})  # fmt: skip
    found = public(index)
    assert {name: function.kind for name, function in found.items()} == {
        "Old": "constructor", "Old.grow": "method", "Old.check": "method", "Old.of": "function",
        "Modern": "constructor", "Modern.describe": "method", "Modern.size": "getter", "Modern.make": "function",
        "Modern.prototype.make": "method", "open": "function", "lazy": "function",
    }  # fmt: skip
    assert (found["Modern.describe"].owner, found["Modern.describe"].member) == (found["Modern"].id, "describe")
    assert found["Old.grow"].calls[0].callee == found["Old.check"].id
    assert [param.name for param in found["Modern"].params] == ["label"]
    assert found["lazy"].access == Export("index.js", ("lazy",))
    assert not index.by_id["index.js:Cursor.next"].public


def test_wrapped_functions_keep_their_parameters(index_of):
    index = index_of({
        "node_modules/once/index.js": "module.exports = (f) => (...all) => f(...all);",
        "save.js": "module.exports = function save(file, data) {};",
        "index.js": """
            const { promisify } = require('util'), once = require('once');
            const logged = (f) => function () { return f.apply(this, arguments); };
            function _read(file, callback) {}
            exports.read = promisify(_read);
            exports.save = once(require('./save'));
            exports.count = logged(function (items) {});
            exports.once = once;
            exports.join = require('path').join;
        """,
    })  # fmt: skip
    shown = {name: [param.name for param in function.params] for name, function in public(index).items()}
    assert shown == {"read": ["file"], "save": ["file", "data"], "count": ["items"]}
    assert len(index.public) == 3
    assert (public(index)["read"].style, public(index)["read"].source) == (
        "promise",
        "function _read(file, callback) {}",
    )


def test_an_alias_is_listed_under_the_documented_name(index_of):
    index = index_of({"index.js": "exports.rm = exports.remove = () => {};", "README.md": "Call `remove`."})
    assert names(index) == ["remove"]


def test_functions_on_one_line_are_told_apart_after_wide_characters(index_of):
    index = index_of(
        {"index.js": "\ufeff/* 🍮🍮🍮🍮🍮🍮🍮🍮éééééééé */exports.a=x=>1;exports.b=y=>2;exports.c=async z=>3"}
    )
    assert {name: function.params[0].name for name, function in public(index).items()} == {"a": "x", "b": "y", "c": "z"}


def test_modules_that_do_not_load_are_named_and_the_rest_goes_on(index_of, monkeypatch):
    monkeypatch.setattr(loader, "LOAD_SECONDS", 4.0)
    index = index_of({
        "exits.js": f"{ONE}\nprocess.exit(3);",
        "throws.js": f"{ONE}\n\nthrow new RangeError('no');",
        "imports.js": "\nrequire('./throws');",
        "spins.js": "for (;;);",
        "waits.mjs": "await new Promise(() => {});",
        "broken.mjs": "export const a = 1;\nexport function (( {",
        "missing.mjs": "\nimport 'absent';",
        "writes.js": "try { require('fs').writeFileSync(__dirname + '/out.txt', ''); } catch {}",
        "deep.js": "x = " + "[" * 3000 + "]" * 3000,
        "huge.js": "// padding\n" * 200_000,
        "works.js": "exports.two = () => 2;",
    })  # fmt: skip
    found = skipped(index)
    assert found.pop("exits.js") == (2, "exits the process while loading, with status 3")
    assert found.pop("throws.js") == (3, "throws while loading: RangeError: no")
    assert found.pop("imports.js") == (2, "imports throws.js, which at line 3 throws while loading: RangeError: no")
    assert found.pop("missing.mjs") == (2, "needs 'absent', which is not installed")
    assert found.pop("deep.js") == (1, "nests more than 400 levels deep")
    assert found["broken.mjs"][0] == 2
    assert {file: reason.partition(":")[0] for file, (_, reason) in found.items()} == {
        "spins.js": "never finishes loading", "waits.mjs": "never finishes loading", "broken.mjs": "does not parse",
        "writes.js": "is unsafe to load", "huge.js": "is too large",
    }  # fmt: skip
    assert names(index) == ["two"]
    assert [file.path for file in index.files if file.loads] == ["works.js"]


def test_one_module_does_not_spoil_another(index_of):
    index = index_of({
        "a-global.js": "globalThis.shared = 1;",
        "b-needs-global.js": "exports.two = () => 2;\nshared += 1;",
        "c-plugin.js": "require('./core').plug = () => {};",
        "core.js": "exports.core = () => {};",
        "d-breaks.js": "Map.prototype.has = null; exports.three = () => 3;",
        "e-passes-on.js": "module.exports = require('./core');",
        "f-last.js": ONE,
    })  # fmt: skip
    assert names(index) == ["core", "one"]
    assert sorted(skipped(index)) == ["b-needs-global.js", "d-breaks.js"]


def test_scripts_are_not_loaded_and_timers_are_noticed(index_of, loads):
    index = index_of({
        "package.json": {"bin": "cli.js"},
        "cli.js": ONE,
        "timer.js": "setInterval(() => {}, 1000);",
        "user.js": "require('./timer');",
        "brief.js": "setTimeout(() => {}, 100);",
        "quiet.js": "setInterval(() => {}, 1000).unref();",
    })  # fmt: skip
    assert "cli.js" not in loads and not index.public
    assert [file.path for file in index.files if file.stays_open] == ["timer.js", "user.js"]


def test_only_what_an_edit_can_affect_is_loaded_again(index_of, analyser, loads):
    first = index_of({
        "index.js": "module.exports = require('./a');"
        "require('./names')().forEach((n) => { module.exports[n] = () => n; });",
        "a.js": ONE,
        "names.js": "module.exports = () => ['x', 'y'];",
    })  # fmt: skip
    loads.clear()
    assert analyser.index() == first and loads == []
    moved = index_of({"a.js": "\n\nexports.one = () => 11;"})
    assert loads == ["a.js"]
    assert (public(moved)["one"].id, public(moved)["one"].line) == (public(first)["one"].id, 3)
    assert public(index_of({"a.js": "exports.two = () => 2;"}))["two"].access.module == "index.js"
    assert {"x", "z"} <= set(names(index_of({"names.js": "module.exports = () => ['x', 'z'];"})))


def test_an_error_inside_a_function_reaches_the_importers(index_of):
    index_of({"index.js": "require('./a');", "a.js": "exports.one = () => { let a; };"})
    assert sorted(skipped(index_of({"a.js": "exports.one = () => { let a; let a; };"}))) == ["a.js", "index.js"]
    assert not index_of({"a.js": "exports.one = () => { let b; };"}).skipped


def test_changed_names_edited_added_and_removed_sources(index_of, analyser, write, tmp_path):
    index = index_of({"a.js": ONE, "b.js": ONE, "c.js": ONE, "packed.js": "function a(){};" * 400})
    assert analyser.changed(index) == []
    write({"a.js": ONE + " ", "c.js": ONE, "d.js": ONE, "test/a.js": ONE})
    (tmp_path / "b.js").unlink()
    assert analyser.changed(index) == ["a.js", "b.js", "d.js"]


def test_examples_tests_and_declarations(index_of, analyser, tmp_path):
    index = index_of({
        "index.js": "exports.pad = (text, options) => text;",
        "index.d.ts": "interface Options {\n side?: 'left' | 'right'\n}\n/** Pads. */\n"
        "export function pad(text: string, options?: Options): string;",
        "README.md": "# Use\n\n```sh\nnpm install\n```\n\n## `pad`\n\n```js\npad('a'); // => ' a'\n```\n"
        "\n    pad('b');\n",
        "test/pad.js": "describe('pad', () => {\n  it('pads', () => {\n    pad('a');\n  });\n"
        "  it.skip('no', () => {});\n});",
    })  # fmt: skip
    examples = [(each.title, each.line, each.code) for each in index.examples]
    assert examples == [("pad", 10, "pad('a'); // => ' a'"), ("pad", 13, "pad('b');")]
    assert [(each.title, each.line, each.code) for each in index.tests] == [
        ("pads", 2, "it('pads', () => {\n  pad('a');\n});")
    ]
    assert analyser.tests_in(tmp_path / "test/pad.js") == list(index.tests)
    pad = public(index)["pad"]
    assert (pad.doc, pad.return_types, pad.params[0].declared, pad.params[1].optional) == (
        "Pads.",
        ("string",),
        "string",
        True,
    )
    assert [clue.constants for clue in pad.params[1].clues if clue.path == ("side",)] == [("left", "right")]


def test_calls_and_clues_cross_files(index_of):
    index = index_of({
        "text.js": "exports.shout = (a) => a.toUpperCase(); exports.read = () => '';",
        "index.js": """
            const { shout } = require('./text'), text = require('./text');
            exports.run = (b) => [shout(b), shout(text.read())];
            exports.colour = (c) => { const Hash = require('hash'); return new Hash().hex(c, 2); };
        """,
    })  # fmt: skip
    run, colour = public(index)["run"], public(index)["colour"]
    assert [call.callee for call in run.calls] == ["text.js:shout", "text.js:shout", "text.js:read"]
    assert (run.calls[0].args[0].parameter, run.calls[1].args[0].result_of) == ("b", "text.js:read")
    assert [(clue.kind, clue.type) for clue in run.params[0].clues] == [("passed", "string")]
    assert {(call.library, call.member) for call in colour.calls} == {("hash", "hash"), ("hash", "hash.hex")}
    assert (index.by_path["index.js"].libraries, index.by_path["index.js"].imports) == (("hash",), ("text.js",))


def test_bad_input(index_of, analyser, host_for, tmp_path):
    assert analyser.index().files == ()
    assert "not a valid package.json" in skipped(index_of({"package.json": "{", "a.js": ONE}))["package.json"][1]
    with pytest.raises(Cancelled):
        analyser.index(lambda: True)
    with pytest.raises(JstcError, match="does not exist"):
        JsAnalyser(host_for(tmp_path / "absent")).index()
    with pytest.raises(JstcError, match="Cannot read"):
        analyser.tests_in(tmp_path / "absent.js")
