"""What counts as a difference between two runs, and which functions are the same in two versions."""

import pytest

from jstc_tui.diff.counterparts import Counterparts
from jstc_tui.diff.edits import edited_lines
from jstc_tui.diff.snapshots import mismatches
from jstc_tui.domain.case import Call, Case, Export, Lit, Ref
from jstc_tui.domain.code import CallSite, Function, Index, Param
from jstc_tui.domain.outcome import Outcome, Result
from jstc_tui.domain.snapshot import Observation, Seen, Snapshot


def seen(value, class_name=""):
    if isinstance(value, Seen):
        return value
    if isinstance(value, dict):
        parts = tuple((key, seen(part)) for key, part in value.items())
        return Seen("object", shape="" if class_name else "record", parts=parts, class_name=class_name)
    if isinstance(value, list):
        return Seen("object", shape="list", parts=tuple(enumerate(map(seen, value))), size=len(value), id=1)
    return Seen("string" if isinstance(value, str) else "number", Lit(value))


def returning(value, project="/work/shop"):
    snapshot = Snapshot((Observation(Ref("result"), "made", seen(value)),), project=project)
    return Outcome("ok", results=(Result("returned"),), snapshot=snapshot, cost=100)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (returning(0.1 + 0.2), returning(0.3)),
        (returning({"a": 1, "b": 2}), returning({"b": 2, "a": 1})),
        (returning("/tmp/copy/shop/a.js:3 failed", "/tmp/copy/shop"), returning("/work/shop/a.js:9 failed")),
        (returning(seen({"items": [1], "size": 1}, "Stack")), returning(seen({"list": [1], "size": 1}, "Pile"))),
        (returning(seen({"items": [1]}, "Stack")), returning(seen({"items": {"0": 1}}, "Stack"))),
        (Outcome("accident", "x.map is not a function"), Outcome("accident", "x is not iterable")),
        (Outcome("timeout", "it runs too long", cost=150), returning(1)),
    ],
)
def test_these_runs_agree(old, new):
    assert mismatches(old, new, {"Stack"}) == []


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        (returning(10**12), returning(10**12 + 1), ()),
        (returning(1), returning("1"), ()),
        (returning(1), returning(True), ()),
        (returning([1, 2]), returning([1, 2, 3]), ()),
        (returning({"a": [1, 2]}), returning({"a": [1, 3]}), ("a", 1)),
        (returning({"a": 1}), returning({"a": 1, "b": 2}), ("b",)),
        (returning(seen({"size": 1}, "Stack")), returning(seen({"size": 2}, "Stack")), ("size",)),
        (returning(seen({"size": 1}, "Stack")), returning(seen({"size": 1}, "Queue")), ()),
        (Outcome("accident", "x is undefined"), returning(1), ()),
        (Outcome("timeout", "it runs too long", cost=15_000), returning(1), ()),
    ],
)
def test_these_runs_differ(old, new, path):
    assert [one.path for one in mismatches(old, new, {"Stack", "Queue"})] == [path]


def test_comments_and_blank_lines_are_no_edit():
    old, new = ["a = 1", "// why", "b = 2", "c = 3"], ["", "a = 1", "// because", "c = 3", "d = 4"]
    assert edited_lines("a.js", old, new) == ([3], [5])


@pytest.mark.parametrize(
    ("file", "text", "old", "new", "is_code"),
    [
        ("a.py", "total = (price\n{}\n)", "    * 2", "    * 3", True),
        ("a.py", "half = (price\n{}\n)", "    // 2", "    // 3", True),
        ("a.py", 'page = """\n{}\n"""', "# Orders", "# Bills", True),
        ("a.py", "page = 1\n{}\n", "# Orders", "# Bills", False),
        ("a.js", "page = `\n{}\n`;", "", " ", True),
        ("a.js", "page = `\n{}\n`;", "break  ", "break", True),
        ("a.js", "/**\n{}\n */", " * 2", " * 3", False),
        ("A.java", "int total = price\n{}\n", "    * 2;", "    * 3;", True),
    ],
)
def test_what_only_looks_like_a_comment_is_an_edit(file, text, old, new, is_code):
    versions = (text.format(line).split("\n") for line in (old, new))
    assert edited_lines(file, *versions) == ([2] * is_code, [2] * is_code)


def function(file, name, *params, body="return a + b * 2", calls=()):
    sites = tuple(CallSite(1, "", callee) for callee in calls)
    parameters, source = tuple(map(Param, params)), f"function {name} {body}"
    return Function(
        f"{file}:{name}",
        name,
        file,
        1,
        1,
        source,
        params=parameters,
        public=True,
        access=Export(file, (name,)),
        calls=sites,
    )


def paired(old, new):
    return Counterparts(*(Index("shop", functions=one, entries=(("shop", "index.js"),)) for one in (old, new)))


def test_an_internal_function_may_move_take_another_name_and_other_arguments():
    user = function("index.js", "total", body="x", calls=("a.js:add", "a.js:scale"))
    old = user, function("a.js", "add", "a", "b"), function("a.js", "scale", "a", "by", body="return a * by")
    new = user, function("b.js", "plus", "a", "b"), function("a.js", "scale", "by", "a", body="return a * by")
    pairs = paired(old, new)
    assert pairs.to_old.of(Case((Call("v", Export("b.js", ("plus",))),))).calls[0].callee == Export("a.js", ("add",))
    assert not pairs.broken and pairs.to_old.unmatched == {"a.js:scale"}
    assert {(one.kind, one.new) for one in pairs.alterations()} == {("renamed", "plus"), ("signature", "scale(by, a)")}


def test_what_the_entry_offers_must_keep_its_name():
    pairs = paired(
        (function("index.js", "add"),), (function("index.js", "plus"), function("index.js", "neg", body="-a"))
    )
    assert [*pairs.broken] == ["index.js:add"] and [one.name for one in pairs.added] == ["neg"]
