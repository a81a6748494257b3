import numpy as np

import ltcore
from autograder.course import Draws

from ...shared import decimal
from . import hw

scores = hw.function(
    "winning_scores",
    points=2,
    judged_by=Draws(),
    reference=lambda M, n, mu, trials: (np.arange(n + 1) / n, ltcore.lowest_coin_distribution(M, n, mu)),
)
scores.public(M=5, n=6, mu=0.4, trials=400)


@scores.hidden
def few_teams(rng):
    # These are enough trials to show one team too few, and then one too many.
    yield {"M": 2, "n": int(rng.integers(3, 6)), "mu": decimal(rng, 0.65, 0.75), "trials": 500}
    yield {"M": 1, "n": 4, "mu": decimal(rng, 0.25, 0.35), "trials": 400}


@scores.hidden
def more_teams(rng):
    yield {"M": int(rng.integers(12, 17)), "n": 7, "mu": decimal(rng, 0.65, 0.75), "trials": 300}
    yield {"M": 4, "n": int(rng.integers(10, 14)), "mu": decimal(rng, 0.25, 0.35), "trials": 400}


@scores.mistake(credit=0.5)
def mistakes_counted(M, n, mu, trials, rng):
    """These are numbers of mistakes. What turns a count into an empirical risk?"""
    return rng.binomial(n, mu, (trials, M)).min(axis=1)


@scores.mistake(credit=0.5)
def worst_team_wins(M, n, mu, trials, rng):
    """Your winners do worse than an average team. Is a high risk good or bad?"""
    return rng.binomial(n, mu, (trials, M)).max(axis=1) / n


@scores.mistake(credit=0.5)
def best_contest_of_each_team(M, n, mu, trials, rng):
    """You return one number for each team. Along which axis do the teams of one contest lie?"""
    return rng.binomial(n, mu, (trials, M)).min(axis=0) / n


@scores.mistake(credit=0.5)
def right_answers_counted(M, n, mu, trials, rng):
    """Try one team with a small mu. Is mu the chance of a right answer, or of a mistake?"""
    return rng.binomial(n, 1 - mu, (trials, M)).min(axis=1) / n


@scores.mistake(credit=0.25)
def one_team_only(M, n, mu, trials, rng):
    """Your scores are the same however many teams enter. Does each team get draws of its own?"""
    return rng.binomial(n, mu, trials) / n


@scores.also_right
def contest_by_contest(M, n, mu, trials, rng):
    return [min((rng.random((M, n)) < mu).mean(axis=1)) for _ in range(trials)]
