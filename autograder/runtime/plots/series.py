"""Compare curves, points, bars and guide lines."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .shapes import Panel, Trace

NOUNS = {"line": "curve", "points": "set of points", "bars": "set of bars"}
_END_SLACK = 0.05
_FEWEST_CURVE_POINTS = 5


class Frame:
    """Maps data to the unit square that some of the reference's series fill, on its own scales."""

    def __init__(self, panel: Panel, series: list[Trace]) -> None:
        self.is_log = (panel.x_scale == "log", panel.y_scale == "log")
        self.corner, self.size = np.zeros(2), np.ones(2)
        for axis, guide in enumerate(("horizontal", "vertical")):
            # Along its own length, a guide line is not in data units.
            parts = [self._scaled(xy)[:, axis] for kind, _, xy in series if kind != guide]
            values = np.concatenate([[], *parts])
            if len(values := values[np.isfinite(values)]):
                self.corner[axis], self.size[axis] = values.min(), np.ptp(values) or abs(values[0]) or 1

    def _scaled(self, xy: np.ndarray) -> np.ndarray:
        return np.where(self.is_log, np.log10(xy), xy) if any(self.is_log) else xy

    def __call__(self, xy: np.ndarray) -> np.ndarray:
        return np.asarray((self._scaled(xy) - self.corner) / self.size)


class FramedSeries:
    """One series in a frame. It is compared with many others, so it keeps what that takes."""

    def __init__(self, kind: str, xy: np.ndarray) -> None:
        self.kind, self.xy = kind, xy

    @cached_property
    def path(self) -> np.ndarray:
        """Without the points that a log scale cannot show."""
        is_finite = np.isfinite(self.xy)
        return self.xy if is_finite.all() else self.xy[is_finite.all(axis=1)]

    @cached_property
    def graph(self) -> tuple[np.ndarray, np.ndarray]:
        """The path's x and y, from left to right."""
        x, y = self.path.T
        order = np.lexsort((y, x))
        return x[order], y[order]

    @cached_property
    def _steps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        steps = self.path[1:] - self.path[:-1]
        return self.path[:-1], steps, (steps**2).sum(axis=1) + 1e-300

    def distance_to(self, point: np.ndarray) -> float:
        starts, steps, squares = self._steps
        along = (((point - starts) * steps).sum(axis=1) / squares).clip(0, 1)
        return float(np.hypot(*(starts + along[:, None] * steps - point).T).min(initial=np.inf))


@dataclass
class Pairing:
    """Which of the reference's series were drawn."""

    found: dict[int, int | None] = field(default_factory=dict)
    """For each of them, the one series that shows it, or None if several could."""
    unused: set[int] = field(default_factory=set)


def pair_series(
    got: Panel, wanted: Panel, frame: Frame, demanded: dict[int, FramedSeries], tolerance: float
) -> Pairing:
    def placed(trace: Trace) -> FramedSeries:
        return FramedSeries(trace.kind, frame(_aligned(trace.xy, got, wanted)))

    pairing, unused = Pairing(), dict(enumerate(map(placed, got.series)))
    edges = list(map(placed, got.edges))
    kinds = [kind for kind, _, _ in wanted.series]
    lone_groups = [kind for kind in ("points", "bars") if kinds.count(kind) == 1]
    for index, target in demanded.items():
        kind = target.kind
        matches = [at for at, drawn in unused.items() if _matches(drawn, target, tolerance)]
        pieces = [drawn.xy for drawn in unused.values() if drawn.kind == kind]
        if matches:
            del unused[matches[0]]
            pairing.found[index] = matches[0] if len(matches) == 1 else None
        elif kind in lone_groups and pieces and same_points(np.concatenate(pieces), target.xy, tolerance):
            unused = {at: drawn for at, drawn in unused.items() if drawn.kind != kind}
            pairing.found[index] = None
        elif kind == "line" and any(_same_curve(edge, target, tolerance) for edge in edges):
            pairing.found[index] = None
    extras = {at: drawn.kind for at, drawn in unused.items() if at not in got.whiskers}
    pairing.unused = {at for at, kind in extras.items() if kind != "vertical" or "bars" not in lone_groups}
    return pairing


def _matches(drawn: FramedSeries, target: FramedSeries, tolerance: float) -> bool:
    if target.kind in ("horizontal", "vertical"):
        axis = int(target.kind == "horizontal")
        is_long = drawn.kind == target.kind or (drawn.kind != "bars" and len(drawn.xy) > 1)
        return is_long and bool((np.abs(drawn.xy[:, axis] - target.xy[0, axis]) <= tolerance).all())
    if target.kind != "line":
        return same_points(drawn.xy, target.xy, tolerance)
    return drawn.kind not in ("horizontal", "vertical") and _same_curve(drawn, target, tolerance)


def same_points(drawn: np.ndarray, target: np.ndarray, tolerance: float) -> bool:
    if len(drawn) != len(target):
        return False
    if (np.abs(_sorted(drawn) - _sorted(target)) <= tolerance).all():
        return True
    near = np.abs(drawn[:, None] - target[None]).max(axis=2) <= tolerance
    return bool(near.any(axis=0).all() and near.any(axis=1).all())


def _same_curve(drawn: FramedSeries, target: FramedSeries, tolerance: float) -> bool:
    """Either grid may be the coarser one, so the vertices of one must lie on the other."""
    if not len(drawn.path) or not len(target.path):
        return len(drawn.path) == len(target.path)
    (their_x, their_y), (x, y) = drawn.graph, target.graph
    if their_x[0] > x[0] + _END_SLACK or their_x[-1] < x[-1] - _END_SLACK:
        return False
    if np.abs(np.interp(x, their_x, their_y) - y).max() <= tolerance:
        return True
    inside, start, end = drawn.path, x[0] - 1e-9, x[-1] + 1e-9
    if their_x[0] < start or their_x[-1] > end:
        inside = inside[(inside[:, 0] >= start) & (inside[:, 0] <= end)]
    off = inside[np.abs(np.interp(inside[:, 0], x, y) - inside[:, 1]) > tolerance]
    is_along = all(target.distance_to(point) <= tolerance for point in off[:: len(off) // 200 + 1])
    return is_along and len(np.unique(inside[:, 0])) >= _FEWEST_CURVE_POINTS


def _aligned(xy: np.ndarray, got: Panel, wanted: Panel) -> np.ndarray:
    """Move each named category to where the reference has it, so that names count but not their order."""
    if not got.x_names or got.x_names.keys() != wanted.x_names.keys():
        return xy
    theirs, ours = np.array([(place, wanted.x_names[name]) for name, place in got.x_names.items()]).T
    nearest = np.abs(xy[:, :1] - theirs).argmin(axis=1)
    return np.column_stack([xy[:, 0] + (ours - theirs)[nearest], xy[:, 1]])


def same_span(*drawings: Panel) -> bool:
    xs = [[xy[:, 0] for kind, _, xy in each.series if kind != "horizontal"] for each in drawings]
    spans = [(min(map(np.min, x)), max(map(np.max, x))) for x in xs if x]
    return len(spans) < 2 or bool(np.ptp(spans, axis=0).max() <= _END_SLACK * np.ptp(spans))


def _sorted(xy: np.ndarray) -> np.ndarray:
    return np.asarray(xy[np.lexsort(xy.T[::-1])])


def describe_missing(kind: str, label: str, xy: np.ndarray) -> str:
    name = f' for "{label}"' if label else ""
    if kind in ("horizontal", "vertical"):
        axis = int(kind == "horizontal")
        return f"Expected a {kind} line{name} at {'xy'[axis]} = {xy[0, axis]:.4g}."
    samples = ", ".join(f"({x:.4g}, {y:.4g})" for x, y in _sorted(xy)[sorted({0, len(xy) // 2, len(xy) - 1})])
    count = "" if kind == "line" else f" ({len(xy)} of them)"
    return f"Expected a {NOUNS[kind]}{name}{count} through {samples}, but nothing drawn matches it."
