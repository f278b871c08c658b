"""Summing up runs: mean, spread and best."""

from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.design import Experiment, Figures, Result, Trial
from artmap_studio.experiments.report import Numbers, Report, Words

Finished = Sequence[tuple[Trial, Figures]]


@dataclass(frozen=True)
class Group:
    """Runs that differ only in their seed or fold. Each figure is None while there are too few."""

    runs: Sequence[Figures]

    def mean(self, figure: Callable[[Figures], float]) -> float | None:
        return mean(map(figure, self.runs))

    @property
    def accuracy(self) -> float | None:
        """The percentage of all runs' test rows that were right, which for folds is eq. 2."""
        rows = [run.test_rows for run in self.runs]
        return 100 * fmean([run.test_accuracy for run in self.runs], rows) if rows else None

    @property
    def spread(self) -> float | None:
        return 100 * stdev(run.test_accuracy for run in self.runs) if len(self.runs) > 1 else None

    @property
    def best(self) -> "Group":
        """The one run with the highest validation accuracy; the smallest among equals. Test rows have no say."""
        return Group(sorted(self.runs, key=lambda run: (-run.validation_accuracy, run.categories))[:1])

    @property
    def size_max(self) -> float | None:
        """Eq. 3 has its own in each run of the paper's method, and runs can be compared only with one for all."""
        return mean(run.size_max for run in self.runs)

    def fittest(self, size_weight: float, size_max: float | None = None) -> "Group":
        """The one run that eq. 3 prefers on validation rows. Cat_min is the same for all, so it is left out."""
        price = size_weight / (size_max or self.size_max or max((run.categories for run in self.runs), default=1))
        return Group(sorted(self.runs, key=lambda run: price * run.categories - run.validation_accuracy)[:1])

    @property
    def size(self) -> float | None:
        return self.mean(lambda run: run.categories)

    @property
    def seconds(self) -> float | None:
        return self.mean(lambda run: run.seconds)


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def grouped(finished: Finished, key: Callable[[Trial], Hashable], keys: Iterable[Hashable]) -> list[Group]:
    """A group for each of `keys`."""
    runs: dict[Hashable, list[Figures]] = {}
    for trial, figures in finished:
        runs.setdefault(key(trial), []).append(figures)
    return [Group(runs.get(each, ())) for each in keys]


def every_run(experiment: Experiment, results: Sequence[Result]) -> Report:
    """A row for each run that has ended, failures included."""
    results = experiment.in_order(results)

    def words(title: str, text: Callable[[Result], object]) -> Words:
        return Words(title, [str(text(result)) for result in results])

    def numbers(title: str, figure: Callable[[Figures], float | None], decimals: int = 0) -> Numbers:
        return Numbers(title, [figure(result.figures) if result.figures else None for result in results], decimals)

    columns = (
        words("Data set", lambda result: result.trial.data.name),
        words("Target", lambda result: result.figures.target if result.figures else ""),
        words("Family", lambda result: result.figures.family if result.figures else result.trial.settings.family),
        words("Method", lambda result: result.trial.settings.method),
        Numbers("Replication or fold", [result.trial.repeat + 1 for result in results], 0),
        numbers("Validation %", lambda run: 100 * run.validation_accuracy, 2),
        numbers("Test %", lambda run: 100 * run.test_accuracy, 2),
        numbers("Balanced %", lambda run: _percent(run.balanced_accuracy), 2),
        numbers("AUC %", lambda run: _percent(run.auc), 2),
        numbers("Test rows", lambda run: run.test_rows),
        numbers("Size", lambda run: run.categories),
        numbers("Generations", lambda run: run.generations),
        numbers("Training s", lambda run: run.training_seconds, 3),
        numbers("Validation s", lambda run: run.validation_seconds, 3),
        numbers("Refinement s", lambda run: run.refinement_seconds, 3),
        numbers("Algorithm s", lambda run: run.algorithm_seconds, 3),
        Numbers("Seed", [result.trial.settings.seed for result in results], 0),
        words("Other settings", lambda result: _others(result.trial)),
        words("Split", lambda result: result.figures.split if result.figures else ""),
        words("Caveats", lambda result: result.figures.caveats if result.figures else ""),
        words("Error", lambda result: result.error),
    )
    return Report(f"{experiment.title}: every run", columns)


def other_settings(settings: Settings, without: Container[str] = ()) -> list[str]:
    """Those that matter and differ from their defaults, but for the family and the method."""
    values = ((item, getattr(settings, item.name)) for item in settings.declarations() if item.applies(settings))
    return [
        f"{item.name}={value}"
        for item, value in values
        if value != item.default and item.name not in ("family", "method") and item.name not in without
    ]


def _others(trial: Trial) -> str:
    return ", ".join([*other_settings(trial.settings, ["seed"]), *(f"{name}={share}" for name, share in trial.shares)])


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share
