import math
from fractions import Fraction

import numpy as np
from scipy import optimize, stats

import ltcore
from autograder.course import Assignment, Draws, Plot, Values, mean_of_trials

from .answers import (
    deviation_probability,
    error_bar,
    hoeffding_bound,
    plot_bound,
    sample_fractions,
    sample_size,
)

hw = Assignment()


def decimal(rng, low, high, places=2):
    return round(rng.uniform(low, high), places)


def either_colour(rng, mu):
    return mu if rng.random() < 0.5 else round(1 - mu, 4)


# sample_fractions

draws = hw.function(
    "sample_fractions",
    points=2,
    judged_by=Draws(),
    reference=lambda n, mu, trials: (np.arange(n + 1) / n, stats.binom.pmf(np.arange(n + 1), n, mu)),
)
draws.public(n=10, mu=0.3, trials=400)
draws.public(n=10, mu=0.05, trials=1500)


@draws.hidden
def small_handfuls(rng):
    yield {"n": 1, "mu": decimal(rng, 0.15, 0.35), "trials": 1500}
    yield {"n": int(rng.integers(3, 9)), "mu": decimal(rng, 0.6, 0.85), "trials": 1000}


@draws.hidden
def larger_samples(rng):
    # With half a red marble expected, the binomial is furthest from a bell curve.
    n = int(rng.integers(15, 25))
    yield {"n": n, "mu": round(0.5 / n, 3), "trials": 2000}
    yield {"n": int(rng.integers(20, 30)), "mu": decimal(rng, 0.6, 0.75), "trials": 400}


@draws.mistake
def counts_returned(n, mu, trials, rng):
    """These are numbers of red marbles. What turns a count into a fraction of the sample?"""
    return rng.binomial(n, mu, size=trials)


@draws.mistake
def green_counted(n, mu, trials, rng):
    """Your draws centre on 1 - mu. Which outcome of your random draw stands for red?"""
    return (rng.random((trials, n)) > mu).mean(axis=1)


@draws.mistake
def averaged_over_trials(n, mu, trials, rng):
    """You return one number for each marble. Along which axis do the marbles of one sample lie?"""
    return (rng.random((trials, n)) < mu).mean(axis=0)


@draws.mistake
def bell_curve_rounded(n, mu, trials, rng):
    """Your mean and spread are about right, but a bell curve only approximates a count. Can you draw the
    marbles themselves?"""
    return np.clip(np.round(rng.normal(n * mu, math.sqrt(n * mu * (1 - mu)), trials)), 0, n) / n


@draws.also_right
def marble_by_marble(n, mu, trials, rng):
    return [sum(rng.random() < mu for _ in range(n)) / n for _ in range(trials)]


@draws.also_right
def coloured_columns(n, mu, trials, rng):
    return rng.choice([1, 0], size=(n, trials), p=[mu, 1 - mu]).mean(axis=0, dtype=np.float32)


# bad_sample_rate

rate = hw.function(
    "bad_sample_rate",
    points=1,
    judged_by=mean_of_trials(),
    reference=lambda n, mu, epsilon, trials: ltcore.deviation_probability(n, mu, epsilon),
)
rate.public(n=10, mu=0.4, epsilon=0.15, trials=1500)
rate.public(n=4, mu=0.5, epsilon=0.25, trials=1000)


@rate.hidden
def bins_of_several_kinds(rng):
    # Rounding at the boundary is the next question's subject, so only eighths, which are exact, lie on it.
    yield {"n": 8, "mu": either_colour(rng, 0.375), "epsilon": 0.125, "trials": 1000}
    for n, epsilon in [(3, 0.3013), (5, 0.2513), (6, 0.0913), (8, 0.1513)]:
        yield {"n": n, "mu": either_colour(rng, decimal(rng, 0.25, 0.4)), "epsilon": epsilon, "trials": 2500}


@rate.mistake
def only_too_red(n, mu, epsilon, trials, rng):
    """You count the samples with too many red marbles. Is that the only way to be far from mu?"""
    return np.mean(sample_fractions(n, mu, trials, rng) - mu > epsilon)


@rate.mistake
def good_samples_counted(n, mu, epsilon, trials, rng):
    """This is the share of samples that land near mu. Which ones did the question call bad?"""
    return np.mean(np.abs(sample_fractions(n, mu, trials, rng) - mu) <= epsilon)


@rate.mistake
def boundary_samples_counted(n, mu, epsilon, trials, rng):
    """You are right unless a sample can lie exactly epsilon from mu. Is such a sample bad?"""
    return np.mean(np.abs(sample_fractions(n, mu, trials, rng) - mu) >= epsilon)


@rate.also_right
def counted_in_a_loop(n, mu, epsilon, trials, rng):
    return sum(abs(rng.binomial(n, mu) / n - mu) > epsilon for _ in range(trials)) / trials


# deviation_probability

exact = hw.function("deviation_probability", points=3, reference=ltcore.deviation_probability)
exact.public(n=10, mu=0.3, epsilon=0.15)
exact.public(n=100, mu=0.5, epsilon=0.05)
exact.public(n=20, mu=0.1, epsilon=0.25)
exact.public(n=40, mu=0.8, epsilon=0.1)
exact.public(n=30, mu=0.5, epsilon=0.1333)


def off_the_boundary(rng, n, mu):
    while True:
        epsilon = decimal(rng, 0.3 * math.sqrt(mu * (1 - mu) / n), 3 * math.sqrt(mu * (1 - mu) / n), 4)
        ends = [n * (Fraction(str(mu)) + sign * Fraction(str(epsilon))) for sign in (1, -1)]
        if all(end.denominator > 1 for end in ends):
            return {"n": n, "mu": mu, "epsilon": epsilon}


@exact.hidden(draws=8)
def ordinary_bins(rng):
    return off_the_boundary(rng, int(rng.integers(10, 1000)), decimal(rng, 0.2, 0.8))


@exact.hidden
def lopsided_bins_and_tiny_samples(rng):
    for n in (1, 2, 3, 5, 8, 15, 30, 60):
        yield off_the_boundary(rng, n, either_colour(rng, decimal(rng, 0.02, 0.15)))
    yield {"n": 7, "mu": decimal(rng, 0.4, 0.6), "epsilon": 0.7}


@exact.hidden
def samples_exactly_epsilon_away(rng):
    yield {"n": 1000, "mu": 0.5, "epsilon": 0.05}
    yield {"n": 80, "mu": 0.8, "epsilon": 0.1}
    # Here a sample is only just bad, so too generous an allowance for rounding loses it.
    yield {"n": 300, "mu": decimal(rng, 0.3, 0.7), "epsilon": 0.0333}
    for _ in range(15):
        n = int(rng.choice([100, 200]))
        yield {"n": n, "mu": decimal(rng, 0.15, 0.85), "epsilon": decimal(rng, 0.01, 0.1)}


@exact.mistake
def boundary_counted_as_bad(n, mu, epsilon):
    """You are right unless a sample can lie exactly epsilon from mu. Is such a sample bad?"""
    return deviation_probability(n, mu, epsilon - 2e-9)


@exact.mistake
def rounding_at_the_boundary(n, mu, epsilon):
    """Rounding lets in a sample that is exactly epsilon away. Print `abs(k / n - mu)` at the boundary."""
    reds = np.arange(n + 1)
    return stats.binom.pmf(reds[np.abs(reds / n - mu) > epsilon], n, mu).sum()


@exact.mistake
def rounding_in_the_cutoffs(n, mu, epsilon):
    """Rounding moves one of your cutoffs by a whole marble. Print `40 * (0.8 - 0.1)`."""
    first, last = math.ceil(n * (mu - epsilon)), math.floor(n * (mu + epsilon))
    return stats.binom.cdf(first - 1, n, mu) + stats.binom.sf(last, n, mu)


@exact.mistake
def distance_rounded_to_four_places(n, mu, epsilon):
    """You miss samples that are only just bad. Epsilon has four decimal places, but does k / n?"""
    reds = np.arange(n + 1)
    return stats.binom.pmf(reds[np.round(np.abs(reds / n - mu), 4) > epsilon], n, mu).sum()


@exact.mistake
def upper_tail_only(n, mu, epsilon):
    """This is the chance of too many red marbles. What other samples are bad?"""
    return stats.binom.sf(math.floor(n * (mu + epsilon) + 1e-7), n, mu)


@exact.also_right
def with_exact_cutoffs(n, mu, epsilon):
    centre, reach = Fraction(str(mu)), Fraction(str(epsilon))
    first, last = max(math.ceil(n * (centre - reach)), 0), min(math.floor(n * (centre + reach)), n)
    return 1 - sum(math.comb(n, k) * mu**k * (1 - mu) ** (n - k) for k in range(first, last + 1))


# hoeffding_bound

bound = hw.function("hoeffding_bound", points=1, judged_by=Values(abs=0), reference=ltcore.hoeffding_bound)
bound.public(n=1000, epsilon=0.05)
bound.public(n=10, epsilon=0.1)


@bound.hidden
def useful_bounds(rng):
    return {"n": int(rng.integers(300, 2000)), "epsilon": decimal(rng, 0.04, 0.12, 3)}


@bound.hidden
def bounds_above_one(rng):
    return {"n": int(rng.integers(1, 30)), "epsilon": decimal(rng, 0.01, 0.1, 3)}


@bound.mistake
def one_sided(n, epsilon):
    """Your value is half the bound. A sample can miss mu on either side: where does that show?"""
    return math.exp(-2 * epsilon**2 * n)


@bound.mistake
def exponent_missing_its_2(n, epsilon):
    """Your bound falls too slowly as n grows. Compare your exponent with the formula, factor by factor."""
    return 2 * math.exp(-(epsilon**2) * n)


@bound.mistake
def epsilon_not_squared(n, epsilon):
    """Your bound is far too optimistic. Halving epsilon should take four times the data: does yours?"""
    return 2 * math.exp(-2 * epsilon * n)


@bound.mistake
def clipped_at_one(n, epsilon):
    """A probability cannot exceed 1, but a bound on it can. What does the question ask for then?"""
    return min(1, hoeffding_bound(n, epsilon))


@bound.also_right
def as_a_power(n, epsilon):
    return np.array(2 / np.exp(2 * epsilon * epsilon) ** n)


# plot_bound

picture = hw.function("plot_bound", points=2, judged_by=Plot())
picture.public(ns=[10, 25, 50, 100, 150, 200], mu=0.4, epsilon=0.1)


@picture.hidden
def other_bins(rng):
    for low, high in [(0.2, 0.3), (0.55, 0.65)]:
        ns = sorted(rng.choice(np.arange(5, 150), size=7, replace=False).tolist())
        yield {"ns": ns, "mu": decimal(rng, low, high), "epsilon": decimal(rng, 0.08, 0.14)}


@picture.mistake
def linear_axis(ns, mu, epsilon, ax):
    """On this axis every small probability looks like zero. Look up `ax.set_yscale`."""
    plot_bound(ns, mu, epsilon, ax)
    ax.set_yscale("linear")


@picture.mistake
def plotted_against_position(ns, mu, epsilon, ax):
    """Your x axis counts 0, 1, 2, ... What does `ax.plot` use for x when it is given only one list?"""
    ax.semilogy([deviation_probability(n, mu, epsilon) for n in ns], label="exact")
    ax.semilogy([hoeffding_bound(n, epsilon) for n in ns], label="bound")
    ax.set(xlabel="n", ylabel="probability")
    ax.legend()


@picture.also_right
def dots_under_a_smooth_bound(ns, mu, epsilon, ax):
    grid = np.linspace(min(ns), max(ns), 200)
    ax.semilogy(grid, 2 * np.exp(-2 * epsilon**2 * grid), "k--", label="bound")
    ax.scatter(ns[::-1], [deviation_probability(n, mu, epsilon) for n in ns[::-1]], label="truth")
    ax.set_xlabel("marbles")
    ax.set_ylabel("P(bad)")
    ax.legend()


hw.written(
    "why_the_gap",
    points=2,
    rubric=[
        "1 point: the spread of nu is largest at mu = 0.5, and a bound for every mu must cover that case.",
        "1 point: the exact probability needs mu, which the pollster does not know.",
    ],
)


# error_bar

bar = hw.function("error_bar", points=1, reference=ltcore.error_bar)
bar.public(n=1000, delta=0.05)
bar.public(n=50, delta=0.2)


@bar.hidden
def samples_small_and_large(rng):
    return {"n": int(10 ** rng.uniform(1, 6)), "delta": 10 ** rng.uniform(-6, -0.3)}


@bar.mistake
def root_not_taken(n, delta):
    """Put your answer back into the bound. Have you solved for epsilon, or for a power of it?"""
    return math.log(2 / delta) / (2 * n)


@bar.mistake
def leading_2_dropped(n, delta):
    """At your epsilon the bound is twice delta. What became of the factor in front of the exponential?"""
    return math.sqrt(math.log(1 / delta) / (2 * n))


@bar.mistake
def base_10_logarithm(n, delta):
    """Your error bar is about two thirds of the right one. Which logarithm undoes `exp`?"""
    return math.sqrt(math.log10(2 / delta) / (2 * n))


@bar.also_right
def by_root_finding(n, delta):
    return optimize.brentq(lambda epsilon: hoeffding_bound(n, epsilon) - delta, 0, 5)


# sample_size

size = hw.function(
    "sample_size", points=2, reference=lambda epsilon, delta: ltcore.finite_sample_size(1, epsilon, delta)
)
size.public(epsilon=0.05, delta=0.01)
size.public(epsilon=0.1, delta=0.05)


@size.hidden(draws=25)
def everyday_tolerances(rng):
    return {"epsilon": rng.uniform(0.03, 0.3), "delta": rng.uniform(0.01, 0.3)}


@size.hidden(draws=25)
def near_certainty(rng):
    return {"epsilon": rng.uniform(0.08, 0.3), "delta": 10 ** rng.uniform(-30, -3)}


@size.mistake
def rounded_down(epsilon, delta):
    """Evaluate the bound at your n. Is it at most delta yet?"""
    return int(math.log(2 / delta) / (2 * epsilon**2))


@size.mistake
def rounded_to_nearest(epsilon, delta):
    """You are right about half the time. If 184.4 marbles are needed, are 184 enough?"""
    return round(math.log(2 / delta) / (2 * epsilon**2))


@size.mistake
def not_rounded(epsilon, delta):
    """Your algebra is right, but nobody can draw part of a marble. Which whole number is safe?"""
    return math.log(2 / delta) / (2 * epsilon**2)


@size.mistake
def one_tail_only(epsilon, delta):
    """At your n the bound is about twice delta. What became of the factor in front of the exponential?"""
    return math.ceil(math.log(1 / delta) / (2 * epsilon**2))


@size.also_right
def counted_up(epsilon, delta):
    n = 1
    while hoeffding_bound(n, epsilon) > delta:
        n += 1
    return n


@size.also_right
def as_numpy_float(epsilon, delta):
    return np.ceil(-np.log(delta / 2) / 2 / epsilon**2)


# poll_size

poll = hw.function(
    "poll_size",
    points=1,
    uses=["sample_size"],
    reference=lambda margin, confidence: ltcore.finite_sample_size(1, margin, 1 - confidence),
)
poll.public(margin=0.03, confidence=0.95)
poll.public(margin=0.05, confidence=0.9)


@poll.hidden(draws=25)
def other_polls(rng):
    return {"margin": rng.uniform(0.035, 0.15), "confidence": rng.uniform(0.8, 0.999)}


@poll.mistake
def confidence_used_as_delta(margin, confidence):
    """Your poll shrinks as the confidence rises. Delta is the chance of being wrong: what is it at 95%?"""
    return sample_size(margin, confidence)


@poll.mistake
def margin_halved(margin, confidence):
    """You ask four times too many people. The margin already reaches to each side of the truth."""
    return sample_size(margin / 2, 1 - confidence)


@poll.also_right
def from_the_formula(margin, confidence):
    return np.ceil(np.log(2 / (1 - confidence)) / (2 * margin**2))


# my_margin


@hw.personal(pool=60)
def client(rng):
    # Few interviews and a large remainder, so that part of an interview shows in the fourth figure.
    cost = int(rng.integers(20, 61))
    return {
        "budget": cost * int(rng.integers(80, 200)) + int(cost * rng.uniform(0.6, 0.8)),
        "cost": cost,
        "confidence": float(rng.choice([0.9, 0.92, 0.95, 0.98, 0.99])),
    }


margin = hw.value(
    "my_margin",
    points=1,
    judged_by=Values(rel=1e-3),
    reference=lambda my: ltcore.error_bar(my.budget // my.cost, 1 - my.confidence),
)


@margin.mistake
def dollars_as_people(my):
    """That margin would need one interview for every dollar. How many people can you afford to ask?"""
    return error_bar(my.budget, 1 - my.confidence)


@margin.mistake
def confidence_as_delta(my):
    """`error_bar` takes the chance of being wrong. Is that what your client stated?"""
    return error_bar(my.budget // my.cost, my.confidence)


@margin.mistake
def part_of_an_interview(my):
    """You are very close. Does your budget buy a whole number of interviews?"""
    return error_bar(my.budget / my.cost, 1 - my.confidence)


@margin.also_right
def typed_to_four_figures(my):
    return float(f"{math.sqrt(math.log(2 / (1 - my.confidence)) / (2 * (my.budget // my.cost))):.4g}")


# risk_interval


def clipped_interval(predictions, labels, delta):
    reach = ltcore.error_bar(len(labels), delta)
    return tuple(np.clip(np.mean(predictions != labels) + np.array([-reach, reach]), 0, 1))


def classified(rng, n, risk):
    labels = rng.choice([-1, 1], size=n)
    is_wrong = rng.permutation(n) < round(risk * n)
    return {
        "predictions": np.where(is_wrong, -labels, labels),
        "labels": labels,
        "delta": decimal(rng, 0.01, 0.2),
    }


interval = hw.function("risk_interval", points=2, reference=clipped_interval)
interval.public(predictions=np.array([1, -1, 1, 1] * 5), labels=np.array([1, -1, -1, 1] * 5), delta=0.5)
interval.public(predictions=np.array([1, -1, 1, 1, -1]), labels=np.array([1, -1, 1, 1, 1]), delta=0.1)


@interval.hidden(draws=5)
def middling_classifiers(rng):
    return classified(rng, int(rng.integers(200, 500)), rng.uniform(0.2, 0.4))


@interval.hidden
def very_good_and_very_bad_classifiers(rng):
    for risk in (0, 0.05, 0.9, 1):
        yield classified(rng, int(rng.integers(20, 80)), risk)


@interval.mistake
def accuracy_for_risk(predictions, labels, delta):
    """Your interval is centred on the share of right predictions. Which marbles are red?"""
    centre, reach = np.mean(predictions == labels), error_bar(len(labels), delta)
    return max(centre - reach, 0), min(centre + reach, 1)


@interval.mistake
def ends_not_cut_off(predictions, labels, delta):
    """Look at the ends of your interval. Could a risk take those values?"""
    centre, reach = np.mean(predictions != labels), error_bar(len(labels), delta)
    return centre - reach, centre + reach


@interval.also_right
def from_the_products(predictions, labels, delta):
    centre = (1 - predictions @ labels / labels.size) / 2
    return np.clip([centre + side * error_bar(labels.size, delta) for side in (-1, 1)], 0, 1)


# breaks_the_guarantee

breaks = hw.choice("breaks_the_guarantee", points=1, options="abcde", several=True)


@breaks.mistake
def copies_taken_as_evidence():
    """One more change breaks it. The bin model assumes something about how the draws relate: what?"""
    return ["b"]


@breaks.mistake
def choosing_taken_as_harmless():
    """One more change breaks it. When must h be fixed, for its mistakes to be like marbles in a bin?"""
    return ["d"]


@breaks.mistake
def size_of_the_model_blamed():
    """Once h is fixed, each example is simply red or not. Does the bin know how h was built?"""
    return ["b", "d", "e"]


@breaks.also_right
def as_one_string():
    return "D, B"


# least_safe_size


def last_unsafe_size_plus_one(mu, epsilon, delta):
    sizes = range(1, ltcore.finite_sample_size(1, epsilon, delta))
    return 1 + max((n for n in sizes if ltcore.deviation_probability(n, mu, epsilon) > delta), default=0)


safe = hw.function("least_safe_size", points=3, reference=last_unsafe_size_plus_one)
safe.public(mu=0.5, epsilon=0.2, delta=0.1)
safe.public(mu=0.15, epsilon=0.15, delta=0.12)
safe.public(mu=0.02, epsilon=0.4, delta=0.1)


def jagged_case(rng, low, high):
    """Draw until the exact probability dips under delta and comes back, with no near-tie to round."""
    while True:
        mu, epsilon = either_colour(rng, decimal(rng, low, high)), decimal(rng, 0.17, 0.26)
        delta = decimal(rng, 0.05, 0.2, 3)
        gaps = np.array([ltcore.deviation_probability(n, mu, epsilon) - delta for n in range(1, 70)])
        if np.abs(gaps).min() > 1e-6 and np.count_nonzero(np.diff(gaps > 0)) > 1:
            return {"mu": mu, "epsilon": epsilon, "delta": delta}


@safe.hidden(draws=4)
def balanced_bins(rng):
    return jagged_case(rng, 0.3, 0.5)


@safe.hidden
def lopsided_bins(rng):
    for _ in range(3):
        yield jagged_case(rng, 0.08, 0.2)
    yield {"mu": 0.01, "epsilon": decimal(rng, 0.3, 0.4), "delta": 0.2}
    # The first five sizes are good enough and the sixth is not. A longer lull needs a far longer search.
    yield {"mu": either_colour(rng, 0.03), "epsilon": 0.13, "delta": decimal(rng, 0.145, 0.165, 3)}


@safe.mistake
def first_dip(mu, epsilon, delta):
    """Your n is good enough, but a larger one is not. Where could a search start and never be surprised?"""
    n = 1
    while deviation_probability(n, mu, epsilon) > delta:
        n += 1
    return n


@safe.mistake
def a_few_sizes_ahead(mu, epsilon, delta):
    """Several good sizes in a row prove nothing about the next. From which size on do you have a proof?"""
    n = 1
    while any(deviation_probability(size, mu, epsilon) > delta for size in range(n, n + 5)):
        n += 1
    return n


@safe.mistake
def hoeffding_size_returned(mu, epsilon, delta):
    """That size is safe, and so is every larger one. Could a smaller size be safe too?"""
    return sample_size(epsilon, delta)


@safe.mistake
def last_unsafe_size(mu, epsilon, delta):
    """You are very close. Work out the exact probability at the n that you return."""
    n = sample_size(epsilon, delta)
    while n > 0 and deviation_probability(n, mu, epsilon) <= delta:
        n -= 1
    return n


@safe.also_right
def scanned_upwards(mu, epsilon, delta):
    answer = 1
    for n in range(1, sample_size(epsilon, delta) + 1):
        if deviation_probability(n, mu, epsilon) > delta:
            answer = n + 1
    return answer


hw.written(
    "reading_an_error_bar",
    points=3,
    rubric=[
        "1 point: the interval holds with probability 1 - delta over samples, not with certainty.",
        "1 point: the bound says that the two risks are close, not that they are small.",
        "1 point: a correct claim, with a confidence level and an interval around 0.30.",
    ],
)
