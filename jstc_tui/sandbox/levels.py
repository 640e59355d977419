"""Picks the strongest confinement that works here. A level is a prefix to the command, or rules for the warden."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.store import DiskError
from jstc_tui.sandbox import bubblewrap, seatbelt
from jstc_tui.sandbox.checkout.walking import entries_in
from jstc_tui.sandbox.jail import Jail
from jstc_tui.sandbox.process import Finished, Launch, Worker, run_to_end
from jstc_tui.sandbox.scratch import check_room, scratch_folder
from jstc_tui.sandbox.view import View

Level = Literal["bubblewrap", "landlock", "sandbox-exec", "none"]
Command = Sequence[str | Path]

_PROBE_SECONDS = 30


@dataclass(frozen=True)
class Sandbox:
    level: Level

    @classmethod
    def detect(cls, allow_none: bool = False) -> "Sandbox":
        """Tries each level for real: an installed bubblewrap often cannot make namespaces."""
        if sys.platform == "win32":
            raise JstcError("jstc does not run on Windows itself. Run it inside WSL 2: `wsl --install`.")
        problems = []
        levels: tuple[Level, ...] = ("sandbox-exec",) if sys.platform == "darwin" else ("bubblewrap", "landlock")
        for sandbox in map(cls, levels):
            problem = sandbox._probe()
            if problem is None:
                return sandbox
            problems.append(f"{sandbox.level}: {problem}")
        if allow_none:
            return cls("none")
        install = "Install bubblewrap with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`"
        remedy = install if sys.platform == "linux" else "Run jstc in a Linux virtual machine"
        raise JstcError(
            f"No sandbox works on this machine ({'; '.join(problems)}). {remedy}, or pass --no-sandbox to run "
            "the project's code and the model's with full access to your files."
        )

    @property
    def has_loopback(self) -> bool:
        return self.level in ("bubblewrap", "none")

    def run(
        self, command: Command, jail: Jail, timeout: float, cancelled: Callable[[], bool] | None = None
    ) -> Finished:
        """Raises Cancelled once `cancelled()`. No process outlives the call."""
        finished = run_to_end(self._launch(command, jail), timeout, cancelled)
        check_room(jail.scratch)
        return finished

    def start(self, command: Command, jail: Jail) -> Worker:
        return Worker(self._launch(command, jail))

    def _probe(self) -> str | None:
        program = {"bubblewrap": bubblewrap.PROGRAM, "sandbox-exec": seatbelt.PROGRAM}.get(self.level)
        if program and not shutil.which(program):
            return "not installed"
        if self.level == "landlock" and sys.platform != "linux":
            return "needs Linux"
        with scratch_folder() as folder:
            finished = self.run(["/bin/sh", "-c", ":"], Jail(folder, folder / "scratch"), _PROBE_SECONDS)
        return None if finished.code == 0 else finished.stderr.strip().rpartition("\n")[2] or finished.ended

    def _launch(self, command: Command, jail: Jail) -> Launch:
        found = shutil.which(command[0])
        if found is None:
            raise JstcError(f"Cannot run {command[0]}: it is not installed, or not on PATH.")
        program = Path(found).absolute()
        try:
            jail.make_scratch()
        except OSError as error:
            raise DiskError(f"Cannot make the scratch folder {jail.scratch}: {error.strerror}.") from error
        check_room(jail.scratch)
        confine = {"bubblewrap": bubblewrap.confine, "sandbox-exec": seatbelt.confine}.get(self.level)
        # The view is made anew for each command, since any file may have come to be ignored.
        prefix = confine(View(jail, program)) if confine else []
        rules = _landlock(View(jail, program)) if self.level == "landlock" else []
        words = [*prefix, *map(str, (program, *command[1:]))]
        return Launch(words, jail.environment(program), jail, (self.level, *rules))


def _landlock(view: View) -> list[str]:
    rules = [f"read:{path}" for path in ("/proc", "/dev/urandom", "/dev/random", "/dev/zero")]
    rules += [f"write:{path}" for path in (view.scratch, os.devnull)]
    # Landlock only grants. To hide a file, grant everything around it.
    above_hidden = {parent for path in view.hidden for parent in path.parents}
    pending = sorted(view.readable)
    while pending:
        path = pending.pop()
        if path in view.hidden:
            continue
        if path in above_hidden:
            rules.append(f"list:{path}")
            pending += [Path(child) for child in entries_in(path) if not child.is_symlink()]
        else:
            rules.append(f"read:{path}")
    return rules
