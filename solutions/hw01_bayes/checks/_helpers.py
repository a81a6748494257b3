import numpy as np
from scipy import special, stats

import ltcore

from ...shared import decimal

OUR_FACTORY = {"positive": (5, 1), "negative": (1, 2), "prior": 0.5}


def mixture(positive, negative, prior):
    return ltcore.Mixture(stats.beta(*positive), stats.beta(*negative), prior)


def uneven_prior(rng):
    return decimal(rng, 0.15, 0.3) if rng.random() < 0.5 else decimal(rng, 0.7, 0.85)


def rising_and_falling(rng, prior):
    """Return a factory whose cracked tiles read high, and whose sound tiles read low."""
    return {
        "positive": (int(rng.integers(4, 8)), int(rng.integers(1, 3))),
        "negative": (int(rng.integers(1, 3)), int(rng.integers(3, 6))),
        "prior": prior,
    }


def between(x, low, high):
    """Says +1 when low < x < high."""
    return np.where((low < np.asarray(x)) & (np.asarray(x) < high), 1, -1)


TABLE = {
    "p_plus": np.array([0.01, 0.03, 0.06, 0.12, 0.18]),
    "p_minus": np.array([0.27, 0.18, 0.09, 0.04, 0.02]),
}


def table_of(plus, minus):
    total = np.sum(plus) + np.sum(minus)
    return {"p_plus": np.asarray(plus) / total, "p_minus": np.asarray(minus) / total}


def log_odds(x, rest, positive, negative, prior):
    """`rest` is 1 - x, given apart so that x can be very near 1."""
    a, b = np.subtract(positive, negative)
    constant = special.logit(prior) - special.betaln(*positive) + special.betaln(*negative)
    return a * np.log(x) + b * np.log(rest) + constant


def prior_with_boundary_at(t, positive, negative):
    return float(special.expit(-log_odds(t, 1 - t, positive, negative, 0.5)))


def prior_with_equal_errors(t, positive, negative):
    missed, false_alarms = special.betainc(*positive, t), 1 - special.betainc(*negative, t)
    return false_alarms / (missed + false_alarms)
