"""From tables and a plan to the arrays that a network learns from."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import Encoder
from artmap_studio.data.encoding.fitting import fit_encoder, tally
from artmap_studio.data.encoding.scaling import Scaling
from artmap_studio.data.limits import MAX_ENCODED
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.splitting.split import Account, Sources, Split, class_codes, labelled_rows, split_rows
from artmap_studio.data.table import Table
from artmap_studio.data.words import label_key, listed, match, natural_order, quoted

__all__ = [
    "Account",
    "Dataset",
    "Part",
    "Sources",
    "Split",
    "class_indices",
    "labelled_rows",
    "prepare",
    "prepare_all",
    "prepare_rows",
    "split_rows",
]


@dataclass(frozen=True, eq=False)
class Part:
    """Rows whose label no training row has are not in x, y and rows, so that they cannot influence a model.

    They are in `unknown_rows`, and each is an error: accuracy = right / total.
    """

    x: np.ndarray  # float32, C-contiguous, (rows, features), in [0, 1]
    y: np.ndarray  # int32, indices into Dataset.classes
    rows: np.ndarray  # indices into Sources.of(part)
    unknown_rows: np.ndarray

    @property
    def total(self) -> int:
        return len(self.rows) + len(self.unknown_rows)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every class has a training row, and validation is never empty. Test may be."""

    target: str
    classes: tuple[str, ...]
    encoder: Encoder
    train: Part
    validation: Part
    test: Part
    account: Account


def prepare(
    sources: Sources, plan: Plan, seed: int = 0, scaling: Scaling = "minmax", job: Job | None = None
) -> Dataset:
    """Split, fit the encoding on the training rows, and encode. The split does not depend on `scaling`."""
    job = job or Job()
    job.report("Splitting the rows")
    return _encode(sources, plan, split_rows(sources, plan, seed), scaling, job)


def prepare_rows(
    table: Table,
    plan: Plan,
    train: np.ndarray,
    validation: np.ndarray,
    test: np.ndarray | None = None,
    scaling: Scaling = "minmax",
    job: Job | None = None,
) -> Dataset:
    """As `prepare`, with the rows of each part given, as for a fold. Those not in `labelled_rows` are left out."""
    usable = np.zeros(table.row_count, bool)
    usable[labelled_rows(table, plan.target)] = True
    given = [np.asarray([] if rows is None else rows, np.intp) for rows in (train, validation, test)]
    train, validation, test = (rows[usable[rows]] for rows in given)
    class_codes(table, plan, train)
    unused = table.row_count - len(np.unique(np.concatenate([train, validation, test])))
    account = Account(
        table.row_count, (("not chosen", unused),) if unused else (), len(train), len(validation), len(test)
    )
    return _encode(Sources(table), plan, Split(train, validation, test, account), scaling, job or Job())


def prepare_all(table: Table, plan: Plan, scaling: Scaling = "minmax", job: Job | None = None) -> Dataset:
    """Every labelled row is for training. Validation is those same rows, so its accuracy is no estimate."""
    rows = np.arange(table.row_count)
    return prepare_rows(table, plan, rows, rows, None, scaling, job)


def class_indices(table: Table, target: str, classes: tuple[str, ...]) -> np.ndarray:
    """Each row's place in `classes` as int32, or -1. "YES" is "yes" and "1.0" is "1", unless both are classes."""
    labels = table.column(target).labels
    return np.array(match(labels.values, classes, label_key), np.int32)[labels.codes]


def _encode(sources: Sources, plan: Plan, split: Split, scaling: Scaling, job: Job) -> Dataset:
    labels = tally(sources.table.column(plan.target).labels, split.train, plan.column(plan.target).merge_case)
    classes = tuple(sorted(labels, key=natural_order))
    y = class_indices(sources.table, plan.target, classes)
    encoder = fit_encoder(sources.table, plan, split.train, y[split.train], scaling, job)
    if (size := split.account.read * len(encoder.features)) > MAX_ENCODED:
        raise UserError(
            f"{split.account.read:,} rows of {len(encoder.features):,} features make {size:,} numbers; the limit is "
            f"{MAX_ENCODED:,}. Use fewer rows, or set aside columns with many categories."
        )

    def part(name: str, rows: np.ndarray) -> Part:
        job.report("Encoding the rows")
        table = sources.of(name)
        found = (y if table is sources.table else class_indices(table, plan.target, classes))[rows]
        known = found >= 0
        return Part(encoder.encode(table, rows[known], job), found[known], rows[known], rows[~known])

    for other in filter(None, (sources.validation, sources.test)):
        encoder.check_numbers(other)
    train = part("train", split.train)
    validation = train if np.array_equal(split.validation, split.train) and not sources.validation else None
    validation = validation or part("validation", split.validation)
    if not len(validation.rows):
        raise UserError(
            f"No validation row of {sources.of('validation').name} has one of the training rows' classes "
            f"({listed([quoted(label) for label in classes])})."
        )
    return Dataset(plan.target, classes, encoder, train, validation, part("test", split.test), split.account)
