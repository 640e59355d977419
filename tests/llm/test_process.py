"""The child process and the decoder's edges, on a tiny model with random weights."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from jstc_tui.domain.errors import ModelError
from jstc_tui.domain.model import Request
from jstc_tui.llm import open_model
from jstc_tui.llm.child import RESTARTS
from jstc_tui.llm.convert import convert

REQUEST = Request("", "hello", max_tokens=4)


@pytest.fixture
def tiny(tiny_file):
    with closing(open_model(str(tiny_file), tiny_file.parent, None)) as model:
        yield model


def workers(file, parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if child.status() != psutil.STATUS_ZOMBIE and str(file) in child.cmdline()]


def test_starts_on_first_use_and_ends_on_close(tiny, tiny_file):
    assert (tiny.name, tiny.context_size, workers(tiny_file)) == ("tiny", 256, [])
    tiny.complete(REQUEST)
    assert len(workers(tiny_file)) == 1
    tiny.close()
    assert workers(tiny_file) == []


def test_a_crash_fails_one_request_only(tiny, tiny_file):
    expected = tiny.complete(REQUEST)
    (worker,) = workers(tiny_file)
    worker.suspend()
    polls = []

    def kill_once_asked():
        polls.append(None)
        if len(polls) == 2:
            worker.send_signal(signal.SIGKILL)
        return False

    with pytest.raises(ModelError, match=r"stopped \(Killed"):
        tiny.complete(REQUEST, cancelled=kill_once_asked)
    assert tiny.complete(REQUEST) == expected


def test_a_process_that_keeps_crashing_is_given_up(tiny, tiny_file):
    for _ in range(1 + RESTARTS):
        tiny.complete(REQUEST)
        (worker,) = workers(tiny_file)
        worker.kill()
        os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
    with pytest.raises(ModelError, match="lack of memory.*crashed 4 times, and is not restarted"):
        tiny.complete(REQUEST)
    assert workers(tiny_file) == []


def test_a_listener_that_fails_does_not_mix_up_replies(tiny):
    expected = tiny.complete(REQUEST)
    with pytest.raises(ZeroDivisionError):
        tiny.complete(Request("", "other", samples=8), lambda *_: 1 / 0)
    assert tiny.complete(REQUEST) == expected


def test_dies_with_its_parent(tiny_file):
    script = (
        "import sys, pathlib, jstc_tui.llm as llm\n"
        "model = llm.open_model(sys.argv[1], pathlib.Path(), None)\n"
        "print(model.count_tokens('x'), flush=True)\n"
        "input()"
    )
    command = [sys.executable, "-c", script, tiny_file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"1\n"
        (worker,) = workers(tiny_file, parent.pid)
        parent.kill()
    _, alive = psutil.wait_procs([worker], timeout=20)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_imports_nothing_from_the_current_folder(tiny, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit('imported from the project')")
    monkeypatch.chdir(tmp_path)
    assert tiny.count_tokens("xab\ud800") == 3


def test_more_samples_than_fit_together_are_decoded_in_turns(tiny):
    request = Request("", "hello", samples=40, max_tokens=200, temperature=50.0)
    texts = tiny.complete(request).texts
    assert len(set(texts)) > 30
    assert texts[0] == tiny.complete(replace(request, samples=1)).texts[0]


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        (None, "S\n\nU\n\n"),
        ("{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}", "[system]S[user]U[assistant]"),
        ("{{ raise_exception('no') if messages[0].role == 'system' }}<{{ messages[0].content }}>", "<S\n\nU>"),
    ],
)
def test_prompts_follow_the_files_own_template(tiny_folder, tmp_path, template, prompt):
    (tiny_folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": template}))
    convert(tiny_folder, tmp_path / "chat.gguf")
    with closing(open_model("chat", tmp_path, None)) as model:
        assert model.complete(Request("S", "U", max_tokens=1)).prompt_tokens == len(prompt)


def test_a_file_that_llama_cpp_rejects_is_named_with_the_reason(tiny_file):
    tiny_file.write_bytes(tiny_file.read_bytes().replace(b"llama", b"alpac"))
    model = open_model(str(tiny_file), tiny_file.parent, None)
    with closing(model), pytest.raises(ModelError, match=r"cannot load .*tiny\.gguf.*alpac"):
        model.complete(REQUEST)


class DictCache(dict):
    def get(self, key, kind):
        return super().get(key)

    put = dict.__setitem__


def test_a_cached_reply_streams_without_starting_the_model(tiny_file):
    cache, streamed = DictCache(), []
    with closing(open_model(str(tiny_file), tiny_file.parent, cache)) as model:
        first = model.complete(REQUEST)
        model.close()
        assert model.complete(REQUEST, lambda *text: streamed.append(text)) == replace(first, cached=True)
        assert (first.cached, streamed, workers(tiny_file)) == (False, [(0, first.texts[0])], [])
        assert not model.complete(replace(REQUEST, seed=1)).cached
    tiny_file.write_bytes(tiny_file.read_bytes()[:-8] + bytes(8))
    with closing(open_model(str(tiny_file), tiny_file.parent, cache)) as other_weights:
        assert not other_weights.complete(REQUEST).cached
