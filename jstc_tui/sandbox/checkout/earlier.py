"""A project as it was at a commit, in a scratch folder, with what is installed and built now. Git is only read."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from jstc_tui import git
from jstc_tui.domain.errors import JstcError
from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.checkout.walking import entries_in, is_folder, is_installed, walk

_LINK, _SUBMODULE, _PROGRAM = "120000", "160000", "100755"
_STORED_ELSEWHERE = b"version https://git-lfs"
_EXTENDED = re.compile(r"[tj]sconfig(\..+)?\.json")
_NEVER_LOADED = re.compile(r"(^|/)(__pycache__|target|\.gradle)/|\.(class|o)$")  # of what a build has made
_IN_A_PATTERN = re.compile(r"[^\w/.-]")


class Earlier:
    """The copy stands below `scratch` at the project's own path, so that the folders above it can be copied too."""

    def __init__(self, project: Path, scratch: Path) -> None:
        self._project, self._scratch, self._checkout = project, scratch, Checkout(project)
        self.folder = self._copy_of(project)
        self.changed: set[str] = set()
        self.ignored: set[str] = set()  # tracked then. Git ignores them now, so they may be secret
        self._links: dict[Path, str] = {}

    def lay_out(self, commit: str) -> None:
        try:
            self.folder.mkdir(parents=True)
            self._add_files(commit)
            self._add_surroundings()
            # Last, and each only where nothing is, so that nothing is ever written through one.
            for link in self._links:
                link.parent.mkdir(parents=True, exist_ok=True)
            for link, target in self._links.items():
                if not os.path.lexists(link):
                    link.symlink_to(target)
        except OSError as error:
            raise JstcError(f"Cannot copy the project as it was at {commit[:12]}: {error}.") from error

    def _copy_of(self, path: Path) -> Path:
        return self._scratch / path.relative_to(path.anchor)

    def _relative(self, path: str) -> str:
        return path.removeprefix(os.path.join(self._project, ""))

    def _add_files(self, commit: str) -> None:
        walked = list(walk(self._project))
        own = {
            self._relative(entry.path)
            for entry, is_ignored in walked
            if (entry.is_symlink() or entry.is_file())
            and not (is_ignored or is_installed(entry) or entry.name == ".git")
        }
        installed = [entry.path for entry in self._checkout.entries if is_installed(entry)]
        inside = tuple(f"{self._relative(folder)}/" for folder in installed)
        then = set(self._add_repository(self._project, commit, own, inside))
        if not then:
            raise JstcError(f"{self._project} had no files at {commit[:12]}, so there is nothing to compare it with.")
        self.changed |= own - then
        self.changed = {path for path in self.changed if not self._checkout.hides(path)}
        for folder in installed:
            self._add_installed(Path(folder))
        self._add_built(own, inside, [self._relative(entry.path) for entry, is_ignored in walked if is_ignored])

    def _add_repository(self, top: Path, commit: str, own: set[str], installed: tuple[str, ...]) -> Iterator[str]:
        """Yields the paths that it had. `own` are the files that the project has now, and Git does not ignore."""
        prefix = self._relative(os.path.join(top, ""))
        files = {
            path: stored
            for path, stored in git.files_at(top, commit).items()
            if {"..", ".git"}.isdisjoint(path.lower().split("/")) and not f"{prefix}{path}/".startswith(installed)
        }
        gone = (path for path in files if prefix + path not in own and _can_ask_about(top, path))
        ignored, sparse = git.ignored_among(top, gone), set(git.left_out_paths(top))
        self.ignored.update(prefix + path for path in ignored)
        unlike = {}
        for path, (mode, object) in files.items():
            yield prefix + path
            if mode == _SUBMODULE:
                if os.path.lexists(top / path / ".git"):
                    yield from self._add_repository(top / path, object, own, installed)
            elif path not in ignored and path not in sparse and not self._checkout.hides(top / path):
                now = _content(top / path) if prefix + path in own else None
                if now is not None and _is_stored_as(now, object):
                    self._write(top / path, now, mode)
                else:
                    unlike[path] = now
        self._add_unlike(top, unlike, files)

    def _add_unlike(self, top: Path, unlike: Mapping[str, bytes | None], files: Mapping[str, tuple[str, str]]) -> None:
        for (path, now), stored in zip(
            unlike.items(), git.contents_of(top, [files[p][1] for p in unlike]), strict=True
        ):
            then = stored if now is None else _as_checked_out(stored, now)
            self._write(top / path, then, files[path][0])
            if then != now:
                self.changed.add(self._relative(str(top / path)))

    def _write(self, original: Path, content: bytes, mode: str) -> None:
        copy = self._copy_of(original)
        if mode == _LINK:
            self._links[copy] = os.fsdecode(content)
        elif copy.name != ".gitignore":  # with no index, its patterns would hide tracked files
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            copy.chmod(0o755 if mode == _PROGRAM else 0o644)

    def _add_built(self, own: set[str], installed: tuple[str, ...], ignored: list[str]) -> None:
        """The ignored files that the sandbox shows, such as a generated module with the version."""
        for entry in self._checkout.entries:
            path = self._relative(entry.path)
            is_needless = entry.name == ".git" or _NEVER_LOADED.search(path) or f"{path}/".startswith(installed)
            if not (path in own or is_folder(entry) or is_needless or self._checkout.hides(path)):
                self._add_as_it_is(Path(entry))
        patterns = (_IN_A_PATTERN.sub(r"\\\g<0>", path) for path in ignored if os.path.lexists(self.folder / path))
        (self.folder / ".gitignore").write_bytes(os.fsencode("".join(f"/{pattern}\n" for pattern in patterns)))

    def _add_as_it_is(self, file: Path) -> None:
        copy = self._copy_of(file)
        if file.is_file() and not file.is_symlink() and not any(map(os.path.isfile, (copy, *copy.parents))):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)

    def _add_installed(self, folder: Path) -> None:
        """A workspace's links to the project's own packages must lead to the copy."""
        packages = {package: package.resolve() for package in _packages(folder)}
        own = [package for package, real in packages.items() if self._is_own(real)]
        if not own:
            self._links[self._copy_of(folder)] = str(folder.resolve())
            return
        for package, real in packages.items():
            self._links[self._copy_of(package)] = str(self._copy_of(real) if package in own else real)

    def _is_own(self, real: Path) -> bool:
        return real.is_relative_to(self._project) and "node_modules" not in real.relative_to(self._project).parts

    def _add_surroundings(self) -> None:
        """Settings and dependencies above the project are no part of the comparison, and are as they are now."""
        top = git.top_of(self._project)
        (self._copy_of(top) / ".git").mkdir(parents=True, exist_ok=True)  # where looking for settings ends
        for file in (top / path for path in git.tracked_paths(top)) if top != self._project else ():
            is_above = file.parent in self._project.parents and file.name != ".gitignore"
            if is_above or (_EXTENDED.fullmatch(file.name) and not file.is_relative_to(self._project)):
                self._add_as_it_is(file)
        for parent in self._project.parents:
            self._add_as_it_is(parent / "package.json")
            if os.path.isdir(parent / "node_modules"):
                self._add_installed(parent / "node_modules")


def _packages(folder: Path) -> Iterator[Path]:
    for entry in entries_in(folder) if folder.name == "node_modules" else ():
        yield from map(Path, entries_in(entry) if entry.name.startswith("@") else [entry])


def _can_ask_about(top: Path, path: str) -> bool:
    """Git refuses the whole question for one path that now leads through a link or into another repository."""
    parents = (top / parent for parent in Path(path).parents[:-1])
    return not any(parent.is_symlink() or os.path.lexists(parent / ".git") for parent in parents)


def _content(path: Path) -> bytes | None:
    try:
        return os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
    except OSError:
        return None


def _is_stored_as(content: bytes, object: str) -> bool:
    digest = hashlib.new("sha1" if len(object) == 40 else "sha256", b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest() == object


def _as_checked_out(stored: bytes, now: bytes) -> bytes:
    """What a checkout converts is no change: line ends, and the pointer to a large file."""
    if stored.startswith(_STORED_ELSEWHERE):
        return now
    has_crlf = b"\r\n" in now and now.count(b"\r\n") == now.count(b"\n")
    return stored.replace(b"\n", b"\r\n") if has_crlf and b"\r" not in stored and b"\0" not in stored else stored
