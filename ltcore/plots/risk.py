"""Figures for risk, the Bayes predictor and the bias-complexity trade-off."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Floats
from ltcore.hypotheses import Hypothesis, Threshold, predictions
from ltcore.line import ThresholdGrid
from ltcore.mixture import Mixture
from ltcore.plots import _style as style
from ltcore.plots._style import BLUE, GREEN, GREY, ORANGE, RED
from ltcore.tradeoff import StructuralRisk, TradeoffCurve, best_in_class

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _bulk(problem: Mixture) -> Floats:
    ends = np.array([one.ppf([0.001, 0.999]) for one in (problem.positive, problem.negative)])
    return np.linspace(ends.min(), ends.max(), 800, dtype=np.float64)


def plot_mixture(problem: Mixture, hypothesis: Hypothesis | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the two classes, and the areas that a hypothesis (by default the Bayes predictor) gets wrong."""
    hypothesis = problem.bayes_predictor() if hypothesis is None else hypothesis
    x, (missed, false_alarms) = _bulk(problem), problem.error_parts(hypothesis)
    says_positive = predictions(hypothesis, x) > 0
    ax = style.axes(ax, "x", r"density $\times$ prior")
    for density, wrong, colour, label, area in (
        (
            problem.prior * problem.positive.pdf(x),
            ~says_positive,
            BLUE,
            "+1",
            f"missed positives: {missed:.4f}",
        ),
        (
            (1 - problem.prior) * problem.negative.pdf(x),
            says_positive,
            ORANGE,
            "-1",
            f"false alarms: {false_alarms:.4f}",
        ),
    ):
        ax.plot(x, density, color=colour, label=f"y = {label}")
        ax.fill_between(x, density, where=wrong.tolist(), color=colour, alpha=0.35, lw=0, label=area)
    inside = problem.boundaries[(problem.boundaries > x[0]) & (problem.boundaries < x[-1])]
    for place, boundary in enumerate(inside):
        ax.axvline(boundary, color="black", linestyle="--", lw=1, label=None if place else "Bayes boundary")
    ax.set_ylim(bottom=0)
    return style.with_legend(ax)


def plot_sample(x: ArrayLike, y: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw a histogram of each class of a sample on the line."""
    points = check.floats("x", x, ndim=1)
    labels, bins = check.labels("y", y, len(points)), np.histogram_bin_edges(points, 25).tolist()
    ax = style.axes(ax, "x", "examples")
    for label, colour in ((1, BLUE), (-1, ORANGE)):
        ax.hist(points[labels == label], bins, color=colour, alpha=0.55, label=f"y = {label:+d}")
    return style.with_legend(ax)


def plot_classifier(
    hypothesis: Hypothesis,
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    bayes: Hypothesis | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Shade a classifier's regions in the plane, behind a sample or else over [-1, 1]^2."""
    points = np.array([[-1.0, -1], [1, 1]]) if x is None else style.plane_points("x", x)
    labels = None if y is None else check.labels("y", y, 0 if x is None else len(points))
    ax = style.axes(ax, "$x_1$", "$x_2$")
    style.frame(ax, points, 0 if x is None else 0.02)
    style.shade(ax, hypothesis)
    style.outline(ax, hypothesis, "classifier", "solid")
    if bayes is not None:
        style.outline(ax, bayes, "Bayes boundary", "dashed")
    if labels is not None:
        style.labelled_points(ax, points, labels, size=14)
    return style.with_legend_below(ax)


def plot_error_decomposition(
    problem: Mixture, grid: ThresholdGrid, x: ArrayLike, y: ArrayLike, *, ax: Axes | None = None
) -> Axes:
    """Place h_S and h* on the true risk of thresholds, and mark the two gaps down to the Bayes risk."""
    learned, best = grid.erm(x, y), best_in_class(problem, grid)
    assert isinstance(best, Threshold)
    (learned_risk, best_risk), bayes = problem.risks([learned, best]), problem.bayes_risk()
    ax = style.axes(ax, "threshold", "risk")
    t, training = np.linspace(0, 1, 400), grid.training_errors(x, y) / np.size(y)
    ax.plot(t, problem.threshold_risk(t), color="black", label="true risk")
    ax.plot(grid.thresholds, training, "x", color=GREY, label="training error")
    ax.axhspan(
        best_risk,
        learned_risk,
        color=ORANGE,
        alpha=0.35,
        lw=0,
        label=f"estimation: {learned_risk - best_risk:.4f}",
    )
    ax.axhspan(
        bayes, best_risk, color=BLUE, alpha=0.35, lw=0, label=f"approximation: {best_risk - bayes:.4f}"
    )
    ax.axhline(bayes, color=GREEN, linestyle="--", lw=1, label="Bayes risk")
    ax.plot(float(learned.threshold), learned_risk, "o", color=RED, label="$h_S$, learned")
    ax.plot(float(best.threshold), best_risk, "*", color=BLUE, markersize=11, label="$h^*$, best in class")
    ax.set_ylim(top=max(2.5 * learned_risk, 0.05))
    return style.with_legend_below(ax)


def plot_tradeoff(
    curve: TradeoffCurve, sizes: ArrayLike | None = None, *, x_label: str = "class", ax: Axes | None = None
) -> Axes:
    """Draw approximation error, estimation error and their sum against the size of each class."""
    places = style.positions("sizes", sizes, len(curve.excess))
    ax = style.axes(ax, x_label, "risk above the Bayes risk")
    ax.plot(places, curve.approximation, ".-", color=BLUE, label="approximation error")
    style.line_with_band(ax, places, curve.estimation, curve.standard_error, ORANGE, "mean estimation error")
    ax.plot(places, curve.excess, "--", color="black", label="sum")
    style.whole_ticks(ax, places)
    return style.with_legend(ax)


def plot_structural_risk(
    result: StructuralRisk, sizes: ArrayLike | None = None, *, x_label: str = "class", ax: Axes | None = None
) -> Axes:
    """Draw training error, penalty and their sum against class size or VC dimension."""
    places = style.positions("sizes", sizes, len(result.bounds))
    ax = style.axes(ax, x_label, "error")
    ax.plot(places, result.training_errors, ".-", color=BLUE, label="training error")
    ax.plot(places, result.penalties, ".-", color=ORANGE, label="penalty")
    ax.plot(places, result.bounds, ".--", color="black", label="bound on true risk")
    ax.plot(places[result.index], result.bounds[result.index], "o", color=RED, label="chosen")
    ax.set_ylim(bottom=0)
    style.whole_ticks(ax, places)
    return style.with_legend(ax)
