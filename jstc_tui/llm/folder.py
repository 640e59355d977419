"""The models folder: what is installed, and which model is in use."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.addresses import is_url, shown
from jstc_tui.domain.errors import JstcError
from jstc_tui.llm.catalogue import EMBEDDER, MODELS
from jstc_tui.llm.header import read_header


@dataclass(frozen=True)
class ModelFolder:
    root: Path

    @property
    def embedder(self) -> Path:
        return self.root / "embedders" / f"{EMBEDDER.name}.gguf"

    @property
    def _choice(self) -> Path:
        return self.root / "in-use"

    def path(self, name: str) -> Path:
        return self.root / f"{name}.gguf"

    def names(self) -> list[str]:
        """Installed models: the catalogue's in its order of preference, then the user's own."""
        found = {file.stem for file in self.root.glob("*.gguf") if file.is_file()}
        return [name for name in MODELS if name in found] + sorted(found - MODELS.keys())

    def chosen(self) -> str | None:
        """The model last passed to `use`, while it is installed."""
        name = self._choice.read_text("utf-8", "replace").strip() if self._choice.is_file() else None
        return name if name in self.names() else None

    def in_use(self) -> str | None:
        return self.chosen() or next(iter(self.names()), None)

    def locate(self, choice: str) -> Path:
        """The file of an installed model's name, or of a path."""
        if choice in self.names():
            return self.path(choice)
        file = Path(choice).expanduser()
        if file.is_file():
            return file.absolute()
        if file.is_dir() and choice not in MODELS:
            raise JstcError(f"{choice} is a folder, not a GGUF file. Convert it with `jstc models add {choice}`.")
        raise self._not_installed(choice)

    def locate_embedder(self, choice: str) -> Path:
        """The file of an installed embedder's name, or of a path."""
        installed = {file.stem: file for file in sorted(self.embedder.parent.glob("*.gguf"))}
        file = installed.get(choice) or Path(choice).expanduser()
        if os.path.isfile(file):
            return file.absolute()
        if choice == EMBEDDER.name:
            raise JstcError(f"The embedder {choice} is not installed. Download it with `jstc models pull {choice}`.")
        names = ", ".join(installed) or "none"
        raise JstcError(f"There is no embedder {shown(choice)!r} (installed: {names}). Give a name, a file or a URL.")

    def use(self, name: str) -> None:
        read_header(self._installed(name))
        self._choice.write_text(f"{name}\n", "utf-8")

    def remove(self, name: str) -> None:
        file = self._installed(name)
        if name == self.chosen():
            self._choice.unlink()
        file.unlink()

    def _installed(self, name: str) -> Path:
        if name not in self.names():
            raise self._not_installed(name)
        return self.path(name)

    def _not_installed(self, name: str) -> JstcError:
        if name in MODELS:
            return JstcError(f"The model {name} is not installed. Download it with `jstc models pull {name}`.")
        if is_url(name):
            return JstcError(f"{shown(name)} is a server, which is not installed. Give it to a run as --model.")
        if re.search(r":\d+(/|#|$)", name):
            return JstcError(f"There is no model {shown(name)!r}. A server's URL starts with http:// or https://.")
        installed = ", ".join(self.names()) or "none"
        return JstcError(f"There is no model {shown(name)!r} (installed: {installed}). See `jstc models list`.")


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """A file to write, which becomes `destination` only if it turns out to be a whole GGUF file."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".staged-", dir=destination.parent) as scratch:
        file = Path(scratch, destination.name)
        yield file
        read_header(file)
        file.replace(destination)
