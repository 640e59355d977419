"""Finds the code in Markdown."""

import re
import textwrap
from collections.abc import Callable, Collection, Iterator

from jstc_tui.domain.code import Example

_BLOCK = re.compile(
    r"^(?P<heading>#{1,6}[ \t].*)$"
    r"|^[ \t]*(?P<fence>```+|~~~+)[ \t]*(?P<language>[\w-]*).*\n(?P<fenced>(?:.*\n)*?)[ \t]*(?P=fence)"
    r"|(?<=\n\n)(?P<indented>(?:(?:    |\t)(?![ \t]*(?:```|~~~)).*\n\n*)+)",
    re.MULTILINE,
)


def examples_in(
    path: str, markdown: str, languages: Collection[str], is_code: Callable[[str], bool] = lambda _: False
) -> Iterator[Example]:
    """The fenced blocks in those languages, and the blocks of no stated language for which `is_code` holds.

    Each has the heading above it as its title.
    """
    title = ""
    for match in _BLOCK.finditer(markdown + "\n"):
        if match["heading"]:
            title = match["heading"].strip("# \t").replace("`", "")
            continue
        group = "fenced" if match["fence"] else "indented"
        code, language = textwrap.dedent(match[group]).rstrip(), (match["language"] or "").lower()
        if code and ((match["fence"] and language in languages) or (not language and is_code(code))):
            yield Example(code, path, markdown.count("\n", 0, match.start(group)) + 1, title)
