"""Loading a long CSV file beside pandas.read_csv, and the memory that it takes from file to saved model.

python -m benchmarks.loading [ROWS]
"""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from artmap_studio.data.plan import suggest_plan
from artmap_studio.data.reading import read_table

FEATURES = 20
FORMS = {  # how polars writes it, and what pandas has to be told
    "plain": ({}, {}),
    "semicolons and decimal commas": (
        {"separator": ";", "decimal_comma": True, "line_terminator": "\r\n", "include_bom": True},
        {"sep": ";", "decimal": ","},
    ),
    "quoted text": ({"quote_style": "non_numeric"}, {}),
}
# Run in a process of its own, whose peak is then its own too.
TRAIN = """
import resource, sys
from artmap_studio.cli.main import main
status = main(["train", sys.argv[1], "--family", "fam", "--output", sys.argv[2], "--json", "--quiet"])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""


def gaussian_frame(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    y = random.integers(0, 3, rows)
    columns = {f"x{place}": (random.normal(size=rows) + y * (place % 3) * 0.3).round(5) for place in range(FEATURES)}
    return pl.DataFrame(columns | {"class": np.array(["a", "b", "c"])[y]})


def load(path: Path) -> None:
    """All that comes before the Data page can be used: every cell read, every column typed."""
    table = read_table(path)
    assert len(suggest_plan(table).inputs) == FEATURES and len(table.column("class").labels.values) == 3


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


def report(title: str, value: float, most: float, unit: str) -> bool:
    print(f"{title:<74}{value:>8.2f} {unit:<3} target {most:g} {'ok' if value <= most else 'MISS'}", flush=True)
    return value <= most


def main() -> int:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    met = []
    with tempfile.TemporaryDirectory() as folder:
        paths = {form: Path(folder, f"{place}.csv") for place, form in enumerate(FORMS)}
        frame = gaussian_frame(rows)
        for form, (written, _) in FORMS.items():
            frame.write_csv(paths[form], **written)
        del frame
        if sys.platform != "win32":  # first, because a child's peak starts from its parent's size
            command = [sys.executable, "-c", TRAIN, str(paths["plain"]), str(Path(folder, "model.json"))]
            peak = int(subprocess.run(command, check=True, capture_output=True).stdout.split()[-1])
            met.append(report(f"{rows:,} x {FEATURES}, peak memory from file to saved model", peak / 1e9, 1.5, "GB"))
        for form, (_, told) in FORMS.items():
            load(path := paths[form])  # here, an error ends the benchmark
            ours, stall = min(timed(lambda path=path: load(path)) for _ in range(2))
            theirs = min(timed(lambda path=path, told=told: pd.read_csv(path, **told))[0] for _ in range(2))
            met.append(report(f"Load, {form}: {ours:.2f} s against pandas' {theirs:.2f} s", ours / theirs, 3, "x"))
            met.append(report("  longest hold on the main thread", stall * 1000, 100, "ms"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
