"""Splitting the rows: find what is independent, deal it to the parts, and account for every row."""

from dataclasses import replace

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.data.caveats import Caveat
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.splitting.dealing import deal
from artmap_studio.data.splitting.split import (
    LEFT_OUT,
    PARTS,
    TEST,
    TRAIN,
    VALIDATION,
    Account,
    Sources,
    Split,
    class_codes,
    labelled_rows,
)
from artmap_studio.data.table import Table
from artmap_studio.data.units.cases import Cases
from artmap_studio.data.units.finding import Units, find_units, plain_units
from artmap_studio.data.units.separate import Overlap, find_overlap
from artmap_studio.data.units.series import block_length, blocks
from artmap_studio.data.words import counted, label_key, listed, match_classes, quoted

_SEEN = "already among the training or validation rows"
_KNOWN = "test rows of subjects that are learned from"
_FEWEST_NEW = 10  # test rows of new subjects, for the score to go by those alone


def split_rows(
    sources: Sources, schema: Schema, seed: int = 0, version_1: bool = False
) -> tuple[Split, tuple[Caveat, ...]]:
    """Raises the UserError that would stop training. `version_1` splits as that version did, for its saved runs."""
    _check_apart(sources)
    rows = labelled_rows(sources.table, schema.target)
    check_inputs(sources.table, schema)
    cases = Cases(((sources.table, rows),), class_codes(sources.table, schema, rows), schema.inputs, version_1)
    # Near copies are the slowest to find, and matter only where rows are dealt to parts or left out of a test file.
    units = plain_units(cases, schema) if version_1 else find_units(cases, schema, near=not sources.validation)
    once = version_1 or schema.split.split == "stratified"
    parts = np.full(len(rows), TRAIN) if sources.validation else deal(sources, schema, cases.y, units, seed, once)
    numbers, left_out, caveats = units.numbers, dict[str, int](), tuple[Caveat, ...]()
    if others := [(part, table) for part, table in ((VALIDATION, sources.validation), (TEST, sources.test)) if table]:
        cases = _pooled(cases.without(units.subjects), [table for _, table in others], schema.target, version_1)
        parts = np.concatenate([parts, np.repeat([part for part, _ in others], [len(r) for _, r in cases.files[1:]])])
        overlap = find_overlap(cases, units, near=bool(sources.test))
        numbers = overlap.numbers
        if sources.test and not version_1:
            unfair, caveats = _unfair_test_rows(overlap, parts == TEST, sources.test, schema, units)
            for why, marked in unfair.items():
                left_out[why], parts[marked] = int(marked.sum()), LEFT_OUT
    if units.doubt and not sources.test:
        caveats += (Caveat("series", units.doubt),)
    if units.series:
        order = np.argsort(numbers, kind="stable")
        numbers = blocks(numbers, parts, block_length(cases.y[order][parts[order] <= VALIDATION]))
    every = np.concatenate([rows for _, rows in cases.files])
    train, validation, test = (every[parts == part] for part in range(len(PARTS)))
    first, second, third = (numbers[parts == part].astype(np.int32) for part in range(len(PARTS)))
    read, ragged = sum(table.row_count for table in sources.tables), sum(len(table.ragged) for table in sources.tables)
    left_out = {"no label": read - len(every) - ragged, "wrong number of cells": ragged} | left_out
    together = units.together and not sources.validation
    account = Account(
        read, tuple(item for item in left_out.items() if item[1]), len(train), len(validation), len(test),
        units.copies.count, together, units.copies.near, "" if sources.validation else _reason(schema, units),
        sum(table.hidden for table in sources.tables),
    )  # fmt: skip
    return _described(Split(train, validation, test, (first, second, third), account), units, bool(others)), caveats


def _described(split: Split, units: Units, files: bool) -> Split:
    if units.series:
        blocked = any((np.diff(np.sort(numbers)) == 0).any() for numbers in split.units)
        split = replace(split, method="order", unit="blocks" if blocked else "rows", ordered=True)
        split = replace(split, time_column=units.series.column)
    elif units.subjects:
        split = replace(split, method="group", unit="subjects")
    elif units.together:
        split = replace(split, unit="copies")
    return replace(split, method="files" if files else split.method, column=units.subjects)


def _reason(schema: Schema, units: Units) -> str:
    """Why the rows are not split at random, where that was not the user's choice."""
    if schema.split.split != "auto":
        return ""
    if units.series:
        order = f"the order of {quoted(units.series.column)}" if units.series.column else "file order"
        return f"They are split in {order}, as rows resemble their neighbours, so the test is on the latest."
    if units.subjects:
        count = int(np.count_nonzero(np.bincount(units.numbers)))
        return (
            f"They are split by {quoted(units.subjects)} ({counted(count, 'group')}), as rows that share its value "
            "are alike, so the test is on new ones."
        )
    return ""


def _pooled(cases: Cases, others: list[Table], target: str, version_1: bool) -> Cases:
    files = list(cases.files)
    classes = files[0][0].column(target).labels.values
    for other in others:
        other.require([column.name for column in cases.inputs], "that training uses")
        files.append((other, labelled_rows(other, target, None if version_1 else classes)))
        if not len(files[-1][1]):
            raise UserError(f"{other.name} has no row with a label in {quoted(target)}.")
    known: dict[str, int] = {}
    codes = []
    for table, rows in files:
        labels = table.column(target).labels
        spelt = zip(labels.values, match_classes(labels.values, classes), strict=True)
        places = [known.setdefault(label_key(value if at < 0 else classes[at]), len(known)) for value, at in spelt]
        codes.append(np.array(places, np.int32)[labels.codes[rows]])
    return replace(cases, files=tuple(files), y=np.concatenate(codes))


def _unfair_test_rows(
    overlap: Overlap, tested: np.ndarray, file: Table, schema: Schema, units: Units
) -> tuple[dict[str, np.ndarray], tuple[Caveat, ...]]:
    """The rows to leave out of the score, by reason, and what is to be said where that does not set it right."""
    unfair, texts = {}, []
    seen, known = overlap.seen, overlap.known_subjects & ~overlap.seen
    if overlap.doubtful or (seen.any() and schema.split.split == "stratified"):
        texts.append(f"More rows of {file.name} are in the training data than chance explains, so its score flatters.")
    elif seen.any():
        unfair[_SEEN] = seen
        if seen[tested].all():
            texts.append(f"Every row of {file.name} is also in the training data, so there is no test score.")
    if known.any() and np.count_nonzero(tested & ~seen & ~known) >= _FEWEST_NEW and schema.split.split == "auto":
        unfair[_KNOWN] = known
    elif known.any():
        texts.append(
            f"{known.sum():,} rows of {file.name} have a value of {quoted(units.subjects or '')} that the training "
            "data has too. If they are the same subjects, the score does not tell how new ones will fare."
        )
    return unfair, tuple(Caveat("shared", text) for text in texts)


def _check_apart(sources: Sources) -> None:
    parts: dict[object, str] = {}
    for part, table in (("training", sources.table), ("validation", sources.validation), ("test", sources.test)):
        if table is None or table.path is None:
            continue
        if (first := parts.setdefault((table.path.resolve(), table.options.sheet), part)) != part:
            raise UserError(
                f"{table.name} is given for both {first} and {part} rows, so its score would come from rows that "
                f"the network has learned. Give another {part} file or sheet, or none."
            )


def check_inputs(table: Table, schema: Schema) -> None:
    if len(table.columns) == 1:
        raise UserError(f"{table.name} has only one column. If it should have more, check its separator (--separator).")
    if not schema.inputs:
        aside = [
            f"{quoted(item.name)} {item.reason}"
            for item in schema.columns
            if item.reason and item.name != schema.target
        ]
        why = f": {listed(aside)}" if aside else ""
        raise UserError(f"{table.name} has no column to learn from besides the target{why}.")
