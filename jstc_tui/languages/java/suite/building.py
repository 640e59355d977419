"""What the user runs, and what their build needs for that."""

import os
import shlex
import shutil
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.languages.java.host import Host, classpath
from jstc_tui.languages.java.layout import source_folder

_HARNESS_ONLY = ("asm", "gson", "org.jacoco", "mockito-subclass")
_JUNIT = "org.junit.jupiter:junit-jupiter:5.11.4"
_MOCKITO = "org.mockito:mockito-core:5.14.2"


def command(host: Host, index: Index, roots: list[Path], in_place: bool) -> str:
    """The build tool's, where that is installed and finds the tests. Otherwise javac and JUnit's console."""
    if host.build.tool and in_place:
        name = "mvn" if host.build.tool == "maven" else "gradle"
        if (host.project / f"{name}w").is_file():
            return f"./{name}w test"
        if shutil.which(name):
            return f"{name} test"
    jars = [jar for artifact, jar in host.tools.jars.items() if not artifact.startswith(_HARNESS_ONLY)]
    libraries = shlex.quote(classpath([*host.build.classpath, *jars]))
    sources = shlex.quote(classpath(sorted({source_folder(file) or "." for file in index.files})))
    tests = shlex.join(os.path.relpath(root, host.project) for root in roots)
    java, javac = (shlex.quote(str(host.tools.program(name))) for name in ("java", "javac"))
    encoding = host.build.encoding or "UTF-8"
    return (
        f"classes=$(mktemp -d) && find {tests} -name '*JstcTest.java' -exec {javac} -encoding {encoding} "
        f'-d "$classes" -cp {libraries} -sourcepath {sources} {{}} + && {java} -cp "$classes":{libraries} '
        'org.junit.platform.console.ConsoleLauncher execute --scan-classpath "$classes"'
    )


def advice(host: Host, uses_mocks: bool, out: Path | None) -> list[str]:
    build = host.build
    if not build.tool:
        return []
    needs_junit = not build.has("junit-jupiter")
    missing = [*[_JUNIT] * needs_junit, *[_MOCKITO] * (uses_mocks and not build.has("mockito-core"))]
    notes = [f"Move the tests from {out} to src/test/java for your build to run them."] if out else []
    if missing and build.tool == "maven":
        notes.append("Add to <dependencies> in pom.xml:\n" + "\n".join(map(_dependency, missing)))
        notes += ["JUnit 5 needs maven-surefire-plugin 2.22 or later, which Maven has from 3.9."] * needs_junit
    elif missing:
        lines = [f'dependencies {{ testImplementation("{one}") }}' for one in missing]
        if needs_junit:
            lines.append('dependencies { testRuntimeOnly("org.junit.platform:junit-platform-launcher") }')
            lines.append("tasks.test { useJUnitPlatform() }")
        notes.append("Add to the Gradle build file:\n" + "\n".join(lines))
    return notes


def _dependency(coordinates: str) -> str:
    tags = zip(("groupId", "artifactId", "version", "scope"), (*coordinates.split(":"), "test"), strict=True)
    return "\n".join(["<dependency>", *(f"  <{tag}>{value}</{tag}>" for tag, value in tags), "</dependency>"])
