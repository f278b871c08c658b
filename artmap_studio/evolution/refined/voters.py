"""Several networks that vote. Each fold's short search gives a voter of each family, and they share its batches."""

from collections.abc import Iterator
from dataclasses import replace

from artmap_studio.art.workers import WorkerPool
from artmap_studio.data.words import counted
from artmap_studio.evolution.folds import folds_of
from artmap_studio.evolution.records import Candidate, Generation, Outcome, Peer, Problem
from artmap_studio.evolution.refined.search import RefinedEvolution
from artmap_studio.evolution.settings import Settings

_EXTRA_FOLDS = 4  # each holds out a quarter of the training rows, which is about as many as the validation rows


class Voting:
    def __init__(self, problem: Problem, settings: Settings, workers: WorkerPool) -> None:
        self._problem, self._settings, self._workers = problem, settings, workers
        self._voters: list[Peer] = []
        self._first: Candidate | None = None
        self._under_way: RefinedEvolution | None = None
        self._number = 0

    def generations(self) -> Iterator[Generation]:
        settings, folds = self._settings, folds_of(self._problem, self._settings.seed, _EXTRA_FOLDS)
        starts = range(0, settings.voters, len(settings.families))
        for turn, start in enumerate(starts):
            fold, families = turn % len(folds), settings.families[: settings.voters - start]
            search = RefinedEvolution(folds[fold].problem(), settings, self._workers, (turn, families))
            for record in search.generations():
                self._under_way, self._number = search, self._number + 1
                progress = (turn + record.progress) / len(starts)
                yield replace(record, number=self._number, track=f"fold {turn + 1}", progress=progress, front=())
            chosen = search.voters()
            self._first = self._first or chosen[0]
            self._voters += [replace(each.with_peers[0], fold=fold, rows=folds[fold].rows) for each in chosen]

    def conclude(self, workers: WorkerPool, hurry: bool = False) -> Outcome:
        """After Stop, the voters of the finished folds; before there are any, the best network so far."""
        if self._first is None:
            assert self._under_way
            return Outcome.of(self._under_way.conclude(workers, hurry).best, self._number, "")
        folds = len({voter.fold for voter in self._voters})
        reason = f"{len(self._voters)} networks vote, found on {counted(folds, 'split')} of the rows."
        best = replace(self._first, peers=tuple(self._voters[1:]))
        return Outcome.of(best, self._number, reason if len(self._voters) == self._settings.voters else "")
