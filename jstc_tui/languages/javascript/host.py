"""Where and how a project's JavaScript runs."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec

from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.store import Cache
from jstc_tui.languages.javascript.plug_and_play import refuse_plug_and_play
from jstc_tui.sandbox import Jail, Sandbox

HARNESS = Path(__file__).parent / "harness"
_SECONDS = 900
T = TypeVar("T")


@dataclass(frozen=True)
class Host:
    project: Path
    node: Path
    tools: Path  # holds the node_modules that the harness needs
    sandbox: Sandbox
    cache: Cache
    scratch: Path  # removed when the language closes
    runner: str | None = None  # if the user has chosen one
    given: tuple[str, ...] = ()  # "NAME=VALUE", for modules that read it as they load
    # Files outside the project that its tsconfig.json extends. Reading it finds them, and every tool then needs them.
    settings: set[Path] = field(default_factory=set, compare=False)

    def __post_init__(self) -> None:
        refuse_plug_and_play(self.project)

    def jail(self, *readable: Path, env: Mapping[str, str] | None = None) -> Jail:
        """A jail with a scratch folder of its own, in which the harness finds its tools through JSTC_TOOLS."""
        return Jail(
            project=self.project,
            scratch=Path(tempfile.mkdtemp(dir=self.scratch)),
            readable=(HARNESS, self.tools, *self.settings, *readable),
            env={"JSTC_TOOLS": str(self.tools), **(env or {})},
        )

    def ask(self, script: str, request: object, kind: type[T], purpose: str, stop: Stop) -> T:
        """Runs a script of the harness that replaces the request in a file with its answer."""
        jail = self.jail()
        file = jail.scratch / "request.json"
        file.write_text(json.dumps(request, default=str))
        finished = self.sandbox.run([self.node, HARNESS / script, file], jail, _SECONDS, stop)
        if finished.code != 0:
            raise JstcError(f"Could not {purpose} ({finished.ended}): {finished.stderr.strip()[-500:]}")
        return msgspec.convert(json.loads(file.read_bytes()), kind)
