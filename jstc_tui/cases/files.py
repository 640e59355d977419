"""The files in a case's temporary folder."""

import posixpath
import re

from jstc_tui.domain.case import Case, Fixture, Lit, Value


def file_name(file: Fixture) -> str:
    return str(getattr(file.args[0], "value", "")) if file.args else ""


def files_given(case: Case) -> dict[str, Value | None]:
    """What the test puts in its folder, by name. A folder ends in "/", and has no content."""
    given: dict[str, Value | None] = {}
    for file in case.fixtures("temp_file", "temp_folder"):
        name, content = file_name(file), next(iter(file.args[1:]), Lit(""))
        if file.kind == "temp_file":
            given[posixpath.normpath(name)] = content
        else:
            given[posixpath.normpath(name) + "/"] = None
            given |= {posixpath.normpath(f"{name}/{inner}"): text for inner, text in getattr(content, "fields", ())}
    given |= {name[: slash.end()]: None for name in given for slash in re.finditer("/", name)}
    given.pop("./", None)
    return given
