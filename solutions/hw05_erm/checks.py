import itertools
import math
from functools import cache, partial

import numpy as np
from scipy import stats

import ltcore
from autograder.course import Assignment, Plot, Satisfies, Values, mean_of_trials

from .answers import erm_grid, erm_intervals, erm_threshold, grid_risks, split_excess

hw = Assignment()


def between(rng, low, high):
    return int(rng.integers(low, high + 1))


def first(draw, is_wanted):
    """Draw until a case is wanted, so that every seed gives cases that catch the same mistakes."""
    while not is_wanted(case := draw()):
        pass
    return case


def noisy_labels(rng, is_positive, flip=0.2):
    return np.where(is_positive != (rng.random(len(is_positive)) < flip), 1, -1)


def off_every_grid(x):
    """End each input in ...3 at the fifth place, as no i/M does for the sizes used here."""
    return np.round(np.floor(x * 1e4) / 1e4 + 3e-5, 5)


def grid_case(rng):
    x = off_every_grid(rng.random(between(rng, 15, 40)))
    return {"x": x, "y": noisy_labels(rng, x > rng.uniform(0.15, 0.85)), "M": between(rng, 3, 25)}


def on_the_grid_case(rng):
    # Every way of computing i/M is exact when M is a power of two, so rounding decides no label.
    M = int(rng.choice([4, 8, 16]))
    x = rng.integers(0, M + 1, size=24) / M
    return {"x": x, "y": noisy_labels(rng, x > rng.uniform(0.15, 0.85)), "M": M}


def grid_mistakes(x, y, M):
    return ltcore.ThresholdGrid(M).training_errors(x, y)


# grid_risks

risks = hw.function("grid_risks", points=2, reference=lambda x, y, M: grid_mistakes(x, y, M) / len(x))
risks.public(x=np.array([0.9, 0.1, 0.55, 0.3, 0.7, 0.45]), y=np.array([1, -1, -1, -1, 1, 1]), M=5)
risks.public(x=np.array([0.25, 0.5, 0.6, 0.75, 1.0]), y=np.array([-1, -1, 1, 1, 1]), M=4)


@risks.hidden
def inputs_between_thresholds(rng):
    for _ in range(5):
        yield grid_case(rng)
    yield grid_case(rng) | {"M": 1}
    yield {"x": off_every_grid(rng.random(1)), "y": np.array([-1]), "M": 7}


@risks.hidden(draws=5)
def inputs_exactly_on_thresholds(rng):
    return on_the_grid_case(rng)


@risks.mistake
def grid_starts_at_zero(x, y, M):
    """Your values are one place late. What are the first and last thresholds of the grid?"""
    return [np.mean(np.where(x > i / M, 1, -1) != y) for i in range(M)]


@risks.mistake
def grid_spans_both_ends(x, y, M):
    """Print your thresholds for M = 4. Are they a quarter apart?"""
    return [np.mean(np.where(x > t, 1, -1) != y) for t in np.linspace(0, 1, M)]


@risks.mistake
def positive_at_the_threshold(x, y, M):
    """You are right unless an input equals a threshold. Which label does such an input get?"""
    return [np.mean(np.where(x >= i / M, 1, -1) != y) for i in range(1, M + 1)]


@risks.mistake
def no_label_at_the_threshold(x, y, M):
    """You count an input that equals a threshold as wrong, whatever its label. What is `np.sign(0)`?"""
    return [np.mean(np.sign(x - i / M) != y) for i in range(1, M + 1)]


@risks.mistake
def mistakes_counted(x, y, M):
    """These are numbers of mistakes. What turns a count into a risk?"""
    return grid_risks(x, y, M) * len(x)


@risks.mistake
def accuracy_for_risk(x, y, M):
    """Your best threshold has the highest value. Are you counting wrong labels, and is +1 on the right?"""
    return 1 - grid_risks(x, y, M)


@risks.also_right
def example_by_example(x, y, M):
    return [
        sum((1 if value > t else -1) != label for value, label in zip(x, y, strict=True)) / len(y)
        for t in np.linspace(1 / M, 1, M)
    ]


# erm_grid


def is_best_on_the_grid(result, expected, x, y, M):
    """`expected` holds the number of mistakes of each threshold."""
    threshold = np.asarray(result, dtype=float).item()
    i = round(threshold * M)
    assert 1 <= i <= M and abs(threshold - i / M) < 1e-6, f"{threshold:g} is not in the grid of size {M}."
    made, fewest = expected[i - 1], min(expected)
    assert made == fewest, f"Your threshold gets {made} wrong, but another gets {fewest} wrong."


on_grid = hw.function(
    "erm_grid",
    points=1,
    judged_by=Satisfies(is_best_on_the_grid, is_best_on_the_grid),
    reference=grid_mistakes,
)
on_grid.public(x=np.array([0.9, 0.1, 0.55, 0.3, 0.7]), y=np.array([1, -1, -1, -1, 1]), M=5)
on_grid.public(x=np.array([0.15, 0.35, 0.85, 0.95]), y=np.array([-1, -1, 1, 1]), M=10)


@on_grid.hidden
def samples_of_several_kinds(rng):
    for _ in range(6):
        yield grid_case(rng)
        yield on_the_grid_case(rng)
    x = off_every_grid(rng.permutation(20) / 20 + 0.02)
    for label in (-1, 1):
        yield {"x": x, "y": np.full(20, label), "M": between(rng, 3, 9)}


@on_grid.mistake
def position_returned(x, y, M):
    """That is a position in the array of risks. Which threshold sits at that position?"""
    return np.argmin(grid_risks(x, y, M))


@on_grid.mistake
def one_step_too_low(x, y, M):
    """You are one step to the left of a best threshold. Which threshold is at position 0?"""
    return np.argmin(grid_risks(x, y, M)) / M


@on_grid.mistake
def least_risk_returned(x, y, M):
    """That is the least empirical risk. The question asks for the classifier that achieves it."""
    return grid_risks(x, y, M).min()


@on_grid.also_right
def largest_minimiser(x, y, M):
    values = np.asarray(grid_risks(x, y, M))
    return np.linspace(1 / M, 1, M)[values == values.min()][-1]


# split_excess


def beta_risk(t, a, b, prior):
    """The true risk of t when class +1 is Beta(a, 1), with chance `prior`, and class -1 is Beta(1, b)."""
    return prior * t**a + (1 - prior) * (1 - t) ** b


@cache
def mixture(a, b, prior):
    return ltcore.Mixture(stats.beta(a, 1), stats.beta(1, b), prior)


def problem(a, b, prior):
    return {
        "risk": partial(beta_risk, a=a, b=b, prior=prior),
        "bayes_risk": mixture(a, b, prior).bayes_risk(),
    }


def split_by_ltcore(x, y, M, risk, bayes_risk):
    parts = ltcore.error_decomposition(mixture(**risk.keywords), ltcore.ThresholdGrid(M), x, y)
    return parts.approximation, parts.estimation


def unlucky_sample(rng, sizes, a, b, prior):
    """A sample on which ERM has no tie at any of the sizes, and clearly misses h* at one of them."""

    def draw():
        x = off_every_grid(rng.random(40))
        return {"x": x, "y": noisy_labels(rng, x > rng.uniform(0.2, 0.9), 0.1)}

    def is_wanted(sample):
        tables = [grid_mistakes(**sample, M=M) for M in sizes]
        true_risks = [beta_risk(np.arange(1, M + 1) / M, a, b, prior) for M in sizes]
        regrets = [true[table.argmin()] - true.min() for table, true in zip(tables, true_risks, strict=True)]
        return all(np.count_nonzero(table == table.min()) == 1 for table in tables) and max(regrets) > 0.01

    return first(draw, is_wanted) | problem(a, b, prior)


SMALL_SAMPLE = {"x": np.array([0.05, 0.21, 0.37, 0.43, 0.58, 0.7, 0.93]), "y": np.repeat([-1, 1], [3, 4])}

split = hw.function("split_excess", points=3, judged_by=Values(abs=1e-8), reference=split_by_ltcore)
split.public(**SMALL_SAMPLE, M=5, **problem(5, 2, 0.5))
split.public(**SMALL_SAMPLE, M=2, **problem(5, 2, 0.5))
split.public(**SMALL_SAMPLE, M=3, **problem(2, 3, 0.96))


@split.hidden
def other_problems(rng):
    for shape in [(3, 2, 0.4), (2, 4, 0.6), (4, 3, 0.3)] * 2:
        M = between(rng, 4, 15)
        yield unlucky_sample(rng, [M], *shape) | {"M": M}


@split.hidden
def one_label_far_commoner(rng):
    # h* is the last threshold in the first case. In the second, the threshold 0 would beat the whole grid.
    for M, shape in [(2, (2, 3, 0.05)), (between(rng, 3, 4), (2, 2, 0.95))]:
        yield unlucky_sample(rng, [M], *shape) | {"M": M}


@split.mistake
def bayes_risk_not_subtracted(x, y, M, risk, bayes_risk):
    """Your first number blames the class for mistakes that no classifier could avoid. What should it be if
    the class holds the Bayes predictor?"""
    approximation, estimation = split_excess(x, y, M, risk, bayes_risk)
    return approximation + bayes_risk, estimation


@split.mistake
def gap_for_estimation(x, y, M, risk, bayes_risk):
    """Your second number compares two risks of one classifier. Which two classifiers should it compare?"""
    gap = risk(erm_grid(x, y, M)) - min(grid_risks(x, y, M))
    return split_excess(x, y, M, risk, bayes_risk)[0], gap


@split.mistake
def best_in_class_from_the_sample(x, y, M, risk, bayes_risk):
    """Your estimation error is always 0. Does the sample have any say in which threshold is h*?"""
    return risk(erm_grid(x, y, M)) - bayes_risk, 0.0


@split.mistake
def excess_for_estimation(x, y, M, risk, bayes_risk):
    """Your two numbers add up to more than the excess risk. What is the second one measured from?"""
    return split_excess(x, y, M, risk, bayes_risk)[0], risk(erm_grid(x, y, M)) - bayes_risk


@split.mistake
def zero_in_the_grid(x, y, M, risk, bayes_risk):
    """Your h* can be a threshold that is not in the class. Which is the smallest one in the grid?"""
    least = risk(np.arange(M + 1) / M).min()
    return least - bayes_risk, risk(erm_grid(x, y, M)) - least


@split.also_right
def from_the_three_risks(x, y, M, risk, bayes_risk):
    true_risks = risk(np.linspace(0, 1, M + 1)[1:])
    return np.diff([bayes_risk, true_risks.min(), true_risks[np.argmin(grid_risks(x, y, M))]])


# plot_split

picture = hw.function("plot_split", points=2, judged_by=Plot())
picture.public(**SMALL_SAMPLE, sizes=[2, 3, 5, 7, 8], **problem(5, 2, 0.5))


@picture.hidden
def other_samples_and_sizes(rng):
    for sizes, shape in [([2, 3, 4, 7, 9], (3, 2, 0.4)), ([2, 4, 5, 6, 11], (2, 4, 0.6))]:
        yield unlucky_sample(rng, sizes, *shape) | {"sizes": sizes}


def draw_curves(ax, sizes, curves):
    for curve, label in zip(curves, ["approximation", "estimation", "excess"], strict=True):
        ax.plot(sizes, curve, "o-", label=label)
    ax.set(xlabel="M", ylabel="risk")
    ax.legend()


@picture.mistake
def true_risk_for_excess(x, y, sizes, risk, bayes_risk, ax):
    """Your third curve floats above the other two. Is it their sum?"""
    parts = np.transpose([split_excess(x, y, M, risk, bayes_risk) for M in sizes])
    draw_curves(ax, sizes, [*parts, parts.sum(axis=0) + bayes_risk])


@picture.mistake
def plotted_against_position(x, y, sizes, risk, bayes_risk, ax):
    """Your x axis counts 0, 1, 2, ... What does `ax.plot` use for x when it is given only one list?"""
    parts = np.transpose([split_excess(x, y, M, risk, bayes_risk) for M in sizes])
    draw_curves(ax, range(len(sizes)), [*parts, parts.sum(axis=0)])


@picture.also_right
def all_in_one_call(x, y, sizes, risk, bayes_risk, ax):
    rows = [split_excess(x, y, M, risk, bayes_risk) for M in sizes]
    ax.plot(sizes, [[a + e, e, a] for a, e in rows], marker="s")
    ax.axhline(0, color="grey")
    ax.set_xlabel("thresholds")
    ax.set_ylabel("risk above Bayes")
    ax.legend(["total", "estimation", "approximation"])


@picture.also_right
def ties_broken_upwards(x, y, sizes, risk, bayes_risk, ax):
    least = np.array([risk(np.arange(1, M + 1) / M).min() for M in sizes])
    learned = risk(np.array([1 - np.argmin(grid_risks(x, y, M)[::-1]) / M for M in sizes]))
    draw_curves(ax, sizes, [least - bayes_risk, learned - least, learned - bayes_risk])


# always_true

truths = hw.choice("always_true", points=1, options="abcde", several=True)


@truths.mistake
def larger_taken_as_nested():
    """Look at your approximation curve again. Is every threshold of one grid also in the next?"""
    return ["a", "b", "d"]


@truths.mistake
def data_taken_to_cure_approximation():
    """Compare the approximation curves in your two panels. Where does the sample enter that error?"""
    return ["a", "c", "d"]


@truths.mistake
def best_in_class_taken_to_win_on_the_sample():
    """One more is true. Which risk does h* minimise, and which does ERM minimise?"""
    return ["a"]


@truths.mistake
def containing_taken_as_finding():
    """A class that holds the Bayes predictor has one of the two errors at zero. What about the other?"""
    return ["a", "d", "e"]


@truths.also_right
def as_one_string():
    return "D and A"


# my_examples


def distances(boundary):
    """The approximation error of each grid from M = 1 on."""
    return np.array([np.abs(ltcore.ThresholdGrid(M).thresholds - boundary).min() for M in range(1, 61)])


def examples_needed(boundary, epsilon, delta):
    return ltcore.agnostic_sample_size(int(np.argmax(distances(boundary) <= epsilon)) + 1, epsilon, delta)


@hw.personal(pool=40)
def own_problem(rng):
    def draw():
        return {
            "boundary": round(rng.uniform(0.1, 0.9), 4),
            "epsilon": between(rng, 30, 80) / 10_000,
            "delta": float(rng.choice([0.01, 0.02, 0.05, 0.1])),
        }

    def has_no_near_tie(numbers):
        gaps = distances(numbers["boundary"]) - numbers["epsilon"]
        return gaps.min() < 0 and np.abs(gaps).min() > 1e-6

    return first(draw, has_no_near_tie)


examples = hw.value(
    "my_examples", points=2, reference=lambda my: examples_needed(my.boundary, my.epsilon, my.delta)
)


@examples.mistake
def grid_for_every_boundary(my):
    """A grid that fine would do for any boundary. Could a smaller one happen to pass close to yours?"""
    return math.ceil(2 * math.log(2 * math.ceil(1 / (2 * my.epsilon)) / my.delta) / my.epsilon**2)


@examples.mistake
def rounded_down(my):
    """You have the right grid. Does your n satisfy the inequality?"""
    M = next(M for M in itertools.count(1) if abs(round(my.boundary * M) / M - my.boundary) <= my.epsilon)
    return int(2 * math.log(2 * M / my.delta) / my.epsilon**2)


@examples.also_right
def by_the_nearest_threshold(my):
    sizes = np.arange(1, 200)
    M = sizes[np.abs(np.round(my.boundary * sizes) / sizes - my.boundary) <= my.epsilon][0]
    return np.ceil(2 / my.epsilon**2 * np.log(2 * M / my.delta))


# mean_risk


def clean_sample(n, rng, boundary):
    """Draws n inputs uniformly from [0, 1], labelled +1 above the boundary."""
    x = rng.random(n)
    return x, np.where(x > boundary, 1, -1)


def clean_risk(t, boundary):
    """The true risk of threshold t, which is its distance from the boundary."""
    return abs(t - boundary)


def majority_vote(x, y):
    """Returns threshold 0 if most labels are +1, and threshold 1 otherwise."""
    return 0.0 if sum(y.tolist()) > 0 else 1.0


def cautious(x, y):
    """Returns threshold 0 if every label is +1, and threshold 1 otherwise."""
    return 0.0 if min(y.tolist()) > 0 else 1.0


def exact_mean_risk(learner, sampler, risk, n, trials):
    """Both learners go by the number of positive labels, which is binomial."""
    chances = stats.binom.pmf(range(n + 1), n, 1 - sampler.keywords["boundary"])
    return chances @ [risk(learner(None, np.repeat([1, -1], [k, n - k]))) for k in range(n + 1)]


def experiment(learner, n, boundary):
    boundary = round(boundary, 3)
    sampler, risk = partial(clean_sample, boundary=boundary), partial(clean_risk, boundary=boundary)
    return {"learner": learner, "sampler": sampler, "risk": risk, "n": n, "trials": 1000}


# The trials are independent and a risk lies in [0, 1], which is all that the Chernoff bound needs.
average = hw.function("mean_risk", points=2, judged_by=mean_of_trials(), reference=exact_mean_risk)
average.public(**experiment(majority_vote, 3, 0.4))
average.public(**experiment(cautious, 4, 0.15))


@average.hidden
def other_learners_and_problems(rng):
    # Here one sample gives a risk near 0.1 or 0.9, so it is never mistaken for the mean, near 0.5.
    yield experiment(cautious, between(rng, 6, 7), rng.uniform(0.09, 0.11))
    yield experiment(majority_vote, 3, rng.uniform(0.55, 0.6))
    yield experiment(majority_vote, 15, rng.uniform(0.18, 0.22))


@average.mistake
def one_sample_reused(learner, sampler, risk, n, trials, rng):
    """This is the risk after one particular sample. Does each trial get a sample of its own?"""
    x, y = sampler(n, rng)
    return risk(learner(x, y))


@average.mistake
def empirical_risk_averaged(learner, sampler, risk, n, trials, rng):
    """You score each classifier on the sample that chose it. Which risk was asked for?"""
    samples = [sampler(n, rng) for _ in range(trials)]
    return np.mean([(x > learner(x, y)) != (y > 0) for x, y in samples])


@average.mistake
def classifiers_averaged(learner, sampler, risk, n, trials, rng):
    """This is the risk of the average threshold, which no trial need have produced. What is averaged?"""
    return risk(np.mean([learner(*sampler(n, rng)) for _ in range(trials)]))


@average.also_right
def one_long_sample_cut_up(learner, sampler, risk, n, trials, rng):
    x, y = sampler(n * trials, rng)
    return sum(map(risk, map(learner, x.reshape(trials, n), y.reshape(trials, n)))) / trials


# erm_threshold


def mistakes_by_position(x, y):
    """The distinct inputs, and the mistakes of a threshold below them all, then at each."""
    points = np.unique(x)
    rules = [ltcore.Threshold(t) for t in [-math.inf, *points]]
    return points, [round(ltcore.empirical_risk(rule, x, y) * len(x)) for rule in rules]


def is_best_threshold(result, expected, x, y):
    points, mistakes = expected
    threshold = np.asarray(result, dtype=float).item()
    assert not math.isnan(threshold), "NaN is not a threshold."
    made, fewest = mistakes[np.searchsorted(points, threshold, side="right")], min(mistakes)
    assert made == fewest, f"Your threshold gets {made} wrong, but another gets {fewest} wrong."


free = hw.function(
    "erm_threshold",
    points=3,
    judged_by=Satisfies(is_best_threshold, is_best_threshold),
    reference=mistakes_by_position,
)
free.public(x=np.array([7.0, -2.5, 3.0, 12.0, 0.5, 4.0]), y=np.array([1, -1, -1, 1, -1, 1]))
free.public(x=np.array([1.0, 2.0, 3.0, 4.0]), y=np.array([1, 1, -1, 1]))
free.public(x=np.array([1.0, 2.0, 2.0, 2.0, 3.0]), y=np.array([-1, -1, 1, 1, 1]))


def distinct_inputs(rng, n):
    return rng.choice(np.arange(-9000, 9000), size=n, replace=False) / 100


def repeated_inputs(rng, n, values):
    return rng.choice(distinct_inputs(rng, values), size=n)


def needs_a_cut(case):
    mistakes = mistakes_by_position(**case)[1]
    return min(mistakes) < min(mistakes[0], mistakes[-1])


def cut_is_missed_by(mistake):
    def is_wanted(case):
        points, mistakes = mistakes_by_position(**case)
        made = mistakes[np.searchsorted(points, mistake(**case), side="right")]
        return needs_a_cut(case) and made > min(mistakes)

    return is_wanted


def threshold_case(rng, x):
    return {"x": x, "y": noisy_labels(rng, x > np.quantile(x, rng.uniform(0.2, 0.8)))}


@free.hidden
def distinct_inputs_at_any_spacing(rng):
    for _ in range(4):
        yield first(lambda: threshold_case(rng, distinct_inputs(rng, between(rng, 10, 50))), needs_a_cut)
        crowd = np.round(between(rng, -50, 50) + 0.123 + rng.permutation(20) * 1e-5, 6)
        yield first(
            partial(threshold_case, rng, np.append(crowd, [99, -99])), cut_is_missed_by(fine_grid_tried)
        )


@free.hidden
def inputs_that_repeat(rng):
    for is_wanted in [needs_a_cut] * 6 + [cut_is_missed_by(equal_inputs_split)] * 3:
        yield first(lambda: threshold_case(rng, repeated_inputs(rng, 24, 6)), is_wanted)


@free.hidden
def one_label_for_everything_is_best(rng):
    for label in (-1, 1):
        yield {"x": distinct_inputs(rng, 1), "y": np.array([label])}
        yield {"x": distinct_inputs(rng, 8), "y": np.full(8, label)}
        x = distinct_inputs(rng, 15)
        yield {"x": x, "y": np.where(x == np.median(x), -label, label)}
    # With one label for everything as the only answer, a guess between the two would pass.
    yield first(lambda: threshold_case(rng, distinct_inputs(rng, 20)), needs_a_cut)


def best_of(candidates, x, y):
    return min(candidates, key=lambda t: np.sum((x > t) != (y > 0)))


@free.mistake
def only_inputs_tried(x, y):
    """Each threshold that you try labels the smallest input -1. What if that is a mistake?"""
    return best_of(np.sort(x), x, y)


@free.mistake
def only_midpoints_tried(x, y):
    """You try a threshold in each gap between inputs. Which two labellings does that leave out?"""
    points = np.unique(x)
    return best_of((points[1:] + points[:-1]) / 2 if len(points) > 1 else points, x, y)


@free.mistake
def equal_inputs_split(x, y):
    """Your count passes one example at a time. Can a threshold fall between two equal inputs?"""
    order = np.argsort(x, kind="stable")
    return np.append(-math.inf, x[order])[np.argmin(np.append(0, np.cumsum(y[order])))]


@free.mistake
def fine_grid_tried(x, y):
    """Two inputs can be closer than any fixed spacing. Where does the empirical risk actually change?"""
    return best_of(np.linspace(x.min() - 1, x.max() + 1, 200), x, y)


@free.also_right
def midpoints_from_the_right(x, y):
    points = sorted(set(x), reverse=True)
    return best_of([math.inf, *((a + b) / 2 for a, b in itertools.pairwise(points)), points[-1] - 1], x, y)


@free.also_right
def just_below_each_input(x, y):
    return best_of([*(x - 1e-9), x.max()], x, y)


@free.also_right
def on_the_mirror_image(x, y):
    return -erm_threshold(-x, -y) - 1e-8


# two_interval_error

stripes = hw.value(
    "two_interval_error",
    points=1,
    judged_by=Values(rel=1e-3),
    reference=lambda: ltcore.approximation_error(ltcore.striped_mixture(4, 0.2), ltcore.Intervals(2)),
)


@stripes.mistake
def noise_forgotten():
    """That is the width on which h* and the Bayes predictor differ. How much worse is h* there?"""
    return 2 / 9


@stripes.mistake
def risk_of_the_best_in_class():
    """That is the true risk of h*. How much of it could no classifier avoid?"""
    return 1 / 3


@stripes.mistake
def bayes_taken_as_perfect():
    """On a stripe that h* gets wrong, how often does the Bayes predictor err?"""
    return 2 / 9 * 0.8


@stripes.also_right
def to_four_figures():
    return 0.1333


# erm_intervals


def fewest_mistakes(x, y, k):
    return round(ltcore.empirical_risk(ltcore.Intervals(k).erm(x, y), x, y) * len(x))


def union_mistakes(intervals, x, y):
    covered = np.zeros(len(x), dtype=bool)
    for low, high in intervals:
        assert low <= high, f"({low}, {high}) is not an interval (low, high) with low <= high."
        covered |= (low <= x) & (x <= high)
    return int(np.sum(covered != (y > 0)))


def is_best_union(result, expected, x, y, k):
    made = union_mistakes(result, x, y)
    assert len(result) <= k, f"That is {len(result)} intervals, and k is {k}."
    assert made == expected, f"Your intervals get {made} wrong, but others get {expected} wrong."


unions = hw.function(
    "erm_intervals", points=4, judged_by=Satisfies(is_best_union, is_best_union), reference=fewest_mistakes
)
unions.public(x=np.array([5.0, 1.0, 4.0, 2.0, 6.0, 3.0]), y=np.array([1, 1, 1, 1, -1, -1]), k=1)
unions.public(x=np.arange(11.0), y=np.array([1, 1, 1, -1, -1, 1, 1, 1, -1, -1, 1]), k=2)
unions.public(x=np.array([1.0, 2.0, 2.0, 2.0, 3.0, 4.0]), y=np.array([1, 1, -1, -1, -1, 1]), k=2)
unions.public(x=np.array([1.0, 2.0]), y=np.array([-1, -1]), k=3)


def striped_case(rng, x, k):
    rank = np.searchsorted(np.unique(x), x) / len(np.unique(x))
    return {
        "x": x,
        "y": noisy_labels(rng, np.sin(2 * np.pi * (k * rank + rng.random())) > -0.2, 0.25),
        "k": k,
    }


def fools(mistake):
    return lambda case: union_mistakes(mistake(**case), case["x"], case["y"]) > fewest_mistakes(**case)


@unions.hidden
def one_interval(rng):
    for _ in range(6):
        yield first(lambda: striped_case(rng, distinct_inputs(rng, 30), 1), fools(longest_runs))
    for labels in ([1] * 6, [1, 1, -1, -1, -1, 1], [1, -1, -1, -1, 1, 1], [-1, -1, 1, -1, -1, -1]):
        yield {"x": np.sort(distinct_inputs(rng, 6)), "y": np.array(labels), "k": 1}


@unions.hidden
def several_intervals(rng):
    for k in (2, 2, 3, 3, 4, 5, 6):
        yield first(
            lambda k=k: striped_case(rng, distinct_inputs(rng, 10 * k), k), fools(best_interval_first)
        )


@unions.hidden
def more_intervals_than_needed(rng):
    for n, k in [(5, 3), (7, 6), (8, 4), (10, 6)]:
        yield striped_case(rng, distinct_inputs(rng, n), k)
    for label in (-1, 1):
        yield {"x": distinct_inputs(rng, 1), "y": np.array([label]), "k": 2}
        yield {"x": distinct_inputs(rng, 6), "y": np.full(6, label), "k": 3}
    # Covering each run of positives is enough above, so one case asks for a choice as well.
    yield first(lambda: striped_case(rng, distinct_inputs(rng, 20), 2), fools(longest_runs))


@unions.hidden
def repeated_inputs_with_both_labels(rng):
    for k in (1, 2, 2, 3, 3, 4):
        yield first(
            lambda k=k: striped_case(rng, repeated_inputs(rng, 45, 14), k), fools(examples_one_by_one)
        )


@unions.mistake
def longest_runs(x, y, k):
    """Your intervals never contain a negative example. Could covering one be worth it?"""
    points = np.unique(x)
    groups = itertools.groupby(points, key=lambda point: y[x == point].min() > 0)
    runs = sorted((list(run) for is_positive, run in groups if is_positive), key=len, reverse=True)
    return [(run[0], run[-1]) for run in runs[:k]]


@unions.mistake
def best_interval_first(x, y, k):
    """You never revisit an interval once it is chosen. With one more to spend, might you rather split it?"""
    chosen = []
    while len(chosen) < k and (found := erm_intervals(x, y, 1)):
        chosen += found
        # Heavy negatives keep later intervals off this one.
        y = np.where((found[0][0] <= x) & (x <= found[0][1]), -len(x), y)
    return chosen


@unions.mistake
def examples_one_by_one(x, y, k):
    """You are right on distinct inputs. Can an interval cover one copy of an input and not another?"""
    order = np.argsort(x, kind="stable")
    ranks = erm_intervals(np.arange(len(x)), y[order], k)
    return [(x[order][low], x[order][high]) for low, high in ranks]


@unions.also_right
def by_recursion_on_the_first_interval(x, y, k):
    points = sorted(set(x.tolist()), reverse=True)
    totals = [0, *itertools.accumulate(int(y[x == point].sum()) for point in points)]

    @cache
    def solve(start, left):
        if start == len(points) or not left:
            return 0, ()
        options = [solve(start + 1, left)]
        for stop in range(start + 1, len(points) + 1):
            saving, rest = solve(stop, left - 1)
            ends = (points[stop - 1] - 1e-7, points[start] + 1e-7)
            options.append((saving + totals[stop] - totals[start], (ends, *rest)))
        return max(options)

    return np.array(solve(0, k)[1])


hw.written(
    "two_shapes",
    points=3,
    rubric=[
        "1 point: approximation error falls until k = 4, and then estimation error grows as noise is fitted.",
        "1 point: a finer grid adds near-copies that cannot fit noise, so its estimation error levels off.",
        "1 point: the count of members misleads; what matters is the variety of labellings on a sample.",
    ],
)
hw.written(
    "which_remedy",
    points=3,
    rubric=[
        "1 point: H_1 needs a richer class, because data cannot reduce approximation error.",
        "1 point: H_24 needs more data or a smaller class, which reduces estimation error.",
        "1 point: compare training error with held-out error, and read a large gap as estimation error.",
    ],
)
