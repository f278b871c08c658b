"""The command line. Each step is a whole process."""

from collections.abc import Iterator
from functools import partial
from time import time

from artmap_studio.export.formats import FORMATS
from benchmarks.everything.steps import Case, Step, Timing
from benchmarks.measure import ARTMAP, run_process


def steps(case: Case) -> Iterator[Step]:
    def step(feature: str, *words: object, needed: bool = False) -> Step:
        return Step(feature, partial(run_process, *ARTMAP, *words), needed)

    model, project, train = case.file("model.json"), case.file("work.artmap"), ("train", case.data, "--quiet")
    later = [
        step("predict", "predict", model, case.data, "--quiet", "--output", case.file("predicted.csv")),
        *(
            step(f"export {name}", "export", model, "--format", name, "--output", case.file("exported" + item.suffix))
            for name, item in FORMATS.items()
        ),
        step("reopen project, export report", "export", project, "--output", case.file("report.html")),
    ]
    for method, family in case.trainings():
        yield step(f"train {method} {family}", *train, "--method", method, "--family", family)
    needed = any(case.wants(each.feature) for each in later)
    yield step("open, split, train default, save", *train, "--output", model, "--project", project, needed=needed)
    yield from later


def timings(case: Case) -> Iterator[Timing]:
    for step in case.among(steps(case)):
        start, done = time(), step.action()
        if case.wants(step.feature):
            yield Timing(step.feature, start, done.seconds, done.processor_seconds, done.peak())
