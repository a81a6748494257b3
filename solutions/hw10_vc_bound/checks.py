import math
from decimal import Decimal
from fractions import Fraction
from functools import partial

import numpy as np
from scipy import optimize

import ltcore
from autograder.course import Assignment, Plot, Values

from .answers import (
    best_test_size,
    choose_class,
    holdout_bound,
    log_growth_bound,
    plot_tradeoff,
    sauer_bound,
    size_guesses,
    vc_penalty,
    vc_sample_size,
)

hw = Assignment()


def decimal(rng, low, high, places=3):
    return round(rng.uniform(low, high), places)


def whole(rng, low, high):
    return int(rng.integers(low, high + 1))


# sauer_bound

sauer = hw.function("sauer_bound", points=2, reference=ltcore.sauer_bound)
sauer.public(n=10, d=3)
sauer.public(n=3, d=5)
sauer.public(n=7, d=0)
sauer.public(n=1000, d=20)


@sauer.hidden
def small_counts(rng):
    yield {"n": 1, "d": 1}
    yield {"n": whole(rng, 2, 6), "d": whole(rng, 7, 12)}
    for d in (0, 1, 2, 4, 6):
        yield {"n": whole(rng, 8, 25), "d": d}


@sauer.hidden
def counts_with_many_digits(rng):
    for _ in range(3):
        yield {"n": whole(rng, 200, 2000), "d": whole(rng, 25, 60)}
    yield {"n": whole(rng, 10**5, 10**6), "d": whole(rng, 10, 40)}
    yield {"n": whole(rng, 70, 99), "d": 100}


@sauer.mistake
def last_term_missing(n, d):
    """At n = d your bound is below 2^n, although d points are shattered. How many terms has the sum?"""
    return sum(math.comb(n, i) for i in range(d))


@sauer.mistake
def first_term_missing(n, d):
    """You are always one short. Where does the sum start?"""
    return sauer_bound(n, d) - 1


@sauer.mistake
def added_in_floats(n, d):
    """Only your leading digits are right. A float keeps about 16: does every step stay a Python `int`?"""
    return float(sauer_bound(n, d))


@sauer.also_right
def term_by_term(n, d):
    term = total = Fraction(1)
    for i in range(min(n, d)):
        term *= Fraction(n - i, i + 1)
        total += term
    return total


# log_growth_bound

logarithm = hw.function(
    "log_growth_bound", points=2, reference=lambda n, d: float((Decimal(n) ** d + 1).ln())
)
logarithm.public(n=3, d=2)
logarithm.public(n=60000, d=4)
logarithm.public(n=60000.5, d=65)
logarithm.public(n=10, d=0)
logarithm.public(n=2.5, d=3)


@logarithm.hidden
def small_powers(rng):
    yield {"n": 1, "d": whole(rng, 1, 2000)}
    yield {"n": decimal(rng, 1, 1.001, 5), "d": whole(rng, 100, 2000)}
    for d in (0, 1, 2, 3):
        yield {"n": whole(rng, 2, 12), "d": d}
        yield {"n": decimal(rng, 1.5, 12), "d": d}


@logarithm.hidden
def powers_that_overflow(rng):
    for low, high in [(5, 20), (100, 300), (1000, 2000)]:
        yield {"n": whole(rng, 10**4, 10**10), "d": whole(rng, low, high)}
        yield {"n": decimal(rng, 10**4, 10**8), "d": whole(rng, low, high)}


@logarithm.mistake
def plus_one_dropped(n, d):
    """You are right when n^d is huge, and low when it is small. What else is inside the logarithm?"""
    return d * math.log(n)


@logarithm.mistake
def power_formed_first(n, d):
    """You form n^d, which a float cannot always hold. Can you take the logarithm of the power first?"""
    return math.log(n**d + 1)


@logarithm.mistake
def power_formed_in_numpy(n, d):
    """numpy overflows without an error. Print your n^d: can you do without forming it?"""
    return np.log(np.power(n, d) + 1)


@logarithm.mistake
def fraction_cut_off(n, d):
    """You are right only when n is whole. What does `int(2.5)` do?"""
    return math.log(int(n) ** d + 1)


@logarithm.also_right
def with_logaddexp(n, d):
    return np.logaddexp(d * np.log(n), 0)


@logarithm.also_right
def by_cases(n, d):
    return math.log(n**d + 1) if d * math.log10(n) < 15 else d * math.log(n)


# vc_penalty

penalty = hw.function("vc_penalty", points=2, reference=lambda n, d, delta: ltcore.vc_penalty(n, d, delta))
penalty.public(n=1000, d=3, delta=0.1)
penalty.public(n=5, d=1, delta=0.05)
penalty.public(n=30000, d=100, delta=0.05)


@penalty.hidden
def small_classes(rng):
    for d, most in [(0, 100), (1, 1), (1, 20), (2, 500), (3, 10**5)]:
        yield {"n": whole(rng, 1, most), "d": d, "delta": decimal(rng, 0.001, 0.3)}


@penalty.hidden(draws=5)
def rich_classes(rng):
    return {"n": int(10 ** rng.uniform(3, 9)), "d": whole(rng, 100, 2000), "delta": 10 ** rng.uniform(-9, -1)}


@penalty.mistake
def factor_8_missing(n, d, delta):
    """Your penalty is too small by the same factor everywhere. Compare what stands before the logarithm."""
    return vc_penalty(n, d, delta) / math.sqrt(8)


@penalty.mistake
def second_sample_forgotten(n, d, delta):
    """Your penalty is a little low. On how many points does the proof count labellings?"""
    return math.sqrt(8 / n * (math.log(4 / delta) + log_growth_bound(n, d)))


@penalty.mistake
def root_not_taken(n, d, delta):
    """Four times the data should roughly halve the penalty. What does it do to yours?"""
    return vc_penalty(n, d, delta) ** 2


@penalty.mistake
def power_formed_first_again(n, d, delta):
    """You are right until (2n)^d outgrows a float. Which of your functions already deals with that?"""
    return math.sqrt(8 / n * math.log(4 * ((2 * n) ** d + 1) / delta))


@penalty.mistake
def plus_one_dropped_again(n, d, delta):
    """You are low when (2n)^d is small. What else is inside the inner brackets?"""
    return math.sqrt(8 / n * (math.log(4 / delta) + d * math.log(2 * n)))


@penalty.also_right
def with_big_integers(n, d, delta):
    return (8 * (math.log(4 * (2 * n) ** d + 4) - math.log(delta)) / n) ** 0.5


# plot_tradeoff

picture = hw.function("plot_tradeoff", points=2, judged_by=Plot())
picture.public(ds=[1, 2, 4, 8, 16], errors=[0.4, 0.25, 0.12, 0.08, 0.07], n=2000, delta=0.05)


def nested_classes(rng, count):
    ds = np.cumsum(rng.integers(2, 7, size=count))
    errors = decimal(rng, 0.02, 0.1) + decimal(rng, 0.3, 0.4) * rng.uniform(0.3, 0.5) ** np.arange(count)
    return {
        "ds": ds.tolist(),
        "errors": errors.round(3).tolist(),
        "n": whole(rng, 20000, 90000),
        "delta": decimal(rng, 0.01, 0.2),
    }


@picture.hidden
def other_classes(rng):
    yield nested_classes(rng, 5) | {"delta": 1e-6}
    # With few examples and small classes, a slip in delta is large enough to see.
    yield nested_classes(rng, 6) | {"ds": [1, 2, 3, 4, 6, 7], "n": whole(rng, 300, 900)}


def draw_curves(ax, xs, curves):
    for number, curve in enumerate(curves):
        ax.plot(xs, curve, label=f"curve {number}")
    ax.set(xlabel="d", ylabel="risk")
    ax.legend()


@picture.mistake
def plotted_against_position(ds, errors, n, delta, ax):
    """Your x axis counts 0, 1, 2, ... What does `ax.plot` use for x when it is given only one list?"""
    penalties = np.array([vc_penalty(n, d, delta) for d in ds])
    draw_curves(ax, range(len(ds)), [errors, penalties, penalties + errors])


@picture.mistake
def sum_left_out(ds, errors, n, delta, ax):
    """You have the two forces that pull against each other. Which curve shows where they balance?"""
    draw_curves(ax, ds, [errors, [vc_penalty(n, d, delta) for d in ds]])


@picture.mistake
def delta_shared_too_soon(ds, errors, n, delta, ax):
    """Your penalty is a little high. Does this plot ask you to share delta among the classes?"""
    plot_tradeoff(ds, errors, n, delta / len(ds), ax)


@picture.also_right
def with_the_best_class_marked(ds, errors, n, delta, ax):
    penalties = np.vectorize(vc_penalty)(n, ds, delta)
    ax.axvline(ds[np.argmin(penalties + errors)], linestyle=":")
    draw_curves(ax, ds, [penalties + errors, penalties, errors])


# choose_class


def lowest_shared_bound(ds, errors, n, delta):
    bound, i = min((errors[i] + ltcore.vc_penalty(n, d, delta / len(ds)), i) for i, d in enumerate(ds))
    return i, bound


choose = hw.function("choose_class", points=2, reference=lowest_shared_bound)
choose.public(ds=[1, 2, 4, 8, 16], errors=[0.4, 0.25, 0.12, 0.08, 0.07], n=20000, delta=0.05)
choose.public(ds=[50, 3], errors=[0.02, 0.2], n=10**6, delta=0.1)
choose.public(ds=[1, 10, 40], errors=[0.353, 0.05, 0.04], n=3100, delta=0.1)


def close_call(rng):
    """Return classes among which the simplest wins at the whole of delta, and the next at its share."""
    ds, n, delta = [1, whole(rng, 5, 9), 30, 60], whole(rng, 5000, 9000), decimal(rng, 0.05, 0.2)
    extra = [vc_penalty(n, ds[1], share) - vc_penalty(n, 1, share) for share in (delta, delta / len(ds))]
    errors = [round(0.05 + sum(extra) / 2, 5), 0.05, 0.04, 0.03]
    return {"ds": ds, "errors": errors, "n": n, "delta": delta}


@choose.hidden
def classes_from_simple_to_rich(rng):
    for count in (4, 6, 9):
        yield nested_classes(rng, count)
    yield nested_classes(rng, 5) | {"n": whole(rng, 20, 50)}
    yield nested_classes(rng, 3) | {"n": whole(rng, 10**7, 10**8)}
    yield close_call(rng)


@choose.hidden
def classes_in_any_order_or_alone(rng):
    for count in (1, 3, 5, 8):
        case, order = nested_classes(rng, count), rng.permutation(count)
        yield case | {key: [case[key][i] for i in order] for key in ("ds", "errors")}


@choose.mistake
def delta_not_shared(ds, errors, n, delta):
    """Your bound is a little low. If each of K bounds may fail with chance delta, how often may one fail?"""
    return choose_class(ds, errors, n, delta * len(ds))


@choose.mistake
def best_fit_chosen(ds, errors, n, delta):
    """You always pick the class that fits best. What else does the bound charge for?"""
    i = int(np.argmin(errors))
    return i, errors[i] + vc_penalty(n, ds[i], delta / len(ds))


@choose.mistake
def dimension_for_position(ds, errors, n, delta):
    """You have found the right class. Are you asked for its VC dimension, or its place in the list?"""
    i, bound = choose_class(ds, errors, n, delta)
    return ds[i], bound


@choose.mistake
def chosen_before_sharing(ds, errors, n, delta):
    """You go wrong when two bounds are close. Do you compare the same bounds as the one that you return?"""
    i, _ = choose_class(ds, errors, n, delta * len(ds))
    return i, errors[i] + vc_penalty(n, ds[i], delta / len(ds))


@choose.also_right
def with_arrays(ds, errors, n, delta):
    logs = np.logaddexp(np.array(ds) * np.log(2 * n), 0) + np.log(4 * len(ds) / delta)
    bounds = errors + np.sqrt(8 * logs / n)
    return np.array([bounds.argmin(), bounds.min()])


# size_guesses

guesses = hw.function(
    "size_guesses",
    points=2,
    reference=lambda d, epsilon, delta, start, steps: ltcore.vc_iteration(
        d, epsilon, delta, start=start, steps=steps
    ),
)
guesses.public(d=3, epsilon=0.1, delta=0.1, start=1000, steps=3)
guesses.public(d=80, epsilon=0.2, delta=0.05, start=1e8, steps=2)
guesses.public(d=2, epsilon=0.3, delta=0.05, start=50, steps=0)


def request(rng, d):
    return {"d": d, "epsilon": decimal(rng, 0.04, 0.3), "delta": decimal(rng, 0.001, 0.2)}


@guesses.hidden
def small_classes_from_low_guesses(rng):
    for d, steps in [(0, 2), (1, 1), (2, 0), (3, 6)]:
        yield request(rng, d) | {"start": whole(rng, 1, 30), "steps": steps}


@guesses.hidden
def rich_classes_from_high_guesses(rng):
    for steps in (1, 3, 12):
        yield request(rng, whole(rng, 70, 2000)) | {"start": decimal(rng, 1e8, 1e9), "steps": steps}


@guesses.mistake
def leading_8_missing(d, epsilon, delta, start, steps):
    """Your first new guess is an eighth of the right one. Compare what stands before the logarithm."""
    return size_guesses(d, epsilon * math.sqrt(8), delta, start, steps)


@guesses.mistake
def start_left_out(d, epsilon, delta, start, steps):
    """Your numbers are right, but the list is one short. What should come first?"""
    return size_guesses(d, epsilon, delta, start, steps)[1:]


@guesses.mistake
def guess_never_updated(d, epsilon, delta, start, steps):
    """Your guesses stop moving after one step. Which n goes into the right side the second time?"""
    return [start] + size_guesses(d, epsilon, delta, start, 1)[1:] * steps


@guesses.also_right
def from_the_penalty(d, epsilon, delta, start, steps):
    sizes = np.full(steps + 1, float(start))
    for i in range(steps):
        sizes[i + 1] = sizes[i] * (vc_penalty(sizes[i], d, delta) / epsilon) ** 2
    return sizes


# vc_sample_size

size = hw.function(
    "vc_sample_size", points=3, reference=lambda d, epsilon, delta: ltcore.vc_sample_size(d, epsilon, delta)
)
size.public(d=3, epsilon=0.1, delta=0.1)
size.public(d=1, epsilon=0.5, delta=0.05)
size.public(d=1000, epsilon=0.05, delta=0.01)


def clear_of_whole_numbers(rng, low, high):
    """Yield requests whose real solution is well away from a whole number, and rounds up or down in turn."""
    for least, most in [(0.1, 0.45), (0.55, 0.9)] * 3:
        case = request(rng, whole(rng, low, high))
        while not least < ltcore.vc_iteration(**case, steps=30)[-1] % 1 < most:
            case = request(rng, whole(rng, low, high))
        yield case


@size.hidden
def simple_classes(rng):
    yield from clear_of_whole_numbers(rng, 0, 3)


@size.hidden
def middling_classes(rng):
    yield from clear_of_whole_numbers(rng, 4, 40)


@size.hidden
def very_rich_classes(rng):
    yield from clear_of_whole_numbers(rng, 200, 2000)


@size.mistake
def one_step_only(d, epsilon, delta):
    """Put your n into `vc_penalty`: is it at most epsilon? One step gives only a better guess."""
    return math.ceil(size_guesses(d, epsilon, delta, 1000, 1)[-1])


@size.mistake
def rounded_down(d, epsilon, delta):
    """You are very close. Work out the penalty at your n: is it at most epsilon yet?"""
    return vc_sample_size(d, epsilon, delta) - 1


@size.mistake
def rounded_to_nearest(d, epsilon, delta):
    """You are right about half the time. If 812.3 examples are needed, are 812 enough?"""
    return round(size_guesses(d, epsilon, delta, 1000, 30)[-1])


@size.mistake
def eight_missing(d, epsilon, delta):
    """You ask for about a tenth of the examples. Put your n into `vc_penalty`, and check the constants."""
    return vc_sample_size(d, epsilon * math.sqrt(8), delta)


@size.mistake
def n_for_2n(d, epsilon, delta):
    """You are a few percent low. On how many points does the proof count labellings?"""
    n = 1000
    for _ in range(30):
        n = 8 / epsilon**2 * (math.log(4 / delta) + log_growth_bound(n, d))
    return math.ceil(n)


@size.also_right
def by_root_finding(d, epsilon, delta):
    return np.ceil(optimize.brentq(lambda n: vc_penalty(n, d, delta) - epsilon, 2, 1e10))


@size.also_right
def by_doubling_and_bisection(d, epsilon, delta):
    enough = 1
    while vc_penalty(enough, d, delta) > epsilon:
        enough *= 2
    step = enough // 2
    while step:
        enough -= step * (vc_penalty(enough - step, d, delta) <= epsilon)
        step //= 2
    return enough


# my_largest_dimension


@hw.personal(pool=60)
def data_in_hand(rng):
    return {
        "n": 1000 * whole(rng, 400, 2000),
        "epsilon": decimal(rng, 0.06, 0.12, 2),
        "delta": float(rng.choice([0.01, 0.02, 0.05, 0.1])),
    }


def dimensions_afforded(my):
    return int(np.count_nonzero(ltcore.vc_penalty(my.n, np.arange(1, 400), my.delta) <= my.epsilon))


largest = hw.value("my_largest_dimension", points=1, reference=dimensions_afforded)


def solved_for_d(my):
    return (my.n * my.epsilon**2 / 8 - math.log(4 / my.delta)) / math.log(2 * my.n)


@largest.mistake
def first_that_fails(my):
    """You are very close. Work out the penalty at your d: can you still keep the promise?"""
    return math.ceil(solved_for_d(my))


@largest.mistake
def rule_of_thumb(my):
    """That is the rule of thumb, which promises nothing. What is the penalty at your d?"""
    return my.n // 10


@largest.also_right
def by_algebra(my):
    return np.floor(solved_for_d(my))


# holdout_bound

holdout = hw.function(
    "holdout_bound",
    points=2,
    reference=lambda errors, n, delta: ltcore.holdout_bound(min(errors), n, delta, len(errors)),
)
holdout.public(errors=[0.1], n=1000, delta=0.05)
holdout.public(errors=[0.21, 0.17, 0.21, 0.3], n=500, delta=0.1)


def tested(rng, errors, low=100, high=5000):
    return {"errors": errors, "n": whole(rng, low, high), "delta": decimal(rng, 0.005, 0.2)}


@holdout.hidden
def one_classifier(rng):
    for _ in range(3):
        yield tested(rng, [decimal(rng, 0, 0.4)])
    yield tested(rng, [decimal(rng, 0.7, 0.9)], 1, 5)


@holdout.hidden
def the_best_of_several(rng):
    for count in (2, 5, 40):
        yield tested(rng, (rng.choice(400, size=count, replace=False) / 1000).tolist())
    best = decimal(rng, 0.05, 0.2)
    yield tested(rng, [0.3, best, 0.3, 0.25])


@holdout.mistake
def choosing_not_paid_for(errors, n, delta):
    """You are right for one classifier. Was the winner of several fixed before it met the test set?"""
    return holdout_bound([min(errors)], n, delta)


@holdout.mistake
def error_bar_alone(errors, n, delta):
    """That is how far the true risk may be from the test error. How high may the true risk be?"""
    return holdout_bound(errors, n, delta) - min(errors)


@holdout.mistake
def one_tail_only(errors, n, delta):
    """Your bound is a little below the one asked for. Compare the inside of your logarithm with (1)."""
    return holdout_bound(errors, n, 2 * delta)


@holdout.also_right
def bound_for_each_then_the_least(errors, n, delta):
    return np.min(errors + np.sqrt(-np.log(delta / len(errors) / 2) / n / 2))


# true_of_the_bounds

statements = hw.choice("true_of_the_bounds", points=1, options="abcde", several=True)


@statements.mistake
def stopping_taken_as_harmless():
    """One more is true. Is deciding when to stop a way of choosing among classifiers?"""
    return ["b"]


@statements.mistake
def no_promise_taken_as_failure():
    """One of yours is false. If an upper bound is huge, what does that tell you of the thing it bounds?"""
    return ["b", "c", "e"]


@statements.mistake
def unbiased_taken_as_safe():
    """One of yours is false. Look at the histogram: is the test error on only one side of the truth?"""
    return ["b", "d", "e"]


@statements.also_right
def as_a_set():
    return {"E", "B"}


# best_test_size


def smooth_curve(m, floor, scale):
    """The risk is floor + scale / sqrt(m)."""
    return floor + scale / m**0.5


def stepped_curve(m, first, second):
    """The risk starts at 0.5, and drops by 0.2 when m reaches each of two sizes."""
    return 0.5 - 0.2 * (m >= first) - 0.2 * (m >= second)


def lowest_promise(risk_after, n, delta):
    ks = np.arange(1, n)
    return int(ks[np.argmin(risk_after(n - ks) + ltcore.error_bar(ks, delta))])


split = hw.function("best_test_size", points=2, reference=lowest_promise)
split.public(risk_after=partial(smooth_curve, floor=0.1, scale=0.4), n=200, delta=0.05)
split.public(risk_after=partial(stepped_curve, first=20, second=230), n=300, delta=0.1)
split.public(risk_after=partial(smooth_curve, floor=0.2, scale=0), n=10, delta=0.05)


@split.hidden
def smooth_learning_curves(rng):
    for low, high in [(20, 60), (100, 400), (500, 1200)]:
        curve = partial(smooth_curve, floor=decimal(rng, 0.02, 0.2), scale=decimal(rng, 0.2, 0.7))
        yield {"risk_after": curve, "n": whole(rng, low, high), "delta": decimal(rng, 0.01, 0.2)}


@split.hidden
def sudden_drops_and_extreme_splits(rng):
    delta = decimal(rng, 0.05, 0.2)
    for left_over in (whole(rng, 60, 90), whole(rng, 3, 9)):
        n = whole(rng, 250, 400)
        curve = partial(stepped_curve, first=whole(rng, 10, 40), second=n - left_over)
        yield {"risk_after": curve, "n": n, "delta": delta}
    for n in (2, whole(rng, 20, 60)):
        yield {"risk_after": partial(smooth_curve, floor=0.3, scale=0), "n": n, "delta": delta}


@split.mistake
def training_size_returned(risk_after, n, delta):
    """You have found the best split. Which of its two parts does the question ask for?"""
    return n - best_test_size(risk_after, n, delta)


@split.mistake
def position_for_size(risk_after, n, delta):
    """You are always one short. Which k does position 0 of your list stand for?"""
    return best_test_size(risk_after, n, delta) - 1


@split.mistake
def nothing_lost_to_the_test_set(risk_after, n, delta):
    """You always hold out all that you can. If k examples are held out, how many does training get?"""
    return n - 1


@split.mistake
def last_size_not_tried(risk_after, n, delta):
    """You are right unless it is best to hold out all that you can. What is the last k that you try?"""
    return min(range(1, max(n - 1, 2)), key=lambda k: holdout_bound([risk_after(n - k)], k, delta))


@split.also_right
def over_training_sizes(risk_after, n, delta):
    promises = [risk_after(m) + math.sqrt(math.log(2 / delta) / 2 / (n - m)) for m in range(1, n)]
    return n - 1 - np.argmin(promises)


hw.written(
    "price_of_a_test_set",
    points=3,
    rubric=[
        "1 point: the classifier is chosen to fit the training set, and is independent of the test set.",
        "1 point: too large a test set leaves too few training examples, so the true risk itself rises.",
        "1 point: too small a test set gives a wide error bar, so little can be promised.",
    ],
)


# largest_optimism


def gaps_beside_each_point(xs, target):
    """Return the gap, from its definition, just either side of each point and at the ends, by threshold."""
    thresholds = np.concatenate([[0, 1], xs - 1e-12, xs + 1e-12])
    mistakes = (xs > thresholds[:, None]) != (xs > target)
    return thresholds, np.abs(thresholds - target) - mistakes.mean(axis=1)


optimism = hw.function(
    "largest_optimism",
    points=3,
    # A little over the stated 1e-5, so that rounding cannot fail a step of exactly that size.
    judged_by=Values(abs=1.1e-5),
    reference=lambda xs, target: round(gaps_beside_each_point(xs, target)[1].max(), 10),
)
optimism.public(xs=np.array([0.9, 0.2, 0.35, 0.95]), target=0.4)
optimism.public(xs=np.array([0.1, 0.75, 0.05, 0.9]), target=0.7)
optimism.public(xs=np.array([0.45, 0.55, 0.3, 0.6, 0.52]), target=0.35)
optimism.public(xs=np.array([0.8]), target=0.6)


def worst_at(rng, n, place):
    """Draw until the worst threshold is clearly in this place: "left", "right", "0" or "1"."""
    while True:
        # Off any round grid, and still 1e-4 apart.
        spots = (rng.choice(np.arange(1, 2500), size=n + 1, replace=False) / 2500).round(4)
        target, *xs = (spots + rng.uniform(-1e-4, 1e-4, size=n + 1)).round(7).tolist()
        thresholds, gaps = gaps_beside_each_point(np.array(xs), target)
        places = np.array(["0", "1", *np.where(thresholds[2:] < target, "left", "right")])
        if gaps[places == place].max(initial=0) > gaps[places != place].max() + 1e-3:
            return {"xs": np.array(xs), "target": target}


def crowding_the_target(rng, n):
    """Return a sample on which some threshold looks far worse than it is."""
    target = decimal(rng, 0.4, 0.6, 7)
    # The point near 0 keeps the worst threshold off the ends, which have a group of their own.
    return {"xs": np.append(target + (1 + rng.permutation(n)) / 997, 0.001), "target": target}


@optimism.hidden
def small_samples(rng):
    yield crowding_the_target(rng, 3)
    for n, place in [(1, "right"), (3, "left"), (5, "right"), (8, "left"), (12, "right")]:
        yield worst_at(rng, n, place)


@optimism.hidden
def large_samples(rng):
    yield crowding_the_target(rng, 50)
    for n, place in [(40, "left"), (80, "right"), (150, "right")]:
        yield worst_at(rng, n, place)


@optimism.hidden
def samples_that_leave_an_end_bare(rng):
    case = crowding_the_target(rng, 8)
    yield case | {"xs": case["xs"][:-1]}
    for n, place in [(1, "0"), (1, "1"), (4, "0"), (6, "1")]:
        yield worst_at(rng, n, place)


def gap_at(t, xs, target):
    return abs(t - target) - np.mean((xs > t) != (xs > target))


@optimism.mistake
def thresholds_on_the_points(xs, target):
    """You are sometimes low. Compare the gap with t on a point, and with t a hair to its left."""
    return max(gap_at(t, xs, target) for t in [0, 1, target, *xs])


@optimism.mistake
def ends_forgotten(xs, target):
    """You are sometimes low. What does the gap do once t has passed the last point?"""
    return max(gap_at(t, xs, target) for t in [target, *xs, *(xs - 1e-9)])


@optimism.mistake
def right_of_the_target_only(xs, target):
    """You are right about half the time. Can a threshold be too low as well as too high?"""
    return max(gap_at(t, xs, target) for t in [1, *(xs[xs > target] - 1e-9)])


@optimism.mistake
def absolute_gap(xs, target):
    """You are sometimes high. Is a threshold that looks worse than it is an optimistic one?"""
    return max(abs(gap_at(t, xs, target)) for t in [0, 1, *xs, *(xs - 1e-9)])


@optimism.also_right
def with_a_small_step_and_plain_loops(xs, target):
    best = 0
    for t in [0, 1] + [x + step for x in xs.tolist() for step in (-1e-5, 1e-5)]:
        between = sum(min(t, target) < x <= max(t, target) for x in xs.tolist())
        best = max(best, abs(t - target) - between / len(xs))
    return best


hw.written(
    "why_so_loose",
    points=3,
    rubric=[
        "1 point: squares the measured factor, for some tens to about a hundred times too many examples.",
        "1 point: two of: any distribution; any class of that dimension; the union bound ignores overlap; "
        "the constants of the second sample.",
        "1 point: something that it gets right, such as the rate in n, or that finite d is enough to learn.",
    ],
)
