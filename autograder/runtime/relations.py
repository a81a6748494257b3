"""Recognise a mistake that nobody named, from how a student's outputs relate to the right ones.

Every sentence is ours and holds no number of theirs or of a case, so it is safe to show for hidden cases.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .codec import encode
from .kinds.base import Case, Kind, Limits, Output, as_array, numbers_in
from .table_comparison import OTHER_NAMES, TRANSPOSED
from .tables import PlainTable

RELATIONS = (
    "rounding",
    "digits",
    "off by one",
    "sign",
    "one minus",
    "percentage",
    "square",
    "logarithm",
    "factor",
    "offset",
    "transposed",
    "reversed",
    "names",
    "extra columns",
    "ends",
    "ties",
    "some inputs",
)
USUAL_GUESSES = (0, 1, 0.5, -1)
_LARGE_COUNT = 20
_VARIED = 4
_EQUALS = "equals one of"
_COINCIDENCE = 0.002
_BASES = (math.log(2), math.log(10), math.log2(10))
_FACTORS = {2: "twice", 0.5: "half", 4: "four times", 0.25: "a quarter of"}
_SWAPPED = "has its rows and columns swapped. Which index should run down the rows?"
_LOOK_FOR = "Look for a factor that is missing, doubled or on the wrong side of a division."


@dataclass(frozen=True)
class Relation:
    name: str
    words: str


def relation_in(kind: Kind, outputs: list[Output], subject: str, *, is_value: bool) -> Relation | None:
    """Return what holds on every case. `subject` opens the sentence, as "Your result" does."""
    if not outputs or _could_be_a_guess(kind, outputs, is_value):
        return None
    with np.errstate(all="ignore"):
        searches = (_rearranged, _in_the_values, _ends)
        found = next((each for search in searches for each in search(kind, outputs)), None)
    return found and Relation(found[0], f"{subject} {found[1]}")


def is_usual_guess(value: Any) -> bool:
    numbers = numbers_in(value)
    return numbers is not None and any((numbers == guess).all() for guess in USUAL_GUESSES)


def _in_the_values(kind: Kind, outputs: list[Output]) -> Iterator[tuple[str, str]]:
    faults = [kind.judge(got, case) for case, got in outputs]
    if all(fault.stage == "value" for fault in faults if fault):
        yield from _arithmetic(kind, outputs)
        yield from _by_an_input(kind, outputs)
        yield from _but_for_a_few(kind, outputs, list(itertools.compress(outputs, faults)))


def _but_for_a_few(kind: Kind, outputs: list[Output], wrong: list[Output]) -> Iterator[tuple[str, str]]:
    """A slip may not show on a degenerate case, such as one that the code treats apart."""
    if not 2 * len(outputs) <= 3 * len(wrong) < 3 * len(outputs) or _could_be_a_guess(kind, wrong, False):
        return
    # Among few values, such as two labels, every wrong one has some relation to the right one.
    if (
        (pooled := _pooled(kind, wrong))
        and not pooled[1].noisy
        and len(np.unique(pooled[1].exact)) >= _VARIED
    ):
        for name, words in _arithmetic(kind, wrong):
            yield name, f"is right on a few inputs, and elsewhere {words}"


def _sizes(inputs: dict[str, Any]) -> dict[str, float]:
    sizes: dict[str, float] = {}
    for name, value in inputs.items():
        if isinstance(value, int | float) and abs(value) < 1e100:
            sizes[f"`{name}`"] = value
        elif _is_sequence(value):
            sizes[f"`len({name})`"] = len(value)
            if getattr(value, "ndim", 1) == 2:
                sizes[f"`{name}.shape[1]`"] = value.shape[1]
    return sizes


def _by_an_input(kind: Kind, outputs: list[Output]) -> Iterator[tuple[str, str]]:
    """A factor or offset that is an input, its length, or a ratio of two of those."""
    if len(outputs) < _VARIED or not (pooled := _pooled(kind, outputs, keep_all=True)):
        return
    got, right = pooled
    is_wrong = (got < right.low) | (got > right.high)
    if 2 * is_wrong.sum() < len(got) or len(np.unique(got[is_wrong])) < _VARIED:
        return
    rows = [_sizes(case.inputs) for case, _ in outputs]
    counts = [np.size(numbers_in(output)) for _, output in outputs]  # type: ignore[arg-type]
    names = [name for name in rows[0] if all(name in row for row in rows)]
    sizes = {name: np.repeat([float(row[name]) for row in rows], counts) for name in names}
    factors = []
    for name, size in sizes.items():
        factors += [
            (size, f"is the right one times {name}. Is a division missing, as in a sum for an average?")
        ]
        factors += [
            (1 / size, f"is the right one divided by {name}. Is a factor missing, or a division extra?")
        ]
        if not right.noisy:
            words = f"is off by the ratio of {name} to one less than it. What should you divide by?"
            factors += [(size / (size - 1), words), ((size - 1) / size, words)]
    for one, other in itertools.permutations(sizes, 2):
        words = f"is the right one times {one} / {other}. Have you used one of them in place of the other?"
        factors.append((sizes[one] / sizes[other], words))

    def fits(factor: np.ndarray) -> bool:
        undone = np.where(np.isfinite(factor) & (factor != 0), got / factor, right.exact)
        return np.isfinite(factor).mean() > 0.75 and (factor != 0).mean() > 0.75 and right.admit(undone)

    fitting = [(factor, words) for factor, words in factors if fits(factor)]
    if fitting and all(np.allclose(factor, fitting[0][0], equal_nan=True) for factor, _ in fitting):
        yield "factor", fitting[0][1]
    for name, size in {} if right.noisy else sizes.items():
        for sign, way in [(1, "large"), (-1, "small")]:
            if right.admit(got - sign * size):
                yield "offset", f"is too {way} by exactly {name}. Is a term missing, or one too many?"


def _ends(kind: Kind, outputs: list[Output]) -> Iterator[tuple[str, str]]:
    """Right but for the first or last item, row or column, which is wrong, missing or extra."""
    rows = []
    for case, output in outputs:
        got, right = as_array(output), kind.limits(case.expected)
        like = as_array(kind.beside_right(output, case)[1])
        if got is None or right is None or like is None or not 0 < got.ndim == like.ndim <= 2:
            return
        rows.append((got, right.low.reshape(like.shape), right.high.reshape(like.shape)))
    if len({got.ndim for got, _, _ in rows}) > 1 or not any(kind.judge(got, case) for case, got in outputs):
        return
    nouns, whole = ("item",) if rows[0][0].ndim == 1 else ("row", "column"), slice(None)
    ends = {"first": slice(1, None), "last": slice(None, -1)}
    for (axis, noun), (end, rest) in itertools.product(enumerate(nouns), ends.items()):
        for mine, ours, words in [
            (rest, rest, f"is right except for its {end} {noun}"),
            (whole, rest, f"is right except that the {end} {noun} is missing"),
            (rest, whole, f"is right except for an extra {end} {noun}"),
        ]:
            at, other = (whole,) * axis + (mine,), (whole,) * axis + (ours,)
            kept = [(got[at], low[other], high[other]) for got, low, high in rows]
            if all(a.shape == low.shape and ((low <= a) & (a <= high)).all() for a, low, high in kept):
                is_long = max(a.shape[axis] for a, _, _ in kept) > 2
                if is_long and len(np.unique(np.concatenate([a.ravel() for a, _, _ in kept]))) >= _VARIED:
                    yield "ends", f"{words}. Where should your loop or range start and stop?"


def _could_be_a_guess(kind: Kind, outputs: list[Output], is_value: bool) -> bool:
    if is_value:
        return kind.is_guessable(outputs[0][0].expected)
    if len(outputs) > 1 and len({encode(got) for _, got in outputs}) == 1:
        return True
    return any(
        all(_same_numbers(got, case.inputs.get(name)) for case, got in outputs)
        for name in outputs[0][0].inputs
    )


def _same_numbers(one: Any, other: Any) -> bool:
    first, second = numbers_in(one), numbers_in(other)
    return first is not None and second is not None and np.array_equal(first, second)


def _rearranged(kind: Kind, outputs: list[Output]) -> Iterator[tuple[str, str]]:
    if isinstance(outputs[0][0].expected, PlainTable):
        faults = [kind.judge(got, case) for case, got in outputs]
        headlines = {fault.reason.partition("\n")[0] for fault in faults if fault}
        if headlines == {TRANSPOSED}:
            yield "transposed", _SWAPPED
        if headlines == {OTHER_NAMES}:
            yield "names", "has the right values under other column names. Which does the question ask for?"
        if all(kind.is_extended(got, case) for case, got in outputs):
            yield "extra columns", "is the right table with more columns. Leave out any that only helped you."
    if kind.limits(outputs[0][0].expected) is None:
        return
    arrays = [(case, as_array(got)) for case, got in outputs]
    if all(array is not None and array.ndim == 2 and not kind.judge(array.T, case) for case, array in arrays):
        yield "transposed", _SWAPPED
    if all(_is_sequence(got) and not kind.judge(got[::-1], case) for case, got in outputs):
        yield "reversed", "has the right items in the reverse order. Which should come first?"


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _arithmetic(kind: Kind, outputs: list[Output]) -> Iterator[tuple[str, str]]:
    if not (pooled := _pooled(kind, outputs)):
        return
    got, right = pooled
    if right.admit(got) or not (got.any() and right.exact.any()):
        return
    yield from _rounded(got, right)
    if right.admit(-got):
        yield "sign", "has the right size and the wrong sign. Is a subtraction the wrong way round?"
    if right.admit(1 - got):
        yield "one minus", "is one minus the right one. Have you worked out the opposite event?"
    if right.admit(got / 100):
        yield "percentage", "is 100 times too large. Give a fraction, not a percentage."
    if right.admit(got * 100):
        yield "percentage", "is 100 times too small. Is a percentage wanted, or was it divided by 100 twice?"
    if (got >= 0).all() and right.admit(np.sqrt(got)):
        yield "square", "is the square of the right one. Is a square root missing?"
    if (got >= 0).all() and right.admit(got**2):
        yield "square", "is the square root of the right one. Is a square missing, or a root too many?"
    yield from _scaled(got, right)


def _pooled(kind: Kind, outputs: list[Output], keep_all: bool = False) -> tuple[np.ndarray, Limits] | None:
    """Return the numbers of all the cases in one row, if the outputs have the right shapes."""
    rows, whole, noisy = [], True, False
    for case, output in outputs:
        got, right = numbers_in(output), kind.limits(case.expected)
        if got is None or right is None or got.shape != right.exact.shape:
            return None
        rows.append(np.array([got, right.exact, right.low, right.high]))
        whole, noisy = whole and right.whole, right.noisy
    table = np.concatenate(rows, axis=1)
    if not keep_all:  # An infinity that is right says nothing.
        table = table[:, np.isfinite(table[0]) | (table[0] != table[1])]
    if not table.size or not np.isfinite(table).all():
        return None
    return table[0], Limits(table[1], table[2], table[3], whole, noisy)


def _rounded(got: np.ndarray, right: Limits) -> Iterator[tuple[str, str]]:
    gap, is_large = got - right.exact, np.median(np.abs(right.exact)) >= _LARGE_COUNT
    if right.whole:
        for sign, size, way in [(-1, "small", "down"), (1, "large", "up")]:
            if (gap == sign).all():
                cause = f"Do you round {way} where you should not, or count one too few or too many?"
                yield "off by one", f"is too {size} by exactly one. {cause}"
            if is_large and np.isin(gap, [0, sign]).all():
                yield "rounding", f"is sometimes too {size} by one. Which way must it be rounded?"
        if is_large and (np.abs(gap) < 1).all():
            yield "rounding", "is close, but is not a whole number. Which way must it be rounded?"
    elif not right.noisy and _has_too_few_digits(got, right.exact):
        yield "digits", "is right as far as it goes, but has too few digits. Do not round it."


def _has_too_few_digits(got: np.ndarray, exact: np.ndarray) -> bool:
    if all(float(f"{number:.0e}") == number for number in got):
        return False  # One digit could be a guess.
    unit = 10 ** np.floor(np.log10(np.where(exact == 0, 1, np.abs(exact))))
    roundings = itertools.chain(
        (np.round(exact, places) for places in range(10)),
        (np.round(exact / unit, places) * unit for places in range(1, 9)),
    )
    return any(np.allclose(got, rounded, rtol=1e-12, atol=0) for rounded in roundings)


def _scaled(got: np.ndarray, right: Limits) -> Iterator[tuple[str, str]]:
    is_rounded = right.whole and min(np.abs(got).max(), np.median(np.abs(right.exact))) >= _LARGE_COUNT

    def is_times(factor: float) -> bool:
        # Both numbers may have been rounded after the factor went in.
        return right.admit(got / factor, slack=max(1, 1 / abs(factor)) * is_rounded)

    for factor, words in _FACTORS.items():
        if is_times(factor):
            yield "factor", f"is {words} the right one. {_LOOK_FOR}"
    if right.noisy:
        return
    if any(is_times(base**power) for base in _BASES for power in (1, -1, 0.5, -0.5)):
        yield "logarithm", "is off by the factor between two bases of logarithm. `np.log` has base e."
    # Any one number is some multiple of another, and a few whole numbers easily line up.
    if len(np.unique(right.exact[right.exact != 0])) < (4 if right.whole else 2):
        return
    least, most = np.abs(right.exact).argmin(), np.abs(right.exact).argmax()
    if right.admit(got - (offset := got[least] - right.exact[least])):
        size = "large" if offset > 0 else "small"
        yield "offset", f"is too {size} by the same amount each time. Is a term missing, or one too many?"
    # With slack for rounding, a ratio near 1 would fit any small error.
    ratio = got[most] / right.exact[most]
    if ratio and is_times(ratio) and np.median(np.abs(got - right.exact)) > 2 * is_rounded:
        yield "factor", f"is the right one times the same number each time. {_LOOK_FOR}"


def telling_inputs(public: list[tuple[Case, bool]], *hidden: list[tuple[Case, bool]]) -> Relation | None:
    """Given whether each case was right, name what the wrong ones share, if that is no coincidence."""
    marked = list(itertools.chain(public, *hidden))
    ends = itertools.accumulate(map(len, hidden), initial=len(public))
    members = [set(range(start, stop)) for start, stop in itertools.pairwise(ends)] or [
        set(range(len(public)))
    ]
    wrong = {index for index, (_, is_right) in enumerate(marked) if not is_right}
    if not wrong or 2 * len(wrong) > len(marked):
        return None
    having: dict[tuple[str, str], set[int]] = {}
    for trait, index in _traits([case.inputs for case, _ in marked]):
        having.setdefault(trait, set()).add(index)
    chances = {
        trait: math.comb(len(cases), len(wrong)) / math.comb(len(marked), len(wrong))
        for trait, cases in having.items()
        # The cases of a hidden group are alike in many ways, so a trait must tell some of them apart.
        # Two inputs are seldom equal unless the author meant it.
        if wrong <= cases
        and (_EQUALS in trait[1] or any(group & wrong and group - cases for group in members))
    }
    likely = [trait for trait, chance in chances.items() if chance < _COINCIDENCE]
    if not likely:
        return None
    name, when = min(likely, key=lambda trait: (trait[0] != "ties", chances[trait]))
    question = "What should happen at a tie?" if name == "ties" else "Try such an input by hand."
    return Relation(name, f"Your code is right on most inputs, and wrong only when {when}. {question}")


def _traits(cases: list[dict[str, Any]]) -> Iterator[tuple[tuple[str, str], int]]:
    numbers: dict[str, list[tuple[float, int]]] = {}
    for index, inputs in enumerate(cases):
        arrays = {name: array for name, value in inputs.items() if (array := as_array(value)) is not None}
        for name, array in arrays.items():
            yield from ((trait, index) for trait in _traits_of(f"`{name}`", array))
            if array.ndim == 0:
                numbers.setdefault(name, []).append((float(array), index))
        for (one, first), (other, second) in itertools.combinations(arrays.items(), 2):
            if 0 in (first.ndim, second.ndim) and (first == second).any():
                yield ("ties", f"a value of `{one}` {_EQUALS} `{other}`"), index
    for name, values in numbers.items():
        ordered = sorted(value for value, _ in values)
        for value, index in values:
            if value < ordered[len(ordered) // 2]:
                yield ("some inputs", f"`{name}` is small"), index
            if value > ordered[(len(ordered) - 1) // 2]:
                yield ("some inputs", f"`{name}` is large"), index


def _traits_of(name: str, array: np.ndarray) -> Iterator[tuple[str, str]]:
    if array.ndim == 0:
        traits = {"is negative": array < 0, "is zero": array == 0, "is one": array == 1}
        traits |= {"is odd": array % 2 == 1, "is even": array % 2 == 0}
    else:
        if array.size and len(np.unique(array, axis=0)) < len(array):
            yield "ties", f"{name} holds the same value more than once"
        traits = {
            "is empty": not array.size,
            "has only one item": len(array) == 1,
            "holds only one value": len(array) > 1 and len(np.unique(array)) == 1,
            "holds a negative number": (array < 0).any(),
            "holds a zero": (array == 0).any(),
            "is not sorted": array.ndim == 1 and (np.diff(array) < 0).any(),
            "has an odd length": len(array) % 2 == 1,
            "has an even length": len(array) % 2 == 0,
        }
    yield from (("some inputs", f"{name} {words}") for words, holds in traits.items() if holds)
