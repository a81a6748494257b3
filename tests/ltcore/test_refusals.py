"""Bad arguments are named, and requests that would explode are refused with their limit."""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import ltcore as lt

BETA, POLYNOMIAL, LINE = lt.beta_mixture(), lt.polynomial_problem(), lt.PolynomialRegression(1)
CLASSES = [
    lt.ThresholdGrid(4),
    lt.Thresholds(),
    lt.Intervals(2),
    lt.HalfSpaces(1),
    lt.Rectangles(1),
    lt.Sines(),
    lt.FiniteClass([lt.Threshold(0)]),
]

GOOD = {
    "n": 10, "d": 2, "dim": 2, "k": 1, "m": 20, "mu": 0.5, "epsilon": 0.1, "delta": 0.1, "hypotheses": 2,
    "trials": 5, "coins": 3, "flips": 4, "bits": 2, "degree": 1, "ridge": 0.1, "noise_var": 0.1, "prior": 0.5,
    "noise": 0.1, "stripes": 2, "test_error": 0.1, "base": 2, "steps": 2, "rng": 0,
}  # fmt: skip
CALLS = [
    (lt.hoeffding_bound, "n epsilon hypotheses", {}),
    (lt.error_bar, "n delta hypotheses", {}),
    (lt.finite_sample_size, "hypotheses epsilon delta", {}),
    (lt.agnostic_sample_size, "hypotheses epsilon delta", {}),
    (lt.realizable_sample_size, "hypotheses epsilon delta", {}),
    (lt.deviation_probability, "n mu epsilon", {}),
    (lt.any_deviation_probability, "n mu epsilon coins", {}),
    (lt.sample_fractions, "n mu trials rng", {}),
    (lt.lowest_coin_distribution, "coins flips mu", {}),
    (lt.simulate_coins, "coins flips trials mu rng", {}),
    (lt.holdout_bound, "test_error n delta hypotheses", {}),
    (lt.vc_penalty, "n d delta", {}),
    (lt.vc_sample_size, "d epsilon delta", {}),
    (lt.vc_iteration, "d epsilon delta steps", {}),
    (lt.sauer_bound, "n d", {}),
    (lt.cover_count, "n dim", {}),
    *(
        (bound, "n delta", {"growth": abs})
        for bound in (lt.vc_bound, lt.rademacher_bound, lt.parrondo_bound, lt.devroye_bound)
    ),
    (lt.ThresholdGrid, "n", {}),
    (lt.Intervals, "k", {}),
    (lt.HalfSpaces, "dim", {}),
    (lt.Rectangles, "dim", {}),
    (lt.boolean_inputs, "bits", {}),
    (lt.sine_points, "n base", {}),
    (lt.PolynomialRegression, "degree ridge", {}),
    (lt.polynomial_problem, "noise_var", {}),
    (lt.beta_mixture, "prior", {}),
    (lt.striped_mixture, "stripes noise", {}),
    (lt.CurvedProblem, "noise", {}),
    (BETA.sample, "m rng", {}),
    (lt.bias_variance, "m trials rng", {"learner": LINE, "problem": POLYNOMIAL}),
    (lt.expected_estimation_error, "m", {"problem": BETA, "grid": CLASSES[0]}),
    (lt.tradeoff_curve, "m trials rng", {"problem": BETA, "classes": CLASSES[1:2]}),
    (lt.pac_experiment, "m epsilon delta trials rng", {"problem": BETA, "hypothesis_class": CLASSES[0]}),
]


@pytest.mark.parametrize(("function", "names", "others"), CALLS, ids=[call[0].__name__ for call in CALLS])
def test_a_bad_number_is_named_with_its_value(function, names, others):
    good = {name: GOOD[name] for name in names.split()} | others
    function(**good)
    for name in names.split():
        for value in (-1, math.nan, math.inf, "3"):
            with pytest.raises(ValueError, match=f"^{name} must be .*, got {value!r}$"):
                function(**good | {name: value})


@pytest.mark.parametrize(
    "learn", [*(family.erm for family in CLASSES), lt.perceptron, lt.logistic_regression]
)
@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2], [0, 1], r"y must be -1 or \+1 throughout, got 0"),
        ([1, 2], [True, True], r"y must be -1 or \+1 throughout, got True"),
        ([1, 2], [1, math.nan], "y must be .* got nan"),
        ([1, 2], [1], r"y must have one label for each of 2 points, got shape \(1,\)"),
        ([1, 2], [[1], [1]], r"y must have 1 dimension.*\(2, 1\)"),
        ([1, math.nan], [1, 1], "x must be finite throughout, got nan"),
        ([1, None], [1, 1], "x must be .*finite"),
        (["1", "2"], [1, 1], "x must be a rectangular array of real numbers"),
        ([[1], [2, 3]], [1, 1], "x must be a rectangular array of real numbers"),
        ([], [], "x must be at least one point"),
    ],
)
def test_bad_examples(learn, x, y, message):
    with pytest.raises(ValueError, match=message):
        learn(x, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lt.hoeffding_bound(10, 0), "epsilon must be .* got 0"),
        (lambda: lt.hoeffding_bound(2.5, 0.1), "n must be a whole number .* got 2.5"),
        (lambda: lt.hoeffding_bound([1, 2], [0.1, 0.2, 0.3]), r"n \(2,\), epsilon \(3,\)"),
        (lambda: lt.error_bar(10, 1), "delta must be strictly between 0 and 1, got 1"),
        (lambda: lt.devroye_bound(2, abs, 0.1), "n must be .* at least 3, got 2"),
        (lambda: lt.vc_bound(9, lambda n: 0, 0.1), r"growth\(18\) must be .* got 0"),
        (lambda: lt.vc_bound(9, 3, 0.1), "growth must be a function .* got 3"),
        (lambda: lt.vc_bound(10**5, lambda n: float(n) ** 100, 0.1), r"growth\(200000\) must be finite"),
        (lambda: lt.vc_penalty(9, 3, 0.1, growth="x"), "growth must be 'polynomial' or 'sauer', got 'x'"),
        (
            lambda: lt.HalfSpaces(2).dichotomies([[1, 2, 3]]),
            r"points must have shape \(n, 2\), got shape \(1, 3\)",
        ),
        (lambda: lt.Mixture(stats.poisson(2), stats.norm()), "positive must be a frozen continuous"),
        (lambda: lt.Mixture(stats.norm(), stats.beta), "negative must be a frozen continuous"),
        (lambda: lt.Mixture(stats.norm(0, -1), stats.norm()), r"positive must be .*\(0, -1\)"),
        (
            lambda: BETA.risk(lambda x: (x > 0.5) * 1),
            r"output of hypothesis must be -1 or \+1 throughout, got 0",
        ),
        (lambda: BETA.risk(0.5), "hypothesis must be a function .* got 0.5"),
        (lambda: lt.best_in_class(BETA, lt.Sines()), r"hypothesis_class must be .* got Sines\(\)"),
        (lambda: lt.realize(lt.Thresholds, [1], [1]), "hypothesis_class must be a hypothesis class"),
        (lambda: lt.radon_partition(np.eye(3, 2)), "points must be affinely dependent"),
        (
            lambda: lt.enclosing_box_labelling([[0, 0], [1, 1]]),
            "points must be a set that boxes do not shatter",
        ),
        (lambda: lt.Rectangles(2).growth(11), "n must be at most 10 .* got 11"),
        (lambda: CLASSES[-1].vc_dimension, "domain must be given"),
        (lambda: lt.sine_witness([1], base=3), "base must be even, got 3"),
        (lambda: lt.count_consistent_targets([[0, 2]], [1]), "x must be 0 or 1 throughout, got 2"),
        (
            lambda: lt.PolynomialRegression(3)([1, 1, 2, 3], [1, 2, 3, 4]),
            "x must be at least 4 distinct .* got 3",
        ),
        (lambda: LINE([1, 2, 3], [1, 2]), r"x and y .* \(3,\) and \(2,\)"),
        (lambda: lt.decompose([[1, 2], [3, 4]], [1]), r"predictions must have shape .* \(2, 2\)"),
        (
            lambda: lt.bias_variance(lambda x, y: None, POLYNOMIAL, 5),
            "predictor must be a function of x, got None",
        ),
        (lambda: lt.split_cost(BETA, CLASSES[0], 10, [10]), r"test_sizes must be .* got \[10\]"),
    ],
)
def test_other_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def noisy(m, dim):
    rng = np.random.default_rng(0)
    return rng.random((m, dim)), rng.choice([-1, 1], m)


def after_blank_columns(m, dim):
    x, y = noisy(m, dim)
    return x * (np.arange(dim) >= 30), y


def never_called(*arguments, **options):
    pytest.fail("work began before the refusal")


class Untrainable(lt.Thresholds):
    erm = never_called


@pytest.mark.parametrize(
    "call",
    [
        lambda: lt.all_labellings(60),
        lambda: lt.boolean_inputs(10**18),
        lambda: lt.Intervals(30).dichotomies(range(60)),
        lambda: lt.Thresholds().dichotomies(np.arange(10**5)),
        lambda: lt.HalfSpaces(59).dichotomies(noisy(60, 59)[0]),
        lambda: lt.HalfSpaces(10).count_dichotomies(noisy(60, 10)[0]),
        lambda: lt.HalfSpaces(2).dichotomies(noisy(10**4, 2)[0]),
        lambda: lt.HalfSpaces(10).erm(*noisy(200, 10)),
        lambda: lt.HalfSpaces(40).erm(*noisy(200, 40)),
        lambda: lt.Rectangles(30).dichotomies(noisy(60, 30)[0]),
        lambda: lt.Rectangles(2).erm(*noisy(10**4, 2)),
        lambda: lt.Rectangles(6).erm(*noisy(200, 6)),
        lambda: lt.Sines().dichotomies(lt.sine_points(60)),
        lambda: lt.Sines().dichotomies(noisy(60, 1)[0]),
        lambda: lt.Sines().erm(*noisy(60, 1)),
        lambda: lt.Sines().growth(10**12),
        lambda: lt.shattering_witnesses(lt.Sines(), lt.sine_points(60)),
        lambda: lt.empirical_rademacher(lt.Thresholds(), range(60)),
        lambda: lt.consistent_targets([[0] * 9], [1]),
        lambda: lt.count_consistent_targets([[0] * 60], [1]),
        lambda: lt.sauer_bound(10**12, 10**9),
        lambda: lt.sample_fractions(10, 0.5, 10**12),
        lambda: lt.simulate_coins(10, 10**6, 10**6),
        lambda: BETA.sample(10**12),
        lambda: lt.ThresholdGrid(10**12),
        lambda: lt.expected_estimation_error(BETA, lt.ThresholdGrid(10**4), 10**9),
        lambda: lt.pac_experiment(BETA, CLASSES[0], 10**6, 0.1, 0.1, trials=10**6),
        lambda: lt.bias_variance(LINE, POLYNOMIAL, 10**6, trials=10**6),
        lambda: lt.Sines().erm(*noisy(3000, 1)),
        lambda: lt.Sines().shatters(noisy(21, 1)[0]),
        lambda: lt.HalfSpaces(100).erm(*after_blank_columns(400, 100)),
        lambda: lt.HalfSpaces(100).dichotomies(after_blank_columns(200, 100)[0]),
        lambda: lt.radon_partition(noisy(802, 800)[0]),
        lambda: lt.learning_curve(never_called, POLYNOMIAL, [10, 10**7]),
        lambda: lt.tradeoff_curve(BETA, [Untrainable(), lt.ThresholdGrid(10**5)], 10**5),
        lambda: lt.tradeoff_curve(BETA, [lt.Intervals(2), lt.Intervals(10**4)], 3 * 10**5),
        lambda: lt.split_cost(BETA, Untrainable(), 10**7, [10**7 - 10, 10]),
        lambda: lt.structural_risk_minimization([Untrainable(), lt.Rectangles(2)], *noisy(9000, 2)),
    ],
)
def test_exploding_requests_are_refused(call):
    with pytest.raises(lt.LimitError, match=r"^too many .* limit is [\d,]+"):
        call()


def test_inseparable_data_in_many_dimensions_needs_no_linear_program(monkeypatch):
    monkeypatch.setattr("scipy.optimize.linprog", never_called)
    rng = np.random.default_rng(0)
    low_rank = rng.integers(9, size=(150, 40)) @ rng.integers(9, size=(40, 200))
    x = rng.normal(size=(2000, 40))
    for points, labels in (
        noisy(400, 100),
        (low_rank, noisy(150, 1)[1]),
        (x, np.sign(x[:, 0] + x[::-1, 1] / 9)),
    ):
        with pytest.raises(lt.LimitError, match="inseparable"):
            lt.HalfSpaces(points.shape[1]).erm(points, labels)


def test_sines_refuse_early_only_what_the_sweep_would_refuse(monkeypatch):
    monkeypatch.setattr("ltcore.sines.MAX_CROSSINGS", 60)
    rng, refused = np.random.default_rng(0), 0
    for _ in range(200):
        x = rng.integers(-40, 40, 6) / 4
        y = lt.Sine(Fraction(int(rng.integers(30)), 8))(x) if rng.random() < 0.7 else rng.choice([-1, 1], 6)
        outcomes = []
        for few in (0, 10):
            monkeypatch.setattr("ltcore.sines._FEW", few)
            try:
                outcomes.append(lt.Sines().erm(x, y))
            except lt.LimitError:
                outcomes.append(None)
        assert outcomes[0] == outcomes[1]
        refused += outcomes[0] is None
    assert 20 < refused < 180


def test_import_loads_nothing_heavy():
    heavy = "matplotlib otter autograder sklearn scipy.stats scipy.special scipy.optimize scipy.fft"
    script = f"import ltcore, sys; print(sorted(set({heavy.split()}) & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
