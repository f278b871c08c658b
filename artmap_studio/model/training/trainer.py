"""Training a table: encode it, search for a network, then calibrate and score the result."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.arrangement import Arrangement
from artmap_studio.data.dataset import Dataset, Sources, encode, encode_with, prepare
from artmap_studio.data.encoding.scaling import Scaling
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.records import Generation, Problem, Seconds
from artmap_studio.evolution.search import Search, start_search
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Learning
from artmap_studio.model.cutoffs import check_goal, positive_class
from artmap_studio.model.run import Run
from artmap_studio.model.training.early_stop import quick_to_score, slow_to_conclude
from artmap_studio.model.training.finishing import finish, has_last_fit


def scaling_for(settings: Settings) -> Scaling:
    """The papers scale each feature by its range."""
    if settings.family == "checklist":
        return "cuts"
    return "robust" if settings.method == "refined" else "minmax"


def dataset_for(sources: Sources, plan: Plan, settings: Settings, job: Job | None = None) -> Dataset:
    """The rows for a new run."""
    return prepare(sources, plan, settings.seed, scaling_for(settings), job)


def dataset_of(run: Run, sources: Sources, job: Job | None = None) -> Dataset:
    """The rows of a finished run, as it split and encoded them. Runs do not keep them, as they can be large."""
    return encode_with(run.arrangement(sources), run.classifier.classes, run.classifier.encoder, job)


class Training:
    """One run. Take records from `generations` for as long as you like, then call `finish`.

    To pause, wait before taking the next record. To stop, take no more, or cancel the job from any thread.
    `data` is the tables, or their arrangement by this plan and seed, or that encoded as `scaling_for` says.
    """

    def __init__(
        self, data: Sources | Arrangement | Dataset, plan: Plan, settings: Settings, job: Job | None = None
    ) -> None:
        start = perf_counter()
        if isinstance(data, Sources):
            data = dataset_for(data, plan, settings, job)
        elif isinstance(data, Arrangement):
            data = encode(data, scaling_for(settings), job)
        self.dataset, self._settings, self._job = data, settings, job or Job()
        check_goal(settings, data.classes)
        self._workers = WorkerPool(settings.threads, self._job)
        self._search: Search = start_search(_problem(self.dataset, settings), settings, self._workers)
        self._history: list[Generation] = []
        self._busy = perf_counter() - start

    def generations(self) -> Iterator[Generation]:
        with self._workers:
            start = perf_counter()
            try:
                for record in self._search.generations():
                    self._history.append(record)
                    self._busy += perf_counter() - start
                    yield record
                    start = perf_counter()
                    self._job.check()
            except Cancelled:
                pass
            self._busy += perf_counter() - start

    def finish(self) -> Run:
        """The best so far. Raises Cancelled if the run was stopped before it had any network."""
        if not self._history:
            raise Cancelled
        start = perf_counter()
        try:
            self._job.check()
            run = self._finished(self._job)
        except Cancelled:
            run = self._finished(Job(), stopped=True)
        seconds = sum((record.seconds for record in self._history), run.seconds)
        seconds += Seconds(algorithm=self._busy + perf_counter() - start - seconds.total)
        return replace(run, seconds=seconds)

    def _finished(self, job: Job, stopped: bool = False) -> Run:
        """Once `stopped` someone is waiting, so there is no last fit, and no more rows are scored than is quick."""
        start, settings, dataset = perf_counter(), self._settings, self.dataset
        hurry = stopped and slow_to_conclude(self._history, dataset)
        with WorkerPool(settings.threads, job) as workers:
            outcome = self._search.conclude(workers, hurry)
            scored = quick_to_score(dataset, outcome.best, settings.seed) if stopped or not outcome.reason else None
            if stopped and (hurry or scored is not dataset or has_last_fit(settings)):
                outcome = replace(outcome, reason="")
            concluded = perf_counter()
            finished = finish(outcome.best, dataset, settings, workers, scored)
        if outcome.counts is not None:
            learning = Learning.of(settings.rules, outcome.counts)
            finished = replace(finished, classifier=replace(finished.classifier, learning=learning))
        part = "refinement" if has_last_fit(settings) else "validation"
        seconds = Seconds(validation=concluded - start) + Seconds(**{part: perf_counter() - concluded})
        return Run(
            dataset.plan, settings, tuple(self._history), outcome, outcome.front.index(outcome.best), seconds=seconds,
            schema=dataset.schema, split=dataset.split, caveats=dataset.caveats, **finished.as_fields(),
        )  # fmt: skip


def train(data: Sources | Arrangement | Dataset, plan: Plan, settings: Settings, job: Job | None = None) -> Run:
    """A whole run, unwatched."""
    training = Training(data, plan, settings, job)
    for _ in training.generations():
        pass
    return training.finish()


def _problem(dataset: Dataset, settings: Settings) -> Problem:
    train, validation, classes = dataset.train, dataset.validation, len(dataset.classes)
    counts = np.bincount(np.concatenate([train.y, validation.y]))
    return Problem(
        train.x, train.y, validation.x, validation.y, classes, train.units, dataset.split.ordered,
        dataset.encoder, positive_class(settings, dataset.classes, counts),
    )  # fmt: skip
