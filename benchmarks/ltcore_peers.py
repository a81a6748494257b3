"""What a user would write or install in place of ltcore, and the timer that the ltcore benchmarks share."""

import itertools
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from mlxtend.evaluate import bias_variance_decomp
from scipy import integrate, optimize
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from threadpoolctl import threadpool_limits

import ltcore

threadpool_limits(1)


def seconds(call: Callable[[], object], budget: float = 0.3) -> float:
    """Return the least CPU time of one call, after a first that warms the caches."""
    start = time.process_time()
    call()
    best = time.process_time() - start
    if best > 2:
        return best
    repeats, deadline = 1, time.process_time() + budget
    while (start := time.process_time()) < deadline:
        for _ in range(repeats):
            call()
        spent = time.process_time() - start
        best = min(best, spent / repeats)
        repeats *= 4 if spent < 0.002 else 1
    return best


def shown(duration: float) -> str:
    unit, scale = ("s", 1) if duration >= 1 else ("ms", 1e3) if duration >= 1e-3 else ("us", 1e6)
    return f"{duration * scale:.3g} {unit}"


def noisy(m: int, dim: int, flips: float = 0.2) -> tuple[Any, Any]:
    """Return points labelled by a half-space, with some labels flipped."""
    rng = np.random.default_rng(m)
    x = rng.random((m, dim))
    return x, np.where(x.mean(axis=1) > 0.5, 1, -1) * np.where(rng.random(m) < flips, -1, 1)


def sklearn_polynomial(degree: int) -> Any:
    return make_pipeline(PolynomialFeatures(degree), LinearRegression())


def mlxtend_bias_variance(
    problem: ltcore.RegressionProblem, degree: int, m: int, rounds: int, at: Any
) -> Any:
    x, y = problem.sample(m, rng=0)
    model, truth = sklearn_polynomial(degree), problem.target(at)
    return bias_variance_decomp(model, x[:, None], y, at[:, None], truth, "mse", rounds, random_seed=0)


def separable(points: Any, labels: Any) -> bool:
    signed = np.column_stack([points, np.ones(len(points))]) * np.array(labels)[:, None]
    return bool(
        optimize.linprog(
            np.zeros(signed.shape[1]), -signed, -np.ones(len(signed)), bounds=(None, None)
        ).success
    )


def dichotomies_by_lp(points: Any) -> list[list[int]]:
    return [list(row) for row in itertools.product((-1, 1), repeat=len(points)) if separable(points, row)]


def dichotomies_by_boxes(points: Any) -> int:
    def realisable(inside: Any) -> bool:
        low, high = points[inside].min(axis=0, initial=np.inf), points[inside].max(axis=0, initial=-np.inf)
        return not ((points[~inside] >= low) & (points[~inside] <= high)).all(axis=1).any()

    return sum(realisable(np.array(row)) for row in itertools.product((False, True), repeat=len(points)))


def half_space_errors_by_milp(x: Any, y: Any) -> int:
    """Give each example a switch that excuses it from the margin, and use the fewest."""
    signed = np.column_stack([x, np.ones(len(x))]) * y[:, None]
    is_switch = np.append(np.zeros(signed.shape[1]), np.ones(len(x)))
    margins = optimize.LinearConstraint(np.hstack([signed, 4 * np.eye(len(x))]), lb=1e-4)
    found = optimize.milp(
        is_switch, integrality=is_switch, bounds=optimize.Bounds(is_switch - 1, 1), constraints=margins
    )
    return round(found.fun or 0)


def rectangle_gain_by_kadane(x: Any, y: Any) -> int:
    """Run the maximum subarray for every pair of rows at once, in cubic time."""
    ranks = np.argsort(np.argsort(x[:, 1]))
    current, best = np.zeros((len(x), len(x)), dtype=np.int16), 0
    for i in np.argsort(x[:, 0]):
        band = current[: ranks[i] + 1, ranks[i] :]
        np.maximum(band + int(y[i]), 0, out=band)
        best = max(best, int(band.max()))
    return best


def bayes_risk_by_quad(problem: ltcore.Mixture) -> float:
    return float(integrate.quad(lambda x: min(problem.positive.pdf(x), problem.negative.pdf(x)) / 2, 0, 1)[0])


def estimation_by_simulation(problem: ltcore.Mixture, n: int, m: int, runs: int) -> float:
    rng, grid = np.random.default_rng(0), np.arange(1, n + 1) / n
    risks, total = problem.threshold_risk(grid), 0.0
    for _ in range(runs):
        positives = rng.binomial(m, 0.5)
        above, below = np.sort(rng.beta(5, 1, positives)), np.sort(rng.beta(1, 2, m - positives))
        total += risks[np.argmin(above.searchsorted(grid) - below.searchsorted(grid))]
    return total / runs - float(risks.min())
