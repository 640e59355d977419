"""Java source as bytes and as text."""

import re
from pathlib import Path

from jstc_tui.domain.errors import JstcError


class Undecodable(JstcError, OSError):
    """Whoever passes over a file that cannot be read passes over this one too."""

    def __init__(self, path: Path | str, reason: str) -> None:
        super().__init__(f"{path} cannot be read: {reason}.")
        self.strerror = reason


def normalised(content: bytes, encoding: str, path: Path | str) -> bytes:
    """As UTF-8 with Unix line ends and no byte order mark."""
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        remedy = f"Save it as {encoding}, or state its encoding in the Maven or Gradle build"
        raise Undecodable(path, f"it is not {encoding} text. {remedy}") from error
    except LookupError as error:
        remedy = "State it by its usual name, or convert the sources to UTF-8"
        raise Undecodable(path, f"jstc does not know the build's encoding, {encoding}. {remedy}") from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")


def in_ascii(code: str) -> str:
    """Java reads a Unicode escape as its character anywhere, so this compiles the same under any encoding."""
    return re.sub(r"[^\0-\x7f]", lambda char: "\\u" + char[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u"), code)
