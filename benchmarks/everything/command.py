"""The command line. Each step is a whole process, so training includes opening, splitting and saving."""

from collections.abc import Iterator
from functools import partial
from time import time

from artmap_studio.export.formats import FORMATS
from benchmarks.everything.steps import Case, Step, Timing
from benchmarks.measure import ARTMAP, Finished, run_process


def steps(case: Case) -> Iterator[Step]:
    def step(feature: str, *words: object) -> Step:
        return Step(feature, partial(run_process, *ARTMAP, *words))

    def train(method: str, family: str) -> Finished:
        flags = ("--method", method, "--family", family, "--output", model, "--project", project)
        return run_process(*ARTMAP, "train", case.data, "--quiet", *flags)

    model, project = case.file("model.json"), case.file("work.artmap")
    later = [
        step("predict", "predict", model, case.data, "--quiet", "--output", case.file("predicted.csv")),
        *(
            step(f"export {name}", "export", model, "--format", name, "--output", case.file("exported" + item.suffix))
            for name, item in FORMATS.items()
        ),
        step("reopen project, export report", "export", project, "--output", case.file("report.html")),
    ]
    yield from case.training_steps(train, later)
    yield from later


def timings(case: Case) -> Iterator[Timing]:
    for step in case.among(steps(case)):
        start, done = time(), step.action()
        if case.wants(step.feature):
            yield Timing(step.feature, start, done.seconds, done.processor_seconds, done.peak())
