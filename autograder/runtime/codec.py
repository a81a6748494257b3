"""Plain data as JSON. Encoding flattens whatever a student returns; decoding never runs anything."""

import base64
import json
import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from .formulas import Formula, Matrix, is_sympy, without_sympy
from .tables import Column, PlainTable, is_pandas, table_of, with_pandas

MAX_ITEMS = 2_000_000
MAX_DEPTH = 32
MAX_INTEGER_BITS = 2**18
MAX_FRACTION_BITS = 2**14
MAX_TEXT_BYTES = 64 * 2**20
_NESTED = (list, dict)
_COLLECTIONS = (np.ndarray, list, tuple, set)
_NUMERIC_KINDS = "biufc"


class Malformed(ValueError):
    """Data that is not in this format, or is past its limits."""


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not data, such as a function or a figure."""

    type_name: str


@dataclass(frozen=True)
class Code:
    """A function or object that travels as source. Only code from the course's own records is ever loaded."""

    name: str
    source: str
    note: str = ""
    """What it does, in a line that a student can read."""

    def load(self) -> Any:
        namespace: dict[str, Any] = {"__name__": "course_code"}
        exec(_compiled(self.source, self.name), namespace)
        return namespace[self.name]


@lru_cache(maxsize=1024)
def _compiled(source: str, name: str) -> CodeType:
    return compile(source, f"<{name}>", "exec", optimize=0)


def load_inputs(inputs: dict[str, Any]) -> dict[str, Any]:
    return {name: with_pandas(_loaded(value)) for name, value in inputs.items()}


def found_in(value: Any, sort: type) -> Iterator[Any]:
    """Yield each thing of that sort in some plain data."""
    if isinstance(value, sort):
        yield value
    elif isinstance(value, list | tuple | frozenset | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from found_in(item, sort)


def _loaded(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], Code):
        return [_loaded(item) for item in value]
    return value.load() if isinstance(value, Code) else value


def encode(value: object, *, lossless: bool = False) -> str:
    return json.dumps(flatten(value, lossless=lossless), separators=(",", ":"))


def decode(text: str | bytes) -> Any:
    if len(text) > MAX_TEXT_BYTES:
        raise Malformed(f"it is over {MAX_TEXT_BYTES >> 20} MiB")
    try:
        return _restore(json.loads(text), 0)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise Malformed("it is not plain data") from error


def flatten(value: object, *, lossless: bool = False, labelled: bool = True) -> Any:
    """Return the JSON form of a value. Numbers lose their type, so np.float64 becomes float.

    A DataFrame or Series becomes an array unless it is `labelled`. So does any other array-like, such as a
    tensor, which with `lossless` becomes opaque.
    """
    return _Flattener(lossless, labelled).flatten(value, 0)


class _Flattener:
    def __init__(self, lossless: bool, labelled: bool) -> None:
        self.lossless, self.labelled = lossless, labelled
        self.items_left = MAX_ITEMS

    def flatten(self, value: Any, depth: int) -> Any:
        self.items_left -= value.size if isinstance(value, np.ndarray) else 1
        if self.items_left < 0:
            raise Malformed(f"it has over {MAX_ITEMS:,} items")
        if value is None or type(value) in (bool, float, str):
            return value
        if type(value) is np.float64:
            return float(value)
        if type(value) is int:  # These are the commonest, and the tests below are slow.
            return _flatten_number(value)
        if type(value) in _COLLECTIONS and depth <= MAX_DEPTH:
            return self._flatten_collection(value, depth)
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, str):
            return str(value)
        if isinstance(value, date | timedelta | np.datetime64 | np.timedelta64):
            return _flatten_time(value)
        if isinstance(value, numbers.Number | Decimal) and not is_sympy(value):
            return _flatten_number(value)
        if depth > MAX_DEPTH:
            raise Malformed(f"it is nested over {MAX_DEPTH} deep")
        if isinstance(value, Code):
            return {"code": [value.name, value.source, value.note]}
        if isinstance(value, Opaque):
            return {"opaque": value.type_name}
        if isinstance(value, PlainTable | Column | Formula):
            return {
                type(value).__name__: self.flatten([getattr(value, f.name) for f in fields(value)], depth + 1)
            }
        if isinstance(value, Mapping):
            # The keys of what `sympy.solve` gives are symbols, which are matched by name.
            pairs = ((str(key) if is_sympy(key) and key.is_Symbol else key, v) for key, v in value.items())
            return {"dict": [[self.flatten(part, depth + 1) for part in pair] for pair in pairs]}
        if (plainer := self._without_library(value)) is not value:
            return self.flatten(plainer, depth + 1)
        if hasattr(type(value), "__array__"):
            if self.lossless and not isinstance(value, np.ndarray):
                return {"opaque": type(value).__name__}
            return self._flatten_array(np.asarray(value), depth)
        if isinstance(value, Iterable):
            return self._flatten_collection(value, depth)
        if hasattr(type(value), "__float__"):
            return float(value)
        return {"opaque": type(value).__name__}

    def _flatten_collection(self, value: Iterable[Any], depth: int) -> Any:
        if type(value) is np.ndarray:
            return self._flatten_array(value, depth)
        items = [self.flatten(item, depth + 1) for item in value]
        if isinstance(value, tuple):
            return {"tuple": items}
        if isinstance(value, Matrix):
            return {"matrix": items}
        return {"set": items} if isinstance(value, (set, frozenset)) else items

    def _without_library(self, value: Any) -> Any:
        if is_sympy(value):
            return Opaque(type(value).__name__) if (plain := without_sympy(value)) is None else plain
        if isinstance(value, np.dtype) or (
            type(value).__name__.endswith("Dtype") and hasattr(value, "na_value")
        ):
            return str(value)
        if not type(value).__module__.startswith("pandas") and not is_pandas(value, "DataFrame", "Series"):
            return value
        if is_pandas(value, "DataFrame", "Series"):
            return table_of(value) if self.labelled else np.asarray(value)
        if is_pandas(value, "Period", "Interval"):
            return str(value)
        if type(value).__name__.endswith("GroupBy"):
            return Opaque(type(value).__name__)
        if type(value).__name__ == "NAType":
            return float("nan")
        return np.asarray(value) if hasattr(type(value), "__array__") else value

    def _flatten_array(self, array: np.ndarray, depth: int) -> Any:
        if array.dtype.kind in "mM":  # In nanoseconds, its items would be integers.
            array = array.astype(f"{array.dtype.kind}8[us]")
        if array.ndim == 0 or array.dtype.kind not in _NUMERIC_KINDS:
            return self.flatten(array.tolist(), depth + 1)
        if array.dtype == np.longdouble:
            array = array.astype(float)
        return {"array": [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]}


def _flatten_time(time: Any) -> Any:
    if time != time:
        return float("nan")
    if isinstance(time, np.generic):
        time = time.astype(f"{time.dtype.kind}8[us]").item()
    if isinstance(time, timedelta):
        return {"timedelta": [time.days, time.seconds, time.microseconds]}
    return {"datetime" if isinstance(time, datetime) else "date": time.isoformat()}


def _flatten_number(number: Any) -> Any:
    if isinstance(number, (int, numbers.Integral)):
        whole = int(number)
        if whole.bit_length() > MAX_INTEGER_BITS:
            raise Malformed(f"it is an integer of over {MAX_INTEGER_BITS:,} bits")
        # Python refuses to print long integers in decimal.
        return whole if whole.bit_length() < 64 else {"int": hex(whole)}
    if isinstance(number, Fraction) and _bits(*number.as_integer_ratio()) <= MAX_FRACTION_BITS:
        return {"fraction": [hex(part) for part in number.as_integer_ratio()]}
    value = complex(number)
    return {"complex": [value.real, value.imag]} if value.imag else value.real


def _bits(*integers: int) -> int:
    return max(integer.bit_length() for integer in integers)


def _restore(data: Any, depth: int) -> Any:
    if type(data) not in _NESTED:
        return data
    if depth > 2 * MAX_DEPTH:
        raise ValueError("nested too deeply")
    if isinstance(data, list):
        return [_restore(item, depth + 1) if type(item) in _NESTED else item for item in data]
    ((tag, body),) = data.items()
    match tag, body:
        case "tuple", list():
            return tuple(_restore(body, depth))
        case "set", list():
            return frozenset(_restore(body, depth))
        case "dict", list():
            return {_restore(key, depth + 1): _restore(item, depth + 1) for key, item in body}
        case "array", [str(dtype), list(shape), str(content)] if _is_numeric_dtype(dtype):
            return np.frombuffer(bytearray(base64.b64decode(content)), dtype).reshape(shape)
        case "int", str() if len(body) <= MAX_INTEGER_BITS // 4 + 3:
            return int(body, 16)
        case "fraction", [str(top), str(bottom)] if len(top + bottom) <= MAX_FRACTION_BITS // 2 + 6:
            return Fraction(int(top, 16), int(bottom, 16))
        case "complex", [float(real), float(imaginary)]:
            return complex(real, imaginary)
        case "code", [str(name), str(source), str(note)]:
            return Code(name, source, note)
        case "date" | "datetime", str():
            return (date if tag == "date" else datetime).fromisoformat(body)
        case "timedelta", [int(days), int(seconds), int(microseconds)]:
            return timedelta(days, seconds, microseconds)
        case "matrix", list():
            return Matrix(_restore(body, depth))
        case "Column", list():
            return Column(*_restore(body, depth))
        case "Formula", list():
            return Formula(*_restore(body, depth))
        case "PlainTable", list():
            return PlainTable(*_restore(body, depth))
        case "opaque", str():
            return Opaque(body)
    raise ValueError(f"unknown tag {tag!r}")


def _is_numeric_dtype(text: str) -> bool:
    return len(text) > 2 and text[0] in "<>|" and text[1] in _NUMERIC_KINDS and text[2:].isdigit()
