"""The project's own test runner: which it is, and what its script and its settings say."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.text import safe
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.manifest import Manifest
from jstc_tui.languages.project_files import text_of
from jstc_tui.sandbox.checkout.showing import may_show

RUNNERS = ("mocha", "jest", "vitest", "node")
_CONFIGS = {"mocha": (".mocharc*",), "jest": ("jest.config.*",), "vitest": ("vitest.config.*", "vite.config.*")}
_LOADING = "require|file|import|loader|node-option"
_MOCHA_LOADS = re.compile(rf"""(?<![\w./-])({_LOADING})["']?\s*:|\s(-[rn]|--({_LOADING}|config))\b""")
_TYPESCRIPT_LOADER = re.compile(r"\b(tsx|ts-node|ts-mocha|[\w-]+[/-]register)\b(?![,}])")


def installed(project: Path, package: str) -> Path | None:
    """The package's folder, as the project resolves it."""
    folders = (folder / "node_modules" / package for folder in (project, *project.parents))
    return next((folder for folder in folders if os.path.isfile(folder / "package.json")), None)


def package_folder(root: Path, sources: Sequence[str]) -> Path:
    """Where tests are saved and run: a repository of several languages may keep its one package in a folder."""
    if (root / "package.json").is_file():
        return root
    shared = Path(os.path.commonpath([os.path.dirname(path) for path in sources] or [""]))
    return next((root / up for up in (shared, *shared.parents) if (root / up / "package.json").is_file()), root)


def test_script(project: Path) -> str:
    """What `npm test` runs, with the scripts that it calls."""
    scripts = {name: str(script) for name, script in Manifest(project).table("scripts").items()}
    script = scripts.get("test", "")
    if "no test specified" in script:
        return ""
    return re.sub(r"\b(?:npm run(?:-script)?|yarn|pnpm(?: run)?) ([\w:-]+)", lambda m: scripts.get(m[1], m[0]), script)


def runner_in(script: str) -> str | None:
    found = re.search(r"(?<![\w.-])_?(mocha|jest|vitest)(?![\w-])|\b(node)\b[^&|;]* --test\b", script)
    return (found[1] or found[2]) if found else None


def own_runner(project: Path) -> str | None:
    """The installed runner that the project runs, configures or depends on."""
    package, wanted = Manifest(project), [runner_in(test_script(project))]
    listed = {*package.table("devDependencies"), *package.table("dependencies"), *package.manifest}
    wanted += (runner for runner in RUNNERS[:-1] if runner in listed or any(project.glob(_CONFIGS[runner][0])))
    return next((runner for runner in wanted if runner == "node" or (runner and installed(project, runner))), None)


def config_file(project: Path, runner: str) -> Path | None:
    """Not one that Git ignores, which the runner cannot see in the sandbox."""
    files = (file for pattern in _CONFIGS.get(runner, ()) for file in sorted(project.glob(pattern)))
    return next((file for file in files if may_show(file.resolve(), project)), None)


def program(host: Host, runner: str, in_one_process: bool = True) -> list[str]:
    """Mocha heeds options for Node only if it may start a second process."""
    folder = installed(host.project, runner) or host.tools / "node_modules" / runner
    package = Manifest(folder)
    scripts = package.table("bin")
    script = package.text("bin") or scripts.get(f"_{runner}" * in_one_process) or scripts.get(runner, "")
    return [str(host.node), str(folder / script)]


def _part_for(script: str, runner: str) -> str:
    return next((part for part in re.split(r"&&|\|\||;|\s\|\s", script) if runner_in(part) == runner), "")


def _words_before(script: str, runner: str) -> list[str]:
    """Those of the script up to its runner's arguments."""
    part = _part_for(script, runner)
    try:
        return shlex.split(script[: script.index(part) + len(part) - len(own_arguments(script, runner))])
    except ValueError:
        return []


def own_variables(script: str, runner: str) -> dict[str, str]:
    """Those that the script sets for its runner, but for any that only a shell could work out."""
    found = (re.fullmatch(r"([A-Z_][A-Z\d_]*)=([^$`]*?);?", word) for word in _words_before(script, runner))
    return {one[1]: one[2] for one in found if one and one[1] not in ("PATH", "HOME", "TMPDIR")}


def own_node_options(script: str, runner: str) -> list[str]:
    """Those that the script gives to Node, where it starts its runner by its path."""
    words = _words_before(_part_for(script, runner), runner)
    options = words[words.index("node") + 1 : -1] if "node" in words else []
    return [word for word in options if not word.startswith(("--inspect", "--watch", "--env-file"))]


def own_arguments(script: str, runner: str) -> str:
    """What the script gives its runner, as the shell gets it."""
    part = _part_for(script, runner)
    found = re.search(rf"(?:^|[\s/])_?{runner}(?:\.js)?(?:\s|$)", part)
    return part[found.end() :] if found else ""


def own_words(script: str, runner: str) -> list[str]:
    try:
        return [word for word in shlex.split(own_arguments(script, runner)) if word != "--"]
    except ValueError:
        return []


def settings_of(project: Path, runner: str) -> str:
    """The runner's configuration as text, without comments. It may be code, so it is searched and never run."""
    file = config_file(project, runner)
    text = text_of(file) if file else ""
    return re.sub(r"(?m)^\s*(//|#).*", "", text) + json.dumps(Manifest(project).manifest.get(runner, ""))


def last_words(*outputs: str) -> str:
    """The line of a runner's output that best says why it gave up."""
    said = re.sub(r"(?<=Error:)\s*\n\s*", " ", safe("\n".join(outputs)))  # Jest's words follow a heading
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"Error\b.*:|^Cannot find", line) and not line.startswith("at ")]
    return (errors or lines or ["the test runner ended without a word"])[0][:300]


@dataclass(frozen=True)
class MochaSettings:
    """What the project's script and rc file mean for a run of jstc's, in search and in confirming alike."""

    apply: bool = False
    set_up: bool = False  # they load something or set a variable, so code may run otherwise than by itself
    loads_typescript: bool = False

    @classmethod
    def of(cls, project: Path) -> "MochaSettings":
        """They are written for its own Mocha and development packages, which a checkout may lack."""
        script, settings = test_script(project), settings_of(project, "mocha")
        variables = own_variables(script, "mocha")
        said = " ".join(
            (*own_words(script, "mocha"), *own_node_options(script, "mocha"), *variables.values(), settings)
        )
        missing = (name for name in Manifest(project).table("devDependencies") if not installed(project, name))
        if any(re.search(rf"(?<![\w./@-]){re.escape(name)}(?![\w.-])", said) for name in missing if name != "mocha"):
            return cls()
        if not (installed(project, "mocha") or re.search(r"\b(tdd|qunit)\b", said)):  # tests follow the interface
            return cls()
        whole = f"{script} {settings}"
        return cls(True, bool(variables or _MOCHA_LOADS.search(whole)), bool(_TYPESCRIPT_LOADER.search(whole)))
