"""Write values and calls the way a student would type them, cut to a readable length."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .codec import Code, Opaque

_ITEMS_SHOWN = 24
_CHARACTERS_SHOWN = 400


def show(value: Any, digits: int | None = None, items: int = _ITEMS_SHOWN) -> str:
    """With `digits`, numbers are rounded and sequences lose their type, so equal results look equal."""
    if isinstance(value, np.generic):
        value = value.item()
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
    if isinstance(value, np.ndarray | list | tuple | frozenset | dict):
        return _show_collection(value, digits, items)
    text = repr(value)
    return text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "..."


def _show_collection(value: Any, digits: int | None, items: int) -> str:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return show(value.item(), digits)
    inner = max(items // 2, 1)
    entries = zip(value, range(items), strict=False)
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
    if isinstance(value, np.ndarray | list | tuple | frozenset):
        return "a list, tuple or array"
    return show(value)
