"""Closed forms for numbers of labellings."""

import numpy as np

from ltcore import _checks as check
from ltcore import _points
from ltcore._broadcast import broadcasts
from ltcore._checks import Ints

MAX_BITS = 2**24
"""The longest integer that a count may be."""


def all_labellings(n: int) -> Ints:
    """Return all 2^n labellings of n points, as rows in lexicographic order.

    >>> all_labellings(2).tolist()
    [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    """
    n = check.count("n", n, 0)
    _points.power_of_two("labellings", n, 2**22)
    return check.signs(_points.full_table(n))


def two_to_the(exponent: int) -> int:
    check.within_limit("binary digits in the answer", exponent, MAX_BITS)
    return 1 << exponent


def binomial_sum(n: int, d: int) -> int:
    if d >= n:
        return two_to_the(n)
    if 2 * d > n:
        return two_to_the(n) - binomial_sum(n, n - d - 1)
    check.within_limit("terms x binary digits in the sum", d * min(n, d * n.bit_length()), 10**10)
    total = term = 1
    for i in range(d):
        term = term * (n - i) // (i + 1)
        total += term
    return total


def log_binomial_sum(n: int, d: int) -> float:
    if d >= n:
        return n * float(np.log(2))
    check.within_limit("terms in the sum (d)", d, 10**6)
    i = np.arange(d, dtype=float)
    ratios = np.log((float(n) - i) / (i + 1))
    log_terms = np.append(0.0, ratios.cumsum())
    peak = int(log_terms.argmax())
    return float(ratios[:peak].sum() + np.log(np.exp(log_terms - log_terms[peak]).sum()))


@broadcasts
def sauer_bound(n: int, d: int) -> int:
    """Return C(n, 0) + ... + C(n, d): no class of VC dimension d labels n points in more ways.

    >>> sauer_bound(10, 3)
    176
    """
    return binomial_sum(check.count("n", n, 0), check.count("d", d, 0))


@broadcasts
def log_sauer_bound(n: int, d: int) -> float:
    """Return the logarithm of `sauer_bound`, without forming the number.

    >>> round(log_sauer_bound(10**7, 1000))
    10206
    """
    return log_binomial_sum(check.sample_size("n", n, 0), check.count("d", d, 0))


@broadcasts
def cover_count(n: int, dim: int, *, intercept: bool = True) -> int:
    """Return Cover's count of the half-space labellings of n points in general position.

    >>> cover_count(4, 2), cover_count(4, 2, intercept=False)
    (14, 8)
    """
    n, dim = check.count("n", n, 0), check.count("dim", dim)
    return 2 * binomial_sum(n - 1, dim if intercept else dim - 1) if n else 1
