"""Functions by score, with the best one at hand."""

import heapq


class Ranking:
    def __init__(self) -> None:
        self._heap: list[tuple[float, int, str]] = []
        self._current: dict[str, int] = {}  # function -> the serial number of its live entry
        self._serial = 0

    def set(self, function: str, score: float) -> None:
        """A score of 0 takes it out. Of equal scores, the one that has waited longest wins."""
        self._serial += 1
        self._current[function] = self._serial
        if score > 0:
            heapq.heappush(self._heap, (-score, self._serial, function))
        while self._heap and self._current[self._heap[0][2]] != self._heap[0][1]:
            heapq.heappop(self._heap)

    @property
    def best(self) -> tuple[float, str]:
        return (-self._heap[0][0], self._heap[0][2]) if self._heap else (0.0, "")
