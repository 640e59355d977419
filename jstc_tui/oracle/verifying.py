"""Which calls to doubles a test verifies: those that are the function's effect, with their arguments."""

import re
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, replace

from jstc_tui.domain.case import Case, Check, Let, ListOf, Lit, Ref, children
from jstc_tui.domain.doubles import CALLS, Doubled, doubled, is_double
from jstc_tui.domain.text import words
from jstc_tui.oracle.assertions import MAX_ITEMS

MAX_VERIFIED = 4  # functions, in one test
MAX_PARTS = 3  # of calls that are too long to write out
_LOGGING = re.compile(r"log|trace|debug|verbose|info|warn|warning|error|exception|fatal")
_LOOKUP = re.compile(
    "find|get|read|load|lookup|list|count|exists|has|is|select|search|collection|db|connect"
    "|which|resolve|determine|parse|decode|verify|compare"
)
_ONLY_ASKS = re.compile(f"{_LOOKUP.pattern}|to|should|ensure|assert|check")


@dataclass(frozen=True)
class _Record:
    """What one function of a double was called with."""

    member: str
    checks: dict[int, Check]  # by position in the case
    answers: bool = False  # it has a reply with a value
    is_link: bool = False  # of a chain: its reply is there to be called in its turn
    fails: bool = False

    @property
    def calls(self) -> ListOf | None:
        """All of them, if they can be written out."""
        whole = (one for one in self.checks.values() if one.op == "equals" and _inside(one) == ())
        return next((one.expected for one in whole if isinstance(one.expected, ListOf)), None)

    @property
    def times(self) -> int:
        lengths = (one.expected for one in self.checks.values() if one.op == "length" and _inside(one) == ())
        counted = next((one.value for one in lengths if isinstance(one, Lit) and isinstance(one.value, int)), 0)
        return len(self.calls.items) if self.calls else counted

    @property
    def is_incidental(self) -> bool:
        """Logging, a precondition, and taking the result of another call, as in `.toArray()`."""
        is_bare = self.calls is not None and all(call == ListOf() for call in self.calls.items)
        return bool(_LOGGING.fullmatch(self.member)) or (is_bare and (self.answers or self._starts(_ONLY_ASKS)))

    @property
    def is_lookup(self) -> bool:
        return self.is_link or (self.answers and self._starts(_LOOKUP))

    def _starts(self, verbs: re.Pattern[str]) -> bool:
        return any(map(verbs.fullmatch, words(self.member)[:1]))

    def telling(self) -> list[int]:
        """Its checks, but not the sizes and types of arguments."""
        return [at for at, one in self.checks.items() if one.op not in ("length", "type") or _inside(one) == ()]

    def essential(self) -> list[int]:
        parts = [at for at in self.telling() if self.checks[at].op != "length"]
        parts = [at for at in parts if _inside(self.checks[at])[:1] == _inside(self.checks[parts[0]])[:1]][:MAX_PARTS]
        counts = [at for at in self.telling() if self.checks[at].op == "length"]
        return counts * (self._is_retry or not parts) + parts

    @property
    def _is_retry(self) -> bool:
        """The length of any other series is not the test's point."""
        shown = {_inside(one)[0] for one in self.checks.values() if _inside(one)}
        return self.times > 1 and (self.answers or self.fails) and (len(shown) < 2 or self.times <= MAX_ITEMS)


def recorded_calls(case: Case) -> set[int]:
    """The positions of all checks on calls to doubles."""
    return {at for record in _records(case) for at in record.checks}


def verifiable(case: Case) -> list[Check]:
    """Its checks, but for those of calls that not even a mutant is a reason to verify."""
    records = _records(case)
    wanted = {at for record in records if not record.is_incidental for at in record.telling()}
    unwanted = {at for record in records for at in record.checks} - wanted
    calls = {at for record in records if record.calls for at in record.checks}
    kept = (
        _unrepeated(check) if at in calls else [check] for at, check in enumerate(case.checks) if at not in unwanted
    )
    return [check for checks in kept for check in checks]


def _unrepeated(calls: Check) -> list[Check]:
    """A retry is verified by its count and one of its calls."""
    subject, items = calls.subject, children(calls.expected)
    if not isinstance(subject, Ref) or len(items) < 2 or len(set(items)) > 1:
        return [calls]
    first = [Check(replace(subject, path=(*subject.path, 0)), "equals", items[0])] * (items[0] != ListOf())
    return [Check(subject, "length", Lit(len(items))), *first]


def effects_on_doubles(case: Case) -> list[int]:
    """The positions of the checks that always stay. A lookup is the effect only of a function that has no other.

    A test of a failure is about how it is handled, or else about the attempts.
    """
    made = [record for record in _records(case) if record.times and not record.is_incidental]
    effects = [record for record in made if not record.is_lookup] or [one for one in made if one.calls]
    effects = [record for record in effects if record.times > 1 or not (record.fails or case.expects_error)]
    return [at for record in effects[-MAX_VERIFIED:] for at in record.essential()]


def _inside(check: Check) -> tuple[str | int, ...]:
    """The path from the list of calls to what is checked."""
    assert isinstance(check.subject, Ref)
    return check.subject.path[check.subject.path.index(CALLS) + 1 :]


def _records(case: Case) -> list[_Record]:
    names = {one.name for one in case.statements if isinstance(one, Let) and is_double(one.value)}
    checks: dict[Ref, dict[int, Check]] = defaultdict(dict)
    for position, check in enumerate(case.checks):
        if isinstance(subject := check.subject, Ref) and subject.name in names and CALLS in subject.path[:2]:
            checks[Ref(subject.name, subject.path[: subject.path.index(CALLS) + 1])][position] = check
    given = {double.calls: double for double in doubled(case)}
    return [_record(given.get(calls), calls, own, names) for calls, own in checks.items()]


def _record(double: Doubled | None, calls: Ref, checks: dict[int, Check], doubles: Set[str]) -> _Record:
    """A method that was called need not be among a double's members."""
    if double is None:
        return _Record(str(calls.path[0]).partition("(")[0], checks)
    given = [(reply.action, value) for _, reply in double.replies for value in reply.values]
    answers = any(action in ("returns", "resolves") for action, _ in given)
    is_link = any(action == "returns" and getattr(value, "name", "") in doubles for action, value in given)
    fails = any(action in ("throws", "rejects") for action, _ in given)
    return _Record(double.name, checks, answers, is_link, fails)
