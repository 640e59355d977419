"""A project's tsconfig.json files, as the compiler reads them with all that they extend."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from jstc_tui.domain.errors import Stop
from jstc_tui.languages.javascript.caching import ask_compiler
from jstc_tui.languages.javascript.host import Host
from jstc_tui.sandbox.checkout.showing import may_show

CONFIG_NAMES = ("tsconfig.json", "jsconfig.json")


@dataclass(frozen=True)
class TsConfig:
    options: dict[str, Any] = field(default_factory=dict)  # compilerOptions, with absolute paths
    problem: str = ""
    chooses_files: bool = False  # it has `files`, `include` or an `exclude` for tests
    delegate: str = ""  # the real configuration, where this one only lists others
    unseen: tuple[str, ...] = ()  # the files that the compiler looked for in vain

    def refuses(self, folder: Path) -> bool:
        """Whether any TypeScript in `folder` is an error: the compiler would find it, outside its `rootDir`."""
        root = self.options.get("rootDir")
        return root is not None and not self.chooses_files and not folder.resolve().is_relative_to(Path(root).resolve())

    def aliased(self, specifier: str) -> list[str]:
        """The absolute paths that `paths` and `baseUrl` offer for an import, the best first."""
        base, table = self.options.get("baseUrl"), self.options.get("paths", {})
        found = []
        for pattern in sorted(table, key=lambda key: -len(key.partition("*")[0])):
            if matched := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)", 1), specifier):
                found += [target.replace("*", "".join(matched.groups())) for target in table[pattern]]
        return [*found, os.path.join(base, specifier)] if base else found


def read_configs(host: Host, files: Sequence[Path], stop: Stop) -> list[TsConfig]:
    """The sandbox shows only the project, so each file outside it that the compiler asks for takes another round."""
    while True:
        request = {"files": files, "shown": sorted(host.settings)}
        configs = ask_compiler(host, "tsconfig.cjs", request, list[TsConfig], "read tsconfig.json", stop)
        wanted = {Path(file) for config in configs for file in config.unseen if os.path.isfile(file)}
        refusals = {file: _refusal(file.resolve(), host.project) for file in wanted - host.settings}
        if all(refusals.values()):
            return [_explained(config, refusals) for config in configs]
        host.settings.update(file for file, refusal in refusals.items() if not refusal)


def _refusal(file: Path, project: Path) -> str:
    """Why the sandbox may not show it. A project chooses what it extends, which must not open up just any file."""
    if not may_show(file, project):
        return "Git ignores it"
    with suppress(OSError):
        has_settings = file.name.startswith("tsconfig") or re.search(rb'"(compilerOptions|extends)"', file.read_bytes())
        if file.suffix == ".json" and has_settings:
            return ""
    return "it holds no compiler settings that can be read"


def _explained(config: TsConfig, refusals: dict[Path, str]) -> TsConfig:
    hidden = next((file for file in map(Path, config.unseen) if file in refusals), None)
    if hidden is None or not config.problem:
        return config
    return replace(config, problem=f"extends {hidden.name}, which the sandbox hides: {refusals[hidden]}")
