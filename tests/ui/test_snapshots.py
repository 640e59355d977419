"""Screens of an imported session. Its events are written out here, so that only the interface decides what shows."""

import pytest

from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.facts import Evidence, Fact
from jstc_tui.domain.records import dumps
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.session.exchange import export_session, import_session
from tests.support import write_project

SOURCE = """\
function normalizePort(value) {
  const port = parseInt(value, 10);
  if (Number.isNaN(port)) return value;
  if (port >= 0) return port;
  return false;
}

const parseHost = (text) => text.split(':')[0];

module.exports = { normalizePort, parseHost };
"""
PORT, HOST = "net.js:normalizePort", "net.js:parseHost"
HOSTILE = "[bold]x[/] [/oops] [@click=app.quit]q\x1b[2J\x1b]0;title\x07\x08"


def attempt(hint, reply, *results):
    step = ev.Step("generate", PORT, strategy="model call")
    candidate = ev.Candidate(0, f"normalizePort({reply}", None, "model call")
    return [
        ev.StepStarted(step),
        ev.Prompted(f"=== user ===\nCall normalizePort.\n{hint}\n=== reply ===\nnormalizePort("),
        ev.Replied((reply,)),
        ev.Proposed((candidate,)),
        *results,
        ev.StepEnded(seconds=1.5),
    ]


def history():
    functions = (ev.Outline(PORT, "normalizePort", "net.js", 1, 6), ev.Outline(HOST, "parseHost", "net.js", 8, 8))
    goals = ev.FileGoals("net.js", "", tuple(range(10)), (1, 2, 2, 3, 3, 4, 4, 5, 8, 10), "fsmsbsbsss")
    facts = (
        Fact("semantic", "type", "value: string | number", Evidence("net.js", 2, "parseInt"), 0.9, 9),
        Fact("library", "signature", "parseInt(text, radix) reads a number", Evidence("net.js", 2), 0.8, 12, 0.71),
        Fact("structural", "twin", "parseHost is in the same file", Evidence("net.js", 8), 0.6, 400),
    )
    test = Test("t1", PORT, "returns 8080 for '8080'", Case(()), "model call", frozenset({0, 1, 3, 5, 6, 9}))
    suspect = Suspect("s1", HOST, "example", "the README says 'a', but it gives 'a:1'", Case(()), hard=True)
    return [
        ev.Opened(ev.FORMAT, "/elsewhere/net", Settings()),
        ev.StepStarted(ev.Step("index", task="sources")),
        ev.Indexed("net", functions, (goals,), (PORT, HOST)),
        ev.Baselined(0, 0, frozenset()),
        ev.StepEnded(),
        ev.StepStarted(ev.Step("context", PORT, task="deep")),
        ev.Gathered(PORT, facts, "deep"),
        ev.StepEnded(),
        *attempt(
            "value: string",
            "'8080')",
            ev.Kept(test, "assert.strictEqual(normalizePort('8080'), 8080);"),
            ev.Assessed(0, "kept"),
            ev.Suspected(suspect, "assert.strictEqual(parseHost('a:1'), 'a');"),
        ),
        *attempt("value: string | number", f"'{HOSTILE}')", ev.Assessed(0, "failed", f"it gave {HOSTILE}")),
        ev.Noted(PORT, "Ask Grace about named pipes", "ada"),
    ]


@pytest.fixture
def imported(tmp_path, home):
    store, project = wiring.open_sessions(home), write_project(tmp_path / "net", {"net.js": SOURCE})
    journal = store.create(tmp_path)
    for event in history():
        journal.append(dumps(event))
    journal.close()
    (tmp_path / "session.json").write_bytes(export_session(store, journal.id))
    id = import_session(store, tmp_path / "session.json", project)
    return wiring.open_session(project, Settings(model="none"), id, home)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_screens(tui, imported, size):
    events = len(imported.events)
    ui = await tui(imported, size=size)
    screens = {
        "first": (), "prompt": "33", "reply": "3", "context": "4", "tests": "5", "why": "5", "suspects": "5",
        "steps": "5", "step": ("enter",), "compare": ("escape", "="), "breakpoints": ("escape", "B"),
        "palette": ("escape", ":"), "help": ("escape", "?"),
    }  # fmt: skip
    for name, keys in screens.items():
        await ui.press(*keys)
        ui.matches(name)
        assert "\x1b" not in ui.text
    assert len(imported.events) == events and not imported.machine.indexed, (
        "an imported session runs nothing until asked"
    )

    await ui.press("escape", "s")
    assert imported.machine.indexed


async def test_no_meaning_rests_on_colour(tui, imported, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    ui = await tui(imported)
    ui.matches("first")
    styles = [segment.style for strip in ui.app.screen._compositor.render_strips() for segment in strip]
    colours = [colour.get_truecolor() for style in styles if style for colour in (style.color, style.bgcolor) if colour]
    assert colours and all(red == green == blue for red, green, blue in colours)
