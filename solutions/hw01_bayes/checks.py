from functools import partial

import numpy as np
from scipy import optimize, special, stats

import ltcore
from autograder.course import AnyOrder, Assignment, Draws, Plot, Values, mean_of_trials

from .answers import bayes_boundaries, bayes_risk, empirical_risk, posterior, sample_tiles, threshold_risk
from .handout import beta_cdf, beta_pdf

hw = Assignment()

OUR_FACTORY = {"positive": (5, 1), "negative": (1, 2), "prior": 0.5}


def decimal(rng, low, high, places=2):
    return round(rng.uniform(low, high), places)


def mixture(positive, negative, prior):
    return ltcore.Mixture(stats.beta(*positive), stats.beta(*negative), prior)


def uneven_prior(rng):
    return decimal(rng, 0.15, 0.3) if rng.random() < 0.5 else decimal(rng, 0.7, 0.85)


def rising_and_falling(rng, prior):
    """Return a factory whose cracked tiles read high, and whose sound tiles read low."""
    return {
        "positive": (int(rng.integers(4, 8)), int(rng.integers(1, 3))),
        "negative": (int(rng.integers(1, 3)), int(rng.integers(3, 6))),
        "prior": prior,
    }


def above(x, t):
    """Says +1 when x > t."""
    return np.where(np.asarray(x) > t, 1, -1)


def between(x, low, high):
    """Says +1 when low < x < high."""
    return np.where((low < np.asarray(x)) & (np.asarray(x) < high), 1, -1)


# empirical_risk

counted = hw.function("empirical_risk", points=1, reference=lambda h, x, y: ltcore.empirical_risk(h, x, y))
counted.public(h=partial(above, t=0.5), x=np.array([0.1, 0.4, 0.6, 0.9]), y=np.array([-1, 1, 1, 1]))
counted.public(
    h=partial(between, low=0.2, high=0.6),
    x=np.array([0.3, 0.9, 0.5, 0.1, 0.7, 0.4, 0.8]),
    y=np.array([-1, 1, 1, -1, -1, 1, -1]),
)


@counted.hidden
def other_classifiers_and_samples(rng):
    for n, wrong in [(1, 1), (6, 0), (11, 3), (25, 17), (40, int(rng.integers(5, 15)))]:
        x, low = rng.random(n).round(3), decimal(rng, 0.2, 0.4)
        h = partial(above, t=low) if n % 2 == 0 else partial(between, low=low, high=0.8)
        yield {"h": h, "x": x, "y": np.where(rng.permutation(n) < wrong, -h(x), h(x))}


@counted.mistake
def accuracy_returned(h, x, y):
    """This is the fraction that h gets right. Is a high risk good or bad?"""
    return np.mean(h(x) == y)


@counted.mistake
def mistakes_counted(h, x, y):
    """You return the number of mistakes. What makes samples of different sizes comparable?"""
    return np.sum(h(x) != y)


@counted.mistake
def labels_subtracted(h, x, y):
    """Your risk is twice too large. With labels -1 and +1, how much does one mistake add to your total?"""
    return np.mean(np.abs(h(x) - y))


@counted.also_right
def one_example_at_a_time(h, x, y):
    return sum(1 for reading, label in zip(x, y, strict=True) if h(reading) != label) / len(y)


# table_risk

TABLE = {
    "p_plus": np.array([0.01, 0.03, 0.06, 0.12, 0.18]),
    "p_minus": np.array([0.27, 0.18, 0.09, 0.04, 0.02]),
}


def table_of(plus, minus):
    total = np.sum(plus) + np.sum(minus)
    return {"p_plus": np.asarray(plus) / total, "p_minus": np.asarray(minus) / total}


tabled = hw.function("table_risk", points=1)
tabled.public(labels=np.array([-1, -1, 1, 1, 1]), **TABLE)
tabled.public(labels=np.array([1, -1]), p_plus=np.array([0.1, 0.4]), p_minus=np.array([0.3, 0.2]))


@tabled.hidden
def other_tables(rng):
    for labels in ([1], [-1, -1, -1], [1, -1, 1, -1], rng.choice([-1, 1], 7), rng.choice([-1, 1], 12)):
        yield {"labels": np.array(labels), **table_of(*rng.integers(1, 60, (2, len(labels))))}


@tabled.mistake
def chance_of_being_right(labels, p_plus, p_minus):
    """This is the chance of being right. When the classifier says +1, which tiles make it wrong?"""
    return np.where(labels == 1, p_plus, p_minus).sum()


@tabled.mistake
def readings_averaged(labels, p_plus, p_minus):
    """You divide by the number of readings. The entries are chances already: how do chances combine?"""
    return np.where(labels == 1, p_minus, p_plus).mean()


@tabled.mistake
def classifier_ignored(labels, p_plus, p_minus):
    """Your result is the same for every classifier. Where does `labels` come in?"""
    return np.minimum(p_plus, p_minus).sum()


@tabled.mistake
def readings_weighted_equally(labels, p_plus, p_minus):
    """You average the chance of a mistake at each reading. Are all the readings equally common?"""
    return np.mean(np.where(labels == 1, p_minus, p_plus) / (p_plus + p_minus))


@tabled.also_right
def from_the_margin(labels, p_plus, p_minus):
    return (1 - labels @ (p_plus - p_minus)) / 2


# bayes_labels

labelled = hw.function("bayes_labels", points=2)
labelled.public(**TABLE)
labelled.public(p_plus=np.array([0.05, 0.2, 0.1]), p_minus=np.array([0.4, 0.2, 0.05]))


@labelled.hidden
def tables_without_ties(rng):
    for size in (2, 5, 9):
        plus, minus = 2 * rng.integers(1, 30, size), 2 * rng.integers(1, 30, size) + 1
        yield table_of(plus, minus)
    # With one label rare, weighing each row by its own total gives other answers.
    yield table_of([1, 5, 0, 9, 4], [60, 30, 40, 8, 0])


@labelled.hidden
def tables_with_ties(rng):
    for size in (3, 6, 8):
        plus = rng.integers(5, 40, size)
        yield table_of(plus, plus + rng.permutation(np.resize([0, 3, -2], size)))
    yield table_of([7, 30, 12, 50], [7, 2, 11, 4])


@labelled.mistake
def ties_given_to_minus(p_plus, p_minus):
    """You are right unless the two labels are equally likely. What does the definition say then?"""
    return np.where(p_plus > p_minus, 1, -1)


@labelled.mistake
def joint_taken_for_posterior(p_plus, p_minus):
    """`p_plus[x]` is a share of all tiles. The posterior is a share of which tiles?"""
    return np.where(p_plus >= 0.5, 1, -1)


@labelled.mistake
def zeros_for_minus(p_plus, p_minus):
    """You say +1 in the right places. What is the other label in this course?"""
    return (p_plus >= p_minus).astype(int)


@labelled.mistake
def rows_rescaled(p_plus, p_minus):
    """You scale each row to add up to 1, which forgets how common each label is. Should that matter?"""
    return np.where(p_plus / p_plus.sum() >= p_minus / p_minus.sum(), 1, -1)


@labelled.also_right
def through_the_posterior(p_plus, p_minus):
    return [1 if plus / (plus + minus) >= 0.5 else -1 for plus, minus in zip(p_plus, p_minus, strict=True)]


hw.written(
    "why_bayes_is_best",
    points=3,
    rubric=[
        "1 point: the risk is a sum over readings, and each term depends only on the label given there.",
        "1 point: the Bayes predictor takes the smaller entry in every term, so its sum is least.",
        "1 point: the risk is 0 exactly when each reading occurs with only one label.",
    ],
)


# sample_tiles


def law_of_marked_readings(n, positive, negative, prior, calls):
    def cdf(z):
        sound, cracked = np.clip([z + 2, z - 2], 0, 1)
        return (1 - prior) * special.betainc(*negative, sound) + prior * special.betainc(*positive, cracked)

    return cdf


tiles = hw.function("sample_tiles", points=2, judged_by=Draws(), reference=law_of_marked_readings)


@tiles.probe
def marked_readings(sample_tiles, n, positive, negative, prior, calls, rng):
    """Calls your function `calls` times and looks at x + 2y for each tile.
    Sound tiles should give draws from -2 to -1, and cracked ones from 2 to 3."""
    marked = []
    for _ in range(calls):
        result = sample_tiles(n, positive, negative, prior, rng)
        if not np.iterable(result) or len(result) != 2:
            raise TypeError("Return two arrays, x and y. Is a `return` missing?")
        x, y = map(np.asarray, result)
        if x.shape != (n,) or y.shape != (n,):
            raise ValueError(f"x and y should both have shape ({n},), not {x.shape} and {y.shape}.")
        if len(np.unique(x)) <= 2 < n:
            raise ValueError("Your tiles share their readings. Each needs a draw of its own.")
        marked.append(x + 2 * y)
    return np.concatenate(marked)


tiles.public(n=1200, positive=(5, 1), negative=(1, 2), prior=0.35, calls=1)
tiles.public(n=1, positive=(5, 1), negative=(1, 2), prior=0.3, calls=60)


@tiles.hidden
def large_samples(rng):
    yield {"n": 1200, **rising_and_falling(rng, decimal(rng, 0.15, 0.25)), "calls": 1}
    yield {"n": 1200, "positive": (2, 7), "negative": (9, 4), "prior": decimal(rng, 0.6, 0.7), "calls": 1}


@tiles.hidden
def many_tiny_samples(rng):
    yield {"n": 1, **rising_and_falling(rng, decimal(rng, 0.7, 0.75)), "calls": 100}
    yield {"n": 4, **rising_and_falling(rng, decimal(rng, 0.2, 0.3)), "calls": 80}


@tiles.mistake
def labels_zero_and_one(n, positive, negative, prior, rng):
    """Your cracked tiles are right. Print `y`: what label do your sound tiles have?"""
    x, y = sample_tiles(n, positive, negative, prior, rng)
    return x, np.maximum(y, 0)


@tiles.mistake
def prior_given_to_sound_tiles(n, positive, negative, prior, rng):
    """Count the cracked tiles in a large sample. Which label should turn up with probability `prior`?"""
    return sample_tiles(n, positive, negative, 1 - prior, rng)


@tiles.mistake
def shapes_swapped(n, positive, negative, prior, rng):
    """Your labels are right, but look at the readings of the cracked tiles. Which shape do they follow?"""
    return sample_tiles(n, negative, positive, prior, rng)


@tiles.mistake
def number_of_cracks_fixed(n, positive, negative, prior, rng):
    """Your samples always hold the same number of cracked tiles. Would independent tiles do that?"""
    y = np.where(rng.permutation(n) < round(prior * n), 1, -1)
    return np.where(y > 0, rng.beta(*positive, n), rng.beta(*negative, n)), y


@tiles.mistake
def grouped_by_label(n, positive, negative, prior, rng):
    """Print `y` for 20 tiles. Should one tile's label tell you anything about the next one's?"""
    x, y = sample_tiles(n, positive, negative, prior, rng)
    order = np.argsort(-y, kind="stable")
    return x[order], y[order]


@tiles.mistake
def one_reading_for_each_label(n, positive, negative, prior, rng):
    """Print `x` for 20 tiles. How many numbers does `rng.beta(a, b)` draw when it is given no size?"""
    y = np.where(rng.random(n) < prior, 1, -1)
    return np.where(y > 0, rng.beta(*positive), rng.beta(*negative)), y


@tiles.also_right
def tile_by_tile(n, positive, negative, prior, rng):
    y = [1 if rng.random() < prior else -1 for _ in range(n)]
    return [rng.beta(*(positive if label == 1 else negative)) for label in y], y


@tiles.also_right
def counted_then_shuffled(n, positive, negative, prior, rng):
    cracks, order = rng.binomial(n, prior), rng.permutation(n)
    x = np.append(rng.beta(*positive, cracks), rng.beta(*negative, n - cracks))
    return x[order], np.repeat([1.0, -1.0], [cracks, n - cracks])[order]


# estimate_risk


def noisy_step(n, rng, step, noise):
    """Draws x uniformly from 0 to 1, labels it +1 above `step`, and flips each label with chance `noise`."""
    x = rng.random(n)
    return x, np.where((x > step) != (rng.random(n) < noise), 1, -1)


def risk_on_noisy_step(h, sampler, n):
    # Every cut is a whole number of hundredths, so the midpoints of the hundredths give the exact area.
    x, noise = (np.arange(100) + 0.5) / 100, sampler.keywords["noise"]
    return noise + (1 - 2 * noise) * np.mean(h(x) != above(x, sampler.keywords["step"]))


estimated = hw.function(
    "estimate_risk", points=1, judged_by=mean_of_trials("n"), reference=risk_on_noisy_step
)


@estimated.probe
def with_examples_counted(estimate_risk, h, sampler, n, rng):
    """Calls your function, and counts the examples that it draws."""
    sizes = []

    def counting_sampler(n, rng):
        sizes.append(n)
        return sampler(n, rng)

    estimate = estimate_risk(h, counting_sampler, n, rng)
    if estimate is not None and sum(sizes) < n:
        raise ValueError(f"You drew {sum(sizes)} examples from `sampler`, but n is {n}.")
    return estimate


estimated.public(h=partial(above, t=0.6), sampler=partial(noisy_step, step=0.5, noise=0.1), n=5000)


@estimated.hidden
def good_and_bad_classifiers(rng):
    for h, noise in [
        (partial(above, t=decimal(rng, 0.45, 0.55)), 0.02),
        (partial(above, t=decimal(rng, 0.25, 0.35)), 0.15),
        (partial(between, low=0.05, high=decimal(rng, 0.5, 0.6)), 0.05),
    ]:
        yield {"h": h, "sampler": partial(noisy_step, step=decimal(rng, 0.45, 0.55), noise=noise), "n": 5000}
    yield {"h": partial(above, t=0.8), "sampler": partial(noisy_step, step=0.6, noise=0.1), "n": 1000}


@estimated.mistake
def accuracy_estimated(h, sampler, n, rng):
    """You estimate the chance that h is right. What does a risk count?"""
    return 1 - empirical_risk(h, *sampler(n, rng))


@estimated.mistake
def labels_from_another_sample(h, sampler, n, rng):
    """Your labels are unrelated to your inputs. Does each call of `sampler` give the same examples?"""
    return empirical_risk(h, sampler(n, rng)[0], sampler(n, rng)[1])


@estimated.mistake
def sample_size_fixed(h, sampler, n, rng):
    """Your sample has the same size whatever the caller asks for. Where does `n` come in?"""
    return empirical_risk(h, *sampler(1000, rng))


@estimated.also_right
def in_ten_batches(h, sampler, n, rng):
    batches = [sampler(n // 10, rng) for _ in range(10)]
    return sum(np.count_nonzero(h(x) * y < 0) for x, y in batches) / n


# threshold_risk

cut = hw.function(
    "threshold_risk",
    points=2,
    judged_by=Values(abs=1e-7),
    reference=lambda t, positive, negative, prior: float(
        mixture(positive, negative, prior).threshold_risk(t)
    ),
)
cut.public(t=0.5, **OUR_FACTORY)
cut.public(t=0.7, positive=(4, 2), negative=(2, 3), prior=0.2)


@cut.hidden(draws=4)
def equally_likely_labels(rng):
    return {"t": decimal(rng, 0.2, 0.8), **rising_and_falling(rng, 0.5)}


@cut.hidden
def other_priors(rng):
    for t in (0.0, decimal(rng, 0.2, 0.45), decimal(rng, 0.55, 0.8), 1.0):
        yield {"t": t, **rising_and_falling(rng, uneven_prior(rng))}
    yield {"t": decimal(rng, 0.4, 0.6), "positive": (2, 6), "negative": (7, 3), "prior": uneven_prior(rng)}


@cut.mistake
def tails_not_weighted(t, positive, negative, prior):
    """You add a share of the cracked tiles to a share of the sound ones. What share of all tiles is each?"""
    return beta_cdf(t, positive) + 1 - beta_cdf(t, negative)


@cut.mistake
def half_for_the_prior(t, positive, negative, prior):
    """You are right when the labels are equally likely. What changes when cracks are rare?"""
    return threshold_risk(t, positive, negative, 0.5)


@cut.mistake
def wrong_tails(t, positive, negative, prior):
    """This is the chance of being right. On which side of t is a cracked tile missed?"""
    return 1 - threshold_risk(t, positive, negative, prior)


@cut.mistake
def density_for_area(t, positive, negative, prior):
    """A density is the height of a curve at t. Is a chance a height or an area?"""
    return prior * beta_pdf(t, positive) + (1 - prior) * (1 - beta_pdf(t, negative))


@cut.mistake
def weights_swapped(t, positive, negative, prior):
    """Your two tails are right, but not their weights. Which kind of tile has the share `prior`?"""
    return threshold_risk(t, positive, negative, 1 - prior)


@cut.also_right
def with_scipy_stats(t, positive, negative, prior):
    return np.dot([prior, 1 - prior], [stats.beta.cdf(t, *positive), stats.beta.sf(t, *negative)])


# posterior

belief = hw.function(
    "posterior",
    points=2,
    reference=lambda x, positive, negative, prior: mixture(positive, negative, prior).posterior(x),
)
belief.public(x=np.array([0.2, 0.5, 0.8]), **OUR_FACTORY)
belief.public(x=np.array([0.3, 0.6]), positive=(4, 2), negative=(2, 3), prior=0.2)
belief.public(x=np.array([0.001, 0.5]), positive=(12, 2), negative=(12, 1), prior=0.4)


def readings(rng, size):
    return rng.uniform(0.05, 0.95, size).round(3)


@belief.hidden(draws=3)
def half_the_tiles_cracked(rng):
    return {"x": readings(rng, 6), **rising_and_falling(rng, 0.5)}


@belief.hidden
def cracks_rare_or_common(rng):
    for size in (1, 4, 7):
        yield {"x": readings(rng, size), **rising_and_falling(rng, uneven_prior(rng))}
    yield {"x": readings(rng, 5), "positive": (9, 12), "negative": (2, 1), "prior": uneven_prior(rng)}
    # Both densities are tiny at 0.999, but their ratio is not.
    yield {"x": np.array([0.3, 0.999]), "positive": (3, 12), "negative": (1, 12), "prior": uneven_prior(rng)}


@belief.mistake
def prior_left_out(x, positive, negative, prior):
    """Your posterior is the same whether cracks are rare or common. Should it be?"""
    return posterior(x, positive, negative, 0.5)


@belief.mistake
def not_normalised(x, positive, negative, prior):
    """This is only the top of Bayes' rule, and it can exceed 1. What is the density of x over all tiles?"""
    return prior * beta_pdf(x, positive)


@belief.mistake
def chance_of_sound(x, positive, negative, prior):
    """Your posterior is low where cracked tiles are common. Which label is it the chance of?"""
    return 1 - posterior(x, positive, negative, prior)


@belief.mistake
def total_not_weighted(x, positive, negative, prior):
    """The top of your fraction is right. Do your chances of cracked and of sound add up to 1?"""
    return prior * beta_pdf(x, positive) / (beta_pdf(x, positive) + beta_pdf(x, negative))


@belief.mistake
def total_padded(x, positive, negative, prior):
    """You are right unless both densities are tiny. Do you add a small number before you divide?"""
    cracked, sound = prior * beta_pdf(x, positive), (1 - prior) * beta_pdf(x, negative)
    return cracked / (cracked + sound + 1e-12)


@belief.also_right
def from_the_log_odds(x, positive, negative, prior):
    evidence = stats.beta.logpdf(x, *positive) - stats.beta.logpdf(x, *negative)
    return special.expit(evidence + special.logit(prior)).tolist()


# plot_densities

picture = hw.function("plot_densities", points=2, judged_by=Plot())
picture.public(positive=(5, 1), negative=(1, 2), prior=0.3)


@picture.hidden
def other_factories(rng):
    yield rising_and_falling(rng, decimal(rng, 0.2, 0.35))
    yield {"positive": (6, int(rng.integers(4, 8))), "negative": (2, 2), "prior": decimal(rng, 0.6, 0.75)}


def draw_two_densities(positive, negative, weights, ax):
    x = np.linspace(0, 1, 100)
    for shape, weight, name in zip([positive, negative], weights, ["+1", "-1"], strict=True):
        ax.plot(x, weight * beta_pdf(x, shape), label=name)
    ax.set(xlabel="x", ylabel="density")
    ax.legend()


@picture.mistake
def densities_not_weighted(positive, negative, prior, ax):
    """Each of your curves has area 1. The two together should: how common is each kind of tile?"""
    draw_two_densities(positive, negative, [1, 1], ax)


@picture.mistake
def one_weight_for_both(positive, negative, prior, ax):
    """Your curve for cracked tiles is right. What share of the tiles is sound?"""
    draw_two_densities(positive, negative, [prior, prior], ax)


@picture.mistake
def weights_exchanged(positive, negative, prior, ax):
    """Your curves have the right shapes but the wrong heights. Which should have the area `prior`?"""
    draw_two_densities(positive, negative, [1 - prior, prior], ax)


@picture.also_right
def shaded_and_in_the_other_order(positive, negative, prior, ax):
    x = np.arange(0.01, 1, 0.005)
    for shape, weight, style in [(negative, 1 - prior, "k--"), (positive, prior, "r")]:
        heights = weight * stats.beta.pdf(x, *shape)
        ax.plot(x, heights, style, label=f"Beta{shape}")
        ax.fill_between(x, heights, alpha=0.2)
    ax.set_xlabel("reading")
    ax.set_ylabel("p(x, y)")
    ax.legend()


# bayes_risk


def log_odds(x, rest, positive, negative, prior):
    """`rest` is 1 - x, given apart so that x can be very near 1."""
    a, b = np.subtract(positive, negative)
    constant = special.logit(prior) - special.betaln(*positive) + special.betaln(*negative)
    return a * np.log(x) + b * np.log(rest) + constant


def crossing(rng, times, cracks_read_high=True):
    """Draw until the weighted densities cross clearly that many times, and never near an end."""
    x = np.concatenate([[1e-300], np.linspace(0.03, 0.97, 95), [1]])
    while True:
        positive, negative = (tuple(shape) for shape in rng.integers(1, 13, (2, 2)).tolist())
        factory = {"positive": positive, "negative": negative, "prior": decimal(rng, 0.15, 0.85)}
        odds = log_odds(x, x[::-1], **factory)
        changes = np.diff(odds > 0)
        turns = np.flatnonzero(np.diff(np.diff(odds[1:-1]) > 0)) + 2
        is_clear = np.abs(odds[[0, 1, -2, -1, *turns]]).min() > 0.3 and not changes[[0, -1]].any()
        is_wanted = changes.sum() == times and (odds[-1] > 0) == cracks_read_high
        if is_clear and is_wanted and positive != negative and abs(factory["prior"] - 0.5) > 0.08:
            return factory


floor = hw.function(
    "bayes_risk",
    points=3,
    judged_by=Values(rel=0, abs=1e-4),
    reference=lambda positive, negative, prior: mixture(positive, negative, prior).bayes_risk(),
)
floor.public(**OUR_FACTORY)
floor.public(positive=(9, 9), negative=(1, 1), prior=0.4)


@floor.hidden
def a_threshold_is_best(rng):
    for low, high in [(0.15, 0.3), (0.35, 0.45), (0.7, 0.85)]:
        yield rising_and_falling(rng, decimal(rng, low, high))


@floor.hidden
def no_threshold_is_best(rng):
    yield {"positive": (8, int(rng.integers(7, 12))), "negative": (2, 2), "prior": decimal(rng, 0.55, 0.7)}
    yield {"positive": (1, 1), "negative": (int(rng.integers(5, 12)), 7), "prior": decimal(rng, 0.3, 0.45)}
    yield {"positive": (2, int(rng.integers(4, 9))), "negative": (5, 2), "prior": decimal(rng, 0.3, 0.45)}


@floor.hidden
def one_label_nearly_always_wins(rng):
    yield {"positive": (3, 3), "negative": (2, 2), "prior": decimal(rng, 0.1, 0.2)}
    yield {"positive": (1, 2), "negative": (2, 3), "prior": decimal(rng, 0.8, 0.9)}
    yield {"positive": (9, 8), "negative": (1, 1), "prior": decimal(rng, 0.28, 0.33)}


@floor.mistake
def only_thresholds_tried(positive, negative, prior):
    """This is the risk of the best threshold. Look at the third picture: can one cut do what f_D does?"""
    t = np.linspace(0, 1, 1001)
    return np.min(prior * beta_cdf(t, positive) + (1 - prior) * (1 - beta_cdf(t, negative)))


@floor.mistake
def upper_curve_integrated(positive, negative, prior):
    """This is the chance that the Bayes predictor is right. At each reading, which tiles fool it?"""
    return 1 - bayes_risk(positive, negative, prior)


@floor.mistake
def priors_dropped(positive, negative, prior):
    """Your result does not depend on the prior. Which curves did you draw in the last question?"""
    return 2 * bayes_risk(positive, negative, 0.5)


@floor.mistake
def reading_cut_at_half(positive, negative, prior):
    """You cut the reading at 1/2. Which quantity does the Bayes predictor compare with 1/2?"""
    return threshold_risk(0.5, positive, negative, prior)


@floor.also_right
def by_thin_strips(positive, negative, prior):
    x = np.linspace(0, 1, 10_000)
    return np.minimum(prior * beta_pdf(x, positive), (1 - prior) * beta_pdf(x, negative)).mean()


# my_prior


def prior_with_boundary_at(t, positive, negative):
    return float(special.expit(-log_odds(t, 1 - t, positive, negative, 0.5)))


@hw.personal(pool=60)
def inspector(rng):
    while True:
        factory, threshold = rising_and_falling(rng, 0.5), decimal(rng, 0.5, 0.85)
        shapes = {"positive": factory["positive"], "negative": factory["negative"]}
        if 0.04 < prior_with_boundary_at(threshold, **shapes) < 0.35:
            return {"threshold": threshold, **shapes}


implied = hw.value(
    "my_prior",
    points=2,
    judged_by=Values(rel=1e-3),
    reference=lambda my: prior_with_boundary_at(my.threshold, my.positive, my.negative),
)


@implied.mistake
def share_of_sound_tiles(my):
    """That is the share of sound tiles. Put your prior into `posterior` at the threshold: is it 1/2?"""
    cracked, sound = beta_pdf(my.threshold, my.positive), beta_pdf(my.threshold, my.negative)
    return cracked / (cracked + sound)


@implied.mistake
def odds_for_probability(my):
    """You found the odds of a crack, prior / (1 - prior). One step remains."""
    return beta_pdf(my.threshold, my.negative) / beta_pdf(my.threshold, my.positive)


@implied.also_right
def solved_and_typed_to_four_figures(my):
    def lean(prior):
        return posterior(np.array([my.threshold]), my.positive, my.negative, prior)[0] - 0.5

    return float(f"{optimize.brentq(lean, 0.001, 0.999):.4g}")


# known_in_practice

known = hw.choice("known_in_practice", points=1, options="abcdefghi", several=True)


@known.mistake
def true_risk_taken_as_known():
    """One of these is a chance over all possible tiles. Can a crate give it exactly, or only estimate it?"""
    return ["b", "c", "d", "e", "g", "i"]


@known.mistake
def own_choice_forgotten():
    """You know one more. Who chose H?"""
    return ["b", "d", "g", "i"]


@known.mistake
def only_the_data():
    """You know more than the data. Think about what you chose yourself, and what you can count."""
    return ["b", "d", "i"]


@known.mistake
def labelling_function_taken_as_known():
    """One of these is too many. You have the labels of the crate: do you have those of every other tile?"""
    return ["b", "d", "e", "g", "h", "i"]


@known.also_right
def as_one_string():
    return "I, G, E, D, B"


# best_in_class

best = hw.choice("best_in_class", points=1, options="abcde")


@best.mistake
def bayes_assumed_in_the_class():
    """Look at the bottom left panel. Is any straight line the Bayes predictor?"""
    return "a"


@best.mistake
def bayes_assumed_outside_the_class():
    """That is usual, but must it be so? Try our factory, with a class that holds the best threshold."""
    return "b"


@best.mistake
def bayes_assumed_best_on_every_sample():
    """The Bayes predictor has the least true risk. Could another classifier be luckier on a few tiles?"""
    return "d"


@best.mistake
def more_data_expected_to_help():
    """Read the definition of h* again. Does it mention the sample?"""
    return "e"


@best.also_right
def as_a_capital():
    return "C"


# bayes_boundaries


def barely_crossing(positive, negative, height):
    """Return the factory whose log odds are `height` at their turning point."""
    a, b = np.subtract(positive, negative)
    prior = special.expit(height - log_odds(a / (a + b), b / (a + b), positive, negative, 0.5))
    return {"positive": positive, "negative": negative, "prior": round(float(prior), 11)}


edges = hw.function(
    "bayes_boundaries",
    points=3,
    judged_by=AnyOrder(rel=0, abs=1e-6),
    reference=lambda positive, negative, prior: mixture(positive, negative, prior).boundaries.tolist(),
)
edges.public(**OUR_FACTORY)
edges.public(positive=(9, 9), negative=(1, 1), prior=0.4)
edges.public(positive=(3, 3), negative=(2, 2), prior=0.2)
edges.public(**barely_crossing((10, 11), (2, 2), 1e-8))
edges.public(**barely_crossing((1, 2), (5, 11), -1e-8))


@edges.hidden
def one_boundary(rng):
    yield crossing(rng, 1)
    yield crossing(rng, 1, cracks_read_high=False)
    # Shapes that share a parameter, or whose differences cancel, have no turning point to divide by.
    yield {"positive": (5, 3), "negative": (2, 3), "prior": decimal(rng, 0.4, 0.7)}
    yield {"positive": (2, 1), "negative": (1, 2), "prior": decimal(rng, 0.002, 0.005, 4)}
    yield {"positive": (2, 1), "negative": (2, 2), "prior": decimal(rng, 0.005, 0.012, 4)}


@edges.hidden
def two_boundaries_or_none(rng):
    for times in (2, 0):
        yield crossing(rng, times)
        yield crossing(rng, times, cracks_read_high=False)
    yield {"positive": (3, 4), "negative": (2, 3), "prior": decimal(rng, 0.55, 0.7)}


@edges.hidden
def curves_that_barely_cross(rng):
    # The turning points, 7/17, 10/19 and 2/7, lie on no usual grid.
    for (a, b), sign in [((7, 10), 1), ((10, 9), -1), ((2, 5), 1)]:
        wide = tuple(rng.integers(1, 3, 2).tolist())
        narrow = (wide[0] + a, wide[1] + b)
        yield barely_crossing(*(narrow, wide)[::sign], sign * rng.uniform(5e-9, 1e-8))
    yield barely_crossing((6, 4), (2, 1), -rng.uniform(1e-7, 1e-6))


def scan_for_boundaries(positive, negative, prior, points):
    def lean(x):
        return prior * beta_pdf(x, positive) - (1 - prior) * beta_pdf(x, negative)

    x = np.linspace(0.001, 0.999, points)
    return [optimize.brentq(lean, x[i], x[i + 1]) for i in np.flatnonzero(np.diff(lean(x) >= 0))]


@edges.mistake
def single_crossing_assumed(positive, negative, prior):
    """You find one boundary and stop. Look at the third picture: how many can there be?"""
    return scan_for_boundaries(positive, negative, prior, 1000)[:1]


@edges.mistake
def scan_too_coarse(positive, negative, prior):
    """You miss two boundaries that lie very close together. Which special point must lie between them?"""
    return scan_for_boundaries(positive, negative, prior, 1000)


@edges.mistake
def unweighted_crossings(positive, negative, prior):
    """Your boundaries stay put when the prior changes. Compare the first two pictures."""
    return bayes_boundaries(positive, negative, 0.5)


@edges.mistake
def only_the_ends_compared(positive, negative, prior):
    """You find nothing when both ends have the same label. Look at the third picture: what lies between?"""
    return scan_for_boundaries(positive, negative, prior, 2)


@edges.also_right
def by_a_fine_scan(positive, negative, prior):
    return np.array(scan_for_boundaries(positive, negative, prior, 110_000)[::-1])


hw.written(
    "advice_to_the_manager",
    points=3,
    rubric=[
        "1 point: no classifier of this reading beats the Bayes risk of 0.118, so the gain is at most 0.007.",
        "1 point: 2 of 30 is an empirical risk, which can fall below the true risk by chance.",
        "1 point: only a change to the distribution, such as a better or further measurement, reaches 0.05.",
    ],
)
