"""A session as one JSON file, which replays with no model and runs nothing."""

import json
from pathlib import Path

from jstc_tui.domain import events as ev
from jstc_tui.domain import limits
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.records import dumps
from jstc_tui.domain.store import Sessions
from jstc_tui.session.log import Log, MemoryJournal

_MARK = "jstc session"


def export_session(sessions: Sessions, id: str) -> bytes:
    """One event a line, so that it can be read and compared."""
    entries = sessions.open(id, False).read()
    return b'{"kind":"%s","format":%d,"events":[\n%s\n]}\n' % (_MARK.encode(), ev.FORMAT, b",\n".join(entries))


def read_session(file: Path) -> Log:
    """Replays an exported session, and stores nothing."""
    journal, events = MemoryJournal(), _events(file)
    if not events or not isinstance(events[0], dict) or events[0].get("_") != ev.Opened.__name__:
        raise JstcError(f"{file} is damaged: it does not start as a session does.")
    for event in events:
        journal.append(json.dumps(event).encode())
    try:
        return Log(journal)
    except JstcError as error:
        raise JstcError(str(error).replace(f"Session {journal.id}", str(file))) from error


def find_session(sessions: Sessions, name: str) -> Log:
    """An exported file, or else a session of this machine."""
    is_file = Path(name).exists() or not name.isalnum()
    return read_session(Path(name)) if is_file else Log(sessions.open(name, False))


def import_session(sessions: Sessions, file: Path, project: Path | None) -> str:
    """Returns the new session's id. `project` is where the project lies here; by default, where it lay there."""
    log = read_session(file)
    if project is None and "\0" in log.state.project:
        raise JstcError(f"{file} is damaged: its project is not a path. Give one with --project.")
    project = project or Path(log.state.project)
    journal = sessions.create(project)
    try:
        for event in (*log.events, ev.Imported(str(project.resolve()))):
            journal.append(dumps(event))
    except BaseException:  # Without its last event, it would pass for a session of this machine.
        journal.close()
        sessions.remove(journal.id)
        raise
    journal.close()
    return journal.id


def _events(file: Path) -> list[object]:
    too_deep = JstcError(f"{file} nests deeper than the limit of {limits.SESSION_NESTING} levels, as no session does.")
    try:
        data = json.loads(limits.read_within(file, limits.SESSION_BYTES, "a session"))
    except OSError as error:
        raise JstcError(f"Cannot read {file}: {error.strerror}.") from error
    except RecursionError as error:
        raise too_deep from error
    except ValueError as error:
        raise JstcError(f"{file} is not a whole JSON file. Make it again with `jstc sessions export`.") from error
    if not isinstance(data, dict) or data.get("kind") != _MARK or not isinstance(data.get("events"), list):
        raise JstcError(f"{file} is not a jstc session. Make one with `jstc sessions export`.")
    if not isinstance(data.get("format"), int) or data["format"] > ev.FORMAT:
        raise JstcError(f"{file} was made by a newer jstc. Upgrade to open it.")
    if _depth(data) > limits.SESSION_NESTING:
        raise too_deep
    events: list[object] = data["events"]
    return events


def _depth(data: object) -> int:
    depth, level = 0, [data]
    while level := [value for value in level if isinstance(value, dict | list)]:
        level = [item for value in level for item in (value.values() if isinstance(value, dict) else value)]
        depth += 1
    return depth
