from jstc_tui.context import similar_errors
from jstc_tui.domain.facts import PastError
from jstc_tui.store import DiskCache
from jstc_tui.store.vectors import HnswVectors


def test_the_most_similar_mended_error_comes_first(tmp_path, embedder):
    vectors = HnswVectors(tmp_path / "vectors", embedder, DiskCache(tmp_path / "cache"))
    past = [
        PastError("timeout", "done() was never called", "a", "b"),
        PastError("error", "ReferenceError: options is not defined", "f(options)", "f({})"),
        PastError("error", "ReferenceError: config is not defined", "never mended"),
    ]
    assert similar_errors("error", "ReferenceError: config is not defined", past, vectors) == [past[1]]
    assert similar_errors("error", "anything", past[2:], vectors) == []
