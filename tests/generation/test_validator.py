import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Let, ListOf, Lit, Ref, Source
from jstc_tui.domain.code import Function, Index, SourceFile
from jstc_tui.domain.tests import Feedback, Snippet
from jstc_tui.generation.validator import validate

SORT = Function("a.js:sort", "sort", "a.js", 1, 2, "", public=True, access=Export("a.js", ("sort",)))
BAG = Function("a.js:Bag", "Bag", "a.js", 3, 9, "", "constructor", public=True, access=Export("a.js", ("Bag",)))
COUNT = Function("a.js:Bag.count", "Bag.count", "a.js", 4, 5, "", "method", public=True, owner=BAG.id, member="count")
FILE = SourceFile("a.js", "", "javascript", exports=(("sort", "function"), ("Bag", "function")))
INDEX = Index("demo", (FILE,), (SORT, BAG, COUNT))
SORTING = Call("result", SORT.access, (ListOf(),))
HOLDS = Check(Ref("result"), "ok")


def feedback(statements, *checks, function=SORT, title="sorts"):
    return validate(Snippet("", Case(tuple(statements), checks), title), function, INDEX)


@pytest.mark.parametrize(
    ("statements", "checks", "codes"),
    [
        ([SORTING], [HOLDS], []),
        ([SORTING], [], ["no assertion"]),
        ([SORTING], [Check(Lit(1), "equals", Lit(1))], ["tautology"]),
        ([SORTING], [Check(Ref("result"), "equals", Ref("result"))], ["tautology"]),
        ([Let("list", ListOf()), SORTING], [Check(Ref("list"), "length", Lit(0))], ["tautology"]),
        ([Let("list", ListOf()), Call("", SORT.access, (Ref("list"),))], [Check(Ref("list"), "length", Lit(0))], []),
        ([Call("result", SORT.access, (Ref("items"),))], [HOLDS], ["unknown name"]),
        ([Call("result", BAG.access, new=True)], [HOLDS], ["target not called"]),
        ([SORTING, Let("other", Export("b.js"))], [HOLDS], ["unknown name"]),
        ([Let("lib", Export("a.js")), Source("assert.ok(lib.sort([]))")], [], []),
        ([Let("lib", Export("a.js")), Source("assert.ok(lib.resort([]))")], [], ["target not called"]),
    ],
)
def test_what_is_wrong_is_named(statements, checks, codes):
    assert [found.code for found in feedback(statements, *checks)] == codes


def test_a_bare_call_needs_no_assertion():
    assert feedback([SORTING], title="") == ()


def test_a_misspelt_export_gets_a_suggestion():
    (found,) = feedback([SORTING, Call("", Export("a.js", ("sorts",)))], HOLDS)
    assert found == Feedback("unknown member", "a.js does not export sorts. Did you mean sort?")


def test_a_misspelt_method_is_reported_but_one_that_may_be_inherited_is_not():
    def calling(member):
        statements = [Call("result", BAG.access, new=True), Call("", Ref("result", (member,)))]
        return [found.message for found in feedback(statements, HOLDS, function=BAG)]

    assert calling("counts") == ["Bag has no method counts. Did you mean count?"]
    assert calling("on") == []


def test_the_readers_problems_are_passed_on():
    problem = Feedback("syntax", "Unexpected token.")
    assert validate(Snippet("(", None, problems=(problem,)), SORT, INDEX) == (problem,)
