"""What an experiment is: a list of runs to make, and a way to sum up their results. Nothing heavy is imported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from artmap_studio.data.words import counted
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.datasets import DataSet
from artmap_studio.experiments.report import Report


@dataclass(frozen=True, eq=False)
class Trial:
    """One run to make."""

    data: DataSet
    settings: Settings
    repeat: int  # the replication or the fold, from 0
    folds: int | None = None
    shares: tuple[tuple[str, float], ...] = ()  # of the split, where they are not the data set's own
    variant: int = 0  # its place among a comparison's


@dataclass(frozen=True)
class Figures:
    """What is kept of a finished run. Accuracies are fractions, and times leave out compilation."""

    family: str  # of the network, which matters where all were tried
    target: str
    categories: int  # or a checklist's conditions
    validation_accuracy: float
    test_accuracy: float
    test_rows: int
    generations: int
    sampled_share: float  # of the validation rows, in the average generation
    training_seconds: float
    validation_seconds: float
    refinement_seconds: float
    algorithm_seconds: float
    # The rest have defaults, as journals from 0.1 lack them.
    balanced_accuracy: float | None = None
    auc: float | None = None
    measure: str = "accuracy"  # that the run aimed at
    overlap: float = 0.0  # test rows over the rows learned from, or 0 if a file fixes the test rows
    split: str = ""  # how the rows were split, in words
    caveats: str = ""
    size_max: int | None = None  # of eq. 3, in the paper's method

    def figure(self, measure: str) -> float | None:
        return self.test_accuracy if measure == "accuracy" else getattr(self, measure)

    @property
    def seconds(self) -> float:
        return self.training_seconds + self.validation_seconds + self.refinement_seconds + self.algorithm_seconds


@dataclass(frozen=True, eq=False)
class Result:
    trial: Trial
    figures: Figures | None  # None if the run failed
    error: str = ""
    recalled: bool = False  # taken from the journal rather than run


@dataclass(frozen=True, eq=False)
class Experiment:
    title: str
    trials: tuple[Trial, ...]  # those on one data set are together, so that it is read once
    tabulate: Callable[[Sequence[tuple[Trial, Figures]]], Report]  # from the runs that are finished, in order
    timed: bool = False  # its table shows times, so runs must not compete for the machine

    def in_order(self, results: Sequence[Result]) -> list[Result]:
        """Runs finish in any order, which must not show in any figure."""
        by_trial = {result.trial: result for result in results}
        return [by_trial[trial] for trial in self.trials if trial in by_trial]

    def report(self, results: Sequence[Result] = ()) -> Report:
        """The whole table, blank where there is no result yet."""
        finished = [(result.trial, result.figures) for result in self.in_order(results) if result.figures]
        report = self.tabulate(finished)
        if 0 < len(finished) < len(self.trials):
            return report.with_note(f"These figures are from {len(finished):,} of {len(self.trials):,} runs.")
        return report


def failures(results: Sequence[Result]) -> list[str]:
    """A sentence for each different reason why runs on a data set failed."""
    counts: dict[tuple[str, str], int] = {}
    for result in results:
        if result.figures is None:
            key = result.trial.data.name, result.error
            counts[key] = counts.get(key, 0) + 1
    return [f"{counted(count, 'run')} on {name} failed: {error}" for (name, error), count in counts.items()]
