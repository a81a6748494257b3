"""Dichotomies, growth functions and least training errors, against independently computed values."""

import numpy as np
import pytest

import ltcore
from ltcore import HalfSpaces, Intervals, Rectangles, Sines, Thresholds

# fmt: off
POINT_SETS = [
    (2, 2, 1, 1, [[0, 0]]),
    (2, 2, 1, 1, [[1, 1], [1, 1]]),
    (8, 7, 3, 2, [[0, 0], [1, 0], [0, 1]]),
    (8, 8, 3, 3, [[0, 0], [2, 1], [1, 3]]),
    (6, 7, 2, 2, [[0, 0], [1, 1], [2, 2]]),
    (8, 11, 2, 2, [[0, 0], [1, 0], [2, 0], [3, 0]]),
    (14, 10, 3, 2, [[0, 0], [0, 1], [1, 0], [1, 1]]),
    (14, 16, 3, 4, [[0, 1], [1, 0], [0, -1], [-1, 0]]),
    (14, 13, 3, 3, [[0, 0], [4, 0], [0, 4], [1, 1]]),
    (18, 19, 3, 3, [[0, 0], [2, 0], [0, 2], [2, 2], [1, 1]]),
    (58, 37, 3, 4, [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2], [2, 0], [2, 1], [2, 2]]),
    (174, 101, 3, 4, [[0, 0], [0, 1], [0, 2], [0, 3], [1, 0], [1, 1], [1, 2], [1, 3], [2, 0], [2, 1],
     [2, 2], [2, 3], [3, 0], [3, 1], [3, 2], [3, 3]]),
    (92, 96, 3, 3, [[-4, 16], [-3, 9], [-2, 4], [-1, 1], [0, 0], [1, 1], [2, 4], [3, 9], [4, 16], [5, 25]]),
    (8, 7, 3, 2, [[0, 0], [1000000000, 1000000001], [2000000001, 2000000003]]),
]
ON_THE_LINE = [
    (6, 6, 6, 6, [5, 2, 6, 10, 0, 1, 8, 1, 5, 9, 0, 8, 3, 0, 1, 6, 6, 1, 3, 1], [1, -1, -1, -1, -1, 1, -1,
     -1, -1, -1, 1, 1, -1, -1, 1, -1, -1, -1, 1, -1]),
    (8, 5, 5, 4, [5, 2, 9, 1, 7, 0, 3, 4, 2, 11, 3, 6, 6, 7, 1, 2, 7, 6, 8, 4], [-1, 1, 1, 1, 1, 1, -1, -1,
     -1, -1, -1, -1, -1, -1, 1, -1, 1, 1, -1, -1]),
]
IN_THE_PLANE = [
    (5, 6, 7, [[4, 5], [0, 4], [0, 4], [1, 3], [5, 4], [3, 2], [3, 4], [3, 2], [2, 1], [1, 5], [1, 0],
     [4, 2], [4, 3], [2, 5], [3, 2], [4, 0], [0, 4], [3, 1], [2, 1], [3, 3]], [-1, -1, 1, 1, 1, 1, 1, -1,
     -1, 1, 1, -1, -1, 1, 1, 1, 1, 1, -1, 1]),
    (6, 6, 9, [[3, 4], [2, 4], [4, 2], [1, 5], [4, 4], [5, 5], [5, 0], [3, 5], [4, 3], [3, 3], [3, 0],
     [3, 5], [3, 0], [1, 0], [1, 3], [1, 0], [2, 4], [0, 0], [0, 4], [1, 4]], [-1, 1, -1, -1, -1, 1, -1, 1,
     1, 1, 1, -1, -1, 1, 1, 1, 1, 1, -1, -1]),
]
# fmt: on


@pytest.mark.parametrize(("by_lines", "by_boxes", "line_subset", "box_subset", "points"), POINT_SETS)
def test_point_sets(by_lines, by_boxes, line_subset, box_subset, points):
    for family, count, subset in (
        (HalfSpaces(2), by_lines, line_subset),
        (Rectangles(2), by_boxes, box_subset),
    ):
        assert len(family.dichotomies(points)) == family.count_dichotomies(points) == count
        assert ltcore.largest_shattered_subset(family, points).lower_bound == subset


def errors(hypothesis, x, y):
    return int((hypothesis(x) != y).sum())


@pytest.mark.parametrize(("rays", "two_sided", "one", "two", "x", "y"), ON_THE_LINE)
def test_erm_on_the_line(rays, two_sided, one, two, x, y):
    families = Thresholds(), Thresholds(two_sided=True), Intervals(1), Intervals(2)
    assert [errors(family.erm(x, y), x, y) for family in families] == [rays, two_sided, one, two]


@pytest.mark.parametrize(("line", "box", "box_round_positives", "x", "y"), IN_THE_PLANE)
def test_erm_in_the_plane(line, box, box_round_positives, x, y):
    assert errors(HalfSpaces(2).erm(x, y), x, y) == line
    assert errors(Rectangles(2).erm(x, y), x, y) == box
    assert errors(ltcore.bounding_box(np.array(x)[np.array(y) > 0]), x, y) == box_round_positives


@pytest.mark.parametrize(("bits", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882), (5, 94572)])
def test_linearly_separable_boolean_functions(bits, count):
    assert HalfSpaces(bits).count_dichotomies(ltcore.boolean_inputs(bits)) == count


@pytest.mark.parametrize(
    ("family", "dimension", "growth"),
    [
        (Thresholds(), 1, [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]),
        (Thresholds(two_sided=True), 2, [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24]),
        (Intervals(1), 2, [2, 4, 7, 11, 16, 22, 29, 37, 46, 56, 67, 79]),
        (Intervals(2), 4, [2, 4, 8, 16, 31, 57, 99, 163, 256, 386, 562, 794]),
        (Intervals(3), 6, [2, 4, 8, 16, 32, 64, 127, 247, 466, 848, 1486, 2510]),
    ],
)
def test_growth_on_the_line(family, dimension, growth):
    assert (family.vc_dimension, family.break_point) == (dimension, dimension + 1)
    assert [family.growth(n) for n in range(1, 13)] == growth
    assert [len(family.dichotomies(range(n))) for n in range(1, 13)] == growth


def test_convex_sets_shatter_points_on_a_parabola():
    # If a line cuts off each point, intersections of half-planes give all 2^n labellings.
    points = [(t, t * t) for t in range(12)]
    half_planes = HalfSpaces(2).dichotomies(points)
    convex = {(1,) * 12}
    for row in half_planes:
        convex |= set(map(tuple, np.minimum(list(convex), row).tolist())) if row.sum() == 10 else set()
    assert [len({row[:n] for row in convex}) for n in range(1, 13)] == [
        2,
        4,
        8,
        16,
        32,
        64,
        128,
        256,
        512,
        1024,
        2048,
        4096,
    ]


@pytest.mark.parametrize(
    ("dim", "intercept", "counts"),
    [
        (1, True, [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24]),
        (2, True, [2, 4, 8, 14, 22, 32, 44, 58, 74, 92, 112, 134]),
        (3, True, [2, 4, 8, 16, 30, 52, 84, 128, 186, 260, 352, 464]),
        (4, True, [2, 4, 8, 16, 32, 62, 114, 198, 326, 512, 772, 1124]),
        (5, True, [2, 4, 8, 16, 32, 64, 126, 240, 438, 764, 1276, 2048]),
        (1, False, [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2]),
        (2, False, [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24]),
        (3, False, [2, 4, 8, 14, 22, 32, 44, 58, 74, 92, 112, 134]),
        (4, False, [2, 4, 8, 16, 30, 52, 84, 128, 186, 260, 352, 464]),
        (5, False, [2, 4, 8, 16, 32, 62, 114, 198, 326, 512, 772, 1124]),
    ],
)
def test_cover(dim, intercept, counts):
    family = HalfSpaces(dim, intercept)
    moment_curve = [[t**power for power in range(1, dim + 1)] for t in range(1, 13)]
    assert [family.growth(n) for n in range(1, 13)] == counts
    assert [family.count_dichotomies(moment_curve[:n]) for n in range(1, 13)] == counts


@pytest.mark.parametrize(
    ("growth", "heights"),
    [
        (2, [0]),
        (4, [0, 1]),
        (8, [0, 2, 1]),
        (16, [1, 0, 3, 2]),
        (28, [1, 0, 4, 3, 2]),
        (49, [2, 1, 0, 5, 4, 3]),
        (77, [2, 1, 0, 6, 5, 4, 3]),
        (121, [3, 2, 1, 0, 7, 6, 5, 4]),
        (176, [3, 2, 1, 0, 8, 7, 6, 5, 4]),
        (256, [4, 3, 2, 1, 0, 9, 8, 7, 6, 5]),
    ],
)
def test_growth_of_rectangles(growth, heights):
    assert len(Rectangles(2).dichotomies(list(enumerate(heights)))) == growth
    assert Rectangles(2).growth(len(heights)) == growth


@pytest.mark.parametrize(
    ("points", "count", "without_zeros", "missing"),
    [
        ([1, 2], 4, 4, []),
        ([1, 2, 3], 8, 8, []),
        ([1, 2, 3, 4], 14, 12, [[-1, -1, 1, -1], [1, -1, -1, -1]]),
        ([1, 2, 3, 4, 5], 22, 20, None),
        ([1, 2, 3, 4, 5, 6], 28, 24, None),
        ([1, 2, 3, 4, 5, 6, 7, 8, 9, 10], 76, 64, None),
        ([1, 3, 5], 8, 8, []),
        ([2, 3, 4, 5], 16, 16, []),
        ([-1, 1], 3, 2, [[-1, -1]]),
        ([1, 2, 4, 8], 16, 16, []),
        ([1, 2, 4, 8, 16, 32], 64, 64, None),
        ([1, 10, 100], 8, 8, []),
    ],
)
def test_sine_dichotomies(points, count, without_zeros, missing):
    rows = Sines().dichotomies(points).tolist()
    assert len(rows) == count
    # Negating alpha negates every label except those at a zero.
    assert sum([-label for label in row] in rows for row in rows) == without_zeros
    assert Sines().shatters(points) == (count == 2 ** len(points))
    if missing is not None:
        assert [row for row in ltcore.all_labellings(len(points)).tolist() if row not in rows] == missing


@pytest.mark.parametrize(
    ("base", "labels", "alpha_over_pi"),
    [(2, [1, -1, 1], 5), (2, [-1, -1, 1, -1], 23), (10, [1, -1, 1], 101), (10, [-1, -1, 1, -1], 10111)],
)
def test_sine_witness(base, labels, alpha_over_pi):
    witness = ltcore.sine_witness(labels, base)
    assert witness.alpha_over_pi == alpha_over_pi
    assert witness(ltcore.sine_points(len(labels), base)).tolist() == labels


@pytest.mark.parametrize(("base", "n"), [(2, 53), (10, 16), (2, 200), (10, 60)])
def test_sine_witnesses_where_floats_fail(base, n):
    as_floats = [float(point) for point in ltcore.sine_points(n, base)]
    for labels in np.random.default_rng(n).choice([-1, 1], (10, n)):
        for points in ltcore.sine_points(n, base), as_floats:
            assert (ltcore.sine_witness(labels, base)(points) == labels).all()
    assert (Sines().erm(as_floats, labels)(as_floats) == labels).all()
