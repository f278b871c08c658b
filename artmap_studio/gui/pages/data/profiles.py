"""What the Data page draws about columns and classes. These functions pass over the data, so a worker calls them."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.base.job import Job
from artmap_studio.data.column import Column
from artmap_studio.data.dataset import class_indices, labelled_rows
from artmap_studio.data.encoding.encoder import without_missing
from artmap_studio.data.encoding.fitting import tally
from artmap_studio.data.limits import MAX_CLASSES
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Kind
from artmap_studio.data.table import Table
from artmap_studio.data.words import counted, label_key, listed, natural_order, quoted
from artmap_studio.gui.text import short_number

_BARS = 20


def shown_kind(schema: Schema, name: str) -> Kind:
    """The target's and the group's cells are labels, whatever they look like."""
    return "category" if schema.role(name) in ("target", "group") else schema.column(name).kind


@dataclass(frozen=True, eq=False)
class Profile:
    """One column, taken as numbers or as categories. In a long table the bars come from a sample of the rows."""

    kind: Kind
    bars: tuple[int, ...]
    summary: str
    missing: int
    stray_rows: np.ndarray
    merged: bool = False  # whether case twins count as one value
    missing_codes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Balance:
    """The classes in the order that gives them their colours. Both are empty if there are too many to train on."""

    classes: tuple[str, ...]
    counts: tuple[int, ...]


def profile_columns(table: Table, schema: Schema, known: dict[str, Profile], job: Job) -> dict[str, Profile]:
    """A profile of each column as the schema takes it. Those in `known` that still fit are kept."""
    profiles = {}
    for choice in schema.columns:
        job.check()
        kind, column = shown_kind(schema, choice.name), table.column(choice.name)
        merged = choice.merge_case and kind == "category"
        codes, profile = choice.missing_codes if kind == "number" else (), known.get(choice.name)
        if profile is None or (profile.kind, profile.merged, profile.missing_codes) != (kind, merged, codes):
            profile = _numbers(column, codes) if kind == "number" else _categories(column, merged)
        profiles[choice.name] = profile
    return profiles


def class_balance(table: Table, schema: Schema) -> Balance:
    labels, rows = table.column(schema.target).labels, labelled_rows(table, schema.target)
    if not len(rows) or len(labels.values) > 2 * MAX_CLASSES:
        return Balance((), ())
    classes = tuple(sorted(tally(labels, rows, schema.column(schema.target).merge_case), key=natural_order))
    counts = np.bincount(class_indices(table, schema.target, classes)[rows], minlength=len(classes))
    return Balance(classes, tuple(counts.tolist()))


def _numbers(column: Column, codes: tuple[float, ...]) -> Profile:
    numbers, strays = without_missing(column.numbers, codes), column.stray_rows
    finite = ~np.isnan(numbers)
    missing = int((~finite).sum()) - len(strays)
    if not finite.any():
        return Profile("number", (), "no numbers", missing, strays, missing_codes=codes)
    values = numbers if finite.all() else numbers[finite]
    low, high = float(values.min()), float(values.max())
    sample = values[:: len(values) // 20_000 + 1].astype(np.float64)
    whole = high - low < 1.5 * _BARS and bool((sample == np.round(sample)).all())
    bars = round(high - low) + 1 if whole else _BARS
    places = (sample / 2 - low / 2) / (high / 2 - low / 2 or 1) * bars  # halved, so that no difference overflows
    counts = np.bincount(np.minimum(places.astype(np.intp), bars - 1), minlength=bars)
    percent = column.has_percentages()
    first, last = (column.notation.shown(end, percent, short_number) for end in (low, high))
    summary = f"{first} to {last}" if high > low else f"always {first}"
    return Profile("number", tuple(counts.tolist()), summary, missing, strays, missing_codes=codes)


def _categories(column: Column, merged: bool) -> Profile:
    sample, filled = column.sample.labels, len(column) - column.cells.null_count()
    key, counts = label_key if merged else str, sample.counts
    if merged:  # each value's rows go to its commonest spelling
        counts, spellings = np.zeros_like(counts), dict[str, int]()
        for code in np.argsort(-sample.counts, kind="stable").tolist():
            counts[spellings.setdefault(key(sample.values[code]), code)] += sample.counts[code]
    order = np.argsort(-counts, kind="stable")[: min(_BARS, np.count_nonzero(counts))]
    # Listing all values of a long ID column takes seconds, and tells no more than its sample does.
    if len(column.sample) < filled and len(sample.values) > len(column.sample) // 4:
        count = f"over {counted(len(sample.values), 'value')}"
    else:
        count = counted(len(set(map(key, column.labels.values)) - {""}), "value")
    commonest = [quoted(sample.values[code]) for code in order[:4]]
    summary = f"{count}: {', '.join(commonest)}…" if len(order) > 4 else listed(commonest) or "no values"
    bars = tuple(counts[order].tolist())
    return Profile("category", bars, summary, len(column) - filled, np.empty(0, np.intp), merged)
