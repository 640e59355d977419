"""How a project's functions relate to each other."""

from __future__ import annotations

from typing import Literal, Protocol

from jstc_tui.domain.facts import Evidence
from jstc_tui.domain.records import record

# Each names what the targets are to the function that was asked about. Closest first.
Relation = Literal[
    "callers",
    "callees",
    "producers",  # their results are its arguments
    "consumers",  # its result is their argument
    "twins",  # the same job, synchronous against promise or callback
    "inverses",
    "state writers",  # they change what it reads
    "state readers",  # they read what it changes
    "same file",
    "similar names",
    "libraries",
]


@record
class Link:
    target: str  # a function's id; a package's name for "libraries"
    name: str
    evidence: Evidence  # its note is the call, the shared variable or the shared word


class Relations(Protocol):
    def links(self, function_id: str, relation: Relation) -> tuple[Link, ...]: ...

    def routes(self, function_id: str) -> list[tuple[str, ...]]:
        """Shortest chains of ids from a public function down to this one. A public function is its own route."""

    def reached(self, function_id: str) -> list[str]:
        """The unexported functions that it calls, directly or through other such functions, nearest first."""
