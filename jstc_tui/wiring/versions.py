"""Opens a project twice: as it was at a revision, and as it is."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from pathlib import Path

from jstc_tui import git
from jstc_tui.domain.differences import Tree, Versions
from jstc_tui.domain.language import Language
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import Cache
from jstc_tui.home import Home
from jstc_tui.languages.documents import documents_of
from jstc_tui.sandbox.checkout.earlier import Earlier
from jstc_tui.sandbox.scratch import scratch_folder
from jstc_tui.wiring.languages import open_language


@contextmanager
def open_versions(
    project: Path, revision: str, settings: Settings, home: Home, store: Cache, announce: Callable[[str], None]
) -> Iterator[Versions]:
    commit = git.commit_of(project, revision)
    with ExitStack() as held:

        def language(folder: Path) -> Language:
            scratch = held.enter_context(scratch_folder())
            return held.enter_context(closing(open_language(folder, settings, home, store, scratch, announce, project)))

        def tree(folder: Path) -> Tree:
            return Tree(folder, cache(partial(language, folder)), partial(documents_of, folder))

        earlier = Earlier(project, held.enter_context(scratch_folder()))
        earlier.lay_out(commit)
        changed, ignored = tuple(sorted(earlier.changed)), tuple(sorted(earlier.ignored))
        yield Versions(revision, commit, tree(earlier.folder), tree(project), changed, ignored)
