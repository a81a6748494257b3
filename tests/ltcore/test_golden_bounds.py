"""Concentration, sample sizes and VC bounds, against independently computed values."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import ltcore


def close(value):
    return pytest.approx(value, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("n", "epsilon", "mu", "strict", "non_strict", "bound"),
    [
        (1000, 0.05, 0.5, 0.0013917415944220861, 0.0017305360849763176, 0.013475893998170934),
        (1000, 0.1, 0.5, 1.8016825412560717e-10, 2.7284641560660184e-10, 4.122307244877116e-09),
        (1000, 0.05, 0.1, 2.802308004020608e-07, 4.549394535773805e-07, 0.013475893998170934),
        (1000, 0.05, 0.3, 0.0004909537009837872, 0.00063367314196932, 0.013475893998170934),
        (1000, 0.05, 0.9, 2.802308004020608e-07, 4.549394535773805e-07, 0.013475893998170934),
        (100, 0.1, 0.5, 0.03520020021770481, 0.05688793364098079, 0.2706705664732254),
        (100, 0.05, 0.5, 0.2712530240738347, 0.36820161732669626, 1.2130613194252668),
        (100, 0.1, 0.3, 0.02138561548258102, 0.03745142924579416, 0.2706705664732254),
    ],
)
def test_binomial_deviation(n, epsilon, mu, strict, non_strict, bound):
    assert ltcore.deviation_probability(n, mu, epsilon) == close(strict)
    assert ltcore.deviation_probability(n, mu, epsilon, strict=False) == close(non_strict)
    assert ltcore.hoeffding_bound(n, epsilon) == close(bound)


@pytest.mark.parametrize(
    ("n", "epsilon", "mu", "count", "by_floats"),
    [
        (1000, 0.05, 0.5, 550, 0.001561138839699202),
        (1000, 0.05, 0.9, 850, 4.517309962474617e-07),
        (100, 0.05, 0.5, 55, 0.3197273207002655),
        (100, 0.1, 0.3, 40, 0.0298757843200675),
    ],
)
def test_a_count_that_floats_misjudge_is_left_out(n, epsilon, mu, count, by_floats):
    assert abs(count / n - mu) > epsilon
    assert ltcore.deviation_probability(n, mu, epsilon) + stats.binom.pmf(count, n, mu) == close(by_floats)


def test_what_a_thousand_draws_guarantee():
    assert 1 - ltcore.hoeffding_bound(1000, 0.05) == close(0.986524106001829)
    assert 1 - ltcore.hoeffding_bound(1000, 0.1) == close(0.9999999958776927)
    assert ltcore.finite_sample_size(1, 0.05, 0.01) == 1060
    assert ltcore.error_bar(1000, 0.01) == close(0.05146997846583985)
    assert ltcore.finite_sample_size(1, 0.05, 1e-100) == 46191


@pytest.mark.parametrize(
    ("epsilon", "worst", "miss"), [(0.05, 501, 0.0015611844320677873), (0.1, 507, 2.2736084652136978e-10)]
)
def test_worst_bin(epsilon, worst, miss):
    just_above = [Fraction(j, 1000) + Fraction(1, 10**30) for j in range(1000)]
    misses = ltcore.deviation_probability(1000, just_above, epsilon)
    assert (misses.argmax(), misses.max()) == (worst, close(miss))


@pytest.mark.parametrize(
    ("n", "hypotheses", "delta", "epsilon"),
    [
        (1000, 1, 0.05, 0.04294694083467376),
        (200, 1, 0.05, 0.09603227913199208),
        (400, 1000, 0.05, 0.11509037065006825),
        (200, 100, 0.05, 0.1439969586493238),
        (2000, 100, 0.05, 0.04553583654689466),
        (1000, 100, 0.05, 0.06439739761862287),
    ],
)
def test_error_bar(n, hypotheses, delta, epsilon):
    assert ltcore.error_bar(n, delta, hypotheses) == close(epsilon)
    assert ltcore.holdout_bound(0.25, n, delta, hypotheses) == close(0.25 + epsilon)


@pytest.mark.parametrize(
    ("hypotheses", "epsilon", "delta", "real", "uniform", "agnostic", "realizable"),
    [
        (1, 0.05, 0.03, 839.9410155759854, 840, 3360, 71),
        (10, 0.05, 0.03, 1300.4580341747946, 1301, 5202, 117),
        (100, 0.05, 0.03, 1760.9750527736037, 1761, 7044, 163),
        (1, 0.05, 0.05, 737.7758908227872, 738, 2952, 60),
        (1, 0.01, 0.01, 26491.586832740184, 26492, 105967, 461),
        (100, 0.1, 0.05, 414.7024820051014, 415, 1659, 77),
        (1000, 0.1, 0.1, 495.1743776268064, 496, 1981, 93),
        (1000000, 0.05, 0.01, 3822.7655849024623, 3823, 15292, 369),
        (2**512, 0.1, 0.05, 17929.011795040296, 17930, 71717, 3579),
    ],
)
def test_finite_sample_sizes(hypotheses, epsilon, delta, real, uniform, agnostic, realizable):
    assert (ltcore.error_bar(1, delta, hypotheses) / epsilon) ** 2 == close(real)
    assert ltcore.finite_sample_size(hypotheses, epsilon, delta) == uniform
    assert ltcore.agnostic_sample_size(hypotheses, epsilon, delta) == agnostic
    assert ltcore.realizable_sample_size(hypotheses, epsilon, delta) == realizable


def test_values_of_well_known_slips():
    assert ltcore.hoeffding_bound(500, 0.05) == close(0.16416999724779752)  # no 2 in the exponent
    assert ltcore.hoeffding_bound(1000, 0.05**0.5) == close(7.440151952041672e-44)  # epsilon not squared
    assert ltcore.finite_sample_size(50, 0.05, 0.03) == 1623  # one-sided, for 100 hypotheses
    assert ltcore.finite_sample_size(100, 0.05, 0.97) == 1066  # confidence for delta
    assert ltcore.finite_sample_size(100, 0.05 * math.log(2) ** 0.5, 0.03) == 2541  # log2
    assert ltcore.finite_sample_size(100, 0.05 * math.log(10) ** 0.5, 0.03) == 765  # log10


# fmt: off
COINS = [
    (1000, 10, 0.03764441914136553, 0.048453560124972976, [0.623576201943276, 0.3764034046997928,
     2.039335693128694e-05, 3.7618430191393434e-25]),
    (100, 10, 0.12501129151980542, 0.06172052576399157, [0.09308265650895885, 0.5673320514292107,
     0.335975018867091, 0.003610266744296053]),
    (10, 10, 0.2618306823515314, 0.09047833488654454, [0.009722821223700424, 0.09265228734945993,
     0.32778348045379774, 0.4181507107244151]),
    (1000, 100, 0.339281867006519, 0.017305215902247054, [7.888609052210118e-28, 7.888609052210118e-26,
     3.9048614808440084e-24, 1.275588083742376e-22]),
]
# fmt: on


@pytest.mark.parametrize(("coins", "flips", "mean", "sd", "first_four"), COINS)
def test_lowest_coin(coins, flips, mean, sd, first_four):
    chances = ltcore.lowest_coin_distribution(coins, flips)
    assert chances[:4].tolist() == close(first_four)
    assert ltcore.expected_lowest_fraction(coins, flips) == close(mean)
    assert ltcore.mean_and_variance(np.linspace(0, 1, flips + 1), chances) == close((mean, sd**2))


@pytest.mark.parametrize(
    ("n", "d", "delta", "penalty"),
    [
        (30, 3, 0.1, 2.063777621767045),
        (100, 10, 0.1, 2.1292637811148585),
        (1000, 100, 0.1, 2.4718885499282885),
        (100, 1, 0.1, 0.8481596247015304),
        (1000, 3, 0.1, 0.4603614826013591),
        (30000, 3, 0.1, 0.09892108501592119),
        (10000, 50, 0.05, 0.632174915200836),
        (1000000, 100, 0.05, 0.10789801853554479),
        (10000000, 1000, 0.05, 0.11598491232277736),
    ],
)
def test_vc_penalty(n, d, delta, penalty):
    assert ltcore.vc_penalty(n, d, delta) == close(penalty)


@pytest.mark.parametrize(("d", "n"), [(1, 69), (3, 170), (10, 597), (100, 7749)])
def test_first_penalty_below_one(d, n):
    assert ltcore.vc_sample_size(d, 1, 0.1) == n


@pytest.mark.parametrize(
    ("d", "epsilon", "delta", "n", "fixed_point", "with_sauer"),
    [
        (1, 0.1, 0.1, 10947, 10946.260376061648, 10947),
        (2, 0.1, 0.1, 19898, 19897.497881855772, 19294),
        (3, 0.1, 0.1, 29300, 29299.433065910966, 27735),
        (4, 0.1, 0.1, 38998, 38997.15528000484, 36219),
        (5, 0.1, 0.1, 48916, 48915.054227523586, 44727),
        (10, 0.1, 0.1, 100652, 100651.64739579246, 87443),
        (50, 0.1, 0.1, 560113, 560112.7242134002, 430833),
        (100, 0.1, 0.1, 1176658, 1176657.9785303986, 860645),
        (1000, 0.1, 0.1, 13704030, 13704029.208294293, 8601722),
        (1, 0.05, 0.05, 50923, 50922.37206321792, 50923),
        (2, 0.05, 0.05, 91579, 91578.30513275713, 89192),
        (3, 0.05, 0.05, 134012, 134011.21430108798, 127824),
        (4, 0.05, 0.05, 177614, 177613.00716310818, 166626),
        (5, 0.05, 0.05, 222086, 222085.95656209462, 205527),
        (10, 0.05, 0.05, 452957, 452956.8647230992, 400700),
        (50, 0.05, 0.05, 2480780, 2480779.366856689, 1968654),
        (100, 0.05, 0.05, 5183337, 5183336.637534172, 3930860),
        (1000, 0.05, 0.05, 59517810, 59517809.10602113, 39268228),
    ],
)
def test_vc_sample_size(d, epsilon, delta, n, fixed_point, with_sauer):
    assert ltcore.vc_sample_size(d, epsilon, delta) == n
    assert ltcore.vc_iteration(d, epsilon, delta)[-1] == close(fixed_point)
    assert ltcore.vc_sample_size(d, epsilon, delta, growth="sauer") == with_sauer


def test_sample_size_with_a_plain_power_as_growth():
    bounds = ltcore.vc_bound([452956, 452957], lambda n: n**10, 0.05)
    assert bounds[0] > 0.05 >= bounds[1]


def test_iteration():
    iterates = [
        1000.0,
        21193.269466292146,
        28522.110234030722,
        29234.90046823476,
        29294.141187185414,
        29298.99955390431,
        29299.39755544526,
        29299.430157145835,
        29299.43282764572,
    ]
    assert ltcore.vc_iteration(3, 0.1, 0.1, steps=8).tolist() == close(iterates)


@pytest.mark.parametrize(
    ("factor", "limit", "size"),
    [
        (8, 2976.3700160524036, 2977),
        (math.log(10), 11774.370452403655, 11775),
        (math.log(2), 43650.44332170325, 43651),
    ],
)
def test_iteration_with_a_wrong_constant(factor, limit, size):
    # Leaving out the 8, or changing the base of the logarithm, is the same as scaling epsilon.
    assert ltcore.vc_iteration(3, 0.1 * factor**0.5, 0.1)[-1] == close(limit)
    assert ltcore.vc_sample_size(3, 0.1 * factor**0.5, 0.1) == size


def test_first_iterate_without_the_8_and_growth_at_n_for_2n():
    assert ltcore.vc_iteration(3, 0.1 * 8**0.5, 0.1)[1] == close(2649.158683286518)
    bounds = ltcore.vc_bound([27482, 27483], lambda n: (n // 2) ** 3 + 1, 0.1)
    assert bounds[0] > 0.1 >= bounds[1]


@pytest.mark.parametrize(
    ("n", "d", "labellings"),
    [(3, 5, 8), (5, 2, 16), (10, 3, 176), (20, 4, 6196), (100, 10, 19415908147836), (1000, 5, 8291875042451)],
)
def test_sauer(n, d, labellings):
    assert ltcore.sauer_bound(n, d) == labellings
    assert ltcore.log_sauer_bound(n, d) == close(math.log(labellings))


GROWTH = {
    "power": lambda n: n**50,
    "piecewise": lambda n: 2**n if n <= 50 else n**50,
    "sauer": lambda n: ltcore.sauer_bound(n, 50),
}


@pytest.mark.parametrize(
    ("n", "growth", "vc", "rademacher", "parrondo", "devroye"),
    [
        (5, "power", 13.828161484991483, 7.048776564183684, 5.101361981989992, 5.593125543182669),
        (100, "power", 4.641533323909897, 2.4252899521502993, 1.6522952233693669, 1.5503462917984645),
        (1000, "power", 1.7536867442317696, 0.9186291240519168, 0.6213495907308122, 0.5911514189313221),
        (10000, "power", 0.632174915200836, 0.33130878596163954, 0.2236982936807856, 0.21522804980824667),
        (5, "piecewise", 4.254597220000659, 2.813654929686762, 1.74395359699581, 2.264540762867992),
        (100, "piecewise", 4.641533323909897, 2.4252899521502993, 1.6522952233693669, 1.5503462917984645),
        (1000, "piecewise", 1.7536867442317696, 0.9186291240519168, 0.6213495907308122, 0.5911514189313221),
        (10000, "piecewise", 0.632174915200836, 0.33130878596163954, 0.2236982936807856, 0.21522804980824667),
        (5, "sauer", 4.254597220000659, 2.813654929686762, 1.74395359699581, 2.264540762867992),
        (100, "sauer", 3.026709234393575, 1.4712981631129196, 1.08204279288492, 1.2805969595434594),
        (1000, "sauer", 1.3721740819476353, 0.7160864712832891, 0.48655553647776756, 0.5243451843927367),
        (10000, "sauer", 0.5299206324535499, 0.27828007899377416, 0.18756343936433875, 0.19721596354375048),
    ],
)
def test_four_bounds(n, growth, vc, rademacher, parrondo, devroye):
    bounds = ltcore.vc_bound, ltcore.rademacher_bound, ltcore.parrondo_bound, ltcore.devroye_bound
    assert [bound(n, GROWTH[growth], 0.05) for bound in bounds] == close([vc, rademacher, parrondo, devroye])


@pytest.mark.parametrize(("bits", "examples", "log2_consistent"), [(3, 5, 3), (9, 6, 506)])
def test_consistent_targets(bits, examples, log2_consistent):
    inputs, y = ltcore.boolean_inputs(bits), [1] * examples
    assert ltcore.count_consistent_targets(inputs[:examples], y) == 2**log2_consistent
    assert ltcore.target_votes(inputs[:examples], y, inputs[-1]) == (2 ** (log2_consistent - 1),) * 2
