import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

import ltcore
from autograder.course import AnyOrder, Assignment, Plot, mean_of_trials

from .answers import (
    average_error,
    best_possible_error,
    consistent_targets,
    count_consistent,
    mirror_rule,
    off_sample_error,
)
from .handout import farthest, majority, nearest

hw = Assignment()


def random_labels(rng, size):
    return rng.choice([-1, 1], size).tolist()


def some_inputs(rng, bits, distinct, repeats=0):
    x = rng.choice(2**bits, distinct, replace=False).tolist()
    return rng.permutation(x + [x[i % distinct] for i in range(repeats)]).tolist()


def sample_of(rng, bits, distinct, repeats=0):
    x, target = some_inputs(rng, bits, distinct, repeats), random_labels(rng, 2**bits)
    return {"bits": bits, "x": x, "y": [target[i] for i in x]}


def contradictory(rng, bits, distinct):
    """The two clashing examples come first and last, so comparing neighbours does not find them."""
    sample = sample_of(rng, bits, distinct)
    return sample | {"x": [*sample["x"], sample["x"][0]], "y": [*sample["y"], -sample["y"][0]]}


def random_family(rng, bits, size):
    family = {}
    while len(family) < size:
        family[tuple(random_labels(rng, 2**bits))] = None
    return list(family)


def as_rows(bits, x):
    return ltcore.boolean_inputs(bits)[np.array(x, dtype=int)]


# mirror_rule

mirror = hw.function("mirror_rule", points=1)
mirror.public(picture=np.array([[0, 1, 0], [0, 1, 0], [1, 0, 1]]))
mirror.public(picture=np.array([[1, 1, 0], [1, 0, 0], [1, 1, 0]]))
mirror.public(picture=np.array([[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1]]))


@mirror.hidden
def pictures_of_several_sizes(rng):
    for size in (2, 3, 4, 5):
        for row in range(size):
            picture = rng.integers(2, size=(size, size))
            picture = np.where(np.arange(size) < size / 2, picture, picture[:, ::-1])
            yield {"picture": picture.copy()}
            picture[row, row % (size // 2)] ^= 1
            yield {"picture": picture}


@mirror.mistake
def flipped_upside_down(picture):
    """You swap top and bottom. Which axis of the array runs from left to right?"""
    return mirror_rule(picture.T)


@mirror.mistake
def true_or_false(picture):
    """You recognise the right pictures, but return True or False. What are the two labels?"""
    return np.array_equal(picture, picture[:, ::-1])


@mirror.mistake
def only_outer_columns(picture):
    """You compare the first column with the last. Is that enough in a wider picture?"""
    return 1 if (picture[:, 0] == picture[:, -1]).all() else -1


@mirror.mistake
def turned_half_round(picture):
    """You swap top and bottom as well as left and right. Which axes does your flip reverse?"""
    return 1 if np.array_equal(picture, np.flip(picture)) else -1


@mirror.also_right
def row_by_row(picture):
    return 2 * all(row == row[::-1] for row in picture.tolist()) - 1


# the_query

verdict = hw.choice("the_query", points=1, options="abcde")


@verdict.mistake
def symmetry_preferred():
    """Both rules fit every example. Does your preference come from the data, or from you?"""
    return "a"


@verdict.mistake
def simplicity_preferred():
    """Preferring simple rules is often wise, but it is an assumption about f. What if you make none?"""
    return "b"


@verdict.mistake
def more_data_trusted():
    """Take any function that fits, and change its label on the query alone. Which example rules it out?"""
    return "c"


@verdict.mistake
def vote_trusted():
    """Use your `count_consistent`: add the query as an example, first with one label and then the other."""
    return "e"


@verdict.also_right
def as_a_capital():
    return "D"


# count_targets

total = hw.function(
    "count_targets", points=1, reference=lambda bits: ltcore.count_consistent_targets(as_rows(bits, []), [])
)
total.public(bits=1)
total.public(bits=3)
total.public(bits=7)
total.public(bits=10)


@total.hidden
def few_bits(rng):
    for bits in (2, 4, 5):
        yield {"bits": bits}


@total.hidden
def enormous_counts(rng):
    for bits in (6, int(rng.integers(8, 10)), 11):
        yield {"bits": bits}


@total.mistake
def inputs_counted(bits):
    """That is the number of inputs. A target makes a choice at each of them: how many ways are there?"""
    return 2**bits


@total.mistake
def inputs_squared(bits):
    """You square the number of inputs. Does one more input add to the number of tables, or multiply it?"""
    return (2**bits) ** 2


@total.mistake
def numpy_overflow(bits):
    """Your formula is right, but numpy's integers wrap round after 63 bits. Which integers never do?"""
    return np.power(2, 2**bits)


@total.mistake
def power_of_floats(bits):
    """Your formula is right, but a float cannot hold the largest counts. Which power keeps integers?"""
    return math.pow(2, 2**bits)


@total.also_right
def by_shifting(bits):
    return 1 << (1 << bits)


# count_consistent

fitting = hw.function(
    "count_consistent",
    points=3,
    reference=lambda bits, x, y: ltcore.count_consistent_targets(as_rows(bits, x), y),
)
fitting.public(bits=3, x=[0, 5, 6], y=[1, -1, 1])
fitting.public(bits=2, x=[3, 1, 3], y=[1, -1, 1])
fitting.public(bits=2, x=[3, 1, 3], y=[1, -1, -1])
fitting.public(bits=1, x=[], y=[])
fitting.public(bits=11, x=[2000, 7], y=[1, 1])


@fitting.hidden
def different_inputs(rng):
    for bits, distinct in [(2, 4), (3, 0), (4, int(rng.integers(3, 12))), (7, 20), (11, 9)]:
        yield sample_of(rng, bits, distinct)


@fitting.hidden
def repeated_inputs(rng):
    for bits, distinct, repeats in [(1, 2, 3), (3, 1, 2), (4, int(rng.integers(4, 9)), 3), (5, 12, 6)]:
        yield sample_of(rng, bits, distinct, repeats)


@fitting.hidden
def samples_that_may_contradict_themselves(rng):
    for bits, distinct in [(1, 1), (3, 4), (5, 9)]:
        yield contradictory(rng, bits, distinct)
        yield sample_of(rng, bits, distinct)


@fitting.mistake
def repeats_counted_again(bits, x, y):
    """You are right unless an example is repeated. Does seeing it again rule out any more targets?"""
    return 2 ** (2**bits - len(x)) if count_consistent(bits, x, y) else 0


@fitting.mistake
def contradiction_ignored(bits, x, y):
    """You are right unless one input has both labels. How many targets fit such a sample?"""
    return 2 ** (2**bits - len(set(x)))


@fitting.mistake
def unseen_inputs_counted(bits, x, y):
    """That is the number of unseen inputs. In how many ways can a target label them?"""
    return 2**bits - len(set(x)) if count_consistent(bits, x, y) else 0


@fitting.mistake
def divided_as_floats(bits, x, y):
    """Your count overflows when it is large. Does one of your operations, such as `/`, make a float?"""
    return 2 ** (2**bits) / 2 ** len(set(x)) if count_consistent(bits, x, y) else 0


@fitting.also_right
def choices_multiplied(bits, x, y):
    allowed = [{-1, 1} for _ in range(2**bits)]
    for i, label in zip(x, y, strict=True):
        allowed[i] &= {label}
    return math.prod(len(labels) for labels in allowed)


# my_digits


def decimal_log_of_count(bits, examples):
    return (2**bits - examples) * Decimal(2).log10()


@hw.personal(pool=60)
def camera(rng):
    while True:
        bits, examples = int(rng.integers(16, 21)), int(rng.integers(2000, 30000))
        # Far from a whole number, so that rounding cannot decide the answer.
        if 0.1 < decimal_log_of_count(bits, examples) % 1 < 0.9:
            return {"bits": bits, "examples": examples}


digits = hw.value(
    "my_digits", points=1, reference=lambda my: int(decimal_log_of_count(my.bits, my.examples)) + 1
)


@digits.mistake
def one_digit_short(my):
    """You are very close. Try your method on a count that you can see, such as 1024."""
    return int((2**my.bits - my.examples) * math.log10(2))


@digits.mistake
def examples_ignored(my):
    """That is the length of the number of all targets. What does each example do to the count?"""
    return int(2**my.bits * math.log10(2)) + 1


@digits.mistake
def natural_logarithm(my):
    """That is more than twice too many. Which base of logarithm counts decimal digits?"""
    return int((2**my.bits - my.examples) * math.log(2)) + 1


@digits.also_right
def from_the_count_itself(my):
    return np.ceil(math.log10(1 << (2**my.bits - my.examples)))


# consistent_targets

listed = hw.function(
    "consistent_targets",
    points=2,
    judged_by=AnyOrder(),
    reference=lambda bits, x, y: list(map(tuple, ltcore.consistent_targets(as_rows(bits, x), y).tolist())),
)
listed.public(bits=2, x=[2, 0], y=[1, -1])
listed.public(bits=1, x=[], y=[])
listed.public(bits=2, x=[1, 3, 1], y=[1, 1, -1])


@listed.hidden
def tidy_samples(rng):
    yield {"bits": 3, "x": [6, 1, 4, 3], "y": [1, -1, *random_labels(rng, 2)]}
    for bits, distinct in [(1, 1), (2, 4), (3, 3), (3, 6)]:
        yield sample_of(rng, bits, distinct)


@listed.hidden
def empty_repeated_and_contradictory_samples(rng):
    yield sample_of(rng, 2, 0)
    yield sample_of(rng, 3, 5, repeats=3)
    yield contradictory(rng, 2, 2)
    yield contradictory(rng, 3, 5)


@listed.mistake
def last_label_wins(bits, x, y):
    """You are right unless one input has both labels. Check each of your tables against every example."""
    seen = dict(zip(x, y, strict=True))
    return consistent_targets(bits, list(seen), list(seen.values()))


@listed.mistake
def one_example_is_enough(bits, x, y):
    """You keep a target that fits some of the examples. How many must it fit?"""
    tables = itertools.product([-1, 1], repeat=2**bits)
    return [table for table in tables if any(table[i] == label for i, label in zip(x, y, strict=True))]


@listed.mistake
def only_unseen_labels(bits, x, y):
    """Your tables are too short. A table has an entry for every input, seen or not."""
    unseen = [i for i in range(2**bits) if i not in x]
    return [tuple(table[i] for i in unseen) for table in consistent_targets(bits, x, y)]


@listed.also_right
def as_a_set_of_products(bits, x, y):
    examples = set(zip(x, y, strict=True))
    return set(itertools.product(*([s for s in (1, -1) if (i, -s) not in examples] for i in range(2**bits))))


@listed.also_right
def as_rows_of_an_array(bits, x, y):
    tables = 1 - 2 * (np.arange(2**2**bits)[:, None] >> np.arange(2**bits) & 1)
    return tables[(tables[:, x] == y).all(axis=1)]


# off_sample_error


def error_by_ltcore(h, target, x):
    bits = len(target).bit_length() - 1
    places = 2 ** np.arange(bits)[::-1]
    return ltcore.off_training_error(
        lambda rows: np.array(h)[rows @ places], as_rows(bits, x), [target[i] for i in x], targets=[target]
    )


off = hw.function("off_sample_error", points=2, reference=error_by_ltcore)
off.public(h=(1, 1, -1, -1), target=(-1, 1, 1, -1), x=[0])
off.public(h=(1, 1, 1, 1, -1, -1, -1, -1), target=(1, -1, 1, 1, -1, 1, 1, -1), x=[3, 6, 3, 0])


def scored(rng, bits, distinct, wrong, repeats=0):
    """h errs on `wrong` unseen inputs, and on one seen input."""
    x, target = some_inputs(rng, bits, distinct, repeats), random_labels(rng, 2**bits)
    errors = [x[0], *rng.permutation([i for i in range(2**bits) if i not in x])[:wrong]]
    h = [-label if i in errors else label for i, label in enumerate(target)]
    return {"h": tuple(h), "target": tuple(target), "x": x}


@off.hidden
def inputs_seen_once(rng):
    for bits, distinct, wrong in [
        (1, 1, 1),
        (2, 1, 0),
        (3, 3, 2),
        (4, 5, 8),
        (5, 9, int(rng.integers(1, 20))),
    ]:
        yield scored(rng, bits, distinct, wrong)


@off.hidden
def inputs_seen_again(rng):
    for bits, distinct, wrong in [(3, 2, 5), (4, 6, 3), (5, 8, int(rng.integers(1, 20)))]:
        yield scored(rng, bits, distinct, wrong, repeats=3)


@off.mistake
def seen_inputs_scored(h, target, x):
    """You score every input. Which ones could the learner simply have remembered?"""
    return np.mean(np.not_equal(h, target))


@off.mistake
def divided_by_all_inputs(h, target, x):
    """You count the right mistakes, but a hypothesis that always errs should score 1. A fraction of what?"""
    return sum(h[i] != target[i] for i in range(len(h)) if i not in x) / len(h)


@off.mistake
def repeats_subtracted(h, target, x):
    """You are right unless `x` repeats an input. How many inputs are unseen then?"""
    return sum(h[i] != target[i] for i in range(len(h)) if i not in x) / (len(h) - len(x))


@off.also_right
def by_deleting_the_seen(h, target, x):
    return np.delete(np.array(h) != np.array(target), x).mean()


# average_error

FIRST_PIXEL, LAST_PIXEL = (-1, -1, -1, -1, 1, 1, 1, 1), (-1, 1, -1, 1, -1, 1, -1, 1)
PIXELS_VOTE, TWO_PIXELS_ON = (-1, -1, -1, 1, -1, 1, 1, 1), (-1, -1, -1, -1, -1, -1, 1, 1)
SMALL_FAMILY = [FIRST_PIXEL, LAST_PIXEL, PIXELS_VOTE, TWO_PIXELS_ON]

average = hw.function("average_error", points=2)
average.public(learner=nearest, bits=3, family=SMALL_FAMILY, x=[6, 1, 3])
average.public(learner=farthest, bits=3, family=SMALL_FAMILY[:3], x=[0, 7, 7, 2])


@average.hidden
def other_learners_and_families(rng):
    for learner in (nearest, majority, farthest):
        for bits, size, distinct, repeats in [(3, 1, 3, 0), (3, 5, 2, 2), (4, 7, 5, 0)]:
            x = some_inputs(rng, bits, distinct, repeats)
            yield {"learner": learner, "bits": bits, "family": random_family(rng, bits, size), "x": x}


@average.mistake
def trained_once(learner, bits, family, x):
    """You score one hypothesis against every target. Do all the targets give the learner the same sample?"""
    h = learner(bits, x, [family[0][i] for i in x])
    return np.mean([off_sample_error(h, target, x) for target in family])


@average.mistake
def labels_taken_by_position(learner, bits, family, x):
    """Your learner gets the labels of the inputs 0, 1, 2, ... Which inputs are in the sample?"""
    return np.mean([off_sample_error(learner(bits, x, target[: len(x)]), target, x) for target in family])


@average.mistake
def errors_added(learner, bits, family, x):
    """Your error grows with the size of the family. What turns a total into an average?"""
    return average_error(learner, bits, family, x) * len(family)


@average.mistake
def draw_assumed(learner, bits, family, x):
    """You always return 1/2. Must that be the average when the family holds only some of the targets?"""
    return 0.5


@average.also_right
def all_at_once(learner, bits, family, x):
    targets, seen = np.array(family), np.unique(x)
    guesses = np.array([learner(bits, seen, labels) for labels in targets[:, seen]])
    return np.delete(guesses != targets, seen, axis=1).mean()


hw.written(
    "why_a_draw",
    points=3,
    rubric=[
        "1 point: pairs each target with the one that differs only at an unseen input (or at all of them).",
        "1 point: both give the same sample, hence the same hypothesis, which is wrong there for just one.",
        "1 point: concludes for the average over all unseen inputs and all targets.",
    ],
)


# nemesis

enemy = hw.function("nemesis", points=2)
enemy.public(learner=nearest, bits=2, x=[0, 3], y=[-1, 1])
enemy.public(learner=majority, bits=3, x=[5, 2, 7], y=[1, -1, 1])


def with_both_labels(rng, learner, bits, distinct):
    """The last example repeats the first."""
    x, y = some_inputs(rng, bits, distinct), [1, -1, *random_labels(rng, distinct - 2)]
    return {"learner": learner, "bits": bits, "x": [*x, x[0]], "y": [*y, y[0]]}


@enemy.hidden
def learners_that_fit_the_sample(rng):
    for bits, distinct in [(2, 3), (3, 3), (5, 7)]:
        yield with_both_labels(rng, nearest, bits, distinct)


@enemy.hidden
def learners_that_do_not(rng):
    for learner in (majority, farthest):
        yield with_both_labels(rng, learner, 3, 4)
        yield with_both_labels(rng, learner, 5, 6)


@enemy.mistake
def everything_flipped(learner, bits, x, y):
    """The learner is wrong everywhere, but would your target have produced this sample?"""
    return [-label for label in learner(bits, x, y)]


@enemy.mistake
def learner_trusted_on_the_sample(learner, bits, x, y):
    """You are right if the learner fits its examples. Does `majority`? Where else are the true labels?"""
    return [label if i in x else -label for i, label in enumerate(learner(bits, x, y))]


@enemy.also_right
def with_an_array(learner, bits, x, y):
    target = np.where(np.array(learner(bits, x, y)) == 1, -1.0, 1.0)
    target[x] = y
    return target


# plot_race

race = hw.function("plot_race", points=2, judged_by=Plot())
race.public(learners=[nearest, farthest], bits=3, family=SMALL_FAMILY, order=[6, 1, 3, 4, 0, 7, 2, 5])


@race.hidden
def other_races(rng):
    for learners, bits in [([majority, nearest, farthest], 3), ([nearest], 4)]:
        while True:
            family, order = random_family(rng, bits, 3), rng.permutation(2**bits).tolist()
            curves = [[average_error(one, bits, family, order[:n]) for n in range(1, 8)] for one in learners]
            # A flat curve could not be told from the line at 1/2.
            if np.ptp(curves, axis=1).min() > 0.1:
                break
        yield {"learners": learners, "bits": bits, "family": family, "order": order}


def finish_race(ax):
    ax.axhline(0.5)
    ax.set(xlabel="n", ylabel="error")
    ax.legend()


@race.mistake
def plotted_against_position(learners, bits, family, order, ax):
    """Your curves start at n = 0. What does `ax.plot` use for x when it is given only one list?"""
    for learner in learners:
        ax.plot([average_error(learner, bits, family, order[:n]) for n in range(1, 2**bits)], label="learner")
    finish_race(ax)


@race.mistake
def order_ignored(learners, bits, family, order, ax):
    """Your samples are the inputs 0, 1, 2, ... Which inputs should the learner see first?"""
    sizes = range(1, 2**bits)
    for learner in learners:
        ax.plot(sizes, [average_error(learner, bits, family, list(range(n))) for n in sizes], label="learner")
    finish_race(ax)


@race.also_right
def with_markers_and_a_drawn_line(learners, bits, family, order, ax):
    sizes = np.arange(len(order) - 1, 0, -1)
    ax.hlines(0.5, 0, len(order), colors="grey")
    for learner in reversed(learners):
        errors = [average_error(learner, bits, family, order[:n]) for n in sizes]
        ax.plot(sizes, errors, "o--", label=learner.__name__)
    ax.set(xlabel="examples", ylabel="error", ylim=(0, 1))
    ax.legend()


# best_possible_error

limit = hw.function("best_possible_error", points=3)
limit.public(family=SMALL_FAMILY, x=[0])
limit.public(family=SMALL_FAMILY, x=[3, 7, 3])
limit.public(family=[(1, 1, -1, -1), (1, -1, 1, -1), (1, -1, -1, 1), (-1, 1, 1, 1)], x=[0])


@limit.hidden
def small_families(rng):
    for bits, size, distinct in [(2, 1, 1), (3, 3, 1), (3, 7, 2), (4, 9, 2), (5, 11, 1)]:
        yield {"family": random_family(rng, bits, size), "x": some_inputs(rng, bits, distinct)}


@limit.hidden
def larger_families_and_repeated_inputs(rng):
    yield {"family": list(itertools.product([-1, 1], repeat=4)), "x": some_inputs(rng, 2, 2, repeats=1)}
    for bits, size, distinct in [(3, 30, 3), (3, 20, 7), (4, 25, 3)]:
        yield {"family": random_family(rng, bits, size), "x": some_inputs(rng, bits, distinct, repeats=2)}


def look_alikes(family, x):
    samples = {tuple(target[i] for i in x) for target in family}
    return [[target for target in family if tuple(target[i] for i in x) == labels] for labels in samples]


@limit.mistake
def sample_not_used(family, x):
    """Your learner returns the same table whatever it is shown. What do the labels of `x` tell it?"""
    share = (np.delete(family, x, axis=1) == 1).mean(axis=0)
    return np.minimum(share, 1 - share).mean()


@limit.mistake
def samples_weighted_equally(family, x):
    """You give each possible sample the same weight. Is the average over samples, or over targets?"""
    return np.mean([best_possible_error(group, x) for group in look_alikes(family, x)])


@limit.mistake
def hypothesis_kept_in_the_family(family, x):
    """Your learner always returns a member of the family. Could a table outside it do better?"""
    totals = [
        min(sum(off_sample_error(h, target, x) for target in group) for h in group)
        for group in look_alikes(family, x)
    ]
    return sum(totals) / len(family)


@limit.also_right
def by_running_the_best_learner(family, x):
    def vote(bits, x, y):
        targets = np.array(family)
        return np.where(targets[(targets[:, x] == y).all(axis=1)].sum(axis=0) > 0, 1, -1)

    return average_error(vote, len(family[0]).bit_length() - 1, family, x)


# fooled_rate


def chance_of_no_mistake(h, target, n, trials):
    return float(Fraction(int(np.equal(h, target).sum()), len(target)) ** n)


fooled = hw.function("fooled_rate", points=2, judged_by=mean_of_trials(), reference=chance_of_no_mistake)
fooled.public(h=FIRST_PIXEL, target=PIXELS_VOTE, n=4, trials=3000)
fooled.public(h=(1, -1, -1, 1), target=(1, -1, -1, -1), n=2, trials=3000)


@fooled.hidden
def other_hypotheses(rng):
    # The first two err only at an end of the table, where a range that is off by one shows.
    for size, errors, n in [(4, [3], 3), (4, [0], 1), (8, [rng.integers(8)], 6), (16, [2, 7, 9], 2)]:
        target = random_labels(rng, size)
        h = [-label if i in errors else label for i, label in enumerate(target)]
        yield {"h": tuple(h), "target": tuple(target), "n": n, "trials": 3000}


@fooled.mistake
def drawn_without_replacement(h, target, n, trials, rng):
    """Your samples never repeat an input. Are such draws independent?"""
    samples = rng.random((trials, len(h))).argsort(axis=1)[:, :n]
    return np.equal(h, target)[samples].all(axis=1).mean()


@fooled.mistake
def single_examples_counted(h, target, n, trials, rng):
    """Your rate does not fall as n grows. How many of a sample's examples must h get right to fool you?"""
    return np.equal(h, target)[rng.integers(len(h), size=(trials, n))].mean()


@fooled.mistake
def exposures_counted(h, target, n, trials, rng):
    """This is the share of samples that show h to be wrong. Which samples fool you?"""
    return np.not_equal(h, target)[rng.integers(len(h), size=(trials, n))].any(axis=1).mean()


@fooled.mistake
def last_input_never_drawn(h, target, n, trials, rng):
    """Print the largest input that you ever draw. Does `rng.integers` include its upper end?"""
    return np.equal(h, target)[rng.integers(len(h) - 1, size=(trials, n))].all(axis=1).mean()


@fooled.also_right
def mistakes_drawn_directly(h, target, n, trials, rng):
    risk = sum(guess != label for guess, label in zip(h, target, strict=True)) / len(h)
    return sum(rng.binomial(n, risk) == 0 for _ in range(trials)) / trials


hw.written(
    "is_learning_hopeless",
    points=3,
    rubric=[
        "1 point: the draw is an average over all targets; on an assumed family, learners differ.",
        "1 point: on independent random examples, a fixed bad hypothesis rarely looks perfect.",
        "1 point: the assumed family may be wrong, and the test gives probability, not certainty.",
    ],
)
