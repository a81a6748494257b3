"""Polynomial fits to large samples, from the few sums that decide them.

The normal equations of degree d need only the sums of polynomials up to degree 2d over x, and those of
the target times polynomials up to degree d. Each such polynomial is a product of two from short lists,
so one matrix product gives all the sums. A smooth target is itself a polynomial, to rounding, and
then need not be called on the samples at all.

Only d + 1 directions of the noise reach the fit, and along any orthonormal directions normal noise is
independent and normal. Drawing just those gives the fits the law that m noisy outputs would.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from ltcore import _checks as check
from ltcore._checks import Floats
from ltcore.regression import PolynomialRegression, RegressionProblem, outputs

LARGE_SAMPLE = 1000
_CACHED = 12_000
"""So many examples are worked on at a time, which keeps them in the processor's cache."""
_GROUP = 200
"""So many samples are solved at a time."""
_SCAN = 2**15
"""A target counts as a polynomial if it matches one at so many evenly spaced points."""


def is_large(learner: object, m: int) -> bool:
    """Return whether m uniform points are enough for the sums to be quicker, and to stay accurate.

    The normal equations are ill conditioned only if a stretch of many times 1 / size^2 at one end of the
    domain is empty, which is too unlikely to matter among 3 size^2 points.
    """
    return isinstance(learner, PolynomialRegression) and m >= max(LARGE_SAMPLE, 3 * (learner.degree + 1) ** 2)


def _to_domain(problem: RegressionProblem, t: Floats) -> Floats:
    low, high = problem.domain
    return low + (high - low) / 2 * (t + 1)


def _target_series(problem: RegressionProblem) -> Floats | None:
    """Return a short Chebyshev series that equals the target to rounding, if there is one."""

    def target(t: Floats) -> Any:
        return outputs("target", problem.target, _to_domain(problem, t))

    series: Any = chebyshev.chebinterpolate(target, 63)
    rounding = 4e-15 * np.abs(series).sum()
    series, grid = chebyshev.chebtrim(series, rounding), np.arange(1 - _SCAN, _SCAN, 2) / _SCAN
    matches = (
        len(series) <= 48 and np.abs(chebyshev.chebval(grid, series) - target(grid)).max() <= 4 * rounding
    )
    return np.asarray(series, dtype=np.float64) if matches else None


def _double_angle(row: Floats, out: Floats) -> None:
    np.square(row, out=out)
    out -= 2


def _fill(rows: list[Floats]) -> None:
    """Given 1 and 2 cos(a), make row k the product of 2 cos(2^i a) over the binary digits i of k.

    It has degree k in cos(a). These rows are well conditioned, as powers are not, and are nearly as cheap.
    """
    for k in range(2, len(rows)):
        if rest := k & (k - 1):
            np.multiply(rows[rest], rows[k - rest], out=rows[k])
        else:
            _double_angle(rows[k // 2], rows[k])


class _Sums:
    """Turns points of [-1, 1] into weights on a few `nodes` that give polynomials the same sum.

    That holds up to `degree`. A second set of weights counts a value at each point, up to `valued_degree`.
    """

    def __init__(self, degree: int, valued_degree: int = -1) -> None:
        self._low = 4 if degree < 64 else 16
        self._high, self._valued = max(degree // self._low + 1, 2), valued_degree // self._low + 1
        self._rows = np.ones((self._low + self._high + self._valued, _CACHED))
        self.nodes = chebyshev.chebpts1(self._low * self._high)
        self._to_nodes = np.linalg.inv(self.of(self.nodes[:, None], self.nodes)[:, : len(self.nodes)])

    def of(self, t: Floats, values: Floats | None) -> Floats:
        """Return the sums over each row of t. Those of two parts of a sample add up."""
        table = self._rows[:, : t.size]
        rows = list(table)
        low, high = rows[: self._low], rows[self._low : self._low + self._high]
        np.multiply(t.ravel(), 2, out=low[1])
        _fill(low)
        _double_angle(low[self._low // 2], high[1])
        _fill(high)
        if values is not None:
            for row, out in zip(high, rows[self._low + self._high :], strict=False):
                np.multiply(row, values.ravel(), out=out)
        samples = table.reshape(len(table), *t.shape).swapaxes(0, 1)
        return (samples[:, None, : self._low] @ samples[:, self._low :, :, None]).reshape(len(t), -1)

    def weights(self, sums: Floats) -> tuple[Floats, Floats]:
        plain, valued = np.split(sums, [len(self.nodes)], axis=1)
        return plain @ self._to_nodes, valued @ self._to_nodes[: valued.shape[1]]


class LargeSamples:
    """Fits of one learner to fresh samples of size m. Their training errors are NaN unless `with_errors`."""

    def __init__(
        self, learner: PolynomialRegression, problem: RegressionProblem, m: int, with_errors: bool = False
    ) -> None:
        self.learner, self.problem, self.m, self.with_errors = learner, problem, m, with_errors
        self._series, degree = _target_series(problem), learner.degree
        if self._series is None:
            self._sums = _Sums(2 * degree, degree)
        else:
            highest = max(degree, len(self._series) - 1)
            self._sums = _Sums(highest + (highest if with_errors else degree))

    def _draw(self, trials: int, generator: "np.random.Generator") -> tuple[Floats, Floats, Floats]:
        """Draw each x. Return its weights on the nodes, those with the target, and its sum of target^2."""
        batch, parts, squares = max(_CACHED // self.m, 1), [], np.zeros(trials)
        for first in range(0, trials, batch):
            pieces = []
            for start in range(0, self.m, _CACHED):
                t, clean = generator.random((min(batch, trials - first), min(_CACHED, self.m - start))), None
                t *= 2
                t -= 1
                if self._series is None:
                    clean = outputs("target", self.problem.target, _to_domain(self.problem, t))
                    squares[first : first + batch] += np.vecdot(clean, clean)
                pieces.append(self._sums.of(t, clean))
            parts.append(sum(pieces[1:], pieces[0]))
        plain, valued = self._sums.weights(np.concatenate(parts))
        if self._series is None:
            return plain, valued, squares
        target = chebyshev.chebval(self._sums.nodes, self._series)
        return plain, plain * target, plain @ target**2

    def fits(self, trials: int, generator: "np.random.Generator") -> Iterator[tuple[Floats, Floats]]:
        """Yield weights on the learner's basis, and training errors, for a group of samples at a time.

        A training error is a difference of sums, so it is good to about 1e-14 of the squared target.
        """
        learner, problem, nodes = self.learner, self.problem, self._sums.nodes
        size, at_nodes = learner.degree + 1, chebyshev.chebvander(nodes, learner.degree)
        basis = np.linalg.lstsq(at_nodes, learner.basis(_to_domain(problem, nodes), problem.domain).T)[0].T
        for start in range(0, trials, _GROUP):
            plain, valued, squares = self._draw(min(_GROUP, trials - start), generator)
            root = np.linalg.cholesky(at_nodes.T * plain[:, None] @ at_nodes)
            # The target, in a basis that is orthonormal on the sample.
            clean = np.linalg.solve(root, (valued @ at_nodes)[..., None])[..., 0]
            # With a stream of its own and a row for each degree, one seed gives every degree the same noise.
            stream = check.generator(int(generator.integers(2**63)))
            noise = math.sqrt(problem.noise_var) * stream.standard_normal((size + 1, len(clean)))
            system, y = basis @ root, clean + noise[1:].T
            fits = learner.solve_each(system, y, problem.domain)
            misfit = np.sqrt(np.maximum(squares - np.vecdot(clean, clean), 0))
            other_noise = problem.noise_var * stream.chisquare(self.m - size - 1, len(clean))
            within = (((fits[:, None] @ system)[:, 0] - y) ** 2).sum(axis=1)
            errors = (within + (misfit + noise[0]) ** 2 + other_noise) / self.m
            yield fits, errors if self.with_errors else np.full_like(errors, np.nan)
