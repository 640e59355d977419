"""Finds the JDK, fetches the jars that the harness needs, and compiles the harness."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from jstc_tui.domain.errors import JstcError

OLDEST_JDK = 17
HARNESS = Path(__file__).parent / "harness"
_MIRROR = "JSTC_MAVEN_URL"
_CENTRAL = "https://repo.maven.apache.org/maven2"
_INSTALL = f"Install JDK {OLDEST_JDK} or later with `sudo apt install default-jdk-headless` or `brew install openjdk`."
_QUICK_START = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC")


@dataclass(frozen=True)
class Pin:
    coordinates: str  # group:name:version
    sha256: str
    licence: str

    @property
    def name(self) -> str:
        return self.coordinates.split(":")[1]

    @property
    def file(self) -> str:
        return "-".join(self.coordinates.split(":")[1:]) + ".jar"

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


@dataclass(frozen=True)
class Tools:
    jdk: Path
    harness: Path  # its compiled classes
    jars: dict[str, Path]  # by artifact
    sharing: tuple[str, ...] = ()  # options with which a JVM finds javac's classes ready made

    def program(self, name: str) -> Path:
        return self.jdk / "bin" / name


def find_jdk() -> Path:
    """JAVA_HOME, else the JDK behind `javac` on PATH."""
    home = os.environ.get("JAVA_HOME")
    javac = (shutil.which("javac", path=f"{home}/bin") if home else None) or shutil.which("javac")
    if javac is None:
        raise JstcError(f"Testing Java needs a JDK, and javac was not found. {_INSTALL}")
    jdk = Path(javac).resolve().parent.parent
    try:
        version = re.search(r'^JAVA_VERSION="(?:1\.)?(\d+)', (jdk / "release").read_text(), re.MULTILINE)
    except OSError as error:
        raise JstcError(f"{javac} is not inside a JDK. Set JAVA_HOME to the JDK's folder.") from error
    if version and int(version[1]) < OLDEST_JDK:
        raise JstcError(f"The JDK in {jdk} is too old. {_INSTALL}")
    return jdk


def pins() -> list[Pin]:
    return [Pin(*line.split()) for line in (HARNESS / "jars.txt").read_text().splitlines()]


def java_tools(tools: Path, offline: bool = False, announce: Callable[[str], None] = lambda _: None) -> Tools:
    jdk, jars = find_jdk(), pinned_jars(tools, offline, announce)
    with _locked(tools) as folder:
        paths = list(jars.values())
        return Tools(jdk, _compiled_harness(folder, jdk, paths), jars, _sharing(folder, jdk, paths))


def pinned_jars(
    tools: Path, offline: bool = False, announce: Callable[[str], None] = lambda _: None
) -> dict[str, Path]:
    """By artifact. It needs neither a JDK nor Maven."""
    with _locked(tools) as folder:
        paths = {pin: folder / pin.file for pin in pins()}
        if missing := [pin for pin, path in paths.items() if not (path.is_file() and pin.matches(path.read_bytes()))]:
            names = ", ".join(pin.file for pin in missing)
            if offline:
                raise JstcError(f"{names}: not installed, and --offline forbids downloads. Run once without it.")
            announce(f"Downloading {len(missing)} of the Java tools into {folder}")
        for pin in missing:
            if not pin.matches(content := download(pin.coordinates)):
                raise JstcError(f"The download of {pin.file} does not match its checksum, so it was not kept.")
            paths[pin].write_bytes(content)
        return {pin.name: path for pin, path in paths.items()}


def download(coordinates: str, classifier: str = "") -> bytes:
    """The jar "group:name:version", from Maven Central or the user's mirror of it."""
    import httpx2

    group, name, version = coordinates.split(":")
    file = "-".join(filter(None, (name, version, classifier))) + ".jar"
    url = "/".join([(os.environ.get(_MIRROR) or _CENTRAL).rstrip("/"), *group.split("."), name, version, file])
    try:
        reply = httpx2.get(url, follow_redirects=True, timeout=60)
        if reply.is_success:
            return reply.content
        cause = f"status {reply.status_code}"  # not the address, which may hold a password
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = str(error) or type(error).__name__
    raise JstcError(f"Cannot download {file} ({cause}). Check the network, or name a Maven mirror in {_MIRROR}.")


@contextmanager
def _locked(tools: Path) -> Iterator[Path]:
    folder = tools.resolve() / "java"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            yield folder
    except OSError as error:
        raise JstcError(f"Cannot install the Java tools in {folder}: {error}") from error


def compile_harness(jdk: Path, jars: list[Path], classes: Path, *options: str) -> None:
    sources, classpath = sorted(HARNESS.rglob("*.java")), os.pathsep.join(map(str, jars))
    command = [jdk / "bin/javac", *_QUICK_START, *options, "-proc:none", "-cp", classpath, "-d", classes, *sources]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise JstcError(f"The JDK in {jdk} cannot compile jstc's harness:\n{done.stderr[:2000]}")


def _compiled_harness(folder: Path, jdk: Path, jars: list[Path]) -> Path:
    sources = (source.read_bytes() for source in sorted(HARNESS.rglob("*.java")))
    classes = folder / f"harness-{hashlib.sha256(b''.join([bytes(jdk), *sources])).hexdigest()[:12]}"
    if not classes.is_dir():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            compile_harness(jdk, jars, staged := Path(scratch, "classes"))
            staged.rename(classes)
    return classes


def _sharing(folder: Path, jdk: Path, jars: list[Path]) -> tuple[str, ...]:
    """Archives the classes that one compilation loads, once for each JDK. Some JDKs cannot, and only start slower."""
    identity = f"{jdk} {(jdk / 'release').stat().st_mtime_ns}"
    archive = folder / f"javac-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:12]}.jsa"
    if not (archive.is_file() or (tried := archive.with_suffix(".tried")).exists()):
        with tempfile.TemporaryDirectory(dir=folder) as scratch, suppress(JstcError, FileNotFoundError):
            staged = Path(scratch, archive.name)
            compile_harness(jdk, jars, Path(scratch), f"-J-XX:ArchiveClassesAtExit={staged}", f"--release={OLDEST_JDK}")
            staged.rename(archive)
        if not archive.is_file():
            tried.touch()
    return (f"-XX:SharedArchiveFile={archive}", "-Xlog:disable") if archive.is_file() else ()
