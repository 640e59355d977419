"""Lifts a set-up. Unlike a test it cannot stay opaque, so more has a form here: libraries, contexts and patches."""

import ast
from itertools import takewhile

from jstc_tui.domain.case import Call, Export, Fixture, Func, Let, Lit, Raw, Ref, Value, fixture_of
from jstc_tui.domain.code import Function, Index
from jstc_tui.languages.python.analysis.modules import dotted, last_name
from jstc_tui.languages.python.harness import idioms
from jstc_tui.languages.python.harness.frameworks import READY
from jstc_tui.languages.python.reading.scope import Unreadable
from jstc_tui.languages.python.reading.statements import Lifter

_CLIENTS = (("test_client",), ("TestClient",), ("Client",))
_MOCKS = ("Mock", "MagicMock", "AsyncMock")


class SetUpLifter(Lifter):
    def __init__(self, index: Index, function: Function) -> None:
        super().__init__(index, function, "predicted")

    def add_driver(self) -> None:
        """So that requests go through the client that it has made, or else to its `app`."""
        entries = (one.entry for one in self._index.public if one.entry and one.entry.driver == "http_client")
        framework = next((entry.framework.removesuffix(READY) for entry in entries), "")
        calls = [one for one in self.statements if isinstance(one, Call)]
        clients = [(framework + READY, one.name) for one in calls if one.callee.path[-1:] in _CLIENTS]
        made = clients or [(framework, one.name) for one in calls if one.name == "app"]
        if framework and made:
            self.statements.append(Let(self.fresh(), Fixture("http_client", (Lit(made[-1][0]), Ref(made[-1][1])))))

    def _lift(self, node: ast.stmt) -> None:
        match node:
            case ast.With(items, body):
                self._with(items, body)
            case ast.Assign([ast.Subscript(ast.Attribute(_, "environ"), name)], text):
                self.statements.append(Let("", Fixture("set_variable", (Lit(self._text(name)), self.value(text)))))
            case ast.Expr(ast.Call(ast.Attribute(context, "push"), [])) if "context" in ast.unparse(context):
                self.special(context, idioms.ENTER)
            case ast.Expr(ast.Call(ast.Attribute(ast.Call() as patch, "start"), [])) if made := self._fixture(patch):
                self.statements.append(Let(self.fresh(), made))
            case ast.Expr(ast.Call() as call) if fixture_of(made := self._fixture(call) or Lit(None), "replace"):
                self.statements.append(Let(self.fresh(), made))
            case ast.Expr(ast.Yield(None)) | ast.Assert():
                pass
            case _:
                super()._lift(node)

    def _with(self, items: list[ast.withitem], body: list[ast.stmt]) -> None:
        """One that ends in `pass`, `...` or `yield` is still open when search goes on. A patch always is."""
        entered = []
        for item in items:
            given = self._fixture(item.context_expr) or self.special(item.context_expr, idioms.ENTER)
            self._bind(self._variable(item.optional_vars) if item.optional_vars else "_", given)
            entered += [self.statements[-1]] * isinstance(given, Ref)
        for inner in body:
            self._lift(inner)
        if ast.unparse(body[-1]) not in ("pass", "...", "yield", "(yield)"):
            for call in reversed(entered):
                self.call(Ref(getattr(call, "name", ""), (idioms.EXIT,)), [])

    def _variable(self, node: ast.expr) -> str:
        if not isinstance(node, ast.Name):
            raise Unreadable
        return node.id

    def value(self, node: ast.expr) -> Value:
        if isinstance(node, ast.JoinedStr) and not self._raw(node):
            return Fixture("joined", tuple(map(self._part, node.values)))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and _is_text(node.left) and not self._raw(node):
            return Fixture("joined", (self.value(node.left), self.value(node.right)))
        if isinstance(node, ast.Call) and not self._fixture(node) and (callee := self._library(node.func)):
            return self._raw(node) or self.call(callee, node.args, node.keywords)
        return (not self._raw(node) and self._library(node)) or super().value(node)

    def _reached(self, node: ast.expr) -> Export | Ref:
        """A model's wrong name is mended, but the user hears of theirs."""
        if (root := dotted(node).partition(".")[0]) and not self.scope.knows(root):
            raise Unreadable
        return super()._reached(node)

    def _part(self, node: ast.expr) -> Value:
        if isinstance(node, ast.FormattedValue) and (node.format_spec or node.conversion != -1):
            raise Unreadable
        return self.value(node.value if isinstance(node, ast.FormattedValue) else node)

    def _library(self, node: ast.expr) -> Export | None:
        root, *rest = dotted(node).split(".")
        origin = self.scope.foreign(root)
        return _external([*origin.split("."), *rest], origin.count(".") or 1) if origin else None

    def _fixture(self, node: ast.expr) -> Value | None:
        if not isinstance(node, ast.Call) or not node.args:
            return super()._fixture(node)
        name, (first, *rest) = dotted(node.func).removeprefix("mocker.").removeprefix("mock."), node.args
        if name not in ("monkeypatch.setattr", "patch", "patch.object"):
            return super()._fixture(node)
        if known := super()._fixture(node):
            return known
        if _is_text(first):
            owner, member = self._patched(self._text(first))
        elif rest and isinstance(holder := self._library(first) or self.value(first), Export | Ref):
            owner, member = holder, self._text(rest.pop(0))
        else:
            raise Unreadable
        return Fixture("replace", (owner, Lit(member), self._reply(rest[0] if rest else node, member)))

    def _patched(self, target: str) -> tuple[Export | Ref, str]:
        *parts, member = target.split(".")
        if not parts:
            raise Unreadable
        own = self.scope.within_project(parts)
        return own or _external(parts, len(list(takewhile(str.islower, parts))) or 1), member

    def _reply(self, node: ast.expr, member: str) -> Func:
        """Of a mock, of a lambda that needs no argument, or of `patch` itself."""
        is_late = last_name(node) == "AsyncMock" or any(
            one.style == "promise" and one.name.rpartition(".")[2] == member for one in self._index.functions
        )
        given = {word.arg: word.value for word in getattr(node, "keywords", ())}
        if isinstance(node, ast.Lambda):
            given = {"return_value": node.body}
        elif last_name(node) not in (*_MOCKS, "patch", "object") or given.keys() - {"return_value", "side_effect"}:
            raise Unreadable
        if error := given.get("side_effect"):
            if not last_name(error).endswith(("Error", "Exception")):
                raise Unreadable
            thrown = self.value(error if isinstance(error, ast.Call) else ast.Call(error, [], []))
            return Func(
                "rejects" if is_late else "throws",
                (Raw(thrown.source, "error") if isinstance(thrown, Raw) else thrown,),
            )
        return Func("resolves" if is_late else "returns", tuple(map(self.value, given.values())))

    def _effect(self, node: ast.expr) -> None:
        """A call into the standard library would else be taken for a value that nobody uses."""
        if isinstance(node, ast.Call) and self._raw(node) and not self._fixture(node):
            if not (callee := self._library(node.func)):
                raise Unreadable
            self.call(callee, node.args, node.keywords)
        else:
            super()._effect(node)


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _external(parts: list[str], module: int) -> Export:
    """The first `module` parts name that."""
    return Export(".".join(parts[:module]), tuple(parts[module:]), external=True)
