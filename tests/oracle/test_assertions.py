"""The oracle alone: snapshots in, assertions out."""

import re

import pytest

from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import Call, Case, Check, Fixture, Let, ListOf, Lit, Raw, Record, Ref, type_of
from jstc_tui.domain.snapshot import Observation, Seen, Snapshot
from jstc_tui.oracle.assertions import Assertions

RESULT = Ref("result")
SYNTAX = Syntax(regexp=lambda pattern: Raw(pattern, "regexp"))
NO_CASE = Case(())


def plain(value, **more):
    return Seen(type_of(Lit(value)), Lit(value), size=len(value) if isinstance(value, str) else None, **more)


def record(**fields):
    return Seen("object", shape="record", parts=tuple(fields.items()))


def oracle(*observations, case=NO_CASE, files=None):
    return Assertions(
        case, Snapshot(observations, files, "/tmp/test-1", "/srv/team/shop", ("/home/ada",), r"0x[0-9a-f]{6,}"), SYNTAX
    )


def of(seen, how="made"):
    return [(one.subject.path, one.op, one.expected) for one in oracle(Observation(RESULT, how, seen)).all()]


@pytest.mark.parametrize(
    ("seen", "op", "expected"),
    [
        (plain(0.5), "equals", Lit(0.5)),
        (plain(0.1 + 0.2), "close", Lit(0.1 + 0.2)),
        (record(a=plain(1)), "equals", Record((("a", Lit(1)),))),
        (plain("/tmp/test-1/docs/a.txt"), "equals", Fixture("temp_path", (Lit("docs/a.txt"),))),
        (plain("cannot read /home/ada/x (yet)"), "matches", Lit("cannot read")),
        (plain("<Crate at 0x7f00aa11> is (full)"), "matches", Lit(r"is \(full\)")),
        (plain("/home/ada"), "type", Lit("string")),
        (plain("/srv/team"), "type", Lit("string")),
        (plain("/home/adam"), "equals", Lit("/home/adam")),
        (plain("\ud800"), "type", Lit("string")),
        (Seen("object", parts=(("PATH", plain("/bin")),), class_name="Env", local=True), "type", Lit("object")),
        (Seen("object", class_name="Crate", declared=True), "instance", Lit("Crate")),
    ],
)
def test_a_value_gets_the_strongest_check_that_any_machine_would_pass(seen, op, expected):
    assert of(seen) == [((), op, expected)]


def test_a_large_list_is_asserted_by_its_length_and_first_items():
    seen = Seen("object", shape="list", size=36, parts=tuple(enumerate(map(plain, range(36)))))
    assert of(seen) == [((), "length", Lit(36)), *(((at,), "equals", Lit(at)) for at in range(4))]


def test_fields_that_hold_something_come_first_and_methods_not_at_all():
    parts = (("owner", plain(None)), ("close", Seen("function", id=2)), ("size", plain(3)))
    assert of(Seen("object", class_name="Crate", parts=parts, id=1)) == [
        ((), "instance", Lit("Crate")),
        (("size",), "equals", Lit(3)),
        (("owner",), "equals", Lit(None)),
    ]
    assert of(Seen("object", class_name="Crate", parts=parts, declared=True))[0] == (("size",), "equals", Lit(3))


def test_an_object_is_named_where_it_appears_again():
    crate = Seen("object", class_name="Crate", id=7)
    holder = Seen("object", shape="list", parts=((0, crate),))
    found = oracle(
        Observation(Ref("crate"), "given", crate),
        Observation(RESULT, "made", crate),
        Observation(Ref("all"), "made", holder),
    )
    assert found.all() == (Check(RESULT, "same", Ref("crate")), Check(Ref("all"), "equals", ListOf((Ref("crate"),))))


def test_only_the_projects_own_wording_of_an_error_is_asserted():
    def message(seen):
        ((_, op, expected),) = of(Seen("error", parts=(("name", plain("RangeError")), ("message", seen))), "threw")
        assert op == "throws" and expected.fields[0] == ("name", Lit("RangeError"))
        return dict(expected.fields).get("message")

    assert message(plain("too large")) == Lit("too large")
    assert message(plain("Invalid array length", local=True)) is None
    assert re.search(message(plain("no settings [1] in /home/ada")).source, "no settings [1] in /Users/bob")


def test_only_files_that_changed_are_asserted():
    def content(name, text):
        return Observation(Fixture("read_file", (Lit(name),)), "made", plain(text))

    case = Case((Let("folder", Fixture("temp_folder", (Lit("docs"), Record((("sub/a.txt", Lit("old")),))))),))
    given = ("docs/", "docs/sub/", "docs/sub/a.txt")
    assert oracle(content("docs/sub/a.txt", "old"), case=case, files=given).all() == ()
    listing, written = oracle(content("docs/sub/a.txt", "new"), case=case, files=(*given, "more/")).all()
    assert (listing.subject, written.expected) == (Fixture("list_files"), Lit("new"))


def test_a_record_that_varies_gives_way_to_its_fields_under_the_languages_own_steps():
    seen = Seen("object", shape="record", parts=(("['at']", plain(5)), ("['id']", plain("a"))), keys=("at", "id"))
    found = oracle(Observation(RESULT, "made", seen))
    at, id = found.loosened(*found.all())
    assert id == Check(Ref("result", ("['id']",)), "equals", Lit("a"))
    assert found.loosened(at) == [Check(at.subject, "type", Lit("number"))]


def test_of_many_calls_the_one_with_the_tests_own_text_comes_first():
    def listed(*parts):
        return Seen("array", shape="list", parts=tuple(enumerate(parts)), size=len(parts))

    calls = listed(*(listed(plain("git"), plain(word)) for word in (*"abcdef", "main", *"ghijklmn")))
    spy = Observation(Ref("spy", ("calls",)), "recorded", calls)
    checks = oracle(spy, case=Case((Call("result", Ref("repository"), (Lit("main"),)),))).all()
    assert [check.subject.path for check in checks[:3]] == [("calls",), ("calls", 6), ("calls", 14)]
