"""A session as one JSON file, which replays with no model and runs nothing."""

import json
from pathlib import Path

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.records import dumps
from jstc_tui.domain.store import Sessions
from jstc_tui.engine.log import Log, decode

_MARK = "jstc session"


def export_session(sessions: Sessions, id: str) -> bytes:
    """One event a line, so that it can be read and compared."""
    entries = sessions.open(id, False).read()
    return b'{"kind":"%s","format":%d,"events":[\n%s\n]}\n' % (_MARK.encode(), ev.FORMAT, b",\n".join(entries))


def import_session(sessions: Sessions, file: Path, project: Path | None) -> str:
    """Returns the new session's id. `project` is where the project lies here; by default, where it lay there."""
    events = decode(_entries(file), str(file))
    if not events or not isinstance(events[0], ev.Opened):
        raise JstcError(f"{file} is damaged: it does not start as a session does.")
    if project is None:
        project = Path([event.project for event in events if isinstance(event, ev.Opened | ev.Imported)][-1])
    journal = sessions.create(project)
    try:
        for event in (*events, ev.Imported(str(project.resolve()))):
            journal.append(dumps(event))
        Log(journal)
    except JstcError as error:
        journal.close()
        sessions.remove(journal.id)
        raise JstcError(str(error).replace(f"Session {journal.id}", str(file))) from error
    journal.close()
    return journal.id


def _entries(file: Path) -> list[bytes]:
    try:
        data = json.loads(file.read_bytes())
    except OSError as error:
        raise JstcError(f"Cannot read {file}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise JstcError(f"{file} is not a whole JSON file. Make it again with `jstc sessions export`.") from error
    if not isinstance(data, dict) or data.get("kind") != _MARK or not isinstance(data.get("events"), list):
        raise JstcError(f"{file} is not a jstc session. Make one with `jstc sessions export`.")
    if not isinstance(data.get("format"), int) or data["format"] > ev.FORMAT:
        raise JstcError(f"{file} was made by a newer jstc. Upgrade to open it.")
    return [json.dumps(event).encode() for event in data["events"]]
