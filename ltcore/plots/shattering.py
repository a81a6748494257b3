"""Figures for dichotomies, growth functions and VC certificates."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore import _points
from ltcore._checks import Floats
from ltcore.certificates import realize
from ltcore.classes import HypothesisClass
from ltcore.counting import all_labellings
from ltcore.halfspaces import radon_partition
from ltcore.hypotheses import Box, Hypothesis
from ltcore.plots import _style as style
from ltcore.plots._style import BLUE, GREY, ORANGE, RED
from ltcore.rectangles import bounding_box, enclosing_box_labelling
from ltcore.sines import Sine
from ltcore.vc_bounds import Growth

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _on_the_line(hypothesis: Hypothesis) -> Hypothesis:
    return lambda grid: hypothesis(grid[:, 0])


def _draw_box(ax: Axes, box: Box, label: str | None = None) -> None:
    (left, bottom), (right, top) = np.array([box.lower, box.upper], dtype=float)
    if left <= right:
        ax.fill(
            [left, right, right, left],
            [bottom, bottom, top, top],
            facecolor=(BLUE, 0.18),
            edgecolor=BLUE,
            label=label,
        )


def plot_dichotomies(hypothesis_class: HypothesisClass, points: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw each labelling of up to 6 points on the line or in the plane, with a hypothesis or a red cross."""
    rows = _points.as_rows("points", check.floats("points", points), None)
    flat = rows.shape[1] == 1
    drawn = style.plane_points("points", np.column_stack([rows, 0 * rows]) if flat else rows)
    _points.power_of_two("labellings to draw", len(rows), 64)
    labellings = all_labellings(len(rows))
    found = [realize(hypothesis_class, points, labels) for labels in labellings]
    ax = style.axes(ax)
    panels = style.tiles(ax, len(found), 2 ** math.ceil(len(rows) / 2))
    for tile, labels, hypothesis in zip(panels, labellings, found, strict=True):
        style.frame(tile, drawn, 0.3)
        if hypothesis is None:
            tile.plot([0, 1, np.nan, 0, 1], [0, 1, np.nan, 1, 0], color=RED, lw=1, transform=tile.transAxes)
        elif isinstance(hypothesis, Box) and not flat:
            _draw_box(tile, hypothesis)
        else:
            style.shade(tile, _on_the_line(hypothesis) if flat else hypothesis, 150)
        style.labelled_points(tile, drawn, labels, size=22)
    ax.set_title(f"{len(found) - found.count(None)} of {len(found)} labellings")
    return ax


def plot_growth(growth: Mapping[str, Growth], up_to: int = 10, *, ax: Axes | None = None) -> Axes:
    """Draw named growth functions under 2^n. Each leaves that line at its break point."""
    check.within_limit("points (up_to)", up_to := check.count("up_to", up_to), 1000)
    sizes = range(1, up_to + 1)
    ax = style.axes(ax, "points n", "most labellings")
    ax.semilogy(sizes, [2.0**n for n in sizes], "--", color="black", label="$2^n$")
    for place, (name, function) in enumerate(growth.items()):
        colour = style.PALETTE[place % len(style.PALETTE)]
        ax.semilogy(sizes, [float(function(n)) for n in sizes], ".-", color=colour, label=name)
    style.whole_ticks(ax, sizes)
    return style.with_legend(ax)


def _certificate_axes(ax: Axes | None, points: Floats, labels: check.Ints) -> Axes:
    ax = style.axes(ax, "$x_1$", "$x_2$")
    style.frame(ax, points, 0.35)
    style.labelled_points(ax, points, labels)
    return ax


def plot_radon(points: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw a labelling of four points that no line realises: the hulls of its two groups meet."""
    rows, radon = style.plane_points("points", points), radon_partition(points)
    ax = _certificate_axes(ax, rows, radon.labels)
    for label, colour in ((1, BLUE), (-1, ORANGE)):
        ax.fill(
            *rows[(radon.labels == label) & (np.array(radon.weights) > 0)].T,
            facecolor=(colour, 0.18),
            edgecolor=colour,
        )
    ax.plot(*map(float, radon.point), "o", color=RED, markersize=14, fillstyle="none", label="in both hulls")
    return style.with_legend(ax, loc="upper center", ncols=3)


def plot_enclosing_box(points: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw a labelling of five points that no rectangle realises."""
    rows, labels = style.plane_points("points", points), enclosing_box_labelling(points)
    ax = _certificate_axes(ax, rows, labels)
    _draw_box(ax, bounding_box(rows[labels > 0]), "least box")
    return style.with_legend(ax, loc="upper center", ncols=3)


def plot_sines(alphas_over_pi: Sequence[float], points: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw sin(alpha x) for each alpha / pi, one above another, and the labels that it gives the points."""
    places, rates = (
        check.floats("points", points, ndim=1),
        check.floats("alphas_over_pi", alphas_over_pi, ndim=1),
    )
    ax = style.axes(ax, "x", r"$\alpha / \pi$")
    x, levels = (
        np.linspace(places.min(initial=0), 1.05 * places.max(initial=0), 2000),
        -2.6 * np.arange(len(rates)),
    )
    for given, rate, level in zip(alphas_over_pi, rates, levels, strict=True):
        ax.axhline(level, color=GREY, lw=0.6)
        ax.plot(x, level + np.sin(np.pi * rate * x), color="black", lw=1)
        marks = np.column_stack([places, level + np.sin(np.pi * rate * places)])
        style.labelled_points(ax, marks, Sine(given)(points))
    ax.set_yticks(levels, [f"{rate:g}" for rate in rates])
    ax.margins(y=0.16)
    return style.with_legend(ax, handles=ax.collections[:2], loc="upper center", ncols=2)
