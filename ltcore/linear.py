"""Two learners of half-spaces. On noisy data only `HalfSpaces.erm` minimises the number of errors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore import _points
from ltcore._checks import Floats
from ltcore.hypotheses import HalfSpace

_NEWTON_STEPS = 100
_SCAN_BLOCK = 512


@dataclass(frozen=True)
class LinearFit(HalfSpace):
    """A learned half-space, with the number of updates made and whether the learner reached its goal."""

    updates: int = 0
    converged: bool = True


def _features(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Return the points behind a column of ones, and the labels as a column."""
    points, labels = _points.examples(check.floats("x", x), y, None)
    return np.column_stack([np.ones(len(points)), points]), labels[:, None].astype(float)


def perceptron(x: ArrayLike, y: ArrayLike, *, max_updates: int = 10_000) -> LinearFit:
    """Run the perceptron from zero weights, cycling through the examples in order.

    An example with y (w . x + b) <= 0 adds y x to w and y to b. The result has `converged` once no
    such example is left, which can only happen on separable data.

    >>> fit = perceptron([[0, 0], [0, 1], [1, 0], [1, 1]], [-1, -1, -1, 1])
    >>> fit.converged, fit([[1, 1], [0, 1]])
    (True, array([ 1, -1]))
    """
    features, labels = _features(x, y)
    signed, max_updates = features * labels, check.count("max_updates", max_updates, 0)
    weights = np.zeros(signed.shape[1])
    place = updates = right_in_a_row = 0
    while right_in_a_row < len(signed):
        wrong = signed[place : place + _SCAN_BLOCK].dot(weights) <= 0
        first = int(wrong.argmax())
        if not wrong[first]:
            right_in_a_row, place = right_in_a_row + len(wrong), place + len(wrong)
        elif updates == max_updates:
            break
        else:
            weights += signed[place + first]
            updates, right_in_a_row, place = updates + 1, 0, place + first + 1
        place %= len(signed)
    return LinearFit(tuple(weights[1:]), weights[0], updates, right_in_a_row >= len(signed))


def logistic_regression(x: ArrayLike, y: ArrayLike, *, ridge: float = 0.0) -> LinearFit:
    """Minimise the sum of ln(1 + exp(-y (w . x + b))), plus ridge |w|^2, by Newton's method.

    On separable data with no ridge there is no minimum. The result then separates the data, and has
    not `converged`.

    >>> fit = logistic_regression([0, 1, 2, 3], [-1, 1, -1, 1])
    >>> round(-fit.bias / fit.weights[0], 6), fit.converged
    (1.5, True)
    """
    features, labels = _features(x, y)
    ridge = check.non_negative("ridge", ridge)
    # Standard units keep the Hessian well conditioned, and leave the minimiser as it is.
    columns = np.ascontiguousarray(features.T)
    centre = np.append(0, columns[1:].mean(axis=1))
    columns -= centre[:, None]
    scale = np.maximum(np.abs(columns).max(axis=1), np.sqrt(ridge))
    scale[scale == 0], scale[0] = 1, 1
    signed = columns / scale[:, None] * labels.T
    penalty = np.append(0, (np.sqrt(ridge) / scale[1:]) ** 2)

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        """Return the loss, and the probability given to the wrong label of each example."""
        margins = weights @ signed
        small = np.exp(-np.abs(margins))
        loss = np.log1p(small).sum() - np.minimum(margins, 0).sum() + penalty @ weights**2
        return float(loss), np.where(margins > 0, small, 1) / (1 + small)

    weights = np.zeros(len(signed))
    loss, wrong = evaluate(weights)
    updates, converged = 0, False
    while updates < _NEWTON_STEPS and not converged and (loss > 1e-6 or (ridge and np.ptp(labels))):
        descent = signed @ wrong - 2 * penalty * weights
        hessian = (signed * (wrong * (1 - wrong))) @ signed.T + np.diag(2 * penalty)
        step = np.linalg.lstsq(hessian, descent)[0]
        converged = bool(step @ descent < 1e-13 * loss)
        while (trial := evaluate(weights + step))[0] > loss * (1 + 1e-12):
            step /= 2
        weights, (loss, wrong), updates = weights + step, trial, updates + 1
    weights = weights / scale
    return LinearFit(tuple(weights[1:]), float(weights[0] - weights @ centre), updates, converged)
