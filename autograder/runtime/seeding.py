"""Make a student's randomness repeatable, so that one submission always gets one grade."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

# An unseeded default_rng() takes its entropy from this module's `randbits`.
_entropy: Any = np.random.bit_generator


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    _entropy.randbits = random.Random(f"entropy {seed}").getrandbits


@contextmanager
def randomness_restored() -> Iterator[None]:
    """Keep a check from fixing the random numbers of the student's own later cells."""
    saved = random.getstate(), np.random.get_state(), _entropy.randbits
    try:
        yield
    finally:
        random.setstate(saved[0])
        np.random.set_state(saved[1])
        _entropy.randbits = saved[2]
