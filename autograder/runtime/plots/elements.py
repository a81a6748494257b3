"""List what one of the reference's panels demands, and find which of it a panel shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

import numpy as np

from .boundaries import Window, candidates, line_of
from .heat_maps import surface_fault, table_fault
from .histograms import OTHER_DATA, BinRules, histogram_fault
from .series import NOUNS, Frame, FramedSeries, describe_missing, pair_series, same_points
from .shadings import same_shading
from .shapes import Panel


class Strictness(Protocol):
    @property
    def tolerance(self) -> float: ...
    @property
    def fixed_bins(self) -> bool: ...
    @property
    def fixed_heights(self) -> bool: ...
    @property
    def labels(self) -> bool: ...


@dataclass
class Element:
    """One thing that must be drawn."""

    source: str
    """The panel's list that holds it, at `index`."""
    index: int
    noun: str
    label: str = ""
    copies: list[tuple[str, int]] = field(default_factory=list)
    """Where else the panel holds the same thing."""

    @property
    def key(self) -> str:
        return f"{self.source} {self.index}"

    @property
    def name(self) -> str:
        return f"“{self.label}”" if self.label else f"the {self.noun}" if self.is_named else f"a {self.noun}"

    @property
    def is_named(self) -> bool:
        return bool(self.label) or self.source != "series"


@dataclass
class Comparison:
    elements: list[Element]
    faults: dict[str, str] = field(default_factory=dict)
    """For the key of each element that is missing or wrong, what to say on a public case."""
    diagnoses: list[str] = field(default_factory=list)
    """Those faults that say more than which element it is."""
    found: dict[int, int | None] = field(default_factory=dict)
    """As in `Pairing`."""
    extras: int = 0
    has_stray_regions: bool = False

    def diagnose(self, element: Element, fault: str) -> None:
        self.faults[element.key] = f"{element.name[0].upper()}{element.name[1:]} {fault}."
        self.diagnoses.append(self.faults[element.key])


class Target:
    """One of the reference's panels, with all that a comparison needs and that no drawing changes."""

    @np.errstate(all="ignore")
    def __init__(self, panel: Panel, tolerance: float) -> None:
        self.panel, self.frame = panel, Frame(panel, panel.series)
        self.elements = _elements_of(panel, tolerance)
        traces = {each.index: panel.series[each.index] for each in self.elements if each.source == "series"}
        self.series = {index: FramedSeries(kind, self.frame(xy)) for index, (kind, _, xy) in traces.items()}
        self._tolerance = tolerance
        self._windows: dict[str, Window] = {}
        self._absences: dict[str, str] = {}

    def is_curve(self, element: Element) -> bool:
        """Among classes of points, a line may be a boundary."""
        return element.source == "series" and not _has_classes(self.panel)

    def window(self, element: Element) -> Window:
        if element.key not in self._windows:
            panel, at = self.panel, element.index
            path = line_of(panel.series[at]) if element.source == "series" else panel.boundaries[at]
            self._windows[element.key] = Window(panel, path, self._tolerance, is_curve=self.is_curve(element))
        return self._windows[element.key]

    def absence(self, element: Element) -> str:
        """What to say of a series or a boundary that was not drawn."""
        if element.key not in self._absences:
            panel, at = self.panel, element.index
            self._absences[element.key] = (
                describe_missing(*panel.series[at])
                if element.source == "series"
                else _describe_missing_boundary(element.name, panel.boundaries[at].path)
            )
        return self._absences[element.key]


def _elements_of(panel: Panel, tolerance: float) -> list[Element]:
    elements = [*_boundaries(panel, tolerance)]
    for at, each in enumerate(panel.histograms):
        if len(each.sample) or each.series < 0:
            elements.append(Element("histograms", at, "histogram", each.label, [("series", each.series)]))
    for at, (kind, _, x, y, z, *_) in enumerate(panel.fields):
        # Contours are often drawn over the same surface, filled.
        earlier = (
            e
            for e in elements
            if e.source == "fields" and all(map(_equal, panel.fields[e.index][2:5], (x, y, z)))
        )
        if same := next(earlier, None):
            same.copies.append(("fields", at))
        elif kind != "regions":
            elements.append(Element("fields", at, "heat map" if kind == "table" else "surface"))
    elements += [Element("shadings", at, "colouring of the points") for at in range(len(panel.shadings))]
    taken = {copy for element in elements for copy in element.copies}
    series = [
        Element("series", at, NOUNS.get(kind, f"{kind} line"), label)
        for at, (kind, label, _) in enumerate(panel.series)
        if ("series", at) not in taken
    ]
    return series + elements


def _equal(first: object, second: object) -> bool:
    return np.array_equal(np.asarray(first), np.asarray(second), equal_nan=True)


def _boundaries(panel: Panel, tolerance: float) -> Iterator[Element]:
    """A boundary that is both shaded and traced is asked for once."""
    drawn = {at: each for at, each in enumerate(panel.boundaries) if each.kind not in ("implied", "outline")}
    lines = {
        ("series", at): line_of(each)
        for at, each in enumerate(panel.series if drawn else [])
        if each.kind == "line"
    }
    left = {("boundaries", at): each for at, each in drawn.items()} | lines
    for at in sorted(drawn, key=lambda at: drawn[at].blur.sum()):
        if left.pop(("boundaries", at), None):
            window = Window(panel, drawn[at], tolerance)
            # Any curve that keeps out of its box would pass for a boundary that has no length.
            alike = (where for where in left if len(window.samples) or where not in lines)
            copies = [where for where in alike if window.shows(left[where], alone=True)]
            left = {where: other for where, other in left.items() if where not in copies}
            noun = "line" if drawn[at].kind == "endless" and not _has_classes(panel) else "boundary"
            yield Element("boundaries", at, noun, drawn[at].label, copies)


def without(panel: Panel, element: Element) -> Panel:
    """Return the panel as it would be had one element not been drawn, nor any decoration."""
    gone = {(element.source, element.index), *element.copies}
    gone |= {
        ("histograms", at)
        for at, each in enumerate(panel.histograms)
        if ("series", each.series) in gone - {("series", -1)}
    }
    sources = ("series", "boundaries", "fields", "histograms", "shadings")
    kept = {
        name: [each for at, each in enumerate(vars(panel)[name]) if (name, at) not in gone]
        for name in sources
    }
    kept["boundaries"] = [each for each in kept["boundaries"] if each.kind not in ("implied", "outline")]
    return replace(panel, **kept, edges=[], whiskers=[], names=[])  # type: ignore[arg-type]


def _has_classes(panel: Panel) -> bool:
    return sum(kind == "points" and len(xy) > 1 for kind, _, xy in panel.series) > 1


def compare(got: Panel, target: Target, rules: Strictness) -> Comparison:
    wanted, elements = target.panel, target.elements

    def of(source: str) -> list[Element]:
        return [element for element in elements if element.source == source]

    pairing = pair_series(got, wanted, target.frame, target.series, rules.tolerance)
    result, unused = Comparison(elements, found=pairing.found), pairing.unused
    missing = [element for element in of("series") if element.index not in pairing.found]
    _compare_paths(got, target, [*missing, *of("boundaries")], result, unused)
    if any(wanted.series[element.index].kind == "points" for element in missing):
        _explain_points(got, target, missing, rules.tolerance, result)

    # Only one scale of heights fits under a curve, such as a density.
    has_curve = any(wanted.series[element.index].kind == "line" for element in of("series"))
    bins = BinRules(
        rules.tolerance, rules.fixed_bins, rules.fixed_heights or has_curve, len(of("histograms")) > 1
    )
    left = dict(enumerate(got.histograms))
    for element in of("histograms"):
        right = wanted.histograms[element.index]
        faults = {at: histogram_fault(each, got, right, bins) for at, each in left.items()}
        if (at := _best(faults, element, result)) is not None:
            unused.discard(left.pop(at).series)

    grids = dict(enumerate(got.fields))
    for element in of("fields"):
        ours = wanted.fields[element.index]
        fault_of: Callable[..., str] = table_fault if ours.kind == "table" else surface_fault
        fault_of = partial(fault_of, wanted=ours, tolerance=rules.tolerance)
        faults = {
            at: fault_of(each) for at, each in grids.items() if each.style == "cells" or ours.kind != "table"
        }
        if (at := _best(faults, element, result)) is not None:
            del grids[at]

    for element in of("shadings"):
        scale = wanted.shadings[element.index]
        if not any(same_shading(each, scale, target.frame, rules.tolerance) for each in got.shadings):
            result.diagnose(element, "does not follow the values that are asked for")
    result.extras += len(unused) if elements else 0
    return result


def _best(faults: dict[int, str], element: Element, result: Comparison) -> int | None:
    """Return which of several tries is right, or else note the most telling of their faults."""
    right = next((at for at, fault in faults.items() if not fault), None)
    if right is None and faults:
        result.diagnose(element, min(faults.values(), key=lambda fault: fault == OTHER_DATA))
    elif right is None:
        result.faults[element.key] = f"Expected {element.name}, but found no {element.noun} to compare."
    return right


def _compare_paths(
    got: Panel, target: Target, elements: list[Element], result: Comparison, unused: set[int]
) -> None:
    """Look for the boundaries, and for the lines that no series showed."""
    spare = {id(each): each for each in got.boundaries if each.kind in ("contour", "regions", "endless")}
    for element in elements:
        is_curve, fault = target.is_curve(element), target.absence(element)
        is_path = element.source != "series" or target.series[element.index].kind not in ("points", "bars")
        if not is_path or (is_curve and not got.boundaries):
            result.faults[element.key] = fault
            continue
        window = target.window(element)
        tries = [(each, set[int]()) for each in got.boundaries] if is_curve else candidates(got)
        matches = [(each, series) for each, series in tries if window.shows(each)]
        for each, series in matches:
            unused -= series
            spare.pop(id(each), None)
        if not matches:
            result.faults[element.key] = fault
        elif element.source == "series":
            result.found[element.index] = None
    is_about_boundaries = any(element.source == "boundaries" for element in elements)
    result.extras = sum(is_about_boundaries or each.kind == "endless" for each in spare.values())
    regions = [each for each in spare.values() if each.kind == "regions" and len(each.path)]
    # Two or more may be the parts of one picture, a class at a time.
    result.has_stray_regions = is_about_boundaries and len(regions) == 1


def _describe_missing_boundary(name: str, path: np.ndarray) -> str:
    xy = path[np.isfinite(path).all(axis=1)]
    places = sorted({len(xy) // 4, len(xy) // 2, 3 * len(xy) // 4}) if len(xy) else []
    through = " through " * bool(places) + ", ".join(f"({x:.3g}, {y:.3g})" for x, y in xy[places])
    return f"Expected {name}{through}, but nothing drawn matches it."


def _explain_points(
    got: Panel, target: Target, missing: list[Element], tolerance: float, result: Comparison
) -> None:
    wanted, frame = target.panel, target.frame
    theirs, ours = ([frame(xy) for kind, _, xy in each.series if kind == "points"] for each in (got, wanted))
    if theirs and same_points(np.concatenate(theirs), np.concatenate(ours), tolerance):
        words = "Each set of points needs its own colour or marker. The places are right, the classes not."
        if len(theirs) >= len(ours):
            words = "The points are in the right places, but some have the colour or marker of another class."
        result.faults |= {each.key: words for each in missing if wanted.series[each.index].kind == "points"}
        result.diagnoses.append(words)
