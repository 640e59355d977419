"""Starts the harness's workers inside the project's own runner, where that has settings which may matter."""

import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.safety import Contact
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.launching import Launcher, Plan, answer_file
from jstc_tui.languages.javascript.own_runner import (
    installed,
    last_words,
    own_runner,
    package_folder,
    settings_of,
    test_script,
)
from jstc_tui.sandbox import Jail, Worker, WorkerLost

_START_SECONDS = 120


class NotHosted(Exception):
    """The runner ended before its first test, with that cause."""

    def __init__(self, cause: str, contacts: Sequence[Contact] = ()) -> None:
        super().__init__(cause)
        self.contacts = contacts


@dataclass(frozen=True)
class _Greeting:
    ready: bool = False
    contacts: tuple[tuple[str, str, str, str | None, str], ...] = ()  # of the sources that set-up files loaded


class Hosting:
    def __init__(self, root: Path, launcher: Launcher, sources: Sequence[str], stop: Stop) -> None:
        self._root, self._launcher, self._sources, self._stop = root, launcher, sources, stop
        self.host, self.runner = launcher.host, launcher.runner
        self.cache: Path | None = None  # where the first worker keeps what it compiles, for the others to copy

    @classmethod
    def of(cls, host: Host, sources: Sequence[str], compiles: bool, stop: Stop) -> "Hosting | None":
        """None where the bare worker sees all that a test would."""
        package = package_folder(host.project, sources)
        runner = host.runner or own_runner(package)
        if runner not in ("jest", "vitest", "mocha") or not installed(package, runner):
            return None
        launcher = Launcher(replace(host, project=package), runner, compiles)
        if runner == "mocha" and not launcher.mocha.set_up:
            return None
        return cls(host.project.resolve(), launcher, sources, stop)

    def project_of(self, source: str) -> int:
        """The number of the runner's project that would run its tests."""
        return self._projects.get(source, 0)

    def start(self, script: str, jail: Jail, project: int) -> tuple[Worker, list[Contact]]:
        """`jail` is one of `self.host`. Also gives what the sources that set-up files loaded have touched."""
        if self.cache and self.cache.is_dir():
            with suppress(OSError):  # its worker may still be writing to it
                shutil.copytree(self.cache, jail.scratch / "cache", symlinks=True)
        worker = self.host.sandbox.start(*self._launcher.launch(jail, Plan(serves=script, project=project)))
        greeting = _Greeting()
        try:
            while not greeting.ready:
                greeting = msgspec.json.decode(worker.receive(_START_SECONDS, self._stop), type=_Greeting)
        except WorkerLost as lost:
            cause = last_words(lost.output_tail) if lost.ended == "exited" else f"it reached the {lost.ended} limit"
            raise NotHosted(cause, _inputs(greeting)) from None
        if self.cache is None:
            self.cache = jail.scratch / "cache"
        return worker, _inputs(greeting)

    @cached_property
    def _projects(self) -> dict[str, int]:
        package = self.host.project
        said = f"{test_script(package)} {settings_of(package, self.runner)}"
        has_several = re.search(r"\b(projects|workspace)\b", said) or any(package.glob("vitest.[wp]*"))
        if self.runner == "mocha" or not has_several:
            return {}
        jail = self.host.jail()
        plan = Plan(sources=[self._root / source for source in self._sources])
        self.host.sandbox.run(*self._launcher.launch(jail, plan), _START_SECONDS, self._stop)
        with suppress(OSError, ValueError):  # starting a worker will then fail too, and say why
            return dict(zip(self._sources, json.loads(answer_file(jail).read_bytes()), strict=True))
        return {}


def _inputs(greeting: _Greeting) -> list[Contact]:
    """What the set-up changes is the team's own doing, whichever tests follow it."""
    return [Contact(*one) for one in greeting.contacts if one[0] in ("reads", "probes", "asks for")]  # type: ignore[arg-type]
