import math
from fractions import Fraction
from functools import partial
from statistics import NormalDist

import numpy as np
from scipy import linalg

import ltcore
from autograder.course import Assignment, Draws, Plot, Values

from .answers import exact_parts, fit_polynomial, fit_ridge, measured_parts, two_risks
from .handout import GRID, target

hw = Assignment()

# Sound ways to fit degree 15 agree to about 1e-5, and unsound ones are off by 0.01 or more.
PREDICTIONS = Values(rel=1e-3, abs=1e-3)


def between(rng, low, high):
    return int(rng.integers(low, high + 1))


def decimal(rng, low, high):
    return round(rng.uniform(low, high), 3)


def spread_inputs(rng, n):
    """One input in each nth of [0, 1], shuffled. Wide gaps would make wild fits that magnify rounding."""
    return np.round((rng.permutation(n) + rng.uniform(0.2, 0.8, n)) / n, 4)


def sample(rng, n, noise_var=0.1):
    x = spread_inputs(rng, n)
    return {"x": x, "y": np.round(ltcore.polynomial_problem(noise_var).observe(x, rng), 3)}


def wiggly_sample(n):
    x = np.round(np.linspace(0, 1, n), 4)
    return {"x": x, "y": np.round(target(x) + 0.4 * np.sin(np.arange(n) ** 2), 2)}


# draw_sample


def law_of_an_extreme(n, noise_var, summary):
    """The largest of n independent draws is below t exactly when all of them are."""
    if summary == "smallest x":
        return lambda t: 1 - (1 - np.clip(t, 0, 1)) ** n
    if summary == "largest x":
        return lambda t: np.clip(t, 0, 1) ** n
    noise = NormalDist(0, math.sqrt(noise_var / n if summary == "mean noise" else noise_var))
    return noise.cdf if summary == "mean noise" else lambda t: noise.cdf(t) ** n


draws = hw.function("draw_sample", points=2, judged_by=Draws(repeats=150), reference=law_of_an_extreme)


@draws.probe
def one_number_for_each_sample(draw_sample, n, noise_var, summary, rng):
    """Draws a sample and keeps one number, named by `summary`. The noise is y - target(x)."""
    x, y = map(np.asarray, draw_sample(n, noise_var, rng))
    if x.shape != (n,) or y.shape != (n,):
        raise ValueError(f"x and y should have shape {(n,)}, not {x.shape} and {y.shape}")
    statistic, of = summary.split()
    values = x if of == "x" else y - target(x)
    return getattr(values, {"smallest": "min", "largest": "max", "mean": "mean"}[statistic])()


draws.public(n=5, noise_var=0.1, summary="smallest x")
draws.public(n=40, noise_var=0.1, summary="largest noise")


@draws.hidden
def the_inputs(rng):
    yield {"n": between(rng, 2, 4), "noise_var": 0.1, "summary": "smallest x"}
    yield {"n": between(rng, 20, 50), "noise_var": 0.1, "summary": "largest x"}


@draws.hidden
def the_labels(rng):
    yield {"n": between(rng, 60, 100), "noise_var": decimal(rng, 3, 6), "summary": "largest noise"}
    yield {"n": between(rng, 30, 50), "noise_var": decimal(rng, 0.02, 0.05), "summary": "largest noise"}
    yield {"n": between(rng, 100, 200), "noise_var": decimal(rng, 0.01, 0.02), "summary": "mean noise"}


@draws.mistake
def variance_as_sd(n, noise_var, rng):
    """Your noise has the wrong size. Is the `scale` of `rng.normal` a variance?"""
    x = rng.random(n)
    return x, rng.normal(target(x), noise_var)


@draws.mistake
def evenly_spaced_inputs(n, noise_var, rng):
    """Your inputs are the same every time. Should they be evenly spaced, or drawn at random?"""
    x = np.linspace(0, 1, n)
    return x, rng.normal(target(x), math.sqrt(noise_var))


@draws.mistake
def one_noise_for_all(n, noise_var, rng):
    """Every label of a sample is shifted by the same amount. How many numbers do you draw for the noise?"""
    x = rng.random(n)
    return x, target(x) + rng.normal(0, math.sqrt(noise_var))


@draws.also_right
def sorted_by_input(n, noise_var, rng):
    noise, x = rng.standard_normal(n) * noise_var**0.5, sorted(rng.uniform(0, 1, n).tolist())
    return [x, [value + math.sin(2 * value) + shift for value, shift in zip(x, noise, strict=True)]]


# fit_polynomial

fit = hw.function(
    "fit_polynomial",
    points=3,
    judged_by=PREDICTIONS,
    reference=lambda x, y, degree: ltcore.PolynomialRegression(degree)(x, y),
)


@fit.probe
def fit_at_new_points(fit_polynomial, x, y, degree, points):
    """Fits to x and y, then calls that predictor on points. Another fit in between must not change it."""
    predictor = fit_polynomial(x, y, degree)
    fit_polynomial(x.copy(), y + 1, degree)
    return predictor(points)


fit.public(**wiggly_sample(6), degree=2, points=np.array([0.0, 0.3, 0.9]))
fit.public(**wiggly_sample(50), degree=15, points=np.array([0.05, 0.3, 0.5, 0.75, 0.95]))


@fit.hidden
def low_degrees(rng):
    for n, degree in [(7, 0), (2, 1), (12, 1), (4, 3), (25, 3)]:
        yield sample(rng, n) | {"degree": degree, "points": spread_inputs(rng, 5)}
    repeated = {"x": np.tile(spread_inputs(rng, 4), 2), "degree": 2, "points": spread_inputs(rng, 5)}
    yield sample(rng, 8) | repeated


@fit.hidden
def middling_degrees(rng):
    for degree in (4, 5, 6):
        yield sample(rng, between(rng, 20, 40)) | {"degree": degree, "points": spread_inputs(rng, 6)}


@fit.hidden
def high_degrees(rng):
    for degree in (13, 15, 15):
        points = np.round(0.03 + 0.94 * spread_inputs(rng, 12), 4)
        yield sample(rng, between(rng, 60, 80)) | {"degree": degree, "points": points}


@fit.mistake
def one_power_short(x, y, degree):
    """Your fit has one power too few. How many weights does a polynomial of degree p have?"""
    return fit_polynomial(x, y, degree - 1) if degree else np.zeros_like


@fit.mistake
def no_intercept(x, y, degree):
    """Your fit always passes through (0, 0). Which power of x goes with w_0?"""
    weights = np.linalg.lstsq(np.vander(x, degree + 1)[:, :-1], y)[0]
    return partial(np.polyval, [*weights, 0])


@fit.mistake
def normal_equations(x, y, degree):
    """Your algebra is right, but rounding ruins it at high degree. Print `np.linalg.cond` of the matrix that
    you solve with. How can you avoid forming it?"""
    powers = np.vander(x, degree + 1, increasing=True)
    return np.polynomial.Polynomial(np.linalg.solve(powers.T @ powers, powers.T @ y))


@fit.mistake
def silent_truncation(x, y, degree):
    """At high degree your fit is smoother than the least-squares one. Does your solver have a cutoff, such as
    `tol` or `rcond`, below which it ignores part of the matrix?"""
    powers = np.vander(x, degree + 1)[:, :-1]
    weights = np.linalg.lstsq(powers - powers.mean(axis=0), y - y.mean(), rcond=1e-6)[0]
    return partial(np.polyval, [*weights, y.mean() - powers.mean(axis=0) @ weights])


@fit.also_right
def from_polyfit(x, y, degree):
    return np.poly1d(np.polyfit(x, y, degree))


@fit.also_right
def pseudo_inverse_of_the_powers(x, y, degree):
    weights = np.linalg.pinv(x[:, None] ** np.arange(degree + 1)) @ y
    return lambda points: [sum(w * point**k for k, w in enumerate(weights)) for point in points]


@fit.also_right
def powers_by_qr(x, y, degree):
    q, r = np.linalg.qr(np.vander(x, degree + 1))
    return partial(np.polyval, linalg.solve_triangular(r, q.T @ y))


# two_risks


def parabola(points, a, b, c):
    """Predicts a + b x + c x^2."""
    return a + b * points + c * points**2


risks = hw.function("two_risks", points=2)
risks.public(
    h=partial(parabola, a=0.5, b=1, c=0), **wiggly_sample(4), grid=np.array([0.25, 0.75]), noise_var=0.1
)
risks.public(h=target, **wiggly_sample(5), grid=np.array([0.1, 0.5, 0.9]), noise_var=0.25)


@risks.hidden(draws=6)
def other_predictors_and_noise(rng):
    h = partial(parabola, a=decimal(rng, -1, 1), b=decimal(rng, 0, 3), c=decimal(rng, -2, 1))
    grid, noise_var = spread_inputs(rng, between(rng, 4, 15)), decimal(rng, 0.02, 0.6)
    return sample(rng, between(rng, 3, 15), noise_var) | {"h": h, "grid": grid, "noise_var": noise_var}


@risks.mistake
def noise_left_out(h, x, y, grid, noise_var):
    """By your formula the target itself has a true risk of 0. Would it predict fresh labels perfectly?"""
    return two_risks(h, x, y, grid, 0)


@risks.mistake
def noise_squared_again(h, x, y, grid, noise_var):
    """Look at what the noise adds to your true risk. Is `noise_var` sigma, or its square?"""
    return two_risks(h, x, y, grid, noise_var**2)


@risks.mistake
def errors_summed(h, x, y, grid, noise_var):
    """Your empirical risk grows with the number of examples. Is a risk a total?"""
    return np.sum((h(x) - y) ** 2), two_risks(h, x, y, grid, noise_var)[1]


@risks.mistake
def true_risk_at_the_training_inputs(h, x, y, grid, noise_var):
    """Your true risk depends on the sample. Where does a fresh input come from?"""
    return two_risks(h, x, y, x, noise_var)


@risks.mistake
def grid_argument_ignored(h, x, y, grid, noise_var):
    """Your true risk is the same whichever grid is passed. Did you write `GRID` for `grid`?"""
    return two_risks(h, x, y, GRID, noise_var)


@risks.also_right
def with_labels_one_sigma_either_side(h, x, y, grid, noise_var):
    labels = target(grid) + math.sqrt(noise_var) * np.array([[-1], [1]])
    return [np.linalg.norm(h(x) - y) ** 2 / len(x), np.mean((h(grid) - labels) ** 2)]


# plot_risks

picture = hw.function("plot_risks", points=2, judged_by=Plot())
picture.public(**wiggly_sample(12), degrees=[0, 1, 2, 3, 5], grid=np.linspace(0.05, 0.95, 10), noise_var=0.1)


@picture.hidden
def other_samples_and_degrees(rng):
    for degrees, noise_var in [
        ([0, 1, 3, 4, 6], decimal(rng, 0.03, 0.06)),
        ([1, 2, 5, 6], decimal(rng, 0.2, 0.4)),
    ]:
        settings = {"degrees": degrees, "grid": spread_inputs(rng, 15), "noise_var": noise_var}
        yield sample(rng, 12, noise_var) | settings


def risk_curves(x, y, degrees, grid, noise_var):
    return np.transpose([two_risks(fit_polynomial(x, y, p), x, y, grid, noise_var) for p in degrees])


def draw_risks(ax, degrees, curves, level):
    ax.plot([min(degrees), max(degrees)], [level, level], ":", label="noise")
    for curve, label in zip(curves, ["training", "test"], strict=True):
        ax.semilogy(degrees, curve, label=label)
    ax.set(xlabel="p", ylabel="risk")
    ax.legend()


@picture.mistake
def linear_axis(x, y, degrees, grid, noise_var, ax):
    """On this axis one wild fit would flatten all the rest. Look up `ax.set_yscale`."""
    draw_risks(ax, degrees, risk_curves(x, y, degrees, grid, noise_var), noise_var)
    ax.set_yscale("linear")


@picture.mistake
def bayes_risk_as_sigma(x, y, degrees, grid, noise_var, ax):
    """Your horizontal line is too high. What does your `two_risks` give for the target itself?"""
    draw_risks(ax, degrees, risk_curves(x, y, degrees, grid, noise_var), math.sqrt(noise_var))


@picture.mistake
def plotted_against_position(x, y, degrees, grid, noise_var, ax):
    """Your x axis counts 0, 1, 2, ... What does `ax.plot` use for x when it is given only one list?"""
    draw_risks(ax, range(len(degrees)), risk_curves(x, y, degrees, grid, noise_var), noise_var)


@picture.also_right
def curve_by_curve(x, y, degrees, grid, noise_var, ax):
    bayes_risk = two_risks(target, x, y, grid, noise_var)[1]
    draw_risks(ax, degrees[::-1], risk_curves(x, y, degrees[::-1], grid, noise_var), bayes_risk)


# measured_parts


def join_the_dots(x, y):
    """Joins the examples with straight lines, and stays level beyond the first and the last."""
    order = np.argsort(x)
    return lambda points: np.interp(points, x[order], y[order])


def nearby_mean(x, y, width):
    """Predicts a weighted mean of y, in which examples within about `width` weigh most."""

    def predict(points):
        weights = np.exp(-((np.subtract.outer(points, x) / width) ** 2))
        return weights @ y / weights.sum(axis=-1)

    return predict


def fits_of(learner, samples, grid):
    return np.array([learner(x, y)(grid) for x, y in samples])


def measured_by_ltcore(learner, samples, grid):
    # Repeating every fit changes neither part, and ltcore asks for two.
    parts = ltcore.decompose(fits_of(learner, samples * 2, grid), target(grid))
    return parts.bias2, parts.variance


measured = hw.function("measured_parts", points=2, reference=measured_by_ltcore)
measured.public(
    learner=join_the_dots,
    samples=[tuple(wiggly_sample(n).values()) for n in (2, 3, 5)],
    grid=np.array([0.1, 0.4, 0.6, 1.0]),
)


@measured.hidden
def other_learners_and_samples(rng):
    smooth = partial(nearby_mean, width=decimal(rng, 0.2, 0.5))
    for learner, K, size in [(join_the_dots, 4, 7), (smooth, 5, 5), (smooth, 8, 3), (join_the_dots, 1, 4)]:
        samples = [tuple(sample(rng, between(rng, 3, 8)).values()) for _ in range(K)]
        yield {"learner": learner, "samples": samples, "grid": spread_inputs(rng, size)}


@measured.mistake
def whole_error_as_bias(learner, samples, grid):
    """Your first number already holds the variance. Whose distance from the target is the bias?"""
    bias2, variance = measured_parts(learner, samples, grid)
    return bias2 + variance, variance


@measured.mistake
def squared_after_averaging(learner, samples, grid):
    """Being too high at one point cancels being too low at another. When should you square?"""
    fits = fits_of(learner, samples, grid)
    return np.mean(fits - target(grid)) ** 2, fits.var(axis=0).mean()


@measured.mistake
def wrong_axis(learner, samples, grid):
    """You measure how much one fit changes along the grid. What should vary, and what stay fixed?"""
    return measured_parts(learner, samples, grid)[0], fits_of(learner, samples, grid).var(axis=1).mean()


@measured.mistake
def divided_by_one_fewer(learner, samples, grid):
    """Your variance is a little too large. Compare your divisor with the formula's."""
    fits = fits_of(learner, samples, grid)
    return measured_parts(learner, samples, grid)[0], fits.var(axis=0, ddof=1).mean()


@measured.also_right
def from_running_sums(learner, samples, grid):
    first = second = 0
    for x, y in samples:
        miss = learner(x, y)(grid) - target(grid)
        first, second = first + miss / len(samples), second + miss**2 / len(samples)
    return [np.mean(first**2), np.mean(second - first**2)]


# why_so_unsteady

unsteady = hw.choice("why_so_unsteady", points=1, options="abcde", several=True)


@unsteady.mistake
def measured_bias_believed():
    """That explains the variance. For the bias: is the mean of 50 fits the mean of all possible fits?"""
    return ["c"]


@unsteady.mistake
def wild_fits_overlooked():
    """That explains the bias. For the variance: where in your picture do a few fits leave the frame?"""
    return ["d"]


@unsteady.mistake
def larger_class_taken_as_further():
    """Every polynomial of degree 3 is in the class of degree 15. Can the larger class be further away?"""
    return ["a", "c", "d"]


@unsteady.mistake
def noise_taken_as_bias():
    """Look at what `measured_parts` compares the mean fit with. Is there any noise in that?"""
    return ["b", "c", "d"]


@unsteady.also_right
def as_one_string():
    return "dc"


# exact_parts


def exact_by_ltcore(learner, x, grid, noise_var):
    parts = ltcore.exact_bias_variance(learner, ltcore.polynomial_problem(noise_var), x, at=grid)
    return parts.bias2, parts.variance


def cosine_series(x, y, terms):
    """Fits a sum of the first few cosines, cos(k pi x), by least squares."""

    def waves(points):
        return np.cos(np.pi * np.multiply.outer(points, np.arange(terms)))

    weights = np.linalg.lstsq(waves(x), y)[0]
    return lambda points: waves(points) @ weights


exact = hw.function("exact_parts", points=4, reference=exact_by_ltcore)
exact.public(learner=join_the_dots, x=np.array([0.0, 1.0]), grid=np.array([0.0, 0.25, 0.5]), noise_var=0.1)
exact.public(
    learner=partial(nearby_mean, width=0.5),
    x=np.array([0.1, 0.5, 0.7]),
    grid=np.array([0.2, 0.9]),
    noise_var=2.0,
)


def three_learners(rng):
    smooth = partial(nearby_mean, width=decimal(rng, 0.15, 0.4))
    return [smooth, partial(cosine_series, terms=between(rng, 3, 5)), join_the_dots]


@exact.hidden
def measured_at_the_training_inputs(rng):
    for learner in three_learners(rng):
        x = spread_inputs(rng, between(rng, 7, 12))
        yield {"learner": learner, "x": x, "grid": x, "noise_var": decimal(rng, 0.05, 0.6)}


@exact.hidden
def measured_on_another_grid(rng):
    for learner, size in zip(three_learners(rng), (5, 9, 14), strict=True):
        settings = {"grid": spread_inputs(rng, size), "noise_var": decimal(rng, 1.5, 3)}
        yield {"learner": learner, "x": spread_inputs(rng, 9)} | settings


def weights_of(learner, x, grid):
    return np.array([learner(x, labels)(grid) for labels in np.eye(len(x))])


@exact.mistake
def weights_summed_before_squaring(learner, x, grid, noise_var):
    """Your variance would be right if all the labels shared one noise. How do independent terms add up?"""
    return exact_parts(learner, x, grid, 0)[0], noise_var * np.mean(
        weights_of(learner, x, grid).sum(axis=0) ** 2
    )


@exact.mistake
def averaged_over_the_examples(learner, x, grid, noise_var):
    """Your variance is n times too small. Is a prediction the mean of its n terms, or their sum?"""
    return exact_parts(learner, x, grid, noise_var / len(x))


@exact.mistake
def noise_variance_squared(learner, x, grid, noise_var):
    """Doubling `noise_var` makes your variance four times as large. Is it sigma, or its square?"""
    return exact_parts(learner, x, grid, noise_var**2)


@exact.mistake
def fresh_noise_included(learner, x, grid, noise_var):
    """Your variance is too large by exactly `noise_var`. Is the noise in a fresh label part of the fit?"""
    bias2, variance = exact_parts(learner, x, grid, noise_var)
    return bias2, variance + noise_var


@exact.also_right
def by_nudging_each_label(learner, x, grid, noise_var):
    average, variance = learner(x, target(x))(grid), 0
    for i in range(len(x)):
        y = target(x)
        y[i] += math.sqrt(noise_var)
        variance += np.mean((learner(x, y)(grid) - average) ** 2)
    return np.array([np.mean((average - target(grid)) ** 2), variance])


# my_examples


def size_by_ltcore(my):
    # The variance at the inputs falls as 1 / n, so one small design fixes it for all.
    x = np.linspace(0, 1, 30)
    variance = exact_by_ltcore(ltcore.PolynomialRegression(my.degree), x, x, my.noise_var)[1]
    return math.ceil(30 * variance / my.allowed)


@hw.personal(pool=60)
def variance_budget(rng):
    while True:
        degree, noise_var, allowed = between(rng, 4, 12), between(rng, 15, 60), between(rng, 11, 49)
        # A whole-number quotient would leave the answer to rounding.
        if 100 * noise_var * (degree + 1) % allowed:
            return {"degree": degree, "noise_var": noise_var / 100, "allowed": allowed / 10_000}


examples = hw.value("my_examples", points=1, reference=size_by_ltcore)


@examples.mistake
def intercept_not_counted(my):
    """Try your law at degree 0, where the fit is the mean label. Does that fit have no variance?"""
    return math.ceil(my.noise_var * my.degree / my.allowed)


@examples.mistake
def rounded_down(my):
    """You have the law. Put your n back into it: is the variance small enough yet?"""
    return int(my.noise_var * (my.degree + 1) / my.allowed)


@examples.mistake
def noise_variance_taken_as_sigma(my):
    """Is `my.noise_var` sigma, or already its square?"""
    return math.ceil(my.noise_var**2 * (my.degree + 1) / my.allowed)


@examples.also_right
def in_exact_fractions(my):
    return -(-Fraction(str(my.noise_var)) * (my.degree + 1) // Fraction(str(my.allowed)))


# fit_ridge

ridge = hw.function(
    "fit_ridge",
    points=3,
    judged_by=PREDICTIONS,
    reference=lambda x, y, degree, penalty: ltcore.PolynomialRegression(degree, penalty)(x, y),
)


@ridge.probe
def ridge_at_new_points(fit_ridge, x, y, degree, penalty, points):
    """Fits to x and y, then calls that predictor on points. Another fit in between must not change it."""
    predictor = fit_ridge(x, y, degree, penalty)
    fit_ridge(x.copy(), y + 1, degree, penalty)
    return predictor(points)


ridge.public(**wiggly_sample(5), degree=1, penalty=2.0, points=np.array([0.0, 0.5, 1.0]))
ridge.public(**wiggly_sample(10), degree=15, penalty=0.01, points=np.array([0.05, 0.5, 0.95]))


def ridge_case(rng, n, degree, low, high):
    penalty = float(f"{10 ** rng.uniform(low, high):.2g}")
    return sample(rng, n) | {"degree": degree, "penalty": penalty, "points": spread_inputs(rng, 6)}


@ridge.hidden
def strong_penalties(rng):
    for n, degree in [(6, 0), (10, 1), (20, 3), (25, 8)]:
        yield ridge_case(rng, n, degree, 0.3, 1.3)


@ridge.hidden
def high_degrees_and_few_examples(rng):
    for n, degree, low, high in [(30, 15, -6, -5), (20, 12, -4, -2), (6, 15, -3, -2), (4, 9, -1, -0.5)]:
        yield ridge_case(rng, n, degree, low, high)


@ridge.mistake
def intercept_penalised(x, y, degree, penalty):
    """Add 100 to every label. The fit should rise by exactly 100: what holds yours back?"""
    powers = np.vander(x, degree + 1)
    weights = np.linalg.solve(powers.T @ powers + penalty * np.eye(degree + 1), powers.T @ y)
    return partial(np.polyval, weights)


@ridge.mistake
def loss_taken_as_a_mean(x, y, degree, penalty):
    """Your penalty acts n times too strongly. Is the loss in this homework a mean or a sum?"""
    return fit_ridge(x, y, degree, penalty * len(x))


@ridge.mistake
def penalty_squared(x, y, degree, penalty):
    """Your fit belongs to the penalty's square. If you added rows to X, what does the loss do to them?"""
    return fit_ridge(x, y, degree, penalty**2)


@ridge.mistake
def wrong_weight_left_free(x, y, degree, penalty):
    """One weight goes free, but it is not w_0. In which order are the columns of your matrix?"""
    powers = np.vander(x, degree + 1)
    weights = np.linalg.solve(powers.T @ powers + np.diag([0] + [penalty] * degree), powers.T @ y)
    return partial(np.polyval, weights)


@ridge.mistake
def only_the_labels_centred(x, y, degree, penalty):
    """Taking the mean out of y does not make w_0 free, because the powers of x have means too. Which entry of
    your penalty matrix belongs to w_0?"""
    powers = np.vander(x, degree + 1)
    weights = np.linalg.solve(powers.T @ powers + penalty * np.eye(degree + 1), powers.T @ (y - y.mean()))
    return lambda points: y.mean() + np.polyval(weights, points)


@ridge.also_right
def with_invented_examples(x, y, degree, penalty):
    rows = np.vstack([np.vander(x, degree + 1, increasing=True), math.sqrt(penalty) * np.eye(degree + 1)[1:]])
    return np.polynomial.Polynomial(np.linalg.lstsq(rows, np.append(y, np.zeros(degree)))[0])


@ridge.also_right
def centred_and_inverted(x, y, degree, penalty):
    exponents = np.arange(1, degree + 1)
    centre = np.mean(x[:, None] ** exponents, axis=0)
    powers = x[:, None] ** exponents - centre
    weights = np.linalg.inv(powers.T @ powers + penalty * np.eye(degree)) @ powers.T @ (y - y.mean())
    return lambda points: y.mean() + (points[:, None] ** exponents - centre) @ weights


# best_penalty


def excess_risks(x, degree, penalties, grid, noise_var):
    learners = [ltcore.PolynomialRegression(degree, penalty) for penalty in penalties]
    return np.array([sum(exact_by_ltcore(learner, x, grid, noise_var)) for learner in learners])


def best_by_ltcore(x, degree, penalties, grid, noise_var):
    return penalties[excess_risks(x, degree, penalties, grid, noise_var).argmin()]


best = hw.function("best_penalty", points=2, reference=best_by_ltcore)
for level in (0.01, 0.5):
    best.public(
        x=np.linspace(0, 1, 6),
        degree=5,
        penalties=[10.0, 0.00001, 0.3, 0.01],
        grid=np.linspace(0.05, 0.95, 10),
        noise_var=level,
    )


best.public(
    x=np.linspace(0, 0.5, 6),
    degree=5,
    penalties=[10.0, 0.00001, 0.3, 0.01],
    grid=np.linspace(0.6, 1, 5),
    noise_var=0.01,
)


def clear_choice(rng, noise_var, decoy):
    """Draw until one penalty wins by 2%, lies between the others, and loses once `decoy` changes the case."""
    while True:
        exponents = rng.uniform(-4, -1) + rng.permutation(4) * rng.uniform(0.4, 0.9)
        case = {
            "x": spread_inputs(rng, 6),
            "degree": between(rng, 4, 9),
            "penalties": [float(f"{10**exponent:.2g}") for exponent in exponents],
            "grid": np.round(0.5 * spread_inputs(rng, 6) + rng.uniform(0, 0.5), 4),
            "noise_var": noise_var,
        }
        totals = excess_risks(**case)
        is_inner = exponents.min() < exponents[totals.argmin()] < exponents.max()
        is_clear = np.sort(totals)[1] > 1.02 * totals.min()
        if is_inner and is_clear and excess_risks(**case | decoy(case)).argmin() != totals.argmin():
            return case


@best.hidden
def other_inputs_and_noise(rng):
    yield clear_choice(rng, decimal(rng, 0.005, 0.01), lambda case: {"noise_var": 0.1})
    yield clear_choice(rng, decimal(rng, 0.05, 0.1), lambda case: {"noise_var": case["noise_var"] ** 2})
    yield clear_choice(rng, decimal(rng, 0.02, 0.04), lambda case: {"degree": 1})
    yield clear_choice(rng, decimal(rng, 0.02, 0.1), lambda case: {"grid": GRID})
    yield clear_choice(rng, decimal(rng, 0.02, 0.1), lambda case: {"grid": case["x"]})


def ridge_parts(x, degree, penalties, grid, noise_var):
    learners = [partial(fit_ridge, degree=degree, penalty=penalty) for penalty in penalties]
    return np.array([exact_parts(learner, x, grid, noise_var) for learner in learners])


@best.mistake
def least_penalty_always(x, degree, penalties, grid, noise_var):
    """You always choose the weakest penalty, as bias or empirical risk would. What does that ignore?"""
    return min(penalties)


@best.mistake
def least_variance(x, degree, penalties, grid, noise_var):
    """You always choose the strongest penalty. It gives the steadiest fit, but steady around what?"""
    return max(penalties)


@best.mistake
def position_returned(x, degree, penalties, grid, noise_var):
    """That is the position of the best penalty in the list. Which penalty sits there?"""
    return ridge_parts(x, degree, penalties, grid, noise_var).sum(axis=1).argmin()


@best.mistake
def judged_at_the_training_inputs(x, degree, penalties, grid, noise_var):
    """Your choice is the same whichever grid is passed. Over which points is the true risk averaged?"""
    return penalties[ridge_parts(x, degree, penalties, x, noise_var).sum(axis=1).argmin()]


@best.also_right
def with_the_noise_added(x, degree, penalties, grid, noise_var):
    true_risks = ridge_parts(x, degree, penalties, grid, noise_var).sum(axis=1) + noise_var
    return np.array(penalties)[np.argsort(true_risks)[0]]


hw.written(
    "the_ridge_tradeoff",
    points=3,
    rubric=[
        "1 point: smaller weights follow the noise less (variance) and the target less (bias).",
        "1 point: in the limit only w_0 is left, so the fit is the mean label.",
        "1 point: variance grows with the noise and bias does not, so the balance moves to a larger penalty.",
    ],
)
hw.written(
    "a_rule_of_thumb",
    points=3,
    rubric=[
        "1 point: something right, with evidence, such as the bias of degree 1 in every run.",
        "1 point: something missed, such as ridge changing the bias while the class stays the same.",
        "1 point: empirical risk always favours the most flexible fit, so choose on held-out examples.",
    ],
)
