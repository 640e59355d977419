"""The files in a case's temporary folder."""

import posixpath
import re

from jstc_tui.domain.case import Case, Fixture, Lit, Record, Value, transform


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


def with_file(case: Case, path: str) -> Case | None:
    """With an empty file at that path, if it is in a folder that the case makes. A bare name is taken for a folder."""
    folder = next((one for one in case.fixtures("temp_folder") if path.startswith(f"{file_name(one)}/")), None)
    if folder is None or path in files_given(case) or "*" in path:  # a glob is no name
        return None
    name = path.removeprefix(f"{file_name(folder)}/")
    file = name if "." in posixpath.basename(name) else f"{name}/notes.txt"
    files = dict(getattr(folder.args[-1], "fields", ())) | {file: Lit("{}" if file.endswith(".json") else "")}
    fuller = Fixture("temp_folder", (folder.args[0], Record(tuple(files.items()))))
    return transform(case, lambda value: fuller if value == folder else value)
