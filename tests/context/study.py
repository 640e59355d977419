"""A project with the real analyser, reader, runner and embedder around it."""

import json
import shutil
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from jstc_tui.context import Agents, Graph
from jstc_tui.domain.model import Reply
from jstc_tui.domain.settings import Settings
from jstc_tui.wiring import open_ports

PACKAGES = Path(__file__).parent.parent / "node" / "node_modules"


class Study:
    def __init__(self, ports):
        self.language, self.vectors = ports.language(), ports.vectors()
        self.index = self.language.analyser.index()
        self.graph = Graph(self.index)
        self.reader = self.language.reader(self.index)

    def __getitem__(self, name):
        [function] = [function for function in self.index.functions if function.name == name]
        return function

    def agents(self, vectors=None, **options):
        analyser, vectors = self.language.analyser, vectors or self.vectors
        return Agents(self.index, self.graph, analyser, self.reader, vectors, **options)

    @cached_property
    def runner(self):
        self.language.runner.prepare(self.index)
        return self.language.runner

    def run(self, name, *calls):
        """(case, outcome) for each call, written as code."""
        cases = [self.reader.read(call, self[name])[0].case for call in calls]
        return list(zip(cases, self.runner.probe(cases), strict=True))


@contextmanager
def study(folder, home, files, packages=()):
    project = folder / "project"
    manifest = {"name": "demo", "version": "1.0.0", "dependencies": dict.fromkeys(packages, "*")}
    for name, content in {"package.json": json.dumps(manifest), **files}.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(content)
    for name in packages:
        if not (project / "node_modules" / name).exists():
            shutil.copytree(PACKAGES / name, project / "node_modules" / name)
    ports = open_ports(project, Settings(), home, print)
    try:
        yield Study(ports)
    finally:
        ports.close()


class ScriptedModel:
    """Answers by how the reply starts."""

    name = "scripted"

    def __init__(self, answers):
        self.answers = answers
        self.requests = []

    def complete(self, request, on_text=None, cancelled=None):
        self.requests.append(request)
        return Reply((self.answers.get(request.prefill, ""),), 1, 1)
