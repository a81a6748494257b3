"""The bias-complexity trade-off: excess risk = approximation error + estimation error.

h_S is what ERM learns from a sample, and h* is the best member of the class. Approximation error is
risk(h*) minus the Bayes risk. Estimation error is risk(h_S) minus risk(h*).
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Floats, Ints, Seed
from ltcore._erm_walk import check_walk, winner_distribution
from ltcore._points import PointsLike
from ltcore.classes import ExactClass, FiniteClass, HypothesisClass, checked_class
from ltcore.concentration import error_bar
from ltcore.curved import CurvedProblem
from ltcore.halfspaces import HalfSpaces
from ltcore.hypotheses import Hypothesis, IntervalUnion, Threshold, empirical_risk
from ltcore.line import Intervals, ThresholdGrid, Thresholds, heaviest_runs
from ltcore.mixture import Mixture
from ltcore.rectangles import Rectangles
from ltcore.vc_bounds import Estimate, vc_penalty

Learner: TypeAlias = Callable[[Any, Any], Hypothesis]
Ties: TypeAlias = Literal["smallest", "largest"]

_BATCH = 200_000


class Problem(Protocol):
    """A distribution of examples whose risks are known, such as a `Mixture` or a `CurvedProblem`."""

    def sample(self, m: int, rng: Seed = None) -> tuple[Floats, Ints]: ...
    def risk(self, hypothesis: Hypothesis) -> float: ...
    def bayes_risk(self) -> float: ...


def true_risks(problem: Problem, hypotheses: Iterable[Hypothesis]) -> Floats:
    if isinstance(problem, Mixture):
        return problem.risks(hypotheses)
    return np.array([problem.risk(hypothesis) for hypothesis in hypotheses])


def fresh_samples(problem: Problem, m: int, trials: int, rng: Seed) -> Iterator[tuple[Floats, Ints]]:
    """Yield `trials` iid samples of size m. They are drawn in batches, because each draw has a fixed cost."""
    check.simulation(m, trials)
    generator, batch = check.generator(rng), max(_BATCH // m, 1)
    for start in range(0, trials, batch):
        x, y = problem.sample(m * min(batch, trials - start), generator)
        yield from zip(x.reshape(-1, m, *x.shape[1:]), y.reshape(-1, m), strict=True)


def learned_risks(problem: Problem, learner: Learner, m: int, trials: int, rng: Seed) -> Floats:
    return true_risks(problem, (learner(x, y) for x, y in fresh_samples(problem, m, trials, rng)))


def best_in_class(problem: Problem, hypothesis_class: HypothesisClass) -> Hypothesis:
    """Return h*, the member of the class with the least true risk.

    It is known for any `FiniteClass`, for the other classes on the line (except sines) with a `Mixture`,
    and for half-planes with a `CurvedProblem`.

    >>> from ltcore import beta_mixture
    >>> best_in_class(beta_mixture(), ThresholdGrid(8))
    Threshold(threshold=0.625, sign=1)
    """
    if not hasattr(problem, "bayes_risk"):
        raise check.bad("problem", "a Mixture or another problem with known risks", problem)
    match problem, hypothesis_class:
        case _, FiniteClass(hypotheses=hypotheses):
            return hypotheses[int(true_risks(problem, hypotheses).argmin())]
        case Mixture() as mixture, ThresholdGrid(thresholds=thresholds):
            return Threshold(thresholds[mixture.threshold_risk(thresholds).argmin()])
        case Mixture() as mixture, Thresholds(two_sided=two_sided):
            # Risk is monotone between Bayes boundaries, so the best cut is at one of them.
            cuts = [*mixture.boundaries, -math.inf, math.inf]
            rays = [Threshold(cut, sign) for sign in ((1, -1) if two_sided else (1,)) for cut in cuts]
            return best_in_class(mixture, FiniteClass(rays))
        case Mixture() as mixture, Intervals(k=k):
            ends = np.array([-math.inf, *mixture.boundaries, math.inf])
            runs = heaviest_runs(np.subtract(*mixture.masses(ends[:-1], ends[1:])), k)
            return IntervalUnion(tuple((ends[first], ends[last + 1]) for first, last in runs))
        case Mixture(), HalfSpaces(dim=1, intercept=True):
            return best_in_class(problem, Thresholds(two_sided=True))
        case Mixture(), Rectangles(dim=1):
            return best_in_class(problem, Intervals(1))
        case CurvedProblem() as curved, HalfSpaces(dim=2, intercept=True):
            return curved.best_half_plane()
    rule = f"one whose best member on a {type(problem).__name__} is known (see best_in_class)"
    raise check.bad("hypothesis_class", rule, hypothesis_class)


def approximation_error(problem: Problem, hypothesis_class: HypothesisClass) -> float:
    """Return risk(h*) minus the Bayes risk. No sample is involved, so more data cannot lower it.

    >>> from ltcore import beta_mixture
    >>> round(approximation_error(beta_mixture(), ThresholdGrid(2)), 5)
    0.02263
    """
    best = best_in_class(problem, hypothesis_class)
    return max(problem.risk(best) - problem.bayes_risk(), 0.0)


@dataclass(frozen=True)
class ErrorDecomposition:
    """h_S and h*, and the three parts that sum to the true risk of h_S."""

    learned: Hypothesis
    best: Hypothesis
    training_error: float
    bayes_risk: float
    approximation: float
    estimation: float

    @property
    def excess(self) -> float:
        """How far the risk of h_S is above the Bayes risk."""
        return self.approximation + self.estimation


def error_decomposition(
    problem: Problem, hypothesis_class: HypothesisClass, x: PointsLike, y: ArrayLike
) -> ErrorDecomposition:
    """Run ERM on one sample, and split the true risk of the result.

    >>> from ltcore import beta_mixture
    >>> parts = error_decomposition(beta_mixture(), ThresholdGrid(4), [0.6, 0.9], [-1, 1])
    >>> parts.learned.threshold, parts.best.threshold, round(parts.estimation, 5)
    (0.75, 0.5, 0.00928)
    """
    best, learned = best_in_class(problem, hypothesis_class), hypothesis_class.erm(x, y)
    best_risk, learned_risk = true_risks(problem, [best, learned]).tolist()
    bayes = problem.bayes_risk()
    approximation, estimation = max(best_risk - bayes, 0.0), max(learned_risk - best_risk, 0.0)
    return ErrorDecomposition(learned, best, empirical_risk(learned, x, y), bayes, approximation, estimation)


def erm_distribution(
    problem: Mixture, grid: ThresholdGrid, m: int, *, stratified: bool = False, ties: Ties = "smallest"
) -> Floats:
    """Return the chance that ERM on m examples picks each threshold of the grid, with no sampling.

    >>> from ltcore import beta_mixture
    >>> erm_distribution(beta_mixture(), ThresholdGrid(3), 4).round(4)
    array([0.5485, 0.414 , 0.0375])
    """
    if not isinstance(problem, Mixture):
        raise check.bad("problem", "a Mixture", problem)
    if not isinstance(grid, ThresholdGrid):
        raise check.bad("grid", "a ThresholdGrid", grid)
    m = check.sample_size("m", m)
    check.one_of("ties", ties, ("smallest", "largest"))
    check_walk(grid.n, m, stratified)
    ends = np.concatenate([[-math.inf], grid.thresholds, [math.inf]])
    masses = problem.masses(ends[:-1], ends[1:])
    if not stratified:
        return winner_distribution(m * masses[0], m * masses[1], (m,), ties == "smallest")
    sizes = problem.stratum_sizes(m)
    positives, negatives = (size * mass / (mass.sum() or 1) for size, mass in zip(sizes, masses, strict=True))
    return winner_distribution(positives, negatives, sizes, ties == "smallest")


@dataclass(frozen=True)
class ExpectedError:
    """The mean estimation error, its standard deviation over samples, and the approximation error."""

    estimation: float
    sd: float
    approximation: float

    @property
    def excess(self) -> float:
        """How far the mean risk of h_S is above the Bayes risk."""
        return self.approximation + self.estimation


def expected_estimation_error(
    problem: Mixture, grid: ThresholdGrid, m: int, *, stratified: bool = False, ties: Ties = "smallest"
) -> ExpectedError:
    """Return the exact mean and spread, over samples of size m, of ERM's estimation error on a grid.

    >>> from ltcore import beta_mixture
    >>> error = expected_estimation_error(beta_mixture(), ThresholdGrid(100), 200)
    >>> round(error.estimation, 5), round(error.sd, 5)
    (0.0056, 0.00751)
    """
    chances = erm_distribution(problem, grid, m, stratified=stratified, ties=ties)
    risks = problem.threshold_risk(grid.thresholds)
    errors = risks - risks.min()
    mean = float(chances @ errors)
    approximation = max(float(risks.min()) - problem.bayes_risk(), 0.0)
    return ExpectedError(mean, math.sqrt(chances @ (errors - mean) ** 2), approximation)


def _class_list(classes: Iterable[HypothesisClass]) -> list[HypothesisClass]:
    listed = (
        [checked_class(one, "each of classes") for one in classes] if isinstance(classes, Iterable) else []
    )
    if not listed:
        raise check.bad("classes", "a list of at least one hypothesis class", classes)
    return listed


def check_estimation(problem: Problem, hypothesis_class: HypothesisClass, m: int, trials: int) -> None:
    """Refuse now what `mean_estimation_error` would refuse for its size."""
    if isinstance(problem, Mixture) and isinstance(hypothesis_class, ThresholdGrid):
        check_walk(hypothesis_class.n, check.sample_size("m", m))
    else:
        check.simulation(m, trials)


def mean_estimation_error(
    problem: Problem, hypothesis_class: HypothesisClass, m: int, trials: int, rng: Seed
) -> Estimate:
    if isinstance(problem, Mixture) and isinstance(hypothesis_class, ThresholdGrid):
        return Estimate(expected_estimation_error(problem, hypothesis_class, m).estimation)
    best = best_in_class(problem, hypothesis_class)
    return Estimate.of(learned_risks(problem, hypothesis_class.erm, m, trials, rng) - problem.risk(best))


@dataclass(frozen=True, eq=False)
class TradeoffCurve:
    """For each class: approximation error, mean estimation error, and the standard error of that mean."""

    approximation: Floats
    estimation: Floats
    standard_error: Floats

    @property
    def excess(self) -> Floats:
        return self.approximation + self.estimation


def tradeoff_curve(
    problem: Problem, classes: Iterable[HypothesisClass], m: int, *, trials: int = 200, rng: Seed = None
) -> TradeoffCurve:
    """Return both errors of ERM on m iid examples, for each class.

    Threshold grids are exact. Other classes are simulated, all on the same `trials` samples.

    >>> from ltcore import striped_mixture
    >>> curve = tradeoff_curve(striped_mixture(4), [Intervals(k) for k in (1, 4, 16)], 200, trials=20, rng=0)
    >>> int(curve.excess.argmin())
    1
    """
    listed, m, trials = _class_list(classes), check.count("m", m), check.count("trials", trials, 2)
    seed = int(check.generator(rng).integers(2**63))
    for one in listed:
        check_estimation(problem, one, m, trials)
    approximation = np.array([approximation_error(problem, one) for one in listed])
    # ERM's limits depend on the sample, so later classes try the first one before any is simulated.
    later = [one for one in listed[1:] if isinstance(one, ExactClass) and not isinstance(one, ThresholdGrid)]
    for x, y in itertools.islice(fresh_samples(problem, m, trials, seed), bool(later)):
        for one in later:
            one.erm(x, y)
    means = [mean_estimation_error(problem, one, m, trials, seed) for one in listed]
    return TradeoffCurve(approximation, *np.array([(mean.value, mean.standard_error) for mean in means]).T)


@dataclass(frozen=True, eq=False)
class StructuralRisk:
    """The chosen class's position and ERM, and every class's training error and penalty."""

    index: int
    hypothesis: Hypothesis
    training_errors: Floats
    penalties: Floats

    @property
    def bounds(self) -> Floats:
        return self.training_errors + self.penalties


def structural_risk_minimization(
    classes: Iterable[HypothesisClass],
    x: PointsLike,
    y: ArrayLike,
    delta: float = 0.05,
    *,
    penalty: Callable[[Any, int, float], float] | None = None,
) -> StructuralRisk:
    """Choose the class whose ERM has the least training error plus penalty.

    Each class gets an equal share of delta, so that all the bounds hold at once. The penalty is
    `error_bar` for a finite class and `vc_penalty` otherwise, or `penalty(class, m, share of delta)`.

    >>> from ltcore import striped_mixture
    >>> x, y = striped_mixture(2, noise=0.1).sample(20_000, rng=0)
    >>> structural_risk_minimization([Intervals(k) for k in (1, 2, 3, 4)], x, y).index
    1
    """
    listed = _class_list(classes)
    share = check.open_probability("delta", delta) / len(listed)
    # The richest class usually comes last, and is the one that may be refused.
    learned = [one.erm(x, y) for one in reversed(listed)][::-1]
    errors = np.array([empirical_risk(hypothesis, x, y) for hypothesis in learned])
    penalties = np.array([(penalty or _default_penalty)(one, len(x), share) for one in listed], dtype=float)
    if np.isnan(penalties).any():
        raise check.bad("the output of penalty", "a number", math.nan)
    index = int((errors + penalties).argmin())
    return StructuralRisk(index, learned[index], errors, penalties)


def _default_penalty(hypothesis_class: HypothesisClass, m: int, delta: float) -> float:
    if isinstance(hypothesis_class, Sized):
        return error_bar(m, delta, len(hypothesis_class))
    d = hypothesis_class.vc_dimension
    return vc_penalty(m, int(d), delta) if d < math.inf else math.inf
