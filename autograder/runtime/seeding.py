"""Make a student's randomness repeatable, so that one submission always gets one grade.

Whatever would ask the system for entropy draws from a seeded stream instead, so that two generators made in
a row still differ.
"""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

NOTEBOOK_SEED = 0

# The generators behind the module-level functions, which a slip like `np.random.seed = 42` leaves intact.
_python: random.Random = vars(random)["_inst"]
_legacy: np.random.RandomState = vars(np.random.mtrand)["_rand"]
_stream = random.Random(NOTEBOOK_SEED)
# Apart, so that starting a process or naming a temporary file does not look like a draw from numpy.
_numpy_stream = random.Random(NOTEBOOK_SEED)
_seed = random.Random.seed


def next_seed() -> int:
    return _stream.getrandbits(32)


def _seed_from_stream(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(self, _stream.getrandbits(128) if a is None else a, version)


def _urandom(size: int, flags: int = 0) -> bytes:
    return _stream.randbytes(size)


# `SystemRandom` and `secrets` call `random._urandom`, `uuid4` calls `os.urandom`, and numpy `randbits`.
_SOURCES: list[tuple[Any, str, Any]] = [
    (os, "urandom", _urandom),
    *([(os, "getrandom", _urandom)] if hasattr(os, "getrandom") else []),
    (random, "_urandom", _urandom),
    (random.Random, "seed", _seed_from_stream),
    (random, "seed", _seed_from_stream.__get__(_python)),
    (np.random.bit_generator, "randbits", _numpy_stream.getrandbits),
]


def seed_everything(seed: int) -> None:
    _seed(_python, seed)
    _legacy.seed(seed)
    _seed(_stream, f"system {seed}")
    _seed(_numpy_stream, f"entropy {seed}")
    vars(np.random.bit_generator)["randbits"] = _numpy_stream.getrandbits


def replace_entropy() -> None:
    """Only for a process that runs a student's code: its secrets are secret no more."""
    for owner, name, source in _SOURCES:
        if getattr(owner, name) is not source:  # Changing a class slows all the code that uses it.
            setattr(owner, name, source)


@contextmanager
def randomness_restored() -> Iterator[None]:
    """Replace the entropy for one check, and keep it from fixing the numbers of the student's later cells."""
    states = {each: each.getstate() for each in (_python, _stream, _numpy_stream)}
    legacy_state = _legacy.get_state()
    found = [(owner, name, getattr(owner, name)) for owner, name, _ in _SOURCES]
    replace_entropy()
    try:
        yield
    finally:
        _legacy.set_state(legacy_state)
        for generator, state in states.items():
            generator.setstate(state)
        for owner, name, source in found:
            setattr(owner, name, source)


def _reseed_child() -> None:
    """Python has just reseeded `random` from the system. It leaves numpy's generator as the parent's."""
    if vars(random)["_urandom"] is _urandom:
        _seed(_stream, f"child {next_seed()}")
        _seed(_python, next_seed())
        _seed(_numpy_stream, next_seed())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reseed_child, after_in_parent=next_seed)
