import math

import numpy as np
import pytest

from jstc_tui.llm import open_embedder
from jstc_tui.llm.folder import ModelFolder


def closest(embedder, query, texts):
    target, *vectors = embedder.embed([query, *texts])
    return texts[np.argmax(np.array(vectors) @ target)]


def test_finds_a_signature_by_meaning(embedder):
    signatures = ["parseDate(text)", "removeDirectory(path)", "sendMail(recipient, body)", "shuffle(array)"]
    assert closest(embedder, "delete a folder", signatures) == "removeDirectory(path)"
    assert closest(embedder, "put a list in random order", signatures) == "shuffle(array)"


def test_hashed_features_stand_in_for_a_missing_or_damaged_file(tmp_path, embedder):
    missing = open_embedder(tmp_path)
    ModelFolder(tmp_path).embedder.parent.mkdir()
    ModelFolder(tmp_path).embedder.write_bytes(b"GGUF")
    assert open_embedder(tmp_path).identity == missing.identity != embedder.identity
    assert closest(missing, "parsing urls", ["write_file(path)", "parseURL(text)", "addDays(n)"]) == "parseURL(text)"


@pytest.mark.parametrize("real", [True, False])
def test_any_text_gets_its_own_unit_vector(real, embedder, tmp_path):
    chosen = embedder if real else open_embedder(tmp_path)
    vectors = chosen.embed(["", "()", "日本語 \0 \ud800", "long " * 5000, "plain"])
    assert [math.hypot(*vector) for vector in vectors] == pytest.approx([1] * 5, abs=1e-4)
    assert chosen.embed(["plain"]) == vectors[-1:]
    assert chosen.embed([]) == []
