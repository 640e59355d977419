"""Has the project's Maven run its formatter on new tests: offline, in the sandbox, and in a mirror of the project."""

import os
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.generated import HEADER, has_header
from jstc_tui.domain.suite import Files
from jstc_tui.languages.java.build import left_out
from jstc_tui.languages.java.host import JVM_OPTIONS, Host
from jstc_tui.sandbox.checkout import Checkout

_GOALS = {
    "spring-javaformat": "io.spring.javaformat:spring-javaformat-maven-plugin:apply",
    "spotless": "com.diffplug.spotless:spotless-maven-plugin:apply",
}
_GRADLE_TASKS = {"spring-javaformat": "format", "spotless": "spotlessApply"}
_OPTIONS = (
    r"-DspotlessFiles=.*\.java",
    # The user's settings may hold passwords, so they stay outside. Maven must then trust jars from their mirrors.
    "-Daether.enhancedLocalRepository.trackingFilename=none",
)
_SECONDS = 180


class Formatter:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._formatted: dict[tuple[Path, str], str] = {}
        self._has_failed = False

    def formatted(self, files: Files, stop: Stop) -> Files:
        """A file that it cannot format stays as it is."""
        new = {path: text for path, text in files.items() if (path, text) not in self._formatted}
        if new and self._host.build.formatters and not self._has_failed:
            done = self._by_maven(new, stop) if self._host.build.maven else {}
            self._has_failed = not done
            self._formatted |= {(path, new[path]): _headed(text) for path, text in done.items()}
        return {path: self._formatted.get((path, text), text) for path, text in files.items()}

    def advice(self, program: str) -> list[str]:
        build = self._host.build
        tasks = (f"{name}:apply" if build.tool == "maven" else _GRADLE_TASKS[name] for name in build.formatters)
        note = (
            f"jstc could not run the project's formatter offline. Run `{program} {' '.join(tasks)}` on the new tests."
        )
        return [note] * self._has_failed

    def _by_maven(self, files: Files, stop: Stop) -> Files:
        host = self._host
        assert host.build.maven
        home, repository = map(Path, host.build.maven)
        environment = {"JAVA_HOME": str(host.tools.jdk), "MAVEN_OPTS": " ".join(JVM_OPTIONS)}
        jail = replace(host.jail(home, repository, Path("/etc/maven")), env=environment)
        mirror = jail.scratch / "project"
        try:
            ignore = partial(_not_settings, Checkout(host.project).hidden)
            shutil.copytree(host.project, mirror, symlinks=True, ignore=ignore, copy_function=os.symlink)
            if (host.project / ".git").is_dir():  # Spotless may compare with a branch
                (mirror / ".git").symlink_to(host.project / ".git")
            copies = {
                path: mirror / path.relative_to(host.project) for path in files if path.is_relative_to(host.project)
            }
            for path, copy in copies.items():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(files[path], "utf-8")
            goals = (_GOALS[name] for name in host.build.formatters)
            maven = [str(home / "bin/mvn"), "-B", "-q", "-o", "-f", str(mirror), f"-Dmaven.repo.local={repository}"]
            done = host.sandbox.run([*maven, *_OPTIONS, *goals], jail, _SECONDS, stop)
            return {path: copy.read_text("utf-8") for path, copy in copies.items()} if done.code == 0 else {}
        except OSError:
            return {}
        finally:
            shutil.rmtree(jail.scratch, ignore_errors=True)


def _not_settings(hidden: frozenset[Path], folder: str, names: list[str]) -> list[str]:
    """Nor any link, through which a copy could be written outside the mirror."""
    linked = (name for name in names if os.path.islink(os.path.join(folder, name)))
    return [
        *left_out(hidden, folder, names),
        *linked,
        *(name for name in names if name.endswith((".java", ".git"))),
    ]


def _headed(text: str) -> str:
    """A licence takes the place of whatever stands above the package."""
    return text if has_header(text) else re.sub(r"(?m)^(?=(public )?class )", f"// {HEADER}\n", text, count=1)
