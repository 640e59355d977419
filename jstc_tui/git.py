"""What jstc asks Git. No question runs anything that a repository's settings name."""

import codecs
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

from jstc_tui.domain.errors import JstcError

_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")
_WHOLE_FILE = range(1, 1 << 30)
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=true")
_OFFLINE = {"GIT_ALLOW_PROTOCOL": ""}  # or a partial clone fetches what it lacks. No setting overrides this
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # they name the repository that started jstc


def changed_lines(project: Path, revision: str) -> dict[str, list[range]]:
    """By file, relative to `project`: the working tree against the point where it left `revision`."""
    _git(project, f"--changed needs a git repository, and {project} is not in one.", "rev-parse", "--git-dir")
    unknown = f"git does not know the revision {revision!r}, or it shares no history with HEAD."
    base = _git(project, unknown, "merge-base", "--end-of-options", revision, "HEAD").strip()
    plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix", "--no-renames", "--inter-hunk-context=0")
    lines: dict[str, list[range]] = defaultdict(list)
    file, in_header = "", False
    patch = _git(project, "git diff failed.", "diff", *plain, "--relative", "-U0", base, "--", may_fetch=True)
    for line in patch.split("\n"):
        if line.startswith("diff --git "):
            in_header = True
        elif in_header and line.startswith("+++ "):
            file, in_header = _unquoted(line[4:].removesuffix("\t")), False
        elif hunk := _HUNK.match(line):
            first = int(hunk[1])
            lines[file].append(range(first, first + max(1, int(hunk[2] or 1))))  # a removal marks the line above
    untracked = _git(project, "git ls-files failed.", "ls-files", "-z", "--others", "--exclude-standard")
    return {**lines, **{path: [_WHOLE_FILE] for path in untracked.split("\0") if path}}


def commit_of(project: Path, revision: str) -> str:
    """With three dots after it, as in `git diff`, the commit at which HEAD left it."""
    _git(project, f"Comparing needs a git repository, and {project} is not in one.", "rev-parse", "--show-toplevel")
    unknown = f"git does not know the revision {revision!r}. Give a branch, a tag or a commit that this clone has."
    if revision.endswith("..."):
        return _git(project, unknown, "merge-base", "--end-of-options", revision[:-3], "HEAD").strip()
    commit = _git(project, unknown, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
    if not commit.isalnum():  # such as ^main
        raise JstcError(unknown)
    return commit


def knows(folder: Path, revision: str) -> bool:
    try:
        return bool(commit_of(folder, revision))
    except JstcError:
        return False


def top_of(folder: Path) -> Path:
    return Path(os.fsdecode(_answer(folder, "rev-parse", "--show-toplevel") or b"").removesuffix("\n") or folder)


def files_at(folder: Path, commit: str) -> dict[str, tuple[str, str]]:
    """The mode and the object of each file that a commit has below `folder`, by its path from there."""
    if (listed := _answer(folder, "ls-tree", "-r", "-z", commit)) is None:
        raise JstcError(f"The repository at {folder} lacks commit {commit[:12]}. Fetch it first.")
    rows = (row.split("\t", 1) for row in os.fsdecode(listed).split("\0")[:-1])
    return {path: (head.split()[0], head.split()[2]) for head, path in rows}


def contents_of(folder: Path, objects: Sequence[str]) -> list[bytes]:
    """As they are stored: no filter runs."""
    answer = BytesIO(_answer(folder, "cat-file", "--batch", given="\n".join(objects).encode()) or b"")
    contents = []
    for object in objects:
        size = answer.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise JstcError(f"This clone lacks object {object[:12]}. Check that revision out once, to fetch its files.")
        contents.append(answer.read(int(size) + 1)[:-1])
    return contents


def tracked_paths(folder: Path) -> list[str]:
    return os.fsdecode(_answer(folder, "ls-files", "-z") or b"").split("\0")[:-1]


def ignored_among(folder: Path, paths: Iterable[str]) -> set[str]:
    """They need not exist."""
    given = b"\0".join(os.fsencode(f"./{path}") for path in paths)
    listed = _answer(folder, "check-ignore", "-z", "--stdin", given=given) or b""
    return {path.removeprefix("./") for path in os.fsdecode(listed).split("\0")[:-1]}


def ignored_paths(folder: Path) -> list[str] | None:
    """Relative to `folder`. One that ends in a slash is ignored with all that it holds. None if Git does not say."""
    listed = _answer(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return None if listed is None else os.fsdecode(listed).split("\0")[:-1]


def left_out_paths(folder: Path) -> list[str]:
    """The tracked files that a sparse checkout lacks."""
    listed = os.fsdecode(_answer(folder, "ls-files", "-z", "-t") or b"").split("\0")
    return [line.removeprefix("S ") for line in listed if line.startswith("S ")]


def global_excludes() -> Path:
    """The user's own file of patterns."""
    chosen = _answer(Path("/"), "config", "--path", "core.excludesFile")
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return Path(os.fsdecode(chosen).strip()) if chosen else Path(settings, "git", "ignore")


def _git(project: Path, failure: str, *words: str, may_fetch: bool = False) -> str:
    if (answer := _answer(project, *words, may_fetch=may_fetch)) is None:
        missing = "That needs git. Install it with `sudo apt install git`."
        raise JstcError(failure if shutil.which("git") else missing)
    return answer.decode(errors="replace")


def _answer(folder: Path, *words: str, given: bytes = b"", may_fetch: bool = False) -> bytes | None:
    command = ["git", *_SETTINGS, "-C", str(folder), *words]
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    environment |= {} if may_fetch else _OFFLINE
    try:
        return subprocess.run(command, input=given, capture_output=True, env=environment, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    return codecs.decode(path[1:-1], "unicode_escape").encode("latin-1").decode(errors="replace")
