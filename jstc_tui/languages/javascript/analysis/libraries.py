"""The signatures of a dependency: loading it says what there is, and its files say what each one means."""

import os
import re
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from jstc_tui.domain.code import Example, Function, Library, Param, Signature
from jstc_tui.domain.language import never
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.languages.javascript.analysis.declarations import Declarations, sibling_declarations
from jstc_tui.languages.javascript.analysis.documents import code_blocks
from jstc_tui.languages.javascript.analysis.jsdoc import parse_doc
from jstc_tui.languages.javascript.analysis.linking import member_name
from jstc_tui.languages.javascript.analysis.loader import Found, Loader
from jstc_tui.languages.javascript.analysis.packages import Package
from jstc_tui.languages.javascript.analysis.references import INSTANCE
from jstc_tui.languages.javascript.analysis.scanning import scan
from jstc_tui.languages.javascript.analysis.sources import Module
from jstc_tui.languages.javascript.analysis.syntax import decode, without_bom
from jstc_tui.languages.javascript.caching import key_for
from jstc_tui.languages.javascript.host import Host
from jstc_tui.sandbox.checkout import Checkout

_MAX_SIGNATURES = 600
_MAX_DEPTH = 3
_MAX_EXAMPLES = 2
_MAX_TEXT = 600
_SOURCE_LINES = 12


def read_library(host: Host, name: str, importer: str) -> Library:
    folders = list((host.project / importer).parents)
    if not any(Package(folder).declares(name) for folder in folders):
        return Library(name, "", problem="it is not declared in package.json")
    installed = _installed(name, folders)
    if installed is None:
        return Library(name, "", problem="it is not installed")
    types = _installed("@types/" + name.removeprefix("@").replace("/", "__"), folders)
    version = Package(installed).text("version")
    key = key_for("library", name, version or str(installed), types and Package(types).text("version"))
    library = host.cache.get(key, Library) or _Reader(host, name, installed.resolve(), types).read(version)
    if not library.problem:
        host.cache.put(key, library)
    # The cache serves other projects too, so it holds paths that start at a node_modules folder.
    modules = {False: installed.parents[name.count("/")], True: types.parents[1] if types else installed}
    located = (
        replace(s, file=os.path.relpath(modules[s.file.startswith("@types/")] / s.file, host.project)) if s.file else s
        for s in library.signatures
    )
    return replace(library, signatures=tuple(located))


def _installed(name: str, folders: list[Path]) -> Path | None:
    return next((path for folder in folders if (path := folder / "node_modules" / name).is_dir()), None)


class _Reader:
    def __init__(self, host: Host, name: str, folder: Path, types: Path | None) -> None:
        self._host = host
        self._name = name
        self._folder = folder
        self._package = Package(folder)
        self._module = cache(self._parse)
        is_linked = "node_modules" not in folder.parts
        hides = Checkout(folder).hides if is_linked else lambda _: False
        own = [*self._package.declaration_files, sibling_declarations(self._package.main)]
        self._types_name = name
        if types and not any((folder / file).is_file() for file in own):
            self._types_name, own = f"@types/{types.name}", Package(types).declaration_files
        home = types.resolve() if types and self._types_name != name else folder
        files: dict[str, object] = {file: {} for file in own if ".d." in file and (home / file).is_file()}
        self._declarations = Declarations(host, home, files, never, shapes=False)
        self._declaring = [*files, *self._declarations.reached]
        readme = next((file for file in sorted(folder.iterdir()) if file.name.lower().startswith("readme")), None)
        content = readme.read_bytes()[:SOURCE_BYTES] if readme and readme.is_file() and not hides(readme) else b""
        self._blocks: list[Example] = code_blocks("", content)
        self._sections = re.findall(r"(?m)^#+ (.*)\n+((?:(?!#|```).+\n)*)", decode(content))

    def read(self, version: str) -> Library:
        main = self._package.main
        if not main:
            return Library(self._name, version, problem="it has no JavaScript entry point")
        is_module = main.endswith(".mjs") or (self._package.text("type") == "module" and not main.endswith(".cjs"))
        outermost = [folder for folder in self._folder.parents if folder.name == "node_modules"][-1:]
        with closing(Loader(self._host, never, *outermost or [self._folder])) as loader:
            loaded = loader.load(self._folder / main, is_module, home=self._folder)
        if loaded.problem:
            return Library(self._name, version, problem=f"it {loaded.problem}")
        classes = {found.path: found for found in loaded.found if found.constructs and not found.owner}
        default = self._written(classes["default",])[0] if ("default",) in classes else None
        # A default export is not the module itself, so a class there keeps its own name.
        root = default.name if default and re.fullmatch(r"[A-Z]\w\w+", default.name) else self._name
        signatures: dict[tuple[str, bool], Signature] = {}
        for found in loaded.found:
            from_node = found.inherited and not os.path.isabs(found.file)
            if found.role != "getter" and not from_node and len(found.path) <= _MAX_DEPTH:
                path = (*found.path[:-1], INSTANCE, found.path[-1]) if found.owner else found.path
                key = (member_name(root, path), bool(found.owner))
                if key not in signatures and len(signatures) < _MAX_SIGNATURES:
                    signatures[key] = self._signature(
                        key[0], found, found.path and classes.get(found.path[:-1]) or None
                    )
        return Library(self._name, version, tuple(signatures.values()))

    def _signature(self, name: str, found: Found, owner: Found | None) -> Signature:
        function, source = self._written(found)
        kind: Literal["function", "class", "static method", "instance method"] = "function"
        if found.owner or (owner and not found.constructs):
            kind = "instance method" if found.owner else "static method"
        elif found.constructs or (function and function.kind == "constructor"):
            kind = "class"
        signature = Signature(name, kind, ("...args",))
        if function:
            signature = replace(
                signature,
                examples=tuple(example.code for example in function.examples),
                constraints=tuple(f"throws if {condition}" for _, condition in function.guards[:4]),
                file=f"{self._name}/{function.file}",
                line=function.line,
                source="\n".join(source[:_MAX_TEXT].splitlines()[:_SOURCE_LINES]),
            )
            signature = _documented(signature, function.params, function.returns, function.doc)
        own_name = function.name if function else ""
        return self._with_readme(self._with_types(signature, own_name), own_name)

    def _written(self, found: Found) -> tuple[Function | None, str]:
        """The function in the package's source, or else the one that its entry wraps under that name."""
        id = ""
        if module := self._module(Path(found.file)):
            id = module.function_at(found.line, found.column)
        elif module := self._module(self._folder / self._package.main):
            id = next((named.target.function for named in module.parsed.names if (named.name,) == found.path), "")
        parsed = next((each for each in module.parsed.functions if each.function.id == id), None) if module else None
        return (parsed.function, module.text(parsed.source)) if module and parsed else (None, "")

    def _parse(self, file: Path) -> Module | None:
        if not file.is_relative_to(self._folder) or not file.is_file() or file.stat().st_size > SOURCE_BYTES:
            return None
        path, content = file.relative_to(self._folder).as_posix(), file.read_bytes()
        return Module(path, without_bom(content), "", scan(path, content), "", ())

    def _with_types(self, signature: Signature, own_name: str) -> Signature:
        on_instance, last = signature.kind == "instance method", signature.name.rpartition(".")[2]
        camel = re.sub(r"\W(\w)", lambda match: match[1].upper(), signature.name.rpartition("/")[2])
        names = [signature.name, own_name, camel, camel[:1].upper() + camel[1:]]
        names += self._declarations.members(last)
        file, overloads = self._declarations.overloads(self._declaring, filter(None, names), on_instance)
        if not overloads:
            return signature
        declared = overloads[0]
        doc = parse_doc(declared.comment)
        return replace(
            _documented(signature, declared.params, declared.returns, doc.text),
            examples=signature.examples or tuple(code for _, code in doc.examples),
            file=f"{self._types_name}/{file}",
            line=declared.line,
            source=signature.source or declared.source,
        )

    def _with_readme(self, signature: Signature, own_name: str) -> Signature:
        is_root = signature.name == self._name
        words = [own_name, self._name] if is_root else [signature.name.rpartition(".")[2]]
        word = "(?:" + "|".join(re.escape(each) for each in words if each) + ")"
        call = re.compile(rf"(?<![\w$]){word}['\")]*\s*\(")
        examples = [_excerpt(block.code, call) for block in self._blocks if call.search(block.code)]
        if is_root and not examples:
            examples = [block.code for block in self._blocks if self._name in block.code]
        heading = re.compile(rf"(?:^|[.#`]){word}(?:\s*\(|`?\s*$)")
        prose = next((body for title, body in self._sections if heading.search(title) and body), "")
        doc = signature.doc or " ".join(prose.split()) or (self._package.text("description") if is_root else "")
        shown = [code[:_MAX_TEXT] for code in (*signature.examples, *examples)]
        return replace(signature, doc=doc[:_MAX_TEXT], examples=tuple(shown[:_MAX_EXAMPLES]))


def _excerpt(code: str, call: re.Pattern[str]) -> str:
    """A long block is cut down to its first statement and the lines that make the call."""
    if len(code) <= _MAX_TEXT:
        return code
    first, *rest = code.splitlines()
    return "\n".join([first, *filter(call.search, rest)])


def _documented(signature: Signature, params: tuple[Param, ...], returns: str, text: str) -> Signature:
    doc = parse_doc(text)
    throws = tuple(" ".join(f"throws {tag.body}".split()) for tag in doc.all("throws"))
    return replace(
        signature,
        params=tuple(map(_shown, params)),
        returns=returns or signature.returns,
        doc=" ".join(doc.summary.split()) or signature.doc,
        constraints=tuple(dict.fromkeys((*signature.constraints, *throws))),
    )


def _shown(param: Param) -> str:
    name = ("..." if param.rest else "") + param.name + ("?" if param.optional else "")
    return f"{name}: {param.declared}" if param.declared else name
