"""The estimators, on a DataFrame. Reading, splitting and projects go through the modules below them."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter, process_time, time

import pandas as pd

from artmap_studio import ARTMAP, GeneticARTMAP, load_model
from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.catalogue import TARGET
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.evolution.settings import METHODS, Settings
from artmap_studio.export.formats import FORMATS
from artmap_studio.model.training import dataset_for
from artmap_studio.model.warmup import warm_up
from benchmarks.everything.steps import Case, Step, Timing


def steps(case: Case) -> Iterator[Step]:
    def open_file() -> None:
        table = read_table(case.data)
        opened.extend([Sources(table), suggest_plan(table)])

    opened: list = []
    yield Step("open", open_file, case.wants("split"))
    yield Step("split and encode", lambda: dataset_for(*opened, Settings()))
    opened.clear()

    def train(method: str, family: str) -> None:
        estimator = model if Settings(method=method).evolves else ARTMAP()
        estimator.set_params(method=method, family=family).fit(x, y)

    x = pd.read_csv(case.data)
    y, model, saved = x.pop(TARGET), GeneticARTMAP(), case.file("model.json")
    later = [
        Step("predict", partial(model.predict, x)),
        Step("predict probabilities", partial(model.predict_proba, x)),
        Step("view rules", model.rules),
        *(
            Step(f"export {name}", partial(model.save, case.file("exported" + item.suffix), name))
            for name, item in FORMATS.items()
        ),
        Step("save model", partial(model.save, saved), case.wants("reopen model")),
        Step("reopen model", partial(load_model, saved)),
    ]
    yield from case.training_steps(train, later)
    yield from later


def timings(case: Case) -> Iterator[Timing]:
    for method in METHODS:
        warm_up(Settings(method=method))
    for step in case.among(steps(case)):
        when, start, work = time(), perf_counter(), process_time()
        step.action()
        if case.wants(step.feature):
            yield Timing(step.feature, when, perf_counter() - start, process_time() - work)
