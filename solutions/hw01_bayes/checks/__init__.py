import math

from autograder.course import Assignment

from ...shared import STANDARD_RELATIONS, decimal
from ._helpers import prior_with_boundary_at, prior_with_equal_errors, rising_and_falling

hw = Assignment(relations=STANDARD_RELATIONS, demand_cost=0.25)


@hw.personal(pool=60)
def inspector(rng):
    while True:
        factory, threshold = rising_and_falling(rng, 0.5), decimal(rng, 0.5, 0.85)
        shapes = {"positive": factory["positive"], "negative": factory["negative"]}
        prior, mistaken = (f(threshold, **shapes) for f in (prior_with_boundary_at, prior_with_equal_errors))
        if 0.04 < prior < 0.35 and not math.isclose(prior, mistaken, rel_tol=2e-3):
            return {"threshold": threshold, **shapes}
