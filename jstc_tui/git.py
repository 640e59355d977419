"""Which lines differ from a git revision."""

import codecs
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from jstc_tui.domain.errors import JstcError

_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")
_WHOLE_FILE = range(1, 1 << 30)


def changed_lines(project: Path, revision: str) -> dict[str, list[range]]:
    """By file, relative to `project`: the working tree against the point where it left `revision`."""
    _git(project, f"--changed needs a git repository, and {project} is not in one.", "rev-parse", "--git-dir")
    unknown = f"git does not know the revision {revision!r}, or it shares no history with HEAD."
    base = _git(project, unknown, "merge-base", "--end-of-options", revision, "HEAD").strip()
    plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix", "--no-renames", "--inter-hunk-context=0")
    lines: dict[str, list[range]] = defaultdict(list)
    file, in_header = "", False
    for line in _git(project, "git diff failed.", "diff", *plain, "--relative", "-U0", base, "--").split("\n"):
        if line.startswith("diff --git "):
            in_header = True
        elif in_header and line.startswith("+++ "):
            file, in_header = _unquoted(line[4:].removesuffix("\t")), False
        elif hunk := _HUNK.match(line):
            first = int(hunk[1])
            lines[file].append(range(first, first + max(1, int(hunk[2] or 1))))  # a removal marks the line above
    untracked = _git(project, "git ls-files failed.", "ls-files", "-z", "--others", "--exclude-standard")
    return {**lines, **{path: [_WHOLE_FILE] for path in untracked.split("\0") if path}}


def _git(project: Path, failure: str, *words: str) -> str:
    command = ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=true", "-C", str(project), *words]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise JstcError("--changed needs git. Install it with `sudo apt install git`.") from error
    if done.returncode:
        raise JstcError(failure)
    return done.stdout.decode(errors="replace")


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    return codecs.decode(path[1:-1], "unicode_escape").encode("latin-1").decode(errors="replace")
