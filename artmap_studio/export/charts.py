"""The geometry of the report's plots. The markup, with its escaping, is in the template."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artmap_studio.base.colours import class_colour

WIDTH, HEIGHT = 460, 270
LEFT, RIGHT, TOP, BOTTOM = 58, 448, 10, 228  # of the area inside the axes
_MOST_POINTS = 600  # of one line


@dataclass(frozen=True, eq=False)
class Series:
    name: str  # for the legend; empty to stay out of it
    colour: str
    x: Sequence[float] | np.ndarray
    y: Sequence[float] | np.ndarray
    style: str = "line"  # "line", "dashed", "dots" or "ring"


@dataclass(frozen=True)
class Mark:
    """A series as an SVG path."""

    path: str
    colour: str
    style: str


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]  # each with its share of the way along

    def share(self, values: Sequence[float] | np.ndarray) -> np.ndarray:
        return (np.asarray(values, float) - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    across: Axis
    up: Axis
    marks: tuple[Mark, ...]
    legend: tuple[tuple[str, Mark], ...]


def axis(title: str, values: np.ndarray, percent: bool = False) -> Axis:
    """Round ends and about five round steps that take the values in."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    whole = not percent and bool((values == values.round()).all())
    rough = max((high - low) / 5, 1 if whole else 1e-3)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough * (1 - 1e-9))
    last = math.ceil(high / step - 1e-9)
    first = min(math.floor(low / step + 1e-9), last - 1)
    labels = [f"{100 * n * step:.10g}%" if percent else f"{n * step:,.10g}" for n in range(first, last + 1)]
    return Axis(title, first * step, last * step, tuple((n / (last - first), text) for n, text in enumerate(labels)))


def chart(title: str, note: str, across: str | Axis, up: str | Axis, series: Sequence[Series]) -> Chart:
    """An axis that is given as a title fits itself to the series. A title that ends in % shows shares as such."""

    def fitted(given: str | Axis, values: list[Sequence[float] | np.ndarray]) -> Axis:
        if isinstance(given, Axis):
            return given
        return axis(given.rstrip(" %"), np.concatenate([[], *values]), given.endswith("%"))

    across, up = fitted(across, [item.x for item in series]), fitted(up, [item.y for item in series])
    marks = [Mark(_path(item, across, up), item.colour, item.style) for item in series]
    legend = {item.name: mark for item, mark in zip(series, marks, strict=True) if item.name}
    return Chart(title, note, across, up, tuple(marks), tuple(legend.items()))


def regions(classes: np.ndarray) -> tuple[Mark, ...]:
    """A grid of classes, with its first row at the bottom, as one filled path for each class."""
    width, height = (RIGHT - LEFT) / classes.shape[1], (BOTTOM - TOP) / len(classes)
    paths: dict[int, list[str]] = {}
    for place, row in enumerate(classes[::-1]):
        starts = np.flatnonzero(np.diff(row, prepend=-1))
        for start, length in zip(starts, np.diff(starts, append=len(row)) * width, strict=True):
            corner = f"M{LEFT + start * width:.2f} {TOP + place * height:.2f}"
            paths.setdefault(int(row[start]), []).append(f"{corner}h{length:.2f}v{height:.3f}h-{length:.2f}z")
    return tuple(Mark("".join(pieces), class_colour(label), "region") for label, pieces in paths.items())


def _path(series: Series, across: Axis, up: Axis) -> str:
    x, y = LEFT + (RIGHT - LEFT) * across.share(series.x), BOTTOM - (BOTTOM - TOP) * up.share(series.y)
    points = np.column_stack([x, y])[np.isfinite(x + y)]
    if len(points) > _MOST_POINTS:
        points = points[np.linspace(0, len(points) - 1, _MOST_POINTS).astype(int)]
    pairs = [f"{x:.1f} {y:.1f}" for x, y in points]
    if series.style in ("dots", "ring") or len(pairs) < 2:
        return "".join(f"M{pair}h0" for pair in pairs)  # a round cap makes each a dot
    return "M" + "L".join(pairs)
