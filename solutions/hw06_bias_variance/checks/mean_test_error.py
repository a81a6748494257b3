import itertools
from functools import partial

import numpy as np

from autograder.course import mean_of_trials

from ..answers import mean_test_error
from . import hw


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


def wrong_way_round(x, y):
    """Ignores its sample, and predicts 0 above 0.5 and 3 below."""
    return lambda points: np.where(np.greater(points, 0.5), 0.0, 3.0)


def exact_test_error(learner, sampler, n, trials, watch):
    """Sum over the four kinds of example, for every sample and every test example."""
    flip = sampler.keywords["flip"]
    x, y = np.array([0.25, 0.25, 0.75, 0.75]), np.array([0.0, 3.0, 3.0, 0.0])
    chances = np.array([1 - flip, flip, 1 - flip, flip]) / 2
    samples = map(list, itertools.product(range(4), repeat=n))
    return sum(chances[s].prod() * chances @ (learner(x[s], y[s])(x) - y) ** 2 for s in samples)


def step_case(n, flip, trials, learner=copy_from_the_same_side, watch=False):
    sampler = partial(step_sample, flip=round(flip, 3))
    return {"learner": learner, "sampler": sampler, "n": n, "trials": trials, "watch": watch}


# Labels and predictions are 0 or 3, so each trial lies in [0, 9] however many test examples it averages.
# The trials are also independent, so the Chernoff bound applies.
tested = hw.function(
    "mean_test_error", points=2, judged_by=mean_of_trials(high=9), reference=exact_test_error
)


@tested.probe
def with_fresh_test_examples(mean_test_error, learner, sampler, n, trials, watch, rng):
    """Calls your function. With `watch`, also checks that two fits are not scored on one test example."""
    first = {}

    # A large shared test set gives a good estimate, so only watching tells it apart. Later fits predict
    # nan at the first fit's first test input, which spoils the result only if it is counted again.
    def watched_learner(x, y):
        predictor, sample = learner(x, y), list(x)

        def predict(points):
            if not first:
                first.update(sample=sample, point=np.ravel(points)[0])
            is_reused = np.equal(points, first["point"]) & (sample != first["sample"])
            first["is_reused"] = first.get("is_reused") or is_reused.any()
            return np.where(is_reused, np.nan, predictor(points))

        return predict

    estimate = mean_test_error(watched_learner if watch else learner, sampler, n, trials, rng)
    if first.get("is_reused") and np.isnan(estimate).any():
        raise ValueError("two fits were scored on the same test example: each trial needs fresh ones")
    return estimate


tested.public(**step_case(2, 0.05, trials=400))
tested.public(**step_case(1, 0.0, trials=100, learner=always_zero, watch=True))


@tested.hidden
def with_and_without_noise(rng):
    # Here one fit has a risk of 0 or 4.5, so it is never mistaken for the mean, 2.25.
    yield step_case(2, 0.0, trials=300)
    # These are enough trials to tell samples of one example from samples of two.
    yield step_case(1, rng.uniform(0.005, 0.02), trials=350)
    yield step_case(4, rng.uniform(0.25, 0.35), trials=150)
    yield step_case(5, 0.0, trials=30, watch=True)
    # Here one test example gives an error of 0 or 9, so it is never mistaken for the mean, 4.5.
    yield step_case(3, 0.1, trials=50, learner=always_zero)
    # Here every error is 9, so no small constant is mistaken for an error that was not squared.
    yield step_case(1, 0.0, trials=50, learner=wrong_way_round)


@tested.mistake(credit=0.25)
def tested_on_the_training_sample(learner, sampler, n, trials, rng):
    """Your error is too good to be true. Has the learner already seen the examples that you test on?"""
    samples = [sampler(n, rng) for _ in range(trials)]
    return np.mean([(learner(x, y)(x) - y) ** 2 for x, y in samples])


@tested.mistake(credit=0.5)
def error_not_squared(learner, sampler, n, trials, rng):
    """Your result is in the units of y. Which loss does the true risk use in this homework?"""
    return mean_test_error(learner, sampler, n, trials, rng) / 3


@tested.mistake(credit=0.25)
def fitted_only_once(learner, sampler, n, trials, rng):
    """This is the true risk of one particular fit. What else should change from trial to trial?"""
    predictor = learner(*sampler(n, rng))
    x, y = sampler(trials, rng)
    return np.mean((predictor(x) - y) ** 2)


@tested.mistake(credit=0.5)
def one_test_example_reused(learner, sampler, n, trials, rng):
    """This is the mean error on one particular example. Does each trial get a test example of its own?"""
    x, y = sampler(1, rng)
    return np.mean([(learner(*sampler(n, rng))(x) - y) ** 2 for _ in range(trials)])


@tested.mistake(credit=0.75)
def one_test_set_reused(learner, sampler, n, trials, rng):
    """Every fit meets the same test set, so your trials share its luck. Where should it be drawn?"""
    x, y = sampler(200, rng)
    return np.mean([(learner(*sampler(n, rng))(x) - y) ** 2 for _ in range(trials)])


@tested.also_right
def twenty_held_out_each_time(learner, sampler, n, trials, rng):
    total = 0
    for _ in range(trials):
        x, y = sampler(n + 20, rng)
        misses = learner(x[:n], y[:n])(x[n:]) - y[n:]
        total += misses @ misses / 20
    return total / trials
