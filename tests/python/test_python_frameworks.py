"""What the plug-ins for FastAPI and Django, and the readers of models, make of data. No framework is run."""

import textwrap
from types import SimpleNamespace

import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Func, Let, ListOf, Lit, Record, Ref
from jstc_tui.domain.code import Entry, Function, Index
from jstc_tui.domain.doubles import double_of
from jstc_tui.domain.entries import as_entry
from jstc_tui.domain.literals import from_plain
from jstc_tui.languages.python.analysis.arranging import Arranging
from jstc_tui.languages.python.analysis.collaborators import Collaborators
from jstc_tui.languages.python.analysis.entries import Entries
from jstc_tui.languages.python.analysis.functions import Functions
from jstc_tui.languages.python.analysis.modules import Module, Modules
from jstc_tui.languages.python.analysis.schemas import clues_of
from jstc_tui.languages.python.harness.frameworks import FRAMEWORKS
from jstc_tui.languages.python.suite.body import Body
from jstc_tui.languages.python.suite.imports import Imports

STOCK = """
    import json
    from django.db import models
    from django.views.decorators.http import require_POST

    class Available(models.QuerySet):
        def in_stock(self): return self.filter(quantity__gt=0)

    class Maker(models.Model):
        name = models.CharField(max_length=80)

    class Product(models.Model):
        maker = models.ForeignKey(Maker, models.CASCADE)
        size = models.CharField(choices=[("S", "small"), ("L", "large")])
        quantity = models.IntegerField(default=5)
        objects = Available.as_manager()

    @require_POST
    def restock(request, pk):
        Product.objects.filter(pk=pk).update(quantity=json.loads(request.body)["quantity"])
"""
WAY = {
    "label": "/products/:pk/",
    "id": "stock.py:restock",
    "inputs": [{"name": "pk", "schema": {"type": "integer"}, "named": False, "optional": False, "dependency": None}],
}
DJANGO = {"framework": "django client", "fixture": "client", "ways": [WAY], "through": [], "lacks": ""}


def indexed(application, fixtures):
    module = Module("stock.py", textwrap.dedent(STOCK).encode())
    module.name = "stock"
    modules = Modules([module])
    finder = Functions(modules, {})
    entries = Entries(modules, finder.definitions.__getitem__, Collaborators(modules), "requirements.txt")
    functions = entries.among(list(finder.of(module)), [application])
    arranging = Arranging(modules, functions, {"fixtures": fixtures, "applications": []})
    return {function.name: function for function in map(arranging.of, functions)}, entries.skipped


def shown(case, *functions):
    index = Index("shop", functions=functions)
    return Body(case, index, Imports(index)).lines()


def test_a_django_view_takes_what_it_reads_and_has_the_rows_that_it_queries():
    functions, _ = indexed(DJANGO, {"db": {"kind": "null"}})
    restock = functions["restock"]
    assert (restock.shown, restock.set_up) == ("POST /products/:pk/", ("db",))
    assert [(param.name, param.optional) for param in restock.params] == [("pk", False), ("body", False)]
    assert ("quantity",) in [clue.path for clue in restock.params[1].clues]
    assert shown(Case(restock.arranged)) == ["Product.objects.create(maker=Maker.objects.create())"]
    assert functions["Available.in_stock"].access.path == ("Product", "objects", "in_stock")
    maker, size, quantity = functions["Product"].params
    assert (maker.clues[0].type, size.clues[0].constants, quantity.optional) == ("Maker", ("S", "L"), True)


def test_no_row_is_stored_without_a_test_database():
    functions, _ = indexed(DJANGO, {})
    assert (functions["restock"].set_up, functions["restock"].arranged) == ((), ())


def test_a_missing_package_is_named_with_what_it_would_unlock():
    functions, (note,) = indexed({**DJANGO, "lacks": "httpx"}, {})
    assert not functions["restock"].public
    assert note.reason == "lacks httpx, which would unlock tests of 1 route (POST /products/:pk/)"


def test_django_patterns_become_labels():
    def pattern(text, **fields):
        return SimpleNamespace(pattern=text, **fields)

    detail = SimpleNamespace(view_class=SimpleNamespace(get=len, delete=len))
    inner = [pattern("<int:pk>/", callback=detail), pattern(r"^(?P<year>\d{4})/$", callback=len)]
    root = SimpleNamespace(url_patterns=[pattern("shop/", url_patterns=inner), pattern("^(a|b)+$", callback=len)])
    ways = list(FRAMEWORKS["django"].ways(root))
    assert [way.label for way in ways] == ["GET /shop/:pk/", "DELETE /shop/:pk/", "/shop/:year/"]
    assert [way.inputs[0].schema.get("pattern") for way in ways] == [None, None, r"^\d{4}$"]


def test_a_schema_gives_types_required_fields_and_limits():
    members = {"code": {"type": "string", "minLength": 8}, "percent": {"type": "integer", "exclusiveMaximum": 100}}
    clues = list(clues_of({"type": "object", "properties": members, "required": ["code"]}))
    declared = [(clue.path, clue.type, clue.required) for clue in clues if clue.kind == "declared"]
    assert declared == [((), "object", False), (("code",), "string", True), (("percent",), "number", False)]
    assert [clue.constants for clue in clues if clue.kind == "compared"] == [("correcth",), (99,)]


def test_a_schema_may_have_several_types_and_limits_that_are_none():
    schema = {"type": ["string", "null"], "minLength": None, "maxLength": None, "maximum": float("inf")}
    assert [(clue.kind, clue.type) for clue in clues_of(schema)] == [("declared", "string"), ("declared", "null")]


def test_a_dependency_is_overridden_for_one_test():
    app, overrides = Export("api.py", ("app",)), (("db", Export("api.py", ("get_db",))),)
    entry = Entry("http_client", "fastapi", "POST /items/:id", app, overrides=overrides)
    handler = as_entry(Function("api.py:move", "move", "api.py", 1, 2, ""), entry, ())
    chain = Func("returns", (double_of(Record((("first", Func()),))),))
    statements = (
        Let("v0", Fixture("http_client", (Lit("fastapi"), app))),
        Let("v1", double_of(Record((("query", chain),)), Export("orm", ("Session",), external=True))),
        Call("v2", Ref("v0", (entry.label,)), (Lit(7), from_plain({"all": True}), Ref("v1")), keywords=("query", "db")),
    )
    checks = (
        Check(Ref("v2", ("status",)), "equals", Lit(303)),
        Check(Ref("v2", ("body", "id")), "equals", Lit(7)),
        Check(Ref("v1", ("add", "calls")), "equals", from_plain([[7, {"flush=": True}]])),
        Check(Ref("v1", ("merge", "calls", 0, 0, "['into=']", "id")), "equals", Lit(7)),
        Check(Ref("v1", ("delete", "calls")), "equals", ListOf()),
    )
    assert shown(Case(statements, checks), handler) == [
        "client = TestClient(app)",
        "session = Mock(spec=orm.Session)",
        "session.query.return_value.first.return_value = None",
        "monkeypatch.setitem(app.dependency_overrides, get_db, lambda: session)",
        'response = client.post("/items/7?all=true", follow_redirects=False)',
        "",
        "assert response.status_code == 303",
        'assert response.json()["id"] == 7',
        "session.add.assert_called_once_with(7, flush=True)",
        'assert session.merge.call_args.kwargs["into"].id == 7',
        "session.delete.assert_not_called()",
    ]


@pytest.mark.parametrize(
    ("client", "line"),
    [("httpx", 'httpx.Response(404, request=httpx.Request("GET", "https://example.com"))'), ("urllib", "addinfourl(")],
)
def test_each_http_client_gets_its_own_response(client, line):
    response = Let("v0", Fixture("response", (Lit(client), Lit(404), Record())))
    assert line in "".join(shown(Case((response, Call("v1", Export("api.py", ("read",)), (Ref("v0"),))))))
