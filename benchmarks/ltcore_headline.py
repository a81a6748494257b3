"""Time ltcore beside its peers, and check that each algorithm grows as it should.

python benchmarks/ltcore_headline.py
"""

import math
from collections.abc import Callable, Iterator
from functools import partial

import ltcore_peers as peers
import numpy as np
from ltcore_peers import noisy, seconds, shown

import ltcore

Race = tuple[str, Callable[[], object], str, Callable[[], object]]


def bias_variance_races() -> Iterator[Race]:
    at, smooth = np.linspace(0, 1, 1000), ltcore.polynomial_problem()
    kinked = ltcore.RegressionProblem(lambda x: np.abs(np.sin(5 * x)), noise_var=0.1)
    sizes = [(100, 3), (100, 15), (900, 15), (2000, 20), (10_000, 3), (10_000, 15), (30_000, 9)]
    for problem, m, degree in [*((smooth, *size) for size in sizes), (kinked, 10_000, 15)]:
        learner = ltcore.PolynomialRegression(degree)
        yield (
            f"`bias_variance`, m={m:,}, degree {degree}{', target with a kink' * (problem is kinked)}",
            partial(ltcore.bias_variance, learner, problem, m, trials=200, at=at, rng=0),
            "mlxtend",
            partial(peers.mlxtend_bias_variance, problem, degree, m, 200, at),
        )


def side_by_side() -> None:
    points, half_planes = noisy(12, 2)[0], ltcore.HalfSpaces(2)
    found = half_planes.dichotomies(points).tolist()

    def by_lp() -> None:
        assert peers.dichotomies_by_lp(points) == found

    dichotomies: Race = (
        "Half-plane dichotomies of 12 points",
        partial(half_planes.dichotomies, points),
        "an LP each",
        by_lp,
    )
    print("| Job | ltcore | Peer | Its time | Ratio |\n|---|---|---|---|---|")
    for title, ours, peer, theirs in [*bias_variance_races(), dichotomies]:
        mine, other = seconds(ours), seconds(theirs)
        print(f"| {title} | {shown(mine)} | {peer} | {shown(other)} | {other / mine:,.0f}x |", flush=True)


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
        times = [seconds(job(size), 0.2) for size in (m // 2, m, 2 * m)]
        power = math.log(times[2] / times[0], 4)
        print(f"| {title} | {m:,} | {' | '.join(map(shown, times))} | {power:.2f} | {cost} |")


if __name__ == "__main__":
    side_by_side()
    growth()
