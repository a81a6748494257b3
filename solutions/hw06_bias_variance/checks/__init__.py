from autograder.course import Assignment

from ...shared import STANDARD_RELATIONS, whole

hw = Assignment(relations=STANDARD_RELATIONS, demand_cost=0.25)


@hw.personal(pool=60)
def draws_to_average(rng):
    while True:
        n, mean = whole(rng, 4, 12), whole(rng, 12, 40) / 10
        # The average's variance stays under mean^2, where the right alpha and the mistakes are well apart.
        variance = round(n * mean**2 * rng.uniform(0.15, 0.7), 1)
        if variance != 1:  # Or squaring it by mistake would not show.
            return {"n": n, "mean": mean, "variance": variance}
