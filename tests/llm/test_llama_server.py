"""A real llama-server on loopback. `make test` installs it."""

import os
import re
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest

from jstc_tui import wiring
from jstc_tui.doctor import models as doctor
from jstc_tui.domain.errors import Cancelled, ModelError
from jstc_tui.domain.model import Request
from jstc_tui.domain.settings import Settings
from jstc_tui.llm import open_embedder, open_model
from tests.support import write_project

KEY = "sk-0123456789abcdef"
PATIENCE = 300
CALL = Request("Write tests.", "Add two numbers.", "```js\nconst sum = add(", max_tokens=16, open_brackets=1)
# The model's own template, but that the reply starts within a thought unless that is switched off.
THINKING = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.reasoning_content %}<think>{{ m.reasoning_content }}"
    "</think>{% endif %}{{ m.content }}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{% if enable_thinking is not false %}<think>{% endif %}{% endif %}"
)


@contextmanager
def llama_server(home, folder, model, *options):
    program = shutil.which("llama-server", path=home.tools / "llama-server/bin") or shutil.which("llama-server")
    assert program, "llama-server is not installed: run tests/install-programs"
    log = folder / "server.log"
    command = [program, "--model", model, "--host", "127.0.0.1", "--port", "0", "--offline", "--no-warmup", *options]
    environment = {**os.environ, "LLAMA_API_KEY": KEY, "OMP_WAIT_POLICY": "PASSIVE"}
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file, env=environment) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (found := re.search(r"listening on (http://\S+)\s", log.read_text(errors="replace"))):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text(errors="replace")
                time.sleep(0.05)
            yield found[1]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def writer(home, tmp_path_factory):
    options = ("--parallel", "2", "--ctx-size", "2048", "--jinja", "--chat-template", THINKING)
    with llama_server(home, tmp_path_factory.mktemp("writer"), home.models / "smollm2-360m.gguf", *options) as url:
        yield url


@pytest.fixture(scope="module")
def encoder(home, tmp_path_factory):
    model = home.models / "embedders/all-minilm-l6-v2.gguf"
    with llama_server(home, tmp_path_factory.mktemp("encoder"), model, "--embeddings") as url:
        yield url


@pytest.fixture
def served(writer, home, monkeypatch):
    monkeypatch.setenv("JSTC_API_KEY", KEY)
    return open_model(writer, home.models, None, timeout=PATIENCE)


def test_a_missing_key_is_noticed_before_any_prompt(writer, home):
    with pytest.raises(ModelError, match="HTTP 401.*JSTC_API_KEY"):
        open_model(writer, home.models, None)


def test_samples_stream_side_by_side_and_continue_the_prefill(served):
    heard = []
    reply = served.complete(replace(CALL, samples=2, temperature=0), lambda sample, _: heard.append(sample))
    assert all(re.fullmatch(r"\w+, \w+\)", text) for text in reply.texts), reply.texts
    assert heard != sorted(heard) and heard != sorted(heard, reverse=True)
    assert 20 < reply.prompt_tokens < 50 and reply.completion_tokens >= len(heard)


def test_a_model_that_would_think_first_answers_at_once(served, writer, home):
    assert (
        "Paris" in served.complete(Request("Answer briefly.", "What is the capital of France?", max_tokens=8)).texts[0]
    )
    assert doctor.writer(Settings(model=writer, model_timeout=PATIENCE), home).state == "ok"


def test_the_server_answers_again_after_a_cancelled_request(served):
    heard = []
    with pytest.raises(Cancelled):
        served.complete(replace(CALL, open_brackets=0), lambda *text: heard.append(text), lambda: bool(heard))
    assert served.complete(replace(CALL, max_tokens=1)).completion_tokens == 1


def test_a_prompt_beyond_a_slots_context_is_refused_in_the_servers_words(served):
    assert served.context_size == 1024
    with pytest.raises(ModelError, match="HTTP 400.*context size"):
        served.complete(Request("", "word " * 2000))


def test_embeddings_agree_with_those_of_the_same_file_run_locally(encoder, embedder, home, served):
    texts = ["remove a directory", "parse a date"]
    *remote, _ = open_embedder(home.models, encoder, timeout=PATIENCE).embed([*texts, "!" * 5000])
    assert (np.array(remote) * np.array(embedder.embed(texts))).sum(axis=1) == pytest.approx([1, 1], abs=0.01)


def test_a_session_keeps_a_test_that_the_server_wrote(writer, encoder, home, served, tmp_path):
    project = write_project(tmp_path / "project", {"index.js": "exports.shout = (name) => name.toUpperCase();\n"})
    settings = Settings(model=writer, embedder=encoder, model_timeout=PATIENCE, prompt_tokens=150, form="call")
    with closing(wiring.open_session(project, settings, home=home)) as session:
        session.machine.prepare()
        session.steering.focus(next(iter(session.state.targets)))
        while not session.state.tests:
            assert not session.machine.step().end.error
        assert {entry.test.origin for entry in session.state.tests.values()} == {"model call"}
