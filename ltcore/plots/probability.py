"""Figures for no free lunch, the bin, and generalisation bounds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ltcore import _checks as check
from ltcore._checks import Seed
from ltcore.concentration import deviation_probability, hoeffding_bound
from ltcore.hypotheses import Hypothesis, predictions
from ltcore.no_free_lunch import PixelPuzzle
from ltcore.pac import CoinFractions, PacExperiment, SplitCost
from ltcore.plots import _style as style
from ltcore.plots._style import BLUE, GREEN, GREY, ORANGE, RED
from ltcore.vc_bounds import Growth, devroye_bound, parrondo_bound, rademacher_bound, vc_bound, vc_sample_size

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_pixel_puzzle(puzzle: PixelPuzzle, *, ax: Axes | None = None) -> Axes:
    """Draw the labelled patterns and the query. Pixels that are on are dark."""
    ax = style.axes(ax)
    titles = [*(f"f = {label:+d}" for label in puzzle.y), "f = ?"]
    for tile, pattern, title in zip(
        style.tiles(ax, len(titles), len(titles)), [*puzzle.x, puzzle.query], titles, strict=True
    ):
        tile.pcolormesh(pattern.reshape(3, 3)[::-1], cmap="Greys", vmin=0, vmax=1.2, edgecolors=GREY)
        tile.set(title=title, aspect="equal")
    return ax


def plot_bin(mu: float, n: int, *, rng: Seed = None, ax: Axes | None = None) -> Axes:
    """Draw a bin of 1000 marbles with a red fraction mu, beside n independent draws from it."""
    mu, n, generator = check.probability("mu", mu), check.count("n", n), check.generator(rng)
    check.within_limit("marbles to draw (n)", n, 1000)
    contents, drawn = generator.permutation(1000) < mu * 1000, generator.random(n) < mu
    ax = style.axes(ax)
    titles = rf"bin: $\mu$ = {mu:g}", rf"sample of {n}: $\nu$ = {drawn.mean():.3g}"
    for tile, is_red, title in zip(style.tiles(ax, 2, 2), (contents, drawn), titles, strict=True):
        rows, columns = np.divmod(np.arange(len(is_red)), 25)
        for chosen, colour, marker in ((is_red, RED, "X"), (~is_red, GREEN, "o")):
            tile.scatter(columns[chosen], rows[chosen], s=24, color=colour, marker=marker, lw=0)
        tile.set(xlabel=title, xlim=(-1, 25), ylim=(-1, 40))
    return ax


def plot_error_regions(
    hypothesis: Hypothesis, target: Hypothesis, x: ArrayLike, *, ax: Axes | None = None
) -> Axes:
    """Draw learning as a bin: red where a fixed hypothesis differs from the target, with a sample on top."""
    points = style.plane_points("x", x)
    wrong = predictions(hypothesis, points) != predictions(target, points)
    ax = style.axes(ax, "$x_1$", "$x_2$")
    style.frame(ax, points, 0.02)
    x1, x2, labels = style.label_grid(ax, hypothesis)
    ax.contourf(x1, x2, labels * style.label_grid(ax, target)[2], [-2, 0, 2], colors=[RED, GREEN], alpha=0.2)
    style.outline(ax, hypothesis, "hypothesis h", "solid")
    style.outline(ax, target, "target f", "dashed")
    ax.scatter(*points[wrong].T, color=RED, marker="X", label=rf"wrong: $\nu$ = {wrong.mean():.3g}")
    ax.scatter(points[~wrong, 0], points[~wrong, 1], s=16, color=GREEN, label="right")
    return style.with_legend_below(ax)


def plot_hoeffding(n: int, mu: float = 0.5, *, ax: Axes | None = None) -> Axes:
    """Draw the exact chance that nu is more than epsilon from mu, under Hoeffding's bound."""
    epsilon = np.linspace(0, 2.5 / np.sqrt(check.sample_size("n", n)), 400)[1:]
    exact = deviation_probability(n, mu, epsilon)
    ax = style.axes(ax, r"$\epsilon$", r"P(|$\nu - \mu$| > $\epsilon$)")
    ax.semilogy(epsilon, hoeffding_bound(n, epsilon), color=ORANGE, label="Hoeffding's bound")
    ax.semilogy(epsilon, exact, color=BLUE, label=rf"exact, n = {n}, $\mu$ = {float(mu):g}")
    return style.with_legend(ax)


def plot_coins(fractions: CoinFractions, *, ax: Axes | None = None) -> Axes:
    """Draw how the fraction of heads is distributed for the first, a random and the lowest coin."""
    ax = style.axes(ax, r"fraction of heads $\nu$", "share of trials")
    values = np.unique(np.concatenate(list(vars(fractions).values())))
    width = np.diff(values).min(initial=0.5) / 3.5
    for place, (name, draws) in enumerate(vars(fractions).items()):
        seen, counts = np.unique(draws, return_counts=True)
        ax.bar(
            seen + (place - 1) * width,
            counts / len(draws),
            width,
            color=style.PALETTE[place],
            label=f"{name} coin",
        )
    return style.with_legend(ax)


def plot_pac_experiment(experiment: PacExperiment, *, ax: Axes | None = None) -> Axes:
    """Draw the share of runs that end further than each distance from the best, and the promise."""
    ax = style.axes(ax, "risk above the best in the class", "share of runs that end higher")
    ax.ecdf(experiment.excess_risks, complementary=True, color=BLUE, label="measured")
    ax.plot(experiment.epsilon, experiment.delta, "o", color=RED, label=r"promise ($\epsilon$, $\delta$)")
    return style.with_legend(ax)


def plot_bounds(sizes: ArrayLike, growth: Growth, delta: float = 0.05, *, ax: Axes | None = None) -> Axes:
    """Draw the four generalisation bounds against the sample size."""
    n = check.floats("sizes", sizes, ndim=1).round()
    bounds = {
        "VC": vc_bound,
        "Rademacher": rademacher_bound,
        "Parrondo": parrondo_bound,
        "Devroye": devroye_bound,
    }
    curves = {name: bound(n, growth, delta) for name, bound in bounds.items()}
    ax = style.axes(ax, "examples", "bound on the generalisation gap")
    for (name, curve), colour in zip(curves.items(), style.PALETTE, strict=False):
        ax.loglog(n, curve, "--" if name == "Devroye" else "-", color=colour, label=name)
    ax.axhline(1, color=GREY, linestyle=":", label="above this, no information")
    return style.with_legend(ax)


def plot_sample_complexity(
    dimensions: Sequence[int], epsilon: float, delta: float, *, ax: Axes | None = None
) -> Axes:
    """Draw the sample size that the VC bound asks for against d, beside the rule of thumb 10d."""
    d = check.floats("dimensions", dimensions, ndim=1)
    sizes = vc_sample_size(d, epsilon, delta), vc_sample_size(d, epsilon, delta, growth="sauer")
    ax = style.axes(ax, "VC dimension d", "examples")
    ax.loglog(d, sizes[0], ".-", color=BLUE, label="VC bound")
    ax.loglog(d, sizes[1], ".-", color=ORANGE, label="with Sauer's sum")
    ax.loglog(d, 10 * d, "--", color=GREY, label="10d")
    return style.with_legend(ax)


def plot_split_cost(cost: SplitCost, *, ax: Axes | None = None) -> Axes:
    """Draw what a larger test set gains in certainty and costs in risk."""
    ax = style.axes(ax, "examples held out", "error")
    style.line_with_band(ax, cost.test_sizes, cost.risk, cost.standard_error, BLUE, "mean true risk")
    ax.plot(cost.test_sizes, cost.error_bar, ".-", color=ORANGE, label="test error bar")
    ax.plot(cost.test_sizes, cost.bound, "--", color="black", label="test-set bound")
    ax.set_ylim(bottom=0)
    return style.with_legend(ax)
