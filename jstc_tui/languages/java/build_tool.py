"""Runs Maven or Gradle. That is the project's own code, outside the sandbox."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.languages.java.tools import HARNESS
from jstc_tui.sandbox.process import run_unconfined

LISTING = "jstc.classpath"
_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
MAVEN_GOAL = f"{_DEPENDENCIES}:build-classpath"
PROGRAMS = {"maven": "mvn", "gradle": "gradle"}
# With these logs on, Maven itself says what it hands each plugin and javac, after parents, properties and profiles.
_LOGS = [
    f"-Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.{name}=debug"
    for name in ("internal.DefaultMavenPluginManager", "compiler")
]
_ARGUMENTS = {
    "maven": ("-B", "-q", "-V", "-T1", *_LOGS, "compile", MAVEN_GOAL, f"-Dmdep.outputFile={LISTING}"),
    "gradle": ("-q", "--no-daemon", "-I", str(HARNESS / "classpath.gradle"), "jstcClasspath"),
}
_MAVEN_PLUGIN = re.compile(r"^.*Configuring mojo (.*) -->\n((?s:.*?))(?:-- end configuration --|(?=^\[ERROR)|\Z)", re.M)
_MAVEN_COMMAND = re.compile(r"Command line options:\n.*?(-d .*)")
_MAVEN_HOME = re.compile(r"^Maven home: (.*)", re.M)
_MAVEN_BANNER = re.compile(r"^Apache Maven (?s:.*?)^OS name: .*", re.M)
_MAVEN_SETTING = re.compile(r"\([fs]\) (\w+) = (.*)")
_GRADLE_SETTINGS = re.compile(r"^jstc-compiler (.*)", re.M)
_RELEASE_ARGUMENT = re.compile(r"--release(?:=|, )(\d+)")
_PROCESSOR_PATH = re.compile(r"(?:-processorpath|--processor-(?:module-)?path) (.*?) ?(?= -\w|$)")
_PROCESSOR_OPTION = re.compile(r"(?<!\S)(?:-A\S+|-processor \S+)")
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
    jars: tuple[str, ...] = ()  # the names of those that its tests have
    processors: tuple[str, ...] | None = None  # their path, unless javac looks for them on the classpath
    options: tuple[str, ...] = ()  # for the processors


@dataclass(frozen=True)
class Answer:
    modules: tuple[Module, ...]
    maven_home: str


def run_build(tool: str, project: Path, jdk: Path, offline: bool) -> Answer:
    """Compiles the project, and leaves a file called LISTING, with the classpath, in each module."""
    said = _run(tool, _ARGUMENTS[tool], project, jdk, offline)
    compilers = [json.loads(line) for line in _GRADLE_SETTINGS.findall(said)]
    plugins = list(_MAVEN_PLUGIN.finditer(said))
    for plugin, end in zip(plugins, [*(one.start() for one in plugins[1:]), len(said)], strict=False):
        if ":maven-compiler-plugin:" in plugin[1]:
            command = _MAVEN_COMMAND.search(said, plugin.end(), end)
            compilers.append(dict(_MAVEN_SETTING.findall(plugin[2]), command=command[1] if command else ""))
    home = _MAVEN_HOME.search(said)
    return Answer(tuple(_module(settings, project) for settings in compilers), home[1].strip() if home else "")


def fetch_with_maven(coordinates: str, project: Path, jdk: Path) -> None:
    """Into Maven's own repository, through the user's mirrors."""
    _run("maven", ("-B", "-q", "-N", f"{_DEPENDENCIES}:get", f"-Dartifact={coordinates}"), project, jdk, False)


def listed(folder: Path) -> list[Path]:
    """What the build gave as a module's classpath."""
    text = os.fsdecode((folder / LISTING).read_bytes()) if (folder / LISTING).is_file() else ""
    return [Path(entry) for entry in text.strip().split(os.pathsep) if entry]


def _run(tool: str, arguments: Sequence[str], project: Path, jdk: Path, offline: bool) -> str:
    name = PROGRAMS[tool]
    wrapper, installed = shutil.which(project / f"{name}w"), shutil.which(name)
    program = installed if offline else wrapper or installed  # a wrapper downloads its tool
    if program is None:
        raise Unavailable(f"{name} was not found. Install {tool.capitalize()} to have it give the classpath.")
    # jstc's own variables may hold a server's key.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("JSTC_")}
    environment = {"MAVEN_OPTS": _QUICK_START, **inherited, "JAVA_HOME": str(jdk)}
    command = [os.path.abspath(program), *arguments, *["--offline"] * offline]
    done = run_unconfined(command, project, environment, _MOST_SECONDS)
    if done.ended == "timeout":
        raise JstcError(
            f"The build did not finish in {_MOST_SECONDS} seconds. Give the project's jars with --classpath."
        )
    if done.ended != "exited":
        raise JstcError(f"The build passed the limit on {done.ended}. Give the project's jars with --classpath.")
    said = re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr)
    if done.code != 0:
        # Plugins' settings may hold passwords.
        said = _GRADLE_SETTINGS.sub("", _MAVEN_PLUGIN.sub("", _MAVEN_BANNER.sub("", said)))
        # Those of the compiler may run over several lines.
        said = re.sub(r"(?m)^.*\[(DEBUG|INFO|WARNING)\].*(\n(?!\[).*)*", "", said)
        lines = said.replace(f"{project}/", "").splitlines()
        if missing := next(filter(_NOT_FETCHED.search, lines), None):
            advice = "Run once without --offline." if offline else "Check the network."
            raise Unavailable(f"{tool.capitalize()} lacks a download. {advice}\n{missing.strip()[:400]}")
        raise Failed("The project does not build:\n" + "\n".join([*filter(str.strip, lines)][:_SHOWN_LINES]))
    return said


def _module(settings: dict[str, str], project: Path) -> Module:
    folder = f"{os.path.relpath(settings.get('basedir', project), project)}/".removeprefix("./")
    argument = _RELEASE_ARGUMENT.search(settings.get("compilerArgs", ""))
    release = argument[1] if argument else settings.get("release") or settings.get("source", "")
    command = settings["command"]
    processors: tuple[str, ...] | None = None
    if not command or "-proc:none" in command:
        processors = ()
    elif path := _PROCESSOR_PATH.search(command):
        processors = tuple(filter(None, path[1].strip().split(os.pathsep)))
    options = tuple(word for option in _PROCESSOR_OPTION.findall(command) for word in option.split())
    jars = tuple(jar.name for jar in listed(project / folder))
    return Module(folder, release, settings.get("encoding", ""), jars, processors, options)
