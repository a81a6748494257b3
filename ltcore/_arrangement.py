"""The sign patterns that linear functions give a set of integer vectors, in exact arithmetic.

Any such function can be moved until it vanishes on one vector, without changing its other signs.
So every pattern is found by choosing that pivot, giving it either sign, and solving the same problem
for the functions that vanish on it, which has one dimension fewer. Two dimensions are solved by
sorting on angle. For half-planes this is the sweep that rotates a line about each point.

A matrix here has a column for each vector and a row for each function of a basis. A zero column is a
vector on which all remaining functions vanish: its sign was chosen earlier.
"""

import itertools
import math
import operator
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ltcore._checks import Ints

Matrix: TypeAlias = list[list[int]]

_PRIMES = 2**21 - 9, 2**21 - 19
"""Floats hold a sum of 2,048 products of their residues exactly."""


def _eliminate(rows: Matrix, pivot: int) -> tuple[list[int], Matrix]:
    """Return a row that is not zero at the pivot, and the other rows changed to be zero there."""
    place = next(i for i, row in enumerate(rows) if row[pivot])
    lead, rest = rows[place], []
    for row in rows[:place] + rows[place + 1 :]:
        if row[pivot]:
            keep, drop = lead[pivot], row[pivot]
            if keep == lead[0] == 1:
                row = [a - drop * b for a, b in zip(row, lead, strict=True)]
            else:
                row = [keep * a - drop * b for a, b in zip(row, lead, strict=True)]
                common = math.gcd(*row) or 1
                row = [a // common for a in row]
        rest.append(row)
    return lead, rest


def _with_coefficients(rows: Matrix) -> Matrix:
    """Append columns that record which combination of the original rows each row is."""
    return [row + [int(i == j) for j in range(len(rows))] for i, row in enumerate(rows)]


def _steps(rows: Matrix, pivots: Sequence[int]) -> tuple[list[tuple[int, list[int]]], Matrix]:
    """Eliminate each pivot that is still not zero. Return those with their rows, and what is left."""
    steps = []
    for pivot in pivots:
        if any(row[pivot] for row in rows):
            lead, rows = _eliminate(rows, pivot)
            steps.append((pivot, lead))
    return steps, rows


def independent_rows(rows: Matrix) -> Matrix:
    """Return as few rows as give the same functions."""
    return [lead for _, lead in _steps(rows, range(len(rows[0])))[0]]


def surely_independent(rows: Matrix) -> bool:
    """Return whether up to 2,048 rows are independent modulo a prime, which is quick and proves them so."""
    modulus = math.prod(_PRIMES)
    residues = np.array([[a % modulus for a in row] for row in rows], dtype=np.int64)
    return any(_independent_modulo(residues % prime, prime) for prime in _PRIMES)


def _independent_modulo(matrix: Ints, prime: int) -> bool:
    """Factor the matrix as lower @ upper, a row and a column at a time, until a row is zero."""
    lower, upper = np.zeros((len(matrix), len(matrix))), np.zeros(matrix.shape)
    for i, given in enumerate(matrix):
        row = (given - (lower[i, :i] @ upper[:i]).astype(np.int64)) % prime
        if not row[pivot := row.argmax()]:
            return False
        upper[i] = row * pow(int(row[pivot]), -1, prime) % prime
        lower[i:, i] = (matrix[i:, pivot] - (lower[i:, :i] @ upper[:i, pivot]).astype(np.int64)) % prime
    return True


def dependency(rows: Matrix) -> list[int] | None:
    """Return coefficients, not all zero, that combine the rows to zero, if there are any."""
    width = len(rows[0])
    _, left = _steps(_with_coefficients(rows), range(width))
    return left[0][width:] if left else None


def _support(rows: Matrix) -> list[int]:
    return [i for i, column in enumerate(zip(*rows, strict=True)) if any(column)]


def _parallel_groups(rows: Matrix) -> list[list[tuple[int, bool]]]:
    """Return each set of parallel columns, as their indices and whether they point backwards."""
    groups: dict[tuple[int, ...], list[tuple[int, bool]]] = {}
    for index, column in enumerate(zip(*rows, strict=True)):
        if common := math.gcd(*column):
            backwards = next(filter(None, column)) < 0
            direction = tuple([a // (-common if backwards else common) for a in column])
            groups.setdefault(direction, []).append((index, backwards))
    return list(groups.values())


def _pivot_groups(rows: Matrix) -> list[list[tuple[int, bool]]]:
    """Return enough pivots to reach every pattern, each of which can be reached from len(rows) or more."""
    groups = _parallel_groups(rows)
    return groups[: len(groups) - len(rows) + 1]


def _by_angle(rows: Matrix, values: Sequence[int], flipped: Sequence[int]) -> tuple[list[int], list[int]]:
    """Group the columns of two rows by the line they span, in order of angle.

    Return for each group one index, and the sum of `values`, or of `flipped` where a column points backwards.
    """
    # Unequal fractions with denominators below 2^b differ by over 2^-2b, so these keys order them exactly.
    shift = 2 * max(map(abs, rows[0])).bit_length()
    totals: dict[float, int] = {}
    member: dict[float, int] = {}
    for index, (run, rise) in enumerate(zip(*rows, strict=True)):
        if run or rise:
            key = (rise << shift) // run if run else math.inf
            totals[key] = totals.get(key, 0) + (values if (run or rise) > 0 else flipped)[index]
            member[key] = index
    keys = sorted(totals)
    return [member[key] for key in keys], [totals[key] for key in keys]


def lines_through_first(rows: Matrix) -> int:
    """Return how many lines join the first column of three rows to the others, as points in a plane."""
    zeros = [0] * len(rows[0])
    return len(_by_angle(_eliminate(rows, 0)[1], zeros, zeros)[0])


def sign_patterns(rows: Matrix) -> set[int]:
    """Return, as bitmasks of the positive columns, every pattern with no zero on a nonzero column.

    The rows must be independent.
    """
    if not rows:
        return {0}
    bits = [1 << i for i in range(len(rows[0]))]
    minus_bits = [-bit for bit in bits]
    known: dict[int, set[int]] = {}

    def solve(rows: Matrix, live: int, keep: bool) -> set[int]:
        patterns: set[int] = set()
        if len(rows) == 2:
            # Start from the pattern in which backward columns are positive, and turn a half circle.
            start = sum([bit for bit, run, rise in zip(bits, *rows, strict=True) if (run or rise) < 0])
            patterns.update(itertools.accumulate(_by_angle(rows, bits, minus_bits)[1], initial=start))
            return patterns | {live ^ mask for mask in patterns}
        for group in _pivot_groups(rows):
            members = sum(bits[i] for i, _ in group)
            backward = sum(bits[i] for i, backwards in group if backwards)
            rest = known.get(live ^ members)
            if rest is None:
                rest = solve(_eliminate(rows, group[0][0])[1], live ^ members, True) if rows[1:] else {0}
                if keep:
                    known[live ^ members] = rest
            for side in (backward, members ^ backward):
                patterns.update([mask | side for mask in rest])
        return patterns

    return solve(rows, sum(bits[i] for i in _support(rows)), False)


def best_pivots(rows: Matrix, weights: Sequence[int], first: set[int] | None = None) -> list[int]:
    """Return the pivots that lead to the pattern with the greatest sum of sign times weight.

    The rows must be independent. If `first` is given, a best pattern has its first pivot there.
    """
    minus_weights = [-weight for weight in weights]
    known: dict[int, tuple[int, list[int]]] = {}

    def solve(rows: Matrix, fixed: int) -> tuple[int, list[int]]:
        if len(rows) == 2:
            members, totals = _by_angle(rows, weights, minus_weights)
            sums = list(itertools.accumulate(totals, initial=0))
            scores = [abs(2 * before - sums[-1]) for before in sums[:-1]]
            return max(scores), [members[scores.index(max(scores))]]
        options = []
        for group in _pivot_groups(rows) if fixed or first is None else _parallel_groups(rows):
            pivot = group[0][0]
            if fixed or first is None or pivot in first:
                now_fixed = fixed + sum(1 << i for i, _ in group)
                if now_fixed not in known:
                    known[now_fixed] = solve(_eliminate(rows, pivot)[1], now_fixed)
                score, pivots = known[now_fixed]
                gain = abs(sum(-weights[i] if backwards else weights[i] for i, backwards in group))
                options.append((score + gain, [pivot, *pivots]))
        return max(options, key=operator.itemgetter(0))

    return solve(rows, 0)[1] if len(rows) > 1 else []


def function_through(rows: Matrix, weights: Sequence[int], pivots: Sequence[int]) -> list[int]:
    """Return the coefficients, on the rows, of the best function that the pivots lead to."""
    size = len(weights)
    steps, _ = _steps(_with_coefficients(rows), [*pivots, *range(size)])
    function = [0] * (size + len(rows))
    for _, lead in reversed(steps):
        # Add just little enough of this row to decide the columns still at zero, and change no other sign.
        gain = sum(
            w if a > 0 else -w for w, a, f in zip(weights, lead, function, strict=False) if a and not f
        )
        if gain < 0:
            lead = [-a for a in lead]
        top, bottom = 0, 1
        for a, f in zip(lead[:size], function, strict=False):
            if f and abs(a) * bottom > top * abs(f):
                top, bottom = abs(a), abs(f)
        function = [(2 * top or 1) * f + bottom * a for a, f in zip(lead, function, strict=True)]
        common = math.gcd(*function)
        function = [f // common for f in function]
    return function[size:]
