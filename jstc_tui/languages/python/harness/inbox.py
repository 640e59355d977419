"""The request in hand, and how far its answer has got. The server and its children share it, so any can go on."""

from __future__ import annotations

import json
import mmap
import os
from typing import Any

_LONGEST_REQUEST = 1 << 26  # only the pages in use cost anything
_SIZE, _ANSWERED, _RUNNING, _NOTE = range(4)


class Inbox:
    def __init__(self) -> None:
        self._lines = os.fdopen(int(os.environ["JSTC_IN"]), "rb")  # never ahead: a request waits for the last answer
        self._out = int(os.environ["JSTC_OUT"])
        self._line = mmap.mmap(-1, _LONGEST_REQUEST)
        self._counts = memoryview(mmap.mmap(-1, 32)).cast("q")

    def request(self) -> dict[str, Any] | None:
        """The unfinished one, or else the next."""
        if not self._counts[_SIZE]:
            line = self._lines.readline()
            self._line[: len(line)] = line
            self._counts[_SIZE], self._counts[_ANSWERED] = len(line), 0
        return json.loads(self._line[: self._counts[_SIZE]]) if self._counts[_SIZE] else None

    def finish(self) -> None:
        self._counts[_SIZE] = 0

    @property
    def answered(self) -> int:
        """How many of its items."""
        return self._counts[_ANSWERED]

    @property
    def is_running(self) -> bool:
        """Whether a child has begun an item, and not answered it."""
        return bool(self._counts[_RUNNING])

    def begin(self) -> None:
        self._counts[_RUNNING] = 1

    def answer(self, reply: dict[str, Any]) -> None:
        data = (json.dumps(reply) + "\n").encode()
        while data:
            data = data[os.write(self._out, data) :]
        self._counts[_ANSWERED] += 1
        self._counts[_RUNNING] = 0

    @property
    def note(self) -> int:
        """A number that a child leaves for the server."""
        return self._counts[_NOTE]

    @note.setter
    def note(self, number: int) -> None:
        self._counts[_NOTE] = number
