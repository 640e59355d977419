"""No test is saved that would reach the user's database or files through a driver, a fixture or a library."""

import pytest

from jstc_tui.cases.editing import without
from jstc_tui.domain.case import Call, Case, Export, Fixture, Let, Lit, Ref
from jstc_tui.oracle.reductions import reductions_with_checks

FILES = {
    "pytest.ini": "[pytest]\npythonpath = .libraries/site-packages",
    ".libraries/site-packages/psycopg2.py": """
        class OperationalError(Exception): pass
        def connect(dsn): raise OperationalError("no server")
    """,
    ".libraries/site-packages/vault.py": """
        import os
        def refresh(): os.environ.get("VAULT_URL")
    """,
    "shop.py": """
        import sqlite3
        import flask, psycopg2, vault
        DATABASE = ["shop.db"]

        def is_up():
            try:
                return bool(psycopg2.connect("dbname=shop"))
            except Exception:
                return False

        def count(): return sqlite3.connect(DATABASE[0]).execute("select 1").fetchone()[0]

        def create_app():
            app = flask.Flask(__name__)
            app.before_request(vault.refresh)

            @app.get("/ready")
            def ready(): return "yes"

            @app.get("/stock")
            def stock(): raise RuntimeError("no stock")

            return app
    """,
    "tests/conftest.py": """
        import os, shutil, subprocess
        import dotenv, pytest
        import shop

        def giving(name): return type(name, (), {})()

        @pytest.fixture
        def client(): return shop.create_app().test_client()

        @pytest.fixture(scope="session")
        def in_memory(): shop.DATABASE[0] = ":memory:"

        @pytest.fixture
        def tidy(tmp_path, monkeypatch):
            monkeypatch.setenv("UPLOADS", str(tmp_path))
            (tmp_path / "uploads").mkdir()
            yield giving("Tidy")
            shutil.rmtree(tmp_path / "uploads")

        @pytest.fixture(scope="session")
        def by_variable():
            os.environ.setdefault("DATABASE_URL", "sqlite://")
            return giving("ByVariable")

        @pytest.fixture
        def by_way_of_another(by_variable): return giving("ByWayOfAnother")

        @pytest.fixture
        def by_file():
            dotenv.load_dotenv(".env")
            return giving("ByFile")

        @pytest.fixture(scope="session")
        def deleting():
            yield giving("Deleting")
            shutil.rmtree("uploads", ignore_errors=True)

        @pytest.fixture
        def starting():
            subprocess.run(["true"])
            return giving("Starting")

        @pytest.fixture
        def indirectly_asked():
            os.environ.get("SHOP_URL")
            return giving("IndirectlyAsked")

        @pytest.fixture
        def asked(indirectly_asked): return giving("Asked")
    """,
    "tests/test_shop.py": "def test_it(asked, deleting): pass",
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab(FILES)


def fixture(name):
    return Fixture("project_fixture", (Lit(name), Lit("shop.py")))


def get(lab, path):
    driver = Let("v0", Fixture("http_client", (Lit("flask client"), fixture("client"))))
    return lab.runner.probe([Case((driver, Call("v1", Ref("v0", (f"GET {path}",)))))])[0]


def test_a_driver_that_connects_in_c_is_refused_and_can_be_doubled(lab):
    (outcome,) = lab.runner.probe([lab.case("is_up()")])
    assert outcome.status == "unsafe" and "psycopg2" in outcome.error
    assert [(seam.owner.module, seam.member) for seam in outcome.seams] == [("psycopg2", "connect")]


def test_an_unhandled_error_is_no_reply_to_pin(lab):
    outcome = get(lab, "/stock")
    assert outcome.status == "accident" and outcome.error.startswith("TypeError: the route crashes with ")


def test_what_a_library_reads_during_a_request_is_an_input(lab):
    outcome = get(lab, "/ready")
    assert outcome.status == "ok"
    assert [one.subject for one in outcome.contacts if one.act == "reads"] == ["VAULT_URL"]


def test_only_harmless_fixtures_are_offered(lab):
    values = (value for values in lab.runner.abilities.samples.values() for value in values)
    offered = {value.args[0].value for value in values if getattr(value, "kind", "") == "project_fixture"}
    assert offered == {"client", "tidy", "asked", "indirectly_asked"}, lab.index.skipped


def test_the_fixture_that_isolates_a_database_is_never_done_without(lab):
    count = Call("v0", Export("shop.py", ("count",)))
    case = Case((Let("", fixture("in_memory")), count))
    assert [one.status for one in lab.runner.probe([case, Case((count,))])] == ["ok", "unsafe"]
    assert not without(case, 0).calls
    assert not list(reductions_with_checks(case, inputs_too=True))
