"""Holds every language's guard to the table in behaviours.py, from a case to the test that is kept."""

from contextlib import ExitStack, closing
from functools import cache

import pytest

from jstc_tui import wiring
from jstc_tui.domain.case import Call, Case, Fixture, Let
from jstc_tui.domain.settings import Settings
from jstc_tui.oracle import Keeper
from tests.languages.behaviours import BEHAVIOURS, HEADERS, Exact, Instead, NoMeans, Refused
from tests.support import write_files

OTHER_FILES = {
    "javascript": {
        "package.json": '{"name": "subjects"}',
        "node_modules/paint/index.js": "const on = process.env.FORCE_COLOR; module.exports = (s) => on ? '*' : s",
    },
    "python": {
        "pyproject.toml": "",
        "site-packages/paint.py": "import os\nON = os.getenv('FORCE_COLOR')\npaint = lambda s: f'*{s}' if ON else s",
    },
    "java": {},
}


def row(behaviour, language):
    verdict, *subjects = BEHAVIOURS[behaviour]
    subject = dict(zip(HEADERS, subjects, strict=True))[language]
    return (subject.verdict, subject.subject) if isinstance(subject, Instead) else (verdict, subject)


def behaviours_of(language):
    return [one for one in BEHAVIOURS if not isinstance(row(one, language)[1], NoMeans)]


def source(language, behaviour):
    """The path and the text of its subject's module."""
    name = f"Subject{list(BEHAVIOURS).index(behaviour)}"
    loading, _, body = row(behaviour, language)[1].rpartition(" ;; ")
    suffix, rest = {
        "javascript": ("js", f"{loading};\nexports.act = function () {{ {body} }};"),
        "python": ("py", f"{loading}\ndef act():\n    {body}"),
        "java": (
            "java",
            f"public class {name} {{ {loading}\nstatic Object act() throws Exception {{ {body} }} }}",
        ),
    }[language]
    return f"{name}.{suffix}", f"{HEADERS[language]}\n{rest}\n"


@pytest.fixture(scope="module")
def open_subjects(home, tmp_path_factory):
    """Gives the index and the runner of a project with all of a language's subjects."""
    with ExitStack() as opened:

        @cache
        def subjects(name):
            files = dict(source(name, one) for one in behaviours_of(name)) | OTHER_FILES[name] | {"data.txt": "kept"}
            project = write_files(tmp_path_factory.mktemp("project"), files)
            language = opened.enter_context(closing(wiring.open_ports(project, Settings(), home, print))).language()
            language.runner.prepare(index := language.analyser.index())
            return index, language.runner

        yield subjects


def settings(test):
    fixtures = [one.value for one in test.case.statements if isinstance(one, Let) and isinstance(one.value, Fixture)]
    return tuple(one.args[0].value if one.kind == "set_variable" else one.kind for one in fixtures)


@pytest.mark.parametrize(("language", "behaviour"), [(name, one) for name in HEADERS for one in behaviours_of(name)])
def test_every_guard_gives_the_same_verdict(open_subjects, language, behaviour):
    index, runner = open_subjects(language)
    file, verdict = source(language, behaviour)[0], row(behaviour, language)[0]
    (function,) = [one for one in index.public if one.file == file and one.name.endswith("act")]
    case = Case((Call("result", function.access),))
    assert runner.observe(case).status in ("ok", "unsafe"), "the subject is faulty"

    test = Keeper(index, runner).keep(case, function.id, "user", frozenset(), force=True)

    is_pinned = not isinstance(test, str) and any(check.op in ("equals", "close") for check in test.case.checks)
    if isinstance(verdict, Refused):
        assert isinstance(test, str) and verdict.reason in test, test
    elif isinstance(verdict, Exact):
        assert is_pinned and settings(test) == verdict.sets, test
    else:
        assert not is_pinned, test
