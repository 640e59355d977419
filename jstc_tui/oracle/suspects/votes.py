"""The second stage: models vote on whether a suspect is a bug."""

import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from jinja2 import Template

from jstc_tui.domain.code import Function
from jstc_tui.domain.errors import ModelError, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.model import Model, Request
from jstc_tui.domain.tests import Suspect
from jstc_tui.oracle.suspects.finding import ALARM, DOUBTFUL

_SAMPLES = 3
_EXCERPT = 600  # characters of source, and of the reproduction

# Questions with known answers: (documentation, what happened, whether it is a bug).
_CONTROLS = (
    ("Adds two numbers.", "The test expected that add(2, 3) gives 6, but it gives 5.", False),
    ("The larger of two numbers.", "The test expected that larger(1, 9) gives 9, but it gives 1.", True),
    ("The text in capitals.", "The test expected that capitals('ab') gives 'Ab', but it gives 'AB'.", False),
    ("How many items a list has.", "The test expected that count([7, 8]) gives 2, but it gives 3.", True),
)


def vote(
    suspect: Suspect, function: Function, code: str, judges: Sequence[Model], seed: int = 0, stop: Stop = never
) -> Suspect:
    """Records the votes; `code` is the reproduction. A lone judge votes several times, labelled as samples.

    The majority raises or lowers an alarm only if its judges get the control questions right, and never lowers
    one that has hard evidence.
    """
    question = _question(function.doc, suspect.reason, function.source, code)
    samples = _SAMPLES if len(judges) == 1 else 1
    ballots = [(judge, answer) for judge in judges for answer in _ask(judge, question, samples, seed, stop)]
    votes = tuple(
        (f"{judge.name} (sample {number})" if samples > 1 else judge.name, answer)
        for number, (judge, answer) in enumerate(ballots, 1)
    )
    suspect = replace(suspect, votes=votes)
    lead = sum(1 if answer else -1 for _, answer in ballots)
    if suspect.hard or lead == 0 or (lead > 0) == (suspect.strength >= ALARM):
        return suspect
    able = [judge for judge in judges if _passes_controls(judge, stop)]
    in_favour = sum(answer == (lead > 0) for judge, answer in ballots if judge in able)
    if 2 * in_favour <= len(judges) * samples:
        return suspect
    return replace(suspect, strength=ALARM if lead > 0 else DOUBTFUL)


def _question(doc: str, reason: str, source: str = "", code: str = "") -> str:
    template = Template(files(__package__).joinpath("vote.jinja").read_text(), trim_blocks=True)
    text: str = template.render(doc=doc[: _EXCERPT // 2], reason=reason, source=source[:_EXCERPT], code=code[:_EXCERPT])
    return text


def _ask(judge: Model, question: str, samples: int, seed: int, stop: Stop) -> list[bool]:
    """A judge that fails, or answers neither yes nor no, abstains."""
    system, user = question.split("\n\n", 1)
    temperature = 0.8 if samples > 1 else 0.0
    request = Request(system, user, "Answer:", samples, max_tokens=4, temperature=temperature, seed=seed)
    try:
        texts = judge.complete(request, cancelled=stop).texts
    except ModelError:
        return []
    answers = (re.search(r"\b(yes|no)\b", text, re.IGNORECASE) for text in texts)
    return [answer[1].lower() == "yes" for answer in answers if answer]


def _passes_controls(judge: Model, stop: Stop) -> bool:
    return all(_ask(judge, _question(doc, reason), 1, 0, stop) == [is_bug] for doc, reason, is_bug in _CONTROLS)
