"""Time ltcore beside its peers, and check that each algorithm grows as it should.

python benchmarks/ltcore_headline.py
"""

import math
from collections.abc import Callable
from functools import partial

import ltcore_peers as peers
import numpy as np
from ltcore_peers import noisy, seconds, shown

import ltcore


def side_by_side() -> None:
    problem, at, points = ltcore.polynomial_problem(), np.linspace(0, 1, 1000), noisy(12, 2)[0]
    half_planes = ltcore.HalfSpaces(2)
    assert half_planes.dichotomies(points).tolist() == peers.dichotomies_by_lp(points)
    races: list[tuple[str, Callable[[], object], Callable[[], object], int]] = [
        (
            f"bias-variance, degree {degree}, against mlxtend",
            partial(
                ltcore.bias_variance,
                ltcore.PolynomialRegression(degree),
                problem,
                100,
                trials=200,
                at=at,
                rng=0,
            ),
            partial(peers.mlxtend_bias_variance, degree, 100, 200, at),
            50,
        )
        for degree in (1, 3, 15)
    ]
    title = "half-plane dichotomies of 12 points, against an LP each"
    races.append(
        (title, partial(half_planes.dichotomies, points), partial(peers.dichotomies_by_lp, points), 500)
    )
    print("| Job | ltcore | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    for title, ours, theirs, goal in races:
        mine, other = seconds(ours, 1), seconds(theirs, 1)
        print(f"| {title} | {shown(mine)} | {shown(other)} | {other / mine:,.0f}x | {goal}x |")


def growth() -> None:
    half_planes = ltcore.HalfSpaces(2)
    jobs: list[tuple[str, str, int, Callable[[int], Callable[[], object]]]] = [
        ("threshold ERM", "m log m", 10**6, lambda m: partial(ltcore.Thresholds().erm, *noisy(m, 1))),
        ("half-plane ERM", "m^2 log m", 500, lambda m: partial(half_planes.erm, *noisy(m, 2))),
        ("rectangle ERM", "m^2", 500, lambda m: partial(ltcore.Rectangles(2).erm, *noisy(m, 2))),
        (
            "half-plane dichotomies",
            "m^3 (the output)",
            200,
            lambda m: partial(half_planes.dichotomies, noisy(m, 2)[0]),
        ),
        (
            "counting half-plane dichotomies",
            "m^2 log m",
            200,
            lambda m: partial(half_planes.count_dichotomies, noisy(m, 2)[0]),
        ),
    ]
    print("\n| Job | m | Time at m/2 | At m | At 2m | Measured power | Algorithm |\n" + "|---" * 7 + "|")
    for title, cost, m, job in jobs:
        times = [seconds(job(size), 1) for size in (m // 2, m, 2 * m)]
        power = math.log(times[2] / times[0], 4)
        print(f"| {title} | {m:,} | {' | '.join(map(shown, times))} | {power:.2f} | {cost} |")


if __name__ == "__main__":
    side_by_side()
    growth()
