import itertools
import math

import numpy as np

import ltcore

from ...shared import distinct
from ..answers import is_shattered, vc_dimension
from . import hw
from ._helpers import SMALL_TABLE, as_table, planted

# Which side of the boundary the dimension lies on is half of the question.
dimension = hw.function(
    "vc_dimension",
    points=2,
    reference=lambda table: ltcore.FiniteClass.from_table(table).vc_dimension,
    relations={"off by one": 0.5},
)
dimension.public(table=SMALL_TABLE)
dimension.public(table=as_table("----", "+---", "++--", "+++-", "++++"))
dimension.public(table=as_table("+---", "--+-", "---+", "--++"))
dimension.public(table=as_table("--+", "-++", "+-+", "+++"))
dimension.public(table=as_table("+-+"))


@dimension.hidden(weight=3)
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
        yield {"table": rng.permutation(hypothesis_class.dichotomies(distinct(rng, 5)))}
    cube = rng.permutation(ltcore.all_labellings(int(rng.integers(4, 6))))
    yield {"table": cube}
    yield {"table": cube[1:]}
    # Every hypothesis agrees on the last point, so not even every single point is shattered.
    yield {"table": np.column_stack([cube, np.ones(len(cube), dtype=int)])}


@dimension.mistake(credit=0.25)
def every_set_required(table):
    """One set that is not shattered pulls your answer down. How many sets of size d must be shattered?"""
    n = table.shape[1]
    sets = (columns for k in range(1, n + 1) for columns in itertools.combinations(range(n), k))
    return next((len(columns) - 1 for columns in sets if not is_shattered(table, list(columns))), n)


@dimension.mistake(credit=0.25)
def first_columns_only(table):
    """You try one set of each size. If the first k points are not shattered, could k others be?"""
    return sum(is_shattered(table, list(range(k + 1))) for k in range(table.shape[1]))


@dimension.mistake(credit=0.5)
def grown_greedily(table):
    """You keep a point for good once it fits. Must the largest shattered set contain your first choice?"""
    kept = []
    for column in range(table.shape[1]):
        if is_shattered(table, [*kept, column]):
            kept.append(column)
    return len(kept)


@dimension.mistake(credit=0.5)
def break_point_returned(table):
    """You are very close. Is any set of your size shattered?"""
    return vc_dimension(table) + 1


@dimension.mistake(credit=0)
def logarithm_of_the_size(table):
    """The number of hypotheses only limits d from above. Do many hypotheses have to be varied ones?"""
    return int(math.log2(len(table)))


@dimension.mistake(credit=0.75)
def whole_set_never_tried(table):
    """You are right unless all the points together are shattered. What is the largest size that you try?"""
    return min(vc_dimension(table), table.shape[1] - 1)


@dimension.mistake(credit=0.75)
def never_zero(table):
    """You are right unless the class is very poor. What is d if not even one point is shattered?"""
    return max(vc_dimension(table), 1)


@dimension.mistake(credit=0.25)
def logarithm_of_the_distinct_rows(table):
    """Counting different rows only limits d from above. How many points do thresholds shatter?"""
    return int(math.log2(len(np.unique(table, axis=0))))


@dimension.also_right
def over_all_subsets(table):
    masks = np.array(list(itertools.product((False, True), repeat=table.shape[1])))[1:]
    return max(
        (m.sum() for m in masks if len({bytes(row) for row in table[:, m] > 0}) == 2 ** m.sum()), default=0
    )
