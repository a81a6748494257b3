"""A problem in the plane whose Bayes boundary is curved, so that no linear classifier reaches it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore import _points
from ltcore._checks import Floats, Ints, Seed
from ltcore.hypotheses import HalfSpace, Hypothesis, classify, predictions

_CURVATURE, _LOWEST = 1.5, -0.5
_LATTICE_SIZE, _LATTICE_STEP = 832_040, 514_229
"""Consecutive Fibonacci numbers, which spread points over a square more evenly than a grid does."""


@dataclass(frozen=True)
class CurvedProblem:
    """x is uniform on [-1, 1]^2 and labelled +1 above a parabola. Then labels flip with probability `noise`.

    >>> problem = CurvedProblem(noise=0.1)
    >>> problem.bayes_risk(), round(problem.risk(problem.best_half_plane()), 4)
    (0.1, 0.25)
    """

    noise: float = 0.1

    def __post_init__(self) -> None:
        if not 0 <= check.real("noise", self.noise) <= 0.5:
            raise check.bad("noise", "between 0 and 0.5", self.noise)
        object.__setattr__(self, "noise", float(self.noise))

    def boundary(self, x1: ArrayLike) -> Floats:
        """Return the height of the Bayes boundary, 1.5 x1^2 - 0.5."""
        return _CURVATURE * check.floats("x1", x1) ** 2 + _LOWEST

    def _bayes(self, points: ArrayLike) -> Ints:
        return classify(points, 2, lambda rows: rows[:, 1] >= self.boundary(rows[:, 0]))

    def bayes_predictor(self) -> Hypothesis:
        """Return the rule that gives +1 on and above the parabola."""
        return self._bayes

    def bayes_risk(self) -> float:
        """Return the least risk of any classifier, which is the noise."""
        return self.noise

    def posterior(self, x: ArrayLike) -> Floats:
        """Return P(y = +1 | x)."""
        return np.where(self._bayes(x) > 0, 1 - self.noise, self.noise)

    def best_half_plane(self) -> HalfSpace:
        """Return the half-plane of least risk, whose level edge meets the parabola at x1 = +-1/2."""
        return HalfSpace((0.0, 1.0), -float(self.boundary(0.5)))

    def risk(self, hypothesis: Hypothesis) -> float:
        """Return P(h(x) != y): exact for a `HalfSpace`, and otherwise averaged over 832,040 even points."""
        if isinstance(hypothesis, HalfSpace) and len(hypothesis.weights) == 2 and any(hypothesis.weights):
            disagreement = self._area_between(hypothesis) / 4
        else:
            index = np.arange(_LATTICE_SIZE)
            points = (
                2 * np.column_stack([index, index * _LATTICE_STEP % _LATTICE_SIZE]) + 1
            ) / _LATTICE_SIZE - 1
            disagreement = float(np.mean(predictions(hypothesis, points) != self._bayes(points)))
        return self.noise + (1 - 2 * self.noise) * disagreement

    def _area_between(self, line: HalfSpace) -> float:
        largest = max(max(value, -value) for value in (*line.weights, line.bias))
        w1, w2, bias = (float(value / largest) for value in (*line.weights, line.bias))
        w2 = w2 if abs(w2) > 1e-15 else 1e-15
        # Between the points where the line meets the parabola, the top or the bottom, the gap is one
        # quadratic, which two Gauss nodes integrate exactly.
        meetings = [[w2 * _CURVATURE, w1, w2 * _LOWEST + bias], [w1, bias + w2], [w1, bias - w2]]
        cuts = np.unique(np.concatenate([[-1, 1], *(np.roots(p).real for p in meetings)]).clip(-1, 1))
        half = np.diff(cuts) / 2
        x1 = cuts[:-1] + half * (1 + np.array([[-1], [1]]) / np.sqrt(3))
        gap = np.abs((-(w1 * x1 + bias) / w2).clip(-1, 1) - self.boundary(x1))
        return float(((gap if w2 > 0 else 2 - gap) * half).sum())

    def sample(self, m: int, rng: Seed = None) -> tuple[Floats, Ints]:
        """Return x, of shape (m, 2), and y for m iid examples."""
        m, generator = check.count("m", m, 0), check.generator(rng)
        check.within_limit("coordinates (2m)", 2 * m)
        x = generator.uniform(-1, 1, (m, 2))
        return x, check.signs(generator.random(m) < self.posterior(x))


def quadratic_features(points: ArrayLike) -> Floats:
    """Return each coordinate and each product of two, on which a linear learner draws curved boundaries.

    >>> quadratic_features([[2, 3]])
    array([[2., 3., 4., 6., 9.]])
    """
    rows = _points.as_rows("points", check.floats("points", points), None)
    check.within_limit("features x points", rows.size * (rows.shape[1] + 3) // 2)
    first, second = np.triu_indices(rows.shape[1])
    return np.hstack([rows, rows[:, first] * rows[:, second]])
