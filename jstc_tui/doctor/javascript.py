"""Node.js, jstc's tools for it, and the packages that a project declares."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from jstc_tui.doctor.finding import Finding, State
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.text import first_few
from jstc_tui.home import Home
from jstc_tui.languages.javascript.analysis.packages import Package
from jstc_tui.languages.javascript.own_runner import installed
from jstc_tui.languages.javascript.plug_and_play import out_of_reach, plug_and_play_root, refuse_plug_and_play
from jstc_tui.languages.javascript.tools import find_node, node_tools
from jstc_tui.languages.project_files import project_files

_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "package-lock.json": "npm"}
_IF_MISSING: dict[str, State] = {"dependencies": "problem", "devDependencies": "warning"}
_DEEPEST = 2  # folders down. Outside a workspace, a deeper package.json is data or somebody else's
_NOT_A_PACKAGE = re.compile(r"(^|/)_*(tests?|fixtures?|examples?|docs?|templates?|benchmarks?)_*/$")


def examine(project: Path | None, settings: Settings, home: Home) -> Iterator[Finding]:
    try:
        yield Finding("Node.js", "ok", str(find_node()))
    except JstcError as error:
        yield Finding.from_error("Node.js", error)
    try:
        yield Finding("Node.js tools", "ok", str(node_tools(home.tools, offline=True)))
    except JstcError:
        yield Finding.not_downloaded("Node.js tools", settings.offline)
    if project:
        yield _packages(project)


def _packages(project: Path) -> Finding:
    files = project_files(project, lambda folder: not _NOT_A_PACKAGE.search(folder))
    manifests = (file for file in files if Path(file).name == "package.json")
    folders = [(project / file).parent for file in manifests if file.count("/") <= _DEEPEST or _has_workspaces(project)]
    for manifest in (folder / "package.json" for folder in folders):
        try:
            json.loads(manifest.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            return Finding("npm packages", "problem", f"{manifest} cannot be read: {error}.", "Mend the file.")
    try:
        refuse_plug_and_play(project)
    except JstcError as error:
        return Finding.from_error("npm packages", error)
    for section, state in _IF_MISSING.items():
        for folder in folders:
            declared = Package(folder).manifest.get(section)
            names = declared if isinstance(declared, dict) else ()
            if missing := [name for name in names if not installed(folder, name)]:
                if root := plug_and_play_root(folder):
                    return Finding.from_error("npm packages", out_of_reach(root, missing)).softened()
                return Finding("npm packages", state, f"{section} not installed: {first_few(missing)}", _fix(folder))
    return Finding("npm packages", "ok", "none is missing")


def _fix(folder: Path) -> str:
    """A workspace's packages are installed from the folder that holds its lock file."""
    for above in (folder, *folder.parents):
        for lock, manager in _MANAGERS.items():
            if (above / lock).is_file() and (above == folder or _has_workspaces(above)):
                return f"Run `{manager} install` in {above}."
    return f"Run `npm install` in {folder}."


def _has_workspaces(folder: Path) -> bool:
    return "workspaces" in Package(folder).manifest or (folder / "pnpm-workspace.yaml").is_file()
