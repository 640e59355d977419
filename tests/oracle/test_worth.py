"""What a maintainer would not merge is refused, and search goes on until it has something better."""

import pytest

from jstc_tui.domain.case import Call, Check, Export, Func, Lit, Raw, Ref
from jstc_tui.generation.search import Search
from jstc_tui.oracle import Keeper, prune
from jstc_tui.oracle.worth import ACCIDENT, BREACH, FILLER, HOLLOW, Worth
from tests.warm import call, case, value, warm_project

SOURCE = """\
/** @param {string} text @param {'upper'|'lower'} [style] */
exports.shout = (text, style) => (style === 'lower' ? `${text}`.toLowerCase() : `${text}!`);
/** @param {string} text */
exports.strict = function (text) {
  if (typeof text !== 'string') throw new TypeError('text must be a string');
  return text.length;
};
exports.describe = (user) => `${user.name} (${user.role})`;
exports.read = (text) => JSON.parse(text);
exports.scaler = (factor) => (n) => n * factor;
exports.pad = function (text, options = {}) {
  const width = options.width ?? 8;
  if (options.trace) Date.parse(text);
  return text.padStart(width);
};
exports.label = (text, options = {}) => (options.lower ? text.toLowerCase() : text) + (options.stop ? '.' : '');
exports.apply = (number, mapper) => mapper(number);
exports.lines = () => new (class extends require('node:stream').Transform {
  seen = 0;
  constructor() {
    super({ readableObjectMode: true });
  }
  _transform(chunk, encoding, done) {
    for (const line of String(chunk).split('\\n')) this.note(line);
    done();
  }
  note(line) {
    this.push({ number: ++this.seen, line });
  }
})();
exports.Font = class Font {
  constructor(family = 'serif', points = 12) {
    Object.assign(this, { family, points });
  }
  withPoints(points) {
    return new Font(this.family, points);
  }
  clone() {
    return new Font(this.family, this.points);
  }
};
exports.Form = class Form {
  #fields = { method: 'GET', action: '/', charset: 'utf8', target: 'top' };
  target(name) {
    this.#fields.target = name;
    return this;
  }
  build() {
    return new (class Built {
      constructor(fields) {
        Object.assign(this, fields);
      }
    })(this.#fields);
  }
};
class Meter {
  cost(units) {
    return units * 1.25;
  }
}
const rounded = (method) =>
  function (...args) {
    return Math.round(method.apply(this, args));
  };
Object.defineProperty(Meter.prototype, 'cost', { value: rounded(Meter.prototype.cost) });
exports.Meter = Meter;
exports.Tags = class Tags {
  #all = new Set();
  constructor(owner) {
    this.owner = owner;
  }
  getOwner() {
    return this.owner;
  }
  add(tag) {
    this.#all.add(tag);
  }
  has(tag) {
    return this.#all.has(tag);
  }
};
"""
TAGS = Call("tags", Export("index.js", ("Tags",)), (Lit("Ada"),), new=True)


def method(name, *args, result="result"):
    return call(Ref("tags", (name,)), *args, name=result)


@pytest.fixture(scope="module")
def project(home, tmp_path_factory):
    with warm_project(tmp_path_factory.mktemp("worth"), home, {"index.js": SOURCE}) as opened:
        yield opened


@pytest.fixture
def keep(project):
    keeper = Keeper(project.index, project.runner)
    return lambda name, *statements, origin="model call", done=frozenset(): keeper.keep(
        case(*statements), project.function(name).id, origin, done
    )


@pytest.mark.parametrize(
    ("name", "statements", "reason"),
    [
        ("shout", [call("shout", 2)], BREACH),
        ("shout", [call("shout", "hi", "loud")], BREACH),
        ("shout", [call("shout", "hi", "upper", True)], BREACH),
        ("shout", [call("shout", Raw("NaN", "number"))], BREACH),
        ("describe", [call("describe", {"name": "Ada"})], HOLLOW),
        ("scaler", [call("scaler", 2)], HOLLOW),
        ("Tags.add", [TAGS, method("add", "red")], HOLLOW),
        ("Tags", [TAGS], FILLER),
        ("Tags.getOwner", [TAGS, method("getOwner")], FILLER),
        ("read", [call("read", "hello")], ACCIDENT),
    ],
)
def test_it_is_refused(keep, name, statements, reason):
    assert keep(name, *statements) == reason


def test_the_users_own_call_is_kept_whatever_it_passes(keep):
    assert keep("shout", call("shout", 2), origin="user").case.checks[0].expected == Lit("2!")


def test_a_wrong_type_may_reach_the_codes_own_check_and_is_a_plain_one(keep):
    test = keep("strict", call("strict", Func()), origin="search")
    assert test.case.expects_error
    assert isinstance(test.case.calls[0].args[0], Lit)


def test_calls_that_make_no_difference_go_and_the_test_belongs_to_the_one_that_acts(project, keep):
    statements = TAGS, method("add", "blue", result="v0"), method("add", "red", result="v1"), method("has", "red")
    test = keep("Tags.add", *statements, origin="search")
    assert [one.callee.path[-1] for one in test.case.calls] == ["Tags", "add", "has"]
    assert test.case.checks == (Check(Ref("result"), "equals", Lit(True)),)
    assert test.function == project.function("Tags.add").id


def test_an_option_that_makes_no_difference_goes(keep):
    plain = keep("pad", call("pad", "tea", {}))
    test = keep("pad", call("pad", "tea", {"width": 5, "colour": "red"}), origin="search", done=plain.covers)
    assert [key for key, _ in test.case.calls[0].args[1].fields] == ["width"]
    assert "option width" in test.aspects


def test_a_call_never_stands_in_for_a_value(keep):
    test = keep("strict", call("shout", "tea", name="v0"), call("strict", Ref("v0")), origin="search")
    assert len(test.case.calls) == 1


def searched(project, name):
    worth = Worth(project.index, project.runner)
    search, keeper = Search(project.index, project.runner, 1, worth=worth), Keeper(project.index, project.runner)
    function, done, tests = project.function(name), set(), []
    for _ in range(3):
        for found in search.explore(function, 60, done).found:
            if not isinstance(test := keeper.keep(found, function.id, "search", done), str):
                done |= test.covers | test.kills
                tests.append(test)
    return [test for test in prune(tests, set(), set()) if function.id in test.calls]


def test_search_calls_a_function_that_is_returned(project):
    tests = searched(project, "scaler")
    assert tests
    assert [(len(one.case.calls), one.case.checks[0].op) for one in tests] == [(2, "equals")] * len(tests), tests


def test_search_stores_what_a_look_up_needs_and_shows_both_answers(project):
    answers = {check.expected for test in searched(project, "Tags.has") for check in test.case.checks}
    assert {value(True), value(False)} <= answers


def test_a_stream_is_tested_by_what_it_emits_and_never_by_its_fields(project):
    tests = searched(project, "lines")
    assert tests
    for test in tests:
        assert {one.callee.path[-1] for one in test.case.calls} <= {"lines", "write", "end"}
        assert test.case.fixtures("watch_stream")
        assert all(check.subject.name != test.case.calls[0].name for check in test.case.checks)


def test_each_option_gets_a_test_of_its_own_with_a_text_that_shows_it(project):
    given = [test.case.calls[0].args[1:] for test in searched(project, "label") if len(test.case.calls) == 1]
    options = [[key for key, _ in args[0].fields] for args in given if args]
    assert ["lower"] in options
    assert ["stop"] in options
    assert max(map(len, options)) == 1


@pytest.mark.parametrize(
    ("statements", "doubts"),
    [
        ([call("scaler", 2, name="v0"), call("apply", 3, Ref("v0"))], 1),
        ([call("apply", 3, Func("echoes"))], 0),
    ],
)
def test_a_borrowed_callback_is_strange_unless_documented(project, statements, doubts):
    contract, given = Worth(project.index, project.runner).contract, case(*statements)
    (outcome,) = project.runner.probe([given], describe=True)
    assert contract.doubts(given, outcome) == doubts
    contract.learn(given, outcome)
    assert contract.doubts(given, outcome) == 0


@pytest.mark.parametrize(
    ("name", "args", "asserted"), [("withPoints", (9,), ["points"]), ("clone", (), ["family", "points"])]
)
def test_of_a_derived_object_only_what_differs_is_asserted_and_of_a_copy_all(keep, name, args, asserted):
    font = Call("font", Export("index.js", ("Font",)), new=True)
    test = keep(f"Font.{name}", font, call(Ref("font", (name,)), *args))
    assert [check.subject.path[0] for check in test.case.checks] == asserted


def test_of_a_builders_product_what_was_set_is_asserted(keep):
    form = Call("form", Export("index.js", ("Form",)), new=True)
    test = keep("Form.target", form, call(Ref("form", ("target",)), "menu", name="v0"), call(Ref("v0", ("build",))))
    assert [(check.subject.path, check.expected) for check in test.case.checks] == [(("target",), Lit("menu"))]


def test_a_decorated_method_is_tested_as_it_was_written(project, keep):
    meter = Call("meter", Export("index.js", ("Meter",)), new=True)
    test = keep("Meter.cost", meter, call(Ref("meter", ("cost",)), 10), origin="search")
    assert [param.name for param in project.function("Meter.cost").params] == ["units"]
    assert test.calls[-1] == test.function == project.function("Meter.cost").id
