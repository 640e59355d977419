"""Starts the project's runner in the sandbox with the project's own settings, on the files that a plan names."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.own_runner import (
    MochaSettings,
    installed,
    own_node_options,
    own_variables,
    own_words,
    program,
    test_script,
)
from jstc_tui.sandbox import Jail

# Flags of a script that say how to run and report, or which tests to leave out. All the others are kept.
_SWITCHES = re.compile(
    r"run|watch|dev|-[bipo]|--(watch\w*|bail|parallel|coverage\S*|collectCoverage|inspect\S*|check-leaks|ci|json|ui"
    r"|runInBand|onlyChanged|detectOpenHandles|forceExit|silent|verbose|run|typecheck\S*|(no-)?cache|watchman)(=.*)?"
)
_WITH_VALUES = re.compile(
    r"--(maxWorkers|max-workers|shard|pool|outputFile\S*?|testNamePattern|grep|fgrep|reporters?|testTimeout|retry)(=.*)?"
)
_SHORT_WITH_VALUES = {"jest": ("-t", "-w"), "vitest": ("-t",), "mocha": ("-g", "-f", "-R")}
_VITEST_API = """
import * as vitest from 'vitest';
const { TestRunner: runner } = vitest;
const suite = runner?.getSuiteHooks
  ? { getHooks: runner.getSuiteHooks, getFn: runner.getTestFn, setFn: runner.setTestFn }
  : await import(/* @vite-ignore */ ['vitest', 'suite'].join('/'));
const [api, jstc] = [{ ...suite, vi: vitest.vi }, process[Symbol.for('jstc.vitest')]];
"""
_VITEST_SERVER = """
const importer = (file) => import(/* @vite-ignore */ file);
vitest.test('hosts jstc', (context) => jstc.serve(api, context, importer), 0);
"""
_JEST_SERVER = """
const declare = global.test || require('@jest/globals').test;
declare('hosts jstc', () => process[Symbol.for('jstc.serve')](), 2 ** 31 - 1);
"""
_SERVERS = {  # the one file of tests in a run that hosts a worker
    "jest": ("jstc.test.cjs", _JEST_SERVER),
    "vitest": ("jstc.test.mjs", _VITEST_API + _VITEST_SERVER),
    "mocha": ("jstc.test.cjs", ""),
}
_VITEST_MUTANTS = _VITEST_API + "vitest.beforeEach((context) => jstc.tryMutants(api, context));"


@dataclass(frozen=True)
class Plan:
    """What one run is for. harness/runners/plan.cjs reads it."""

    files: Mapping[Path, Path] = field(default_factory=dict)  # to run, each with the path that it stands for
    own: bool = False  # the files that the project's settings choose run too
    skip: Sequence[Path] = ()  # but not these
    timeout: int = 0  # milliseconds for one test, in place of the project's own
    serves: str = ""  # the script of the harness to host
    project: int | None = None  # the number of the runner's project that hosts it
    sources: Sequence[Path] | None = None  # it only says which project each belongs to, in `answer`
    mutants: Sequence[int] | None = None  # to try each test against


@dataclass(frozen=True)
class Launcher:
    host: Host  # of the package
    runner: str
    compiles: bool = False  # the project has TypeScript or JSX

    @cached_property
    def mocha(self) -> MochaSettings:
        return MochaSettings.of(self.host.project)

    def launch(self, jail: Jail, plan: Plan, preloads: Sequence[str] = ()) -> tuple[list[str], Jail]:
        """The command, and the jail with its variables. `preloads` are scripts of the harness."""
        folder, script = jail.scratch.resolve() / "plan", test_script(self.host.project)
        folder.mkdir()
        is_bare = self.runner == "mocha" and not plan.own and not self.mocha.apply
        script = "mocha --no-config --no-package" if is_bare else script
        if modules := installed(self.host.project, self.runner):
            (folder / "node_modules").symlink_to(modules.parent)
        if plan.serves or plan.sources:
            name, text = _SERVERS[self.runner]
            (folder / name).write_text(text)
            plan = replace(plan, files={folder / name: self.host.project / name})
        (folder / "set-up.mjs").write_text(_VITEST_MUTANTS)
        written = asdict(plan) | {
            "runner": self.runner,
            "files": {str(file): home for file, home in plan.files.items()},
            "answer": answer_file(jail),
            "setUp": folder / "set-up.mjs",
        }
        (folder / "plan.json").write_text(json.dumps(written, default=str))
        env = own_variables(script, self.runner)
        planned = ["runners/preload.cjs"] if self.runner != "node" or plan.mutants else []
        options = [f"--require {json.dumps(str(HARNESS / one), ensure_ascii=False)}" for one in (*preloads, *planned)]
        options += filter(None, [env.get("NODE_OPTIONS")])
        if self._needs_tsx:
            options.append(f"--import {(self.host.tools / 'node_modules/tsx/dist/loader.mjs').as_uri()}")
        ours = {"NODE_OPTIONS": " ".join(options), "JSTC_PLAN": str(folder / "plan.json"), "TSX_DISABLE_CACHE": "1"}
        return self._command(script, plan, jail.scratch.resolve()), replace(jail, env={**env, **jail.env, **ours})

    @property
    def _needs_tsx(self) -> bool:
        """Jest and Vitest bring compilers of their own."""
        if self.runner == "mocha":
            return self.compiles and not self.mocha.loads_typescript
        return self.compiles and self.runner == "node"

    def _command(self, script: str, plan: Plan, scratch: Path) -> list[str]:
        files = [] if plan.own else list(map(str, plan.files))
        if self.runner == "node":
            return [str(self.host.node), str(HARNESS / "in-order.cjs"), *files]
        node, path = program(self.host, self.runner, in_one_process=False)
        start, words = [node, *own_node_options(script, self.runner)], self._kept(own_words(script, self.runner))
        if self.runner == "jest":
            ours = "--runInBand --ci --forceExit --coverage=false --watchman=false --bail=0 --reporters=default"
            words += [*ours.split(), f"--cacheDirectory={scratch / 'cache'}", *["--silent"] * bool(plan.serves)]
            timeout = [f"--testTimeout={plan.timeout}"] if plan.timeout else []
            return [*start, "--experimental-vm-modules", path, *words, *timeout]
        if self.runner == "vitest":
            ours = "--no-file-parallelism --no-cache --coverage.enabled=false --reporter=dot"
            # Newer Vite reads no file outside the project, but leaves those in a node_modules to Node.
            (packages := scratch / "reporter/node_modules").mkdir(parents=True)
            reporter = shutil.copy(HARNESS / "runners/vitest-files.mjs", packages)
            return [*start, path, "run", *words, *ours.split(), f"--reporter={reporter}"]
        ours = "--exit --no-parallel --watch=false --no-bail --no-check-leaks --retries 0 --reporter dot"
        timeout = ["--timeout", str(plan.timeout)] if plan.timeout else []
        return [*start, path, *files, *words, *ours.split(), *timeout]

    def _kept(self, words: Sequence[str]) -> list[str]:
        kept, rest = [], iter(words)
        for word in rest:
            if _WITH_VALUES.fullmatch(word) or word in _SHORT_WITH_VALUES[self.runner]:
                if "=" not in word:
                    next(rest, None)
            elif not _SWITCHES.fullmatch(word) and word != "-w":
                kept.append(word)
        return kept


def answer_file(jail: Jail) -> Path:
    return jail.scratch.resolve() / "answer.json"
