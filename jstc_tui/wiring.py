"""The one place that picks the adapters. Heavy ones are imported when first used."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import Language
from jstc_tui.domain.model import Model
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import Cache, Sessions, Vectors
from jstc_tui.engine.log import MemoryJournal
from jstc_tui.engine.ports import Ports
from jstc_tui.engine.session import Session
from jstc_tui.home import Home


def open_session(
    project: Path,
    settings: Settings | None = None,
    resume: bool | str = False,
    home: Home | None = None,
    announce: Callable[[str], None] = lambda _: None,
    journalled: bool = True,
) -> Session:
    """A new session, or with `resume` the project's latest or the one with that id. Close it when done.

    It returns at once: indexing is the first step, and the model loads at its first request. `announce` hears of
    downloads. Raises JstcError for a missing folder, a bad model, or a session that is missing or in use.
    """
    settings, home = settings or Settings(), home or Home.locate()
    ports = open_ports(project, settings, home, announce)
    with ExitStack() as undo:
        undo.callback(ports.close)
        _check(ports, settings)
        if resume:
            journal = ports.sessions.open(_resumed(ports, resume), True)
        elif journalled:
            journal = ports.sessions.create(ports.project)
            undo.callback(ports.sessions.remove, journal.id)
        else:
            journal = MemoryJournal()
        undo.callback(journal.close)
        session = Session(journal, settings, ports)
        undo.pop_all()
    return session


def follow_session(id: str, home: Home | None = None) -> Session:
    """A read-only view of a session, live or not. Its `refresh` takes in what is new."""
    return Session(open_sessions(home).open(id, False), Settings(), None)


def open_sessions(home: Home | None = None) -> Sessions:
    from jstc_tui.store.sessions import DiskSessions

    return DiskSessions((home or Home.locate()).sessions)


def open_ports(project: Path, settings: Settings, home: Home, announce: Callable[[str], None]) -> Ports:
    from jstc_tui.store.cache import DiskCache

    project = project_folder(project)
    held = ExitStack()
    store = DiskCache(home.cache / "results")
    held.callback(store.close)

    @cache
    def language() -> Language:
        scratch = Path(tempfile.mkdtemp(prefix="jstc-")).resolve()
        held.callback(shutil.rmtree, scratch, ignore_errors=True)
        opened = _language(project, settings, home, store, scratch, announce)
        held.callback(opened.close)
        return opened

    @cache
    def vectors() -> Vectors:
        from jstc_tui.llm import open_embedder
        from jstc_tui.store.vectors import HnswVectors

        embedder = open_embedder(home.models)
        held.callback(embedder.close)
        return HnswVectors(home.cache / "vectors", embedder, store)

    def model(choice: str | None) -> Model | None:
        from jstc_tui.llm import open_model

        return open_model(choice, home.models, None if settings.fresh else store)

    def models() -> list[str]:
        from jstc_tui.llm import installed_models

        return installed_models(home.models)

    def changed(revision: str) -> dict[str, list[range]]:
        from jstc_tui.git import changed_lines

        return changed_lines(project, revision)

    return Ports(project, open_sessions(home), language, vectors, model, models, changed, held.close)


def _language(
    project: Path, settings: Settings, home: Home, store: Cache, scratch: Path, announce: Callable[[str], None]
) -> Language:
    """A missing runtime costs only its own language."""
    from jstc_tui.languages.detection import languages_of
    from jstc_tui.languages.mixed import Mixed, unavailable

    adapters = {"javascript": _javascript, "python": _python, "java": _java}
    opened: dict[str, Language] = {}
    problems: dict[str, JstcError] = {}
    for name in [name for name in languages_of(project) if name in adapters] or ["javascript"]:
        (scratch / name).mkdir()
        try:
            opened[name] = adapters[name](project, settings, home, store, scratch / name, announce)
        except JstcError as error:
            problems[name] = error
    if not opened:
        raise next(iter(problems.values()))
    if len(opened) == 1 and not problems:
        return opened.popitem()[1]
    return Mixed(opened, [unavailable(name, error) for name, error in problems.items()])


def _javascript(
    project: Path, settings: Settings, home: Home, store: Cache, scratch: Path, announce: Callable[[str], None]
) -> Language:
    from jstc_tui.languages.javascript import JavaScript
    from jstc_tui.languages.javascript.host import Host
    from jstc_tui.languages.javascript.tools import find_node, node_tools
    from jstc_tui.sandbox import Sandbox

    node, sandbox = find_node(), Sandbox.detect(allow_none=settings.no_sandbox)
    host = Host(project, node, node_tools(home.tools, settings.offline, announce), sandbox, store, scratch)
    return JavaScript(host, Path(settings.out) if settings.out else None, settings.runner)


def _java(
    project: Path, settings: Settings, home: Home, store: Cache, scratch: Path, announce: Callable[[str], None]
) -> Language:
    from jstc_tui.languages.java import Java
    from jstc_tui.languages.java.build import Builder
    from jstc_tui.languages.java.host import Host
    from jstc_tui.languages.java.tools import find_jdk, java_tools
    from jstc_tui.sandbox import Sandbox

    jdk, sandbox = find_jdk(), Sandbox.detect(allow_none=settings.no_sandbox)
    builder = Builder(project, store, home.cache / "java")
    build = builder.resolve(settings.classpath, settings.allow_build, settings.offline, jdk, announce)
    host = Host(project, java_tools(home.tools, settings.offline, announce), build, sandbox, scratch)
    return Java(host, Path(settings.out) if settings.out else None)


def build_to_allow(project: Path, settings: Settings) -> str:
    """The build tool that a session would have to run and may not, if there is one."""
    project, home = project_folder(project), Home.locate()
    # This runs before the first paint, so only a project with a build file is walked.
    has_build = any(project.glob("pom.xml")) or any(project.glob("*.gradle*"))
    if settings.allow_build or settings.classpath is not None or not has_build:
        return ""
    from jstc_tui.languages.detection import languages_of

    if "java" not in languages_of(project):
        return ""
    from jstc_tui.languages.java.build import Builder
    from jstc_tui.store.cache import DiskCache

    with closing(DiskCache(home.cache / "results")) as store:
        builder = Builder(project, store, home.cache / "java")
        return "" if builder.known(None) else builder.tool.capitalize()


def _python(
    project: Path, settings: Settings, home: Home, store: Cache, scratch: Path, announce: Callable[[str], None]
) -> Language:
    from jstc_tui.languages.python import Python
    from jstc_tui.languages.python.host import Host, find_python
    from jstc_tui.sandbox import Sandbox

    python, sandbox = find_python(project, settings.python), Sandbox.detect(allow_none=settings.no_sandbox)
    return Python(Host(project, python, sandbox, store, scratch), Path(settings.out) if settings.out else None)


def project_folder(project: Path) -> Path:
    if not project.exists():
        raise JstcError(f"{project} does not exist. Give the folder of the project to test.")
    if not project.is_dir():
        raise JstcError(f"{project} is a file. Give the project's folder, and `--only {project.name}` to keep to it.")
    return project.resolve()


def _check(ports: Ports, settings: Settings) -> None:
    """Refuses bad settings now, rather than in mid-run."""
    for choice in settings.judges:
        if model := ports.model(choice):
            model.close()
    if settings.changed is not None:
        ports.changed_lines(settings.changed)
    if settings.use_cases:
        from jstc_tui.generation.use_cases import read_use_cases

        read_use_cases(Path(settings.use_cases))


def _resumed(ports: Ports, resume: bool | str) -> str:
    if isinstance(resume, str):
        owners = [info.project for info in ports.sessions.list() if info.id.startswith(resume)]
        if len(owners) == 1 and owners[0] != ports.project:
            raise JstcError(f"Session {resume} belongs to {owners[0]}. Give that folder as the path.")
        return resume
    earlier = ports.sessions.list(ports.project)
    if not earlier:
        raise JstcError(f"{ports.project} has no session to resume. Leave --resume out to start one.")
    return max(earlier, key=lambda info: info.updated).id
