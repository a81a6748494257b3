"""Without assumptions, examples say nothing about any other input.

An input is a row of 0s and 1s, so `x` has shape (examples, bits). A target is a row of labels, one for
each row of `boolean_inputs(bits)`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore import _points
from ltcore._checks import Ints
from ltcore.counting import MAX_BITS, all_labellings
from ltcore.hypotheses import Hypothesis, predictions


def boolean_inputs(bits: int) -> Ints:
    """Return all 2^bits inputs, counting in binary.

    >>> boolean_inputs(2).tolist()
    [[0, 0], [0, 1], [1, 0], [1, 1]]
    """
    _points.power_of_two("inputs", bits := check.count("bits", bits), 2**22)
    return _points.full_table(bits).astype(np.int64)


def _inputs(name: str, values: ArrayLike, ndim: int = 2) -> Ints:
    array = check.floats(name, values, ndim)
    if (invalid := (array != 0) & (array != 1)).any():
        raise check.bad(name, "0 or 1 throughout", array[invalid][0])
    if not array.shape[-1]:
        raise check.bad(name, "at least one bit wide", values)
    return array.astype(np.int64)


@dataclass(frozen=True)
class _Evidence:
    bits: int
    seen: Ints
    labels: Ints
    consistent: bool

    @classmethod
    def of(cls, x: ArrayLike, y: ArrayLike) -> "_Evidence":
        inputs = _inputs("x", x)
        labels = check.labels("y", y, len(inputs))
        _points.power_of_two("inputs (2^bits)", inputs.shape[1], MAX_BITS)
        numbers = inputs @ (1 << np.arange(inputs.shape[1])[::-1])
        seen, first, position = np.unique(numbers, return_index=True, return_inverse=True)
        return cls(inputs.shape[1], seen, labels[first], bool((labels[first][position] == labels).all()))

    @property
    def unseen_count(self) -> int:
        return (1 << self.bits) - len(self.seen)

    @property
    def unseen(self) -> Ints:
        return np.delete(np.arange(1 << self.bits), self.seen)


def count_consistent_targets(x: ArrayLike, y: ArrayLike) -> int:
    """Return how many Boolean targets fit the examples: 2^(2^bits - distinct inputs), or 0 if two conflict.

    >>> count_consistent_targets([[0, 0, 0], [0, 0, 1], [0, 0, 1]], [1, -1, -1])
    64
    """
    evidence = _Evidence.of(x, y)
    return 1 << evidence.unseen_count if evidence.consistent else 0


def consistent_targets(x: ArrayLike, y: ArrayLike) -> Ints:
    """Return every Boolean target that fits the examples, if there are at most 2^20.

    >>> consistent_targets([[0, 0], [0, 1], [1, 0]], [-1, 1, 1]).tolist()
    [[-1, 1, 1, -1], [-1, 1, 1, 1]]
    """
    evidence = _Evidence.of(x, y)
    size = _points.power_of_two("targets", evidence.unseen_count, 2**20) if evidence.consistent else 0
    check.within_limit("labels (targets x inputs)", size << evidence.bits)
    targets = np.empty((size, 1 << evidence.bits), dtype=np.int64)
    if size:
        targets[:, evidence.seen] = evidence.labels
        targets[:, evidence.unseen] = all_labellings(evidence.unseen_count)
    return targets


def target_votes(x: ArrayLike, y: ArrayLike, query: ArrayLike) -> tuple[int, int]:
    """Return how many consistent targets label the query -1, and how many +1.

    >>> target_votes([[0, 0], [0, 1]], [-1, 1], query=[1, 1])
    (2, 2)
    """
    inputs, asked = _inputs("x", x), _inputs("query", query, ndim=1)
    labels = check.labels("y", y, len(inputs))
    if len(asked) != inputs.shape[1]:
        raise check.bad("query", f"{inputs.shape[1]} bits, like the rows of x", query)
    minus, plus = (
        count_consistent_targets(np.vstack([inputs, asked]), np.append(labels, s)) for s in (-1, 1)
    )
    return minus, plus


def off_training_error(
    hypothesis: Hypothesis, x: ArrayLike, y: ArrayLike, *, targets: ArrayLike | None = None
) -> float:
    """Return the error on the inputs outside the sample, averaged over the targets that fit it.

    Over all Boolean targets it is 1/2, whatever the hypothesis. Passing fewer `targets` is an
    assumption, and only then can one hypothesis beat another.

    >>> x, y = [[0, 0], [1, 1]], [-1, 1]
    >>> first_bit = lambda inputs: 2 * inputs[:, 0] - 1
    >>> off_training_error(first_bit, x, y), off_training_error(first_bit, x, y, targets=[[-1, -1, 1, 1]])
    (0.5, 0.0)
    """
    evidence = _Evidence.of(x, y)
    if not evidence.consistent:
        raise check.bad("y", "the same for equal inputs, or no target fits", y)
    if not evidence.unseen_count:
        raise check.bad("x", "short of at least one input", x)
    guesses = predictions(hypothesis, boolean_inputs(evidence.bits)[evidence.unseen])
    if targets is None:
        # Flipping one unseen label pairs off the consistent targets, so their labels there sum to zero.
        mean_label = np.zeros(len(guesses))
    else:
        table = check.labels("targets", targets, 1 << evidence.bits, ndim=2)
        table = table[(table[:, evidence.seen] == evidence.labels).all(axis=1)]
        if not len(table):
            raise check.bad("targets", "a table with a row that fits the examples", targets)
        mean_label = table[:, evidence.unseen].mean(axis=0)
    return float((1 - guesses * mean_label).mean() / 2)


@dataclass(frozen=True, eq=False)
class PixelPuzzle:
    """Labelled 3 x 3 patterns, as rows of 9 bits, and two rules that fit them all but differ on the query."""

    x: Ints
    y: Ints
    query: Ints
    rules: dict[str, Hypothesis]


def _mirror_symmetric(patterns: ArrayLike) -> Ints:
    pixels = np.reshape(patterns, (-1, 3, 3))
    return check.signs((pixels == pixels[:, :, ::-1]).all(axis=(1, 2)))


def _top_left_is_off(patterns: ArrayLike) -> Ints:
    return check.signs(np.reshape(patterns, (-1, 9))[:, 0] == 0)


def pixel_puzzle() -> PixelPuzzle:
    """Return a puzzle in which the data cannot choose between two simple rules.

    >>> puzzle = pixel_puzzle()
    >>> {name: int(rule([puzzle.query])[0]) for name, rule in puzzle.rules.items()}
    {'mirror symmetric': 1, 'top left pixel is off': -1}
    """
    drawn = [
        "110 010 011",
        "100 110 101",
        "111 100 010",
        "010 111 010",
        "000 101 111",
        "010 010 101",
        "101 010 111",
    ]
    patterns = np.array([[int(pixel) for pixel in pattern.replace(" ", "")] for pattern in drawn])
    rules: dict[str, Hypothesis] = {
        "mirror symmetric": _mirror_symmetric,
        "top left pixel is off": _top_left_is_off,
    }
    return PixelPuzzle(patterns[:-1], np.repeat([-1, 1], 3), patterns[-1], rules)
