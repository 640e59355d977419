"""Command lines of the four test runners: those run in the sandbox, and those shown to the user."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from jstc_tui.domain.text import safe
from jstc_tui.languages.javascript.analysis.packages import Package
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.suite.conventions import Conventions, config_file, installed, runner_in
from jstc_tui.languages.project_files import text_of

# node:test has no limit of its own.
TIMEOUT_SECONDS = {"mocha": 2.0, "jest": 5.0, "vitest": 5.0, "node": 5.0}


def program(host: Host, runner: str) -> list[str]:
    folder = installed(host.project, runner) or host.tools / "node_modules" / runner
    package = Package(folder)
    script = package.text("bin") or package.table("bin").get(f"_{runner}") or package.table("bin").get(runner, "")
    return [str(host.node), str(folder / script)]


def written_for(text: str, conventions: Conventions) -> str:
    """The runner of a file of tests, which need not be today's. `node --test` also runs any plain script."""
    if re.search(r"""['"]vitest['"]""", text):
        return "vitest"
    if "node:test" in text or not re.search(r"\b(describe|it|suite)\(", text):
        return "node"
    expects = "expect(" in text and "chai" not in text
    if expects and conventions.runner == "vitest":
        return "vitest"
    return "jest" if conventions.runner == "jest" or (expects and installed(conventions.project, "jest")) else "mocha"


def preloading(host: Host, scripts: Sequence[str], tsx: bool) -> dict[str, str]:
    """The environment in which Node first runs scripts of the harness and, with `tsx`, loads TypeScript and JSX."""
    options = " ".join(f"--require {json.dumps(str(HARNESS / script), ensure_ascii=False)}" for script in scripts)
    if not tsx:
        return {"NODE_OPTIONS": options}
    loader = (host.tools / "node_modules/tsx/dist/loader.mjs").as_uri()
    return {"NODE_OPTIONS": f"{options} --import {loader}", "TSX_DISABLE_CACHE": "1"}


def counter(conventions: Conventions) -> str:
    """The script to preload for counting goals. It needs the environment from `counting`."""
    return "collect-read.cjs" if conventions.runner in ("jest", "vitest") or conventions.compiles else "collect.cjs"


def counting(manifest: Path, scratch: Path) -> dict[str, str]:
    (scratch / "hits").mkdir()
    return {"JSTC_MANIFEST": str(manifest), "JSTC_HITS": str(scratch / "hits")}


def counted(scratch: Path) -> set[int]:
    covered: set[int] = set()
    for file in scratch.glob("hits/*"):
        with suppress(ValueError, TypeError):
            covered.update(json.loads(file.read_bytes()))
    return covered


def jest_words(host: Host, scratch: Path) -> list[str]:
    node, script = program(host, "jest")
    settings = ["--runInBand", "--ci", "--forceExit", "--coverage=false", "--watchman=false", "--bail=0"]
    return [node, "--experimental-vm-modules", script, *settings, f"--cacheDirectory={scratch / 'cache'}"]


def vitest_words(host: Host, scratch: Path, test: Mapping[str, object]) -> list[str]:
    own = config_file(host.project, "vitest")
    settings = json.dumps({"root": str(host.project.resolve()), "scratch": str(scratch), "test": test})
    config = scratch / "vitest.config.mjs"
    config.write_text(
        f"import {{ configure }} from {json.dumps(str(HARNESS / 'vitest.mjs'))};\n"
        + (f"import own from {json.dumps(str(own))};\n" if own else "const own = {};\n")
        + f"export default configure(own, {settings});\n"
    )
    return [*program(host, "vitest"), "run", "--config", str(config)]


def confirming(host: Host, runner: str, scratch: Path, files: Sequence[Path], seconds: float) -> list[str]:
    """Runs exactly `files`, which share a folder in `scratch`, with that timeout for a test."""
    folder, names, timeout = files[0].parent, list(map(str, files)), int(1000 * seconds)
    match runner:
        case "jest":
            chosen = ["--roots", str(folder), *jest_match(host.project, files)]
            return [*jest_words(host, scratch), f"--testTimeout={timeout}", *chosen]
        case "vitest":
            only = {"dir": str(folder), "include": ["*.test.*"], "exclude": [], "reporters": ["dot"]}
            return vitest_words(host, scratch, only | {"testTimeout": timeout})
        case "node":
            return [str(host.node), str(HARNESS / "in-order.cjs"), *names]
    settings = ["--no-config", "--no-package", "--exit", "--reporter", "dot", "--timeout", str(timeout)]
    return [*program(host, "mocha"), *settings, *names]


def last_words(*outputs: str) -> str:
    """The line of a runner's output that best says why it gave up."""
    lines = [line.strip() for line in safe("\n".join(outputs)).splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"Error\b.*:|^Cannot find", line) and not line.startswith("at ")]
    return (errors or lines or ["the test runner ended without a word"])[0][:300]


def own_arguments(script: str, runner: str) -> str:
    """What the script gives its runner, as the shell gets it."""
    part = next((part for part in re.split(r"&&|\|\||;|\s\|\s", script) if runner_in(part) == runner), "")
    found = re.search(rf"(?:^|[\s/])_?{runner}(?:\.js)?(?:\s|$)", part)
    return part[found.end() :] if found else ""


def own_words(script: str, runner: str) -> list[str]:
    try:
        return [word for word in shlex.split(own_arguments(script, runner)) if word != "--"]
    except ValueError:
        return []


def loads_typescript(conventions: Conventions) -> bool:
    """Whether the project's script or its Mocha settings name a loader."""
    settings = conventions.test_script + _settings(conventions.project, "mocha")
    return re.search(r"\b(tsx|ts-node|ts-mocha|[\w-]+[/-]register)\b(?![,}])", settings) is not None


def _settings(project: Path, runner: str) -> str:
    """The runner's configuration as text, without comments. It may be code, so it is searched and never run."""
    file = config_file(project, runner)
    text = text_of(file) if file else ""
    return re.sub(r"(?m)^\s*(//|#).*", "", text) + json.dumps(Package(project).manifest.get(runner, ""))


def _sets(project: Path, runner: str, options: str) -> bool:
    return re.search(rf"\b({options})[\"']?\s*:", _settings(project, runner)) is not None


def jest_match(project: Path, files: Sequence[Path]) -> list[str]:
    ending = "[jt]s" if any(file.suffix == ".ts" for file in files) else "js"
    # Jest refuses to have both options.
    return (
        ["--testRegex", rf"\.test\.[cm]?{ending}$"]
        if _sets(project, "jest", "testRegex")
        else ["--testMatch", f"**/*.test.*{ending}"]
    )
