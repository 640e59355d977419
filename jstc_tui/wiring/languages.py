"""Opens the adapters for the languages that a project has."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import Language
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import Cache
from jstc_tui.home import Home


def open_language(
    project: Path,
    settings: Settings,
    home: Home,
    store: Cache,
    scratch: Path,
    announce: Callable[[str], None],
    original: Path | None = None,
) -> Language:
    """A missing runtime costs only its own language. A copy has the interpreter and the jars of its `original`."""
    from jstc_tui.languages.detection import languages_of
    from jstc_tui.languages.mixed import Mixed, unavailable
    from jstc_tui.sandbox import Sandbox

    sandbox, out = Sandbox.detect(allow_none=settings.no_sandbox), Path(settings.out) if settings.out else None

    def javascript(folder: Path) -> Language:
        from jstc_tui.languages.javascript import JavaScript
        from jstc_tui.languages.javascript.host import Host
        from jstc_tui.languages.javascript.tools import find_node, node_tools

        node, tools = find_node(), node_tools(home.tools, settings.offline, announce)
        return JavaScript(Host(project, node, tools, sandbox, store, folder, given=settings.env), out, settings.runner)

    def python(folder: Path) -> Language:
        from jstc_tui.languages.python import Python
        from jstc_tui.languages.python.environments import find_python
        from jstc_tui.languages.python.host import Host

        interpreter = find_python(original or project, settings.python)
        return Python(Host(project, interpreter, sandbox, store, folder, out), settings.env)

    def java(folder: Path) -> Language:
        from jstc_tui.languages.java import Java
        from jstc_tui.languages.java.build import BuildFinder
        from jstc_tui.languages.java.host import Host
        from jstc_tui.languages.java.tools import find_jdk, java_tools

        build = BuildFinder(original or project, store, home.cache / "java").resolve(settings, find_jdk(), announce)
        return Java(Host(project, java_tools(home.tools, settings.offline, announce), build, sandbox, folder), out)

    adapters = {"javascript": javascript, "python": python, "java": java}
    opened: dict[str, Language] = {}
    problems: dict[str, JstcError] = {}
    for name in [name for name in languages_of(project) if name in adapters] or ["javascript"]:
        (scratch / name).mkdir()
        try:
            opened[name] = adapters[name](scratch / name)
        except JstcError as error:
            problems[name] = error
    if not opened:
        raise next(iter(problems.values()))
    if len(opened) == 1 and not problems:
        return opened.popitem()[1]
    return Mixed(opened, [unavailable(name, error) for name, error in problems.items()])


def build_to_allow(project: Path, settings: Settings) -> str:
    """The build tool that a session would have to run and may not, if there is one."""
    project, home = project.resolve(), Home.locate()
    # This runs before the first paint, so only a project with a build file is walked.
    has_build = any(project.glob("pom.xml")) or any(project.glob("*.gradle*"))
    if settings.allow_build or settings.classpath is not None or not has_build:
        return ""
    from jstc_tui.languages.detection import languages_of

    if "java" not in languages_of(project):
        return ""
    from jstc_tui.languages.java.build import BuildFinder
    from jstc_tui.store.cache import DiskCache

    with closing(DiskCache(home.cache / "results")) as store:
        finder = BuildFinder(project, store, home.cache / "java")
        return "" if finder.known(None) else finder.tool.capitalize()
