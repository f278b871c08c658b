"""The three training modes of "Cross-Validation in Fuzzy ARTMAP Neural Networks" (Georgiopoulos et al.).

Each trains one network on the rows in an order that the settings fix, so all three have the same first epoch. A
record's `check` describes the network in training, and its `best` is the one that would be kept.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from artmap_studio.art.lanes import WIDTH
from artmap_studio.art.learner import Learner, untrained
from artmap_studio.art.network import Network
from artmap_studio.art.rescoring import Rescorer
from artmap_studio.art.scoring import predict
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.words import counted
from artmap_studio.evolution.records import Candidate, Check, Generation, Outcome, Problem
from artmap_studio.evolution.settings import Settings
from artmap_studio.evolution.stopwatch import Stopwatch

LARGEST = 20_000  # categories, unless the settings say otherwise: noisy data would add them in step with its rows
MOST_EPOCHS = 200  # of Mode 1
# Epochs that Mode 1 waits for new categories to get rarer. While only a few categories move, an end is likely.
_PATIENCE, _PATIENCE_NEAR_THE_END = 10, 50

_CURVE_POINTS = 40  # in the first epoch of Modes 1 and 2, which check only to draw a curve
_CURVE_ROWS = 3000  # validation rows behind that curve
_WINDOWS = 250  # Mode 3 gives a record or two for each of at most this many runs of checks
_FREE_WEIGHTS = 2_000_000  # a history may hold this many before its networks are thinned out


class _Snapshot:
    """An earlier state of a learner. Bringing it up to date copies only the categories that changed since."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._store, self._size = learner, learner.network(), 0
        self._stale: set[int] = set()

    def note(self, changed: np.ndarray) -> None:
        self._stale.update(changed.tolist())

    def catch_up(self) -> None:
        stale, self._size = np.fromiter(self._stale, np.intp), self._learner.size
        if self._size > self._store.size:
            self._store = self._learner.network(np.arange(2 * self._size) % self._size)
        fresh = self._learner.network(stale)
        self._store.weights[stale], self._store.labels[stale] = fresh.weights, fresh.labels
        self._stale.clear()

    def network(self) -> Network:
        return self._store.subset(np.arange(self._size))


class _Mode:
    """What the modes share: learning some rows, checking the validation rows, and keeping a network."""

    def __init__(self, problem: Problem, settings: Settings, family: str, workers: WorkerPool) -> None:
        self._problem, self._settings, self._family, self._workers = problem, settings, family, workers
        self._limit = max(settings.max_categories or LARGEST, problem.classes)
        self._reason = ""
        self._seen = self._records = self._kept_number = self._weights_shown = 0
        self._kept = self._shown_check = Check(0, -1.0, 0)

    def conclude(self, workers: WorkerPool, hurry: bool = False) -> Outcome:
        problem, network, accuracy = self._problem, self._snapshot.network(), self._kept.accuracy
        if self._rows_checked < len(problem.validation_y) and not hurry:
            accuracy = float(np.mean(predict(network, problem.validation_x, workers) == problem.validation_y))
        return replace(Outcome.of(Candidate(network, accuracy), self._kept_number, self._reason), counts=self._counts)

    def _begin(self, most_rows: int | None = None) -> np.ndarray:
        """Returns the order of the training rows."""
        problem, settings, self._watch = self._problem, self._settings, Stopwatch()
        rng = np.random.default_rng(settings.seed)
        order, rows = rng.permutation(len(problem.train_y)), np.arange(len(problem.validation_y))
        if settings.presentation_order == "file":
            order = np.arange(len(order))
        if most_rows and most_rows < len(rows):
            rows = rng.choice(len(rows), most_rows, replace=False)
        rows, self._rows_checked = rows[_by_neighbourhood(problem.validation_x[rows, :3])], len(rows)
        self._rescorer = Rescorer(Tiles.of(problem.validation_x, rows), problem.validation_y[rows])
        start = untrained(self._family, problem.train_x.shape[1], settings.art)
        self._learner = Learner(start, problem.classes, replace(settings.rules, max_categories=self._limit))
        self._snapshot = _Snapshot(self._learner)
        self._watch.charge("algorithm")
        return order

    def _learn(self, rows: np.ndarray) -> Check:
        """Present these rows and check the validation rows."""
        self._watch.charge("algorithm")
        changed = self._learner.present(self._problem.train_x, self._problem.train_y, rows, self._workers.job)
        return self._checked(len(rows), changed)

    def _checked(self, rows: int, changed: np.ndarray) -> Check:
        """Check the validation rows, after so many more training rows have changed these categories."""
        self._watch.charge("training")
        self._rescorer.update(changed, self._learner.network(changed), self._workers)
        self._watch.charge("validation")
        self._snapshot.note(changed)
        self._seen += rows
        return Check(self._seen, self._rescorer.accuracy, self._learner.size)

    def _keep(self, check: Check) -> None:
        self._snapshot.catch_up()
        self._kept = check
        self._counts = self._learner.counts if self._settings.error_tolerance else None

    def _end(self, reason: str) -> None:
        if self._learner.size >= self._limit:
            reason += f" The network reached the largest size, {self._limit:,} categories, and made no more."
        self._reason = reason

    def _record(self, check: Check, progress: float) -> Iterator[Generation]:
        kept, self._records = self._kept, self._records + 1
        if check is kept:
            self._kept_number = self._records
        # Past the allowance a network is copied only once it has grown by half, so all copies are a few times the last.
        affordable = self._weights_shown < _FREE_WEIGHTS or kept.size >= 1.5 * self._shown_check.size
        if kept is not self._shown_check and (affordable or self._reason):
            network = self._snapshot.network()
            self._shown, self._shown_check = Candidate(network, kept.accuracy), kept
            self._weights_shown += network.weights.size
        yield Generation(
            self._records, self._family, self._shown, 1 - kept.accuracy, np.nan, np.nan,
            self._rows_checked, self._watch.seconds(), 1.0 if self._reason else progress, (), check,
        )  # fmt: skip
        self._watch = Stopwatch()

    def _first_epoch(self, order: np.ndarray, share: float, reason: str = "") -> Iterator[Generation]:
        """Always keeps the latest network. The epoch is this share of the run, and its end has this reason, if any."""
        for rows in np.array_split(order, min(_CURVE_POINTS, len(order))):
            self._keep(self._learn(rows))
            if reason and self._seen == len(order):
                self._end(reason)
            yield from self._record(self._kept, share * self._seen / len(order))


class OneEpoch(_Mode):
    """Mode 2."""

    def generations(self) -> Iterator[Generation]:
        yield from self._first_epoch(self._begin(_CURVE_ROWS), 1.0, "Every training row was presented once.")


class Complete(_Mode):
    """Mode 1: epochs until one changes no weight.

    Rows that contradict each other would add categories for ever, so they are presented in the first epoch only.
    Weights that are running averages never stop moving, so it also ends once new categories stop getting rarer.
    """

    def generations(self) -> Iterator[Generation]:
        order = self._begin(_CURVE_ROWS)
        yield from self._first_epoch(order, 0.2)
        contradicted = contradictory_rows(self._problem.train_x, self._problem.train_y, self._workers.job)
        order, note = order[~contradicted[order]], ""
        if contradicted.any():
            note = (
                f" {np.count_nonzero(contradicted):,} training rows contradict each other (the same values, but "
                "different classes). No network can get them all right, so they were presented only once."
            )
        fewest, fewest_at = np.inf, 1
        epochs = self._learner.epochs(self._problem.train_x, self._problem.train_y, order, self._workers.job)
        for epoch, changed in enumerate(epochs, 2):
            before, check = self._kept.size, self._checked(len(order), changed)
            self._keep(check)
            if check.size - before < fewest:
                fewest, fewest_at = check.size - before, epoch
            if not len(changed):
                self._end(f"No weight changed in epoch {epoch}.{note}")
            elif check.size >= self._limit or epoch == MOST_EPOCHS:
                self._end(f"Ended after {epoch} epochs, with the weights still changing.{note}")
            elif epoch >= fewest_at + (_PATIENCE if 2 * len(changed) > check.size else _PATIENCE_NEAR_THE_END):
                state = "new categories are getting no rarer" if check.size > before else "no category is being added"
                self._end(f"Ended after {epoch} epochs: the weights still move, but {state}.{note}")
            yield from self._record(check, epoch / (epoch + 4))
            if self._reason:
                return


class Validated(_Mode):
    """Mode 3: keep the weights of the check at which the validation accuracy was first at its highest."""

    def generations(self) -> Iterator[Generation]:
        order, interval = self._begin(), self._settings.check_interval
        total = (self._settings.epochs or 1) * len(order)
        starts = range(0, total, interval)
        stride = -(-len(starts) // _WINDOWS)
        recorded = 0  # patterns seen at the last record
        for number, start in enumerate(starts):
            try:
                check = self._learn(order[np.arange(start, min(start + interval, total)) % len(order)])
            except Cancelled:
                if self._kept.patterns_seen > recorded:
                    yield from self._record(self._kept, self._seen / total)
                raise
            if check.accuracy > self._kept.accuracy:
                self._keep(check)
            if number % stride and self._seen < total:
                continue
            if recorded < self._kept.patterns_seen < self._seen:  # the kept point always has a record of its own
                yield from self._record(self._kept, self._kept.patterns_seen / total)
            if self._seen == total:
                self._end(
                    f"Kept the weights from after {counted(self._kept.patterns_seen, 'row')} of {total:,}, the most "
                    f"accurate of {counted(len(starts), 'check')}."
                )
            yield from self._record(check, self._seen / total)
            recorded = self._seen


def _by_neighbourhood(x: np.ndarray) -> np.ndarray:
    """An order that puts near rows together, so that a change in one category leaves most tiles of rows alone."""
    steps = min(math.ceil((len(x) / WIDTH) ** (1 / x.shape[1])), 39)  # so that a cell fits 16 bits, which sort fastest
    cells = sum((column * steps).astype(np.uint16) * (steps + 1) ** place for place, column in enumerate(x.T))
    return np.argsort(cells, kind="stable")


def contradictory_rows(x: np.ndarray, y: np.ndarray, job: Job) -> np.ndarray:
    """A mask of the rows that have the same values as a row of another class."""
    direction, marks = np.random.default_rng(0).standard_normal(x.shape[1]), np.empty(len(x))
    step = 1_000_000 // x.shape[1] + 1
    for start in range(0, len(x), step):  # rows that differ have different projections, which sort far faster
        job.check()
        marks[start : start + step] = (x[start : start + step] * direction).sum(axis=1)
    groups = np.unique(marks, return_inverse=True)[1]
    any_label = np.empty(len(x), y.dtype)
    any_label[groups] = y
    return (np.bincount(groups, y != any_label[groups]) > 0)[groups]
