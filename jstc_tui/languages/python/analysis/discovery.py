"""Imports modules in the sandbox (harness/reflect.py), and finds the variables without which they do not load."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.safety import ALL
from jstc_tui.languages.load_settings import LoadSettings
from jstc_tui.languages.python.host import Host

Found = dict[str, Any]

RUNNER = ""  # in the place of a file: what the project's pytest does before any test
_SECONDS = 300
_MOST_ROUNDS = 40  # code that stops at the first missing variable takes one for each
_MOST_GUESSES = 5  # that change nothing about a failure
_MISSING_FIELD = re.compile(r"^(\w+)\n\s+[Ff]ield required", re.MULTILINE)  # as Pydantic names a variable


class Discovery:
    def __init__(self, host: Host, names: Mapping[str, str], settings: LoadSettings, stop: Stop) -> None:
        self._host, self._names, self._settings, self._stop = host, names, settings, stop

    def found(self) -> dict[str, Found]:
        """By file. It also sets the host's `start_settings`."""
        start, supplied = self._host.start_settings, dict(self._settings.given)
        start.clear()
        found, guesses = self._load(self._names, supplied), Counter[str]()
        while len(start) < _MOST_ROUNDS and (more := self._more(found[RUNNER], start, guesses)):
            start |= more
            found = self._load(self._names, supplied)
        tried: set[str] = set()
        # One module stands for all that fail alike. Once they get further, others may turn out to lack more.
        while failing := {one["problem"]: path for path, one in found.items() if _may_lack(path, one, tried)}:
            tried.update(failing)
            useful, problems = self._needed_by({path: found[path] for path in failing.values()}, supplied)
            if useful.keys() - supplied.keys():
                found = self._load(self._names, supplied := supplied | useful)
            for one in found.values():
                if later := problems.get(failing.get(one.get("problem"), RUNNER)):
                    one.update(problem=later, unset=[])
        return found

    def applications(self, found: Mapping[str, Found], fixtures_in_use: Iterable[str]) -> Found:
        """What harness/applications.py finds in the modules that load. Nothing if it does not finish."""
        host, loading = self._host, {path: one for path, one in found.items() if "exports" in one}
        manifest = host.manifest(self._names, {path: (one["settings"], one["writes"]) for path, one in loading.items()})
        jail = host.jail(manifest.parent, env={"JSTC_MANIFEST": str(manifest)})
        report = jail.scratch / "report"
        finished = host.sandbox.run(host.command("applications", report, *fixtures_in_use), jail, _SECONDS, self._stop)
        if finished.code or not report.exists():
            return {"problem": finished.stderr.strip().rpartition("\n")[2] or finished.ended}
        return dict(json.loads(report.read_bytes()))

    def _needed_by(self, failing: dict[str, Found], supplied: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
        """The values with which some of them load, and for the others the problem that no value mended."""
        trying, useful, guesses = dict(supplied), dict[str, str](), Counter[str]()
        for _ in range(_MOST_ROUNDS):
            wanted = {path: more for path, one in failing.items() if (more := self._more(one, trying, guesses))}
            if not wanted:
                break
            trying |= {name: value for more in wanted.values() for name, value in more.items()}
            again = self._load(wanted, trying)
            for path in wanted:
                failing[path] = again[path]
                useful |= again[path].get("settings", {})
        return useful, {path: one["problem"] for path, one in failing.items() if "problem" in one}

    def _more(self, failure: Found, supplied: Mapping[str, str], guesses: Counter[str]) -> dict[str, str]:
        if not (unset := failure.get("unset")):
            return {}
        guesses[failure["problem"] + failure["error"]] += 1
        if guesses[failure["problem"] + failure["error"]] > _MOST_GUESSES:
            return {}
        fields = [name.upper() for name in _MISSING_FIELD.findall(failure["error"])]
        given = {name: value for name, value in self._settings.given.items() if name in unset or ALL in unset}
        given = {name: value for name, value in given.items() if name not in supplied}
        return given or self._settings.more([*unset, *fields], failure["error"], supplied)

    def _load(self, files: Iterable[str], supplied: Mapping[str, str]) -> dict[str, Found]:
        host = self._host
        manifest = host.manifest(self._names, needs := dict.fromkeys(files, (supplied, True)))
        jail = host.jail(manifest.parent, env={"JSTC_MANIFEST": str(manifest)})
        report = jail.scratch / "report"
        with host.keeping_bytecode(jail) as jail:
            finished = host.sandbox.run(host.command("reflect", report), jail, _SECONDS, self._stop)
        cause = finished.stderr.strip()[-300:] or finished.ended
        if not (report.exists() or host.pytest.apply):
            raise JstcError(f"Cannot run {host.python}: {cause}")
        lines = report.read_bytes().splitlines() if report.exists() else []
        unfinished = {"problem": "does not finish" if lines else f"it ends early ({cause})"}
        reported = dict(zip((RUNNER, *needs), map(json.loads, lines), strict=False))
        return {path: reported.get(path, dict(unfinished)) for path in (RUNNER, *needs)}


def _may_lack(path: str, found: Found, tried: set[str]) -> bool:
    is_new = path != RUNNER and bool(found.get("unset")) and found["problem"] not in tried
    return is_new and "ModuleNotFoundError" not in found["problem"]
