"""Point sets that keep their exact values, and tables of labellings of them."""

import math
import numbers
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ltcore import _checks as check
from ltcore._checks import Bools, Ints

Points: TypeAlias = NDArray[Any]
"""Shape (n, dim). Floats, or Python numbers where floats would round: Python compares those exactly."""
PointsLike: TypeAlias = Any
Number: TypeAlias = float | Fraction


def exact_number(name: str, value: Any, infinite: bool = False) -> Number:
    """Return a float, int or Fraction with exactly the given value."""
    if isinstance(value, float | np.floating):
        if math.isfinite(value) or (infinite and math.isinf(value)):
            return float(value)
    elif isinstance(value, numbers.Integral):
        return int(value)
    elif isinstance(value, Fraction) or (isinstance(value, Decimal) and value.is_finite()):
        return Fraction(value)
    raise check.bad(name, "real and not NaN" if infinite else "real and finite", value)


def exact_array(name: str, values: PointsLike) -> Points:
    try:
        array = np.asarray(values)
    except ValueError:
        raise check.bad(name, "a rectangular array of real numbers", values) from None
    if array.dtype != object:
        rounded = check.floats(name, array)
        given_as_floats = array is values and array.dtype.kind == "f"
        if given_as_floats or not array.size or np.abs(rounded).max() < 2**53:
            return rounded
        array = np.asarray(values, dtype=object)
    return np.array([exact_number(name, value) for value in array.flat], dtype=object).reshape(array.shape)


def as_rows(name: str, array: Points, dim: int | None) -> Points:
    """Give an array one row for each point. With `dim=None` any dimension will do."""
    if array.ndim == 1 and (dim in (1, None) or not array.size):
        return array.reshape(len(array), dim or 1)
    if array.ndim != 2 or array.shape[1] != (dim or array.shape[1] or 1):
        shape = "(n,) or (n, 1)" if dim == 1 else f"(n, {dim or 'dim'})"
        raise ValueError(f"{name} must have shape {shape}, got shape {array.shape}")
    return array


def exact_points(name: str, values: PointsLike, dim: int | None) -> Points:
    return as_rows(name, exact_array(name, values), dim)


def examples(x: PointsLike, y: Any, dim: int | None) -> tuple[Points, Ints]:
    """Check a training sample."""
    points = exact_points("x", x, dim)
    if not len(points):
        raise check.bad("x", "at least one point", x)
    return points, check.labels("y", y, len(points))


def natural_shape(points: Points) -> Points:
    """Return points as a user's own function expects them: numbers on a line, rows otherwise."""
    return points[:, 0] if points.shape[1] == 1 else points


def distinct(points: Points) -> tuple[Points, Ints]:
    """Return the distinct points in sorted order, and the position among them of each given point."""
    order = np.argsort(points[:, 0]) if points.shape[1] == 1 else np.lexsort(points.T[::-1])
    ordered = points[order]
    is_new = np.ones(len(points), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    position = np.empty(len(points), dtype=np.int64)
    position[order] = is_new.cumsum() - 1
    return ordered[is_new], position


def merged(points: Points, labels: Ints) -> tuple[Points, Ints]:
    """Merge equal points into one weight, positives minus negatives.

    Training error is then least where the weight labelled +1 is greatest.
    """
    unique, position = distinct(points)
    return unique, np.bincount(position, labels).astype(np.int64)


def as_integers(values: Collection[Number]) -> tuple[list[int], int]:
    """Return the values times their common denominator, and that denominator."""
    ratios = [value.as_integer_ratio() for value in values]
    scale = math.lcm(*{bottom for _, bottom in ratios})
    return [top * (scale // bottom) for top, bottom in ratios], scale


def mask_table(masks: Collection[int], size: int) -> Bools:
    """Return one row for each bitmask, with bit i in column i."""
    width = -(-size // 8)
    packed = np.frombuffer(b"".join([mask.to_bytes(width, "little") for mask in masks]), np.uint8)
    return np.unpackbits(packed.reshape(len(masks), width), axis=1, count=size, bitorder="little").view(bool)


def full_table(size: int) -> Bools:
    """Return all 2^size rows of truth values, counting in binary."""
    packed = np.arange(1 << size, dtype=">u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(packed, axis=1)[:, 32 - size :].view(bool)


def sorted_rows(table: Bools) -> Bools:
    """Return the distinct rows of a table in lexicographic order."""
    if not table.shape[1]:
        return table[:1]
    packed = np.ascontiguousarray(np.packbits(table, axis=1))
    rows = np.unique(packed.view(f"V{packed.shape[1]}")).view(np.uint8).reshape(-1, packed.shape[1])
    return np.unpackbits(rows, axis=1, count=table.shape[1]).view(bool)


def power_of_two(what: str, exponent: int, limit: int) -> int:
    """Return 2^exponent, or refuse if that is over the limit."""
    if exponent >= limit.bit_length():
        raise check.LimitError(f"too many {what}: 2^{check.show(exponent)}, and the limit is {limit:,}")
    return 1 << exponent
