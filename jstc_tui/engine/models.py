"""A session's models: the one that writes, those that vote, and the request that runs beside the steps."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import ModelError, Stop
from jstc_tui.domain.model import Model, Reply, Request
from jstc_tui.domain.text import estimate_tokens
from jstc_tui.engine.meter import Meter, MeteredModel
from jstc_tui.session.log import Log

_MOST_FAILURES = 3  # in a row, before a run goes on without the model


class SentRequest:
    """Runs on a thread of its own, until it is answered, `stop` holds or it is closed."""

    def __init__(self, request: Request, ask: Callable[[Request, Stop], Reply], stop: Stop) -> None:
        self.request, self._closed = request, False
        self._thread = ThreadPoolExecutor(1, "model")
        self.reply = self._thread.submit(ask, request, lambda: self._closed or stop())

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()


class Models:
    def __init__(self, log: Log, open_model: Callable[[str | None], Model | None], judges: Sequence[str]) -> None:
        self.meter = Meter(log)
        self.writer: MeteredModel | None = None
        self.sent: SentRequest | None = None
        self.failures = 0  # in a row
        self._log, self._open = log, open_model
        self._judge_choices = dict.fromkeys(judges)
        self._judges: list[Model] = []

    @property
    def judges(self) -> list[Model]:
        """The writer is one of them."""
        self._judges = self._judges or [MeteredModel(m, self.meter) for m in map(self._open, self._judge_choices) if m]
        return list({judge.name: judge for judge in (*self._judges, self.writer) if judge}.values())

    def choose(self, choice: str | None) -> str:
        """Returns the new writer's name, which is empty for none. A bad choice leaves the present one in place."""
        model = self._open(choice)
        self.withdraw()
        if self.writer:
            self.writer.close()
        self.writer, self.failures = MeteredModel(model, self.meter) if model else None, 0
        return model.name if model else ""

    def needed_writer(self) -> MeteredModel:
        if self.writer is None:
            raise ModelError("no model is in use")
        return self.writer

    def count_tokens(self, text: str) -> int:
        """It never waits for a request: a model counts apart from writing."""
        return (self.writer.count_tokens if self.writer else estimate_tokens)(text)

    def send(self, request: Request, stop: Stop) -> None:
        self.sent = SentRequest(request, partial(self.meter.stream, self.needed_writer().unmetered), stop)

    def receive(self) -> tuple[Request, Reply]:
        """Waits for the reply to what was sent. Raises whatever the model did."""
        sent = self.sent
        assert sent
        try:
            return sent.request, sent.reply.result()
        finally:
            self._end_request()

    def withdraw(self) -> None:
        """Cancels the request that was sent, and any that a step back has left open in the journal."""
        self._end_request()
        for function in list(self._log.state.awaited):
            self._log.record(ev.Withdrawn(function))

    def note_failure(self, error: str) -> None:
        self.failures += 1
        self._log.record(ev.Notice(f"The model did not answer: {error}", "warning"))
        if self.failures >= _MOST_FAILURES:
            self._log.record(ev.ModelChanged(self.choose("none")))
            self._log.record(ev.Notice("The model keeps failing, so the run goes on without it.", "warning"))

    def close(self) -> None:
        for model in filter(None, (*self._judges, self.writer)):
            model.close()
        self.writer, self._judges = None, []

    def _end_request(self) -> None:
        """A reply that has come is charged, whether or not it is used."""
        sent, self.sent = self.sent, None
        if sent:
            sent.close()
            if not sent.reply.exception():
                self.meter.charge(sent.request, sent.reply.result())
