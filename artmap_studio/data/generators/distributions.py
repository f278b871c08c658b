"""The arithmetic behind the generators and the examples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from artmap_studio.base.job import Job
from artmap_studio.data.column import Column
from artmap_studio.data.generators.settings import GeneratorSettings
from artmap_studio.data.table import Table

_DECIMALS = 5
_normal_below = np.vectorize(lambda z: 0.5 * math.erfc(-z / math.sqrt(2)))


@dataclass(frozen=True, eq=False)
class Points:
    x: np.ndarray  # (features, rows)
    y: np.ndarray  # indices into `classes`
    features: Sequence[str]
    classes: Sequence[str]

    def table(self, name: str, target: str) -> Table:
        import polars as pl

        columns = [Column(*pair) for pair in zip(self.features, np.ascontiguousarray(self.x), strict=True)]
        return Table(name, (*columns, Column(target, pl.Series(self.classes).gather(self.y), nominal=True)))


def packaged(file: str, header: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """A data set that scikit-learn ships, as (features, rows) and labels. Importing it would take a second."""
    library = find_spec("sklearn")
    assert library and library.submodule_search_locations
    path = Path(library.submodule_search_locations[0], "datasets", "data", file)
    cells = np.loadtxt(path, delimiter=",", skiprows=header, encoding="utf-8").T
    return cells[:-1], cells[-1].astype(np.intp)


def draw(settings: GeneratorSettings, job: Job) -> Points:
    job.report("Generating rows")
    points = _DRAWS[settings.generator](settings, np.random.default_rng(settings.seed), job)
    points.x.round(_DECIMALS, out=points.x)
    return points


def gaussian_means(classes: int, dimensions: int, overlap: float) -> np.ndarray:
    """Centres, (classes, dimensions), at which equally likely unit Gaussians have exactly this Bayes error.

    They form a regular simplex where there is room for one, else a grid, or a ring if the grid would be one row.
    """
    sides = _grid_sides(classes, dimensions)
    if classes <= dimensions + 1:
        means = _simplex(classes, overlap)
    elif len(sides) == 1 and dimensions > 1:
        means = _ring(classes, overlap)
    else:
        means = _grid(sides, overlap)
    # Turning the layout changes no distance, and lets every feature carry some of the signal.
    return means if means.shape[1] == dimensions else means @ _cosines(means.shape[1], dimensions)


def _cosines(count: int, length: int) -> np.ndarray:
    """The first `count` orthonormal cosine vectors. The very first is the diagonal."""
    waves = np.cos(np.outer(np.arange(count), np.arange(length) + 0.5) * np.pi / length)
    return waves / np.linalg.norm(waves, axis=1, keepdims=True)


def _scale_for(error_at: Callable[[float], float], overlap: float) -> float:
    low, high = 0.0, 1e4
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if error_at(middle) > overlap else (low, middle)
    return high


def _simplex(classes: int, overlap: float) -> np.ndarray:
    """With means at s times the unit vectors, a row is classed rightly when its own coordinate is the largest."""
    z = np.linspace(-9, 9, 361)
    density = np.exp(-z * z / 2)
    scale = _scale_for(lambda s: 1 - density @ _normal_below(z + s) ** (classes - 1) / density.sum(), overlap)
    return scale * _cosines(classes, classes)[1:].T


def _ring(classes: int, overlap: float) -> np.ndarray:
    """Craig's integral gives the chance of leaving a wedge."""
    reach = 1 - 1 / classes
    sines = np.sin((np.arange(4000) + 0.5) / 4000 * np.pi * reach) / math.sin(math.pi / classes)
    radius = _scale_for(lambda r: reach * np.exp(-0.5 * (r / sines) ** 2).mean(), overlap)
    angles = 2 * np.pi * np.arange(classes) / classes
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _grid(sides: Sequence[int], overlap: float) -> np.ndarray:
    """A row is classed rightly when it stays in its cell along every axis."""
    walls = 2 * (1 - 1 / np.array(sides))  # of the average cell
    step = _scale_for(lambda s: 1 - float(np.prod(1 - walls * _normal_below(-s / 2))), overlap)
    cells = np.indices(sides).reshape(len(sides), -1).T
    return step * (cells - cells.mean(axis=0))


def _grid_sides(classes: int, dimensions: int) -> list[int]:
    """Sides whose product is `classes`, as many and as even as its prime factors allow."""
    primes = []
    for factor in range(2, classes + 1):
        while classes % factor == 0:
            primes.append(factor)
            classes //= factor
    sides = [1] * min(dimensions, len(primes))
    for factor in reversed(primes):
        sides[sides.index(min(sides))] *= factor
    return sides


def _labels(rows: int, classes: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(np.arange(rows) % classes)


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number + 1}" for number in range(count)]


def _gaussians(rows: int, means: np.ndarray, rng: np.random.Generator, job: Job) -> Points:
    classes, dimensions = means.shape
    x, y = np.empty((dimensions, rows)), _labels(rows, classes, rng)
    for feature in range(dimensions):
        job.report("Generating rows", feature / dimensions)
        x[feature] = rng.standard_normal(rows) + means[y, feature]
    return Points(x, y, ("x", "y") if dimensions == 2 else _numbered("x", dimensions), _numbered("c", classes))


def _circle(settings: GeneratorSettings, rng: np.random.Generator, job: Job) -> Points:
    def outside(x: np.ndarray) -> np.ndarray:
        return ((x - 0.5) ** 2).sum(axis=0) > 0.5 / np.pi

    x, y = np.empty((2, settings.rows)), _labels(settings.rows, 2, rng)
    waiting = np.arange(settings.rows)
    while len(waiting):  # each row is drawn again until it lands on its own side
        job.check()
        x[:, waiting] = rng.random((2, len(waiting))).round(_DECIMALS)
        waiting = waiting[outside(x[:, waiting]) != y[waiting]]
    return Points(x, y, ("x", "y"), ("inside", "outside"))


def _iris(settings: GeneratorSettings, rng: np.random.Generator, job: Job) -> Points:
    measurements, species = packaged("iris.csv")
    flowers = np.stack([np.flatnonzero(species == 1), np.flatnonzero(species == 2)])
    y = _labels(settings.rows, 2, rng)
    x = measurements[2:, flowers[y, rng.integers(flowers.shape[1], size=len(y))]]
    x += rng.normal(0, settings.noise, x.shape)
    return Points(x, y, ("petal length", "petal width"), ("versicolor", "virginica"))


def _waveform(settings: GeneratorSettings, rng: np.random.Generator, job: Job) -> Points:
    """Each class blends two of three triangular waves (Breiman et al., 1984)."""
    waves = np.maximum(6 - np.abs(np.arange(1, 22)[:, None] - [7, 15, 11]), 0)
    y, blend = _labels(settings.rows, 3, rng), rng.random(settings.rows)
    first, second = np.array([0, 0, 1])[y], np.array([1, 2, 2])[y]
    x = np.empty((len(waves), len(y)))
    for feature, heights in enumerate(waves):
        job.report("Generating rows", feature / len(waves))
        x[feature] = blend * heights[first] + (1 - blend) * heights[second] + rng.standard_normal(len(y))
    return Points(x, y, _numbered("x", len(waves)), _numbered("c", 3))


_DRAWS: dict[str, Callable[[GeneratorSettings, np.random.Generator, Job], Points]] = {
    "gaussian": lambda s, *rest: _gaussians(s.rows, gaussian_means(s.classes, s.dimensions, s.overlap), *rest),
    "circle": _circle,
    "g4c25": lambda s, *rest: _gaussians(s.rows, gaussian_means(4, 2, 0.25), *rest),
    "g6c15": lambda s, *rest: _gaussians(s.rows, gaussian_means(6, 2, 0.15), *rest),
    "iris": _iris,
    "waveform": _waveform,
}
