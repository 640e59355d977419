"""Runs cases in the warm Node worker (harness/worker.cjs)."""

import tempfile
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import never
from jstc_tui.languages.javascript.abilities import ABILITIES
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.instrumenting import COMPILED_LIST, instrument_project
from jstc_tui.languages.rehearsal import Stage, Vocabulary
from jstc_tui.languages.worker import WorkerClient
from jstc_tui.sandbox import Worker


class JsRunner(WorkerClient):
    abilities = ABILITIES

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self.instrumented = Path()  # the manifest, once prepared

    def prepare(self, index: Index, stop: Stop = never) -> None:
        self.close()
        folder = Path(tempfile.mkdtemp(dir=self._host.scratch))
        self.goals = instrument_project(self._host, index, folder, stop)
        self.instrumented = folder / "manifest.json"
        self.vocabulary = Vocabulary(self._host.project, index)

    def _start(self, stage: Stage | None) -> tuple[Worker, Path]:
        env = {"JSTC_MANIFEST": str(self.instrumented)}
        if (compiled := self.instrumented.with_name(COMPILED_LIST)).exists():
            env["JSTC_COMPILED"] = str(compiled)
        jail = self._host.jail(self.instrumented.parent, env=env)
        jail = stage.set_up(jail, self.vocabulary) if stage else jail
        worker = self._host.sandbox.start([str(self._host.node), "--no-warnings", str(HARNESS / "worker.cjs")], jail)
        return worker, jail.scratch
