"""Finding rows that are nearly copies: every number a hair away, or every cell the same but one.

Among different cases, the number of close pairs grows steadily with the distance allowed. Near copies show as a heap
of pairs with a gap beyond it. Both kinds are looked for in a sample, and in all rows only if the sample has them.
"""

import numpy as np

from artmap_studio.base.pacing import give_way
from artmap_studio.data.units.cases import MOST_COLUMNS, Cases, linked
from artmap_studio.data.units.copies import NATURAL, Copies, column_terms, largest_set
from artmap_studio.data.units.resemblance import Pairs, successive

_LEAF, _JOINING_LEAF = 128, 32  # rows that are compared each with each, in the sample and in the whole table
_BATCH = 4_096  # rows at a time
_TREES = 8
_GAP = 1.6  # up to this many times the heap's distance,
_IN_GAP = 0.15  # the pairs may grow by this share; along a single column they would grow by 0.6
_IN_DIP = 1.5  # or by this share, if only the pairs in the heap share a class; along three columns it would be 3.1
_FEWEST_PAIRS = 25
_LEAST_SHARE = 0.05  # of rows; fewer near copies could not move a score by much


def with_near_copies(cases: Cases, exact: Copies) -> Copies:
    """`exact`, with near copies joined to it."""
    distinct = np.flatnonzero(exact.first == np.arange(len(cases)))
    sample = cases.sample[exact.first[cases.sample] == cases.sample]
    if len(sample) < 2 * _FEWEST_PAIRS or len(cases.inputs) < 2:
        return exact
    # A sample has fewer pairs for each of its rows than the table has.
    needed = max(_FEWEST_PAIRS, _LEAST_SHARE / 2 * len(sample) ** 2 / len(distinct))
    roots = start = np.arange(len(cases))
    space = _Space(cases, sample)
    if radius := _heap_radius(space.points(sample), cases.y[sample], needed):
        roots = _join_within(space.points(distinct), radius, distinct, roots.copy())
    if len(cases.inputs) <= MOST_COLUMNS and _differ_in_one_cell(cases, sample, 4 * needed):
        one, other = _one_cell_apart(column_terms(cases, distinct))
        roots = linked(roots, distinct[one], distinct[other])
    sizes = np.bincount(roots[distinct], minlength=len(cases))
    crowded = sizes[roots] > largest_set(cases)
    if roots is start or crowded[distinct].mean() > 0.2:
        return exact
    roots = np.where(crowded, start, roots)
    return Copies(roots if exact.natural else roots[exact.first], near=True)


class _Space:
    """Rows as points. A number counts in standard deviations, and each value of a text column is a random point."""

    def __init__(self, cases: Cases, sample: np.ndarray) -> None:
        self._cases, self._scales = cases, {}
        for column in cases.compared:
            if column.kind == "number":
                numbers = cases.numbers(column.name, sample)
                numbers = numbers[np.abs(numbers) < 1e100]
                if len(numbers) and (spread := numbers.std()):
                    self._scales[column.name] = numbers.mean(), spread

    def points(self, places: np.ndarray) -> np.ndarray:
        axes = []
        for column in self._cases.compared:
            if column.kind == "category":
                quarters = self._cases.keys(column, places).view(np.uint16).reshape(-1, 4)
                axes += list((quarters.T / 2**16 * 3**0.5).astype(np.float32))
            elif column.name in self._scales:
                middle, spread = self._scales[column.name]
                with np.errstate(over="ignore"):
                    scaled = (self._cases.numbers(column.name, places) - middle) / spread
                axes.append(np.nan_to_num(scaled.clip(-30, 30)).astype(np.float32))
        return np.stack(axes, axis=1) if axes else np.zeros((len(places), 1), np.float32)


def _leaves(points: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """A random projection tree: rows are halved along one direction after another. Gives each leaf's rows."""
    depth = max(0, int(np.ceil(np.log2(len(points) / size))))
    order = np.concatenate([np.arange(len(points)), np.arange(-len(points) % 2**depth)])[None, :]  # to halve evenly
    for along in random.standard_normal((depth, points.shape[1]), np.float32) @ points.T:
        give_way()
        order = np.take_along_axis(order, np.argpartition(along[order], order.shape[1] // 2, axis=1), axis=1)
        order = order.reshape(2 * len(order), -1)
    return order


def _close_pairs(
    points: np.ndarray, radius: float | None, random: np.random.Generator, leaf_size: int = _LEAF
) -> tuple[Pairs, np.ndarray]:
    """Pairs that share a leaf, and their distances: those within `radius` or, without one, the closest third."""
    order, found = _leaves(points, leaf_size, random), []
    above = np.triu(np.ones((order.shape[1],) * 2, bool), 1)
    for leaves in np.array_split(order, -(-order.size // _BATCH)):
        give_way()
        inside = points[leaves]
        inside -= inside[:, :1].copy()
        lengths = np.einsum("lrc,lrc->lr", inside, inside)
        with np.errstate(all="ignore"):  # on some Arm processors a matrix product sets false error flags
            products = inside @ inside.transpose(0, 2, 1)
        squares = lengths[:, :, None] + lengths[:, None, :] - 2 * products
        reach = radius**2 if radius else np.quantile(squares.ravel()[::23], min(1.0, 40 / order.shape[1]))
        places = np.flatnonzero((squares <= reach + 1e-5 * lengths.max(axis=1)[:, None, None]) & above)
        row, column = np.divmod(places, order.shape[1])
        flat = leaves.ravel()
        found.append((flat[row], flat[row - row % order.shape[1] + column], squares.ravel()[places]))
    one, other, squares = map(np.concatenate, zip(*found, strict=True))
    distances = np.sqrt(squares.clip(0))
    rough = distances > radius if radius else distances < 0.1  # where the rounding in those sums could matter
    distances[rough] = np.linalg.norm(points[one[rough]] - points[other[rough]], axis=1)
    kept = (one != other) & (distances <= (radius or np.inf))
    return (one[kept], other[kept]), distances[kept]


def _heap_radius(points: np.ndarray, y: np.ndarray, needed: float) -> float:
    """The distance within which rows are near copies, or 0 if there are too few."""
    random = np.random.default_rng(0)
    (one, other), distances = _close_pairs(points, None, random)
    ordered = np.sort(distances[distances > 0])
    if len(ordered) < needed:
        return 0.0
    radii = np.geomspace(ordered[int(needed) - 1], ordered[-1], 60)
    inside, beyond = (np.searchsorted(ordered, each, "right") for each in (radii, _GAP * radii))
    growth = np.where(_GAP * radii < ordered[-1], beyond / inside.clip(1) - 1, np.inf)
    gaps = growth <= _IN_GAP
    while gaps.any():  # there may be heaps within heaps; the widest that is beyond chance counts
        heap = gaps & (inside >= inside[gaps].max() / 2)
        radius = float(np.median(radii[heap & (growth <= growth[heap].min())])) * _GAP**0.5
        close, gaps = distances <= radius, gaps & ~heap
        # Look-alikes in coarse columns often share a class too, but then so do the pairs that come next.
        next_out = np.argsort(np.where(close, np.inf, distances))[: min(close.sum(), (~close).sum())]
        within, outside = (_agreement(y, (one[pairs], other[pairs])) for pairs in (close, next_out))
        if (within >= 0.8 or (within >= 0.5 and within - outside >= 0.4)) and _beyond_chance(points, y, radius, close):
            return radius
    if not _IN_GAP < growth.min() <= _IN_DIP:
        return 0.0
    # Looser copies leave only a dip. A real border between classes would go on holding for the pairs just beyond it.
    radius = float(radii[growth.argmin()]) * _GAP**0.25
    close, next_out = distances <= radius, (distances > radius * _GAP**0.5) & (distances <= radius * _GAP)
    if np.count_nonzero(next_out) < _FEWEST_PAIRS:
        return 0.0
    within, outside = (_agreement(y, (one[pairs], other[pairs])) for pairs in (close, next_out))
    found = within >= 0.75 and outside <= within / 2 and _beyond_chance(points, y, radius, close)
    return radius if found else 0.0


def _beyond_chance(points: np.ndarray, y: np.ndarray, radius: float, close: np.ndarray) -> bool:
    random = np.random.default_rng(2)
    by_chance = _close_pairs(_shuffled(points, y, random), radius, random)[1]
    return bool(np.count_nonzero(by_chance > radius / 50) < NATURAL * np.count_nonzero(close))


def _agreement(y: np.ndarray, pairs: Pairs) -> float:
    """From 0 if the pairs share a class no more often than any two rows do, to 1. They may all be of one class."""
    return 1 - float(np.mean(y[pairs[0]] != y[pairs[1]])) / max(1e-9, 1 - np.square(np.bincount(y) / len(y)).sum())


def _shuffled(points: np.ndarray, y: np.ndarray, random: np.random.Generator) -> np.ndarray:
    order = np.argsort(y, kind="stable")
    return np.stack([axis[order[np.argsort(y[order] + random.random(len(y)))]] for axis in points.T], axis=1)


def _join_within(points: np.ndarray, radius: float, places: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """One tree parts some close pairs, so more are grown, on one row of each set, until they join hardly any."""
    random, first = np.random.default_rng(1), len(places)
    for _ in range(_TREES):
        (one, other), _ = _close_pairs(points, radius, random, _JOINING_LEAF if len(points) > _BATCH else _LEAF)
        own = linked(np.arange(len(points)), one, other)
        roots[places], kept = places[own], own == np.arange(len(points))
        points, places = points[kept], places[kept]
        if np.count_nonzero(~kept) <= 0.001 * (first - len(places)):
            break
    while (roots != roots[roots]).any():
        roots = roots[roots]
    return roots


def _one_cell_apart(terms: list[np.ndarray]) -> Pairs:
    whole, found = np.sum(terms, axis=0, dtype=np.uint64), []
    for term in terms:
        give_way()
        rest = whole - term
        if (np.diff(np.sort(rest)) == 0).any():
            found.append(successive(np.argsort(rest), rest))
    one, other = map(np.concatenate, zip(*found, strict=True)) if found else (np.empty(0, int), np.empty(0, int))
    return one, other


def _differ_in_one_cell(cases: Cases, sample: np.ndarray, needed: float) -> bool:
    """Whether many rows of one class do, and far fewer differ in two, as they would where the columns are coarse."""
    terms, y = column_terms(cases, sample), cases.y[sample]
    pairs = _one_cell_apart(terms)
    if len(terms) < 4 or len(pairs[0]) < min(needed, len(sample) / 5) or _agreement(y, pairs) < 0.8:
        return False
    sets = linked(np.arange(len(sample)), *pairs)
    lone = np.flatnonzero(sets == np.arange(len(sample)))
    two_apart = sum(len(_one_cell_apart([t[lone] for t in terms if t is not gone])[0]) for gone in terms[:12])
    return two_apart < NATURAL * len(pairs[0]) and np.bincount(sets).max() <= largest_set(cases)
