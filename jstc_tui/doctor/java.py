"""The JDK, jstc's jars, and whether a project's classpath is known."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from jstc_tui.doctor.finding import Finding
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.home import Home
from jstc_tui.languages.java.build import BuildFinder
from jstc_tui.languages.java.build_tool import PROGRAMS
from jstc_tui.languages.java.tools import find_jdk, pinned_jars
from jstc_tui.store.cache import DiskCache
from jstc_tui.system import install_command


def examine(project: Path | None, settings: Settings, home: Home) -> Iterator[Finding]:
    try:
        yield Finding("JDK", "ok", str(find_jdk()))
    except JstcError as error:
        yield Finding.from_error("JDK", error)
    try:
        yield Finding("Java tools", "ok", f"{len(pinned_jars(home.tools, offline=True))} jars")
    except JstcError:
        yield Finding.not_downloaded("Java tools", settings.offline)
    if project:
        yield _classpath(project, settings, home)


def _classpath(project: Path, settings: Settings, home: Home) -> Finding:
    try:
        with closing(DiskCache(home.cache / "results")) as store:
            finder = BuildFinder(project, store, home.cache / "java")
            build, tool = finder.known(settings.classpath), finder.tool
    except JstcError as error:
        return Finding.from_error("classpath", error, "Correct --classpath.")
    if build:
        return Finding("classpath", "ok", f"{len(build.classpath)} entries")
    name, program, instead = tool.capitalize(), PROGRAMS[tool], "or give the project's jars with --classpath."
    if not shutil.which(program) and not (project / f"{program}w").is_file():
        detail = f"It comes from {name}, which is not installed."
        return Finding("classpath", "warning", detail, f"Run `{install_command(tool)}`, {instead}")
    if settings.allow_build:
        return Finding("classpath", "ok", f"{name} will be asked")
    detail = f"It comes from {name}, which runs the project's build outside the sandbox."
    return Finding("classpath", "warning", detail, f"Pass --allow-build to agree, {instead}")
