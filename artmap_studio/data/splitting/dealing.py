"""Dealing rows to training, validation and test."""

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.data.limits import MIN_ROWS
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.splitting.split import (
    TEST,
    TRAIN,
    VALIDATION,
    Sources,
)
from artmap_studio.data.units.finding import Units
from artmap_studio.data.words import quoted

_MOST_DEALS, _FAIR = 12, 0.08  # a deal is fair if no part has more than this share of its rows in the wrong classes


def deal(sources: Sources, schema: Schema, y: np.ndarray, found: Units, seed: int, once: bool = False) -> np.ndarray:
    """Each row's part. Runs saved by version 1 are dealt by this again, `once`, which must give the same parts."""
    name, settings = sources.table.name, schema.split
    validation, test = settings.validation_share, settings.test_share if sources.test is None else 0.0
    if validation + test > 0.99 + 1e-9:
        raise UserError("The validation and test shares leave no rows for training. Make them smaller.")
    if len(y) < MIN_ROWS:
        raise UserError(f"{name} has too few rows: {len(y)} with a label, where at least {MIN_ROWS} are needed.")
    units = (np.cumsum(np.bincount(found.numbers) > 0) - 1)[found.numbers]
    sizes, shares = np.bincount(units), np.array([1 - validation - test, validation, test])
    if found.subjects and len(sizes) < (needed := np.count_nonzero(shares)):
        raise UserError(f"A split by {quoted(found.subjects)} needs {needed} groups or more; it has {len(sizes)}.")
    if found.series:
        parts = _cut(sizes, shares * len(y))[units]
        if len(np.unique(y[parts == TRAIN])) < 2:
            raise UserError(
                f"Taken in order, the training rows of {name} have only one class. Split at random instead."
            )
    else:
        deals = 1 if once or sizes.max() <= 2 else _MOST_DEALS
        parts = _fairest(y, units, sizes, shares, np.random.default_rng(seed), deals)
    if not (parts == VALIDATION).any():
        raise UserError(
            f"{name} has too few different rows in each class of {quoted(schema.target)} to keep any for validation. "
            "Is it the right target?"
        )
    return parts


def _fairest(
    y: np.ndarray, units: np.ndarray, sizes: np.ndarray, shares: np.ndarray, random: np.random.Generator, deals: int
) -> np.ndarray:
    """Each row's part. A large unit, or one of mixed classes, can tilt a part's classes, so they are dealt again."""
    best, least, overall = units, np.inf, np.bincount(y) / len(y)
    for _ in range(deals):
        parts = _stratify(y, units, sizes, shares, random)[units]
        counts = np.bincount(parts * np.intp(len(overall)) + y, minlength=3 * len(overall)).reshape(3, -1)
        tilt = max(np.abs(own / own.sum() - overall).sum() / 2 for own in counts if own.any())
        if tilt < least:
            best, least = parts, tilt
        if least <= _FAIR:
            break
    return best


def _stratify(
    y: np.ndarray, units: np.ndarray, sizes: np.ndarray, shares: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Each unit's part. A unit counts towards its rarest class, so every class gets a training row where it can."""
    by_rarity = np.argsort(np.argsort(np.bincount(y), kind="stable")).astype(np.int16)[y]
    strata = np.full(len(sizes), by_rarity.max())
    np.minimum.at(strata, units, by_rarity)
    order = random.permutation(len(sizes))
    order = order[np.argsort(strata[order], kind="stable")]
    parts, owed = np.empty(len(sizes), np.int8), np.zeros(3)
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        due = shares * sizes[members].sum()
        # What rounding took from one class's part is made up in the next, by a row at most.
        parts[members] = _cut(sizes[members], np.where(shares > 0, due + owed.clip(-1, 1), 0))
        owed += due - np.bincount(parts[members], sizes[members], minlength=3)
    for part in np.flatnonzero(shares):  # a few large groups can leave a part empty
        spare = order[parts[order] == np.bincount(parts).argmax()]
        if not (parts == part).any() and len(spare) > 1 and len(sizes) < len(y):
            parts[spare[-1]] = part
    for label in np.setdiff1d(y, y[parts[units] == TRAIN]):
        parts[units[np.argmax(y == label)]] = TRAIN
    return parts


def _cut(sizes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Cut a run of units into parts of about the wanted sizes. While units last, each part gets one, training first."""
    middles, count = np.cumsum(sizes) - sizes / 2, len(sizes)
    has_test = wanted[TEST] != 0 and count >= 3
    tests = int(np.clip(count - np.searchsorted(middles, sizes.sum() - wanted[TEST]), 1, count - 2)) if has_test else 0
    rest = count - tests
    trains = int(np.clip(np.searchsorted(middles, wanted[TRAIN], "right"), 1, max(1, rest - 1)))
    return np.repeat(np.arange(3, dtype=np.int8), [trains, rest - trains, tests])
