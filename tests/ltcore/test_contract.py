"""One contract for every hypothesis class, checked against brute force in rational arithmetic."""

import itertools
import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import ltcore
from ltcore import FiniteClass, HalfSpaces, Intervals, Rectangles, Sines, Threshold, ThresholdGrid, Thresholds

# Each oracle says whether some member of a class gives the points the labels.


def by_a_cut(cuts, points, labels):
    return any(all((x > cut) == (y > 0) for (x,), y in zip(points, labels, strict=True)) for cut in cuts)


def by_a_ray(points, labels):
    return by_a_cut([-math.inf, *(x for (x,) in points)], points, labels)


def by_either_ray(points, labels):
    return by_a_ray(points, labels) or by_a_ray(points, [-y for y in labels])


def by_intervals(k, points, labels):
    pairs = sorted(set(zip(points, labels, strict=True)))
    runs = [label for label, _ in itertools.groupby(y for _, y in pairs)]
    return len(pairs) == len(set(points)) and runs.count(1) <= k


def by_a_box(points, labels):
    axes = list(zip(*(p for p, y in zip(points, labels, strict=True) if y > 0), strict=True))
    return not axes or not any(
        y < 0 and all(min(axis) <= x <= max(axis) for x, axis in zip(p, axes, strict=True))
        for p, y in zip(points, labels, strict=True)
    )


def strictly_feasible(rows):
    """Decide by Fourier-Motzkin elimination whether some w has row . w > 0 for every row."""
    while rows and all(map(any, rows)):
        above, below = [r for r in rows if r[0] > 0], [r for r in rows if r[0] < 0]
        rows = {r[1:] for r in rows if not r[0]} | {
            tuple(p[0] * b - q[0] * a for a, b in zip(p[1:], q[1:], strict=True))
            for p in above
            for q in below
        }
    return not rows


def signed_integers(vector, label):
    scale = math.lcm(*(x.denominator for x in vector))
    return tuple(int(label * scale * x) for x in vector)


def by_a_half_space(points, labels):
    return strictly_feasible({signed_integers((*p, 1), y) for p, y in zip(points, labels, strict=True)})


def through_the_origin(points, labels):
    pairs = zip(points, labels, strict=True)
    return strictly_feasible({signed_integers(p, y) for p, y in pairs if any(p) or y < 0})


def by_a_sine(points, labels):
    # On halves up to 3, every zero of every sine is at a multiple of 1/30 of pi, and the period is 4 pi.
    positive = np.outer(np.arange(240), [int(2 * x) for (x,) in points]) % 240 <= 120
    return (positive == (np.array(labels) > 0)).all(axis=1).any()


class Singletons(ltcore.HypothesisClass):
    """A user's class: +1 on at most one point."""

    vc_dimension = 1

    def members(self, points):
        return [lambda x, at=at: np.where(np.ravel(x) == at, 1, -1) for at in {*np.ravel(points), math.inf}]

    def dichotomies(self, points):
        return np.array([h(points) for h in self.members(points)])

    def erm(self, x, y):
        return min(self.members(x), key=lambda h: ltcore.empirical_risk(h, x, y))

    def growth(self, n):
        return n + 1


def by_a_singleton(points, labels):
    chosen = {p for p, y in zip(points, labels, strict=True) if y > 0}
    return len(chosen) <= 1 and all((p in chosen) == (y > 0) for p, y in zip(points, labels, strict=True))


def halves(rng, n, dim):
    return rng.integers(-6, 7, (n, dim)) / 2


def awkward_points(rng, n, dim):
    """Yield points that are generic, repeated, on a line, one ulp off it, huge, tiny and fractional."""
    lattice = rng.integers(-1, 2, (n, dim))
    line = rng.integers(-3, 4, (n, 1)) * rng.integers(-2, 3, dim) + rng.integers(0, 2, dim)
    yield rng.random((n, dim))
    yield lattice
    yield line
    yield line / 10
    yield line + 8.0 + lattice * 2.0**-48
    yield line * 2**55 + lattice
    yield lattice * 10.0 ** rng.choice([-300, 0, 300], (n, dim))
    yield line * Fraction(1, 10) + lattice * Fraction(1, 3)


def small_halves(rng, n, dim):
    return [halves(rng, n, dim) for _ in range(8)]


CUTS = (-1, 0, 0.5, 2)
CLASSES = {
    "grid of 1": (ThresholdGrid(1), partial(by_a_cut, [1]), 1, awkward_points),
    "grid of 10": (ThresholdGrid(10), partial(by_a_cut, [i / 10 for i in range(1, 11)]), 1, awkward_points),
    "rays": (Thresholds(), by_a_ray, 1, awkward_points),
    "two-sided rays": (Thresholds(two_sided=True), by_either_ray, 1, awkward_points),
    **{f"{k} intervals": (Intervals(k), partial(by_intervals, k), 1, awkward_points) for k in (1, 2, 3)},
    **{f"half-spaces in {d}": (HalfSpaces(d), by_a_half_space, d, awkward_points) for d in (1, 2, 3, 4)},
    **{
        f"no intercept in {d}": (HalfSpaces(d, False), through_the_origin, d, awkward_points)
        for d in (1, 2, 3)
    },
    **{f"boxes in {d}": (Rectangles(d), by_a_box, d, awkward_points) for d in (1, 2, 3, 4)},
    "sines": (Sines(), by_a_sine, 1, small_halves),
    "finite": (
        FiniteClass(map(Threshold, CUTS), np.arange(-6, 7) / 2),
        partial(by_a_cut, CUTS),
        1,
        small_halves,
    ),
    "a user's class": (Singletons(), by_a_singleton, 1, small_halves),
}


def check_contract(family, oracle, dim, point_sets, sizes=(1, 2, 3, 4, 5, 6)):
    rng = np.random.default_rng(dim)
    for n in sizes:
        for points in point_sets(rng, n, dim):
            exact = [tuple(map(Fraction, row)) for row in points.tolist()]
            expected = [labels for labels in itertools.product((-1, 1), repeat=n) if oracle(exact, labels)]
            shattered = len(expected) == 2**n
            assert sorted(map(tuple, family.dichotomies(points).tolist())) == expected, "dichotomies"
            assert family.count_dichotomies(points) == len(expected), "count"
            assert family.shatters(points) == shattered, "shatters"
            assert n <= family.vc_dimension or not shattered, "vc_dimension"
            refuted = family.unrealizable_labelling(points)
            assert shattered if refuted is None else tuple(refuted) not in expected, "refutation"
            for copies in (np.arange(n), np.append(np.arange(n), rng.integers(n, size=2 * n))):
                x, y = points[copies], rng.choice([-1, 1], len(copies))
                learned = family.erm(x, y)
                assert tuple(learned(points)) in expected, "erm is a member"
                fewest = (np.array(expected)[:, copies] != y).sum(axis=1).min()
                assert (learned(x) != y).sum() == fewest, "erm is a minimiser"
            if n <= family.vc_dimension or not isinstance(family, Rectangles):
                assert len(expected) <= family.growth(n), "growth"
                assert (family.growth(n) == 2**n) == (n <= family.vc_dimension), "growth"


@pytest.mark.parametrize("name", CLASSES)
def test_class_agrees_with_brute_force(name):
    check_contract(*CLASSES[name])


@pytest.mark.parametrize(
    "family", [row[0] for row in CLASSES.values() if hasattr(row[0], "shattered_set")], ids=repr
)
def test_shattered_set_has_the_size_of_the_vc_dimension(family):
    points = family.shattered_set()
    assert len(points) == family.vc_dimension
    assert len(family.dichotomies(points)) == 2 ** len(points)


class RoundsItsPoints(HalfSpaces):
    def dichotomies(self, points):
        return super().dichotomies(np.asarray(points, dtype=float).clip(-1e99, 1e99).round(9))


class ForgetsTheEmptyBox(Rectangles):
    def dichotomies(self, points):
        return super().dichotomies(points)[1:]


class RepeatsARow(Rectangles):
    def dichotomies(self, points):
        rows = super().dichotomies(points)
        return np.vstack([rows, rows[:1]])


class AssumesGeneralPosition(HalfSpaces):
    def count_dichotomies(self, points):
        return self.growth(len(points))


class ShattersAnySmallSet(HalfSpaces):
    def shatters(self, points):
        return len(points) <= 3


class BoxesThePositives(Rectangles):
    def erm(self, x, y):
        return ltcore.bounding_box(x[y > 0])


class LeavesItsClass(Intervals):
    def erm(self, x, y):
        return Intervals(3).erm(x, y)


class RefutesWithAConstant(Rectangles):
    def unrealizable_labelling(self, points):
        labels = super().unrealizable_labelling(points)
        return labels if labels is None else np.abs(labels)


class UnderstatesItsDimension(Rectangles):
    vc_dimension = 1


class UnderstatesItsGrowth(HalfSpaces):
    def growth(self, n):
        return min(super().growth(n), 8)


@pytest.mark.parametrize(
    ("broken", "like", "clause"),
    [
        (RoundsItsPoints(2), "half-spaces in 2", "dichotomies"),
        (ForgetsTheEmptyBox(2), "boxes in 2", "dichotomies"),
        (RepeatsARow(2), "boxes in 2", "dichotomies"),
        (AssumesGeneralPosition(2), "half-spaces in 2", "count"),
        (ShattersAnySmallSet(2), "half-spaces in 2", "shatters"),
        (BoxesThePositives(2), "boxes in 2", "erm is a minimiser"),
        (LeavesItsClass(1), "1 intervals", "erm is a member"),
        (RefutesWithAConstant(2), "boxes in 2", "refutation"),
        (UnderstatesItsDimension(2), "boxes in 2", "vc_dimension"),
        (UnderstatesItsGrowth(2), "half-spaces in 2", "growth"),
    ],
)
def test_contract_catches_a_broken_class(broken, like, clause):
    with pytest.raises(AssertionError, match=f"^{clause}"):
        check_contract(broken, *CLASSES[like][1:])


@pytest.mark.parametrize(
    ("family", "dim", "n"),
    [
        (Intervals(3), 1, 24),
        *((HalfSpaces(2), 2, n) for n in range(11, 60, 4)),
        (HalfSpaces(2), 2, 120),
        (HalfSpaces(3), 3, 18),
        (Rectangles(2), 2, 50),
        (Rectangles(3), 3, 16),
    ],
    ids=repr,
)
def test_erm_on_larger_samples_is_the_best_dichotomy(family, dim, n):
    rng = np.random.default_rng(n)
    lattice = rng.integers(0, 12, (n, dim))
    for x in rng.random((n, dim)), lattice, lattice / 10, lattice + rng.integers(0, 2, (n, dim)) * 2.0**-49:
        table = family.dichotomies(x)
        for flips in (0, 0.1, 0.3, 0.5):
            y = table[rng.integers(len(table))] * np.where(rng.random(n) < flips, -1, 1)
            assert family.erm(x, y)(x) @ y == (table @ y).max()
