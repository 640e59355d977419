"""Command lines of the four test runners: those run in the sandbox, and those shown to the user."""

import json
import os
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
_PLAIN = (".js", ".ts")  # what Jest finds unasked


def program(host: Host, runner: str) -> list[str]:
    folder = installed(host.project, runner) or host.tools / "node_modules" / runner
    package = Package(folder)
    script = package.text("bin") or package.table("bin").get(f"_{runner}") or package.table("bin").get(runner, "")
    return [str(host.node), str(folder / script)]


def written_for(text: str, conventions: Conventions) -> str:
    """The runner of a file of tests, which need not be today's. `node --test` also runs any plain script."""
    if re.search(r"""['"]vitest['"]""", text):
        return "vitest"
    if "node:test" in text or not re.search(r"\b(describe|it)\(", text):
        return "node"
    expects = "expect(" in text and "chai" not in text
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


def for_user(conventions: Conventions, files: Sequence[Path], modules: bool, stays_open: bool) -> str:
    """Runs the files in the output folder. `modules`: some are ES modules."""
    project, runner = conventions.project, conventions.runner
    folder = shlex.quote(shown(conventions))
    loader = "--import tsx " * conventions.needs_tsx
    env = "".join(f"{name}={shlex.quote(value)} " for name, value in conventions.tsx_settings.items() if loader)
    if runner == "mocha":
        chosen = f"{folder}/{_pattern(files)}" if loader else folder
        return f"{env}npx mocha {loader}{'--exit ' * stays_open}{chosen}"
    if runner == "node":
        return f"{env}node {loader}--test {'--test-force-exit ' * stays_open}{folder}/{_pattern(files)}"
    if runner == "vitest":
        return f"npx vitest run {'' if conventions.out.is_relative_to(project) else '--dir '}{folder}"
    plain = all(file.suffix in _PLAIN for file in files) and not _sets(project, "jest", "testMatch|testRegex|roots")
    found = plain and conventions.out.is_relative_to(project)
    where = folder if found else f"--roots {folder} {shlex.join(jest_match(project, files))}"
    return f"{'NODE_OPTIONS=--experimental-vm-modules ' * modules}npx jest {'--forceExit ' * stays_open}{where}"


def _pattern(files: Sequence[Path]) -> str:
    suffixes = {file.suffix for file in files} or {".js"}
    if suffixes in ({".js"}, {".ts"}):
        return f"*.test{suffixes.pop()}"
    endings = {suffix[-2:] for suffix in suffixes}
    return f"*.test.*{endings.pop() if len(endings) == 1 else 's'}"


def advice(conventions: Conventions, files: Sequence[Path], command: str) -> list[str]:
    script = conventions.test_script
    line = command.replace("npx ", "")
    setup = []
    if conventions.runner == "mocha" and not installed(conventions.project, "mocha"):
        setup = ["Mocha is not installed in the project. Add it with `npm install --save-dev mocha`."]
    if conventions.needs_tsx and not installed(conventions.project, "tsx"):
        setup.append("The tests run the sources through tsx. Add it with `npm install --save-dev tsx`.")
    if not script:
        return [*setup, f'The project has no `npm test`. Add to "scripts" in package.json: "test": {json.dumps(line)}']
    if runner_in(script) != conventions.runner or not _finds(conventions, files):
        own = Package(conventions.project).table("scripts")["test"]
        change = f'Change its line in package.json to: "test": {json.dumps(f"{own} && {line}")}'
        return [*setup, f"`npm test` would miss the new tests. {change}"]
    settings = script + _settings(conventions.project, conventions.runner)
    flags = re.findall(r"--(exit|test-force-exit|forceExit|experimental-vm-modules)\b", command)
    return setup + [
        f"The new tests need --{flag}. Add it to `npm test`, as in: {line}" for flag in flags if flag not in settings
    ]


def shown(conventions: Conventions) -> str:
    """The output folder, as seen from the project."""
    out, project = conventions.out, conventions.project
    return str(out.relative_to(project) if out.is_relative_to(project) else out)


def own_words(script: str, runner: str) -> list[str]:
    """The arguments that the script gives its runner."""
    part = next((part for part in re.split(r"&&|\|\||;|\s\|\s", script) if runner_in(part) == runner), "")
    try:
        words = shlex.split(part)
    except ValueError:
        return []
    start = next((at for at, word in enumerate(words) if re.search(rf"(^|/)_?{runner}(\.js)?$", word)), len(words))
    return [word for word in words[start + 1 :] if word != "--"]


def _finds(conventions: Conventions, files: Sequence[Path]) -> bool:
    """Whether the project's script, which runs the right runner, certainly reaches all the files."""
    project, runner = conventions.project, conventions.runner
    if not conventions.out.is_relative_to(project):
        return False
    if conventions.needs_tsx and not loads_typescript(conventions):
        return False
    words = own_words(conventions.test_script, runner)
    settings = _settings(project, runner)
    if runner == "mocha":
        words += [
            word for spec in re.findall(r"\bspec\W+(\[.*?\]|.*)", settings) for word in re.findall(r"[\w./*{}-]+", spec)
        ]
    values = {
        word
        for flag, word in zip(words, words[1:], strict=False)
        if re.fullmatch(r"-r|--require|-c|--config|--import", flag)
    }
    paths = [
        os.path.normpath(w)
        for w in words
        if w not in values and w[:1] != "-" and ("*" in w or "/" in w or os.path.exists(project / w))
    ]
    recursive = runner != "mocha" or "recursive" in " ".join(words) + settings

    def reaches(path: str, file: Path) -> bool:
        if "*" in path:
            return re.fullmatch(_glob_pattern(path), str(file.relative_to(project))) is not None
        return file.is_relative_to(project / path) if recursive else file.parent == project / path

    if runner == "jest" and (
        _sets(project, runner, "testMatch|testRegex|roots") or any(f.suffix not in _PLAIN for f in files)
    ):
        return "jstc" in settings
    if runner == "vitest" and _sets(project, runner, "include|dir"):
        return "jstc" in settings
    return all(any(reaches(path, file) for path in paths or ["test" if runner == "mocha" else "."]) for file in files)


def loads_typescript(conventions: Conventions) -> bool:
    """Whether the project's script or its Mocha settings name a loader."""
    settings = conventions.test_script + _settings(conventions.project, "mocha")
    return re.search(r"\b(tsx|ts-node|ts-mocha|[\w-]+[/-]register)\b(?![,}])", settings) is not None


def _glob_pattern(glob: str) -> str:
    meanings = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": ".", "{": "(", "}": ")", ",": "|"}
    if glob.count("{") != glob.count("}") or glob.find("}") < glob.find("{"):
        return re.escape(glob)
    return re.sub(r"\*\*/?|.", lambda found: meanings.get(found[0]) or re.escape(found[0]), glob)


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
