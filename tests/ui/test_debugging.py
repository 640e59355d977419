import threading
import time

from jstc_tui import wiring
from jstc_tui.domain.errors import Cancelled
from jstc_tui.domain.settings import Settings
from tests.support import PASSWORD, ScriptedModel, saved_files, string_call

NO_SEARCH = {"without": ("search",)}


async def test_the_prompt_follows_every_change_of_context(tui, grades):
    ui = await tui(grades, ScriptedModel("50)"), **NO_SEARCH)
    await ui.press("3", "3", "4")
    typed = "@param {number} score"
    assert typed in ui.pane(3)

    await ui.move_to("score: number")
    await ui.press("space")
    assert typed not in ui.pane(3) and "[-] score: number" in ui.pane(4)
    await ui.press("p")
    assert typed in ui.pane(3) and "[*] score: number" in ui.pane(4)
    await ui.answer("G", "semantic")
    assert typed not in ui.pane(3) and "semantic  switched off" in ui.pane(4)
    await ui.move_to("semantic")
    await ui.press("space")
    assert typed in ui.pane(3)

    await ui.answer("T", "score: string")
    await ui.answer("h", "scores come from a [form]")
    assert "@param {string} score" in ui.pane(3) and "scores come from a [form]" in ui.pane(3)
    await ui.press("u")
    assert "[form]" not in ui.pane(3)

    await ui.press("e", "down", "down", "down")
    await ui.type("Be brief. ")
    await ui.press("ctrl+s")
    assert "Your edited prompt" in ui.pane(3) and "Be brief." in ui.pane(3)
    await ui.press("P")
    assert "Be brief." not in ui.pane(3)

    await ui.press("4")
    await ui.move_to("score: number")
    await ui.press("enter")
    assert ui.app.main.pane.view == "source" and ui.app.main.pane.current.id == "index.js"


async def test_step_back_run_until_and_breakpoints(tui, grades):
    def broken(request):
        return string_call(request, "x").replace(")", ".no.such)")

    ui = await tui(grades, ScriptedModel(broken, lambda request: string_call(request, "x")), **NO_SEARCH)
    await ui.select("unlock")
    await ui.press("s", "s")
    assert "plan unlock" in ui.said and "plan✓" in ui.text
    await ui.press("S")
    assert ui.session.state.steps[-1].step.stage == "context"

    await ui.answer("B", "failure")
    await ui.press("C")
    assert ui.said.startswith("Breakpoint") and "✗" in ui.pane(5)
    await ui.answer("B", "failure")
    await ui.answer("U", "keep")
    assert ui.session.machine.next_step().stage == "keep"

    await ui.select("grade")
    await ui.answer("B", "work on grade")
    await ui.select("unlock")
    await ui.press("c")
    assert ui.said.startswith("Breakpoint") and ui.state.function.name == "grade" and "grade ●" in ui.pane(1)

    await ui.show("steps")
    await ui.move_to("generate unlock (model call)")
    await ui.press("enter")
    assert "Inputs" in ui.text and "function unlock(word)" in ui.text


async def test_rerun_with_a_hint_and_compare(tui, grades):
    model = ScriptedModel(lambda request: string_call(request, PASSWORD if "Ali Baba" in request.user else "please"))
    ui = await tui(grades, model, **NO_SEARCH)
    await ui.select("unlock")
    await ui.press("A")
    await ui.answer("h", "Ali Baba knows the word")
    await ui.press("R")
    assert any("'please'" in line and PASSWORD in line for line in ui.text.splitlines())
    assert any("│ +" in line and "Ali Baba" in line for line in ui.text.splitlines())
    await ui.press("escape")
    assert "100% of branches" in ui.said

    await ui.show("steps")
    await ui.press("end")
    await ui.move_to("context unlock")
    await ui.press("r")
    assert "which kept 2 tests" in ui.text
    await ui.press("enter", "escape")
    assert [PASSWORD in entry.code for entry in ui.session.state.tests.values()] == [True]


class Endless(ScriptedModel):
    """Writes a little, and then goes on until it is stopped."""

    def __init__(self):
        super().__init__()
        self.began = threading.Event()

    def complete(self, request, on_text=None, cancelled=None):
        on_text(0, "half a rep")
        self.began.set()
        while not cancelled():
            time.sleep(0.01)
        raise Cancelled


async def test_keys_work_during_a_request_and_stop_ends_it(tui, grades):
    model = Endless()
    ui = await tui(grades, model, **NO_SEARCH)
    await ui.show("reply")
    await ui.send("1", "down", "C")
    await ui.until(lambda: "half a rep" in ui.text)
    assert "WORKING" in ui.text and "left" in ui.text and "x stop" in ui.text
    await ui.send("up")
    await ui.until(lambda: ui.state.function.name == "grade")
    await ui.press("x")
    assert ui.said.startswith("Stopped") and "PAUSED" in ui.text


async def test_a_second_terminal_follows_and_changes_nothing(tui, grades, home):
    first = await tui(grades)
    second = await tui(wiring.follow_session(first.session.id, home))
    first.session.authoring.keep_trial(first.session.authoring.try_call("grade(95)", "index.js:grade"))
    await second.until(lambda: "grade(95)" in second.text)
    await second.press("5", "r")
    assert "read-only" in second.said and len(first.session.state.wanted_tests()) == 1


async def test_the_real_model_is_picked_asked_and_its_test_written(tui, grades, home):
    ui = await tui(wiring.open_session(grades, Settings(model="none", fresh=True), home=home), size=(80, 24))
    await ui.answer("m", "smol")
    assert "smollm2-360m" in ui.text.splitlines()[0]
    await ui.press("A")
    assert "1 grade(" in ui.text and ui.session.state.usage.completion_tokens
    await ui.press("w", "w")
    assert "grade(" in saved_files(grades)["index.test.js"]


async def test_code_in_a_hint_builds_the_receiver(tui, shop):
    ui = await tui(shop, ScriptedModel(lambda request: string_call(request, "WELCOME")), **NO_SEARCH)
    await ui.select("Cart.total")
    await ui.answer("h", "use `WELCOME` on `new Cart().add('tea', 450)`")
    await ui.press("A")
    assert "add('tea', 450)" in ui.pane(5) and "405" in ui.pane(5)
