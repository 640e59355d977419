"""What a confined command is given."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Jail:
    """`project` is the read-only working directory, and `scratch` the only writable place. Paths stay as they are."""

    project: Path
    scratch: Path
    readable: tuple[Path, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    memory_mb: int = 2048
    scratch_mb: int = 512
    shows_ignored: bool = False  # the files that Git ignores, and .env files: nothing that the run says may be kept

    def make_scratch(self) -> None:
        for name in ("tmp", "home"):
            (self.scratch / name).mkdir(parents=True, exist_ok=True)

    def environment(self, program: Path) -> dict[str, str]:
        """Built from nothing: the user's variables often hold secrets."""
        scratch = self.scratch.absolute()
        return {
            "PATH": os.pathsep.join([str(program.parent), "/usr/local/bin", "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "HOME": str(scratch / "home"),
            "TMPDIR": str(scratch / "tmp"),
            **self.env,
        }
