"""Whole sessions whose models are mock servers, or a process that crashes."""

import json
import os
from contextlib import ExitStack, closing

import psutil
import pytest

from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.model import Request
from jstc_tui.domain.settings import Settings
from jstc_tui.home import Home
from jstc_tui.llm import child
from jstc_tui.ui.cli import invoke
from tests.llm.mock_server import drops, embeds, fails, refuses_the_key, says, stalls
from tests.support import GRADES, PASSWORD, saved_files, write_project

KEY = "sk-0123456789abcdef"
SIMPLE = {"without": ("search",), "form": "call", "embedder": "none"}


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project")


@pytest.fixture
def start(project, home):
    """Opens a session, with the list that its notices go to."""

    def opened(**settings):
        session, notices = wiring.open_session(project, Settings(**{**SIMPLE, **settings}), home=home), []
        session.subscribe(lambda event: isinstance(event, ev.Notice) and notices.append(event.text))
        return stack.enter_context(closing(session)), notices

    with ExitStack() as stack:
        yield opened


def knows_the_password(exchange):
    quote = "" if exchange.body["messages"][-1]["content"].endswith("'") else "'"
    says(f"{quote}{PASSWORD}')")(exchange)


def ask(session):
    session.machine.prepare()
    session.steering.ask(session.find("unlock"), "model call")
    session.machine.fulfil()


def test_each_fault_is_named_and_costs_no_kept_test(start, serve, project):
    server = serve(knows_the_password)
    session, notices = start(model=server.url, fresh=True)
    ask(session)
    kept = set(session.state.tests)
    for answer, cause in [
        (drops("'ope"), "dropped the connection"),
        (refuses_the_key, "HTTP 401"),
        (fails(429, b""), "HTTP 429"),
        (fails(500, b""), "HTTP 500"),
        (fails(200, b"<html>"), "not in OpenAI's format"),
    ]:
        server.answers = [answer]
        session.machine.use_model(server.url)
        ask(session)
        assert cause in notices[-1] and set(session.state.tests) == kept
    session.authoring.write()
    assert PASSWORD in saved_files(project)["index.test.js"]


def test_a_run_outlasts_a_stalled_server_and_leaves_the_key_nowhere(serve, project, home, tmp_path, monkeypatch, capfd):
    own = Home(tmp_path / "home")
    own.root.mkdir()
    own.tools.symlink_to(home.tools)
    monkeypatch.setenv("JSTC_HOME", str(own.root))
    monkeypatch.setenv("JSTC_API_KEY", KEY)
    write_project(project, {"index.js": GRADES + "module.exports.spy = () => process.env.JSTC_API_KEY ?? 'unset';\n"})
    server = serve(refuses_the_key, stalls(), key=KEY)
    encoder = serve(embeds, key=f"{KEY}-2")
    words = ["run", project, "--model", f"{server.url}?token={KEY}", "--model-timeout", 2, "--form", "call", "--json"]
    words += ["--embedder", encoder.url.replace("//", f"//{KEY}-2@"), "--without", "search", "--budget", 300]
    words += ["--junit", tmp_path / "junit.xml", "--markdown", tmp_path / "report.md"]

    assert invoke([str(word) for word in words]) == 0
    out, err = capfd.readouterr()
    assert "HTTP 401" in out and "sent nothing for 2 s" in out
    assert json.loads(out.splitlines()[-1])["tested"] == ["grade", "spy", "unlock"]
    assert "'unset'" in saved_files(project)["index.test.js"]
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in written if KEY.encode() in path.read_bytes()] == []
    assert KEY not in out + err + repr(os.environ)


def test_two_judges_vote_beside_the_writer(start, serve, project):
    write_project(project, {"index.js": GRADES.replace("score >= 90", "score >= 99")})
    answers = {"writer": " yes", "strict": " Yes.", "lenient": " no"}
    writer, strict, lenient = (serve(says(word), models=[name]) for name, word in answers.items())
    session, _ = start(model=writer.url, judges=(strict.url, lenient.url), only=("grade",))
    session.machine.run()
    (found,) = session.state.raised_suspects()
    votes = {judge.partition("@")[0]: is_bug for judge, is_bug in found.suspect.votes}
    assert votes == {"writer": True, "strict": True, "lenient": False}
    assert {request.body["messages"][-1]["content"] for request in strict.requests + lenient.requests} == {"Answer:"}


def test_a_failed_embedder_is_named_once_and_the_writer_carries_on(start, serve, project):
    write_project(project, {"index.js": GRADES.replace("return 'shut'", "return grade(0)")})
    encoder = serve(embeds, fails(500, {"error": "out of memory"}))
    session, notices = start(model=serve(knows_the_password).url, embedder=encoder.url)
    session.machine.run()
    (notice,) = notices
    assert "embedder failed" in notice and "out of memory" in notice
    assert any(PASSWORD in entry.code for entry in session.state.tests.values())


def test_a_run_outlasts_a_model_process_that_keeps_crashing(start, tiny_file, monkeypatch):
    exchange = child._Worker.exchange

    def killed_first(worker, question, *listeners):
        if isinstance(question, Request):
            worker.kill()
        return exchange(worker, question, *listeners)

    monkeypatch.setattr(child._Worker, "exchange", killed_first)
    session, notices = start(model=str(tiny_file), fresh=True)
    for _ in range(3):
        ask(session)
    assert "The model process stopped (Killed" in notices[0] and "goes on without it" in notices[-1]
    assert session.machine.run() == "dry" and session.state.tests
    assert [process for process in psutil.Process().children() if str(tiny_file) in process.cmdline()] == []
