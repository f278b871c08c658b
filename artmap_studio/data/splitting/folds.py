"""Dealing rows to folds. Rows with the same number in `units` stay together."""

import numpy as np

from artmap_studio.data.splitting.split import LEFT_OUT, TEST, TRAIN, VALIDATION


def deal_folds(y: np.ndarray, units: np.ndarray, count: int, seed: int, ordered: bool = False) -> np.ndarray:
    """Each row's fold, from 0. Folds are stratified by class or, if `ordered`, are stretches in the units' order."""
    places = _places(y, units, seed, ordered)
    return places * count // (places.max() + 1) if ordered else places % count


def deal_parts(
    y: np.ndarray, units: np.ndarray, count: int, share: float, seed: int, ordered: bool = False
) -> list[np.ndarray]:
    """For each fold, each row's part. Of the units that it does not test, `share` is for validation.

    If `ordered`, the folds test the later part of the series, each after learning only from the rows before its own.
    """
    places = _places(y, units, seed, ordered)
    deal = _forward if ordered else _interleaved
    dealt = [deal(int(places.max()) + 1, fold, count, share)[places] for fold in range(count)]
    return dealt if ordered else [_with_classes_learned(parts, y, places) for parts in dealt]


def _with_classes_learned(parts: np.ndarray, y: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A rare class that only the validation rows have changes places with a training unit of the commonest class."""
    for label in np.flatnonzero(np.bincount(y[parts == TRAIN], minlength=y.max() + 1) == 0):
        if len(own := places[(y == label) & (parts == VALIDATION)]) and not (y[parts == TRAIN] == label).any():
            common = np.unique(places[(parts == TRAIN) & (y == np.bincount(y).argmax())])
            if len(common) > 1:
                parts[places == own[0]], parts[places == common[0]] = TRAIN, VALIDATION
    return parts


def _places(y: np.ndarray, units: np.ndarray, seed: int, ordered: bool) -> np.ndarray:
    """Where each row's unit stands in a line. By class, and at random within each, every k-th makes a fold."""
    _, starts, units = np.unique(units, return_index=True, return_inverse=True)
    if ordered:
        return units
    line = np.random.default_rng(seed).permutation(len(starts))
    return np.argsort(line[np.argsort(y[starts][line], kind="stable")])[units]


def _interleaved(units: int, fold: int, count: int, share: float) -> np.ndarray:
    tested = np.arange(units) % count == fold
    due = (np.cumsum(~tested) * max(share, 1.001 / np.count_nonzero(~tested))).astype(int)
    return np.select([tested, np.diff(due, prepend=0) > 0], [TEST, VALIDATION], TRAIN).astype(np.int8)


def _forward(units: int, fold: int, count: int, share: float) -> np.ndarray:
    """The first two fifths are never tested, so that even the first fold has something to learn from."""
    untested = max(2, min(2 * units // 5, units - count))
    start, end = (untested + (units - untested) * edge // count for edge in (fold, fold + 1))
    validated = max(1, round(share * start))
    sizes = [start - validated, validated, end - start, units - end]
    return np.repeat(np.array([TRAIN, VALIDATION, TEST, LEFT_OUT], np.int8), sizes)
