"""Real objects that an application's code expects around it: rows, an application and its context."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any

from .frameworks import FRAMEWORKS
from .guard import unwatched
from .probes import State

SECRET = "secret"  # the key of an application that a test makes for itself
SENT = {"headers": "headers", "query": "query_string", "form": "data"}  # by the keywords of `test_request_context`
GROUPS = (*SENT, "cookies", "config", "session")  # of a context


def row(cls: Any, session: Any, fields: dict[str, Any]) -> Any:
    """Without a session it is Django's."""
    if session is None:
        cls(**fields).clean_fields()  # it would store an empty text for one that is left out
        return cls.objects.create(**fields)
    session.add(made := cls(**fields))
    session.commit()
    return made


def application(framework: str, router: Any = None) -> Any:
    """As suite/driving.py spells it."""
    module = unwatched(importlib.import_module, framework)
    if framework == "flask":
        made = unwatched(module.Flask, "app")
        made.secret_key = SECRET
    else:
        made = unwatched(module.FastAPI)
    if router is not None:
        unwatched(exec, FRAMEWORKS[framework].mount.format("app", "router"), {"app": made, "router": router})
    return made


def request_context(app: Any, groups: dict[str, Any], contexts: contextlib.ExitStack) -> Any:
    """As suite/driving.py spells it. What the code looks for in the request is then missed in its group."""
    flask = importlib.import_module("flask")
    sent = {keyword: groups[group] for group, keyword in SENT.items() if groups.get(group)}
    texts = (value for group in (*sent.values(), groups.get("cookies", {})) for value in group.values())
    if groups.keys() - {*GROUPS} or not all(isinstance(value, str) for value in texts):
        raise TypeError("a request holds only text")
    if groups.get("cookies"):
        sent["headers"] = {**sent.get("headers", {}), "Cookie": cookie_header(groups["cookies"])}
    if groups.get("config"):
        contexts.enter_context(importlib.import_module("unittest.mock").patch.dict(app.config, groups["config"]))
    context = contexts.enter_context(app.test_request_context(**sent))
    if groups.get("session"):
        flask.session.update(groups["session"])
    request = context.request
    holders = {"config": app.config, "session": flask.session, "query": request.args}
    for group, given in groups.items():
        State.trace.mirror(holders[group] if group in holders else getattr(request, group), given)
    return context


def cookie_header(cookies: dict[str, Any]) -> str:
    return "; ".join(f"{name}={value}" for name, value in cookies.items())
