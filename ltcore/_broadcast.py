"""Let a scalar formula take arrays too, without slowing the scalar call much."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)

_SCALARS = frozenset({int, float, str, np.float64, np.int64})


class Broadcasting(Protocol[P, R_co]):
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    @overload
    def __call__(self, *args: Any, **kwargs: Any) -> NDArray[Any]: ...


def broadcasts(formula: Callable[P, R_co]) -> Broadcasting[P, R_co]:
    """Apply `formula` to each element when any argument is a list or an array."""

    def each(*args: Any, **kwargs: Any) -> Any:
        # Objects keep Python's unbounded integers, such as a class of 2**512 hypotheses.
        arrays = [np.asarray(value, dtype=object) for value in (*args, *kwargs.values())]
        try:
            cells = np.broadcast(*arrays)
        except ValueError:
            names = (*formula.__code__.co_varnames[: len(args)], *kwargs)
            shapes = ", ".join(f"{name} {a.shape}" for name, a in zip(names, arrays, strict=False))
            raise ValueError(f"shapes must broadcast together, got {shapes}") from None
        if not cells.shape:
            return formula(*args, **kwargs)
        results = [
            formula(*cell[: len(args)], **dict(zip(kwargs, cell[len(args) :], strict=True))) for cell in cells
        ]
        too_long = any(type(result) is int and result.bit_length() > 63 for result in results)
        return np.array(results, dtype=object if too_long else None).reshape(cells.shape)

    @functools.wraps(formula)
    def call(*args: P.args, **kwargs: P.kwargs) -> Any:
        for value in (*args, *kwargs.values()) if kwargs else args:
            if type(value) not in _SCALARS and not callable(value):
                return each(*args, **kwargs)
        return formula(*args, **kwargs)

    return cast("Broadcasting[P, R_co]", call)
