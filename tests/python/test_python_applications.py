"""Application code is tested through its framework, with doubles where it would leave the process."""

import re

import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Func, Let, Lit, Record, Ref
from jstc_tui.domain.doubles import double_of
from jstc_tui.generation.search.explorer import Search
from jstc_tui.oracle import Keeper
from jstc_tui.oracle.worth import GRAVE

FILES = {
    "notes/__init__.py": "",
    "notes/web.py": """
        from flask import Blueprint, Flask, request, session
        api = Blueprint("api", __name__)

        @api.post("/notes/<int:number>")
        def rename(number):
            if not request.get_json().get("title"):
                return {"error": "a title is required"}, 400
            return {"number": number, "title": request.get_json()["title"]}, 201

        @api.get("/broken")
        def broken(): return {"size": len(None)}

        def log_out():
            if "user" not in session:
                return "nobody"
            return session.pop("user")

        def create_app():
            app = Flask(__name__)
            app.secret_key = "secret"
            app.register_blueprint(api, url_prefix="/api")
            return app
    """,
    "notes/admin.py": """
        from flask import Blueprint
        from werkzeug.security import check_password_hash
        from notes.archive import unpack
        pages = Blueprint("admin", __name__)

        @pages.get("/health")
        def health(): return {"status": "up"}

        def log_in(hashed: str, password: str):
            if check_password_hash(hashed, password):
                return "welcome"
            return "refused"

        def size(path):
            return len(unpack(path)) + 1

        class Links:
            def __init__(self):
                self.domain = None

            def home(self):
                if self.domain:
                    return "https://" + self.domain
                return "/"
    """,
    "notes/archive.py": """
        import zipfile

        def unpack(path) -> list[str]:
            with zipfile.ZipFile(path) as archive:
                return archive.namelist()
    """,
    "notes/cli.py": """
        import click

        @click.group()
        def cli(): pass

        @cli.command()
        @click.argument("name")
        @click.option("--shout", is_flag=True)
        def greet(name, shout): click.echo(name.upper() if shout else name)
    """,
    "notes/outside.py": """
        import sqlite3, subprocess, sys, time
        from datetime import date
        from typing import Protocol
        import requests

        class Store(Protocol):
            def count(self, title: str) -> int: ...
            def add(self, title: str) -> None: ...

        def save(store: Store, title: str) -> bool:
            if store.count(title) > 3:
                return False
            store.add(title)
            return True

        def author():
            return requests.get("https://notes.example.com/me", timeout=5).json()["owner"]["login"]

        def branch():
            name, state = subprocess.check_output(["git", "status"], text=True).strip().split(":")
            return {name: state}

        def opener():
            if sys.platform == "win32":
                return "start"
            return "open"

        def nap(): time.sleep(5)
        def year(): return date.today().year
        def rows(): return sqlite3.connect("notes.db").execute("select 1").fetchall()
    """,
    "tests/conftest.py": """
        import sqlite3
        import pytest
        from notes.web import create_app

        @pytest.fixture
        def app(): return create_app()

        @pytest.fixture
        def client(app): return app.test_client()

        @pytest.fixture
        def real_database():
            return sqlite3.connect("file:tests/conftest.py?mode=ro", uri=True)
    """,
    "tests/test_nothing.py": "def test_nothing(): pass",
}
WRITTEN = {
    "rename": ['client.post("/api/notes/', "response.status_code == 201", '{"error": "a title is required"}'],
    "log_out": ["with app.test_request_context()", 'flask.session.update({"user": '],
    "greet": ['runner.invoke(cli, ["greet", '],
    "save": ["store = Mock(spec=Store)", "store.count.return_value = ", "store.add.assert_called_once_with("],
    "author": ['{"owner": {"login": ', 'get.assert_called_once_with("https://notes.example.com/me", timeout=5)'],
    "branch": ['monkeypatch.setattr(subprocess, "check_output", check_output)'],
    "health": ['app = flask.Flask("app")', "app.register_blueprint(pages)", 'client.get("/health")'],
    "log_in": ['"notes.admin.check_password_hash"', '== "welcome"'],
    "size": ['monkeypatch.setattr("notes.admin.unpack", '],
    "Links.home": ['links.domain = "', '== "https://', "with_domain_set"],
    "nap": ["sleep.assert_called_once_with(5)"],
    "year": ["clock.today.return_value = datetime.date(2024, 6, 15)", "year() == 2024"],
    "opener": ['monkeypatch.setattr("sys.platform", "win32")', 'opener() == "start"'],
}
STORE = Export("notes/outside.py", ("Store",))


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab(FILES)


@pytest.fixture(scope="module")
def tests(lab):
    keeper, done, kept = Keeper(lab.index, lab.runner), set(), []
    for function in map(lab.functions.get, WRITTEN):
        # One search for all would not find again what it had reached from a neighbour, and that is left out here.
        for case in Search(lab.index, lab.runner, 1).explore(function, 150, done).found:
            own = case.calls[-1].callee.path[-1] in (function.name, function.shown, function.member)
            if own and not isinstance(test := keeper.keep(case, function.id, "search", done), str):
                done |= test.covers | test.kills
                kept.append(test)
    return kept


@pytest.mark.parametrize("name", WRITTEN)
def test_search_writes_what_a_maintainer_would(lab, tests, name):
    shown = "\n".join(lab.suite.show_test(test) for test in tests if test.function == lab.functions[name].id)
    joined = re.sub(r"(?<=[([{])\n\s*|,?\n\s*(?=[]})])", "", shown)
    assert [part for part in WRITTEN[name] if part not in joined] == [], shown


@pytest.mark.parametrize("kind", ["project_fixture", "fix_clock"])
def test_the_name_of_a_fixture_or_a_clock_is_no_flaw(tests, kind):
    assert min(test.flaws for test in tests if test.case.fixtures(kind)) < GRAVE


def test_the_tests_pass_under_the_projects_pytest(lab, tests):
    for group in lab.adapter.groups(tests):
        path = next(lab.adapter.places(group))
        path.parent.mkdir(exist_ok=True)
        path.write_text(lab.adapter.draft(group, path, set(), False).text)
    assert f"{len(tests)} passed" in lab.passes("pytest", "-q", "-p", "no:cacheprovider", "tests/jstc")


def test_a_route_goes_by_its_whole_path_and_through_the_projects_client(lab):
    rename = lab.functions["rename"]
    assert (rename.shown, rename.entry.fixture) == ("POST /api/notes/:number", "client")
    assert [param.name for param in rename.params] == ["number", "body"]
    assert "cli" not in lab.functions


def test_an_accident_is_one_although_the_framework_answers_500(lab):
    client = Fixture("project_fixture", (Lit("client"), Lit("notes/web.py")))
    driver = Let("v0", Fixture("http_client", (Lit("flask client"), client)))
    (outcome,) = lab.runner.probe([Case((driver, Call("v1", Ref("v0", ("GET /api/broken",)))))])
    assert (outcome.status, outcome.error) == ("accident", "TypeError: object of type 'NoneType' has no len()")


def test_no_database_is_opened_that_the_test_did_not_create(lab):
    fixture = Let("", Fixture("project_fixture", (Lit("real_database"), Lit("notes/web.py"))))
    direct, indirect = lab.runner.probe([lab.case("rows()"), Case((fixture, *lab.case("year()").statements))])
    assert direct.status == "unsafe" and "the database notes.db" in direct.error
    assert [(seam.owner.module, seam.member) for seam in direct.seams] == [("sqlite3", "connect")]
    assert "a fixture fails" in indirect.error and "the database" in indirect.error
    assert "Connection" not in lab.runner.abilities.samples


@pytest.mark.parametrize(
    ("members", "status", "needed"),
    [
        ((), "accident", [("count", "function")]),
        ((("count", Func("returns", (Lit("many"),))),), "accident", [("", "number")]),
        ((("count", Func("returns", (Lit(1),))),), "ok", []),
    ],
)
def test_a_double_gives_no_answer_that_the_test_does_not_show(lab, members, status, needed):
    store = Let("v0", double_of(Record(members), STORE))
    call = Call("v1", Export("notes/outside.py", ("save",)), (Ref("v0"), Lit("Tea")))
    (outcome,) = lab.runner.probe([Case((store, call), (Check(Ref("v1"), "equals", Lit(True)),))])
    assert outcome.status == status
    assert [(hint.key, hint.type) for hint in outcome.hints if hint.kind == "needed"] == needed
