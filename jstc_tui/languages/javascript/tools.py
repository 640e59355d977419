"""Finds Node.js, and installs the npm packages that the harness needs."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from jstc_tui.domain.errors import JstcError

OLDEST_NODE = 20
_HARNESS = Path(__file__).parent / "harness"
PRECOMPILED = "precompiled"  # begins the name of a folder among the tools that suits one version of Node
_LOCK = "package-lock.json"
_INSTALL_NODE = (
    "`brew install node`"
    if sys.platform == "darwin"
    else f"`sudo apt install nodejs npm`, or `nvm install {OLDEST_NODE}` where the system's own is older"
)


def find_node() -> Path:
    """The real interpreter behind `node` on PATH, which may be a version manager's shim."""
    return _node()[0]


def _node() -> tuple[Path, str]:
    """With its version."""
    command = shutil.which("node")
    if command is None:
        raise JstcError(f"Node.js was not found. Install version {OLDEST_NODE} or later with {_INSTALL_NODE}.")
    return _interpreter_behind(command)


@cache
def _interpreter_behind(command: str) -> tuple[Path, str]:
    script = "process.versions.node + '\\n' + process.execPath"
    try:
        answer = subprocess.run(
            [command, "-p", script], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True, timeout=60
        )
        version, interpreter = answer.stdout.splitlines()[-2:]
        major = int(version.split(".")[0])
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        raise JstcError(f"Node.js at {command} does not run. Install it again with {_INSTALL_NODE}.") from error
    if major < OLDEST_NODE:
        raise JstcError(f"Node.js {version} is too old. Install version {OLDEST_NODE} or later with {_INSTALL_NODE}.")
    return Path(interpreter).resolve(), version


def node_tools(tools: Path, offline: bool = False, announce: Callable[[str], None] = lambda _: None) -> Path:
    """The folder whose node_modules matches the harness's lock file, installed first if need be."""
    folder = tools.resolve() / "node"
    if _is_current(folder):
        _precompile(folder)
        return folder
    if offline:
        raise JstcError("The Node.js tools are not installed, and --offline forbids downloads. Run `jstc setup` once.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_current(folder):  # Another process may have installed them while we waited.
                _install(folder, announce)
    except OSError as error:
        raise JstcError(f"Cannot install the Node.js tools in {folder}: {error}") from error
    _precompile(folder)
    return folder


def _precompile(folder: Path) -> None:
    """For harness/precompiled.cjs. A failure leaves an empty folder, and the tools only start slower."""
    if not shutil.which("node"):
        return
    node, version = _node()
    if (target := folder / f"{PRECOMPILED}-{version}").is_dir():
        return
    with suppress(OSError), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        command = [node, _HARNESS / "precompiled.cjs", staged := Path(scratch, "new")]
        if subprocess.run(command, cwd=folder, env={"JSTC_TOOLS": str(folder)}, capture_output=True).returncode:
            target.mkdir()
        else:
            staged.rename(target)


def _is_current(folder: Path) -> bool:
    installed = folder / _LOCK
    return (
        (folder / "node_modules").is_dir()
        and installed.is_file()
        and installed.read_bytes() == (_HARNESS / _LOCK).read_bytes()
    )


def _install(folder: Path, announce: Callable[[str], None]) -> None:
    """Installs beside `folder`, then renames, so that a failure leaves what was there."""
    node = find_node()
    npm = shutil.which("npm") or shutil.which("npm", path=node.parent)
    if npm is None:
        raise JstcError(f"npm was not found. Install it with {_INSTALL_NODE}.")
    announce(f"Downloading Mocha, Istanbul and TypeScript with npm into {folder}")
    with tempfile.TemporaryDirectory(prefix=".node-", dir=folder.parent) as scratch:
        staged = Path(scratch, "new")
        staged.mkdir()
        for name in ("package.json", _LOCK):
            shutil.copyfile(_HARNESS / name, staged / name)
        result = subprocess.run(
            [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
            cwd=staged,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode != 0:
            cause = "\n".join(result.stderr.strip().splitlines()[:6])
            raise JstcError(f"npm could not install the Node.js tools. Check the network and try again.\n{cause}")
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        staged.rename(folder)
