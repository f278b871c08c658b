"""One run: its rows, the key that it is filed under, and its figures."""

import functools
import hashlib
import threading
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.base.version import VERSION
from artmap_studio.data.arrangement import Folds, arrange
from artmap_studio.data.dataset import Dataset, Sources, encode
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.datasets import DataSet
from artmap_studio.experiments.design import Figures, Trial
from artmap_studio.model.training import Training, scaling_for
from artmap_studio.model.warmup import warm_up

_warming = threading.Lock()  # runs that start together would each compile the same kernels


class Rows:
    """The encoded rows of the trials on one data set. It holds only the latest split, as each can be large."""

    def __init__(self, data: DataSet, job: Job) -> None:
        self._job = job
        self._sources: Sources
        self._sources, self.plan = data.load(job)
        self._folds: Folds | None = None
        self._split: object = None
        self._encoded: dict[str, tuple[Dataset, str]] = {}

    def of(self, trial: Trial) -> tuple[Dataset, str]:
        """The rows and a digest of them."""
        sources, scaling = self._sources, scaling_for(trial.settings)
        split = trial.repeat if trial.folds else None if sources.validation else trial.settings.seed
        if split != self._split:
            self._split, self._encoded = split, {}
        if scaling not in self._encoded:
            plan, seed, job = self.plan, trial.settings.seed, self._job
            if trial.folds:
                self._folds = self._folds or Folds(arrange(sources, plan, seed, job), trial.folds, seed)
                arranged = self._folds.arrangement(trial.repeat, job)
            else:
                arranged = arrange(sources, plan, seed, job)
            dataset = encode(arranged, scaling, job)
            if not dataset.test.total:
                raise UserError("It has no test rows. Give it a test file or a test share, or use folds.")
            self._encoded[scaling] = dataset, _digest(dataset, self._job)
        return self._encoded[scaling]


def run_key(digest: str, settings: Settings, timed: bool) -> str:
    """The same only for the same rows, settings and engine. Threads matter only to a run that is timed."""
    settings = settings if timed else replace(settings, threads=None)
    values = [(item.name, getattr(settings, item.name)) for item in settings.declarations() if item.applies(settings)]
    return hashlib.sha256(repr((digest, values, timed, _engine())).encode()).hexdigest()[:32]


def measure(dataset: Dataset, plan: Plan, settings: Settings, version: str, job: Job | None = None) -> Figures:
    """Make one run, here or on a cluster's worker. Raises Cancelled rather than give a stopped run's figures."""
    if version != VERSION:
        raise UserError(f"A worker has ARTMAP Studio {VERSION}, where this computer has {version}.")
    job = job or Job()
    with _warming:
        warm_up(settings, job)
    training = Training(dataset, plan, replace(settings, threads=settings.threads or 1), job)
    for _ in training.generations():
        pass
    job.check()
    run = training.finish()
    if run.stopped:
        raise Cancelled
    assert run.test
    network, seconds = run.classifier.network, run.seconds
    return Figures(
        network.family_name, dataset.target, network.size, run.validation.accuracy, run.test.accuracy, run.test.rows,
        len(run.history), fmean(record.sample_size for record in run.history) / len(dataset.validation.y),
        float(seconds.training), float(seconds.validation), float(seconds.refinement), float(seconds.algorithm),
    )  # fmt: skip


def _digest(dataset: Dataset, job: Job) -> str:
    digest = hashlib.sha256(repr(dataset.target).encode())
    for part in (dataset.train, dataset.validation, dataset.test):
        job.check()
        digest.update(repr((part.x.shape, part.total)).encode())
        for array in (part.x, part.y):
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


@functools.cache
def _engine() -> str:
    """The version alone would miss a change between two installs from source."""
    package = Path(__file__).parent.parent
    files = sorted(path for folder in ("art", "evolution", "model") for path in (package / folder).rglob("*.py"))
    return VERSION + hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
