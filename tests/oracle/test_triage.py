"""Planted bugs and innocent look-alikes, read by the real reader and run by real Node."""

from dataclasses import replace

import pytest

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Example
from jstc_tui.domain.errors import ModelError
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.model import Reply
from jstc_tui.generation.scenarios import examples
from jstc_tui.generation.search import Search
from jstc_tui.languages.javascript import JavaScript
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.tools import find_node, node_tools
from jstc_tui.oracle.relations import relation_case
from jstc_tui.oracle.suspects import Triage, alarming, report, vote
from jstc_tui.sandbox import Sandbox
from jstc_tui.store import DiskCache

SOURCE = """
const fs = require('fs');
const lines = (text) => text.split('\\n').filter(Boolean);
let tickets = 0;
class Point { constructor(x, y) { this.x = x; this.y = y; } }
module.exports = {
  pages(items, size) { return Math.floor(items / size); },
  third(n) { return n / 3; },
  point(x, y) { return new Point(x, y); },
  today() { return new Date().getFullYear(); },
  repeat(text, count) { return text.repeat(count); },
  strict(n) { if (n > 5) throw new RangeError('too large'); return n; },

  async list(file) { return lines(await fs.promises.readFile(file, 'utf8')).filter((l) => l[0] !== '#'); },
  listSync(file) { return lines(fs.readFileSync(file, 'utf8')); },
  size(file, callback) { fs.stat(file, (error, stats) => callback(error, stats && stats.size)); },
  sizeSync(file) { return fs.statSync(file).size; },
  async write(file, text) { await fs.promises.writeFile(file, text + '\\n'); },
  writeSync(file, text) { fs.writeFileSync(file, text); },
  async save(file, text) { await fs.promises.writeFile(file, text); return file; },
  saveSync(file, text) { fs.writeFileSync(file, text); },
  async open(n) { if (n < 0) throw new Error('no'); return { n }; },
  openSync(n) { if (n < 0) throw new Error('never'); return n; },
  async ticket() { return ++tickets; },
  ticketSync() { return ++tickets; },

  escape(text) { return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;'); },
  unescape(text) { return text.replaceAll('&lt;', '<'); },
  parse(text) { return text.trim().toLowerCase().split(','); },
  format(words) { return words.join(','); },

  /** @param {number} n
   *  @returns {string} */
  sign(n) { if (n > 0) return '+'; if (n < 0) return '-'; },
  /** @param {number} n */
  steps(n) { let count = 0; while (n !== 0) { n -= 2; count += 1; } return count; },
  /** @param {string} text */
  title(text) { return text ? text[0].toUpperCase() : fallbak; },
  /** @param {number} n
   *  @param {Function} callback */
  half(n, callback) { setImmediate(() => { if (n % 2) callback(new Error('odd')); callback(null, n / 2); }); },
};
"""

RULED = """
class Log {
  #lines = [];
  /** @param {string} line */
  add(line) { this.#lines.push(line); }
  size() { return this.#lines.length; }
  clone() { const log = new Log(); log.#lines = this.#lines; return log; }
  copy() { const log = new Log(); log.#lines = [...this.#lines]; return log; }
}
const DEFAULTS = { retries: 1 };
const CODES = { red: [1] };
let serial = 0;
/** @example
 * boxes(25, 10) // => 3
 * boxes(0, 10) // => 0 */
function boxes(items, size) {
  if (size < 1) throw new RangeError('too small');
  if (items === 0) return 0;
  return Math.floor(items / size);
}
module.exports = {
  Log, boxes,
  postage(items) { return 5 * boxes(items, 10); },
  /** @example
   * const parts = address('ada@example.com');
   * console.log(parts.user); // ada
   * console.log(parts.host); // example.com */
  address(text) { return { user: text.split('@')[0], host: text.slice(text.indexOf('@')), size: text.length }; },

  /** Returns a deep copy. */
  deepCopy(value) { return { ...value }; },
  /** Returns a new list. */
  ordered(values) { return values.sort(); },
  /** Returns a new list. */
  arranged(values) { return [...values].sort(); },
  put(object, path, value) { const [a, b] = path.split('.'); (object[a] ??= {})[b] = value; },
  sum(values) { total = 0; for (const value of values) total += value; return total; },
  withDefaults(options) { return Object.assign(DEFAULTS, options); },
  makeId(prefix) { return prefix + ++serial; },
  compareAges(a, b) { return a > b ? 1 : -1; },
  compareSizes(a, b) { return a - b; },
  normalizePath(path) { return path.replace('//', '/'); },
  normalizeName(name) { return name.trim().toLowerCase(); },
  /** Case-insensitive. */
  isYes(answer) { return answer.trim() === 'yes'; },
  /** The mean, or 0 if there are none.
   * @param {number[]} values */
  mean(values) { return values.reduce((a, b) => a + b, 0) / values.length; },
  /** @param {number} size
   * @throws {RangeError} if size is negative */
  pad(size) { return ''.padEnd(size); },
  /** @param {string} text */
  capital(text) { return text[0].toUpperCase(); },
  /** @param {string} text must not be empty */
  initial(text) { return text[0].toUpperCase(); },
  /** @param {string} name */
  code(name) { return CODES[name][0]; },
  /** @param {number[]} point */
  latitude(point) { return point[1].toFixed(1); },
};
"""


class Project:
    def __init__(self, language):
        self.index = language.analyser.index()
        self.runner, self.reader = language.runner, language.reader(self.index)
        self.runner.prepare(self.index)
        self.triage = Triage(self.index, self.runner, self.examples, self.calls)
        self.functions = {function.name: function for function in self.index.public}

    def examples(self, function):
        return [one.case for one in examples(function, self.index, self.reader)]

    def calls(self, function):
        return Search(self.index, self.runner, 1).simple(function)

    def audited(self, name, code):
        case = self.case(code)
        return list(self.triage.audit(self.functions[name], case, self.runner.observe(case)))

    def case(self, code):
        return self.reader.read(code, None)[0].case

    def examine(self, name, case, origin, scenario=None):
        return self.triage.examine(self.functions[name], case, self.runner.observe(case), origin, scenario)

    def documented(self, code):
        case = self.reader.read_example(Example(code, "README.md", 1), None)[0].case
        assert case.checks
        return self.examine(code.partition("(")[0], case, "documented")

    def searched(self, code):
        return self.examine(code.partition("(")[0], self.case(code), "search")

    def related(self, kind, code, other):
        name = code.partition("(")[0]
        scenario = Scenario("", self.functions[name].id, kind, "", related=self.functions[other].id)
        return self.examine(name, relation_case(scenario, self.case(code), self.index), "relation", scenario)

    def pins(self, code, suspect):
        return self.triage.pins(self.case(code), [suspect])


@pytest.fixture(scope="module")
def project(home, tmp_path_factory):
    folder, cache, scratch = (tmp_path_factory.mktemp(name) for name in ("planted", "cache", "scratch"))
    (folder / "index.js").write_text(SOURCE)
    (folder / "ruled.js").write_text(RULED)
    tools = node_tools(home.tools, offline=True)
    language = JavaScript(Host(folder, find_node(), tools, Sandbox.detect(), DiskCache(cache), scratch))
    yield Project(language)
    language.close()


def test_a_failing_example_is_hard_evidence_and_no_other_input_pins_it(project):
    suspect = project.documented("pages(25, 10) // => 3")
    assert (suspect.kind, suspect.hard) == ("example", True)
    assert suspect.reason == "The documentation says that pages gives 3, but it gives 2."
    assert project.pins("const count = pages(25, 10, 'extra')", suspect)
    assert project.pins("assert.ok(pages(25, 10) < 3)", suspect)
    assert project.pins("pages(35, 10)", suspect) and not project.pins("third(25)", suspect)
    assert not project.pins("pages(25, 10)", replace(suspect, verdict="intended"))


@pytest.mark.parametrize(
    "code",
    ["point(1, 2) // => { x: 2 }", "third(1) // => 0.35", "strict(9) // => 9", "strict(1) // throws RangeError"],
)
def test_other_contradictions_of_the_documentation_are_hard_too(project, code):
    assert project.documented(code).hard


@pytest.mark.parametrize(
    "code",
    [
        "pages(20, 10) // => 2",
        "third(1) // => 0.33",
        "third(2) // => 0.666",
        "point(1, 2) // => { x: 1 }",
        "today() // => 1999",
        "repeat('ab', 9) // => 'abab...'",
        "repeat('1', 2) // => 11",
    ],
)
def test_illustrative_output_raises_nothing(project, code):
    assert project.documented(code) is None


def test_twins_that_disagree_are_minimised_and_every_such_input_is_kept_from_tests(project):
    suspect = project.related("twin", "listSync(tempFile('a', 'one\\n# note\\ntwo\\n'))", "list")
    assert (suspect.kind, suspect.hard) == ("twins", True)
    assert suspect.case.calls[0].args[0].args[1].value == "# "
    assert project.pins("listSync(tempFile('b', 'x\\n#y'))", suspect)
    assert project.pins("list(tempFile('b', '#'))", suspect)
    assert not project.pins("listSync(tempFile('b', 'x\\ny'))", suspect)
    assert project.related("twin", "list(tempFile('c', '#other'))", "listSync").id == suspect.id


def test_twins_are_also_tried_on_a_constant_that_only_one_of_them_has(project):
    assert "#one" in project.related("twin", "listSync(tempFile('a', 'one'))", "list").reason


def test_twins_that_write_different_files_disagree(project):
    assert "writes" in project.related("twin", "writeSync(tempPath('a'), 'x')", "write").reason


@pytest.mark.parametrize(
    ("code", "twin"),
    [
        ("sizeSync(tempFile('a', 'abc'))", "size"),
        ("size(tempFile('a', 'abc'), spy())", "sizeSync"),
        ("size(tempPath('missing'), spy())", "sizeSync"),
        ("saveSync(tempPath('a'), 'x')", "save"),
        ("openSync(1)", "open"),
        ("openSync(-1)", "open"),
        ("ticketSync()", "ticket"),
    ],
)
def test_twins_that_agree_or_differ_by_design_raise_no_alarm(project, code, twin):
    suspect = project.related("twin", code, twin)
    assert suspect is None or not alarming(suspect)


def test_a_round_trip_that_drifts_is_a_bug_and_one_that_normalises_is_not(project):
    suspect = project.related("round trip", "escape('a & b')", "unescape")
    assert (suspect.kind, suspect.hard) == ("round trip", True)
    assert project.pins("escape('&&')", suspect) and not project.pins("escape('<')", suspect)
    assert project.related("round trip", "parse(' A,b')", "format") is None


@pytest.mark.parametrize(
    ("valid", "wild", "kind"),
    [
        ("sign(0)", "sign('x')", "type"),
        ("steps(3)", "steps('x')", "hang"),
        ("title('')", "title(null)", "crash"),
        ("half(3, spy())", "half('3', spy())", "double callback"),
    ],
)
def test_misbehaviour_counts_only_on_input_of_the_declared_types(project, valid, wild, kind):
    suspect = project.searched(valid)
    assert (suspect.kind, alarming(suspect)) == (kind, True)
    assert project.searched(wild) is None


def test_a_double_callback_is_kept_from_tests_on_any_input(project):
    suspect = project.searched("half(3, spy())")
    assert project.pins("half(5, spy())", suspect) and not project.pins("half(4, spy())", suspect)


@pytest.mark.parametrize(
    ("name", "code", "kind"),
    [
        ("Log.clone", "new Log().clone()", "copy"),
        ("deepCopy", "deepCopy({ size: 1 })", "copy"),
        ("ordered", "ordered([1])", "argument"),
        ("put", "put({}, 'a.b', 1)", "global"),
        ("sum", "sum([1, 2])", "global"),
        ("withDefaults", "withDefaults({ retries: 5 })", "repeat"),
        ("compareAges", "compareAges(1, 2)", "order"),
        ("normalizePath", "normalizePath('a/b')", "normal form"),
        ("isYes", "isYes('no')", "letter case"),
        ("mean", "mean([1, 2])", "edge case"),
        ("pad", "pad(2)", "error"),
        ("capital", "capital('ada')", "accident"),
    ],
)
def test_a_broken_rule_is_found_from_a_call_that_works_and_its_reproduction_fails(project, name, code, kind):
    (suspect,) = project.audited(name, code)
    assert (suspect.kind, alarming(suspect), project.triage.stands(suspect)) == (kind, True, True)
    assert " Rule: " in suspect.reason and len(suspect.case.statements) <= 4
    assert project.runner.observe(suspect.case).status != "ok"
    assert project.triage.pins(Case(suspect.case.statements), [suspect])


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Log.copy", "new Log().copy()"),
        ("Log.add", "new Log().add('one')"),
        ("arranged", "arranged([2, 1])"),
        ("makeId", "makeId('order')"),
        ("compareSizes", "compareSizes(1, 2)"),
        ("normalizeName", "normalizeName('Ada')"),
        ("initial", "initial('ada')"),
        ("code", "code('red')"),
        ("latitude", "latitude([1, 2])"),
    ],
)
def test_correct_look_alikes_break_no_rule(project, name, code):
    assert not any(map(alarming, project.audited(name, code)))


def test_an_input_on_which_the_rule_holds_still_gets_a_test(project):
    project.triage = Triage(project.index, project.runner, project.examples, project.calls)
    (suspect,) = project.audited("ordered", "ordered([2, 1])")
    assert project.pins("ordered([9, 8, 7])", suspect) and not project.pins("ordered([1, 2])", suspect)


def test_a_wrong_example_blocks_its_way_through_the_code_for_any_caller_and_no_other_way(project):
    suspect = project.documented("boxes(25, 10) // => 3")
    assert project.pins("boxes(7, 2)", suspect) and project.pins("postage(15)", suspect)
    assert not any(project.pins(code, suspect) for code in ("boxes(1, 0)", "boxes(0, 5)", "postage(0)"))


def test_of_a_result_with_a_wrong_field_only_the_confirmed_fields_may_be_asserted(project):
    suspects = (
        project.examine("address", case, "documented") for case in project.examples(project.functions["address"])
    )
    (suspect,) = filter(None, suspects)
    case = project.case("assert.deepEqual(address('bo@b.org'), { user: 'bo', host: '@b.org', size: 8 })")
    assert [check.subject.path for check in project.triage.allowed(case, [suspect])] == [("user",)]
    assert project.triage.pins(case, [suspect]) and not project.pins("address('bo@b.org')", suspect)


class Judge:
    """Gives `answers` on the suspect. An able one gets the control questions right; the others always say yes."""

    def __init__(self, name, answers, able=True):
        self.name, self.answers, self.able = name, answers, able

    def complete(self, request, on_text=None, cancelled=None):
        if not self.answers:
            raise ModelError("unreachable")
        if "pages" in request.user:
            return Reply(tuple(self.answers[: request.samples]), 0, 0)
        is_bug = "larger(" in request.user or "count(" in request.user
        return Reply((" Yes" if is_bug or not self.able else " No",), 0, 0)


@pytest.fixture(scope="module")
def guess(project):
    return project.examine("pages", project.case("assert.equal(pages(7, 2), 4)"), "model test")


def test_a_models_expectation_alone_raises_no_alarm_and_blocks_no_test(project, guess):
    assert (guess.kind, alarming(guess), project.pins("pages(7, 2)", guess)) == ("expectation", False, False)


@pytest.mark.parametrize(
    ("judges", "labels", "alarm"),
    [
        ([Judge("m", ["Yes", "no.", "YES"])], ["m (sample 1)", "m (sample 2)", "m (sample 3)"], True),
        ([Judge("m", ["yes"] * 3, able=False)], ["m (sample 1)", "m (sample 2)", "m (sample 3)"], False),
        ([Judge("m", ["yes", "perhaps", "well"])], ["m (sample 1)"], False),
        ([Judge("a", ["yes"]), Judge("b", ["yes"]), Judge("c", [])], ["a", "b"], True),
        ([Judge("a", ["yes"]), Judge("b", ["no"])], ["a", "b"], False),
        ([], [], False),
    ],
)
def test_a_majority_of_able_judges_raises_the_alarm(project, guess, judges, labels, alarm):
    voted = vote(guess, project.functions["pages"], "pages(7, 2)", judges)
    assert ([judge for judge, _ in voted.votes], alarming(voted)) == (labels, alarm)


def test_no_vote_hides_hard_evidence(project):
    pages = project.functions["pages"]
    voted = vote(project.documented("pages(25, 10) // => 3"), pages, "pages(25, 10)", [Judge("m", ["no"] * 3)])
    assert alarming(voted) and len(voted.votes) == 3
    text = report(voted, pages, "pages(25, 10)", "js")
    assert voted.reason in text and "m (sample 1): no bug" in text and "```js\npages(25, 10)\n```" in text


def test_the_small_models_vote_for_its_own_wrong_guess_raises_no_alarm(project, model):
    wrong = project.examine("third", project.case("assert.equal(third(9), 27)"), "model test")
    assert not alarming(vote(wrong, project.functions["third"], "third(9)", [model]))
