"""The exact law of the threshold that ERM picks from a grid.

From one threshold to the next, training error steps up for each positive example in the cell between
them and down for each negative one, so ERM picks the lowest point of a walk. If the sample size is
Poisson, the steps are independent, and a threshold wins when the walk is higher before it and no lower
after it. One pass from each end gives those chances. Weighting every example by exp(i theta) turns them
into Fourier transforms over the sample size, and inverting those fixes the size at m. A stratified
sample fixes two sizes, so it has a frequency for each class.
"""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from ltcore import _checks as check
from ltcore._checks import Floats

Complexes: TypeAlias = NDArray[np.complex128]

MAX_WALK_STEPS = 2_000_000_000
_NEGLIGIBLE = 1e-14
_ROUNDING = 1e-13


def _reach(mean: float) -> int:
    """Return a distance from its mean that a Poisson count exceeds with chance below 1e-16."""
    return math.ceil(8.5 * math.sqrt(mean) + 12)


def _new_lows(
    up: Floats, down: Floats, z_up: Complexes, z_down: Complexes, cap: int, strict: bool
) -> Complexes:
    """Return the weight of the walks that are at their lowest so far, after 0, 1, ... steps.

    A row is a step and a column is a frequency. Walks over `cap` above their lowest point are dropped.
    """
    (ups, up_index), (downs, down_index) = (np.unique(z, return_inverse=True) for z in (z_up, z_down))
    heights = np.ones((len(z_up), 1), dtype=complex)
    lows = np.ones((len(up) + 1, len(z_up)), dtype=complex)
    for step, (rise, fall) in enumerate(zip(up.tolist(), down.tolist(), strict=True), 1):
        top = heights.shape[1] + math.ceil(rise) + _reach(rise)
        size = scipy.fft.next_fast_len(top + math.ceil(fall) + _reach(fall))
        circle = np.exp(-2j * np.pi / size * np.arange(size))
        spectrum = scipy.fft.fft(heights, size)
        spectrum *= np.exp(rise * (ups[:, None] * circle - 1))[up_index]
        spectrum *= np.exp(fall * (downs[:, None] * circle.conj() - 1))[down_index]
        moved = scipy.fft.ifft(spectrum, overwrite_x=True)
        below = moved[:, top:].sum(axis=1)  # negative heights wrap round to the end
        heights = moved[:, : min(top, cap)]
        heights[:, 0] += below
        lows[step] = below if strict else heights[:, 0]
    return lows


@dataclass(frozen=True)
class _Walk:
    """The expected number of examples of each class in every cell, the two outer cells included."""

    positives: Floats
    negatives: Floats
    smallest: bool

    def wins(self, z_positive: Complexes, z_negative: Complexes, cap: int, among: range) -> Complexes:
        """Return the weight of the samples on which each threshold of `among` wins."""
        before, after = slice(1, among.stop), slice(-2, among.start, -1)
        left = _new_lows(
            self.positives[before], self.negatives[before], z_positive, z_negative, cap, self.smallest
        )
        right = _new_lows(
            self.negatives[after], self.positives[after], z_negative, z_positive, cap, not self.smallest
        )
        outer = self.positives[[0, -1]].sum() * (z_positive - 1) + self.negatives[[0, -1]].sum() * (
            z_negative - 1
        )
        return np.asarray(left[among.start :] * right[::-1][: len(among)] * np.exp(outer))

    def contenders(self) -> tuple[int, range]:
        """Return a cap on the height that loses nothing, and the thresholds that have any chance."""
        one, everyone = np.ones(1, dtype=complex), range(len(self.positives) - 1)
        cap, highest = 24, 2 * (self.positives.sum() + self.negatives.sum()) + 24
        chances = self.wins(one, one, cap, everyone).real[:, 0]
        while cap < highest and chances.sum() < 1 - _NEGLIGIBLE:
            wider = self.wins(one, one, 2 * cap, everyone).real[:, 0]
            if chances.sum() > 1 - 1e-10 and wider.sum() - chances.sum() < _NEGLIGIBLE:
                break  # what is missing is rounding
            cap, chances = 2 * cap, wider
        possible = np.flatnonzero(chances > _NEGLIGIBLE / 10)
        return cap, range(possible[0], possible[-1] + 1)


def check_walk(thresholds: int, m: int, stratified: bool = False) -> None:
    check.within_limit("thresholds in the grid", thresholds, 100_000)
    work = ((thresholds + 1) * 2 * _reach(m) + m) * (1000 if stratified else 40)
    check.within_limit("steps for this m and grid size", work, MAX_WALK_STEPS)


def winner_distribution(
    positives: Floats, negatives: Floats, sizes: tuple[int, ...], smallest: bool
) -> Floats:
    """Return the chance that each threshold wins, given the expected counts in the cells round them.

    `sizes` holds the sample size, or the size of each class if the sample is stratified.
    """
    walk = _Walk(positives, negatives, smallest)
    cap, among = walk.contenders()
    # Sample sizes a whole period apart are confused, so the period is longer than any likely deviation.
    periods = tuple(2 * (_reach(size) // 2 + 8) for size in sizes)
    mirror = np.ravel_multi_index(tuple(-np.indices(periods)), periods, mode="wrap").ravel()
    # The transforms vanish except round frequency 0 and, when parity matters, round pi. Start from
    # those two, and move outwards from every frequency that still contributes.
    wanted, done = np.zeros((2, math.prod(periods)), dtype=bool)
    wanted.reshape(periods)[tuple(period // 2 for period in periods)] = True
    wanted |= _around(np.arange(len(done)) == 0, periods, 14 if len(sizes) == 1 else 6)
    total = np.zeros(len(among))
    while len(batch := np.flatnonzero(wanted & ~done & (np.arange(len(done)) <= mirror))):
        turns = np.array(np.unravel_index(batch, periods))
        z = np.exp(2j * np.pi * turns / np.array(periods)[:, None])
        phase = sum(
            turn * size % period / period for turn, size, period in zip(turns, sizes, periods, strict=True)
        )
        weights = walk.wins(z[0], z[-1], cap, among)
        # A frequency and its mirror image give conjugate terms.
        total += (weights @ (np.exp(-2j * np.pi * phase) * np.where(batch == mirror[batch], 1, 2))).real
        done[batch] = True
        contributing = np.zeros_like(done)
        contributing[batch] = contributing[mirror[batch]] = np.abs(weights).max(axis=0) > _NEGLIGIBLE
        wanted |= _around(contributing, periods, 8 if len(sizes) == 1 else 2)
    chances = np.zeros(len(positives) - 1)
    chances[among.start : among.stop] = np.where(total > _ROUNDING * total.sum(), total, 0)
    return chances / float(chances.sum())


def _around(marked: check.Bools, periods: tuple[int, ...], radius: int) -> check.Bools:
    grid = marked.reshape(periods)
    for axis in range(grid.ndim):
        grid = np.any([np.roll(grid, shift, axis) for shift in range(-radius, radius + 1)], axis=0)
    return grid.ravel()
