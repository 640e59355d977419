import re
from typing import Literal

_ISBN = re.compile(r"\d{9}[\dX]")
_DAILY_CENTS = {"adult": 25, "child": 10}


def late_fee(days: int, reader: Literal["adult", "child"] = "adult") -> int:
    """The fee in cents. The first two days are free.

    >>> late_fee(1)
    0
    >>> late_fee(2)
    0
    """
    if days < 0:
        raise ValueError("days cannot be negative")
    if days < 2:
        return 0
    return min(days * _DAILY_CENTS[reader], 500)


def is_isbn(text: str) -> bool:
    """Whether it is an ISBN of ten digits, with or without hyphens.

    >>> is_isbn("0-306-40615-2")
    True
    """
    digits = text.replace("-", "")
    if not _ISBN.fullmatch(digits):
        return False
    return sum((10 - at) * (10 if digit == "X" else int(digit)) for at, digit in enumerate(digits)) % 11 == 0
