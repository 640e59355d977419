"""Compiles sources with probes and switchable mutants. Statements and branches are those that coverage.py counts."""

from __future__ import annotations

import ast
import json
import marshal
import os
import re
import tokenize
import warnings
from typing import Any

from . import sites

_COMPARISONS = {
    "Eq": ("==", "!="), "NotEq": ("!=", "=="), "Lt": ("<", "<="), "LtE": ("<=", "<"), "Gt": (">", ">="),
    "GtE": (">=", ">"), "In": ("in", "not in"), "NotIn": ("not in", "in"),
}  # fmt: skip
_ARITHMETIC = {"Add": ("+", "-"), "Sub": ("-", "+"), "Mult": ("*", "/"), "Div": ("/", "*"), "FloorDiv": ("//", "*")}
_WATCHED = frozenset({
    "match", "search", "fullmatch", "sub", "findall", "finditer", "split", "startswith", "endswith", "get",
    "now", "today", "utcnow",
})  # fmt: skip
_PARTS_OF_A_PATTERN = re.compile(r"\\.|\[\^?]?(?:\\.|[^\]])*]|\(\?|[*+}]\?|[|?]")
_NEVER, _MOST_CHOICES = {"|": "|(?!)", "?": "{0}"}, 6
_TIDYING = ("lower", "upper", "casefold", "strip")
_EXCLUDED = re.compile(r"#\s*pragma[:\s]?\s*no\s*cover|^\s*if (typing\.)?TYPE_CHECKING:", re.IGNORECASE)
_STUB = re.compile(r"^\s*(((async )?def .*?)?\)(\s*->.*?)?:\s*)?\.\.\.\s*(#|$)")


def _probe(name: str, *args: object) -> ast.Call:
    values = [arg if isinstance(arg, ast.expr) else ast.Constant(arg) for arg in args]  # type: ignore[arg-type]
    return ast.Call(ast.Name(f"__jstc_{name}__", ast.Load()), values, [])


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _is_inert(node: ast.stmt) -> bool:
    """It compiles to nothing, or must stay first."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, (ast.Global, ast.Nonlocal))


def _without_each_choice(pattern: str) -> list[str]:
    """With one alternative that cannot match, or one optional part that cannot be there. Groups keep their numbers."""
    marks = [mark for mark in _PARTS_OF_A_PATTERN.finditer(pattern) if mark[0] in _NEVER][:_MOST_CHOICES]
    others = [pattern[: mark.start()] + _NEVER[mark[0]] + pattern[mark.end() :] for mark in marks]
    try:
        return [re.compile(other).pattern for other in others]
    except re.error:
        return []


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, text: str, first_id: int) -> None:
        self._lines = text.split("\n")
        self._first_id = first_id
        self._counted: set[int] = set()
        self._in_function = False
        self.goals: list[tuple[str, int, str, str, str]] = []
        self.entries: dict[int, int] = {}  # the first line of a function's code -> the goal of entering it

    def _goal(self, kind: str, line: int, construct: str = "", text: str = "", arm: str = "") -> int:
        self.goals.append((kind, line, construct, text, arm))
        return self._first_id + len(self.goals) - 1

    def _text(self, node: Any) -> str:
        lines = [line.encode() for line in self._lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return " ".join(b" ".join(lines).decode(errors="replace").split())[:120]

    def _hit(self, goal: int, node: ast.AST, probe: str = "hit") -> ast.stmt:
        return ast.copy_location(ast.Expr(_probe(probe, goal)), node)

    def _line(self, node: Any, construct: str = "") -> list[ast.stmt]:
        if node.lineno in self._counted:
            return []
        self._counted.add(node.lineno)
        return [self._hit(self._goal("statement", node.lineno, construct), node)]

    def _is_excluded(self, node: Any) -> bool:
        body = getattr(node, "body", None)
        first = min([node.lineno, *(one.lineno for one in getattr(node, "decorator_list", ()))])
        head = self._lines[first - 1 : max(node.lineno, body[0].lineno - 1) if body else node.end_lineno]
        return any(_EXCLUDED.search(line) for line in head) or bool(_STUB.match(head[-1]))

    def block(self, body: list[ast.stmt], *opening: ast.stmt) -> list[ast.stmt]:
        """A docstring and imports from __future__ stay in front of every probe."""
        front: list[ast.stmt] = []
        rest = list(opening)
        for position, node in enumerate(body):
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                front.append(node)
                rest += self._line(node)
            elif _is_inert(node) or (self._in_function and isinstance(node, ast.AnnAssign) and not node.value):
                (rest if position else front).append(node)
            elif self._is_excluded(node) and not isinstance(node, ast.If):
                rest.append(node)
            else:
                if not self._is_excluded(node):
                    for part in (*getattr(node, "decorator_list", ()), node):
                        rest += self._line(part, "throw" if isinstance(part, ast.Raise) else "")
                rest.append(self.visit(node))
        return front + rest

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for name, value in ast.iter_fields(node):
            if name in ("annotation", "returns", "type_params", "pattern"):
                continue
            if isinstance(value, ast.AST):
                setattr(node, name, self.visit(value))
            elif isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, name, self.block(value))
            elif isinstance(value, list):
                setattr(node, name, [self.visit(item) if isinstance(item, ast.AST) else item for item in value])
        return node

    def visit_FunctionDef(self, node: Any) -> ast.AST:
        entry = self._goal("function", node.lineno, text=node.name)
        self.entries[min(part.lineno for part in (node, *node.decorator_list))] = entry
        outer, self._in_function = self._in_function, True
        node.body = self.block(node.body, self._hit(entry, node.body[0], "step"))
        self._in_function = outer
        return node  # type: ignore[no-any-return]

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        if not self._is_excluded(node):
            node.body = self.block(node.body, *self._line(node, "catch"))
        return node

    def _arms(self, node: Any, construct: str, text: str, probe: str = "hit") -> None:
        if any(self._is_excluded(block[0]) for block in (node.body, node.orelse) if block):
            node.body, node.orelse = self.block(node.body), self.block(node.orelse)
            return
        taken, other = (self._goal("branch", node.lineno, construct, text, arm) for arm in ("true", "false"))
        node.body = self.block(node.body, self._hit(taken, node.body[0], probe))
        node.orelse = self.block(node.orelse, self._hit(other, node))

    def visit_If(self, node: ast.If) -> ast.AST:
        if self._is_excluded(node):
            node.orelse = self.block(node.orelse)
            return node
        self._arms(node, "if", self._text(node.test))
        node.test = self._condition(node.test)
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        if isinstance(node.test, ast.Constant):
            node.body = self.block(node.body, self._hit(-1, node.body[0], "step"))
            return node
        self._arms(node, "loop", self._text(node.test), "step")
        node.test = self.visit(node.test)
        return node

    def visit_For(self, node: Any) -> ast.AST:
        self._arms(node, "loop", f"{self._text(node.iter)} has more items", "step")
        node.iter = self.visit(node.iter)
        return node  # type: ignore[no-any-return]

    visit_AsyncFor = visit_For

    def visit_Match(self, node: Any) -> ast.AST:
        subject = self._text(node.subject)
        for case in node.cases:
            arm = self._goal("branch", case.pattern.lineno, "switch", subject, self._text(case.pattern))
            case.body = self.block(case.body, *self._line(case.pattern), self._hit(arm, case.body[0]))
        last = node.cases[-1]
        if last.guard or type(last.pattern).__name__ != "MatchAs" or last.pattern.pattern:
            arm = self._goal("branch", last.pattern.lineno, "switch", subject, "default")
            anything = type(last)(vars(ast)["MatchAs"](), None, [self._hit(arm, last.pattern)])
            node.cases.append(anything)
        return node  # type: ignore[no-any-return]

    def _mutant(self, node: Any, text: str, replacement: str) -> int:
        return self._goal("mutant", node.lineno, "", text, replacement)

    def _condition(self, test: ast.expr) -> ast.expr:
        text = self._text(test)
        if not self._in_function or isinstance(test, (ast.Compare, ast.BoolOp)):
            return self.visit(test)  # type: ignore[no-any-return]
        return ast.copy_location(_probe("test", self.visit(test), self._mutant(test, text, f"not ({text})")), test)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        node.test, node.body, node.orelse = self._condition(node.test), self.visit(node.body), self.visit(node.orelse)
        return node

    def _operation(self, probe: str, node: ast.expr, left: ast.expr, right: ast.expr, signs: Any) -> ast.AST:
        if not (signs and self._in_function):
            return self.generic_visit(node)
        mutant = self._mutant(node, self._text(node), f"{self._text(left)} {signs[1]} {self._text(right)}")
        return ast.copy_location(_probe(probe, self.visit(left), self.visit(right), *signs, mutant), node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) == 1 and isinstance(node.ops[0], (ast.Is, ast.IsNot)) and self._in_function:
            mutant = self._mutant(node, self._text(node), f"not ({self._text(node)})")
            return ast.copy_location(_probe("test", self.generic_visit(node), mutant), node)
        signs = _COMPARISONS.get(type(node.ops[0]).__name__) if len(node.ops) == 1 else None
        left, compared = node.left, self._operation("compare", node, node.left, node.comparators[0], signs)
        if isinstance(compared, ast.Call) and isinstance(left, ast.Call) and not (left.args or left.keywords):
            self._untidied(compared, left)
        return compared

    def _untidied(self, comparison: ast.Call, left: ast.Call) -> None:
        """What tidies a text before it is compared can be left out."""
        if isinstance(left.func, ast.Attribute) and left.func.attr in _TIDYING:
            text = self._text(left)
            mutant = self._mutant(left, text, text.rpartition(".")[0])
            comparison.args[0] = ast.copy_location(_probe("tidy", left.func.value, left.func.attr, mutant), left)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        signs = None if _is_text(node.left) or _is_text(node.right) else _ARITHMETIC.get(type(node.op).__name__)
        return self._operation("calculate", node, node.left, node.right, signs)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        nested = any(isinstance(part, ast.BoolOp) for value in node.values for part in ast.walk(value))
        if nested or not self._in_function:  # each level would double the code
            return self.generic_visit(node)
        other, word = (ast.Or(), " or ") if isinstance(node.op, ast.And) else (ast.And(), " and ")
        mutant = self._mutant(node, self._text(node), word.join(map(self._text, node.values)))
        self.generic_visit(node)
        return ast.copy_location(ast.IfExp(_probe("active", mutant), ast.BoolOp(other, node.values), node), node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not (self._in_function and type(node.value) in (bool, int, float)):
            return node
        other = (not node.value) if isinstance(node.value, bool) else node.value + 1  # type: ignore[operator]
        switch = _probe("active", self._mutant(node, self._text(node), repr(other)))
        return ast.copy_location(ast.IfExp(switch, ast.Constant(other), node), node)

    def visit_Expr(self, node: Any) -> ast.AST:
        """A call made for its effect, or an assignment to a member, can be left out."""
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        is_store = isinstance(node, ast.Assign) and isinstance(node.targets[0], (ast.Attribute, ast.Subscript))
        if not (self._in_function and (is_call or is_store or isinstance(node, ast.AugAssign))):
            return self.generic_visit(node)
        switch = _probe("active", self._mutant(node, self._text(node), "pass"))
        self.generic_visit(node)
        return ast.copy_location(ast.If(ast.UnaryOp(ast.Not(), switch), [node], []), node)

    visit_Assign = visit_AugAssign = visit_Expr

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        key = node.slice
        self.generic_visit(node)
        if self._in_function and isinstance(node.ctx, ast.Load) and type(getattr(key, "value", None)) in (str, int):
            node.value = ast.copy_location(_probe("subscripted", node.value, getattr(key, "value")), node.value)  # noqa: B009
        return node

    def _look_up(self, node: ast.Call) -> tuple[str, str]:
        """The probe and the mutant of a query or of a look-up in a table, where no branch shows what is found."""
        method, holder = getattr(node.func, "attr", ""), getattr(node.func, "value", None)
        if method == "filter" and node.keywords:
            return "narrowed", ".exclude(".join(self._text(node).rsplit(".filter(", 1))
        is_table = isinstance(holder, ast.Name) and holder.id.isupper()
        if method == "get" and is_table and len(node.args) == 2 and not node.keywords:
            return "table", self._text(node.args[1])
        return "", ""

    def _vary_pattern(self, node: ast.Call) -> None:
        first = node.args[0] if node.args and getattr(getattr(node.func, "value", None), "id", "") == "re" else None
        if isinstance(first, ast.Constant) and isinstance(first.value, str):
            others = _without_each_choice(first.value)
            mutants = tuple((self._mutant(first, first.value[:120], other[:120]), other) for other in others)
            node.args[0] = ast.copy_location(_probe("pattern", first, mutants), first) if mutants else first

    def visit_Call(self, node: ast.Call) -> ast.AST:
        probe, replacement = self._look_up(node) if self._in_function else ("", "")
        text = self._text(node) if probe else ""
        self.generic_visit(node)
        self._vary_pattern(node)
        if probe and isinstance(node.func, ast.Attribute):
            mutant = self._mutant(node, text, replacement)
            node.func = ast.copy_location(_probe(probe, node.func.value, mutant), node.func)
        elif isinstance(node.func, ast.Attribute) and node.func.attr in _WATCHED:
            node.func = ast.copy_location(_probe("method", node.func.value, node.func.attr), node.func)
        elif isinstance(node.func, ast.Name) and node.func.id == "isinstance" and len(node.args) == 2:
            return ast.copy_location(_probe("isinstance", node.func, *node.args), node)
        elif isinstance(node.func, ast.Name) and node.func.id in ("getattr", "hasattr") and len(node.args) > 1:
            return node if node.keywords else ast.copy_location(_probe("getattr", node.func, *node.args), node)
        return node


def main(folder: str) -> None:
    """Reads `files.json` in the folder. Writes the goals to `goals.json`, and all that loading needs to `code`."""
    warnings.simplefilter("ignore")
    with open(os.path.join(folder, "files.json"), encoding="utf-8") as listed:
        files = json.load(listed)
    goals: list[list[object]] = []
    compiled, entries, calls = {}, {}, {}
    for file in files:
        path = os.path.abspath(file)
        try:
            with tokenize.open(path) as source:
                text = source.read()
            tree, instrumenter = ast.parse(text, path), _Instrumenter(text, len(goals))
            calls[path] = sites.table_of(tree)
            tree.body = instrumenter.block(tree.body)
            compiled[path] = marshal.dumps(compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True))
        except (SyntaxError, ValueError, OSError, RecursionError):
            continue  # it runs as it is, or fails to load with the interpreter's own message
        goals += ([kind, file, *rest] for kind, *rest in instrumenter.goals)
        entries.update({(path, line): goal for line, goal in instrumenter.entries.items()})
    with open(os.path.join(folder, "code"), "wb") as out:
        marshal.dump((compiled, entries, calls), out)
    with open(os.path.join(folder, "goals.json"), "w", encoding="utf-8") as table:
        json.dump(goals, table)
