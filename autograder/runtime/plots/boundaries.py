"""Compare boundaries by where they run, whether they are lines, contours or the borders of regions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .series import Frame
from .shapes import Boundary, Panel, Trace, joined

_SAMPLES = 150
_STRAY_SHARE = 0.05
"""Of a boundary's length. Two grids do not see the same slivers and islands."""
_MOST_BLUR = 0.05
_FAR = 1e4
_UNIT_SQUARE = np.array([[0.0, 0.0], [1.0, 1.0]])


def line_of(trace: Trace) -> Boundary:
    """A guide line's own ends say nothing, so it is taken to have none."""
    box = np.array([trace.xy.min(axis=0), trace.xy.max(axis=0)])
    if trace.kind == "line":
        return Boundary("line", joined([trace.xy]), box, np.zeros(2), trace.label)
    ends = np.where([trace.kind == "horizontal", trace.kind == "vertical"], [[1.0], [2.0]], trace.xy[0])
    return Boundary("endless", ends, box, np.zeros(2), trace.label)


def candidates(panel: Panel) -> Iterator[tuple[Boundary, set[int]]]:
    """Yield all that could be meant as one boundary, with the series that it is made of."""
    yield from ((boundary, set()) for boundary in panel.boundaries)
    lines = {at: each for at, each in enumerate(panel.series) if each.kind not in ("points", "bars")}
    yield from ((line_of(trace), {at}) for at, trace in lines.items())
    yield from ((line_of(edge), set()) for edge in panel.edges)
    contours = [each for each in panel.boundaries if each.kind in ("contour", "regions")]
    # A tree's boundary may be drawn a split at a time, and that of several classes a class at a time.
    if len(contours) > 1:
        yield contours[0]._replace(path=np.concatenate([each.path for each in contours[:20]])), set()
    if len(lines) > 1:
        pieces = [trace.xy for trace in lines.values()]
        yield line_of(Trace("line", "", np.concatenate(pieces)))._replace(path=joined(pieces)), set(lines)


@dataclass
class _Placed:
    """A boundary in the unit square of a window."""

    segments: np.ndarray
    reach: np.ndarray
    """The box outside which it says nothing."""
    blur: float


class Window:
    """Where one of the reference's boundaries matters: among the points, if it passes through them."""

    def __init__(self, panel: Panel, target: Boundary, tolerance: float, *, is_curve: bool = False) -> None:
        """An ordinary curve, as opposed to a boundary, must be drawn from end to end."""
        self.tolerance, self.least_share = tolerance, 0.75
        points = [trace for trace in panel.series if trace.kind == "points"]
        self.frame = Frame(panel, points)
        is_among_points = not is_curve and sum(len(trace.xy) for trace in points) > 3
        if not is_among_points or _lengths(_clipped(self._placed(target).segments, _UNIT_SQUARE)).sum() < 0.2:
            whole = panel.series if is_curve else [Trace("points", "", target.box)]
            self.frame, self.least_share = Frame(panel, whole), 0.9 if is_curve else 0.5
        self.target = self._placed(target)
        self.samples = _samples(self.target.segments, _UNIT_SQUARE)
        self._panel = panel

    @cached_property
    def _all(self) -> np.ndarray:
        lines = [line_of(trace) for trace in self._panel.series if trace.kind not in ("points", "bars")]
        others = [self._placed(each).segments for each in [*self._panel.boundaries, *lines]]
        return np.concatenate([self.target.segments, *others])

    def shows(self, boundary: Boundary, *, alone: bool = False) -> bool:
        """Whether it runs along the target, and elsewhere only along the reference's others, or `alone`."""
        drawn = self._placed(boundary)
        slack = self.tolerance + self.target.blur + min(drawn.blur, max(_MOST_BLUR, self.target.blur))
        if len(self.samples):
            is_near = _are_near(self.samples, drawn.segments, slack)
            is_reached = ((drawn.reach[0] <= self.samples) & (self.samples <= drawn.reach[1])).all(axis=1)
            if is_near.mean() < self.least_share or (is_reached & ~is_near).mean() > _STRAY_SHARE:
                return False
        theirs = _samples(drawn.segments, np.clip(self.target.reach, 0, 1))
        strays = ~_are_near(theirs, self.target.segments if alone else self._all, slack)
        return bool(strays.sum() <= _STRAY_SHARE * len(strays))

    def _placed(self, boundary: Boundary) -> _Placed:
        path, reach = self.frame(boundary.path), self.frame(boundary.box)
        width, height = size = np.nan_to_num(reach[1] - reach[0], posinf=0)
        if boundary.kind == "endless":
            along = (path[1] - path[0]) / np.hypot(*(path[1] - path[0]))
            path = path[0] + (along @ (0.5 - path[0]) + np.array([[-_FAR], [_FAR]])) * along
            reach = np.array([[-_FAR] * 2, [_FAR] * 2])
        elif boundary.kind in ("line", "outline"):
            reach[:, int(width > height / 5)] = -_FAR, _FAR
        segments = np.stack([path[:-1], path[1:]], axis=1)
        segments = _clipped(segments[np.isfinite(segments).all(axis=(1, 2))], 1.4 * _UNIT_SQUARE - 0.2)
        return _Placed(segments, reach, float(np.hypot(*(boundary.blur * size))))


def _clipped(segments: np.ndarray, box: np.ndarray) -> np.ndarray:
    starts, steps = segments[:, 0], segments[:, 1] - segments[:, 0]
    crossings = (box[:, None] + [[[-1e-9]], [[1e-9]]] - starts) / np.where(steps == 0, 1e-300, steps)
    enter = np.maximum(np.maximum(*np.minimum(*crossings).T), 0)  # numpy is slow to reduce short axes.
    leave = np.minimum(np.minimum(*np.maximum(*crossings).T), 1)
    ends = starts[:, None] + np.column_stack([enter, leave])[..., None] * steps[:, None]
    return np.asarray(ends[enter < leave])


def _lengths(segments: np.ndarray) -> np.ndarray:
    return np.asarray(np.hypot(*(segments[:, 1] - segments[:, 0]).T))


def _samples(segments: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return points spread evenly along what lies inside a box."""
    segments = _clipped(segments, box)
    lengths = _lengths(segments)
    if not lengths.sum() > 0:
        return np.empty((0, 2))
    totals = np.cumsum(lengths)
    places = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * totals[-1]
    at = np.searchsorted(totals, places)
    back = ((totals[at] - places) / lengths[at])[:, None]
    return np.asarray(segments[at, 0] * back + segments[at, 1] * (1 - back))


def _are_near(points: np.ndarray, segments: np.ndarray, slack: float) -> np.ndarray:
    """Whether each point is within `slack` of a segment. Only those in a segment's box are measured."""
    (start_x, start_y), (end_x, end_y) = segments.transpose(1, 2, 0)
    (x, y), margin = points.T[..., None], slack + 1e-9
    in_box = (np.minimum(start_x, end_x) - margin <= x) & (x <= np.maximum(start_x, end_x) + margin)
    in_box &= (np.minimum(start_y, end_y) - margin <= y) & (y <= np.maximum(start_y, end_y) + margin)
    point, segment = np.divmod(np.flatnonzero(in_box), len(segments))
    starts, ends = (start_x + 1j * start_y)[segment], (end_x + 1j * end_y)[segment]
    offsets, steps = (x + 1j * y)[point, 0] - starts, ends - starts
    along = ((offsets * steps.conj()).real / (abs(steps) ** 2 + 1e-300)).clip(0, 1)
    return np.bincount(point[abs(offsets - along * steps) <= slack], minlength=len(points)) > 0
