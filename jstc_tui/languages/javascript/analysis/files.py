"""Sorts a project's files into source, tests and documentation."""

import os
import posixpath
import re
from functools import cached_property

from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.generated import has_header
from jstc_tui.domain.language import never
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.languages.javascript.analysis.packages import (
    BUILT,
    SUFFIXES,
    Package,
    locate_file,
    locate_source,
    package_name,
)
from jstc_tui.languages.javascript.dialects import is_compiled, is_typescript
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.own_runner import installed
from jstc_tui.languages.javascript.tsconfig import CONFIG_NAMES, TsConfig, read_configs
from jstc_tui.languages.left_out import left_out
from jstc_tui.languages.project_files import project_files
from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.checkout.products import read

_NEVER = frozenset({"node_modules", "bower_components", "jspm_packages"})
_TESTS = re.compile(r"(^|/)(tests?|specs?|__tests?__|e2e)/|(^|[/._-])(tests?|spec)\.\w+$|(^|/)test-[^/]+$")
_SUPPORT = re.compile(r"(^|/)(_*fixtures?_*|__mocks__|__snapshots__|jstc)/")
_ASIDE = re.compile(
    r"(^|/)(examples?|samples?|demos?|bench|benchmarks?|perf|docs?|coverage|vendor|third[_-]party)/"
    r"|^(scripts|website)/|^(examples?|demo|bench|benchmarks?)\.\w+$"
    r"|[.-](min|bundle|umd|bench)\.\w+$"
    r"|^([^/]+\.conf(ig)?(\.\w+)?|(gulp|grunt|jake|make)file(\.\w+)?)\.\w+$",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"(^|/)(readme[^/]*|(usage|api|guide)\.md|(docs?|guides?)/.*\.(md|markdown))$", re.IGNORECASE)
_BUNDLER = re.compile(rb"\[function ?\((require|_dereq_),module,exports\)|__webpack_require__\.[a-z]|var __commonJS =")
_MINIFIED_LINE = 250
_HEADER_BYTES = 2000


def is_test(path: str) -> bool:
    return _TESTS.search(path) is not None


def copy_kind(content: bytes) -> str:
    """What a generated copy of other code is, in words. Empty for anything else."""
    if len(content) > 2000 and len(content) / (content.count(b"\n") + 1) > _MINIFIED_LINE and b"function" in content:
        return "minified"
    return "a bundle" if len(content) > 2000 and _BUNDLER.search(content) else ""


class Layout:
    """The project as it is on disk now. Paths are relative to it."""

    def __init__(self, host: Host, stop: Stop = never) -> None:
        self._host, self._stop, root = host, stop, host.project
        if not root.is_dir():
            raise JstcError(f"{root} is not a folder." if root.exists() else f"{root} does not exist.")
        self.root = root
        self.packages = {"": Package(root)}
        self.tests: list[str] = []
        self.documents: list[str] = []
        self.declarations: list[str] = []  # .d.ts files
        self._config_files: list[str] = []
        self._candidates: list[str] = []
        self._resolved: dict[tuple[str, str, bool], str] = {}
        self.configs: dict[str, TsConfig] = {}  # those of the TypeScript and JSX sources, by file
        self._compiled: set[str] = set()  # packages that are written in TypeScript or JSX
        self._walk()
        self._admit_compiled()

    def has_installed(self, package: str, importer: str) -> bool:
        return installed((self.root / importer).parent, package) is not None

    def package_of(self, path: str) -> Package:
        while (path := posixpath.dirname(path)) not in self.packages:
            pass
        return self.packages[path]

    def config_of(self, path: str) -> TsConfig:
        """The nearest tsconfig.json."""
        file = self._config_file(posixpath.dirname(path))
        if file and file not in self.configs:
            self.configs[file] = self._all_configs[file]
        return self.configs.get(file, TsConfig())

    @cached_property
    def _all_configs(self) -> dict[str, TsConfig]:
        """Read together, as starting the compiler is what takes time."""
        files = [self.root.resolve() / file for file in self._config_files]
        return dict(zip(self._config_files, read_configs(self._host, files, self._stop), strict=True))

    @cached_property
    def sources(self) -> list[str]:
        """Whatever these import from the project is source too."""
        kept = [path for path in self._candidates if not (self._is_built(path) and self._has_source(path))]
        kept = [path for path in kept if not self._is_second_build(path) and path not in self.left_out]
        return sorted({*kept, *(file for _, file in self.entries)})

    @cached_property
    def left_out(self) -> set[str]:
        """They get no tests even where a source imports them. What the package offers always does."""
        return left_out(self.root, self._candidates) - {file for _, file in self.entries}

    @cached_property
    def entries(self) -> list[tuple[str, str]]:
        found = []
        for package in self.packages.values():
            name = package.text("name") or f"./{package.folder}".rstrip("/")
            listed = self._compiled_entries(package) or package.entries(self._candidates)
            if not listed and (file := locate_file(self.root, package.path("src/index"))):
                listed = [(".", file)]
            for subpath, file in listed:
                if self._is_built(file) and self._has_source(file):
                    file = self._source_of(file)
                file = file and self._without_links(file)
                if self.holds(file) and not self._is_second_build(file):
                    found.append((name + subpath[1:], file))
        return found

    def read(self, path: str) -> bytes:
        """For documentation and tests, which an index can do without: the start of a huge file, none of a bad one."""
        try:
            with (self.root / path).open("rb") as file:
                return file.read(SOURCE_BYTES)
        except OSError:
            return b""

    def holds(self, path: str) -> bool:
        is_code = path.endswith(SUFFIXES) or (is_compiled(path) and bool(self._compiled))
        is_inside = not path.startswith(("../", "/")) and _NEVER.isdisjoint(path.split("/"))
        return is_code and is_inside and not self.hides(path)

    def hides(self, path: str) -> bool:
        return path not in self._known and self.checkout.hides(path)

    @cached_property
    def checkout(self) -> Checkout:
        return Checkout(self.root)

    def is_script(self, path: str) -> bool:
        package = self.package_of(path)
        return path in package.scripts or path.startswith(package.path("bin") + "/")

    def resolve(self, specifier: str, importer: str) -> str:
        """The project's file that an import means. Empty for a dependency or a built-in."""
        key = (specifier, posixpath.dirname(importer), is_compiled(importer))
        if key not in self._resolved:
            if is_compiled(importer):
                file = self._resolve_compiled(specifier, importer) or self._resolve(specifier, importer)
            else:
                file = self._resolve(specifier, importer) or self._resolve_compiled(specifier, importer)
            self._resolved[key] = file if not file or file in self._known else self._without_links(file)
        return self._resolved[key]

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self._candidates)

    def _without_links(self, path: str) -> str:
        return os.path.relpath((self.root / path).resolve(), self.root.resolve())

    def _config_file(self, folder: str) -> str:
        files = (file for name in CONFIG_NAMES if (file := posixpath.join(folder, name)) in self._config_files)
        return next(files, "") or (folder and self._config_file(posixpath.dirname(folder)))

    def _admit_compiled(self) -> None:
        """Beside JavaScript and with no tsconfig.json, TypeScript is only what a published package was built from."""
        compiled = list(filter(is_compiled, self._candidates))
        if compiled:
            plain = [path for path in self._candidates if not is_compiled(path)]
            built = {self.package_of(path).folder for path in plain if self.package_of(path).main}
            for path in compiled:
                folder = self.package_of(path).folder
                if folder not in self._compiled and (folder not in built or self._config_file(posixpath.dirname(path))):
                    self._compiled.add(folder)
        for paths in (self._candidates, self.tests):
            paths[:] = [p for p in paths if not is_compiled(p) or self.package_of(p).folder in self._compiled]

    def _compiled_entries(self, package: Package) -> list[tuple[str, str]]:
        """The sources of what the manifest names, which need not have been built."""
        if package.folder not in self._compiled:
            return []
        root_dir = self._configured(package, "rootDir")
        folders = [*filter(None, [root_dir]), *map(package.path, ("src", "source", "lib", "."))]
        found: dict[str, str] = {}
        for subpath, path in package.named_entries():
            steps = re.sub(r"(\.\w+)+$", "", self._inside(path)).split("/")
            tails = ["/".join(steps[start:]) for start in range(len(steps))] + ["index"] * (subpath == ".")
            files = (locate_source(self.root, f"{folder}/{tail}") for tail in tails for folder in folders)
            if file := next((file for file in files if file in self._known), ""):
                found.setdefault(subpath, file)
        return list(found.items())

    def _configured(self, package: Package, folder_option: str) -> str:
        folder = self.config_of(package.path("package.json")).options.get(folder_option)
        return os.path.relpath(folder, self.root.resolve()) if folder else ""

    def _resolve_compiled(self, specifier: str, importer: str) -> str:
        if not self._compiled:
            return ""
        if specifier.startswith("."):
            return locate_source(self.root, posixpath.join(posixpath.dirname(importer), specifier))
        paths = (os.path.relpath(path, self.root.resolve()) for path in self.config_of(importer).aliased(specifier))
        return next(filter(None, (locate_source(self.root, p) or locate_file(self.root, p) for p in paths)), "")

    def _resolve(self, specifier: str, importer: str) -> str:
        if specifier.startswith("."):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), specifier))
            package = self.packages.get("" if path == "." else path)
            return package.main if package and package.main else locate_file(self.root, path)
        if specifier.startswith("#"):
            return self.package_of(importer).private_import(specifier)
        name = package_name(specifier)
        sibling = next((package for package in self.packages.values() if name and package.text("name") == name), None)
        if sibling is None:
            return ""
        listed = next((file for offered, file in self.entries if offered == specifier), "")
        return listed or locate_file(self.root, sibling.path(specifier[len(name) + 1 :]))

    def _inside(self, path: str) -> str:
        """Relative to its package."""
        return path.removeprefix(self.package_of(path).folder + "/")

    def _is_built(self, path: str) -> bool:
        if self._compiled and not is_compiled(path) and (package := self.package_of(path)).folder in self._compiled:
            emitted = path.startswith(self._configured(package, "outDir") + "/")
            if emitted or (path.endswith(SUFFIXES) and locate_source(self.root, path)):
                return True
        return self._inside(path).partition("/")[0] in BUILT

    def _is_second_build(self, path: str) -> bool:
        """Whether it is the same code built again, for another module format."""
        package = self.package_of(path)
        if not self._is_built(path) or path == package.main:
            return False
        for other in package.other_mains:
            folder, suffix = posixpath.dirname(other) + "/", posixpath.splitext(other)[1]
            apart = not package.main.startswith(folder) or not package.main.endswith(suffix)
            if path == other or (apart and path.startswith(folder) and path.endswith(suffix)):
                return True
        return False

    def _has_source(self, path: str) -> bool:
        return self.package_of(path).folder in self._with_source

    @cached_property
    def _with_source(self) -> set[str]:
        """Packages that have more than built output. A stray script beside a built entry does not count."""
        found = set()
        for path in self._candidates:
            package = self.package_of(path)
            stray = self._is_built(package.main) and not self._inside(path).startswith(("src/", "lib/", "source/"))
            if not self._is_built(path) and not stray:
                found.add(package.folder)
        return found

    def _source_of(self, built: str) -> str:
        stem = posixpath.basename(built).partition(".")[0]
        options = (f"{folder}/{name}" for name in (stem, "index") for folder in ("src", "lib", "source"))
        return next(filter(None, (locate_file(self.root, self.package_of(built).path(o)) for o in options)), "")

    def _walk(self) -> None:
        paths = list(project_files(self.root))
        for folder, name in map(posixpath.split, paths):  # outer packages come first
            if folder and name == "package.json" and not self._is_apart(f"{folder}/"):
                self.packages[folder] = Package(self.root, folder)
        for path in sorted(paths, key=lambda path: path.split("/")):
            self._sort(path)

    def _is_apart(self, folder: str) -> bool:
        inside = self._inside(folder)
        return self._is_built(folder) or any(kind.search(inside) for kind in (_TESTS, _SUPPORT, _ASIDE))

    def _sort(self, path: str) -> None:
        inside = self._inside(path)
        if posixpath.basename(path) in CONFIG_NAMES:
            self._config_files.append(path)
        elif _SUPPORT.search(inside):
            return
        elif is_typescript(path) and not is_compiled(path):
            self.declarations += [] if self._is_apart(path) else [path]
        elif not path.endswith(SUFFIXES) and not is_compiled(path):
            self.documents += [path] if _DOCUMENT.search(inside) and not _TESTS.search(inside) else []
        elif has_header(read(self.root / path, _HEADER_BYTES).decode("utf-8-sig", "replace")):
            return
        elif _TESTS.search(inside):
            self.tests.append(path)
        elif not _ASIDE.search(inside):
            self._candidates.append(path)
