import itertools
import math
from fractions import Fraction

import numpy as np

import ltcore
from autograder.course import Assignment, Plot, Satisfies

from .answers import (
    is_shattered,
    refute_halfplanes,
    refute_intervals,
    refute_rectangles,
    signed_area,
    sine_frequency,
    vc_dimension,
)
from .handout import sine_label

hw = Assignment()


def shuffled(rng, items):
    return [items[i] for i in rng.permutation(len(items))]


def distinct(rng, n, reach=100):
    return (rng.choice(2 * reach + 1, size=n, replace=False) - reach).tolist()


def as_table(*rows):
    return np.array([[1 if sign == "+" else -1 for sign in row] for row in rows])


def planted(rng, n, columns, rows):
    """Return a random table that shatters `columns`."""
    table = rng.choice([-1, 1], size=(rows, n))
    table[:, columns] = np.resize(ltcore.all_labellings(len(columns)), (rows, len(columns)))
    return rng.permutation(table)


# is_shattered

shattered = hw.function(
    "is_shattered",
    points=1,
    reference=lambda table, columns: ltcore.FiniteClass.from_table(table).shatters(columns),
)
SMALL_TABLE = as_table("+++", "++-", "-++", "--+", "---")
shattered.public(table=SMALL_TABLE, columns=[0, 2])
shattered.public(table=SMALL_TABLE, columns=[0, 1])
shattered.public(table=SMALL_TABLE, columns=[1])
shattered.public(table=as_table("+-", "++", "++"), columns=[0])


@shattered.hidden
def shattered_sets_and_near_misses(rng):
    for size in (1, 2, 3, 4):
        columns = rng.choice(6, size=size, replace=False).tolist()
        table = planted(rng, 6, columns, 2**size + 3)
        yield {"table": table, "columns": columns}
        # One labelling is lost, though as many rows remain.
        lost = (table[:, columns] == table[0, columns]).all(axis=1)
        yield {"table": np.where(lost[:, None], -table, table), "columns": columns}


@shattered.mistake
def repeats_counted(table, columns):
    """Having enough hypotheses is not enough. What if two of them agree on these points?"""
    return len(table) >= 2 ** len(columns)


@shattered.mistake
def one_point_at_a_time(table, columns):
    """You check that each point can take either label. Can they do so in every combination?"""
    return all(len(set(table[:, column])) == 2 for column in columns)


@shattered.also_right
def labelling_by_labelling(table, columns):
    labellings = itertools.product((-1, 1), repeat=len(columns))
    return np.all([(table[:, columns] == labels).all(axis=1).any() for labels in labellings])


# vc_dimension

dimension = hw.function(
    "vc_dimension", points=2, reference=lambda table: ltcore.FiniteClass.from_table(table).vc_dimension
)
dimension.public(table=SMALL_TABLE)
dimension.public(table=as_table("----", "+---", "++--", "+++-", "++++"))
dimension.public(table=as_table("+---", "--+-", "---+", "--++"))
dimension.public(table=as_table("--+", "-++", "+-+", "+++"))
dimension.public(table=as_table("+-+"))


@dimension.hidden
def one_shattered_set_among_many(rng):
    for d in (2, 3, 4):
        table = planted(rng, 7, (1 + rng.choice(6, size=d, replace=False)).tolist(), 2**d + 2)
        # The first point is shattered alone, but is part of no larger shattered set.
        table[:, 0] = np.where(np.arange(len(table)) == 0, 1, -1)
        yield {"table": table}
    yield {"table": planted(rng, 6, [0, 2, 5], 8)}
    # A threshold on each of two lines: 16 different hypotheses, which shatter only two points.
    halves = itertools.product(("---", "--+", "-++", "+++"), repeat=2)
    yield {"table": rng.permutation(as_table(*map("".join, halves)), axis=1)}


@dimension.hidden
def very_poor_and_very_rich_classes(rng):
    yield {"table": np.repeat(rng.choice([-1, 1], size=(1, 4)), 3, axis=0)}
    yield {"table": as_table("+", "-")}
    for hypothesis_class in (ltcore.Thresholds(), ltcore.Intervals(1)):
        yield {"table": rng.permutation(hypothesis_class.dichotomies(distinct(rng, 7)))}
    cube = rng.permutation(ltcore.all_labellings(int(rng.integers(4, 6))))
    yield {"table": cube}
    yield {"table": cube[1:]}
    # Every hypothesis agrees on the last point, so not even every single point is shattered.
    yield {"table": np.column_stack([cube, np.ones(len(cube), dtype=int)])}


@dimension.mistake
def every_set_required(table):
    """One set that is not shattered pulls your answer down. How many sets of size d must be shattered?"""
    n = table.shape[1]
    sets = (columns for k in range(1, n + 1) for columns in itertools.combinations(range(n), k))
    return next((len(columns) - 1 for columns in sets if not is_shattered(table, list(columns))), n)


@dimension.mistake
def first_columns_only(table):
    """You try one set of each size. If the first k points are not shattered, could k others be?"""
    return sum(is_shattered(table, list(range(k + 1))) for k in range(table.shape[1]))


@dimension.mistake
def grown_greedily(table):
    """You keep a point for good once it fits. Must the largest shattered set contain your first choice?"""
    kept = []
    for column in range(table.shape[1]):
        if is_shattered(table, [*kept, column]):
            kept.append(column)
    return len(kept)


@dimension.mistake
def break_point_returned(table):
    """You are very close. Is any set of your size shattered?"""
    return vc_dimension(table) + 1


@dimension.mistake
def logarithm_of_the_size(table):
    """The number of hypotheses only limits d from above. Do many hypotheses have to be varied ones?"""
    return int(math.log2(len(table)))


@dimension.also_right
def over_all_subsets(table):
    masks = np.array(list(itertools.product((False, True), repeat=table.shape[1])))[1:]
    return max(
        (m.sum() for m in masks if len({bytes(row) for row in table[:, m] > 0}) == 2 ** m.sum()), default=0
    )


# plot_shattered_share

picture = hw.function("plot_shattered_share", points=2, judged_by=Plot())
picture.public(table=as_table("-----", "+----", "-+-+-", "++--+", "--++-", "+-+-+", "-++++", "+++--"))


@picture.hidden
def other_classes(rng):
    for n, d, rows in [(5, 2, 6), (6, 3, 14)]:
        table = planted(rng, n, list(range(d)), rows)
        table[:, -1] = table[:, 0]
        yield {"table": table}


def shattered_counts(table):
    n = table.shape[1]
    sets = [itertools.combinations(range(n), k) for k in range(1, n + 1)]
    return np.array([sum(is_shattered(table, list(columns)) for columns in size) for size in sets])


def shattered_shares(table):
    return [count / math.comb(table.shape[1], k) for k, count in enumerate(shattered_counts(table), 1)]


@picture.mistake
def counts_for_shares(table, ax):
    """Your curve rises above 1. Out of how many sets of size k?"""
    ax.plot(range(1, table.shape[1] + 1), shattered_counts(table))
    ax.set(xlabel="k", ylabel="shattered")


@picture.mistake
def plotted_against_position(table, ax):
    """Your curve sits one step to the left. What does `ax.plot` use for x when it is given only one list?"""
    ax.plot(shattered_shares(table))
    ax.set(xlabel="k", ylabel="shattered")


@picture.also_right
def as_bars(table, ax):
    ax.bar(np.arange(table.shape[1]) + 1, shattered_shares(table))
    ax.axvline(vc_dimension(table), color="black")
    ax.set(xlabel="points", ylabel="fraction")


# must_be_true

follows = hw.choice("must_be_true", points=1, options="abcde", several=True)


@follows.mistake
def one_failure_as_proof():
    """One of yours need not hold. Could a different set of 4 points be shattered?"""
    return ["a", "c", "e"]


@follows.mistake
def members_not_counted():
    """One more must hold. How many labellings of those 3 points can one hypothesis give?"""
    return ["c"]


@follows.mistake
def parameters_counted():
    """One of yours need not hold. Come back to this after section 4."""
    return ["c", "d", "e"]


@follows.also_right
def as_one_string():
    return "E, C"


# Certificates. Checking one takes only the definition of the class, so students may read the whole verifier.


def exact_number(value):
    number = value.item() if isinstance(value, np.generic) else value
    if isinstance(number, float) and math.isfinite(number):
        return Fraction(repr(number))
    assert isinstance(number, int | Fraction), "Each coordinate and parameter must be one finite number."
    return Fraction(number)


def items_of(collection, count, complaint):
    is_collection = isinstance(collection, list | tuple | frozenset | np.ndarray)
    assert is_collection and len(collection) == count, complaint
    return list(collection)


def exact_row(row, names):
    complaint = f"Expected ({', '.join(names)}), which is {len(names)} numbers, for each one."
    return [exact_number(value) for value in items_of(row, len(names), complaint)]


def check_certificate(certificate, d, read_point, parameters, is_positive):
    points, hypotheses = items_of(certificate, 2, "A certificate is a pair: (points, hypotheses).")
    points = [read_point(point) for point in items_of(points, d, f"Give a list of {d} points first.")]
    listed = items_of(hypotheses, 2**d, f"Give a list of {2**d} hypotheses, one for each labelling.")
    hypotheses = [exact_row(hypothesis, parameters) for hypothesis in listed]
    given = {tuple(1 if is_positive(point, *h) else -1 for point in points) for h in hypotheses}
    missing = [labels for labels in itertools.product((-1, 1), repeat=d) if labels not in given]
    assert not missing, (
        f"Your hypotheses give {len(given)} of the {2**d} labellings. None of them gives {missing[0]}. "
        "Could any hypothesis give it, or must the points move?"
    )


def plane_point(point):
    return exact_row(point, ["x", "y"])


def shatters_by_intervals(result, expected):
    check_certificate(result, 2, exact_number, ["a", "b"], lambda x, a, b: a <= x <= b)


def shatters_by_rectangles(result, expected):
    def is_inside(point, left, right, bottom, top):
        return left <= point[0] <= right and bottom <= point[1] <= top

    check_certificate(result, 4, plane_point, ["left", "right", "bottom", "top"], is_inside)


def shatters_by_halfplanes(result, expected):
    def is_inside(point, w1, w2, b):
        return w1 * point[0] + w2 * point[1] + b >= 0

    check_certificate(result, 3, plane_point, ["w1", "w2", "b"], is_inside)


def certificate(name, points, verify):
    return hw.value(name, points=points, judged_by=Satisfies(verify, verify))


# Refuters. The verifier only looks a labelling up, so it holds no method that a student could copy.


def signs(labels):
    return "".join("+" if label > 0 else "-" for label in labels)


def is_impossible(result, expected, points):
    is_list = isinstance(result, list | tuple | np.ndarray)
    assert is_list and len(result) == len(points), (
        f"Return a list of {len(points)} labels, one for each point."
    )
    assert all(label in (-1, 1) for label in result), "Each label must be -1 or +1."
    assert signs(result) not in expected.split(), (
        "Some hypothesis in the class does give this labelling. Sketch the points, and find it."
    )


def possible(hypothesis_class, points):
    return {signs(labels) for labels in hypothesis_class.dichotomies(points).tolist()}


def refuter(name, marks, hypothesis_class):
    return hw.function(
        name,
        points=marks,
        judged_by=Satisfies(is_impossible, is_impossible),
        reference=lambda points: " ".join(sorted(possible(hypothesis_class, points))),
    )


def in_telling_orders(rng, hypothesis_class, sets):
    """Shuffle the points of each set, until no one labelling refutes them all."""
    while True:
        sets = [shuffled(rng, points) for points in sets]
        if len(set().union(*(possible(hypothesis_class, points) for points in sets))) == 2 ** len(sets[0]):
            return [{"points": points} for points in sets]


# interval_certificate

two_points = certificate("interval_certificate", 1, shatters_by_intervals)


@two_points.mistake
def ends_taken_as_outside():
    """An interval includes its ends. Which labels does each of yours give?"""
    return [1, 2], [(1, 2), (0, 2), (1, 3), (0, 3)]


@two_points.mistake
def points_alone():
    """The points are half of a certificate. Which interval gives each labelling?"""
    return [1, 2]


@two_points.also_right
def closer_than_floats_can_tell():
    near, far = 10**30, 10**30 + Fraction(1, 3)
    return (far, near), {(near, far), (near, near), (far, far), (0.1, 0.2)}


# refute_intervals

intervals = refuter("refute_intervals", 2, ltcore.Intervals(1))
intervals.public(points=[1, 2, 3])
intervals.public(points=[5, 9, -4])
intervals.public(points=[7, 2, 7])
intervals.public(points=[4, 4, 4])


@intervals.hidden
def three_different_points(rng):
    for order in itertools.permutations(range(3)):
        xs = sorted(distinct(rng, 3))
        yield {"points": [xs[i] for i in order]}


@intervals.hidden
def points_that_coincide(rng):
    for pattern in itertools.product((0, 1), repeat=3):
        xs = sorted(distinct(rng, 2))
        yield {"points": [xs[i] for i in pattern]}


@intervals.mistake
def taken_as_sorted(points):
    """Your labels never change. Do the points always arrive from left to right?"""
    return [1, -1, 1]


@intervals.mistake
def chosen_by_value(points):
    """When points coincide, you give the copies one label. What could you do that no interval can?"""
    return [-1 if x == sorted(points)[1] else 1 for x in points]


@intervals.mistake
def labels_reversed(points):
    """A very short interval gives your labelling. Which label goes inside an interval?"""
    return [-label for label in refute_intervals(points)]


@intervals.also_right
def by_elimination(points):
    given = {tuple(1 if a <= x <= b else -1 for x in points) for a in points for b in points}
    return next(y for y in itertools.product((1.0, -1.0), repeat=3) if y not in given)


# rectangle_certificate

four_points = certificate("rectangle_certificate", 2, shatters_by_rectangles)


def tight_boxes(points):
    boxes = [(9, 9, 9, 9)]
    for size in range(1, 5):
        for chosen in itertools.combinations(points, size):
            xs, ys = zip(*chosen, strict=True)
            boxes.append((min(xs), max(xs), min(ys), max(ys)))
    return boxes


@four_points.mistake
def corners_of_a_square():
    """A rectangle that holds two opposite corners of your square holds all four. Try another shape."""
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    return square, tight_boxes(square)


@four_points.mistake
def corners_for_sides():
    """Your points will do. Check the order in which a rectangle's four numbers are read."""
    diamond = [(0, 1), (1, 0), (2, 1), (1, 2)]
    return diamond, [(left, bottom, right, top) for left, right, bottom, top in tight_boxes(diamond)]


@four_points.also_right
def a_tiny_pinwheel_in_arrays():
    points = np.array([(0, 1), (1, 3), (3, 2), (2, 0)]) * 1e-200 / 3
    return [points, np.array(tight_boxes(points))]


# refute_rectangles

RECTANGLES = ltcore.Rectangles(2)
rectangles = refuter("refute_rectangles", 3, RECTANGLES)
# No four points of a public case are shattered, since they would answer the question before.
rectangles.public(points=[(8, 1), (1, 7), (4, 5), (9, 8), (0, 0)])
rectangles.public(points=[(0, 0), (4, 0), (4, 4), (0, 4), (2, 0)])
rectangles.public(points=[(1, 9), (0, 0), (2, 9), (2, -9), (1, -9)])
rectangles.public(points=[(3, 1), (3, 5), (3, 2), (3, 9), (3, 4)])
rectangles.public(points=[(0, 0), (5, 1), (0, 0), (2, 6), (5, 1)])


def respaced(rng, pattern):
    """Move the rows and columns of a small pattern, keeping or reversing their order."""
    xs, ys = (sorted(distinct(rng, 5), reverse=bool(rng.integers(2))) for _ in "xy")
    return [(xs[i], ys[j]) for i, j in pattern]


@rectangles.hidden
def no_shared_coordinates(rng):
    # In these patterns only one point is not an extreme.
    patterns = [(1, 4, 2, 0, 3), (2, 0, 1, 4, 3), (1, 0, 3, 4, 2), (2, 4, 3, 0, 1)] * 2
    patterns += [tuple(rng.permutation(5)) for _ in range(3)]
    sets = [respaced(rng, list(enumerate(pattern))) for pattern in patterns]
    left, reach = int(rng.integers(-90, 90)), int(rng.integers(40, 90))
    heights = (0, -reach, reach - 9, reach, 9 - reach)
    sets.append([(left + step, height) for step, height in enumerate(heights)])
    yield from in_telling_orders(rng, RECTANGLES, sets)


@rectangles.hidden
def shared_rows_and_columns(rng):
    patterns = [
        [(0, 0), (4, 0), (4, 4), (0, 4), (2, 0)],
        [(0, 1), (0, 3), (1, 4), (4, 2), (2, 0)],
        [(1, 0), (3, 0), (4, 1), (2, 4), (0, 2)],
        [(0, 0), (0, 2), (1, 4), (4, 3), (3, 0)],
        [(0, 2), (2, 0), (4, 2), (2, 4), (4, 4)],
    ]
    lines = [[(2, j) for j in range(5)], [(i, 2) for i in range(5)]]
    yield from in_telling_orders(rng, RECTANGLES, [respaced(rng, p) for p in patterns * 2 + lines])


@rectangles.hidden
def repeated_points(rng):
    diamond = [(0, 2), (2, 0), (4, 2), (2, 4)]
    patterns = [[*diamond, point] for point in diamond] * 2
    patterns += [[(0, 0)] * 5, [(0, 0)] * 3 + [(1, 1)] * 2, [*diamond[:3], *diamond[:2]]]
    yield from in_telling_orders(rng, RECTANGLES, [respaced(rng, pattern) for pattern in patterns])


@rectangles.mistake
def every_point_on_the_box(points):
    """You need a point strictly inside the others, and there may be none. Where else may it lie?"""
    array = np.array(points)
    return np.where(((array == array.min(axis=0)) | (array == array.max(axis=0))).any(axis=1), 1, -1)


@rectangles.mistake
def nearest_the_centre(points):
    """The point nearest the mean can still stick out on one side. Do rectangles care about distances?"""
    distances = np.linalg.norm(points - np.mean(points, axis=0), axis=1)
    return np.where(np.arange(5) == distances.argmin(), -1, 1)


@rectangles.mistake
def inside_and_outside_swapped(points):
    """A small rectangle often gives your labelling. Which points do you want to force it to contain?"""
    return [-label for label in refute_rectangles(points)]


@rectangles.also_right
def one_point_that_the_others_enclose(points):
    for i, point in enumerate(points):
        others = np.delete(points, i, axis=0)
        if (others.min(axis=0) <= point).all() and (point <= others.max(axis=0)).all():
            return np.where(np.arange(5) == i, -1, 1)


hw.written(
    "why_five_always_fail",
    points=3,
    rubric=[
        "1 point: names a labelling for any five points, such as +1 for one extreme point on each side.",
        "1 point: at most four points are needed for the four sides, so one is left over, even with ties.",
        "1 point: a rectangle that holds the +1 points holds their closed box, and so a -1 point.",
    ],
)


# halfplane_certificate

three_points = certificate("halfplane_certificate", 1, shatters_by_halfplanes)


@three_points.mistake
def points_on_a_line():
    """Your points lie on one line. Can a half-plane single out the middle one?"""
    return [(0, 0), (1, 0), (2, 0)], [(side, 0, side * (0.5 - cut)) for side in (-1, 1) for cut in range(4)]


@three_points.mistake
def lines_through_the_origin():
    """All your lines pass through the origin, which is one of your points. What label does it get?"""
    weights = [w for w in itertools.product((-1, 0, 1), repeat=2) if any(w)]
    return [(0, 0), (1, 0), (0, 1)], [(w1, w2, 0) for w1, w2 in weights]


@three_points.also_right
def decimals_on_the_boundary():
    # Only the last half-plane gives (1, 1, -1), and in floats its 0.3 - 0.1 - 0.2 is below zero.
    constant = [(0, 0, 0), (0, 0, -1)]
    one_in = [(-1, -1, 0.4), (1, 0, -0.4), (0, 1, -0.5)]
    two_in = [(1, 1, -0.5), (-1, 0, 0.3), (1, -1, -0.2)]
    return [(0.3, 0.1), (0.4, 0.1), (0.3, 0.5)], constant + one_in + two_in


@three_points.also_right
def a_sliver_of_a_triangle():
    far = 10**40
    targets = itertools.product((-1, 1), repeat=3)
    return [(0, 0), (far, far), (far, far + 1)], [
        (Fraction(b - a, far) - (c - b), c - b, a) for a, b, c in targets
    ]


# refute_halfplanes

HALF_PLANES = ltcore.HalfSpaces(2)
halfplanes = refuter("refute_halfplanes", 4, HALF_PLANES)
halfplanes.public(points=[(0, 0), (4, 0), (5, 3), (1, 4)])
halfplanes.public(points=[(0, 0), (4, 0), (1, 4), (5, 3)])
halfplanes.public(points=[(0, 0), (6, 0), (2, 1), (1, 6)])
halfplanes.public(points=[(0, 0), (4, 4), (5, 0), (1, 1)])
halfplanes.public(points=[(2, 9), (2, 1), (2, 4), (2, 6)])
halfplanes.public(points=[(1, 1), (1, 1), (5, 2), (3, 7)])


def slanted(rng, pattern):
    """Turn, stretch and shift points with coordinates from 0 to 9, which keeps lines as lines."""
    a, b = (rng.integers(1, 4, size=2) * rng.choice([-1, 1], size=2)).tolist()
    left, bottom = distinct(rng, 2, reach=40)
    return [(left + a * x - b * y, bottom + b * x + a * y) for x, y in pattern]


def four_scattered(rng, *, convex):
    while True:
        points = list(zip(distinct(rng, 4), distinct(rng, 4), strict=True))
        is_general = ltcore.in_general_position(points)
        if is_general and (HALF_PLANES.unrealizable_labelling(points).sum() == 0) == convex:
            return points


@halfplanes.hidden
def corners_of_a_quadrilateral(rng):
    # The longest of the six distances in the last one is a side, not a diagonal.
    sets = [four_scattered(rng, convex=True) for _ in range(8)]
    sets.append(slanted(rng, [(0, 0), (9, 0), (6, 1), (3, 1)]))
    yield from in_telling_orders(rng, HALF_PLANES, sets)


@halfplanes.hidden
def one_point_inside_a_triangle(rng):
    sets = [four_scattered(rng, convex=False) for _ in range(8)]
    yield from in_telling_orders(rng, HALF_PLANES, sets)


@halfplanes.hidden
def points_on_a_line_or_very_nearly(rng):
    sets = [slanted(rng, [(0, 0), (int(rng.integers(1, 9)), 0), (9, 0), (x, 3)]) for x in (0, 2, 5, 7, 9)]
    far = int(rng.integers(60, 100))
    # The third point is inside the triangle of the others, by about 1/100 of a unit.
    sets.append([(0, 0), (far, far - 1), (far - 1, far - 2), (30, -30)])
    for _ in range(2):
        steps = distinct(rng, 4, reach=30)
        sets += [
            [(steps[0], s) for s in steps],
            [(s, steps[0]) for s in steps],
            [(s, 7 - 3 * s) for s in steps],
        ]
    yield from in_telling_orders(rng, HALF_PLANES, sets)


@halfplanes.hidden
def points_that_are_repeated(rng):
    for first, second in itertools.combinations(range(4), 2):
        points = four_scattered(rng, convex=True)
        points[second] = points[first]
        yield {"points": points}
    for steps in [(0, 0, 0, 0), (0, 0, 0, 1), (1, 0, 1, 1), (0, 1, 0, 1), (0, 2, 2, 1), (2, 0, 0, 1)]:
        yield {"points": slanted(rng, [(step, 0) for step in steps])}


@halfplanes.mistake
def taken_as_corners_in_order(points):
    """Your labels never change. Do the points always arrive in order round a quadrilateral?"""
    return [1, -1, 1, -1]


@halfplanes.mistake
def always_two_against_two(points):
    """You always split the points two and two. Do any four points form a quadrilateral with no dent?"""
    offsets = points - np.mean(points, axis=0)
    return np.where(
        np.argsort(np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]), kind="stable")) % 2, -1, 1
    )


@halfplanes.mistake
def one_line_forgotten(points):
    """On one kind of input you give every point the same label. When is every area zero?"""
    is_flat = not any(signed_area(*triple) for triple in itertools.combinations(points, 3))
    return [-1] * 4 if is_flat else refute_halfplanes(points)


@halfplanes.also_right
def from_the_null_space(points):
    weights = np.linalg.svd(np.vstack([np.transpose(points), np.ones(4)]))[2][-1]
    return np.where(weights >= 0, 1, -1)


@halfplanes.also_right
def case_by_case(points):
    for i, j, k in itertools.permutations(range(4), 3):
        if signed_area(points[i], points[j], points[k]) == 0 and points[i] <= points[j] <= points[k]:
            return tuple(1 if index == j else -1 for index in range(4))
    for order in itertools.permutations(range(4)):
        p, q, r, s = (points[i] for i in order)
        if min(signed_area(p, q, s), signed_area(q, r, s), signed_area(r, p, s)) > 0:
            return tuple(1 if index == order[3] else -1 for index in range(4))
        if (
            signed_area(p, q, r) * signed_area(p, q, s) < 0
            and signed_area(r, s, p) * signed_area(r, s, q) < 0
        ):
            return tuple(1 if index in order[:2] else -1 for index in range(4))


# my_vc_dimension


@hw.personal(pool=50)
def colleagues_model(rng):
    return {"k": int(rng.integers(8, 200))}


quadratic = hw.value("my_vc_dimension", points=1, reference=lambda my: math.comb(my.k + 2, 2))


@quadratic.mistake
def weights_counted(my):
    """That is the number of weights. Write out the features for k = 2: are they all different?"""
    return 1 + my.k + my.k**2


@quadratic.mistake
def squares_left_out(my):
    """You have dropped too many products. What does the model get when i equals j?"""
    return 1 + my.k + math.comb(my.k, 2)


@quadratic.mistake
def constant_left_out(my):
    """You are very close. Have you counted every kind of feature?"""
    return my.k + math.comb(my.k + 1, 2)


@quadratic.also_right
def duplicates_subtracted(my):
    return 1 + my.k + my.k**2 - my.k * (my.k - 1) / 2


# sine_frequency


def fits_the_labels(result, expected, labels):
    assert isinstance(result, int | float | Fraction), "Return one number, c."
    advice = " A float keeps only 53 binary digits." if isinstance(result, float) and len(labels) > 50 else ""
    for i, label in enumerate(labels, start=1):
        x = Fraction(1, 2**i)
        assert sine_label(result, x) == label, (
            f"At x_{i} = 2^-{i}, c * x leaves the remainder {float(Fraction(result) * x % 2):.6g} after "
            f"division by 2, so the label is {-label:+}, not {label:+}.{advice}"
        )


# The verifier needs no expected value, so the reference only counts the points.
sines = hw.function(
    "sine_frequency",
    points=4,
    judged_by=Satisfies(fits_the_labels, fits_the_labels),
    reference=lambda labels: len(labels),
)
sines.public(labels=[1])
sines.public(labels=[-1, 1])
sines.public(labels=[1, -1, -1, 1, -1])
sines.public(labels=[-1, 1, 1, -1, -1, 1, -1] * 10)


def tosses(rng, low, high):
    return [*rng.choice([-1, 1], size=rng.integers(low, high) - 1).tolist(), -1]


@sines.hidden
def every_labelling_of_a_few_points(rng):
    for n in (1, 2, 3):
        for labels in ltcore.all_labellings(n).tolist():
            yield {"labels": labels}
    yield {"labels": tosses(rng, 5, 8)}


@sines.hidden
def too_many_points_to_search(rng):
    for first in (-1, 1, -1, 1):
        yield {"labels": [first, *tosses(rng, 30, 45)]}
    for label in (-1, 1):
        yield {"labels": [label] * int(rng.integers(30, 45))}


@sines.hidden
def too_many_points_for_floats(rng):
    for first in (-1, 1, -1):
        yield {"labels": [first, *tosses(rng, 70, 100)]}
    yield {"labels": [1] * 99 + [-1]}


@sines.mistake
def lands_on_a_zero(labels):
    """Just one label is wrong. What is the sine at that point, and what label does that value get?"""
    return sine_frequency(labels) - 1


@sines.mistake
def alpha_for_c(labels):
    """That is alpha. The question asks for c: where does pi come in?"""
    return math.pi * sine_frequency(labels)


@sines.mistake
def points_counted_from_0(labels):
    """Your labels come out shifted by one place. Which point does `labels[0]` belong to?"""
    return 1 + sum(2**i for i, label in enumerate(labels) if label == -1)


@sines.mistake
def worked_in_floats(labels):
    """Your construction is right until c is large. Does every step stay an `int` or a `Fraction`?"""
    return float(sine_frequency(labels))


@sines.mistake
def worked_in_numpy_integers(labels):
    """Your construction is right until c is large. How big can a numpy integer be?"""
    return 1 + np.sum(2 ** np.arange(1, len(labels) + 1) * (np.array(labels) == -1))


@sines.also_right
def by_narrowing_from_the_last_point(labels):
    c = Fraction(1, 3)
    for i in range(len(labels), 0, -1):
        if sine_label(c, Fraction(1, 2**i)) != labels[i - 1]:
            c += 2**i
    return c


@sines.also_right
def as_a_negative_frequency(labels):
    return -int("".join("1" if label == 1 else "0" for label in reversed(labels)) + "1", 2)


hw.written(
    "one_knob",
    points=3,
    rubric=[
        "1 point: the number of parameters does not bound the VC dimension, except for linear classifiers.",
        "1 point: one set that is not shattered gives no upper bound; every set of that size must fail.",
        "1 point: sines that fit the 100 points give the next one either label, so the fit says nothing.",
    ],
)
