"""The columns of Django's and SQLAlchemy's models, as the parameters of their constructors."""

import ast
import re

from jstc_tui.domain.code import Clue, Param
from jstc_tui.languages.python.analysis.modules import Definition, Module, Modules, bindings, dotted, last_name, scalar
from jstc_tui.languages.python.analysis.schemas import clues_of

_COLUMNS = ("Column", "mapped_column")
_LINKS = ("ForeignKey", "OneToOneField")
# By the first that the name of its type matches.
_SCHEMAS = {
    r"bool": {"type": "boolean"},
    r"datetime|timestamp": {"type": "datetime"},
    r"date": {"type": "date"},
    r"uuid": {"type": "UUID"},
    r"decimal|numeric": {"type": "Decimal"},
    r"int|auto|float": {"type": "number"},
    r"json|dict": {"type": "object"},
    r"email": {"type": "string", "format": "email"},
    r"url": {"type": "string", "format": "uri"},
    r"": {"type": "string"},
}


def columns_of(modules: Modules, cls: Definition) -> tuple[Param, ...]:
    """Empty unless it is a model."""
    params: dict[str, Param] = {}
    for owner in reversed(modules.lineage(cls)):
        for name, node in bindings(getattr(owner.node, "body", ())).items():
            call, annotation = Definition(owner.module, node).value, getattr(node, "annotation", None)
            if last_name(call) in _COLUMNS or (call is None and last_name(annotation) == "Mapped"):
                params[name] = _column(name, call, annotation)
            elif (
                isinstance(call, ast.Call)
                and is_django(owner.module, call.func)
                and "ManyToMany" not in ast.dump(call.func)
            ):
                params |= {name: _field(name, call)} if last_name(call).endswith(("Field", *_LINKS)) else {}
    return tuple(params.values())


def is_django(module: Module, node: ast.expr) -> bool:
    return module.imports.get(dotted(node).partition(".")[0], ("",))[0].startswith("django.db")


def _options(call: ast.AST | None) -> dict[str, ast.expr]:
    return {str(word.arg): word.value for word in getattr(call, "keywords", ())}


def _is(node: ast.expr | None, value: bool) -> bool:
    return isinstance(node, ast.Constant) and node.value is value


def _param(name: str, type: str, optional: bool, options: dict[str, ast.expr]) -> Param:
    schema = dict(next(one for pattern, one in _SCHEMAS.items() if re.search(pattern, type.lower())))
    pairs = getattr(options.get("choices"), "elts", ())
    choices = [value for pair in pairs for first in getattr(pair, "elts", ())[:1] for value in scalar(first)]
    limits = dict(zip(["maxLength"], scalar(options.get("max_length")), strict=False))
    return Param(name, optional, clues=tuple(clues_of({**schema, **limits, "enum": choices})), named=True)


def _column(name: str, call: ast.expr | None, annotation: ast.expr | None) -> Param:
    options, written = _options(call), ast.unparse(annotation) if annotation else ""
    types = (last_name(one) for one in getattr(call, "args", ()) if not isinstance(one, ast.Constant))
    type = next(types, "").replace("ForeignKey", "int") or written
    is_nullable = not _is(options.get("nullable"), False) and bool(not written or re.search("Optional|None", written))
    is_filled = any(key in options for key in ("default", "server_default", "primary_key"))
    return _param(name, type, is_nullable or is_filled, options)


def _field(name: str, call: ast.Call) -> Param:
    options = _options(call)
    has_default = (
        "default" in options and ast.unparse(options["default"]) != "0"
    )  # a zero would hide what is worked out
    optional = has_default or any(_is(options.get(key), True) for key in ("blank", "auto_now", "auto_now_add"))
    if last_name(call) not in _LINKS:
        return _param(name, last_name(call), optional or "Auto" in last_name(call), options)
    other = next(iter(call.args), options.get("to"))
    type = str(getattr(other, "value", "") if isinstance(other, ast.Constant) else last_name(other)).rpartition(".")[2]
    type = "User" if type in ("AUTH_USER_MODEL", "get_user_model") else type
    return Param(name, optional, clues=(Clue("declared", type, confidence=0.95),), named=True)
