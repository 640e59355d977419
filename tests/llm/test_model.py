"""The real model, through its child process."""

import threading
from contextlib import closing
from dataclasses import replace

import pytest

from jstc_tui.domain.errors import Cancelled, ModelError
from jstc_tui.domain.model import Request
from jstc_tui.llm import open_model

CALL = Request(
    system="You write JavaScript.",
    user="Call this with an example name:\nfunction greet(name) { return 'Hello, ' + name.trim(); }",
    prefill="```js\nconst message = greet(",
    samples=4,
    max_tokens=16,
    temperature=1.0,
    open_brackets=1,
)


def test_answers_in_the_chat_template_and_ends_by_itself(model):
    reply = model.complete(Request("Answer briefly.", "What is the capital of France?", max_tokens=30))
    assert "Paris" in reply.texts[0]
    assert "<|" not in reply.texts[0]
    assert reply.completion_tokens < 30


def test_samples_differ_stream_and_end_with_the_call(model):
    streamed = [""] * CALL.samples

    def collect(sample, text):
        streamed[sample] += text

    reply = model.complete(CALL, collect)
    assert tuple(streamed) == reply.texts
    assert len(set(reply.texts)) > 1
    assert all(text.endswith(")") for text in reply.texts)


def test_a_string_can_follow_the_prefills_bracket(model):
    assert model.complete(replace(CALL, samples=1)).texts[0][0] in "'\""


def test_the_seed_changes_every_sample_but_the_greedy_first(model):
    one, other = (model.complete(replace(CALL, seed=seed, samples=8, temperature=2.0)).texts for seed in (1, -2))
    assert one[0] == other[0]
    assert one[1:] != other[1:]


def test_a_reply_does_not_depend_on_earlier_prompts(model, home):
    with closing(open_model(model.name, home.models, None)) as fresh:
        cold = fresh.complete(CALL)
    model.complete(replace(CALL, user="Call this with two numbers:\nfunction add(a, b) {}", max_tokens=2))
    assert model.complete(CALL) == cold


def test_a_stop_string_is_left_out(model):
    request = Request("", "Count to ten.", prefill="1, 2, 3,", stop=(", 6",), max_tokens=20)
    assert model.complete(request).texts == (" 4, 5",)


def test_a_prompt_that_does_not_fit_is_refused(model):
    with pytest.raises(ModelError, match=f"too long.*{model.context_size}"):
        model.complete(Request("", "word " * model.context_size))


def test_cancelling_a_reply_leaves_the_model_as_it_was(model):
    expected = model.complete(CALL)
    seen = []
    with pytest.raises(Cancelled):
        model.complete(CALL, lambda *text: seen.append(text), lambda: bool(seen))
    assert model.complete(CALL) == expected


def test_counts_tokens_while_another_thread_is_in_a_long_prompt_and_cancels_it(model):
    expected = model.complete(CALL)
    polls, reading, cancel, outcome = [], threading.Event(), threading.Event(), []

    def cancelled():
        polls.append(None)
        if len(polls) > 5:
            reading.set()
        return cancel.is_set()

    def read_long_prompt():
        try:
            model.complete(Request("", "word " * 3900), lambda *text: outcome.append(text), cancelled)
        except Cancelled:
            outcome.append("cancelled")

    model.count_tokens("")
    thread = threading.Thread(target=read_long_prompt)
    thread.start()
    reading.wait()
    count = model.count_tokens("hello world")
    cancel.set()
    thread.join()
    assert (count, outcome) == (2, ["cancelled"])
    assert model.complete(CALL) == expected
