"""Proves the bundle: installs it where there is no network and no compiler, and tests each example with the model.

Usage: air_gap.py [BUNDLE]. Without one, it makes a bundle with the small model.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from jstc_tui.bundle.installer import OPENMP
from jstc_tui.languages.java.tools import find_jdk
from jstc_tui.languages.javascript.tools import find_node

ROOT = Path(__file__).resolve().parent.parent
MODEL = "smollm2-360m"
RUN = ("--offline", "--steps", "150", "--json")
EXAMPLES = {"shop": [], "timetable": [], "library": [], "lending": ["--classpath="]}
UTILITIES = ("sh", "bwrap", "env", "find", "mkdir", "mktemp", "rm", "dirname", "grep", "xargs")
IS_BARE = """
import shutil, socket
assert [name for _, name in socket.if_nameindex()] == ["lo"], "there is a network"
assert not any(map(shutil.which, "cc c++ gcc g++ clang cmake make javac npm mvn pip".split())), "there is a build tool"
"""


class FarSide:
    """A namespace with an empty home, a few programs on PATH, and no view of the checkout or of OpenMP."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.prefix = folder, folder / "prefix"
        for name in ("bin", "home", "tmp", "prefix"):
            (folder / name).mkdir()
        programs = {name: shutil.which(name) or sys.exit(f"{name} is missing.") for name in UTILITIES}
        for name, program in {**programs, "python3": Path(sys.executable).resolve(), "node": find_node()}.items():
            (folder / "bin" / name).symlink_to(program)

    def run(self, *command: str | Path, cwd: Path | None = None, path: tuple[Path, ...] = ()) -> str:
        words = ["bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--ro-bind", "/", "/"]
        words += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", Path(sys.prefix), "--tmpfs", ROOT]
        words += ["--bind", self.folder, self.folder, "--chdir", cwd or self.folder]
        for library in {
            file.resolve() for under in ("lib*", "lib/*") for file in Path("/usr").glob(f"{under}/{OPENMP}")
        }:
            words += ["--ro-bind", os.devnull, library]
        folders = (self.prefix / "bin", *path, self.folder / "bin")
        variables = {"HOME": self.folder / "home", "TMPDIR": self.folder / "tmp", "JAVA_HOME": find_jdk()}
        variables |= {"PATH": os.pathsep.join(map(str, folders)), "LANG": "C.UTF-8"}
        done = subprocess.run([*words, *command], env=variables, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"{done.stdout[-3000:]}\nFailed with exit code {done.returncode}: {' '.join(map(str, command))}")
        return done.stdout


def check_example(far: FarSide, name: str) -> str:
    generated = shutil.ignore_patterns("jstc", "test", "target", "node_modules")
    project = shutil.copytree(ROOT / "examples" / name, far.folder / name, ignore=generated)
    far.run("jstc", "doctor", project, "--offline")
    summary = json.loads(far.run("jstc", "run", project, *RUN, *EXAMPLES[name]).splitlines()[-1])
    model = summary["model"]
    if not (summary["tests"] and model and model["completion_tokens"]):
        sys.exit(f"{name}: no tests were saved, or the model wrote nothing.\n{summary}")
    # As a developer would run them, with the JDK, pytest and tsx at hand.
    (project / "node_modules").symlink_to(far.prefix / "data/tools/node/node_modules")
    far.run("sh", "-c", summary["command"], cwd=project, path=(far.prefix / "env/bin", find_jdk() / "bin"))
    return f"{name}: {summary['tests']} tests pass; {model['name']} answered {model['requests']} requests"


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="jstc-air-gap-") as folder:
        far = FarSide(Path(folder).resolve())
        bundle = far.folder / "jstc.run"
        if sys.argv[1:]:
            shutil.copy(sys.argv[1], bundle)
        else:
            subprocess.run([sys.executable, "-m", "jstc_tui", "bundle", "--model", MODEL, "-o", bundle], check=True)
        far.run("python3", "-c", IS_BARE)
        print(far.run("sh", bundle, far.prefix), far.run("jstc", "doctor", "--offline"), sep="", flush=True)
        for name in EXAMPLES:
            print(check_example(far, name), flush=True)
    print("The bundle works with no network and no compiler.")


if __name__ == "__main__":
    main()
