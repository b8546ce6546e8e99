"""Whether two engines gave the same answer."""

import math
from collections.abc import Sequence
from decimal import Decimal

Row = Sequence[object]
Rows = Sequence[Row]
NUMBER = int | float | Decimal


def same_value(a: object, b: object) -> bool:
    """MySQL rounds a quotient to as few as four places, where the peers use floating point."""
    if isinstance(a, NUMBER) and isinstance(b, NUMBER):
        return math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-4)
    return a == b


def same_row(a: Row, b: Row) -> bool:
    return len(a) == len(b) and all(map(same_value, a, b))


def difference(expected: Rows, actual: Rows) -> str | None:
    if len(expected) != len(actual):
        return f"{len(actual)} rows instead of {len(expected)}"
    for wanted, found in zip(expected, actual, strict=True):
        if not same_row(wanted, found):
            return f"{found} instead of {wanted}"
    return None
