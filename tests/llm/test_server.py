"""The client of a model server, against mock servers."""

import math
import socket
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jstc_tui.domain.errors import Cancelled, JstcError, ModelError
from jstc_tui.domain.model import Reply, Request
from jstc_tui.llm import open_embedder, open_model
from jstc_tui.llm.remote import server as transport
from jstc_tui.llm.remote.address import Address, parse_address
from jstc_tui.llm.remote.continuation import Continuation
from tests.llm.mock_server import PATIENCE, drops, embeds, fails, refuses_the_key, says, stalls

NOWHERE = Path("no-models")
KEY = "sk-0123456789abcdef"
ASK = Request("S", "U")
CALL = Request("S", "U", "```js\nconst result = add(", open_brackets=1, stop=("```",))
STANDARD = {"model", "messages", "max_tokens", "temperature", "top_p", "seed", "stream", "stream_options"}
CONTINUING = ("continue_final_message", "add_generation_prompt")


def model_at(url, **options):
    return open_model(url, NOWHERE, None, **options)


def test_a_reply_streams_and_the_servers_counts_are_used(serve):
    server, heard = serve(says("Hel", "lo é", {"usage": {"prompt_tokens": 21, "completion_tokens": 3}})), []
    model = model_at(server.url)
    assert model.name == f"coder@127.0.0.1:{server.server_port}"
    assert model.complete(ASK, lambda *text: heard.append(text)) == Reply(("Hello é",), 21, 3)
    assert heard == [(0, "Hel"), (0, "lo é")]
    assert "Authorization" not in server.requests[0].headers


def test_a_server_that_does_not_stream_is_understood(serve):
    server = serve(fails(200, {"choices": [{"message": {"content": "1, 2); more"}}]}))
    assert model_at(server.url).complete(CALL).texts == ("1, 2)",)


def test_samples_are_in_flight_together_each_with_its_own_seed(serve):
    together = threading.Barrier(6, timeout=PATIENCE)

    def answer(exchange):
        together.wait()
        says(f"{exchange.body['temperature']} {exchange.body['seed']}")(exchange)

    model = model_at(serve(answer).url)
    texts = model.complete(replace(ASK, samples=6)).texts
    assert [text.split()[0] for text in texts] == ["0", *["0.8"] * 5] and len(set(texts)) == 6
    assert model.complete(replace(ASK, samples=6)).texts == texts


def test_a_sample_hangs_up_at_its_closing_bracket(serve):
    server = serve(stalls("')', ", "2);\nconst"))
    assert model_at(server.url).complete(CALL).texts == ("')', 2)",)
    assert server.hung_up.acquire(timeout=PATIENCE)
    body = server.requests[0].body
    assert body["messages"][-1] == {"role": "assistant", "content": CALL.prefill}
    assert (body["continue_final_message"], body["add_generation_prompt"]) == (True, False)


@pytest.mark.parametrize("known", [{"reasoning_effort"}, {"chat_template_kwargs", *CONTINUING}, set()])
def test_a_server_that_refuses_unknown_fields_gets_only_those_that_it_knows(serve, known):
    def strict(exchange):
        unknown = exchange.body.keys() - STANDARD - known or exchange.body["stream_options"].keys() - {"include_usage"}
        (fails(422, {"detail": "Extra inputs are not permitted"}) if unknown else says("1)"))(exchange)

    server = serve(strict)
    model = model_at(server.url)
    assert model.complete(CALL).texts == ("1)",)
    server.requests.clear()
    model.complete(CALL)
    assert [exchange.body.keys() - STANDARD for exchange in server.requests] == [known]


def test_thinking_is_switched_off_in_every_way_that_a_server_may_know(serve):
    server = serve(says("ok"))
    model_at(server.url).complete(ASK)
    body = server.requests[0].body
    assert (body["reasoning_effort"], body["chat_template_kwargs"]) == ("none", {"enable_thinking": False})


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(["", "```js\nit('adds', () => {\n  add(", "```javascript\nconst { add } = lib;\nadd("]),
    st.sampled_from(["1, 2)", "`a`, `b`)", "\n  1)"]),
    st.integers(1, 40),
)
def test_the_prefill_is_continued_whether_the_server_omits_repeats_or_ignores_it(start, rest, size):
    continuation, sent = Continuation("```js\nit('adds', () => {\n  add("), start + rest
    pieces = [continuation.add(sent[at : at + size]) for at in range(0, len(sent), size)]
    assert "".join(pieces) + continuation.add("", last=True) == rest


def test_cancelling_hangs_up_on_every_sample(serve):
    server = serve(stalls("a"))
    with pytest.raises(Cancelled):
        model_at(server.url).complete(replace(ASK, samples=3), cancelled=lambda: len(server.requests) == 3)
    assert all(server.hung_up.acquire(timeout=PATIENCE) for _ in range(3))


def test_a_passing_fault_is_retried_and_no_text_comes_twice(serve):
    server, heard = serve(fails(503, b"Loading"), drops("one "), fails(429, b""), says("one ", "two")), []
    assert model_at(server.url).complete(ASK, lambda _, text: heard.append(text)).texts == ("one two",)
    assert heard == ["one ", "two"]


def test_the_pause_is_the_one_that_the_server_asks_for_within_a_bound(serve, monkeypatch):
    pauses, sleep = [], transport.asyncio.sleep
    monkeypatch.setattr(transport.asyncio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))
    server = serve(fails(429, b"", ("Retry-After", "7")), fails(429, b"", ("Retry-After", "86400")), says("ok"))
    assert model_at(server.url).complete(ASK).texts == ("ok",)
    assert [pause for pause in pauses if pause] == [7, 20]


@pytest.mark.parametrize(
    ("answer", "message", "attempts"),
    [
        (drops(), "dropped the connection", 4),
        (drops("half"), "cut short", 4),
        (fails(429, {"error": "Slow down"}), r"HTTP 429 \(Slow down\).*last of 4 attempts", 4),
        (fails(500, b"<html>oops</html>"), r"HTTP 500 \(Internal Server Error\)", 4),
        (says("a", {"error": {"message": "out of memory"}}), r"mid-reply \(out of memory\)", 4),
        (refuses_the_key, r"HTTP 401 \(Incorrect key: Bearer \*\*\*\). Set JSTC_API_KEY", 1),
        (fails(400, {"message": "too \x1b[2Jlong"}), r"HTTP 400 \(too \[2Jlong\)", 4),
        (fails(307, b"", ("Location", "/elsewhere")), "redirects", 1),
        (fails(200, b"\xff\x00garbage"), "not in OpenAI's format", 1),
        (fails(200, {"choices": "many"}), "not in OpenAI's format", 1),
        (says(b"data: " + b"[" * 100_000 + b"\n"), "not in OpenAI's format", 1),
        (fails(200, b" " * (17 << 20)), "more than 16 MB", 1),
        (says({"choices": [{"delta": {"reasoning": "Hmm"}}]}), "on reasoning", 1),
    ],
)
def test_a_fault_is_named_after_a_bounded_number_of_attempts(serve, monkeypatch, answer, message, attempts):
    monkeypatch.setenv("JSTC_API_KEY", KEY)
    server = serve(answer)
    with pytest.raises(ModelError, match=f"^The server at {server.url} .*{message}"):
        model_at(server.url).complete(ASK)
    assert len(server.requests) == attempts


def test_keep_alive_lines_do_not_hide_a_stall(serve):
    server = serve(stalls("a"))
    model = model_at(server.url)
    model._server._timeout = 0.3
    with pytest.raises(ModelError, match=r"sent nothing for 0\.3 s.*--model-timeout"):
        model.complete(ASK)


def test_a_reply_that_never_ends_is_cut(serve):
    text, *_ = model_at(serve(stalls(*["word "] * 100)).url).complete(replace(ASK, max_tokens=2)).texts
    assert text.startswith("word word") and len(text) <= 64


def test_a_server_that_is_down_is_named(serve):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match=r"cannot be reached \(Connection refused\)"):
            model_at(f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_the_fragment_chooses_among_a_servers_models(serve):
    server = serve(says("ok"), models=("small:latest", "team/large"))
    with pytest.raises(ModelError, match="several models. End the URL with #NAME, one of: small:latest, team/large"):
        model_at(server.url)
    with pytest.raises(ModelError, match="no model 'huge'"):
        model_at(f"{server.url}#huge")
    small, large = model_at(f"{server.url}#small"), model_at(f"{server.url}/chat/completions#team/large")
    assert small.identity != large.identity
    large.complete(ASK)
    assert (server.requests[0].path, server.requests[0].body["model"]) == ("/v1/chat/completions", "team/large")


def test_a_server_without_a_list_of_models_needs_a_name(serve):
    server = serve(says("ok"), models=None)
    with pytest.raises(ModelError, match="name one: URL#NAME"):
        model_at(server.url)
    assert model_at(f"{server.url}#any").complete(ASK).texts == ("ok",)


def test_a_key_in_the_url_comes_before_the_variable(serve, monkeypatch):
    monkeypatch.setenv("JSTC_API_KEY", "for-another-server")
    server = serve(says(f"Your key is {KEY}."), key=KEY)
    with pytest.raises(ModelError, match="HTTP 401"):
        model_at(server.url)
    assert model_at(server.url.replace("//", f"//{KEY}@")).complete(ASK).texts == ("Your key is ***.",)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (f"ftp://{KEY}@127.0.0.1", ""),
        (f"http://me:{KEY}@127.0.0.1:port", ""),
        (f"http://me:a/{KEY}@127.0.0.1", ""),
        (f"http://[{KEY}@127.0.0.1", ""),
        (f"http://?key={KEY}", ""),
        ("http://127.0.0.1", f"{KEY}\nmore"),
    ],
)
def test_a_bad_url_or_key_is_refused_without_showing_the_secret(url, key):
    with pytest.raises(JstcError) as refusal:
        parse_address(url, key)
    assert KEY not in str(refusal.value)


def test_offline_allows_a_private_server_only(serve, monkeypatch):
    server = serve(says("ok"))
    assert model_at(server.url, offline=True).complete(ASK).texts == ("ok",)
    monkeypatch.setattr(Address, "on_the_internet", True)
    with pytest.raises(JstcError, match="--offline allows only servers on this machine or a private network"):
        model_at(server.url, offline=True)


def test_a_server_on_this_machine_is_never_reached_through_a_proxy(serve, monkeypatch):
    server, proxy = serve(says("direct")), serve(says("proxied"))
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    assert model_at(server.url).complete(ASK).texts == ("direct",)


def test_an_adapter_cannot_go_on_a_server(serve):
    with pytest.raises(JstcError, match="--lora needs a local model"):
        model_at(serve(says("")).url, lora="adapter.gguf")


def test_embeddings_come_back_in_order_as_unit_vectors(serve):
    embedder = open_embedder(NOWHERE, serve(embeds).url)
    texts = ["", "\ud800", "long " * 5000, *(f"name{number}" for number in range(40))]
    vectors = embedder.embed(texts)
    assert [math.hypot(*vector) for vector in vectors] == pytest.approx([1] * len(texts))
    assert [vectors[5], vectors[-1]] == embedder.embed([texts[5]]) + embedder.embed([texts[-1]])


@pytest.mark.parametrize(
    ("rows", "message"),
    [([], "format"), ([{"embedding": [0, 0]}], "format"), ([{"embedding": [1, 0]}], "changed its embedding model")],
)
def test_embeddings_that_would_spoil_the_index_are_refused(serve, rows, message):
    embedder = open_embedder(NOWHERE, serve(embeds, fails(200, {"data": rows})).url)
    with pytest.raises(ModelError, match=message):
        embedder.embed(["text"])
