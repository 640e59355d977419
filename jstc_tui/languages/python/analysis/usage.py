"""Clues from what a function's body does with its parameters."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import ELEMENT, RESULT, Clue
from jstc_tui.languages.python.analysis.modules import Module, Modules, dotted, last_name, scalar
from jstc_tui.languages.python.harness.declared import DOUBLE
from jstc_tui.languages.python.harness.kinds import KINDS

Path = tuple[str, ...]  # a parameter's name, then the way into it

_OWNERS = {"string": str, "object": dict, "array": list, "set": set, "buffer": bytes}
_MEMBERS = {
    **{name: kind for kind, cls in reversed(_OWNERS.items()) for name in dir(cls) if name[0] != "_"},
    **dict.fromkeys(("read", "readline", "readlines", "write", "flush", "seek"), "stream"),
    **dict.fromkeys(("read_text", "write_text", "exists", "is_dir", "is_file", "iterdir", "suffix", "glob"), "Path"),
    **dict.fromkeys(("year", "month", "day", "isoformat", "strftime", "tzinfo", "hour", "timestamp"), "datetime"),
    **dict.fromkeys(("__name__", "__mro__", "__origin__", "__args__", "__annotations__", "__bases__"), "type"),
    **dict.fromkeys(("__code__", "__doc__", "__qualname__"), "function"),
    **dict.fromkeys(("__file__", "__all__", "__path__", "__spec__"), "module"),
    **dict.fromkeys(("shape", "ndim", "dtype", "astype", "reshape", "ravel", "tolist", "mean", "T"), "ndarray"),
    "total_seconds": "timedelta",
}
_TAKES = {
    **dict.fromkeys(("range", "abs", "round", "divmod", "chr", "floor", "ceil", "sqrt", "log", "sleep"), ("number",)),
    **dict.fromkeys(("int", "float", "Decimal"), ("string", "number")),
    **dict.fromkeys(("len", "reversed"), ("array", "string")),
    **dict.fromkeys(("sum", "sorted", "list", "tuple", "set", "enumerate", "zip", "any", "all", "iter"), ("array",)),
    **dict.fromkeys(("open", "Path", "listdir", "walk", "isfile", "isdir", "makedirs", "rmtree", "exists"), ("path",)),
    **dict.fromkeys(
        ("chmod", "stat", "mkdir", "rmdir", "unlink", "scandir", "getsize", "getmtime", "utime"), ("path",)
    ),
    **dict.fromkeys(("issubclass", "fields", "is_dataclass", "get_type_hints", "get_args", "isclass"), ("type",)),
    **dict.fromkeys(("loads", "ord", "dedent", "cleandoc", "parse", "urlparse", "normalize"), ("string",)),
    **dict.fromkeys(("callable", "wraps", "signature", "partial", "getfullargspec"), ("function",)),
    **dict.fromkeys(("isfunction", "iscoroutinefunction", "isgeneratorfunction"), ("function",)),
    **dict.fromkeys(("getattr", "dir", "vars", "getdoc", "getsource"), ("type", "function", "module")),
    "join": ("array",),
    "dict": ("object",),
    "next": ("Iterator",),
}
_NAMES = {
    "function": r"(.*_)?(fn|func|function|callback|cb|handler|predicate|hook|factory)",
    "path": r"(.*_)?(path|file|filename|dir|directory|folder)",
    "type": r"(.*_)?(cls|klass|type_?|class_)",
    "string": r"(.*_)?(s|text|string|name|line|word|prefix|suffix|sep|source|doc|message|msg)",
    "number": r"(.*_)?(n|count|size|length|width|index|amount|total|limit|number|num)",
}
_MAKES_AN_ARRAY = ("zeros", "ones", "empty", "full", "eye", "identity", "arange", "linspace", "seed", "default_rng")
_MATCHERS = ("match", "search", "fullmatch", "findall", "finditer", "sub", "split", "compile")
_KEEPS_TEXT = ("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "copy")
_MOMENTS = (datetime(2024, 1, 15, 10, 30, tzinfo=UTC), datetime(2025, 3, 1, 18, tzinfo=UTC))  # around a fixed clock
_MOST_MEMBERS = 400  # clues, for one file
_DISPLAYS = {ast.List: "array", ast.Dict: "object", ast.Tuple: "tuple", ast.Set: "set", ast.JoinedStr: "string"}


def kind_of_literal(node: ast.AST | None) -> str:
    if isinstance(node, ast.UnaryOp):
        return kind_of_literal(node.operand)
    if isinstance(node, ast.Constant):
        return KINDS.get(type(node.value).__name__, "")
    return "function" if isinstance(node, ast.Lambda) else _DISPLAYS.get(type(node), "")


def name_clues(name: str, package: str) -> list[Clue]:
    fitting = (kind for kind, pattern in _NAMES.items() if re.fullmatch(pattern, name))
    clues = [Clue("name", kind, confidence=0.45, text="its name") for kind in fitting]
    if re.fullmatch(r"(.*_)?(module|package|pkg)(_name)?", name):
        clues.append(Clue("name", "string", constants=(package, "string"), confidence=0.45, text="its name"))
    return clues


class Usage:
    """One pass over a body, following parameters through assignments and loops.

    `sources` gives names to other expressions to follow. A call among them may leave out its arguments.
    """

    def __init__(
        self,
        modules: Modules,
        module: Module,
        body: list[ast.stmt],
        names: list[str],
        sources: Mapping[str, str] | None = None,
    ) -> None:
        self._modules, self._module = modules, module
        self._aliases: dict[str, Path] = {name: (name,) for name in names}
        self._aliases |= {source: (name,) for source, name in (sources or {}).items()}
        self._attributes: dict[Path, dict[str, ast.Attribute]] = defaultdict(dict)
        self.clues: dict[str, list[Clue]] = defaultdict(list)
        self.patterns: list[str] = []
        self._tested: list[ast.expr] = []
        for statement in body:
            for node in _in_order(statement):
                self._look(node)
        for path, used in self._attributes.items():
            self._duck(path, used)
        for test in self._tested:
            if isinstance(test, ast.Name) and test.id in names and not self.clues[test.id]:
                self._add(test, "guard", "boolean", 0.5, test)

    def _path(self, node: ast.AST | None) -> Path:
        match node:
            case ast.Name() | ast.Attribute():
                return self._aliases.get(dotted(node), ())
            case ast.Subscript(value, key) if base := self._path(value):
                if isinstance(key, ast.Slice):
                    return base
                return (*base, key.value if isinstance(key, ast.Constant) and isinstance(key.value, str) else ELEMENT)
            case ast.Call(ast.Attribute(value, "get" | "pop"), [ast.Constant(str(key)), *_]) if base := self._path(
                value
            ):
                return (*base, key)
            case ast.Call(ast.Attribute(value, method)) if method in _KEEPS_TEXT:
                return self._path(value)
            case ast.Call(callee, args):
                whole = f"{dotted(callee)}({', '.join(map(dotted, args))})"
                return self._aliases.get(whole) or self._aliases.get(f"{dotted(callee)}()", ())
            case ast.BoolOp(_, [first, *_]) | ast.Await(first):
                return self._path(first)
        return ()

    def _add(
        self, subject: ast.AST | Path, kind: str, type: str, confidence: float, node: ast.AST, **more: object
    ) -> None:
        path = subject if isinstance(subject, tuple) else self._path(subject)
        if path and len(path) < 5 and len(self.clues[path[0]]) < 80:
            text, line = ast.unparse(node)[:50], getattr(node, "lineno", 0)
            self.clues[path[0]].append(Clue(kind, type, path[1:], confidence=confidence, text=text, line=line, **more))  # type: ignore[arg-type]

    def _resolved(self, node: ast.expr) -> ast.expr:
        """A constant of the module stands for its value."""
        found = self._modules.resolve(self._module, dotted(node)) if not self._path(node) else None
        return (found and found.value) or node

    def _constants(self, node: ast.expr) -> tuple[Scalar, ...]:
        node = self._resolved(node)
        if isinstance(node, ast.Call) and len(node.args) == 1 and last_name(node) in ("set", "frozenset"):
            node = node.args[0]
        items = node.keys if isinstance(node, ast.Dict) else getattr(node, "elts", [node])
        return tuple(value for item in items[:40] for value in scalar(item) if value is not None)

    def _compared(self, subject: ast.AST | Path, other: ast.expr, node: ast.AST) -> None:
        if constants := self._constants(other):
            self._add(subject, "compared", KINDS[type(constants[0]).__name__], 0.7, node, constants=constants)

    def _look(self, node: ast.AST) -> None:
        match node:
            case ast.Assign([target], value) if dotted(target) and (path := self._path(value)):
                self._aliases.setdefault(dotted(target), path)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = ((dotted(target), self._path(one)) for target, one in zip(targets, values, strict=False))
                self._aliases = {name: path for name, path in pairs if name and path} | self._aliases
            case ast.For(target, items) | ast.comprehension(target, items) | ast.AsyncFor(target, items):
                self._loop(target, items)
            case ast.Attribute(value, name) if path := self._path(value):
                self._attributes[path].setdefault(name, node)
            case ast.Subscript(value, key):
                self._subscript(node, value, key)
            case ast.Compare(left, [ast.In() | ast.NotIn()], [right]) if self._path(right):
                if isinstance(left, ast.Constant) and isinstance(left.value, str):
                    self._add((*self._path(right), left.value), "member", "", 0.5, node)
                    self._add(right, "compared", "string", 0.45, node, constants=(left.value,))
            case ast.Compare(left, _, others):
                for one, other in zip((left, *others), others, strict=False):
                    for subject, value in ((one, other), (other, one)):
                        if self._path(subject):
                            self._compared(subject, value, node)
            case ast.BinOp(left, operator, right):
                for one, other in ((left, right), (right, left)):
                    is_numeric = not isinstance(operator, ast.Add | ast.Mod | ast.BitOr)
                    if kind := "number" if is_numeric else kind_of_literal(other):
                        self._add(one, "coercion", kind, 0.6, node)
            case ast.If(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test) | ast.BoolOp(ast.And(), [test, *_]):
                self._tested.append(test)
            case ast.Call():
                self._call(node)
            case ast.Match(subject, cases):
                for case in cases:
                    for part in ast.walk(case.pattern):
                        if isinstance(part, ast.MatchValue):
                            self._compared(subject, part.value, part)

    def _loop(self, target: ast.expr, items: ast.expr) -> None:
        if isinstance(items, ast.Call):
            name, is_method = last_name(items), isinstance(items.func, ast.Attribute)
            target = target.elts[-1] if name in ("enumerate", "items") and isinstance(target, ast.Tuple) else target
            if name in ("items", "values") and isinstance(items.func, ast.Attribute):
                items = items.func.value
            elif not is_method and items.args:
                items = items.args[0]
        elif self._path(items):
            self._add(items, "member", "array", 0.65, items)
        if (path := self._path(items)) and isinstance(target, ast.Name):
            self._aliases[target.id] = (*path, ELEMENT)
        elif path and isinstance(target, ast.Tuple):
            self._add((*path, ELEMENT), "member", "tuple", 0.6, target)

    def _subscript(self, node: ast.Subscript, value: ast.expr, key: ast.expr) -> None:
        if self._path(key) and not self._path(value):
            self._compared(key, value, node)
        elif kind_of_literal(key) == "string":
            self._add(value, "member", "object", 0.8, node)
            self._add(node, "member", "", 0.5, node)
        elif isinstance(key, ast.Slice) or kind_of_literal(key) == "number":
            self._add(value, "member", "array", 0.55, node)
            self._add(value, "member", "string", 0.5, node)

    def _call(self, node: ast.Call) -> None:
        name, first = last_name(node), node.args[0] if node.args else None
        self._add(node.func, "member", "function", 0.85, node)
        if name in ("get", "pop") and self._path(node):
            default = node.args[1] if len(node.args) > 1 else None
            self._add(node, "default", kind_of_literal(default), 0.6, node, constants=scalar(default))
        elif name == "get" and first and isinstance(node.func, ast.Attribute):
            self._compared(first, node.func.value, node)
        elif name == "isinstance" and first and len(node.args) == 2:
            classes = self._resolved(node.args[1])
            for cls in getattr(classes, "elts", [classes]):
                self._add(first, "guard", KINDS.get(last_name(cls), last_name(cls)), 0.7, node)
        elif name in ("startswith", "endswith") and first and isinstance(node.func, ast.Attribute):
            self._compared(node.func.value, first, node)
        elif name in ("fromisoformat", "strptime") and first:
            layouts = [str(one) for arg in node.args[1:] for one in scalar(self._resolved(arg))] or ["%Y-%m-%d"]
            dates = tuple(moment.strftime(layouts[0]) for moment in _MOMENTS)
            self._add(first, "passed", "string", 0.9, node, constants=dates)
        elif name in _MATCHERS and isinstance(node.func, ast.Attribute):
            self._pattern(node, node.func.value)
        library = self._module.imports.get(dotted(node.func).partition(".")[0], ("",))[0]
        if first and library.partition(".")[0] == "numpy" and name not in _MAKES_AN_ARRAY:
            self._add(first, "passed", "ndarray", 0.75, node)
        if first and name in _TAKES:
            for kind in _TAKES[name]:
                self._add(first, "passed", kind, 0.7 / len(_TAKES[name]) ** 0.3, node)

    def _pattern(self, node: ast.Call, holder: ast.expr) -> None:
        source = node if dotted(holder) == "re" else self._resolved(holder)
        if pattern := pattern_of(source, self._resolved(source.args[0]) if getattr(source, "args", None) else None):  # type: ignore[attr-defined]
            self.patterns.append(pattern)
            for argument in node.args[-2:]:
                self._add(argument, "pattern", "string", 0.8, node, pattern=pattern)

    def _duck(self, path: Path, used: dict[str, ast.Attribute]) -> None:
        """The built-in type or the project's classes that have the members that it uses."""
        classes = self._modules.having(set(used), 12) if not used.keys() <= _MEMBERS.keys() else []
        first = next(iter(used.values()))
        for name in classes:
            self._add(path, "member", name, 0.8 * len(classes) ** -0.4, first)
        if used.keys().isdisjoint(_MEMBERS) and all(name.endswith("Mixin") for name in classes):
            self._add(path, "member", DOUBLE, 0.7, first)  # only the caller has a class for it
        for kind, node in {} if classes else {_MEMBERS[name]: used[name] for name in used if name in _MEMBERS}.items():
            self._add(path, "member", kind, 0.8, node)


class _MemberUsage(Usage):
    """Follows the items of any mapping, and the results of any method, under their keys and names."""

    def _path(self, node: ast.AST | None) -> Path:
        if path := super()._path(node):
            return path
        match node:
            case ast.Subscript(_, ast.Constant(str(key))) | ast.Call(
                ast.Attribute(_, "get"), [ast.Constant(str(key)), *_]
            ):
                return (key,)
            case ast.Call(ast.Attribute(_, method)) if method not in _MEMBERS and method != "json":
                return method, RESULT
        return ()


def member_clues(modules: Modules, module: Module) -> tuple[Clue, ...]:
    """How a module uses each key, which is all that shows the shape of a reply."""
    bodies = (node.body for node in ast.walk(module.tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    found = (
        replace(clue, path=(key, *clue.path), text="", line=0)
        for body in bodies
        for key, clues in _MemberUsage(modules, module, body, []).clues.items()
        for clue in clues
    )
    return tuple(dict.fromkeys(found))[:_MOST_MEMBERS]


def pattern_of(call: ast.AST, text: ast.AST | None) -> str:
    """The regular expression of a call to the `re` module, whose first argument is `text`."""
    if not (isinstance(call, ast.Call) and dotted(call.func).startswith("re.") and isinstance(text, ast.Constant)):
        return ""
    is_verbose = any(last_name(node) in ("X", "VERBOSE") for node in ast.walk(call))
    return "(?x)" * is_verbose + text.value if isinstance(text.value, str) else ""


def _in_order(node: ast.AST) -> Iterator[ast.AST]:
    """Parents first, and a comprehension's loops before its result."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        children = sorted(ast.iter_child_nodes(node), key=lambda child: not isinstance(child, ast.comprehension))
        pending += reversed(children)
