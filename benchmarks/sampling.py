"""What sampling saves in a `paper` run with 300,000 validation rows, and what it costs.

python -m benchmarks.sampling
"""

import sys

import numpy as np

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.job import Job
from artmap_studio.data.generators.catalogue import GeneratorSettings
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.datasets import from_generator
from artmap_studio.model.training.trainer import train
from artmap_studio.model.training.warmup import warm_up
from benchmarks.measure import at_least, at_most, exit_status

SEEDS = 5


def main() -> int:
    data = from_generator(GeneratorSettings(dimensions=6, classes=3, overlap=0.1), (2000, 300_000, 50_000)).load(Job())
    for family in FAMILY_TITLES:
        warm_up(Settings(family=family, method="paper"))
        figures = []
        for sampling in (False, True):
            runs = [
                train(*data, Settings(family=family, method="paper", sampling=sampling, seed=seed))
                for seed in range(SEEDS)
            ]
            figures.append(np.mean([(run.seconds.total, run.test.accuracy) for run in runs], axis=0))
        (old_time, old_accuracy), (new_time, new_accuracy) = figures
        note = f"({old_time:.2f} s to {new_time:.2f} s)"
        at_least(f"{family.upper()}: time saved", 100 * (1 - new_time / old_time), 80, "%", note)
        at_most(f"{family.upper()}: test accuracy lost", 100 * (old_accuracy - new_accuracy), 1, "pt")
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
