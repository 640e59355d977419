"""Runs Maven or Gradle. That is the project's own code, outside the sandbox."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.errors import JstcError, NothingToTest
from jstc_tui.languages.java.tools import HARNESS
from jstc_tui.sandbox.process import run_unconfined

LISTING = "jstc.classpath"
MAVEN_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
PROGRAMS = {"maven": "mvn", "gradle": "gradle"}
# With this log on, Maven itself says what it hands each plugin, after parents, properties and profiles.
_PLUGIN_LOG = "-Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.internal.DefaultMavenPluginManager=debug"
_ARGUMENTS = {
    "maven": ("-B", "-q", "-T1", _PLUGIN_LOG, "compile", MAVEN_GOAL, f"-Dmdep.outputFile={LISTING}"),
    "gradle": ("-q", "--no-daemon", "-I", str(HARNESS / "classpath.gradle"), "jstcClasspath"),
}
_MAVEN_PLUGIN = re.compile(r"^.*Configuring mojo (.*) -->\n((?s:.*?))(?:-- end configuration --|(?=^\[ERROR)|\Z)", re.M)
_MAVEN_SETTING = re.compile(r"\([fs]\) (\w+) = (.*)")
_GRADLE_SETTINGS = re.compile(r"^jstc-compiler (.*)", re.M)
_RELEASE_ARGUMENT = re.compile(r"--release(?:=|, )(\d+)")
_QUICK_START = "-XX:TieredStopAtLevel=1"
_NOT_FETCHED = re.compile(r"offline mode|Could not transfer|Could not (GET|HEAD)|UnknownHostException")
_MOST_SECONDS = 900
_SHOWN_LINES = 8


class Failed(JstcError):
    """The build ended by itself, and badly."""


class Unavailable(Failed):
    """The tool, or something that it would download, is not on this machine."""


@dataclass(frozen=True)
class Module:
    """How the build compiles one folder."""

    folder: str  # with a slash, or nothing for the project itself
    release: str  # such as "17" or "1.8", where it is stated
    encoding: str


def run_build(tool: str, project: Path, jdk: Path, offline: bool, budget: float | None) -> tuple[Module, ...]:
    """Compiles the project, and leaves a file called LISTING, with the classpath, in each module."""
    name = PROGRAMS[tool]
    wrapper, installed = shutil.which(project / f"{name}w"), shutil.which(name)
    program = installed if offline else wrapper or installed  # a wrapper downloads its tool
    if program is None:
        raise Unavailable(f"{name} was not found. Install {tool.capitalize()} to have it give the classpath.")
    # jstc's own variables may hold a server's key.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("JSTC_")}
    environment = {"MAVEN_OPTS": _QUICK_START, **inherited, "JAVA_HOME": str(jdk)}
    seconds = budget or _MOST_SECONDS
    command = [os.path.abspath(program), *_ARGUMENTS[tool], *["--offline"] * offline]
    done = run_unconfined(command, project, environment, seconds)
    if done.ended == "timeout":
        raise NothingToTest(f"The build did not finish in {seconds:g} seconds. Allow more with --budget.")
    if done.ended != "exited":
        raise JstcError(f"The build passed the limit on {done.ended}. Give the project's jars with --classpath.")
    said = re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr)
    if done.code != 0:
        # Plugins' settings may hold passwords.
        said = re.sub(r".*\[DEBUG\].*", "", _GRADLE_SETTINGS.sub("", _MAVEN_PLUGIN.sub("", said)))
        lines = said.replace(f"{project}/", "").splitlines()
        if missing := next(filter(_NOT_FETCHED.search, lines), None):
            advice = "Run once without --offline." if offline else "Check the network."
            raise Unavailable(f"{tool.capitalize()} lacks a download. {advice}\n{missing.strip()[:400]}")
        raise Failed("The project does not build:\n" + "\n".join([*filter(str.strip, lines)][:_SHOWN_LINES]))
    compilers = [json.loads(line) for line in _GRADLE_SETTINGS.findall(said)]
    for plugin, settings in _MAVEN_PLUGIN.findall(said):
        if ":maven-compiler-plugin:" in plugin:
            compilers.append(dict(_MAVEN_SETTING.findall(settings)))
    return tuple(_module(settings, project) for settings in compilers)


def _module(settings: dict[str, str], project: Path) -> Module:
    folder = f"{os.path.relpath(settings.get('basedir', project), project)}/".removeprefix("./")
    argument = _RELEASE_ARGUMENT.search(settings.get("compilerArgs", ""))
    release = argument[1] if argument else settings.get("release") or settings.get("source", "")
    return Module(folder, release, settings.get("encoding", ""))
