"""Fit any regression learner to many fresh samples, and trace its learning curve."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Floats, Ints, Seed
from ltcore._moments import LargeSamples, is_large
from ltcore.regression import (
    PolynomialRegression,
    Predictor,
    RegressionProblem,
    checked_problem,
    outputs,
    quadrature,
)
from ltcore.vc_bounds import Estimate

_BATCH_CELLS = 30_000


def _trained(learner: Any, x: Floats, y: Floats) -> Predictor:
    if hasattr(learner, "fit") and hasattr(learner, "predict") and not isinstance(learner, type):
        # A fresh copy, so that nothing carries over between samples and the caller's object is untouched.
        model = (
            learner.__sklearn_clone__() if hasattr(learner, "__sklearn_clone__") else copy.deepcopy(learner)
        )
        model.fit(x[:, None], y)
        return lambda points: model.predict(points[:, None])
    if not callable(learner) or isinstance(learner, type):
        raise check.bad("learner", "a function from x and y to a predictor, or an estimator object", learner)
    predictor: Predictor = learner(x.copy(), y.copy())
    return predictor


def predict(learner: Any, x: Floats, y: Floats, at: Floats) -> Floats:
    return outputs("the learner's predictor", _trained(learner, x, y), at.copy())


def check_experiment(learner: Any, m: int, trials: int) -> None:
    """Refuse samples that are too many, or too large or too small for the learner, before any is drawn."""
    check.simulation(m, trials)
    if isinstance(learner, PolynomialRegression):
        learner.check_size(m)
        learner.check_distinct(m)


def datasets(
    problem: RegressionProblem, m: int, trials: int, design: Floats | None, rng: Seed
) -> Iterator[tuple[Floats, Floats]]:
    """Yield x and y with a row for each sample, a batch at a time. A fixed design is one shared row."""
    generator, batch = check.generator(rng), max(_BATCH_CELLS // m, 1)
    for start in range(0, trials, batch):
        shape = (min(batch, trials - start), m)
        x = generator.uniform(*problem.domain, shape) if design is None else design[None]
        yield x, problem.observe(np.broadcast_to(x, shape), generator)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """For each sample size, the mean squared error on the training set and on new examples."""

    sizes: Ints
    training: Floats
    training_se: Floats
    test: Floats
    test_se: Floats


def learning_curve(
    learner: Any, problem: RegressionProblem, sizes: ArrayLike, *, trials: int = 200, rng: Seed = None
) -> LearningCurve:
    """Return mean training and test error against sample size, from `trials` fresh samples of each size.

    >>> from ltcore import polynomial_problem
    >>> curve = learning_curve(PolynomialRegression(3), polynomial_problem(), [20, 200], rng=0)
    >>> curve.training.round(2), bool(curve.test[0] > curve.test[1] > 0.1)
    (array([0.08, 0.1 ]), True)
    """
    points, averaging = quadrature(checked_problem(problem).domain)
    counts = [check.count("sizes", size) for size in check.filled("sizes", sizes, 1)]
    trials, generator = check.count("trials", trials, 2), check.generator(rng)
    truth, rows = outputs("target", problem.target, points), []
    for m in counts:
        check_experiment(learner, m, trials)
    basis = learner.basis(points, problem.domain) if isinstance(learner, PolynomialRegression) else None

    def batches(m: int) -> Iterator[tuple[Floats, Floats]]:
        """Yield each fit's predictions at the points, and its training error."""
        # Without enough noise, a training error would be lost in the rounding of the sums.
        if is_large(learner, m) and problem.noise_var > 1e-6 * (averaging @ truth**2):
            for fits, errors in LargeSamples(learner, problem, m, with_errors=True).fits(trials, generator):
                yield fits @ np.asarray(basis), errors
            return
        for x, y in datasets(problem, m, trials, None, generator):
            if basis is not None:
                fits = learner.fit_each(x, y, problem.domain)
                seen, new = (fits[:, None] @ learner.basis(x, problem.domain))[:, 0], fits @ basis
            else:
                both = [predict(learner, a, b, np.append(a, points)) for a, b in zip(x, y, strict=True)]
                seen, new = np.split(np.array(both), [m], axis=1)
            yield new, ((seen - y) ** 2).mean(axis=1)

    for m in counts:
        training, test = [], []
        for new, errors in batches(m):
            training.append(errors)
            test.append((new - truth) ** 2 @ averaging + problem.noise_var)
        means = [Estimate.of(np.concatenate(errors)) for errors in (training, test)]
        rows.append([number for mean in means for number in (mean.value, mean.standard_error)])
    return LearningCurve(np.array(counts), *np.array(rows).T)
