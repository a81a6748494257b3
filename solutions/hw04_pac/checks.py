import itertools
import math
from functools import partial

import numpy as np
from scipy import optimize, stats

import ltcore
from autograder.course import Assignment, Draws, Plot, Satisfies, Values, mean_of_trials

from .answers import (
    failure_rate,
    pac_size,
    penalty,
    perfect_score_chance,
    uniform_size,
    union_and_bound,
    wrong_winner_chance,
)

hw = Assignment()


def decimal(rng, low, high, places=2):
    return round(rng.uniform(low, high), places)


def everyday_class(rng):
    return int(10 ** rng.uniform(0.3, 6))


def huge_class(rng):
    return 2 ** int(rng.integers(1100, 5001))


# perfect_score_chance

perfect = hw.function(
    "perfect_score_chance",
    points=1,
    reference=lambda M, n, mu: float(ltcore.lowest_coin_distribution(M, n, mu)[0]),
)
perfect.public(M=1000, n=10, mu=0.5)
perfect.public(M=3, n=4, mu=0.2)


@perfect.hidden
def other_contests(rng):
    yield {"M": 1, "n": int(rng.integers(2, 8)), "mu": decimal(rng, 0.1, 0.4)}
    yield {"M": int(rng.integers(2, 6)), "n": 1, "mu": decimal(rng, 0.6, 0.9)}
    for _ in range(4):
        yield {"M": int(rng.integers(20, 500)), "n": int(rng.integers(14, 22)), "mu": decimal(rng, 0.3, 0.45)}


@perfect.mistake
def chances_added(M, n, mu):
    """With enough teams your chance exceeds 1. Two can be perfect at once: try the opposite event."""
    return M * (1 - mu) ** n


@perfect.mistake
def mu_taken_as_accuracy(M, n, mu):
    """You are right only at mu = 0.5. Is mu the chance of a right answer, or of a mistake?"""
    return perfect_score_chance(M, n, 1 - mu)


@perfect.mistake
def nobody_perfect(M, n, mu):
    """Your chance falls as more teams enter. Which event have you found the chance of?"""
    return (1 - (1 - mu) ** n) ** M


@perfect.mistake
def chances_added_and_capped(M, n, mu):
    """Adding the teams' chances counts a contest twice when two are perfect. Try the opposite event."""
    return min(1, M * (1 - mu) ** n)


@perfect.also_right
def from_two_binomials(M, n, mu):
    return stats.binom.sf(0, M, stats.binom.pmf(0, n, mu))


# winning_scores

scores = hw.function(
    "winning_scores",
    points=2,
    judged_by=Draws(),
    reference=lambda M, n, mu, trials: (np.arange(n + 1) / n, ltcore.lowest_coin_distribution(M, n, mu)),
)
scores.public(M=5, n=6, mu=0.4, trials=400)


@scores.hidden
def few_teams(rng):
    yield {"M": 2, "n": int(rng.integers(3, 6)), "mu": decimal(rng, 0.65, 0.75), "trials": 1000}
    yield {"M": 1, "n": 4, "mu": decimal(rng, 0.25, 0.35), "trials": 600}


@scores.hidden
def more_teams(rng):
    yield {"M": int(rng.integers(12, 17)), "n": 7, "mu": decimal(rng, 0.65, 0.75), "trials": 300}
    yield {"M": 4, "n": int(rng.integers(10, 14)), "mu": decimal(rng, 0.25, 0.35), "trials": 400}


@scores.mistake
def mistakes_counted(M, n, mu, trials, rng):
    """These are numbers of mistakes. What turns a count into an empirical risk?"""
    return rng.binomial(n, mu, (trials, M)).min(axis=1)


@scores.mistake
def worst_team_wins(M, n, mu, trials, rng):
    """Your winners do worse than an average team. Is a high risk good or bad?"""
    return rng.binomial(n, mu, (trials, M)).max(axis=1) / n


@scores.mistake
def best_contest_of_each_team(M, n, mu, trials, rng):
    """You return one number for each team. Along which axis do the teams of one contest lie?"""
    return rng.binomial(n, mu, (trials, M)).min(axis=0) / n


@scores.mistake
def right_answers_counted(M, n, mu, trials, rng):
    """Try one team with a small mu. Is mu the chance of a right answer, or of a mistake?"""
    return rng.binomial(n, 1 - mu, (trials, M)).min(axis=1) / n


@scores.also_right
def contest_by_contest(M, n, mu, trials, rng):
    return [min((rng.random((M, n)) < mu).mean(axis=1)) for _ in range(trials)]


# union_and_bound

union = hw.function("union_and_bound", points=2)
union.public(
    events=np.array([[True, True, False, False], [False, True, True, False]]),
    chances=np.array([0.1, 0.2, 0.3, 0.4]),
)
union.public(
    events=np.array([[True, False, False], [True, True, False], [True, False, False]]),
    chances=np.array([0.5, 0.3, 0.2]),
)


def small_world(rng, M, outcomes, weight_of_nothing):
    """Every event happens in the first outcome, and none in the last."""
    events, weights = rng.random((M, outcomes)) < 0.4, rng.uniform(1, 3, outcomes)
    events[:, 0], events[:, -1], events[0, 1], weights[-1] = True, False, True, weight_of_nothing
    return {"events": events, "chances": weights / weights.sum()}


@union.hidden
def rare_events(rng):
    for M, outcomes in [(1, 4), (3, 7), (4, 4)]:
        yield small_world(rng, M, outcomes, weight_of_nothing=80)


@union.hidden
def common_events(rng):
    for M, outcomes in [(5, 3), (6, 6), (9, 12)]:
        yield small_world(rng, M, outcomes, weight_of_nothing=1)


@union.mistake
def independence_assumed(events, chances):
    """Your exact chance treats the events as independent. In which outcomes does at least one happen?"""
    each = events @ chances
    return 1 - np.prod(1 - each), each.sum()


@union.mistake
def all_events_required(events, chances):
    """Your exact chance is that of all the events at once. How many need to happen?"""
    return chances[events.all(axis=0)].sum(), (events @ chances).sum()


@union.mistake
def bound_clipped(events, chances):
    """A probability cannot exceed 1, but a bound on it can. What does the question ask for then?"""
    return np.minimum(union_and_bound(events, chances), 1)


@union.also_right
def outcome_by_outcome(events, chances):
    counts = [sum(column) for column in events.T.tolist()]
    return [np.dot(np.sign(counts), chances), np.dot(counts, chances)]


hw.written(
    "prove_the_bound",
    points=3,
    rubric=[
        "1 point: a deviation of h_S implies a deviation of some member of H (implication).",
        "1 point: the union bound, then Hoeffding for each of the M fixed members.",
        "1 point: h_S depends on S, and Hoeffding needs a hypothesis that is fixed before S is drawn.",
    ],
)


# penalty

price = hw.function("penalty", points=2, reference=lambda M, n, delta: ltcore.error_bar(n, delta, M))
price.public(M=100, n=1000, delta=0.05)
price.public(M=1, n=50, delta=0.2)
price.public(M=2**1100, n=200, delta=0.1)


@price.hidden(draws=8)
def everyday_classes(rng):
    return {"M": everyday_class(rng), "n": int(10 ** rng.uniform(1, 5)), "delta": 10 ** rng.uniform(-6, -0.5)}


@price.hidden
def classes_too_large_for_a_float(rng):
    for n in (100, 10**4, 10**6):
        yield {"M": huge_class(rng), "n": n, "delta": decimal(rng, 0.01, 0.2)}


@price.mistake
def class_size_forgotten(M, n, delta):
    """Your penalty is the same for every class. What should choosing among more hypotheses cost?"""
    return penalty(1, n, delta)


@price.mistake
def leading_2_dropped(M, n, delta):
    """At your epsilon the bound is twice delta. What became of the factor in front of M?"""
    return math.sqrt((math.log(M) - math.log(delta)) / (2 * n))


@price.mistake
def root_not_taken(M, n, delta):
    """Put your answer back into the bound. Have you solved for epsilon, or for a power of it?"""
    return penalty(M, n, delta) ** 2


@price.mistake
def huge_class_divided(M, n, delta):
    """Your formula is right, but a huge M does not fit in a float. What is the logarithm of a quotient?"""
    return math.sqrt(math.log(2 * M / delta) / (2 * n))


@price.also_right
def by_root_finding(M, n, delta):
    return optimize.brentq(lambda epsilon: math.log(M) - 2 * epsilon**2 * n - math.log(delta / 2), 0, 100)


# uniform_size


def requirement(rng, M):
    """Draw until no rounding error could move either sample size past a whole number."""
    while True:
        epsilon, delta = decimal(rng, 0.04, 0.3, 3), decimal(rng, 0.005, 0.3, 3)
        size = (math.log(2 * M) - math.log(delta)) / (2 * epsilon**2)
        if 0.01 < 4 * size % 1 < 0.99:
            return {"M": M, "epsilon": epsilon, "delta": delta}


uniform = hw.function(
    "uniform_size", points=2, reference=lambda M, epsilon, delta: ltcore.finite_sample_size(M, epsilon, delta)
)
uniform.public(M=100, epsilon=0.05, delta=0.03)
uniform.public(M=10, epsilon=0.05, delta=0.03)
uniform.public(M=2**1100, epsilon=0.2, delta=0.1)


@uniform.hidden(draws=25)
def everyday_requirements(rng):
    return requirement(rng, everyday_class(rng))


@uniform.hidden
def classes_of_every_size(rng):
    yield requirement(rng, huge_class(rng))
    for power in range(0, 96, 4):
        yield requirement(rng, 2**power)


@uniform.mistake
def one_hypothesis_only(M, epsilon, delta):
    """That many examples verify one hypothesis. How many must be close to their true risks at once?"""
    return uniform_size(1, epsilon, delta)


@uniform.mistake
def rounded_down(M, epsilon, delta):
    """Evaluate the bound at your n. Is it at most delta yet?"""
    return uniform_size(M, epsilon, delta) - 1


@uniform.mistake
def rounded_to_nearest(M, epsilon, delta):
    """You are right about half the time. If 184.4 examples are needed, are 184 enough?"""
    return round((math.log(2 * M) - math.log(delta)) / (2 * epsilon**2))


@uniform.mistake
def base_2_logarithm(M, epsilon, delta):
    """You ask for about 44% too many examples. Which logarithm undoes `exp`?"""
    return math.ceil((math.log2(2 * M) - math.log2(delta)) / (2 * epsilon**2))


@uniform.mistake
def huge_class_made_a_float(M, epsilon, delta):
    """Your formula is right, but a huge M does not fit in a float. What is the logarithm of a quotient?"""
    return math.ceil(math.log(2 * M / delta) / (2 * epsilon**2))


@uniform.also_right
def from_the_penalty(M, epsilon, delta):
    return np.ceil((penalty(M, 1, delta) / epsilon) ** 2)


# my_teams


def most_teams(my):
    return (1 - my["confidence"]) / ltcore.hoeffding_bound(my["n"], my["epsilon"])


@hw.personal(pool=60)
def contest(rng):
    while True:
        epsilon, confidence = (
            float(rng.choice([0.02, 0.025, 0.03, 0.04])),
            float(rng.choice([0.9, 0.95, 0.98])),
        )
        my = {
            "n": 10 * round(rng.uniform(4, 6) / epsilon**2 / 10),
            "epsilon": epsilon,
            "confidence": confidence,
        }
        if 0.1 < most_teams(my) % 1 < 0.9:
            return my


teams = hw.value("my_teams", points=1, reference=lambda my: int(most_teams(vars(my))))


@teams.mistake
def rounded_up(my):
    """Evaluate the bound with that many teams. Do you still keep your promise?"""
    return math.ceil((1 - my.confidence) / 2 * math.exp(2 * my.epsilon**2 * my.n))


@teams.mistake
def confidence_as_delta(my):
    """Delta is the chance of breaking your promise. Is that the number you were given?"""
    return math.floor(my.confidence / 2 * math.exp(2 * my.epsilon**2 * my.n))


@teams.mistake
def one_side_only(my):
    """You admit twice too many. A score can miss its true risk on either side: where does that show?"""
    return math.floor((1 - my.confidence) * math.exp(2 * my.epsilon**2 * my.n))


@teams.also_right
def admitted_one_by_one(my):
    return next(M for M in itertools.count() if penalty(M + 1, my.n, 1 - my.confidence) > my.epsilon)


# bound_holds

holds = hw.choice("bound_holds", points=1, options="abcde", several=True)


@holds.mistake
def erm_thought_necessary():
    """It holds in one more case. Where does the proof use the way in which h_S was picked?"""
    return ["c", "e"]


@holds.mistake
def independence_thought_necessary():
    """It holds in one more case. Does the union bound ask how the events depend on each other?"""
    return ["a", "e"]


@holds.mistake
def size_of_the_networks_blamed():
    """It holds in one more case. Count the candidates that there were at the moment when S was drawn."""
    return ["a", "c"]


@holds.mistake
def visited_lines_counted():
    """One of these is too many. Could you have listed its M hypotheses before S was drawn?"""
    return ["a", "c", "d", "e"]


@holds.mistake
def shortlist_counted():
    """One of these is too many. Would another sample have given you the same M candidates?"""
    return ["a", "b", "c", "e"]


@holds.also_right
def as_one_string():
    return "E, C and A"


# erm


def above(x, t):
    """Says +1 when x > t."""
    return np.where(np.asarray(x) > t, 1, -1)


def below(x, t):
    """Says +1 when x < t."""
    return np.where(np.asarray(x) < t, 1, -1)


def minimisers(hypotheses, x, y):
    risks = [ltcore.empirical_risk(h, x, y) for h in hypotheses]
    return [position for position, risk in enumerate(risks) if risk == min(risks)]


def is_a_minimiser(result, expected, hypotheses, x, y):
    position = np.asarray(result).item()
    assert position in range(len(hypotheses)), "Return a position in the list, counting from 0."
    assert position in expected, f"The hypothesis at position {expected[0]} makes fewer mistakes."


learn = hw.function(
    "erm", points=2, judged_by=Satisfies(is_a_minimiser, is_a_minimiser), reference=minimisers
)
THREE_CUTS = [partial(above, t=t) for t in (0.2, 0.5, 0.8)]
learn.public(hypotheses=THREE_CUTS, x=np.array([0.1, 0.3, 0.6, 0.9]), y=np.array([-1, -1, 1, 1]))
learn.public(hypotheses=THREE_CUTS, x=np.array([0.1, 0.3, 0.4, 0.6, 0.9]), y=np.array([1, -1, -1, -1, 1]))
learn.public(hypotheses=THREE_CUTS, x=np.array([0.1, 0.3, 0.6, 0.9]), y=np.array([-1, 1, -1, 1]))


def contest_won_by(rng, position, size, flipped):
    """Draw until the hypothesis at that position is the only minimiser."""
    while True:
        hypotheses = [partial((above, below)[i % 2], t=decimal(rng, 0.1, 0.9)) for i in range(size)]
        x = rng.random(16).round(3)
        y = hypotheses[position](x) * np.where(np.arange(16) < flipped, -1, 1)
        if minimisers(hypotheses, x, y) == [position]:
            return {"hypotheses": hypotheses, "x": x, "y": y}


@learn.hidden
def one_hypothesis_is_perfect(rng):
    for position, size in [(0, 1), (3, 4), (2, 5), (0, 3)]:
        yield contest_won_by(rng, position, size, flipped=0)
    # The first hypothesis says +1 as often as it should, but in the wrong places.
    hypotheses = [partial(below, t=0.5), *THREE_CUTS]
    yield {"hypotheses": hypotheses, "x": np.array([0.1, 0.4, 0.6, 0.7]), "y": np.array([-1, -1, 1, 1])}


@learn.hidden
def noisy_labels_and_ties(rng):
    for position, size in [(0, 4), (4, 5), (1, 4)]:
        yield contest_won_by(rng, position, size, flipped=3)
    tied = contest_won_by(rng, 2, 4, flipped=2)
    yield tied | {"hypotheses": [*tied["hypotheses"], tied["hypotheses"][2]]}
    # Every hypothesis is wrong on most of this sample.
    yield {
        "hypotheses": THREE_CUTS,
        "x": np.array([0.1, 0.15, 0.3, 0.9, 0.95]),
        "y": np.array([1, 1, -1, -1, -1]),
    }


@learn.mistake
def most_mistakes(hypotheses, x, y):
    """You pick the worst hypothesis. Do you count agreements or mistakes, and do you want many or few?"""
    return np.argmax([np.mean(h(x) != y) for h in hypotheses])


@learn.mistake
def risk_returned(hypotheses, x, y):
    """That is the least empirical risk. The question asks which hypothesis has it."""
    return min(np.mean(h(x) != y) for h in hypotheses)


@learn.mistake
def counted_from_one(hypotheses, x, y):
    """You are one place out. What is the position of the first item in a Python list?"""
    return np.argmin([np.mean(h(x) != y) for h in hypotheses]) + 1


@learn.mistake
def mistakes_cancel(hypotheses, x, y):
    """You add up differences between labels. What do a miss and a false alarm come to together?"""
    return np.argmin([abs(np.sum(h(x) - y)) for h in hypotheses])


@learn.also_right
def last_of_the_best(hypotheses, x, y):
    return max(range(len(hypotheses)), key=lambda position: (hypotheses[position](x) @ y, position))


# plot_tradeoff

picture = hw.function("plot_tradeoff", points=2, judged_by=Plot())
picture.public(bits=[1, 4, 8, 16, 32, 80], risks=[0.45, 0.36, 0.22, 0.13, 0.1, 0.08], n=200, delta=0.05)


@picture.hidden
def other_classes(rng):
    for bits, n in [([2, 3, 6, 12, 24, 48], 150), ([1, 5, 10, 20, 40, 80, 128], 600)]:
        risks = sorted(rng.uniform(0.02, 0.45, len(bits)).round(3).tolist(), reverse=True)
        yield {"bits": bits, "risks": risks, "n": n, "delta": decimal(rng, 0.01, 0.03)}


def draw_three_curves(across, risks, penalties, ax):
    for heights, name in [(np.add(risks, penalties), "sum"), (penalties, "penalty"), (risks, "risk")]:
        ax.plot(across, heights, "s-", label=name)
    ax.set(xlabel="bits", ylabel="error")
    ax.legend()


@picture.mistake
def bits_taken_for_class_size(bits, risks, n, delta, ax):
    """Your penalty hardly grows. How many hypotheses has a class with that many bits?"""
    draw_three_curves(bits, risks, [penalty(size, n, delta) for size in bits], ax)


@picture.mistake
def plotted_against_position(bits, risks, n, delta, ax):
    """Your x axis counts 0, 1, 2, ... What does `ax.plot` use for x when it is given only one list?"""
    draw_three_curves(range(len(bits)), risks, [penalty(2**size, n, delta) for size in bits], ax)


@picture.mistake
def class_size_overflows(bits, risks, n, delta, ax):
    """Your penalty goes missing past 62 bits. Can one of numpy's integers hold 2 to such a power?"""
    with np.errstate(all="ignore"):
        penalties = np.sqrt(np.log(2 * 2 ** np.array(bits) / delta) / (2 * n))
    draw_three_curves(bits, risks, penalties, ax)


@picture.also_right
def straight_from_the_bits(bits, risks, n, delta, ax):
    draw_three_curves(bits, risks, np.sqrt(((np.array(bits) + 1) * np.log(2) - np.log(delta)) / (2 * n)), ax)


# pac_size

pac = hw.function(
    "pac_size", points=2, reference=lambda M, epsilon, delta: ltcore.agnostic_sample_size(M, epsilon, delta)
)
pac.public(M=100, epsilon=0.05, delta=0.03)
pac.public(M=21, epsilon=0.1, delta=0.05)
pac.public(M=2**1100, epsilon=0.2, delta=0.1)


@pac.hidden(draws=25)
def everyday_promises(rng):
    return requirement(rng, everyday_class(rng))


@pac.hidden
def promises_for_classes_of_every_size(rng):
    yield requirement(rng, huge_class(rng))
    for power in range(0, 96, 4):
        yield requirement(rng, 2**power)


@pac.mistake
def epsilon_spent_once(M, epsilon, delta):
    """The winner may look better than it is. Can the best hypothesis also look worse than it is?"""
    return uniform_size(M, epsilon, delta)


@pac.mistake
def every_step_charged(M, epsilon, delta):
    """You pay for all three steps. What does ERM tell you about the two empirical risks?"""
    return uniform_size(M, epsilon / 3, delta)


@pac.mistake
def rounded_too_soon(M, epsilon, delta):
    """Your n is enough, but up to three more than the least. Do you multiply a number after rounding it?"""
    return 4 * uniform_size(M, epsilon, delta)


@pac.mistake
def one_short(M, epsilon, delta):
    """You are one example short. Which way must a sample size be rounded?"""
    return pac_size(M, epsilon, delta) - 1


@pac.also_right
def in_closed_form(M, epsilon, delta):
    return np.ceil(2 * (math.log(M) + np.log(2 / delta)) / epsilon / epsilon)


# failure_rate


def two_kinds_of_input(n, rng, chances):
    """Draws x as 0 or 1 with equal chance, and labels it +1 with probability chances[x]."""
    coins = rng.random((2, n))
    x = (coins[0] < 0.5).astype(int)
    return x, np.where(coins[1] < np.take(chances, x), 1, -1)


def vote_at_each_input(x, y):
    """Picks one of the four classifiers of the inputs 0 and 1, by a vote at each. Ties go to -1."""
    at_zero, at_one = np.bincount(x, y, 2).tolist()
    return 2 * (at_zero > 0) + (at_one > 0)


def voting_problem(chances, n, epsilon):
    zero, one = chances
    risks = np.array([a + b for a in (zero, 1 - zero) for b in (one, 1 - one)]) / 2
    sampler = partial(two_kinds_of_input, chances=chances)
    problem = {"learner": vote_at_each_input, "sampler": sampler, "risks": risks.round(6)}
    return problem | {"n": n, "epsilon": epsilon, "trials": 500}


def exact_failure_chance(learner, sampler, risks, n, epsilon, trials):
    zeros = np.arange(n + 1)
    zero, one = (
        stats.binom.sf(seen // 2, seen, chance)
        for seen, chance in zip((zeros, n - zeros), sampler.keywords["chances"], strict=True)
    )
    picked = np.array([a * b for a in (1 - zero, zero) for b in (1 - one, one)])
    return (risks - risks.min() > epsilon) @ picked @ stats.binom.pmf(zeros, n, 0.5)


failing = hw.function("failure_rate", points=2, judged_by=mean_of_trials(), reference=exact_failure_chance)
failing.public(**voting_problem((0.3, 0.55), n=10, epsilon=0.1))


@failing.hidden
def other_problems(rng):
    yield voting_problem((decimal(rng, 0.6, 0.63), decimal(rng, 0.6, 0.63)), n=2, epsilon=0.05)
    yield voting_problem((decimal(rng, 0.78, 0.82), decimal(rng, 0.53, 0.55)), n=25, epsilon=0.15)
    yield voting_problem((decimal(rng, 0.68, 0.72), decimal(rng, 0.28, 0.32)), n=5, epsilon=0.12)


@failing.mistake
def best_risk_not_subtracted(learner, sampler, risks, n, epsilon, trials, rng):
    """You fail even the best hypothesis in the class. What should the learner's risk be compared with?"""
    return np.mean([risks[learner(*sampler(n, rng))] > epsilon for _ in range(trials)])


@failing.mistake
def successes_counted(learner, sampler, risks, n, epsilon, trials, rng):
    """This is the share of trials that keep the promise. Which ones does the question ask for?"""
    return 1 - failure_rate(learner, sampler, risks, n, epsilon, trials, rng)


@failing.mistake
def only_the_best_accepted(learner, sampler, risks, n, epsilon, trials, rng):
    """You fail every hypothesis but the very best. What does "approximately" allow?"""
    return failure_rate(learner, sampler, risks, n, 0, trials, rng)


@failing.also_right
def from_one_long_sample(learner, sampler, risks, n, epsilon, trials, rng):
    x, y = (part.reshape(trials, n) for part in sampler(n * trials, rng))
    return sum(risks[learner(x[i], y[i])] - min(risks) > epsilon for i in range(trials)) / trials


# wrong_winner_chance


def team_by_team(risks, n, epsilon):
    """Follow the fewest mistakes so far, and whether a bad team has them, as the teams arrive."""
    safe, spoiled = np.zeros(n + 1), np.zeros(n + 1)
    safe[n] = 1
    for risk in sorted(risks):
        exactly = ltcore.lowest_coin_distribution(1, n, risk)
        more, held = exactly[::-1].cumsum()[::-1] - exactly, safe + spoiled
        beaten = exactly * (held[::-1].cumsum()[::-1] - held)
        if risk - min(risks) > epsilon:
            safe, spoiled = safe * more, spoiled * more + held * exactly + beaten
        else:
            safe = safe * (more + exactly) + beaten
    return float(spoiled.sum())


upset = hw.function("wrong_winner_chance", points=3, judged_by=Values(abs=1e-9), reference=team_by_team)
upset.public(risks=np.array([0.2, 0.6]), n=1, epsilon=0.1)
upset.public(risks=np.array([0.5, 0.2, 0.25, 0.4]), n=10, epsilon=0.1)
upset.public(risks=np.array([0.3, 0.35]), n=5, epsilon=0.1)


def field_of(rng, good, bad, n):
    best, epsilon = decimal(rng, 0.15, 0.35), decimal(rng, 0.08, 0.15)
    gaps = [0, *rng.uniform(0.01, epsilon - 0.01, good - 1), *rng.uniform(epsilon + 0.01, 0.3, bad)]
    return {"risks": rng.permutation(best + np.array(gaps)).round(3), "n": n, "epsilon": epsilon}


@upset.hidden
def one_bad_team(rng):
    for good, n in [(1, 1), (1, 2), (1, 15), (1, 100)]:
        yield field_of(rng, good, 1, n)


@upset.hidden
def many_bad_teams(rng):
    for bad, n in [(2, 3), (5, 20), (19, 30)]:
        yield field_of(rng, 1, bad, n)


@upset.hidden
def several_good_teams(rng):
    for good, bad, n in [(2, 1, 4), (3, 4, 12), (6, 3, 25), (3, 0, 8)]:
        yield field_of(rng, good, bad, n)


@upset.mistake
def ties_forgiven(risks, n, epsilon):
    """Your chance is too small, most of all when n is small. Who wins when a bad team ties for the lead?"""
    is_bad, more = risks > risks.min() + epsilon, stats.binom.sf(np.arange(-1, n + 1), n, risks[:, None])
    return -np.diff(more[is_bad].prod(axis=0)) @ more[~is_bad].prod(axis=0)[1:]


@upset.mistake
def only_the_best_defends(risks, n, epsilon):
    """You are right when only one team is good. Does ERM fail if another good team beats all the bad ones?"""
    return wrong_winner_chance(np.append(risks.min(), risks[risks > risks.min() + epsilon]), n, epsilon)


@upset.mistake
def duels_taken_as_independent(risks, n, epsilon):
    """You are right for one bad team. If the good teams are unlucky, how many rivals profit at once?"""
    is_bad = risks > risks.min() + epsilon
    duels = [wrong_winner_chance(np.append(risks[~is_bad], risk), n, epsilon) for risk in risks[is_bad]]
    return 1 - np.prod(np.subtract(1, duels))


@upset.also_right
def split_by_the_best_good_score(risks, n, epsilon):
    def all_above(k, teams):
        return math.prod(
            1 - sum(math.comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(k + 1)) for p in teams
        )

    good = [p for p in risks.tolist() if p - min(risks) <= epsilon]
    bad = [p for p in risks.tolist() if p not in good]
    return 1 - sum((all_above(k - 1, good) - all_above(k, good)) * all_above(k, bad) for k in range(n + 1))


hw.written(
    "reading_the_guarantee",
    points=3,
    rubric=[
        "1 point each, for up to two reasons: the union bound ignores overlap; the size must serve every "
        "distribution; Hoeffding ignores the variance; ERM can succeed without every deviation being small.",
        "1 point: the guarantee is relative to the best in the class, whose risk may be large.",
    ],
)
