"""Witnesses, refutations and searches, each checked as a sceptic would check it."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

import ltcore
from ltcore import FiniteClass, HalfSpaces, Intervals, Rectangles, Sines, Thresholds


@pytest.mark.parametrize(
    ("family", "points"),
    [
        *((f, f.shattered_set()) for f in (Thresholds(), Intervals(3), HalfSpaces(5), Rectangles(3))),
        (HalfSpaces(2), [[0, 0], [10**18, 10**18 + 1], [2 * 10**18 + 1, 2 * 10**18 + 3]]),
        (Sines(), ltcore.sine_points(6)),
        (Sines(), [0.1, -0.01, 0.001]),
        (Sines(), [2, 3, 4, 5]),
        (Sines(), np.random.default_rng(0).random(5)),
    ],
)
def test_a_witness_for_each_labelling(family, points):
    witnesses = ltcore.shattering_witnesses(family, points)
    assert len(witnesses) == 2 ** len(points)
    assert all(tuple(hypothesis(points)) == labels for labels, hypothesis in witnesses.items())


def test_no_witnesses_for_a_set_that_is_not_shattered():
    with pytest.raises(ValueError, match=r"points must be shattered.*\[-1, 1, -1\]"):
        ltcore.shattering_witnesses(HalfSpaces(2), [[0, 0], [1, 1], [2, 2]])


@pytest.mark.parametrize("base", [2, 4, 10])
def test_every_sine_witness_for_eight_points(base):
    points = ltcore.sine_points(8, base)
    assert all((ltcore.sine_witness(row, base)(points) == row).all() for row in ltcore.all_labellings(8))


def test_sine_agrees_with_floats_away_from_zeros():
    x = np.random.default_rng(0).normal(size=1000)
    assert (ltcore.Sine(2.7)(x) == np.sign(np.sin(2.7 * np.pi * x))).all()
    assert (ltcore.Sine(1)(np.arange(-50, 50)) == 1).all()


@pytest.mark.parametrize("dim", [1, 2, 3, 12])
def test_radon_point_is_in_both_hulls(dim):
    rng = np.random.default_rng(dim)
    for points in rng.random((dim + 2, dim)), rng.integers(2, size=(dim + 4, dim)), np.ones((2, dim)):
        radon = ltcore.radon_partition(points)
        exact, weights = np.vectorize(Fraction)(points.astype(object)), np.array(radon.weights)
        assert min(weights) >= 0
        for side in radon.labels > 0, radon.labels < 0:
            assert weights[side].sum() == 1
            assert tuple(weights[side] @ exact[side]) == radon.point


@pytest.mark.parametrize("dim", [1, 2, 3, 30])
def test_enclosing_box_holds_the_negative_point(dim):
    rng = np.random.default_rng(dim)
    for points in rng.random((2 * dim + 1, dim)), rng.integers(2, size=(2 * dim + 1, dim)):
        labels = ltcore.enclosing_box_labelling(points)
        assert ltcore.bounding_box(points[labels > 0])(points[labels < 0]).tolist() == [1]


def test_a_few_points_more_than_the_dimension():
    rng = np.random.default_rng(0)
    x, y = rng.random((13, 10)), rng.choice([-1, 1], 13)
    table = HalfSpaces(10).dichotomies(x)
    assert len(table) == ltcore.cover_count(13, 10)
    for labels in y, HalfSpaces(10).unrealizable_labelling(x):
        assert HalfSpaces(10).erm(x, labels)(x) @ labels == (table @ labels).max()


def test_general_position():
    assert ltcore.in_general_position([(t, t * t) for t in range(10)])
    assert not ltcore.in_general_position([[0, 0], [2, 0], [0, 2], [2, 2], [1, 1]])
    assert not ltcore.in_general_position([[0, 0], [1, 0], [0, 1], [0, 1]])


@pytest.mark.parametrize("seed", range(8))
def test_finite_class_dimension_and_growth_match_every_subset(seed):
    table = np.random.default_rng(seed).choice([-1, 1], (3 + 5 * seed, 7))
    growth = [
        max(len(set(map(tuple, table[:, subset].tolist()))) for subset in itertools.combinations(range(7), n))
        for n in range(8)
    ]
    family = FiniteClass.from_table(table)
    assert [family.growth(n) for n in range(8)] == growth
    assert family.vc_dimension == max(n for n in range(8) if growth[n] == 2**n)
    without_domain = FiniteClass(family.hypotheses)
    found = ltcore.largest_shattered_subset(without_domain, range(7))
    assert found.lower_bound == family.vc_dimension
    assert family.shatters(found.points)


def test_search_says_that_it_is_a_lower_bound():
    found = ltcore.largest_shattered_subset(HalfSpaces(2), [(t, t) for t in range(12)])
    assert found.lower_bound == 2
    assert "lower bound" in repr(found)
    assert found.complete


def test_search_that_reaches_a_limit_gives_its_best_so_far(monkeypatch):
    cut_short = ltcore.largest_shattered_subset(HalfSpaces(2), [(t, t) for t in range(12)], max_tests=14)
    assert (cut_short.lower_bound, cut_short.complete) == (2, False)
    assert "stopped at its limit" in repr(cut_short)
    monkeypatch.setattr("ltcore.sines.MAX_CROSSINGS", 50)
    undecided = ltcore.largest_shattered_subset(Sines(), np.random.default_rng(0).random(8))
    assert not undecided.complete
    assert undecided.lower_bound > 1
    assert Sines().shatters(undecided.points)


def test_finite_class_never_passes_off_a_lower_bound_as_its_dimension(monkeypatch):
    monkeypatch.setattr("ltcore.classes.MAX_SEARCH_STEPS", 10_000)
    family = FiniteClass.from_table(np.random.default_rng(0).choice([-1, 1], (200, 40)))
    found = ltcore.largest_shattered_subset(family, range(40))
    assert not found.complete
    assert family.shatters(found.points)
    for ask in (lambda: family.vc_dimension, family.shattered_set):
        with pytest.raises(ltcore.LimitError, match=f"VC dimension is from {found.lower_bound} to 7"):
            ask()


@pytest.mark.parametrize("seed", range(6))
def test_floats_in_the_plane_give_the_labellings_that_fractions_do(seed):
    rng = np.random.default_rng(seed)
    scattered = rng.normal(size=(14, 2))
    scattered[1, 0], scattered[3, 1] = scattered[0, 0], scattered[2, 1]
    nearly_a_line = np.arange(12)[:, None] * [0.1, 0.3]
    for points in scattered, rng.integers(5, size=(20, 2)) / 1, np.vstack([scattered[:4], nearly_a_line]):
        exact = np.vectorize(Fraction)(points.astype(object))
        table = HalfSpaces(2).dichotomies(exact)
        assert HalfSpaces(2).dichotomies(points).tolist() == table.tolist()
        assert HalfSpaces(2).count_dichotomies(points) == HalfSpaces(2).count_dichotomies(exact) == len(table)


def test_large_sets_are_decided_without_listing_their_labellings():
    assert Sines().shatters(2.0 ** -np.arange(1, 200))
    assert not Sines().shatters(range(1, 61))
    points = np.random.default_rng(0).integers(100, size=(152, 150))
    assert HalfSpaces(150).shatters(points[:151])
    assert not HalfSpaces(150).shatters(points)
    assert not HalfSpaces(150).shatters([*points[:12], points[0] + points[1] - points[2]])
    assert HalfSpaces(1).count_dichotomies(np.arange(10**4)) == 2 * 10**4
    assert not Rectangles(30).shatters(np.random.default_rng(0).random((61, 30)))
    assert ltcore.largest_shattered_subset(Sines(), ltcore.sine_points(40)).lower_bound == 40
    assert Intervals(30).count_dichotomies(range(60)) == 2**60


@pytest.mark.parametrize(("m", "dim"), [(3000, 2), (300, 10), (40, 60)])
def test_separable_data_needs_no_search(m, dim):
    rng = np.random.default_rng(m)
    x = rng.normal(size=(m, dim))
    y = ltcore.HalfSpace(rng.normal(size=dim), 0.1)(x)
    assert (HalfSpaces(dim).erm(x, y)(x) == y).all()
    y = ltcore.bounding_box(x[:5])(x)
    assert (Rectangles(dim).erm(x, y)(x) == y).all()


@pytest.mark.parametrize("family", [Thresholds(), Intervals(2), Sines()], ids=repr)
def test_rademacher_complexity_is_the_mean_best_correlation(family):
    points = [1, 2, 2, 3, 5, 6, 7]
    expected = (ltcore.all_labellings(7) @ family.dichotomies(points).T).max(axis=1).mean() / 7
    assert ltcore.empirical_rademacher(family, points).value == pytest.approx(expected, rel=1e-14)
    simulated = ltcore.empirical_rademacher(family, points, trials=200, rng=0)
    assert abs(simulated.value - expected) < 4 * simulated.standard_error < 0.1
