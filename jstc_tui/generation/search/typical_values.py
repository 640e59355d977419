"""The values that a person would try first, by type and by what a parameter is called."""

import re
from functools import cache

from jstc_tui.domain.case import Scalar

STRINGS = ("hello", "hello world", "abc", "a", "", "Hello, World!", "42", "a,b", " padded ", "one\ntwo", "key=value")
NUMBERS = (1, 2, 3, 0, -1, 10, 5, 100, 2.5, 1000, -10, 0.5)
SEPARATORS = ("", "", " ", ",", "\n", "\n    ", ".", "/", "-", "=", ":")
FILE_NAMES = ("notes.txt", "data.json", "copy.txt", "docs/readme.md", "new/deep/file.txt", "docs", "backup", "docs/sub")
FILE_CONTENTS = ("hello\n", '{"name":"Ada"}', "", "first\n\nsecond\n", "[1,2]")
FOLDERS: tuple[dict[str, str], ...] = (
    {"readme.md": "hello\n"},
    {},
    {"readme.md": "hello\n", "sub/list.txt": "one\ntwo\n"},
    {"a.txt": "a", "b.json": "{}", ".hidden": "", "sub/c.txt": "c", "sub/deep/d.md": ""},
)
URLS = (
    "https://example.com/docs/page.html?lang=en#top",
    "http://www.example.com/",
    "https://blog.example.org/2020/post",
    "/docs/page",
    "../index.html",
    "//example.com",
    "example.com",
    "mailto:ada@example.com",
)

_BY_NAME: dict[str, tuple[Scalar, ...]] = {
    r"url|uri|href|link|origin|endpoint": URLS,
    r"host|hostname|domain": ("example.com", "localhost:8080"),
    r"email|mail": ("ada@example.com",),
    r"encoding|charset|enc": ("utf8", "base64", "hex"),
    r"name|title|label": ("name", "Ada", "other"),
    r"key|id|prop|property|field": ("a", "b", "name"),
    r"html|markup": ('<p><a href="/docs">Docs</a> <a href="https://example.org/">Home</a></p>',),
    r"json": ('{"a":1}', "[1,2]"),
    r"date|time|timestamp": ("2020-01-15", "2020-01-15T10:30:00Z", "10:30"),
    r"version": ("1.2.3",),
    r"colou?r|hex": ("#ff8800",),
    r"method|verb": ("GET", "POST"),
    r"mime|mimetype": ("text/html", "application/json"),
    r"flags?|argv|args": ("--verbose", "-v", "--name=Ada"),
    r"mode": (0o755, 0o644),
    r"port": (8080, 0, "3000"),
    r"status": (200, 404, 500, 204, 302, 304),
    r"ms|delay|timeout|interval|wait": (1, 10, 0),
    r"lat|latitude|lon|lng|longitude": (51.5, -0.15, 10, 120),
}


@cache
def named(name: str) -> tuple[Scalar, ...]:
    """Values that suit the last telling word of a name such as `baseUrl` or `max_delay`."""
    for word in reversed(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)):
        for pattern, values in _BY_NAME.items():
            if re.fullmatch(pattern, word.lower()):
                return values
    return ()
