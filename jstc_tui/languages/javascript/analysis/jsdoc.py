"""Reads documentation comments."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

_MARGIN = re.compile(r"^[ \t]*(?:\*(?!/)|//+) ?", re.MULTILINE)
_TAG = re.compile(r"(?:^[ \t]*|(?<=\s)(?=@(?:param|returns?)\b))@(\w+)[ \t]?", re.MULTILINE)
_NAME = re.compile(r"\[\s*([\w$.\[\]]+?)\s*(?:=\s*(.*?))?\](?=\s|$)|(?:\.\.\.)?([\w$.\[\]]+)")
_FENCED = re.compile(r"```\w*\n(.*?)```", re.DOTALL)
_CAPTION = re.compile(r"<caption>.*?</caption>", re.DOTALL)


@dataclass(frozen=True)
class Tag:
    tag: str
    body: str
    offset: int  # lines from the start of the comment
    type: str = ""
    name: str = ""
    optional: bool = False
    default: str = ""


@dataclass(frozen=True)
class Doc:
    text: str  # all of it but the examples
    summary: str
    tags: tuple[Tag, ...]

    def all(self, *names: str) -> list[Tag]:
        return [tag for tag in self.tags if tag.tag in names]

    @property
    def params(self) -> list[Tag]:
        return self.all("param", "arg", "argument")

    @property
    def returns(self) -> str:
        return next((tag.type for tag in self.all("returns", "return")), "")

    @property
    def examples(self) -> list[tuple[int, str]]:
        """(offset, code) of each @example, and of each fenced block in the summary."""
        found = [(0, code) for code in _FENCED.findall(self.summary)]
        for tag in self.all("example"):
            found += [(tag.offset, code) for code in _FENCED.findall(tag.body) or [_CAPTION.sub("", tag.body)]]
        return [(offset, textwrap.dedent(code).strip()) for offset, code in found if code.strip()]


def parse_doc(comment: str) -> Doc:
    if comment.startswith("/*"):
        comment = comment[2:-2].removeprefix("*").rstrip("*")
        content = re.sub(r"(?m)^[ \t]*\* ?", "", comment)
    else:
        content = _MARGIN.sub("", comment)
    summary, *rest = _TAG.split(content)
    offset, tags = summary.count("\n"), []
    for name, body in zip(rest[::2], rest[1::2], strict=True):
        tags.append(_tag(name, body.rstrip(), offset))
        offset += body.count("\n")
    shown = [summary.strip(), *(f"@{tag.tag} {tag.body}".strip() for tag in tags if tag.tag != "example")]
    return Doc("\n".join(shown).strip(), summary.strip(), tuple(tags))


def typedefs(comments: Iterable[str]) -> dict[str, str]:
    """The types that @typedef and @callback name, as expressions."""
    aliases = {}
    for comment in comments:
        if "@typedef" not in comment and "@callback" not in comment:
            continue
        doc = parse_doc(comment)
        fields = ", ".join(f"{tag.name}: {tag.type or '*'}" for tag in doc.all("property", "prop"))
        for tag in doc.all("typedef"):
            if not tag.type.startswith("import("):
                aliases[tag.name] = f"{{{fields}}}" if fields else tag.type
        aliases |= {tag.name: "function" for tag in doc.all("callback")}
    return aliases


def _tag(tag: str, body: str, offset: int) -> Tag:
    kind, rest = _braced(body.strip())
    named = _NAME.match(rest)
    if named is None:
        return Tag(tag, body, offset, kind)
    kind = kind or _braced(rest[named.end() :].strip())[0]  # Some authors put the name first.
    return Tag(tag, body, offset, kind, named[1] or named[3], bool(named[1]) or kind.endswith("="), named[2] or "")


def _braced(source: str) -> tuple[str, str]:
    """What the leading braces hold, and what follows them."""
    depth = 0
    for position, character in enumerate(source if source.startswith("{") else ""):
        depth += (character == "{") - (character == "}")
        if depth == 0:
            return " ".join(source[1:position].split()), source[position + 1 :].strip()
    return "", source
