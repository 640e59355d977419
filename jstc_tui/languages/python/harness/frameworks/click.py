"""Click's commands, through its runner."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .base import Framework, Input, Schema, Way

_TYPES: dict[str, Schema] = {
    **dict.fromkeys(("integer", "integer range"), {"type": "integer"}),
    **dict.fromkeys(("float", "float range"), {"type": "number"}),
    **dict.fromkeys(("path", "file", "directory", "filename"), {"type": "path"}),
    "datetime": {"type": "string", "format": "date"},
    "uuid": {"type": "string", "format": "uuid"},
    "boolean": {"type": "string", "enum": ["yes", "no"]},
}


class Click(Framework):
    name = "click"
    driver = "command_runner"
    application_class = "click.Command"
    client_class = "click.testing.CliRunner"
    client = "{1}()"
    parts = {"status": "exit_code", "text": "output"}

    def ways(self, application: Any, label: str = "") -> Iterator[Way]:
        label = label or application.name
        commands = getattr(application, "commands", None)
        if commands is None or application.invoke_without_command:
            inputs = [_input(one) for one in application.params if one.expose_value and one.nargs in (1, -1)]
            yield Way(label, application.callback, sorted(inputs, key=lambda one: one.named))
        for name, command in (commands or {}).items():
            yield from self.ways(command, f"{label} {name}")

    def hooks(self, application: Any) -> Iterator[Any]:
        if hasattr(application, "commands") and not application.invoke_without_command:
            yield application.callback
        for command in getattr(application, "commands", {}).values():
            yield from self.hooks(command)


def _input(parameter: Any) -> Input:
    kind, is_option = parameter.type, parameter.param_type_name == "option"
    schema = _TYPES.get(kind.name, {"type": "string"})
    if hasattr(kind, "choices"):
        schema = {"type": "string", "enum": [str(getattr(one, "name", one)) for one in kind.choices]}
    limits = {"minimum": getattr(kind, "min", None), "maximum": getattr(kind, "max", None)}
    schema = {**schema, **{key: limit for key, limit in limits.items() if limit is not None}}
    flags = parameter.opts
    if is_option and (parameter.is_flag or parameter.count):
        schema = {"type": "boolean", "enum": [True]}
        flags = parameter.secondary_opts if parameter.secondary_opts and parameter.default is True else flags
    elif parameter.multiple or parameter.nargs == -1:
        schema = {"type": "array", "items": schema}
    return Input(max(flags, key=len) if is_option else parameter.name, schema, is_option, not parameter.required)
