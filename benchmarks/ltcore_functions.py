"""Time every public function of ltcore except the plots, on a small and a large input, beside any peer.

python benchmarks/ltcore_functions.py [WORD ...]

With words, it times only the functions whose names hold one of them.
"""

import inspect
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import ltcore_peers as peers
import numpy as np
from ltcore_peers import noisy, seconds, shown
from scipy import optimize, stats
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import learning_curve
from sklearn.tree import DecisionTreeClassifier

import ltcore as lt

Call = Callable[[], object]
BETA, STRIPES, POLYNOMIAL, CURVED = (
    lt.beta_mixture(),
    lt.striped_mixture(),
    lt.polynomial_problem(),
    lt.CurvedProblem(),
)
RNG = np.random.default_rng(0)


class Case(NamedTuple):
    size: str
    ours: "partial[Any]"
    peer: str = ""
    theirs: Call | None = None

    @property
    def name(self) -> str:
        owner = getattr(self.ours.func, "__self__", None)
        name = getattr(self.ours.func, "__name__", type(self.ours.func).__name__)
        return name if owner is None else f"{type(owner).__name__}.{name}"


def formulas(large: bool) -> Iterator[Case]:
    n, d = (10**7, 1000) if large else (1000, 3)
    size, power = f"n={n} d={d}", lambda points: points**d

    def binomial_tails() -> object:
        return stats.binom.cdf(0.45 * n - 1, n, 0.5) + stats.binom.sf(0.55 * n, n, 0.5)

    def solve() -> object:
        return optimize.brentq(
            lambda m: 800 * (math.log(40) + np.logaddexp(d * math.log(2 * m), 0)) - m, 1, 1e12
        )

    many = np.arange(1, 10**5) if large else n
    yield Case(
        f"{np.size(many)} n",
        partial(lt.hoeffding_bound, many, 0.05),
        "formula",
        lambda: 2 * np.exp(-0.005 * many),
    )
    yield Case(
        f"{np.size(many)} n",
        partial(lt.error_bar, many, 0.05),
        "formula",
        lambda: np.sqrt(np.log(40) / (2 * many)),
    )
    yield Case(size, partial(lt.holdout_bound, 0.1, n, 0.05))
    for sample_size in (lt.finite_sample_size, lt.agnostic_sample_size, lt.realizable_sample_size):
        yield Case(f"M=2^{d}", partial(sample_size, 2**d, 0.05, 0.05))
    yield Case(size, partial(lt.deviation_probability, n, 0.5, 0.05), "scipy.stats.binom", binomial_tails)
    yield Case(size, partial(lt.any_deviation_probability, n, 0.5, 0.05, d))
    yield Case(
        size, partial(lt.sauer_bound, n, d), "math.comb", lambda: sum(math.comb(n, i) for i in range(d + 1))
    )
    yield Case(size, partial(lt.log_sauer_bound, n, d))
    yield Case(size, partial(lt.cover_count, n, d))
    yield Case(size, partial(lt.vc_penalty, n, d, 0.1))
    yield Case(size, partial(lt.vc_sample_size, d, 0.1, 0.1), "brentq", solve)
    yield Case(size, partial(lt.vc_iteration, d, 0.1, 0.1))
    for bound in (lt.vc_bound, lt.rademacher_bound, lt.parrondo_bound, lt.devroye_bound):
        yield Case(size, partial(bound, n, power, 0.05))


def probability(large: bool) -> Iterator[Case]:
    trials, flips, bits = (10**4, 1000, 16) if large else (100, 10, 3)
    size = f"{trials} trials"
    yield Case(
        size,
        partial(lt.sample_fractions, 1000, 0.3, trials, RNG),
        "numpy",
        lambda: RNG.binomial(1000, 0.3, trials) / 1000,
    )
    yield Case(
        size,
        partial(lt.simulate_coins, 1000, 10, trials, RNG),
        "numpy",
        lambda: RNG.binomial(10, 0.5, (trials, 1000)).min(axis=1),
    )
    yield Case(f"{flips} flips", partial(lt.lowest_coin_distribution, 1000, flips))
    yield Case(f"{flips} flips", partial(lt.expected_lowest_fraction, 1000, flips))
    yield Case(f"{trials} events", partial(lt.union_bound, RNG.random(trials)))
    yield Case(f"{trials} values", partial(lt.mean_and_variance, RNG.random(trials)))
    yield Case(size, partial(lt.pac_experiment, BETA, lt.ThresholdGrid(20), 200, 0.05, 0.05, trials=trials))
    yield Case(f"m={2 * flips}", partial(lt.split_cost, BETA, lt.Thresholds(), 2 * flips, [5, 10]))
    x, size = lt.boolean_inputs(bits)[:-5], f"{bits} bits"
    y = RNG.choice([-1, 1], len(x))
    yield Case(size, partial(lt.boolean_inputs, bits))
    yield Case(size, partial(lt.all_labellings, bits))
    yield Case(size, partial(lt.count_consistent_targets, x, y))
    yield Case(size, partial(lt.consistent_targets, x, y))
    yield Case(size, partial(lt.target_votes, x, y, [1] * bits))
    yield Case(size, partial(lt.off_training_error, lt.HalfSpace((1,) * bits, -1.5), x, y))


def risk(large: bool) -> Iterator[Case]:
    m, n, sample = (10**6, 100, 2000) if large else (100, 10, 200)
    (x, y), size, grid = BETA.sample(m, 0), f"m={m}", lt.ThresholdGrid(n)

    def bayes_risk() -> float:
        return lt.Mixture(BETA.positive, BETA.negative).bayes_risk()

    if not large:
        yield Case("from scratch", partial(bayes_risk), "quad", partial(peers.bayes_risk_by_quad, BETA))
        for preset in (
            lt.beta_mixture,
            lt.striped_mixture,
            lt.polynomial_problem,
            lt.sine_problem,
            lt.pixel_puzzle,
        ):
            yield Case("", partial(preset))
        yield Case(
            "threshold",
            partial(BETA.risk, lt.Threshold(0.5)),
            "two scipy cdfs",
            lambda: (BETA.positive.cdf(0.5) + BETA.negative.sf(0.5)) / 2,
        )
        yield Case("any function", partial(BETA.risk, lambda x: np.where(x > 0.5, 1, -1)))
        yield Case("line", partial(CURVED.risk, lt.HalfSpace((1, 2), 0.1)))
        yield Case("any function", partial(CURVED.risk, CURVED.bayes_predictor()))
    yield Case(size, partial(BETA.sample, m, RNG))
    yield Case(size, partial(BETA.posterior, x))
    yield Case(size, partial(lt.empirical_risk, lt.Threshold(0.5), x, y))
    yield Case(size, partial(lt.error_decomposition, BETA, grid, x, y))
    yield Case(size, partial(lt.structural_risk_minimization, [lt.Intervals(k) for k in (1, 2, 3)], x, y))
    size = f"N={n} m={sample}"
    yield Case(size, partial(lt.best_in_class, BETA, grid))
    yield Case(size, partial(lt.approximation_error, BETA, grid))
    yield Case(size + " stratified", partial(lt.erm_distribution, BETA, grid, sample, stratified=True))
    simulate = partial(peers.estimation_by_simulation, BETA, n, sample, 11_500)
    yield Case(size, partial(lt.expected_estimation_error, BETA, grid, sample), "simulation to 5%", simulate)
    yield Case(
        f"5 classes m={sample}",
        partial(lt.tradeoff_curve, STRIPES, [lt.Intervals(k) for k in range(1, 6)], sample),
    )


def learners(large: bool) -> Iterator[Case]:
    x, y = noisy(m := 10**6 if large else 100, 1)
    stump = partial(DecisionTreeClassifier(max_depth=1).fit, x, y)
    yield Case(f"m={m}", partial(lt.Thresholds().erm, x, y), "sklearn stump", stump)
    yield Case(f"m={m}", partial(lt.ThresholdGrid(100).erm, x, y))
    yield Case(
        f"m={m}",
        partial(lt.Intervals(3).erm, x, y),
        "sklearn tree",
        partial(DecisionTreeClassifier(max_leaf_nodes=7).fit, x, y),
    )
    yield Case(f"m={m}", partial(lt.FiniteClass(map(lt.Threshold, np.linspace(0, 1, 50))).erm, x, y))
    x, y = noisy(m := 50 if large else 20, 2)
    yield Case(
        f"m={m}",
        partial(lt.HalfSpaces(2).erm, x, y),
        "scipy milp",
        partial(peers.half_space_errors_by_milp, x, y),
    )
    yield Case(f"m={m} dim=3", partial(lt.HalfSpaces(3).erm, *noisy(m, 3)))
    yield Case(f"m={m} dim=3", partial(lt.Rectangles(3).erm, *noisy(m, 3)))
    yield Case(f"m={m}", partial(lt.Sines().erm, np.arange(m), y))
    x, y = noisy(m := 2000 if large else 50, 2)
    yield Case(
        f"m={m}",
        partial(lt.Rectangles(2).erm, x, y),
        "numpy Kadane",
        partial(peers.rectangle_gain_by_kadane, x, y),
    )
    x, y = noisy(m := 10**5 if large else 100, 5)
    yield Case(
        f"m={m}",
        partial(lt.logistic_regression, x, y, ridge=0.5),
        "sklearn",
        partial(LogisticRegression().fit, x, y),
    )
    yield Case(f"m={m}", partial(lt.quadratic_features, x))
    yield Case(f"m={m}", partial(lt.bounding_box, x))
    x, y = noisy(m, 5, flips=0)
    yield Case(
        f"m={m} separable",
        partial(lt.realize, lt.HalfSpaces(5), x, y),
        "linprog",
        partial(peers.separable, x, y),
    )
    x = x + 0.01 * y[:, None]
    yield Case(
        f"m={m}", partial(lt.perceptron, x, y), "sklearn", partial(Perceptron(shuffle=False).fit, x, y)
    )


def shattering(large: bool) -> Iterator[Case]:
    n, dim = (11, 9) if large else (5, 2)
    points, size, planes = noisy(n, 2)[0], f"n={n}", lt.HalfSpaces(2)
    yield Case(
        size, partial(planes.dichotomies, points), "an LP each", partial(peers.dichotomies_by_lp, points)
    )
    yield Case(
        size,
        partial(lt.Rectangles(2).dichotomies, points),
        "a box each",
        partial(peers.dichotomies_by_boxes, points),
    )
    for family in (lt.Thresholds(), lt.Intervals(2), lt.Sines()):
        yield Case(f"n={4 * n}", partial(family.dichotomies, np.arange(4 * n)))
    yield Case(size, partial(lt.in_general_position, points))
    yield Case(f"n={2 * n}", partial(lt.empirical_rademacher, planes, noisy(2 * n, 2)[0]))
    yield Case(
        f"n={4 * n}",
        partial(lt.largest_shattered_subset, lt.Rectangles(2), [(t, t * t) for t in range(4 * n)]),
    )
    yield Case(f"dim={dim}", partial(lt.shattering_witnesses, lt.HalfSpaces(dim), np.eye(dim + 1, dim)))
    simplex = noisy(dim + 1, dim)[0]
    yield Case(
        f"dim={dim}",
        partial(lt.HalfSpaces(dim).shatters, simplex),
        "an LP each",
        partial(peers.dichotomies_by_lp, simplex),
    )
    yield Case(f"dim={dim}", partial(lt.radon_partition, noisy(dim + 2, dim)[0]))
    yield Case(f"dim={dim}", partial(lt.enclosing_box_labelling, noisy(2 * dim + 1, dim)[0]))
    yield Case(f"n={n**3}", partial(lt.sine_points, n**3))
    yield Case(f"n={n**3}", partial(lt.sine_witness, [-1] * n**3))


def regression(large: bool) -> Iterator[Case]:
    m, degree = (10**4, 15) if large else (100, 3)
    (x, y), learner, size = POLYNOMIAL.sample(m, 0), lt.PolynomialRegression(degree), f"m={m} degree {degree}"
    at = np.linspace(0, 1, 1000)
    yield Case(
        size, partial(learner, x, y), "Legendre.fit", partial(np.polynomial.Legendre.fit, x, y, degree)
    )
    yield Case(size, partial(lt.bias_variance, learner, POLYNOMIAL, m, at=at))
    yield Case(size, partial(lt.exact_bias_variance, learner, POLYNOMIAL, x))
    yield Case(size, partial(lt.best_polynomial, POLYNOMIAL, degree))
    yield Case(f"{20 * degree} nodes", partial(lt.quadrature, (0, 1), 20 * degree))
    yield Case(f"{m} x 1000", partial(lt.decompose, RNG.random((m, 1000)), at))
    sizes = [m // 4, m // 2]
    theirs = partial(
        learning_curve, peers.sklearn_polynomial(degree), x[:, None], y, train_sizes=sizes, cv=50
    )
    yield Case(size, partial(lt.learning_curve, learner, POLYNOMIAL, sizes, trials=50), "sklearn", theirs)


def main(*words: str) -> None:
    cases = [
        case
        for group in (formulas, probability, risk, learners, shattering, regression)
        for large in (False, True)
        for case in group(large)
    ]
    public = {
        name for name in lt.__all__ if inspect.isfunction(getattr(lt, name)) and not name.startswith("plot_")
    }
    assert not (missing := public - {case.name for case in cases}), f"not timed: {missing}"
    print("| Function | Input | ltcore | Peer | Its time | Ratio |\n|---|---|---|---|---|---|")
    chosen = [case for case in cases if any(word in case.name for word in words or [""])]
    for case in sorted(chosen, key=lambda case: case.name):
        mine = seconds(case.ours, 0.1)
        other = seconds(case.theirs, 0.1) if case.theirs else None
        comparison = (
            f"{shown(other)} | {other / mine:,.{0 if other > 10 * mine else 1}f}x" if other else " | "
        )
        print(f"| {case.name} | {case.size} | {shown(mine)} | {case.peer} | {comparison} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
