"""Loading a long CSV file beside pandas.read_csv.

python -m benchmarks.loading [ROWS]
"""

import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.suggestions import suggest_columns
from benchmarks.measure import STALL_MS, at_most, exit_status

FEATURES = 20
FORMS = {  # how polars writes it, and what pandas has to be told
    "plain": ({}, {}),
    "semicolons and decimal commas": (
        {"separator": ";", "decimal_comma": True, "line_terminator": "\r\n", "include_bom": True},
        {"sep": ";", "decimal": ","},
    ),
    "quoted text": ({"quote_style": "non_numeric"}, {}),
}


def gaussian_frame(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    y = random.integers(0, 3, rows)
    columns = {f"x{place}": (random.normal(size=rows) + y * (place % 3) * 0.3).round(5) for place in range(FEATURES)}
    return pl.DataFrame(columns | {"class": np.array(["a", "b", "c"])[y]})


def load(path: Path) -> None:
    """All that comes before the Data page can be used: every cell read, every column typed."""
    table = read_table(path)
    assert (
        sum(column.used for column in suggest_columns(table)) == FEATURES + 1
        and len(table.column("class").labels.values) == 3
    )


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """The seconds that it takes on a worker, and the longest that the main thread was held up meanwhile."""
    worker = threading.Thread(target=work)
    start = last = time.perf_counter()
    stall = 0.0
    worker.start()
    while worker.is_alive():
        worker.join(0.005)
        stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
    return last - start, stall


def main() -> int:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        paths = {form: Path(folder, f"{place}.csv") for place, form in enumerate(FORMS)}
        frame = gaussian_frame(rows)
        for form, (written, _) in FORMS.items():
            frame.write_csv(paths[form], **written)
        del frame
        for form, (_, told) in FORMS.items():
            load(path := paths[form])  # here, an error ends the benchmark
            ours, stall = min(timed(lambda path=path: load(path)) for _ in range(2))
            theirs = min(timed(lambda path=path, told=told: pd.read_csv(path, **told))[0] for _ in range(2))
            at_most(f"Load, {form}: {ours:.2f} s against pandas' {theirs:.2f} s", ours / theirs, 3, "x")
            at_most("  longest hold on the main thread", stall * 1000, STALL_MS, "ms")
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
