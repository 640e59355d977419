"""Makes .venv from requirements.lock. It runs on the system's Python, so it uses the standard library only.

Two packages are compiled for this CPU. Their wheels go into a cache in the user's home, which other clones reuse.
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOCK = ROOT / "requirements.lock"
PIP = [str(ROOT / ".venv/bin/python"), "-m", "pip", "--disable-pip-version-check"]
COMPILED = {"hnswlib": "about a minute", "llama-cpp-python": "up to 10 minutes on two cores"}
OLDEST_PYTHON = (3, 11)
OLDEST_NODE = 20

# What installs each prerequisite, by package manager.
INSTALL = {
    "apt-get": {
        "python": "sudo apt install python3 python3-venv python3-dev",
        "compiler": "sudo apt install build-essential",
        "node": "sudo apt install nodejs npm",
    },
    "dnf": {
        "python": "sudo dnf install python3 python3-devel",
        "compiler": "sudo dnf install gcc-c++",
        "node": "sudo dnf install nodejs npm",
    },
    "pacman": {
        "python": "sudo pacman -S python",
        "compiler": "sudo pacman -S base-devel",
        "node": "sudo pacman -S nodejs npm",
    },
    "brew": {"python": "brew install python", "compiler": "xcode-select --install", "node": "brew install node"},
}


def main() -> None:
    pins = [line for line in LOCK.read_text().splitlines() if line.partition("==")[0] in COMPILED]
    if missing := missing_prerequisites(compiling=not all(map(cached_wheel, pins))):
        sys.exit("\n".join(["jstc cannot be set up until these are installed:", *missing]))
    if not (ROOT / ".venv/bin/pip").exists():
        run("Creating .venv", [sys.executable, "-m", "venv", str(ROOT / ".venv")])
    wheels = [str(cached_wheel(pin) or build_wheel(pin)) for pin in pins]
    run("Installing the compiled packages", [*PIP, "install", "--no-deps", *wheels])
    run("Downloading the Python packages in requirements.lock", [*PIP, "install", "-r", str(LOCK)])
    run("Installing jstc as .venv/bin/jstc", [*PIP, "install", "--no-deps", "--editable", str(ROOT)])


def missing_prerequisites(compiling: bool) -> list[str]:
    install = INSTALL[next(filter(shutil.which, INSTALL), "brew" if sys.platform == "darwin" else "apt-get")]
    headers = Path(sysconfig.get_path("include"), "Python.h")
    checks = [
        (
            sys.version_info >= OLDEST_PYTHON,
            "Python 3.11 or later",
            f"{install['python']} (or choose one, as in: make PYTHON=python3.12)",
        ),
        (importlib.util.find_spec("ensurepip"), "Python's venv module", install["python"]),
        (not compiling or headers.exists(), "Python's headers", install["python"]),
        (not compiling or os.environ.get("CXX") or shutil.which("c++"), "A C++ compiler", install["compiler"]),
        (
            node_version() >= OLDEST_NODE and shutil.which("npm"),
            f"Node.js {OLDEST_NODE} or later, with npm",
            f"{install['node']} (where that is older: nvm install {OLDEST_NODE})",
        ),
    ]
    return [f"  {what}: {command}" for present, what, command in checks if not present]


def node_version() -> int:
    try:
        return int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"]))
    except (OSError, ValueError, subprocess.CalledProcessError):
        return 0


def wheel_folder(pin: str) -> Path:
    """A wheel is good for one CPU, C library, Python and set of build options."""
    cpuinfo = Path("/proc/cpuinfo")
    features = re.findall(r"^(?:flags|Features)\s*:(.*)", cpuinfo.read_text(), re.M)[:1] if cpuinfo.exists() else []
    build = (features, platform.libc_ver(), sysconfig.get_config_var("SOABI"), os.environ.get("CMAKE_ARGS", ""))
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "jstc/wheels" / f"{pin.replace('==', '-')}-{hashlib.sha256(repr(build).encode()).hexdigest()[:12]}"


def cached_wheel(pin: str) -> Path | None:
    return next(wheel_folder(pin).glob("*.whl"), None)


def build_wheel(pin: str) -> Path:
    name, folder = pin.partition("==")[0], wheel_folder(pin)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as built, tempfile.TemporaryDirectory() as scratch:
        # A copy, because CMAKE_ARGS is split at spaces and the checkout's path may have some.
        trim = shutil.copy(ROOT / "scripts/trim-llama.cmake", scratch)
        options = f"-DLLAVA_BUILD=OFF -DCMAKE_PROJECT_llama.cpp_INCLUDE={trim} {os.environ.get('CMAKE_ARGS', '')}"
        run(
            f"Compiling {name} for this machine: {COMPILED[name]}, and only once. The result is kept in {folder}",
            # pip's own cache would hand back a wheel built with other options.
            [*PIP, "wheel", "--no-deps", "--no-cache-dir", "--wheel-dir", built, pin],
            {"CMAKE_BUILD_PARALLEL_LEVEL": str(min(os.cpu_count() or 1, 8)), **os.environ, "CMAKE_ARGS": options},
        )
        wheel = next(Path(built).glob("*.whl"))
        return wheel.replace(folder / wheel.name)


def run(what: str, command: list[str], environment: dict[str, str] | None = None) -> None:
    """Says what is happening, and shows the command's output only if it fails."""
    print(what, flush=True)
    started = time.monotonic()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment, text=True, errors="replace"
    ) as process:
        while True:
            try:
                output = process.communicate(timeout=30)[0]
                break
            except subprocess.TimeoutExpired:
                print(f"  still working, {time.monotonic() - started:.0f} s so far", flush=True)
    if process.returncode != 0:
        sys.exit("\n".join([*output.splitlines()[-40:], f"Set-up failed at: {what}"]))


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
