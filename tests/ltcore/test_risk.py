"""Bayes predictors, true risks, linear learners and the trade-off, against closed forms and brute force."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import ltcore
from ltcore import CurvedProblem, HalfSpace, Intervals, Mixture, Threshold, ThresholdGrid, Thresholds

BETA = ltcore.beta_mixture()


@pytest.mark.parametrize(
    ("mean", "sd", "prior"),
    [
        (2, 1, 0.5),
        (0, 3, 0.5),
        (2, 1.1, 0.5),
        (1, 0.001, 0.01),
        (30, 1, 0.9),
        (0.3, 0.5, 0.1),
        (0.001, 0.5, 0.3333334),
    ],
)
def test_normal_boundaries_are_the_roots_of_a_quadratic(mean, sd, prior):
    constant = math.log(prior / (1 - prior) / sd) - mean**2 / (2 * sd**2)
    roots = np.roots([(1 - sd**-2) / 2, mean / sd**2, constant])
    problem = Mixture(stats.norm(mean, sd), stats.norm(), prior)
    assert problem.boundaries == pytest.approx(np.sort(roots[np.isreal(roots)].real), rel=1e-9)


@pytest.mark.parametrize(
    ("problem", "boundaries", "risk"),
    [
        (Mixture(stats.uniform(0, 1), stats.uniform(0.5, 2)), [1], 0.125),
        (Mixture(stats.uniform(2, 1), stats.uniform(0, 1)), [2], 0),
        (Mixture(stats.beta(1, 1), stats.uniform()), [], 0.5),
        (Mixture(stats.norm(), stats.norm(), 0.2), [], 0.2),
        (Mixture(stats.norm(1), stats.norm(), 0), [], 0),
        (Mixture(stats.norm(1), stats.norm(), 1), [], 0),
        (Mixture(stats.cauchy(1), stats.cauchy(-1)), [0], 0.25),
        (Mixture(stats.expon(scale=2), stats.expon()), [2 * math.log(2)], 0.375),
        (Mixture(stats.beta(0.5, 1), stats.uniform()), [0.25], 0.375),
        (Mixture(stats.norm(10), stats.norm(-10)), [0], stats.norm.sf(10)),
        (Mixture(stats.norm(1e6 + 1), stats.norm(1e6 - 1)), [1e6], stats.norm.sf(1)),
        (ltcore.striped_mixture(40, 0.3), np.arange(1, 81) / 81, 0.3),
    ],
)
def test_awkward_mixtures(problem, boundaries, risk):
    assert problem.boundaries == pytest.approx(boundaries, abs=1e-9)
    assert problem.bayes_risk() == pytest.approx(risk, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    "hypothesis",
    [
        Threshold(0.4, -1),
        ltcore.IntervalUnion([(0.1, 0.3), (0.2, 0.35), (0.25, 0.26), (0.7, 2)]),
        ltcore.IntervalUnion([]),
        ltcore.Box([0.5], [0.9]),
        ltcore.Box([0.9], [0.5]),
        HalfSpace([-2], 1),
        HalfSpace([0], 0),
        ltcore.Sine(7),
    ],
    ids=repr,
)
def test_risk_by_formula_by_scanning_and_by_integration_agree(hypothesis):
    x = (np.arange(100_000) + 0.5) / 100_000
    integral = np.where(hypothesis(x) > 0, 1 - x, 2.5 * x**4).mean()
    assert BETA.risk(hypothesis) == pytest.approx(integral, abs=2e-5)
    assert BETA.risk(lambda points: hypothesis(points)) == pytest.approx(BETA.risk(hypothesis), abs=1e-14)


@pytest.mark.parametrize("stratified", [False, True])
def test_samples_follow_the_mixture(stratified):
    problem = ltcore.beta_mixture(0.3)
    x, y = problem.sample(20_000, rng=1, stratified=stratified)
    assert stats.kstest(x[y > 0], problem.positive.cdf).pvalue > 1e-3
    assert stats.kstest(x[y < 0], problem.negative.cdf).pvalue > 1e-3
    assert (y[:10_000] > 0).mean() == pytest.approx(0.3, abs=0.02)
    assert ((y > 0).sum() == 6000) == stratified
    assert (problem.sample(20_000, rng=1, stratified=stratified)[0] == x).all()


@pytest.mark.parametrize(
    "family", [Thresholds(), Thresholds(two_sided=True), Intervals(1), Intervals(2)], ids=repr
)
def test_best_in_class_beats_every_dichotomy_of_the_cells(family):
    edges = np.linspace(0, 1, 9)
    positive, negative = np.random.default_rng(3).dirichlet(np.ones(8), 2)
    problem = Mixture(*(stats.rv_histogram((mass, edges)) for mass in (positive, negative)), 0.45)
    risks = np.where(family.dichotomies(range(8)) > 0, 0.55 * negative, 0.45 * positive).sum(axis=1)
    assert problem.risk(ltcore.best_in_class(problem, family)) == pytest.approx(risks.min(), rel=1e-12)


def test_decomposition_sums_to_the_risk():
    x, y = BETA.sample(50, rng=2)
    parts = ltcore.error_decomposition(BETA, ThresholdGrid(10), x, y)
    assert parts.estimation > 0
    assert parts.bayes_risk + parts.excess == pytest.approx(BETA.risk(parts.learned))
    assert parts.training_error == ThresholdGrid(10).training_errors(x, y).min() / 50


@pytest.mark.parametrize(
    "problem", [ltcore.striped_mixture(2, 0.3), Mixture(stats.norm(), stats.norm(0.5), 0.7)]
)
def test_law_of_erm_matches_every_small_sample(problem):
    grid, ends = ThresholdGrid(4), np.array([-np.inf, 0.25, 0.5, 0.75, 1, np.inf])
    cells = list(
        zip(
            [0.1, 0.3, 0.6, 0.9, 2] * 2,
            [1] * 5 + [-1] * 5,
            np.ravel(problem.masses(ends[:-1], ends[1:])),
            strict=True,
        )
    )
    law = Counter()
    for sample in itertools.product(cells, repeat=3):
        x, y, masses = zip(*sample, strict=True)
        law[grid.erm(x, y).threshold] += math.prod(masses)
    assert ltcore.erm_distribution(problem, grid, 3) == pytest.approx(
        [law[t] for t in grid.thresholds], abs=1e-14
    )


@pytest.mark.parametrize("m", [300, 301])
def test_law_of_erm_when_parity_matters(m):
    # Every example is in the one cell, so a tie needs an even m.
    problem = Mixture(stats.uniform(0.5, 0.5), stats.uniform(0.5, 0.5))
    assert ltcore.erm_distribution(problem, ThresholdGrid(2), m)[1] == pytest.approx(
        stats.binom.cdf((m - 1) // 2, m, 0.5), abs=1e-12
    )
    assert ltcore.erm_distribution(problem, ThresholdGrid(2), m, stratified=True) == pytest.approx(
        [1 - m % 2, m % 2], abs=1e-12
    )


def test_unions_of_intervals_are_u_shaped_and_more_data_helps():
    problem, classes = ltcore.striped_mixture(4), [Intervals(k) for k in (1, 2, 4, 8, 16)]
    few, many = (ltcore.tradeoff_curve(problem, classes, m, trials=30, rng=0) for m in (200, 2000))
    assert np.sign(np.diff(few.excess)).tolist() == [-1, -1, 1, 1]
    assert few.approximation == pytest.approx(np.array([3, 2, 0, 0, 0]) * 0.6 / 9, abs=1e-12)
    assert (many.estimation < few.estimation).all()


def test_structural_risk_minimization_pays_for_complexity_only_with_enough_data():
    problem, classes = ltcore.striped_mixture(3, 0.05), [Intervals(k) for k in range(1, 7)]
    few, many = (ltcore.structural_risk_minimization(classes, *problem.sample(m, 0)) for m in (100, 20_000))
    assert (few.index, many.index) == (0, 2)
    assert many.penalties[2] == ltcore.vc_penalty(20_000, 6, 0.05 / 6)
    grids = ltcore.structural_risk_minimization([ThresholdGrid(1), ThresholdGrid(8)], *BETA.sample(500, 0))
    assert (grids.index, grids.penalties[1]) == (1, ltcore.error_bar(500, 0.025, 8))


@pytest.mark.parametrize("line", [((1, 2), 0.3), ((-3, -1), 1), ((1, 0), 0.2), ((0, 1), 5), ((1e-3, 1), 0.5)])
def test_exact_risk_of_a_line_matches_counting(line):
    hypothesis, problem = HalfSpace(*line), CurvedProblem(0.2)
    assert problem.risk(hypothesis) == pytest.approx(problem.risk(lambda x: hypothesis(x)), abs=5e-5)


def test_no_line_beats_the_best_half_plane_but_a_curve_does():
    problem = CurvedProblem(0.1)
    best = problem.risk(problem.best_half_plane())
    lines = itertools.product(np.linspace(0, 2 * np.pi, 49), np.linspace(-1, 1, 17))
    assert min(problem.risk(HalfSpace((np.cos(a), np.sin(a)), b)) for a, b in lines) >= best - 1e-12
    x, y = problem.sample(3000, rng=0)
    curved = ltcore.logistic_regression(ltcore.quadratic_features(x), y)
    assert problem.risk(lambda points: curved(ltcore.quadratic_features(points))) < 0.15 < best
    assert ltcore.empirical_risk(problem.bayes_predictor(), x, y) == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("ridge", [0, 0.5, 300])
def test_logistic_regression_has_zero_gradient(ridge):
    x, y = CurvedProblem().sample(300, rng=1)
    x = x * [100, 0.1] + [2000, 0]
    fit = ltcore.logistic_regression(x, y, ridge=ridge)
    pull = y / (1 + np.exp(y * (x @ fit.weights + fit.bias)))
    assert fit.converged
    assert [*(pull @ x - 2 * ridge * np.array(fit.weights)), pull.sum()] == pytest.approx([0, 0, 0], abs=1e-7)


def test_linear_learners_on_separable_and_inseparable_data():
    square, both, either = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, -1, -1, 1], [-1, 1, 1, -1]
    separated = ltcore.logistic_regression(square, both)
    assert (separated(square).tolist(), separated.converged) == (both, False)
    stuck = ltcore.perceptron(square, either, max_updates=50)
    assert (stuck.updates, stuck.converged) == (50, False)
    assert ltcore.logistic_regression(square, [1] * 4, ridge=1)(square).tolist() == [1] * 4


def test_perceptron_makes_the_textbook_updates():
    x = np.random.default_rng(0).integers(-9, 10, (700, 3))
    y = HalfSpace((2, -1, 3), 0.5)(x)
    weights, updates, before = np.zeros(4), 0, -1
    while updates > before:
        before = updates
        for row in np.column_stack([x, np.ones(700)]) * y[:, None]:
            if row @ weights <= 0:
                weights, updates = weights + row, updates + 1
    fit = ltcore.perceptron(x, y)
    assert ([*fit.weights, fit.bias], fit.updates, fit.converged) == (weights.tolist(), updates, True)
