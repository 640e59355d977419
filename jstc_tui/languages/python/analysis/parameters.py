"""The parameters of functions and constructors, with every clue about them."""

import ast
from dataclasses import replace

from jstc_tui.domain.code import ELEMENT, Clue, Param
from jstc_tui.languages.python.analysis.annotations import Annotations, documented_type
from jstc_tui.languages.python.analysis.modules import Def, Definition, Module, Modules, bindings, last_name, scalar
from jstc_tui.languages.python.analysis.schemas import limits_of
from jstc_tui.languages.python.analysis.tables import columns_of
from jstc_tui.languages.python.analysis.usage import Usage, kind_of_literal, name_clues

ENUMS = frozenset({"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"})
RECORDS = frozenset({"dataclass", "NamedTuple", "define", "frozen", "BaseModel"})
_LIMITS = {
    "ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum", "min_length": "minLength",
    "max_length": "maxLength",
}  # fmt: skip


def decorators(node: Def) -> set[str]:
    return {last_name(decorator) for decorator in node.decorator_list}


def stub_of(module: Module, node: Def, cls: Definition | None) -> Def | None:
    """Its declaration in the module's .pyi file."""
    scope = module.stub.bound if module.stub else {}
    if cls:
        scope = bindings(getattr(scope.get(getattr(cls.node, "name", "")), "body", ()))
    found = scope.get(node.name)
    return found if isinstance(found, Def) else None


def callee_of(modules: Modules, module: Module, cls: Definition | None, call: ast.Call) -> Definition | None:
    """The function or class of the project that a call in a function of `cls` means."""
    match call.func:
        case ast.Attribute(ast.Name("self" | "cls"), name) if cls:
            return modules.member(cls, name)
        case ast.Attribute(ast.Call(ast.Name("super")), name) if cls:
            return modules.member(cls, name, inherited_only=True)
        case ast.Name("cls"):
            return cls
    return modules.resolve(module, ast.unparse(call.func)) if isinstance(call.func, ast.Name | ast.Attribute) else None


def _has_default(field: ast.expr | None) -> bool:
    """Pydantic takes it as the first argument too, where `...` says that there is none."""
    first = [ast.unparse(one) for one in getattr(field, "args", ())[:1]]
    return first not in ([], ["..."]) or any("default" in str(word.arg) for word in getattr(field, "keywords", ()))


def _limits(field: ast.AnnAssign) -> list[Clue]:
    words = (word for word in ast.walk(field) if isinstance(word, ast.keyword) and word.arg in _LIMITS)
    values = tuple(limits_of({_LIMITS[str(word.arg)]: limit for word in words for limit in scalar(word.value)}))
    return [Clue("compared", constants=values, confidence=0.7, text="its limits")] * bool(values)


class Parameters:
    def __init__(self, modules: Modules) -> None:
        self._modules, self.annotations = modules, Annotations(modules)
        self._known: dict[ast.stmt, tuple[Param, ...]] = {}
        self._owners = {node: cls for cls in modules.classes for node in getattr(cls.node, "body", ())}
        self.patterns: dict[ast.stmt, list[str]] = {}

    def of(self, found: Definition, cls: Definition | None = None) -> tuple[Param, ...]:
        """Of a function, without `self`, or of a class."""
        node = found.node
        if node not in self._known:
            self._known[node] = ()  # for recursion
            if isinstance(node, Def):
                self._known[node] = self._of_function(found.module, node, cls or self._owners.get(node))
            elif isinstance(node, ast.ClassDef):
                self._known[node] = self._of_class(found, node)
        return self._known[node]

    def _of_class(self, cls: Definition, node: ast.ClassDef) -> tuple[Param, ...]:
        marks = self._modules.marks(cls)
        if marks & ENUMS:
            members = [Definition(cls.module, one) for name, one in bindings(node.body).items() if name[0] != "_"]
            values = tuple(value for member in members for value in scalar(member.value)) or (1,)
            kind = "string" if isinstance(values[0], str) else "number"
            return (Param("value", clues=(Clue("declared", kind, constants=values, confidence=0.95),)),)
        written = self._modules.member(cls, "__init__") or self._modules.member(cls, "__new__")
        if marks & RECORDS and "__init__" not in bindings(node.body) and (fields := self._fields(cls)):
            return fields
        if written:
            return self.of(written)
        if columns := columns_of(self._modules, cls):
            return columns
        is_error = any(mark.endswith(("Error", "Exception", "Warning")) for mark in marks)
        return (Param("message", True, clues=(Clue("name", "string", confidence=0.9),)),) * is_error

    def _fields(self, cls: Definition) -> tuple[Param, ...]:
        params = {}
        for owner in reversed(self._modules.lineage(cls)):
            marks = getattr(owner.node, "decorator_list", ())
            by_name = "BaseModel" in self._modules.marks(cls) or any("kw_only=True" in ast.unparse(m) for m in marks)
            for name, field in bindings(getattr(owner.node, "body", ())).items():
                if not isinstance(field, ast.AnnAssign) or "ClassVar" in ast.unparse(field):
                    continue
                written = ast.unparse(field.value) if field.value else ""
                if "init=False" not in written:
                    optional = bool(written) and (
                        last_name(field.value).lower() != "field" or _has_default(field.value)
                    )
                    param = self._param(owner.module, name, field.annotation, field.value if optional else None, "")
                    named = optional or by_name or "kw_only=True" in written
                    params[name] = replace(param, clues=(*param.clues, *_limits(field)), named=named)
        return tuple(sorted(params.values(), key=lambda param: param.named))

    def _param(
        self, module: Module, name: str, annotation: ast.expr | None, default: ast.expr | None, doc: str
    ) -> Param:
        stated = annotation or documented_type(doc, name)
        clues = self.annotations.clues(module, stated, 0.95 if annotation else 0.85) if stated else []
        clues = [clue for clue in clues if clue.type]
        if default and (kind := kind_of_literal(default)):
            confidence = 0.3 if kind == "null" else 0.75
            text = f"defaults to {ast.unparse(default)[:40]}"
            clues.append(Clue("default", kind, (), scalar(default), "", confidence, text, default.lineno))
        if not clues or all(clue.type in ("null", "string") for clue in clues):
            named = name_clues(name, module.name.partition(".")[0])
            clues += [clue for clue in named if not clues or clue.type == "path" or clue.constants or not stated]
        return Param(name, default is not None, declared=ast.unparse(stated) if stated else "", clues=tuple(clues))

    def _of_function(self, module: Module, node: Def, cls: Definition | None) -> tuple[Param, ...]:
        args, stub = node.args, stub_of(module, node, cls)
        declared = {arg.arg: arg.annotation for arg in ast.walk(stub.args) if isinstance(arg, ast.arg)} if stub else {}
        doc = ast.get_docstring(node) or ""
        if cls and node.name == "__init__" and isinstance(cls.node, ast.ClassDef):
            doc += "\n" + (ast.get_docstring(cls.node) or "")
        positional = [*args.posonlyargs, *args.args]
        defaults = [None] * (len(positional) - len(args.defaults)) + [*args.defaults]
        listed = [*zip(positional, defaults, strict=True), *zip(args.kwonlyargs, args.kw_defaults, strict=True)]
        listed = listed[bool(cls and positional and "staticmethod" not in decorators(node)) :]
        starred = [arg for arg in (args.vararg, args.kwarg) if arg]
        usage = Usage(self._modules, module, node.body, [arg.arg for arg, _ in listed] + [arg.arg for arg in starred])
        self.patterns[node] = usage.patterns

        def param(arg: ast.arg, default: ast.expr | None) -> Param:
            made = self._param(module, arg.arg, arg.annotation or declared.get(arg.arg), default, doc)
            if arg in starred:
                made = replace(made, clues=tuple(replace(clue, path=(ELEMENT, *clue.path)) for clue in made.clues))
            # Beside a declared type, usage only adds detail.
            trust = 0.5 if any(clue.kind == "declared" for clue in made.clues) else 1
            used = (replace(c, confidence=c.confidence * (1 if c.path else trust)) for c in usage.clues[arg.arg])
            named = arg in args.kwonlyargs or (default is not None and arg in args.args and not args.vararg)
            return replace(made, clues=(*made.clues, *used), named=named)

        params = [param(arg, default) for arg, default in listed]
        if args.kwarg:
            more = self._keywords(module, node, cls, param(args.kwarg, None))
            params += {one.name: one for one in more if one.name not in {own.name for own in params}}.values()
        if args.vararg:
            params.append(replace(param(args.vararg, None), rest=True, optional=True))
        return tuple(params)

    def _keywords(self, module: Module, node: Def, cls: Definition | None, kwargs: Param) -> list[Param]:
        """What `**kwargs` stands for: the keys that are read, and the parameters of what it is passed on to."""

        def inside(key: str) -> tuple[Clue, ...]:
            return tuple(replace(clue, path=clue.path[1:]) for clue in kwargs.clues if clue.path[:1] == (key,))

        keys = dict.fromkeys(clue.path[0] for clue in kwargs.clues if clue.path and clue.path[0].isidentifier())
        params = [Param(key, True, clues=inside(key), named=True) for key in keys]
        for call in ast.walk(node):
            if isinstance(call, ast.Call) and any(not word.arg for word in call.keywords):
                callee, given = callee_of(self._modules, module, cls, call), {word.arg for word in call.keywords}
                passed = self.of(callee) if callee else ()
                params += (replace(one, optional=True) for one in passed if one.named and one.name not in given)
        return params or [Param("extra", True, clues=inside(ELEMENT), named=True)]
