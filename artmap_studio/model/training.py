"""Training a table: encode it, search for a network, then calibrate and score the result."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.art.scoring import assign
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.arrangement import Arrangement
from artmap_studio.data.dataset import Dataset, Part, Sources, encode, encode_with, prepare
from artmap_studio.data.encoding.scaling import Scaling
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.records import Candidate, Generation, Problem, Seconds
from artmap_studio.evolution.refined.refinement import last_fit
from artmap_studio.evolution.search import Search, start_search
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.calibration import fit_sharpness
from artmap_studio.model.classifier import Classifier, Provenance
from artmap_studio.model.decision import Calibration
from artmap_studio.model.early_stop import quick_to_score, slow_to_conclude
from artmap_studio.model.profiles.fitting import profiled
from artmap_studio.model.run import Run
from artmap_studio.model.scores import Scores

_USUAL_ROWS = 10_000  # of each part, to set how far from every category a usual row can be


def scaling_for(settings: Settings) -> Scaling:
    """The papers scale each feature by its range."""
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
        self._workers = WorkerPool(settings.threads, self._job)
        self._search: Search = start_search(_problem(self.dataset), settings, self._workers)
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
            scored = quick_to_score(dataset, outcome.best.network, settings.seed) if stopped else dataset
            if stopped and (hurry or scored is not dataset or _has_last_fit(settings)):
                outcome = replace(outcome, reason="")
            classifier, validation = _calibrated(outcome.best, scored, settings, workers)
            concluded = perf_counter()
            if outcome.reason:
                classifier = _last_fitted(classifier, outcome.best, dataset, settings, job)
            seconds = Seconds(0, concluded - start, perf_counter() - concluded)
            classifier, test = _tested(classifier, scored, workers)
        chosen = outcome.front.index(outcome.best)
        return Run(
            dataset.plan, settings, tuple(self._history), outcome, chosen, classifier, validation, test, seconds,
            dataset.schema, dataset.split, dataset.caveats,
        )  # fmt: skip


def train(data: Sources | Arrangement | Dataset, plan: Plan, settings: Settings, job: Job | None = None) -> Run:
    """A whole run, unwatched."""
    training = Training(data, plan, settings, job)
    for _ in training.generations():
        pass
    return training.finish()


def choose_from_front(run: Run, place: int, dataset: Dataset, job: Job | None = None) -> Run:
    """The same run with another of its front's networks, finished as the recommended one was."""
    candidate, job = run.outcome.front[place], job or Job()
    with WorkerPool(run.settings.threads, job) as workers:
        classifier, validation = _calibrated(candidate, dataset, run.settings, workers)
        classifier = _last_fitted(classifier, candidate, dataset, run.settings, job)
        classifier, test = _tested(classifier, dataset, workers)
    return replace(run, chosen=place, classifier=classifier, validation=validation, test=test)


def learn_from_all_rows(run: Run, dataset: Dataset, job: Job | None = None) -> Classifier:
    """The run's classifier after gradient steps on every row. Its test accuracy is then an estimate from before."""
    candidate = run.outcome.front[run.chosen]
    with WorkerPool(run.settings.threads, job) as workers:
        classifier = _calibrated(candidate, dataset, run.settings, workers)[0]
    parts = (dataset.train, dataset.validation, dataset.test)
    classifier = _refitted(classifier, candidate, parts, run.settings, job or Job())
    classifier = profiled(classifier, dataset.train)
    return replace(classifier, provenance=replace(run.classifier.provenance, fitted_on="all"))


def _problem(dataset: Dataset) -> Problem:
    train, validation = dataset.train, dataset.validation
    return Problem(train.x, train.y, validation.x, validation.y, len(dataset.classes))


def _calibrated(
    candidate: Candidate, dataset: Dataset, settings: Settings, workers: WorkerPool
) -> tuple[Classifier, Scores]:
    network, rows, account = candidate.network, dataset.validation, dataset.account
    calibration = Calibration((fit_sharpness(assign(network, rows.x, len(dataset.classes), workers)[1], rows.y),))
    least = _least_score(network, (dataset.train, rows), workers)
    classifier = Classifier(dataset.target, dataset.classes, dataset.encoder, (network,), calibration, least)
    scores = classifier.score(rows, workers)
    counts = {"read": account.read, "train": account.train, "validation": account.validation, "test": account.test}
    provenance = Provenance(settings.method, settings.seed, "training", counts, scores.accuracy)
    return replace(classifier, provenance=provenance), scores


def _least_score(network: Network, parts: tuple[Part, ...], workers: WorkerPool) -> float:
    """A little under the lowest winning score of the rows seen, as new rows stray a little further.

    Training rows alone would not do: ART training leaves each of them inside a category.
    """
    scores = assign(
        network, np.concatenate([part.x[:: len(part.x) // _USUAL_ROWS + 1] for part in parts]), workers=workers
    )[1]
    lowest, typical = float(scores.min()), float(np.median(scores))
    return lowest - 0.25 * (typical - lowest) - 1e-4 * abs(lowest)


def _has_last_fit(settings: Settings) -> bool:
    return settings.method == "refined" and settings.last_fit


def _last_fitted(
    classifier: Classifier, source: Candidate, dataset: Dataset, settings: Settings, job: Job
) -> Classifier:
    if not _has_last_fit(settings):
        return classifier
    classifier = _refitted(classifier, source, (dataset.train, dataset.validation), settings, job)
    return replace(classifier, provenance=replace(classifier.provenance, fitted_on="training and validation"))


def _refitted(
    classifier: Classifier, source: Candidate, parts: tuple[Part, ...], settings: Settings, job: Job
) -> Classifier:
    """No rows are left to calibrate on afterwards, so the sharpness changes as the fit's own did."""
    (sharpness,) = classifier.calibration.sharpness
    before = source.sharpness or sharpness
    with WorkerPool(settings.threads, job) as workers:
        rows = [(part.x, part.y) for part in parts]
        fit = last_fit(source, before, rows, len(classifier.classes), settings, workers)
        least = _least_score(fit.network, parts, workers)
    calibration = replace(classifier.calibration, sharpness=(sharpness * fit.sharpness / before,))
    return replace(classifier, networks=(fit.network,), calibration=calibration, least_score=least)


def _tested(classifier: Classifier, dataset: Dataset, workers: WorkerPool) -> tuple[Classifier, Scores | None]:
    classifier = profiled(classifier, dataset.train, workers)
    if not dataset.test.total:
        return classifier, None
    test = classifier.score(dataset.test, workers)
    return replace(classifier, provenance=replace(classifier.provenance, test_accuracy=test.accuracy)), test
