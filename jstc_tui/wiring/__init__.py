"""The one place that picks the adapters, and opens sessions with them.

`languages` and `models` open what a project and its settings call for, and `workers` runs the processes of `--jobs`.
Heavy adapters are imported when first used, so that the first paint does not wait for them.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import cache, partial
from pathlib import Path

from jstc_tui.domain.code import Document
from jstc_tui.domain.differences import Versions
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import Language
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import Sessions, Vectors
from jstc_tui.engine.ports import Ports
from jstc_tui.engine.session import Session
from jstc_tui.home import Home
from jstc_tui.session.log import MemoryJournal
from jstc_tui.wiring.languages import open_language
from jstc_tui.wiring.models import check_models, open_embedder, open_model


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
        _check(ports, settings, home)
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
    from jstc_tui.store import DiskCache, DiskSessions
    from jstc_tui.store.warnings import Warnings

    project = project_folder(project)
    held, warnings = ExitStack(), Warnings()
    store = DiskCache(home.cache / "results", warnings.add)
    held.callback(store.close)

    @cache
    def language() -> Language:
        from jstc_tui.sandbox.scratch import scratch_folder

        scratch = held.enter_context(scratch_folder())
        opened = open_language(project, settings, home, store, scratch, announce)
        held.callback(opened.close)
        return opened

    @cache
    def vectors() -> Vectors:
        from jstc_tui.store.vectors import HnswVectors

        embedder = open_embedder(settings, home)
        held.callback(embedder.close)
        return HnswVectors(home.cache / "vectors", embedder, store, warnings.add)

    def models() -> list[str]:
        from jstc_tui.llm import installed_models

        return installed_models(home.models)

    def changed(revision: str) -> dict[str, list[range]]:
        from jstc_tui.git import changed_lines

        return changed_lines(project, revision)

    def documents() -> list[Document]:
        from jstc_tui.languages.documents import documents_of

        return documents_of(project)

    def versions(revision: str) -> AbstractContextManager[Versions]:
        from jstc_tui.wiring.versions import open_versions

        return open_versions(project, revision, settings, home, store, announce)

    model = partial(open_model, settings=settings, home=home, store=store)
    sessions = DiskSessions(home.sessions, warnings.add)
    return Ports(
        project, sessions, language, vectors, model, models, changed, versions, held.close, warnings.take, documents
    )


def project_folder(project: Path) -> Path:
    if not project.exists():
        raise JstcError(f"{project} does not exist. Give the folder of the project to test.")
    if not project.is_dir():
        raise JstcError(f"{project} is a file. Give the project's folder, and `--only {project.name}` to keep to it.")
    return project.resolve()


def _check(ports: Ports, settings: Settings, home: Home) -> None:
    """Refuses bad settings now, rather than in mid-run."""
    check_models(settings, home)
    if settings.changed is not None:
        ports.changed_lines(settings.changed)
    if settings.use_cases:
        from jstc_tui.generation.use_cases.listing import read_use_cases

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
