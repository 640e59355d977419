"""Prompts with the tests that came of them, as chats that fine-tuning tools read."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from jstc_tui.domain import events as ev
from jstc_tui.domain.text import markdown_code
from jstc_tui.session.progress import TestEntry
from jstc_tui.session.state import State

_PROMPT = re.compile(r"=== system ===\n(.*?)\n=== user ===\n(.*)\n=== reply ===\n(?:```(\w*))?", re.DOTALL)


class _Answer(NamedTuple):
    prompt: str
    text: str
    is_call: bool  # the prompt asks for a call, and not for a whole test


def pairs(states: Sequence[State], reviewed: bool = False) -> list[dict[str, Any]]:
    """`states` go from old to new, and the last word on a test holds. `reviewed` wants that word from a person."""
    latest = {(state.project, id): entry for state in states for id, entry in state.all_tests.items()}
    found = {}
    for state in states:
        for id, answer in _kept_answers(state):
            entry, parts = latest.get((state.project, id)), _PROMPT.match(answer.prompt)
            if parts and entry and (entry.status == "accepted" if reviewed else entry.passing):
                found[state.project, id] = _pair(answer, entry, *parts.groups(""))
    return list(found.values())


def _kept_answers(state: State) -> Iterator[tuple[str, _Answer]]:
    """By the id of the test that each became."""
    prompts: dict[str, str] = {}  # the latest by function, since the attempts of several jobs take turns
    answers: dict[tuple[str, int], _Answer] = {}
    for record in (record for record in state.steps if record.step.asks_model):
        function, is_call = record.step.function, record.step.strategy == "model call"
        for event in record.events:
            match event:
                case ev.Prompted():
                    prompts[function] = event.prompt
                case ev.Proposed():
                    for one in event.candidates:
                        text = one.written or one.text
                        answers[function, one.number] = _Answer(prompts.get(function, ""), text, is_call)
                case ev.Assessed(status="kept") if (function, event.number) in answers:
                    yield event.test, answers[function, event.number]


def _pair(answer: _Answer, entry: TestEntry, system: str, user: str, language: str) -> dict[str, Any]:
    reply = markdown_code(answer.text if answer.is_call else entry.code, language)
    chat = {"system": system, "user": user, "assistant": reply}
    return {
        "messages": [{"role": role, "content": _whole(text)} for role, text in chat.items()],
        "test": _whole(entry.code),
        "form": "call" if answer.is_call else "test",
        "function": _whole(entry.test.function),
    }


def _whole(text: str) -> str:
    """Half a surrogate pair is valid JSON, but data loaders refuse the file."""
    return text.encode(errors="replace").decode()
