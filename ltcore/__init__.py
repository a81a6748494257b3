"""Exact, fast learning theory. Labels are -1 and +1, logs are natural, and randomness comes from `rng`."""

from ltcore.concentration import (
    agnostic_sample_size,
    deviation_probability,
    error_bar,
    finite_sample_size,
    hoeffding_bound,
    realizable_sample_size,
    sample_fractions,
)

__all__ = [
    "agnostic_sample_size",
    "deviation_probability",
    "error_bar",
    "finite_sample_size",
    "hoeffding_bound",
    "realizable_sample_size",
    "sample_fractions",
]
