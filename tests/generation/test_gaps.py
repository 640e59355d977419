import pytest

from jstc_tui.domain.errors import JstcError
from jstc_tui.generation.gaps import Gaps
from tests.context.study import study

SOURCE = """\
function read(text, mode = 'json') {
  if (typeof text !== 'string') {
    throw new TypeError('text');
  }
  if (mode === 'csv') {
    if (text.length > 9) return [];
    return cells(text);
  }
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
function cells(line) {
  switch (line[0]) {
    case '#':
      return [];
    case '!':
      return null;
    default:
      return line.split(',');
  }
}
function orphan() {
  return 1;
}
module.exports = { read };
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory, home):
    with study(tmp_path_factory.mktemp("gaps"), home, {"index.js": SOURCE}) as opened:
        yield opened


@pytest.fixture
def gaps(project):
    return Gaps(project.index, project.graph, project.runner.goals)


def covered(project, *calls):
    return {goal for _, outcome in project.run("read", *calls) for goal in outcome.covered}


def test_a_function_that_never_ran_is_one_gap(project, gaps):
    assert [gap.kind for gap in gaps.find(project["read"], set())] == ["not invoked", "not exported"]


def test_gaps_are_classified_and_those_behind_another_are_left_out(project, gaps):
    found = gaps.find(project["read"], covered(project, "read('1', 'json')"))
    assert [(gap.kind, gap.line) for gap in found] == [
        ("default parameter", 1),
        ("error handling", 2),
        ("branch", 5),
        ("error handling", 12),
        ("not exported", 15),
    ]


def test_a_branch_of_an_unexported_function_is_aimed_at_through_its_caller(project, gaps):
    reached = covered(project, "read('1')", "read(1)", "read('{')", "read('a', 'csv')", "read('0123456789', 'csv')")
    scenarios = gaps.scenarios(project["read"], reached)
    assert [(scenario.function, scenario.text) for scenario in scenarios] == [
        (project["read"].id, "`line[0]` is '#' in `cells`"),
        (project["read"].id, "`line[0]` is '!' in `cells`"),
    ]
    reached |= covered(project, "read('#', 'csv')")
    assert scenarios[0].goal in reached
    assert gaps.scenarios(project["read"], reached) == scenarios[1:]
    assert gaps.find(project["read"], reached | covered(project, "read('!', 'csv')")) == []


def test_a_line_that_the_user_points_at_becomes_a_scenario_or_a_reason(project, gaps):
    scenario = gaps.at("index.js", 20, set())
    assert (scenario.function, scenario.text) == (project["read"].id, "`return null;` runs in `cells`")
    with pytest.raises(JstcError, match="starts no statement"):
        gaps.at("index.js", 4, set())
    with pytest.raises(JstcError, match="No exported function"):
        gaps.at("index.js", 26, set())
