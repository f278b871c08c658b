"""From a run's settings to the rows, limits and directions that a checklist is fitted with."""

from collections.abc import Sequence

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import Encoder, NumberEncoding
from artmap_studio.data.words import match, name_key, quoted
from artmap_studio.evolution.checklist.bins import Layout, Rows
from artmap_studio.evolution.checklist.fitting import Fitter
from artmap_studio.evolution.settings import Settings, column_names

Parts = Sequence[tuple[np.ndarray, np.ndarray]]  # encoded rows, each with their labels

MOST_CLASSES = 40
USUAL_LIMIT = 40  # conditions, which still fit on one page
_MOST_CELLS = 3_000_000  # rows times columns times classes, or a step would take too long
_FEWEST_ROWS = 2000
_FEW_BINS, _MOST_COMPARED = 8, 200


def check_classes(classes: int) -> None:
    if classes > MOST_CLASSES:
        raise UserError(
            f"A checklist can tell at most {MOST_CLASSES} classes apart, and the target has {classes:,}. "
            "Choose another shape."
        )


def condition_limit(settings: Settings, classes: int) -> int:
    return settings.max_conditions or min(max(USUAL_LIMIT, 4 * classes), 60)


def fitter_for(
    parts: Parts, encoder: Encoder, classes: int, positive: int, most_rows: int, settings: Settings, job: Job
) -> Fitter:
    layout = Layout.of(encoder, directions_of(encoder, settings))
    affordable = max(_MOST_CELLS * most_rows // 40_000 // (len(encoder.inputs) * classes), _FEWEST_ROWS)
    rows = Rows.sampled(parts, layout, classes, min(most_rows, affordable), np.random.default_rng(settings.seed))
    return Fitter(rows, layout, positive, _twins(parts[0][0], layout), job)


def _twins(x: np.ndarray, layout: Layout) -> np.ndarray:
    """Columns of numbers that are an earlier one in other units, such as a charge beside its minutes."""
    numbers = np.flatnonzero(layout.is_number & (layout.counts > _FEW_BINS))[:_MOST_COMPARED]
    numbers = numbers[np.argsort(layout.directions[numbers] == 0, kind="stable")]
    sample = x[:: len(x) // 1000 + 1, [layout.encoder.spans[column].start for column in numbers]].astype(float)
    sample -= sample.mean(axis=0)
    sample /= np.linalg.norm(sample, axis=0) + 1e-12
    alike = np.abs(np.einsum("ri,rj->ij", sample, sample)) > 0.9999
    return numbers[np.tril(alike, -1).any(axis=1)]


def directions_of(encoder: Encoder, settings: Settings) -> list[int]:
    """For each column: 1 if the risk may only rise with it, -1 if it may only fall, and otherwise 0."""
    directions = [0] * len(encoder.inputs)
    for flag, names, direction in (("--rising", settings.rising, 1), ("--falling", settings.falling, -1)):
        columns = column_names(names)
        for name, place in zip(columns, match(columns, encoder.columns, name_key), strict=True):
            if place < 0 or not isinstance(encoder.inputs[place], NumberEncoding):
                raise UserError(f"{quoted(name)} ({flag}) is not one of the input columns that hold numbers.")
            if directions[place] == -direction:
                raise UserError(
                    f"The risk cannot both only rise (--rising) and only fall (--falling) with {quoted(name)}."
                )
            directions[place] = direction
    return directions
