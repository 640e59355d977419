"""Python packages from the CodaMosa benchmark, laid out as projects. Each is fetched once."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.corpus import DOWNLOADS
from jstc_tui.domain.errors import JstcError

# By the name that is imported. None needs a dependency.
RELEASES = {
    "codetiming": "codetiming==1.4.0",
    "sty": "sty==1.0.6",
    "apimd": "apimd==1.2.1",
    "pysnooper": "PySnooper==1.2.3",
    "string_utils": "python-string-utils==1.0.0",
}


def fetch(package: str) -> Path:
    """A folder that holds the package's own folder, and a .venv with pytest."""
    project = DOWNLOADS / RELEASES[package].replace("==", "@")
    if not (project / package).exists():
        print(f"Downloading {RELEASES[package]}", file=sys.stderr)
        install = (project / ".venv/bin/python", "-m", "pip", "install", "--quiet")
        try:
            subprocess.run([sys.executable, "-m", "venv", project / ".venv"], check=True)
            subprocess.run([*install, "pytest"], check=True)
            subprocess.run(
                [*install, "--no-deps", "--no-compile", f"--target={project}", RELEASES[package]], check=True
            )
        except subprocess.CalledProcessError as error:
            shutil.rmtree(project, ignore_errors=True)
            raise JstcError(f"pip could not install {RELEASES[package]}.") from error
    return project
