"""The generated tables. Nothing was tuned on them."""

from pathlib import Path

import numpy as np
import polars as pl

from artmap_studio.data.generators.catalogue import TARGET, GeneratorSettings, generate
from artmap_studio.data.writing import write_table

INPUTS = {
    "small": GeneratorSettings(rows=500, dimensions=8, classes=3),
    "wide": GeneratorSettings(rows=1500, dimensions=1000, classes=3),
    "classes": GeneratorSettings(rows=10_000, dimensions=8, classes=100),
    "categorical": GeneratorSettings(rows=3000, dimensions=24, classes=4),
    "long": GeneratorSettings(rows=100_000, dimensions=20, classes=3),
}
_NUMERIC = 4  # columns of the categorical table that stay numbers


def write_input(name: str, settings: GeneratorSettings, path: Path) -> None:
    table = generate(settings)
    if name != "categorical":
        write_table(table, path)
        return
    rng, columns = np.random.default_rng(0), {column.name: column.cells for column in table.columns}
    for place, column in enumerate(table.columns[_NUMERIC:-1]):  # cut into 2 to 21 words, with a few gaps
        edges = np.quantile(column.numbers, np.linspace(0, 1, place + 3)[1:-1])
        words = np.array([f"kind {chr(97 + level)}" for level in rng.permutation(place + 2)])
        columns[column.name] = np.where(rng.random(settings.rows) < 0.02, "", words[edges.searchsorted(column.numbers)])
    assert list(columns)[-1] == TARGET
    pl.DataFrame(columns).write_csv(path)
