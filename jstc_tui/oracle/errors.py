"""Which errors a test may expect: those that somebody meant."""

import re
from collections.abc import Iterable, Sequence

from jstc_tui.domain.case import Case, Check, Lit, fixture_of, walk
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.doubles import doubled
from jstc_tui.domain.outcome import Goals, Outcome

_MISUSE = re.compile(
    "(Type|Attribute|Reference|Index|Key|Assertion)Error|(NullPointer|ClassCast|.*OutOfBounds)Exception"
)
_ASKS_FOR_AN_ERROR = re.compile(r"(?i)abort|raise|throw|assert|check|require|valid|ensure|verify|parse|load|decode")
_MISSING_OR_MALFORMED = re.compile("ENOENT|NotFound|NoSuch|Syntax|Parse|Decode")
_STRAY = re.compile("E(ISDIR|NOTDIR|EXIST|NOTEMPTY|INVAL)|(IsADirectory|NotADirectory|FileExists)Error")
_LEFT_TO_OTHERS = "(raise NotImplementedError|throw new UnsupportedOperationException)"
_ONLY_REFUSES = re.compile(rf'[:{{"]\s*{_LEFT_TO_OTHERS}.*\s*}}?\s*$')


class Errors:
    def __init__(self, index: Index, goals: Goals) -> None:
        self._index, self._goals = index, goals

    def is_meant(self, case: Case, probed: Outcome, function: Function | None) -> bool:
        """The project words the error, throws or documents it, or it comes from a file or a double of the test's."""
        errors = (one.expected for one in case.checks if one.expects_error)
        marks = {key: getattr(mark, "value", "") for error in errors for key, mark in getattr(error, "fields", ())}
        name = str(marks.get("name", ""))
        if name == "NotImplementedError" and function and function.source and name not in function.source:
            return False  # of a part that the test should have supplied
        if "message" in marks or (function and name and name in function.doc):
            return True
        throws = any(self._goals[goal].construct == "throw" for goal in probed.covered)
        given = Case(tuple(one for one in case.statements if not fixture_of(one, "environment")))
        # A file that is wrong among doubles is only what a double should have replied otherwise.
        if (probed.cause == "file system" and given.fixtures("replace")) or not given.fixtures("file", "double"):
            return throws
        failures = (reply.action in ("throws", "rejects") for one in doubled(case) for _, reply in one.replies)
        is_caused = probed.cause == "file system" or any(failures) or _MISSING_OR_MALFORMED.search(probed.any_error)
        line = self._line(*probed.ended_at)
        return not _MISUSE.fullmatch(name) and bool(throws or is_caused or not line or _ASKS_FOR_AN_ERROR.search(line))

    def _line(self, file: str, number: int) -> str:
        around = (one for one in self._index.functions if one.file == file and one.line <= number <= one.end_line)
        return next(("".join(one.source.split("\n")[number - one.line :][:1]) for one in around), "")


def is_left_to_others(function: Function) -> bool:
    """All that it does is to say that a subclass should implement it."""
    return bool(_ONLY_REFUSES.search(function.source)) and not (function.guards or function.calls)


def is_stray(checks: Sequence[Check], called: Iterable[Function]) -> bool:
    """Whether they expect the system's complaint about a file in a folder's place, or the like, which no code names."""
    texts = (str(one.value) for check in checks for one in walk(check.expected) if isinstance(one, Lit))
    codes = [text for text in texts if _STRAY.fullmatch(text)]
    return bool(codes) and not any(codes[0] in one.source or codes[0] in one.doc for one in called)
