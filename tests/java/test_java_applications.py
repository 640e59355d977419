"""Doubles, beans and routes, on one small Spring application with one worker."""

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from jstc_tui.domain.case import Call, Case, Export, Fixture, Func, Let, ListOf, Lit, Raw, Record, Ref
from jstc_tui.domain.doubles import double_of
from jstc_tui.domain.tests import Test
from jstc_tui.generation.search import Search
from jstc_tui.languages.java.build import Build
from jstc_tui.languages.java.build_tool import Module
from jstc_tui.languages.java.tools import download
from jstc_tui.oracle import Keeper
from jstc_tui.oracle.worth import FILLER
from tests.saving import Saving

SHOP = Path(__file__).with_name("shop")
CLOCK = 'java.time.Clock.fixed(java.time.Instant.parse("2024-06-15T12:00:00Z"), java.time.ZoneOffset.UTC)'


def build_with(jars):
    module = Module("", "17", "", jars=tuple(Path(jar).name for jar in jars))
    return Build(classpath=tuple(map(str, jars)), modules=(module,))


@pytest.fixture(scope="module")
def shop(open_java, home, tmp_path_factory):
    folder = home.tools / "spring"
    folder.mkdir(parents=True, exist_ok=True)

    def jar(coordinates):
        path = folder / ("-".join(coordinates.split(":")[1:]) + ".jar")
        if not path.exists():
            path.with_suffix(".part").write_bytes(download(coordinates))
            path.with_suffix(".part").rename(path)
        return path

    with ThreadPoolExecutor(8) as pool:
        jars = list(pool.map(jar, (SHOP / "jars.txt").read_text().split()))
    project = Path(shutil.copytree(SHOP, tmp_path_factory.mktemp("java") / "shop"))
    with closing(open_java(project, build_with(jars))) as java:
        index = java.analyser.index()
        java.runner.prepare(index)
        yield SimpleNamespace(index=index, runner=java.runner, suite=Saving.of(java, index, project))


def value(given):
    if isinstance(given, dict):
        return Record(tuple((key, value(item)) for key, item in given.items()))
    if isinstance(given, list):
        return ListOf(tuple(map(value, given)))
    return given if hasattr(given, "__dataclass_fields__") else Lit(given)


def call(name, callee, /, *args, overload="", **named):
    given = tuple(map(value, (*args, *named.values())))
    return Call(name, callee, given, isinstance(callee, Export), keywords=tuple(named), overload=overload)


def new(name, type, /, *args, **named):
    return call(name, Export(f"src/main/java/shop/{type}.java", (type,)), *args, **named)


def mock(members=()):
    return double_of(value(dict(members)))


def returns(given):
    return Func("returns", (value(given),))


def throws(source):
    return Func("throws", (Raw(source, "error"),))


def product(**fields):
    return new("v9", "Product", overload="setters", **fields)


def catalogue(member, *args, **injected):
    return new("v0", "Catalogue", **injected), call("v1", Ref("v0", (member,)), *args)


def request(controller, collaborator, label, *args, framework="mockmvc", **groups):
    driver = Let("v1", Fixture("http_client", (Lit(framework), Ref("v0"))))
    return new("v0", controller, collaborator), driver, call("v2", Ref("v1", (label,)), *args, **groups)


def address(port):
    return Raw(f'java.net.URI.create("http://127.0.0.1:{port}")')


def rate(status, body):
    response = Fixture("response", (Lit("HttpClient"), Lit(status), Lit(body)))
    return new("v0", "Rates", mock({"send": returns(response)}), address(80)), call("v1", Ref("v0", ("of",)), "EUR")


FAILED = throws('new java.io.IOException("failed")')
SCENARIOS = {
    "a saved entity": (
        catalogue("add", "Tea", 3, products=mock(), clock=Raw(CLOCK)),
        'ReflectionTestUtils.setField(catalogue, "products", products);',
        "catalogue.clock = Clock.fixed(",
        "verify(products).save(productCaptor.capture());",
        'assertEquals("Tea 2024", productCaptor.getValue().getName());',
    ),
    "overloads": (
        (
            new("v8", "Review", "Bob", 5),
            product(name="Tea", reviews=[Ref("v8")]),
            *catalogue("review", 7, "Ada", 1, products=mock({"find(long)": returns(Ref("v9"))}), alerts=mock()),
        ),
        "product.getReviews().add(review);",
        "catalogue.setAlerts(alerts);",
        "thenReturn(Optional.of(product));",
        'verify(alerts).send("support", new Review("Ada", 1));',
        'verify(alerts).send("Ada", "Thank you for reviewing Tea");',
    ),
    "a supplied error": (catalogue("get", 7, products=mock()), 'assertEquals("product 7 is sold out", '),
    "a retry": (
        catalogue("announce", "Sale", alerts=mock({"send(String)": Fixture("spy", (FAILED, Func()))})),
        'doThrow(new IOException("failed")).doNothing().when(alerts).send(any());',
        'verify(alerts, times(2)).send("Sale");',
    ),
    "HttpClient": (
        rate(200, "1.5"),
        "doReturn(httpResponse).when(httpClient).send(any(), any());",
        "assertEquals(1.5, ",
        '"http://127.0.0.1:80/rates/EUR"',
    ),
    "a JSON body": (
        (
            product(id=7, name="Tea"),
            *request(
                "ProductApi", mock({"add": returns(Ref("v9"))}), "POST /api/products", body={"name": "Tea", "price": 3}
            ),
        ),
        '{"name": "Tea", "price": 3}',
        "status().isCreated()",
        'header().string("Location", "/api/products/7")',
        'verify(catalogue).add("Tea", 3);',
    ),
    "advice": (
        request("ProductApi", mock({"get": throws("new shop.SoldOut(7L)")}), "GET /api/products/:id", 7),
        'get("/api/products/{id}", 7)',
        ".setControllerAdvice(new Problems())",
        "status().isNotFound()",
        'jsonPath("$.error").value("product 7 is sold out")',
    ),
    "a header and a parameter": (
        request(
            "ProductApi", mock(), "POST /api/products/:id/reviews", 7, headers={"X-User": "ada"}, query={"stars": 4}
        ),
        'verify(catalogue).review(7L, "ada", 4);',
    ),
    "an invalid form": (
        request("Pages", mock(), "POST /offer", framework="mockmvc with views", form={"name": "Tea", "price": 0}),
        'view().name("offer")',
        'model().attributeHasFieldErrors("product", "price")',
    ),
    "an unhandled error": (
        request("ProductApi", mock({"get": throws('new IllegalStateException("boom")')}), "GET /api/products/:id", 7),
        "assertThrows(ServletException.class,",
        'assertEquals("boom", cause.getMessage());',
    ),
}


def test_each_scenario_becomes_the_usual_test_and_passes_under_junit(shop):
    tests = []
    for name, (statements, *expected) in SCENARIOS.items():
        test = Keeper(shop.index, shop.runner).keep(Case(statements), "", "user", frozenset(), force=True)
        assert isinstance(test, Test), (name, test)
        shown = shop.suite.show(test.case)
        assert [line for line in expected if line not in shown] == [], shown
        tests.append(test)
    assert shop.suite.failures(tests) == {}


def test_mapped_methods_are_routes_and_what_they_pass_is_not_called(shop):
    routes = {one.shown: one for one in shop.index.public if one.entry}
    assert set(routes) == {
        "GET /api/products/:id",
        "POST /api/products",
        "POST /api/products/:id/reviews",
        "GET /offer",
        "POST /offer",
    }
    assert [one.name for one in routes["POST /api/products/:id/reviews"].params] == ["id", "headers", "query"]
    assert routes["POST /offer"].entry.framework == "mockmvc with views"
    assert "Problems.soldOut" not in {one.name for one in shop.index.public}
    (outcome,) = shop.runner.probe([Case((new("v0", "ProductApi", mock()),))], describe=True)
    assert outcome.results[0].members == ()


def test_routes_without_spring_test_are_named_and_called_directly(open_java):
    with closing(open_java(SHOP, build_with(["spring-webmvc-7.0.5.jar"]))) as java:
        index = java.analyser.index()
    assert "lacks spring-test, which would unlock tests of 5 routes" in index.skipped[0].reason
    assert [one.entry for one in index.public if one.name == "Pages.offer"] == [None]


def test_a_mock_takes_only_the_errors_that_its_method_may_throw(shop):
    (outcome,) = shop.runner.probe([Case(catalogue("get", 7, products=mock({"find(long)": FAILED})))])
    assert (outcome.status, outcome.error) == ("accident", "find cannot be stubbed in this way")


def test_a_real_http_client_is_still_refused(shop):
    client = Raw("java.net.http.HttpClient.newHttpClient()")
    with socket.create_server(("127.0.0.1", 0)) as server:
        rates = new("v0", "Rates", client, address(server.getsockname()[1]))
        (outcome,) = shop.runner.probe([Case((rates, call("v1", Ref("v0", ("of",)), "EUR")))])
    assert outcome.status == "unsafe" and "contacts a host" in outcome.error


def searched(shop, *statements):
    test = Keeper(shop.index, shop.runner).keep(Case(statements), "", "search", frozenset())
    return test if isinstance(test, str) else shop.suite.show(test.case)


def test_a_method_without_a_result_is_kept_with_the_fields_that_show(shop):
    found = mock({"find(long)": returns(Ref("v9"))})
    shown = searched(
        shop, product(id=7, name="Tea", price=3), *catalogue("review", 7, "Ada", 4, products=found, alerts=mock())
    )
    assert "verify(alerts).send(" in shown and "product.setName(" in shown
    assert "setPrice" not in shown and "null" not in shown


def test_a_collection_that_grows_is_counted(shop):
    found = mock({"find(long)": returns(Ref("v9"))})
    shown = searched(shop, product(id=7), *catalogue("praise", 7, "Ada", products=found))
    assert "assertEquals(1, product.getReviews().size());" in shown


def test_a_route_that_only_names_its_view_is_no_accessor(shop):
    assert 'view().name("offerForm")' in searched(shop, *request("Pages", mock(), "GET /offer"))


def test_a_validator_with_nothing_to_report_is_verified_as_silent(shop):
    check = Call("v1", Export("src/main/java/shop/Moderation.java", ("Moderation", "check")), (Ref("v0"), mock()))
    assert "verifyNoInteractions(alerts);" in searched(shop, new("v0", "Review", "Ada", 4), check)


def test_a_setter_alone_gets_no_test(shop):
    setting, getting = call("v1", Ref("v0", ("setName",)), "Tea"), call("v2", Ref("v0", ("getName",)))
    assert searched(shop, new("v0", "Product"), setting, getting) == FILLER


@pytest.mark.parametrize("name", ["Catalogue.add", "Catalogue.announce", "Rates.of", "Pages.offer"])
def test_search_finds_the_replies_and_requests_for_every_branch(shop, name):
    function = next(one for one in shop.index.public if one.name == name)
    found = Search(shop.index, shop.runner, 0).explore(function, 600, frozenset()).found
    covered = set().union(*(outcome.covered for outcome in shop.runner.probe(found)))
    goals = shop.runner.goals.within(function.file, function.line, function.end_line)
    assert {goal.id for goal in goals if goal.kind in ("branch", "statement")} <= covered
