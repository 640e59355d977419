"""The model suggests values, which search and the tests kept so far take on."""

from contextlib import closing

from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Clue, Example, Function, Index, Param
from jstc_tui.generation.suggestions import Suggestions
from tests.support import ScriptedModel, scripted_session, write_project

SOURCE = "exports.label = (flavour, scoops) => (scoops > 3 ? 'large ' : 'small ') + flavour.toUpperCase();\n"


def test_kept_tests_take_on_the_values_that_keep_their_path(tmp_path, home):
    project = write_project(tmp_path, {"index.js": SOURCE})
    model = ScriptedModel(lambda request: ' "vanilla", "scoops": 7}' if "JSON" in request.user else "")
    with closing(scripted_session(project, home, model, values=True)) as session:
        state, machine = session.state, session.machine
        machine.prepare()
        session.steering.ask("index.js:label", "search")
        machine.fulfil()
        before, covered = state.wanted_tests(), state.coverage()
        assert before

        while (record := machine.step()).step.strategy != "model values":
            pass
        asked = 'label(flavour, scoops) It looks for "large ", "small ".\n{"flavour":'
        assert model.requests[0].prefill.endswith(asked)
        assert any(isinstance(event, ev.Marked) for event in record.events)
        codes = [entry.code for entry in state.tests.values() if entry.wanted]
        assert all("vanilla" in code for code in codes) and any("small VANILLA" in code for code in codes)
        assert state.coverage().branches == covered.branches and state.coverage().mutants >= covered.mutants


def test_only_unknown_values_are_asked_for_and_echoes_are_ignored():
    params = tuple(Param(name, clues=(Clue("declared", "string"),)) for name in ("memo", "room"))
    book = Function("a.js:book", "book", "a.js", 1, 2, "", params=params, public=True)
    index = Index("hotel", functions=(book,), examples=(Example("book(note, 'suite')", "README.md", 1),))
    vocabulary = Vocabulary(index)
    suggestions = Suggestions(index, vocabulary)
    request = suggestions.request(book, (), seed=0)
    assert request.prefill.endswith('hotel: book(memo)\n{"memo":')

    suggestions.take(book, request.prefill, [' "March rent"}', ' "book(memo)"}', ' "Late arr', ' "Late arrival"}'])
    assert [vocabulary.is_known(text) for text in ("March rent", "book(memo)", "Late arrival")] == [False, False, True]
    assert suggestions.request(book, (), seed=0) is None
