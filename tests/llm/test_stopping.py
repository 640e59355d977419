import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jstc_tui.domain.model import Request
from jstc_tui.llm.stopping import SampleText


def stream(pieces, **options):
    sample, released = SampleText(Request("", "", **options)), ""
    for piece in pieces:
        if not sample.ended:
            sample.add(piece)
            released += sample.release()
    sample.ended = True
    assert released + sample.release() == sample.text
    return sample.text


@pytest.mark.parametrize(
    ("prefill", "depth", "kept"),
    [
        ("f(", 1, "1, [2, g(3)])"),
        ("f(", 1, "')', \")\", `)\n)`)"),
        ("f(", 1, r"'it\'s )', '\\')"),
        ("f(", 1, r"/\)/)"),
        ("```js\nit('x', () => {", 2, "\n  // it's fine\n  f(1);\n})"),
        ("it('", 1, "smiles :)', () => {})"),
    ],
)
def test_ends_with_the_last_open_bracket(prefill, depth, kept):
    assert stream([f"{kept};\nmore()".encode()], prefill=prefill, open_brackets=depth) == kept


def test_brackets_are_ignored_unless_asked_for():
    assert stream([b"a) b"]) == "a) b"


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.text("abé€"), st.text("abé€", min_size=1, max_size=3), st.integers(1, 5))
def test_however_bytes_arrive_nothing_of_a_stop_string_is_streamed(text, stop, size):
    data = text.encode()
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    assert stream(pieces, stop=(stop, "")) == text.partition(stop)[0]
