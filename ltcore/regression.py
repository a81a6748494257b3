"""Regression problems with a known target, and polynomial least squares that stays accurate."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Floats, Seed

Predictor: TypeAlias = Callable[[Floats], Any]
Interval: TypeAlias = tuple[float, float]

MAX_DEGREE = 200
_GRAM_CONDITION = 1e7
"""Up to this condition number, the normal equations with one correction match QR, and are quicker."""


def outputs(name: str, function: Predictor, x: Floats) -> Floats:
    """Call a function that a user may have written, and check that it returns a number for each x."""
    if not callable(function):
        raise check.bad(name, "a function of x", function)
    values = check.floats(f"the output of {name}", function(x.ravel()))
    if values.shape not in ((x.size,), (x.size, 1), ()):
        raise ValueError(f"the output of {name} must have shape ({x.size},), got shape {values.shape}")
    return values.reshape(x.shape) if values.ndim else np.full(x.shape, values)


def _interval(name: str, ends: Any) -> Interval:
    values = check.floats(name, ends)
    if values.shape != (2,) or values[0] >= values[1]:
        raise check.bad(name, "(low, high) with low < high", ends)
    return float(values[0]), float(values[1])


@cache
def _gauss_legendre(nodes: int) -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(nodes)


def quadrature(domain: Interval, nodes: int = 128) -> tuple[Floats, Floats]:
    """Return points and weights that average over an interval, exactly for degrees below 2 * nodes.

    >>> x, weights = quadrature((0, 1))
    >>> round(float(weights @ x**2), 12)
    0.333333333333
    """
    (low, high), nodes = _interval("domain", domain), check.count("nodes", nodes)
    check.within_limit("nodes", nodes, 2000)
    points, weights = _gauss_legendre(nodes)
    return low + (high - low) * (points + 1) / 2, weights / 2


@dataclass(frozen=True)
class RegressionProblem:
    """x is uniform on `domain`, and y is target(x) plus normal noise of variance `noise_var`.

    Under squared loss the target is the Bayes predictor, and `noise_var` is the Bayes risk.

    >>> problem = RegressionProblem(np.sin, noise_var=0.1)
    >>> problem.risk(np.sin)
    0.1
    """

    target: Predictor
    noise_var: float = 0.0
    domain: Interval = (0.0, 1.0)

    def __post_init__(self) -> None:
        if not callable(self.target):
            raise check.bad("target", "a function of x", self.target)
        object.__setattr__(self, "noise_var", check.non_negative("noise_var", self.noise_var))
        object.__setattr__(self, "domain", _interval("domain", self.domain))

    def observe(self, x: ArrayLike, rng: Seed = None) -> Floats:
        """Return a noisy y for each x."""
        clean = outputs("target", self.target, check.floats("x", x))
        return clean + math.sqrt(self.noise_var) * check.generator(rng).standard_normal(clean.shape)

    def sample(self, m: int, rng: Seed = None) -> tuple[Floats, Floats]:
        """Return x and y for m iid examples."""
        m, generator = check.count("m", m, 0), check.generator(rng)
        check.within_limit("examples (m)", m)
        x = generator.uniform(*self.domain, m)
        return x, self.observe(x, generator)

    def risk(self, predictor: Predictor) -> float:
        """Return the expected squared error on a new example, by `quadrature`."""
        x, weights = quadrature(self.domain)
        gap = outputs("predictor", predictor, x) - outputs("target", self.target, x)
        return float(weights @ gap**2) + self.noise_var


def checked_problem(problem: RegressionProblem) -> RegressionProblem:
    if not isinstance(problem, RegressionProblem):
        raise check.bad("problem", "a RegressionProblem", problem)
    return problem


def _line_plus_sine(x: Floats) -> Floats:
    return x + np.sin(2 * x)


def _sine_wave(x: Floats) -> Floats:
    return np.sin(np.pi * x)


def polynomial_problem(noise_var: float = 0.1) -> RegressionProblem:
    """Return the course's example for polynomial fits: x + sin(2x) on [0, 1]."""
    return RegressionProblem(_line_plus_sine, noise_var)


def sine_problem(noise_var: float = 0.0) -> RegressionProblem:
    """Return the course's example for fits to two points: sin(pi x) on [-1, 1]."""
    return RegressionProblem(_sine_wave, noise_var, (-1.0, 1.0))


@dataclass(frozen=True)
class PolynomialRegression:
    """The learner that minimises the sum of squared errors, plus ridge (w_1^2 + ... + w_degree^2).

    w_k is the coefficient of x^k, so the intercept is not penalised. Calling the learner on x and y returns
    a `numpy.polynomial` series, which predicts when called. Without ridge the work is done in a Legendre
    basis, because raw powers lose most digits by degree 15.

    >>> fit = PolynomialRegression(2)([0, 1, 2, 3], [1, 2, 5, 10])
    >>> round(float(fit(4)), 9)
    17.0
    """

    degree: int
    ridge: float = 0.0
    intercept: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "degree", check.count("degree", self.degree, 0 if self.intercept else 1))
        object.__setattr__(self, "ridge", check.non_negative("ridge", self.ridge))
        check.within_limit("powers (degree)", self.degree, MAX_DEGREE)

    def __call__(self, x: ArrayLike, y: ArrayLike) -> Any:
        x, y = check.floats("x", x, ndim=1), check.floats("y", y, ndim=1)
        if len(x) != len(y) or not len(x):
            raise ValueError(
                f"x and y must have the same length, above 0, got shapes {x.shape} and {y.shape}"
            )
        domain = span(x)
        weights = self.fit_each(x[None], y[None], domain)[0]
        if self.ridge:
            reach = _reach(domain)
            return np.polynomial.Polynomial(weights if self.intercept else [0, *weights], [-reach, reach])
        series = np.polynomial.Legendre(weights, domain)
        return series if self.intercept else series * series.identity(domain)

    @property
    def _size(self) -> int:
        return self.degree + bool(self.intercept)

    def check_size(self, examples: int) -> None:
        check.within_limit("entries in the design matrices", self._size * examples)

    def check_distinct(self, distinct: int) -> None:
        """Refuse so few distinct x that they do not determine the fit."""
        if distinct < self._size and not self.ridge:
            kind = "distinct" if self.intercept else "distinct nonzero"
            rule = f"at least {self._size} {kind} values for degree {self.degree} without ridge"
            raise check.bad("x", rule, distinct)

    def basis(self, x: Floats, domain: Interval) -> Floats:
        """Return the basis functions at x, on a new axis before the last."""
        (low, high), size = domain, self._size
        self.check_size(x.size)
        if self.ridge:
            powers = np.polynomial.polynomial.polyvander(x / _reach(domain), self.degree)
            return np.swapaxes(powers[..., -size:], -1, -2)
        values = np.swapaxes(
            np.polynomial.legendre.legvander((2 * x - low - high) / (high - low), size - 1), -1, -2
        )
        return np.asarray(values if self.intercept else values * x[..., None, :])

    def _penalised(self, basis: Floats, domain: Interval) -> Floats:
        if not self.ridge:
            return basis
        # Ridge is least squares with one invented example, whose y is 0, for each penalised weight.
        powers = np.arange(self.degree + 1.0)[-basis.shape[1] :]
        penalty = np.diag(math.sqrt(self.ridge) * (powers > 0) * _reach(domain) ** -powers)
        return np.concatenate([basis, np.broadcast_to(penalty, (len(basis), *penalty.shape))], axis=2)

    def smoothers(self, designs: Floats, domain: Interval) -> Floats:
        """Return, for each row of x values, the matrix that turns y into weights on the `basis`."""
        system = self._penalised(self.basis(designs, domain), domain)
        if not self.ridge:
            distinct = 1 + np.count_nonzero(np.diff(np.sort(designs)), axis=1)
            self.check_distinct(int((distinct - (not self.intercept) * (designs == 0).any(axis=1)).min()))
        return _least_squares(system)[..., : designs.shape[1]]

    def solve_each(self, basis: Floats, y: Floats, domain: Interval) -> Floats:
        """Return the weights for each row of y, given a small `basis` of full rank for each."""
        if basis.shape[1] == basis.shape[2] and not self.ridge:
            return np.asarray(np.linalg.solve(basis.mT, y[..., None])[..., 0])
        smoothers = _least_squares(self._penalised(basis, domain))[..., : y.shape[1]]
        return np.asarray(np.vecdot(smoothers, y[:, None]))

    def fit_each(self, x: Floats, y: Floats, domain: Interval) -> Floats:
        """Return weights on the `basis` for each row of y. There is a row of x for each, or one for all."""
        if len(x) < len(y):
            return np.asarray(y @ self.smoothers(x, domain)[0].T)
        system = self._penalised(self.basis(x, domain), domain)
        gram, wanted = system @ system.mT, np.zeros((len(y), system.shape[2], 1))
        wanted[:, : y.shape[1], 0] = y
        try:
            inverse = np.linalg.inv(gram)
        except np.linalg.LinAlgError:  # exactly singular, which `smoothers` explains
            inverse = np.full_like(gram, np.nan)
        with np.errstate(all="ignore"):
            weights = inverse @ (system @ wanted)
            weights += inverse @ (system @ (wanted - system.mT @ weights))
            delicate = ~(np.abs(inverse).max(axis=(1, 2)) * gram.trace(axis1=1, axis2=2) < _GRAM_CONDITION)
        if delicate.any():
            weights[delicate] = self.smoothers(x[delicate], domain) @ y[delicate, :, None]
        return np.asarray(weights[..., 0])


def _least_squares(system: Floats) -> Floats:
    q, r = np.linalg.qr(system.mT)
    return np.asarray(np.linalg.solve(r, q.mT))


def _reach(domain: Interval) -> float:
    """Return what to divide x by, so that its powers cannot overflow."""
    return max(1.0, *map(abs, domain))


def span(x: Floats) -> Interval:
    """Return the range of x, widened if it is a single value."""
    low, high = float(x.min()), float(x.max())
    return (low, high) if low < high else (low - abs(low) - 1, high + abs(high) + 1)


def best_polynomial(problem: RegressionProblem, degree: int) -> tuple[Any, float]:
    """Return the polynomial nearest to the target, and its mean squared distance: a floor under bias^2.

    >>> round(best_polynomial(polynomial_problem(), 1)[1], 5)
    0.0138
    """
    degree = PolynomialRegression(degree).degree
    x, weights = quadrature(checked_problem(problem).domain, 128 + degree)
    target = outputs("target", problem.target, x)
    series = np.polynomial.Legendre.fit(x, target, degree, problem.domain, w=np.sqrt(weights))
    return series, float(weights @ (series(x) - target) ** 2)
