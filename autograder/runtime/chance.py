"""Judges for random results. Each fails a right answer with a probability fixed when the case is recorded."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .display import show
from .judge import Case, Fault, Judge
from .values import as_array, wrong_type

_PAIRINGS = ("Neighbouring draws", "The two halves of the draws", "The draws of successive calls")
_RESEMBLANCE_CHANCE = 1e-4


def surprise(frequency: Any, probability: Any, trials: int) -> Any:
    """Return trials * KL(frequency || probability). By Chernoff, it exceeds t with chance under 2 exp(-t)."""
    p = np.clip(probability, 1e-15, 1 - 1e-15)
    f = np.clip(frequency, 1e-300, 1 - 1e-16)
    return trials * (f * np.log(f / p) + (1 - f) * np.log((1 - f) / (1 - p)))


def _frequencies(draws: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(draws, axis=None), cuts, side="right") / draws.size


def _pairs(low: np.ndarray) -> list[np.ndarray]:
    """For three ways of pairing distinct draws (rows are calls), whether both of a pair are low."""
    calls, half = len(low) // 2 * 2, low.shape[1] // 2
    return [
        low[:, 0 : 2 * half : 2] & low[:, 1 : 2 * half : 2],
        low[:, :half] & low[:, half : 2 * half],
        low[0:calls:2] & low[1:calls:2],
    ]


@dataclass(frozen=True)
class Distribution(Judge):
    """Independent draws from a known law.

    Every test counts an event of known probability: a draw at or below a cut, or a pair of draws both
    below the middle cut. A union of Chernoff bounds keeps false failures under the case's `failure`.
    """

    def fault(self, got: Any, case: Case) -> Fault | None:
        law = case.expected
        if not isinstance(got, list) or len(got) != law["repeats"]:
            return wrong_type(got, "draws")
        draws = as_array(got)
        if draws is None:
            return wrong_type(got[0], "numbers in an array of one fixed shape")
        if draws.shape[1:] != law["shape"]:
            return Fault("shape", f"Expected shape {law['shape']}, but got {draws.shape[1:]}.", show(got[0]))
        draws = draws.reshape(len(draws), -1)
        reason = self._impossible_draw(draws, law) or self._unlikely_draws(draws, law)
        if not reason:
            return None
        with np.errstate(all="ignore"):
            spread = f"mean {draws.mean():.4g} and standard deviation {draws.std():.3g}"
        summary = f"{draws.size:,} draws from {len(draws)} calls, with {spread}"
        return Fault("distribution", reason, summary, law["summary"])

    def _impossible_draw(self, draws: np.ndarray, law: dict[str, Any]) -> str:
        possible = np.isfinite(draws)
        if (support := law["support"]) is not None:
            nearest = support[np.searchsorted((support[1:] + support[:-1]) / 2, draws)]
            possible &= np.abs(draws - nearest) <= 1e-3 * np.diff(support).min(initial=1e-3)
        return "" if possible.all() else f"{show(draws[~possible][0])} is not a possible value."

    def _unlikely_draws(self, draws: np.ndarray, law: dict[str, Any]) -> str:
        cuts, probabilities = law["cuts"], law["probabilities"]
        if not len(cuts):
            return ""
        limit = math.log(2 * (len(cuts) + len(_PAIRINGS)) / law["failure"])
        frequencies = _frequencies(draws, cuts)
        surprises = surprise(frequencies, probabilities, draws.size)
        if surprises[worst := surprises.argmax()] > limit:
            return (
                f"{frequencies[worst]:.1%} of the draws are at most {cuts[worst]:.4g}, where about "
                f"{probabilities[worst]:.1%} should be. That is too far off to be bad luck."
            )
        middle = np.abs(probabilities - 0.5).argmin()
        for name, both in zip(_PAIRINGS, _pairs(draws <= cuts[middle]), strict=True):
            if both.size and surprise(both.mean(), probabilities[middle] ** 2, both.size) > limit:
                return f"{name} are not independent."
        return ""

    def fingerprint(self, got: Any, case: Case) -> Any:
        draws = as_array(got)
        if draws is None or not draws.size or not np.isfinite(draws).all():
            return None
        # Cuts sit just off the draws, so that rounding cannot move a lattice point across one.
        own_cuts = np.quantile(draws, np.linspace(0.02, 0.98, 13), method="nearest")
        nudge = 1e-6 * (np.abs(own_cuts) + 1e-6)
        middle = own_cuts[6] + nudge[6]
        cuts = np.concatenate([[middle], own_cuts - nudge, own_cuts + nudge, case.expected["cuts"]])
        return {"shape": draws.shape, "cuts": cuts, "rates": self._rates(draws, cuts)}

    def _rates(self, draws: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        both = _pairs(draws.reshape(len(draws), -1) <= cuts[0])
        return np.concatenate(
            [_frequencies(draws, cuts), [pairs.mean() if pairs.size else 0 for pairs in both]]
        )

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        draws = as_array(got)
        if fingerprint is None or draws is None or draws.shape != fingerprint["shape"]:
            return False
        gap = np.abs(self._rates(draws, fingerprint["cuts"]) - fingerprint["rates"]).max()
        return bool(gap <= math.sqrt(2 * math.log(2 / _RESEMBLANCE_CHANCE) / draws.size))


@dataclass(frozen=True)
class Interval(Judge):
    """An estimate, which must land in the range that a right method leaves only by very bad luck."""

    def fault(self, got: Any, case: Case) -> Fault | None:
        exact, low, high = (np.asarray(part) for part in case.expected)
        estimate = self._shaped(got, exact)
        if estimate is None:
            return wrong_type(got, "numbers" if exact.ndim else "a number")
        if estimate.shape != exact.shape:
            return Fault("shape", f"Expected shape {exact.shape}, but got {estimate.shape}.", show(got))
        if ((low <= estimate) & (estimate <= high)).all():
            return None
        wanted = f"{show(exact, 6)}  (chance allows {show(low, 4)} to {show(high, 4)})"
        return Fault("value", "That is too far off to be bad luck.", show(got), wanted)

    def _shaped(self, got: Any, exact: np.ndarray) -> np.ndarray | None:
        estimate = as_array(got)
        return estimate.reshape(()) if estimate is not None and estimate.size == 1 > exact.ndim else estimate

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        exact, low, high = (np.asarray(part) for part in case.expected)
        mine, theirs = self._shaped(got, exact), self._shaped(fingerprint, exact)
        if mine is None or theirs is None or mine.shape != theirs.shape:
            return False
        with np.errstate(all="ignore"):
            # A mistake far from the truth has noise of its own, which may be larger.
            allowed = np.maximum((high - low) / 2, 0.1 * np.abs(theirs - exact))
            return bool((np.abs(mine - theirs) <= allowed).all())
