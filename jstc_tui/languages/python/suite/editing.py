"""Adds tests to a saved file, takes some out, and points it at a source that has moved."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Callable, Sequence, Set
from itertools import compress, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.domain.suite import Block, Use
from jstc_tui.languages.python.analysis.modules import Import, absolute_imports, last_name, parse
from jstc_tui.languages.python.analysis.newer_syntax import parser_of
from jstc_tui.languages.python.host import Host, root_of
from jstc_tui.languages.python.suite.blocks import blocks_in, comments_in, rows_among, words_of
from jstc_tui.languages.python.suite.imports import FRESH_MODULES, WITH_SETTINGS, Imports
from jstc_tui.languages.python.suite.names import file_names, snake, stem_for
from jstc_tui.languages.python.suite.style import DOCSTRING, Style
from jstc_tui.languages.python.suite.tools import Tools
from jstc_tui.languages.splicing import encoded

if TYPE_CHECKING:
    import libcst


class PyEditor:
    """libcst is slow to import, so only a change to a saved file does."""

    def __init__(self, host: Host, index: Index, tools: Tools) -> None:
        self._tools, self.parser = tools, parser_of(host)
        self._is_test = Style(collected=host.pytest.function_patterns).collects
        self._host, self._project, self._index = host, host.project, index
        self._files = {file.format: file.path for file in index.files}
        self._roots = {".", "src", *(root_of(file.path, file.format) for file in index.files)}

    def blocks(self, path: Path, text: str) -> list[Block] | None:
        try:
            return blocks_in(text, self.parser, self._is_test)
        except SyntaxError:
            return None

    def uses(self, path: Path, text: str) -> list[Use]:
        bindings = list(absolute_imports(ast.walk(parse(encoded(text), self.parser))))
        packages = {module.partition(".")[0] for module, _, _ in bindings if self._is_named_after(path, module)}
        packages = {package for package in packages if not self._is_installed(package)}
        packages |= {module.partition(".")[0] for module in self._files}
        own = ((module, local) for module, _, local in bindings if module.partition(".")[0] in packages)
        return [Use(module, frozenset({local.rpartition(".")[2]}), self._source(module)) for module, local in own]

    def without(self, path: Path, text: str, names: Set[str]) -> str:
        import libcst

        module = libcst.parse_module(encoded(text))
        present = [block.name for block in blocks_in(text, self.parser, self._is_test)]
        gone = {name.partition("[")[0] for name in names} - {name.partition("[")[0] for name in {*present} - names}
        body: list[libcst.BaseStatement] = []
        loose: list[libcst.EmptyLine] = []  # comments that stood apart, above a test
        for statement in module.body:
            if _name(statement) in gone:
                loose += (line for line in statement.leading_lines if line.comment)
                continue
            kept: libcst.BaseStatement = statement.with_changes(leading_lines=[*loose, *statement.leading_lines])
            loose.clear()
            stay = [row not in names for row in rows_among(present, _name(statement))]
            body.append(kept if all(stay) else _with_rows(kept, stay))
        shorter = module.with_changes(body=body, footer=[*loose, *module.footer])
        is_ours = (shorter.get_docstring() or "").startswith(DOCSTRING)
        has_remarks = bool(comments_in(shorter.with_changes(header=()).code))
        if not has_remarks and all(
            _name(one) in (FRESH_MODULES, WITH_SETTINGS) or _is_import(one) for one in body[is_ours:]
        ):
            return ""
        unused = self._words(module) - self._words(shorter)
        needed = [one for one in absolute_imports(_opening(shorter)) if one[2].rpartition(".")[2] not in unused]
        return self._importing(path, shorter, needed)

    def merged(self, path: Path, text: str, addition: str) -> str | None:
        import libcst

        if self.blocks(path, addition) is None:
            return None
        old, new = libcst.parse_module(encoded(text)), libcst.parse_module(encoded(addition))
        had = list(absolute_imports(parse(old.bytes, self.parser).body))
        missing = [binding for binding in absolute_imports(_opening(new)) if binding not in had]
        defined = {_name(one) for one in old.body}
        if not (defined | {local for _, _, local in had}).isdisjoint(local for _, _, local in missing):
            return None
        if WITH_SETTINGS in defined and not self._needs_supplied(new) <= self._needs_supplied(old):
            return None
        known = {_name(one) or old.code_for_node(one).strip() for one in old.body}
        rest = new.body[_preamble(new) + len(_opening(new)) :]
        added = [one for one in rest if (_name(one) or new.code_for_node(one).strip()) not in known]
        spaced = [one.with_changes(leading_lines=[libcst.EmptyLine()] * 2) for one in added]
        joined = old.with_changes(body=[*old.body, *spaced], has_trailing_newline=True)
        return self._importing(path, joined, [*absolute_imports(_opening(old)), *missing])

    def moved(
        self, path: Path, text: str, module: str, source: SourceFile, is_free: Callable[[Path], bool]
    ) -> tuple[Path, str]:
        old, new = re.escape(module), source.format
        if (module, "", module) in absolute_imports(ast.walk(parse(encoded(text), self.parser))):
            text = re.sub(rf"(?m)(?<![\w.\"']){old}(?=\.\w)|(?<=import ){old}$", new, text)
        text = re.sub(rf"(?m)^([ \t]*from ){old}(?= import)", rf"\g<1>{new}", text)
        if "." in module:  # as monkeypatch names a member
            text = re.sub(rf"(?<=setattr\([\"']){old}(?=\.)", new, text)
        text = re.sub(rf"(?<=import_module\([\"']){old}(?=[\"'])", new, text)
        old_package, package = (f'"{name.partition(".")[0]}"' for name in (module, new))
        forgotten = r"(?m)^ +(?:if name\.partition\(.*|packages = )\{[^{}]*"  # by the fixtures for own copies
        if not re.search(forgotten + re.escape(package), text):
            text = re.sub(forgotten + re.escape(old_package), rf"\g<0>, {package}", text)
        stem = stem_for(source.path, self._index)
        is_renamed = self._is_named_after(path, module) and not self._is_named_after(path, stem)
        names = file_names(stem, self._host.pytest.file_pattern)
        return next(filter(is_free, map(path.with_name, names))) if is_renamed else path, text

    def _words(self, module: libcst.Module) -> frozenset[str]:
        body = parse(module.bytes, self.parser).body
        own = (node for node in body if not isinstance(node, ast.Import | ast.ImportFrom))
        return words_of([part for node in own for part in ast.walk(node)])

    def _needs_supplied(self, module: libcst.Module) -> set[str]:
        """The variables that its fixture sets, and the modules that it imports."""
        fixtures = (one for one in parse(module.bytes, self.parser).body if getattr(one, "name", "") == WITH_SETTINGS)
        calls = (part for fixture in fixtures for part in ast.walk(fixture) if isinstance(part, ast.Call))
        return {ast.dump(one.args[0]) for one in calls if last_name(one) in ("setenv", "import_module") and one.args}

    def _is_named_after(self, path: Path, module: str) -> bool:
        before, _, after = self._host.pytest.file_pattern.removesuffix(".py").partition("*")
        stem = re.sub(rf"^(test_|{before})|(_jstc\d*)?({after})?$", "", path.stem)
        return stem in (snake(module), snake(module.rpartition(".")[2]))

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

    def _importing(self, path: Path, module: libcst.Module, bindings: Sequence[Import]) -> str:
        """Its text, with these as the imports that open it. They are laid out again only if they have changed."""
        import libcst

        opening = _opening(module)
        if set(bindings) != set(absolute_imports(opening)):
            imports = Imports(self._index)
            for name, member, local in bindings:
                imports.adopt(name, member, local)
            block = libcst.parse_module(self._tools.imports(path, "\n".join(imports.lines()) + "\n"))
            start, lines = _preamble(module), list(block.body[_preamble(block) :])
            if lines and opening:
                lines[0] = lines[0].with_changes(leading_lines=module.body[start].leading_lines)
            module = module.with_changes(body=[*module.body[:start], *lines, *module.body[start + len(opening) :]])
        return module.bytes.decode(errors="surrogateescape")


def _preamble(module: libcst.Module) -> int:
    """How many statements must stay first: its docstring, and imports from __future__."""
    start = int(module.get_docstring() is not None)
    codes = map(module.code_for_node, module.body[start:])
    return start + len(list(takewhile(re.compile(r"(?m)^from __future__ ").search, codes)))


def _opening(module: libcst.Module) -> list[ast.stmt]:
    """The imports that open it, as far as they are plain enough to be laid out again with no loss."""
    body = module.body[_preamble(module) :]
    codes = (module.code_for_node(one) for one in takewhile(_is_import, body))
    plain = takewhile(lambda code: not re.search(r"[#;*]|from (\.|__future__)", code), codes)
    return [parse(code).body[0] for code in plain]


def _is_import(statement: libcst.CSTNode) -> bool:
    import libcst.matchers as match

    return match.matches(statement, match.SimpleStatementLine([match.Import() | match.ImportFrom()]))


def _with_rows(test: libcst.BaseStatement, stay: Sequence[bool]) -> libcst.BaseStatement:
    import libcst

    function = libcst.ensure_type(test, libcst.FunctionDef)
    mark = libcst.ensure_type(function.decorators[0].decorator, libcst.Call)
    table = libcst.ensure_type(mark.args[1].value, libcst.List)
    *rows, last = compress(table.elements, stay)
    return function.with_deep_changes(table, elements=[*rows, last.with_changes(comma=table.elements[-1].comma)])


def _name(statement: libcst.CSTNode) -> str:
    return getattr(getattr(statement, "name", None), "value", "")
