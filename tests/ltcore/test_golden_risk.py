"""Risks and estimation errors on Beta mixtures, against independently computed values."""

import itertools

import numpy as np
import pytest
from scipy import stats

import ltcore

BETA = ltcore.beta_mixture()


def close(value, absolute=0.0):
    return pytest.approx(value, rel=1e-12, abs=absolute)


def test_bayes_boundary_and_risk():
    assert BETA.boundaries.tolist() == close([0.6231139899829603])
    assert BETA.bayes_risk() == close(0.1179901213673772)
    assert BETA.error_parts(BETA.bayes_predictor()) == close((0.04696858909409511, 0.07102153227328209))


@pytest.mark.parametrize(
    ("prior", "boundary", "risk"),
    [(0.3, 0.71693596518003, 0.1129105338291873), (0.8, 0.4779908014025168, 0.07445996829824506)],
)
def test_other_priors(prior, boundary, risk):
    problem = ltcore.beta_mixture(prior)
    assert [*problem.boundaries, problem.bayes_risk()] == close([boundary, risk])


def test_two_crossings():
    problem = ltcore.Mixture(stats.beta(3, 3), stats.uniform())
    assert problem.boundaries.tolist() == close([0.24033518882038593, 0.759664811179614])
    assert problem.bayes_risk() == close(0.35325085478181434)


@pytest.mark.parametrize(
    ("x", "posterior"), [(0.25, 0.012853470437017995), (0.5, 0.23809523809523808), (0.75, 0.7598499061913696)]
)
def test_posterior(x, posterior):
    assert BETA.posterior(x) == close(posterior)


@pytest.mark.parametrize(
    ("threshold", "risk"),
    [
        (0.0, 0.5),
        (0.25, 0.28173828125),
        (0.5, 0.140625),
        (0.6, 0.11888),
        (0.625, 0.1179962158203125),
        (0.75, 0.14990234375),
        (1.0, 0.5),
    ],
)
def test_threshold_risk(threshold, risk):
    assert BETA.threshold_risk(threshold) == close(risk)
    assert BETA.risk(ltcore.Threshold(threshold)) == close(risk)


def test_risks_of_well_known_wrong_answers():
    boundary = BETA.boundaries[0]
    assert BETA.risk(ltcore.Threshold(boundary, sign=-1)) == close(0.8820098786326228)
    assert BETA.threshold_risk((5 / 6 + 1 / 3) / 2) == close(0.12057733731995884)
    assert sum(BETA.error_parts(ltcore.Threshold(boundary))) / BETA.prior == close(0.2359802427347544)


@pytest.mark.parametrize(
    ("n", "threshold", "risk", "approximation"),
    [
        (1, 1.0, 0.5, 0.3820098786326228),
        (2, 0.5, 0.140625, 0.022634878632622805),
        (3, 0.6666666666666666, 0.12139917695473251, 0.0034090555873553152),
        (4, 0.5, 0.140625, 0.022634878632622805),
        (5, 0.6, 0.11888, 0.0008898786326228049),
        (8, 0.625, 0.1179962158203125, 6.094452935304871e-06),
        (10, 0.6, 0.11888, 0.0008898786326228049),
        (16, 0.625, 0.1179962158203125, 6.094452935304871e-06),
        (20, 0.6, 0.11888, 0.0008898786326228049),
        (32, 0.625, 0.1179962158203125, 6.094452935304871e-06),
        (50, 0.62, 0.1180066416, 1.652023262280487e-05),
        (64, 0.625, 0.1179962158203125, 6.094452935304871e-06),
        (100, 0.62, 0.1180066416, 1.652023262280487e-05),
        (1000, 0.623, 0.1179901435796715, 2.2212294304870658e-08),
    ],
)
def test_best_on_a_grid(n, threshold, risk, approximation):
    best = ltcore.best_in_class(BETA, ltcore.ThresholdGrid(n))
    assert best.threshold == threshold
    assert BETA.risk(best) == close(risk)
    assert ltcore.approximation_error(BETA, ltcore.ThresholdGrid(n)) == close(approximation, 1e-15)


def test_a_larger_grid_often_approximates_worse():
    errors = [ltcore.approximation_error(BETA, ltcore.ThresholdGrid(n)) for n in range(1, 101)]
    assert sum(after > before for before, after in itertools.pairwise(errors)) == 48
    records = [n for n in range(1, 101) if errors[n - 1] < min(errors[: n - 1], default=1)]
    assert records == [1, 2, 3, 5, 8, 37, 45, 53, 61, 69]


# fmt: off
TINY = [
    (3, "iid", "smallest", 0.07063566957246016, [0.5485309215925336, 0.4139560929042656,
     0.03751298550320089]),
    (5, "iid", "smallest", 0.09482673884003888, [0.31036615613710333, 0.28058838812483583,
     0.2627064372932608, 0.1328525512598323, 0.01348646718496768]),
    (5, "iid", "largest", 0.086303886341062, [0.007677925956962877, 0.07953777109675213,
     0.31008668244033866, 0.4751082543023489, 0.12758936620359745]),
    (5, "stratified", "smallest", 0.07985269778237358, [0.24533222998016, 0.34790309822464, 0.2924502081536,
     0.11431048544256, 3.97819904e-06]),
    (5, "stratified", "largest", 0.04843893070904689, [0.00390644711424, 0.0669324787712, 0.33352101511168,
     0.58132371472384, 0.01431634427904]),
]
# fmt: on


@pytest.mark.parametrize(("n", "sampling", "ties", "estimation", "chances"), TINY)
def test_law_of_erm_on_four_examples(n, sampling, ties, estimation, chances):
    arguments, options = (
        (BETA, ltcore.ThresholdGrid(n), 4),
        {"stratified": sampling == "stratified", "ties": ties},
    )
    assert ltcore.erm_distribution(*arguments, **options).tolist() == close(chances, 1e-16)
    assert ltcore.expected_estimation_error(*arguments, **options).estimation == close(estimation)


@pytest.mark.parametrize(
    ("m", "n", "sampling", "ties", "estimation", "sd", "excess"),
    [
        (200, 2, "iid", "smallest", 2e-13, 3e-07, 0.0226348786328),
        (200, 3, "iid", "smallest", 0.0001145899572, 0.0034316, 0.0035236455445),
        (200, 5, "iid", "smallest", 0.0011093482594, 0.0084423, 0.001999226892),
        (200, 8, "iid", "smallest", 0.0056356204727, 0.0107673, 0.0056417149256),
        (200, 10, "iid", "smallest", 0.0053018226458, 0.0081211, 0.0061917012784),
        (200, 20, "iid", "smallest", 0.004824660239, 0.0076488, 0.0057145388716),
        (200, 50, "iid", "smallest", 0.005598403674, 0.0075079, 0.0056149239066),
        (200, 100, "iid", "smallest", 0.0056015465141, 0.007506, 0.0056180667467),
        (200, 1000, "iid", "smallest", 0.0056456431133, 0.0075336, 0.0056456653256),
        (200, 2, "iid", "largest", 4e-13, 4e-07, 0.022634878633),
        (200, 3, "iid", "largest", 6.78816391e-05, 0.0026418, 0.0034769372265),
        (200, 5, "iid", "largest", 0.0013618052972, 0.0093192, 0.0022516839299),
        (200, 8, "iid", "largest", 0.0054687956013, 0.0110743, 0.0054748900543),
        (200, 10, "iid", "largest", 0.0052506259452, 0.007666, 0.0061405045778),
        (200, 20, "iid", "largest", 0.0047544968777, 0.0077064, 0.0056443755103),
        (200, 50, "iid", "largest", 0.0055942389828, 0.0076609, 0.0056107592154),
        (200, 100, "iid", "largest", 0.0056444565957, 0.0077308, 0.0056609768283),
        (200, 2, "stratified", "smallest", 0.0, 0.0, 0.0226348786326),
        (200, 3, "stratified", "smallest", 2.62148676e-05, 0.001642, 0.003435270455),
        (200, 5, "stratified", "smallest", 0.0005971848339, 0.0062201, 0.0014870634665),
        (200, 8, "stratified", "smallest", 0.005006519035, 0.0102098, 0.0050126134879),
        (200, 10, "stratified", "smallest", 0.0048994582749, 0.0076139, 0.0057893369076),
        (200, 20, "stratified", "smallest", 0.0044061928168, 0.0070325, 0.0052960714494),
        (200, 50, "stratified", "smallest", 0.0051838939575, 0.006899, 0.0052004141902),
        (200, 100, "stratified", "smallest", 0.0051890642445, 0.006901, 0.0052055844772),
        (2000, 2, "iid", "smallest", 0.0, 0.0, 0.0226348786326),
        (2000, 3, "iid", "smallest", 0.0, 0.0, 0.0034090555874),
        (2000, 5, "iid", "smallest", 2e-13, 1e-07, 0.0008898786328),
        (2000, 8, "iid", "smallest", 7.0008325e-06, 0.0004001, 1.30952854e-05),
        (2000, 10, "iid", "smallest", 0.0005071260109, 0.0022172, 0.0013970046435),
        (2000, 20, "iid", "smallest", 0.0004522551667, 0.0014979, 0.0013421337993),
        (2000, 50, "iid", "smallest", 0.0011758432016, 0.0016115, 0.0011923634342),
        (2000, 100, "iid", "smallest", 0.0011549527433, 0.0015836, 0.0011714729759),
        (2000, 1000, "iid", "smallest", 0.0011634706093, 0.0015722, 0.0011634928216),
        (2000, 2, "iid", "largest", 0.0, 0.0, 0.0226348786326),
        (2000, 3, "iid", "largest", 0.0, 0.0, 0.0034090555874),
        (2000, 5, "iid", "largest", 2e-13, 2e-07, 0.0008898786329),
        (2000, 8, "iid", "largest", 5.3678488e-06, 0.0003518, 1.14623018e-05),
        (2000, 10, "iid", "largest", 0.0005948006236, 0.002388, 0.0014846792562),
        (2000, 20, "iid", "largest", 0.000448323715, 0.0014738, 0.0013382023476),
        (2000, 50, "iid", "largest", 0.0011735983153, 0.0016158, 0.001190118548),
        (2000, 100, "iid", "largest", 0.0011551521996, 0.0015916, 0.0011716724322),
        (2000, 2, "stratified", "smallest", 0.0, 0.0, 0.0226348786326),
        (2000, 3, "stratified", "smallest", 0.0, 0.0, 0.0034090555874),
        (2000, 5, "stratified", "smallest", 0.0, 0.0, 0.0008898786326),
        (2000, 8, "stratified", "smallest", 3.8314049e-06, 0.0002953, 9.9258578e-06),
        (2000, 10, "stratified", "smallest", 0.0004372604066, 0.0020646, 0.0013271390392),
        (2000, 20, "stratified", "smallest", 0.000415914236, 0.0013997, 0.0013057928686),
        (2000, 50, "stratified", "smallest", 0.0011342608928, 0.0015501, 0.0011507811255),
        (2000, 100, "stratified", "smallest", 0.0011134367562, 0.0015223, 0.0011299569888),
    ],
)
def test_expected_estimation_error(m, n, sampling, ties, estimation, sd, excess):
    error = ltcore.expected_estimation_error(
        BETA, ltcore.ThresholdGrid(n), m, stratified=sampling == "stratified", ties=ties
    )
    assert (error.estimation, error.excess) == pytest.approx((estimation, excess), abs=1e-11)
    assert error.sd == pytest.approx(sd, abs=1e-7)


# fmt: off
EXCESS_AT_200 = [
    0.3820098786326, 0.0226348786328, 0.0035236455445, 0.025914115495, 0.001999226892, 0.0081744886139,
    0.0080398565439, 0.0056417149256, 0.0063346897016, 0.0061917012784, 0.0060249303195, 0.0059334777772,
    0.005897480758, 0.0058549354511, 0.0058175398868, 0.0057884235425, 0.00576508569, 0.0057454340515,
    0.005728742059, 0.0057145388716, 0.0057023782533, 0.0056918894481, 0.0056827874062, 0.0056748492673,
    0.0056678957736, 0.0056617807907, 0.0056563843589, 0.0056516073126, 0.0056473670622, 0.0056435943327,
]
# fmt: on


def test_excess_curve():
    curve = ltcore.tradeoff_curve(BETA, [ltcore.ThresholdGrid(n) for n in range(1, 31)], 200)
    np.testing.assert_allclose(curve.excess, EXCESS_AT_200, rtol=0, atol=1e-11)
    assert not curve.standard_error.any()
