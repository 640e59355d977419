import asyncio

from jstc_tui.ui.state import Item
from jstc_tui.ui.tui.dialogs import Page
from tests.support import write_project


async def test_filter_sort_and_fold(tui, shop):
    ui = await tui(shop)
    assert "Press c to test them all" in ui.text

    await ui.send("/", *"nrmx", "backspace", *"prt", "enter", "L")  # typed ahead, yet each key lands in its place
    await ui.settle()
    assert ui.state.query == "nrmprt" and not ui.app.current_theme.dark
    assert ui.state.function.name == "normalizePort" and "parsePrice" not in ui.pane(1)
    await ui.press("escape")
    assert "parsePrice" in ui.pane(1) and ui.state.function.name == "normalizePort"

    await ui.answer("t", "normalizePort('80')")
    await ui.press("a", "o")
    assert "normalizePort" in ui.pane(1).splitlines()[-1] and "least tested first" in ui.text
    await ui.press("o", "home", "enter")
    assert "▸ src/cart.js" in ui.pane(1) and "Cart.add" not in ui.pane(1)


async def test_graph_with_back_and_forward(tui, shop):
    ui = await tui(shop)
    await ui.select("applyDiscount")
    await ui.press("2")
    assert ui.pane(2).splitlines()[0].split() == ["╭──", "Cart.total", "caller"]
    await ui.press("up", "enter")
    assert ui.state.function.name == "Cart.total" and "callee" in ui.pane(2) and "src/cart.js ─" in ui.text
    await ui.press("<")
    assert ui.state.function.name == "applyDiscount"
    await ui.press(">")
    assert ui.state.function.name == "Cart.total"
    await ui.select("writeStock")
    assert "══ writeStockSync twin" in ui.pane(2)


async def test_source_marks_and_unexported_functions(tui, tmp_path):
    source = "function half(n) {\n  return n / 2;\n}\n"
    source += "exports.f = (n) => {\n  if (n > 9) {\n    return 1;\n  }\n  return half(n);\n};\n"
    ui = await tui(write_project(tmp_path, {"index.js": source}))
    await ui.answer("t", "f(0)")
    await ui.press("a")
    lines = ui.pane(3).splitlines()
    assert [lines[number - 1][2] for number in (2, 5, 6, 8)] == ["m", "~", "!", "+"]
    assert "survives" in lines[1] and "never true" in lines[4]

    await ui.press("3", "n")
    assert ui.app.main.pane.current == Item("line", "index.js", 5)
    assert "half" not in ui.pane(1)
    await ui.press(".")
    assert "half" in ui.pane(1)


async def test_mouse_theme_zoom_and_copy(tui, shop):
    ui = await tui(shop)
    await ui.pilot.click("#pane-1", offset=(8, 3))
    await ui.settle()
    assert ui.state.function.name == "Cart.add"
    top = next(line for line in ui.text.splitlines() if "Suspects" in line)
    await ui.pilot.click(offset=(top.index("Suspects") + 1, ui.text.splitlines().index(top)))
    await ui.settle()
    assert ui.app.main.pane.view == "suspects"
    await ui.pilot.click(offset=(ui.text.splitlines()[-1].index("help"), 39))
    await ui.settle()
    assert isinstance(ui.app.screen, Page)

    await ui.press("escape", "3", "z")
    assert "Functions" not in ui.text
    await ui.press("y", "L", "escape")
    assert ui.app.clipboard == "  add(product, price, quantity = 1) {"
    assert not ui.app.current_theme.dark and "Functions" in ui.text


async def test_remapped_keys(tui, grades, tmp_path, monkeypatch):
    monkeypatch.setenv("JSTC_HOME", str(tmp_path))
    (tmp_path / "interface.toml").write_text('theme = "light"\n[keys]\nstep = "f10"')
    (grades / "interface.toml").write_text('[keys]\nwrite = "s"')
    ui = await tui(grades)
    steps = len(ui.session.state.steps)
    await ui.press("s")
    assert len(ui.session.state.steps) == steps and "f10 step" in ui.text and "press f10" in ui.said
    await ui.press("f10")
    assert len(ui.session.state.steps) == steps + 1 and not ui.app.current_theme.dark


async def test_errors_say_what_to_do(tui, grades, tmp_path):
    ui = await tui(grades)
    await ui.press("A")
    assert "That needs a model. Press m to choose one." in ui.text
    await ui.press("w")
    assert "no tests to write yet. Press c" in ui.text
    await ui.answer("t", "grade(((")
    assert ui.state.messages[-1][1] == "error"
    await ui.press("t")
    assert "grade(((" in ui.text, "refused text is offered again"


async def test_a_project_without_sources_leaves_the_screen_usable(tui, tmp_path):
    ui = await tui(write_project(tmp_path, {"notes.txt": ""}))
    assert "holds no source files" in ui.text
    await ui.press("s", "4", "2", "t", "o", "down", "enter", "y")
    await ui.send("q")
    await asyncio.sleep(0)
    await ui.until(lambda: ui.app.return_code == 0)
