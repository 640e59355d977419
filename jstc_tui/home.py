"""Where jstc keeps its models, sessions, tools and caches."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs


@dataclass(frozen=True)
class Home:
    """Only names the folders: whoever writes to one creates it."""

    root: Path

    @classmethod
    def locate(cls) -> Self:
        """JSTC_HOME, else the checkout that jstc runs from, else the platform's data folder."""
        if chosen := os.environ.get("JSTC_HOME"):
            return cls(Path(chosen).expanduser().resolve())
        checkout = Path(__file__).resolve().parent.parent
        if (checkout / "pyproject.toml").is_file() and (checkout / "models").is_dir():
            return cls(checkout)
        return cls(platformdirs.user_data_path("jstc", appauthor=False))

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def sessions(self) -> Path:
        return self.root / "sessions"

    @property
    def tools(self) -> Path:
        return self.root / "tools"

    @property
    def cache(self) -> Path:
        return self.root / "cache"
