"""Runs cases in the fork server (harness/worker.py)."""

import json
import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain.case import Case, Raw
from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.outcome import Goal, Goals, Outcome
from jstc_tui.languages.connection import Connection, Line
from jstc_tui.languages.python.abilities import Samples, abilities
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.rehearsal import Stage, Vocabulary
from jstc_tui.languages.worker import WorkerClient
from jstc_tui.sandbox import Worker

# The last two are more than a day apart, so they never agree on the date.
ZONES = ("UTC", "<+14>-14", "<-12>+12")
_INSTRUMENT_SECONDS = 600
# A set has few orders, so two other hash seeds often agree with the first by chance.
_HASH_SEEDS = 12
_MAKES_A_SET = re.compile(r"\b(frozen)?set\(|(?<![\w{\"'])\{[^:{}]*(,|\bfor )[^:{}]*\}|\.(keys|items)\(\) *[-&|^]")


class PyRunner(WorkerClient):
    """`own_samples` gives the values that the project defines, such as the members of its enums."""

    def __init__(self, host: Host, own_samples: Callable[[], Samples]) -> None:
        super().__init__()
        self._host, self._own_samples = host, own_samples
        self.instrumented = Path()  # the manifest, once prepared
        self._with_sets: set[int] = set()  # the goals of entering functions that use one
        self._with_own_copies = False

    def prepare(self, index: Index, stop: Stop = never) -> None:
        self.close()
        jail = self._host.jail()
        folder = Path(tempfile.mkdtemp(dir=jail.scratch))
        (folder / "files.json").write_text(json.dumps([file.path for file in index.files]))
        finished = self._host.sandbox.run(self._host.command("instrument", folder), jail, _INSTRUMENT_SECONDS, stop)
        if finished.code:
            raise JstcError(f"Cannot instrument the sources: {finished.stderr.strip()[-300:] or finished.ended}")
        self.goals = Goals(Goal(id, *row) for id, row in enumerate(json.loads((folder / "goals.json").read_bytes())))
        self.instrumented = self._host.manifest_of(index.files, folder / "code")
        self.vocabulary = Vocabulary(self._host.project, index)
        users = (one for one in index.functions if _MAKES_A_SET.search("\n".join((one.source, *one.needs))))
        inside = (goal for one in users for goal in self.goals.within(one.file, one.line, one.end_line))
        self._with_sets = {goal.id for goal in inside if goal.kind == "function"}
        self.abilities = abilities(self._host.interpreter.version, self._own_samples(), index)

    def observe(self, case: Case, variation: int = 0, fresh: bool = True, stays: bool = False) -> Outcome:
        """A `fresh` run gets a new child. A process fixes its hash seed, so each variation has its own."""
        if not variation:
            return super().observe(case) if fresh else self.glance([case])[0]
        outcome = self._rehearse(case, variation)
        is_given_a_set = any(isinstance(value, Raw) and value.type == "set" for value in case.values())
        is_explained = "clock" in outcome.uses or any(one.act == "asks for" for one in outcome.contacts)
        if (outcome.broken and not is_explained) or is_given_a_set or not self._with_sets.isdisjoint(outcome.covered):
            return replace(outcome, variations=_HASH_SEEDS)
        return outcome

    def objection_to_own_copies(self, case: Case) -> str:
        """What a fixture has patched is as it was in a test's own copies of the modules, and may be unsafe there."""
        self._with_own_copies = True
        try:
            outcomes = (self.observe(case, variation) for variation in range(len(ZONES)))
            return next((one.error or "a check fails" for one in outcomes if one.status != "ok"), "")
        finally:
            self._with_own_copies = False

    def _lane(self, case: Case) -> int:
        """What a fixture sets up may last in its worker, and must not shield a case that asks for none."""
        return int(any(case.fixtures("project_fixture")))

    def _observation(self, connection: Connection, case: Case, variation: int, fresh: bool) -> Line:
        return super()._observation(connection, case, variation, self._with_own_copies)

    def _start(self, stage: Stage | None) -> tuple[Worker, Path]:
        variation = stage.variation if stage else 0
        zone = ZONES[variation % len(ZONES)]
        env = {"JSTC_MANIFEST": str(self.instrumented), "TZ": zone, "PYTHONHASHSEED": str(variation)}
        jail = self._host.jail(self.instrumented.parent, env=env)
        jail = stage.set_up(jail, self.vocabulary) if stage else jail
        return self._host.sandbox.start(self._host.command("worker", variation), jail), jail.scratch
