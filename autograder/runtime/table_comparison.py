"""Compare two tables by label, and lay out the first differences.

A difference's first line is fixed text, so it may be told of a hidden case. The lines below it may not.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, permutations
from typing import Any

import numpy as np

from .display import grid, show, show_cell
from .table_layouts import (
    header_depth,
    key_of,
    label_of,
    laid_out_like,
    row_labels,
    transposed,
    with_header_like,
    with_index_like,
)
from .tables import NO_TIME, Column, PlainTable

OTHER_COLUMNS = "The columns are not the ones that are wanted."
MISSING_COLUMNS = "Some columns are missing."
EXTRA_COLUMNS = "There are columns that do not belong."
OTHER_NAMES = "The values are right, but the columns' names are not."
MORE_LEVELS = "The columns' labels have more levels than are wanted."
FEWER_LEVELS = "The columns' labels have fewer levels than are wanted."
TRANSPOSED = "The values are right, but the rows and columns are swapped."
TRANSPOSED_AND_WRONG = "The rows and columns are swapped, and that is not all that differs."
OTHER_INDEX = "The rows are not labelled in the way that is wanted."
MISSING_ROWS = "Some rows are missing."
EXTRA_ROWS = "There are rows that do not belong."
OTHER_ROWS = "Some rows are missing, and others do not belong."
OTHER_VALUES = "The rows and columns are right, but some values are not."
OTHER_ORDER = "The rows are right, but in another order."
OTHER_COLUMN_ORDER = "The columns are right, but in another order."
HEADLINES = (
    *(OTHER_COLUMNS, MISSING_COLUMNS, EXTRA_COLUMNS, OTHER_NAMES, MORE_LEVELS, FEWER_LEVELS),
    *(TRANSPOSED, TRANSPOSED_AND_WRONG, OTHER_INDEX, MISSING_ROWS, EXTRA_ROWS),
    *(OTHER_ROWS, OTHER_VALUES, OTHER_ORDER, OTHER_COLUMN_ORDER),
)
_ROWS_SHOWN, _COLUMNS_SHOWN = 5, 5
_MOST_PAIRINGS, _MOST_TO_TRANSPOSE = 6, 1000

Allowance = Callable[[np.ndarray, bool], np.ndarray]
"""Given right numbers and whether they are counts, how far each may stray."""


@dataclass(frozen=True)
class _Pair:
    """A column of the student's table beside the right one."""

    got: Column
    right: Column
    allowance: Allowance

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        """Floats if both are numbers, and otherwise integers that are equal where the cells are."""
        columns = self.got, self.right
        sorts = {(c.dtype[0], "," in c.dtype) if c.is_time else c.numbers.dtype.kind for c in columns}
        is_bare = all(column.distinct is None for column in columns)
        if is_bare and len(sorts) == 1 and sorts.isdisjoint("bf"):
            is_exact = self.right.is_time or not self.allowance(np.ones(1), True)[0] > 1e-8
            if is_exact or np.abs(self.right.numbers).max(initial=0) > 2**53:
                return self.got.numbers, self.right.numbers
        got, right = map(_floats, columns)
        if got is not None and right is not None:
            return got, right
        places: dict[Any, int] = {None: -1}
        return _places(self.got, places), _places(self.right, places)

    @property
    def is_rough(self) -> bool:
        return self._sides[1].dtype.kind == "f"

    def agrees(self, got_rows: Any, right_rows: Any) -> np.ndarray:
        got, right = self._sides[0][got_rows], self._sides[1][right_rows]
        is_equal = np.asarray(got == right)
        if not self.is_rough or is_equal.all():
            return is_equal
        is_near = (np.abs(got - right) <= self._allowed(right)) & np.isfinite(right)
        return np.asarray(is_near | is_equal | (np.isnan(got) & np.isnan(right)))

    def _allowed(self, right: np.ndarray) -> np.ndarray:
        return self.allowance(right, self.right.distinct is None and "int" in self.right.dtype.lower())

    @cached_property
    def ranks(self) -> np.ndarray:
        """For the student's rows and then the right ones: a small integer, shared by cells that agree."""
        distinct, places = np.unique(np.concatenate(self._sides), return_inverse=True)
        if not self.is_rough or not len(distinct):
            return places
        is_new = ~(np.diff(distinct) <= np.nan_to_num(self._allowed(distinct[1:]), posinf=0))
        return np.asarray(np.concatenate([[0], np.cumsum(is_new)])[places])


def _floats(column: Column) -> np.ndarray | None:
    if column.distinct is None:
        return None if column.is_time else column.numbers.astype(float)
    if not all(isinstance(x, float) or (isinstance(x, int) and abs(x) < 2**53) for x in column.distinct):
        return None
    return np.asarray(np.array([*column.distinct, math.nan], float)[column.numbers])


def _places(column: Column, places: dict[Any, int]) -> np.ndarray:
    cells = column.cells() if column.distinct is None else [*column.distinct, None]
    keys = (cell if type(cell) is str else key_of(cell) for cell in cells)
    found = np.array([places.setdefault(key, len(places)) for key in keys], int)
    return found if column.distinct is None else found[column.numbers]


def _by_label(columns: list[Column]) -> dict[tuple[Any, int], Column]:
    """Columns that share a label are told apart by their order."""
    seen: Counter[Any] = Counter()
    found = {}
    for column in columns:
        label = label_of(column)
        found[label, seen[label]] = column
        seen[label] += 1
    return found


@dataclass(frozen=True)
class TableComparison:
    """The settings are those of `Values`."""

    allowance: Allowance
    row_order: bool | list[Any] | None
    column_order: bool
    index: bool | None

    def difference(self, got: PlainTable, right: PlainTable, *, explains: bool = True) -> str:
        """Return nothing if they agree."""
        if self.index and got.is_series != right.is_series:
            return f"{OTHER_COLUMNS}\nExpected {right.noun}, but got {got.noun}."
        got = with_header_like(got, header_depth(right), {*map(label_of, right.columns)})
        right = with_header_like(right, header_depth(got), {*map(label_of, got.columns)})
        if not self.index:
            got = laid_out_like(got, right)
            got, right = with_index_like(got, right), with_index_like(right, got)
        mine, theirs = _by_label(got.columns), _by_label(right.columns)
        if (got.is_series or right.is_series) and len(mine) == len(theirs):
            mine = dict(zip(theirs, got.columns, strict=True))
        if mine.keys() != theirs.keys():
            return self._other_columns(got, right) if explains else OTHER_COLUMNS
        if self.column_order and list(mine) != list(theirs):
            return f"{OTHER_COLUMN_ORDER}\nExpected {show([label for label, _ in theirs])}."
        values = [_Pair(mine[label], column, self.allowance) for label, column in theirs.items()]
        with np.errstate(all="ignore"):
            return self._row_difference(got, right, values)

    def agrees_but_for_extra_columns(self, got: PlainTable, right: PlainTable) -> bool:
        wanted = {*map(label_of, [*right.index, *right.columns])}
        kept = [column for column in got.columns if label_of(column) in wanted]
        return 0 < len(kept) < len(got.columns) and self._agree(replace(got, columns=kept), right)

    def _agree(self, got: PlainTable, right: PlainTable) -> bool:
        return not self.difference(got, right, explains=False)

    def _other_columns(self, got: PlainTable, right: PlainTable) -> str:
        mine, theirs = _by_label(got.columns), _by_label(right.columns)
        missing = [column for label, column in theirs.items() if label not in mine]
        extra = [column for label, column in mine.items() if label not in theirs]
        if got.columns and got.rows == len(right.columns) <= _MOST_TO_TRANSPOSE:
            if len(got.columns) == right.rows and self._agree(transposed(got), right):
                return TRANSPOSED
            if not right.is_series and {*row_labels(got)} == {label for label, _ in theirs}:
                return TRANSPOSED_AND_WRONG
        if right.is_series:
            return f"{OTHER_COLUMNS}\nExpected a Series, but got {len(mine)} columns."
        if self._is_renamed(got, right, extra, missing):
            headline = OTHER_NAMES
        elif (depth := header_depth(got)) != header_depth(right):
            headline = MORE_LEVELS if depth > header_depth(right) else FEWER_LEVELS
        else:
            headline = OTHER_COLUMNS if missing and extra else MISSING_COLUMNS if missing else EXTRA_COLUMNS
        lists = {"Missing: ": [each.name for each in missing], "Extra:   ": [each.name for each in extra]}
        return "\n".join([headline, *(word + show(names) for word, names in lists.items() if names)])

    def _is_renamed(
        self, got: PlainTable, right: PlainTable, extra: list[Column], missing: list[Column]
    ) -> bool:
        for order in islice(permutations(missing), _MOST_PAIRINGS) if len(extra) == len(missing) else ():
            names = {own: wanted.name for own, wanted in zip(extra, order, strict=True)}
            columns = [replace(each, name=names.get(each, each.name)) for each in got.columns]
            if self._agree(replace(got, columns=columns), right):
                return True
        return False

    def _row_difference(self, got: PlainTable, right: PlainTable, values: list[_Pair]) -> str:
        rows = _Rows(got, right, [], values, self.row_order)
        if self.index is False:
            return rows.difference()
        # Row numbers say nothing once either side has been numbered afresh.
        is_renumbered = right.is_numbered_afresh or (got.is_numbered_afresh and right.has_row_numbers)
        if is_renumbered and not self.index:
            # A lone column has nothing but its order, or its labels, to say whose values they are.
            is_lone = len(values) < 2 and self.row_order is not False
            found = replace(rows, order=True if is_lone else self.row_order).difference()
            if not (found and is_lone and got.has_row_numbers):
                return found
            return replace(rows, keys=self._keys(got, right)).difference() and found
        if not got.rows or not right.rows:
            return rows.difference()
        if len(got.index) != len(right.index) or (got.is_numbered_afresh and _floats(right.index[0]) is None):
            return f"{OTHER_INDEX}\nYour first label is {_row_label(got, 0)}, not {_row_label(right, 0)}."
        return replace(rows, keys=self._keys(got, right)).difference()

    def _keys(self, got: PlainTable, right: PlainTable) -> list[_Pair]:
        mine, theirs = _by_label(got.index), _by_label(right.index)
        levels = [mine[label] for label in theirs] if mine.keys() == theirs.keys() else got.index
        return [_Pair(*pair, self.allowance) for pair in zip(levels, right.index, strict=True)]


@dataclass(frozen=True)
class _Rows:
    """Two tables whose columns are paired. Rows are matched by `keys`, and among equal keys by value."""

    got: PlainTable
    right: PlainTable
    keys: list[_Pair]
    values: list[_Pair]
    order: bool | list[Any] | None

    def difference(self) -> str:
        pairs, is_as_long = [*self.keys, *self.values], self.got.rows == self.right.rows
        in_place = np.arange(self.right.rows)
        stays = [is_as_long and bool(pair.agrees(slice(None), slice(None)).all()) for pair in pairs]
        if is_as_long and all(stays):
            return ""
        if self.keys and (unmatched := self._unmatched(self.keys)):
            return unmatched
        if not is_as_long:
            return self._unmatched(self.values) or OTHER_ROWS
        ids = _row_ids([*self.keys, *sorted(self.values, key=lambda pair: pair.is_rough)])
        mine, theirs = (np.argsort(half, kind="stable") for half in np.split(ids, 2))
        if not all(pair.agrees(mine, theirs).all() for pair in self.values):
            if self.keys:
                return self._cells(OTHER_VALUES, mine[np.argsort(theirs)], self.values)
            if not any(stays) and len(pairs) > 1 and (unmatched := self._unmatched(self.values)):
                return unmatched
            return self._cells(OTHER_VALUES, in_place, self.values)
        moved = [pair for pair, stayed in zip(pairs, stays, strict=True) if not stayed]
        if isinstance(self.order, list):
            moved = self._out_of_order(self.order, moved)
        return self._cells(OTHER_ORDER, in_place, moved) if self.order not in (None, False) and moved else ""

    def _out_of_order(self, names: list[Any], moved: list[_Pair]) -> list[_Pair]:
        """Only the columns that were sorted by count, so that ties may fall either way."""
        pairs = [*([] if self.right.has_row_numbers else self.keys), *self.values]
        if named := [pair for name in names for pair in pairs if label_of(pair.right) == name]:
            return [pair for pair in named if pair in moved] if _is_sorted(named[0].right) else []
        # The key is not known. It may be any column that is sorted, or one that was then dropped.
        likely = [pair for pair in pairs if _is_sorted(pair.right) and np.ptp(pair.ranks)]
        return (likely or moved) if all(pair in moved for pair in likely) else []

    def _cells(self, headline: str, mine: np.ndarray, pairs: list[_Pair]) -> str:
        """`mine` holds the student's row for each right one."""
        wrong = ~np.column_stack([pair.agrees(mine, slice(None)) for pair in pairs])
        lines = [["position" if headline == OTHER_ORDER else "row", "column", "yours", "expected"]]
        for row, at in np.argwhere(wrong)[:_ROWS_SHOWN].tolist():
            pair = pairs[at]
            label = str(row) if headline == OTHER_ORDER else _row_label(self.got, mine[row])
            name = "" if pair.right.name is None else show_cell(pair.right.name)
            cells = [pair.got.cells([mine[row]])[0], pair.right.cells([row])[0]]
            lines.append([label, name, *(show_cell(cell, exact=True) for cell in cells)])
        if self.right.is_series and headline == OTHER_VALUES:
            lines = [[label, *cells] for label, _, *cells in lines]
        total = f"\n{wrong.sum():,} differences in all." if wrong.sum() > _ROWS_SHOWN else ""
        return f"{headline}\n{grid(lines)}{total}"

    def _unmatched(self, pairs: list[_Pair]) -> str:
        if not pairs:
            return ""
        mine, theirs = np.split(_row_ids(pairs), [self.got.rows])
        missing, extra = _surplus(theirs, mine), _surplus(mine, theirs)
        if not len(missing) + len(extra):
            return ""
        shown, each = self.values[:_COLUMNS_SHOWN], 3 if len(missing) and len(extra) else _ROWS_SHOWN
        lines = [["", "row", *("" if p.right.name is None else show_cell(p.right.name) for p in shown)]]
        for row in missing[:each]:
            lines.append(["missing", _row_label(self.right, row), *(_cell(p.right, row) for p in shown)])
        for row in extra[:each]:
            lines.append(["extra", _row_label(self.got, row), *(_cell(p.got, row) for p in shown)])
        headline = OTHER_ROWS if len(missing) and len(extra) else MISSING_ROWS if len(missing) else EXTRA_ROWS
        total = f"\n{len(missing):,} missing and {len(extra):,} extra in all."
        return f"{headline}\n{grid(lines)}{total * (len(missing) + len(extra) >= len(lines))}"


def _row_ids(pairs: list[_Pair]) -> np.ndarray:
    """For the student's rows and then the right ones: integers that sort as the rows do."""
    ids = pairs[0].ranks
    for pair in pairs[1:]:
        if np.bincount(ids).max(initial=0) == 1:
            break
        ids = np.unique(ids * (pair.ranks.max(initial=0) + 1) + pair.ranks, return_inverse=True)[1]
    return ids


def _surplus(ids: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the rows that are left when each of `others` has taken one of its id."""
    order = np.argsort(ids, kind="stable")
    repeat = np.arange(len(ids)) - np.searchsorted(ids[order], ids[order])
    taken = np.bincount(others, minlength=ids.max(initial=0) + 1)
    return np.sort(order[repeat >= taken[ids[order]]])


def _is_sorted(column: Column) -> bool:
    numbers = column.numbers
    if column.distinct is None:
        cells = numbers[numbers != NO_TIME if column.is_time else numbers == numbers]
    elif column.dtype.endswith("category"):
        cells = numbers[numbers >= 0]
    else:
        cells = np.fromiter(column.distinct, object)[numbers[numbers >= 0]]
    try:
        return bool((cells[1:] >= cells[:-1]).all() or (cells[1:] <= cells[:-1]).all())
    except (TypeError, ValueError):
        return False


def _cell(column: Column, row: int) -> str:
    return show_cell(column.cells([row])[0])


def _row_label(table: PlainTable, row: int) -> str:
    return ", ".join(_cell(level, row) for level in table.index[:_COLUMNS_SHOWN])
