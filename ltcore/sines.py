"""The classifiers sign(sin(alpha x)): one parameter, and infinite VC dimension.

Everything is rational arithmetic on alpha / pi. A float point stands for the simpler of its binary value
and the decimal that it prints as, so both 2.0**-60 and 0.001 mean what they look like.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore import _points
from ltcore._checks import Bools, Ints
from ltcore._points import Number, Points, PointsLike
from ltcore.classes import ExactClass, first_missing
from ltcore.counting import two_to_the
from ltcore.hypotheses import classify

MAX_CROSSINGS = 300_000
"""The most zero crossings that one sweep over alpha passes."""
MAX_SINE_POINTS = 10_000
_FEW = 14
"""So few points are usually fitted early, and are otherwise swept in a fraction of a second."""


def _rational(value: Number) -> Fraction:
    if not isinstance(value, float) or value.is_integer():
        return Fraction(value)
    return min(Fraction(value), Fraction(*check.as_written(value)), key=lambda reading: reading.denominator)


def _rationals(points: Points) -> list[Fraction]:
    return [_rational(value) for value in points[:, 0].tolist()]


@dataclass(frozen=True)
class Sine:
    """Label x with the sign of sin(pi * alpha_over_pi * x), where the sign of 0 is +1.

    >>> Sine(Fraction(1, 2))([1, 2, 3, 4])
    array([ 1,  1, -1,  1])
    """

    alpha_over_pi: Number

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha_over_pi", _points.exact_number("alpha_over_pi", self.alpha_over_pi))

    def __call__(self, points: PointsLike) -> Ints:
        return classify(points, 1, self._is_positive)

    def _is_positive(self, rows: Points) -> Bools:
        rate = _rational(self.alpha_over_pi)
        positive, certain = np.zeros((2, len(rows)), dtype=bool)
        if rows.dtype != object and 1e-100 < abs(rate) < 1e100:
            with np.errstate(all="ignore"):
                turns = rows[:, 0] * float(rate)
                positive, certain = turns % 2 < 1, np.abs(turns - turns.round()) > 1e-15 * (1 + np.abs(turns))
        positive[~certain] = [rate * x % 2 <= 1 for x in _rationals(rows[~certain])]
        return np.asarray(positive)


def sine_points(n: int, base: int = 2) -> list[Fraction]:
    """Return the points base^-1, ..., base^-n, which sines shatter.

    >>> sine_points(3)
    [Fraction(1, 2), Fraction(1, 4), Fraction(1, 8)]
    """
    n, base = check.count("n", n, 0), check.count("base", base, 2)
    check.within_limit("points (n)", n, MAX_SINE_POINTS)
    return [Fraction(1, base**i) for i in range(1, n + 1)]


def sine_witness(labels: ArrayLike, base: int = 2) -> Sine:
    """Return the sine that gives `sine_points` these labels.

    Its alpha / pi is 1 plus the sum of base^i over the labels y_i = -1. The base must be even.

    >>> sine_witness([1, -1, 1])
    Sine(alpha_over_pi=5)
    >>> labels = [1, -1, -1] * 40
    >>> sine_witness(labels)(sine_points(120)).tolist() == labels
    True
    """
    wanted, base = check.labels("labels", labels), check.count("base", base, 2)
    if base % 2:
        raise check.bad("base", "even", base)
    check.within_limit("labels", len(wanted), MAX_SINE_POINTS)
    return Sine(1 + sum(base**i for i, label in enumerate(wanted.tolist(), 1) if label < 0))


def _spread_out(values: Sequence[Fraction]) -> bool:
    """Return whether each half wave of one point holds two whole half waves of the next larger point.

    Such points are shattered.
    """
    sizes = sorted(map(abs, values))
    return all(sizes) and all(b == 2 * a or b >= 3 * a for a, b in itertools.pairwise(sizes))


def _slowest_first(values: Sequence[Fraction], weights: Sequence[int]) -> list[tuple[Fraction, int]]:
    return sorted(zip(values, weights, strict=True), key=lambda pair: abs(pair[0]))


def _nested_fit(values: Sequence[Fraction], weights: Sequence[int]) -> Sine:
    """Fit spread-out points by choosing, from the slowest, a half wave inside the one before."""
    low = width = Fraction(0)
    for x, weight in _slowest_first(values, weights):
        width = 1 / abs(x)
        wave = math.ceil(low / width)
        low = width * (wave + ((wave % 2 == 0) != (weight * x > 0)))
    return Sine(low + width / 2)


def _too_many_crossings() -> check.LimitError:
    return check.LimitError(
        f"too many zero crossings for these points: the limit is {MAX_CROSSINGS:,}. "
        "Use small integers, simple fractions or sine_points"
    )


def _crossings(values: Sequence[Fraction]) -> int:
    """Return how many zero crossings one period holds, short of those at its very end."""
    whole, _ = _points.as_integers(values)
    return 2 * sum(map(abs, whole)) // (math.gcd(*whole) or 1) - sum(map(bool, whole))


def _fits_early(values: Sequence[Fraction], weights: Sequence[int]) -> bool:
    """Return whether a sine with no avoidable error comes within about MAX_CROSSINGS zero crossings.

    This jumps over each wrong half wave, so it is quick where sweeping every crossing is not. Its place is
    alpha / pi = top / bottom, or just past that.
    """
    wanted = [(*x.as_integer_ratio(), w > 0) for x, w in _slowest_first(values, weights) if x and w]
    end = (MAX_CROSSINGS + len(values)) / sum(map(abs, values)) + 1 / max(map(abs, values))
    (end_top, end_bottom), top, bottom, past = end.as_integer_ratio(), 0, 1, True
    while top * end_bottom <= end_top * bottom:
        for numerator, denominator, positive in wanted:
            wave, into = divmod(top * abs(numerator), bottom * denominator)
            at_zero = not (into or past)
            if at_zero and not positive:
                past = True
                break
            if not at_zero and ((wave % 2 == 0) == (numerator > 0)) != positive:
                top, bottom, past = (wave + 1) * denominator, abs(numerator), not positive
                break
        else:
            return True
    return False


def _sweep(values: Sequence[Fraction]) -> Iterator[tuple[int, int, int]]:
    """Yield the labellings as alpha runs through one period: a bitmask, and alpha / pi as top and bottom."""
    unit = math.lcm(*(x.numerator for x in values if x))
    # Each point's sine crosses zero at the multiples of its step, measured in 1 / unit.
    steps = {1 << i: unit * x.denominator // abs(x.numerator) for i, x in enumerate(values) if x}
    period = 2 * math.lcm(*steps.values())
    mask = sum(1 << i for i, x in enumerate(values) if x >= 0)
    crossings = sorted((step, bit) for bit, step in steps.items())
    now = passed = 0
    if not steps:
        yield mask, 0, 1
    while steps and now < period:
        if passed > MAX_CROSSINGS:
            raise _too_many_crossings()
        following, at_zero = crossings[0][0], 0
        yield mask, now + following, 2 * unit
        while crossings[0][0] == following:
            bit = crossings[0][1]
            heapq.heapreplace(crossings, (following + steps[bit], bit))
            at_zero, passed = at_zero | bit, passed + 1
        yield mask | at_zero, following, unit
        mask, now = mask ^ at_zero, following


@dataclass(frozen=True)
class Sines(ExactClass):
    """All classifiers sign(sin(alpha x)) for real alpha. Some sets of every size are shattered, not all.

    >>> Sines().shatters([2, 3, 4, 5]), len(Sines().dichotomies([1, 2, 3, 4]))
    (True, 14)
    """

    @property
    def vc_dimension(self) -> float:
        return math.inf

    def growth(self, n: int) -> int:
        """Return 2^n."""
        return two_to_the(check.count("n", n, 0))

    def _most(self, points: Points) -> int:
        check.within_limit("points", len(points), MAX_SINE_POINTS)
        if _spread_out(values := _rationals(points)):
            return 1 << len(points)
        return min(1 << len(points), 2 * (_crossings(values) + sum(map(bool, values))) + 1)

    def _table(self, points: Points) -> Bools:
        if _spread_out(values := _rationals(points)):
            return _points.full_table(len(points))
        masks, most = set(), 1 << sum(map(bool, values))
        # A sweep that cannot finish its period must meet every labelling, at two for each crossing.
        if most > 2 * (MAX_CROSSINGS + 1) and _crossings(values) > MAX_CROSSINGS:
            raise _too_many_crossings()
        for mask, _, _ in _sweep(values):
            masks.add(mask)
            if len(masks) == most:
                break
        return _points.mask_table(masks, len(points))

    def _refute(self, points: Points) -> Ints | None:
        values = _rationals(points)
        if _spread_out(values):
            return None
        if len(set(map(abs, values)) - {0}) < len(values):
            # The sines of x and -x are never both negative.
            return np.full(len(values), -1)
        check.within_limit("possible labels (labellings x points)", self._most(points) * len(points))
        return first_missing(self._table(points))

    def erm(self, x: PointsLike, y: ArrayLike) -> Sine:
        """Return a sine with the fewest errors.

        >>> Sines().erm([1, 2, 3], [-1, 1, -1])([1, 2, 3])
        array([-1,  1, -1])
        """
        points, merged = _points.merged(*_points.examples(x, y, 1))
        check.within_limit("distinct points", len(points), MAX_SINE_POINTS)
        values, weights = _rationals(points), merged.tolist()
        if _spread_out(values):
            return _nested_fit(values, weights)
        if len(values) > _FEW and _crossings(values) > MAX_CROSSINGS and not _fits_early(values, weights):
            raise _too_many_crossings()
        # Each binary digit of the weights becomes a bitmask, so that a labelling is scored by counting bits.
        wanted = sum(1 << i for i, weight in enumerate(weights) if weight > 0)
        digits = [
            sum(1 << i for i, weight in enumerate(weights) if values[i] and abs(weight) >> digit & 1)
            for digit in range(max(map(abs, weights)).bit_length())
        ]
        fewest, best = math.inf, Fraction(0)
        for mask, top, bottom in _sweep(values):
            errors = sum([((mask ^ wanted) & bits).bit_count() << digit for digit, bits in enumerate(digits)])
            if errors < fewest:
                fewest, best = errors, Fraction(top, bottom)
                if not errors:
                    break
        return Sine(best)
