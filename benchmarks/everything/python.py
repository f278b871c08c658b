"""The estimators, on a DataFrame. Reading, splitting and projects go through the modules below them."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter, process_time, time

import pandas as pd
from sklearn.model_selection import cross_val_score

from artmap_studio import ARTMAP, GeneticARTMAP, load_model
from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.catalogue import TARGET
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.evolution.settings import METHODS, Settings
from artmap_studio.export.formats import FORMATS
from artmap_studio.model.training.trainer import dataset_for
from artmap_studio.model.training.warmup import warm_up
from benchmarks.everything.steps import FOLDS, SENSITIVITY, VOTERS, Case, Step, Timing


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

    def add_rows() -> None:
        """In Python, that is scoring the new rows and fitting on both frames."""
        new = pd.read_csv(case.new_rows)
        labels = new.pop(TARGET)
        model.score(new, labels)
        model.fit(pd.concat([x, new]), pd.concat([y, labels]))

    x = pd.read_csv(case.data)
    y, model, saved = x.pop(TARGET), GeneticARTMAP(), case.file("model.json")
    later = [
        Step("predict", partial(model.predict, x)),
        Step("predict probabilities", partial(model.predict_proba, x)),
        Step("view rules", model.rules),
        *(
            Step(f"export {name}", partial(model.save, case.file("exported" + FORMATS[name].suffix), name))
            for name in case.exports(FORMATS)
        ),
        Step("save model", partial(model.save, saved), case.wants("reopen model")),
        Step("reopen model", partial(load_model, saved)),
        Step("add rows", add_rows),
    ]
    yield from case.training_steps(train, later)
    yield from later

    card, vote = GeneticARTMAP(family="checklist"), GeneticARTMAP(voters=VOTERS)
    yield Step("cut-off", partial(GeneticARTMAP(sensitivity=SENSITIVITY).fit, x, y))
    yield Step("folds", partial(cross_val_score, GeneticARTMAP(), x, y, cv=FOLDS, error_score="raise"))
    yield from case.card_steps(
        Step("card, training", partial(card.fit, x, y)),
        Step("card, printing", card.card),
        Step("card, export excel", partial(card.save, case.file("card.xlsx"), "excel")),
    )
    yield from case.chain(
        Step("voters, training", partial(vote.fit, x, y)), Step("voters, predicting", partial(vote.predict, x))
    )


def timings(case: Case) -> Iterator[Timing]:
    for method in METHODS:
        warm_up(Settings(method=method))
    warm_up(Settings(family="checklist"))
    for step in case.among(steps(case)):
        when, start, work = time(), perf_counter(), process_time()
        step.action()
        if case.wants(step.feature):
            yield Timing(step.feature, when, perf_counter() - start, process_time() - work)
