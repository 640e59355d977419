"""Runs cases in the warm Node worker (harness/worker.cjs), bare or inside the project's runner."""

import json
import re
import tempfile
from pathlib import Path

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import never
from jstc_tui.languages.javascript.abilities import ABILITIES
from jstc_tui.languages.javascript.dialects import COMPILED_LANGUAGES
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.hosting import Hosting, NotHosted
from jstc_tui.languages.javascript.instrumenting import compile_project, instrument_project
from jstc_tui.languages.rehearsal import Stage, Vocabulary
from jstc_tui.languages.worker import WorkerClient
from jstc_tui.sandbox import Jail, Worker

_PACKAGE_IN_STACK = re.compile(r"/node_modules/((?:@[^/]+/)?[^/.][^/]*)/")


class JsRunner(WorkerClient):
    abilities = ABILITIES

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._hosting: Hosting | None = None
        self._compiled: dict[str, str] | None = None  # the variables that the bare worker needs for TypeScript
        self._kept: set[str] = set()  # sources that load only once
        self.instrumented = Path()  # the manifest, once prepared

    def prepare(self, index: Index, stop: Stop = never) -> None:
        self.close()
        folder = Path(tempfile.mkdtemp(dir=self._host.scratch))
        self.goals = instrument_project(self._host, index, folder, stop)
        self.instrumented = folder / "manifest.json"
        self.vocabulary = Vocabulary(self._host.project, index)
        self._index, self._compiled, self._kept = index, None, set()
        compiles = any(file.language in COMPILED_LANGUAGES for file in index.files)
        self._hosting = Hosting.of(self._host, index.paths, compiles, never)
        if not self._hosting:
            self._compiled = compile_project(self._host, index, folder, stop)

    def _lane(self, case: Case) -> int:
        return max(map(self._hosting.project_of, case.modules), default=0) if self._hosting else 0

    def _start(self, stage: Stage | None) -> tuple[Worker, Path]:
        return self._start_in(0, stage)

    def _start_in(self, lane: int, stage: Stage | None) -> tuple[Worker, Path]:
        while self._hosting:
            jail = self._jail(self._hosting.host, stage, {})
            try:
                worker, inputs = self._hosting.start("worker.cjs", jail, lane)
            except NotHosted as failure:
                if not stage:  # discovery has said why
                    self._hosting = None
                elif not stage.spare(failure.contacts, str(failure)):
                    break
            else:
                self._note(inputs)
                has_cache = self._hosting.cache == jail.scratch / "cache"
                return worker, jail.scratch / "tmp" if has_cache else jail.scratch
        if self._compiled is None:
            self._compiled = compile_project(self._host, self._index, self.instrumented.parent, never)
        jail = self._jail(self._host, stage, self._compiled)
        worker = self._host.sandbox.start([str(self._host.node), "--no-warnings", str(HARNESS / "worker.cjs")], jail)
        return worker, jail.scratch

    def _jail(self, host: Host, stage: Stage | None, env: dict[str, str]) -> Jail:
        jail = host.jail(self.instrumented.parent, env={"JSTC_MANIFEST": str(self.instrumented), **env})
        return stage.set_up(jail, self.vocabulary) if stage else jail

    def _can_mend(self, reason: str) -> bool:
        """A module failed to load again. It will stay loaded, as will all that use the library which objected."""
        files, root = self._index.by_path, self._host.project.resolve()
        file, _, stack = reason.partition("\n")
        libraries = set(_PACKAGE_IN_STACK.findall(stack))
        kept = {path for path, one in files.items() if str(root / path) == file or libraries & {*one.libraries}}
        while more := {other for path in kept for other in files[path].imports if other in files} - kept:
            kept |= more
        if kept <= self._kept:
            return False
        self._kept |= kept
        manifest = json.loads(self.instrumented.read_bytes())
        self.instrumented.write_text(json.dumps(manifest | {"kept": sorted(str(root / path) for path in self._kept)}))
        self.close()
        return True
