"""Editing text in the user's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from jstc_tui.domain.errors import JstcError


def edit(text: str, suffix: str) -> str | None:
    """None if nothing was changed. The caller hands over the terminal first."""
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="jstc-") as folder:
        path = Path(folder, f"edit{suffix}")
        path.write_text(text, "utf-8", "replace")
        try:
            subprocess.run([*shlex.split(command), path], check=True)
            edited = path.read_text("utf-8", "replace")
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise JstcError(f"The editor `{command}` failed, so nothing changed. Set $EDITOR to yours.") from error
    return None if edited.strip() == text.strip() else edited
