"""Runs cases in the warm Node worker (harness/worker.cjs)."""

import tempfile
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import never
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.instrumenting import COMPILED_LIST, instrument_project
from jstc_tui.languages.rehearsal import Stage, Vocabulary
from jstc_tui.languages.worker import WorkerClient, raws
from jstc_tui.sandbox import Worker

SAMPLES = {
    "undefined": raws("undefined", "undefined"),
    "number": raws("number", "NaN", "Infinity"),
    "bigint": raws("bigint", "10n"),
    "error": raws("error", "new Error('boom')", "new TypeError('wrong type')"),
    "date": raws("date", "new Date('2020-01-15T10:30:00Z')", "new Date(0)"),
    "regexp": raws("regexp", "/a/", "/\\.txt$/", "/^\\d+$/g", "/./"),
    "buffer": raws("buffer", "Buffer.from('hello')", "new Uint8Array([1, 2, 3])", "new Uint8Array([1, 2]).buffer"),
    "promise": raws("promise", "Promise.resolve(1)", "new Promise(() => {})"),
    "map": raws("map", "new Map([['a', 1]])", "new Map()"),
    "set": raws("set", "new Set(['a', 'b'])", "new Set()"),
    "function": raws(
        "function",
        "(a, b) => a + b",
        "(n) => n > 1",
        "function* () { return yield Promise.resolve(1); }",
        "class Sample {}",
    ),
    "object": raws("object", "Object.create(null)", "Symbol.iterator", "new String('text')", "new Number(1)"),
    "(variables)": (),
}


class JsRunner(WorkerClient):
    samples = SAMPLES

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
