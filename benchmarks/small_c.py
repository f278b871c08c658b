"""The flash that the C export's `classify` takes on a Cortex-M0 and an M4F, and how often it agrees with the app.

python -m benchmarks.small_c FOLDER... [--family checklist ...]

Each folder has train.csv, test.csv and perhaps validation.csv. Flags go to `artmap train`. It needs gcc and
arm-none-eabi-gcc with newlib. A size is that of a program that calls `classify`, less that of an empty one.
"""

import argparse
import contextlib
import io
import sys
import tempfile
from pathlib import Path

import numpy as np

from artmap_studio.cli.main import main as artmap
from artmap_studio.data.reading import read_table
from artmap_studio.export.c.size import flash
from artmap_studio.export.formats import export_model
from artmap_studio.model.modelfile import read_model
from benchmarks.measure import at_least, at_most, exit_status, figure
from tests.export.chips import PROCESSORS, classified, flash_taken

# Bytes of an emlearn random forest of the same accuracy as version 0.1.1's network, on each of PROCESSORS.
FORESTS = {"pendigits": (77_356, 75_152), "seg": (4_316, 2_112), "page": (5_072, 2_868), "phoneme": (6_880, 4_676)}


def measure(data: Path, flags: list[str], folder: Path) -> list[float]:
    """Gives the sizes as shares of the forest's, if that is known."""
    files = {name: data / f"{name}.csv" for name in ("train", "validation", "test") if (data / f"{name}.csv").exists()}
    parts = [word for name, path in files.items() for word in (f"--{name}", str(path))][1:]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert artmap(["train", *parts, *flags, "--output", str(folder / "model.json")]) == 0
    classifier = read_model(folder / "model.json")
    export_model(classifier, "c", folder / "model.h")
    tables = list(map(read_table, files.values()))
    answers = [classifier.answer(classifier.encoder.encode(table)) for table in tables]
    expected = np.concatenate([np.where(each.referred, -1, each.predicted) for each in answers])
    same = [classified(classifier, tables, folder, soft) == expected for soft in (True, False)]
    note = f"({len(expected):,} rows; {classifier.size} {classifier.network.family_name} categories)"
    at_least(
        f"{data.name}: rows that agree", 100 * min(map(np.mean, same)), 100 if classifier.checklist else 99.9, "%", note
    )
    sizes, stated = [flash_taken(folder, processor) for processor in PROCESSORS], flash(classifier)
    limits = (1024, 1024) if classifier.checklist else FORESTS.get(data.name, (None, None))
    for processor, size, guess, limit in zip(
        PROCESSORS, sizes, (stated.without_fpu, stated.with_fpu), limits, strict=True
    ):
        title, note = f"{data.name}: {processor}", f"(the Export dialog says {guess:,})"
        at_most(title, size, limit, "bytes", note) if limit else figure(title, size, "bytes", note)
    return [size / limit for size, limit in zip(sizes, limits, strict=True) if limit and not classifier.checklist]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        shares = [share for data in arguments.folders for share in measure(data, flags, Path(folder))]
    if len(shares) == 2 * len(FORESTS):
        at_least("Cases with at most half of the forest's size", sum(share <= 0.5 for share in shares), 6)
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
