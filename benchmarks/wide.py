"""The Columns view's work and the report, on ten times the columns: `python benchmarks/wide.py [--profile]`.

Both should take at most about ten times as long, and under 10 s.
"""

import cProfile
import sys
from collections.abc import Callable
from time import process_time

import numpy as np

from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.settings import Settings
from artmap_studio.explain.importance import permutation_importance
from artmap_studio.export.report import report
from artmap_studio.model.training.trainer import dataset_of, train

ROWS = 200


def timed(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def measure(columns: int) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    y = np.arange(ROWS) % 2
    x = rng.normal(size=(columns, ROWS)) + y * (np.arange(columns) < 10)[:, None]
    sources = Sources(table_from_columns("wide", {f"x{place}": row for place, row in enumerate(x)} | {"class": y}))
    run = train(sources, Plan("class"), Settings(family="gam", effort="quick", threads=1))
    test = dataset_of(run, sources).test
    if "--profile" in sys.argv:
        cProfile.runctx("report(run, sources)", globals(), locals(), sort="cumtime")
    return timed(lambda: permutation_importance(run.classifier, test)), timed(lambda: report(run, sources))


if __name__ == "__main__":
    measure(20)  # compiles
    for columns in (2_000, 20_000):
        print("{:,} columns: importance {:.1f} s, report {:.1f} s of processor time".format(columns, *measure(columns)))
