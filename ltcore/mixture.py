"""Classification problems on the line, whose true risks can be computed."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Bools, Floats, Ints, Seed
from ltcore._crossings import label_changes, nearest_approaches
from ltcore.hypotheses import Box, HalfSpace, Hypothesis, IntervalUnion, Threshold, predictions

_TAIL_LEVELS = np.concatenate([10.0 ** np.arange(-15, -2), np.arange(1, 65) / 128])
_STEPS_BETWEEN_QUANTILES = 32
_TIE = 1e-13


@dataclass(frozen=True, eq=False)
class Mixture:
    """Draw y = +1 with probability `prior`, then x from the distribution of that class.

    `positive` and `negative` are frozen continuous `scipy.stats` distributions.

    >>> from scipy import stats
    >>> problem = Mixture(stats.beta(5, 1), stats.beta(1, 2))
    >>> problem.boundaries.round(4), round(problem.bayes_risk(), 5)
    (array([0.6231]), 0.11799)
    >>> round(problem.risk(Threshold(0.5)), 6)
    0.140625
    """

    positive: Any
    negative: Any
    prior: float = 0.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "prior", check.probability("prior", self.prior))
        for name, distribution in (("positive", self.positive), ("negative", self.negative)):
            usable = all(hasattr(distribution, method) for method in ("logpdf", "ppf", "rvs", "support"))
            open_parameters = getattr(distribution, "numargs", 0)
            if not usable or open_parameters:
                raise check.bad(
                    name, "a frozen continuous distribution, such as stats.beta(5, 1)", distribution
                )
            support = np.array(distribution.support())
            if support.shape != (2,) or np.isnan(support).any():
                given = getattr(distribution, "args", ()), getattr(distribution, "kwds", {})
                raise check.bad(name, "one distribution with valid parameters", given)

    def _log_odds(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            prior_odds = np.log(self.prior) - np.log(1 - self.prior)
            return np.asarray(self.positive.logpdf(x) - self.negative.logpdf(x) + prior_odds)

    def density(self, x: ArrayLike) -> Floats:
        """Return the density of x, over both classes."""
        x = check.floats("x", x)
        density: Floats = self.prior * self.positive.pdf(x) + (1 - self.prior) * self.negative.pdf(x)
        return density

    def posterior(self, x: ArrayLike) -> Floats:
        """Return P(y = +1 | x) by Bayes' rule. It is NaN where x has no density."""
        posterior: Floats = scipy.special.expit(self._log_odds(check.floats("x", x)))
        return posterior

    @cached_property
    def _grid(self) -> Floats:
        """Points that leave at most 1/128 of either class between any 32 of them."""
        with np.errstate(all="ignore"):
            marks = [
                values
                for one in (self.positive, self.negative)
                for values in (one.support(), one.ppf(_TAIL_LEVELS), one.isf(_TAIL_LEVELS))
            ]
        quantiles = np.unique(np.concatenate(marks))
        quantiles = quantiles[np.abs(quantiles) < 1e300]
        steps = np.arange((len(quantiles) - 1) * _STEPS_BETWEEN_QUANTILES + 1) / _STEPS_BETWEEN_QUANTILES
        return np.unique(np.interp(steps, np.arange(len(quantiles)), quantiles))

    @cached_property
    def _bayes(self) -> IntervalUnion:
        grid = self._grid
        reach = (grid[-1] - grid[0]) * 2.0 ** np.arange(-6, 12)
        far = np.concatenate([grid[0] - reach, grid[-1] + reach])
        with np.errstate(all="ignore"):
            dips = nearest_approaches(self._log_odds, grid, self._log_odds(grid))
        grid = np.unique(np.concatenate([grid, dips, far[np.isfinite(self._log_odds(far))]]))
        odds = self._log_odds(grid)
        # The ends of the support have no mass, and a density may jump or vanish at just those points.
        ends = [*self.positive.support(), *self.negative.support()]
        usable = ~np.isnan(odds) & ~np.isin(grid, ends)
        # Rounding is no crossing: neither between equal densities, nor in heavy tails that approach a tie.
        clear = np.flatnonzero(np.abs(odds) > _TIE)
        if len(clear):
            usable[: clear[0]] &= min(ends) > -math.inf
            usable[clear[-1] + 1 :] &= max(ends) < math.inf
        labels = odds[usable] >= -_TIE
        return _union(label_changes(lambda x: self._log_odds(x) >= 0, grid[usable], labels), labels)

    def bayes_predictor(self) -> IntervalUnion:
        """Return the rule that gives +1 where the posterior is at least 1/2. No rule has lower risk."""
        return self._bayes

    @property
    def boundaries(self) -> Floats:
        """The points at which the Bayes predictor changes label."""
        ends = np.array(self._bayes.intervals, dtype=float).ravel()
        return ends.compress(np.isfinite(ends))

    @cached_property
    def _bayes_risk(self) -> float:
        return self.risk(self._bayes)

    def bayes_risk(self) -> float:
        """Return the least risk of any classifier."""
        return self._bayes_risk

    def masses(self, low: ArrayLike, high: ArrayLike) -> tuple[Floats, Floats]:
        """Return P(low < x <= high and y = +1), and the same for y = -1. The ends may be infinite."""
        ends = np.array(np.broadcast_arrays(low, high), dtype=float)
        if not (ends[0] <= ends[1]).all():
            raise check.bad("low", f"at most high ({check.show(high)})", low)
        return self.prior * _mass(self.positive, ends), (1 - self.prior) * _mass(self.negative, ends)

    def threshold_risk(self, threshold: ArrayLike) -> Floats:
        """Return the risk of giving +1 when x > threshold, for one threshold or an array of them."""
        t = check.floats("threshold", threshold)
        risk: Floats = self.prior * self.positive.cdf(t) + (1 - self.prior) * self.negative.sf(t)
        return risk

    def _ends(self, hypothesis: Hypothesis) -> list[Any]:
        """Return the ends of the stretches labelled -1, +1, -1, ..., -1."""
        if isinstance(hypothesis, Box) and len(hypothesis.lower) == 1:
            (low,), (high,) = hypothesis.lower, hypothesis.upper
            hypothesis = IntervalUnion(((low, high),) if low <= high else ())
        elif isinstance(hypothesis, HalfSpace) and len(hypothesis.weights) == 1 and hypothesis.weights[0]:
            (slope,) = hypothesis.weights
            hypothesis = Threshold(-hypothesis.bias / slope, 1 if slope > 0 else -1)
        if not isinstance(hypothesis, Threshold | IntervalUnion):

            def is_positive(x: Floats) -> Bools:
                return predictions(hypothesis, x) > 0

            labels = is_positive(self._grid)
            hypothesis = _union(label_changes(is_positive, self._grid, labels), labels)
        return [-math.inf, *(end for pair in hypothesis.intervals for end in pair), math.inf]

    def _errors(self, hypotheses: Iterable[Hypothesis]) -> tuple[Floats, Floats]:
        ends = [self._ends(hypothesis) for hypothesis in hypotheses]
        low, high = [end for row in ends for end in row[:-1]], [end for row in ends for end in row[1:]]
        positive, negative = self.masses(low, high)
        owner = np.array([i for i, row in enumerate(ends) for _ in row[1:]], dtype=np.int64)
        inside = np.array([i % 2 for row in ends for i in range(len(row) - 1)])
        missed, false_alarms = (
            np.bincount(owner, positive * (1 - inside)),
            np.bincount(owner, negative * inside),
        )
        return missed.astype(float), false_alarms.astype(float)

    def error_parts(self, hypothesis: Hypothesis) -> tuple[float, float]:
        """Return the two parts of the risk: P(missed positive) and P(false alarm)."""
        missed, false_alarms = self._errors([hypothesis])
        return float(missed[0]), float(false_alarms[0])

    def risk(self, hypothesis: Hypothesis) -> float:
        """Return P(h(x) != y), from the distribution functions.

        For ltcore's thresholds, intervals, boxes and half-spaces it is exact. Any other function is
        scanned at about 10,000 points and each change of label is located, so a stretch that falls
        between two of those points is missed.
        """
        return sum(self.error_parts(hypothesis))

    def risks(self, hypotheses: Iterable[Hypothesis]) -> Floats:
        """Return the risk of each hypothesis, much faster than one call for each."""
        missed, false_alarms = self._errors(hypotheses)
        return missed + false_alarms

    def stratum_sizes(self, m: int) -> tuple[int, int]:
        """Return the numbers of positive and negative examples in a stratified sample of size m."""
        positives = round(self.prior * (m := check.sample_size("m", m, 0)))
        return positives, m - positives

    def sample(self, m: int, rng: Seed = None, *, stratified: bool = False) -> tuple[Floats, Ints]:
        """Return x and y for m iid examples, or with `stratified` for exactly round(prior * m) positives.

        >>> x, y = beta_mixture().sample(200, rng=0, stratified=True)
        >>> x.shape, int(y.sum())
        ((200,), 0)
        """
        m, generator = check.count("m", m, 0), check.generator(rng)
        check.within_limit("examples (m)", m)
        if stratified:
            is_positive = generator.permutation(m) < self.stratum_sizes(m)[0]
        else:
            is_positive = generator.random(m) < self.prior
        x = np.empty(m)
        for distribution, chosen in ((self.positive, is_positive), (self.negative, ~is_positive)):
            places = np.flatnonzero(chosen)
            x[places] = distribution.rvs(size=len(places), random_state=generator)
        return x, check.signs(is_positive)


def _mass(distribution: Any, ends: Floats) -> Floats:
    below = distribution.cdf(ends)
    mass = below[1] - below[0]
    # A tiny mass in the upper tail keeps its digits only if it is measured from above.
    if (upper := (mass < 1e-3) & (below[0] > 0.5) & (ends[0] < ends[1])).any():
        above = distribution.sf(ends)
        mass = np.where(upper, above[0] - above[1], mass)
    return np.asarray(mass.clip(0))


def _union(changes: Floats, labels: Bools) -> IntervalUnion:
    ends = [-math.inf] * int(labels[0]) + changes.tolist() + [math.inf] * int(labels[-1])
    return IntervalUnion(tuple(zip(ends[::2], ends[1::2], strict=True)))


def beta_mixture(prior: float = 0.5) -> Mixture:
    """Return the course's running example: Beta(5, 1) for class +1 and Beta(1, 2) for class -1."""
    return Mixture(scipy.stats.beta(5, 1), scipy.stats.beta(1, 2), prior)


def striped_mixture(stripes: int = 4, noise: float = 0.2) -> Mixture:
    """Return a problem on which the error of `Intervals(k)` is U-shaped in k.

    x is uniform on [0, 1], which is cut into equal parts labelled -1, +1, ..., -1, with `stripes`
    of them positive. Each label is then flipped with probability `noise`.

    >>> problem = striped_mixture(2, noise=0.1)
    >>> problem.boundaries.round(3), round(problem.bayes_risk(), 3)
    (array([0.2, 0.4, 0.6, 0.8]), 0.1)
    """
    stripes, noise = check.count("stripes", stripes), check.probability("noise", noise)
    check.within_limit("stripes", stripes, 1000)
    posterior = np.where(np.arange(2 * stripes + 1) % 2, 1 - noise, noise)
    edges = np.linspace(0, 1, len(posterior) + 1)
    positive, negative = (
        scipy.stats.rv_histogram((p, edges), density=False) for p in (posterior, 1 - posterior)
    )
    return Mixture(positive, negative, float(posterior.mean()))
