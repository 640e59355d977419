"""Runs Maven or Gradle. That is the project's own code, outside the sandbox."""

import os
import re
import shutil
from pathlib import Path

from jstc_tui.domain.errors import JstcError, NothingToTest
from jstc_tui.languages.java.tools import HARNESS
from jstc_tui.sandbox.process import run_unconfined

LISTING = "jstc.classpath"
MAVEN_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
_COMMANDS = {
    "maven": ("mvn", "-B", "-q", "compile", MAVEN_GOAL, f"-Dmdep.outputFile={LISTING}"),
    "gradle": ("gradle", "-q", "--no-daemon", "-I", str(HARNESS / "classpath.gradle"), "jstcClasspath"),
}
_QUICK_START = "-XX:TieredStopAtLevel=1"
_NOT_FETCHED = re.compile(r"offline mode|Could not transfer|Could not (GET|HEAD)|UnknownHostException")
_MOST_SECONDS = 900
_SHOWN_LINES = 8


class Failed(JstcError):
    """The build ended by itself, and badly."""


class Unavailable(Failed):
    """The tool, or something that it would download, is not on this machine."""


def list_classpaths(tool: str, project: Path, jdk: Path, offline: bool, budget: float | None) -> None:
    """Compiles the project, and leaves a file called LISTING in each module."""
    name, *arguments = _COMMANDS[tool]
    wrapper, installed = shutil.which(project / f"{name}w"), shutil.which(name)
    program = installed if offline else wrapper or installed  # a wrapper downloads its tool
    if program is None:
        raise Unavailable(f"{name} was not found. Install {tool.capitalize()} to have it give the classpath.")
    # jstc's own variables may hold a server's key.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("JSTC_")}
    environment = {"MAVEN_OPTS": _QUICK_START, **inherited, "JAVA_HOME": str(jdk)}
    seconds = budget or _MOST_SECONDS
    done = run_unconfined(
        [os.path.abspath(program), *arguments, *["--offline"] * offline], project, environment, seconds
    )
    if done.ended == "timeout":
        raise NothingToTest(f"The build did not finish in {seconds:g} seconds. Allow more with --budget.")
    if done.ended != "exited":
        raise JstcError(f"The build passed the limit on {done.ended}. Give the project's jars with --classpath.")
    if done.code != 0:
        lines = re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr).replace(f"{project}/", "").splitlines()
        if missing := next(filter(_NOT_FETCHED.search, lines), None):
            advice = "Run once without --offline." if offline else "Check the network."
            raise Unavailable(f"{tool.capitalize()} lacks a download. {advice}\n{missing.strip()[:400]}")
        raise Failed("The project does not build:\n" + "\n".join([*filter(str.strip, lines)][:_SHOWN_LINES]))
