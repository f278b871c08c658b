"""The training modes: one epoch beside artlib's C++, Mode 3 beside full rescoring, and all of Table 1.

python -m benchmarks.modes [--no-table]

Table 1 takes minutes on all cores and is printed as Markdown; the rest runs on one core.
"""

import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from artlib.optimized.backends.cpp import FuzzyARTMAP, GaussianARTMAP

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.art.learner import Learner, untrained
from artmap_studio.art.scoring import predict
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.data.generators.catalogue import GeneratorSettings
from artmap_studio.evolution.records import Candidate, Problem
from artmap_studio.evolution.search import start_search
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.datasets import from_generator
from artmap_studio.experiments.design import failures
from artmap_studio.experiments.recipes import RECIPES
from artmap_studio.experiments.running.runner import run_experiment
from artmap_studio.model.training.trainer import dataset_for
from benchmarks.measure import at_least, at_most, exit_status, figure, seconds

TIMES_FASTER, TABLE_SECONDS = 5, 300
ROWS, CLASSES, HIGH_OVERLAP = 15_000, 3, 0.22  # as in Table 1's last rows


def gaussians(dimensions: int, overlap: float, count: int = ROWS) -> Problem:
    data = from_generator(GeneratorSettings("gaussian", count, dimensions, CLASSES, overlap), (count, count, 10))
    rows = dataset_for(*data.load(Job()), Settings(method="validated"))
    return Problem(rows.train.x, rows.train.y, rows.validation.x, rows.validation.y, CLASSES)


def search(problem: Problem, settings: Settings) -> Candidate:
    with WorkerPool(1) as workers:
        running = start_search(problem, settings, workers)
        for _ in running.generations():
            pass
        return running.conclude(workers).best


def learner(problem: Problem, settings: Settings) -> tuple[Learner, np.ndarray]:
    """An untrained network, and the order in which the modes present the rows."""
    made = Learner(untrained(settings.family, problem.train_x.shape[1], settings.art), CLASSES, settings.rules)
    return made, np.random.default_rng(settings.seed).permutation(len(problem.train_y))


def one_epoch(problem: Problem, family: str, vigilance: float) -> int:
    network, order = learner(problem, Settings(family=family, method="one-epoch", vigilance=vigilance))
    network.present(problem.train_x, problem.train_y, order)
    return network.size


def against_artlib(family: str, dimensions: int) -> None:
    """Its GAM has other equations, so our vigilance is the lowest that makes at least as many categories as it does."""
    problem = gaussians(dimensions, 0.1)
    order = learner(problem, Settings(family=family))[1]
    x, y = problem.train_x[order].astype(float), problem.train_y[order]
    shared = {"MT": "MT+", "epsilon": 1e-6, "weights": None, "cluster_labels": None}
    if family == "fam":
        fit = partial(FuzzyARTMAP.native_fit, np.hstack([x, 1 - x]), y, rho=0.75, alpha=0.01, beta=1.0, **shared)
    else:
        fit = partial(
            GaussianARTMAP.native_fit, x, y, rho=0.5, alpha=1e-10, sigma_init=np.full(dimensions, 0.3), **shared
        )
    theirs, low, high = len(fit()[1]), 0.0, 1.0
    for _ in range(10):
        middle = (low + high) / 2
        low, high = (low, middle) if one_epoch(problem, family, middle) >= theirs else (middle, high)
    ours = partial(one_epoch, problem, family, high)
    title = f"One {family.upper()} epoch against artlib, {dimensions}-D ({ours():,} and {theirs:,} categories)"
    at_least(title, seconds(fit, 2) / (seconds(lambda: [ours() for _ in range(5)]) / 5), TIMES_FASTER, "x")


def rescoring_in_full(problem: Problem, settings: Settings) -> float:
    """Mode 3 as the paper does it, with our own fastest scoring. Returns the best accuracy."""
    (network, order), tiles, best = learner(problem, settings), Tiles.of(problem.validation_x), 0.0
    with WorkerPool(1) as workers:
        for start in range(0, ROWS, settings.check_interval):
            network.present(problem.train_x, problem.train_y, order[start : start + settings.check_interval])
            best = max(best, float(np.mean(predict(network.network(), tiles, workers) == problem.validation_y)))
    return best


def against_full_rescoring() -> None:
    """The gain is at most the network's size over the categories that change between checks, so it varies."""
    in_full = in_part = 0.0
    for family, dimensions in product(FAMILY_TITLES, (2, 5, 10)):
        problem, settings = gaussians(dimensions, HIGH_OVERLAP), Settings(family=family, method="validated")
        full, ours = partial(rescoring_in_full, problem, settings), partial(search, problem, settings)
        assert ours().accuracy == full(), "the results differ"
        theirs, mine = seconds(full, 2), seconds(ours, 3)
        in_full, in_part = in_full + theirs, in_part + mine
        size = one_epoch(problem, family, 0)
        title = f"Mode 3 against full rescoring, {family.upper()}, {dimensions}-D ({size:,} categories)"
        figure(title, theirs / mine, "x")
    at_least("Mode 3 against full rescoring, those nine together", in_full / in_part, TIMES_FASTER, "x")


def against_plain_epochs() -> None:
    """Mode 1's epochs on noisy rows, where the network grows to thousands of boxes."""
    problem, settings = gaussians(20, HIGH_OVERLAP, 40_000), Settings(family="fam", method="complete")
    x, y = problem.train_x, problem.train_y

    def trained(quick: bool, epochs: int = 40) -> bytes:
        network, order = learner(problem, settings)
        later = network.epochs(x, y, order)
        for _ in range(epochs):
            next(later) if quick else network.present(x, y, order)
        return network.network().weights.tobytes()

    assert trained(True, 10) == trained(False, 10), "the results differ"
    ratio = seconds(partial(trained, False), 1) / seconds(partial(trained, True), 1)
    at_least("Mode 1 against plain epochs, FAM on 40,000 rows", ratio, 3, "x")


def table_1() -> None:
    experiment, start = RECIPES["modes"].build(), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        results = list(run_experiment(experiment, journal=Path(folder, "journal")))
    spent = time.perf_counter() - start
    assert not failures(results), failures(results)
    print("", experiment.report(results).markdown(), "", sep="\n")
    at_most(f"All {len(results) // 3} cases of Table 1", spent, TABLE_SECONDS, "s")


def main() -> int:
    for family, dimensions in product(("fam", "gam"), (2, 10)):
        against_artlib(family, dimensions)
    against_full_rescoring()
    against_plain_epochs()
    if "--no-table" not in sys.argv:
        table_1()
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
