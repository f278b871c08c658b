"""From arranged tables to the arrays that a network learns from."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.arrangement import Arrangement, arrange
from artmap_studio.data.caveats import Caveat
from artmap_studio.data.encoding.encoder import Encoder
from artmap_studio.data.encoding.fitting import fit_encoder, tally
from artmap_studio.data.encoding.scaling import Scaling
from artmap_studio.data.limits import MAX_ENCODED, check_room
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.splitting.split import PARTS, Account, Sources, Split, labelled_rows
from artmap_studio.data.table import Table
from artmap_studio.data.words import listed, match_classes, natural_order, quoted

_FEATURE_BYTES = 12  # a float32, and the copies that training makes of it
__all__ = ["Account", "Dataset", "Part", "Sources", "Split", "class_indices", "encode", "labelled_rows", "prepare"]


@dataclass(frozen=True, eq=False)
class Part:
    """Rows whose label no training row has are not in x, y and rows, so that they cannot influence a model.

    They are in `unknown_rows`, and each is an error: accuracy = right / total.
    """

    x: np.ndarray  # float32, C-contiguous, (rows, features), in [0, 1]
    y: np.ndarray  # int32, indices into Dataset.classes
    rows: np.ndarray  # indices into Sources.of(part)
    unknown_rows: np.ndarray
    units: np.ndarray  # int32, beside `rows`: rows that share a number are not independent of each other
    unknown_units: np.ndarray  # beside `unknown_rows`

    @property
    def total(self) -> int:
        return len(self.rows) + len(self.unknown_rows)

    def take(self, places: np.ndarray, unknown: int = 0) -> "Part":
        """The rows at these places, and the first `unknown` of the unknown rows."""
        known = {name: getattr(self, name)[places] for name in ("x", "y", "rows", "units")}
        return replace(
            self, **known, unknown_rows=self.unknown_rows[:unknown], unknown_units=self.unknown_units[:unknown]
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every class has a training row, and validation is never empty. Test may be."""

    target: str
    classes: tuple[str, ...]
    encoder: Encoder
    train: Part
    validation: Part
    test: Part
    plan: Plan
    schema: Schema
    split: Split
    caveats: tuple[Caveat, ...]

    @property
    def account(self) -> Account:
        return self.split.account


def prepare(
    sources: Sources, plan: Plan, seed: int = 0, scaling: Scaling = "minmax", job: Job | None = None
) -> Dataset:
    """Arrange and encode. The split does not depend on `scaling`."""
    return encode(arrange(sources, plan, seed, job), scaling, job)


def class_indices(table: Table, target: str, classes: tuple[str, ...]) -> np.ndarray:
    """Each row's place in `classes` as int32, or -1. See `words.match_classes`."""
    labels = table.column(target).labels
    return np.array(match_classes(labels.values, classes), np.int32)[labels.codes]


def encode(arranged: Arrangement, scaling: Scaling = "minmax", job: Job | None = None) -> Dataset:
    """Fit the encoding on the training rows, and encode every part."""
    sources, schema, split, job = arranged.sources, arranged.schema, arranged.split, job or Job()
    labels = tally(sources.table.column(schema.target).labels, split.train, schema.column(schema.target).merge_case)
    classes = tuple(sorted(labels, key=natural_order))
    y = class_indices(sources.table, schema.target, classes)
    encoder = fit_encoder(sources.table, schema, split.train, y[split.train], scaling, job)
    if (size := split.account.read * len(encoder.features)) > MAX_ENCODED:
        raise UserError(
            f"{split.account.read:,} rows of {len(encoder.features):,} features make {size:,} numbers; the limit is "
            f"{MAX_ENCODED:,}. Use fewer rows, or set aside text columns with many values."
        )
    check_room(f"Training on {sources.table.name}", size=size * _FEATURE_BYTES)
    for other in filter(None, (sources.validation, sources.test)):
        encoder.check_numbers(other)
    dataset = encode_with(arranged, classes, encoder, job)
    _check_labels(sources.of("validation"), "validation", dataset.validation, dataset)
    if sources.test and len(split.test):  # none are left if the model will have learned them all
        _check_labels(sources.test, "test", dataset.test, dataset)
    return dataset


def _check_labels(table: Table, name: str, part: Part, dataset: Dataset) -> None:
    if not len(part.rows):
        found = tally(table.column(dataset.target).labels, part.unknown_rows, merge_case=False)
        ours, theirs = (listed(list(map(quoted, labels))) for labels in (dataset.classes, found))
        raise UserError(
            f"No {name} row of {table.name} has one of the training rows' classes ({ours}). "
            f"They have {theirs or 'no label'}."
        )


def encode_with(arranged: Arrangement, classes: tuple[str, ...], encoder: Encoder, job: Job | None = None) -> Dataset:
    """Encode every part with an encoding that has been fitted already."""
    sources, schema, split, job = arranged.sources, arranged.schema, arranged.split, job or Job()

    def part(name: str) -> Part:
        job.report("Encoding the rows")
        table, rows, units = sources.of(name), split.rows(name), split.units[PARTS.index(name)]
        y = class_indices(table, schema.target, classes)[rows]
        known = y >= 0
        x = encoder.encode(table, rows[known], job)
        return Part(x, y[known], rows[known], rows[~known], units[known], units[~known])

    train = part("train")
    validation = train if split.validation is split.train else part("validation")
    parts = train, validation, part("test")
    return Dataset(schema.target, classes, encoder, *parts, arranged.plan, schema, split, arranged.caveats)
