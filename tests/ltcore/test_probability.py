"""Concentration, PAC experiments and no free lunch, against rational arithmetic and enumeration."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import ltcore

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@quick
@given(st.integers(1, 60), st.integers(0, 20), st.integers(1, 22), st.booleans())
def test_deviation_is_the_binomial_sum(n, red, tolerance, strict):
    mu, epsilon = Fraction(red, 20), Fraction(tolerance, 20)
    far = [
        k
        for k in range(n + 1)
        if (gap := abs(Fraction(k, n) - mu)) > epsilon or (gap == epsilon and not strict)
    ]
    expected = float(sum(math.comb(n, k) * mu**k * (1 - mu) ** (n - k) for k in far))
    for written in (mu, epsilon), (float(mu), float(epsilon)), (np.float32(mu), np.float64(epsilon)):
        assert ltcore.deviation_probability(n, *written, strict=strict) == pytest.approx(
            expected, rel=1e-12, abs=0
        )
    assert expected <= ltcore.hoeffding_bound(n, epsilon)


@quick
@given(st.integers(1, 10**12), st.integers(1, 10**6), st.floats(1e-30, 0.999))
def test_sample_size_is_least_even_on_the_boundary(n, hypotheses, delta):
    epsilon = ltcore.error_bar(n, delta, hypotheses)
    with mpmath.workdps(60):
        exact = mpmath.log(2 * hypotheses / mpmath.mpf(str(delta))) / (2 * mpmath.mpf(str(epsilon)) ** 2)
        assert ltcore.finite_sample_size(hypotheses, epsilon, delta) == int(mpmath.ceil(exact))
    assert ltcore.hoeffding_bound(n, epsilon, hypotheses) == pytest.approx(delta, rel=1e-12)


@quick
@given(st.integers(0, 2000), st.floats(1e-12, 5), st.floats(1e-12, 0.99))
def test_vc_sample_size_is_least(d, epsilon, delta):
    def suffices(n):
        return (
            8 * mpmath.log(4 * (mpmath.mpf(2 * n) ** d + 1) / mpmath.mpf(str(delta)))
            <= n * mpmath.mpf(str(epsilon)) ** 2
        )

    n = ltcore.vc_sample_size(d, epsilon, delta)
    with mpmath.workdps(80):
        assert suffices(n)
        assert n == 1 or not suffices(n - 1)


@quick
@given(st.integers(0, 300), st.integers(0, 300))
def test_sauer_is_the_binomial_sum(n, d):
    expected = sum(math.comb(n, i) for i in range(d + 1))
    assert ltcore.sauer_bound(n, d) == expected
    assert ltcore.log_sauer_bound(n, d) == pytest.approx(math.log(expected), rel=1e-13)


@pytest.mark.parametrize(
    "formula",
    [ltcore.hoeffding_bound, ltcore.error_bar, lambda n, delta, d: ltcore.vc_penalty(n, d, delta=delta)],
)
def test_arrays_give_what_scalars_give(formula):
    for sizes in ([1, 50], [1, 2**70]):
        expected = [[formula(n, 0.05, size) for size in sizes] for n in (10, 1000)]
        np.testing.assert_allclose(formula(np.array([[10], [1000]]), 0.05, sizes), expected, rtol=1e-14)
    for wrong in (0, 2.5, math.nan, math.inf):
        with pytest.raises(ValueError, match=f"n must be .* got {wrong}"):
            formula(np.array([1, wrong, 9]), 0.05, 1)


@pytest.mark.parametrize("mu", [1e-9, 0.999999999])
def test_deviation_keeps_its_digits_for_a_rare_colour(mu):
    exactly_one = math.exp((10**9 - 1) * math.log1p(-1e-9))
    assert ltcore.deviation_probability(10**9, mu, 1e-10) == pytest.approx(1 - exactly_one, rel=1e-9)


def test_huge_numbers_do_not_overflow():
    assert ltcore.hoeffding_bound(10, 0.1, 2**2000) == math.inf
    assert ltcore.hoeffding_bound(np.int32(2 * 10**9), 1e-5) == ltcore.hoeffding_bound(2e9, 1e-5)
    assert ltcore.vc_penalty(np.int64(30_000), np.int64(1000), 0.1) == ltcore.vc_penalty(30_000, 1000, 0.1)
    assert ltcore.sauer_bound([62, 63, 64], 64).tolist() == [2**62, 2**63, 2**64]
    assert [int(count) for count in ltcore.sauer_bound([1, 63], 64)] == [2, 2**63]
    assert int(ltcore.sauer_bound([1, 64], 32)[1]) == ltcore.sauer_bound(64, 32)


def fits(fractions, chances):
    """Return whether the draws stay within the Dvoretzky-Kiefer-Wolfowitz band of the distribution."""
    counts = np.bincount(np.rint(fractions * (len(chances) - 1)).astype(int), minlength=len(chances))
    return np.abs(np.cumsum(counts / len(fractions) - chances)).max() < math.sqrt(5 / len(fractions))


@pytest.mark.parametrize(("coins", "mu"), [(1, 0.5), (2, 0.3), (50, 0.7), (5, 0), (5, 1)])
def test_simulated_coins_follow_their_laws(coins, mu):
    one_coin = stats.binom.pmf(np.arange(11), 10, mu)
    fractions = ltcore.simulate_coins(coins, 10, 20_000, rng=0, mu=mu)
    assert fits(ltcore.sample_fractions(10, mu, 20_000, rng=0), one_coin)
    assert fits(fractions.first, one_coin)
    assert fits(fractions.random, one_coin)
    assert fits(fractions.lowest, -np.diff(stats.binom.sf(np.arange(-1, 11), 10, mu) ** coins))
    assert fits(fractions.lowest, ltcore.lowest_coin_distribution(coins, 10, mu))
    assert (fractions.lowest <= np.minimum(fractions.first, fractions.random)).all()


def test_any_coin_deviates_at_most_as_often_as_the_union_bound_says():
    exact = ltcore.any_deviation_probability(10, 0.5, 0.4, 100)
    assert exact == pytest.approx(1 - (1 - 2 / 1024) ** 100)
    assert exact < ltcore.union_bound([2 / 1024] * 100) == 200 / 1024


def test_pac_experiment_measures_the_exact_failure_rate():
    problem, grid = ltcore.beta_mixture(), ltcore.ThresholdGrid(10)
    risks = problem.threshold_risk(grid.thresholds)
    exact = ltcore.erm_distribution(problem, grid, 20)[risks > risks.min() + 0.03].sum()
    run = ltcore.pac_experiment(problem, grid, 20, 0.03, 0.05, trials=2000, rng=0)
    low, high = run.interval(0.999)
    assert low < exact < high
    assert not run.kept_promise
    assert run.interval() == pytest.approx(tuple(stats.binomtest(run.failures, 2000).proportion_ci()))


def test_a_learner_that_ignores_the_data_breaks_its_promise():
    arguments = ltcore.beta_mixture(), ltcore.Thresholds(), 300, 0.1, 0.05
    assert ltcore.pac_experiment(*arguments, trials=50, rng=0).kept_promise
    stubborn = ltcore.pac_experiment(*arguments, trials=50, learner=lambda x, y: ltcore.Threshold(0.1), rng=0)
    assert stubborn.failure_rate == 1


def test_a_larger_test_set_measures_a_worse_hypothesis_better():
    cost = ltcore.split_cost(ltcore.beta_mixture(), ltcore.Thresholds(), 200, [10, 150, 195], rng=0)
    assert (np.diff(cost.risk) > 0).all()
    assert cost.error_bar.tolist() == ltcore.error_bar([10, 150, 195], 0.05).tolist()
    assert cost.bound.argmin() == 1


@quick
@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from([-1, 1])), max_size=6))
def test_consistent_targets_are_those_that_fit(examples):
    inputs = ltcore.boolean_inputs(3)
    seen, y = [number for number, _ in examples], [label for _, label in examples]
    expected = [list(f) for f in itertools.product((-1, 1), repeat=8) if all(f[i] == s for i, s in examples)]
    assert ltcore.consistent_targets(inputs[seen], y).tolist() == expected
    assert ltcore.count_consistent_targets(inputs[seen], y) == len(expected)
    assert ltcore.target_votes(inputs[seen], y, inputs[5]) == tuple(
        sum(f[5] == s for f in expected) for s in (-1, 1)
    )
    if expected:
        guess = ltcore.HalfSpace((1, 1, 1), -1.5)
        wrong = np.delete(np.array(expected) != guess(inputs), seen, axis=1)
        assert ltcore.off_training_error(guess, inputs[seen], y) == wrong.mean()
        assert ltcore.off_training_error(guess, inputs[seen], y, targets=expected[:3]) == pytest.approx(
            wrong[:3].mean()
        )


def test_both_rules_fit_the_pixel_puzzle_and_disagree_on_the_query():
    puzzle = ltcore.pixel_puzzle()
    assert [ltcore.empirical_risk(rule, puzzle.x, puzzle.y) for rule in puzzle.rules.values()] == [0, 0]
    assert sorted(rule([puzzle.query])[0] for rule in puzzle.rules.values()) == [-1, 1]
    assert ltcore.target_votes(puzzle.x, puzzle.y, puzzle.query) == (2**505, 2**505)
