"""What one confined command compiles, for the next."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from jstc_tui.languages.python.host import HARNESS, Host
from jstc_tui.sandbox import Sandbox
from tests.support import write_files

IMPORT_IT = f"""
import json, runpy, sys
runpy.run_path({str(HARNESS / "bytecode.py")!r})["install"]()
compiled = []
sys.addaudithook(lambda event, args: event == "compile" and compiled.append(args[1]))
import rates
print(json.dumps([rates.RATE, any(str(path).endswith("rates.py") for path in compiled)]))
"""


@pytest.fixture
def host(tmp_path):
    project = write_files(tmp_path / "project", {"rates.py": "RATE = 1\n"})
    return Host(project, Path(sys.executable), Sandbox.detect(), None, tmp_path)


def rate_and_whether_compiled(host, **changes):
    with host.keeping_bytecode(replace(host.jail(), **changes)) as jail:
        finished = host.sandbox.run([host.python, "-c", IMPORT_IT], jail, 60)
    assert finished.code == 0, finished.stderr
    return json.loads(finished.stdout)


def test_a_text_is_compiled_once_unless_hidden_files_were_in_view(host):
    assert rate_and_whether_compiled(host, shows_ignored=True) == [1, True]
    assert rate_and_whether_compiled(host) == [1, True]
    assert rate_and_whether_compiled(host) == [1, False]
    assert rate_and_whether_compiled(host, shows_ignored=True) == [1, True]
    (host.project / "rates.py").write_text("RATE = 2\n")
    assert rate_and_whether_compiled(host) == [2, True]


def test_a_link_in_its_place_is_not_kept(host):
    with host.keeping_bytecode(host.jail()) as jail:
        Path(jail.env["JSTC_NEW_BYTECODE"]).symlink_to(host.project / "rates.py")
    assert list(Path(jail.env["JSTC_BYTECODE"]).iterdir()) == []
