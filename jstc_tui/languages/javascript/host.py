"""Where and how a project's JavaScript runs."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.store import Cache
from jstc_tui.sandbox import Jail, Sandbox

HARNESS = Path(__file__).parent / "harness"


@dataclass(frozen=True)
class Host:
    project: Path
    node: Path
    tools: Path  # holds the node_modules that the harness needs
    sandbox: Sandbox
    cache: Cache
    scratch: Path  # removed when the language closes

    def jail(self, *readable: Path, env: Mapping[str, str] | None = None) -> Jail:
        """A jail with a scratch folder of its own, in which the harness finds its tools through JSTC_TOOLS."""
        return Jail(
            project=self.project,
            scratch=Path(tempfile.mkdtemp(dir=self.scratch)),
            readable=(HARNESS, self.tools, *readable),
            env={"JSTC_TOOLS": str(self.tools), **(env or {})},
        )
