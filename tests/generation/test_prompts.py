from dataclasses import replace

import pytest

from jstc_tui.context import choose
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import PastError
from jstc_tui.domain.tests import Feedback
from jstc_tui.generation.gaps import Gaps
from jstc_tui.generation.prompts import DEFAULT_BUDGET, Prompts, edited, prompt_text, read_review, reply_code
from jstc_tui.generation.scenarios import user_scenario
from tests.context.study import study

FILLER = "".join(f"  totals.push(Math.max({n}, totals.length));\n" for n in range(80))
SOURCE = f"""\
/** Gives the host name of an address. It is never empty.
 * @param {{string}} url
 */
function hostOf(url) {{
  return new URL(url).hostname;
}}
function report(input) {{
  const totals = [];
  const kind = input.kind;
{FILLER}
  for (const total of totals) {{
    if (kind === 'rare') {{
      return detail(total);
    }}
  }}
}}
function detail(amount) {{
  if (amount > 1000) return 'large';
}}
module.exports = {{ hostOf, report }};
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory, home):
    with study(tmp_path_factory.mktemp("prompts"), home, {"index.js": SOURCE}) as opened:
        yield opened


@pytest.fixture
def prompts(project):
    return Prompts(project.index, project.reader)


def chosen(project, prompts, name):
    function = project[name]
    uses = choose(project.agents().facts(function), prompts.room(function), source=prompts.source(function))
    return [use.fact for use in uses if use.used]


def aimed(project, code):
    line = next(number for number, text in enumerate(SOURCE.splitlines(), 1) if code in text)
    return Gaps(project.index, project.graph, project.runner.goals).at("index.js", line, set())


def test_the_real_model_gives_varied_calls_that_run(project, prompts, model):
    request = prompts.call(project["hostOf"], chosen(project, prompts, "hostOf"), seed=1)
    replies = [reply_code(request, text) for text in model.complete(request).texts]
    cases = {snippet.case for reply in replies for snippet in project.reader.read(reply, project["hostOf"])} - {None}
    outcomes = project.runner.probe(list(cases))
    assert sum(outcome.results[-1].how == "returned" for outcome in outcomes if outcome.results) >= 2


def test_types_are_hints_and_what_varies_comes_last(project, prompts):
    function = project["hostOf"]
    facts = [*chosen(project, prompts, "hostOf"), project.agents().user_fact("Ports are common.")]
    one, other = (prompts.test(function, facts, user_scenario(function, text)) for text in ("keeps www", "drops it"))
    assert project.reader.hint("url", ["string"]) in one.user
    assert "Gives the host name of an address." in one.user
    assert "Ports are common." in one.user
    assert one.user.removesuffix("keeps www") == other.user.removesuffix("drops it")
    assert one.prefill.endswith(project.reader.opening(function, "test", "keeps www").text)


def test_a_call_opens_its_first_argument_as_the_type_in_force(project, prompts):
    function = project["hostOf"]
    assert prompts.call(function, []).prefill.endswith("hostOf(")
    assert prompts.call(function, chosen(project, prompts, "hostOf")).prefill.endswith("hostOf('")
    corrected = [project.agents().user_type(function, "url", "object | array")]
    requests = [prompts.call(function, corrected, seed=seed) for seed in (0, 1)]
    assert [(request.prefill[-2:], request.open_brackets) for request in requests] == [("({", 2), ("([", 2)]


def test_a_long_function_is_trimmed_to_what_leads_to_the_branch(project, prompts, model):
    request = prompts.call(project["report"], chosen(project, prompts, "report"), aimed(project, "'rare'"))
    for line in ("function report(input)", "const kind = input.kind", "for (const total", "if (kind === 'rare')"):
        assert line in request.user
    assert request.user.endswith("`kind === 'rare'` is true")
    assert model.count_tokens(prompt_text(request)) <= DEFAULT_BUDGET


def test_a_larger_budget_shows_the_whole_function(project):
    assert FILLER in Prompts(project.index, project.reader, budget=4000).source(project["report"])


def test_a_branch_in_a_helper_is_shown_with_the_call_that_leads_there(project, prompts):
    source = prompts.source(project["report"], aimed(project, "amount > 1000"))
    assert "return detail(total)" in source
    assert "if (amount > 1000)" in source


def test_a_rewrite_shows_the_faults_and_how_a_like_one_was_mended(project, prompts):
    request = prompts.rewrite(
        project["hostOf"],
        [],
        code="hostOf(address)",
        feedback=[Feedback("no assertion", "It asserts nothing.")],
        error="ReferenceError: address is not defined",
        past=[PastError("error", "input is not defined", "setUp();\nreport(input)", "setUp();\nreport({})")],
    )
    for text in ("hostOf(address)", "It asserts nothing.", "address is not", "`report(input)` with `report({})`"):
        assert text in request.user
    assert "setUp" not in request.user


@pytest.mark.parametrize(
    ("answer", "findings"),
    [
        (" approve\n- nicely done", []),
        ("The test does not fail.", []),
        (" reject", []),
        (" Rejected: the port is wrong.", ["the port is wrong."]),
        (
            "**Verdict:** **reject**\n1. No assertion.\n- No such method.\n```js\n- 1\n",
            ["No assertion.", "No such method."],
        ),
    ],
)
def test_a_review_becomes_feedback(answer, findings):
    assert [feedback.message for feedback in read_review(answer)] == findings


def test_a_review_shows_the_source_and_the_test(project, prompts):
    request = prompts.review(project["hostOf"], "hostOf('{{ x }}')")
    assert "new URL(url)" in request.user
    assert "hostOf('{{ x }}')" in request.user


def test_an_edited_prompt_is_sent_as_it_was_written(project, prompts):
    request = prompts.call(project["hostOf"], [])
    text = prompt_text(request)
    assert edited(request, text) == request
    assert edited(request, text.replace("\n", "\r\n") + "\r\n") == request
    assert edited(request, "Use an IP address.") == replace(request, user="Use an IP address.")
    longer = edited(request, text + "{ path: '(', parts: [")
    assert (longer.prefill, longer.open_brackets) == (request.prefill + "{ path: '(', parts: [", 3)
    with pytest.raises(JstcError, match="no message"):
        edited(request, "=== system ===\nBe brief.\n=== user ===\n\n")
