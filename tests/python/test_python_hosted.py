"""Cases run inside the project's pytest, and are saved where and as that wants them."""

import venv

import pytest

from jstc_tui.domain.language import never
from jstc_tui.domain.suite import Conditions
from jstc_tui.sandbox import Sandbox

FILES = {
    "pytest.ini": """
        [pytest]
        addopts = -x -n 2 --doctest-modules --cov=shop --cov-report html --junitxml=report.xml shop checks
        testpaths = checks
        python_files = check_*.py
        python_functions = should
        filterwarnings = error
    """,
    "shop/__init__.py": "",
    "shop/settings.py": """
        import os
        CURRENCY, REGION, VAT = os.environ["CURRENCY"], os.environ.get("REGION", "north"), 21
        CACHE = "cache"
        os.makedirs("logs", exist_ok=True)
    """,
    "shop/prices.py": """
        import os, shutil, warnings
        from . import settings
        cleared = []
        def gross(net): return net + net * settings.VAT // 100
        def currency(): return settings.CURRENCY
        def region(): return settings.REGION
        def discount():
            settings.VAT -= 1
            return settings.VAT
        def old(net):
            warnings.warn("old is deprecated: use gross", DeprecationWarning)
            return gross(net)
        def clear():
            cleared.append(1)
            if os.path.exists(settings.CACHE):
                shutil.rmtree(settings.CACHE)
        def release(): return getattr(settings, "version", "unknown")
        def litter(): open("notes.txt", "w").close()
        def spin():
            while True: pass
        def should_ship(weight): return weight > 0
    """,
    "checks/__init__.py": "",
    "checks/conftest.py": """
        import os
        import pytest

        os.environ["CURRENCY"] = "EUR"
        from shop import settings

        @pytest.fixture(autouse=True)
        def round_rate(monkeypatch, tmp_path):
            assert settings.VAT == 21
            monkeypatch.setattr(settings, "VAT", 10)
            monkeypatch.setattr(settings, "CACHE", str(tmp_path / "cache"))
    """,
    "checks/check_own.py": """
        from shop.prices import gross
        def should_add_vat(): assert gross(100) == 110
    """,
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab(FILES)


def test_each_case_has_the_fixtures_set_up_and_torn_down(lab):
    outcomes = lab.runner.probe([lab.case(f"assert {code}") for code in ("discount() == 9", "gross(100) == 110") * 2])
    assert [(outcome.status, outcome.error) for outcome in outcomes] == [("ok", "")] * 4


def test_the_guard_and_the_step_limit_still_hold(lab):
    outcomes = lab.runner.probe([lab.case(code) for code in ("litter()", "spin()", "gross(1)")])
    assert [outcome.status for outcome in outcomes] == ["unsafe", "timeout", "ok"]


def test_what_a_conftest_imports_is_still_rehearsed(lab):
    cases = [lab.case(code) for code in ("assert currency() == 'EUR'", "assert region() == 'north'")]
    assert [lab.runner.observe(case).status for case in cases] == ["ok", "ok"]
    assert [lab.runner.observe(case, 2).status for case in cases] == ["ok", "failed"]


def test_only_sys_has_another_version_in_a_rehearsal(lab):
    assert lab.runner.observe(lab.case("assert release() == 'unknown'"), 2).status == "ok"


def test_a_test_is_not_saved_if_its_own_copies_escape_a_fixture(lab):
    test = lab.test("clear()")
    assert test.stateful and "own copies" in lab.adapter.objections([test], never)[test.id]


def test_the_projects_command_finds_and_passes_the_saved_tests(lab):
    tests = [lab.test(code) for code in ("gross(200)", "old(100)", "should_ship(1)")]
    assert tests[0].kills and lab.suite.failures(tests) == {}
    lab.suite.save(tests)
    text = (lab.project / "checks/jstc/check_prices.py").read_text()
    assert 'pytest.warns(DeprecationWarning, match="old is deprecated")' in text and "gross(200) == 220" in text
    assert lab.case(lab.suite.show(tests[1].case)).fixtures("expect_warning")
    assert "checks/check_own.py" not in lab.index.by_path
    assert (lab.suite.own().passed, lab.suite.on_disk().passed) == (1, 3)
    assert "4 passed" in lab.passes("pytest", "-o", "addopts=")


def test_a_conftest_that_fails_is_reported_once(open_lab):
    lab = open_lab({"a.py": "def f(): pass", "b.py": "def g(): pass", "conftest.py": "import not_installed"})
    (skipped,) = lab.index.skipped
    assert "No module named 'not_installed'" in skipped.reason and not any(file.loads for file in lab.index.files)


def test_an_installed_project_needs_no_import_path(open_lab, tmp_path):
    venv.create(tmp_path, symlinks=True)
    (site,) = tmp_path.glob("lib/*/site-packages")
    lab = open_lab({"src/shop/__init__.py": "def f(): pass"}, python=str(tmp_path))
    assert lab.adapter.command({}, lab.index.paths).startswith("PYTHONPATH=src ")
    (site / "shop.pth").write_text(str(lab.project / "src"))
    del lab.adapter._host.__dict__["interpreter"]
    assert (
        "pythonpath"
        not in f"{lab.adapter.command({}, lab.index.paths)} {lab.adapter.advice({}, lab.index.paths)}".lower()
    )


def test_new_files_run_beside_saved_ones_under_landlock(open_lab, monkeypatch):
    monkeypatch.setattr(Sandbox, "detect", lambda allow_none: Sandbox("landlock"))
    text = "def test_it(): pass\n"
    lab = open_lab({"a.py": "def f(): pass", "tests/jstc/test_saved.py": text})
    files = {lab.project / "tests/jstc" / name: text for name in ("test_saved.py", "test_new.py")}
    assert lab.adapter.run(files, Conditions(), never).passed.keys() == {(path, "test_it") for path in files}
