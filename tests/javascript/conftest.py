"""Fixtures for the JavaScript adapter: real Node, the real sandbox and a real cache."""

import pytest

from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.tools import find_node, node_tools
from jstc_tui.sandbox import Sandbox
from jstc_tui.store import DiskCache


@pytest.fixture(scope="session")
def host_for(home, tmp_path_factory):
    """Each call gives a Host for that project, with an empty cache and scratch folder of its own."""
    node, tools, sandbox = find_node(), node_tools(home.tools, offline=True), Sandbox.detect()

    def build(project):
        cache = DiskCache(tmp_path_factory.mktemp("cache"))
        return Host(project.resolve(), node, tools, sandbox, cache, tmp_path_factory.mktemp("scratch"))

    return build
