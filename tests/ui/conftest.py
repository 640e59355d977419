import asyncio
import inspect
import shutil
from contextlib import AsyncExitStack, closing
from pathlib import Path

import pytest

from tests.support import scripted_session, write_project
from tests.ui.driving import driving

SHOP = Path(__file__).parents[2] / "examples" / "shop"


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs async tests, and ends their apps on the loop that began them."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}

    async def main():
        async with pyfuncitem.funcargs["opened"]:
            await pyfuncitem.obj(**arguments)

    asyncio.run(main())
    return True


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "VISUAL", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LOGNAME", "ada")


@pytest.fixture
def opened():
    return AsyncExitStack()


@pytest.fixture
def grades(tmp_path):
    return write_project(tmp_path / "grades")


@pytest.fixture
def shop(tmp_path):
    return Path(shutil.copytree(SHOP, tmp_path / "shop", ignore=shutil.ignore_patterns("test")))


@pytest.fixture
def tui(home, opened):
    """Opens the app on a session, or on a new one for a project."""

    async def start(where, model=None, size=(140, 40), **settings):
        session = scripted_session(where, home, model, **settings) if isinstance(where, Path) else where
        opened.enter_context(closing(session))
        return await opened.enter_async_context(driving(session, size))

    return start
