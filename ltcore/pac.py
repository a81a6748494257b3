"""Verifying one hypothesis against choosing among many, test sets, and the PAC promise."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._broadcast import broadcasts
from ltcore._checks import Floats, Ints, Seed
from ltcore.classes import HypothesisClass
from ltcore.concentration import deviation_probability, error_bar
from ltcore.tradeoff import (
    Learner,
    Problem,
    best_in_class,
    check_estimation,
    learned_risks,
    mean_estimation_error,
)

MAX_FLIPS = 1_000_000


def union_bound(probabilities: ArrayLike) -> float:
    """Return the sum, not clipped at 1. It bounds the chance of any of the events, however they depend.

    >>> union_bound([0.25, 0.125])
    0.375
    """
    values = check.floats("probabilities", probabilities, ndim=1)
    if (invalid := (values < 0) | (values > 1)).any():
        raise check.bad("probabilities", "between 0 and 1 throughout", values[invalid][0])
    return float(values.sum())


@broadcasts
def any_deviation_probability(n: int, mu: float, epsilon: float, coins: int) -> float:
    """Return the exact chance that any of several independent coins has |nu - mu| > epsilon in n flips.

    >>> round(any_deviation_probability(10, 0.5, 0.4, coins=1000), 4)
    0.8584
    """
    coins = check.sample_size("coins", coins)
    one = deviation_probability(n, mu, epsilon)
    return -math.expm1(coins * math.log1p(-one)) if one < 1 else 1.0


def lowest_coin_distribution(coins: int, flips: int, mu: float = 0.5) -> Floats:
    """Return the chance that the fewest heads among the coins is 0, 1, ..., flips.

    With heads as errors, that coin is the hypothesis that ERM would pick.

    >>> round(float(lowest_coin_distribution(1000, 10)[0]), 4)
    0.6236
    """
    coins, flips = check.sample_size("coins", coins), check.count("flips", flips)
    check.within_limit("flips", flips, MAX_FLIPS)
    mu, heads = check.probability("mu", mu), np.arange(1, flips + 1)
    at_least = scipy.special.betainc(heads, flips + 1 - heads, mu)
    fewer = scipy.special.betaincc(heads, flips + 1 - heads, mu)
    with np.errstate(all="ignore"):
        # ln P(every coin has at least k heads), from whichever tail is known more accurately.
        log_all = float(coins) * np.where(fewer < 0.5, np.log1p(-fewer), np.log(at_least))
        log_all = np.concatenate([[0], log_all, [-np.inf]])
        chances: Floats = np.exp(log_all[:-1]) * np.abs(np.expm1(np.diff(log_all)))
    return np.nan_to_num(chances)


@broadcasts
def expected_lowest_fraction(coins: int, flips: int, mu: float = 0.5) -> float:
    """Return the mean of the lowest fraction of heads among the coins. One coin gives mu.

    >>> round(expected_lowest_fraction(1000, 10), 4)
    0.0376
    """
    chances = lowest_coin_distribution(coins, flips, mu)
    return float(chances @ np.linspace(0, 1, len(chances)))


@dataclass(frozen=True, eq=False)
class CoinFractions:
    """For each trial, the fraction of heads of the first coin, a random coin, and the lowest coin."""

    first: Floats
    random: Floats
    lowest: Floats


def simulate_coins(
    coins: int, flips: int, trials: int, rng: Seed = None, *, mu: float = 0.5
) -> CoinFractions:
    """Flip many coins. Hoeffding's bound holds for the first and the random one, but not for the lowest.

    >>> fractions = simulate_coins(1000, 10, trials=2000, rng=0)
    >>> round(float(fractions.first.mean()), 1), round(float(fractions.lowest.mean()), 2)
    (0.5, 0.04)
    """
    coins, flips, trials = (
        check.count("coins", coins),
        check.count("flips", flips),
        check.count("trials", trials),
    )
    mu, generator = check.probability("mu", mu), check.generator(rng)
    check.within_limit("coins", coins, 10**15)
    check.within_limit("draws (trials x flips)", trials * (flips + 1))
    # The other coins are interchangeable, so it is enough to draw how many get each number of heads.
    others = generator.multinomial(coins - 1, lowest_coin_distribution(1, flips, mu), trials).cumsum(axis=1)
    first = generator.binomial(flips, mu, trials)
    picked = generator.integers(coins, size=trials)
    random = np.where(picked == coins - 1, first, (others <= picked[:, None]).sum(axis=1))
    return CoinFractions(first / flips, random / flips, np.minimum(first, (others == 0).sum(axis=1)) / flips)


@broadcasts
def holdout_bound(test_error: float, n: int, delta: float, hypotheses: int = 1) -> float:
    """Return the test error plus `error_bar`: the test-set bound on true risk, not clipped at 1.

    `hypotheses` counts the models that were compared on these n test examples.

    >>> round(holdout_bound(0.1, 1000, 0.05), 4)
    0.1429
    """
    return check.probability("test_error", test_error) + error_bar(n, delta, hypotheses)


@dataclass(frozen=True, eq=False)
class SplitCost:
    """For each test size: ERM's mean true risk on the rest, its standard error, and the test error bar."""

    test_sizes: Ints
    risk: Floats
    standard_error: Floats
    error_bar: Floats

    @property
    def bound(self) -> Floats:
        """The mean of the test-set bound."""
        return self.risk + self.error_bar


def split_cost(
    problem: Problem,
    hypothesis_class: HypothesisClass,
    m: int,
    test_sizes: ArrayLike,
    delta: float = 0.05,
    *,
    trials: int = 200,
    rng: Seed = None,
) -> SplitCost:
    """Hold out part of m examples: a larger test set measures better, but leaves less to learn from.

    Threshold grids are exact, and other classes are simulated.

    >>> from ltcore import ThresholdGrid, beta_mixture
    >>> cost = split_cost(beta_mixture(), ThresholdGrid(20), 200, [20, 180])
    >>> cost.risk.round(3), cost.error_bar.round(3)
    (array([0.124, 0.149]), array([0.304, 0.101]))
    """
    m, trials, generator = check.count("m", m, 2), check.count("trials", trials, 2), check.generator(rng)
    sizes = [check.count("test_sizes", size) for size in check.floats("test_sizes", test_sizes, ndim=1)]
    if not sizes or max(sizes) >= m:
        raise check.bad("test_sizes", f"one or more sizes below m = {m}", test_sizes)
    bars = np.array([error_bar(size, delta) for size in sizes])
    best = best_in_class(problem, hypothesis_class)
    check_estimation(problem, hypothesis_class, m - min(sizes), trials)
    means = [mean_estimation_error(problem, hypothesis_class, m - size, trials, generator) for size in sizes]
    estimation, standard_error = np.array([(mean.value, mean.standard_error) for mean in means]).T
    return SplitCost(np.array(sizes), problem.risk(best) + estimation, standard_error, bars)


@dataclass(frozen=True, eq=False)
class PacExperiment:
    """How far above the best in the class each run ended, and the promise that it is held to."""

    excess_risks: Floats
    epsilon: float
    delta: float

    @property
    def failures(self) -> int:
        return int((self.excess_risks > self.epsilon).sum())

    @property
    def failure_rate(self) -> float:
        return self.failures / len(self.excess_risks)

    @property
    def kept_promise(self) -> bool:
        """Whether the measured failure rate is at most delta. `interval` says how sure that is."""
        return self.failure_rate <= self.delta

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Return the Clopper-Pearson interval for the true chance of failure."""
        tail = (1 - check.open_probability("confidence", confidence)) / 2
        failures, successes = self.failures, len(self.excess_risks) - self.failures
        low = scipy.special.betaincinv(failures, successes + 1, tail) if failures else 0
        high = scipy.special.betaincinv(failures + 1, successes, 1 - tail) if successes else 1
        return float(low), float(high)


def pac_experiment(
    problem: Problem,
    hypothesis_class: HypothesisClass,
    m: int,
    epsilon: float,
    delta: float,
    *,
    trials: int = 1000,
    learner: Learner | None = None,
    rng: Seed = None,
) -> PacExperiment:
    """Measure how often a learner, ERM by default, ends more than epsilon above the best in the class.

    >>> from ltcore import ThresholdGrid, agnostic_sample_size, beta_mixture
    >>> m = agnostic_sample_size(10, 0.1, 0.05)
    >>> pac_experiment(beta_mixture(), ThresholdGrid(10), m, 0.1, 0.05, trials=100, rng=0).failure_rate
    0.0
    """
    m, trials = check.count("m", m), check.count("trials", trials)
    epsilon, delta = check.positive("epsilon", epsilon), check.open_probability("delta", delta)
    if learner is not None and not callable(learner):
        raise check.bad("learner", "a function from x and y to a hypothesis", learner)
    best = best_in_class(problem, hypothesis_class)
    risks = learned_risks(problem, learner or hypothesis_class.erm, m, trials, rng)
    return PacExperiment(risks - problem.risk(best), epsilon, delta)
