"""Find answers that are more like a classmate's, a model answer or earlier work than chance would make them.

Two answers match if most of the shorter one is in the other. A match is worth its fingerprints, each weighed
by how few others have it. Short matches count only where nearly all of the work matches. Against a reference,
length alone is enough too. Each work is looked up in an index, through a bounded number of holders for each
fingerprint, so the time grows with the class and not with its square.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from autograder.pages.fingerprints import Prints, runs

LEAST_OVERLAP = 0.6
CLOSE_OVERLAP = 0.9
"""Needed where length alone counts, since honest answers share much that is common."""
WHOLE_OVERLAP = 0.95
"""The share of someone's code that must match for their short answers to count."""
TELLING_CLASS = 30
"""In a smaller class, that nobody else wrote something says less."""
MOST_HOLDERS, MOST_CANDIDATES, MOST_REFERENCES = 20, 8, 3
_NONE: Prints = np.empty(0, np.int64)

Code = Mapping[str, str]
"""One person's answers or cells, by what to call each."""


@dataclass(frozen=True)
class Threshold:
    """What is enough to report, in fingerprints."""

    allowance: float
    """Taken off each match, as what any two people might both write."""
    beyond: float
    """Needed of what is then left of all the matches."""
    whole: float
    """Or needed with no allowance, where nearly all of the work matches."""

    @property
    def least(self) -> float:
        return min(self.allowance + self.beyond, self.whole)


RARE = Threshold(20, 10, 35)
"""For fingerprints weighed by their rarity."""
LONG = Threshold(35, 10, 100)
"""For those of a reference, however common."""


@dataclass(frozen=True)
class AnswerMatch:
    part: str
    other_part: str
    overlap: float
    """The share of the shorter one's fingerprints that both have."""
    evidence: Prints
    """Those that counted."""


@dataclass(frozen=True)
class Resemblance:
    student: str
    other: str
    is_reference: bool
    strength: float
    """1 is just enough to report."""
    matches: tuple[AnswerMatch, ...]


@dataclass(frozen=True)
class _PrintedWork:
    key: str
    parts: dict[str, Prints]
    team: str = ""

    @cached_property
    def prints(self) -> Prints:
        return np.unique(np.concatenate([_NONE, *self.parts.values()]))

    def end_to_end(self) -> tuple[Prints, NDArray[np.intp]]:
        """Every part's fingerprints in one order, with its number. Not kept, to spare memory."""
        return _with_owners(list(self.parts.values()))

    def without(self, given: Prints) -> "_PrintedWork":
        kept = {name: prints[~_among(prints, given)] for name, prints in self.parts.items()}
        return _PrintedWork(self.key, kept, self.team)


class _Holders:
    """Which works have each fingerprint."""

    def __init__(self, works: list[_PrintedWork]) -> None:
        self.works = works
        self.prints, self._owners = _with_owners([work.prints for work in works])

    def count(self, prints: Prints) -> NDArray[np.intp]:
        return self.prints.searchsorted(prints, "right") - self.prints.searchsorted(prints)

    def totals(
        self, prints: Prints, weights: NDArray[np.float64], most: int = MOST_HOLDERS
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The works that have any of `prints`, and the weight that each has, from `most` holders of each."""
        counts = np.minimum(self.count(prints), most) * (weights > 0)
        owners = self._owners[_stretches(self.prints.searchsorted(prints), counts)]
        found, which = np.unique(owners, return_inverse=True)
        return found, np.bincount(which, weights.repeat(counts)).astype(np.float64)

    def nearest(
        self, prints: Prints, weights: NDArray[np.float64], least: float, most: int
    ) -> list[_PrintedWork]:
        found, totals = self.totals(prints, weights)
        best = np.argsort(-totals, kind="stable")[:most]
        return [self.works[found[at]] for at in best if totals[at] >= least]


class SimilarityIndex:
    """Keeps no text, so a large class fits in memory. Add all the work before asking anything."""

    def __init__(self, handout: Iterable[str], foreseen: Iterable[str] = ()) -> None:
        """`foreseen` are answers that the author expects, which a small class could make look rare."""
        self._given = np.unique(np.concatenate([_NONE, *map(runs, handout)]))
        self._foreseen = np.unique(np.concatenate([_NONE, *map(runs, foreseen)]))
        self._students: list[_PrintedWork] = []
        self._models: list[_PrintedWork] = []
        self._earlier: list[_PrintedWork] = []

    def add(self, student: str, code: Code, team: str = "") -> None:
        if (work := self._work(student, code, team)).parts:
            self._students.append(work)

    def add_reference(self, key: str, code: Code, *, is_model: bool = False) -> None:
        (self._models if is_model else self._earlier).append(self._work(key, code))

    @property
    def size(self) -> int:
        return len(self._students)

    def resemblances(self, on_step: Callable[[], object] = lambda: None) -> list[Resemblance]:
        """The strongest first. A pair is left out if one reference accounts for all that the two share.

        `on_step` is called twice for each work.
        """
        sourced = {}
        for work in self._class.works:
            on_step()
            sourced[work.key] = list(self._with_references(work))
        pairs: dict[frozenset[str], Resemblance] = {}
        for work in self._class.works:
            on_step()
            for pair in self._with_classmates(work):
                if not _is_explained(pair, sourced[pair.student], sourced[pair.other]):
                    pairs.setdefault(frozenset((pair.student, pair.other)), pair)
        found = [*pairs.values(), *(each for own in sourced.values() for each in own)]
        return sorted(found, key=lambda each: (-each.strength, each.student, each.other))

    def students_with(self, evidence: Prints) -> int:
        """How many in the class have at least half of it."""
        _, totals = self._class.totals(evidence, np.ones(len(evidence)), most=self.size)
        return int((2 * totals >= len(evidence)).sum())

    def _work(self, key: str, code: Code, team: str = "") -> _PrintedWork:
        parts = {name: np.unique(runs(source)) for name, source in code.items()}
        own = _PrintedWork(key, parts).without(self._given).parts
        return _PrintedWork(key, {name: prints for name, prints in own.items() if len(prints)}, team)

    @cached_property
    def _class(self) -> _Holders:
        everyone = _Holders(self._students)
        if len(self._given) or not (self._models or self._earlier):
            return everyone
        # Otter's own zip has no handout, which would then be a long match with any earlier work.
        prints, counts = np.unique(everyone.prints, return_counts=True)
        given = prints[counts > max(2, self.size / 2)]
        return _Holders([work.without(given) for work in self._students])

    @cached_property
    def _past(self) -> _Holders:
        return _Holders(self._earlier)

    def _rarity(self, prints: Prints, *, in_class: int, in_past: int = 0) -> NDArray[np.float64]:
        """From 1, if nobody has it but those compared, to 0 if it is common."""
        others, size = self._class.count(prints) - in_class, self.size
        if in_past:
            others, size = others + self._past.count(prints) - in_past, size + len(self._earlier)
        weights = np.log(size / (np.maximum(others, 0) + 1)) / math.log(max(size, TELLING_CLASS))
        return np.where(others + 2 <= min(MOST_HOLDERS, max(3, size / 3)), weights, 0.0)

    def _with_classmates(self, work: _PrintedWork) -> Iterator[Resemblance]:
        weights = self._rarity(work.prints, in_class=2)
        for other in self._class.nearest(work.prints, weights, RARE.least, MOST_CANDIDATES):
            if other is not work and not (work.team and work.team == other.team):
                strength, matches = _weigh(work, _matches(work, other), weights, RARE, self._foreseen)
                if strength >= 1:
                    yield Resemblance(work.key, other.key, False, strength, matches)

    def _with_references(self, work: _PrintedWork) -> Iterator[Resemblance]:
        """The model answers, and the closest earlier work if it has something that they do not."""
        found = []
        if self._models:
            weights = self._rarity(work.prints, in_class=1)
            found = [each for model in self._models if (each := self._with_reference(work, model, weights))]
        yield from found
        if self._earlier:
            weights = self._rarity(work.prints, in_class=1, in_past=1)
            near = self._past.nearest(work.prints, np.ones(len(weights)), LONG.least, MOST_REFERENCES)
            near += self._past.nearest(work.prints, weights, RARE.least, MOST_REFERENCES)
            alike = [each for other in near if (each := self._with_reference(work, other, weights))]
            if new := [each for each in alike if not _is_explained(each, found, found)]:
                yield max(new, key=lambda each: each.strength)

    def _with_reference(
        self, work: _PrintedWork, other: _PrintedWork, rarity: NDArray[np.float64]
    ) -> Resemblance | None:
        matches = _matches(work, other)
        rare, by_rarity = _weigh(work, matches, rarity, RARE, self._foreseen)
        close = [match for match in matches if match.overlap >= CLOSE_OVERLAP]
        long, by_length = _weigh(work, close, np.ones(len(rarity)), LONG)
        if max(rare, long) < 1:
            return None
        shown = by_length if long >= 1 else by_rarity
        return Resemblance(work.key, other.key, True, max(rare, long), shown)


def _matches(work: _PrintedWork, other: _PrintedWork) -> list[AnswerMatch]:
    """For each answer, the part of the other work that has most of it, if that is enough."""
    (prints, parts), (theirs, their_parts) = work.end_to_end(), other.end_to_end()
    starts = theirs.searchsorted(prints)
    counts = theirs.searchsorted(prints, "right") - starts
    pairs = parts.repeat(counts) * len(other.parts) + their_parts[_stretches(starts, counts)]
    table = np.bincount(pairs, minlength=len(work.parts) * len(other.parts))
    found = []
    for (name, own), row in zip(
        work.parts.items(), table.reshape(len(work.parts), len(other.parts)).tolist(), strict=True
    ):
        if most := max(row, default=0):
            tied = [part for part, shared in zip(other.parts, row, strict=True) if shared == most]
            best = name if name in tied else tied[0]
            overlap = most / min(len(own), len(other.parts[best]))
            if overlap >= LEAST_OVERLAP:
                found.append(AnswerMatch(name, best, overlap, own[_among(own, other.parts[best])]))
    return found


def _with_owners(lists: list[Prints]) -> tuple[Prints, NDArray[np.intp]]:
    """All the fingerprints in order, and for each the place of the list that it came from."""
    prints = np.concatenate([_NONE, *lists])
    order = np.argsort(prints, kind="stable")
    return prints[order], np.repeat(np.arange(len(lists)), list(map(len, lists)))[order]


def _stretches(starts: NDArray[np.intp], counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """The places from each start on, as many as its count."""
    places: NDArray[np.intp] = (starts - (counts.cumsum() - counts)).repeat(counts) + np.arange(counts.sum())
    return places


def _weigh(
    work: _PrintedWork,
    matches: list[AnswerMatch],
    weights: NDArray[np.float64],
    threshold: Threshold,
    foreseen: Prints = _NONE,
) -> tuple[float, tuple[AnswerMatch, ...]]:
    """Return the strength of the matches together, and those that add to it, the strongest first."""
    is_matched, weighed = np.zeros(len(weights), bool), []
    for match in matches:
        at = work.prints.searchsorted(match.evidence)
        # A helper is part of each answer that calls it, and counts once.
        worth = float(weights[at][~is_matched[at] & ~_among(match.evidence, foreseen)].sum())
        worth *= match.overlap**2  # Honest answers often share a part, and seldom the whole.
        is_matched[at] = True
        weighed.append((worth, replace(match, evidence=match.evidence[weights[at] > 0])))
    weighed.sort(key=lambda each: -each[0])
    is_whole = is_matched.sum() >= WHOLE_OVERLAP * len(weights)
    whole = float(weights[is_matched].sum()) / threshold.whole if is_whole else 0
    beyond = sum(max(0, worth - threshold.allowance) for worth, _ in weighed) / threshold.beyond
    adding = [m for worth, m in weighed if len(m.evidence) and (whole >= 1 or worth > threshold.allowance)]
    return max(whole, beyond), tuple(adding)


def _is_explained(found: Resemblance, own: list[Resemblance], others: list[Resemblance]) -> bool:
    sources = {each.other for each in others}
    explained = {match.part for each in own if each.other in sources for match in each.matches}
    return all(match.part in explained for match in found.matches)


def _among(prints: Prints, ordered: Prints) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = ordered.searchsorted(prints, "right") > ordered.searchsorted(prints)
    return found
