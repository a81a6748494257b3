import numpy as np

import ltcore

from ...shared import decimal
from ..answers import deviation_probability, sample_size
from . import hw
from ._helpers import either_colour


def last_unsafe_size_plus_one(mu, epsilon, delta):
    sizes = range(1, ltcore.finite_sample_size(1, epsilon, delta))
    return 1 + max((n for n in sizes if ltcore.deviation_probability(n, mu, epsilon) > delta), default=0)


safe = hw.function("least_safe_size", points=3, reference=last_unsafe_size_plus_one)
safe.public(mu=0.5, epsilon=0.2, delta=0.1)
safe.public(mu=0.15, epsilon=0.15, delta=0.12)
safe.public(mu=0.02, epsilon=0.4, delta=0.1)


def jagged_case(rng, low, high, returns):
    """Draw until the exact probability comes back over delta that many times, with no near-tie."""
    while True:
        mu, epsilon = either_colour(rng, decimal(rng, low, high)), decimal(rng, 0.17, 0.26)
        delta = decimal(rng, 0.05, 0.2, 3)
        gaps = np.array([ltcore.deviation_probability(n, mu, epsilon) - delta for n in range(1, 70)])
        if np.abs(gaps).min() > 1e-6 and np.count_nonzero(np.diff(gaps > 0)) >= 2 * returns:
            return {"mu": mu, "epsilon": epsilon, "delta": delta}


@safe.hidden(draws=3)
def balanced_bins(rng):
    return jagged_case(rng, 0.3, 0.5, returns=2)


@safe.hidden
def lopsided_bins(rng):
    for _ in range(2):
        yield jagged_case(rng, 0.08, 0.2, returns=1)
    yield {"mu": 0.01, "epsilon": decimal(rng, 0.3, 0.4), "delta": 0.2}
    # The first five sizes are good enough and the sixth is not. A longer lull needs a far longer search.
    yield {"mu": either_colour(rng, 0.03), "epsilon": 0.13, "delta": decimal(rng, 0.145, 0.165, 3)}
    # Only a sample of one is unsafe.
    yield {"mu": either_colour(rng, 0.1), "epsilon": decimal(rng, 0.42, 0.48), "delta": 0.05}


@safe.mistake(credit=0.25)
def first_dip(mu, epsilon, delta):
    """Your n is good enough, but a larger one is not. Where could a search start and never be surprised?"""
    n = 1
    while deviation_probability(n, mu, epsilon) > delta:
        n += 1
    return n


@safe.mistake(credit=0.5)
def a_few_sizes_ahead(mu, epsilon, delta):
    """Several good sizes in a row prove nothing about the next. From which size on do you have a proof?"""
    n = 1
    while any(deviation_probability(size, mu, epsilon) > delta for size in range(n, n + 5)):
        n += 1
    return n


@safe.mistake(credit=0.25)
def hoeffding_size_returned(mu, epsilon, delta):
    """That size is safe, and so is every larger one. Could a smaller size be safe too?"""
    return sample_size(epsilon, delta)


@safe.mistake(credit=0.75)
def last_unsafe_size(mu, epsilon, delta):
    """You are very close. Work out the exact probability at the n that you return."""
    n = sample_size(epsilon, delta)
    while n > 0 and deviation_probability(n, mu, epsilon) <= delta:
        n -= 1
    return n


@safe.mistake(credit=0.75)
def no_unsafe_size_unhandled(mu, epsilon, delta):
    """You are right unless every size is safe. What do you return if your search finds no unsafe one?"""
    sizes = range(sample_size(epsilon, delta), 0, -1)
    return next((n + 1 for n in sizes if deviation_probability(n, mu, epsilon) > delta), None)


@safe.also_right
def scanned_upwards(mu, epsilon, delta):
    answer = 1
    for n in range(1, sample_size(epsilon, delta) + 1):
        if deviation_probability(n, mu, epsilon) > delta:
            answer = n + 1
    return answer
