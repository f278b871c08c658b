"""The search for a checklist: drafts are bred on the training rows, and the validation rows help to choose a size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.checklist.lists import Checklist, length
from artmap_studio.data.words import counted
from artmap_studio.evolution.checklist.draft import Draft
from artmap_studio.evolution.checklist.fitting import Member
from artmap_studio.evolution.checklist.population import EFFORTS, Population
from artmap_studio.evolution.checklist.preparation import check_classes, condition_limit, fitter_for
from artmap_studio.evolution.checklist.rounding import rounded, to_checklist
from artmap_studio.evolution.checklist.selection import Quality, quality_of
from artmap_studio.evolution.folds import Fold, folds_of, needs_folds
from artmap_studio.evolution.records import Candidate, Generation, Outcome, Peer, Problem
from artmap_studio.evolution.sampling import bounded_error, sample_size
from artmap_studio.evolution.settings import Settings
from artmap_studio.evolution.stopwatch import Stopwatch

_SAY = 0.5  # of a validation row in the choice of size, beside a training row's 1: it serves to calibrate as well
_RUNG = 1.15  # the front has one checklist among sizes within this ratio


@dataclass(eq=False)
class _Entry:
    """A member as it would be printed, and how it did on the present sample."""

    member: Member
    whole: Draft
    unit: float
    quality: Quality
    checklist: Checklist | None = None  # made when it is first shown


class ChecklistEvolution:
    def __init__(self, problem: Problem, settings: Settings, workers: WorkerPool) -> None:
        assert problem.encoder, "a checklist is written in the table's own columns"
        check_classes(problem.classes)
        effort = EFFORTS[settings.effort]
        self._problem, self._settings, self._workers = problem, settings, workers
        self._effort = effort
        train = [(problem.train_x, problem.train_y)]
        self._fitter = fitter_for(
            train, problem.encoder, problem.classes, problem.positive, effort.rows, settings, workers.job
        )
        limit = condition_limit(settings, problem.classes)
        self._population = Population(self._fitter, limit, self._effort, settings.seed)
        self._rng = np.random.default_rng(settings.seed)
        self._bins, self._y = self._fitter.layout.binned(problem.validation_x), problem.validation_y.astype(np.int32)
        self._entries: dict[Member, _Entry] = {}
        self._sample_size, self._reason = 0, ""

    def generations(self) -> Iterator[Generation]:
        population, error = self._population, 0.5
        while not self._reason:
            watch = Stopwatch()
            population.advance(self._workers)
            ended = population.spent == 1 or population.generations == self._settings.generations
            if ended:
                population.fill_in()
            watch.charge("refinement" if population.generations > 1 else "training")
            self._score(self._drawn(error))
            watch.charge("validation")
            self._reason = self._why_it_ended() if ended else ""
            best, front = self._front()
            error = bounded_error(1 - best.accuracy, self._sample_size, self._settings.confidence)
            losses = [entry.quality.loss for entry in self._entries.values()]
            yield Generation(
                population.generations, "", best, min(losses), fmean(losses), fmean(population.members),
                self._sample_size, watch.seconds(), 1.0 if ended else population.spent, front,
            )  # fmt: skip

    def conclude(self, workers: WorkerPool, hurry: bool = False) -> Outcome:
        """A lucky sample must not crown the winner, so all are judged on every validation row."""
        if not hurry:
            self._score(None)
        best, front = self._front()
        if self._reason and not hurry and needs_folds(self._problem):
            folds = [
                self._on_fold(*each, workers.job)
                for each in enumerate(folds_of(self._problem, self._settings.seed)[1:], 1)
            ]
            place = front.index(best)
            front = tuple(replace(each, peers=tuple(peer(length(each.network)) for peer in folds)) for each in front)
            best = front[place]
        return Outcome(
            best, front, (best,), min(self._chosen().member.born, self._population.generations), self._reason
        )

    def _on_fold(self, number: int, fold: Fold, job: Job) -> Callable[[int], Peer]:
        """A quick search on another fold, which gives a checklist of any size. With it, more rows are held out to
        calibrate on and to choose a cut-off by."""
        problem, effort = fold.problem(), EFFORTS["quick"]
        train, encoder = [(problem.train_x, problem.train_y)], self._fitter.layout.encoder
        fitter = fitter_for(train, encoder, problem.classes, self._fitter.positive, effort.rows, self._settings, job)
        population = Population(fitter, max(self._population.members), effort, self._settings.seed)
        population.advance(WorkerPool(1, job))

        def peer(size: int) -> Peer:
            member = population.members[max(each for each in population.members if each <= size)]
            whole, unit = rounded(member.draft, member.curvature, fitter)
            return Peer(to_checklist(whole, fitter), unit, 0.0, fold=number, rows=fold.rows)

        return peer

    def _drawn(self, error: float) -> np.ndarray | None:
        """A fresh sample of the validation rows, or None for all of them."""
        settings = self._settings
        rows = sample_size(error, settings.half_width, settings.confidence)
        return (
            self._rng.choice(len(self._y), rows, replace=False) if settings.sampling and rows < len(self._y) else None
        )

    def _score(self, sample: np.ndarray | None) -> None:
        """Members are compared only on the same rows, so a new sample means that all are judged anew."""
        bins, y = (self._bins, self._y) if sample is None else (self._bins.take(sample, axis=1), self._y[sample])
        same_rows, entries = sample is None and self._sample_size == len(y), {}
        for member in self._population.members.values():
            if (entry := self._entries.get(member)) is None or not same_rows:
                whole, unit = (
                    (entry.whole, entry.unit) if entry else rounded(member.draft, member.curvature, self._fitter)
                )
                quality = quality_of(member.draft, whole, unit, bins, y, self._problem.classes, self._settings.balances)
                entry = _Entry(member, whole, unit, quality, entry.checklist if entry else None)
            entries[member] = entry
        self._entries, self._sample_size = entries, len(y)

    def _chosen(self) -> _Entry:
        rows = _SAY * len(self._y) * len(self._fitter.rows.y) / len(self._problem.train_y)
        entries = [entry for entry in self._entries.values() if entry.member.size] or self._entries.values()

        def merit(entry: _Entry) -> float:
            priced = self._fitter.merit(entry.member) + self._fitter.prices.of_length(entry.member.size)
            return priced + rows * entry.quality.loss

        return min(entries, key=merit)

    def _front(self) -> tuple[Candidate, tuple[Candidate, ...]]:
        """The recommendation, and with it the checklists that rank the rows better than every shorter one."""
        shown: list[_Entry] = []
        for entry in sorted(self._entries.values(), key=lambda entry: entry.member.size):
            size, auc = (shown[-1].member.size, shown[-1].quality.auc) if shown else (0, 0.0)
            if entry.member.size > size * _RUNG and entry.quality.auc > auc:
                shown.append(entry)
        best = self._candidate(self._chosen())
        front = {length(each.network): each for each in (*map(self._candidate, reversed(shown)), best)}
        return best, tuple(front[size] for size in sorted(front))

    def _candidate(self, entry: _Entry) -> Candidate:
        entry.checklist = entry.checklist or to_checklist(entry.whole, self._fitter)
        return Candidate(entry.checklist, entry.quality.accuracy, entry.unit, auc=entry.quality.auc)

    def _why_it_ended(self) -> str:
        if self._population.generations == self._settings.generations:
            return f"Reached the limit of {counted(self._settings.generations, 'generation')}."
        if self._population.stale >= self._effort.patience:
            return f"No improvement for {counted(self._population.stale, 'generation')}."
        return f"Searched for as long as {self._settings.effort.capitalize()} effort allows."
