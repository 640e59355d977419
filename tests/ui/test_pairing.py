import sys
from contextlib import nullcontext

from tests.support import PASSWORD, ScriptedModel, saved_files, string_call

NO_SEARCH = {"without": ("search",)}


async def keep(ui, call):
    await ui.answer("t", call)
    await ui.press("a")


async def test_continue_write_and_undo(tui, grades):
    ui = await tui(grades, size=(80, 24), steps=12)
    await ui.press("c", "w")
    assert "Press w or enter to write" in ui.text and "index.test.js  new file" in ui.text
    await ui.press("escape")
    assert not saved_files(grades)
    await ui.press("w", "enter")
    assert "grade(95)" in saved_files(grades)["index.test.js"] and "node --test" in ui.text
    await ui.press("u")
    assert not saved_files(grades)
    await ui.press("d")
    assert "+describe(" in ui.pane(5)


async def test_a_typed_call_becomes_a_test_to_rename_edit_and_reject(tui, grades, monkeypatch):
    ui = await tui(grades)
    await ui.press("t")
    await ui.type("91)")
    await ui.press("enter")
    assert "▶ grade(91)" in ui.text and "'A'" in ui.pane(5)
    await ui.press("a")
    await ui.answer("n", "gives the top grade")
    await ui.answer("N", "is 90 an A?")
    assert "★ gives the top grade" in ui.text and "✎ is 90 an A?  ada" in ui.text

    await ui.press("e", "f7")
    await ui.type("assert.strictEqual(grade(1), 'C');")
    await ui.press("ctrl+s")
    assert "does not pass" in ui.said and "grade(91)" in ui.pane(5)
    await ui.press("e", "end", "left", "left", "left", "backspace", "B", "ctrl+s")
    assert "grade(1)" in ui.pane(5) and "grade(91)" not in ui.pane(5)

    change = 'import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace("(1)", "(2)"))'
    monkeypatch.setenv("EDITOR", f"{sys.executable} -c '{change}'")
    monkeypatch.setattr(ui.app, "suspend", nullcontext)  # there is no terminal to hand over
    await ui.press("E")
    assert "grade(2)" in ui.pane(5)
    monkeypatch.setenv("EDITOR", "false")
    await ui.press("E")
    assert "nothing changed" in ui.said

    await ui.press("r")
    assert not ui.session.state.wanted_tests()
    await ui.press("u", "1")
    await ui.answer("N", "needs a C grade")
    assert len(ui.session.state.wanted_tests()) == 1 and "grade ✎" in ui.pane(1)


async def test_aim_at_a_line_and_describe_a_scenario(tui, grades):
    def reply(request):
        return string_call(request, PASSWORD if "5bcaff7f')` is true" in request.user else "")

    ui = await tui(grades, ScriptedModel(reply), **NO_SEARCH)
    await ui.select("unlock")
    await ui.answer("i", "returns 'shut' for an empty word")
    assert "unlock('')" in ui.pane(5) and "✓ returns 'shut' for an empty word" in ui.pane(5)
    await ui.press("enter", "n", "a")
    assert ui.said.startswith("Line 16 is covered") and PASSWORD in ui.pane(5)


async def test_failed_candidates_are_accepted_reported_or_repaired(tui, grades):
    wrong, right = (f"  assert.strictEqual(unlock('{word}'), 'open');\n}});" for word in ("cave", PASSWORD))
    model = ScriptedModel(wrong)
    ui = await tui(grades, model, **NO_SEARCH)
    await ui.select("unlock")
    ui.session.steering.ask("index.js:unlock", "model test")
    await ui.answer("U", "refine")
    await ui.press("5")
    await ui.move_to("failed")
    await ui.press("b")
    assert "✗ bug: unlock" in ui.pane(5)

    await ui.press("u")
    await ui.show("tests")
    await ui.move_to("failed")
    await ui.press("a")
    assert "'shut');" in ui.pane(5)

    model.replies = [right]
    await ui.move_to("failed")
    await ui.press("r")
    assert f"unlock('{PASSWORD}')" in ui.pane(5)


async def test_judging_a_suspect(tui, shop):
    ui = await tui(shop, **NO_SEARCH)
    await ui.select("shippingCost")
    await ui.answer("B", "suspect")
    await ui.press("f", "c")
    assert ui.said.startswith("Breakpoint") and "Suspects:1" in ui.text and "? shippingCost ◎" in ui.pane(1)
    await ui.show("suspects")
    await ui.press("b")
    await ui.answer("e", "bug.md")
    await ui.answer("E", "bug.test.js")
    assert "shippingCost(5000)" in (shop / "bug.md").read_text() and "skip" in (shop / "bug.test.js").read_text()
    await ui.press("r")
    assert "? shippingCost" in ui.pane(5)
    await ui.press("a")
    assert any("shippingCost(5000)" in entry.code for entry in ui.session.state.tests.values())
    await ui.press("enter")
    assert ui.app.main.pane.view == "source"


async def test_a_source_edit_is_noticed_and_the_user_decides(tui, grades):
    ui = await tui(grades)
    await keep(ui, "grade(1)")
    source = grades / "index.js"
    source.write_text(source.read_text().replace("return 'B'", "return 'Fail'"))
    await ui.until(lambda: "Behaviour changed in grade" in ui.said)
    await ui.press("b")
    assert "failing until the code is mended" in ui.pane(5)
    await ui.press("a")
    assert "'Fail');" in ui.pane(5) and "'Fail'" in ui.pane(3)


async def test_a_saved_test_that_expects_a_suspected_bug_has_no_tick(tui, grades):
    source = grades / "index.js"
    wrong = source.read_text().replace("score >= 90", "score >= 99")
    source.write_text(wrong.replace(" // => 'A'", ""))
    ui = await tui(grades, only=("grade",), **NO_SEARCH)
    await ui.select("grade")
    await ui.press("c", "w", "enter")
    await ui.show("tests")
    assert "✓ returns 'B'" in ui.pane(5) and saved_files(grades)
    source.write_text(wrong)
    ui.session.machine.notice_edits()
    await ui.press("c")
    assert "? returns 'B'" in ui.pane(5) and "It expects a suspected bug." in ui.pane(5)
    assert "✓ returns 'A'" in ui.pane(5)
