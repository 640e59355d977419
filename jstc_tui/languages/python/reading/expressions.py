"""Lifts expressions into values. A call within one becomes a statement of its own."""

import ast
import copy
import re
from dataclasses import replace
from datetime import UTC, datetime

from jstc_tui.domain.callees import function_called
from jstc_tui.domain.case import Call, Export, Fixture, Func, Let, ListOf, Lit, Raw, Record, Ref, Statement, Value
from jstc_tui.domain.code import Index
from jstc_tui.languages.python.analysis.modules import dotted, last_name
from jstc_tui.languages.python.analysis.usage import kind_of_literal
from jstc_tui.languages.python.harness import idioms
from jstc_tui.languages.python.harness.arrays import ARRAY
from jstc_tui.languages.python.harness.definitions import free_names
from jstc_tui.languages.python.reading.scope import Scope, Unreadable

_OPERATORS = {"Mult": "mul", "Div": "truediv", "BitAnd": "and", "BitOr": "or", "BitXor": "xor", "MatMult": "matmul"}
_COMPARISONS = {"Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge"}


class Expressions:
    def __init__(self, index: Index, scope: Scope) -> None:
        self._index, self.scope = index, scope
        self.statements: list[Statement] = []
        self.definitions: dict[str, str] = {}  # the code's own functions and classes that need only Python itself

    def fresh(self) -> str:
        return f"_{len(self.statements)}"

    def value(self, node: ast.expr) -> Value:
        """Raises Unreadable."""
        if found := self._fixture(node):
            return found
        match node:
            case ast.Constant(None | int() | float() | str() as value) if value != float("inf"):
                return Lit(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)) if number != float("inf"):
                return Lit(-number)
            case ast.List(items):
                return ListOf(tuple(map(self.value, items)))
            case ast.Dict(keys, fields) if all(
                kind_of_literal(key) == "string" and isinstance(key, ast.Constant) for key in keys
            ):
                return Record(
                    tuple((str(getattr(k, "value", "")), self.value(v)) for k, v in zip(keys, fields, strict=True))
                )
            case ast.Await(inner) | ast.Call(ast.Attribute(ast.Name("asyncio"), "run"), [inner]):
                return replace(self.holder(inner), awaited=True)
            case ast.Call(ast.Name("list"), [ast.Call() as inner]) if not self._raw(node):
                return self._consumed(inner)
        return self._raw(node) or self._reached(node)

    def holder(self, node: ast.expr) -> Ref:
        value = self.value(node)
        if not isinstance(value, Ref):
            self.statements.append(Let(name := self.fresh(), value))
            return Ref(name)
        return value

    def call(self, callee: Export | Ref, args: list[ast.expr], keywords: list[ast.keyword] | None = None) -> Ref:
        names = tuple(word.arg or "" for word in keywords or ())
        if "" in names:
            raise Unreadable
        values = tuple(map(self.value, (*args, *(word.value for word in keywords or ()))))
        function = function_called(callee, self.statements, self._index)
        new = function is not None and function.kind == "constructor"
        self.statements.append(Call(name := self.fresh(), callee, values, new, keywords=names))
        return Ref(name)

    def special(self, receiver: ast.expr, member: str, *args: ast.expr) -> Ref:
        holder = self.holder(receiver)
        return self.call(replace(holder, path=(*holder.path, member)), list(args))

    def _consumed(self, node: ast.Call) -> Value:
        result, call = self.holder(node), self.statements[-1]
        function = function_called(call.callee, self.statements, self._index) if isinstance(call, Call) else None
        if not (function and re.search(r"\byield\b", function.source)):
            raise Unreadable
        return replace(result, awaited=True)

    def spelled(self, node: ast.expr | ast.stmt) -> str:
        """With its names in full, after the definitions that it uses. Empty if it needs more than Python itself."""
        free = free_names(node := copy.deepcopy(node))
        own = [source for name, source in self.definitions.items() if name in free - self.scope.variables.keys()]
        full = {name: self.scope.standard(name) for name in free - (self.definitions.keys() - self.scope.variables)}
        if not all(full.values()):
            return ""
        for part in ast.walk(node):
            if isinstance(part, ast.Name):
                part.id = full.get(part.id, part.id)
        return "\n".join((*own, ast.unparse(node)))

    def _raw(self, node: ast.expr) -> Raw | None:
        source = "" if isinstance(node, ast.Starred) else self.spelled(node)
        if isinstance(node, ast.Name) and source == f"{self.definitions.get(node.id)}\n{node.id}":
            source = self.definitions[node.id]
            return Raw(source, "type" if isinstance(ast.parse(source).body[-1], ast.ClassDef) else "function")
        return Raw(source, ARRAY if source.startswith("np.array(") else kind_of_literal(node)) if source else None

    def ask_for(self, name: str) -> None:
        """Binds it, if it is one of the project's fixtures."""
        if self.scope.is_fixture(name):
            self.statements.append(Let(name, Fixture("project_fixture", (Lit(name), Lit(self.scope.file)))))
            self.scope.variables[name] = name

    def _reached(self, node: ast.expr) -> Export | Ref:
        name = dotted(node)
        self.ask_for(name.partition(".")[0])
        if name and name.partition(".")[0] not in self.scope.variables:
            if export := self.scope.export(name):
                return export
            raise Unreadable(name.partition(".")[0])
        match node:
            case ast.Name(variable) if self.scope.variables[variable]:
                return Ref(self.scope.variables[variable])
            case ast.Attribute(value, member):
                holder = self.holder(value)
                return replace(holder, path=(*holder.path, member))
            case ast.Subscript(value, key):
                holder, step = self.holder(value), self.value(key)
                if not (isinstance(step, Lit) and isinstance(step.value, int | str)):
                    return self.call(replace(holder, path=(*holder.path, "__getitem__")), [key])
                return replace(
                    holder, path=(*holder.path, step.value if isinstance(step.value, int) else f"[{step.value!r}]")
                )
            case ast.Call(ast.Name(builtin), [only], []) if builtin in idioms.BUILTINS[:-1] and self.scope.standard(
                builtin
            ):
                return self.special(only, f"__{builtin}__")
            case ast.Call(function, args, keywords) if isinstance(callee := self.value(function), Export | Ref):
                return self.call(callee, args, keywords)
            case ast.BinOp(left, operator, right):
                sign = type(operator).__name__
                return self.special(left, f"__{_OPERATORS.get(sign, sign.lower())}__", right)
            case ast.Compare(left, [ast.In()], [right]):
                return self.special(right, "__contains__", left)
            case ast.Compare(left, [operator], [right]) if type(operator).__name__ in _COMPARISONS:
                return self.special(left, f"__{_COMPARISONS[type(operator).__name__]}__", right)
        raise Unreadable

    def _patch(self, method: str, args: list[ast.expr]) -> Fixture | None:
        match method, args:
            case "setenv", [ast.Constant(str(name)), text]:
                return Fixture("set_variable", (Lit(name), self.value(text)))
            case "delenv", [ast.Constant(str(name)), *_]:
                return Fixture("set_variable", (Lit(name), Lit(None)))
            case "chdir", [path]:
                return Fixture("enter_folder", (self.value(path),))
            case "setattr", [ast.Constant(str(target)), ast.Lambda(_, ast.Constant(int(shown) | float(shown)))] if (
                clock := target.removeprefix("time.")
            ) in idioms.CLOCKS and 0 <= (seconds := shown / 10**9 if clock.endswith("_ns") else shown) < 10**10:
                return Fixture("fix_clock", (Lit(datetime.fromtimestamp(seconds, UTC).isoformat()), Lit(clock)))
        return None

    def _fixture(self, node: ast.expr) -> Value | None:
        """The forms in which suite/values.py writes fixtures."""
        match node:
            case ast.BinOp(ast.Name("tmp_path"), ast.Div(), ast.Constant(str(name))):
                return Fixture("path_object", (Fixture("temp_path", (Lit(name),)),))
            case ast.Call(ast.Name("str"), [ast.BinOp(ast.Name("tmp_path"), _, ast.Constant(str(name)))]):
                return Fixture("temp_path", (Lit(name),))
            case ast.Call(ast.Attribute(ast.BinOp(ast.Name("tmp_path"), _, ast.Constant(str(name))), method), args):
                if method == "write_text" and args:
                    return Fixture("temp_file", (Lit(name), self.value(args[0])))
                made = {
                    "mkdir": Fixture("temp_folder", (Lit(name), Record())),
                    "read_text": Fixture("read_file", (Lit(name),)),
                }
                return made.get(method)
            case ast.Call(ast.Name("sorted")) if re.search(r"tmp_path\.(rglob|iterdir)", ast.unparse(node)):
                return Fixture("list_files")
            case ast.Attribute(ast.Call(ast.Attribute(ast.Name("capsys"), "readouterr")), "out"):
                return Fixture("printed")
            case ast.Call(ast.Attribute(ast.Name("random"), "seed"), [ast.Constant(int(seed))]):
                return Fixture("fix_random", (Lit(seed / 100),))
            case ast.Call(_, [ast.Constant("sys.stdin"), ast.Call(_, [ast.Constant(str(text))])]):
                return Fixture("feed_input", (ListOf(tuple(map(Lit, text.splitlines()))),))
            case ast.Call(_, [ast.Constant("sys.argv"), ast.List([_, *typed])]):
                return Fixture("fix_arguments", (ListOf(tuple(map(self.value, typed))),))
            case ast.Call(ast.Attribute(ast.Name("monkeypatch"), method), args):
                return self._patch(method, args)
            case ast.Call(_, [], []) if last_name(node) == "StringIO":
                return Fixture("writable")
            case ast.Call(_, [], words) if last_name(node) in ("Mock", "MagicMock") and len(words) < 2:
                given = self.value(words[0].value) if words else Lit(None)
                if words and words[0].arg == "side_effect":
                    is_error = last_name(words[0].value).endswith(("Error", "Exception"))
                    return Fixture("spy", (Func("throws", (given,)) if is_error else given,))
                return Fixture("spy", (Func("returns", (given,) * (given != Lit(None))),))
        return None
