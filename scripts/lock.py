"""Writes requirements.lock: the installed version of everything that pyproject.toml needs, directly or not."""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent


def lock_text() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    waiting = [Requirement(line) for line in project["dependencies"] + project["optional-dependencies"]["dev"]]
    seen: set[tuple[str, str]] = set()
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, metadata.requires(name) or [])
                waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    pins = [f"{name}=={metadata.version(name)}\n" for name in sorted({name for name, _ in seen})]
    return "".join(["# Written by `make lock` from pyproject.toml.\n", *pins])


if __name__ == "__main__":
    (ROOT / "requirements.lock").write_text(lock_text())
