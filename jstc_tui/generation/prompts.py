"""Requests to the model. Their wording is in templates/; what rarely changes comes first, for the prefix cache."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import WORKING_CALL, Fact, PastError, Scenario
from jstc_tui.domain.language import Form, Opening, Reader, for_file
from jstc_tui.domain.model import Request
from jstc_tui.domain.tests import Feedback
from jstc_tui.domain.text import clip, estimate_tokens, gist, open_brackets
from jstc_tui.generation.excerpt import excerpt

DEFAULT_BUDGET = 450
_FRAME = 90  # tokens for the instructions, the chat template and the prefill
_SOURCE_SHARE = 0.45
_FENCE = "```"
_SECTION = re.compile(r"^=== (system|user|reply) ===[ \t]*(?:\n|\Z)", re.MULTILINE)
TEMPLATES = Environment(
    loader=PackageLoader("jstc_tui.generation"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


class Prompts:
    """`budget` is the tokens that a prompt should take in all: raise it for a capable model.

    `facts` are always the ones to use: those that `context.choose` fitted into `room(function)`.
    Read each text of a reply with `reader.read(reply_code(request, text), function)`.
    """

    def __init__(
        self,
        index: Index,
        reader: Reader,
        count_tokens: Callable[[str], int] = estimate_tokens,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        self._index = index
        self._reader = reader
        self._count_tokens = count_tokens
        self._budget = budget

    def source(self, function: Function, scenario: Scenario | None = None) -> str:
        """The code that a prompt shows."""
        return excerpt(function, self._index, scenario, int(self._budget * _SOURCE_SHARE))

    def room(self, function: Function) -> int:
        """The tokens that are left for facts."""
        return max(0, self._budget - _FRAME - self._count_tokens(self.source(function)))

    def call(
        self,
        function: Function,
        facts: Sequence[Fact],
        scenario: Scenario | None = None,
        receiver: Case | None = None,
        *,
        samples: int = 6,
        seed: int = 0,
    ) -> Request:
        """Asks only for the arguments of one call."""
        request = self._request("call", "call", function, facts, scenario, receiver, seed)
        return replace(request, samples=samples, max_tokens=max(64, self._budget // 8), temperature=0.9)

    def test(
        self,
        function: Function,
        facts: Sequence[Fact],
        scenario: Scenario | None = None,
        receiver: Case | None = None,
        *,
        samples: int = 2,
        seed: int = 0,
    ) -> Request:
        """Asks for a whole test, with its assertions."""
        return replace(self._request("test", "test", function, facts, scenario, receiver, seed), samples=samples)

    def rewrite(
        self,
        function: Function,
        facts: Sequence[Fact],
        scenario: Scenario | None = None,
        receiver: Case | None = None,
        *,
        code: str,
        feedback: Sequence[Feedback] = (),
        error: str = "",
        past: Sequence[PastError] = (),
        form: Form = "test",
        samples: int = 2,
        seed: int = 0,
    ) -> Request:
        """Asks again, showing the failed `code`, what is wrong with it, and `context.similar_errors`."""
        problems = [clip(text, 200) for text in (error, *(item.message for item in feedback)) if text]
        lessons = [(clip(entry.error, 120), *_change(entry.code, entry.fix)) for entry in past if entry.fix]
        details = {"code": code.strip()[: 2 * self._budget], "problems": problems[:4], "lessons": lessons}
        request = self._request("rewrite", form, function, facts, scenario, receiver, seed, **details)
        return replace(request, samples=samples)

    def review(self, function: Function, code: str) -> Request:
        """Asks what is wrong with a test, if anything. `read_review` reads the answer."""
        user = self._render("review", function, (), None, code=code.strip())
        return Request(self._system(function), user, "Verdict:", max_tokens=96, temperature=0.0)

    def _request(
        self,
        template: str,
        form: Form,
        function: Function,
        facts: Sequence[Fact],
        scenario: Scenario | None,
        receiver: Case | None,
        seed: int,
        **details: object,
    ) -> Request:
        title = scenario.text.replace("`", "") if scenario else ""
        opening = self._reader.opening(function, form, title, receiver)
        start = _literal_start(function, facts, opening, seed)
        return Request(
            self._system(function),
            self._render(template, function, facts, scenario, form=form, **details),
            f"{_FENCE}{for_file(self._reader, function.file).fence}\n{opening.text}{start}",
            max_tokens=max(160, self._budget // 3),
            temperature=0.6,
            seed=seed,
            stop=(*opening.stop, _FENCE),
            open_brackets=opening.open_brackets + open_brackets(start),
        )

    def _system(self, function: Function) -> str:
        return TEMPLATES.get_template("system.jinja").render(language=for_file(self._reader, function.file).language)

    def _render(
        self, template: str, function: Function, facts: Sequence[Fact], scenario: Scenario | None, **details: object
    ) -> str:
        is_call = details.get("form") == "call"  # a whole test would have to write what the working call has
        typed = [fact for fact in facts if fact.kind == "type" and fact.types]
        told = [fact for fact in facts if fact not in typed and not fact.case]
        notes = [fact for fact in told if fact.kind not in ("example", "style") and fact.agent != "user"]
        return TEMPLATES.get_template(f"{template}.jinja").render(
            fence=for_file(self._reader, function.file).fence,
            name=function.name,
            doc=gist(function.doc, self._budget // 3),
            hints=[for_file(self._reader, function.file).hint(fact.param, fact.types) for fact in typed],
            source=self.source(function, scenario),
            notes=[fact.text for fact in notes],
            examples=[fact.text for fact in told if fact.kind == "example"],
            working=next((fact.text for fact in facts if fact.kind == WORKING_CALL and is_call), ""),
            styles=[fact.text for fact in told if fact.kind == "style"],
            advice=[fact.text for fact in told if fact.agent == "user"],
            scenario=scenario if scenario and scenario.kind != "typical" else None,
            **details,
        )


def reply_code(request: Request, text: str) -> str:
    """The code that the prefill and one text of the reply make together."""
    prefill = request.prefill.partition("\n")[2] if request.prefill.startswith(_FENCE) else request.prefill
    return prefill + text


def read_review(text: str) -> tuple[Feedback, ...]:
    """The findings in a review. An approval has none, and neither has an answer that names no fault."""
    verdict, _, rest = re.sub(r"^\W*verdict\W*", "", text.strip(), flags=re.IGNORECASE).partition("\n")
    rejection = re.match(r"\W*(?:reject(?:ed)?|fail(?:ed|s)?|bad|wrong|incorrect)\b[\s*.:,-]*(.*)", verdict, re.I)
    if not rejection:
        return ()
    prose = re.sub(r"```.*?(?:```|\Z)", "", rest, flags=re.DOTALL)  # a reviewer's rewrite is not feedback
    items = re.findall(r"^\s*(?:[-*•]|\d+[.)])\s+(.+)", prose, re.MULTILINE)
    findings = items or [rejection[1] or prose.strip().partition("\n")[0]]
    return tuple(Feedback("review", clip(finding, 200)) for finding in dict.fromkeys(findings) if finding.strip())


def prompt_text(request: Request) -> str:
    """Exactly what the model is given, before its own chat template wraps the three parts."""
    return f"=== system ===\n{request.system}\n=== user ===\n{request.user}\n=== reply ===\n{request.prefill}"


def edited(request: Request, text: str) -> Request:
    """`request` with a `prompt_text` that the user changed. A part whose heading is gone stays as it was.

    Text under no heading is the user's message. Raises JstcError if that message is empty.
    """
    loose, *pieces = _SECTION.split(text.replace("\r\n", "\n"))
    parts = {name: body.removesuffix("\n") for name, body in zip(pieces[::2], pieces[1::2], strict=True)}
    user = "\n".join(part for part in (loose.strip(), parts.get("user", "")) if part)
    if not user.strip():
        raise JstcError("The prompt has no message. Write one under the line '=== user ==='.")
    changed = replace(request, system=parts.get("system", request.system), user=user)
    prefill = parts.get("reply", request.prefill)
    if prefill.rstrip() == request.prefill.rstrip():  # editors add and strip white space at the end
        return changed
    return replace(changed, prefill=prefill, open_brackets=max(0, open_brackets(prefill)))


def _literal_start(function: Function, facts: Sequence[Fact], opening: Opening, seed: int) -> str:
    """Opens the first argument. After a bare bracket, a small model mostly writes the parameter's own name.

    It has the user's type, or else the one that has worked, or else the seed takes its types in turn.
    """
    first = [param.name for param in function.params[:1]]
    stated = [fact for fact in facts if fact.kind == "type" and fact.param in first]
    ranked = (
        *(one for one in stated if one.agent == "user"),
        *(one for one in facts if one.kind == WORKING_CALL),
        *stated,
    )
    types = next((fact.types for fact in ranked), ())
    return dict(opening.literals).get(types[seed % len(types)], "") if types else ""


def _change(before: str, after: str) -> tuple[str, str]:
    """Only the lines that a fix removed and added: the rest would cost tokens and teach nothing."""
    old, new = ([line.strip() for line in code.splitlines()] for code in (before, after))
    removed, added = (" ".join(line for line in one if line not in other) for one, other in ((old, new), (new, old)))
    return clip(removed, 160), clip(added, 160)
