from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum


class Format(Enum):
    PAPER = "paper"
    DIGITAL = "digital"


@dataclass(frozen=True)
class Book:
    title: str
    author: str
    format: Format = Format.PAPER


class Shelf:
    def __init__(self, *, capacity: int = 10) -> None:
        self.capacity = capacity
        self.books: list[Book] = []

    def __len__(self) -> int:
        return len(self.books)

    @property
    def is_full(self) -> bool:
        return len(self) >= self.capacity

    def add(self, book: Book) -> None:
        if book.format is Format.DIGITAL:
            raise ValueError("a digital book needs no shelf")
        if self.is_full:
            raise OverflowError("the shelf is full")
        self.books.append(book)

    def titles_by(self, author: str) -> Iterator[str]:
        for book in self.books:
            if book.author == author:
                yield book.title

    @contextmanager
    def widened(self, places: int) -> Iterator[int]:
        """More room, for as long as the block lasts."""
        self.capacity += places
        try:
            yield self.capacity
        finally:
            self.capacity -= places
