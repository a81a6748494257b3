import itertools
import math

import numpy as np
from scipy import special

import ltcore

from ..answers import cover_count
from . import hw

# Getting every digit of a large count is half of this question, and no edge case.
cover = hw.function(
    "cover_count", points=2, reference=lambda n, k: ltcore.cover_count(n, k), relations={"some inputs": 0.5}
)
cover.public(n=4, k=2)
cover.public(n=3, k=5)
cover.public(n=10, k=3)
cover.public(n=200, k=40)
cover.public(n=64, k=63)


@cover.hidden
def small_counts(rng):
    yield {"n": 1, "k": int(rng.integers(1, 5))}
    yield {"n": int(rng.integers(2, 6)), "k": int(rng.integers(6, 10))}
    for k in (1, 2, 4, 6):
        yield {"n": int(rng.integers(9, 25)), "k": k}
    # The fewest points that are not shattered.
    yield {"n": (n := int(rng.integers(5, 12))), "k": n - 2}


@cover.hidden
def counts_with_many_digits(rng):
    yield {"n": int(rng.integers(800, 1001)), "k": int(rng.integers(60, 120))}
    # From 171 on, a factorial outgrows a float.
    for _ in range(3):
        yield {"n": int(rng.integers(180, 300)), "k": int(rng.integers(30, 50))}
    # Each term fits a 64-bit integer, and their sum does not.
    yield {"n": int(rng.integers(65, 68)), "k": int(rng.integers(40, 70))}


@cover.mistake(credit=0.75)
def last_term_missing(n, k):
    """That is the count for hyperplanes through the origin. How many terms does the sum have?"""
    return 2 * sum(math.comb(n - 1, i) for i in range(k))


@cover.mistake(credit=0.75)
def one_point_too_many(n, k):
    """That is the count for one more point. Compare the top of your binomial with the formula."""
    return cover_count(n + 1, k)


@cover.mistake(credit=0.5)
def added_in_floats(n, k):
    """Only your leading digits are right. A float keeps about 16: does every step stay a Python `int`?"""
    return float(cover_count(n, k))


@cover.mistake(credit=0.75)
def added_in_numpy(n, k):
    """You go wrong once the count passes 2^63. numpy's integers overflow silently: does Python's `sum`?"""
    return 2 * np.sum([math.comb(n - 1, i) for i in range(k + 1)])


@cover.mistake(credit=0.5)
def leading_two_missing(n, k):
    """You have half of the labellings. Compare what stands before the sum."""
    return cover_count(n, k) // 2


@cover.mistake(credit=0.75)
def first_term_missing(n, k):
    """You are always two short. Where does the sum start?"""
    return cover_count(n, k) - 2


@cover.also_right
def by_covers_recurrence(n, k):
    counts = [2] * (k + 1)
    for _ in range(n - 1):
        counts = [2] + [fewer + same for fewer, same in itertools.pairwise(counts)]
    return counts[k]


@cover.also_right
def with_scipy(n, k):
    return sum(2 * special.comb(n - 1, i, exact=True) for i in range(min(k, n - 1) + 1))
