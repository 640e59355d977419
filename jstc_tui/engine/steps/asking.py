"""Requests to the model, as the generate and refine steps make them."""

from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.context import similar_errors
from jstc_tui.domain import events as ev
from jstc_tui.domain.facts import PastError
from jstc_tui.domain.model import Reply, Request
from jstc_tui.domain.tests import Origin
from jstc_tui.engine import prompting
from jstc_tui.engine.steps.candidates import new_candidate, proposed
from jstc_tui.engine.steps.naming import take_values
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.generation.prompts import prompt_text, reply_code

_SEEDS_PER_SNIPPET = 3


def ask(tools: Toolbox, step: ev.Step, request: Request) -> Iterator[ev.Event]:
    writer, attempt = tools.models.needed_writer(), tools.state.attempt
    yield ev.Prompted(prompt_text(request))
    if tools.may_send and attempt and not attempt.requested and not tools.models.sent:
        tools.models.send(request, tools.stop)
        yield ev.Sent(step.function)
    else:
        yield from _read(tools, step, request, writer.complete(request, cancelled=tools.stop))


def take_reply(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    yield from _read(tools, step, *tools.models.receive())


def _read(tools: Toolbox, step: ev.Step, request: Request, reply: Reply) -> Iterator[ev.Event]:
    function = tools.index.by_id[step.function]
    yield ev.Replied(reply.texts)
    if step.strategy == "model values":
        yield from take_values(tools, function, request, reply)
        return
    origin: Origin = "model call" if step.strategy == "model call" else "model test"
    candidates = []
    for text in dict.fromkeys(reply.texts):
        for snippet in tools.reader.read(reply_code(request, text), function):
            candidate = ev.Candidate(
                0, snippet.text, snippet.case, origin, "new", snippet.title, step.subject, snippet.repairs,
                snippet.problems,
            )  # fmt: skip
            if snippet.case and (case := prompting.grounded(tools, step, snippet.case)) != snippet.case:
                shown = tools.suite.show(case, function.id)
                candidate = replace(candidate, text=shown, case=case, written=snippet.text)
            candidates.append(candidate)
            candidates += [new_candidate(tools, seed, "model call") for seed in snippet.seeds[:_SEEDS_PER_SNIPPET]]
    yield proposed(tools, candidates)


def rewrite(tools: Toolbox, step: ev.Step, failed: ev.Candidate) -> Request:
    function, work = tools.index.by_id[step.function], tools.state.work[step.function]
    error = failed.reason if failed.status == "failed" else ""
    past = [PastError(old.failure, old.reason, old.text, fix.text) for old, fix in tools.state.mended]
    return tools.prompts.rewrite(
        function,
        prompting.used_facts(tools, function),
        prompting.scenario_of(tools, step),
        work.receiver,
        code=failed.written or failed.text,
        feedback=failed.problems,
        error=error,
        past=similar_errors(failed.failure, failed.reason, past, tools.vectors),
        form="call" if step.strategy == "model call" else "test",
        seed=prompting.seed(tools, work),
    )
