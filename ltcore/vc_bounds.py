"""Generalisation bounds for infinite classes. Each holds except with probability delta.

`growth` is a function from a number of points to a number of labellings, such as `Intervals(2).growth`
or `lambda n: n**50`. It is called with Python integers, which do not overflow.
"""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from typing import Literal, TypeAlias

import numpy as np

from ltcore import _checks as check
from ltcore import _points
from ltcore._broadcast import broadcasts, broadcasts_as
from ltcore._checks import Floats, Seed
from ltcore._points import PointsLike
from ltcore.classes import HypothesisClass, checked_class
from ltcore.counting import binomial_sum, log_binomial_sum
from ltcore.hypotheses import empirical_risk

Growth: TypeAlias = Callable[[int], float]
GrowthBound: TypeAlias = Literal["polynomial", "sauer"]


def _log_polynomial(n: float, d: int) -> float:
    """Return ln(n^d + 1)."""
    power = d * math.log(n)
    return max(power, 0) + math.log1p(math.exp(-abs(power)))


def _log_bound(growth: GrowthBound) -> Callable[[int, int], float]:
    check.one_of("growth", growth, ("polynomial", "sauer"))
    return _log_polynomial if growth == "polynomial" else log_binomial_sum


def _vc_numerator(log_growth: float, delta: float) -> float:
    return 8 * (math.log(4) + log_growth - math.log(delta))


@broadcasts_as(lambda n, d, delta: np.sqrt(8 / n * (np.logaddexp(d * np.log(2 * n), 0) - np.log(delta / 4))))
def vc_penalty(n: int, d: int, delta: float, *, growth: GrowthBound = "polynomial") -> float:
    """Return sqrt(8/n ln(4 ((2n)^d + 1) / delta)): true risk is at most training error plus this.

    `growth="sauer"` puts Sauer's tighter sum in place of (2n)^d + 1.

    >>> round(vc_penalty(1000, 3, 0.1), 4)
    0.4604
    """
    n, d = check.sample_size("n", n), check.sample_size("d", d, 0)
    return math.sqrt(_vc_numerator(_log_bound(growth)(2 * n, d), check.open_probability("delta", delta)) / n)


def _tolerance(epsilon: float) -> float:
    if not 1e-50 <= (tolerance := check.positive("epsilon", epsilon)) <= 1e50:
        raise check.bad("epsilon", "between 1e-50 and 1e50", epsilon)
    return tolerance


@broadcasts
def vc_sample_size(d: int, epsilon: float, delta: float, *, growth: GrowthBound = "polynomial") -> int:
    """Return the least n at which `vc_penalty` is at most epsilon.

    >>> vc_sample_size(3, 0.1, 0.1), vc_sample_size(1000, 0.1, 0.1)
    (29300, 13704030)
    """
    d, log_growth = check.sample_size("d", d, 0), _log_bound(growth)
    square, failure = _tolerance(epsilon) ** 2, check.open_probability("delta", delta)

    def needed(n: int) -> int:
        size = _vc_numerator(log_growth(2 * n, d), failure) / square
        if min(size % 1, -size % 1) > 1e-13 * size:
            return math.ceil(size)
        # Too close to a whole number, or too large, for floats to decide.
        with localcontext(prec=40 + len(str(int(size)))):
            power = d * Decimal(2 * n).ln()
            exact = (
                Decimal(binomial_sum(2 * n, d)).ln()
                if growth == "sauer"
                else power + (1 + (-power).exp()).ln()
            )
            (e_top, e_bottom), (d_top, d_bottom) = check.as_written(epsilon), check.as_written(delta)
            return math.ceil(8 * (exact + (Decimal(4 * d_bottom) / d_top).ln()) * e_bottom**2 / e_top**2)

    # `needed` never falls as n rises, so iterating from below cannot pass the least n that suffices.
    n = 1
    while (following := needed(n)) > n:
        n = following
    return n


def vc_iteration(d: int, epsilon: float, delta: float, *, start: float = 1000, steps: int = 20) -> Floats:
    """Return `start` and the next `steps` values of n <- 8/epsilon^2 ln(4 ((2n)^d + 1) / delta).

    >>> vc_iteration(3, 0.1, 0.1, steps=3).round()
    array([ 1000., 21193., 28522., 29235.])
    """
    d, square = check.sample_size("d", d, 0), _tolerance(epsilon) ** 2
    delta, steps = check.open_probability("delta", delta), check.count("steps", steps, 0)
    check.within_limit("steps", steps, 10**6)
    sizes = [check.positive("start", start)]
    for _ in range(steps):
        sizes.append(_vc_numerator(_log_polynomial(2 * sizes[-1], d), delta) / square)
    return np.array(sizes)


def _log_growth(growth: Growth, n: int) -> float:
    if not callable(growth):
        raise check.bad("growth", "a function from a number of points to a number of labellings", growth)
    try:
        labellings = growth(n)
    except OverflowError:
        labellings = math.inf
    if not isinstance(labellings, numbers.Real) or not 1 <= labellings < math.inf:
        raise check.bad(f"growth({n})", "finite and at least 1 (integers do not overflow)", labellings)
    return math.log(labellings)


@broadcasts
def vc_bound(n: int, growth: Growth, delta: float) -> float:
    """Return sqrt(8/n ln(4 growth(2n) / delta)).

    >>> round(vc_bound(10_000, lambda n: n**50, 0.05), 4)
    0.6322
    """
    n, delta = check.sample_size("n", n), check.open_probability("delta", delta)
    return math.sqrt(_vc_numerator(_log_growth(growth, 2 * n), delta) / n)


@broadcasts
def rademacher_bound(n: int, growth: Growth, delta: float) -> float:
    """Return sqrt(2 ln(2n growth(n)) / n) + sqrt(2 ln(1 / delta) / n) + 1/n.

    >>> round(rademacher_bound(10_000, lambda n: n**50, 0.05), 4)
    0.3313
    """
    n, delta = check.sample_size("n", n), check.open_probability("delta", delta)
    complexity = math.log(2 * n) + _log_growth(growth, n)
    return math.sqrt(2 * complexity / n) + math.sqrt(-2 * math.log(delta) / n) + 1 / n


@broadcasts
def parrondo_bound(n: int, growth: Growth, delta: float) -> float:
    """Return the positive e with e^2 = (2e + ln(6 growth(2n) / delta)) / n (Parrondo and Van den Broeck).

    >>> round(parrondo_bound(10_000, lambda n: n**50, 0.05), 4)
    0.2237
    """
    n, delta = check.sample_size("n", n), check.open_probability("delta", delta)
    return (1 + math.sqrt(1 + n * (math.log(6) + _log_growth(growth, 2 * n) - math.log(delta)))) / n


@broadcasts
def devroye_bound(n: int, growth: Growth, delta: float) -> float:
    """Return the positive e with e^2 = (4e (1 + e) + ln(4 growth(n^2) / delta)) / 2n. It needs n > 2.

    >>> round(devroye_bound(10_000, lambda n: n**50, 0.05), 4)
    0.2152
    """
    n, delta = check.sample_size("n", n, 3), check.open_probability("delta", delta)
    logarithm = math.log(4) + _log_growth(growth, n * n) - math.log(delta)
    return (2 + math.sqrt(4 + (2 * n - 4) * logarithm)) / (2 * n - 4)


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard error, which is 0 when the mean is exact."""

    value: float
    standard_error: float = 0.0

    @classmethod
    def of(cls, draws: Floats) -> "Estimate":
        """Return the mean of independent draws."""
        return cls(float(draws.mean()), float(draws.std(ddof=1)) / math.sqrt(len(draws)))


def empirical_rademacher(
    hypothesis_class: HypothesisClass, points: PointsLike, *, trials: int | None = None, rng: Seed = None
) -> Estimate:
    """Return the mean, over random labels s, of the class's best correlation max_h mean(s * h(x)).

    It is exact over all 2^n labellings, for up to 24 points, unless `trials` asks for a simulation.

    >>> from ltcore import Thresholds
    >>> empirical_rademacher(Thresholds(), [1, 2])
    Estimate(value=0.75, standard_error=0.0)
    """
    checked_class(hypothesis_class)
    rows = _points.natural_shape(_points.exact_points("points", points, None))
    if not (n := len(rows)):
        raise check.bad("points", "at least one point", points)
    if trials is not None:
        check.within_limit("labels (trials x points)", (trials := check.count("trials", trials, 2)) * n)
        noise = check.signs(check.generator(rng).integers(2, size=(trials, n), dtype=bool))
        return Estimate.of(
            np.array([1 - 2 * empirical_risk(hypothesis_class.erm(rows, s), rows, s) for s in noise])
        )
    size = _points.power_of_two("labellings to average over (pass trials to simulate)", n, 2**24)
    # Spread the Hamming distance to the nearest dichotomy along one axis of the cube at a time.
    errors = np.full(size, n, dtype=np.int8)
    errors[(np.asarray(hypothesis_class.dichotomies(rows)) > 0) @ (1 << np.arange(n))] = 0
    for _ in range(n):
        first, second = errors.reshape(2, -1)
        errors = np.stack([np.minimum(first, second + 1), np.minimum(second, first + 1)], axis=1)
    return Estimate(1 - 2 * int(errors.sum(dtype=np.int64)) / (n * size))
