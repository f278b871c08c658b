"""Summing up a comparison: its table, its paired tests, its charts, and the notes that must go with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import stdev

from artmap_studio.data.words import listed, quoted
from artmap_studio.experiments.design import Figures
from artmap_studio.experiments.paired import holm, paired_p
from artmap_studio.experiments.report import Chart, Numbers, Report, Series, Sweep, Words
from artmap_studio.experiments.summary import Finished, Group, mean, other_settings
from artmap_studio.experiments.sweeps import SWEEPABLE, Sweeps, Variant, value_text

# For each measure: its column's title, and its name. The last that any run aimed at is the one that all are judged by.
_MEASURES = {
    "accuracy": ("Test %", "accuracy"),
    "balanced_accuracy": ("Balanced %", "balanced accuracy"),
    "auc": ("AUC %", "AUC"),
}
_MOST_NAMED = 20


@dataclass(frozen=True)
class _Row:
    data: str
    variant: Variant
    runs: dict[int, Figures]  # by replication or fold

    @property
    def group(self) -> Group:
        return Group(list(self.runs.values()))

    def figures(self, measure: str) -> dict[int, float]:
        """In percent, of the runs that have one."""
        found = {repeat: run.figure(measure) for repeat, run in self.runs.items()}
        return {repeat: 100 * figure for repeat, figure in found.items() if figure is not None}

    def mean(self, measure: str) -> float | None:
        return self.group.accuracy if measure == "accuracy" else mean(self.figures(measure).values())

    def spread(self, measure: str) -> float | None:
        figures = self.figures(measure).values()
        return stdev(figures) if len(figures) > 1 else None


@dataclass(frozen=True)
class ComparisonTable:
    title: str
    names: Sequence[str]  # of the data sets
    variants: Sequence[Variant]
    swept: Sweeps  # the settings that have several values
    folds: bool

    def report(self, finished: Finished) -> Report:
        by_key = {
            (name, place): _Row(name, each, {}) for name in self.names for place, each in enumerate(self.variants)
        }
        for trial, figures in finished:
            by_key[trial.data.name, trial.variant].runs[trial.repeat] = figures
        rows, aims = list(by_key.values()), {"accuracy", *(figures.measure for _, figures in finished)}
        measure = [name for name in _MEASURES if name in aims][-1]
        groups = [row.group for row in rows]
        columns: tuple[Words | Numbers, ...] = (
            Words("Data set", [row.data for row in rows]),
            Words("Method", [row.variant.settings.method for row in rows]),
            Words("Family", [_short(row.variant.settings.family) for row in rows]),
            *(Words(SWEEPABLE[name].label, [row.variant.text(name) for row in rows]) for name in self.swept),
            Numbers("Runs", [len(row.runs) for row in rows], 0),
            *(Numbers(_MEASURES[m][0], [row.mean(m) for row in rows]) for m in dict.fromkeys(["accuracy", measure])),
            Numbers("SD", [row.spread(measure) for row in rows]),
            *self._tests(rows, measure),
            Numbers("Size", [group.size for group in groups], 1),
            Numbers("Best test %", [group.best.accuracy for group in groups]),
            Numbers("Best size", [group.best.size for group in groups], 0),
            Numbers("Seconds", [group.seconds for group in groups], 3),
        )
        name, step = _MEASURES[measure][1], len(self.variants)
        axis = f"{name[0].upper()}{name[1:]} on test rows (%)"
        series = [_series(self._named(each), rows[at::step], measure) for at, each in enumerate(self.variants)]
        notes = [*_about_the_data(finished), *self._about_the_figures(finished, measure)]
        return Report(self.title, columns, Chart(axis, self.names, series), notes, self._sweep(rows, measure, axis))

    def _named(self, variant: Variant, without: str = "") -> str:
        values = [f"{name} {value_text(v)}" for name, v in variant.values if name in self.swept and name != without]
        return ", ".join([variant.settings.method, _short(variant.settings.family), *values])

    def _tests(self, rows: Sequence[_Row], measure: str) -> list[Numbers]:
        """Each variant against its data set's first, on the splits that both have finished."""
        if (step := len(self.variants)) < 2:
            return []
        gains: list[float | None] = []
        chances: list[float | None] = []
        for first, *others in (rows[start : start + step] for start in range(0, len(rows), step)):
            gaps = [_gaps(row, first, measure) for row in others]
            overlap = mean(run.overlap for run in first.runs.values()) or 0.0
            gains += [None, *map(mean, gaps)]
            chances += [None, *holm([paired_p(each, overlap) for each in gaps])]
        return [Numbers("Gain", gains), Numbers("p", chances, 3, never_zero=True)]

    def _sweep(self, rows: Sequence[_Row], measure: str, axis: str) -> Sweep | None:
        """Against the first swept setting. A variant to which it does not matter is a level line."""
        if not self.swept:
            return None
        name, values = next(iter(self.swept.items()))
        numeric = SWEEPABLE[name].kind in (int, float) and None not in values
        values = sorted(values) if numeric else values
        lines: dict[str, dict[object, _Row]] = {}
        for row in rows:
            title = f"{row.data}: " * (len(self.names) > 1) + self._named(row.variant, name)
            own = [value for key, value in row.variant.values if key == name]
            lines.setdefault(title, {}).update(dict.fromkeys(own or values, row))
        points = {title: [line[value] for value in values] for title, line in lines.items()}
        return Sweep(
            SWEEPABLE[name].label,
            list(map(value_text, values)),
            list(map(float, values if numeric else range(len(values)))),
            axis,
            [_series(title, line, measure) for title, line in points.items()],
            [Series(title, [row.group.size for row in line]) for title, line in points.items()],
        )

    def _about_the_figures(self, finished: Finished, measure: str) -> Iterator[str]:
        used = [other_settings(each.settings, without=self.swept) for each in self.variants]
        fixed = [f"{k}={value_text(v)}" for k, v in self.variants[0].shares if k not in self.swept]
        if changed := list(dict.fromkeys([*(each for words in used for each in words), *fixed])):
            yield f"Settings other than the defaults: {', '.join(changed)}."
        name = _MEASURES[measure][1]
        if measure != "accuracy":
            why = "treated all classes as equal" if measure == "balanced_accuracy" else "had a chosen cut-off"
            some = any(figures.measure != measure for _, figures in finished)
            yield f"{'Some runs' if some else 'The runs'} {why}, so all are compared by {name}."
        yield (
            f"Test % is the accuracy {'over the test rows of all folds' if self.folds else 'of the average run'}, and "
            f"SD is the standard deviation of the {name} between runs. Best is the run with the highest accuracy on "
            "its validation rows."
        )
        if len(self.variants) > 1:
            text = f"Gain is in {name} over a data set's first row, on the same splits. A p under 0.05 means that "
            text += "chance is unlikely to explain it (corrected paired t test, with Holm's adjustment)."
            fixed_rows = any(not figures.overlap for _, figures in finished)
            yield text + " Where files fix the test rows, p allows only for the seed's luck." * fixed_rows


def _gaps(row: _Row, first: _Row, measure: str) -> list[float]:
    if (row.variant.shares, row.variant.settings.seed) != (first.variant.shares, first.variant.settings.seed):
        return []  # they were tested on different rows
    ours, theirs = row.figures(measure), first.figures(measure)
    return [ours[repeat] - theirs[repeat] for repeat in ours if repeat in theirs]


def _series(name: str, rows: Sequence[_Row], measure: str) -> Series:
    return Series(name, [row.mean(measure) for row in rows], [row.spread(measure) for row in rows])


def _about_the_data(finished: Finished) -> Iterator[str]:
    """A caveat's figures differ a little from run to run, so those of a data set's first run with any stand for all."""
    caveats: dict[str, str] = {}
    splits: dict[str, dict[str, None]] = {}
    for trial, figures in finished:
        caveats[trial.data.name] = caveats.get(trial.data.name) or figures.caveats
        splits.setdefault(figures.split, {})[trial.data.name] = None
    yield from (f"Caveat for {name}, from its first run: {text}" for name, text in caveats.items() if text)
    for split, names in splits.items():
        if split:
            yield f"The rows of {listed(list(names), _MOST_NAMED)} were split {split}."
    if targets := {trial.data.name: figures.target for trial, figures in finished if trial.data.files}:
        yield f"Predicted: {listed([f'{quoted(column)} in {name}' for name, column in targets.items()], _MOST_NAMED)}."


def _short(family: str) -> str:
    return family.upper() if len(family) == 3 else family
