import numpy as np
from scipy import special

from autograder.course import Draws

from ...shared import decimal
from ..answers import sample_tiles
from . import hw
from ._helpers import rising_and_falling


def law_of_marked_readings(n, positive, negative, prior, calls):
    def cdf(z):
        sound, cracked = np.clip([z + 2, z - 2], 0, 1)
        return (1 - prior) * special.betainc(*negative, sound) + prior * special.betainc(*positive, cracked)

    return cdf


tiles = hw.function("sample_tiles", points=2, judged_by=Draws(), reference=law_of_marked_readings)


@tiles.probe
def marked_readings(sample_tiles, n, positive, negative, prior, calls, rng):
    """Calls your function `calls` times and looks at x + 2y for each tile.
    Sound tiles should give draws from -2 to -1, and cracked ones from 2 to 3."""
    marked = []
    for _ in range(calls):
        result = sample_tiles(n, positive, negative, prior, rng)
        if not np.iterable(result) or len(result) != 2:
            raise TypeError("Return two arrays, x and y. Is a `return` missing?")
        x, y = map(np.asarray, result)
        if x.shape != (n,) or y.shape != (n,):
            raise ValueError(f"x and y should both have shape ({n},), not {x.shape} and {y.shape}.")
        readings = set(x.tolist())
        if n > 2 and readings <= {-1, 1}:
            raise ValueError("Your first array holds labels. Return the readings first.")
        if len(readings) <= 2 < n:
            raise ValueError("Your tiles share their readings. Each needs a draw of its own.")
        marked.append(x + 2 * y)
    return np.concatenate(marked)


tiles.public(n=1200, positive=(5, 1), negative=(1, 2), prior=0.35, calls=1)
tiles.public(n=1, positive=(5, 1), negative=(1, 2), prior=0.3, calls=60)


@tiles.hidden
def large_samples(rng):
    yield {"n": 1200, **rising_and_falling(rng, decimal(rng, 0.15, 0.25)), "calls": 1}
    yield {"n": 1200, "positive": (2, 7), "negative": (9, 4), "prior": decimal(rng, 0.6, 0.7), "calls": 1}


@tiles.hidden
def many_tiny_samples(rng):
    yield {"n": 1, **rising_and_falling(rng, decimal(rng, 0.7, 0.75)), "calls": 100}
    yield {"n": 4, **rising_and_falling(rng, decimal(rng, 0.2, 0.3)), "calls": 80}


@tiles.mistake(credit=0.75)
def labels_zero_and_one(n, positive, negative, prior, rng):
    """Your cracked tiles are right. Print `y`: what label do your sound tiles have?"""
    x, y = sample_tiles(n, positive, negative, prior, rng)
    return x, np.maximum(y, 0)


@tiles.mistake(credit=0.5)
def prior_given_to_sound_tiles(n, positive, negative, prior, rng):
    """Count the cracked tiles in a large sample. Which label should turn up with probability `prior`?"""
    return sample_tiles(n, positive, negative, 1 - prior, rng)


@tiles.mistake(credit=0.5)
def shapes_swapped(n, positive, negative, prior, rng):
    """Your labels are right, but look at the readings of the cracked tiles. Which shape do they follow?"""
    return sample_tiles(n, negative, positive, prior, rng)


@tiles.mistake(credit=0.5)
def number_of_cracks_fixed(n, positive, negative, prior, rng):
    """Your samples always hold the same number of cracked tiles. Would independent tiles do that?"""
    y = np.where(rng.permutation(n) < round(prior * n), 1, -1)
    return np.where(y > 0, rng.beta(*positive, n), rng.beta(*negative, n)), y


@tiles.mistake(credit=0.5)
def grouped_by_label(n, positive, negative, prior, rng):
    """Print `y` for 20 tiles. Should one tile's label tell you anything about the next one's?"""
    x, y = sample_tiles(n, positive, negative, prior, rng)
    order = np.argsort(-y, kind="stable")
    return x[order], y[order]


@tiles.mistake(credit=0.5)
def one_reading_for_each_label(n, positive, negative, prior, rng):
    """Print `x` for 20 tiles. How many numbers does `rng.beta(a, b)` draw when it is given no size?"""
    y = np.where(rng.random(n) < prior, 1, -1)
    return np.where(y > 0, rng.beta(*positive), rng.beta(*negative)), y


@tiles.mistake(credit=0.25)
def fair_coin_for_the_label(n, positive, negative, prior, rng):
    """About half of your tiles are always cracked. Where does `prior` come in?"""
    return sample_tiles(n, positive, negative, 0.5, rng)


@tiles.mistake(credit=0.75)
def labels_returned_first(n, positive, negative, prior, rng):
    """Your tiles are right, but look at the order of your two arrays. Which should come first?"""
    return sample_tiles(n, positive, negative, prior, rng)[::-1]


@tiles.also_right
def tile_by_tile(n, positive, negative, prior, rng):
    y = [1 if rng.random() < prior else -1 for _ in range(n)]
    return [rng.beta(*(positive if label == 1 else negative)) for label in y], y


@tiles.also_right
def counted_then_shuffled(n, positive, negative, prior, rng):
    cracks, order = rng.binomial(n, prior), rng.permutation(n)
    x = np.append(rng.beta(*positive, cracks), rng.beta(*negative, n - cracks))
    return x[order], np.repeat([1.0, -1.0], [cracks, n - cracks])[order]
