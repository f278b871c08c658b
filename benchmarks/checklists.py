"""A checklist's time beside the default network's, and on a million rows: `python -m benchmarks.checklists [FILE...]`.

Each file is a table whose last column is the target. Without any, the built-in examples are used.
"""

import sys
from functools import partial
from pathlib import Path
from time import perf_counter

from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.catalogue import TARGET, generate
from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.training.trainer import train
from artmap_studio.model.training.warmup import warm_up
from benchmarks.measure import at_most, exit_status, figure, seconds
from benchmarks.million import DATA


def main() -> int:
    network, checklist = Settings(threads=1), Settings(family="checklist", threads=1)
    tables = [(table, table.names[-1]) for table in map(read_table, map(Path, sys.argv[1:]))]
    totals = {network: 0.0, checklist: 0.0}
    for settings in totals:
        warm_up(settings)
        for table, target in tables or [(example.load(), example.target) for example in EXAMPLES]:
            totals[settings] += seconds(partial(train, Sources(table), Plan(target), settings), repeats=1)
        figure(f"Processor time for all tables, {settings.family}", totals[settings], "s")
    at_most("A checklist's time, as a share of the default network's", totals[checklist] / totals[network], 1)
    million = partial(train, Sources(generate(DATA)), Plan(TARGET), Settings(family="checklist"))
    at_most("A checklist of a million rows of 20 columns", seconds(million, 1, perf_counter), 15, "s")
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
