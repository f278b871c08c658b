"""Tables I, II and III of "Efficient Evolution of ART Neural Networks"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.catalogue import GeneratorSettings
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import counted, listed
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.comparison import replicated
from artmap_studio.experiments.datasets import DataSet, from_generator, from_path
from artmap_studio.experiments.design import Experiment, Figures, Trial
from artmap_studio.experiments.papers.published import TABLE_I, TABLE_II, TABLE_III
from artmap_studio.experiments.report import Chart, Numbers, Report, Series, Values, Words
from artmap_studio.experiments.summary import Finished, Group, grouped, mean

# The paper gives no split sizes. These are ones that its percentages could have come from.
_GENERATED = {
    "circle": ("circle", (2000, 5000, 3000)),
    "g4c25": ("g4c25", (500, 5000, 5000)),
    "g6c15": ("g6c15", (504, 5004, 5004)),
    "iris": ("iris", (500, 4800, 4800)),
    "wav": ("waveform", (1000, 2000, 2000)),
}
_TIMED_SET = "g4c25"  # the paper does not name Table I's
_BRACKETS = "The paper's figures are in brackets."


def time_allocation(settings: Settings, families: Sequence[str], replications: int, folder: Path | None) -> Experiment:
    (family,), data = families, paper_sets(folder)[_TIMED_SET]
    repeats = range(replications)
    trials = tuple(
        Trial(data, replicated(settings, repeat, method="paper", family=family, sampling=False), repeat)
        for repeat in repeats
    )
    title, rows = f"Table I: allocation of time (G{family.upper()} on {_TIMED_SET})", [str(n + 1) for n in repeats]

    def tabulate(finished: Finished) -> Report:
        groups = grouped(finished, lambda trial: trial.repeat, repeats)

        def column(name: str, place: int, figure: Callable[[Figures], float], decimals: int) -> Numbers:
            ours, theirs = [group.mean(figure) for group in groups], [row[place] for row in TABLE_I]
            beside = [*theirs, *[None] * replications][:replications]
            return Numbers(name, [*ours, mean(ours)], decimals, [*beside, mean(theirs)])

        def part(name: str, place: int, spent: Callable[[Figures], float]) -> tuple[Numbers, Numbers]:
            share = column(f"{name} %", place + 1, lambda run: 100 * spent(run) / run.seconds, 1)
            return column(f"{name} s", place, spent, 3), share

        parts = {
            "Training": part("Train.", 1, lambda run: run.training_seconds),
            "Validation": part("Valid.", 3, lambda run: run.validation_seconds),
            "Algorithm": part("Alg.", 5, lambda run: run.algorithm_seconds),
        }
        columns: tuple[Words | Numbers, ...] = (
            Words("Run", [*rows, "Mean"]),
            column("Total s", 0, lambda run: run.seconds, 3),
            *(each for pair in parts.values() for each in pair),
        )
        series = [Series(name, share.values, None, share.published) for name, (_, share) in parts.items()]
        notes = (
            "The total is split into training, validation and the rest of the algorithm (eq. 1), without sampling.",
            f"{_BRACKETS} Its rows are other random runs, on a data set that it does not name.",
        )
        return Report(title, columns, Chart("Share of the run's time (%)", [*rows, "Mean"], series), notes)

    return Experiment(title, trials, tabulate, timed=True)


def sampling_time(settings: Settings, families: Sequence[str], replications: int, folder: Path | None) -> Experiment:
    grid = _Grid(paper_sets(folder), families, settings)
    title = f"Table II: time with and without sampling, mean of {counted(replications, 'run')}"

    def tabulate(finished: Finished) -> Report:
        old, new = grid.groups(finished)

        def saved(figure: Callable[[Figures], float]) -> Values:
            pairs = ((before.mean(figure), after.mean(figure)) for before, after in zip(old, new, strict=True))
            return [100 * (1 - after / before) if before and after else None for before, after in pairs]

        saving = Numbers("Saved %", saved(lambda run: run.seconds), 1, grid.published(TABLE_II, 2))
        columns = (
            Numbers("Old s", [group.seconds for group in old], 3, grid.published(TABLE_II, 0)),
            Numbers("New s", [group.seconds for group in new], 3, grid.published(TABLE_II, 1)),
            saving,
            Numbers("Validation saved %", saved(lambda run: run.validation_seconds), 1),
            Numbers("Rows sampled %", [group.mean(lambda run: 100 * run.sampled_share) for group in new], 0),
        )
        note = "Rows sampled is the share of the validation rows that eq. 8 asks for. At 100 it saves nothing."
        return grid.report(title, columns, "Time saved by sampling (%)", saving, note)

    return Experiment(title, grid.trials(replications), tabulate, timed=True)


def sampling_accuracy(
    settings: Settings, families: Sequence[str], replications: int, folder: Path | None
) -> Experiment:
    grid = _Grid(paper_sets(folder), families, settings)
    title = f"Table III: accuracy and size, best of {counted(replications, 'run')}"

    def tabulate(finished: Finished) -> Report:
        old, new = grid.groups(finished)
        old_best, new_best = ([group.fittest(settings.size_weight) for group in groups] for groups in (old, new))
        accuracy = Numbers("New test %", [group.accuracy for group in new_best], 2, grid.published(TABLE_III, 2))
        columns = (
            Numbers("Old test %", [group.accuracy for group in old_best], 2, grid.published(TABLE_III, 0)),
            Numbers("Old size", [group.size for group in old_best], 0, grid.published(TABLE_III, 1)),
            accuracy,
            Numbers("New size", [group.size for group in new_best], 0, grid.published(TABLE_III, 3)),
            Numbers("New mean %", [group.accuracy for group in new]),
            Numbers("New mean size", [group.size for group in new], 0),
        )
        note = "The best run is the fittest on the validation rows (eq. 3), with the runs' mean size_max."
        return grid.report(title, columns, "Accuracy on test rows, with sampling (%)", accuracy, note)

    # Timed like Table II, so that the journal serves each table with the other's runs.
    return Experiment(title, grid.trials(replications), tabulate, timed=True)


@dataclass(frozen=True)
class _Grid:
    """A row for each data set and family."""

    sets: dict[str, DataSet]
    families: Sequence[str]
    settings: Settings

    @property
    def rows(self) -> list[tuple[str, str]]:
        return list(product(self.sets, self.families))

    def trials(self, replications: int) -> tuple[Trial, ...]:
        """Old and New take turns, so that a change in the machine's load falls on both."""
        runs = [
            (replicated(self.settings, repeat, method="paper", family=family, sampling=sampling), repeat)
            for repeat, family, sampling in product(range(replications), self.families, (False, True))
        ]
        return tuple(Trial(data, *run) for data in self.sets.values() for run in runs)

    def groups(self, finished: Finished) -> tuple[list[Group], list[Group]]:
        keys = [(*row, sampling) for row in self.rows for sampling in (False, True)]
        both = grouped(finished, lambda trial: (trial.data.name, trial.settings.family, trial.settings.sampling), keys)
        return both[::2], both[1::2]

    def published(self, table: dict, place: int) -> Values:
        return [table[name][family][place] for name, family in self.rows]

    def report(self, title: str, columns: Sequence[Numbers], axis: str, drawn: Numbers, note: str) -> Report:
        labels = (
            Words("Data set", [name for name, _ in self.rows]),
            Words("Network", [f"G{family.upper()}" for _, family in self.rows]),
        )
        step, theirs = len(self.families), drawn.published or ()
        series = [
            Series(f"G{family.upper()}", drawn.values[place::step], None, theirs[place::step])
            for place, family in enumerate(self.families)
        ]
        sampling = f"half-width {self.settings.half_width:g} and confidence {self.settings.confidence:g}"
        notes = [f"{_BRACKETS} Old scores every validation row; New samples them, at {sampling}.", note]
        if missing := [name for name in TABLE_II if name not in self.sets]:
            notes.append(f"Left out, as no folder with these UCI sets was given: {listed(missing)}.")
        return Report(title, (*labels, *columns), Chart(axis, list(self.sets), series), notes)


def paper_sets(folder: Path | None) -> dict[str, DataSet]:
    """Those that the folder has, and the ones that can be generated."""
    found = {data.name.lower(): data for data in from_path(folder)} if folder else {}
    if folder and not found.keys() & TABLE_II.keys():
        raise UserError(f"{folder} holds none of the paper's data sets. Name them {listed(list(TABLE_II), 9)}.")
    made = {name: from_generator(GeneratorSettings(kind), sizes) for name, (kind, sizes) in _GENERATED.items()}
    known = made | found
    return {name: _as_in_the_paper(known[name], name) for name in TABLE_II if name in known}


def _as_in_the_paper(data: DataSet, name: str) -> DataSet:
    """The paper deals rows at random, and scores a test row even if training had a copy of it."""

    def load(job: Job) -> tuple[Sources, Plan]:
        sources, plan = data.load(job)
        return sources, plan.with_split(split="stratified")

    return replace(data, name=name, load=load)
