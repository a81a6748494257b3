import itertools
import math
from collections import Counter
from functools import partial
from statistics import NormalDist

import numpy as np
from scipy import optimize, stats

import ltcore
from autograder.course import Assignment, Draws, Plot, Values, mean_of_trials

from .answers import (
    corrected_bias2,
    decompose,
    exact_parts,
    fit_line,
    mean_and_variance,
    mean_test_error,
    prediction_table,
)

hw = Assignment()


def between(rng, low, high):
    return int(rng.integers(low, high + 1))


def decimals(rng, low, high, size=None):
    return np.round(rng.uniform(low, high, size), 3)


def uneven_chances(rng, size):
    weights = rng.permutation(size) + rng.uniform(0.5, 1, size)
    return weights / weights.sum()


# mean_and_variance

moments = hw.function("mean_and_variance", points=1, reference=ltcore.mean_and_variance)
moments.public(values=np.array([0.0, 1.0, 4.0]), probabilities=np.array([0.5, 0.25, 0.25]))
moments.public(values=np.array([-2.0, 3.0]), probabilities=np.array([0.1, 0.9]))


@moments.hidden
def other_distributions(rng):
    for size in (1, 2, 3, 5, 8):
        yield {"values": decimals(rng, -5, 9, size), "probabilities": uneven_chances(rng, size)}


@moments.mistake
def probabilities_ignored(values, probabilities):
    """You treat all values as equally likely. Where should the probabilities come in?"""
    return np.mean(values), np.var(values)


@moments.mistake
def standard_deviation(values, probabilities):
    """Your second number is in the units of X. What units does a variance have?"""
    mean, variance = mean_and_variance(values, probabilities)
    return mean, math.sqrt(variance)


@moments.mistake
def squares_not_weighted(values, probabilities):
    """Your mean is right. A variance is a mean too: does a rare value count as much as a common one?"""
    mean = probabilities @ values
    return mean, np.mean((values - mean) ** 2)


@moments.mistake
def spread_around_the_plain_average(values, probabilities):
    """Your mean is right. Is it the same mean that you measure the distances from?"""
    return probabilities @ values, probabilities @ (values - np.mean(values)) ** 2


@moments.also_right
def from_the_second_moment(values, probabilities):
    first, second = (
        sum(p * v**power for v, p in zip(values, probabilities, strict=True)) for power in (1, 2)
    )
    return [first, second - first**2]


# my_alpha


@hw.personal(pool=60)
def draws_to_average(rng):
    n, mean = between(rng, 4, 12), between(rng, 12, 40) / 10
    # The average's variance stays under mean^2, where the right alpha and the mistakes are well apart.
    return {"n": n, "mean": mean, "variance": round(n * mean**2 * rng.uniform(0.15, 0.7), 1)}


def best_alpha_by_search(my):
    def error(alpha):
        return stats.norm(alpha * my.mean - my.mean, alpha * math.sqrt(my.variance / my.n)).moment(2)

    # The error is a parabola in alpha, so three values fix its lowest point.
    square, linear, _ = np.polyfit([1, 2, 3], [error(alpha) for alpha in (1, 2, 3)], 2)
    return -linear / (2 * square)


alpha = hw.value("my_alpha", points=2, judged_by=Values(rel=1e-3), reference=best_alpha_by_search)


@alpha.mistake
def right_on_average(my):
    """That makes the estimate right on average. What does a slightly smaller alpha do to its spread?"""
    return 1.0


@alpha.mistake
def variance_of_one_draw(my):
    """That would be best for a single draw. What is the variance of an average of n?"""
    return my.mean**2 / (my.mean**2 + my.variance)


@alpha.mistake
def variance_scaled_like_a_mean(my):
    """Multiplying X by alpha multiplies its mean by alpha. What does it do to the variance?"""
    return 1 - my.variance / (2 * my.n * my.mean**2)


@alpha.mistake
def average_taken_as_too_steady(my):
    """Dividing a sum by n divides its variance by n squared. What was the variance of the sum?"""
    return my.mean**2 / (my.mean**2 + my.variance / my.n**2)


@alpha.also_right
def minimised_numerically(my):
    found = optimize.minimize_scalar(lambda a: (1 - a) ** 2 * my.mean**2 + a**2 * my.variance / my.n)
    return round(found.x, 4)


# fit_line

# The tolerance leaves room for an iterative minimiser.
line = hw.function(
    "fit_line", points=2, judged_by=Values(rel=1e-4, abs=1e-4), reference=ltcore.PolynomialRegression(1)
)


@line.probe
def at_new_points(fit_line, x, y, points):
    """Fits to x and y, then calls that predictor on points. Another fit in between must not change it."""
    predictor = fit_line(x, y)
    fit_line(x.copy(), y + 1)
    return predictor(points)


line.public(x=np.array([1.0, 3.0]), y=np.array([5.0, 9.0]), points=np.array([0.0, 2.0, 4.0]))
line.public(x=np.array([2.0, 0.0, 1.0, 4.0]), y=np.array([1.0, 3.0, 4.0, 0.0]), points=np.array([-1.0, 5.0]))


@line.hidden
def two_examples_and_more(rng):
    for n in (2, 2, 3, 6, 20):
        x = rng.permutation(n) / n + decimals(rng, 0, 0.02, n) + decimals(rng, -1, 1)
        yield {"x": x, "y": decimals(rng, -2, 2, n), "points": decimals(rng, -2, 2, 4)}
    yield {"x": np.array([0.5, -1, 0.5]), "y": decimals(rng, -2, 2, 3), "points": decimals(rng, -2, 2, 3)}


@line.mistake
def through_the_origin(x, y):
    """Your line always passes through (0, 0). What became of w_0?"""
    return lambda points: x @ y / (x @ x) * points


@line.mistake
def weights_swapped(x, y):
    """You have the right two weights in the wrong roles. In which order does your routine return them?"""
    intercept, slope = np.polyfit(x, y, 1)
    return lambda points: intercept + slope * points


@line.mistake
def divisors_mixed(x, y):
    """Your slope is too steep by n / (n - 1). Do `np.cov` and `np.var` divide by the same number?"""
    slope = np.cov(x, y)[0, 1] / np.var(x)
    return lambda points: y.mean() + slope * (points - x.mean())


@line.mistake
def first_two_examples_only(x, y):
    """You are right for two examples. What should a third one do to the line?"""
    return fit_line(x[:2], y[:2])


@line.mistake
def weights_shared_between_fits(x, y):
    """Your predictor changes when another line is fitted. Are its weights kept outside the function?"""
    global latest_weights
    latest_weights = np.polyfit(x, y, 1)
    return lambda points: np.polyval(latest_weights, points)


@line.also_right
def from_polyfit(x, y):
    return np.poly1d(np.polyfit(x, y, 1))


@line.also_right
def by_a_minimiser(x, y):
    w = optimize.minimize(lambda w: np.sum((w[0] + w[1] * x - y) ** 2), [0, 0], tol=1e-9).x
    return lambda points: [w[0] + w[1] * point for point in points]


# prediction_table


def normal_sample(n, rng, level):
    """Draws n examples with x from N(0, 1) and, independently, y from N(level, 1)."""
    return rng.standard_normal(n), rng.normal(level, 1, n)


def tilted_mean(x, y, tilt):
    """Returns a line of height mean(y) at 0, whose slope is tilt + mean(x)."""
    height, slope = sum(y.tolist()) / len(y), tilt + sum(x.tolist()) / len(x)
    return lambda points: height + slope * points


def law_of_a_row(learner, sampler, n, K, points):
    """A weighted sum of a row is linear in mean(x) and mean(y), which are independent and normal."""
    weights = np.arange(1, len(points) + 1)
    of_height, of_slope = weights.sum(), weights @ points
    centre = of_height * sampler.keywords["level"] + of_slope * learner.keywords["tilt"]
    return NormalDist(centre, math.hypot(of_height, of_slope) / math.sqrt(n)).cdf


def table_case(n, level, tilt, points):
    sampler, learner = partial(normal_sample, level=float(level)), partial(tilted_mean, tilt=float(tilt))
    return {"learner": learner, "sampler": sampler, "n": n, "K": 200, "points": points}


rows = hw.function("prediction_table", points=2, judged_by=Draws(), reference=law_of_a_row)


@rows.probe
def one_number_for_each_row(prediction_table, learner, sampler, n, K, points, rng):
    """Makes the table, and sums each row with weights 1, 2, 3, ... Those sums are the draws below."""
    table = np.asarray(prediction_table(learner, sampler, n, K, points, rng), dtype=float)
    if table.shape != (K, len(points)):
        raise ValueError(f"the table should have shape {(K, len(points))}, not {table.shape}")
    return table @ np.arange(1, len(points) + 1)


rows.public(**table_case(3, 2, 1, np.linspace(0, 1, 12)))


@rows.hidden
def other_samplers_and_sizes(rng):
    # The first case has enough rows to tell samples of one example from samples of two.
    for n, size, K in [(1, 12, 700), (2, 3, 200), (between(rng, 25, 40), 1, 200)]:
        level, tilt = decimals(rng, 1, 2) * size, decimals(rng, 2, 4)
        yield table_case(n, level, tilt, decimals(rng, 0.5, 2, size)) | {"K": K}


@rows.mistake
def one_sample_reused(learner, sampler, n, K, points, rng):
    """All your rows are the same. Is a new sample drawn for each, from a generator that keeps running?"""
    return np.tile(learner(*sampler(n, rng))(points), (K, 1))


@rows.mistake
def new_fit_for_each_entry(learner, sampler, n, K, points, rng):
    """The entries of one row come from different fits. How many samples should the whole table take?"""
    return np.hstack([prediction_table(learner, sampler, n, K, np.array([point]), rng) for point in points])


@rows.also_right
def filled_from_one_long_sample(learner, sampler, n, K, points, rng):
    x, y = sampler(n * K, rng)
    predictors = [learner(x[k::K], y[k::K]) for k in range(K)]
    return [list(predictor(points)) for predictor in predictors]


# plot_fits

picture = hw.function("plot_fits", points=2, judged_by=Plot())
picture.public(
    table=np.array([[0.0, 1.0, 2.0, 3.0], [1.0, 0.5, 0.0, -0.5], [4.0, 4.5, 5.0, 5.5]]),
    points=np.array([-1.0, 0.0, 1.0, 2.0]),
    truth=np.array([0.5, 3.0, 3.5, 1.0]),
)


@picture.hidden
def other_tables(rng):
    for K, size in [(4, 4), (3, 6)]:
        table = decimals(rng, -1, 1, (K, size))
        table[-1] += 5  # One far fit keeps the mean well away from the median.
        points = np.cumsum(decimals(rng, 0.2, 0.6, size)) - 2
        yield {"table": table, "points": points, "truth": decimals(rng, 2.5, 3.5, size)}


def draw_bundle(ax, points, table, centre, truth):
    for row in table:
        ax.plot(points, row, linewidth=0.5)
    ax.plot(points, truth, "k--", label="truth")
    ax.plot(points, centre, "o-", label="mean")
    ax.set_xlabel("input")
    ax.set_ylabel("prediction")
    ax.legend()


@picture.mistake
def median_fit(table, points, truth, ax):
    """Your central curve ignores how far the wild fits stray. How is the average predictor defined?"""
    draw_bundle(ax, points, table, np.median(table, axis=0), truth)


@picture.mistake
def plotted_against_position(table, points, truth, ax):
    """Your x axis counts 0, 1, 2, ... What does `ax.plot` use for x when it is given only one list?"""
    draw_bundle(ax, range(len(points)), table, table.mean(axis=0), truth)


@picture.also_right
def row_by_row_with_a_band(table, points, truth, ax):
    draw_bundle(ax, points, table[::-1], sum(table) / len(table), truth)
    ax.fill_between(points, table.min(axis=0), table.max(axis=0), alpha=0.1)


hw.written(
    "two_proofs",
    points=3,
    rubric=[
        "1 point: adding and subtracting hbar gives two squares and a cross term whose mean is zero.",
        "1 point: expanding directly and replacing E[h^2] by Var(h) + hbar^2 completes the square.",
        "1 point: hbar and f are said not to depend on S, and so come out of the expectation.",
    ],
)


# decompose


def decomposed_by_ltcore(table, truth):
    # Repeating every fit changes neither part, and ltcore asks for two.
    parts = ltcore.decompose(np.vstack([table, table]), truth)
    return parts.bias2, parts.variance


def fits_case(rng, K, size):
    truth = decimals(rng, -2, 2, size)
    return {"table": truth + decimals(rng, -1, 1, size) + decimals(rng, -1.5, 1.5, (K, size)), "truth": truth}


THREE_FITS = {"table": np.array([[1.0, 0.0], [3.0, 2.0], [8.0, 1.0]]), "truth": np.array([1.0, 3.0])}

parts = hw.function("decompose", points=3, reference=decomposed_by_ltcore)
parts.public(**THREE_FITS)
parts.public(table=np.array([[0.0, 2.0, 4.0], [0.0, 2.0, 4.0]]), truth=np.array([2.0, 2.0, 2.0]))


@parts.hidden
def tables_of_several_shapes(rng):
    for K, size in [(6, 4), (3, 9), (5, 5), (30, 6)]:
        yield fits_case(rng, K, size)


@parts.hidden
def very_few_fits_or_points(rng):
    for K, size in [(1, 4), (5, 1), (2, 2)]:
        yield fits_case(rng, K, size)


@parts.mistake
def bias_not_squared(table, truth):
    """Your first number is a distance, and your second a squared distance. Could they add up?"""
    return np.mean(np.abs(table.mean(axis=0) - truth)), decompose(table, truth)[1]


@parts.mistake
def squared_after_averaging(table, truth):
    """Being too high at one point cancels being too low at another. When should you square?"""
    return np.mean(table - truth) ** 2, decompose(table, truth)[1]


@parts.mistake
def whole_error_as_bias(table, truth):
    """Your first number already holds the variance. Whose distance from the truth is the bias?"""
    return np.mean((table - truth) ** 2), decompose(table, truth)[1]


@parts.mistake
def wrong_axis(table, truth):
    """You measure how much one fit changes from point to point. What should vary, and what stay fixed?"""
    return decompose(table, truth)[0], table.var(axis=1).mean()


@parts.mistake
def variance_of_the_whole_table(table, truth):
    """Identical fits should have no variance, even if they are not flat. Which mean do you subtract?"""
    return decompose(table, truth)[0], table.var()


@parts.mistake
def divided_by_one_fewer(table, truth):
    """Your variance is a little too large, so the parts do not add up. What do you divide by?"""
    return decompose(table, truth)[0], table.var(axis=0, ddof=1).mean()


@parts.also_right
def variance_as_the_remainder(table, truth):
    bias2 = sum((sum(column) / len(column) - f) ** 2 for column, f in zip(table.T, truth, strict=True))
    return np.array([bias2, np.sum((table - truth) ** 2) / len(table) - bias2]) / len(truth)


# mean_test_error


def step_sample(n, rng, flip):
    """Draws x uniformly from [0, 1]. y is 3 above 0.5 and 0 below, or with chance `flip` the other."""
    x = rng.random(n)
    return x, 3.0 * ((x > 0.5) != (rng.random(n) < flip))


def copy_from_the_same_side(x, y):
    """Predicts the last y seen on the same side of 0.5, or the last y of all if there is none."""
    seen = {value > 0.5: label for value, label in zip(x.tolist(), y.tolist(), strict=True)}
    left, right = seen.get(False, y[-1]), seen.get(True, y[-1])
    return lambda points: np.where(np.greater(points, 0.5), right, left)


def always_zero(x, y):
    """Ignores its sample, and predicts 0 everywhere."""
    return lambda points: np.zeros(np.shape(points))


def exact_test_error(learner, sampler, n, trials):
    """Sum over the four kinds of example, for every sample and every test example."""
    flip = sampler.keywords["flip"]
    x, y = np.array([0.25, 0.25, 0.75, 0.75]), np.array([0.0, 3.0, 3.0, 0.0])
    chances = np.array([1 - flip, flip, 1 - flip, flip]) / 2
    samples = map(list, itertools.product(range(4), repeat=n))
    return sum(chances[s].prod() * chances @ (learner(x[s], y[s])(x) - y) ** 2 for s in samples)


def step_case(n, flip):
    sampler = partial(step_sample, flip=round(flip, 3))
    return {"learner": copy_from_the_same_side, "sampler": sampler, "n": n, "trials": 500}


# Labels and predictions are 0 or 3, so each trial lies in [0, 9] however many test examples it averages.
# The trials are also independent, so the Chernoff bound applies.
tested = hw.function(
    "mean_test_error", points=2, judged_by=mean_of_trials(high=9), reference=exact_test_error
)
tested.public(**step_case(2, 0.05))
tested.public(**step_case(1, 0.0) | {"learner": always_zero, "trials": 100})


@tested.hidden
def with_and_without_noise(rng):
    # Here one fit has a risk of 0 or 4.5, so it is never mistaken for the mean, 2.25.
    yield step_case(2, 0.0)
    yield step_case(1, rng.uniform(0.05, 0.2))
    yield step_case(4, rng.uniform(0.25, 0.35))
    yield step_case(5, 0.0) | {"trials": 150}
    # Here one test example gives an error of 0 or 9, so it is never mistaken for the mean, 4.5.
    yield step_case(3, 0.1) | {"learner": always_zero, "trials": 100}


@tested.mistake
def tested_on_the_training_sample(learner, sampler, n, trials, rng):
    """Your error is too good to be true. Has the learner already seen the examples that you test on?"""
    samples = [sampler(n, rng) for _ in range(trials)]
    return np.mean([(learner(x, y)(x) - y) ** 2 for x, y in samples])


@tested.mistake
def error_not_squared(learner, sampler, n, trials, rng):
    """Your result is in the units of y. Which loss does the true risk use in this homework?"""
    return mean_test_error(learner, sampler, n, trials, rng) / 3


@tested.mistake
def fitted_only_once(learner, sampler, n, trials, rng):
    """This is the true risk of one particular fit. What else should change from trial to trial?"""
    predictor = learner(*sampler(n, rng))
    x, y = sampler(trials, rng)
    return np.mean((predictor(x) - y) ** 2)


@tested.mistake
def one_test_example_reused(learner, sampler, n, trials, rng):
    """This is the mean error on one particular example. Does each trial get a test example of its own?"""
    x, y = sampler(1, rng)
    return np.mean([(learner(*sampler(n, rng))(x) - y) ** 2 for _ in range(trials)])


@tested.also_right
def twenty_held_out_each_time(learner, sampler, n, trials, rng):
    total = 0
    for _ in range(trials):
        x, y = sampler(n + 20, rng)
        misses = learner(x[:n], y[:n])(x[n:]) - y[n:]
        total += misses @ misses / 20
    return total / trials


# always_true

truths = hw.choice("always_true", points=1, options="abcde", several=True)


@truths.mistake
def more_fits_taken_as_more_data():
    """More fits measure the spread more accurately. Do they make any one fit steadier?"""
    return ["a", "b", "e"]


@truths.mistake
def bias_taken_as_a_property_of_the_class():
    """Picture a learner that ignores its sample and always returns the same line. What is its bias?"""
    return ["b", "c", "e"]


@truths.mistake
def noise_taken_as_the_only_chance():
    """Look at your picture of the fits again. Was there any noise in those labels?"""
    return ["b", "d", "e"]


@truths.mistake
def average_predictor_doubted():
    """One more is true. Which of the three parts does the average predictor itself pay?"""
    return ["e"]


@truths.also_right
def as_one_string():
    return "E, B"


# corrected_bias2

corrected = hw.function(
    "corrected_bias2", points=2, reference=lambda table, truth: ltcore.decompose(table, truth).bias2_unbiased
)
corrected.public(**THREE_FITS)
corrected.public(table=np.array([[1.0, 0.5], [-2.0, 2.0], [0.5, -1.0], [1.0, 0.0]]), truth=np.array([0, 0.5]))


@corrected.hidden
def biased_learners(rng):
    for K, size in [(2, 3), (4, 4), (7, 2), (20, 5)]:
        case = fits_case(rng, K, size)
        yield case | {"truth": case["truth"] + 5}


@corrected.hidden
def learners_with_little_bias(rng):
    for K, size in [(2, 1), (3, 6), (9, 4)]:
        table = fits_case(rng, K, size)["table"]
        yield {"table": table, "truth": table.mean(axis=0) + 0.1 * table.std(axis=0)}


@corrected.mistake
def measured_variance_trusted(table, truth):
    """That would be right with the true variance. Is the measured variance right on average?"""
    bias2, variance = decompose(table, truth)
    return bias2 - variance / len(table)


@corrected.mistake
def whole_variance_subtracted(table, truth):
    """You take off the wobble of a single fit. How much does the mean of K fits wobble?"""
    bias2, variance = decompose(table, truth)
    return bias2 - variance


@corrected.mistake
def cut_off_at_zero(table, truth):
    """If the true value is 0, can an estimate that is never negative be right on average?"""
    return max(corrected_bias2(table, truth), 0)


@corrected.also_right
def from_pairs_of_different_fits(table, truth):
    return np.mean([first * second for first, second in itertools.combinations(table - truth, 2)])


# exact_parts


def shrunken_mean(x, y, extra):
    """Predicts everywhere the mean of y and of `extra` imaginary zeros."""
    level = sum(y) / (len(y) + extra)
    return lambda points: np.zeros(np.shape(points)) + level


def nearby_mean(x, y):
    """Predicts a weighted mean of y, in which nearer examples weigh more."""

    def predict(points):
        weights = 1 / (0.3 + np.subtract.outer(points, x) ** 2)
        return weights @ y / weights.sum(axis=-1)

    return predict


def parts_by_ltcore(learner, inputs, probabilities, truth, jitter, n):
    """The learners are linear in y, so the noise matters only through its variance."""
    order = np.argsort(inputs)
    problem = ltcore.RegressionProblem(lambda x: np.interp(x, inputs[order], truth[order]), jitter**2)
    designs = np.array(list(itertools.product(range(len(inputs)), repeat=n)))
    chances = probabilities[designs].prod(axis=1)
    found = ltcore.exact_bias_variance(
        learner, problem, inputs[designs], design_weights=chances, at=inputs, weights=probabilities
    )
    return found.bias2, found.variance


def world(rng, learner, size, n, jitter, *, is_even=False):
    return {
        "learner": learner,
        "inputs": rng.permutation(size) + decimals(rng, 0, 0.5, size),
        "probabilities": np.full(size, 1 / size) if is_even else uneven_chances(rng, size),
        "truth": rng.permutation(size) + decimals(rng, -1.3, -0.7, size),
        "jitter": float(jitter),
        "n": n,
    }


exact = hw.function("exact_parts", points=4, reference=parts_by_ltcore)
TWO_INPUTS = {"inputs": np.array([0.0, 1.0]), "truth": np.array([1.0, 5.0])}
exact.public(
    learner=partial(shrunken_mean, extra=0), **TWO_INPUTS, probabilities=np.array([0.5, 0.5]), jitter=0.0, n=2
)
exact.public(learner=nearby_mean, **TWO_INPUTS, probabilities=np.array([0.25, 0.75]), jitter=0.5, n=2)
exact.public(
    learner=partial(shrunken_mean, extra=1), **TWO_INPUTS, probabilities=np.array([0.5, 0.5]), jitter=1.0, n=2
)


@exact.hidden
def equally_likely_inputs(rng):
    yield world(rng, nearby_mean, 3, 2, 0, is_even=True)
    yield world(rng, partial(shrunken_mean, extra=1), 2, 3, decimals(rng, 0.3, 0.9), is_even=True)


@exact.hidden
def unequal_chances_without_noise(rng):
    yield world(rng, nearby_mean, 4, 2, 0)
    yield world(rng, partial(shrunken_mean, extra=2), 2, 3, 0)


@exact.hidden
def unequal_chances_with_noise(rng):
    yield world(rng, nearby_mean, 3, 2, decimals(rng, 0.3, 0.9))
    yield world(rng, nearby_mean, 4, 1, decimals(rng, 1.2, 2))
    yield world(rng, partial(shrunken_mean, extra=1), 1, 3, decimals(rng, 0.3, 0.9))


def kinds_of_example(inputs, probabilities, truth, jitter):
    triples = zip(inputs, truth, probabilities, strict=True)
    return [(x, f + sign * jitter, p / 2) for x, f, p in triples for sign in (-1, 1)]


def chance_of(sample):
    return math.prod(chance for _, _, chance in sample)


def parts_over(samples, weights, learner, inputs, probabilities, truth):
    table = np.array([learner(*np.transpose(sample)[:2])(inputs) for sample in samples])
    average, second_moment = (np.average(table**power, axis=0, weights=weights) for power in (1, 2))
    return probabilities @ (average - truth) ** 2, probabilities @ (second_moment - average**2)


@exact.mistake
def jitter_ignored(learner, inputs, probabilities, truth, jitter, n):
    """You are right when there is no noise. How many different examples can one input give?"""
    return exact_parts(learner, inputs, probabilities, truth, 0, n)


@exact.mistake
def noise_added_to_the_variance(learner, inputs, probabilities, truth, jitter, n):
    """Noise in a test label is a third part. By what route does noise reach the variance of the fit?"""
    bias2, variance = exact_parts(learner, inputs, probabilities, truth, 0, n)
    return bias2, variance + jitter**2


@exact.mistake
def one_coin_for_the_whole_sample(learner, inputs, probabilities, truth, jitter, n):
    """All the labels of a sample move up or down together. How many coins are tossed for n examples?"""
    kinds = kinds_of_example(inputs, probabilities, truth, jitter)
    samples = [sample for side in (0, 1) for sample in itertools.product(kinds[side::2], repeat=n)]
    return parts_over(samples, list(map(chance_of, samples)), learner, inputs, probabilities, truth)


@exact.mistake
def samples_taken_as_equally_likely(learner, inputs, probabilities, truth, jitter, n):
    """You are right when all inputs are equally likely. Otherwise, what is the chance of a whole sample?"""
    samples = itertools.product(kinds_of_example(inputs, probabilities, truth, jitter), repeat=n)
    return parts_over(samples, None, learner, inputs, probabilities, truth)


@exact.mistake
def plain_average_over_inputs(learner, inputs, probabilities, truth, jitter, n):
    """Your parts are right at each input. Should a rare input count as much as a common one at the end?"""
    samples = list(itertools.product(kinds_of_example(inputs, probabilities, truth, jitter), repeat=n))
    even = np.full(len(inputs), 1 / len(inputs))
    return parts_over(samples, list(map(chance_of, samples)), learner, inputs, even, truth)


@exact.also_right
def unordered_samples_counted(learner, inputs, probabilities, truth, jitter, n):
    kinds = Counter()
    for x, y, chance in kinds_of_example(inputs, probabilities, truth, jitter):
        kinds[x, y] += chance
    samples = list(itertools.combinations_with_replacement([(*kind, p) for kind, p in kinds.items()], n))
    weights = [chance_of(sample) * len(set(itertools.permutations(sample))) for sample in samples]
    return parts_over(samples, weights, learner, inputs, probabilities, truth)


hw.written(
    "which_model",
    points=3,
    rubric=[
        "1 point: flat at n = 2 and straight at n = 20, with the measured totals as evidence.",
        "1 point: the straight line's variance falls with n, while its advantage in bias stays.",
        "1 point: bias belongs to the average fit, so depends on the learner and n; 0.196 is a floor.",
    ],
)
