import numpy as np

import ltcore
from autograder.course import mean_of_trials

from ...shared import decimal
from ..answers import sample_fractions
from . import hw
from ._helpers import either_colour

rate = hw.function(
    "bad_sample_rate",
    points=1,
    judged_by=mean_of_trials(),
    reference=lambda n, mu, epsilon, trials: ltcore.deviation_probability(n, mu, epsilon),
)
rate.public(n=10, mu=0.4, epsilon=0.15, trials=1000)
rate.public(n=4, mu=0.5, epsilon=0.25, trials=1000)


@rate.hidden
def bins_of_several_kinds(rng):
    # Rounding at the boundary is the next question's subject, so only eighths, which are exact, lie on it.
    yield {"n": 8, "mu": either_colour(rng, 0.375), "epsilon": 0.125, "trials": 1000}
    for n, low, epsilon in [(3, 0.05, 0.3013), (5, 0.25, 0.2513), (6, 0.25, 0.0913), (8, 0.25, 0.1513)]:
        mu = either_colour(rng, decimal(rng, low, low + 0.12))
        yield {"n": n, "mu": mu, "epsilon": epsilon, "trials": 1000}


@rate.mistake(credit=0.5)
def only_too_red(n, mu, epsilon, trials, rng):
    """You count the samples with too many red marbles. Is that the only way to be far from mu?"""
    return np.mean(sample_fractions(n, mu, trials, rng) - mu > epsilon)


@rate.mistake(credit=0.5)
def good_samples_counted(n, mu, epsilon, trials, rng):
    """This is the share of samples that land near mu. Which ones did the question call bad?"""
    return np.mean(np.abs(sample_fractions(n, mu, trials, rng) - mu) <= epsilon)


@rate.mistake(credit=0.75)
def boundary_samples_counted(n, mu, epsilon, trials, rng):
    """You are right unless a sample can lie exactly epsilon from mu. Is such a sample bad?"""
    return np.mean(np.abs(sample_fractions(n, mu, trials, rng) - mu) >= epsilon)


@rate.mistake(credit=0.5)
def bad_samples_counted(n, mu, epsilon, trials, rng):
    """You return the number of bad samples. What turns it into a fraction?"""
    return np.sum(np.abs(sample_fractions(n, mu, trials, rng) - mu) > epsilon)


@rate.also_right
def counted_in_a_loop(n, mu, epsilon, trials, rng):
    return sum(abs(rng.binomial(n, mu) / n - mu) > epsilon for _ in range(trials)) / trials
