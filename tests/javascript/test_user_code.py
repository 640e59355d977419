from pathlib import Path

import pytest

from jstc_tui.domain.case import Call, Check, Export, Fixture, Func, Let, ListOf, Lit, Record, Ref
from jstc_tui.domain.code import Entry, Function, Index, SourceFile
from jstc_tui.languages.javascript.reading import JsReader

APP = Export("src/app.js")
SHOW = Function(
    "src/app.js:show", "show", "src/app.js", 1, 3, "async (req, res) => res.json(await query(req.params.id))",
    public=True, member="GET /notes/:id", entry=Entry("http_client", "supertest", "GET /notes/:id", APP),
    needs=("const { query } = require('./db');",),
)  # fmt: skip
FILES = tuple(SourceFile(f"src/{name}.js", "", "javascript", "commonjs") for name in ("app", "db"))
READER = JsReader(Index("notes", FILES, (SHOW,)))
CODE = READER.user_code


def test_a_request_through_supertest_is_read_as_a_call_of_its_route():
    code = "const app = require('../src/app');\nawait request(app).get('/notes/7?full=1').set('a', 'b').expect(404);"
    (snippet,) = READER.read(code, SHOW)
    groups = Record((("a", Lit("b")),)), Record((("full", Lit("1")),))
    sent = Call("response", Ref("client", ("GET /notes/:id",)), (Lit(7), *groups), keywords=("headers", "query"))
    assert snippet.case.calls == [sent] and not snippet.repairs
    assert snippet.case.checks == (Check(Ref("response", ("status",)), "equals", Lit(404), "predicted"),)


def test_an_agent_sends_the_requests_that_follow():
    agent, login = CODE.set_up("const user = request.agent(app);\nawait user.post('/login');", SHOW).case.statements
    assert agent == Let("user", Fixture("http_client", (Lit("supertest agent"), APP)))
    assert login.callee == Ref("user", ("POST /login",))


def test_a_function_that_is_imported_by_name_is_replaced_as_such_and_awaited():
    (double,) = CODE.set_up(CODE.replacement("query", "[]", SHOW), SHOW).case.statements
    assert double.value == Fixture("replace_import", (Export("src/db.js"), Lit("query"), Func("resolves", (ListOf(),))))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("const db = require('./none');", "'./none' is no module"),
        ("for (;;) {}", "Move anything else"),
        ("f(", "in `f(`"),
    ],
)
def test_a_set_up_is_never_mended_by_a_guess(text, message):
    snippet = CODE.set_up(text, SHOW)
    assert snippet.case is None and message in snippet.problems[0].message


def test_paths_in_a_pasted_test_lead_to_the_modules_from_its_new_place():
    text = CODE.test_file(
        "jest.mock('./db');\nit('works', () => require('../../src/app.js'));", SHOW, Path("test/a.js")
    )
    assert text == "jest.mock('../src/db');\nit('works', () => require('../src/app.js'));\n"
