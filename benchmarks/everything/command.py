"""The command line. Each step is a whole process, so training includes opening, splitting and saving."""

from collections.abc import Iterator
from functools import partial
from time import time

from artmap_studio.export.formats import FORMATS
from benchmarks.everything.steps import FOLDS, SENSITIVITY, VOTERS, Case, Step, Timing
from benchmarks.measure import ARTMAP, Finished, run_process


def steps(case: Case) -> Iterator[Step]:
    def step(feature: str, *words: object) -> Step:
        return Step(feature, partial(run_process, *ARTMAP, *words))

    def trained(feature: str, *flags: object) -> Step:
        return step(feature, "train", case.data, "--quiet", *flags)

    def train(method: str, family: str) -> Finished:
        project.unlink(missing_ok=True)  # or it would gain a run each time
        flags = ("--method", method, "--family", family, "--output", model, "--project", project)
        return run_process(*ARTMAP, "train", case.data, "--quiet", *flags)

    model, project = case.file("model.json"), case.file("work.artmap")
    later = [
        step("predict", "predict", model, case.data, "--quiet", "--output", case.file("predicted.csv")),
        *(
            step(
                f"export {name}",
                "export",
                model,
                "--format",
                name,
                "--output",
                case.file("exported" + FORMATS[name].suffix),
            )
            for name in case.exports(FORMATS)
        ),
        step("reopen project, export report", "export", project, "--output", case.file("report.html")),
        step("add rows", "add-rows", project, case.new_rows, "--quiet"),
    ]
    yield from case.training_steps(train, later)
    yield from later
    card, vote = case.file("card.json"), case.file("vote.json")
    yield trained("cut-off", "--sensitivity", SENSITIVITY)
    yield trained("folds", "--folds", FOLDS)
    yield from case.card_steps(
        trained("card, training", "--family", "checklist", "--output", card),
        step("card, printing", "export", card, "--format", "rules", "--output", case.file("card.html")),
        step("card, export excel", "export", card, "--format", "excel", "--output", case.file("card.xlsx")),
    )
    yield from case.chain(
        trained("voters, training", "--voters", VOTERS, "--output", vote),
        step("voters, predicting", "predict", vote, case.data, "--quiet", "--output", case.file("voted.csv")),
    )


def timings(case: Case) -> Iterator[Timing]:
    for step in case.among(steps(case)):
        start, done = time(), step.action()
        if case.wants(step.feature):
            yield Timing(step.feature, start, done.seconds, done.processor_seconds, done.peak())
