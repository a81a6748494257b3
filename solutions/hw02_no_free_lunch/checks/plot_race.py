import numpy as np

from autograder.course import Plot

from ..answers import average_error
from ..handout import farthest, majority, nearest
from . import hw
from ._helpers import SMALL_FAMILY, random_family

race = hw.function("plot_race", points=2, judged_by=Plot(by_series=True))
race.public(learners=[nearest, farthest], bits=3, family=SMALL_FAMILY, order=[6, 1, 3, 4, 0, 7, 2, 5])


@race.hidden
def other_races(rng):
    for learners, bits in [([majority, nearest, farthest], 3), ([nearest], 2)]:
        while True:
            family, order = random_family(rng, bits, 3), rng.permutation(2**bits).tolist()
            sizes = range(1, 2**bits)
            curves = [[average_error(one, bits, family, order[:n]) for n in sizes] for one in learners]
            # A flat curve could not be told from the line at 1/2.
            if np.ptp(curves, axis=1).min() > 0.1:
                break
        yield {"learners": learners, "bits": bits, "family": family, "order": order}


def finish_race(ax):
    ax.axhline(0.5)
    ax.set(xlabel="n", ylabel="error")
    ax.legend()


@race.mistake(credit=0.75)
def plotted_against_position(learners, bits, family, order, ax):
    """Your curves start at n = 0. What does `ax.plot` use for x when it is given only one list?"""
    for learner in learners:
        ax.plot([average_error(learner, bits, family, order[:n]) for n in range(1, 2**bits)], label="learner")
    finish_race(ax)


@race.mistake(credit=0.5)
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
