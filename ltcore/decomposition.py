"""The bias-variance decomposition: expected squared error = bias^2 + variance + noise.

A learner is a function from x and y to a predictor, or a scikit-learn estimator.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Floats, Seed
from ltcore._moments import LARGE_SAMPLE, LargeSamples, is_large
from ltcore.experiments import check_experiment, datasets, predict
from ltcore.regression import (
    PolynomialRegression,
    RegressionProblem,
    checked_problem,
    outputs,
    quadrature,
    span,
)


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """The three parts averaged over the points `x` with `weights`, and their values at each point.

    The variance of K fits divides by K, so the parts add up exactly. The measured `bias2` then holds
    about variance / K as well, which `bias2_unbiased` takes out. Standard errors are over the K samples
    (the jackknife, for bias^2), and understate the doubt when a few wild fits carry the variance.
    """

    bias2: float
    variance: float
    noise: float
    bias2_se: float
    variance_se: float
    bias2_unbiased: float
    x: Floats = field(repr=False)
    weights: Floats = field(repr=False)
    truth: Floats = field(repr=False)
    mean_prediction: Floats = field(repr=False)
    pointwise_variance: Floats = field(repr=False)
    _fits: Floats = field(repr=False)
    _basis: Floats | None = field(repr=False)

    @property
    def total(self) -> float:
        """The expected squared error on a new noisy example."""
        return self.bias2 + self.variance + self.noise

    @property
    def pointwise_bias2(self) -> Floats:
        return (self.mean_prediction - self.truth) ** 2

    @property
    def predictions(self) -> Floats:
        """A row for each fit. From `exact_bias_variance`, the fit to the noiseless target on each design."""
        return self._fits if self._basis is None else self._fits @ self._basis

    def pointwise_standard_errors(self) -> tuple[Floats, Floats]:
        """Return the standard errors of bias^2 and of variance at each point."""
        spread = self.predictions - self.mean_prediction
        if not self.variance_se:
            return np.zeros_like(self.x), np.zeros_like(self.x)
        return _standard_errors(spread * (self.mean_prediction - self.truth), spread**2)


def _standard_errors(along_bias: Floats, squares: Floats) -> tuple[Any, Any]:
    """Take each fit's distance from the mean fit, multiplied by the bias and by itself."""
    others = len(squares) - 1
    change_without_each = squares / others**2 - 2 * along_bias / others
    return math.sqrt(others) * change_without_each.std(axis=0), squares.std(axis=0) / math.sqrt(others)


def _weights(name: str, values: ArrayLike | None, size: int) -> Floats:
    if values is None:
        return np.full(size, 1 / size)
    weights = check.floats(name, values, ndim=1)
    if len(weights) != size or weights.min() < 0 or not weights.sum():
        raise check.bad(name, f"{size} numbers of at least 0, not all 0", values)
    return weights / float(weights.sum())


def _triangle(tall: Floats) -> Floats:
    """Return a small matrix whose product with any vector has the same length as that of `tall`."""
    return np.asarray(np.linalg.qr(tall, mode="r"))


def _summary(
    fits: Floats, basis: Floats | None, x: Floats, weights: Floats, truth: Floats, noise: float
) -> BiasVariance:
    """Decompose fits that are predictions or, to avoid forming those, weights on a basis."""
    mean = fits.mean(axis=0)
    spread = fits - mean
    if basis is None:
        pointwise, squares = (spread**2).mean(axis=0), spread**2 @ weights
        along_bias = spread @ (weights * (mean - truth))
    else:
        mean = mean @ basis
        pointwise = ((_triangle(spread) @ basis) ** 2).sum(axis=0) / len(fits)
        squares = ((spread @ _triangle((basis * np.sqrt(weights)).T).T) ** 2).sum(axis=1)
        along_bias = spread @ (basis @ (weights * (mean - truth)))
    bias2, variance = float(weights @ (mean - truth) ** 2), float(weights @ pointwise)
    bias2_se, variance_se = map(float, _standard_errors(along_bias, squares))
    unbiased = bias2 - variance / (len(fits) - 1)
    return BiasVariance(
        bias2,
        variance,
        noise,
        bias2_se,
        variance_se,
        unbiased,
        x,
        weights,
        truth,
        mean,
        pointwise,
        fits,
        basis,
    )


def decompose(
    predictions: ArrayLike, truth: ArrayLike, noise_var: float = 0.0, *, weights: ArrayLike | None = None
) -> BiasVariance:
    """Decompose a table with a row for each fit and a column for each point. `truth` is the noiseless target.

    >>> parts = decompose([[1, 2], [3, 2]], truth=[1, 2])
    >>> parts.bias2, parts.variance
    (0.5, 0.5)
    """
    table, target = check.filled("predictions", predictions, 2), check.filled("truth", truth, 1)
    if len(table) < 2 or table.shape[1] != len(target):
        raise ValueError(f"predictions must have shape (2 or more, {len(target)}), got shape {table.shape}")
    x, noise = np.arange(len(target), dtype=np.float64), check.non_negative("noise_var", noise_var)
    return _summary(table, None, x, _weights("weights", weights, len(target)), target, noise)


def _where(
    problem: RegressionProblem, at: ArrayLike | None, weights: ArrayLike | None
) -> tuple[Floats, Floats]:
    checked_problem(problem)
    if at is None:
        if weights is not None:
            raise check.bad("weights", "left out unless `at` is given", weights)
        return quadrature(problem.domain)
    points = check.filled("at", at, 1)
    return points, _weights("weights", weights, len(points))


def _polynomial_fits(
    learner: PolynomialRegression,
    problem: RegressionProblem,
    m: int,
    trials: int,
    design: Floats | None,
    generator: "np.random.Generator",
) -> Floats:
    """Return weights on the learner's basis for each fresh sample."""
    if design is None and is_large(learner, m):
        return np.concatenate([fits for fits, _ in LargeSamples(learner, problem, m).fits(trials, generator)])
    domain = problem.domain if design is None else span(design)
    if design is not None and m >= LARGE_SAMPLE:
        # The weights are linear in normal noise, so they are normal, and can be drawn in its place.
        smoother = learner.smoothers(design[None], domain)[0]
        noise = generator.standard_normal((trials, len(smoother))) @ _triangle(smoother.T)
        clean = smoother @ outputs("target", problem.target, design)
        return np.asarray(clean + math.sqrt(problem.noise_var) * noise)
    batches = datasets(problem, m, trials, design, generator)
    return np.concatenate([learner.fit_each(x, y, domain) for x, y in batches])


def bias_variance(
    learner: Any,
    problem: RegressionProblem,
    m: int | None = None,
    *,
    trials: int = 200,
    design: ArrayLike | None = None,
    at: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    rng: Seed = None,
) -> BiasVariance:
    """Fit the learner to `trials` fresh samples of size m, and decompose its error.

    Give `design` in place of m to fix x and redraw only the noise. The parts are averaged over the
    problem's domain, or over the points `at`. A `PolynomialRegression` is fitted to all samples at once.
    From 1,000 examples, only the part of the noise that moves its fit is drawn. The fits have the same law.

    >>> from ltcore import polynomial_problem
    >>> parts = bias_variance(PolynomialRegression(1), polynomial_problem(), 100, trials=5000, rng=0)
    >>> round(parts.bias2, 3), round(parts.variance, 3), parts.noise
    (0.014, 0.002, 0.1)
    """
    points, averaging = _where(problem, at, weights)
    fixed = None if design is None else check.filled("design", design, 1)
    if fixed is not None and m not in (None, len(fixed)):
        raise check.bad("m", f"left out, or the length of design ({len(fixed)})", m)
    m, trials = check.count("m", m) if fixed is None else len(fixed), check.count("trials", trials, 2)
    check_experiment(learner, m, trials)
    truth = outputs("target", problem.target, points)
    if isinstance(learner, PolynomialRegression):
        basis = learner.basis(points, problem.domain if fixed is None else span(fixed))
        fits = _polynomial_fits(learner, problem, m, trials, fixed, check.generator(rng))
    else:
        batches = datasets(problem, m, trials, fixed, rng)
        check.within_limit("predictions (trials x points)", trials * len(points))
        samples = (pair for batch in batches for pair in zip(*np.broadcast_arrays(*batch), strict=True))
        basis, fits = None, np.array([predict(learner, x, y, points) for x, y in samples])
    return _summary(fits, basis, points, averaging, truth, problem.noise_var)


def _smoother_matrix(learner: Any, design: Floats, at: Floats) -> Floats:
    """Return the predictions that each training output causes, having checked that they add up."""
    nonlinear = check.bad("learner", "linear in y (bias_variance takes any learner)", learner)
    probe = 3 * np.cos(np.arange(len(design)) ** 2 + 2.0)
    part = 3 * np.sin(np.arange(len(design)) ** 2 + 1.0)
    # Three fits expose most learners, before the fit for each example that the strict test needs.
    whole, first, rest = (predict(learner, design, y, at) for y in (probe, part, probe - part))
    if np.abs(first + rest - whole).max() > 1e-3 * max(1, np.abs([first, rest]).max()):
        raise nonlinear
    matrix = np.array([predict(learner, design, unit, at) for unit in np.eye(len(design))]).T
    if np.abs(matrix @ probe - whole).max() > 1e-6 * np.abs(matrix).sum(axis=1).max():
        raise nonlinear
    return matrix


def exact_bias_variance(
    learner: Any,
    problem: RegressionProblem,
    design: ArrayLike,
    *,
    design_weights: ArrayLike | None = None,
    at: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> BiasVariance:
    """Decompose the error of a learner that is linear in y, with the noise integrated out.

    Least squares, ridge, nearest neighbours and kernel smoothers are such learners. `design` is the
    training x, or a row of x for each of several designs that occur with chances `design_weights`.

    >>> from ltcore import polynomial_problem
    >>> design = np.linspace(0, 1, 100)
    >>> round(exact_bias_variance(PolynomialRegression(15), polynomial_problem(), design).variance, 8)
    0.01490749
    """
    points, averaging = _where(problem, at, weights)
    designs = check.filled("design", np.atleast_2d(check.floats("design", design)), 2)
    chances = _weights("design_weights", design_weights, len(designs))
    check.within_limit("predictions (designs x points)", len(designs) * len(points))
    clean, truth = outputs("target", problem.target, designs), outputs("target", problem.target, points)
    if isinstance(learner, PolynomialRegression):
        basis, smoothers = learner.basis(points, span(designs)), learner.smoothers(designs, span(designs))
        fits = (smoothers @ clean[..., None])[..., 0] @ basis
        stacked = (smoothers.mT * np.sqrt(chances)[:, None, None]).reshape(-1, len(basis))
        gain = ((_triangle(stacked) @ basis) ** 2).sum(axis=0)
    else:
        check.within_limit(
            "entries in the smoother matrix", designs.shape[1] * max(designs.shape[1], len(points))
        )
        fits, gain = np.empty((len(designs), len(points))), np.zeros(len(points))
        for row, x in enumerate(designs):
            matrix = _smoother_matrix(learner, x, points)
            fits[row], gain = matrix @ clean[row], gain + chances[row] * (matrix**2).sum(axis=1)
    mean = chances @ fits
    pointwise = chances @ (fits - mean) ** 2 + problem.noise_var * gain
    bias2, variance = float(averaging @ (mean - truth) ** 2), float(averaging @ pointwise)
    return BiasVariance(
        bias2,
        variance,
        problem.noise_var,
        0.0,
        0.0,
        bias2,
        points,
        averaging,
        truth,
        mean,
        pointwise,
        fits,
        None,
    )


def mean_and_variance(values: ArrayLike, probabilities: ArrayLike | None = None) -> tuple[float, float]:
    """Return E[X] and E[(X - E[X])^2], for a sample or for values with the given probabilities.

    Probabilities are scaled to sum to 1, so `quadrature` weights times a density give the integrals.

    >>> mean_and_variance([0, 1], [0.75, 0.25])
    (0.25, 0.1875)
    """
    outcomes = check.filled("values", values, 1)
    chances = _weights("probabilities", probabilities, len(outcomes))
    mean = float(chances @ outcomes)
    return mean, float(chances @ (outcomes - mean) ** 2)
