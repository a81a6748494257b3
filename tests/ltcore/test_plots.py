"""Figures hold the numbers that they claim to, and the docs cover the whole library."""

import doctest
import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import ltcore as lt
from ltcore import gallery

DOCS = Path(__file__).parents[2] / "docs"
BETA, CURVED, POLYNOMIAL = lt.beta_mixture(), lt.CurvedProblem(), lt.polynomial_problem()
X, Y = BETA.sample(40, rng=0)
PLANE, LABELS = CURVED.sample(20, rng=0)
LINE, CUBIC = lt.HalfSpace((0, 1)), lt.PolynomialRegression(3)
PARTS = lt.bias_variance(CUBIC, POLYNOMIAL, 20, trials=5, rng=0)
TRADEOFF = lt.tradeoff_curve(BETA, [lt.ThresholdGrid(2), lt.ThresholdGrid(3)], 20)
CHOSEN = lt.structural_risk_minimization([lt.Intervals(1), lt.Intervals(2)], X, Y)
LEARNING = lt.learning_curve(CUBIC, POLYNOMIAL, [10, 20], trials=5, rng=0)
SPLIT = lt.split_cost(BETA, lt.ThresholdGrid(4), 20, [5, 10])
SQUARE = [[0, 0], [0, 2], [2, 0], [2, 2]]


def heights(label):
    return lambda ax: next(line.get_ydata() for line in ax.lines if line.get_label().startswith(label))


def marked(label):
    return lambda ax: next(
        dots.get_offsets().data for dots in ax.collections if dots.get_label().startswith(label)
    )


def bars(index):
    return lambda ax: sum(bar.get_height() for bar in ax.containers[index])


# Each figure with its arguments, a way to read something from the Axes, and what that should be.
FIGURES = [
    (lt.plot_mixture, (BETA,), lambda ax: ax.lines[-1].get_xdata()[0], 0.6231139899829603),
    (lt.plot_sample, (X, Y), bars(0), (Y > 0).sum()),
    (lt.plot_classifier, (LINE, PLANE, LABELS), marked("y = +1"), PLANE[LABELS > 0]),
    (lt.plot_error_decomposition, (BETA, lt.ThresholdGrid(2), X, Y), heights("$h^*$"), 0.140625),
    (lt.plot_tradeoff, (TRADEOFF,), heights("sum"), TRADEOFF.excess),
    (lt.plot_structural_risk, (CHOSEN,), heights("chosen"), CHOSEN.bounds.min()),
    (
        lt.plot_pixel_puzzle,
        (lt.pixel_puzzle(),),
        lambda ax: ax.child_axes[0].collections[0].get_array()[-1],
        [1, 1, 0],
    ),
    (lt.plot_bin, (0.3, 10), lambda ax: len(ax.child_axes[0].collections[0].get_offsets()), 300),
    (
        lt.plot_error_regions,
        (LINE, lt.HalfSpace((1, 0)), PLANE),
        marked("wrong"),
        PLANE[PLANE.prod(axis=1) < 0],
    ),
    (lt.plot_hoeffding, (100,), lambda ax: (heights("Hoeffding")(ax) > heights("exact")(ax)).mean(), 1),
    (lt.plot_coins, (lt.simulate_coins(9, 4, 50, rng=0),), bars(2), 1),
    (lt.plot_pac_experiment, (lt.PacExperiment(np.array([0, 0.2]), 0.1, 0.05),), heights("promise"), 0.05),
    (lt.plot_bounds, ([10_000], lambda n: n**50), heights("Devroye"), 0.21522804980824667),
    (lt.plot_sample_complexity, ([3, 4], 0.1, 0.1), heights("VC"), [29300, 38998]),
    (lt.plot_split_cost, (SPLIT,), heights("test-set bound"), SPLIT.bound),
    (lt.plot_dichotomies, (lt.HalfSpaces(2), SQUARE), lambda ax: sum(len(t.lines) for t in ax.child_axes), 2),
    (
        lt.plot_dichotomies,
        (lt.Thresholds(), [1, 2]),
        lambda ax: [len(t.lines) for t in ax.child_axes],
        [0, 0, 1, 0],
    ),
    (lt.plot_growth, ({"lines": lt.HalfSpaces(2).growth}, 4), heights("lines"), [2, 4, 8, 14]),
    (lt.plot_radon, (SQUARE,), heights("in both"), 1),
    (lt.plot_enclosing_box, ([[0, 1], [1, 0], [0, -1], [-1, 0], [0, 0]],), marked("y = -1"), [[0, 0]]),
    (lt.plot_sines, ([0.5], [1, 3]), marked("y = -1"), [[3, -1]]),
    (lt.plot_fit, (POLYNOMIAL, X, X, np.cos), lambda ax: heights("fit")(ax)[-1], np.cos(1)),
    (lt.plot_fits, (PARTS,), heights("average"), PARTS.mean_prediction),
    (lt.plot_bias_variance, ([PARTS],), heights("variance"), PARTS.variance),
    (lt.plot_learning_curve, (LEARNING,), heights("test"), LEARNING.test),
]


@pytest.mark.parametrize(
    ("plot", "arguments", "read", "expected"), FIGURES, ids=[f[0].__name__ for f in FIGURES]
)
def test_figure_draws_its_numbers_on_the_given_axes(plot, arguments, read, expected):
    ax, open_before = gallery.Figure().subplots(), plt.get_fignums()
    assert plot(*arguments, ax=ax) is ax
    assert plt.get_fignums() == open_before
    np.testing.assert_allclose(read(ax), expected)


def test_without_axes_a_new_figure_opens():
    ax = lt.plot_hoeffding(10)
    assert ax.figure.number in plt.get_fignums()
    plt.close(ax.figure)


def test_gallery_command_writes_pictures(tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "PICTURES", {"bayes": gallery.PICTURES["bayes"]})
    gallery.main([str(tmp_path / "new")])
    with Image.open(tmp_path / "new" / "bayes.png") as picture:
        assert len(picture.getcolors()) > 20


def test_every_figure_is_tested_and_in_the_gallery():
    plots, page = {name for name in lt.__all__ if name.startswith("plot_")}, (DOCS / "gallery.md").read_text()
    assert {figure[0].__name__ for figure in FIGURES} == plots == set(re.findall(r"`(plot_\w+)`", page))
    on_disk = {path.stem for path in (DOCS / "gallery").glob("*.png")}
    assert set(re.findall(r"gallery/(\w+)\.png", page)) == set(gallery.PICTURES) == on_disk


def test_every_function_is_in_the_concept_table():
    named = set(re.findall(r"`(\w+)", (DOCS / "concepts.md").read_text()))
    assert not {name for name in lt.__all__ if name.islower() and not name.startswith("plot_")} - named


def test_examples_in_the_manual_run():
    text = (DOCS / "ltcore.md").read_text().replace("```", "")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "manual", None, 0))
    assert result.attempted > 10
    assert not result.failed
