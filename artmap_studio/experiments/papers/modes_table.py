"""Table 1 of "Cross-Validation in Fuzzy ARTMAP Neural Networks", and a verdict on its five observations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from artmap_studio.data.generators.catalogue import GeneratorSettings
from artmap_studio.data.words import listed
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.comparison import replicated
from artmap_studio.experiments.datasets import from_generator
from artmap_studio.experiments.design import Experiment, Figures, Trial
from artmap_studio.experiments.papers.published import TABLE_1
from artmap_studio.experiments.report import Chart, Numbers, Report, Series, Words
from artmap_studio.experiments.summary import Finished

ROWS_PER_CLASS = 5000  # in each of the training, validation and test sets
_MODES = ("complete", "one-epoch", "validated")
# The paper gives no means or variances, and measures overlap by Mode 1's accuracy. These are the Bayes errors, in the
# order of its rows, at which FAM in Mode 1 comes near that accuracy, found with seeds that the recipe does not use.
# fmt: off
_BAYES_ERRORS = (
    0.024, 0.01, 0.00002, 0.00025, 0.0018, 0.0001,
    0.092, 0.079, 0.047, 0.088, 0.085, 0.048,
    0.2, 0.18, 0.155, 0.22, 0.225, 0.135,
)
# fmt: on

Problem = tuple[str, int, int]  # overlap, classes, dimension


class Row(NamedTuple):
    """Means over a problem's cases. Gains are Mode 3's, in points; ratios are another mode's size over Mode 3's."""

    accuracy: float
    gain_over_1: float
    gain_over_2: float
    ratio_1: float
    ratio_2: float


_TITLES = ("Mode 1 test %", "Gain over 1", "Gain over 2", "Size 1 ÷ 3", "Size 2 ÷ 3")
_CLAIMS: dict[str, Callable[[Row], bool]] = {
    "Mode 3 makes a smaller network than Modes 1 and 2": lambda row: min(row.ratio_1, row.ratio_2) > 1,
    "Mode 3 is more accurate than Modes 1 and 2": lambda row: min(row.gain_over_1, row.gain_over_2) > 0,
    "Mode 3 gains more over Mode 2 than over Mode 1": lambda row: row.gain_over_2 > row.gain_over_1,
    "Mode 1 is further in size from Mode 3 than from Mode 2": lambda row: (
        row.ratio_1 - 1 > abs(row.ratio_1 - row.ratio_2)
    ),
}


def modes(settings: Settings, families: Sequence[str], replications: int, folder: Path | None) -> Experiment:
    (family,), trials = families, []
    for problem, error in zip(TABLE_1, _BAYES_ERRORS, strict=True):
        _, classes, dimensions = problem
        rows = classes * ROWS_PER_CLASS
        for draw in range(replications):
            seed = replicated(settings, draw).seed
            data = from_generator(
                GeneratorSettings("gaussian", rows, dimensions, classes, error, seed=seed), (rows,) * 3
            )
            data = replace(data, name=_name(problem))
            for case, method in product(range(draw * replications, (draw + 1) * replications), _MODES):
                trials.append(Trial(data, replicated(settings, case, method=method, family=family), case))
    title = f"Table 1: {family.upper()} in the three modes, {replications} × {replications} data sets and orders"
    return Experiment(title, tuple(trials), lambda finished: _tabulate(title, finished))


def observations(rows: Mapping[Problem, Row]) -> list[str]:
    """Each of the paper's observations, confirmed only if it holds in every one of these rows."""
    verdicts, exceptions = [], set()
    for claim, holds in _CLAIMS.items():
        against = [problem for problem, row in rows.items() if not holds(row)]
        exceptions.update(against)
        verdict = (
            f"{claim}: {'refuted' if against else 'confirmed'}. It holds in {len(rows) - len(against)} of {len(rows)}"
        )
        verdicts.append(
            verdict + (f", not in {listed([f'({_name(each)})' for each in against], 9)}." if against else ".")
        )
    ratios = [
        fmean(row.ratio_1 for problem, row in rows.items() if problem[0] == overlap)
        for overlap in ("low", "medium", "high")
    ]
    verdicts[0] += (
        f" More so at higher overlap: {'confirmed' if ratios == sorted(ratios) else 'refuted'}; the mean of size 1 ÷ 3 "
        f"is {listed([f'{ratio:.1f}' for ratio in ratios])} at low, medium and high overlap."
    )
    broken = listed([str(dimension) for dimension in sorted({problem[2] for problem in exceptions})])
    verdicts.append(
        "All this holds at every dimension and number of classes: "
        + (f"refuted. There are exceptions in {broken} dimensions." if exceptions else "confirmed.")
    )
    return [f"Observation {number}. {verdict}" for number, verdict in enumerate(verdicts, 1)]


def _tabulate(title: str, finished: Finished) -> Report:
    cases: dict[str, dict[int, list[Figures]]] = {_name(problem): {} for problem in TABLE_1}
    for trial, figures in finished:
        cases[trial.data.name].setdefault(trial.repeat, []).append(figures)
    rows = {}
    for problem in TABLE_1:
        if whole := [_compared(*case) for case in cases[_name(problem)].values() if len(case) == len(_MODES)]:
            rows[problem] = Row(*map(fmean, zip(*whole, strict=True)))
    figure_columns = [
        Numbers(
            name,
            [rows[problem][place] if problem in rows else None for problem in TABLE_1],
            2 if place < 3 else 1,
            [row[place] for row in TABLE_1.values()],
        )
        for place, name in enumerate(_TITLES)
    ]
    columns: tuple[Words | Numbers, ...] = (
        Words("Overlap", [problem[0] for problem in TABLE_1]),
        Numbers("Classes", [problem[1] for problem in TABLE_1], 0),
        Numbers("Dim.", [problem[2] for problem in TABLE_1], 0),
        Numbers("Bayes error %", [100 * error for error in _BAYES_ERRORS], 3),
        *figure_columns,
    )
    series = [
        Series(f"over Mode {mode}", figure_columns[mode].values, None, figure_columns[mode].published)
        for mode in (1, 2)
    ]
    notes = [
        "The paper's figures, for FAM, are in brackets. Gains are Mode 3's test accuracy less another mode's, in "
        "points. The size ratios are the paper's compression ratios.",
        *(observations(rows) if len(rows) == len(TABLE_1) else ()),
    ]
    return Report(title, columns, Chart("Mode 3's gain on test rows (points)", list(cases), series), notes)


def _compared(complete: Figures, one_epoch: Figures, validated: Figures) -> Row:
    gains = (100 * (validated.test_accuracy - other.test_accuracy) for other in (complete, one_epoch))
    ratios = (other.categories / validated.categories for other in (complete, one_epoch))
    return Row(100 * complete.test_accuracy, *gains, *ratios)


def _name(problem: Problem) -> str:
    return "{}, {} classes, {}-D".format(*problem)
