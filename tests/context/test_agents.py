from dataclasses import replace

import pytest

from jstc_tui.context import Agents, Graph, choose
from jstc_tui.context.library import LibraryAgent
from jstc_tui.context.retrieval import in_words
from jstc_tui.domain.code import CallSite, Example, Function, Index, SourceFile
from jstc_tui.domain.errors import Cancelled, JstcError
from jstc_tui.domain.text import words
from jstc_tui.generation.prompts import Prompts, prompt_text
from tests.context.study import ScriptedModel, study

FILES = {
    "colour.js": """
const ColorHash = require('color-hash').default;
const hasher = new ColorHash();
exports.colourOf = function (name) { return hasher.hex(name); };
""",
    "extras.js": """
exports.viaBroken = (text) => require('broken').run(text);
const semver = require('semver');
exports.isNewer = (version, other) => semver.gt(version, other);
const bare = require('bare');
exports.viaBare = (text) => bare.squash(text);
""",
    "node_modules/broken/package.json": '{"name": "broken", "version": "1.0.0"}',
    "node_modules/broken/index.js": "throw new Error('needs a GPU');",
    "node_modules/bare/package.json": '{"name": "bare", "version": "1.0.0"}',
    "node_modules/bare/index.js": "exports.squash = function (s) { return s.replace(/ +/g, ' '); };",
    "index.js": """
function normalizePort(val) {
  const port = parseInt(val, 10);
  if (isNaN(port)) return val;
  if (port >= 0) return port;
  return false;
}
function listen() { return normalizePort('8080'); }
function shout(x) { return louder(x); }
function louder(y) { return loudest(y); }
function loudest(z) { return z.toUpperCase(); }
function connect(settings) {
  if (settings.mode === 'fast' || settings.mode === 'safe') return settings.retries * 2;
}
function keep(thing) { return [thing]; }
function keepThree() { return keep(3); }
async function measure(x) { return x; }
function measureSync(x) { return x.toFixed(1); }
function mystery(zork) { return [zork].map((entry) => entry.toFixed(1)); }
class Meter {
  constructor(unit) { this.unit = unit; }
  label() { return this.unit; }
}
module.exports = { normalizePort, listen, shout, connect, keep, keepThree, measure, measureSync, mystery, Meter };
""",
    "README.md": """# demo

```js
const { shout } = require('demo');
// shout(text)
const word = 'hey'; // any
shout(word); // => 'HEY'
```
""",
    "test/own.test.js": """
const assert = require('assert');
const { keep, shout } = require('..');
it('wraps a value', () => { assert.deepEqual(keep(1), [1]); });
it('is loud', () => { assert.equal(shout('a'), 'A'); });
""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory, home):
    with study(tmp_path_factory.mktemp("agents"), home, FILES, ("color-hash", "semver", "broken", "bare")) as opened:
        yield opened


def facts(project, name, kind, **options):
    return [fact for fact in project.agents(**options).facts(project[name]) if fact.kind == kind]


def test_the_prompt_says_that_hex_is_an_instance_method(project):
    function, prompts = project["colourOf"], Prompts(project.index, project.reader)
    used = [use.fact for use in choose(project.agents().facts(function), prompts.room(function)) if use.used]
    [fact] = [fact for fact in used if fact.agent == "library" and fact.text.startswith("hex(")]
    assert "is an instance method" in fact.text
    assert "color-hash" in fact.evidence.file
    assert fact.text in prompt_text(prompts.call(function, used))


def test_plain_words_find_a_signature_that_shares_none_of_them(project):
    analyser, query = project.language.analyser, "tidy up messy text"
    library = analyser.library("semver", "index.js")
    hits = LibraryAgent(project.index, project.graph, analyser, project.vectors).retrieve(library, query, 5)
    [clean] = [signature for signature, _ in hits if signature.name == "clean"]
    assert len(library.signatures) > 30
    assert not set(words(query)) & set(words(in_words(clean.name, clean.params, clean.doc)))


def test_signatures_that_are_not_called_are_retrieved_with_scores(project):
    found = {fact.text.partition("(")[0]: fact for fact in facts(project, "isNewer", "signature")}
    called = found.pop("gt")
    assert len(found) == 3
    assert all(fact.score > 0 and fact.confidence < called.confidence for fact in found.values())


def test_a_library_that_does_not_load_is_skipped_with_its_reason(project):
    [fact] = facts(project, "viaBroken", "skipped")
    assert "needs a GPU" in fact.text


@pytest.mark.parametrize(
    ("name", "types", "evidence"),
    [
        ("normalizePort", {"string", "number"}, ""),
        ("shout", {"string"}, "toUpperCase"),
        ("keep", {"number"}, "keep(3)"),
        ("measure", {"number"}, "twin measureSync"),
        ("connect", {"object"}, "settings"),
    ],
)
def test_types_come_from_the_body_its_callees_its_callers_and_its_twin(project, name, types, evidence):
    [fact] = project.agents().types(project[name])
    assert set(fact.types) == types
    assert evidence in fact.evidence.note
    assert 0 < fact.confidence <= 1


def test_an_options_object_shows_its_members_and_their_values(project):
    [fact] = facts(project, "connect", "shape")
    assert 'mode ("fast", "safe")' in fact.text
    assert "retries (number)" in fact.text


def test_structure_gives_call_sites_twins_receivers_and_routes(project):
    assert "normalizePort('8080')" in facts(project, "normalizePort", "call site")[0].text
    assert "measureSync(x) is its synchronous twin" in facts(project, "measure", "twin")[0].text
    assert "Meter(unit)" in facts(project, "Meter.label", "receiver")[0].text
    assert "shout -> louder -> loudest" in facts(project, "loudest", "receiver")[0].text


def test_a_file_summary_has_entities_and_relationships_with_evidence(project):
    assert facts(project, "colourOf", "summary")[0].text.startswith("colour.js defines colourOf(name) (function)")
    [relationship] = facts(project, "shout", "relationship")
    assert (relationship.text, relationship.evidence.line) == ("shout calls louder.", 9)


def test_retrieval_walks_several_hops(project):
    [fact] = [fact for fact in facts(project, "shout", "related") if "loudest" in fact.text]
    assert fact.evidence.note == "shout > callees: louder > callees: loudest"
    assert fact.score > 0


def test_examples_come_from_the_readme_and_style_from_tests_or_templates(project):
    [example] = facts(project, "shout", "example")
    assert example.text == "shout('hey'); // => 'HEY'"
    assert example.evidence.file == "README.md"
    assert "is loud" in facts(project, "shout", "style")[0].text
    template = Example("it('should work', () => {});", "house-style.js", 1)
    assert [fact.text for fact in facts(project, "shout", "style", templates=[template])] == [template.code]


def test_every_fact_has_evidence_and_a_cost(project):
    found = [fact for function in project.index.public for fact in project.agents().facts(function)]
    assert {fact.agent for fact in found} == {"library", "structural", "semantic", "examples"}
    assert [fact for fact in found if not (fact.evidence.file and fact.tokens > 0)] == []


def test_agents_can_be_switched_off_or_stopped(project):
    found = project.agents().facts(project["colourOf"], without=("library", "structural", "examples"))
    assert {fact.agent for fact in found} == {"semantic"}
    with pytest.raises(Cancelled):
        project.agents().facts(project["colourOf"], stop=lambda: True)


def test_runs_give_facts_and_refute_a_wrong_claim_of_the_model(project):
    agents, function = project.agents(), project["mystery"]
    model = ScriptedModel({"zork:": " string, the text to show"})
    [claim] = agents.additions(function, model)
    assert (claim.types, claim.by_model) == (("string",), True)

    failures = project.run("mystery", "mystery('a')", "mystery('b')")
    assert agents.checked(function, [claim], failures) == [claim]  # nothing has worked yet, so nothing is proved
    runs = failures + project.run("mystery", "mystery(2)")
    [refuted] = agents.checked(function, [claim], runs)
    assert (refuted.id, refuted.refuted) == (claim.id, True)
    assert [fact.text for fact in agents.probed(function, runs)] == [
        "`zork` worked as number, and failed as string.",
        "It returned array.",
    ]


def test_the_model_is_asked_only_about_gaps_and_only_once(project):
    model = ScriptedModel({"squash takes": " a string and returns it.", "extras.js is for": " small text tools."})
    agents = project.agents()
    added = agents.additions(project["viaBare"], model, without=["semantic"])
    assert [fact.text for fact in added] == [
        "squash takes a string and returns it.",
        "extras.js is for small text tools.",
    ]
    assert agents.additions(project["viaBare"], model, without=["semantic"]) == added
    assert agents.additions(project["normalizePort"], model, without=["structural"]) == []
    assert len(model.requests) == 2


def test_the_real_model_sums_up_a_file(project, model):
    [fact] = project.agents().additions(project["colourOf"], model, without=["library", "semantic"])
    assert fact.text.startswith("colour.js is for ")
    assert model.name in fact.evidence.note


def test_a_correction_needs_a_real_parameter_and_a_type(project):
    agents = project.agents()
    assert agents.user_type(project["keep"], "thing", "String or Meter").types == ("string", "Meter")
    with pytest.raises(JstcError, match="It has: thing"):
        agents.user_type(project["keep"], "other", "string")
    with pytest.raises(JstcError, match="Give a type"):
        agents.user_type(project["keep"], "thing", " | ")


def test_one_function_of_a_large_project_embeds_few_texts(project):
    embedded = []

    class Counting:
        def index(self, texts):
            embedded.extend(texts)
            return project.vectors.index(texts)

    base = Function("", "", "", 1, 1, "function () {}", public=True)
    functions = tuple(
        replace(base, id=f"f{n}", name=f"checkRule{n}", file=f"{n % 400}.js", calls=(CallSite(1, "f()", f"f{n // 2}"),))
        for n in range(5000)
    )
    files = tuple(SourceFile(f"{n}.js", "", "javascript") for n in range(400))
    tests = tuple(Example(f"it('works {n}', () => {{}})", "test.js", n) for n in range(2000))
    index = Index("large", files, functions, tests=tests)
    agents = Agents(index, Graph(index), None, project.reader, Counting())
    assert {"related", "style"} <= {fact.kind for fact in agents.facts(functions[77])}
    assert len(embedded) < 40
