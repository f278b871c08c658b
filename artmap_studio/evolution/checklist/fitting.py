"""Fitting a draft's points to rows by Gauss-Newton steps."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from artmap_studio.base.job import Job
from artmap_studio.evolution.checklist import loss
from artmap_studio.evolution.checklist.bins import Layout, Rows
from artmap_studio.evolution.checklist.draft import Draft
from artmap_studio.evolution.checklist.prices import KNEE, TAIL, Prices

_STEPS = 8
LONGEST_STEP = 3.0  # log odds


@dataclass(frozen=True, eq=False)
class Patterns:
    """Rows, grouped by their class and the conditions that they tick."""

    table: np.ndarray  # (patterns, 3): ticks, class and rows
    of_row: np.ndarray

    @classmethod
    def of(cls, draft: Draft, bins: np.ndarray, y: np.ndarray) -> "Patterns":
        _, _, columns, masks = draft.arrays
        slots = np.full(2 << len(y).bit_length(), -1, np.int32)
        ticks, of_row, table = np.zeros(len(y), np.uint64), np.empty(len(y), np.int32), np.empty((len(y), 3), np.uint64)
        return cls(table[: loss.find_patterns(bins, y, columns, masks, ticks, slots, of_row, table)], of_row)


@dataclass(frozen=True, eq=False)
class Fit:
    """A draft with its best points, and what the next change to it is chosen from."""

    draft: Draft
    loss: float  # summed over the rows, with the prior
    clutter: float  # the prices of its lists, thresholds and values
    curvature: np.ndarray
    borders: np.ndarray  # as `loss.find_borders` gives them
    patterns: Patterns
    shares: np.ndarray  # (patterns, lists)
    chances: np.ndarray  # (patterns, classes)

    @property
    def size(self) -> int:
        return self.draft.size

    @property
    def fitness(self) -> float:
        return self.loss + self.clutter

    @cached_property
    def steps(self) -> np.ndarray:
        """How much the points rise across each border."""
        points = np.append(self.draft.points, 0.0)
        return points[self.borders[:, 1]] - points[self.borders[:, 0]]

    def slopes(self, label: int, owner: int | None = None) -> np.ndarray:
        """For a row of each pattern, gradient + curvature * 1j of the loss in a list's total, or a class's logit."""
        chance, share = self.chances[:, label], 1.0 if owner is None else self.shares[:, owner]
        slopes = np.empty(len(chance), complex)
        slopes.real = share * (chance - (self.patterns.table[:, 1] == label))
        slopes.imag = share * share * chance * (1 - chance)
        return slopes


@dataclass(frozen=True, eq=False)
class Member:
    """What a population keeps of a fit."""

    draft: Draft
    fitness: float
    curvature: np.ndarray
    born: int

    @property
    def size(self) -> int:
        return self.draft.size


class Fitter:
    """Some rows and the prices that go with them. It counts its `work`, so each thread needs one of its own."""

    def __init__(self, rows: Rows, layout: Layout, positive: int, twins: np.ndarray, job: Job) -> None:
        self.rows, self.layout, self.positive, self.job = rows, layout, positive, job
        self.classes, self.prices = len(rows.bias), Prices.of(layout, len(rows.y))
        self.twins = twins  # columns that only repeat another, and that no new condition uses
        self.doublings = 2  # of the soft maximum's hardness
        self.work = 0.0  # roughly in nanoseconds

    def merit(self, fit: Fit | Member) -> float:
        """Fitness with size priced in; lower is better."""
        return fit.fitness + self.prices.condition * fit.size

    def directions(self, label: int) -> np.ndarray:
        """Which way each column's points may go in a list of this class, if only one."""
        return self.layout.directions if label == self.positive else -self.layout.directions

    def fit(self, draft: Draft) -> Fit:
        """Steps end when the next promises little. That last one is taken on trust."""
        self.job.check()
        labels, owners, columns, masks = draft.arrays
        patterns, lists = Patterns.of(draft, self.rows.by_column, self.rows.y), len(labels)
        borders = np.empty((2 * draft.size, 3), np.int64)
        borders = borders[
            : loss.find_borders(owners, columns, masks, self.layout.is_number, self.layout.counts, borders)
        ]
        count, size = len(patterns.table), len(draft.weights)
        shares, chances = np.empty((count, lists)), np.empty((count, self.classes))
        work = np.empty(lists), np.empty((lists, lists)), *np.empty((2, size + 1), np.uint64)
        bias = np.zeros(size)
        bias[:lists] = self.rows.bias[labels]
        weights, step, least = draft.weights + bias, np.zeros(size), np.inf
        self.work += 150_000 + len(self.rows.y) * (8 + size / 3)
        for _ in range(_STEPS):
            out, trial = np.zeros((size + 1, size)), weights + step
            value = loss.derivatives(
                patterns.table, (labels, owners), trial, self.doublings, shares, chances, work, out
            )
            value += loss.add_prior(borders, lists, trial, self.prices.ridge, KNEE, TAIL, out)
            self.work += 30_000 + count * (40 + 4 * lists * lists + size * size / 8)
            if value > least:
                step /= 3
                continue
            weights, least, curvature = trial, value, out[:-1]
            step = -np.linalg.solve(curvature, out[-1])
            if (promise := -float(out[-1] @ step) / 2) < self.prices.slight:
                weights, least = weights + step, least - promise
                break
            step /= max(1, np.abs(step).max() / LONGEST_STEP)
        draft = draft.with_weights(weights - bias)
        return Fit(draft, least, self._clutter(draft, borders), curvature, borders, patterns, shares, chances)

    def _clutter(self, draft: Draft, borders: np.ndarray) -> float:
        prices, points = self.prices, [*draft.points.tolist(), 0.0]
        clutter = prices.extra_list * (len(draft.labels) - self.classes)
        clutter += prices.column * len({test.column for test in draft.tests})
        steps = []
        for lower, upper, last in borders.tolist():
            owner, column, bins = draft.tests[max(lower, upper)]
            if last:
                clutter += prices.bins[column, last]
                steps.append((owner, column, last, points[upper] > points[lower]))
            elif not self.layout.is_number[column]:
                clutter += prices.bins[column, 0] * bins.bit_count()
        turns = sum(one[:2] == other[:2] and one[3] != other[3] for one, other in pairwise(sorted(steps)))
        # Unless they have a line of their own, empty cells get no points, and so should usual ones.
        own_line = {test[:2] for test in draft.tests if test.bins == 1}
        middles = self.layout.middles.tolist()
        turns += sum(
            bins >> middles[column] & 1
            for owner, column, bins in draft.tests
            if middles[column] and (owner, column) not in own_line
        )
        return clutter + prices.turn * turns
