import shutil
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from jstc_tui.languages.java import Java
from jstc_tui.languages.java.build import Build
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.tools import java_tools
from jstc_tui.sandbox import Sandbox
from tests.saving import Saving


@pytest.fixture(scope="session")
def open_java(home, tmp_path_factory):
    tools, sandbox = java_tools(home.tools), Sandbox.detect()
    return lambda project, build=None: Java(
        Host(project, tools, build or Build(), sandbox, tmp_path_factory.mktemp("j"))
    )


@pytest.fixture(scope="session")
def zoo(open_java, tmp_path_factory):
    project = Path(shutil.copytree(Path(__file__).with_name("zoo"), tmp_path_factory.mktemp("java") / "zoo"))
    with closing(open_java(project)) as java:
        index = java.analyser.index()
        java.runner.prepare(index)
        yield SimpleNamespace(
            project=project,
            index=index,
            runner=java.runner,
            reader=java.reader(index),
            suite=Saving.of(java, index, project),
        )
