import pytest

from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.generation.use_cases.listing import match_use_cases, read_use_cases
from jstc_tui.store import DiskCache
from jstc_tui.store.vectors import HnswVectors

NOTES = """# Checkout

Things to check:
- [ ] a café's total includes tax
  even for one item
* rejects a negative price

1. rounds to cents
2) rounds to cents
---
// not this
-1 is not a quantity
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "cases.txt").write_bytes(NOTES.replace("\n", newline).encode(encoding))
    assert read_use_cases(tmp_path / "cases.txt") == [
        "a café's total includes tax even for one item",
        "rejects a negative price",
        "rounds to cents",
        "-1 is not a quantity",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b"# only a title\n\n", "no use cases"),
        ("adds up".encode("utf-16"), "not UTF-8 text. Save it again"),
        ("a café's total".encode("cp1252"), "not UTF-8 text. Save it again"),
        (b"PK\3\4\0\0", "not plain text"),
        (b"adds up\n" * 140_000, "limit of 1 MB"),
        (b"".join(b"case %d\n" % number for number in range(5001)), "5,001 use cases, and the limit is 5,000"),
        (b"adds up\n" + b"and so on " * 201, "2,000 characters: and so on"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_named_with_its_fault(tmp_path, content, message):
    if content is not None:
        (tmp_path / "cases.txt").write_bytes(content)
    with pytest.raises(JstcError, match=message) as error:
        read_use_cases(tmp_path / "cases.txt")
    assert "cases.txt" in str(error.value)


def test_use_cases_find_their_function_by_name_or_by_meaning(tmp_path, embedder):
    docs = {"Cart.add": "Puts a product in the cart.", "shippingCost": "Delivery fee for a parcel.", "slugify": ""}
    functions = (Function(f"a.js:{name}", name, "a.js", 1, 1, "", public=True, doc=doc) for name, doc in docs.items())
    vectors = HnswVectors(tmp_path / "vectors", embedder, DiskCache(tmp_path / "cache"))
    cases = [
        "slugify drops accents",
        "calling add() twice counts both",
        "heavy packages add to the postage price",
        "the moon orbits every month",
    ]
    scenarios, unmatched = match_use_cases(cases, Index("shop", functions=tuple(functions)), vectors)
    assert [scenario.function for scenario in scenarios] == ["a.js:slugify", "a.js:Cart.add", "a.js:shippingCost"]
    assert [(scenario.kind, scenario.text) for scenario in scenarios] == [("user", case) for case in cases[:3]]
    assert unmatched == cases[3:]
