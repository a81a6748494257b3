"""Figures for bias, variance and overfitting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Floats
from ltcore.decomposition import BiasVariance
from ltcore.experiments import LearningCurve
from ltcore.plots import _style as style
from ltcore.plots._style import BLUE, GREEN, GREY, ORANGE, RED
from ltcore.regression import Predictor, RegressionProblem, outputs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FITS_DRAWN = 50


def _keep_in_view(ax: Axes, values: Floats, margin: float) -> None:
    """Let wild fits leave the picture, or they would flatten everything else."""
    reach = margin * (float(np.ptp(values)) or 1)
    ax.set_ylim(values.min() - reach, values.max() + reach)


def plot_fit(
    problem: RegressionProblem,
    x: ArrayLike,
    y: ArrayLike,
    fit: Predictor | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a sample, the target behind it, and optionally one fit."""
    points, values = check.floats("x", x, ndim=1), check.floats("y", y, ndim=1)
    if len(points) != len(values):
        raise check.bad("y", f"{len(points)} numbers, like x", y)
    grid = np.linspace(*problem.domain, 400)
    truth = outputs("target", problem.target, grid)
    ax = style.axes(ax, "x", "y")
    ax.scatter(points, values, s=10, color=GREY, label="sample")
    ax.plot(grid, truth, "--", color="black", label="target")
    if fit is not None:
        ax.plot(grid, outputs("fit", fit, grid), color=RED, label="fit")
    _keep_in_view(ax, np.append(values, truth), 0.15)
    return style.with_legend(ax)


def plot_fits(parts: BiasVariance, *, ax: Axes | None = None) -> Axes:
    """Draw up to 50 fits round their average. Their spread is variance, and its gap to the target is bias."""
    ax, order = style.axes(ax, "x", "y"), np.argsort(parts.x)
    fits = ax.plot(parts.x[order], parts.predictions[:_FITS_DRAWN, order].T, color=BLUE, alpha=0.25, lw=0.7)
    fits[0].set_label("single fits")
    ax.plot(parts.x[order], parts.mean_prediction[order], color=RED, lw=2, label="average fit")
    ax.plot(parts.x[order], parts.truth[order], "--", color="black", label="target")
    ax.set_title(f"bias$^2$ {parts.bias2:.2g}, variance {parts.variance:.2g}")
    _keep_in_view(ax, parts.truth, 0.4)
    return style.with_legend(ax, loc="lower right")


def plot_bias_variance(
    results: Sequence[BiasVariance],
    settings: ArrayLike | None = None,
    *,
    x_label: str = "model",
    ax: Axes | None = None,
) -> Axes:
    """Draw the three parts and their sum against a setting such as the degree, on a log scale."""
    places = style.positions("settings", settings, len(results))
    parts = np.array([(one.bias2, one.variance, one.noise, one.total) for one in results]).reshape(-1, 4)
    ax = style.axes(ax, x_label, "mean squared error")
    strokes = (
        ("bias$^2$", BLUE, ".-"),
        ("variance", ORANGE, ".-"),
        ("noise", GREEN, ":"),
        ("sum", "black", "--"),
    )
    for values, (label, colour, stroke) in zip(parts.T, strokes, strict=True):
        ax.plot(places, values, stroke, color=colour, label=label)
    if parts.any():
        ax.set_yscale("log")
        ax.set_ylim(max(parts[parts > 0].min() / 2, parts[:, 3].min() / 1e5), 2 * parts.max())
    style.whole_ticks(ax, places)
    return style.with_legend(ax)


def plot_learning_curve(curve: LearningCurve, *, ax: Axes | None = None) -> Axes:
    """Draw training and test error closing in on each other as the sample grows."""
    ax = style.axes(ax, "examples m", "mean squared error")
    style.line_with_band(ax, curve.sizes, curve.test, curve.test_se, ORANGE, "test")
    style.line_with_band(ax, curve.sizes, curve.training, curve.training_se, BLUE, "training")
    return style.with_legend(ax)
