"""The default kind of check: the same values as the reference."""

import cmath
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import date, datetime
from fractions import Fraction
from typing import Any

import numpy as np

from ..display import kind_of, show
from ..formulas import POINTS, Formula, Matrix
from ..table_comparison import HEADLINES, TableComparison
from ..tables import PlainTable
from .base import ATOMS, Case, Fault, Kind, Limits, Output, as_array, numbers_in, wrong_type

_NUMBER = (int, float, Fraction, complex)
SEQUENCE = (list, tuple, np.ndarray)


@dataclass(frozen=True)
class Values(Kind):
    """Numbers, tables, formulas and collections of them. By default, integers must be exact."""

    rel: float = 1e-6
    abs: float = 1e-10
    row_order: bool | list[Any] | None = None
    """Whether a table's rows must be in order, or only in these columns. None asks the build."""
    column_order: bool = False
    index: bool | None = None
    """True demands a table's index as it is, and False ignores it. None forgives a `reset_index`."""

    def __post_init__(self) -> None:
        if not isinstance(self.row_order, bool | list | None):
            raise ValueError(f'row_order is True, False or a list such as ["age"], not {self.row_order!r}.')
        if self.index not in (True, False, None):
            raise ValueError(f"index is True or False, not {self.index!r}.")

    @property
    def in_order(self) -> "Values":
        """The same settings, for the items of a collection."""
        return Values(**{field.name: getattr(self, field.name) for field in fields(Values)})

    def judge(self, got: Any, case: Case) -> Fault | None:
        fault = self.difference(got, case.expected)
        if fault is None:
            return None
        return Fault(
            fault.stage, fault.reason, show(got), f"{show(case.expected)}  ({self._rule(case.expected)})"
        )

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        return self.difference(got, fingerprint) is None

    def parts(self, expected: Any) -> list[Any]:
        return _items(expected) if isinstance(expected, SEQUENCE) else []

    def limits(self, expected: Any) -> Limits | None:
        if (exact := numbers_in(expected)) is None:
            return None
        whole = not _has_floats(expected)
        relative, absolute = self._integer_tolerance if whole else (self.rel, self.abs)
        allowed = np.maximum(max(relative, 1e-12) * np.abs(exact), absolute)
        return Limits(exact, exact - allowed, exact + allowed, whole)

    def beside_right(self, got: Any, case: Case) -> tuple[Any, Any]:
        return got, case.expected

    def is_extended(self, got: Any, case: Case) -> bool:
        are_tables = isinstance(got, PlainTable) and isinstance(case.expected, PlainTable)
        return are_tables and self._tables.agrees_but_for_extra_columns(got, case.expected)

    def is_otherwise(self, got: Any, case: Case) -> bool:
        strictly = Values(row_order=True, column_order=True, index=True)
        return _make_up(got) != _make_up(case.expected) or bool(strictly.difference(got, case.expected))

    def is_unordered(self, expected: Any) -> bool:
        return isinstance(expected, frozenset)

    def explain(self, outputs: list[Output], first: list[Output]) -> str:
        wrong = [(got, case.expected) for case, got in outputs if self.judge(got, case)]
        faults = filter(None, (self.difference(got, right) for got, right in wrong))
        if (headlines := {fault.reason.partition("\n")[0] for fault in faults}) <= {*HEADLINES}:
            return " ".join(sorted(headlines)) if len(headlines) == 1 else ""
        if not all(self.is_unordered(right) and _is_collection(got) for got, right in wrong):
            return ""
        keys = [({*map(_key, _items(got))}, {*map(_key, _items(right))}) for got, right in wrong]
        if all(got == right for got, right in keys):
            return "You have the right items, but some of them more than once."
        if all(self._is_within(got, right) for got, right in keys):
            return (
                "Nothing that you give is wrong, but some items are missing. Which ones do you never reach?"
            )
        if all(self._is_within(right, got) for got, right in keys):
            return "You give every right item, and also some that do not belong. What should rule those out?"
        return ""

    def _is_within(self, some: set[Any], others: set[Any]) -> bool:
        if len(some) >= len(others):
            return False
        near = self.in_order
        return all(
            _has_floats(item) and any(not near.difference(item, other) for other in others)
            for item in some - others
        )

    @property
    def _integer_tolerance(self) -> tuple[float, float]:
        """The defaults allow for rounding, which no count has. A tolerance that an author chose holds."""
        return (0 if self.rel == Values.rel else self.rel), (0 if self.abs == Values.abs else self.abs)

    def _rule(self, expected: Any) -> str:
        if isinstance(expected, Formula):
            return "in any form"
        if isinstance(expected, PlainTable):
            return "matched by label" if self.row_order in (None, False) else "rows in order"
        sizes = (self.rel, self.abs) if _has_floats(expected) else self._integer_tolerance
        named = zip(sizes, ("relative", "absolute"), strict=True)
        allowed = " or ".join(f"{size:g} {name}" for size, name in named if size)
        return f"tolerance: {allowed}" if allowed else "exactly"

    def difference(self, got: Any, expected: Any, where: str = "") -> Fault | None:
        """Compare in stages: type, then shape, then value."""
        if type(got) is type(expected) and type(got) in ATOMS and got == expected:
            return None
        if isinstance(expected, PlainTable):
            return self._table_difference(got, expected, where)
        if isinstance(got, PlainTable):
            got = got.unlabelled()
        if isinstance(expected, Formula) or (isinstance(got, Formula) and isinstance(expected, _NUMBER)):
            return self._formula_difference(got, expected, where)
        if isinstance(got, Matrix) or isinstance(expected, Matrix):
            got, expected = _as_vector(got), _as_vector(expected)
        if isinstance(got, date) and isinstance(expected, date):
            got, expected = (datetime.fromisoformat(day.isoformat()) for day in (got, expected))
        if isinstance(expected, _NUMBER):
            return self._number_difference(got, expected, where)
        if isinstance(expected, frozenset):
            return self.unordered_difference(got, list(expected))
        if isinstance(expected, SEQUENCE):
            return self._sequence_difference(got, expected, where)
        if kind_of(got) != kind_of(expected):
            return wrong_type(got, kind_of(expected))
        if not isinstance(expected, dict):
            return None if got == expected else _differs(got, expected, where)
        if got.keys() != expected.keys():
            return Fault("shape", f"Expected the keys {show(list(expected))}.")
        faults = (self.difference(got[key], item, f"{where}[{key!r}]") for key, item in expected.items())
        return next(filter(None, faults), None)

    @property
    def _tables(self) -> TableComparison:
        return TableComparison(self._allowance, self.row_order, self.column_order, self.index)

    def _table_difference(self, got: Any, expected: PlainTable, where: str) -> Fault | None:
        if not isinstance(got, PlainTable):
            return wrong_type(got, expected.noun)
        found = self._tables.difference(got, expected)
        return Fault("value", found + (where and f"\nThat is item {where}.")) if found else None

    def _allowance(self, right: np.ndarray, are_counts: bool) -> np.ndarray:
        relative, absolute = self._integer_tolerance if are_counts else (self.rel, self.abs)
        rounding = np.minimum(np.abs(right) + 1, 10**6) / 10**9 if are_counts else 0
        return np.asarray(np.maximum(np.maximum(relative * np.abs(right), absolute), rounding))

    def _formula_difference(self, got: Any, expected: Any, where: str) -> Fault | None:
        if isinstance(got, Matrix) and len(entries := _as_vector(got)) == 1:
            got = entries[0]
        if not isinstance(got, (Formula, *_NUMBER)):
            return wrong_type(got, kind_of(expected))
        formula, other = (expected, got) if isinstance(expected, Formula) else (got, expected)
        assert isinstance(formula, Formula)
        # A formula is worked out to 30 digits, and may be tiny throughout, as with a constant of physics.
        absolute = 1e-25 if formula is expected and self.abs == Values.abs else self.abs
        with suppress(OverflowError):
            values = other.values if isinstance(other, Formula) else np.full(POINTS, complex(other))
            if formula.is_matched_by(values, self.rel, absolute):
                return None
        named = other.symbols if isinstance(other, Formula) else []
        if strangers := [name for name in named if name not in formula.symbols]:
            return Fault(
                "value", f"Symbols are matched by name, and the right one has no {show(strangers[0])}."
            )
        return _differs(got, expected, where)

    def _number_difference(self, got: Any, expected: Any, where: str) -> Fault | None:
        if isinstance(got, np.ndarray) and got.size == 1:
            got = got.item()
        if not isinstance(got, _NUMBER):
            return wrong_type(got, kind_of(expected))
        return None if self._close(got, expected) else _differs(got, expected, where)

    def _close(self, got: Any, expected: Any) -> bool:
        if got == expected:
            return True
        try:
            if isinstance(expected, int):
                # A count worked out in floats, such as 119.99999999999999, is still that count.
                rounding = min(abs(expected) + 1, 10**6) / 10**9
                relative, absolute = self._integer_tolerance
                gap = abs(Fraction(got) - expected)
                return gap <= max(absolute, rounding) or gap <= Fraction(relative) * abs(expected)
            both_nan = cmath.isnan(got) and cmath.isnan(expected)
            return both_nan or cmath.isclose(got, expected, rel_tol=self.rel, abs_tol=self.abs)
        except (OverflowError, ValueError, TypeError):
            return False

    def _sequence_difference(self, got: Any, expected: Any, where: str) -> Fault | None:
        if not isinstance(got, SEQUENCE) or (isinstance(got, np.ndarray) and got.ndim == 0):
            return wrong_type(got, "a list, tuple or array")
        if isinstance(expected, np.ndarray) and (array := as_array(got)) is not None:
            if array.shape != expected.shape and (array.size or expected.size):
                return Fault("shape", f"Expected shape {expected.shape}, but got {array.shape}.")
            if not array.size or self._surely_close(array, expected):
                return None
        if len(got) != len(expected):
            return Fault(
                "shape", f"Expected {len(expected)} items{where and ' in ' + where}, but got {len(got)}."
            )
        pairs = enumerate(zip(_items(got), _items(expected), strict=True))
        return next(filter(None, (self.difference(a, b, f"{where}[{i}]") for i, (a, b) in pairs)), None)

    def _surely_close(self, got: np.ndarray, expected: np.ndarray) -> bool:
        """A vectorised shortcut. Whatever it does not accept is compared item by item."""
        if expected.dtype.kind != "f":
            return bool(((got == expected) & (np.abs(got) < 2**53)).all())
        with np.errstate(all="ignore"):
            allowed = np.maximum(self.rel * np.abs(expected), self.abs)
            return bool(((np.abs(got - expected) <= allowed) & np.isfinite(expected)).all())

    def unordered_difference(self, got: Any, expected: Any) -> Fault | None:
        if not _is_collection(got):
            return wrong_type(got, "a set, list or array")
        if len(got) != len(expected):
            repeats = len(got) <= 4 * len(expected) and len({_key(item) for item in got}) < len(got)
            advice = " Some appear more than once." if repeats else ""
            return Fault("value", f"Expected {len(expected)} items, but got {len(got)}.{advice}")
        unmatched: dict[Any, list[Any]] = {}
        for item in _items(got):
            unmatched.setdefault(_key(item), []).append(item)
        wanted = [item for item in _items(expected) if not _take(unmatched, _key(item))]
        rest = [item for items in unmatched.values() for item in items]
        for item in wanted:
            match = next((i for i, other in enumerate(rest) if not self.difference(other, item)), None)
            if match is None:
                return Fault("value", f"{show(item)} is missing.")
            del rest[match]
        return None


def _make_up(value: Any) -> Any:
    """The types that a value is made of, less what sort of number each is."""
    if isinstance(value, PlainTable):
        return [(_key(each.name), each.dtype) for each in [*value.index, *value.columns]]
    if isinstance(value, list | tuple):
        return type(value), list(map(_make_up, value))
    return None if isinstance(value, _NUMBER) else type(value)


def _as_vector(value: Any) -> Any:
    """Return the entries of a single row or column. Anything else stays as it is."""
    if not isinstance(value, SEQUENCE) or not _is_collection(value):
        return value
    rows = _items(value)
    if not all(isinstance(row, SEQUENCE) and _is_collection(row) for row in rows):
        return value
    is_vector = len(rows) == 1 or all(len(row) == 1 for row in rows)
    return [entry for row in rows for entry in _items(row)] if is_vector else rows


def _is_collection(value: Any) -> bool:
    return isinstance(value, (*SEQUENCE, frozenset)) and getattr(value, "ndim", 1) > 0


def _items(collection: Any) -> list[Any]:
    is_flat_array = isinstance(collection, np.ndarray) and collection.ndim == 1
    return list(collection.tolist() if is_flat_array else collection)


def _key(item: Any) -> Any:
    if isinstance(item, np.ndarray):
        item = item.tolist()
    if isinstance(item, dict):
        return frozenset((key, _key(part)) for key, part in item.items())
    if not isinstance(item, list | tuple):
        return item
    return tuple(item if ATOMS.issuperset(map(type, item)) else map(_key, item))


def _take(pool: dict[Any, list[Any]], key: Any) -> bool:
    if pool.get(key):
        pool[key].pop()
        return True
    return False


def _has_floats(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc"
    if isinstance(value, list | tuple | frozenset | dict):
        return any(map(_has_floats, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float | Fraction | complex | Formula | PlainTable)


def _differs(got: Any, expected: Any, where: str) -> Fault:
    return Fault("value", f"Item {where} is {show(got)}, not {show(expected)}." if where else "")
