import math

import numpy as np
from scipy import stats

from autograder.course import Draws

from ...shared import decimal
from . import hw

draws = hw.function(
    "sample_fractions",
    points=2,
    judged_by=Draws(),
    reference=lambda n, mu, trials: (np.arange(n + 1) / n, stats.binom.pmf(np.arange(n + 1), n, mu)),
)
draws.public(n=10, mu=0.3, trials=400)
draws.public(n=10, mu=0.05, trials=1500)


@draws.hidden
def small_handfuls(rng):
    yield {"n": 1, "mu": decimal(rng, 0.15, 0.35), "trials": 1500}
    yield {"n": int(rng.integers(3, 9)), "mu": decimal(rng, 0.6, 0.85), "trials": 1000}


@draws.hidden
def larger_samples(rng):
    # With half a red marble expected, the binomial is furthest from a bell curve. It takes this many
    # marbles to show that mu is off by 0.01, as when a whole percentage is drawn and compared with <=.
    n = int(rng.integers(15, 25))
    yield {"n": n, "mu": round(0.5 / n, 3), "trials": 2000}
    yield {"n": int(rng.integers(20, 30)), "mu": decimal(rng, 0.6, 0.75), "trials": 400}


@draws.mistake(credit=0.5)
def counts_returned(n, mu, trials, rng):
    """These are numbers of red marbles. What turns a count into a fraction of the sample?"""
    return rng.binomial(n, mu, size=trials)


@draws.mistake(credit=0.5)
def green_counted(n, mu, trials, rng):
    """Your draws centre on 1 - mu. Which outcome of your random draw stands for red?"""
    return (rng.random((trials, n)) > mu).mean(axis=1)


@draws.mistake(credit=0.5)
def averaged_over_trials(n, mu, trials, rng):
    """You return one number for each marble. Along which axis do the marbles of one sample lie?"""
    return (rng.random((trials, n)) < mu).mean(axis=0)


@draws.mistake(credit=0.25)
def bell_curve_rounded(n, mu, trials, rng):
    """Your mean and spread are about right, but a bell curve only approximates a count. Can you draw the
    marbles themselves?"""
    return np.clip(np.round(rng.normal(n * mu, math.sqrt(n * mu * (1 - mu)), trials)), 0, n) / n


@draws.mistake(credit=0.5)
def divided_by_trials(n, mu, trials, rng):
    """Your fractions shrink as `trials` grows. How many marbles are in one sample?"""
    return rng.binomial(n, mu, size=trials) / trials


@draws.also_right
def marble_by_marble(n, mu, trials, rng):
    return [sum(rng.random() < mu for _ in range(n)) / n for _ in range(trials)]


@draws.also_right
def coloured_columns(n, mu, trials, rng):
    return rng.choice([1, 0], size=(n, trials), p=[mu, 1 - mu]).mean(axis=0, dtype=np.float32)
