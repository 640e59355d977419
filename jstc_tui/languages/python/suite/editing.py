"""Adds tests to a saved file, takes some out, and points it at a source that has moved."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Callable, Sequence, Set
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.domain.suite import Block, Use
from jstc_tui.languages.python.analysis.modules import Import, absolute_imports, parse
from jstc_tui.languages.python.host import Host, root_of
from jstc_tui.languages.python.suite.blocks import blocks_in, comments_in, words_of
from jstc_tui.languages.python.suite.imports import Imports
from jstc_tui.languages.python.suite.names import file_names, snake, stem_for
from jstc_tui.languages.splicing import encoded

if TYPE_CHECKING:
    import libcst

_FRESH_MODULES = "fresh_modules"


class PyEditor:
    """libcst is slow to import, so only a change to a saved file does."""

    def __init__(self, host: Host, index: Index) -> None:
        self._host, self._project, self._index = host, host.project, index
        self._files = {file.format: file.path for file in index.files}
        self._roots = {".", "src", *(root_of(file.path, file.format) for file in index.files)}

    def blocks(self, path: Path, text: str) -> list[Block] | None:
        try:
            return blocks_in(text)
        except SyntaxError:
            return None

    def uses(self, path: Path, text: str) -> list[Use]:
        bindings = list(absolute_imports(ast.walk(parse(encoded(text)))))
        packages = {module.partition(".")[0] for module, _, _ in bindings if _is_named_after(path, module)}
        packages = {package for package in packages if not self._is_installed(package)}
        packages |= {module.partition(".")[0] for module in self._files}
        own = ((module, local) for module, _, local in bindings if module.partition(".")[0] in packages)
        return [Use(module, frozenset({local.rpartition(".")[2]}), self._source(module)) for module, local in own]

    def without(self, path: Path, text: str, names: Set[str]) -> str:
        import libcst
        import libcst.matchers as match

        module = libcst.parse_module(encoded(text))
        present = {block.name for block in blocks_in(text)}
        gone = {name.partition("[")[0] for name in names} - {name.partition("[")[0] for name in present - names}
        body: list[libcst.BaseStatement] = []
        loose: list[libcst.EmptyLine] = []  # comments that stood apart, above a test
        for statement in module.body:
            if _name(statement) in gone:
                loose += (line for line in statement.leading_lines if line.comment)
                continue
            kept: libcst.BaseStatement = statement.with_changes(leading_lines=[*loose, *statement.leading_lines])
            loose.clear()
            for row in match.findall(statement, match.Element(match.Call())):
                labels = match.findall(row, match.Arg(match.SimpleString(), match.Name("id")))
                if any(f"{_name(statement)}[{_string(label)}]" in names for label in labels):
                    kept = _without_row(kept, row)
            body.append(kept)
        shorter = module.with_changes(body=body, footer=[*loose, *module.footer])
        has_remarks = bool(comments_in(shorter.with_changes(header=()).code))
        if not has_remarks and all(_name(one) == _FRESH_MODULES or _is_import(one) for one in body):
            return ""
        unused = _words(module) - _words(shorter)
        needed = [one for one in absolute_imports(_opening(shorter)) if one[2].rpartition(".")[2] not in unused]
        return self._importing(shorter, needed)

    def merged(self, path: Path, text: str, addition: str) -> str | None:
        import libcst

        if self.blocks(path, addition) is None:
            return None
        old, new = libcst.parse_module(encoded(text)), libcst.parse_module(encoded(addition))
        had = list(absolute_imports(parse(old.bytes).body))
        missing = [binding for binding in absolute_imports(_opening(new)) if binding not in had]
        defined = {_name(one) for one in old.body}
        if not (defined | {local for _, _, local in had}).isdisjoint(local for _, _, local in missing):
            return None
        added = [one for one in new.body[len(_opening(new)) :] if _name(one) not in defined]
        spaced = [one.with_changes(leading_lines=[libcst.EmptyLine()] * 2) for one in added]
        joined = old.with_changes(body=[*old.body, *spaced], has_trailing_newline=True)
        return self._importing(joined, [*absolute_imports(_opening(old)), *missing])

    def moved(
        self, path: Path, text: str, module: str, source: SourceFile, is_free: Callable[[Path], bool]
    ) -> tuple[Path, str]:
        old, new = re.escape(module), source.format
        if (module, "", module) in absolute_imports(ast.walk(parse(encoded(text)))):
            text = re.sub(rf"(?m)(?<![\w.\"']){old}(?=\.\w)|(?<=import ){old}$", new, text)
        text = re.sub(rf"(?m)^([ \t]*from ){old}(?= import)", rf"\g<1>{new}", text)
        if "." in module:  # as monkeypatch names a member
            text = re.sub(rf"(?<=setattr\([\"']){old}(?=\.)", new, text)
        old_package, package = (f'"{name.partition(".")[0]}"' for name in (module, new))
        if package not in text:  # among those that `fresh_modules` forgets
            text = re.sub(rf"(?m)^( +if name\.partition\(.*){re.escape(old_package)}", rf"\g<0>, {package}", text)
        stem = stem_for(source.path, self._index)
        is_renamed = _is_named_after(path, module) and not _is_named_after(path, stem)
        return next(filter(is_free, map(path.with_name, file_names(stem)))) if is_renamed else path, text

    def _is_installed(self, package: str) -> bool:
        folders = (
            folder
            for folder in self._host.interpreter.path
            if not folder.is_relative_to(self._project) or "site-packages" in folder.parts
        )
        is_there = any(any(folder.glob(package + ending)) for folder in folders for ending in ("", ".*"))
        return package in sys.stdlib_module_names or is_there

    def _source(self, module: str) -> str:
        """Also one that the index has skipped, or a folder."""
        stem = module.replace(".", "/")
        found = (path for root in self._roots for end in ("", ".*") for path in (self._project / root).glob(stem + end))
        usable = (path for path in found if path.is_file() or any(path.glob("*.py")))
        return self._files.get(module) or next((str(path.relative_to(self._project)) for path in usable), "")

    def _importing(self, module: libcst.Module, bindings: Sequence[Import]) -> str:
        """Its text, with these as the imports that open it. They are laid out again only if they have changed."""
        import libcst

        opening = _opening(module)
        if set(bindings) != set(absolute_imports(opening)):
            imports = Imports(self._index)
            for name, member, local in bindings:
                imports.adopt(name, member, local)
            start = int(module.get_docstring() is not None)
            lines = list(libcst.parse_module("\n".join(imports.lines()) + "\n").body)
            if lines and opening:
                lines[0] = lines[0].with_changes(leading_lines=module.body[start].leading_lines)
            module = module.with_changes(body=[*module.body[:start], *lines, *module.body[start + len(opening) :]])
        return module.bytes.decode(errors="surrogateescape")


def _opening(module: libcst.Module) -> list[ast.stmt]:
    """The imports that open it, as far as they are plain enough to be laid out again with no loss."""
    body = module.body[module.get_docstring() is not None :]
    codes = (module.code_for_node(one) for one in takewhile(_is_import, body))
    plain = takewhile(lambda code: not re.search(r"[#;*]|from (\.|__future__)|(?m:^import .* as )", code), codes)
    return [parse(code).body[0] for code in plain]


def _is_import(statement: libcst.CSTNode) -> bool:
    import libcst.matchers as match

    return match.matches(statement, match.SimpleStatementLine([match.Import() | match.ImportFrom()]))


def _without_row(statement: libcst.BaseStatement, row: libcst.CSTNode) -> libcst.BaseStatement:
    import libcst
    import libcst.matchers as match

    for table in match.findall(statement, match.List()):
        if isinstance(table, libcst.List) and any(element.deep_equals(row) for element in table.elements):
            rows = [element for element in table.elements if not element.deep_equals(row)]
            rows[-1] = rows[-1].with_changes(comma=table.elements[-1].comma)
            return libcst.ensure_type(statement.deep_replace(table, table.with_changes(elements=rows)), type(statement))
    return statement


def _string(label: libcst.CSTNode) -> object:
    import libcst

    return libcst.ensure_type(libcst.ensure_type(label, libcst.Arg).value, libcst.SimpleString).evaluated_value


def _name(statement: libcst.CSTNode) -> str:
    return getattr(getattr(statement, "name", None), "value", "")


def _words(module: libcst.Module) -> frozenset[str]:
    body = (node for node in parse(module.bytes).body if not isinstance(node, ast.Import | ast.ImportFrom))
    return words_of([part for node in body for part in ast.walk(node)])


def _is_named_after(path: Path, module: str) -> bool:
    return re.sub(r"^test_|_jstc\d*$", "", path.stem) in (snake(module), snake(module.rpartition(".")[2]))
