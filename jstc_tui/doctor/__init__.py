"""Checks what a run needs, by trying it. Nothing is downloaded, and the project is left as it is.

Each module has the checks of one subject, and each check gives a `Finding`: what is so, and how to mend it.
"""

from collections.abc import Iterator
from pathlib import Path

from jstc_tui.doctor import java, javascript, machine, models, python, runners
from jstc_tui.doctor.finding import Finding
from jstc_tui.domain.settings import Settings
from jstc_tui.home import Home
from jstc_tui.languages.detection import has_sources, languages_of

__all__ = ["Finding", "examine"]

_LANGUAGES = {"javascript": javascript.examine, "python": python.examine, "java": java.examine}


def examine(project: Path | None, settings: Settings, home: Home) -> Iterator[Finding]:
    """Without a project every language is checked, and what one of them lacks is only a warning."""
    yield machine.home_folder(home)
    yield (confinement := machine.sandbox(settings))
    yield models.writer(settings, home)
    yield models.embedder(settings, home)
    yield machine.memory(models.size(settings, home), settings.jobs)
    if project and not has_sources(project):
        yield Finding("sources", "problem", f"{project} holds none", "Give the folder with the project's code.")
    can_run = confinement.state != "problem"
    for language in languages_of(project) if project else _LANGUAGES:
        for finding in _LANGUAGES[language](project, settings, home):
            yield finding if project else finding.softened()
            can_run &= finding.allows_a_run
    if project and can_run and has_sources(project):  # or it would only name a cause once more
        yield from runners.examine(project, settings, home)
