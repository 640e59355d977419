"""One comparison, from the changed files to its result."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TypeVar

from jstc_tui.diff.counterparts import Counterparts
from jstc_tui.diff.edits import edited_lines, lines_of, readers_of
from jstc_tui.diff.hunt import Hunt
from jstc_tui.diff.sides import Side
from jstc_tui.diff.wording import difference
from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import Function, Index, Skipped, SourceFile
from jstc_tui.domain.differences import Comparison, Difference, Tree, Unreached, Versions
from jstc_tui.domain.errors import Cancelled, JstcError, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.sketch import Sketch
from jstc_tui.generation.search.straining import Leads
from jstc_tui.session.scope import matches
from jstc_tui.suite import ProjectSuite

T = TypeVar("T")
_GRACE_SECONDS = 3.0  # to finish shrinking what was found at the last moment
_IGNORED = "Git now ignores it"


def compare(
    versions: Versions,
    settings: Settings,
    seconds_left: Callable[[], float],
    stop: Stop = never,
    announce: Callable[[str], None] = lambda _: None,
) -> Comparison:
    """A stop gives what has been found so far. Raises JstcError if there is a change and nothing could be compared."""
    nothing = Comparison(versions.revision, versions.commit)
    if not (versions.changed or versions.ignored):
        return nothing

    def is_over(grace: float = 0) -> bool:
        return stop() or seconds_left() + grace <= 0

    sketches = [tree.language().analyser.sketch() for tree in (versions.old, versions.new)]
    sources = {path for sketch in sketches for path in sketch.sources}
    files = [path for path in versions.changed if path in sources]
    data = [path for path in versions.changed if path not in sources]
    readers = {path for sketch in sketches for path in readers_of(data, sketch)}
    suffixes = tuple({path[path.rfind(".") :] for path in sources})
    ignored = tuple(Skipped(path, _IGNORED) for path in versions.ignored if path.endswith(suffixes))
    if not (files or readers):
        return replace(nothing, skipped=ignored)
    try:
        old, new, counterparts = _sides(versions, sketches, files, readers, is_over)
    except Cancelled:
        if stop():
            raise
        raise JstcError("The budget ran out while reading the two versions. Give a larger --budget.") from None
    if settings.only and not any(matches(one, settings.only) for side in (old, new) for one in side.index.functions):
        raise JstcError(f"No function near the change matches --only {' '.join(settings.only)}.")
    stops = is_over, lambda: is_over(_GRACE_SECONDS)
    hunt = Hunt((old, new), [*counterparts.broken.values()], _leads(old, new), settings, stops, announce)
    result = replace(nothing, files=(*files, *data * bool(readers and not files)), ended="deadline")
    with suppress(Cancelled):
        for steps in count():
            if steps >= (math.inf if settings.steps is None else settings.steps):
                result = replace(result, ended="steps")
            elif not is_over() and not hunt.step():
                result = replace(result, ended="dry")
            if result.ended != "deadline" or is_over():
                break
    unloadable, skipped = _unloadable(old.index, new.index, files)
    result = replace(
        result,
        differences=(*unloadable, *_differences(hunt, versions, old, new)),
        alterations=tuple(counterparts.alterations()),
        unreached=tuple(_unreached(old, new, counterparts)),
        unsteady=tuple(hunt.findings.unsteady),
        skipped=(*skipped, *ignored),
        inputs=hunt.inputs,
        ended="stopped" if stop() else result.ended,
    )
    _refuse_an_empty(result)
    return result


def _sides(
    versions: Versions, sketches: list[Sketch], files: list[str], readers: Set[str], stop: Stop
) -> tuple[Side, Side, Counterparts]:
    """Only the changed files are read, with those that import them and all that either import."""
    affected = {path for one in sketches for path in one.reaching({*files, *readers}, set(one.sources))}
    folders = versions.old.folder, versions.new.folder
    edited = {path: edited_lines(path, *(lines_of(folder / path) for folder in folders)) for path in files}
    try:
        before = _indexed(versions.old, sketches[0], affected, stop)
    except JstcError as error:
        raise JstcError(f"At {versions.revision}: {str(error).replace(f'{versions.old.folder}/', '')}") from error
    after = _indexed(versions.new, sketches[1], affected, stop)
    broken = {one.file for index in (before, after) for one in index.skipped if _problem(index, one.file)}
    pairs = Counterparts(before, after, broken)
    return (
        Side("old", versions.old, before, {path: lines[0] for path, lines in edited.items()}, readers, pairs.to_new),
        Side("new", versions.new, after, {path: lines[1] for path, lines in edited.items()}, readers, pairs.to_old),
        pairs,
    )


def _indexed(tree: Tree, sketch: Sketch, affected: Set[str], stop: Stop) -> Index:
    language, own = tree.language(), set(sketch.sources).intersection(affected)
    needed = sketch.closure(own)
    needed.update(*map(sketch.packages, list(needed)))
    index = language.analyser.index(stop, needed | sketch.tests_for(own, set(sketch.tests)))
    language.runner.prepare(index, stop)
    return index


def _problem(index: Index, file: str) -> Skipped | None:
    """Why a source cannot be run."""
    loads = file in index.by_path and index.by_path[file].loads
    reasons = (one for one in index.skipped if one.file == file or (one.is_language and file.endswith(one.file[1:])))
    return None if loads else next(reasons, None)


def _unloadable(old: Index, new: Index, changed: list[str]) -> tuple[list[Difference], list[Skipped]]:
    """A file that no longer loads is a difference. Any other that does not load has only not been compared."""
    differences, skipped = [], []
    for file in dict.fromkeys((*changed, *old.by_path)):
        before, after = _problem(old, file), _problem(new, file)
        if after and not before and file in old.by_path:
            reason = f"does not load: {after.reason}"
            differences.append(Difference(file, file, file, after.line, "", "loads", reason))
        elif file in changed and (problem := after or before) and not problem.is_copy:
            skipped.append(Skipped(file, problem.reason if after else f"in the old version, {problem.reason}"))
    return differences, skipped


def _leads(old: Side, new: Side) -> Leads:
    """The literals that only one version has count most, and then those on the changed lines."""
    constants: list[dict[Scalar, None]] = []
    patterns: list[dict[str, None]] = []
    for side in (old, new):
        holders: list[SourceFile | Function] = [*side.aim.functions.values()]
        holders += (side.index.by_path[file] for file in sorted(side.aim.files))
        constants.append(
            dict.fromkeys(one for holder in holders for one in holder.constants if str(one).count(" ") < 3)
        )
        patterns.append(dict.fromkeys(one for holder in holders for one in holder.patterns))
    text = old.aim.text + new.aim.text

    def weighed(versions: list[dict[T, None]]) -> tuple[T, ...]:
        shown = [one for one in {**versions[0], **versions[1]} if str(one) in text]
        own = [one for version in versions for one in version if not all(one in other for other in versions)]
        return (*own, *own, *shown)

    before, after = (frozenset(re.findall(r"\w+", side.aim.text)) for side in (old, new))
    return Leads(weighed(constants), weighed(patterns), before ^ after)


def _differences(hunt: Hunt, versions: Versions, old: Side, new: Side) -> list[Difference]:
    trees = {"old": (old, versions.old), "new": (new, versions.new)}
    suites = {
        version: ProjectSuite(tree.folder, side.index, side.runner.goals, side.language.suites(side.index))
        for version, (side, tree) in trees.items()
        if any(finding.trial.own.side is side for finding in hunt.findings.found)
    }
    found = (difference(finding, suites) for finding in hunt.findings.found)
    distinct = {(one.code, one.old, one.new): one for one in found}
    return sorted(distinct.values(), key=lambda one: (one.file, one.line, len(one.code)))


def _unreached(old: Side, new: Side, counterparts: Counterparts) -> Iterator[Unreached]:
    """But for the lines of functions that only one version has."""
    for side, lone in ((new, counterparts.added), (old, counterparts.removed)):
        files: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for extent, lines in enumerate(side.aim.unreached(side.covered)):
            for file, line in lines:
                if not any(one.file == file and one.line <= line <= one.end_line for one in lone):
                    files[file][extent].append(line)
        yield from (Unreached(file, side.version, (*never,), (*partly,)) for file, (never, partly) in files.items())


def _refuse_an_empty(result: Comparison) -> None:
    """It must not pass for one that has found no difference."""
    if result.inputs or result.differences:
        return
    if result.ended == "stopped":
        raise Cancelled
    if result.ended != "dry":
        raise JstcError("No input had run on both versions when the limit was reached. Give a larger --budget.")
    if result.skipped:
        causes = "".join(f"\n  {one.file}: {one.reason}" for one in result.skipped[:10])
        raise JstcError(f"Nothing could be compared, since the changed code does not run:{causes}")
