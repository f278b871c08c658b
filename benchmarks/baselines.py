"""How long the comparison with other classifiers takes on many classes, many rows and many columns."""

import sys

import numpy as np
from measure import at_most, exit_status, seconds

from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evaluate.baselines.comparison import compare_on_test_rows
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.training.trainer import dataset_of, train

SHAPES = {(20_000, 20, 1000): 10, (10_000, 20, 100): 10, (200, 5000, 2): 10, (60_000, 30, 2): 20}  # most seconds


def check(rows: int, columns: int, classes: int) -> None:
    random = np.random.default_rng(0)
    y = random.permutation(rows) % classes
    x = random.normal(0, 3 / columns**0.5, (classes, columns))[y] + random.normal(size=(rows, columns))
    cells = {f"x{place}": x[:, place] for place in range(columns)} | {"class": [f"c{each}" for each in y]}
    sources = Sources(table_from_columns("made", cells))
    run = train(sources, Plan("class"), Settings(method="one-epoch", family="fam", max_categories=2000))
    dataset = dataset_of(run, sources)
    taken = seconds(lambda: list(compare_on_test_rows(run, dataset)), repeats=1)
    title = f"Comparison on {rows:,} rows, {columns:,} columns and {classes:,} classes"
    at_most(title, taken, SHAPES[rows, columns, classes], "s")


if __name__ == "__main__":
    for shape in SHAPES:
        check(*shape)
    sys.exit(exit_status())
