"""Kills `jstc run` with SIGKILL at random moments, resumes it, and looks for anything lost or left behind.

Each run starts from a session that holds a verdict, an accepted test, a rejected test and saved files. Half of the
kills come at a random time, and half right after a random event, so that short steps get their share.
"""

import json
import os
import random
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.generating import JSTC
from jstc_tui import wiring
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.home import Home
from jstc_tui.languages.javascript.tools import find_node
from jstc_tui.sandbox import Jail, Sandbox
from jstc_tui.session.state import State

SHOP = Path(__file__).parents[1] / "examples" / "shop"
PATIENCE = 120  # seconds
# The first example is wrong, which gives a suspect to judge.
TAX = """\
/**
 * @example
 * withTax(100); // => 120
 */
exports.withTax = (cents) => cents * 2;

/**
 * @example
 * isTaxed('tea'); // => true
 * @example
 * isTaxed('book'); // => false
 */
exports.isTaxed = (product) => product !== 'book';
"""

Event = dict[str, Any]


@dataclass(frozen=True)
class Moment:
    """So many seconds after so many events have been printed."""

    events: int = 0
    seconds: float = 0.0


class Rig:
    """A project, a JSTC_HOME and a TMPDIR in `folder`, which every run finds as they were at first."""

    def __init__(self, folder: Path, source: Path, model: str = "none", steps: int = 40) -> None:
        self._live, self._original, self._model, self._steps = folder / "live", folder / "original", model, steps
        self.project, self.temporary, self.home = self._live / "project", self._live / "tmp", Home(self._live / "home")
        self.saved = self.project / "test" / "jstc"
        shutil.copytree(source, self.project, ignore=shutil.ignore_patterns("test"))
        (self.project / "tax.js").write_text(TAX)
        self.temporary.mkdir()
        self.home.root.mkdir()
        self.home.tools.symlink_to(Home.locate().tools)
        self.home.models.symlink_to(Home.locate().models)
        self.environment = {**os.environ, "JSTC_HOME": str(self.home.root), "TMPDIR": str(self.temporary)}
        self._decisions = self._decide()
        shutil.copytree(self._live, self._original, symlinks=True)

    def reset(self) -> None:
        shutil.rmtree(self._live)
        shutil.copytree(self._original, self._live, symlinks=True)

    def run(self, kill: Moment | None = None) -> list[Event] | None:
        """What it printed. None if it ended before the kill."""
        self.reset()
        log = self._live / "events"
        with (
            log.open("wb") as sink,
            subprocess.Popen(
                self._command(self._steps), stdout=sink, stderr=subprocess.DEVNULL, env=self.environment
            ) as process,
        ):
            if kill:
                while process.poll() is None and log.read_bytes().count(b"\n") < kill.events:
                    time.sleep(0.002)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(kill.seconds)
                process.kill()
        if process.returncode > 0:
            raise JstcError(f"`jstc run` failed by itself, with status {process.returncode}.")
        events = [json.loads(line) for line in log.read_bytes().split(b"\n")[:-1]]
        return None if kill and process.returncode == 0 else events

    def harm(self, printed: list[Event]) -> Iterator[str]:
        """After a run has been cut short. It resumes the run."""
        yield from (f"{process} lives on" for process in self.survivors())
        endings = ("});\n", "};\n", "}\n")  # of tests, fixtures and the record
        files = (file for file in self.saved.iterdir() if file.is_file())
        yield from (f"{file.name} is half written" for file in files if not file.read_text().endswith(endings))
        resumed = subprocess.run(
            [*self._command(3), "--resume"], capture_output=True, text=True, env=self.environment, timeout=PATIENCE
        )
        if resumed.returncode:
            yield f"--resume failed: {resumed.stderr.strip()[-300:]}"
            return
        with closing(wiring.follow_session(json.loads(resumed.stdout.splitlines()[-1])["session"], self.home)) as end:
            yield from self._losses(printed, end.state)
        whole = {path.parent for path in self.home.sessions.glob("*/session.json")}
        litter = [*self.temporary.iterdir(), *self.saved.glob(".*"), *{*self.home.sessions.iterdir()} - whole]
        yield from (f"{path} is left" for path in litter)

    def survivors(self) -> list[psutil.Process]:
        """Confined processes work in the project, and the others have this rig's TMPDIR."""
        deadline = time.monotonic() + 10
        while True:
            found = [
                process
                for process in psutil.process_iter(["cwd", "environ"])
                if process.info["cwd"] == str(self.project)
                or (process.info["environ"] or {}).get("TMPDIR") == str(self.temporary)
            ]
            if not found or time.monotonic() > deadline:
                return found
            time.sleep(0.05)

    def _command(self, steps: int) -> list[str]:
        return [*JSTC, "run", str(self.project), "--json", "--model", self._model, "--steps", str(steps)]

    def _decide(self) -> dict[str, str]:
        settings = Settings(model="none", only=("tax.js",), without=("search",))
        with closing(wiring.open_session(self.project, settings, home=self.home)) as session:
            session.machine.run()
            session.authoring.judge(session.state.raised_suspects()[0].suspect.id, "bug")
            accepted, rejected, *_ = session.state.wanted_tests()
            session.authoring.accept_test(accepted.id)
            session.steering.reject_test(rejected.id)
            session.authoring.write()
            return decisions(session.state)

    def _losses(self, printed: list[Event], state: State) -> Iterator[str]:
        if not self._decisions.items() <= decisions(state).items():
            yield "a verdict is lost"
        for event in printed:
            if event["event"] == "kept" and event["test"]["id"] not in state.tests:
                yield f"the test {event['test']['title']!r} is lost"
            if event["event"] == "suspected" and event["suspect"]["id"] not in state.suspects:
                yield f"the suspect {event['suspect']['reason']!r} is lost"
        if state.unreliable:
            yield f"{len(state.unreliable)} kept tests failed, and were dropped"
        with work_folder() as scratch:
            command = [find_node(), "--test", "--test-reporter=tap", *self.saved.glob("*.test.js")]
            ran = Sandbox.detect().run(command, Jail(self.project, scratch), PATIENCE)
        if ran.code or re.findall(r"^# pass (\d+)", ran.stdout, re.MULTILINE) != [str(len(state.wanted_tests()))]:
            yield "the saved files do not hold exactly the kept tests, passing"


def decisions(state: State) -> dict[str, str]:
    verdicts = {id: found.suspect.verdict for id, found in state.suspects.items() if found.suspect.verdict != "open"}
    return verdicts | {
        id: entry.status for id, entry in state.tests.items() if entry.status in ("accepted", "rejected")
    }


def _last_step(printed: list[Event]) -> str:
    steps = [event["step"] for event in printed if event["event"] == "step_started"]
    return f"{steps[-1]['stage']} {steps[-1]['task']}".strip() if steps else "starting"


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", default="none")
    options = parser.parse_args()
    chance, sound = random.Random(options.seed), 0
    with work_folder() as folder:
        rig = Rig(folder, SHOP, options.model)
        started = time.monotonic()
        events, seconds = len(rig.run() or ()), time.monotonic() - started
        print_header("Kill", "During", "Tests kept by then", "Harm")
        for number in range(1, options.kills + 1):
            printed = None
            while printed is None:
                share = chance.random()
                printed = rig.run(Moment(seconds=share * seconds) if number % 2 else Moment(int(share * events)))
            harm = list(rig.harm(printed))
            sound += not harm
            kept = sum(event["event"] == "kept" for event in printed)
            print_row(number, _last_step(printed), kept, "; ".join(harm) or "none")
    print(f"\n{sound} of {options.kills} kills resumed with nothing lost or left behind.")
    return sound == options.kills


if __name__ == "__main__":
    exit_with(main)
