"""Small JavaScript projects in a warm worker, with real Node.js and the real sandbox."""

import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.case import Call, Case, Export, ListOf, Lit, Record, Value
from jstc_tui.domain.code import Index
from jstc_tui.languages.javascript import JavaScript
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.runner import JsRunner
from jstc_tui.languages.javascript.tools import find_node, node_tools
from jstc_tui.sandbox import Sandbox
from jstc_tui.store import DiskCache
from tests.support import write_project


def value(data):
    if isinstance(data, dict):
        return Record(tuple((key, value(field)) for key, field in data.items()))
    if isinstance(data, list):
        return ListOf(tuple(map(value, data)))
    return data if isinstance(data, Value) else Lit(data)


def call(function, *args, module="index.js", name="result", **options):
    callee = Export(module, (function,)) if isinstance(function, str) else function
    return Call(name, callee, tuple(map(value, args)), **options)


def case(*statements, checks=()):
    return Case(statements, tuple(checks))


@dataclass
class Project:
    host: Host
    index: Index
    runner: JsRunner

    def function(self, name):
        (found,) = (function for function in self.index.public if function.name == name)
        return found

    def goals_at(self, text, *kinds, file="index.js"):
        """The ids of the goals on the one line that holds `text`."""
        lines = (self.host.project / file).read_text().splitlines()
        (line,) = (number for number, line in enumerate(lines, 1) if text in line)
        found = {goal.id for goal in self.runner.goals.within(file, line, line) if goal.kind in kinds}
        assert found, f"no {kinds} at {text}"
        return found


@contextmanager
def warm_project(folder, home, files):
    project = write_project(folder.resolve() / "project", files)
    scratch = Path(tempfile.mkdtemp(dir=folder))
    tools = node_tools(home.tools, offline=True)
    host = Host(project, find_node(), tools, Sandbox.detect(), DiskCache(folder / "cache"), scratch)
    with closing(JavaScript(host)) as language:
        index = language.analyser.index()
        assert not index.skipped
        language.runner.prepare(index)
        yield Project(host, index, language.runner)
