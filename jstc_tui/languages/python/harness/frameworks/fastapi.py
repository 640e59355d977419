"""FastAPI's routes, through its test client, with overrides for the dependencies that may lead out of the process."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import re
import sys
import typing
from collections.abc import Iterator
from typing import Any

from .base import Framework, Input, Schema, Way

_PLACEHOLDER = re.compile(r"\{(\w+)[^}]*\}")
_GROUPS = {"query": "query", "header": "headers", "cookie": "cookies"}
_DEPTH = 4  # of models within models
OVERRIDES = "dependency_overrides"


class FastApi(Framework):
    name = "fastapi"
    needs = "httpx"
    application_class = "fastapi.FastAPI"
    router_class = "fastapi.APIRouter"
    mount = "{0}.include_router({1})"
    client_class = "fastapi.testclient.TestClient"
    client = "{1}({0})"
    keywords = {"query": "params={}", "headers": "headers={}", "form": "data={}", "body": "json={}"}
    set_cookie = "{0}.cookies.set({1}, {2})"
    no_redirect = "follow_redirects=False"
    parts = {"status": "status_code", "location": 'headers["location"]', "body": "json()", "text": "text"}
    sources = {
        "request.json()": "body",
        "request.query_params": "query",
        **{f"request.{group}": group for group in ("headers", "cookies")},
    }

    def application_of(self, client: Any) -> Any:
        return client.app if self._is_client(client) and self.is_application(client.app) else None

    def ways(self, application: Any) -> Iterator[Way]:
        for route in _routes(application):
            for method in sorted(route.methods - {"HEAD", "OPTIONS"}):
                try:
                    inputs = [*_declared(route, method), *_overridable(route, application)]
                except Exception:  # a type that JSON Schema cannot describe: the handler is then called directly
                    continue
                yield Way(_label(route, method), route.endpoint, inputs)

    def hooks(self, application: Any) -> Iterator[Any]:
        yield from application.exception_handlers.values()
        yield from (getattr(one, "kwargs", {}).get("dispatch") for one in application.user_middleware)

    def hides_errors(self, client: Any) -> bool:
        return not getattr(getattr(client, "_transport", None), "raise_server_exceptions", True)

    def is_own_page(self, response: Any) -> bool:
        return bool(response.status_code == 422 and '"loc":' in response.text)


def dependency_of(application: Any, label: str, parameter: str) -> Any:
    routes = (one for one in _routes(application) if label in (_label(one, method) for method in one.methods))
    return next(one.call for one in next(routes).dependant.dependencies if one.name == parameter)


def _routes(application: Any) -> list[Any]:
    return [route for route in application.routes if hasattr(route, "dependant") and hasattr(route, "methods")]


def _label(route: Any, method: str) -> str:
    return method + " " + _PLACEHOLDER.sub(r":\1", route.path)


def _declared(route: Any, method: str) -> Iterator[Input]:
    """As its OpenAPI description has them."""
    route.include_in_schema = True
    described = importlib.import_module("fastapi.openapi.utils").get_openapi(title="-", version="-", routes=[route])
    operation = described["paths"][route.path_format][method.lower()]
    models, parameters = described.get("components", {}).get("schemas", {}), operation.get("parameters", [])
    schemas = {(one["in"], one["name"]): _inlined(one["schema"], models, _DEPTH) for one in parameters}
    yield from (Input(name, schemas.get(("path", name), {})) for name in _PLACEHOLDER.findall(route.path))
    if "security" in operation:
        schemas["header", "Authorization"] = {"type": "string", "examples": ["Bearer token"]}
    for place, group in _GROUPS.items():
        if members := {name: schema for (within, name), schema in schemas.items() if within == place}:
            required = [one["name"] for one in parameters if one["in"] == place and one.get("required")]
            yield Input(group, {"type": "object", "properties": members, "required": required}, True, not required)
    body = operation.get("requestBody", {})
    for media, content in body.get("content", {}).items():
        schema = _inlined(content.get("schema", {}), models, _DEPTH)
        yield Input("body" if "json" in media else "form", schema, True, not body.get("required"))


def _inlined(schema: Any, models: dict[str, Schema], depth: int) -> Any:
    if isinstance(schema, list):
        return [_inlined(one, models, depth) for one in schema]
    if not isinstance(schema, dict):
        return schema
    if isinstance(reference := schema.get("$ref"), str):
        return _inlined(models[reference.rpartition("/")[2]], models, depth - 1) if depth else {}
    return {key: _inlined(value, models, depth) for key, value in schema.items()}


def _overridable(route: Any, application: Any) -> Iterator[Input]:
    """One that holds a resource must be overridden, and one that gives another object of the project may be."""
    for dependant in route.dependant.dependencies:
        if dependant.name and dependant.call not in getattr(application, OVERRIDES):
            cls, holds = _class_of(route.endpoint, dependant), _holds_resource(dependant)
            is_library = getattr(sys.modules.get(getattr(cls, "__module__", "")), "__file__", None) or "-packages"
            if holds or "-packages" not in is_library:
                yield Input(dependant.name, {}, True, not holds, dependant.call, cls)


def _holds_resource(dependant: Any) -> bool:
    is_generator = inspect.isgeneratorfunction(dependant.call) or inspect.isasyncgenfunction(dependant.call)
    return is_generator or any(map(_holds_resource, dependant.dependencies))


def _class_of(endpoint: Any, dependant: Any) -> type | None:
    with contextlib.suppress(Exception):  # it has no annotation, or one that only a type checker can resolve
        hint = typing.get_type_hints(endpoint)[dependant.name]
        cls = typing.get_origin(hint) or hint
        return cls if isinstance(cls, type) else None
    return None
