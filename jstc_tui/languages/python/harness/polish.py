"""Passes texts through the project's Ruff and Black, as if each were saved at its path."""

from __future__ import annotations

import json
import subprocess
import sys
from typing import Any


def _through(command: list[str], path: str, text: str) -> str:
    finished = subprocess.run([*command, f"--stdin-filename={path}", "-"], input=text.encode(), capture_output=True)
    if finished.returncode:
        sys.exit(finished.stderr.decode(errors="replace"))
    return finished.stdout.decode()


def main(job: str) -> None:
    """Prints, for each of the job's `files`, its text after the `steps` and what the `check` then says of it."""
    with open(job, encoding="utf-8") as file:
        asked = json.load(file)
    results: dict[str, Any] = {}
    for path, text in asked["files"].items():
        for step in asked["steps"]:
            text = _through(step, path, text) or text  # a tool may print nothing for a file that it excludes
        results[path] = text, json.loads(_through(asked["check"], path, text) or "[]") if asked["check"] else []
    json.dump(results, sys.stdout)
