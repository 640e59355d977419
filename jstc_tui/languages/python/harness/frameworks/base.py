"""What a framework's plug-in says. It imports its framework only once the project has."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

Schema = dict[str, Any]  # JSON Schema


@dataclass
class Input:
    """A parameter of an entry point, as domain/entries.py names them."""

    name: str
    schema: Schema
    named: bool = False
    optional: bool = False
    dependency: Any = None  # the function that a value for it overrides
    cls: Any = None  # of that value


@dataclass
class Way:
    """To a handler. A route's label lacks the method if only the handler's source shows which it serves."""

    label: str
    handler: Any
    inputs: list[Input] = field(default_factory=list)


class Framework:
    name = ""  # of its package
    driver = "http_client"
    needs = ""  # a package that its test client needs
    application_class = ""  # each as "module.Class"
    router_class = ""
    mount = ""  # the statement that has application {0} serve router {1}
    client_class = ""
    client = ""  # the expression that makes one. {0} is the application, and {1} that class
    keywords: Mapping[str, str] = {}  # for each group of a request, the arguments that send it
    set_cookie = ""  # the statement
    no_redirect = ""  # the argument, where a client follows them unasked
    parts: Mapping[str, str] = {}  # how each part of a reply is read
    sources: Mapping[str, str] = {}  # the expressions by which a handler reads each group

    def is_application(self, value: object) -> bool:
        return _is_instance(value, self.application_class)

    def is_router(self, value: object) -> bool:
        return _is_instance(value, self.router_class)

    def application_of(self, client: Any) -> Any:
        """None unless it is this framework's test client."""
        return None

    def ways(self, application: Any) -> Iterator[Way]:
        raise NotImplementedError

    def hooks(self, application: Any) -> Iterator[Any]:
        """The functions that may run on the way to any handler, or after it."""
        return iter(())

    def is_own_page(self, response: Any) -> bool:
        """Whether the framework wrote the body, whose wording then changes between releases."""
        return False

    @contextlib.contextmanager
    def swallowed(self, client: Any) -> Iterator[list[BaseException]]:
        """Gathers the errors that the application turns into a reply for want of a handler."""
        yield []

    def hides_errors(self, client: Any) -> bool:
        """Whether it turns those into a 500 where `swallowed` cannot see them."""
        return False

    def _is_client(self, value: object) -> bool:
        return _is_instance(value, self.client_class)


def _is_instance(value: object, dotted: str) -> bool:
    module, _, name = dotted.rpartition(".")
    cls = getattr(sys.modules.get(module), name, None)
    return isinstance(cls, type) and issubclass(type(value), cls)  # `isinstance` would wake a proxy


def placeholder(name: str, converter: str) -> Input:
    """By the name of its converter, which Flask and Django share."""
    schemas: dict[str, Schema] = {
        "int": {"type": "integer", "minimum": 0},
        "float": {"type": "number", "examples": [1.5]},
        "uuid": {"type": "string", "format": "uuid"},
    }
    return Input(name, schemas.get(converter, {"type": "string"}))
