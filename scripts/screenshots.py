"""Regenerates docs/images/*.svg from real runs, with the model in use, on copies of the examples."""

import asyncio
import os
import re
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from jstc_tui import wiring  # noqa: E402
from jstc_tui.domain.settings import Settings  # noqa: E402
from jstc_tui.home import Home  # noqa: E402
from tests.ui.driving import Driver, driving  # noqa: E402

IMAGES = ROOT / "docs" / "images"
SIZE = (124, 36)
STEPS = 160
LOGIN = (
    "const login = await request(app).post('/staff/login').send({ password: 'blue-heron' });",
    "const token = login.body.token;",
)


def save(ui: Driver, name: str) -> None:
    svg = ui.app.export_screenshot(title="jstc", simplify=True)
    if any(path in svg for path in (str(ROOT), tempfile.gettempdir(), str(Path.home()) + "/")):
        raise SystemExit(f"{name}.svg would show a path of this machine")
    # Without its web fonts, the picture fetches nothing when it is viewed.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL).replace("Fira Code,", "Fira Code, DejaVu Sans Mono,")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # or some viewers drop the indentation
    (IMAGES / f"{name}.svg").write_text(svg, "utf-8")
    print(f"docs/images/{name}.svg")


async def debugging(ui: Driver) -> None:
    await ui.select("normalizePort")
    await ui.press("A", "3", "[", "4")
    await ui.answer("h", "a negative port, such as -1, gives false")
    await ui.press("3")
    save(ui, "context")
    await ui.press("R")
    save(ui, "compare")
    await ui.press("escape", "[", "1")


async def pairing(ui: Driver) -> None:
    await ui.select("Cart.total")
    await ui.answer("t", "new Cart().add('tea', 450, 2).total('WELCOME')")
    save(ui, "pair")
    await ui.press("a", "1")


async def generating(ui: Driver) -> None:
    await ui.press("c")
    await ui.select("applyDiscount")
    await ui.press("4", "5", "1")
    save(ui, "main")
    await ui.select("shippingCost")
    await ui.show("suspects")
    save(ui, "suspect")
    await ui.press("w")
    save(ui, "write")


async def unblocking(ui: Driver) -> None:
    await ui.select("GET /staff/count")
    await ui.press("W")
    save(ui, "why")
    await ui.press("+")
    await ui.send(*LOGIN[0], "enter", *LOGIN[1])
    await ui.settle()
    save(ui, "set-up")
    await ui.press("ctrl+s", "V", "a")
    save(ui, "review")


def copy_of(example: str, work: str) -> Path:
    ignored = shutil.ignore_patterns("test", "node_modules")
    return Path(shutil.copytree(ROOT / "examples" / example, Path(work, example), ignore=ignored))


async def main() -> None:
    real = Home.locate()
    IMAGES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        home = Home(Path(work, "home"))
        home.root.mkdir()
        home.models.symlink_to(real.models)
        home.tools.symlink_to(real.tools)
        os.environ["JSTC_HOME"] = str(home.root)  # so the developer's own keys and theme do not apply
        os.environ.pop("NO_COLOR", None)
        service = copy_of("bookings", work)
        (service / "node_modules").mkdir()
        for name in ("express", "supertest"):
            (service / "node_modules" / name).symlink_to(ROOT / "tests" / "node" / "node_modules" / name)
        with closing(wiring.open_session(service, Settings(model="none", runner="node"), home=home)) as session:
            async with driving(session, SIZE, patience=600) as ui:
                await unblocking(ui)
        with closing(wiring.open_session(copy_of("shop", work), Settings(steps=STEPS), home=home)) as session:
            if session.machine.model is None:
                raise SystemExit("The screenshots need a model: run `make setup`.")
            async with driving(session, SIZE, patience=600) as ui:
                for scene in (debugging, pairing, generating):
                    await scene(ui)


if __name__ == "__main__":
    asyncio.run(main())
