import subprocess
import sys
import textwrap
from contextlib import ExitStack, closing

import pytest

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from jstc_tui.oracle import Keeper
from tests.saving import Saving


class Lab:
    """The Python adapter, opened on some files."""

    def __init__(self, project, language):
        self.project, self.analyser, self.runner = project, language.analyser, language.runner
        self.index = self.analyser.index()
        self.runner.prepare(self.index)
        self.reader, self.suite = language.reader(self.index), Saving.of(language, self.index, project)
        ((self.adapter, _),) = language.suites(self.index)
        self.functions = {function.name: function for function in self.index.public}

    def case(self, code):
        (snippet,) = self.reader.read(textwrap.dedent(code), None)
        assert snippet.case, snippet.problems
        return snippet.case

    def passes(self, *command, **variables):
        """What a command of the user's prints, which must succeed."""
        env = {"PYTHONDONTWRITEBYTECODE": "1", **variables}
        done = subprocess.run(
            [sys.executable, "-m", *command], cwd=self.project, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def test(self, code):
        test = Keeper(self.index, self.runner).keep(self.case(code), "", "user", frozenset(), force=True)
        assert not isinstance(test, str), test
        return test


@pytest.fixture(scope="module")
def open_lab(home, tmp_path_factory):
    with ExitStack() as opened:

        def open_on(files, **settings):
            project = tmp_path_factory.mktemp("project")
            for name, text in {"pyproject.toml": "", **files}.items():
                (project / name).parent.mkdir(parents=True, exist_ok=True)
                (project / name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
            ports = wiring.open_ports(project, Settings(**{"python": sys.executable, **settings}), home, print)
            return Lab(project, opened.enter_context(closing(ports)).language())

        yield open_on
