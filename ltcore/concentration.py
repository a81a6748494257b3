"""The bin model, Hoeffding's inequality and the sample sizes that follow for a finite class.

A bin holds a fraction mu of red marbles, and nu is the fraction in n independent draws. For a
hypothesis fixed in advance, red marbles are its mistakes, mu is its true risk and nu its training error.
"""

import math
from decimal import Decimal, localcontext

import numpy as np
import scipy

from ltcore import _checks as check
from ltcore._broadcast import broadcasts, broadcasts_as
from ltcore._checks import Floats, Seed

MAX_DRAWS = 10**15
"""The largest binomial sample: beyond it, floats no longer tell neighbouring counts apart."""


@broadcasts_as(lambda n, epsilon, hypotheses=1: np.exp(np.log(2 * hypotheses) - 2 * epsilon**2 * n))
def hoeffding_bound(n: int, epsilon: float, hypotheses: int = 1) -> float:
    """Return 2 M exp(-2 epsilon^2 n) for M hypotheses, not clipped at 1.

    It bounds the chance that any of M hypotheses, fixed before n iid examples are drawn, has a
    training error more than epsilon from its true risk.

    >>> round(hoeffding_bound(1000, 0.05), 6)
    0.013476
    >>> hoeffding_bound([100, 1000], 0.05, hypotheses=10).round(3)
    array([12.131,  0.135])
    """
    n, epsilon = check.sample_size("n", n), check.positive("epsilon", epsilon)
    hypotheses = check.count("hypotheses", hypotheses)
    exponent = -2 * epsilon * epsilon * n
    if hypotheses == 1:
        return 2 * math.exp(exponent)
    try:
        return math.exp(math.log(2 * hypotheses) + exponent)
    except OverflowError:
        return math.inf


@broadcasts_as(lambda n, delta, hypotheses=1: np.sqrt((np.log(2 * hypotheses) - np.log(delta)) / (2 * n)))
def error_bar(n: int, delta: float, hypotheses: int = 1) -> float:
    """Return sqrt(ln(2M / delta) / 2n), the epsilon at which `hoeffding_bound` equals delta.

    >>> round(error_bar(1000, 0.05), 5)
    0.04295
    """
    n, delta = check.sample_size("n", n), check.open_probability("delta", delta)
    return math.sqrt((math.log(2 * check.count("hypotheses", hypotheses)) - math.log(delta)) / (2 * n))


def _least_size(events: int, epsilon: float, delta: float, scale: float, power: int) -> int:
    """Return the ceiling of scale * ln(events / delta) / epsilon^power, exactly."""
    tolerance, failure = check.positive("epsilon", epsilon), check.open_probability("delta", delta)
    if 1e-7 < tolerance < 1e7:
        size = scale * (math.log(events) - math.log(failure)) / math.pow(tolerance, power)
        if 1e-14 * (size + tolerance**-power) < min(size % 1, -size % 1):
            return math.ceil(size)
    # Too close to a whole number, or too large, for floats to decide.
    with localcontext(prec=60 + power * max(0, -int(math.log10(tolerance)))):
        (e_top, e_bottom), (d_top, d_bottom) = check.as_written(epsilon), check.as_written(delta)
        logarithm = (Decimal(events * d_bottom) / d_top).ln()
        return math.ceil(Decimal(scale) * logarithm * (Decimal(e_bottom) / e_top) ** power)


@broadcasts
def finite_sample_size(hypotheses: int, epsilon: float, delta: float) -> int:
    """Return the least n with 2 M exp(-2 epsilon^2 n) <= delta.

    With that many examples, all M training errors are within epsilon of their true risks
    (uniform convergence), except with probability delta.

    >>> finite_sample_size(100, 0.05, 0.03)
    1761
    """
    return _least_size(2 * check.count("hypotheses", hypotheses), epsilon, delta, 0.5, 2)


@broadcasts
def agnostic_sample_size(hypotheses: int, epsilon: float, delta: float) -> int:
    """Return the ceiling of 2 ln(2M / delta) / epsilon^2.

    With that many examples, ERM is within epsilon of the best of M hypotheses, except with
    probability delta. It is uniform convergence at epsilon / 2.

    >>> agnostic_sample_size(100, 0.05, 0.03)
    7044
    """
    return _least_size(2 * check.count("hypotheses", hypotheses), epsilon, delta, 2, 2)


@broadcasts
def realizable_sample_size(hypotheses: int, epsilon: float, delta: float) -> int:
    """Return the ceiling of ln(M / delta) / epsilon.

    If one of M hypotheses has risk 0, then with that many examples every hypothesis that fits
    them has risk at most epsilon, except with probability delta.

    >>> realizable_sample_size(100, 0.05, 0.03)
    163
    """
    return _least_size(check.count("hypotheses", hypotheses), epsilon, delta, 1, 1)


def _draws(n: int) -> int:
    n = check.count("n", n)
    check.within_limit("draws (n)", n, MAX_DRAWS)
    return n


@broadcasts
def deviation_probability(n: int, mu: float, epsilon: float, *, strict: bool = True) -> float:
    """Return the exact P(|nu - mu| > epsilon), or with `strict=False` P(|nu - mu| >= epsilon).

    `mu` and `epsilon` are read as the decimals they print as, so 550 red of 1000 is exactly 0.05
    from 0.5. Pass a `Fraction` for a value such as 1/3.

    >>> round(deviation_probability(1000, 0.5, 0.05), 7)
    0.0013917
    """
    n = _draws(n)
    check.probability("mu", mu)
    check.positive("epsilon", epsilon)
    (m_top, m_bottom), (e_top, e_bottom) = check.as_written(mu), check.as_written(epsilon)
    # Count the rarer colour: a float near 1 would lose the digits of its complement.
    m_top = min(m_top, m_bottom - m_top)
    centre, radius, unit = n * m_top * e_bottom, n * e_top * m_bottom + bool(strict), m_bottom * e_bottom
    low, high = (centre - radius) // unit, -(-(centre + radius) // unit)
    tails = 0.0
    if low >= 0:
        tails += float(scipy.special.betaincc(low + 1.0, n - low, m_top / m_bottom))
    if high <= n:
        tails += float(scipy.special.betainc(high, n - high + 1.0, m_top / m_bottom))
    return min(tails, 1.0)


def sample_fractions(n: int, mu: float, trials: int, rng: Seed = None) -> Floats:
    """Return `trials` independent draws of nu, the red fraction of n marbles.

    >>> nu = sample_fractions(1000, 0.3, trials=500, rng=0)
    >>> nu.shape, round(float(nu.mean()), 2)
    ((500,), 0.3)
    """
    n, mu, trials = _draws(n), check.probability("mu", mu), check.count("trials", trials, 0)
    check.within_limit("trials", trials)
    return check.generator(rng).binomial(n, mu, trials) / n
