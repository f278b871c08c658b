"""Several networks that vote. Each fold's short search gives a voter of each family, and they share its batches."""

import math
from collections.abc import Iterator
from dataclasses import replace

from artmap_studio.art.workers import WorkerPool
from artmap_studio.data.words import counted
from artmap_studio.evolution.folds import folds_of
from artmap_studio.evolution.records import Candidate, Generation, Outcome, Peer, Problem
from artmap_studio.evolution.refined.search import RefinedEvolution, votes_across_folds
from artmap_studio.evolution.settings import Settings

_EXTRA_FOLDS = 4  # each holds out a quarter of the training rows, which is about as many as the validation rows


class Voting:
    def __init__(self, problem: Problem, settings: Settings, workers: WorkerPool) -> None:
        self._problem, self._settings, self._workers = problem, settings, workers
        self._folds = folds_of(problem, settings.seed, _EXTRA_FOLDS)
        self._voters: list[Peer] = []
        self._first: Candidate | None = None
        self._under_way: RefinedEvolution | None = None
        self._number = 0

    def generations(self) -> Iterator[Generation]:
        turns = self._turns()
        for turn, (fold, families) in enumerate(turns):
            search = RefinedEvolution(self._folds[fold].problem(), self._settings, self._workers, (turn, families))
            for record in search.generations():
                self._under_way, self._number = search, self._number + 1
                progress = (turn + record.progress) / len(turns)
                yield replace(record, number=self._number, track=f"fold {turn + 1}", progress=progress, front=())
            chosen = search.voters()
            self._first = self._first or chosen[0]
            found = [peer for each in chosen for peer in each.with_peers]
            self._voters += [replace(peer, fold=fold, rows=self._folds[fold].rows) for peer in found] if fold else found

    def _turns(self) -> list[tuple[int, tuple[str, ...]]]:
        """Each search's fold and families. One that is cross-validated gives a voter on each of its own folds."""
        voters, families = self._settings.voters, self._settings.families
        if votes_across_folds(self._problem, self._settings):
            each_gives = len(families) * len(folds_of(self._problem, self._settings.seed))
            return [(0, families[:voters])] * math.ceil(voters / each_gives)
        starts = range(0, voters, len(families))
        return [(turn % len(self._folds), families[: voters - start]) for turn, start in enumerate(starts)]

    def conclude(self, workers: WorkerPool, hurry: bool = False) -> Outcome:
        """After Stop, the voters of the finished folds; before there are any, the best network so far."""
        if self._first is None:
            assert self._under_way
            return Outcome.of(self._under_way.conclude(workers, hurry).best, self._number, "")
        # Any beyond the number that was asked for do not vote, but their held-out rows help to calibrate.
        peers = sorted(self._voters, key=lambda peer: peer.fold)
        voters = peers[: self._settings.voters]
        reason = f"{len(voters)} networks vote, found on {counted(len({v.fold for v in peers}), 'split')} of the rows."
        best = replace(self._first, peers=tuple(peers[1:]))
        return Outcome.of(best, self._number, reason if len(voters) == self._settings.voters else "")
