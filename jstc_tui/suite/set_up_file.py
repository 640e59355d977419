"""The file in which set-ups are kept with a project. People edit it, so jstc only ever adds to its end."""

import json
import posixpath
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

from jstc_tui.domain import limits
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.set_ups import FILE, SetUp
from jstc_tui.domain.suite import FileChange
from jstc_tui.suite import disk

_TABLE = "set-up"
_HEADING = "# Lines that jstc puts in front of the calls that it tries. Tests that need them hold a copy.\n"
_SHAPE = f"Each is a [[{_TABLE}]] with two texts: `file`, the path of a source, and `code`."


def kept_set_ups(project: Path) -> list[SetUp]:
    path = project / FILE
    if path.is_symlink():
        raise JstcError(f"{FILE} is a symbolic link, and jstc reads set-ups only from the project. Copy the file.")
    try:
        return _parsed(limits.read_within(path, limits.SET_UP_BYTES, "set-ups").decode("utf-8-sig"))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise JstcError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise JstcError(f"{FILE} is not UTF-8 text. Save it again in UTF-8.") from error


def adding(project: Path, set_ups: Sequence[SetUp]) -> FileChange:
    before = disk.read(project / FILE)
    text = disk.plain(before).rstrip("\n") + "\n" if before else _HEADING
    text += "".join(f"\n[[{_TABLE}]]\nfile = {_quoted(one.file)}\ncode = {_lines(one.code)}\n" for one in set_ups)
    _parsed(text)  # the file may list them in a form that nothing can follow
    return FileChange(project / FILE, before, disk.like(before, text))


def _parsed(text: str) -> list[SetUp]:
    try:
        tables = (data := tomllib.loads(text)).pop(_TABLE, [])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise JstcError(f"{FILE} is not valid TOML: {error}.") from error
    if data or not isinstance(tables, list):
        raise JstcError(f"{FILE} has `{next(iter(data), _TABLE)}`, which is no list of set-ups. {_SHAPE}")
    for number, table in enumerate(tables, 1):
        if not isinstance(table, dict) or {key: type(one) for key, one in table.items()} != {"file": str, "code": str}:
            raise JstcError(f"Set-up {number} in {FILE} cannot be read. {_SHAPE}")
    return [SetUp(dedent(one["code"]).strip(), posixpath.normpath(one["file"].replace("\\", "/"))) for one in tables]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _lines(code: str) -> str:
    """As they are, unless TOML cannot hold them so."""
    literal = f"'''\n{code}\n'''"
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(f"code = {literal}") == {"code": f"{code}\n"}:
            return literal
    return _quoted(code)
