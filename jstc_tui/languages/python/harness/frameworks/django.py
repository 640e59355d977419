"""Django's views, through the client that pytest-django gives."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterator
from typing import Any

from .base import Framework, Input, Way, placeholder

_PLACEHOLDER = re.compile(r"\(\?P<(?P<group>\w+)>(?P<pattern>[^()]*)\)|<(?:(?P<converter>\w+):)?(?P<name>\w+)>")
_METHODS = ("get", "post", "put", "patch", "delete")


class Django(Framework):
    name = "django"
    needs = "pytest-django"
    client_class = "django.test.Client"
    keywords = {
        "query": "query_params={}",
        "headers": "headers={}",
        "form": "data={}",
        "body": 'data={}, content_type="application/json"',
    }
    set_cookie = "{0}.cookies[{1}] = {2}"
    parts = {"status": "status_code", "location": 'headers["location"]', "body": "json()", "text": "content.decode()"}
    sources = {
        **dict.fromkeys(("json.loads(request.body)", "request.data"), "body"),
        **dict.fromkeys(("request.GET", "request.query_params"), "query"),
        "request.POST": "form",
        "request.headers": "headers",
        "request.COOKIES": "cookies",
    }

    def application_of(self, client: Any) -> Any:
        return importlib.import_module("django.urls").get_resolver() if self._is_client(client) else None

    def ways(self, application: Any, prefix: str = "/") -> Iterator[Way]:
        for entry in application.url_patterns:
            pattern = prefix + str(entry.pattern).strip("^$")
            if hasattr(entry, "url_patterns"):
                yield from self.ways(entry, pattern)
                continue
            path = _PLACEHOLDER.sub(lambda found: f":{found['group'] or found['name']}", pattern)
            if not re.search(r"[][()\\*+?|]", path):  # no URL can be made from a pattern of any other shape
                inputs = list(map(_input, _PLACEHOLDER.finditer(pattern)))
                yield from (Way(f"{method} {path}".strip(), view, inputs) for method, view in _views(entry.callback))

    def hides_errors(self, client: Any) -> bool:
        return not getattr(client, "raise_request_exception", True)

    def is_own_page(self, response: Any) -> bool:
        return re.match(rb'\n<!doctype html>\n<html lang="en">\n<head>\n  <title>', response.content) is not None


def _input(found: re.Match[str]) -> Input:
    if found["group"]:
        return Input(found["group"], {"type": "string", "pattern": f"^{found['pattern']}$"})
    return placeholder(found["name"], found["converter"])


def _views(callback: Any) -> Iterator[tuple[str, Any]]:
    """A function, the methods of a class, or the actions of a REST framework's view set."""
    cls = getattr(callback, "cls", None) or getattr(callback, "view_class", None)
    if cls is None:
        yield "", callback
    for method, name in (getattr(callback, "actions", None) or dict(zip(_METHODS, _METHODS))).items():
        if method in _METHODS and (view := getattr(cls, name, None)):
            yield method.upper(), view
