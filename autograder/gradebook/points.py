"""Exact arithmetic on points."""

import math
from fractions import Fraction
from functools import lru_cache


@lru_cache(maxsize=4096)
def exact(points: float) -> Fraction:
    """The fraction that a float stands for, so that three thirds make 1 and 0.1 + 0.2 makes 0.3."""
    return Fraction(points).limit_denominator(10**6)


@lru_cache(maxsize=4096)
def exact_sum(points: tuple[float, ...]) -> Fraction:
    # Adding whole numbers over one denominator is several times as fast as adding fractions.
    ratios = [exact(each).as_integer_ratio() for each in points]
    common = math.lcm(*(denominator for _, denominator in ratios))
    return Fraction(sum(numerator * (common // denominator) for numerator, denominator in ratios), common)


def rounded(points: Fraction, places: int = 2) -> float:
    """Halves go up. Two places is what an LMS keeps."""
    scale: int = 10**places
    return (2 * points.numerator * scale + points.denominator) // (2 * points.denominator) / scale


@lru_cache(maxsize=4096)
def format_points(points: float | None, places: int = 2) -> str:
    """`2`, `1.5` or `0.67`, and nothing at all for an unknown score."""
    if points is None:
        return ""
    return f"{rounded(exact(points), places):.{places}f}".rstrip("0").rstrip(".")
