"""Repairs that come before parsing: fences, prose, and replies that were cut off."""

import re
from collections.abc import Callable

from jstc_tui.domain.tests import Feedback

_OPAQUE = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"""
    r"""|(?P<string>'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\])*`)"""
    r"""|(?P<lead>[(,=:\[!&|?]\s*)(?P<pattern>/(?![/*])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/)""",
    re.DOTALL,
)
_FENCE = re.compile(r"^[ \t]*```[ \t]*(\w*)[^\n`]*$|```[ \t]*$", re.MULTILINE)
_OTHER_LANGUAGES = frozenset({"sh", "bash", "shell", "console", "json", "text", "txt", "python", "html", "yaml"})
_KEYWORDS = (
    "const|let|var|import|export|return|await|async|function|class|new|throw|typeof|else|case|for|if|delete|void|yield"
)
_PROSE = re.compile(
    rf"^[ \t]*(?:#+ |\*\*\w|(?:[-*]|\d+\.) [A-Z*]|"
    rf"(?!(?:{_KEYWORDS})\b)[A-Za-z][a-z']*,? (?!in |of |instanceof |as )[A-Za-z]).*",
    re.MULTILINE,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BLOCK_OPENER = re.compile(r"(\)|=>|\belse|\btry|\bfinally|\bcatch|\bdo)\s*\Z")
_DANGLING = re.compile(r"""(?:[\w$'"]+\s*:|=>|[-+*/%,.=&|?<>!]|\b(?:new|await|function)\b[\w\s]*)\s*\Z""")


def blank(text: str) -> str:
    """The same length and lines, so that positions hold."""
    return re.sub(r"[^\n]", " ", text)


def skeleton(code: str) -> str:
    """The code at its own length, with comments blanked and the insides of strings and patterns filled."""

    def hide(match: re.Match[str]) -> str:
        if match["comment"]:
            return blank(match[0])
        literal = match["string"] or match["pattern"]
        return (match["lead"] or "") + '"' + "_" * (len(literal) - 2) + '"'

    return _OPAQUE.sub(hide, code)


def statement_end(shape: str, start: int) -> int:
    """Where the statement at `start` of a skeleton ends, going by brackets alone."""
    depth = 0
    for position in range(start, len(shape)):
        character = shape[position]
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return position
        if depth == 0 and character in ";\n":
            return position + 1
    return len(shape)


def extract_code(text: str, note: Callable[[Feedback], None]) -> str:
    text = re.sub(r"<think>.*?</think>", "", text.replace("\r\n", "\n").removeprefix("\ufeff"), flags=re.DOTALL)
    blocks = _fenced(text)
    if blocks != [text]:
        note(Feedback("fences", "Took the code out of its Markdown fences."))
    return "\n".join(_closed(_without_prose(block, note), note) for block in blocks)


def _fenced(text: str) -> list[str]:
    fences = list(_FENCE.finditer(text))
    if not fences:
        return [text]
    # A reply that continues a prefilled block starts inside it.
    before = text[: fences[0].start()]
    inside = not fences[0][1] and bool(re.search(r"[\w$]\(", _PROSE.sub("", before)))
    blocks, start, language = [], 0, ""
    for fence in fences:
        if inside and language not in _OTHER_LANGUAGES:
            blocks.append(text[start : fence.start()])
        inside, start, language = bool(fence[1]) or not inside, fence.end(), (fence[1] or "").lower()
    return [*blocks, text[start:]] if inside and language not in _OTHER_LANGUAGES else blocks


def _without_prose(code: str, note: Callable[[Feedback], None]) -> str:
    code = re.sub(r"^([ \t]*)> ", r"\1  ", code, flags=re.MULTILINE) if code.lstrip().startswith("> ") else code
    for line in _PROSE.finditer(skeleton(code)):
        note(Feedback("prose", "Left out the prose around the code."))
        code = code[: line.start()] + blank(code[line.start() : line.end()]) + code[line.end() :]
    return code


def _closed(code: str, note: Callable[[Feedback], None]) -> str:
    """Closes what a token limit left open. Half an assertion is dropped: it would expect the wrong thing."""
    shape = skeleton(code)
    if not _open_brackets(shape):
        return code
    note(Feedback("cut off", "Closed the brackets that the reply left open."))
    code = code[: len(shape.rstrip())]
    if quote := re.search(r"['\"`](?=[^\n]*\Z)", re.sub(r'"_*"', lambda m: blank(m[0]), shape.rstrip())):
        code = code.rstrip("\\") + quote[0]
    shape = skeleton(code)
    opened = _open_brackets(shape)
    blocks = [at for at in opened if shape[at] == "{" and _BLOCK_OPENER.search(shape, max(0, at - 20), at)]
    inner = [at for at in opened if not blocks or at > blocks[-1]]
    if inner:
        start = max(shape.rfind(mark, 0, inner[0]) for mark in ";\n{") + 1
        if re.match(r"\s*(await |return )?(assert|expect)\b", shape[start:]):
            code = code[:start]
    while dangling := _DANGLING.search(skeleton(code), max(0, len(code) - 80)):
        code = code[: dangling.start()]
    return code + "".join(_CLOSERS[code[at]] for at in reversed(_open_brackets(skeleton(code))))


def _open_brackets(shape: str) -> list[int]:
    opened: list[int] = []
    for bracket in re.finditer(r"[][(){}]", shape):
        if bracket[0] in _CLOSERS:
            opened.append(bracket.start())
        elif opened:
            opened.pop()
    return opened
