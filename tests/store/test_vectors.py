import inspect
import random

import pytest

from jstc_tui.store import DiskCache, vectors
from jstc_tui.store.vectors import HnswVectors

TEXTS = ["aaa", "abab", "bbb", "xyz"]


class Letters:
    """Embeds a text as its letter counts, and remembers what it was asked."""

    def __init__(self, alphabet="abcdefghijklmnopqrstuvwxyz"):
        self.identity = alphabet
        self.asked = []

    def embed(self, texts):
        self.asked += texts
        counts = [[text.count(letter) for letter in self.identity] for text in texts]
        return [[count / (sum(n * n for n in row) ** 0.5 or 1) for count in row] for row in counts]


def index(folder, texts=TEXTS, embedder=None):
    return HnswVectors(folder / "vectors", embedder or Letters(), DiskCache(folder / "cache")).index(texts)


def test_nearest_gives_cosines_best_first(tmp_path):
    assert index(tmp_path).nearest("a", 2) == [(0, pytest.approx(1)), (1, pytest.approx(0.5**0.5))]


def test_k_may_be_anything(tmp_path):
    assert [position for position, _ in index(tmp_path).nearest("a", 99)] == [0, 1, 2, 3]
    assert index(tmp_path).nearest("a", 0) == []
    assert index(tmp_path, []).nearest("a", 3) == []


def test_equal_texts_are_all_found(tmp_path):
    assert len(index(tmp_path, ["a"] * 500 + [""]).nearest("a", 501)) == 501


def test_an_index_is_reused_and_only_new_texts_are_embedded(tmp_path):
    index(tmp_path)
    (file,) = (tmp_path / "vectors").iterdir()
    written, embedder = file.stat().st_ino, Letters()
    assert index(tmp_path, TEXTS, embedder).nearest("bbb", 1)[0][0] == 2
    assert file.stat().st_ino == written
    index(tmp_path, [*TEXTS, "new", "new"], embedder)
    assert embedder.asked == ["new"]


def test_another_embedder_gets_its_own_index(tmp_path):
    index(tmp_path)
    assert index(tmp_path, TEXTS, Letters("bx")).nearest("b", 2) == [(1, pytest.approx(1)), (2, pytest.approx(1))]


@pytest.mark.parametrize("damage", [lambda data: data[:50], lambda data: random.Random(1).randbytes(len(data))])
def test_a_damaged_file_is_rebuilt(tmp_path, damage):
    expected = index(tmp_path).nearest("a", 4)
    (file,) = (tmp_path / "vectors").iterdir()
    sound = file.read_bytes()
    file.write_bytes(damage(sound))
    assert index(tmp_path).nearest("a", 4) == expected
    assert file.read_bytes() == sound


def test_old_files_make_way(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "MAX_FILES", 2)
    for text in TEXTS:
        index(tmp_path, [text])
    assert len(list((tmp_path / "vectors").iterdir())) == 2


@pytest.mark.parametrize(("kind", "before"), [("small", "fill()"), ("read-only", "")])
def test_search_works_on_a_disk_that_takes_no_writes(on_disk, kind, before):
    search = f"HnswVectors(disk / 'v', Letters(), DiskCache(disk)).index({TEXTS}).nearest('b', 1)[0][0]"
    code = f"{inspect.getsource(Letters)}\n{before}\nprint({search}, list(disk.glob('v/*')))"
    assert on_disk(kind, code) == ["2 []"]
