import itertools
import math
from fractions import Fraction
from functools import partial

import numpy as np
from scipy import optimize, special

import ltcore
from autograder.course import AnyOrder, Assignment, Plot, Values

from .answers import (
    all_labellings,
    break_point,
    cover_count,
    halfplane_dichotomies,
    interval_dichotomies,
    plot_growth,
    rectangle_dichotomies,
)

hw = Assignment()
HALF_PLANES = ltcore.HalfSpaces(2)


def as_set(rows):
    return set(map(tuple, rows.tolist()))


def shuffled(rng, items):
    return [items[i] for i in rng.permutation(len(items))]


def distinct(rng, n, reach=100):
    return (rng.choice(2 * reach + 1, size=n, replace=False) - reach).tolist()


def scattered(rng, n):
    """Return points in general position that share no coordinate."""
    while True:
        points = list(zip(distinct(rng, n), distinct(rng, n), strict=True))
        if ltcore.in_general_position(points):
            return points


def slanted(rng, points):
    """Turn, stretch and shift points with coordinates from 0 to 9, which keeps lines as lines."""
    a, b = (rng.integers(1, 4, size=2) * rng.choice([-1, 1], size=2)).tolist()
    left, bottom = distinct(rng, 2, reach=40)
    return shuffled(rng, [(left + a * x - b * y, bottom + b * x + a * y) for x, y in points])


def grid(columns, rows):
    return list(itertools.product(range(columns), range(rows)))


# all_labellings

every = hw.function(
    "all_labellings", points=1, judged_by=AnyOrder(), reference=lambda n: as_set(ltcore.all_labellings(n))
)
every.public(n=2)
every.public(n=3)
every.public(n=0)


@every.hidden
def from_no_points_to_many(rng):
    for n in (0, 1, 4, int(rng.integers(5, 9))):
        yield {"n": n}


@every.mistake
def zeros_and_ones(n):
    """You have the right number of tuples. Which two values may a label take in this course?"""
    return set(itertools.product((0, 1), repeat=n))


@every.mistake
def order_ignored(n):
    """You have one labelling for each number of +1s. Are (1, -1) and (-1, 1) the same labelling?"""
    return set(itertools.combinations_with_replacement((-1, 1), n))


@every.also_right
def from_binary_digits(n):
    return 2.0 * (np.arange(2**n)[:, None] >> np.arange(n) & 1) - 1


# dichotomies


def above(x, t):
    """Gives +1 when x > t."""
    return 1 if x > t else -1


def leaves_remainder(x, divisor, remainder):
    """Gives +1 when x leaves this remainder."""
    return 1 if x % divisor == remainder else -1


given = hw.function("dichotomies", points=1, judged_by=AnyOrder())
given.public(hypotheses=[partial(above, t=t) for t in (0, 3, 4, 8)], points=[5, 1, 9])
given.public(hypotheses=[partial(leaves_remainder, divisor=2, remainder=0)], points=[4, 7, 4])


@given.hidden
def hypotheses_that_look_alike(rng):
    for n in (1, 4, 6):
        cuts = distinct(rng, n + 3)
        yield {"hypotheses": [partial(above, t=t) for t in cuts], "points": distinct(rng, n)}
    for divisor in (2, 3):
        start = int(rng.integers(50))
        yield {
            "hypotheses": [partial(leaves_remainder, divisor=divisor, remainder=r) for r in (0, 1, 0)],
            "points": [start + step for step in (7, 0, 7, 2, 3)],
        }


@given.mistake
def repeats_kept(hypotheses, points):
    """You have one labelling for each hypothesis. What if two hypotheses agree on every point?"""
    return [tuple(h(x) for x in points) for h in hypotheses]


@given.mistake
def loops_swapped(hypotheses, points):
    """Look at the length of your tuples. Should there be a label for each hypothesis, or for each point?"""
    return {tuple(h(x) for h in hypotheses) for x in points}


@given.mistake
def points_sorted(hypotheses, points):
    """You have the right labels in the wrong places. Which point does label i belong to?"""
    return {tuple(h(x) for x in sorted(points)) for h in hypotheses}


@given.also_right
def as_unique_rows(hypotheses, points):
    return np.unique([list(map(h, points)) for h in hypotheses], axis=0)


# interval_dichotomies

intervals = hw.function(
    "interval_dichotomies",
    points=2,
    judged_by=AnyOrder(),
    reference=lambda xs: as_set(ltcore.Intervals(1).dichotomies(xs)),
)
intervals.public(xs=[1, 2, 3])
intervals.public(xs=[40, -7, 5])
intervals.public(xs=[2, 6, 6])
intervals.public(xs=[4])


@intervals.hidden
def different_points_in_any_order(rng):
    yield {"xs": distinct(rng, 1)}
    for n in (2, 5, 10):
        yield {"xs": distinct(rng, n)}
    yield {"xs": [x * int(rng.integers(10**5, 10**6)) for x in (0, 100, -100)] + [1, -1]}


@intervals.hidden
def repeated_points(rng):
    for different, copies in [(1, 2), (3, 1), (5, 3)]:
        xs = distinct(rng, different, reach=5)
        yield {"xs": shuffled(rng, xs + xs[:1] + rng.choice(xs, size=copies - 1).tolist())}


def runs(n):
    ends = itertools.combinations_with_replacement(range(n + 1), 2)
    return {(-1,) * start + (1,) * (stop - start) + (-1,) * (n - stop) for start, stop in ends}


@intervals.mistake
def empty_interval_forgotten(xs):
    """You are one labelling short. Must an interval contain any of the points?"""
    return interval_dichotomies(xs) - {(-1,) * len(xs)}


@intervals.mistake
def taken_as_sorted(xs):
    """Your answer depends only on how many points there are. Which point does label i belong to?"""
    return runs(len(xs))


@intervals.mistake
def copies_split(xs):
    """You are right until a point is repeated. Can one interval give two copies different labels?"""
    ranks = np.argsort(np.argsort(xs, kind="stable"))
    return {tuple(run[rank] for rank in ranks) for run in runs(len(xs))}


@intervals.mistake
def ends_always_on_points(xs):
    """You are right until all the points are the same. Must the ends of an interval be among the points?"""
    return {tuple(1 if a <= x <= b else -1 for x in xs) for a in xs for b in xs}


@intervals.also_right
def with_ends_between_the_points(xs):
    xs = np.array(xs)
    ends = np.append(np.unique(xs) - 0.5, xs.max() + 0.5)
    return np.unique([np.where((a <= xs) & (xs <= b), 1, -1) for a in ends for b in ends if a <= b], axis=0)


# rectangle_dichotomies

rectangles = hw.function(
    "rectangle_dichotomies",
    points=3,
    judged_by=AnyOrder(),
    reference=lambda points: as_set(ltcore.Rectangles(2).dichotomies(points)),
)
rectangles.public(points=[(0, 0), (1, 1), (2, 2)])
rectangles.public(points=[(0, 1), (4, 0), (2, 5)])
rectangles.public(points=[(0, 0), (3, 0), (1, 0), (1, 2)])
rectangles.public(points=[(2, 3), (2, 3)])


def respaced(rng, points):
    """Move the rows and columns of a small pattern, keeping their order."""
    xs, ys = sorted(distinct(rng, 5)), sorted(distinct(rng, 5))
    return shuffled(rng, [(xs[i], ys[j]) for i, j in points])


@rectangles.hidden
def scattered_points(rng):
    for n in (1, 4, 7):
        yield {"points": scattered(rng, n)}
    yield {"points": respaced(rng, [(0, 1), (1, 4), (2, 2), (3, 0), (4, 3)])}


@rectangles.hidden
def shared_rows_and_columns_and_repeated_points(rng):
    yield {"points": respaced(rng, grid(3, 2))}
    yield {"points": respaced(rng, [(1, 0), (1, 1), (1, 2), (0, 1), (3, 3)])}
    points = respaced(rng, shuffled(rng, grid(3, 3))[:5])
    yield {"points": shuffled(rng, points + points[:2])}


def boxed(points, chosen):
    xs, ys = [x for x, _ in chosen], [y for _, y in chosen]
    inside = (chosen and min(xs) <= x <= max(xs) and min(ys) <= y <= max(ys) for x, y in points)
    return tuple(1 if is_inside else -1 for is_inside in inside)


@rectangles.mistake
def empty_rectangle_forgotten(points):
    """You are one labelling short. Where else could a rectangle lie?"""
    return rectangle_dichotomies(points) - {(-1,) * len(points)}


@rectangles.mistake
def corners_must_be_points(points):
    """Your rectangles all have two of the points as corners. How many points can it take to pin one down?"""
    return {boxed(points, pair) for pair in itertools.product(points, repeat=2)} | {(-1,) * len(points)}


@rectangles.mistake
def boundary_taken_as_outside(points):
    """You go wrong when points share a row or a column. What label does a point on the boundary get?"""
    found = set()
    for labels in all_labellings(len(points)):
        inside = np.array(points)[np.array(labels) > 0]
        outside = np.array(points)[np.array(labels) < 0]
        if not len(inside) or not ((inside.min(0) < outside) & (outside < inside.max(0))).all(1).any():
            found.add(labels)
    return found


@rectangles.also_right
def tight_box_of_every_subset(points):
    subsets = (chosen for size in range(len(points) + 1) for chosen in itertools.combinations(points, size))
    return sorted({boxed(points, chosen) for chosen in subsets})


# is_separable

separable = hw.function(
    "is_separable",
    points=3,
    reference=lambda points, labels: labels in as_set(HALF_PLANES.dichotomies(points)),
)
separable.public(points=[(0, 0), (4, 0), (2, 3)], labels=(1, -1, -1))
separable.public(points=[(0, 0), (1, 0), (1, 1), (0, 1)], labels=(1, -1, 1, -1))
separable.public(points=[(1, 1), (2, 2), (3, 3)], labels=(1, 1, -1))
separable.public(points=[(1, 0), (0, 1), (-1, 0)], labels=(-1, -1, -1))
separable.public(points=[(2, 1), (1, 2)], labels=(-1, 1))
separable.public(points=[(0, 0), (2, 0), (1, 0)], labels=(1, 1, -1))
separable.public(points=[(0, 0), (100, 99), (99, 98), (-1, 1)], labels=(1, 1, -1, 1))


def either_side_of_possible(rng, points):
    """Yield a separable labelling, its opposite, and one that is a single label away from separable."""
    possible = as_set(HALF_PLANES.dichotomies(points))
    labels = shuffled(rng, sorted(y for y in possible if len(set(y)) == 2))[0]
    near = {(*y[:i], -y[i], *y[i + 1 :]) for y in possible for i in range(len(points))} - possible
    for chosen in (labels, tuple(-label for label in labels), shuffled(rng, sorted(near))[0]):
        yield {"points": points, "labels": chosen}


@separable.hidden
def points_in_general_position(rng):
    for n in (4, 5, 7, 10):
        yield from either_side_of_possible(rng, scattered(rng, n))
    x, y = rng.integers(1, 100, size=2).tolist()
    for label in (-1, 1):
        yield {"points": [(x, y), (-x, -y), (y, -x)], "labels": (label,) * 3}
        yield {"points": [(x, y)], "labels": (label,)}


@separable.hidden
def points_on_a_line_and_repeated_points(rng):
    for pattern in (grid(4, 1), grid(3, 3), [(0, 0), (0, 0), (3, 1), (1, 2)]):
        yield from either_side_of_possible(rng, slanted(rng, pattern))
    step = int(rng.integers(1, 20))
    yield {"points": [(step, 0), (2 * step, 0), (3 * step, 0)], "labels": (1, 1, -1)}
    yield {"points": [(0, step), (0, 2 * step)], "labels": (-1, 1)}
    yield {"points": [(step, 3)] * 2, "labels": (1, -1)}


@separable.hidden
def narrow_gaps(rng):
    for mirror in (1, -1, 1):
        far = int(rng.integers(60, 100))
        # The third point misses the segment between the first two by about 1/100 of a unit.
        ends, beside = [(0, 0), (mirror * far, far - 1)], (mirror * (far - 1), far - 2)
        for side in (1, -1):
            points = [*ends, beside, (mirror * side * 30, -side * 30)]
            yield {"points": points, "labels": (mirror, mirror, -mirror, mirror)}


def inequalities_hold(points, labels, *, intercept=1, margin=1, bounds=(None, None)):
    rows = np.array([(x, y, intercept) for x, y in points]) * np.array(labels)[:, None]
    return optimize.linprog(np.zeros(3), -rows, np.full(len(rows), -margin), bounds=bounds).success


@separable.mistake
def default_bounds(points, labels):
    """You miss every half-plane that needs a negative weight. What does `linprog` assume of its unknowns?"""
    return inequalities_hold(points, labels, bounds=(0, None))


@separable.mistake
def no_intercept(points, labels):
    """You find only the lines that pass through the origin. How many unknowns are there?"""
    return inequalities_hold(points, labels, intercept=0)


@separable.mistake
def no_margin(points, labels):
    """You call everything separable. Would weights that are all zero pass your test?"""
    return inequalities_hold(points, labels, margin=0)


@separable.also_right
def by_linear_programming(points, labels):
    return inequalities_hold(points, labels)


# halfplane_dichotomies

halves = hw.function(
    "halfplane_dichotomies",
    points=1,
    judged_by=AnyOrder(),
    reference=lambda points: as_set(HALF_PLANES.dichotomies(points)),
)
halves.public(points=[(0, 0), (4, 0), (2, 3)])
halves.public(points=[(0, 0), (2, 2), (1, 1)])


@halves.hidden
def small_sets_of_every_kind(rng):
    for n in (1, 4, 5):
        yield {"points": scattered(rng, n)}
    for pattern in (grid(4, 1), [*grid(3, 1), (1, 1)], [(0, 0), (0, 0), (1, 2)]):
        yield {"points": slanted(rng, pattern)}


@halves.mistake
def constants_omitted(points):
    """You are two labellings short. Must the line pass between the points?"""
    return {labels for labels in halfplane_dichotomies(points) if len(set(labels)) == 2}


@halves.mistake
def failures_returned(points):
    """These are the grey panels, not the white ones. Which labellings count as dichotomies?"""
    return all_labellings(len(points)) - halfplane_dichotomies(points)


@halves.also_right
def with_opposites_for_free(points):
    halves = [(1, *rest) for rest in itertools.product((1, -1), repeat=len(points) - 1)]
    found = np.array([labels for labels in halves if inequalities_hold(points, labels)])
    return np.vstack([found, -found])


# cover_count

cover = hw.function("cover_count", points=2, reference=lambda n, k: ltcore.cover_count(n, k))
cover.public(n=4, k=2)
cover.public(n=3, k=5)
cover.public(n=10, k=3)
cover.public(n=200, k=40)


@cover.hidden
def small_counts(rng):
    yield {"n": 1, "k": int(rng.integers(1, 5))}
    yield {"n": int(rng.integers(2, 6)), "k": int(rng.integers(6, 10))}
    for k in (1, 2, 4, 6):
        yield {"n": int(rng.integers(9, 25)), "k": k}


@cover.hidden(draws=4)
def counts_with_many_digits(rng):
    return {"n": int(rng.integers(300, 1001)), "k": int(rng.integers(30, 120))}


@cover.mistake
def last_term_missing(n, k):
    """That is the count for hyperplanes through the origin. How many terms does the sum have?"""
    return 2 * sum(math.comb(n - 1, i) for i in range(k))


@cover.mistake
def one_point_too_many(n, k):
    """That is the count for one more point. Compare the top of your binomial with the formula."""
    return cover_count(n + 1, k)


@cover.mistake
def added_in_floats(n, k):
    """Only your leading digits are right. A float keeps about 16: does every step stay a Python `int`?"""
    return float(cover_count(n, k))


@cover.also_right
def by_covers_recurrence(n, k):
    counts = [2] * (k + 1)
    for _ in range(n - 1):
        counts = [2] + [fewer + same for fewer, same in itertools.pairwise(counts)]
    return counts[k]


@cover.also_right
def with_scipy(n, k):
    return sum(2 * special.comb(n - 1, i, exact=True) for i in range(min(k, n - 1) + 1))


# plot_growth

picture = hw.function("plot_growth", points=2, judged_by=Plot())
picture.public(ns=[1, 2, 3, 4, 5, 6, 8])


@picture.hidden
def other_sizes(rng):
    yield {"ns": list(range(1, int(rng.integers(10, 13))))}
    yield {"ns": [2, 3, 5, 7, 10, int(rng.integers(14, 18))]}


def draw_curves(ax, ns, curves):
    for number, curve in enumerate(curves):
        ax.semilogy(ns, curve, label=f"curve {number}")
    ax.set(xlabel="n", ylabel="dichotomies")
    ax.legend()


@picture.mistake
def linear_axis(ns, ax):
    """On this axis 2^n flattens the other curves. Look up `ax.set_yscale`."""
    plot_growth(ns, ax)
    ax.set_yscale("linear")


@picture.mistake
def intervals_one_short(ns, ax):
    """Your curve for intervals is a little low. Test your formula against `interval_dichotomies([0])`."""
    n = np.array(ns)
    draw_curves(ax, n, [n + 1, n * (n + 1) / 2, n * n - n + 2, 2**n])


@picture.mistake
def single_points_left_out(ns, ax):
    """Your curve for intervals is low. Can an interval begin and end at the same point?"""
    n = np.array(ns)
    draw_curves(ax, n, [n + 1, n * (n - 1) / 2 + 1, n * n - n + 2, 2**n])


@picture.also_right
def as_smooth_polynomials(ns, ax):
    n = np.linspace(min(ns), max(ns), 300)
    draw_curves(ax, n, [n + 1, (n * n + n + 2) / 2, n * n - n + 2, 2**n])
    ax.set_yscale("log", base=2)


# break_point


def two_way_thresholds(n):
    """The growth function of thresholds that may face either way, 2n."""
    return max(2 * n, 1)


def finite_class(n, size):
    """The fastest growth that a class of this size can have, min(2^n, size)."""
    return min(2**n, size)


def half_spaces(n, k):
    """The growth function of half-spaces in k dimensions."""
    return 2**n if n <= k + 1 else 2 * sum(math.comb(n - 1, i) for i in range(k + 1))


breaking = hw.function("break_point", points=2)
breaking.public(growth=two_way_thresholds)
breaking.public(growth=partial(finite_class, size=64))
breaking.public(growth=partial(finite_class, size=2**80 - 1))


@breaking.hidden
def early_break_points(rng):
    for size in (1, 2, int(rng.integers(300, 500))):
        yield {"growth": partial(finite_class, size=size)}
    yield {"growth": partial(half_spaces, k=int(rng.integers(2, 20)))}


@breaking.hidden
def one_labelling_in_a_great_many(rng):
    yield {"growth": partial(half_spaces, k=int(rng.integers(65, 110)))}
    yield {"growth": partial(finite_class, size=2 ** int(rng.integers(120, 201)) - 1)}


@breaking.mistake
def last_shattered_size(growth):
    """Some set of your size is still shattered. What must be true at the break point?"""
    return break_point(growth) - 1


@breaking.mistake
def compared_in_floats(growth):
    """You overshoot when the counts are huge. Can a float tell 2^80 from 2^80 - 1?"""
    return next(n for n in range(1, 300) if math.log2(growth(n)) < n)


@breaking.also_right
def by_bisection(growth):
    shattered, broken = 0, 200
    while broken - shattered > 1:
        middle = (shattered + broken) // 2
        shattered, broken = (middle, broken) if growth(middle) >> middle else (shattered, middle)
    return broken


# true_of_shattering

statements = hw.choice("true_of_shattering", points=1, options="abcde", several=True)


@statements.mistake
def size_of_the_class_overlooked():
    """One more is true. How many dichotomies can one hypothesis supply, and how many does shattering take?"""
    return ["a"]


@statements.mistake
def one_fit_taken_as_a_test():
    """One of yours is false. Is a penalised fit trying only to get every training label right?"""
    return ["a", "c", "d"]


@statements.mistake
def one_set_taken_for_all():
    """One of yours is false. How many sets of that size must fail, for a size to be a break point?"""
    return ["a", "d", "e"]


@statements.mistake
def one_hypothesis_shatters():
    """One of yours is false. How many labellings of a set of points does a single hypothesis give?"""
    return ["a", "b", "d"]


@statements.also_right
def as_one_string():
    return "d and a"


hw.written(
    "why_lines_can_learn",
    points=3,
    rubric=[
        "1 point: for half-planes the growth function is a polynomial, so the bound tends to 0.",
        "1 point: with no break point it is 2^n, which outgrows the exponential, so the bound says nothing.",
        "1 point: having a break point, not being finite, is what lets a class be learned.",
    ],
)


# my_chance_of_fitting_noise


@hw.personal(pool=60)
def data_set(rng):
    k = int(rng.integers(12, 60))
    # At exactly 2(k + 1) points the answer is 1/2, which a guess would hit.
    return {"n": 2 * (k + 1) + int(rng.choice([-1, 1]) * rng.integers(2, 9)), "k": k}


noise = hw.value(
    "my_chance_of_fitting_noise",
    points=1,
    judged_by=Values(rel=1e-3),
    reference=lambda my: ltcore.cover_count(my.n, my.k) / 2**my.n,
)


@noise.mistake
def count_for_chance(my):
    """That is how many labellings can be fitted. Out of how many equally likely ones?"""
    return cover_count(my.n, my.k)


@noise.mistake
def chance_of_failing(my):
    """That is the chance that every half-space makes an error. What was asked?"""
    return 1 - cover_count(my.n, my.k) / 2**my.n


@noise.mistake
def one_dimension_short(my):
    """That is the chance for hyperplanes through the origin. How many terms does Cover's sum have?"""
    return cover_count(my.n, my.k - 1) / 2**my.n


@noise.also_right
def as_a_binomial_tail_to_four_figures(my):
    return float(f"{special.bdtr(my.k, my.n - 1, 0.5):.4g}")


hw.written(
    "two_perfect_fits",
    points=3,
    rubric=[
        "1 point: nearly all labellings of 40 points are separable (0.9999), and almost none of 400 (1e-75).",
        "1 point: so only the large lab's fit is evidence, and the small lab risks overfitting.",
        "1 point: with one feature the class has little capacity, and the risk is underfitting.",
    ],
)


# count_halfplane_dichotomies

count = hw.function(
    "count_halfplane_dichotomies",
    points=3,
    reference=lambda points: HALF_PLANES.count_dichotomies(points),
)
count.public(points=[(0, 0), (4, 1), (5, 4), (1, 3)])
count.public(points=[(0, 0), (3, 3), (1, 1), (2, 2), (0, 5)])
count.public(points=grid(3, 3))
count.public(points=[(7, 7)])
count.public(points=[(0, 0), (4, 2), (2, 1)])
count.public(points=grid(6, 3))


@count.hidden
def small_sets(rng):
    yield {"points": scattered(rng, 1)}
    yield {"points": scattered(rng, 2)}
    yield {"points": slanted(rng, grid(int(rng.integers(4, 7)), 1))}
    yield {"points": slanted(rng, [(0, 0), (1, 0), (4, 0), (9, 0), (0, 2), (0, 7), (2, 1)])}


@count.hidden
def grids_with_holes(rng):
    for side, holes in [(4, 2), (5, 4)]:
        yield {"points": slanted(rng, grid(side, side))[holes:]}
    yield {"points": shuffled(rng, grid(int(rng.integers(5, 8)), 3))}


@count.hidden
def lines_hidden_among_scattered_points(rng):
    for n in (11, 16):
        line = slanted(rng, [(x, 0) for x in rng.choice(10, size=5, replace=False).tolist()])
        far = int(rng.integers(60, 100))
        nearly_a_line = [(0, 0), (far, far - 1), (far - 1, far - 2)]
        yield {"points": shuffled(rng, sorted({*line, *nearly_a_line, *scattered(rng, n)}))}


def turn(p, q, r):
    return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])


@count.mistake
def general_position_assumed(points):
    """That is Cover's count. Try three points on a line by hand: which labellings are lost?"""
    return cover_count(len(points), 2)


@count.mistake
def two_lost_for_each_triple(points):
    """You are right until four points share a line. Count that case by hand: do the losses overlap?"""
    triples = sum(turn(*triple) == 0 for triple in itertools.combinations(points, 3))
    return cover_count(len(points), 2) - 2 * triples


@count.mistake
def each_line_counted_once(points):
    """You treat a line through many points like a line through two. In how many places can it be cut?"""
    pairs = itertools.combinations(points, 2)
    return 2 + 2 * len({frozenset(r for r in points if turn(p, q, r) == 0) for p, q in pairs})


@count.mistake
def touched_points_kept_together(points):
    """You are right until all the points share a line. Must the points that a line touches get one label?"""
    pairs = itertools.permutations(points, 2)
    sides = {frozenset(r for r in points if turn(p, q, r) > 0) for p, q in pairs} | {frozenset()}
    return len(sides | {frozenset(points) - side for side in sides})


@count.also_right
def by_tilting_each_line(points):
    found = {frozenset(), frozenset(points)}
    for p, q in itertools.permutations(points, 2):
        left = frozenset(r for r in points if turn(p, q, r) > 0)
        touched = sorted((r for r in points if turn(p, q, r) == 0), reverse=p > q)
        found.update(left.union(touched[:size]) for size in range(len(touched) + 1))
    return len(found)


@count.also_right
def by_slopes(points):
    lines = {}
    for (x, y), (u, v) in itertools.combinations(points, 2):
        slope = None if x == u else Fraction(v - y, u - x)
        lines.setdefault((slope, x if slope is None else y - slope * x), set()).update([(x, y), (u, v)])
    return 2 + sum(2 * (len(line) - 1) for line in lines.values())
