"""An experiment as plain records, which a project can hold. Nothing heavy is imported."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.base.errors import UserError
from artmap_studio.base.stored import stored
from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import listed
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.comparison import comparison
from artmap_studio.experiments.datasets import DataSet, from_example, from_words
from artmap_studio.experiments.design import Experiment, Result, failures
from artmap_studio.experiments.recipes import RECIPES
from artmap_studio.experiments.report import Report
from artmap_studio.experiments.settings import ExperimentSettings
from artmap_studio.experiments.summary import every_run
from artmap_studio.experiments.sweeps import SHARES, SWEEPABLE, read_values

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources


@stored("Origin", "name words example sources plan")
@dataclass(frozen=True)
class Origin:
    """Where a data set comes from: `words` as on the command line, an example's key, or tables with their plan."""

    name: str
    words: str = ""
    example: str = ""
    sources: Sources | None = None
    plan: Plan | None = None

    def sets(self) -> list[DataSet]:
        sources, plan = self.sources, self.plan
        if sources and plan:
            files = tuple(table.path for table in sources.tables if table.path)
            return [DataSet(self.name, lambda _: (sources, plan), files)]
        if self.example:
            return [from_example(example) for example in EXAMPLES if example.key == self.example]
        return from_words(self.words)


@stored("Design", "recipe folder origins families methods settings sweeps replications folds")
@dataclass(frozen=True)
class Design:
    """All that decides an experiment's runs. Where they are made is no part of it."""

    recipe: str = ""  # or none, for a comparison
    folder: str = ""
    origins: tuple[Origin, ...] = ()
    families: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    sweeps: Mapping[str, str] = field(default_factory=dict)  # each setting's values, as they were typed
    replications: int | None = None
    folds: int | None = None

    def build(self) -> Experiment:
        """It looks for the files, but reads none."""
        sweeps = {name: read_values(name, text) for name, text in self.sweeps.items()}
        how = ExperimentSettings(self.replications, self.folds)
        if not self.recipe:
            sets = [data for origin in self.origins for data in origin.sets()]
            return comparison(sets, self.families, self.methods, self.settings, how, sweeps)
        if self.recipe not in RECIPES:
            raise UserError("This version of ARTMAP Studio does not have that recipe.")
        if any(len(values) > 1 or name in SHARES for name, values in sweeps.items()):
            raise UserError("A recipe takes one value for a setting, and makes its own split.")
        settings = replace(self.settings, **{name: values[0] for name, values in sweeps.items()})
        folder = Path(self.folder) if self.folder else None
        return RECIPES[self.recipe].build(settings, self.families, how.replications, folder)

    def files(self) -> set[Path]:
        """Those that it reads, if they are still there."""
        try:
            return {path for trial in self.build().trials for path in trial.data.files}
        except UserError:
            return {Path(origin.words) for origin in self.origins if origin.words}


@stored("SavedExperiment", "design table runs finished total")
@dataclass(frozen=True, eq=False)
class SavedExperiment:
    """Its tables are kept as they were shown, so they need neither its files nor the journal."""

    design: Design
    table: Report
    runs: Report
    finished: int
    total: int

    @property
    def name(self) -> str:
        design = self.design
        if design.recipe:
            return self.table.title
        varied = [SWEEPABLE[name].label.lower() for name in design.sweeps if name in SWEEPABLE]
        return f"{listed([origin.name for origin in design.origins], 2)}: {', '.join([*design.methods, *varied])}"

    @classmethod
    def of(cls, design: Design, experiment: Experiment, results: Sequence[Result]) -> SavedExperiment:
        table = experiment.report(results)
        table = replace(table, notes=[*failures(results), *table.notes])
        finished = sum(result.figures is not None for result in results)
        return cls(design, table, every_run(experiment, results), finished, len(experiment.trials))
