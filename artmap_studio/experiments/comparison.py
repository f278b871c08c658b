"""The free-form experiment: every chosen method and family on every chosen data set."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from artmap_studio.base.errors import UserError
from artmap_studio.data.words import counted, listed, quoted
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.datasets import DataSet, named_apart
from artmap_studio.experiments.design import Experiment, Trial
from artmap_studio.experiments.report import Chart, Numbers, Report, Series, Words
from artmap_studio.experiments.settings import ExperimentSettings
from artmap_studio.experiments.summary import Finished, grouped

REPLICATIONS = 10


def replicated(settings: Settings, repeat: int, **changes: object) -> Settings:
    """The settings of one replication. Its seed fixes the split too, as in `artmap train`."""
    return replace(settings, seed=(settings.seed + repeat) % 2**31, **changes)  # type: ignore[arg-type]


def comparison(
    sets: Sequence[DataSet],
    families: Sequence[str],
    methods: Sequence[str],
    settings: Settings,
    how: ExperimentSettings,
) -> Experiment:
    """`settings` gives all but the family and the method."""
    for chosen, noun in ((sets, "data set"), (families, "family"), (methods, "method")):
        if not chosen:
            raise UserError(f"Choose at least one {noun}.")
    sets, variants = named_apart(sets), list(dict.fromkeys(product(methods, families)))
    repeats = how.folds or how.replications or REPLICATIONS
    runs = [
        (repeat, replicated(settings, 0 if how.folds else repeat, method=method, family=family))
        for repeat in range(repeats)
        for method, family in variants
    ]
    trials = tuple(Trial(data, each, repeat, how.folds) for data in sets for repeat, each in runs)
    names = [data.name for data in sets]
    rows = [(name, *variant) for name in names for variant in variants]
    title = f"Comparison over {counted(repeats, 'stratified fold' if how.folds else 'replication')}"

    def tabulate(finished: Finished) -> Report:
        groups = grouped(finished, lambda trial: (trial.data.name, trial.settings.method, trial.settings.family), rows)
        accuracies, spreads = [group.accuracy for group in groups], [group.spread for group in groups]
        columns = (
            Words("Data set", [row[0] for row in rows]),
            Words("Method", [row[1] for row in rows]),
            Words("Family", [_short(row[2]) for row in rows]),
            Numbers("Runs", [len(group.runs) for group in groups], 0),
            Numbers("Test %", accuracies),
            Numbers("SD", spreads),
            Numbers("Size", [group.size for group in groups], 1),
            Numbers("Best test %", [group.best.accuracy for group in groups]),
            Numbers("Best size", [group.best.size for group in groups], 0),
            Numbers("Seconds", [group.seconds for group in groups], 3),
        )
        series = [
            Series(f"{method}, {_short(family)}", accuracies[place :: len(variants)], spreads[place :: len(variants)])
            for place, (method, family) in enumerate(variants)
        ]
        notes = [
            f"Test % is {'over the test rows of all folds together' if how.folds else 'the mean of the runs'}, and SD "
            "is its standard deviation between runs. Best is the run with the highest accuracy on its validation rows."
        ]
        if targets := {trial.data.name: figures.target for trial, figures in finished if trial.data.files}:
            notes.append(
                f"Predicted: {listed([f'{quoted(column)} in {name}' for name, column in targets.items()], 20)}."
            )
        return Report(title, columns, Chart("Accuracy on test rows (%)", names, series), notes)

    return Experiment(title, trials, tabulate)


def _short(family: str) -> str:
    return family if family == "auto" else family.upper()
