from functools import partial

import numpy as np

from autograder.course import mean_of_trials

from ...shared import above, decimal
from ..answers import empirical_risk
from . import hw
from ._helpers import between


def noisy_step(n, rng, step, noise):
    """Draws x uniformly from 0 to 1, labels it +1 above `step`, and flips each label with chance `noise`."""
    x = rng.random(n)
    return x, np.where((x > step) != (rng.random(n) < noise), 1, -1)


def risk_on_noisy_step(h, sampler, n):
    # Every cut is a whole number of hundredths, so the midpoints of the hundredths give the exact area.
    x, noise = (np.arange(100) + 0.5) / 100, sampler.keywords["noise"]
    return noise + (1 - 2 * noise) * np.mean(h(x) != above(x, sampler.keywords["step"]))


estimated = hw.function(
    "estimate_risk", points=1, judged_by=mean_of_trials("n"), reference=risk_on_noisy_step
)


@estimated.probe
def with_examples_counted(estimate_risk, h, sampler, n, rng):
    """Calls your function, and counts the examples that it draws."""
    sizes = []

    def counting_sampler(n, rng):
        sizes.append(n)
        return sampler(n, rng)

    estimate = estimate_risk(h, counting_sampler, n, rng)
    if estimate is not None and sum(sizes) < n:
        raise ValueError(f"You drew {sum(sizes)} examples from `sampler`, but n is {n}.")
    return estimate


estimated.public(h=partial(above, t=0.6), sampler=partial(noisy_step, step=0.5, noise=0.2), n=2000)


@estimated.hidden
def good_and_bad_classifiers(rng):
    for h, noise in [
        (partial(above, t=decimal(rng, 0.45, 0.55)), 0.02),
        (partial(above, t=decimal(rng, 0.25, 0.35)), 0.15),
        (partial(between, low=0.05, high=decimal(rng, 0.5, 0.6)), 0.05),
    ]:
        yield {"h": h, "sampler": partial(noisy_step, step=decimal(rng, 0.45, 0.55), noise=noise), "n": 1000}
    yield {"h": partial(above, t=0.8), "sampler": partial(noisy_step, step=0.6, noise=0.1), "n": 1000}
    # With one label rare, labels from another sample no longer give a risk of 1/2.
    # This one sample is large, to show a small bias, or a sample size that was typed in.
    yield {"h": partial(above, t=0.85), "sampler": partial(noisy_step, step=0.9, noise=0.02), "n": 5000}


@estimated.mistake(credit=0.5)
def accuracy_estimated(h, sampler, n, rng):
    """You estimate the chance that h is right. What does a risk count?"""
    return 1 - empirical_risk(h, *sampler(n, rng))


@estimated.mistake(credit=0.25)
def labels_from_another_sample(h, sampler, n, rng):
    """Your labels are unrelated to your inputs. Does each call of `sampler` give the same examples?"""
    return empirical_risk(h, sampler(n, rng)[0], sampler(n, rng)[1])


@estimated.mistake(credit=0.5)
def sample_size_fixed(h, sampler, n, rng):
    """Your sample has the same size whatever the caller asks for. Where does `n` come in?"""
    return empirical_risk(h, *sampler(1000, rng))


@estimated.mistake(credit=0.5)
def mistakes_counted(h, sampler, n, rng):
    """You return the number of mistakes. What turns a count into a risk?"""
    return n * empirical_risk(h, *sampler(n, rng))


@estimated.also_right
def in_ten_batches(h, sampler, n, rng):
    batches = [sampler(n // 10, rng) for _ in range(10)]
    return sum(np.count_nonzero(h(x) * y < 0) for x, y in batches) / n
