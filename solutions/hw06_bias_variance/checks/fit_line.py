import numpy as np
from scipy import optimize

import ltcore
from autograder.course import Values

from ..answers import fit_line
from . import hw
from ._helpers import decimals

# The tolerance leaves room for an iterative minimiser.
line = hw.function(
    "fit_line", points=2, judged_by=Values(rel=1e-4, abs=1e-4), reference=ltcore.PolynomialRegression(1)
)


@line.probe
def at_new_points(fit_line, x, y, points):
    """Fits to x and y, then calls that predictor on points. Another fit in between must not change it."""
    predictor = fit_line(x, y)
    fit_line(x.copy(), y + 1)
    return predictor(points)


line.public(x=np.array([1.0, 3.0]), y=np.array([5.0, 9.0]), points=np.array([0.0, 2.0, 4.0]))
line.public(x=np.array([2.0, 0.0, 1.0, 4.0]), y=np.array([1.0, 3.0, 4.0, 0.0]), points=np.array([-1.0, 5.0]))


@line.hidden
def two_examples_and_more(rng):
    for n in (2, 3, 20):
        x = rng.permutation(n) / n + decimals(rng, 0, 0.02, n) + decimals(rng, -1, 1)
        yield {"x": x, "y": decimals(rng, -2, 2, n), "points": decimals(rng, -2, 2, 4)}
    yield {"x": np.array([0.5, -1, 0.5]), "y": decimals(rng, -2, 2, 3), "points": decimals(rng, -2, 2, 3)}


@line.mistake(credit=0.5)
def through_the_origin(x, y):
    """Your line always passes through (0, 0). What became of w_0?"""
    return lambda points: x @ y / (x @ x) * points


@line.mistake(credit=0.75)
def weights_swapped(x, y):
    """You have the right two weights in the wrong roles. In which order does your routine return them?"""
    intercept, slope = np.polyfit(x, y, 1)
    return lambda points: intercept + slope * points


@line.mistake(credit=0.75)
def divisors_mixed(x, y):
    """Your slope is too steep by n / (n - 1). Do `np.cov` and `np.var` divide by the same number?"""
    slope = np.cov(x, y)[0, 1] / np.var(x)
    return lambda points: y.mean() + slope * (points - x.mean())


@line.mistake(credit=0.25)
def first_two_examples_only(x, y):
    """You are right for two examples. What should a third one do to the line?"""
    return fit_line(x[:2], y[:2])


@line.mistake(credit=0.75)
def weights_shared_between_fits(x, y):
    """Your predictor changes when another line is fitted. Are its weights kept outside the function?"""
    global latest_weights
    latest_weights = np.polyfit(x, y, 1)
    return lambda points: np.polyval(latest_weights, points)


@line.mistake(credit=0.5)
def inputs_and_labels_swapped(x, y):
    """Your line predicts x from y. In which order does your routine take them?"""
    return fit_line(y, x)


@line.mistake(credit=0.5)
def mean_label_as_intercept(x, y):
    """Your slope is right. The line has height mean(y) at mean(x): what is its height at 0?"""
    return np.poly1d([np.polyfit(x, y, 1)[0], y.mean()])


@line.mistake(credit=0.25)
def outermost_examples_joined(x, y):
    """You join the two outermost examples. What should those between them do to the line?"""
    ends = [x.argmin(), x.argmax()]
    return fit_line(x[ends], y[ends])


@line.also_right
def from_polyfit(x, y):
    return np.poly1d(np.polyfit(x, y, 1))


@line.also_right
def by_a_minimiser(x, y):
    w = optimize.minimize(lambda w: np.sum((w[0] + w[1] * x - y) ** 2), [0, 0], tol=1e-9).x
    return lambda points: [w[0] + w[1] * point for point in points]
