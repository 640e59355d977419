"""Handlers of node:http that a call returns, such as a library's middleware. They have no routes to list."""

from jstc_tui.domain.abilities import Driver
from jstc_tui.domain.case import Lit, Record
from jstc_tui.domain.code import Function


def _is_handler(function: Function) -> bool:
    return [param.name[:3] for param in function.params[:2]] == ["req", "res"]


_ROUTES = ("/", "/users/:id")
DRIVER = Driver(
    "request",
    _is_handler,
    tuple(
        (Lit(method), Lit(url), Record())
        for method in ("GET", "GET", "POST", "HEAD")
        for url in ("/", "/", "/users/1?page=2")
    ),
    named={"route": _ROUTES, "pathname": _ROUTES},
)
