"""The shape of relation cases. test_triage.py runs them."""

from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Func, Let, Lit, Ref
from jstc_tui.domain.code import Function, Index, Param
from jstc_tui.domain.facts import Scenario
from jstc_tui.oracle.relations import relation_case

FILE = Fixture("temp_file", (Lit("a.txt"), Lit("text")))


def function(name, params="", owner=None, **details):
    where = {"owner": owner.id, "member": name} if owner else {"access": Export("a.js", (name,))}
    parameters = tuple(map(Param, params.split()))
    return Function(f"a.js:{name}", name, "a.js", 1, 1, "", params=parameters, public=True, **where, **details)


def related(kind, first, second, *statements, others=()):
    index = Index("demo", functions=(first, second, *others))
    return relation_case(Scenario("", first.id, kind, "", related=second.id), Case(statements), index)


def test_a_promise_twin_is_awaited():
    plain, twin = function("readSync", "file"), function("read", "file", style="promise")
    case = related("twin", plain, twin, Call("v0", plain.access, (FILE,)))
    assert [(call.callee, call.args) for call in case.calls] == [(plain.access, (FILE,)), (twin.access, (FILE,))]
    assert case.checks == (Check(Ref("twinResult", awaited=True), "equals", Ref("result"), "predicted"),)


def test_a_callback_twin_gets_a_spy_in_place_of_the_samples_callback():
    plain, twin = function("readSync", "file"), function("read", "file done", style="callback")
    sample = Let("v0", Fixture("spy", (Func(),))), Call("v1", twin.access, (FILE, Ref("v0")))
    case = related("twin", plain, twin, *sample)
    assert [statement.name for statement in case.statements] == ["callback", "result", "twinResult"]
    assert [call.args for call in case.calls] == [(FILE, Ref("callback")), (FILE,)]
    assert case.checks[0].expected == Ref("callback", ("calls", 0, 1))


def test_twins_that_write_get_their_own_files_whose_contents_are_compared():
    plain, twin = function("writeSync", "file text"), function("write", "file text", style="promise")
    sample = Let("out", Fixture("temp_path", (Lit("o"),))), Call("v0", plain.access, (Ref("out"), Lit("x")))
    case = related("twin", plain, twin, *sample)
    assert [call.args[0] for call in case.calls] == [Ref("out"), Ref("twinOut")]
    contents = [Fixture("read_file", (Lit(name),)) for name in ("twin-o", "o")]
    assert case.checks == (Check(contents[0], "equals", contents[1], "predicted"),)


def test_a_round_trip_compares_with_the_first_argument():
    encode, decode = function("encode", "text"), function("decode", "text")
    case = related("round trip", encode, decode, Call("v0", encode.access, (Lit("a"),)))
    assert case.calls[1] == Call("restored", decode.access, (Ref("converted"),))
    assert case.checks == (Check(Ref("restored"), "equals", Lit("a"), "predicted"),)


def test_a_methods_round_trip_compares_with_its_receiver():
    point = function("Point", kind="constructor")
    to_list, from_list = function("toList", owner=point), function("fromList", "list")
    sample = Call("point", point.access, new=True), Call("v1", Ref("point", ("toList",)))
    case = related("round trip", to_list, from_list, *sample, others=[point])
    assert case.checks[0].expected == Ref("point")


def test_a_pipeline_needs_a_consumer_that_takes_the_result_alone():
    parse, show, merge = function("parse", "text"), function("show", "tree options"), function("merge", "a b")
    sample = Call("v0", parse.access, (Lit("a"),))
    assert related("pipeline", parse, show, sample).calls[1].args == (Ref("converted"),)
    assert related("pipeline", parse, merge, sample) is None


def test_shared_state_is_read_with_the_writers_leading_arguments():
    put, get = function("put", "key value", writes=("table",)), function("get", "key", reads=("table",))
    case = related("state", put, get, Call("v0", put.access, (Lit("k"), Lit(1))))
    assert [call.args for call in case.calls] == [(Lit("k"), Lit(1)), (Lit("k"),)]


def test_a_sample_that_calls_neither_gives_nothing():
    assert related("twin", function("a"), function("b"), Call("v0", Export("a.js", ("c",)))) is None


def test_a_method_is_never_called_on_another_classs_instance():
    command, option = function("Command", kind="constructor"), function("Option", kind="constructor")
    create, add = function("createOption", "flags"), function("addOption", "option", owner=command)
    assert related("pipeline", create, add, Call("v0", create.access, (Lit("-a"),)), others=[command]) is None
    hide, listed = function("hide", owner=option), function("listed", owner=command)
    sample = Call("v0", option.access, new=True), Call("v1", Ref("v0", ("hide",)))
    assert related("state", hide, listed, *sample, others=[command, option]) is None
