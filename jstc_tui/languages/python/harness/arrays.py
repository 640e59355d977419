"""NumPy's arrays and scalars, known without importing it."""

from __future__ import annotations

import math
import re
import sys
from typing import Any

ARRAY = "ndarray"
NEARLY_ZERO = 1e-12
_MOST_ITEMS = 24  # of one that a test writes out
_DIGITS = 9  # enough for the tolerance of assert_allclose, and too few to show in which order a processor adds


def is_array(value: object) -> bool:
    return "numpy" in sys.modules and isinstance(value, getattr(sys.modules["numpy"], "ndarray", ()))


def is_scalar(value: object) -> bool:
    return "numpy" in sys.modules and isinstance(value, getattr(sys.modules["numpy"], "generic", ()))


def source_of(array: Any) -> str:
    """Empty unless it is small, and holds only numbers, truth values or words."""
    is_plain = type(array) is sys.modules["numpy"].ndarray and array.dtype.kind in "biufU"
    return f"np.array({_written(array.tolist())})" if is_plain and array.ndim and array.size <= _MOST_ITEMS else ""


def _written(item: Any) -> str:
    if isinstance(item, list):
        return f"[{', '.join(map(_written, item))}]"
    if not isinstance(item, float):
        return repr(item)
    if not math.isfinite(item):
        return "np.nan" if math.isnan(item) else "-" * (item < 0) + "np.inf"
    return repr(0.0 if abs(item) < NEARLY_ZERO / 10 else float(f"{item:.{_DIGITS}g}"))


def is_exact(source: str) -> bool:
    """Whether that array is compared with no tolerance."""
    return bool(re.search(r"[\"']", source)) or not re.search(r"\d[.e]", source)


def agree(actual: Any, wanted: Any, source: str) -> bool:
    numpy = sys.modules["numpy"]
    if numpy.shape(actual) != wanted.shape:
        return False
    if is_exact(source):
        return bool(numpy.array_equal(actual, wanted, equal_nan=wanted.dtype.kind == "f"))
    return bool(numpy.allclose(actual, wanted, rtol=1e-7, atol=NEARLY_ZERO, equal_nan=True))
