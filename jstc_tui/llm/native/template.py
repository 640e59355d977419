"""A model's chat template, made to end where the answer starts."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import jinja2
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

_REFUSALS = (ValueError, jinja2.TemplateError)
_QUESTION, _ANSWER = "jstc-question", "jstc-answer"


class ChatTemplate:
    def __init__(self, source: str, start: str, end: str) -> None:
        self._formatter = Jinja2ChatFormatter(source, bos_token=start, eos_token=end)

    def opening(self, system: str, user: str) -> str:
        if system:
            with suppress(*_REFUSALS):  # Some templates refuse a system turn.
                return self._answering(self._render(system=system, user=user))
        return self._answering(self._render(user=f"{system}\n\n{user}" if system else user))

    def _answering(self, prompt: str) -> str:
        invitation, answer = self._endings
        return prompt.removesuffix(invitation) + answer if prompt.endswith(invitation) else prompt

    @cached_property
    def _endings(self) -> tuple[str, str]:
        """What follows the question when the template invites a reply, and when it shows a finished answer.

        They differ for a model that reasons whatever it is told, where the first leads into `<think>` or the like.
        """
        with suppress(*_REFUSALS):
            invitation = self._render(user=_QUESTION).partition(_QUESTION)[2]
            answer, shown, _ = (
                self._render(user=_QUESTION, assistant=_ANSWER).partition(_QUESTION)[2].partition(_ANSWER)
            )
            if shown and answer.strip() != invitation.strip():
                return invitation, answer
        return "", ""

    def _render(self, **turns: str) -> str:
        messages: list[Any] = [{"role": role, "content": text} for role, text in turns.items()]
        return self._formatter(messages=messages, enable_thinking=False).prompt
