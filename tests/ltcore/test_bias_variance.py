"""The batched, looped and closed-form decompositions check one another."""

import mpmath
import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

import ltcore
from ltcore import PolynomialRegression

PROBLEM = ltcore.polynomial_problem()
DESIGN = np.linspace(0, 1, 30)
LEARNERS = [
    PolynomialRegression(0),
    PolynomialRegression(9),
    PolynomialRegression(8, 0.01),
    PolynomialRegression(2, intercept=False),
    PolynomialRegression(2, 1, False),
]


def numbers(parts):
    averages = parts.bias2, parts.variance, parts.bias2_se, parts.variance_se
    return np.concatenate([averages, parts.pointwise_bias2, parts.pointwise_variance, parts.predictions[0]])


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_quick_paths_equal_one_fit_at_a_time(learner):
    def same(run):
        np.testing.assert_allclose(run(learner), run(lambda x, y: learner(x, y)), rtol=1e-7, atol=1e-12)

    same(lambda one: numbers(ltcore.bias_variance(one, PROBLEM, 30, trials=20, rng=0)))
    same(
        lambda one: numbers(ltcore.bias_variance(one, PROBLEM, design=DESIGN, trials=20, at=[0.1, 2], rng=0))
    )
    same(
        lambda one: numbers(
            ltcore.exact_bias_variance(one, PROBLEM, [DESIGN, DESIGN**2], design_weights=[1, 3])
        )
    )
    same(lambda one: list(vars(ltcore.learning_curve(one, PROBLEM, [25, 40], trials=10, rng=0)).values()))


def test_parts_sum_to_the_mean_squared_error():
    parts = ltcore.bias_variance(PolynomialRegression(2), PROBLEM, 20, trials=50, rng=0)
    squared_errors = (parts.predictions - PROBLEM.target(parts.x)) ** 2
    assert parts.total == pytest.approx(squared_errors.mean(axis=0) @ parts.weights + 0.1, rel=1e-12)


def test_standard_errors_are_the_jackknife():
    table, truth = np.random.default_rng(0).normal(size=(12, 1)), [0.7]
    without = np.array([ltcore.decompose(np.delete(table, k, axis=0), truth).bias2 for k in range(12)])
    parts = ltcore.decompose(table, truth)
    assert parts.bias2_se == pytest.approx(np.sqrt(11) * without.std())
    assert parts.variance_se == pytest.approx(((table - table.mean()) ** 2).std(ddof=1) / np.sqrt(12))
    assert np.ravel(parts.pointwise_standard_errors()) == pytest.approx([parts.bias2_se, parts.variance_se])


def test_nearest_neighbours_have_variance_noise_over_k():
    estimator = KNeighborsRegressor(5)
    exact = ltcore.exact_bias_variance(estimator, PROBLEM, DESIGN)
    simulated = ltcore.bias_variance(estimator, PROBLEM, design=DESIGN, trials=100, rng=0)
    assert exact.pointwise_variance == pytest.approx(0.1 / 5)
    assert abs(simulated.variance - 0.02) < 4 * simulated.variance_se
    assert abs(simulated.bias2_unbiased - exact.bias2) < 4 * simulated.bias2_se
    assert not hasattr(estimator, "n_samples_fit_")


def test_closed_form_refuses_a_nonlinear_learner():
    with pytest.raises(ValueError, match="learner must be linear in y"):
        ltcore.exact_bias_variance(lambda x, y: lambda at: np.median(y), PROBLEM, DESIGN)
    with pytest.raises(ValueError, match="learner must be linear in y"):
        ltcore.exact_bias_variance(lambda x, y: lambda at: y[0] + 1e-5 * y[0] ** 2, PROBLEM, DESIGN)


def test_training_error_falls_short_of_the_noise_by_the_parameters():
    problem = ltcore.RegressionProblem(lambda x: x**2, noise_var=1)
    curve = ltcore.learning_curve(PolynomialRegression(3), problem, [10, 40], trials=2000, rng=0)
    assert (np.abs(curve.training - (1 - 4 / curve.sizes)) < 4 * curve.training_se).all()
    assert curve.test[0] > curve.test[1] > 1


@pytest.mark.parametrize(
    ("degree", "ridge", "low", "high"),
    [(25, 0, 0, 1), (10, 0, 2000, 2020), (15, 1e-6, 0, 1), (10, 2, -50, 100), (3, 0.1, 2000, 2020)],
)
def test_fits_agree_with_150_digits(degree, ridge, low, high):
    rng = np.random.default_rng(degree)
    x, y = rng.uniform(low, high, 60), rng.normal(size=60)
    with mpmath.workdps(150):
        powers = mpmath.matrix([[mpmath.mpf(value) ** k for k in range(degree + 1)] for value in x])
        normal = powers.T * powers + mpmath.diag([0] + [ridge] * degree)
        expected = [float(value) for value in powers * mpmath.lu_solve(normal, powers.T * mpmath.matrix(y))]
    assert PolynomialRegression(degree, ridge)(x, y)(x) == pytest.approx(expected, abs=1e-8)


def precise_fit(learner, x, y, at):
    """Solve the normal equations in raw powers, with exact sums and 150 digits."""
    powers = range(not learner.intercept, learner.degree + 1)
    whole_x, whole_y = (np.array([int(value * 2**120) for value in row], dtype=object) for row in (x, y))
    with mpmath.workdps(150):
        term, sums, products = np.ones(len(x), dtype=object), [], []
        for k in range(2 * learner.degree + 1):
            sums.append(mpmath.ldexp(term.sum(), -120 * k))
            products.append(mpmath.ldexp(term @ whole_y, -120 * (k + 1)))
            term = term * whole_x
        normal = mpmath.matrix([[sums[i + j] + learner.ridge * (i == j > 0) for i in powers] for j in powers])
        weights = mpmath.lu_solve(normal, [products[k] for k in powers])
        return [float(sum(w * mpmath.mpf(a) ** k for w, k in zip(weights, powers, strict=True))) for a in at]


def spiked(x):
    return x + 50 * (np.abs(x - 0.4003) < 0.002)


@pytest.mark.parametrize(
    ("learner", "target", "domain", "m"),
    [
        (PolynomialRegression(15), PROBLEM.target, (0, 1), 1000),
        (PolynomialRegression(0), np.exp, (0, 1), 1000),
        (PolynomialRegression(2), lambda x: np.sin(9 * x), (-1, 1), 13_000),
        (PolynomialRegression(22), lambda x: np.sin(17 * x), (-1, 1), 1587),
        (PolynomialRegression(9), np.abs, (-1, 2), 1000),
        (PolynomialRegression(4), spiked, (0, 1), 1000),
        (PolynomialRegression(10), np.sin, (2000, 2020), 1000),
        (PolynomialRegression(15, 1e-6), lambda x: np.sin(9 * x), (0, 1), 1000),
        (PolynomialRegression(10, 2), np.sign, (-50, 100), 1000),
        (PolynomialRegression(3, 0.1), np.log, (2000, 2020), 1000),
        (PolynomialRegression(8, intercept=False), np.cos, (0, 5), 1000),
    ],
)
def test_fits_to_large_samples_agree_with_150_digits(learner, target, domain, m):
    problem, at = ltcore.RegressionProblem(target, 0, domain), np.linspace(*domain, 9)
    parts = ltcore.bias_variance(learner, problem, m, trials=2, at=at, rng=0)
    x = np.random.default_rng(0).uniform(*domain, (2, m))[1]
    assert parts.predictions[1] == pytest.approx(precise_fit(learner, x, target(x), at), abs=1e-11)


@pytest.mark.parametrize(
    ("learner", "target"),
    [(PolynomialRegression(3), lambda x: np.sin(9 * x)), (PolynomialRegression(4, 0.5, False), spiked)],
)
def test_large_samples_have_the_law_of_fits_to_noisy_outputs(learner, target, monkeypatch):
    problem, at = ltcore.RegressionProblem(target, noise_var=4), [0.1, 0.5, 1]

    def summaries(rng):
        parts = ltcore.bias_variance(learner, problem, 1000, trials=1500, at=at, rng=rng)
        curve = ltcore.learning_curve(learner, problem, [1000], trials=1500, rng=rng)
        means = [*parts.mean_prediction, *parts.pointwise_variance, *curve.training, *curve.test]
        errors = [*np.sqrt(parts.pointwise_variance / 1500), *parts.pointwise_standard_errors()[1]]
        return np.array(means), np.array([*errors, *curve.training_se, *curve.test_se])

    quick, quick_errors = summaries(0)
    monkeypatch.setattr("ltcore._moments.LARGE_SAMPLE", 10**9)
    plain, plain_errors = summaries(1)
    assert (np.abs(quick - plain) < 4 * np.hypot(quick_errors, plain_errors)).all()
    assert quick_errors == pytest.approx(plain_errors, rel=0.25)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_a_large_fixed_design_matches_the_closed_form(learner):
    design = np.linspace(0, 1, 1000) ** 3
    exact = ltcore.exact_bias_variance(learner, PROBLEM, design)
    simulated = ltcore.bias_variance(learner, PROBLEM, design=design, trials=20_000, rng=0)
    assert simulated.pointwise_variance == pytest.approx(exact.pointwise_variance, rel=0.05)
    assert (
        np.abs(simulated.mean_prediction - exact.mean_prediction) ** 2 < exact.pointwise_variance / 1000
    ).all()


def test_one_seed_gives_every_degree_the_same_large_samples():
    fits = [ltcore.bias_variance(PolynomialRegression(d), PROBLEM, 2000, trials=50, rng=0) for d in (7, 8)]
    assert np.corrcoef([parts.predictions.ravel() - np.tile(parts.truth, 50) for parts in fits])[0, 1] > 0.8
