from functools import partial

import numpy as np
from scipy import stats

from autograder.course import mean_of_trials

from ...shared import whole
from ..answers import mean_risk
from . import hw


def clean_sample(n, rng, boundary):
    """Draws n inputs uniformly from [0, 1], labelled +1 above the boundary."""
    x = rng.random(n)
    return x, np.where(x > boundary, 1, -1)


def clean_risk(t, boundary):
    """The true risk of threshold t, which is its distance from the boundary."""
    return abs(t - boundary)


def majority_vote(x, y):
    """Returns threshold 0 if most labels are +1, and threshold 1 otherwise."""
    return 0.0 if sum(y.tolist()) > 0 else 1.0


def cautious(x, y):
    """Returns threshold 0 if every label is +1, and threshold 1 otherwise."""
    return 0.0 if min(y.tolist()) > 0 else 1.0


def exact_mean_risk(learner, sampler, risk, n, trials):
    """Both learners go by the number of positive labels, which is binomial."""
    chances = stats.binom.pmf(range(n + 1), n, 1 - sampler.keywords["boundary"])
    return chances @ [risk(learner(None, np.repeat([1, -1], [k, n - k]))) for k in range(n + 1)]


def experiment(learner, n, boundary, trials):
    boundary = round(boundary, 3)
    sampler, risk = partial(clean_sample, boundary=boundary), partial(clean_risk, boundary=boundary)
    return {"learner": learner, "sampler": sampler, "risk": risk, "n": n, "trials": trials}


# The trials are independent and a risk lies in [0, 1], which is all that the Chernoff bound needs.
average = hw.function("mean_risk", points=2, judged_by=mean_of_trials(), reference=exact_mean_risk)
average.public(**experiment(majority_vote, 3, 0.3, trials=400))
average.public(**experiment(cautious, 4, 0.08, trials=500))


@average.hidden
def other_learners_and_problems(rng):
    # Here one sample gives a risk near 0.1 or 0.9, so it is never mistaken for the mean, near 0.5.
    # It is also where a wrong sample size or a wrong kind of average shows, so it has the most trials.
    yield experiment(cautious, whole(rng, 6, 7), rng.uniform(0.09, 0.11), trials=1000)
    # These are enough trials to tell the empirical risk from the risk of the average threshold.
    yield experiment(majority_vote, 3, rng.uniform(0.55, 0.6), trials=600)
    yield experiment(majority_vote, 15, rng.uniform(0.18, 0.22), trials=200)
    # That risk is near 0.2 and this one near 0.8, so no constant is close to both.
    yield experiment(cautious, 15, rng.uniform(0.18, 0.22), trials=200)


@average.mistake(credit=0.25)
def one_sample_reused(learner, sampler, risk, n, trials, rng):
    """This is the risk after one particular sample. Does each trial get a sample of its own?"""
    x, y = sampler(n, rng)
    return risk(learner(x, y))


@average.mistake(credit=0.25)
def empirical_risk_averaged(learner, sampler, risk, n, trials, rng):
    """You score each classifier on the sample that chose it. Which risk was asked for?"""
    samples = [sampler(n, rng) for _ in range(trials)]
    return np.mean([(x > learner(x, y)) != (y > 0) for x, y in samples])


@average.mistake(credit=0.25)
def classifiers_averaged(learner, sampler, risk, n, trials, rng):
    """This is the risk of the average threshold, which no trial need have produced. What is averaged?"""
    return risk(np.mean([learner(*sampler(n, rng)) for _ in range(trials)]))


@average.mistake(credit=0.5)
def risks_added(learner, sampler, risk, n, trials, rng):
    """Your result grows with the number of trials. What turns a total into an average?"""
    return trials * mean_risk(learner, sampler, risk, n, trials, rng)


@average.also_right
def one_long_sample_cut_up(learner, sampler, risk, n, trials, rng):
    x, y = sampler(n * trials, rng)
    return sum(map(risk, map(learner, x.reshape(trials, n), y.reshape(trials, n)))) / trials
