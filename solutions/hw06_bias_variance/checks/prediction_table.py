import math
from functools import partial
from statistics import NormalDist

import numpy as np

from autograder.course import Draws

from ...shared import whole
from ..answers import prediction_table
from . import hw
from ._helpers import decimals


def normal_sample(n, rng, level):
    """Draws n examples with x from N(0, 1) and, independently, y from N(level, 1)."""
    return rng.standard_normal(n), rng.normal(level, 1, n)


def tilted_mean(x, y, tilt):
    """Returns a line of height mean(y) at 0, whose slope is tilt + mean(x)."""
    height, slope = sum(y.tolist()) / len(y), tilt + sum(x.tolist()) / len(x)
    return lambda points: height + slope * points


def law_of_a_row(learner, sampler, n, K, points):
    """A weighted sum of a row is linear in mean(x) and mean(y), which are independent and normal."""
    weights = np.arange(1, len(points) + 1)
    of_height, of_slope = weights.sum(), weights @ points
    centre = of_height * sampler.keywords["level"] + of_slope * learner.keywords["tilt"]
    return NormalDist(centre, math.hypot(of_height, of_slope) / math.sqrt(n)).cdf


def table_case(n, level, tilt, points):
    sampler, learner = partial(normal_sample, level=float(level)), partial(tilted_mean, tilt=float(tilt))
    return {"learner": learner, "sampler": sampler, "n": n, "K": 200, "points": points}


rows = hw.function("prediction_table", points=2, judged_by=Draws(), reference=law_of_a_row)


@rows.probe
def one_number_for_each_row(prediction_table, learner, sampler, n, K, points, rng):
    """Makes the table, and sums each row with weights 1, 2, 3, ... Those sums are the draws below."""
    table = np.asarray(prediction_table(learner, sampler, n, K, points, rng), dtype=float)
    if table.shape != (K, len(points)):
        raise ValueError(f"the table should have shape {(K, len(points))}, not {table.shape}")
    return table @ np.arange(1, len(points) + 1)


rows.public(**table_case(3, 2, 1, np.linspace(0, 1, 12)))


@rows.hidden
def other_samplers_and_sizes(rng):
    # The first case has enough rows to tell samples of one example from samples of two.
    for n, size, K in [(1, 12, 700), (2, 3, 200), (whole(rng, 25, 40), 1, 80)]:
        level, tilt = decimals(rng, 1, 2) * size, decimals(rng, 2, 4)
        yield table_case(n, level, tilt, decimals(rng, 0.5, 2, size)) | {"K": K}
    # A square table has the right shape either way round, so a transposed one can be recognised.
    yield table_case(2, decimals(rng, 1, 2), decimals(rng, 20, 40), np.linspace(0, 2, 40)) | {"K": 40}


@rows.mistake(credit=0.25)
def one_sample_reused(learner, sampler, n, K, points, rng):
    """All your rows are the same. Is a new sample drawn for each, from a generator that keeps running?"""
    return np.tile(learner(*sampler(n, rng))(points), (K, 1))


@rows.mistake(credit=0.5)
def new_fit_for_each_entry(learner, sampler, n, K, points, rng):
    """The entries of one row come from different fits. How many samples should the whole table take?"""
    return np.hstack([prediction_table(learner, sampler, n, K, np.array([point]), rng) for point in points])


@rows.mistake(credit=0.75)
def one_column_for_each_fit(learner, sampler, n, K, points, rng):
    """Your table has its rows and columns swapped. What should one row hold?"""
    return prediction_table(learner, sampler, n, K, points, rng).T


@rows.mistake(credit=0.75)
def one_row_left_as_zeros(learner, sampler, n, K, points, rng):
    """One row of your table is still all zeros. Where does your loop start, and where does it stop?"""
    table = prediction_table(learner, sampler, n, K, points, rng)
    table[0] = 0
    return table


@rows.also_right
def filled_from_one_long_sample(learner, sampler, n, K, points, rng):
    x, y = sampler(n * K, rng)
    predictors = [learner(x[k::K], y[k::K]) for k in range(K)]
    return [list(predictor(points)) for predictor in predictors]
