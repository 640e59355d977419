"""Verifies and installs the bundle that it is in. It runs before jstc is there, on the standard library alone."""

import argparse
import contextlib
import fcntl
import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MANIFEST = "jstc-manifest.json"  # In the prefix, it says that the install is complete.
NODE_TOOLS = "node-tools.tar.gz"
OPENMP = "libgomp.so.1"
_UNPACKED = ".jstc-unpacked"  # In the prefix, it says that the install is not.
_MADE = ("bin", "env", "data", MANIFEST, _UNPACKED)
_GROWTH = 5  # of wheels and tools, unpacked beside their archives
_LOADS = "import hnswlib, libcst, llama_cpp, numpy, tree_sitter, jstc_tui.ui.cli"


class Refusal(Exception):
    pass


def this_machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    features = re.search(r"^(?:flags|Features)\s*:(.*)", cpuinfo.read_text() if cpuinfo.exists() else "", re.M)
    library, version = platform.libc_ver()
    return {
        "platform": f"{sys.platform}-{platform.machine()}",
        "python": "-".join(sysconfig.get_config_var("SOABI").split("-")[:2]),
        "glibc": version if library == "glibc" else "",
        "processor": features[1].split() if features else [],
    }


def check_machine(needs: dict[str, Any], here: dict[str, Any]) -> None:
    def glibc(machine: dict[str, Any]) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", machine["glibc"])]

    remedy = "Make the bundle on a machine like this one."
    for key in ("platform", "python"):
        if needs[key] != here[key]:
            raise Refusal(f"This bundle is for {needs[key]}, and this is {here[key]}. {remedy}")
    if glibc(here) < glibc(needs):
        raise Refusal(
            f"This bundle needs glibc {needs['glibc']} or later, and found {here['glibc'] or 'none'}. {remedy}"
        )
    if lacking := sorted(set(needs["processor"]) - set(here["processor"])):
        raise Refusal(f"This processor lacks {', '.join(lacking)}. In a virtual machine, pass the host's CPU through.")


@contextlib.contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise Refusal(f"The bundle is damaged at {what} ({error}). Copy it again.") from error


def verify(archive: zipfile.ZipFile, files: dict[str, Any]) -> None:
    for name, entry in files.items():
        with _reading(name), archive.open(name) as stored:
            if hashlib.file_digest(stored, "sha256").hexdigest() != entry["sha256"]:  # type: ignore[call-overload]
                raise ValueError("its checksum is not the manifest's")


@contextlib.contextmanager
def _all_or_nothing(prefix: Path) -> Iterator[Path]:
    """Gives a scratch folder. A virtual environment cannot be moved, so it is built in place and undone on failure."""

    def clear() -> None:
        (prefix / MANIFEST).unlink(missing_ok=True)
        for name in _MADE:
            shutil.rmtree(prefix / name, ignore_errors=True)

    created = [folder for folder in (prefix, *prefix.parents) if not folder.exists()]
    prefix.mkdir(parents=True, exist_ok=True)
    lock = os.open(prefix, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refusal(f"Another install into {prefix} is running.") from None
    if (prefix / _UNPACKED).is_dir() and not (prefix / MANIFEST).exists():  # An install was killed.
        clear()
    if any(path.name != "lost+found" for path in prefix.iterdir()):
        raise Refusal(f"{prefix} is not empty. Give a new or empty folder.")
    try:
        (prefix / _UNPACKED).mkdir()
        yield prefix / _UNPACKED
    except BaseException:
        clear()
        for folder in created:
            folder.rmdir()
        raise
    shutil.rmtree(prefix / _UNPACKED)


def install(archive: zipfile.ZipFile, files: dict[str, Any], prefix: Path) -> None:
    with _all_or_nothing(prefix) as unpacked:
        needed = sum(entry["bytes"] * (1 if name.startswith("data/") else _GROWTH) for name, entry in files.items())
        if (free := shutil.disk_usage(prefix).free) < needed:
            raise Refusal(f"Installing needs {needed / 1e6:.0f} MB in {prefix}, and {free / 1e6:.0f} MB are free.")
        print(f"Installing into {prefix}", flush=True)
        for name in files:
            archive.extract(name, prefix if name.startswith("data/") else unpacked)
        with tarfile.open(unpacked / NODE_TOOLS) as tools:
            tools.extraction_filter = getattr(tarfile, "data_filter", None)  # in Python 3.11.4 and later
            tools.extractall(prefix / "data/tools")
        _make_environment(prefix / "env", unpacked)
        (prefix / "bin").mkdir()  # Holds jstc alone, so that on PATH it hides no other Python.
        (prefix / "bin/jstc").symlink_to("../env/bin/jstc")
        archive.extract(MANIFEST, prefix)


def _make_environment(environment: Path, unpacked: Path) -> None:
    venv.create(environment, symlinks=True)
    python, [pip] = environment / "bin/python", unpacked.glob("wheels/pip-*.whl")
    wheels = sorted(set(pip.parent.iterdir()) - {pip})  # pip runs from its wheel, and is not needed again.
    options = ("--isolated", "--disable-pip-version-check", "--no-cache-dir", "--no-index", "--no-deps")
    _run("pip could not install the wheels", python, "-I", pip / "pip", "install", *options, *wheels)
    if (unpacked / OPENMP).exists():
        for libraries in environment.glob("lib/*/site-packages/llama_cpp/lib"):
            shutil.copy(unpacked / OPENMP, libraries)
    _run("The compiled packages do not load on this machine", python, "-I", "-c", _LOADS)


def _run(failure: str, *command: str | Path) -> None:
    isolated = {**os.environ, "PIP_CONFIG_FILE": os.devnull}  # A system's pip.conf may send packages elsewhere.
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=isolated)
    if done.returncode:
        cause = done.stderr.strip().splitlines()[-3:] or [f"exit code {done.returncode}"]
        raise Refusal("\n".join([f"{failure}:", *cause]))


def main(bundle: str, words: list[str]) -> int:
    parser = argparse.ArgumentParser(f"sh {bundle}", description="Verify and install jstc, with no network.")
    parser.add_argument("folder", nargs="?", default="~/.local/opt/jstc", help="new or empty (%(default)s)")
    parser.add_argument("--check", action="store_true", help="only verify the bundle, and that it suits this machine")
    chosen = parser.parse_args(words)
    prefix = Path(chosen.folder).expanduser().resolve()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with zipfile.ZipFile(bundle) as archive:
            with _reading(MANIFEST):
                manifest = json.loads(archive.read(MANIFEST))
                needs, files = manifest["needs"], manifest["files"]
            check_machine(needs, this_machine())
            verify(archive, files)
            print(f"Verified {len(files)} files of jstc {manifest['jstc']}", flush=True)
            if not chosen.check:
                install(archive, files, prefix)
                print(f'Installed. Next: export PATH="{prefix}/bin:$PATH"; jstc doctor')
    except (Refusal, OSError) as error:
        print(f"Error: {error}\nNothing was installed.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Nothing was installed.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
