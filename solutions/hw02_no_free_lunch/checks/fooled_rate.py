from fractions import Fraction

import numpy as np

from autograder.course import mean_of_trials

from ..answers import fooled_rate
from . import hw
from ._helpers import FIRST_PIXEL, PIXELS_VOTE, random_labels


def chance_of_no_mistake(h, target, n, trials):
    return float(Fraction(int(np.equal(h, target).sum()), len(target)) ** n)


fooled = hw.function("fooled_rate", points=2, judged_by=mean_of_trials(), reference=chance_of_no_mistake)
fooled.public(h=FIRST_PIXEL, target=PIXELS_VOTE, n=4, trials=2000)
fooled.public(h=(1, -1, -1, 1), target=(1, -1, -1, -1), n=2, trials=1000)


@fooled.hidden
def other_hypotheses(rng):
    # The first two err only at an end of the table, where a range that is off by one shows.
    for size, errors, n in [(4, [3], 3), (4, [0], 1), (8, [rng.integers(8)], 6), (16, [2, 7, 9], 2)]:
        target = random_labels(rng, size)
        h = [-label if i in errors else label for i, label in enumerate(target)]
        yield {"h": tuple(h), "target": tuple(target), "n": n, "trials": 1200}


@fooled.mistake(credit=0.5)
def drawn_without_replacement(h, target, n, trials, rng):
    """Your samples never repeat an input. Are such draws independent?"""
    samples = rng.random((trials, len(h))).argsort(axis=1)[:, :n]
    return np.equal(h, target)[samples].all(axis=1).mean()


@fooled.mistake(credit=0.25)
def single_examples_counted(h, target, n, trials, rng):
    """Your rate does not fall as n grows. How many of a sample's examples must h get right to fool you?"""
    return np.equal(h, target)[rng.integers(len(h), size=(trials, n))].mean()


@fooled.mistake(credit=0.5)
def exposures_counted(h, target, n, trials, rng):
    """This is the share of samples that show h to be wrong. Which samples fool you?"""
    return np.not_equal(h, target)[rng.integers(len(h), size=(trials, n))].any(axis=1).mean()


@fooled.mistake(credit=0.75)
def last_input_never_drawn(h, target, n, trials, rng):
    """Print the largest input that you ever draw. Does `rng.integers` include its upper end?"""
    return np.equal(h, target)[rng.integers(len(h) - 1, size=(trials, n))].all(axis=1).mean()


@fooled.mistake(credit=0.5)
def samples_counted(h, target, n, trials, rng):
    """You return the number of samples that fool you. What turns it into a fraction?"""
    return trials * fooled_rate(h, target, n, trials, rng)


@fooled.also_right
def mistakes_drawn_directly(h, target, n, trials, rng):
    risk = sum(guess != label for guess, label in zip(h, target, strict=True)) / len(h)
    return sum(rng.binomial(n, risk) == 0 for _ in range(trials)) / trials
