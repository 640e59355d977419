"""Joins the sessions of a project's shards into one."""

import glob
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.shards import Shard
from jstc_tui.domain.text import first_few
from jstc_tui.engine.session import Session
from jstc_tui.session.inheritance import joined
from jstc_tui.session.share import Share
from jstc_tui.session.state import State

_MOST_NAMED = 5


def check_complete(parts: Mapping[str, State]) -> None:
    """`parts` are by the name that the user gave. Every file must be in exactly one."""
    names: dict[Shard, str] = {}
    for name, state in parts.items():
        if state.settings.shard is None:
            raise JstcError(f"{name} is not a shard: it ran without --shard.")
        if not state.index or not state.written:
            raise JstcError(f"{name} did not finish. Run shard {state.settings.shard} again.")
        shard = Shard.parse(state.settings.shard)
        if names.setdefault(shard, name) != name:
            raise JstcError(f"{names[shard]} and {name} are both shard {shard}. Give one of them.")
    total = Counter(shard.total for shard in names).most_common()[0][0]
    if other := next((shard for shard in names if shard.total != total), None):
        raise JstcError(f"{names[other]} is shard {other}, but the others split the project into {total}.")
    if missing := [f"{number}/{total}" for number in range(1, total + 1) if Shard(number, total) not in names]:
        named = first_few(missing, _MOST_NAMED)
        raise JstcError(f"Missing shard{'s' * (len(missing) > 1)}: {named}. Give the sessions of all {total}.")


def settings_for(given: Settings, project: Path, parts: Iterable[State]) -> Settings:
    """The shards' runner and folder, unless others are given."""
    first, *_ = states = list(parts)
    theirs = Path(first.settings.out or "")
    out = str(project / theirs.relative_to(first.project)) if theirs.is_relative_to(first.project) else None
    only = _patterns(states) if any(state.settings.narrowed for state in states) else ()
    return replace(given, model="none", runner=given.runner or first.settings.runner, out=given.out or out, only=only)


def _patterns(states: Sequence[State]) -> tuple[str, ...]:
    """For just the sources that the shards answer for, so that the merged figures are those of one narrowed run."""
    files = set[str]()
    for state in states:
        if state.scope is None:
            return ("*",)
        files |= {function.file for function in state.functions.values() if function.public}.intersection(state.scope)
    return tuple(f"{glob.escape(file[:-1])}[{file[-1]}]" for file in sorted(files)) or ("*",)


def merge(session: Session, parts: Mapping[str, State]) -> list[str]:
    """Into a new session. As with an import, every test runs again here. Returns why some are left out."""
    session.machine.step()  # carries over the project's last session, whose verdicts stand
    states = sorted(parts.values(), key=lambda state: Shard.parse(state.settings.shard))
    ids, here = [test.id for state in states for test in Share(state).wanted_tests()], session.state
    news = (event for event in joined((state, _unowned(state)) for state in states) if _is_news(event, here))
    session.record(ev.Carried("", (*news, ev.Written((), tuple(ids), ""))))  # which keeps them from being pruned
    session.record(ev.Imported(here.project))
    session.machine.read_sources()
    for name, state in parts.items():
        if differing := _differing(session.state, state):
            if absent := session.state.absent_languages:
                raise JstcError(f"{absent[0].file} files cannot be run here. {absent[0].reason}")
            named = first_few(differing, _MOST_NAMED)
            raise JstcError(f"{name} ran on other sources: {named}. Merge on the commit that it ran on.")
    session.machine.prepare()
    session.authoring.write()
    entries = (session.state.tests[id] for id in dict.fromkeys(ids) if id not in session.state.shelf.tests)
    return [f"{entry.test.title}: {entry.reason}" for entry in entries if not entry.wanted]


def _unowned(state: State) -> set[str]:
    """The functions that a shard knows of, but that are another's."""
    share, known = Share(state), {*state.work, *(found.suspect.function for found in state.all_suspects.values())}
    return {function for function in known if not share.holds(function)}


def _is_news(event: ev.Event, here: State) -> bool:
    is_known = isinstance(event, ev.Suspected) and event.suspect.id in here.all_suspects
    return not is_known and not isinstance(event, ev.Written | ev.Revised)


def _differing(here: State, shard: State) -> list[str]:
    """A narrowed shard has read only some of the sources."""
    differing = _digests(shard) ^ _digests(here) if shard.scope is None else _digests(shard) - _digests(here)
    return sorted({path for path, _ in differing})


def _digests(state: State) -> set[tuple[str, str]]:
    return {(path, file.digest) for path, file in state.reach.files.items()}
