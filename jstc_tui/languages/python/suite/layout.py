"""Spells strings and folds long lines, the way that Black and Ruff do."""

import re
from collections.abc import Iterator

WIDTH = 88
INDENT = "    "
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\blambda\b|\bfor\b| == | is |[][(){},:]""")


def string(text: str) -> str:
    quoted = repr(text)
    return f'"{quoted[1:-1]}"' if '"' not in text else quoted


def pattern(text: str) -> str:
    is_plain = text.isprintable() and '"' not in text and not text.endswith("\\")
    return f'r"{text}"' if "\\" in text and is_plain else string(text)


def folded(line: str, indent: str = "") -> Iterator[str]:
    """Opens the last outermost bracket that is within the width, with one item a line unless all fit on one."""
    groups = [cuts for cuts in _groups(line) if cuts[-1] - cuts[0] > 1]
    if len(indent + line) <= WIDTH:
        yield indent + line
    elif (sides := _sides(line)) and not (groups and groups[-1][-1] == len(line) - 1):
        whole = " ".join(sides)
        yield f"{indent}assert ("
        for part in [whole] if len(indent + INDENT + whole) <= WIDTH else sides:
            yield from folded(part, indent + INDENT)
        yield f"{indent})"
    elif groups:
        within = [cuts for cuts in groups if len(indent) + cuts[0] < WIDTH]
        yield from _opened(line, (within or groups)[-1], indent)
    else:
        yield indent + line


def _sides(line: str) -> list[str]:
    """Of the comparison that it asserts, the second with its sign."""
    depth = 0
    for token in _TOKEN.finditer(line) if line.startswith("assert ") else ():
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if depth == 0 and token[0] in (" == ", " is "):
            return [line[len("assert ") : token.start()], line[token.start() + 1 :]]
    return []


def _opened(line: str, cuts: list[int], indent: str) -> Iterator[str]:
    opening, inside, closing = line[: cuts[0] + 1], line[cuts[0] + 1 : cuts[-1]], line[cuts[-1] :]
    is_applied = re.search(r"[\w)\]]$", opening[:-1]) is not None
    items = [item for start, end in zip(cuts, cuts[1:], strict=False) if (item := line[start + 1 : end].strip())]
    yield indent + opening
    if len(cuts) == 2 and (is_applied or opening[-1] == "(" or " for " in inside):
        yield from folded(inside, indent + INDENT)
    elif is_applied and len(indent + INDENT + inside) <= WIDTH:
        yield indent + INDENT + inside
    else:
        for item in items:
            yield from folded(item + ",", indent + INDENT)
    yield indent + closing


def _groups(line: str) -> Iterator[list[int]]:
    """For each outermost pair of brackets, its positions with those of its own commas in between."""
    depth, cuts, binding = 0, [], ""
    for token in _TOKEN.finditer(line):
        word = token[0]
        if word in ("(", "[", "{"):
            depth += 1
            if depth == 1:
                cuts, binding = [token.start()], ""
        elif word in (")", "]", "}"):
            depth -= 1
            if depth == 0:
                yield [*cuts, token.start()]
        elif depth == 1 and word == "," and not binding:
            cuts.append(token.start())
        elif depth == 1 and (word in ("lambda", "for") or (word, binding) == (":", "lambda")):
            binding = word.strip(":")
