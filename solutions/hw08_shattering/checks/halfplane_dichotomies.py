import itertools

import numpy as np

from autograder.course import AnyOrder

from ...shared import HALF_PLANES, scattered
from ..answers import all_labellings, halfplane_dichotomies
from . import hw
from ._helpers import as_set, inequalities_hold, slanted_in_any_order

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
    yield {"points": scattered(rng, 1)}
    # Each labelling may cost a linear program, so one set holds three points on a line, the corners of a
    # quadrilateral, and a point that is only just inside a triangle.
    for pattern in ([(0, 0), (4, 0), (8, 0), (5, 4), (3, 7)], [(0, 0), (0, 0), (1, 2)]):
        yield {"points": slanted_in_any_order(rng, pattern)}


@halves.mistake(credit=0.75)
def constants_omitted(points):
    """You are two labellings short. Must the line pass between the points?"""
    return {labels for labels in halfplane_dichotomies(points) if len(set(labels)) == 2}


@halves.mistake(credit=0.5)
def failures_returned(points):
    """These are the grey panels, not the white ones. Which labellings count as dichotomies?"""
    return all_labellings(len(points)) - halfplane_dichotomies(points)


@halves.mistake(credit=0.5)
def opposites_left_out(points):
    """You have half of the labellings. What if a half-plane faces the other way?"""
    return {labels for labels in halfplane_dichotomies(points) if labels[0] == 1}


@halves.mistake(credit=0)
def nothing_ruled_out(points):
    """You return every labelling. Can a half-plane single out the middle one of three points on a line?"""
    return all_labellings(len(points))


@halves.also_right
def with_opposites_for_free(points):
    halves = [(1, *rest) for rest in itertools.product((1, -1), repeat=len(points) - 1)]
    found = np.array([labels for labels in halves if inequalities_hold(points, labels)])
    return np.vstack([found, -found])
