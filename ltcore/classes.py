"""What a hypothesis class is, and the class made of any finite list of hypotheses."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore import _points
from ltcore._checks import Bools, Ints
from ltcore._points import Points, PointsLike, exact_points, natural_shape
from ltcore.hypotheses import Hypothesis, predictions

MAX_COUNTED = 5_000_000
"""The most labellings that are generated only to be counted, and the most subsets that a search tries."""
MAX_SEARCH_STEPS = 50_000_000


class HypothesisClass(Protocol):
    """What ltcore needs of a class of binary classifiers.

    Subclass it and write `dichotomies`, `erm` and `vc_dimension`. The other methods follow from those.
    """

    @property
    def vc_dimension(self) -> float:
        """The size of the largest shattered set: an int, or `math.inf`."""
        raise NotImplementedError(f"{type(self).__name__} does not state its vc_dimension")

    @abstractmethod
    def dichotomies(self, points: PointsLike) -> Ints:
        """Return each labelling that the class gives the points, once, as a row of -1 and +1."""

    @abstractmethod
    def erm(self, x: PointsLike, y: ArrayLike) -> Hypothesis:
        """Return a member of the class with the fewest errors on the examples."""

    @property
    def break_point(self) -> float:
        """The least n for which no n points are shattered."""
        return self.vc_dimension + 1

    def count_dichotomies(self, points: PointsLike) -> int:
        """Return how many labellings the class gives the points."""
        return len(self.dichotomies(points))

    def shatters(self, points: PointsLike) -> bool:
        """Return whether the class gives the points all 2^n labellings."""
        return self.count_dichotomies(points) == 1 << len(points)

    def unrealizable_labelling(self, points: PointsLike) -> Ints | None:
        """Return a labelling that no member gives the points, or None if they are shattered."""
        return first_missing(np.asarray(self.dichotomies(points)) > 0)


def checked_class(hypothesis_class: HypothesisClass, name: str = "hypothesis_class") -> HypothesisClass:
    if isinstance(hypothesis_class, type) or not hasattr(hypothesis_class, "erm"):
        raise check.bad(name, "a hypothesis class, such as Thresholds()", hypothesis_class)
    return hypothesis_class


def first_missing(table: Bools) -> Ints | None:
    """Return the first labelling, in lexicographic order, that is not a row of the table."""
    present = {row.tobytes() for row in table}
    rows = itertools.product((0, 1), repeat=table.shape[1])
    return next((check.signs(row) for row in rows if bytes(row) not in present), None)


class ExactClass(HypothesisClass):
    """Checks arguments and merges equal points, so that the hooks see sorted, distinct ones."""

    @property
    def _dim(self) -> int | None:
        return 1

    @abstractmethod
    def _most(self, points: Points) -> int:
        """Return a quick upper bound on the number of labellings."""

    @abstractmethod
    def _table(self, points: Points) -> Bools:
        """Return the labellings of at least one point. Rows may repeat."""

    def _count(self, points: Points) -> int:
        check.within_limit("possible labels (labellings x points)", self._most(points) * len(points))
        return len(_points.sorted_rows(self._table(points)))

    @abstractmethod
    def _refute(self, points: Points) -> Ints | None:
        """Return a labelling that the class cannot give, if there is one."""

    def dichotomies(self, points: PointsLike) -> Ints:
        """Return each labelling that the class gives the points, as rows in lexicographic order."""
        unique, position = _points.distinct(exact_points("points", points, self._dim))
        if not len(unique):
            return np.empty((1, 0), dtype=np.int64)
        check.within_limit("possible labels (labellings x points)", self._most(unique) * len(position))
        return check.signs(_points.sorted_rows(self._table(unique).take(position, axis=1)))

    def count_dichotomies(self, points: PointsLike) -> int:
        unique, _ = _points.distinct(exact_points("points", points, self._dim))
        return self._count(unique) if len(unique) else 1

    def shatters(self, points: PointsLike) -> bool:
        return self.unrealizable_labelling(points) is None

    def unrealizable_labelling(self, points: PointsLike) -> Ints | None:
        unique, position = _points.distinct(exact_points("points", points, self._dim))
        if len(unique) < len(position):
            # No function gives two copies of one point different labels.
            first_copy = np.argmax(position == np.bincount(position).argmax())
            return check.signs(np.arange(len(position)) == first_copy)
        labels = self._refute(unique) if len(unique) else None
        return None if labels is None else labels[position]


class FiniteClass(ExactClass):
    """The class made of the given hypotheses, each a function from points to labels.

    `vc_dimension` and `growth` depend on which points exist, so they need a finite `domain`.

    >>> from ltcore import Threshold
    >>> three = FiniteClass([Threshold(t) for t in (0, 1, 2)], domain=[0.5, 1.5, 2.5])
    >>> three.erm([0.5, 1.5], [-1, 1])
    Threshold(threshold=1, sign=1)
    >>> three.vc_dimension, three.growth(2)
    (1, 3)
    """

    def __init__(self, hypotheses: Iterable[Hypothesis], domain: PointsLike = None) -> None:
        self.hypotheses = tuple(hypotheses) if isinstance(hypotheses, Iterable) else ()
        if not self.hypotheses or not all(map(callable, self.hypotheses)):
            raise check.bad("hypotheses", "at least one function from points to labels", hypotheses)
        self.domain = None if domain is None else exact_points("domain", domain, None)

    @classmethod
    def from_table(cls, table: ArrayLike) -> "FiniteClass":
        """Return the class on the points 0, 1, ... whose hypothesis i gives point j the label table[i][j].

        >>> FiniteClass.from_table([[1, 1], [1, -1], [-1, 1], [-1, -1]]).vc_dimension
        2
        """
        rows = check.labels("table", table, ndim=2).copy()
        if not rows.size:
            raise check.bad("table", "at least one row and one column", table)
        return cls([_Lookup(row) for row in rows], domain=np.arange(rows.shape[1]))

    def __len__(self) -> int:
        return len(self.hypotheses)

    def __repr__(self) -> str:
        return f"<FiniteClass of {len(self)} hypotheses>"

    @property
    def _dim(self) -> int | None:
        return None if self.domain is None else self.domain.shape[1]

    def _most(self, points: Points) -> int:
        return len(self)

    def _table(self, points: Points) -> Bools:
        return np.array([predictions(h, natural_shape(points)) > 0 for h in self.hypotheses])

    def _refute(self, points: Points) -> Ints | None:
        return first_missing(self._table(points))

    def erm(self, x: PointsLike, y: ArrayLike) -> Hypothesis:
        """Return the first hypothesis with the fewest errors."""
        points, labels = _points.examples(x, y, self._dim)
        return max(self.hypotheses, key=lambda h: int(predictions(h, natural_shape(points)) @ labels))

    @cached_property
    def _domain_table(self) -> Bools:
        if self.domain is None:
            raise check.bad("domain", "given to FiniteClass for vc_dimension and growth", None)
        return np.asarray(self.dichotomies(self.domain) > 0)

    @cached_property
    def _search(self) -> tuple[tuple[int, ...], bool]:
        return largest_shattered_columns(self._domain_table)

    def _largest_shattered(self) -> tuple[int, ...]:
        columns, complete = self._search
        if not complete:
            labellings, size = self._domain_table.shape
            raise check.LimitError(
                f"too many steps in the search for a shattered set: the limit is {MAX_SEARCH_STEPS:,}. "
                f"The VC dimension is from {len(columns)} to {min(labellings.bit_length() - 1, size)}, "
                "and largest_shattered_subset returns the best set found"
            )
        return columns

    @property
    def vc_dimension(self) -> int:
        return len(self._largest_shattered())

    def shattered_set(self) -> Points:
        """Return a largest shattered subset of the domain."""
        columns = list(self._largest_shattered())
        return natural_shape(np.asarray(self.domain)[columns])

    def shattered_among(self, pool: Points) -> tuple[tuple[int, ...], bool]:
        """Return the indices of the largest shattered subset found, and whether the search was complete."""
        if self.domain is not None and np.array_equal(natural_shape(self.domain), pool):
            return self._search
        return largest_shattered_columns(self.dichotomies(pool) > 0)

    def growth(self, n: int) -> int:
        """Return the most labellings of any n points of the domain."""
        table = self._domain_table
        n = min(check.count("n", n, 0), table.shape[1])
        check.within_limit("subsets of the domain", math.comb(table.shape[1], n), MAX_COUNTED // 10)
        best = 1
        for subset in itertools.combinations(_column_masks(table), n):
            groups = [(1 << len(table)) - 1]
            for column in subset:
                groups = _split(groups, column)
            best = max(best, len(groups))
            if best == min(len(table), 1 << n):
                break
        return best


class _Lookup:
    """A hypothesis on the points 0, 1, ..., given by its `labels`."""

    def __init__(self, labels: Ints) -> None:
        self.labels = labels

    def __repr__(self) -> str:
        return f"<hypothesis with labels {check.show(self.labels)}>"

    def __call__(self, points: ArrayLike) -> Ints:
        index = check.floats("points", points)
        if (outside := (index % 1 != 0) | (index < 0) | (index >= len(self.labels))).any():
            raise check.bad("points", f"whole numbers from 0 to {len(self.labels) - 1}", index[outside][0])
        return self.labels[index.astype(np.int64)]


def _column_masks(table: Bools) -> list[int]:
    """Return, for each point, the set of rows that label it +1."""
    return [int.from_bytes(column.tobytes(), "little") for column in np.packbits(table.T, 1, "little")]


def _split(groups: Sequence[int], column: int) -> list[int]:
    """Divide each set of rows by the label that they give one more point."""
    return [part for group in groups for part in (group & column, group & ~column) if part]


def largest_shattered_columns(table: Bools) -> tuple[tuple[int, ...], bool]:
    """Return the most columns found on which the rows take every pattern, and whether no more can.

    Subsets of a shattered set are shattered, so only shattered sets are extended.
    """
    columns = _column_masks(table)
    best: tuple[int, ...] = ()
    work = 0

    def extend(chosen: tuple[int, ...], groups: list[int], candidates: Sequence[int]) -> None:
        nonlocal best, work
        best = max(best, chosen, key=len)
        # Each further point halves every group, so the smallest group limits how many can follow.
        sized = sorted((group.bit_count(), group) for group in groups)
        groups, room = [group for _, group in sized], sized[0][0].bit_length() - 1
        usable = [i for i in candidates if all(0 != group & columns[i] != group for group in groups)]
        for place, index in enumerate(usable):
            if work > MAX_SEARCH_STEPS or len(chosen) + min(room, len(usable) - place) <= len(best):
                return
            column, needed, later = columns[index], 1 << (len(best) - len(chosen)), usable[place + 1 :]
            work += len(later) * 2 * len(groups)
            if all(needed <= (group & column).bit_count() <= size - needed for size, group in sized):
                extend((*chosen, index), _split(groups, column), later)

    extend((), [(1 << len(table)) - 1], range(len(columns)))
    return best, work <= MAX_SEARCH_STEPS
