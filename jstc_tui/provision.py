"""Wires the set-up commands to the adapters that download and keep tools and models."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.languages.java.tools import find_jdk, java_tools
from jstc_tui.languages.javascript.tools import find_node, node_tools
from jstc_tui.llm.catalogue import EMBEDDER, MODELS
from jstc_tui.llm.folder import ModelFolder
from jstc_tui.llm.header import is_whole
from jstc_tui.llm.install import DownloadError, add, pull, pull_default


@dataclass(frozen=True)
class Listing:
    name: str
    state: str  # "in use", "installed", "damaged" or "available"
    megabytes: int
    description: str


@dataclass(frozen=True)
class Provisioner:
    home: Home
    announce: Callable[[str], None]
    offline: bool = False

    def set_up(self, model: str | None) -> None:
        """Only the tools and a model asked for by name are essential: a run carries on without the rest."""
        node = find_node()
        node_tools(self.home.tools, self.offline, self.announce)
        self._set_up_java()
        with self._folder() as folder:
            if model is None:
                try:
                    pull_default(folder, self.offline, self.announce)
                except DownloadError as error:
                    self.announce(f"{error} Run `jstc setup` again later, or `jstc models add` a GGUF file.")
            elif model != "none":
                if model in MODELS or model not in folder.names():
                    pull(folder, model, self.offline, self.announce)
                folder.use(model)
            try:
                pull(folder, EMBEDDER.name, self.offline, self.announce)
            except DownloadError as error:
                self.announce(f"{error} Retrieval will match identifiers, not meanings.")
            in_use = folder.in_use() or "none, so runs use documented examples and search alone"
        self.announce(f"Ready. Node.js: {node}. Model: {in_use}.")

    def _set_up_java(self) -> None:
        """Only where there is a JDK, so that a later run works offline."""
        try:
            find_jdk()
        except JstcError:
            return
        try:
            java_tools(self.home.tools, self.offline, self.announce)
        except JstcError as error:
            self.announce(f"{error} Only Java projects need this.")

    def models(self) -> list[Listing]:
        with self._folder() as folder:
            installed, in_use = folder.names(), folder.in_use()
            listings = []
            for name in dict.fromkeys([*MODELS, *installed]):
                entry, file = MODELS.get(name), folder.path(name)
                description = entry.description if entry else "added by you"
                if entry and name not in installed:
                    listings.append(Listing(name, "available", entry.megabytes, description))
                else:
                    state = "damaged" if not is_whole(file) else "in use" if name == in_use else "installed"
                    listings.append(Listing(name, state, round(file.stat().st_size / 1e6), description))
            return listings

    def pull(self, name: str) -> None:
        with self._folder() as folder:
            fetched = pull(folder, name, self.offline, self.announce)
            self.announce(f"Installed {name}.{_how_to_use(folder, name)}" if fetched else f"{name} is installed.")

    def add(self, source: Path, name: str | None) -> None:
        with self._folder() as folder:
            in_use = folder.in_use()
            name = add(folder, source, name, self.announce)
            # Recorded as a choice, so that neither this model nor `jstc setup` displaces the one in use.
            folder.use(in_use if in_use and is_whole(folder.path(in_use)) else name)
            self.announce(f"Added {name}.{_how_to_use(folder, name)}")

    def use(self, name: str) -> None:
        with self._folder() as folder:
            folder.use(name)
            self.announce(f"Using {name}.")

    def remove(self, name: str) -> None:
        with self._folder() as folder:
            folder.remove(name)
            self.announce(f"Removed {name}. Model in use: {folder.in_use() or 'none'}.")

    @contextmanager
    def _folder(self) -> Iterator[ModelFolder]:
        try:
            yield ModelFolder(self.home.models)
        except OSError as error:
            raise JstcError(f"Cannot use {self.home.models}: {error}. JSTC_HOME chooses another folder.") from error


def _how_to_use(folder: ModelFolder, name: str) -> str:
    return "" if name in (folder.in_use(), EMBEDDER.name) else f" Switch to it with `jstc models use {name}`."
