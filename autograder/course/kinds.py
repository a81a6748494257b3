"""The kinds of check that an author chooses from, and how each turns a reference into an expectation."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.runtime.chance import surprise
from autograder.runtime.plots import Plot
from autograder.runtime.values import AnyOrder, Values

__all__ = ["AnyOrder", "Draws", "Estimate", "Kind", "Plot", "Satisfies", "Values", "mean_of_trials"]

_CUT_LEVELS = np.concatenate([[0.001, 0.003, 0.01], np.linspace(0.025, 0.975, 39), [0.99, 0.997, 0.999]])


@dataclass(frozen=True)
class Satisfies:
    """Any result that `verify(result, expected, **inputs)` accepts. It rejects with a failed `assert`.

    `public` is the verifier for public cases. Students can read it, so it must give no answer away.
    """

    verify: Callable[..., None]
    public: Callable[..., None]


@dataclass(frozen=True)
class Draws:
    """Independent draws. The reference returns their law: `(values, probabilities)` or a continuous CDF."""

    repeats: int = 2
    """How often to call the function for each case. All the numbers that it returns are pooled."""

    def expectation(self, law: Any, pilot: np.ndarray, failure: float) -> dict[str, Any]:
        """`pilot` holds the model answer's draws under a seed that no student gets."""
        if callable(law):
            support, cuts = None, np.unique(np.quantile(pilot, _CUT_LEVELS))
            probabilities = np.array([law(cut) for cut in cuts], dtype=float)
            summary = f"mean near {pilot.mean():.2g} and standard deviation near {pilot.std():.2g}"
        else:
            values, weights = (np.asarray(part, dtype=float) for part in law)
            if not math.isclose(weights.sum(), 1):
                raise ValueError(f"the law's probabilities sum to {weights.sum()}, not 1")
            support, position = np.unique(values, return_inverse=True)
            below = np.cumsum(np.bincount(position, weights))
            steps = np.unique(np.searchsorted(below, _CUT_LEVELS))
            steps = np.union1d(steps, steps - 1)
            steps = steps[(steps >= 0) & (steps < len(support) - 1)]
            cuts, probabilities = (support[steps] + support[steps + 1]) / 2, below[steps]
            mean = values @ weights
            summary = (
                f"mean {mean:.4g} and standard deviation {math.sqrt((values - mean) ** 2 @ weights):.3g}"
            )
        shapes = {"repeats": self.repeats, "shape": pilot.shape[1:]}
        tests = {"support": support, "cuts": cuts, "probabilities": probabilities, "failure": failure}
        return shapes | tests | {"summary": summary}


@dataclass(frozen=True)
class Estimate:
    """A random estimate. The reference returns the exact value.

    `interval(exact, failure, **inputs)` returns `(low, high)`, which a right answer must leave with
    probability at most `failure`.
    """

    interval: Callable[..., tuple[Any, Any]]


def mean_of_trials(trials: str = "trials", low: float = 0, high: float = 1) -> Estimate:
    """An average of independent values in [low, high], such as a frequency. `trials` names their count."""

    def interval(exact: Any, failure: float, **inputs: Any) -> tuple[Any, Any]:
        mean = (np.asarray(exact, dtype=float) - low) / (high - low)
        limit = math.log(2 * mean.size / failure)
        ends = [_furthest_likely(mean, edge, inputs[trials], limit) for edge in (0, 1)]
        rounding = 1e-6 * (high - low)
        return low + (high - low) * ends[0] - rounding, low + (high - low) * ends[1] + rounding

    return Estimate(interval)


def _furthest_likely(mean: np.ndarray, edge: float, trials: int, limit: float) -> np.ndarray:
    likely, unlikely = mean, np.full_like(mean, edge)
    for _ in range(40):
        middle = (likely + unlikely) / 2
        is_likely = surprise(middle, mean, trials) <= limit
        likely, unlikely = np.where(is_likely, middle, likely), np.where(is_likely, unlikely, middle)
    return unlikely


Kind = Values | Plot | Satisfies | Draws | Estimate
