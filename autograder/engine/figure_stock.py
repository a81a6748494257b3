"""Empty figures made before the fork, since making one takes longer than most drawing on it.

Each has an Axes ready, which joins it if the code asks for a single plain one.
"""

from functools import wraps
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

IN_STOCK = 6

_new_manager: Any = plt.new_figure_manager
_add_subplot = Figure.add_subplot
_stock: list[Figure] = []
_ready_axes: dict[Figure, Axes] = {}
_made_with: dict[str, object] = {}


def stock_up() -> None:
    _made_with.update(dict.items(plt.rcParams))
    while len(_stock) < IN_STOCK:
        _stock.append(figure := Figure())
        _ready_axes[figure] = ax = _add_subplot(figure)
        figure.delaxes(ax)
    plt.new_figure_manager = _new_manager_from_stock
    Figure.add_subplot = _add_ready_subplot  # type: ignore[method-assign, assignment]


@wraps(_new_manager)
def _new_manager_from_stock(*arguments: Any, **options: Any) -> Any:
    if options.get("FigureClass") is Figure:
        options["FigureClass"] = _figure
    return _new_manager(*arguments, **options)


def _figure(figsize: Any = None, frameon: Any = None, **options: Any) -> Figure:
    is_sized_plainly = figsize is None or (
        type(figsize) is tuple and len(figsize) == 2 and all(map(_is_inches, figsize))
    )
    if not (_stock and is_sized_plainly and frameon is True and _are_usual(options)):
        return Figure(figsize=figsize, frameon=frameon, **options)
    figure = _stock.pop()
    if figsize:
        figure.set_size_inches(figsize)
    return figure


@wraps(_add_subplot)
def _add_ready_subplot(figure: Figure, *place: Any, **options: Any) -> Any:
    ax = _ready_axes.pop(figure, None)
    if ax is None or not (
        _is_whole(place) and _are_usual(options) and options.keys() <= {"sharex", "sharey"}
    ):
        return _add_subplot(figure, *place, **options)
    # This also follows any change to the figure's margins.
    ax.set_subplotspec(SubplotSpec._from_subplot_args(figure, place or (1, 1, 1)))  # type: ignore[no-untyped-call]
    return _add_subplot(figure, ax)


def _is_inches(length: object) -> bool:
    return isinstance(length, int | float) and 0 < length < 1000


def _is_whole(place: tuple[object, ...]) -> bool:
    match place:
        case [SubplotSpec() as cell]:
            return cell.get_geometry() == (1, 1, 0, 0)
    return all(type(part) is int for part in place) and place in ((), (111,), (1, 1, 1))


def _are_usual(options: dict[str, object]) -> bool:
    return all(value is None for value in options.values()) and dict.__eq__(plt.rcParams, _made_with)
