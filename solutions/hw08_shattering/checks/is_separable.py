from ...shared import HALF_PLANES, scattered, shuffled
from . import hw
from ._helpers import as_set, grid, inequalities_hold, slanted_in_any_order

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


def either_side_of_possible(rng, points, signs):
    """Yield a separable labelling times each sign, and one that is a single label away from separable."""
    possible = as_set(HALF_PLANES.dichotomies(points))
    labels = shuffled(rng, sorted(y for y in possible if len(set(y)) == 2))[0]
    near = {(*y[:i], -y[i], *y[i + 1 :]) for y in possible for i in range(len(points))} - possible
    for sign in signs:
        yield {"points": points, "labels": tuple(sign * label for label in labels)}
    yield {"points": points, "labels": shuffled(rng, sorted(near))[0]}


@separable.hidden(weight=3)
def points_in_general_position(rng):
    for n, signs in [(4, [1]), (5, [1]), (7, [1]), (10, [1, -1])]:
        yield from either_side_of_possible(rng, scattered(rng, n), signs)
    x, y = rng.integers(1, 100, size=2).tolist()
    for label in (-1, 1):
        yield {"points": [(x, y), (-x, -y), (y, -x)], "labels": (label,) * 3}
        yield {"points": [(x, y)], "labels": (label,)}


@separable.hidden
def points_on_a_line_and_repeated_points(rng):
    repeated = [(0, 0), (0, 0), (3, 1), (1, 2)]
    for pattern, signs in [(grid(4, 1), [1, -1]), (grid(3, 3), [1, -1]), (repeated, [1])]:
        yield from either_side_of_possible(rng, slanted_in_any_order(rng, pattern), signs)
    step = int(rng.integers(1, 20))
    yield {"points": [(step, 0), (2 * step, 0), (3 * step, 0)], "labels": (1, 1, -1)}
    yield {"points": [(0, step), (0, 2 * step)], "labels": (-1, 1)}
    yield {"points": [(step, 3)] * 2, "labels": (1, -1)}


@separable.hidden
def narrow_gaps(rng):
    for mirror in (1, -1):
        far = int(rng.integers(60, 100))
        # The third point misses the segment between the first two by about 1/100 of a unit.
        ends, beside = [(0, 0), (mirror * far, far - 1)], (mirror * (far - 1), far - 2)
        for side in (1, -1):
            points = [*ends, beside, (mirror * side * 30, -side * 30)]
            yield {"points": points, "labels": (mirror, mirror, -mirror, mirror)}


@separable.mistake(credit=0.5)
def default_bounds(points, labels):
    """You miss every half-plane that needs a negative weight. What does `linprog` assume of its unknowns?"""
    return inequalities_hold(points, labels, bounds=(0, None))


@separable.mistake(credit=0.5)
def no_intercept(points, labels):
    """You find only the lines that pass through the origin. How many unknowns are there?"""
    return inequalities_hold(points, labels, intercept=0)


@separable.mistake(credit=0)
def no_margin(points, labels):
    """You call everything separable. Would weights that are all zero pass your test?"""
    return inequalities_hold(points, labels, margin=0)


@separable.mistake(credit=0.75)
def one_label_taken_as_impossible(points, labels):
    """You are right unless all the labels are the same. Must the line pass between the points?"""
    return len(set(labels)) == 2 and inequalities_hold(points, labels)


@separable.also_right
def by_linear_programming(points, labels):
    return inequalities_hold(points, labels)
