"""The agents' questions to a model. Each is asked once in a process; beyond that, the model has its own cache."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.model import Model, Request
from jstc_tui.domain.text import clip

MODEL_CONFIDENCE = 0.4
_TEMPLATES = Environment(
    loader=PackageLoader("jstc_tui.context"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


class ModelQuestions:
    def __init__(self, fence: str, model: Model, answers: dict[tuple[str, Request], str], stop: Stop) -> None:
        self._fence = fence
        self._model = model
        self._answers = answers
        self._stop = stop

    @property
    def source(self) -> str:
        return f"said by {self._model.name}"

    def ask(self, template: str, prefill: str, ends: tuple[str, ...], **details: object) -> str:
        """The reply, with `prefill` before it."""
        user = _TEMPLATES.get_template(f"{template}.jinja").render(fence=self._fence, **details)
        system = _TEMPLATES.get_template("system.jinja").render()
        request = Request(system, user, prefill, max_tokens=48, temperature=0.0, stop=ends)
        if (key := (self._model.name, request)) not in self._answers:
            self._answers[key] = "".join(self._model.complete(request, cancelled=self._stop).texts[:1])
        return prefill + self._answers[key]

    def sentence(self, template: str, prefill: str, **details: object) -> str:
        """One sentence that starts with `prefill`, or nothing if the model has nothing to add."""
        answer = self.ask(template, prefill, ("\n",), **details)
        return clip(answer, 200) if len(answer.removeprefix(prefill).split()) > 1 else ""
