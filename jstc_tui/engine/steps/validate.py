"""The validate step: static feedback on new candidates, and the model's review on request."""

from collections.abc import Iterator

from jstc_tui.domain import events as ev
from jstc_tui.domain.tests import Feedback, Snippet
from jstc_tui.engine.steps.candidates import each
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.generation.prompts import read_review
from jstc_tui.generation.validator import validate

# Keeping adds assertions from the run, so these findings do not stop a candidate.
_HARMLESS = ("no assertion", "tautology")


def validate_candidates(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    function, model = tools.index.by_id[step.function], tools.models.writer
    for candidate in each(tools, "new"):
        snippet = Snippet(candidate.text, candidate.case, candidate.title)
        problems = validate(snippet, function, tools.index) if candidate.origin != "search" else ()
        faults = [problem for problem in problems if problem.code not in _HARMLESS]
        if candidate.case is None:
            faults = [*candidate.problems, Feedback("syntax", "It holds no code that can run.")]
        elif not faults and candidate.origin == "model test" and tools.settings.review and model:
            reply = model.complete(tools.prompts.review(function, candidate.text), cancelled=tools.stop)
            faults = list(read_review(reply.texts[0]))
            problems += tuple(faults)
        if not faults:
            yield ev.Assessed(candidate.number, "valid", problems=problems)
            continue
        yield ev.Assessed(candidate.number, "invalid", faults[0].message, faults[0].code, problems)
        if candidate.case and tools.state.searches:
            tools.offer(candidate.case, function.id)  # its values may still be of use
