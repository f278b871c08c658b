"""The population: the fittest draft of each size, on the training rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.checklist.breeding import Lineage
from artmap_studio.evolution.checklist.draft import Draft
from artmap_studio.evolution.checklist.fitting import Fitter, Member

_THREADED_ROWS = 4000  # with fewer, threads would only wait for each other's Python
_KEPT_CHILDREN = 6
_PERSISTENCE = 0.1  # of the work


@dataclass(frozen=True)
class Effort:
    """Limits on a search. They count work, not time, so that a slow computer finds the same checklist."""

    first_generation: int
    children: int  # in a generation
    generations: int
    patience: int
    work: float  # as Fitter counts it
    rows: int  # the most that the search learns from


EFFORTS = {
    "quick": Effort(first_generation=1, children=2, generations=3, patience=1, work=3e8, rows=10_000),
    "standard": Effort(first_generation=2, children=4, generations=8, patience=2, work=2e9, rows=40_000),
    "thorough": Effort(first_generation=4, children=8, generations=24, patience=6, work=2e10, rows=100_000),
}


class Population:
    def __init__(self, fitter: Fitter, limit: int, effort: Effort, seed: int) -> None:
        self.fitter, self._limit, self._effort, self._seed = fitter, limit, effort, seed
        self.members: dict[int, Member] = {}  # by size
        self.generations, self.stale, self._work = 0, 0, 0.0
        self._children: list[Member] = []  # the latest, which keep other lists alive for crossover

    @property
    def best(self) -> Member:
        return min(self.members.values(), key=self.fitter.merit)

    @property
    def spent(self) -> float:
        """The share of its effort that is used up."""
        effort = self._effort
        share = max(self.generations / effort.generations, self._work / effort.work, self.stale >= effort.patience)
        # Under a tight limit, what to leave out matters much and each try is cheap, so it is worth going on.
        if self.members and self.best.size >= self._limit - 1:
            share = min(
                share, max(self._work / (_PERSISTENCE * effort.work), self.generations / (3 * effort.generations))
            )
        return float(min(share, 1))

    def advance(self, workers: WorkerPool) -> None:
        """One generation. Each child has its own random numbers, so threads change nothing."""
        before = self.fitter.merit(self.best) if self.members else np.inf
        if len(self.fitter.rows.y) < _THREADED_ROWS:
            workers = WorkerPool(1, workers.job)
        self._admit(
            workers.map(
                self._child, range(self._effort.children if self.generations else self._effort.first_generation)
            )
        )
        self.stale = 0 if self.fitter.merit(self.best) < before - 3 * self.fitter.prices.slight else self.stale + 1
        self.generations += 1

    def adopt(self, draft: Draft) -> None:
        """Take in a draft from elsewhere, improved on these rows."""
        lineage = self._lineage(0)
        lineage.improved(lineage.fitted(draft))
        self._admit([lineage])

    def fill_in(self) -> None:
        """Offer every smaller size what is left of the best, and a few larger sizes what it grows into."""
        lineage = self._lineage(0)
        lineage.resize(self.best.draft)
        self._admit([lineage])

    def _lineage(self, place: int) -> Lineage:
        rng = np.random.default_rng([self._seed, self.generations, place])
        return Lineage(self.fitter, self._limit, self.generations + 1, rng)

    def _child(self, place: int) -> Lineage:
        lineage = self._lineage(place)
        if not self.generations:
            lineage.initialise(plain=place == 0 and not self.members)
        else:
            recent = min(self._children[-self._effort.children :], key=self.fitter.merit)
            father = self._children[lineage.rng.integers(len(self._children))]
            lineage.breed((recent if place % 2 else self.best).draft, father.draft)
        return lineage

    def _admit(self, lineages: Iterable[Lineage]) -> None:
        for lineage in lineages:
            self._work += lineage.fitter.work
            self._children = [*self._children, min(lineage.found.values(), key=self.fitter.merit)][-_KEPT_CHILDREN:]
            for size, member in lineage.found.items():
                if size not in self.members or member.fitness < self.members[size].fitness:
                    self.members[size] = member
