"""Let a scalar formula take arrays too, without slowing the scalar call much."""

import functools
import inspect
from collections.abc import Callable
from fractions import Fraction
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)

_SCALARS = frozenset({bool, int, float, str, Fraction, np.float64, np.int64})


class Broadcasting(Protocol[P, R_co]):
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    @overload
    def __call__(self, *args: Any, **kwargs: Any) -> NDArray[Any]: ...


def _each(formula: Callable[..., Any], arguments: dict[str, Any], at_once: Callable[..., Any] | None) -> Any:
    # Objects keep Python's unbounded integers, such as a class of 2**512 hypotheses.
    arrays = {
        name: np.asarray(value, None if isinstance(value, np.ndarray) else object)
        for name, value in arguments.items()
    }
    try:
        cells = np.broadcast(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise ValueError(f"shapes must broadcast together, got {shapes}") from None
    if not cells.shape:
        return formula(**arguments)
    if at_once is not None and cells.size:
        numeric = {name: np.asarray(value) for name, value in arguments.items()}
        if all(array.dtype.kind in "iuf" for array in numeric.values()):
            # Every rule is a range or being whole, so three elements of each array stand for all of them.
            for pick in (np.min, np.max, _least_whole):
                formula(**{name: pick(array) for name, array in numeric.items()})
            with np.errstate(over="ignore"):
                return at_once(**{name: array.astype(float, copy=False) for name, array in numeric.items()})
    results = [formula(**dict(zip(arrays, cell, strict=True))) for cell in cells]
    too_long = any(isinstance(result, int) and result.bit_length() > 63 for result in results)
    return np.array(results, dtype=object if too_long else None).reshape(cells.shape)


def _least_whole(array: NDArray[Any]) -> Any:
    return array.flat[(array != array.round()).argmax()]


def broadcasts(
    formula: Callable[P, R_co], at_once: Callable[..., Any] | None = None
) -> Broadcasting[P, R_co]:
    """Apply `formula` to each element when any argument is a list or an array."""
    signature = inspect.signature(formula)

    @functools.wraps(formula)
    def call(*args: P.args, **kwargs: P.kwargs) -> Any:
        for value in (*args, *kwargs.values()) if kwargs else args:
            if type(value) not in _SCALARS and not callable(value):
                return _each(formula, signature.bind(*args, **kwargs).arguments, at_once)
        return formula(*args, **kwargs)

    return cast("Broadcasting[P, R_co]", call)


def broadcasts_as(at_once: Callable[..., Any]) -> Callable[[Callable[P, R_co]], Broadcasting[P, R_co]]:
    """Like `broadcasts`, but hand arrays of plain numbers, once checked, to a numpy form of the formula."""
    return lambda formula: broadcasts(formula, at_once)
