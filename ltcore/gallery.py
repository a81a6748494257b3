"""Redraw the pictures in the docs: python -m ltcore.gallery docs/gallery"""

import argparse
import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

import ltcore as lt

Drawing = Callable[[Sequence[Axes]], None]
PICTURES: dict[str, tuple[Drawing, int, int, float]] = {}


def picture(columns: int, rows: int = 1, height: float = 3.5) -> Callable[[Drawing], None]:
    def register(draw: Drawing) -> None:
        PICTURES[draw.__name__] = draw, columns, rows, height

    return register


@picture(2)
def bayes(panels: Sequence[Axes]) -> None:
    lt.plot_mixture(lt.beta_mixture(), ax=panels[0]).set_title("The Bayes predictor")
    lt.plot_mixture(lt.beta_mixture(), lt.Threshold(0.4), ax=panels[1]).set_title("A threshold at 0.4")


@picture(2, rows=2, height=4)
def linear_and_curved(panels: Sequence[Axes]) -> None:
    problem = lt.CurvedProblem(noise=0.05)
    x, y = problem.sample(150, rng=1)
    quadratic = lt.logistic_regression(lt.quadratic_features(x), y)
    classifiers: list[tuple[str, lt.Hypothesis, tuple[np.ndarray, ...]]] = [
        ("Linear, distribution known", problem.best_half_plane(), ()),
        ("Curved, distribution known", problem.bayes_predictor(), ()),
        ("Linear, from a sample", lt.logistic_regression(x, y), (x, y)),
        ("Curved, from a sample", lambda points: quadratic(lt.quadratic_features(points)), (x, y)),
    ]
    for ax, (title, hypothesis, sample) in zip(panels, classifiers, strict=True):
        lt.plot_classifier(hypothesis, *sample, bayes=problem.bayes_predictor(), ax=ax)
        ax.set_title(f"{title}: risk {problem.risk(hypothesis):.3f}")


@picture(1, height=1.1)
def pixel_puzzle(panels: Sequence[Axes]) -> None:
    lt.plot_pixel_puzzle(lt.pixel_puzzle(), ax=panels[0])


@picture(2, height=4)
def bin_model(panels: Sequence[Axes]) -> None:
    problem = lt.CurvedProblem()
    lt.plot_bin(0.3, 50, rng=3, ax=panels[0])
    lt.plot_error_regions(
        lt.HalfSpace((-0.3, 1), 0.1), problem.bayes_predictor(), problem.sample(80, rng=0)[0], ax=panels[1]
    )


@picture(2)
def hoeffding_and_coins(panels: Sequence[Axes]) -> None:
    lt.plot_hoeffding(100, ax=panels[0]).set_title("One hypothesis")
    lt.plot_coins(lt.simulate_coins(1000, 10, 10_000, rng=0), ax=panels[1]).set_title(
        "1000 coins, 10 flips each"
    )


@picture(2)
def finite_classes(panels: Sequence[Axes]) -> None:
    problem, sizes = lt.beta_mixture(), [1 << power for power in range(11)]
    chosen = lt.structural_risk_minimization(
        [lt.ThresholdGrid(n) for n in sizes], *problem.sample(400, rng=0)
    )
    lt.plot_structural_risk(chosen, sizes, x_label="class size M", ax=panels[0]).set(
        xscale="log", title="400 examples"
    )
    run = lt.pac_experiment(problem, lt.ThresholdGrid(100), 100, 0.05, 0.05, rng=0)
    lt.plot_pac_experiment(run, ax=panels[1]).set_title("ERM on 100 examples")


@picture(3, height=4.2)
def samples_and_gap(panels: Sequence[Axes]) -> None:
    problem = lt.beta_mixture()
    for ax, m in zip(panels, (200, 2000), strict=False):
        lt.plot_sample(*problem.sample(m, rng=0, stratified=True), ax=ax).set_title(
            f"{m // 2} examples a class"
        )
    grid = lt.ThresholdGrid(7)
    samples = (problem.sample(30, seed) for seed in range(100))
    unlucky = next(sample for sample in samples if lt.error_decomposition(problem, grid, *sample).estimation)
    lt.plot_error_decomposition(problem, grid, *unlucky, ax=panels[2]).set_title(
        "7 thresholds, an unlucky sample of 30"
    )


@picture(2, rows=2)
def tradeoff(panels: Sequence[Axes]) -> None:
    for top, bottom, m in zip(panels[:2], panels[2:], (200, 2000), strict=True):
        grids = lt.tradeoff_curve(lt.beta_mixture(), [lt.ThresholdGrid(n) for n in range(2, 31)], m)
        lt.plot_tradeoff(grids, range(2, 31), x_label="thresholds N", ax=top).set_title(
            f"Threshold grids, m = {m}"
        )
        unions = lt.tradeoff_curve(
            lt.striped_mixture(), [lt.Intervals(k) for k in range(1, 21)], m, trials=50, rng=0
        )
        lt.plot_tradeoff(unions, x_label="intervals k", ax=bottom).set_title(f"Unions of intervals, m = {m}")


@picture(2)
def two_points(panels: Sequence[Axes]) -> None:
    for degree, ax in enumerate(panels):
        lt.plot_fits(
            lt.bias_variance(lt.PolynomialRegression(degree), lt.sine_problem(), 2, trials=100_000, rng=0),
            ax=ax,
        )


@picture(3, rows=2)
def polynomials(panels: Sequence[Axes]) -> None:
    problem = lt.polynomial_problem()
    x, y = problem.sample(100, rng=1)
    for top, bottom, degree in zip(panels[:3], panels[3:], (1, 3, 15), strict=True):
        learner = lt.PolynomialRegression(degree)
        lt.plot_fit(problem, x, y, learner(x, y), ax=top).set_title(f"Degree {degree}")
        lt.plot_fits(lt.bias_variance(learner, problem, 100, trials=50, rng=0), ax=bottom)


@picture(3)
def bias_and_variance(panels: Sequence[Axes]) -> None:
    problem, design, ridges = lt.polynomial_problem(), np.linspace(0, 1, 100), np.logspace(-4, 2.5, 14)
    by_degree = [lt.exact_bias_variance(lt.PolynomialRegression(d), problem, design) for d in range(16)]
    by_ridge = [lt.exact_bias_variance(lt.PolynomialRegression(15, r), problem, design) for r in ridges]
    lt.plot_bias_variance(by_degree, range(16), x_label="degree", ax=panels[0]).set_title(
        "100 evenly spaced x"
    )
    lt.plot_bias_variance(by_ridge, ridges, x_label="ridge", ax=panels[1]).set(
        xscale="log", title="Degree 15"
    )
    curve = lt.learning_curve(
        lt.PolynomialRegression(3), problem, [20, 30, 40, 60, 80, 120, 160], trials=2000, rng=0
    )
    lt.plot_learning_curve(curve, ax=panels[2]).set_title("Degree 3")


@picture(3)
def dichotomies(panels: Sequence[Axes]) -> None:
    lt.plot_dichotomies(lt.HalfSpaces(2), [[0, 0], [2, 0], [1, 2]], ax=panels[0])
    lt.plot_dichotomies(lt.HalfSpaces(2), [[0, 0], [0, 1], [1, 0], [1, 1]], ax=panels[1])
    lt.plot_dichotomies(lt.Rectangles(2), [[0, 1], [1, 3], [3, 2], [2, 0]], ax=panels[2])


@picture(3)
def refutations(panels: Sequence[Axes]) -> None:
    lt.plot_radon([[0, 0], [2, 6], [8, 1], [7, 6]], ax=panels[0])
    lt.plot_radon([[0, 0], [8, 0], [3, 6], [4, 2]], ax=panels[1])
    lt.plot_enclosing_box([[0, 2], [2, 6], [8, 4], [5, 0], [4, 3]], ax=panels[2])


@picture(2)
def growth_and_sines(panels: Sequence[Axes]) -> None:
    growth = {
        "rectangles": lt.Rectangles(2).growth,
        "half-planes": lt.HalfSpaces(2).growth,
        "intervals": lt.Intervals(1).growth,
        "thresholds": lt.Thresholds().growth,
    }
    lt.plot_growth(growth, 9, ax=panels[0])
    lt.plot_sines([0.25, 0.5, 1], [0.5, 1.5, 3.3, 5.4, 6.5], ax=panels[1])


@picture(2, rows=2)
def vc_bounds(panels: Sequence[Axes]) -> None:
    problem, classes = lt.striped_mixture(), [lt.Intervals(k) for k in range(1, 11)]
    chosen = lt.structural_risk_minimization(classes, *problem.sample(20_000, rng=0))
    lt.plot_structural_risk(chosen, range(2, 21, 2), x_label="VC dimension", ax=panels[0]).set_title(
        "20,000 examples"
    )
    lt.plot_bounds(np.geomspace(10, 1e6, 40), lambda n: lt.sauer_bound(n, 10), ax=panels[1]).set_title(
        "d = 10"
    )
    lt.plot_sample_complexity([1, 3, 10, 30, 100, 300, 1000], 0.1, 0.1, ax=panels[2]).set_title(
        r"$\epsilon = \delta = 0.1$"
    )
    cost = lt.split_cost(problem, lt.Intervals(4), 400, range(20, 400, 30), trials=100, rng=0)
    lt.plot_split_cost(cost, ax=panels[3]).set_title("Splitting 400 examples")


def figure(name: str) -> Figure:
    draw, columns, rows, height = PICTURES[name]
    canvas = Figure(figsize=(max(4.4 * columns, 7), height * rows), dpi=90, layout="constrained")
    draw(list(canvas.subplots(rows, columns, squeeze=False).flat))
    return canvas


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m ltcore.gallery", description="Redraw the gallery.")
    parser.add_argument("folder", type=Path, help="where to write the PNG files")
    folder = parser.parse_args(arguments).folder
    folder.mkdir(parents=True, exist_ok=True)
    for name in PICTURES:
        figure(name).savefig(png := io.BytesIO())
        # A palette makes the files a third of the size.
        Image.open(png).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
            folder / f"{name}.png", optimize=True
        )
    print(f"Drew {len(PICTURES)} pictures in {folder}")


if __name__ == "__main__":
    main()
