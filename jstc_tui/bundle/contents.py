"""Gathers what goes into a bundle, fetching whatever this machine lacks."""

import json
import subprocess
import tarfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from jstc_tui.bundle import wheels
from jstc_tui.bundle.archive import Part
from jstc_tui.bundle.installer import NODE_TOOLS, OPENMP
from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.languages.java.tools import pinned_jars, pins
from jstc_tui.languages.javascript.tools import PRECOMPILED, node_tools
from jstc_tui.llm.catalogue import EMBEDDER, MODELS
from jstc_tui.llm.folder import ModelFolder
from jstc_tui.llm.header import read_header
from jstc_tui.llm.install import pull, pull_default

Announce = Callable[[str], None]


def gather(home: Home, models: Sequence[str], scratch: Path, announce: Announce) -> list[Part]:
    """Models come first, so that a wrong name is refused before minutes of compiling."""
    parts = [*_models(ModelFolder(home.models), models, scratch, announce), _node_tools(home, scratch, announce)]
    jars = {jar.name: jar for jar in pinned_jars(home.tools, False, announce).values()}
    parts += [Part(f"data/tools/java/{pin.file}", jars[pin.file], pin.licence) for pin in pins()]
    for wheel in wheels.gather(scratch / "wheels", announce):
        parts.append(Part(f"wheels/{wheel.name}", wheel, wheels.licence_of(wheel)))
    return [*parts, *_openmp()]


def _models(folder: ModelFolder, names: Sequence[str], scratch: Path, announce: Announce) -> Iterator[Part]:
    if not names and not folder.in_use():
        pull_default(folder, False, announce)
    chosen = [name for name in dict.fromkeys(names or [str(folder.in_use())]) if name != "none"]
    for name in chosen:
        if name in MODELS or name not in folder.names():
            pull(folder, name, False, announce)
        read_header(folder.path(name))
        licence = MODELS[name].licence if name in MODELS else "unknown"
        yield Part(f"data/models/{folder.path(name).name}", folder.path(name), licence)
    if chosen:
        (scratch / "in-use").write_text(f"{chosen[0]}\n", "utf-8")
        yield Part("data/models/in-use", scratch / "in-use", "MIT")
    pull(folder, EMBEDDER.name, False, announce)
    yield Part(f"data/models/{folder.embedder.relative_to(folder.root)}", folder.embedder, EMBEDDER.licence)


def _node_tools(home: Home, scratch: Path, announce: Announce) -> Part:
    """As a tar file, which keeps links and the right to execute."""
    folder, packed = node_tools(home.tools, False, announce), scratch / "node.tar.gz"
    with tarfile.open(packed, "w:gz", compresslevel=1) as archive:
        archive.add(folder, "node", filter=lambda one: None if one.name.startswith(f"node/{PRECOMPILED}") else one)
    licences = {}
    for path, locked in json.loads((folder / "package-lock.json").read_bytes())["packages"].items():
        if path and (folder / path).is_dir():
            declared = locked.get("license") or json.loads((folder / path / "package.json").read_bytes()).get("license")
            licences[f"{path.rpartition('node_modules/')[2]}@{locked['version']}"] = str(declared or "unknown")
    return Part(NODE_TOOLS, packed, " AND ".join(sorted(set(licences.values()))), licences)


def _openmp() -> Iterator[Part]:
    """llama.cpp needs this library, which comes with the compiler and so is often missing where there is none."""
    try:
        found = subprocess.run(["c++", f"-print-file-name={OPENMP}"], capture_output=True, text=True).stdout.strip()
    except OSError as error:
        raise JstcError(f"Making a bundle needs a C++ compiler, as `c++`: {error.strerror}.") from error
    if Path(found).is_absolute():
        yield Part(OPENMP, Path(found), "GPL-3.0-or-later WITH GCC-exception-3.1")
