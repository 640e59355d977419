"""Reads a language's files within the limit on size, and tells which have changed since they were indexed."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from jstc_tui.domain.code import Example, Index, Skipped
from jstc_tui.domain.errors import Cancelled, JstcError, Stop
from jstc_tui.domain.limits import SOURCE_BYTES


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class SourceFiles:
    """`load` gives a file's content as the parser takes it, and `digest` what an index records of that."""

    def __init__(
        self, project: Path, load: Callable[[Path], bytes] = Path.read_bytes, digest: Callable[[bytes], str] = sha256
    ) -> None:
        self._project, self._load, self._digest = project, load, digest
        self._stamped: dict[str, tuple[tuple[int, ...], str]] = {}  # by path: its times and size, and its digest then
        self._indexed: dict[str, str] = {}  # digests, of skipped files too

    def for_index(self, paths: Sequence[str], skipped: list[Skipped], stop: Stop) -> Iterator[tuple[str, bytes]]:
        """Each with its content. Those that cannot be read join `skipped`."""
        self._indexed = self._digests(paths)
        for path in paths:
            if stop():
                raise Cancelled
            if isinstance(content := self._read(path), Skipped):
                skipped.append(content)
            else:
                yield path, content

    def changed(self, index: Index, paths: Sequence[str]) -> list[str]:
        """`paths` are the sources that there are now."""
        before = self._indexed | {file.path: file.digest for file in index.files}
        return sorted({path for path, _ in before.items() ^ self._digests(paths).items()})

    def content(self, path: str) -> bytes:
        """Nothing of a file that cannot be read."""
        return content if isinstance(content := self._read(path), bytes) else b""

    def tests_in(self, path: Path, suffix: str, find: Callable[[str, bytes], Iterable[Example]]) -> list[Example]:
        """Of a file that the user has named, or of all in a folder."""
        tests: list[Example] = []
        for file in sorted(path.rglob(f"*{suffix}")) if path.is_dir() else [path]:
            if isinstance(content := self._read(str(file.absolute())), Skipped):
                raise JstcError(f"{file} {content.reason}.")
            tests += find(str(file), content)
        return tests

    def _read(self, path: str) -> bytes | Skipped:
        try:
            if (self._project / path).stat().st_size > SOURCE_BYTES:
                return Skipped(path, f"is larger than {SOURCE_BYTES >> 20} MiB")
            return self._load(self._project / path)
        except OSError as error:
            return Skipped(path, f"cannot be read: {error.strerror}")

    def _digests(self, paths: Sequence[str]) -> dict[str, str]:
        """A file is read again only if it was touched. One that is skipped has the reason for its digest."""
        digests = {}
        for path in paths:
            try:
                status = (self._project / path).stat()
            except OSError:
                continue
            stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size
            if path not in self._stamped or self._stamped[path][0] != stamp:
                content = self._read(path)
                self._stamped[path] = stamp, self._digest(content) if isinstance(content, bytes) else content.reason
            digests[path] = self._stamped[path][1]
        return digests
