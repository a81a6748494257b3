"""Colours, and the strokes that several figures share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Floats, Ints
from ltcore.hypotheses import Hypothesis, predictions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which readers with colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#777777"
PALETTE = BLUE, ORANGE, GREEN, PURPLE, RED, GREY


def axes(ax: Axes | None, x_label: str = "", y_label: str = "") -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(layout="constrained")
    ax.set(xlabel=x_label, ylabel=y_label)
    return ax


def with_legend(ax: Axes, **options: Any) -> Axes:
    ax.legend(fontsize="small", **options)
    return ax


def with_legend_below(ax: Axes) -> Axes:
    """Keep the legend off a picture that has no empty corner."""
    return with_legend(ax, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2, frameon=False)


def positions(name: str, values: ArrayLike | None, size: int) -> Floats:
    """Return where `size` results go along the x axis: the given values, or 1, 2, ..."""
    places = np.arange(1.0, size + 1) if values is None else check.floats(name, values, ndim=1)
    if len(places) != size:
        raise check.bad(name, f"{size} numbers, one for each result", values)
    return places


def whole_ticks(ax: Axes, places: ArrayLike) -> None:
    if not np.mod(np.asarray(places), 1).any():
        ax.locator_params(axis="x", integer=True)


def line_with_band(
    ax: Axes, x: ArrayLike, mean: Floats, standard_error: Floats, colour: str, label: str
) -> None:
    """Draw a mean, shaded two standard errors either way."""
    ax.plot(x, mean, ".-", color=colour, label=label)
    ax.fill_between(x, mean - 2 * standard_error, mean + 2 * standard_error, color=colour, alpha=0.2, lw=0)


def plane_points(name: str, points: ArrayLike) -> Floats:
    rows = check.floats(name, points, ndim=2)
    if rows.shape[1] != 2 or not len(rows):
        raise ValueError(f"{name} must have shape (n, 2), got shape {rows.shape}")
    return rows


def labelled_points(ax: Axes, points: Floats, labels: Ints, size: float = 40) -> None:
    for label, colour, marker in ((1, BLUE, "o"), (-1, ORANGE, "s")):
        ax.scatter(
            points[labels == label, 0],
            points[labels == label, 1],
            s=size,
            color=colour,
            marker=marker,
            label=f"y = {label:+d}",
            zorder=3,
        )


def frame(ax: Axes, points: Floats, margin: float) -> None:
    """Set the view to hold the points."""
    reach = margin * np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    if len(ax.get_xticks()):
        ax.locator_params(nbins=6)


def label_grid(ax: Axes, hypothesis: Hypothesis, size: int = 300) -> tuple[Floats, Floats, Ints]:
    """Return a grid over the current view, and the hypothesis's labels on it."""
    x1, x2 = np.meshgrid(np.linspace(*ax.get_xlim(), size), np.linspace(*ax.get_ylim(), size))
    return x1, x2, predictions(hypothesis, np.column_stack([x1.ravel(), x2.ravel()])).reshape(x1.shape)


def shade(ax: Axes, hypothesis: Hypothesis, size: int = 300) -> None:
    ax.contourf(*label_grid(ax, hypothesis, size), [-2, 0, 2], colors=[ORANGE, BLUE], alpha=0.18)


def outline(ax: Axes, hypothesis: Hypothesis, label: str, style: str) -> None:
    ax.contour(*label_grid(ax, hypothesis), [0], colors="black", linestyles=style, linewidths=1.2)
    ax.plot([], [], color="black", linestyle=style, lw=1.2, label=label)


def tiles(ax: Axes, count: int, columns: int) -> list[Axes]:
    """Divide an Axes into small ones without ticks."""
    rows = -(-count // columns)
    ax.set_axis_off()
    corners = [((i % columns + 0.04) / columns, 1 - (i // columns + 0.96) / rows) for i in range(count)]
    return [ax.inset_axes((*corner, 0.92 / columns, 0.92 / rows), xticks=[], yticks=[]) for corner in corners]
