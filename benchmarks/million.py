"""A million rows, and the other end: `python -m benchmarks.million [start] [scale] [paper] [stop] [units]`.

start: whole processes on little or no data. scale: from a CSV file to a saved model, for each family. paper: the
paper's method on the same file. stop: how long Stop takes, early and late in each method. units: what the
automatic split adds to the time of a run.
"""

import argparse
import json
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import pandas as pd

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.arrangement import arrange
from artmap_studio.data.dataset import Dataset, Sources
from artmap_studio.data.generators.catalogue import TARGET, GeneratorSettings, generate
from artmap_studio.data.generators.distributions import draw, gaussian_means
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.data.writing import write_table
from artmap_studio.evolution.paper import initialisation as paper
from artmap_studio.evolution.settings import METHODS, Settings
from artmap_studio.model.modelfile import read_model
from artmap_studio.model.training.trainer import Training, dataset_for
from artmap_studio.model.training.warmup import warm_up
from benchmarks.measure import ARTMAP, STOP_MS, Finished, at_most, exit_status, figure, run_process, seconds

DATA = GeneratorSettings(rows=1_000_000, dimensions=20, classes=3, overlap=0.1)
STOP_AFTER = (0.05, 0.5, 4.0)  # seconds from the first generation; a run that ends sooner is stopped as it finishes


def file_of(rows: int, folder: Path) -> Path:
    if not (path := folder / f"{rows}.csv").exists():
        write_table(generate(replace(DATA, rows=rows)), path)
    return path


def train(path: Path, *flags: str) -> Finished:
    return run_process(*ARTMAP, "train", path, "--output", path.with_suffix(".json"), "--json", "--quiet", *flags)


def whole_process(title: str, runs: list[Finished], most: float) -> None:
    best = min(runs, key=lambda run: run.seconds)
    at_most(title, best.seconds, most, "s", f"(processor time: {best.processor_seconds:.2f} s)")


def start(folder: Path) -> None:
    whole_process("artmap --help", [run_process(*ARTMAP, "--help") for _ in range(5)], 0.2)
    whole_process("artmap train, 500 x 20", [train(file_of(500, folder)) for _ in range(4)], 2)


def points_behind(model: Path) -> float:
    """The Bayes rule, which picks the nearest mean, meets the same fresh rows, so that their luck cancels out."""
    fresh, classifier = draw(replace(DATA, seed=1), Job()), read_model(model)
    means = gaussian_means(DATA.classes, DATA.dimensions, DATA.overlap)
    best = (fresh.x.T @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)
    ours = classifier.predict(classifier.encoder.encode(fresh.table("Fresh rows", TARGET)))
    assert classifier.classes == tuple(fresh.classes)
    return 100 * float((best == fresh.y).mean() - (ours == fresh.y).mean())


def scale(folder: Path) -> None:
    path, tenth = file_of(DATA.rows, folder), file_of(DATA.rows // 10, folder)
    reading = seconds(lambda: pd.read_csv(path), 2, perf_counter)
    figure(f"pandas.read_csv, {DATA.rows:,} x {DATA.dimensions}", reading, "s")
    for family in FAMILY_TITLES:
        small, large = (train(each, "--family", family) for each in (tenth, path))
        result, name = json.loads(large.output), family.upper()
        figure(f"{name}, from file to saved model", large.seconds, "s", f"(CPU: {large.processor_seconds:.1f} s)")
        at_most("  against pandas.read_csv", large.seconds / reading, 40, "x")
        at_most("  against a tenth of the rows", large.seconds / small.seconds, 10, "x")
        at_most("  peak memory", large.peak() / 1e9, 1.5, "GB")
        title, note = (
            f"  points below Bayes accuracy, with {result['categories']} categories",
            result["accuracy"]["test"],
        )
        at_most(title, points_behind(path.with_suffix(".json")), 0.3, note=f"(test accuracy {note:.2%})")


def papers_method(folder: Path) -> None:
    for family in FAMILY_TITLES:
        done = train(file_of(DATA.rows, folder), "--family", family, "--method", "paper")
        result = json.loads(done.output)
        note = f"(CPU: {done.processor_seconds:.1f} s; test accuracy {result['accuracy']['test']:.2%})"
        figure(f"The paper's method with {family.upper()}, from file to saved model", done.seconds, "s", note)
        at_most("  categories", result["categories"], paper.LARGEST)
        at_most("  peak memory", done.peak() / 1e9, 1.5, "GB")


def stopping(dataset: Dataset, plan: Plan, settings: Settings, after: float) -> float:
    """Seconds from Stop, on another thread, to a finished and scored run."""
    job, pressed = Job(), []

    def press() -> None:
        pressed.append(perf_counter())
        job.cancel()

    training, timer = Training(dataset, plan, settings, job), threading.Timer(after, press)
    for record in training.generations():
        if record.number == 1:
            timer.start()
    timer.cancel()
    (timer := threading.Timer(after / 10, press)).start()
    with suppress(Cancelled):
        training.finish()
    ended = perf_counter()
    timer.cancel()
    return max(ended - min(pressed, default=ended), 0)


def stop(_: Path) -> None:
    for rows in (DATA.rows // 100, DATA.rows):
        sources = Sources(generate(replace(DATA, rows=rows)))
        plan = suggest_plan(sources.table)
        for method in METHODS:
            dataset = dataset_for(sources, plan, Settings(method=method))
            # The paper's whole first population takes long to train, and Stop has nothing to wait for until then.
            runs = zip(
                [Settings(family=family, method=method, population=4) for family in FAMILY_TITLES],
                STOP_AFTER,
                strict=True,
            )
            times = [1000 * stopping(dataset, plan, settings, after) for settings, after in runs]
            each = ", ".join(f"{time:.0f}" for time in times)
            at_most(f"Stop, {method} on {rows:,} rows", max(times), STOP_MS, "ms", f"({each})")


def units(folder: Path) -> None:
    sources = Sources(read_table(path := file_of(DATA.rows, folder)))
    whole, plan, taken = train(path).seconds, suggest_plan(sources.table), {}
    arrange(sources, plan)  # so that both are timed with the cells already read
    for split in ("stratified", "auto"):
        start = perf_counter()
        arrange(sources, plan.with_split(split=split))
        taken[split] = perf_counter() - start
    at_most("Finding units, as a share of a default run", 100 * (taken["auto"] - taken["stratified"]) / whole, 10, "%")


PARTS = {"start": start, "scale": scale, "paper": papers_method, "stop": stop, "units": units}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.million", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    if unknown := set(parts := parser.parse_args().parts or list(PARTS)) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for method in METHODS:
        warm_up(Settings(method=method))
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            PARTS[part](Path(folder))
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
