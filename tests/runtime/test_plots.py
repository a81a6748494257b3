import matplotlib.pyplot as plt
import numpy as np
import pytest

from autograder.runtime.codec import decode, encode
from autograder.runtime.kinds.base import Case, Reference
from autograder.runtime.kinds.plot import Plot
from autograder.runtime.plots import canvas

plt.switch_backend("agg")
X = np.linspace(1, 5, 200)
POINTS = np.random.default_rng(0).normal(size=(12, 2))
LABELS = np.array([1, -1] * 6)


def observe_drawing(draw):
    return canvas.observe_drawing(lambda given: draw(given["ax"]), ["ax"])


def curve(ax):
    ax.plot(X, np.sqrt(X))
    ax.axhline(1.5)


def classes(ax):
    ax.scatter(*POINTS[LABELS > 0].T)
    ax.scatter(*POINTS[LABELS < 0].T)


def cloud(ax):
    ax.scatter(*POINTS.T)


def bars(ax):
    ax.bar([0, 1, 2], [2, 1, 3])


def cities(ax):
    ax.bar(["Oslo", "Lima"], [3, 6])


def two_risks(ax, lower="training error", upper="true risk"):
    ax.plot(X, X, label=lower)
    ax.plot(X, X + 1, label=upper)


def labelled(ax):
    ax.plot(X, X, label="x")
    ax.set(xlabel="x")
    ax.legend()


def fault(reference, drawn):
    expected, got = (decode(encode(observe_drawing(draw))) for draw in (reference, drawn))
    return Plot().judge(got, Case({}, 0, expected))


def rooted(ax, x):
    ax.plot([1, 5], [1.5, 1.5])
    ax.plot(x, np.sqrt(x), "r:")


@pytest.mark.parametrize(
    ("reference", "drawn"),
    [
        (curve, lambda ax: rooted(ax, np.geomspace(1, 5, 7))),
        (curve, lambda ax: rooted(ax, np.linspace(9, 0, 1000))),
        (curve, lambda ax: (ax.hlines(1.5, 1, 5), ax.scatter(X, np.sqrt(X)), ax.axvline(2))),
        (curve, lambda ax: (curve(plt.subplots()[1]), plt.show())),
        (curve, lambda ax: (plt.plot(X, X**0.5), plt.axhline(1.5))),
        (classes, lambda ax: ax.scatter(*POINTS.T, c=LABELS)),
        (
            classes,
            lambda ax: [ax.plot(*p, "ro" if y > 0 else "bo") for p, y in zip(POINTS, LABELS, strict=True)],
        ),
        (cities, lambda ax: ax.bar(["Lima", "Oslo"], [6, 3])),
        (cities, lambda ax: ax.bar([10, 20], [6, 3], tick_label=["Lima", "Oslo"])),
        (two_risks, lambda ax: two_risks(ax, "empirical risk", "test error")),
        (curve, lambda ax: (ax.errorbar(X[::20], X[::20] ** 0.5, yerr=0.1, capsize=3), curve(ax))),
        (two_risks, lambda ax: (ax.errorbar(X, X, yerr=0.1, xerr=0.1, capsize=2), ax.plot(X, X + 1))),
        (two_risks, lambda ax: (ax.fill_between(X, X), ax.fill_between(X, X + 1, alpha=0.3))),
        (two_risks, lambda ax: ax.fill_between(X, X, X + 1)),
        (cloud, lambda ax: [ax.scatter(*point) for point in POINTS]),
        (bars, lambda ax: ax.hist([0, 0, 1, 2, 2, 2], bins=np.arange(4) - 0.5)),
    ],
)
def test_style_order_and_grid_do_not_matter(reference, drawn):
    assert fault(reference, drawn) is None
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    ("reference", "drawn", "words"),
    [
        (curve, lambda ax: None, "Nothing was drawn"),
        (curve, lambda ax: ax.plot(X, np.sqrt(X)), "a horizontal line at y = 1.5"),
        (
            curve,
            lambda ax: (ax.plot(X, np.sqrt(X) * 1.02), ax.axhline(1.5)),
            "Expected a curve through (1, 1)",
        ),
        (curve, lambda ax: rooted(ax, X[:100]), "Expected a curve"),
        (curve, lambda ax: rooted(ax, np.array([1, 5])), "Expected a curve"),
        (curve, lambda ax: (curve(ax), ax.set_yscale("log")), "should have a linear scale"),
        (curve, lambda ax: (curve(ax), [ax.axhline(y) for y in range(9)]), "too many"),
        (cities, lambda ax: ax.bar(["Lima", "Oslo"], [3, 6]), "set of bars"),
        (two_risks, lambda ax: two_risks(ax, "True risk", "Train error"), "each other's series"),
        (two_risks, lambda ax: (ax.fill_between(X, X), ax.fill_between(X, X + 2)), "Expected a curve"),
        (classes, cloud, "set of points"),
        (classes, lambda ax: ax.scatter(*POINTS.T, c=np.sort(LABELS)), "marker of another class"),
        (bars, lambda ax: ax.bar([0, 1, 2], [1, 2, 3]), "set of bars"),
        (labelled, lambda ax: ax.plot(X, X), "the x axis has no label"),
        (labelled, lambda ax: (ax.plot(X, X), ax.set_xlabel("n")), "no legend"),
    ],
)
def test_a_wrong_picture_is_told_what_is_missing(reference, drawn, words):
    assert words in fault(reference, drawn).reason


@pytest.mark.parametrize(
    ("drawn", "is_right"),
    [
        (lambda ax: ax.errorbar(X, X, yerr=0.5), True),
        (lambda ax: (ax.plot(X, X), ax.fill_between(X, X - 0.5, X + 0.5)), True),
        (lambda ax: ax.errorbar(X, X, yerr=1), False),
        (lambda ax: ax.plot(X, X), False),
    ],
)
def test_a_band_is_judged_by_its_ends_however_it_is_drawn(drawn, is_right):
    def observe(draw):
        return decode(encode(observe_drawing(draw)))

    kind = Plot(bands=True)
    expected = kind.expect(Reference(None, lambda ax: ax.errorbar(X, X, yerr=0.5), {}, 0, observe))
    assert (kind.judge(observe(drawn), Case({}, 0, expected)) is None) == is_right


@pytest.mark.parametrize(
    ("ours", "theirs", "is_swapped"),
    [
        (("Exact probability", "Hoeffding bound"), ("bound", "exact"), True),
        (("Exact probability", "Hoeffding bound"), ("upper bound", "exact value"), True),
        (("Exact probability", "Hoeffding bound"), ("exact", "bound on the exact probability"), False),
        (("Exact probability", "Hoeffding bound"), ("what Hoeffding bounds", "largest probability"), False),
        (("training error", "true risk"), ("empirical risk", "test error"), False),
    ],
)
def test_a_legend_is_read_as_it_is_shown(ours, theirs, is_swapped):
    expected = decode(encode(observe_drawing(lambda ax: two_risks(ax, *ours))))
    for draw in (lambda ax: two_risks(ax, *theirs), lambda ax: (two_risks(ax, *ours), ax.legend(theirs))):
        got = decode(encode(observe_drawing(draw)))
        assert Plot().mislabels(got, Case({}, 0, expected)) == is_swapped


@pytest.mark.parametrize(
    ("names", "is_shifted"),
    [
        (["nearest", "farthest"], True),
        (["chance", "nearest", "farthest"], False),
        (["nearest's limit", "first", "second"], False),
    ],
)
def test_a_list_of_names_after_a_guide_line_is_read_as_it_is_shown(names, is_shifted):
    def race(ax, *names):
        ax.axhline(0.5, color="black", label="coin flip")
        ax.plot([0, 1], [0, 1], label="nearest")
        ax.plot([0, 1], [1, 0], label="farthest")
        ax.legend(*names)

    expected = decode(encode(observe_drawing(race)))
    got = decode(encode(observe_drawing(lambda ax: race(ax, names))))
    assert Plot().mislabels(got, Case({}, 0, expected)) == is_shifted


@pytest.mark.parametrize(("named", "is_stray"), [(slice(0, 2), True), (slice(3, 5), False)])
def test_a_legend_entry_belongs_to_its_handle_among_curves_of_one_colour(named, is_stray):
    def bundle(ax, named):
        lines = [ax.plot([0, 1], [height, height + 1], color="grey")[0] for height in range(5)]
        ax.legend(lines[named], ["average predictor", "Bayes predictor"])

    expected = decode(encode(observe_drawing(lambda ax: bundle(ax, slice(3, 5)))))
    got = decode(encode(observe_drawing(lambda ax: bundle(ax, named))))
    assert Plot().mislabels(got, Case({}, 0, expected)) == is_stray
