"""Compiling the kernels, or loading them from the cache, ahead of the run that needs them."""

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.evolution.checklist.warmup import small_problem
from artmap_studio.evolution.records import Problem
from artmap_studio.evolution.search import start_search
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import assign

_ready: set[tuple[str, str]] = set()


def warm_up(settings: Settings, job: Job | None = None) -> None:
    """Run these settings' method on a few made-up rows. It takes seconds the first time on a computer."""
    job = job or Job()
    x, y = np.random.default_rng(0).random((8, 2), np.float32), np.arange(8, dtype=np.int32) % 2
    for done, family in enumerate(settings.families):
        if (settings.method, family) in _ready:
            continue
        job.report("Preparing the engine for this computer", done / len(settings.families))
        brief = Settings(method=settings.method, family=family, effort="quick", generations=2)
        problem = small_problem() if family == "checklist" else Problem(x, y, x, y, 2)
        with WorkerPool(1, job) as workers:
            search = start_search(problem, brief, workers)
            for _ in search.generations():
                job.check()
            assign(search.conclude(workers).best.network, problem.train_x, workers=workers)
        _ready.add((settings.method, family))
