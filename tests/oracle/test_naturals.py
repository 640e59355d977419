"""Natural values, on data: a predicate stands in for the run."""

import re

import pytest

from jstc_tui.cases.input_profiles import InputProfiles
from jstc_tui.cases.quotations import quotations
from jstc_tui.cases.typical_values import named
from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.case import Call, Case, Export, Fixture, ListOf, Lit, Record, Ref
from jstc_tui.domain.code import Document, Example, Function, Index, Param
from jstc_tui.domain.outcome import Outcome
from jstc_tui.languages.documents import documents_of
from jstc_tui.oracle.naturals import Naturals


def function(name, *params, doc=""):
    access = Export("index.js", (name,))
    params = tuple(map(Param, params))
    return Function(f"index.js:{name}", name, "index.js", 1, 2, "", params=params, public=True, access=access, doc=doc)


FUNCTIONS = {
    one.name: one
    for one in (
        function("point", "lat", "lon"),
        function("plural", "word", doc="The plural of an index or a knife."),
        function("parse", "input", doc="Reads a tag such as return."),
        function("start", "timer"),
        function("pause", "clock"),
        function("set", "key", "value"),
        function("get", "key"),
        function("readStock", "file"),
        function("reserve", "stock"),
    )
}
INDEX = Index(
    "shop",
    functions=tuple(FUNCTIONS.values()),
    examples=(Example("start('download'); reserve({ tea: 5 })", "README.md", 1),),
)


def call(name, *args, result="v0"):
    values = tuple(Lit(arg) if isinstance(arg, str | int | float) else arg for arg in args)
    return Call(result, FUNCTIONS[name].access, values)


def natural(*calls, works=lambda *args: True, vocabulary=None):
    functions = {one.name: FUNCTIONS[one.callee.path[0]] for one in calls}
    naturals = Naturals(INDEX, InputProfiles(INDEX), vocabulary)
    return arguments(naturals.natural(Case(calls), functions, lambda case: works(*arguments(case))))


def arguments(case):
    return [getattr(arg, "value", arg) for one in case.calls for arg in one.args]


def test_literals_are_read_with_what_they_are_given_to():
    code = """const url = 'a\\nb' // isn't 'this'\nopen(url, 3, { tags: ["x"], size: 1 + 2 }, mode="r")"""
    assert list(quotations(code)) == [
        ("a\nb", "", "url"),
        ("a\nb", "open", 0),
        (3, "open", 1),
        ("x", "open", "tags"),
        (Record((("tags", ListOf((Lit("x"),))),)), "open", 2),
        ("r", "open", "mode"),
    ]


def test_values_suit_their_parameters_and_differ():
    assert natural(call("point", 2, 2)) == [51.5, -0.15]
    assert natural(call("start", "a,b")) == ["download"]


def test_faked_values_repeat_and_are_no_gibberish():
    (isbn, *_), surnames = named("isbn"), named("customerLastName")
    assert re.fullmatch(r"97[89](-\d+){4}", isbn) and surnames == named("surname") and len(set(surnames)) == 3
    assert Naturals(INDEX, InputProfiles(INDEX)).oddities(Case((call("set", surnames[0], "garden"),))) == 0


def test_a_text_in_two_calls_is_replaced_in_both():
    assert natural(call("set", "a,b", 2), call("get", "a,b", result="v1")) == ["name", 2, "name"]


def test_a_documented_value_is_not_even_tried():
    assert natural(call("start", "download"), works=lambda *_: pytest.fail("it ran")) == ["download"]


def test_a_boundary_stays_only_where_the_path_needs_it():
    first, second = natural(call("point", 0, -1), works=lambda _, second: second == -1)
    assert (first != 0, second) == (True, -1)


def test_a_value_that_the_path_needs_stays():
    assert natural(call("point", 91, 2), works=lambda lat, _: lat > 90) == [91, -0.15]


@pytest.mark.parametrize(
    ("name", "text", "needed", "expected"),
    [
        ("plural", "pantiecyindex", r"(ind|vert)ex$", "index"),
        ("plural", "xqfe", r"fe$", "knife"),
        ("parse", "zz\n@helloreturn\x0cx_?:", r"@\w*return\s\S+:", "@return hello: world"),
        ("parse", "@index\n-----\nreturn: abc", r"(?s)^@.*return:", "@return: hello"),
        ("parse", "abc,,a", r",", "hello,world"),
    ],
)
def test_gibberish_is_rebuilt_from_words_around_what_is_needed(name, text, needed, expected):
    assert natural(call(name, text), works=lambda text: bool(re.search(needed, text))) == [expected]


def test_a_file_holds_a_documented_record_and_is_named_for_it():
    file = Fixture("temp_file", (Lit("docs/readme.md"), Lit("[1,2]")))
    assert natural(call("readStock", file)) == [Fixture("temp_file", (Lit("data.json"), Lit('{"tea": 5}')))]


def test_a_documented_record_replaces_what_stands_in_for_it():
    assert natural(call("reserve", "hello")) == [Record((("tea", Lit(5)),))]


def test_what_a_user_passed_is_not_replaced():
    vocabulary = Vocabulary(INDEX)
    vocabulary.learn(Case((call("point", 2, 2),)), Outcome("ok"))
    assert natural(call("point", 2, 2), vocabulary=vocabulary) == [2, 2]


def test_the_models_values_come_first_but_must_differ():
    vocabulary = Vocabulary(INDEX)
    for name in ("lat", "lon"):
        vocabulary.suggest(FUNCTIONS["point"], name, 40)
    assert natural(call("point", 40, 40), vocabulary=vocabulary) == [40, -0.15]


def test_a_parameter_with_no_values_borrows_those_of_a_similar_one():
    vocabulary = Vocabulary(INDEX, retrieve=lambda texts, _: [texts.index("timer of start")])
    assert natural(call("pause", "abc"), vocabulary=vocabulary) == ["download"]


def test_oddities_count_gibberish_only():
    naturals = Naturals(INDEX, InputProfiles(INDEX))
    odd = Case((call("set", "pantiecyindex", Record((("zxqv", Lit("a\x0cb")),))),))
    plain = Case((call("set", "knife index", Ref("v9")), call("parse", "https://example.com/5h", result="v1")))
    assert (naturals.oddities(odd), naturals.oddities(plain)) == (3, 0)


def test_documents_are_the_readmes_data_and_small_fixtures(tmp_path):
    files = {
        "README.md": "# Stock\n```csv\nsku,count\n```\n```js\nrun()\n```\n",
        "test/fixtures/order.json": "{}",
        "test/fixtures/large.json": "1" * 1000,
        "test/fixtures/api-key.txt": "private",
        "config/settings.json": "{}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert documents_of(tmp_path) == [Document("Stock", "csv", "sku,count\n"), Document("order", "json", "{}")]


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("clientId", "client-17"),
        ("hook_name", "test-hook"),
        ("branchName", "main"),
        ("customerName", "Ada"),
        ("tokenUrl", "https://example.com/token"),
    ],
)
def test_a_value_goes_by_whose_it_is(name, first):
    assert named(name)[0] == first


def test_any_text_says_what_it_stands_for():
    assert natural(call("pause", "abc")) == ["test-clock"]
