"""Reads a package.json."""

import json
from pathlib import Path
from typing import Any


class Manifest:
    """That of `folder`. It is empty if there is none, or if it has a `problem`."""

    def __init__(self, folder: Path) -> None:
        self.problem = ""
        self.manifest: dict[str, Any] = {}
        try:
            self.manifest = dict(json.loads((folder / "package.json").read_text("utf-8-sig", "replace")))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, TypeError, RecursionError) as error:
            self.problem = f"is not a valid package.json: {error}"

    def text(self, key: str) -> str:
        return value if isinstance(value := self.manifest.get(key), str) else ""

    def table(self, key: str) -> dict[str, Any]:
        return value if isinstance(value := self.manifest.get(key), dict) else {}
