"""A picture, judged on what was drawn and not how."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..plots.elements import Target, without
from ..plots.panels import Difference
from ..plots.shapes import Panel, read_panels
from ..plots.thumbnails import as_shown, thumbnail
from ..verdict import Drawing
from .base import Case, Fault, Kind, Output, Reference

CANVASES = ("ax", "axes", "axs", "fig")
"""The parameters that are given something to draw on."""


@dataclass(frozen=True)
class Plot(Kind):
    """All that the reference draws must be there, on the same scales, with labels wherever it has them."""

    tolerance: float = 0.005
    """As a share of the reference picture's width and height."""
    by_series: bool = False
    """Whether each right element earns its share, and the scales, labels and legend theirs."""
    bands: bool = False
    """Whether the ends of the reference's error bars and fills must be drawn, in either way or as curves."""
    labels: bool = True
    """Whether axis labels and a legend are required where the reference has them."""
    fixed_bins: bool = False
    """Whether a histogram must have the reference's bins."""
    fixed_heights: bool = False
    """Whether it must show what the reference does: counts, proportions, percentages or a density."""
    panels: tuple[int, int] | None = None
    """The rows and columns of the Axes that a parameter `axes` is given."""
    free_pieces = ("presentation",)

    def expect(self, reference: Reference) -> Any:
        return self._demanded(super().expect(reference))

    def fingerprint(self, got: Any, case: Case) -> Any:
        return self._demanded(got)

    def _demanded(self, data: Any) -> Any:
        if not (self.bands and (panels := read_panels(data))):
            return data
        first, *others = (vars(_with_bands(panel)) for panel in panels)
        return data | first | {"others": others}

    @property
    def gives_pieces(self) -> bool:
        return self.by_series

    def _difference(self, got: Any, wanted: Any) -> Difference | None:
        """`wanted` is a record's, so it is read once for a whole class."""
        if (known := self._recorded.get(id(wanted))) is None or known.data is not wanted:
            known = self._recorded[id(wanted)] = _WantedDrawing(wanted, self)
        return known.difference(got)

    @cached_property
    def _recorded(self) -> dict[int, "_WantedDrawing"]:
        return {}

    def judge(self, got: Any, case: Case) -> Fault | None:
        if not (difference := self._difference(got, case.expected)):
            return Fault("picture", "The picture has too many series to read.")
        if not (reason := difference.reason()):
            return None
        return Fault("picture", reason, earned=difference.earned() if self.by_series else {})

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        if not (there := self._difference(got, fingerprint)) or there.reason():
            return False
        back = _WantedDrawing(self._demanded(got), self).difference(fingerprint)
        return bool(back and not back.reason())

    def mislabels(self, got: Any, case: Case) -> bool:
        difference = self._difference(got, case.expected)
        return bool(difference and difference.mislabels())

    def explain(self, outputs: list[Output], first: list[Output]) -> str:
        differences = (self._difference(got, case.expected) for case, got in first)
        wrong = next((each for each in differences if not each or each.reason()), None)
        return wrong.hint() if wrong else ""

    def picture(self, got: Any) -> Drawing | None:
        return thumbnail(panels) if (panels := read_panels(got)) else None

    def omissions(self, expected: Any) -> Iterator[tuple[str, str, bool]]:
        """Leave out each element in turn. Yield a key for it, its name, and whether that is noticed."""
        panels = read_panels(expected)
        targets = [Target(panel, self.tolerance) for panel in panels]
        for number, panel in enumerate(panels):
            for element in targets[number].elements:
                drawn = [without(each, element) if each is panel else each for each in panels]
                name = element.name + f" of panel {panel.place + 1}" * (len(panels) > 1)
                yield f"{number} {element.key}", name, bool(Difference(drawn, targets, self).reason())


class _WantedDrawing:
    """A drawing that others are compared with."""

    def __init__(self, data: Any, rules: Plot) -> None:
        self.data, self._rules = data, rules
        self._targets = [Target(panel, rules.tolerance) for panel in read_panels(data)]
        self._latest: tuple[Any, Difference | None] = (None, None)

    def difference(self, got: Any) -> Difference | None:
        """One call's drawing is asked about again for its legend, its hint and its failing call."""
        seen, difference = self._latest
        if got is not seen:
            panels = read_panels(got)
            difference = Difference(panels, self._targets, self._rules) if panels and self._targets else None
            self._latest = got, difference
        return difference


def _with_bands(panel: Panel) -> Panel:
    kept = [at for at in range(len(panel.series)) if at not in panel.whiskers]
    histograms = [
        h._replace(series=kept.index(h.series) if h.series in kept else -1) for h in panel.histograms
    ]
    return replace(panel, series=as_shown(panel), whiskers=[], edges=[], names=[], histograms=histograms)
