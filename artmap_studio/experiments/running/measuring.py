"""One run: its rows, the key that it is filed under, and its figures."""

import functools
import hashlib
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.base.version import VERSION
from artmap_studio.checklist.lists import length
from artmap_studio.data.arrangement import Arrangement, Folds, arrange
from artmap_studio.data.dataset import Dataset, Sources, encode
from artmap_studio.evaluate.measure import measure_of
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.datasets import DataSet
from artmap_studio.experiments.design import Figures, Trial
from artmap_studio.model.training.giveaways import with_accuracy_on, without_giveaways
from artmap_studio.model.training.trainer import Training, scaling_for
from artmap_studio.model.training.warmup import warm_up

_warming = threading.Lock()  # runs that start together would each compile the same kernels


class Rows:
    """The encoded rows of the trials on one data set. It holds only the latest split, as each can be large."""

    def __init__(self, data: DataSet, job: Job) -> None:
        self._job = job
        self._sources: Sources
        self._sources, self._plan = data.load(job)
        self._folds: dict[object, Folds] = {}
        self._split: object = None
        self._arranged: Arrangement | None = None
        self._encoded: dict[str, tuple[Dataset, str]] = {}

    def of(self, trial: Trial) -> tuple[Dataset, str]:
        """The rows and a digest of them."""
        seed, scaling = trial.settings.seed, scaling_for(trial.settings)
        split = trial.shares, *((trial.repeat, seed) if trial.folds else () if self._sources.validation else (seed,))
        if split != self._split or self._arranged is None:
            self._arranged, self._split, self._encoded = self._arrangement(trial), split, {}
        if scaling not in self._encoded:
            dataset = encode(self._arranged, scaling, self._job)
            if not dataset.test.total:
                raise UserError("It has no test rows. Give it a test file or a test share, or use folds.")
            self._encoded[scaling] = dataset, _digest(dataset, self._job)
        return self._encoded[scaling]

    def rest(self, trial: Trial) -> Dataset | None:
        """The rows just given, without any column that gives the answer away. Only the first run is made on them."""
        arranged = self._arranged and not (trial.repeat or trial.variant) and without_giveaways(self._arranged)
        with suppress(UserError):  # no other column is left
            return encode(arranged, scaling_for(trial.settings), self._job) if arranged else None
        return None

    def overlaps(self, trial: Trial) -> bool:
        """Whether one run's test rows are among those that another learns from."""
        return bool(trial.folds) or self._sources.test is None

    def _arrangement(self, trial: Trial) -> Arrangement:
        plan, seed = self._plan.with_split(**dict(trial.shares)), trial.settings.seed
        if not trial.folds:
            return arrange(self._sources, plan, seed, self._job)
        if (key := (trial.shares, seed)) not in self._folds:
            self._folds[key] = Folds(arrange(self._sources, plan, seed, self._job), trial.folds, seed)
        return self._folds[key].arrangement(trial.repeat, self._job)


def run_key(digest: str, settings: Settings, timed: bool) -> str:
    """The same only for the same rows, settings and engine. Threads matter only to a run that is timed."""
    settings = settings if timed else replace(settings, threads=None)
    values = [(item.name, getattr(settings, item.name)) for item in settings.declarations() if item.applies(settings)]
    return hashlib.sha256(repr((digest, values, timed, _engine())).encode()).hexdigest()[:32]


def measure(
    dataset: Dataset, rest: Dataset | None, settings: Settings, overlaps: bool, job: Job | None = None
) -> Figures:
    """Make one run, here or on a cluster's worker. Raises Cancelled rather than give a stopped run's figures."""
    job = job or Job()
    with _warming:
        warm_up(settings, job)
    training = Training(dataset, dataset.plan, replace(settings, threads=settings.threads or 1), job)
    for _ in training.generations():
        pass
    job.check()
    run = training.finish()
    if run.stopped:
        raise Cancelled
    if rest:
        run = with_accuracy_on(run, rest, job)
        job.check()
    assert run.test
    classifier, test, seconds, account = run.classifier, run.test, run.seconds, dataset.account
    families = "+".join(dict.fromkeys(network.family_name for network in classifier.networks))
    return Figures(
        families, dataset.target, sum(map(length, classifier.networks)), run.validation.accuracy, test.accuracy,
        test.rows, len(run.history), fmean(record.sample_size for record in run.history) / len(dataset.validation.y),
        float(seconds.training), float(seconds.validation), float(seconds.refinement), float(seconds.algorithm),
        test.balanced_accuracy, test.auc if test.estimate("auc").known else None, measure_of(run),
        overlaps * account.test / (account.train + account.validation), run.split.description,
        " ".join(caveat.text for caveat in run.caveats), run.outcome.size_max,
    )  # fmt: skip


def _digest(dataset: Dataset, job: Job) -> str:
    digest = hashlib.sha256(
        repr((dataset.target, dataset.classes, dataset.split.description, dataset.caveats)).encode()
    )
    for part in (dataset.train, dataset.validation, dataset.test):
        job.check()
        digest.update(repr((part.x.shape, part.total)).encode())
        for array in (part.x, part.y, part.units):
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


@functools.cache
def _engine() -> str:
    """The version alone would miss a change between two installs from source."""
    package = Path(__file__).parents[2]
    files = sorted(
        path for folder in ("art", "checklist", "evolution", "model") for path in (package / folder).rglob("*.py")
    )
    return VERSION + hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
