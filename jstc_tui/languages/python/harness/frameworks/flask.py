"""Flask's views, through its test client."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Iterator
from typing import Any

from .base import Framework, Way, placeholder

_PLACEHOLDER = re.compile(r"<(?:(\w+)[^:>]*:)?(\w+)>")


class Flask(Framework):
    name = "flask"
    application_class = "flask.Flask"
    router_class = "flask.Blueprint"
    mount = "{0}.register_blueprint({1})"
    client_class = "flask.testing.FlaskClient"
    client = "{0}.test_client()"
    keywords = {"query": "query_string={}", "headers": "headers={}", "form": "data={}", "body": "json={}"}
    set_cookie = "{0}.set_cookie({1}, {2})"
    parts = {"status": "status_code", "location": "location", "body": "json", "text": "text"}
    sources = {
        **dict.fromkeys(("request.json", "request.get_json()"), "body"),
        **dict.fromkeys(("request.args", "request.values"), "query"),
        **{f"request.{group}": group for group in ("form", "headers", "cookies")},
    }

    def application_of(self, client: Any) -> Any:
        return client.application if self._is_client(client) else None

    def ways(self, application: Any) -> Iterator[Way]:
        for rule in application.url_map.iter_rules():
            view, path = application.view_functions.get(rule.endpoint), _PLACEHOLDER.sub(r":\2", rule.rule)
            inputs = [placeholder(name, converter) for converter, name in _PLACEHOLDER.findall(rule.rule)]
            cls = getattr(view, "view_class", None)
            for method in sorted(set(rule.methods or ["GET"]) - {"HEAD", "OPTIONS"}):
                handler = getattr(cls, method.lower(), cls.dispatch_request) if cls else view
                yield Way(f"{method} {path}", handler, inputs)

    def hooks(self, application: Any) -> Iterator[Any]:
        for table in (application.before_request_funcs, application.after_request_funcs):
            yield from (hook for hooks in table.values() for hook in hooks)
        for by_code in application.error_handler_spec.values():
            yield from (handler for by_class in by_code.values() for handler in by_class.values())

    def is_own_page(self, response: Any) -> bool:
        return re.match(r"<!doctype html>\n<html lang=en>\n<title>(\d{3} |Redirecting)", response.text) is not None

    @contextlib.contextmanager
    def swallowed(self, client: Any) -> Iterator[list[BaseException]]:
        errors: list[BaseException] = []
        signal = sys.modules["flask"].got_request_exception
        with signal.connected_to(lambda _, exception, **__: errors.append(exception), client.application):
            yield errors
