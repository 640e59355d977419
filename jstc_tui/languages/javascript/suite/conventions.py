"""What the project already does: its test runner, test folder, module format and style."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.generated import has_header
from jstc_tui.domain.language import never
from jstc_tui.languages.javascript.analysis.packages import Package
from jstc_tui.languages.javascript.dialects import COMPILED_LANGUAGES, emitted_name, is_typescript
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.own_runner import RUNNERS, installed, own_runner, package_folder, test_script
from jstc_tui.languages.javascript.suite.layout import Style
from jstc_tui.languages.javascript.tsconfig import CONFIG_NAMES, TsConfig, read_configs
from jstc_tui.languages.project_files import text_of

TEST_FOLDERS = ("test", "tests", "__tests__", "spec")
_SAMPLED_FILES = 12
_SAMPLED_IMPORTS = 30
_STRING_OR_COMMENT = re.compile(r"""//.*|/\*[\s\S]*?\*/|`[^`]*`|(["'])(?:\\.|(?!\1).)*\1""")
_IMPORT = re.compile(r"""from ['"]([^'"]*?)(\.[jt]s)?x?['"]""")
_SIMPLE_STATEMENT = re.compile(r"^\s*(?:const|let|var|return|import|throw)\b.*[\w)\]](;?)[ \t]*$", re.MULTILINE)


def imports_node_runner(text: str) -> bool:
    """Under Mocha, a file may take only `mock` from there."""
    return "node:test" in re.sub(r"\{ mock }.*", "", text)


def in_module_scope(folder: Path) -> bool:
    """Whether a .js file there is an ES module."""
    scope = next((above for above in (folder, *folder.parents) if os.path.isfile(above / "package.json")), None)
    return scope is not None and Package(scope).text("type") == "module"


@dataclass(frozen=True)
class Conventions:
    root: Path  # where the index's paths start
    project: Path  # the package, in which the runner starts
    out: Path  # for the tests, unless the project's command looks elsewhere
    runner: str  # one of RUNNERS
    style: Style
    compiled: frozenset[str] = frozenset()  # the sources that need a compiler
    import_suffix: str = ".js"  # how TypeScript sources end the names of each other: ".js", ".ts" or ""
    tsconfig: TsConfig = field(default_factory=TsConfig, compare=False)
    is_out_given: bool = False  # by the user

    @classmethod
    def detect(cls, host: Host, index: Index, out: Path | None, runner: str | None) -> "Conventions":
        root = host.project
        project = package_folder(root, index.paths)
        tsconfig = _tsconfig(replace(host, project=project), index)
        real = root.resolve()
        folder = Path(os.path.abspath(out or project / _test_folder(root, project, index, tsconfig) / "jstc"))
        runner = runner or own_runner(project) or _runner_so_far(folder)
        if runner not in RUNNERS:
            raise JstcError(f"There is no JavaScript test runner called {runner}. Choose from {', '.join(RUNNERS)}.")
        if runner in ("jest", "vitest") and not installed(project, runner):
            raise JstcError(
                f"{runner.title()} is not installed in {project}. Run `npm install --save-dev {runner}` there, "
                "or pass `--runner node`, which needs no install."
            )
        # Links inside the project are the project's doing, and are not followed. Those above it are the user's.
        start = next((above for above in reversed((folder, *folder.parents)) if above.resolve() == real), None)
        folder = real / folder.relative_to(start) if start else folder.resolve()
        compiled = frozenset(file.path for file in index.files if file.language in COMPILED_LANGUAGES and file.loads)
        style, suffix = _style(root, index), _import_suffix(root, index, runner, tsconfig)
        return cls(real, project.resolve(), folder, runner, style, compiled, suffix, tsconfig, out is not None)

    def for_script(self) -> "Conventions":
        """For a file that plain Node runs in the project's folder."""
        return replace(self, out=self.project, runner="node")

    @cached_property
    def test_script(self) -> str:
        return test_script(self.project)

    @cached_property
    def knows_node_prefix(self) -> bool:
        """Whether a test can load a built-in as `node:fs`."""
        return not re.match(r"2[0-7]\.", self._jest_version)

    @property
    def has_tables(self) -> bool:
        """Jest 26 leaves `$column` in a title as it is."""
        return self.runner in ("jest", "vitest") and not re.match(r"2[0-6]\.", self._jest_version)

    @cached_property
    def _jest_version(self) -> str:
        folder = installed(self.project, "jest") if self.runner == "jest" else None
        return Package(folder).text("version") if folder else ""

    @cached_property
    def mocker(self) -> str:
        """What makes a test's doubles. Mocha has nothing of its own."""
        has_sinon = self.runner == "mocha" and installed(self.project, "sinon")
        return {"jest": "jest", "vitest": "vi"}.get(self.runner, "sinon" if has_sinon else "mock")

    @property
    def subfolder(self) -> str:
        """Of the package. Empty where it is the whole repository."""
        return "" if self.project == self.root else str(self.project.relative_to(self.root))

    @cached_property
    def tsx_settings(self) -> dict[str, str]:
        """The environment in which tsx finds aliases behind a tsconfig.json that only lists other ones."""
        config = self.tsconfig
        if config.delegate and config.options.keys() & {"paths", "baseUrl"}:
            return {"TSX_TSCONFIG_PATH": os.path.relpath(config.delegate, self.project)}
        return {}

    def is_transpiled(self, file: str) -> bool:
        """Jest treats a .js file outside a module package as CommonJS, and leaves its `import`s to Babel."""
        if file in self.compiled:  # tsx and Jest go by the file's name, and else by its package
            plain = not file.endswith((".mts", ".cts"))
            is_module = in_module_scope((self.root / file).parent) if plain else file.endswith(".mts")
            return self.runner != "vitest" and not is_module
        return self.runner == "jest" and file.endswith(".js") and not in_module_scope((self.root / file).parent)

    @property
    def compiles(self) -> bool:
        return bool(self.compiled)

    @property
    def prefers_import(self) -> bool:
        return self.runner == "vitest" or in_module_scope(self.out)

    @property
    def needs_tsx(self) -> bool:
        """Jest and Vitest bring compilers of their own."""
        return self.compiles and self.runner in ("mocha", "node")

    def extension(self, folder: Path, is_module: bool, typed: bool) -> str:
        plain = is_module == in_module_scope(folder) or (typed and not self.needs_tsx)
        return ("." if plain else ".m" if is_module else ".c") + ("ts" if typed else "js")

    def imported_as(self, file: str) -> str:
        """The name by which an import reaches a source."""
        if not is_typescript(file) or self.import_suffix == ".ts":
            return file
        return emitted_name(file).removesuffix("" if self.import_suffix else ".js")


def _runner_so_far(out: Path) -> str:
    """For a project without one: tests that were generated for Mocha, which needs no import, go on that way."""
    first = next(filter(has_header, map(text_of, sorted(out.glob("*.test.*")))), "")
    return "mocha" if "node:assert" in first and not imports_node_runner(first) else "node"


def _tsconfig(host: Host, index: Index) -> TsConfig:
    files = [file for name in CONFIG_NAMES if os.path.isfile(file := host.project.resolve() / name)]
    is_needed = files and any(file.language in COMPILED_LANGUAGES for file in index.files)
    return read_configs(host, files[:1], never)[0] if is_needed else TsConfig()


def _test_folder(root: Path, project: Path, index: Index, config: TsConfig) -> str:
    tested = {os.path.relpath(root / test.file, project).partition("/")[0] for test in index.tests}
    existing = [name for name in TEST_FOLDERS if (project / name).is_dir()]
    ranked = sorted(existing, key=lambda name: (not (project / name / "jstc").is_dir(), name not in tested))
    folder = ranked[0] if ranked else "test"
    if config.refuses(project / folder) and any(is_typescript(source.path) for source in index.files):
        return os.path.join(os.path.relpath(config.options["rootDir"], project), "__tests__")
    return folder


def _import_suffix(project: Path, index: Index, runner: str, config: TsConfig) -> str:
    suffixes: Counter[str] = Counter({"" if runner == "jest" else ".js": 0})
    own = (".", *filter(None, (alias.partition("*")[0] for alias in config.options.get("paths", ()) if "*" in alias)))
    imports = (
        found for path in filter(is_typescript, index.paths) for found in _IMPORT.findall(text_of(project / path))
    )
    suffixes.update(islice((suffix for name, suffix in imports if name.startswith(own)), _SAMPLED_IMPORTS))
    return suffixes.most_common(1)[0][0]


def _style(project: Path, index: Index) -> Style:
    files = [*dict.fromkeys(test.file for test in index.tests), *(file.path for file in index.files)]
    quotes: Counter[str] = Counter({"'": 0})
    endings: Counter[str] = Counter({";": 0})
    indents: Counter[str] = Counter({"  ": 0})
    for file in [file for file in files if "/jstc/" not in file][:_SAMPLED_FILES]:
        text = text_of(project / file)[:20_000]
        quotes.update(filter(None, _STRING_OR_COMMENT.findall(text)))
        code = _STRING_OR_COMMENT.sub(lambda found: "s" if found[0][0] != "/" else "", text)
        endings.update(_SIMPLE_STATEMENT.findall(code))
        margins = re.findall(r"^([ \t]*)\S", code, re.MULTILINE)
        steps = (inner[len(outer) :] for outer, inner in pairwise(margins))
        indents.update(step for step in steps if step in ("\t", "  ", "    "))
    quote, ending, indent = (counts.most_common(1)[0][0] for counts in (quotes, endings, indents))
    return Style(quote, ending == ";", indent)
