"""Fixtures for the whole suite. `make test` installs the model, the embedder and the Node.js tools first."""

import compileall
import os
import shutil
import venv
from pathlib import Path

import pytest

from jstc_tui.home import Home

CASES = Path(__file__).parent / "cases"
CHECKOUT = Home(Path(__file__).resolve().parent.parent)
TEST_MODEL = "smollm2-360m"

collect_ignore = ["cases", "node", "suite/format-1"]


def pytest_configure():
    """An installed jstc has bytecode. A checkout has none under PYTHONDONTWRITEBYTECODE, and tests start it often."""
    compileall.compile_dir(CHECKOUT.root / "jstc_tui", quiet=1)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A temporary JSTC_HOME with the checkout's tools and model files, and sessions and caches of its own."""
    temporary = Home(tmp_path_factory.mktemp("home"))
    CHECKOUT.tools.mkdir(exist_ok=True)
    temporary.tools.symlink_to(CHECKOUT.tools)
    # One link a file, so that no test changes the developer's models or runs on a larger one that they use.
    temporary.models.mkdir()
    for name in (f"{TEST_MODEL}.gguf", "embedders/all-minilm-l6-v2.gguf"):
        link = temporary.models / name
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(CHECKOUT.models / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JSTC_HOME", os.fspath(temporary.root))
        yield temporary


@pytest.fixture(scope="session")
def model(home):
    from jstc_tui.llm import open_model

    opened = open_model(TEST_MODEL, home.models, None)
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def embedder(home):
    from jstc_tui.llm import open_embedder

    opened = open_embedder(home.models)
    assert "minilm" in opened.identity, "the embedder is not installed: run `make test`"
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """Without the plugins of our own environment, which double the time that pytest takes to start."""
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    return str(folder)


@pytest.fixture(scope="session")
def case_project(tmp_path_factory):
    """Each call gives a new, writable copy of tests/cases/NAME."""

    def copy(name):
        return Path(shutil.copytree(CASES / name, tmp_path_factory.mktemp("case") / name, symlinks=True))

    return copy
