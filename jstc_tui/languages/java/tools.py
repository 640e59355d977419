"""Finds the JDK, fetches the jars that the harness needs, and compiles the harness."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from jstc_tui.domain.errors import JstcError

OLDEST_JDK = 17
HARNESS = Path(__file__).parent / "harness"
_CENTRAL = "https://repo.maven.apache.org/maven2"
_INSTALL = f"Install JDK {OLDEST_JDK} or later with `sudo apt install default-jdk-headless` or `brew install openjdk`."
# Gson's classes name annotations that it does not ship, which is all that `classfile` reports.
_LINT = ("-Xlint:all,-classfile", "-Werror")


@dataclass(frozen=True)
class Tools:
    jdk: Path
    harness: Path  # its compiled classes
    jars: dict[str, Path]  # by artifact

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


def java_tools(tools: Path, offline: bool = False, announce: Callable[[str], None] = lambda _: None) -> Tools:
    jdk, folder = find_jdk(), tools.resolve() / "java"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            pins = [line.split() for line in (HARNESS / "jars.txt").read_text().splitlines()]
            jars = {name.split(":")[1]: _jar(folder, name, digest, offline, announce) for name, digest in pins}
            return Tools(jdk, _compiled_harness(folder, jdk, list(jars.values())), jars)
    except OSError as error:
        raise JstcError(f"Cannot install the Java tools in {folder}: {error}") from error


def artifact_url(coordinates: str, classifier: str = "") -> str:
    group, artifact, version = coordinates.split(":")
    return f"{_CENTRAL}/{group.replace('.', '/')}/{artifact}/{version}/{artifact}-{version}{classifier}.jar"


def _jar(folder: Path, coordinates: str, digest: str, offline: bool, announce: Callable[[str], None]) -> Path:
    url = artifact_url(coordinates)
    path = folder / url.rpartition("/")[2]
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == digest:
        return path
    if offline:
        raise JstcError(f"{path.name} is not installed, and --offline forbids downloads. Run once without it.")
    announce(f"Downloading {path.name} into {folder}")
    with urllib.request.urlopen(url, timeout=60) as response:
        content = response.read()
    if hashlib.sha256(content).hexdigest() != digest:
        raise JstcError(f"The download of {path.name} does not match its checksum, so it was not kept. Try again.")
    path.write_bytes(content)
    return path


def _compiled_harness(folder: Path, jdk: Path, jars: list[Path]) -> Path:
    sources = sorted(HARNESS.rglob("*.java"))
    digest = hashlib.sha256(b"".join([bytes(jdk), *(source.read_bytes() for source in sources)])).hexdigest()
    classes = folder / f"harness-{digest[:12]}"
    if not classes.is_dir():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            staged, classpath = Path(scratch, "classes"), os.pathsep.join(map(str, jars))
            command = [jdk / "bin/javac", *_LINT, "-proc:none", "-cp", classpath, "-d", staged, *sources]
            done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
            if done.returncode != 0:
                raise JstcError(f"The JDK in {jdk} cannot compile jstc's harness:\n{done.stderr[:2000]}")
            staged.rename(classes)
    return classes
