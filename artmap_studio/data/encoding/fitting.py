"""Fitting an Encoder. Nothing here looks at a row that is not for training."""

from collections import Counter

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.column import Column, Labels
from artmap_studio.data.encoding.cuts import round_cuts
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding, without_missing
from artmap_studio.data.encoding.scaling import Scaling, fit_knots
from artmap_studio.data.notation import LARGEST
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.table import Table
from artmap_studio.data.words import label_key, natural_order, quoted

_VALUES = 64, 256  # of one category column that get a feature, at least and at most; rarer ones share all zeros


def fit_encoder(table: Table, schema: Schema, rows: np.ndarray, y: np.ndarray, scaling: Scaling, job: Job) -> Encoder:
    """`y` has the class of each of `rows`. A column that is constant in these rows is left out."""
    inputs = []
    for place, choice in enumerate(chosen := schema.inputs):
        job.report("Scaling the columns", place / len(chosen))
        column = table.column(choice.name)
        if choice.kind == "category":
            fitted: NumberEncoding | CategoryEncoding | None = _fit_category(column, rows, choice.merge_case)
        elif np.isnan(column.numbers).all() and len(column.stray_rows):
            raise UserError(
                f"Column {quoted(column.name)} cannot be used as numbers: it holds text, such as "
                f"{quoted(column.text(column.stray_rows[0]))}. Use it as text or set it aside."
            )
        else:
            fitted = _fit_number(column, choice.missing_codes, rows, y, scaling)
        if fitted:
            inputs.append(fitted)
    if not inputs:
        raise UserError(f"There is nothing to learn from: no column of {table.name} varies among the training rows.")
    return Encoder(tuple(inputs), table.options.decimal or "point")


def tally(labels: Labels, rows: np.ndarray, merge_case: bool) -> list[str]:
    """The values in these rows, commonest first. Merged ones go by their commonest spelling."""
    counts = np.bincount(labels.codes[rows], minlength=len(labels.values))
    present = sorted(np.flatnonzero(counts), key=lambda code: (-counts[code], natural_order(labels.values[code])))
    spellings: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for code in present:
        value = labels.values[code]
        totals[spellings.setdefault(label_key(value) if merge_case else value, value)] += int(counts[code])
    return [value for value, _ in totals.most_common()]


def _fit_category(column: Column, rows: np.ndarray, merge_case: bool) -> CategoryEncoding | None:
    values = tally(column.labels, rows, merge_case)
    if len(values) < 2:
        return None
    most = int(np.clip(min(len(rows) // 5, 20_000_000 // len(rows)), *_VALUES))  # rows to learn each from, and memory
    return CategoryEncoding(column.name, tuple(values[:most]), len(values) <= most)


def _fit_number(
    column: Column, codes: tuple[float, ...], rows: np.ndarray, y: np.ndarray, scaling: Scaling
) -> NumberEncoding | None:
    notation = column.notation_of(rows)
    numbers = without_missing(column.read(notation)[rows], codes).astype(np.float64, copy=False)
    missing = np.isnan(numbers)
    values = numbers[~missing]
    values[np.abs(values) < 1 / LARGEST] = 0  # so that every slope is finite
    if not len(values) or not np.ptp(values):
        return None
    knots, levels = fit_knots(values, scaling)
    fill = float(np.median(values[:: len(values) // 50_000 + 1]))
    indicator, percent = _tells_class(missing, y), column.has_percentages(rows)
    whole = not percent and bool((values == np.rint(values)).all())
    cuts = round_cuts(values) if scaling == "cuts" else None
    if cuts:  # an empty cell is then a case of its own, unless there are too few to learn from
        indicator = bool(missing.sum() >= 5)
    scale = (tuple(knots.tolist()), tuple(levels.tolist()), fill, indicator, whole, percent)
    return NumberEncoding(column.name, *scale, cuts, notation.units, notation.limits, notation.duration, codes)


def _tells_class(missing: np.ndarray, y: np.ndarray) -> bool:
    """Whether being missing goes with the class: a chi-squared test at about 1%."""
    if missing.sum() < 5:
        return False
    sizes, share = np.bincount(y), missing.mean()
    gaps = np.bincount(y[missing], minlength=len(sizes)) - share * sizes
    statistic, freedom = (gaps**2 / (sizes * share * (1 - share))).sum(), len(sizes) - 1
    return bool(statistic > freedom + 2.33 * np.sqrt(2 * freedom) + 2.4)
