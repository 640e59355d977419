"""Decides where a sample's text ends, as it arrives."""

import codecs

from jstc_tui.domain.model import Request


class SampleText:
    """Ends before a stop string, or with the bracket that closes what the prefill left open."""

    def __init__(self, request: Request) -> None:
        self.text = ""
        self.ended = False
        self._stops = [stop for stop in request.stop if stop]
        self._brackets = _Brackets(request.prefill, request.open_brackets) if request.open_brackets > 0 else None
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")  # A token can end inside a character.
        self._released = 0

    def add(self, piece: bytes) -> None:
        for character in self._decoder.decode(piece):
            self.text += character
            stop = max((stop for stop in self._stops if self.text.endswith(stop)), key=len, default="")
            self.text = self.text.removesuffix(stop)
            if stop or (self._brackets and self._brackets.closed_by(character)):
                self.ended = True
                return

    def release(self) -> str:
        """The text since the last call, less an ending that may yet turn into a stop string."""
        held = [] if self.ended else [n for s in self._stops for n in range(len(s)) if self.text.endswith(s[:n])]
        start, self._released = self._released, len(self.text) - max(held, default=0)
        return self.text[start : self._released]


class _Brackets:
    def __init__(self, prefill: str, depth: int) -> None:
        self._depth = 0
        self._quote = ""
        self._escaped = False
        for character in prefill.rpartition("\n")[2]:  # The prefill may end inside a string.
            self.closed_by(character)
        self._depth = depth

    def closed_by(self, character: str) -> bool:
        if self._escaped:
            self._escaped = False
        elif character == "\\":  # Outside strings too, for regular expressions.
            self._escaped = True
        elif self._quote:
            # An ordinary quote that is still open at the end of its line was an apostrophe in a comment.
            if character == self._quote or (character == "\n" and self._quote != "`"):
                self._quote = ""
        elif character in "'\"`":
            self._quote = character
        elif character in "([{":
            self._depth += 1
        elif character in ")]}":
            self._depth -= 1
        return self._depth == 0
