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
