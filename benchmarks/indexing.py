"""Times indexing against a bare tree-sitter parse of the same files, and a reopen after one edit against that.

Usage: python benchmarks/indexing.py PROJECT

It works on a copy of the project. The exit status is 1 if a target is missed.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import tree_sitter_javascript
from tree_sitter import Language, Parser

from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.languages.javascript.analysis import JsAnalyser
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.tools import find_node, node_tools
from jstc_tui.sandbox import Sandbox
from jstc_tui.store import DiskCache

MAX_TIMES_A_PARSE = 20
MAX_MEGABYTES = 1024
MIN_SPEED_UP = 5
EDITS = 5


def timed_index(project: Path, work: Path, sandbox: Sandbox) -> tuple[Index, float]:
    """Opens the project as a new session does: only the cache on disk is left from the last time."""
    with closing(DiskCache(work / "cache")) as cache:
        host = Host(project, find_node(), node_tools(Home.locate().tools), sandbox, cache, work)
        start = time.perf_counter()
        index = JsAnalyser(host).index()
        return index, time.perf_counter() - start


def parse_seconds(project: Path, index: Index) -> float:
    contents = [(project / file.path).read_bytes() for file in index.files]
    parser = Parser(Language(tree_sitter_javascript.language()))
    start = time.perf_counter()
    for content in contents:
        parser.parse(content)
    return time.perf_counter() - start


def files_to_edit(index: Index) -> list[str]:
    """Evenly spread over the files that have a public function."""
    files = sorted({function.file for function in index.public})
    return files[len(files) // (2 * EDITS) :: max(len(files) // EDITS, 1)][:EDITS]


def edit(project: Path, index: Index, path: str) -> None:
    """Adds a line inside the file's longest function, or at its end if they are all short."""
    longest = max((f for f in index.functions if f.file == path), key=lambda f: f.end_line - f.line)
    lines = (project / path).read_bytes().splitlines(keepends=True)
    ends_block = longest.end_line > longest.line and lines[longest.end_line - 1].lstrip().startswith(b"}")
    lines.insert(longest.end_line - 1 if ends_block else len(lines), b"\n;void 0;\n")
    (project / path).write_bytes(b"".join(lines))


def peak_megabytes(project: Path, work: Path, sandbox: Sandbox) -> float:
    """Of this process and all below it. It samples a cold run of its own, so that it slows no timed one."""
    work.mkdir()
    own, peak = psutil.Process(), 0
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(timed_index, project, work, sandbox)
        while not run.done():
            with suppress(psutil.Error):
                peak = max(peak, sum(process.memory_info().rss for process in (own, *own.children(recursive=True))))
            time.sleep(0.05)
        run.result()
    return peak / (1 << 20)


def measure(original: Path, work: Path) -> bool:
    project, sandbox = Path(shutil.copytree(original, work / "project", symlinks=True)), Sandbox.detect()
    megabytes = peak_megabytes(project, work / "memory", sandbox)
    index, cold = timed_index(project, work, sandbox)
    parse = statistics.median(parse_seconds(project, index) for _ in range(3))
    if not index.public:
        raise JstcError(f"{original} has no public functions.")
    print(f"{index.name}: {len(index.files)} files, {len(index.functions)} functions, {len(index.public)} public")
    print(f"bare parse  {parse:6.2f} s")
    print(f"cold index  {cold:6.2f} s  {cold / parse:.1f} times the parse (at most {MAX_TIMES_A_PARSE})")
    print(f"peak memory {megabytes:6.0f} MB (under {MAX_MEGABYTES})")
    reopens = []
    for path in files_to_edit(index):
        edit(project, index, path)
        reopens.append(timed_index(project, work, sandbox)[1])
        print(f"reopen      {reopens[-1]:6.2f} s  {cold / reopens[-1]:.1f} times faster, after editing {path}")
    speed_up = cold / statistics.median(reopens)
    print(f"median reopen: {speed_up:.1f} times faster than cold (at least {MIN_SPEED_UP})")
    return cold / parse <= MAX_TIMES_A_PARSE and megabytes < MAX_MEGABYTES and speed_up >= MIN_SPEED_UP


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    project = parser.parse_args().project
    if not project.is_dir():
        parser.error(f"{project} is not a folder")
    try:
        with tempfile.TemporaryDirectory(prefix="jstc-indexing-") as work:
            return 0 if measure(project, Path(work).resolve()) else 1
    except JstcError as error:
        parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
