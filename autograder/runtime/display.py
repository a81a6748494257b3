"""Write values and calls the way a student would type them, cut to a readable length."""

import math
from datetime import date, timedelta
from fractions import Fraction
from typing import Any

import numpy as np

from .codec import Code, Opaque
from .formulas import Formula
from .tables import PlainTable

_ITEMS_SHOWN = 24
_CHARACTERS_SHOWN = 400
_CELL_CHARACTERS = 24
A_TABLE, A_FORMULA = "a DataFrame or Series", "a sympy expression"


def show(value: Any, digits: int | None = None, items: int = _ITEMS_SHOWN) -> str:
    """With `digits`, numbers are rounded and sequences lose their type, so equal results look equal."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) is float or (type(value) is int and abs(value) < 2**64):  # Nearly all that is shown.
        return f"{value:.{digits}g}" if digits else repr(value)
    if isinstance(value, Fraction) and value.denominator.bit_length() + value.numerator.bit_length() > 200:
        return f"{show(value.numerator)} / {show(value.denominator)}"
    if isinstance(value, int) and value.bit_length() > 400:
        exponent, fraction = divmod(math.log10(abs(value)), 1)
        return (
            f"about {'-' * (value < 0)}{10**fraction:.6f}e+{exponent:.0f} (ending in {abs(value) % 1000:03})"
        )
    if digits and isinstance(value, int | float | Fraction):
        return f"{float(value):.{digits}g}"
    if isinstance(value, Code):
        return value.name[:_CHARACTERS_SHOWN]
    if isinstance(value, Opaque):
        return f"an object of type {value.type_name[:_CHARACTERS_SHOWN]}"
    if isinstance(value, Formula):
        return show(value.values.real, digits) if digits else value.text[:_CHARACTERS_SHOWN]
    if isinstance(value, PlainTable):
        return _show_table(value, digits, items)
    if isinstance(value, date | timedelta):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, np.ndarray | list | tuple | frozenset | dict):
        return _show_collection(value, digits, items)
    text = repr(value)
    return text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "..."


def _show_table(table: PlainTable, digits: int | None, items: int) -> str:
    rows = f"{table.rows:,} row{'s' * (table.rows != 1)}"
    if digits:
        columns = [*table.index, *table.columns][:items]
        return (
            f"{rows}: {show([(each.name, each.cells(slice(items))) for each in columns], digits, 4 * items)}"
        )
    width = len(table.columns)
    return (
        f"<Series of {rows}>"
        if table.is_series
        else f"<DataFrame of {rows} and {width} column{'s' * (width != 1)}>"
    )


def show_cell(cell: Any, *, exact: bool = False) -> str:
    """With `exact`, text keeps its quotes and a number its digits, so that what differs looks different."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return "NaN"
    if isinstance(cell, float):
        return f"{cell:.{10 if exact else 6}g}"
    text = cell if isinstance(cell, str) and cell.isprintable() and not exact else show(cell, items=4)
    most = _CELL_CHARACTERS * (1 + exact)
    return text if len(text) <= most else text[: most - 3] + "..."


def grid(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("    " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _show_collection(value: Any, digits: int | None, items: int) -> str:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return show(value.item(), digits)
    inner = max(items // 2, 1)
    is_row = isinstance(value, np.ndarray) and value.ndim == 1
    entries = zip(value[:items].tolist() if is_row else value, range(items), strict=False)
    if isinstance(value, dict):
        parts = [f"{show(key, digits, inner)}: {show(value[key], digits, inner)}" for key, _ in entries]
    else:
        parts = [show(item, digits, inner) for item, _ in entries]
    if isinstance(value, frozenset):
        parts.sort()
    if len(value) > items:
        parts.append(f"... {len(value)} in all")
    if isinstance(value, frozenset | dict):
        return "{" + ", ".join(parts) + "}"
    if isinstance(value, tuple) and not digits:
        return f"({', '.join(parts)}{',' * (len(value) == 1)})"
    return f"[{', '.join(parts)}]"


def show_arguments(inputs: dict[str, Any], supplied: list[str]) -> str:
    shown = {name: name if name in supplied else show(value) for name, value in inputs.items()}
    for name, value in inputs.items():
        if isinstance(value, np.ndarray):
            shown[name] = f"np.array({shown[name]})"
    return ", ".join(f"{name}={text}" for name, text in shown.items())


def kind_of(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, bool):
        return "True or False"
    if isinstance(value, int | float | Fraction | complex):
        return "a number"
    if isinstance(value, str):
        return "text"
    if isinstance(value, dict):
        return "a dict"
    if isinstance(value, PlainTable | Formula):
        return A_TABLE if isinstance(value, PlainTable) else A_FORMULA
    if isinstance(value, date | timedelta):
        return "a date" if isinstance(value, date) else "a length of time"
    if isinstance(value, np.ndarray | list | tuple | frozenset):
        return "a list, tuple or array"
    return show(value)
