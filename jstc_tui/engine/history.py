"""Going back: taking steps back, and making an attempt again."""

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.engine.part import SessionPart
from jstc_tui.session.progress import Attempt


class History(SessionPart):
    def step_back(self, to: int | None = None) -> None:
        """Take back the last step, or step number `to` and all after it. What the user did or said stays."""
        with self._machine.working() as tools:
            steps = self._state.steps
            number = len(steps) if to is None else to
            if not 1 <= number <= len(steps):
                raise JstcError(f"There is no step {number}." if steps else "No step has run yet.")
            if all(record.step.stage == "index" for record in steps[number - 1 :]):
                raise JstcError("Indexing cannot be taken back.")
            self._record(ev.Rewound(number))
            tools.forget()

    def rerun(self, number: int) -> tuple[Attempt, Attempt]:
        """Go back to the attempt that step `number` is part of, and make it again with today's context.

        Returns the old attempt and the new one.
        """
        with self._machine.working():
            old = self._attempt_at(number)
            self._machine.prepare()
            self.step_back(old.number)
            return old, self._again(old)

    def retry(self, function: str) -> tuple[Attempt, Attempt]:
        """Like `rerun`, for the function's latest request to the model, but no later attempt is taken back."""
        with self._machine.prepared():
            if (old := self._state.work[function].last_request) is None:
                raise JstcError("The model has not been asked about that function yet.")
            if all(record.attempt is old for record in self._state.steps[old.number - 1 :]) and not old.tests:
                return self.rerun(old.number)
            return old, self._again(old)

    def _again(self, old: Attempt) -> Attempt:
        if old.step not in self._state.requests:
            self._record(ev.Requested(old.step))
        return next(attempt for attempt in self._machine.fulfil() if attempt.step == old.step)

    def _attempt_at(self, number: int) -> Attempt:
        if not 1 <= number <= len(self._state.steps):
            raise JstcError(f"There is no step {number}.")
        later = self._state.steps[number - 1 :]
        found = next((r.attempt for r in later if r.attempt and r.step.function == later[0].step.function), None)
        if found is None:
            raise JstcError("There is no attempt to rerun there. Step until tests have been generated.")
        if found.step.asks_model and not self._machine.model:
            raise JstcError("That attempt asked a model, and none is in use. Choose one first.")
        return found
