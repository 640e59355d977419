"""Strings made from regular expressions."""

import re
from random import Random

import pytest

from jstc_tui.generation.search.patterns import matching

ATOMS = (
    "a",
    "Z",
    "-",
    r"\.",
    r"\/",
    ".",
    r"\d",
    r"\w",
    r"\s",
    r"\D",
    r"\W",
    r"\S",
    "[a-f0-9]",
    "[^a]",
    r"[^\w\s]",
    "[α-ω]",
)
REPEATS = ("", "", "?", "*", "+", "+?", "{3}", "{2,4}", "{2,}")


def random_pattern(random, depth=0):
    parts = []
    for _ in range(random.randint(1, 4)):
        atom = random.choice(ATOMS)
        if depth < 2 and random.random() < 0.25:
            choices = "|".join(random_pattern(random, depth + 1) for _ in range(random.randint(1, 3)))
            atom = f"({random.choice(('', '?:'))}{choices})"
        parts.append(atom + random.choice(REPEATS[:3] + ("{2}",) if atom.startswith("(") else REPEATS))
    return "".join(parts)


def test_generated_strings_match_their_patterns():
    random = Random(1)
    for _ in range(300):
        pattern = random_pattern(random)
        assert re.fullmatch(pattern, matching(pattern, random)), pattern


@pytest.mark.parametrize(
    ("pattern", "same_in_python"),
    [
        (r"^#?([0-9a-f]{3}){1,2}$", None),
        (r"""^(['"])\w+\1$""", None),
        (r"^[0-9a-f]{64}-\d+$", None),
        (r"(?<year>\d{4})-(?<month>\d\d)", r"\d{4}-\d\d"),
        (r"<[^]+>", r"<[\s\S]+>"),
        (r"\p{L}+", r"[a-z]+"),
    ],
)
def test_everyday_and_javascript_patterns_are_matched(pattern, same_in_python):
    for seed in range(20):
        assert re.fullmatch(same_in_python or pattern, matching(pattern, Random(seed)))


def test_every_alternative_comes_up():
    assert {matching("^(GET|PUT|POST)$", Random(seed)) for seed in range(30)} == {"GET", "PUT", "POST"}


@pytest.mark.parametrize("pattern", ["", "(", r"\k<name>", r"\u{1F600}"])
def test_an_unreadable_pattern_gives_an_empty_string(pattern):
    assert matching(pattern, Random(0)) == ""


def test_strings_stay_short_and_encodable():
    assert len(matching("a{100000}", Random(0))) < 100
    assert matching(r"[\ud800-\udbff]\udc00", Random(0)).encode()
