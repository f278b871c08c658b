"""The generated tables. Nothing was tuned on them."""

from dataclasses import replace

import numpy as np
import polars as pl

from artmap_studio.data.generators.catalogue import TARGET, GeneratorSettings, generate
from benchmarks.everything.steps import Case

INPUTS = {
    "small": GeneratorSettings(rows=500, dimensions=8, classes=3),
    "rare": GeneratorSettings(rows=5000, dimensions=12, classes=12),  # one class against all the others
    "wide": GeneratorSettings(rows=1500, dimensions=1000, classes=3),
    "classes": GeneratorSettings(rows=10_000, dimensions=8, classes=100),
    "categorical": GeneratorSettings(rows=3000, dimensions=24, classes=4),
    "long": GeneratorSettings(rows=100_000, dimensions=20, classes=3),
}
_NUMERIC = 4  # columns of the categorical table that stay numbers


def write_input(name: str, settings: GeneratorSettings, case: Case) -> None:
    """The table, and a tenth as many further rows to add to it."""
    table = generate(replace(settings, rows=settings.rows + settings.rows // 10))
    rng, columns = np.random.default_rng(0), {column.name: column.cells for column in table.columns}
    assert list(columns)[-1] == TARGET
    if name == "rare":
        columns[TARGET] = np.where(table.column(TARGET).labels.codes == 0, "yes", "no")
    if name == "categorical":
        for place, column in enumerate(table.columns[_NUMERIC:-1]):  # cut into 2 to 21 words, with a few gaps
            edges = np.quantile(column.numbers, np.linspace(0, 1, place + 3)[1:-1])
            words = np.array([f"kind {chr(97 + level)}" for level in rng.permutation(place + 2)])
            gaps = rng.random(table.row_count) < 0.02
            columns[column.name] = np.where(gaps, "", words[edges.searchsorted(column.numbers)])
    frame = pl.DataFrame(columns)
    frame[: settings.rows].write_csv(case.data)
    frame[settings.rows :].write_csv(case.new_rows)
