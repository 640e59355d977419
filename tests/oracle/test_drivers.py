"""Requests, command lines and renders as data: what can be sent, which checks stay, and their titles."""

from dataclasses import replace
from random import Random

import pytest

from jstc_tui.cases.callees import Callees
from jstc_tui.cases.driving import interaction, sendable
from jstc_tui.cases.input_profiles import InputProfiles
from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import Call, Export, Fixture, Func, Let, Lit, Ref
from jstc_tui.domain.code import Clue, Entry, Function, Index, Param, SourceFile
from jstc_tui.domain.entries import Request, as_entry, command_words, lacking
from jstc_tui.domain.outcome import Goals, Outcome, Result
from jstc_tui.domain.tests import Test
from jstc_tui.generation.search.driving import Driving
from jstc_tui.generation.search.knowledge import Knowledge
from jstc_tui.generation.search.memory import Memory
from jstc_tui.languages.javascript.abilities import ABILITIES
from jstc_tui.oracle.driving import main_checks
from jstc_tui.oracle.titles import retitled
from tests.javascript.suite_samples import case, check, value

APP = Export("app.js")
CLIENT, RUNNER, VIEW = (
    Let("v0", Fixture(kind, (Lit("any"), APP))) for kind in ("http_client", "command_runner", "component")
)
GROUPS = (
    Param("headers", named=True, clues=(Clue("member", "string", ("x-user",)),)),
    Param("body", named=True, clues=(Clue("member", "string", ("sku",)), Clue("member", "number", ("quantity",)))),
)
USER = {"x-user": "ada"}


def entry(driver, label, *params):
    return as_entry(Function("app.js:it", "it", "app.js", 1, 1, ""), Entry(driver, "any", label, APP), params)


def act(label, *args, name="v1", **named):
    path = label if isinstance(label, tuple) else (label,)
    return Call(name, Ref("v0", path), tuple(map(value, (*args, *named.values()))), keywords=tuple(named))


def reply(status, **parts):
    return [check(Ref("v1", (part,)), "equals", data) for part, data in {"status": status, **parts}.items()]


def seen(by, name, state="count", expected=1):
    return check(Fixture("on_screen", (Lit(by), Lit(name), Lit(state))), "equals", expected)


def titles(function, *cases):
    tests = [Test(str(at), function.id, "", case(*parts), "search") for at, parts in enumerate(cases)]
    return [test.title for test in retitled(tests, [], function, Goals(), Syntax())]


def test_a_request_is_taken_apart_with_its_values_encoded():
    request = Request.of(act("GET /shops/:name/orders/:id", "a b", 17, query={"paid": True, "tag": ["x", "y"]}))
    assert (request.method, request.url) == ("GET", "/shops/a%20b/orders/17?paid=true&tag=x&tag=y")
    created = Ref("v2", ("body", "id"))
    assert Request.of(act("GET /orders/:id/items", created)).path == ("/orders/", created, "/items")


def test_a_command_line_has_its_options_before_its_arguments():
    typed = act("shop orders add", "mug", **{"--count": 2, "--dry-run": True, "--quiet": False})
    assert [word.value for word in command_words(typed)] == ["orders", "add", "--count", "2", "--dry-run", "mug"]


def test_a_request_loses_what_cannot_be_sent():
    odd = {
        "headers": {"x-user": "one\ntwo", "host": "a"},
        "query": {"page": 2, "by": {}},
        "body": {"f": Func(), "n": 1},
    }
    sent = sendable(case(CLIENT, act("POST /orders", **odd)))
    assert sent.calls == [act("POST /orders", query={"page": 2}, body={"n": 1})]


@pytest.mark.parametrize("segment", ["", "..", "a/b", None, {}])
def test_no_request_is_made_whose_path_would_lead_elsewhere(segment):
    assert sendable(case(CLIENT, act("GET /orders/:id", segment))) is None


def test_an_interaction_is_the_same_whatever_the_props_are():
    def removing(name):
        return interaction(case(VIEW, act("render", {"name": name}), act(("click", "button", f"Remove {name}", ""))))

    assert removing("mug") == removing("teapot") == "click button Remove"


def test_a_screen_is_asserted_by_what_no_other_test_sees():
    name, sold_out, in_stock = seen("text", "Mug"), seen("text", "Sold out"), seen("text", "Sold out", expected=0)
    plain, marked = (case(VIEW, act("render", {}), name, other) for other in (in_stock, sold_out))
    assert main_checks(marked, marked.checks, [case(name)]) == [sold_out]
    assert main_checks(plain, plain.checks, [marked]) == [in_stock]


def test_a_refusal_is_titled_by_what_the_request_lacks_or_gets_wrong():
    def post(**named):
        return CLIENT, act("POST /orders", **named)

    assert titles(
        entry("http_client", "POST /orders", *GROUPS),
        (*post(headers=USER, body={"sku": "mug", "quantity": 2}), *reply(201, body={"id": 1})),
        (*post(), *reply(401, body={"error": "sign in first"})),
        (*post(headers=USER), *reply(400, body={"error": "sku is required"})),
        (*post(headers=USER, body={"sku": "mug", "quantity": 0}), *reply(400, body={"error": "bad quantity"})),
    ) == [
        "responds 201 with the new order",
        "responds 401 without the x-user header",
        "responds 400 when sku is missing",
        "responds 400 when quantity is 0",
    ]


def test_a_route_with_a_placeholder_is_titled_by_what_it_names():
    get = CLIENT, act("GET /categories/:id", 17)
    assert titles(
        entry("http_client", "GET /categories/:id", Param("id")),
        (*get, *reply(200, body={"id": 17})),
        (*get, *reply(404)),
        (*get, *reply(302, location="/login")),
    ) == ["responds with the category", "responds 404 when there is no such category", "redirects to /login"]


def test_a_failure_of_a_double_is_named_in_the_title_even_if_it_is_called_like_a_part_of_a_request():
    failing = Let("v2", Fixture("replace", (Export("db.js"), Lit("query"), Func("rejects", (Lit("down"),)))))
    request = failing, CLIENT, act("GET /orders"), *reply(500)
    assert titles(entry("http_client", "GET /orders"), request) == ["responds 500 when query fails"]


def test_a_command_is_titled_by_its_output_or_its_status():
    assert titles(
        entry("command_runner", "shop add", Param("sku")),
        (RUNNER, act("shop add", "mug"), *reply(0, text="Added mug\n")),
        (RUNNER, act("shop add", "mug", **{"--count": -1}), *reply(2)),
    ) == ["prints 'Added mug'", "exits with 2 with --count"]


def test_a_component_is_titled_by_what_the_user_sees_and_does():
    click = act(("click", "button", "Add", ""), name="v2")
    assert titles(
        entry("component", "render", Param("props")),
        (VIEW, act("render", {"name": "Mug"}), seen("text", "Mug")),
        (VIEW, act("render", {"name": "Mug", "soldOut": True}), seen("text", "Sold out")),
        (VIEW, act("render", {"name": "Mug"}), click, seen("button", "Add", "disabled", True)),
    ) == ["shows the name", "shows 'Sold out' when soldOut is true", "disables 'Add' after clicking 'Add'"]


def test_a_missing_package_is_named_with_what_it_would_unlock():
    skipped = lacking("requirements.txt", "httpx", "route", [entry("http_client", "GET /orders")])
    assert skipped.reason == "lacks httpx, which would unlock tests of 1 route (GET /orders)"


def test_a_refused_request_is_tried_again_after_one_that_makes_what_it_asks_for():
    create = replace(entry("http_client", "POST /orders"), id="app.js:create")
    show = entry("http_client", "GET /orders/:id", Param("id"))
    index = Index("shop", (SourceFile("app.js", "", "javascript"),), (create, show))
    callees, random = Callees(index), Random(1)
    memory = Memory(callees, random)
    known = Knowledge(index, ABILITIES, random, callees, InputProfiles(index), memory, Vocabulary(index))
    refused = Outcome("ok", results=(Result("returned"), Result("returned", "reply", status=404)))
    (longer,) = Driving(known, show, case(CLIENT, act("GET /orders/:id", 17)), refused).steps()
    first, second = longer.calls
    assert first.callee == Ref("v0", ("POST /orders",))
    assert (second.callee.name, second.args) == ("v0", (Ref(first.name, ("body", "id")),))
