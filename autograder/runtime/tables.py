"""A pandas DataFrame or Series as plain data, and back. pandas is imported only to make one again."""

import re
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

NO_TIME = np.iinfo(np.int64).min
_TIME = re.compile(r"(datetime|timedelta)64\[(s|ms|us|ns)(, [\w/+:-]{1,40})?\]")
_OTHER_DTYPES = re.compile(
    r"(u?int|U?Int)(8|16|32|64)|[fF]loat(16|32|64)|bool(ean)?|str(ing)?|object|(ordered )?category"
    r"|period\[[\w-]{1,9}\]"
)


@dataclass(frozen=True, eq=False)
class Column:
    """One column, or one level of an index."""

    name: Any
    dtype: str
    numbers: np.ndarray
    """The values, with nan for a gap. Or microseconds. Or places in `distinct`, with -1 for a gap."""
    distinct: list[Any] | None = None

    def __post_init__(self) -> None:
        """It may have been forged."""
        numbers = self.numbers
        if not (isinstance(numbers, np.ndarray) and numbers.ndim == 1 and numbers.dtype.kind in "biuf"):
            raise ValueError("not a column")
        if not (self.is_time or _OTHER_DTYPES.fullmatch(self.dtype)):
            raise ValueError("not a dtype")
        if self.is_time and (numbers.dtype != np.int64 or self.distinct is not None):
            raise ValueError("not times")
        if self.distinct is not None and not (
            isinstance(self.distinct, list)
            and numbers.dtype.kind == "i"
            and ((numbers >= -1) & (numbers < len(self.distinct))).all()
        ):
            raise ValueError("not places in a list")

    @property
    def is_time(self) -> bool:
        return bool(_TIME.fullmatch(self.dtype))

    @property
    def is_plain(self) -> bool:
        """Whether `numbers` is already what pandas would hold."""
        return self.distinct is None and self.numbers.dtype.name == self.dtype

    def cells(self, rows: Any = slice(None)) -> list[Any]:
        """Return Python's own values, with None or nan for a gap."""
        numbers: list[Any] = self.numbers[rows].tolist()
        if self.distinct is not None:
            return [self.distinct[place] if place >= 0 else None for place in numbers]
        return [self._time(number) for number in numbers] if self.is_time else numbers

    def _time(self, microseconds: int) -> datetime | timedelta | None:
        try:
            span = timedelta(microseconds=microseconds)
            if self.dtype.startswith("timedelta"):
                return None if microseconds == NO_TIME else span
            return datetime(1970, 1, 1, tzinfo=UTC if "," in self.dtype else None) + span
        except OverflowError:
            return None

    def to_pandas(self) -> Any:
        import pandas as pd

        if self.is_plain:
            return pd.Series(self.numbers, copy=True)
        if self.is_time:
            times = pd.Series(self.numbers.view(f"{self.dtype.partition('[')[0]}[us]"), copy=True)
            return (times.dt.tz_localize("UTC") if "," in self.dtype else times).astype(self.dtype)
        if self.distinct is None:
            return pd.Series(self.numbers, copy=True).astype(self.dtype)
        if self.dtype.endswith("category"):
            is_ordered = self.dtype != "category"
            return pd.Series(pd.Categorical.from_codes(self.numbers, self.distinct, is_ordered))
        distinct = np.fromiter([*self.distinct, np.nan], object)
        return pd.Series(distinct[self.numbers], dtype=self.dtype)


@dataclass(frozen=True, eq=False)
class PlainTable:
    index: list[Column]
    columns: list[Column]
    is_series: bool
    header_names: list[Any]
    """Of the levels of the columns' labels."""

    def __post_init__(self) -> None:
        lists = [self.index, self.columns]
        if not all(isinstance(each, list) and all(isinstance(c, Column) for c in each) for each in lists):
            raise ValueError("not columns")
        sizes = {len(column.numbers) for column in [*self.index, *self.columns]}
        if not self.index or len(sizes) != 1 or (self.is_series and len(self.columns) != 1):
            raise ValueError("not a table")

    @property
    def rows(self) -> int:
        return len(self.index[0].numbers)

    @property
    def noun(self) -> str:
        return "a Series" if self.is_series else "a DataFrame"

    @property
    def has_row_numbers(self) -> bool:
        """Whether its index is whole numbers with no name, as pandas gives by itself."""
        level, *more = self.index
        is_whole = level.distinct is None and not level.is_time and level.numbers.dtype.kind in "iu"
        return not more and level.name is None and (is_whole or not self.rows)

    @property
    def is_numbered_afresh(self) -> bool:
        return self.has_row_numbers and bool((self.index[0].numbers == np.arange(self.rows)).all())

    def unlabelled(self) -> Any:
        """Return the values alone: an array if all are numbers, and otherwise lists."""
        if self.columns and all(each.distinct is None and not each.is_time for each in self.columns):
            array = np.column_stack([column.numbers for column in self.columns])
            return array[:, 0] if self.is_series else array
        cells = [column.cells() for column in self.columns]
        return cells[0] if self.is_series else [list(row) for row in zip(*cells, strict=True)]

    def to_pandas(self) -> Any:
        import pandas as pd

        levels, names = [level.to_pandas() for level in self.index], [level.name for level in self.index]
        if len(levels) > 1:
            index = pd.MultiIndex.from_arrays(levels, names=names)
        else:
            index = (
                pd.RangeIndex(self.rows) if self.is_numbered_afresh else pd.Index(levels[0], name=names[0])
            )
        if self.is_series:
            return self.columns[0].to_pandas().set_axis(index).rename(self.columns[0].name)
        columns = (each.numbers if each.is_plain else each.to_pandas() for each in self.columns)
        frame = pd.DataFrame(dict(enumerate(columns)), range(self.rows), copy=True)
        frame.index, frame.columns = index, pd.Index([column.name for column in self.columns])
        frame.columns.names = self.header_names
        return frame


def is_pandas(value: Any, *classes: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, name, ()) for name in classes))


def table_of(labelled: Any) -> PlainTable:
    index = [
        _column(name, labelled.index.get_level_values(at)) for at, name in enumerate(labelled.index.names)
    ]
    if labelled.ndim == 1:
        return PlainTable(index, [_column(labelled.name, labelled)], True, [None])
    columns = [_column(name, values) for name, values in labelled.items()]
    return PlainTable(index, columns, False, list(labelled.columns.names))


def _column(name: Any, values: Any) -> Column:
    pd = sys.modules["pandas"]
    if isinstance(values.dtype, np.dtype) and values.dtype.name in ("bool", "int64", "float64"):
        return Column(name, values.dtype.name, values.to_numpy(copy=True))
    values = pd.Series(values.array, dtype=values.dtype)
    dtype = str(values.dtype)
    if dtype == "category":
        ordered = "ordered " * bool(values.cat.ordered)
        return Column(name, ordered + dtype, values.cat.codes.to_numpy(), values.cat.categories.tolist())
    if _TIME.fullmatch(dtype):
        unit = f"{dtype.partition('[')[0]}[us]"
        return Column(name, dtype, values.to_numpy(dtype=unit).view(np.int64))
    dtype = dtype if _OTHER_DTYPES.fullmatch(dtype) else "object"
    if values.dtype.kind in "biuf" and dtype != "object":
        gapped = {"dtype": float, "na_value": np.nan} if dtype[0] != "f" and values.hasnans else {}
        return Column(name, dtype, values.to_numpy(**gapped or {"dtype": _numpy_dtype(values.dtype)}))
    try:
        places, distinct = pd.factorize(values)
    except TypeError:  # Its cells are lists, say.
        return Column(name, dtype, np.arange(len(values)), values.tolist())
    return Column(name, dtype, places.astype(np.min_scalar_type(-len(distinct) - 1)), distinct.tolist())


def _numpy_dtype(dtype: Any) -> Any:
    return getattr(dtype, "numpy_dtype", dtype)


def with_pandas(value: Any) -> Any:
    """Return plain data with each table as the object that it was."""
    if isinstance(value, dict):
        return {key: with_pandas(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(with_pandas, value))
    return value.to_pandas() if isinstance(value, PlainTable) else value
