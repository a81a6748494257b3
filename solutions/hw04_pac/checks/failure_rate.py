from functools import partial

import numpy as np
from scipy import stats

from autograder.course import mean_of_trials

from ...shared import decimal
from ..answers import failure_rate
from . import hw


def two_kinds_of_input(n, rng, chances):
    """Draws x as 0 or 1 with equal chance, and labels it +1 with probability chances[x]."""
    coins = rng.random((2, n))
    x = (coins[0] < 0.5).astype(int)
    return x, np.where(coins[1] < np.array(chances)[x], 1, -1)


def vote_at_each_input(x, y):
    """Picks one of the four classifiers of the inputs 0 and 1, by a vote at each. Ties go to -1."""
    at_zero, at_one = np.bincount(x, y, 2).tolist()
    return 2 * (at_zero > 0) + (at_one > 0)


def voting_problem(chances, n, epsilon):
    zero, one = chances
    risks = np.array([a + b for a in (zero, 1 - zero) for b in (one, 1 - one)]) / 2
    sampler = partial(two_kinds_of_input, chances=chances)
    problem = {"learner": vote_at_each_input, "sampler": sampler, "risks": risks.round(6)}
    return problem | {"n": n, "epsilon": epsilon, "trials": 500}


def exact_failure_chance(learner, sampler, risks, n, epsilon, trials):
    zeros = np.arange(n + 1)
    zero, one = (
        stats.binom.sf(seen // 2, seen, chance)
        for seen, chance in zip((zeros, n - zeros), sampler.keywords["chances"], strict=True)
    )
    picked = np.array([a * b for a in (1 - zero, zero) for b in (1 - one, one)])
    return (risks - risks.min() > epsilon) @ picked @ stats.binom.pmf(zeros, n, 0.5)


failing = hw.function("failure_rate", points=2, judged_by=mean_of_trials(), reference=exact_failure_chance)
failing.public(**voting_problem((0.3, 0.55), n=10, epsilon=0.1))


@failing.hidden
def other_problems(rng):
    yield voting_problem((decimal(rng, 0.6, 0.63), decimal(rng, 0.6, 0.63)), n=2, epsilon=0.05)
    yield voting_problem((decimal(rng, 0.78, 0.82), decimal(rng, 0.53, 0.55)), n=25, epsilon=0.15)
    yield voting_problem((decimal(rng, 0.68, 0.72), decimal(rng, 0.28, 0.32)), n=5, epsilon=0.12)
    # Here the least risk is below epsilon, so forgetting to subtract it is not the same as always failing.
    yield voting_problem((0.05, decimal(rng, 0.93, 0.97)), n=3, epsilon=0.1)


@failing.mistake(credit=0.25)
def best_risk_not_subtracted(learner, sampler, risks, n, epsilon, trials, rng):
    """You fail even the best hypothesis in the class. What should the learner's risk be compared with?"""
    return np.mean([risks[learner(*sampler(n, rng))] > epsilon for _ in range(trials)])


@failing.mistake(credit=0.5)
def successes_counted(learner, sampler, risks, n, epsilon, trials, rng):
    """This is the share of trials that keep the promise. Which ones does the question ask for?"""
    return 1 - failure_rate(learner, sampler, risks, n, epsilon, trials, rng)


@failing.mistake(credit=0.25)
def only_the_best_accepted(learner, sampler, risks, n, epsilon, trials, rng):
    """You fail every hypothesis but the very best. What does "approximately" allow?"""
    return failure_rate(learner, sampler, risks, n, 0, trials, rng)


@failing.mistake(credit=0.5)
def failures_counted(learner, sampler, risks, n, epsilon, trials, rng):
    """You return the number of trials that fail. What turns it into a fraction?"""
    return trials * failure_rate(learner, sampler, risks, n, epsilon, trials, rng)


@failing.also_right
def from_one_long_sample(learner, sampler, risks, n, epsilon, trials, rng):
    x, y = (part.reshape(trials, n) for part in sampler(n * trials, rng))
    return sum(risks[learner(x[i], y[i])] - min(risks) > epsilon for i in range(trials)) / trials
