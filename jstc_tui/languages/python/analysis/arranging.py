"""What has to be in place before an application's function is called: fixtures, a context and rows."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from jstc_tui.domain.case import Call, Case, Export, Fixture, Let, Lit, Record, Ref, Statement, Value
from jstc_tui.domain.code import Function
from jstc_tui.domain.entries import project_fixture
from jstc_tui.domain.records import dumps
from jstc_tui.languages.python.analysis.modules import Definition, Modules, bindings, dotted, last_name
from jstc_tui.languages.python.analysis.tables import columns_of, is_django
from jstc_tui.languages.python.harness.arrangements import GROUPS

_CONTEXTUAL = {
    f"flask.{name}"
    for name in ("current_app", "flash", "g", "jsonify", "render_template", "request", "session", "url_for")
}
_QUERIES = re.compile(r"\.(objects|query|session|save|delete|refresh_from_db|\w+_set)\b")
_SESSIONS = ("Session", "scoped_session")
_USER = Fixture(
    "row",
    (
        Export("django.contrib.auth.models", ("User",), True),
        Lit(None),
        Record((("username", Lit("ada")), ("password", Lit("secret")))),
    ),
)
_CALLS_DEEP, _MOST_ROWS = 3, 3


class Arranging:
    """`found` is from harness/applications.py. Rows go only into a database that one of the fixtures makes."""

    def __init__(self, modules: Modules, functions: Sequence[Function], found: dict[str, Any]) -> None:
        self._modules, self._functions = modules, functions
        self._by_id = {function.id: function for function in functions}
        self._inner: dict[str, list[Function]] = defaultdict(list)  # by the function around them
        for function in functions:
            self._inner[function.parent].append(function)
        self._contextual = {  # by file: the names by which it reads Flask's context
            module.path: [name for name, (origin, _) in module.imports.items() if origin in _CONTEXTUAL]
            for module in modules.by_name.values()
        }
        self._fixtures: dict[str, dict[str, Any]] = found["fixtures"]
        self._app = next((name for name, one in self._fixtures.items() if one.get("framework") == "flask"), "")
        self._exported = next(
            (one["target"] for one in found["applications"] if one["framework"] == "flask" and "target" in one), None
        )
        self._rows: dict[
            str, tuple[Fixture, str]
        ] = {}  # by class: a row with no fields yet, and the fixture that it needs
        for cls in modules.classes:
            if (
                (name := getattr(cls.node, "name", "_"))[0] != "_"
                and columns_of(modules, cls)
                and (store := self._store(cls))
            ):
                self._rows[name] = Fixture("row", (Export(cls.module.path, (name,)), store[0], Record())), store[1]
        self._managers = dict(self._find_managers())
        self._has_needs = bool(self._rows) or any(self._contextual.values())

    def samples(self) -> dict[str, tuple[Value, ...]]:
        """By type: the project's fixtures, and what other rows refer to."""
        found: dict[str, list[Value]] = defaultdict(list)
        for name, one in self._fixtures.items() if self._functions else ():
            if one["kind"][0].isupper() and one["kind"] != "Path":
                found[one["kind"]].append(project_fixture(name, self._functions[0]))
        if any(
            origin.startswith("flask.") for one in self._modules.by_name.values() for origin, _ in one.imports.values()
        ):
            found["Flask"].append(Fixture("application", (Lit("flask"),)))
        return {type: tuple(values) for type, values in found.items()}

    def of(self, function: Function) -> Function:
        if manager := self._managers.get(function.owner or function.id):
            is_method = function.kind == "method" and function.public
            access = replace(manager[0], path=(*manager[0].path, function.member)) if is_method else None
            function = replace(function, access=access, public=is_method, owner="", member="", subclass=None)
        if not function.public or function.kind == "constructor" or not self._has_needs:
            return function
        near = self._near(function)
        source = "\n".join(one.source for one in near)
        words = {*re.findall(r"\w+", source), *(manager[1:] if manager else ())}
        if _QUERIES.search(source):
            words.add(function.name.partition(".")[0])
        models = [name for name in self._rows if name in words][:_MOST_ROWS]
        set_up = tuple(dict.fromkeys(self._rows[name][1] for name in models))
        rows = [Let(f"row{at}", self._row(name)) for at, name in enumerate(models)]
        lacks_context = self._app in set_up and not self._fixtures[self._app]["has_context"]
        needs_context = lacks_context or (not function.entry and any(map(self._reads_context, near)))
        before = Case((*(self._context(function) if needs_context else ()), *rows))
        return replace(function, set_up=set_up, arranging=dumps(before).decode() if before.statements else "")

    def _near(self, function: Function) -> list[Function]:
        near = {function.id: function}
        for _ in range(_CALLS_DEEP):
            ids = [site.callee for one in near.values() for site in one.calls]
            near |= {id: self._by_id[id] for id in ids if id in self._by_id and self._by_id[id].kind != "constructor"}
        return [*near.values(), *self._inner[function.id]]

    def _store(self, cls: Definition) -> tuple[Value, str] | None:
        """The session that stores its rows, and the fixture that makes their database."""
        lineage = [(one.module, base) for one in self._modules.lineage(cls) for base in getattr(one.node, "bases", ())]
        if any(is_django(module, base) for module, base in lineage):
            return (
                (Lit(None), "db") if "db" in self._fixtures and "abstract = True" not in ast.unparse(cls.node) else None
            )
        extensions = (self._modules.resolve(module, dotted(base).removesuffix(".Model")) for module, base in lineage)
        if self._app and (
            db := next((one for one in extensions if one and last_name(one.value) == "SQLAlchemy"), None)
        ):
            name = next(name for name, node in db.module.bound.items() if node is db.node)
            return Export(db.module.path, (name, "session")), "db" if "db" in self._fixtures else self._app
        session = next((name for name, one in self._fixtures.items() if one["kind"] in _SESSIONS), "")
        return (Fixture("project_fixture", (Lit(session), Lit(cls.module.path))), session) if session else None

    def _row(self, name: str, within: tuple[str, ...] = ()) -> Fixture:
        """With the rows that it must refer to."""
        row = self._rows[name][0]
        assert isinstance(cls := row.args[0], Export)
        constructor = self._by_id.get(f"{cls.module}:{name}")
        links = (
            (one.name, one.clues[0].type)
            for one in (constructor.params if constructor else ())
            if one.clues and not one.optional
        )
        fields = [
            (field, self._row(type, (*within, name)) if type in self._rows else _USER)
            for field, type in links
            if (type in self._rows or type == "User") and type not in (*within, name)
        ]
        return replace(row, args=(*row.args[:2], Record(tuple(fields))))

    def _find_managers(self) -> Iterator[tuple[str, tuple[Export, str]]]:
        """By the id of a query set's or a manager's class: the attribute of the model that has it, and that model."""
        for cls in self._modules.classes:
            model = getattr(cls.node, "name", "")
            for name, node in bindings(getattr(cls.node, "body", ())).items() if model in self._rows else ():
                value = Definition(cls.module, node).value
                parts = ast.walk(value) if isinstance(value, ast.Call) else ()
                for found in filter(None, (self._modules.resolve(cls.module, dotted(part)) for part in parts)):
                    if self._modules.marks(found) & {"QuerySet", "Manager"} and isinstance(found.node, ast.ClassDef):
                        yield f"{found.module.path}:{found.node.name}", (Export(cls.module.path, (model, name)), model)

    def _reads_context(self, function: Function) -> bool:
        names = self._contextual.get(function.file, ())
        return any(re.search(rf"(?<![\w.]){name}\b", "\n".join((function.source, *function.needs))) for name in names)

    def _context(self, function: Function) -> Iterator[Statement]:
        """In the project's application. An extension is installed in a bare one."""
        app: Value = Ref("app")
        if self._app:
            app = project_fixture(self._app, function)
        elif self._exported:
            app = Export(self._exported[0], (self._exported[1],))
        else:
            yield Let("app", Fixture("application", (Lit("flask"),)))
            owners = (self._by_id.get(one.owner) for one in self._functions if one.member == "init_app")
            for at, access in enumerate(owner.access for owner in owners if owner and owner.access):
                yield Call(f"extension{at}", access, new=True)
                yield Call(f"installed{at}", Ref(f"extension{at}", ("init_app",)), (app,))
        yield Let("context", Fixture("request_context", (app, Record(tuple((group, Record()) for group in GROUPS)))))
