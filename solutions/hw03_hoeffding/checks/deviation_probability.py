import math
from fractions import Fraction

import numpy as np
from scipy import stats

import ltcore

from ...shared import decimal
from ..answers import deviation_probability
from . import hw
from ._helpers import either_colour

exact = hw.function("deviation_probability", points=3, reference=ltcore.deviation_probability)
exact.public(n=10, mu=0.3, epsilon=0.15)
exact.public(n=100, mu=0.5, epsilon=0.05)
exact.public(n=20, mu=0.1, epsilon=0.25)
exact.public(n=40, mu=0.8, epsilon=0.1)
exact.public(n=30, mu=0.5, epsilon=0.1333)


def off_the_boundary(rng, n, mu):
    while True:
        epsilon = decimal(rng, 0.3 * math.sqrt(mu * (1 - mu) / n), 3 * math.sqrt(mu * (1 - mu) / n), 4)
        ends = [n * (Fraction(str(mu)) + sign * Fraction(str(epsilon))) for sign in (1, -1)]
        if all(end.denominator > 1 for end in ends):
            return {"n": n, "mu": mu, "epsilon": epsilon}


@exact.hidden(draws=8, weight=2)
def ordinary_bins(rng):
    return off_the_boundary(rng, int(rng.integers(10, 1000)), decimal(rng, 0.2, 0.8))


@exact.hidden
def lopsided_bins_and_tiny_samples(rng):
    for n in (1, 2, 3, 5, 8, 15, 30, 60):
        yield off_the_boundary(rng, n, either_colour(rng, decimal(rng, 0.02, 0.15)))
    yield {"n": 7, "mu": decimal(rng, 0.4, 0.6), "epsilon": 0.7}
    yield {"n": 4, "mu": 0.4, "epsilon": 0.3}  # All red and all green are both bad, under any seed.


@exact.hidden
def samples_exactly_epsilon_away(rng):
    yield {"n": 1000, "mu": 0.5, "epsilon": 0.05}
    yield {"n": 80, "mu": 0.8, "epsilon": 0.1}
    # Here a sample is only just bad, so too generous an allowance for rounding loses it.
    yield {"n": 300, "mu": decimal(rng, 0.3, 0.7), "epsilon": 0.0333}
    for _ in range(15):
        n = int(rng.choice([100, 200]))
        yield {"n": n, "mu": decimal(rng, 0.15, 0.85), "epsilon": decimal(rng, 0.01, 0.1)}


@exact.mistake(credit=0.75)
def boundary_counted_as_bad(n, mu, epsilon):
    """You are right unless a sample can lie exactly epsilon from mu. Is such a sample bad?"""
    return deviation_probability(n, mu, epsilon - 2e-9)


@exact.mistake(credit=0.75)
def rounding_at_the_boundary(n, mu, epsilon):
    """Rounding lets in a sample that is exactly epsilon away. Print `abs(k / n - mu)` at the boundary."""
    reds = np.arange(n + 1)
    return stats.binom.pmf(reds[np.abs(reds / n - mu) > epsilon], n, mu).sum()


@exact.mistake(credit=0.75)
def rounding_in_the_cutoffs(n, mu, epsilon):
    """Rounding moves one of your cutoffs by a whole marble. Print `40 * (0.8 - 0.1)`."""
    first, last = math.ceil(n * (mu - epsilon)), math.floor(n * (mu + epsilon))
    return stats.binom.cdf(first - 1, n, mu) + stats.binom.sf(last, n, mu)


@exact.mistake(credit=0.75)
def distance_rounded_to_four_places(n, mu, epsilon):
    """You miss samples that are only just bad. Epsilon has four decimal places, but does k / n?"""
    reds = np.arange(n + 1)
    return stats.binom.pmf(reds[np.round(np.abs(reds / n - mu), 4) > epsilon], n, mu).sum()


@exact.mistake(credit=0.5)
def upper_tail_only(n, mu, epsilon):
    """This is the chance of too many red marbles. What other samples are bad?"""
    return stats.binom.sf(math.floor(n * (mu + epsilon) + 1e-7), n, mu)


@exact.mistake(credit=0.5)
def lower_tail_only(n, mu, epsilon):
    """This is the chance of too few red marbles. What other samples are bad?"""
    return stats.binom.cdf(math.ceil(n * (mu - epsilon) - 1e-7) - 1, n, mu)


@exact.mistake(credit=0.5)
def upper_tail_doubled(n, mu, epsilon):
    """You double one tail. Are the two tails equally likely when mu is not 1/2?"""
    return 2 * stats.binom.sf(math.floor(n * (mu + epsilon) + 1e-7), n, mu)


@exact.mistake(credit=0.75)
def all_red_left_out(n, mu, epsilon):
    """You leave out the sample in which every marble is red. Where does `range(n)` stop?"""
    return deviation_probability(n, mu, epsilon) - mu**n * (1 - mu > epsilon + 1e-9)


@exact.mistake(credit=0.75)
def all_green_left_out(n, mu, epsilon):
    """You leave out the sample with no red marble. Where does your sum start?"""
    return deviation_probability(n, mu, epsilon) - (1 - mu) ** n * (mu > epsilon + 1e-9)


@exact.mistake(credit=0.25)
def bell_curve_used(n, mu, epsilon):
    """A bell curve only approximates this chance. Which values of k are bad, and how likely is each?"""
    return 2 * stats.norm.sf(epsilon / math.sqrt(mu * (1 - mu) / n))


@exact.also_right
def with_exact_cutoffs(n, mu, epsilon):
    centre, reach = Fraction(str(mu)), Fraction(str(epsilon))
    first, last = max(math.ceil(n * (centre - reach)), 0), min(math.floor(n * (centre + reach)), n)
    return 1 - sum(math.comb(n, k) * mu**k * (1 - mu) ** (n - k) for k in range(first, last + 1))
