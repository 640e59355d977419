"""The texts and numbers that a case passes in, each with what the code wants there."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from jstc_tui.cases.editing import name_of
from jstc_tui.cases.input_profiles import InputProfile, InputProfiles
from jstc_tui.cases.quotations import Quotable
from jstc_tui.cases.replies import reply_profile
from jstc_tui.domain.case import Call, Case, Fixture, Func, Let, Lit, Place, Record, Value, children, class_defined
from jstc_tui.domain.code import ELEMENT, SETTER, Function
from jstc_tui.domain.doubles import is_in_double


class Slot(NamedTuple):
    place: Place
    value: Quotable
    profile: InputProfile
    is_content: bool = False  # of a file, whose path the profile is about


def slots(case: Case, functions: Mapping[str, Function], profiles: InputProfiles) -> Iterator[Slot]:
    """`functions` are by the name of each call's result. What says which fixture it is, such as a name, is left out."""
    last = next(reversed(list(functions.values())), None)
    for place, value, profile in arguments(case, functions, profiles):
        for slot in _inside(value, place, profile):
            if is_in_double(case, slot.place) and not slot.is_content:
                function = functions.get(name_of(case.statements[place[0]]), last)
                slot = slot._replace(profile=reply_profile(case, slot.place, function, profiles))
            yield slot


def arguments(
    case: Case, functions: Mapping[str, Function], profiles: InputProfiles
) -> Iterator[tuple[Place, Value, InputProfile]]:
    """Those of its calls, and what its variables hold."""
    for position, statement in enumerate(case.statements):
        if isinstance(statement, Call):
            function = functions.get(statement.name)
            names = [param.name for param in function.params] if function else []
            for at, argument in enumerate(statement.args):
                profile = profiles.param(function, statement.position_of(at, names))
                member = str(statement.callee.path[-1]) if statement.callee.path and not function else ""
                yield (position, at + 1), argument, profile.member(member[:-1]) if member.endswith(SETTER) else profile
        elif isinstance(statement, Let) and not class_defined(statement):
            yield (position, 0), statement.value, profiles.anything


def _inside(value: Value, place: Place, profile: InputProfile) -> Iterator[Slot]:
    match value:
        case Lit(str() | int() | float() as scalar) if not isinstance(scalar, bool):
            yield Slot(place, scalar, profile)
        case Fixture("temp_file", (_, Lit(str(content)))):
            yield Slot((*place, 1), content, profile, is_content=True)
        case Fixture("process"):
            return  # its output has the form that the code parses, which no other text would have
        case Fixture("request_context", (_, groups)):
            yield from _inside(groups, (*place, 1), profile)
        case Fixture(_, args):
            for at in range(value.role.fixed, len(args)) if value.role.part == "double" else ():
                yield from _inside(args[at], (*place, at), profile)
        case Record(fields):
            for at, (key, field) in enumerate(fields):
                yield from _inside(field, (*place, at), profile.member(key))
        case _:
            for at, child in enumerate(children(value)):
                yield from _inside(child, (*place, at), profile.member("()" if isinstance(value, Func) else ELEMENT))
