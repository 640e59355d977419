"""Works out which parts of the file system a jail shows. Every level enforces the same view."""

import os
from collections.abc import Iterator
from pathlib import Path

from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.checkout.walking import Entry, is_folder
from jstc_tui.sandbox.jail import Jail

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/home/linuxbrew/.linuxbrew")
_SETTINGS = (
    "ld.so.*", "alternatives", "localtime", "hosts", "nsswitch.conf", "passwd", "group", "ssl/openssl.cnf", "java*",
)  # fmt: skip
_INSTALLATION = ("bin", "lib", "lib64", "libexec", "conf", "pyvenv.cfg", "ssl/openssl.cnf")
_MAX_LINKS = 40  # where the kernel gives up too


class View:
    """Real paths to show, the symlinks that lead to them, and the paths within them to hide. The innermost counts."""

    def __init__(self, jail: Jail, program: Path) -> None:
        self.links: dict[Path, str] = {}
        self._verdicts: dict[Path, bool] = {}
        self._searched: set[Path] = set()
        self._shows_ignored = jail.shows_ignored
        self._home = Path(os.path.realpath(os.path.expanduser("~")))
        self.scratch = self._follow(jail.scratch.absolute())
        self.project = self._follow(jail.project.absolute())
        settings = [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
        for path in (*map(Path, _SYSTEM), *settings, *jail.readable, *self._installation(program)):
            self._show(path.absolute())
        self._show_package(self.project)
        changes = {path: shown for path, shown in self._verdicts.items() if shown != self.shows(path.parent)}
        self.readable = {path for path, shown in changes.items() if shown}
        self.hidden = changes.keys() - self.readable

    def shows(self, path: Path) -> bool:
        return next((self._verdicts[one] for one in (path, *path.parents) if one in self._verdicts), False)

    def _show(self, path: Path) -> None:
        if os.path.exists(path):
            self._verdicts[self._follow(path)] = True

    def _follow(self, path: Path) -> Path:
        """The real path. Notes each symlink on the way, so that the path as given works inside too."""
        real, rest, hops = Path("/"), list(path.parts), 0
        while rest:
            name = rest.pop(0)
            step = real.parent if name == ".." else real / name
            if hops < _MAX_LINKS and os.path.islink(step):
                self.links[step] = os.readlink(step)
                rest[:0] = Path(self.links[step]).parts
                hops += 1
            else:
                real = step
        return real

    def _installation(self, program: Path) -> Iterator[Path]:
        """The program and its libraries, through each symlink: a virtual environment leans on another Python."""
        yield program
        for _ in range(_MAX_LINKS):
            prefix = program.parent.parent
            if program.parent.name == "bin" and prefix.resolve() != self._home:
                yield from (prefix / name for name in _INSTALLATION)
            if not program.is_symlink():
                return
            program = program.parent / program.readlink()

    def _show_package(self, package: Path) -> None:
        """A package resolves its imports in the folders above it, and through links to other packages."""
        self._show(package)
        checkout = Checkout(package)
        hidden = [] if self._shows_ignored else list(checkout.hidden)
        hidden += (Path(entry) for entry in checkout.entries if _is_pipe(entry))
        for git in (entry for entry in checkout.entries if entry.name == ".git"):
            hidden += filter(os.path.isfile, _git_settings(Path(git)))
        for path in hidden:
            self._verdicts.setdefault(path, False)
        for parent in package.parents:
            self._show(parent / "package.json")
            self._show_dependencies(parent / "node_modules")
        for modules in (entry for entry in checkout.entries if entry.name == "node_modules"):
            self._show_dependencies(Path(modules))

    def _show_dependencies(self, folder: Path) -> None:
        if folder in self._searched or not os.access(folder, os.R_OK | os.X_OK) or not folder.is_dir():
            return
        self._searched.add(folder)
        # A project chooses where its links point, so they must not open up just any folder.
        if folder.resolve().name != "node_modules":
            return
        self._show(folder)
        for link in _linked_packages(folder):
            target = self._follow(link)
            if not self.shows(target) and not self._home.is_relative_to(target):
                self._show_package(target)


def _is_pipe(entry: Entry) -> bool:
    """Whoever is at its other end would notice a reader as well as a writer."""
    is_usual = entry.is_file(follow_symlinks=False) or is_folder(entry) or entry.is_symlink()
    return not is_usual and Path(entry).is_fifo()


def _git_settings(git: Path) -> Iterator[Path]:
    """A remote's address may carry a token, in a submodule too."""
    yield git / "config"
    for folder, folders, files in os.walk(git / "modules"):
        if "config" in files:
            yield Path(folder, "config")
            folders[:] = [name for name in folders if name == "modules"]


def _linked_packages(folder: Path) -> Iterator[Path]:
    for entry in list(os.scandir(folder)):
        if entry.is_symlink():
            if os.path.isfile(os.path.join(entry, "package.json")):
                yield Path(entry)
        elif entry.name.startswith("@") and entry.is_dir():
            yield from _linked_packages(Path(entry))
