import math
from statistics import NormalDist

import numpy as np
from scipy import stats

from autograder.course import Draws

from ...shared import decimal, whole
from ..handout import target
from . import hw


def law_of_a_summary(n, noise_var, summary):
    """The largest of n independent draws is below t exactly when all of them are."""
    if summary == "smallest x":
        return lambda t: 1 - (1 - np.clip(t, 0, 1)) ** n
    if summary == "largest x":
        return lambda t: np.clip(t, 0, 1) ** n
    if summary == "mean square noise":
        return stats.chi2(n, scale=noise_var / n).cdf
    noise = NormalDist(0, math.sqrt(noise_var / n if summary == "mean noise" else noise_var))
    return noise.cdf if summary == "mean noise" else lambda t: noise.cdf(t) ** n


draws = hw.function("draw_sample", points=2, judged_by=Draws(repeats=100), reference=law_of_a_summary)


@draws.probe
def one_number_for_each_sample(draw_sample, n, noise_var, summary, rng):
    """Draws a sample and keeps one number, named by `summary`. The noise is y - target(x)."""
    x, y = map(np.asarray, draw_sample(n, noise_var, rng))
    if x.shape != (n,) or y.shape != (n,):
        raise ValueError(f"x and y should have shape {(n,)}, not {x.shape} and {y.shape}")
    statistic, _, of = summary.rpartition(" ")
    values = x if of == "x" else y - target(x)
    if statistic in ("smallest", "largest"):
        return values.min() if statistic == "smallest" else values.max()
    return (values.sum() if statistic == "mean" else values @ values) / n


draws.public(n=5, noise_var=0.1, summary="smallest x")
draws.public(n=40, noise_var=0.1, summary="largest noise")


@draws.hidden
def the_inputs(rng):
    yield {"n": whole(rng, 2, 4), "noise_var": 0.1, "summary": "smallest x"}
    yield {"n": whole(rng, 30, 50), "noise_var": 0.1, "summary": "largest x"}


@draws.hidden(weight=2)
def the_labels(rng):
    # The mean square shows the size of the noise, the largest its shape, and the mean any shift.
    yield {"n": whole(rng, 40, 50), "noise_var": decimal(rng, 3, 6, 3), "summary": "mean square noise"}
    yield {"n": whole(rng, 30, 50), "noise_var": decimal(rng, 0.02, 0.05, 3), "summary": "largest noise"}
    yield {"n": whole(rng, 20, 30), "noise_var": decimal(rng, 0.001, 0.002, 4), "summary": "mean noise"}


@draws.mistake(credit=0.5)
def variance_as_sd(n, noise_var, rng):
    """Your noise has the wrong size. Is the `scale` of `rng.normal` a variance?"""
    x = rng.random(n)
    return x, rng.normal(target(x), noise_var)


@draws.mistake(credit=0.5)
def evenly_spaced_inputs(n, noise_var, rng):
    """Your inputs are the same every time. Should they be evenly spaced, or drawn at random?"""
    x = np.linspace(0, 1, n)
    return x, rng.normal(target(x), math.sqrt(noise_var))


@draws.mistake(credit=0.5)
def one_noise_for_all(n, noise_var, rng):
    """Every label of a sample is shifted by the same amount. How many numbers do you draw for the noise?"""
    x = rng.random(n)
    return x, target(x) + rng.normal(0, math.sqrt(noise_var))


@draws.mistake(credit=0.25)
def noise_left_out(n, noise_var, rng):
    """Your labels lie exactly on the target. Where does `noise_var` come in?"""
    x = rng.random(n)
    return x, target(x)


@draws.mistake(credit=0.5)
def inputs_from_minus_one(n, noise_var, rng):
    """Some of your inputs are negative. On which interval is x uniform in this homework?"""
    x = rng.uniform(-1, 1, n)
    return x, rng.normal(target(x), math.sqrt(noise_var))


@draws.also_right
def sorted_by_input(n, noise_var, rng):
    noise, x = rng.standard_normal(n) * noise_var**0.5, sorted(rng.uniform(0, 1, n).tolist())
    return [x, [value + math.sin(2 * value) + shift for value, shift in zip(x, noise, strict=True)]]
