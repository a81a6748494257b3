"""Match a drawing's panels with the reference's, and say what differs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .elements import Comparison, Element, Strictness, Target, compare
from .legends import shifted_names, stray_name, swapped_labels, swapped_names, words_in
from .series import same_span
from .shapes import Panel

_EXTRA_SERIES = 5
_PRESENTATION_SHARE = 0.2
_BOUNDARIES_TO_POINTS = 2
_NOTHING = Panel([], "", "", "linear", "linear", "", False, {})


@dataclass
class _Match:
    number: int
    got: Panel
    wanted: Panel
    comparison: Comparison

    def weight(self, element: Element) -> float:
        """Beside a decision boundary the points are only its setting, in however many classes they come."""
        elements = self.comparison.elements
        points = [
            e for e in elements if e.source == "series" and self.wanted.series[e.index].kind == "points"
        ]
        is_setting = element in points and any(each.noun == "boundary" for each in elements)
        return 1 / (_BOUNDARIES_TO_POINTS * len(points)) if is_setting else 1

    @property
    def wrong_scale(self) -> str:
        # A heat map's cells are the same on any scale.
        if self.wanted.fields and all(each.noun == "heat map" for each in self.comparison.elements):
            return ""
        for axis in "xy" if self.got is not _NOTHING else "":
            theirs, ours = (vars(panel)[f"{axis}_scale"] for panel in (self.got, self.wanted))
            if theirs != ours:
                return f"The {axis} axis should have a {ours} scale, not a {theirs[:20]} one."
        return ""

    @property
    def too_much(self) -> str:
        if self.comparison.extras > _EXTRA_SERIES:
            return f"There are {self.comparison.extras} series too many."
        is_stray = self.comparison.has_stray_regions and not self.comparison.faults
        return "The shaded regions do not follow the boundary." if is_stray else ""


class Difference:
    """Between two drawings. A reference of one panel is compared with the first that was drawn."""

    @np.errstate(all="ignore")
    def __init__(self, got: list[Panel], wanted: list[Target], rules: Strictness) -> None:
        self.got, self.rules = got if len(wanted) > 1 else got[:1], rules
        self.matches = _matched(self.got, wanted, rules)

    def reason(self) -> str:
        """Return the first thing that is wrong, or nothing."""
        if all(panel.is_empty for panel in self.got) and any(m.comparison.elements for m in self.matches):
            return "Nothing was drawn." if len(self.matches) > 1 else "Nothing was drawn on `ax`."
        if reason := self._too_few():
            return reason
        for match in self.matches:
            faults = match.comparison.faults
            first = next((faults[each.key] for each in match.comparison.elements if each.key in faults), "")
            if reason := match.wrong_scale or first or match.too_much:
                return self._located(match, reason)
        return self._presentation()

    def hint(self) -> str:
        hints = [self._located(match, hint) for match in self.matches if (hint := _hint(match))]
        others = self._presentation() or "All that is asked for is there, with too much else."
        return self._too_few() or " ".join(hints[:3]) or others

    def earned(self) -> dict[str, float]:
        total = sum(match.weight(each) for match in self.matches for each in match.comparison.elements)
        earned = {
            f"panel {match.number} " * (match.number > 1) + element.key: (
                (1 - _PRESENTATION_SHARE) * match.weight(element) / total
            )
            for match in self.matches
            for element in match.comparison.elements
            if element.key not in match.comparison.faults and not match.too_much
        }
        is_presented = not (
            self._too_few() or any(m.wrong_scale for m in self.matches) or self._presentation()
        )
        return earned | {"presentation": _PRESENTATION_SHARE} if earned and is_presented else earned

    def mislabels(self) -> bool:
        for match in self.matches:
            theirs = dict(enumerate(match.got.names))
            ours = dict(enumerate(match.wanted.names or [label for _, label, _ in match.wanted.series]))
            pairs = [
                (theirs[at], ours[index]) for index, at in match.comparison.found.items() if at in theirs
            ]
            if swapped_names(pairs) or shifted_names(pairs) or stray_name(pairs):
                return True
        return False

    def _too_few(self) -> str:
        if len(self.got) >= len(self.matches):
            return ""
        noun = (
            "panels" if len({m.wanted.place for m in self.matches}) == len(self.matches) else "sets of axes"
        )
        return f"Expected {len(self.matches)} {noun} with something drawn, but found {len(self.got)}."

    def _located(self, match: _Match, words: str) -> str:
        if len(self.matches) == 1:
            return words
        twins = [each.number for each in self.matches if each.wanted.place == match.wanted.place]
        side = "" if len(twins) == 1 else ", first y axis" if twins[0] == match.number else ", second y axis"
        title = f" (“{match.wanted.title}”)" if match.wanted.title else ""
        return f"In panel {match.wanted.place + 1}{title}{side}: {words[0].lower()}{words[1:]}"

    def _presentation(self) -> str:
        if self._is_out_of_order():
            return "The panels are right, but not in the order that is asked for."
        for match in self.matches:
            if reason := next(self._wrong_labels(match), ""):
                return self._located(match, reason)
        return ""

    def _is_out_of_order(self) -> bool:
        """Another order will do if each panel says what it is, and none says that it is another."""
        right = [match for match in self.matches if match.got is not _NOTHING and not match.comparison.faults]
        places = [(match.wanted.place, match.got.place) for match in right]
        if not any(a < b and c > d for a, c in places for b, d in places):
            return False
        theirs, ours = [_words(match.got) for match in right], [_words(match.wanted) for match in right]
        return any(
            theirs.count(words) > 1 or any(len(words & other) > len(words & own) for other in ours)
            for words, own in zip(theirs, ours, strict=True)
        )

    def _wrong_labels(self, match: _Match) -> Iterator[str]:
        """Panels may share their x label and their legend, and a y label that would be the same."""
        got, wanted = match.got, match.wanted
        found = [(at, index) for index, at in match.comparison.found.items() if at is not None]
        if reason := swapped_labels(
            [(got.series[at].label, wanted.series[index].label) for at, index in found]
        ):
            yield reason
        if not self.rules.labels:
            return
        if swapped_labels([(got.x_label, wanted.x_label), (got.y_label, wanted.y_label)]):
            yield "The data are right, but the two axes have each other's labels."
        if wanted.x_label and not any(panel.x_label.strip() for panel in self.got):
            yield "The data are right, but the x axis has no label."
        alike = [each.got for each in self.matches if each.wanted.y_label == wanted.y_label]
        if wanted.y_label and not any(panel.y_label.strip() for panel in alike):
            yield "The data are right, but the y axis has no label."
        is_coloured = bool(wanted.shadings) or sum(each.kind == "points" for each in wanted.series) > 1
        if wanted.has_legend and not any(
            p.has_legend or (is_coloured and p.has_colour_bar) for p in self.got
        ):
            yield "The data are right, but there is no legend."


def _words(panel: Panel) -> set[str]:
    return set[str]().union(*map(words_in, [panel.title, panel.x_label, panel.y_label, *panel.names]))


def _matched(got: list[Panel], wanted: list[Target], rules: Strictness) -> list[_Match]:
    """Settle the panels that are right where they stand, then those right elsewhere, then the nearest."""
    tried: dict[tuple[int, int], Comparison] = {}
    chosen: dict[int, int] = {}

    def faults(index: int, at: int) -> int:
        if (index, at) not in tried:
            tried[index, at] = compare(got[at], wanted[index], rules)
        return len(tried[index, at].faults)

    for stage in ("in place", "elsewhere", "nearest"):
        for index in (index for index in range(len(wanted)) if index not in chosen):
            free = [at for at in range(len(got)) if at not in chosen.values()]
            free = [at for at in free if stage != "in place" or at == index]
            ranked = sorted((faults(index, at), abs(at - index), at) for at in free)
            if ranked and (stage == "nearest" or not ranked[0][0]):
                chosen[index] = ranked[0][2]
    return [
        _Match(index + 1, got[chosen[index]], target.panel, tried[index, chosen[index]])
        if index in chosen
        else _Match(index + 1, _NOTHING, target.panel, compare(_NOTHING, target, rules))
        for index, target in enumerate(wanted)
    ]


def _hint(match: _Match) -> str:
    comparison = match.comparison
    if match.wrong_scale:
        axis = "x" if match.got.x_scale != match.wanted.x_scale else "y"
        return f"The {axis} axis needs a {vars(match.wanted)[f'{axis}_scale']} scale."
    wrong = dict.fromkeys(each.name for each in comparison.elements if each.key in comparison.faults)
    if not wrong:
        return match.too_much if comparison.has_stray_regions else ""
    if comparison.diagnoses and len(wrong) == 1:
        return comparison.diagnoses[0]
    named = [each.name for each in comparison.elements if each.is_named]
    if len(named) < len(comparison.elements) and any(each.source != "series" for each in comparison.elements):
        is_points = [
            each.key in comparison.faults for each in comparison.elements if each.noun == "set of points"
        ]
        named += ["the points"] * (bool(is_points) and not any(is_points))
    missing = " ".join([f"Missing or wrong: {' and '.join(wrong)}.", *comparison.diagnoses[:2]])
    if right := dict.fromkeys(name for name in named if name not in wrong):
        return f"You drew {' and '.join(right)} right. {missing}"
    return (
        missing
        if same_span(match.got, match.wanted)
        else f"{missing} Check where your x values start and stop."
    )
