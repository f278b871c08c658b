"""The free-form experiment: every chosen method, family and value of a setting, on every chosen data set."""

from collections.abc import Sequence
from dataclasses import replace

from artmap_studio.base.errors import UserError
from artmap_studio.data.words import counted
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.comparison_table import ComparisonTable
from artmap_studio.experiments.datasets import DataSet, named_apart
from artmap_studio.experiments.design import Experiment, Trial
from artmap_studio.experiments.settings import ExperimentSettings
from artmap_studio.experiments.sweeps import Sweeps, variants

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
    sweeps: Sweeps | None = None,
) -> Experiment:
    """`settings` gives all but the family, the method and what `sweeps` has values for."""
    for chosen, noun in ((sets, "data set"), (families, "family"), (methods, "method")):
        if not chosen:
            raise UserError(f"Choose at least one {noun}.")
    sets, tried = named_apart(sets), variants(settings, families, methods, sweeps or {})
    repeats = how.folds or how.replications or REPLICATIONS
    runs = [
        (replicated(variant.settings, 0 if how.folds else repeat), repeat, how.folds, variant.shares, place)
        for repeat in range(repeats)
        for place, variant in enumerate(tried)
    ]
    title = f"Comparison over {counted(repeats, 'fold' if how.folds else 'replication')}"
    swept = {name: values for name, values in (sweeps or {}).items() if len(values) > 1}
    table = ComparisonTable(title, [data.name for data in sets], tried, swept, bool(how.folds))
    return Experiment(title, tuple(Trial(data, *run) for data in sets for run in runs), table.report)
