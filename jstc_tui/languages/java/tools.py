"""Finds the JDK, fetches the jars that the harness needs, and compiles the harness."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from jstc_tui.domain.errors import JstcError

OLDEST_JDK = 17
HARNESS = Path(__file__).parent / "harness"
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>jstc</groupId><artifactId>tools</artifactId><version>0</version>
<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version>
<configuration><artifactItems>{}</artifactItems></configuration></plugin></plugins></build></project>"""
_ITEM = """<artifactItem><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
{}<destFileName>{}.jar</destFileName></artifactItem>"""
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
            jars = _jars(folder, offline, announce)
            return Tools(jdk, _compiled_harness(folder, jdk, list(jars.values())), jars)
    except OSError as error:
        raise JstcError(f"Cannot install the Java tools in {folder}: {error}") from error


def fetch_artifacts(artifacts: Sequence[str], classifier: str = "") -> list[bytes]:
    """Each "group:name:version". Through Maven, so that the user's mirrors and proxies apply."""
    maven = shutil.which("mvn")
    if maven is None:
        raise JstcError("Fetching the Java tools needs Maven: `sudo apt install maven` or `brew install maven`.")
    tagged = f"<classifier>{classifier}</classifier>" if classifier else ""
    items = "".join(_ITEM.format(*artifact.split(":"), tagged, at) for at, artifact in enumerate(artifacts))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(_POM.format(items))
        command = [maven, "-B", "-q", "dependency:copy", "-DoutputDirectory=."]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            raise JstcError(f"Maven could not fetch {', '.join(artifacts)}:\n{done.stdout.strip()[:600]}")
        return [Path(folder, f"{at}.jar").read_bytes() for at in range(len(artifacts))]


def _jars(folder: Path, offline: bool, announce: Callable[[str], None]) -> dict[str, Path]:
    digests = dict(line.split() for line in (HARNESS / "jars.txt").read_text().splitlines())
    paths = {artifact: folder / f"{'-'.join(artifact.split(':')[1:])}.jar" for artifact in digests}

    def is_pinned(artifact: str, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == digests[artifact]

    if missing := [one for one, path in paths.items() if not (path.is_file() and is_pinned(one, path.read_bytes()))]:
        names = ", ".join(paths[artifact].name for artifact in missing)
        if offline:
            raise JstcError(f"{names}: not installed, and --offline forbids downloads. Run once without it.")
        announce(f"Downloading {names} into {folder}")
        for artifact, content in zip(missing, fetch_artifacts(missing), strict=True):
            if not is_pinned(artifact, content):
                raise JstcError(f"The download of {artifact} does not match its checksum, so it was not kept.")
            paths[artifact].write_bytes(content)
    return {artifact.split(":")[1]: path for artifact, path in paths.items()}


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
