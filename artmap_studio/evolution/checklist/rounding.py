"""From a fitted draft to whole points and conditions that read well, and back."""

from collections import defaultdict
from itertools import groupby

import numpy as np

from artmap_studio.checklist.conditions import MOST_POINTS, Condition
from artmap_studio.checklist.lists import Checklist, PointList
from artmap_studio.data.encoding.encoder import CategoryEncoding, NumberEncoding
from artmap_studio.data.words import natural_order
from artmap_studio.evolution.checklist import loss
from artmap_studio.evolution.checklist.bins import BINS, OTHER
from artmap_studio.evolution.checklist.draft import Draft
from artmap_studio.evolution.checklist.fitting import Fitter
from artmap_studio.evolution.checklist.scans import MOST_VALUES

_SCALES = (3, 5, 7, 9, 12, 15, 18)  # points for the column that matters most; the first that loses little is taken
_BEARABLE = 2  # slight losses, for smaller numbers
_USUAL = 0.2  # cells that get no points should be at least this share of the rows


def rounded(draft: Draft, curvature: np.ndarray, fitter: Fitter, usual: float | None = None) -> tuple[Draft, float]:
    """The draft in whole points, and what a point is worth in log odds. That stays the `usual` if it can."""
    ends: dict[tuple[int, int], list[float]] = defaultdict(lambda: [0.0])
    for test, points in zip(draft.tests, draft.points.tolist(), strict=True):
        ends[test[:2]].append(points)
    widest = max([1.0, *(max(each) - min(each) for each in ends.values())])
    factor, weights = np.linalg.cholesky(curvature), draft.weights - draft.starts[0] * _is_start(draft)
    whole = np.empty(len(weights))
    for unit in [usual] if usual and 3 <= widest / usual < MOST_POINTS - 0.5 else [widest / scale for scale in _SCALES]:
        added = loss.round_together(weights / unit, factor, fitter.classes, whole) * unit**2 / 2
        if added < _BEARABLE * fitter.prices.slight:
            break
    if fitter.layout.directions.any():  # only plain rounding is sure to keep bands in their order
        whole[len(draft.labels) :] = np.rint(draft.points / unit)
    return draft.with_weights(whole), unit


def _is_start(draft: Draft) -> np.ndarray:
    return np.arange(len(draft.weights)) < len(draft.labels)


def to_checklist(whole: Draft, fitter: Fitter) -> Checklist:
    """A list's columns come in order of weight, each with its bands together, and its class's lists stand together."""
    lists = []
    for owner, label in enumerate(whole.labels):
        by_column: dict[int, list[int]] = defaultdict(lambda: [0] * BINS)
        for column, bins, points in whole.of_list(owner):
            by_column[column] = [
                int(points) if bins >> place & 1 else old for place, old in enumerate(by_column[column])
            ]
        start, groups = int(whole.starts[owner]), []
        for column, by_bin in by_column.items():
            base, conditions = _plainest(by_bin, column, fitter)
            start += base
            groups += [conditions] if conditions else []
        groups.sort(key=lambda group: -max(abs(condition.points) for condition in group))
        lists.append(PointList(label, start, tuple(condition for group in groups for condition in group)))
    lists.sort(key=lambda each: (each.label == fitter.positive, each.label, -len(each.conditions)))
    return Checklist(tuple(lists), fitter.layout.encoder).shifted([-lists[0].start] * fitter.classes)


def _plainest(by_bin: list[int], column: int, fitter: Fitter) -> tuple[int, list[Condition]]:
    """The points that go into the start value, and the conditions that give the rest.

    Of the ways with the fewest conditions, it is that whose points count upwards, unless nearly every row would tick.
    """
    item, shares = fitter.layout.encoder.inputs[column], fitter.rows.shares[column]
    ways = []
    for base in {0, *(by_bin[place] for place in np.flatnonzero(shares))}:
        points = [min(max(each - base, -MOST_POINTS), MOST_POINTS) for each in by_bin]
        conditions = _bands(item, points) if isinstance(item, NumberEncoding) else _value_sets(item, points)
        values = max((len(each.values) for each in conditions), default=0)
        unlisted = isinstance(item, CategoryEncoding) and (not item.complete or len(item.values) > OTHER)
        if base == 0 or not (unlisted or values > MOST_VALUES):
            untouched = sum(share for share, each in zip(shares.tolist(), points, strict=True) if not each)
            order = len(conditions), max(values, 2), -min(untouched, _USUAL), base
            ways.append((order, base, conditions))
    return min(ways, key=lambda way: way[0])[1:]


def _bands(item: NumberEncoding, points: list[int]) -> list[Condition]:
    ends, conditions, first = [None, *(item.cuts or ()), None], [], 0
    for worth, run in groupby(points[1 : len(ends)]):
        last = first + len(list(run))
        above, at_most, first = ends[first], ends[last], last
        if worth:
            missing = False if above is None and at_most is None else None
            conditions.append(Condition(item.column, worth, above, at_most, missing=missing))
    return conditions + [Condition(item.column, points[0], missing=True)] * bool(points[0] and item.indicator)


def _value_sets(item: CategoryEncoding, points: list[int]) -> list[Condition]:
    sets = defaultdict(list)
    for value, worth in zip(item.values[:OTHER], points, strict=False):
        sets[worth].append(value)
    worths = sorted(filter(None, sets), reverse=True)
    return [Condition(item.column, worth, values=tuple(sorted(sets[worth], key=natural_order))) for worth in worths]


def to_draft(checklist: Checklist, unit: float) -> Draft:
    """The inverse of `to_checklist`, for the bins of the checklist's own encoder."""
    draft, encoder = Draft((), (), np.zeros(0)), checklist.encoder
    for each in checklist.lists:
        tests = [
            (encoder.columns.index(one.column), _bins_of(one, encoder.by_column[one.column][0]), one.points * unit)
            for one in each.conditions
        ]
        draft = draft.with_list(each.label, each.start * unit, tests)
    return draft


def _bins_of(condition: Condition, item: NumberEncoding | CategoryEncoding) -> int:
    if isinstance(item, CategoryEncoding):
        return sum(1 << item.values.index(value) for value in condition.values)
    cuts = item.cuts or ()
    first = 1 if condition.above is None else cuts.index(condition.above) + 2
    last = len(cuts) + 1 if condition.at_most is None else cuts.index(condition.at_most) + 1
    return 1 if condition.missing else (2 << last) - (1 << first)
