"""Finding a column that gives the answer away: it alone tells the class, and the other columns do much worse.

Such a column is often filled in only once the outcome is known. Nothing in the table can tell, so the user is asked.
"""

from dataclasses import replace

import numpy as np

from artmap_studio.data.caveats import Caveat, giveaway
from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.splitting.folds import deal_folds
from artmap_studio.data.splitting.split import Sources, Split, class_codes
from artmap_studio.data.units.cases import Cases
from artmap_studio.data.units.resemblance import Sketch

_ROWS, _COMPARED_ROWS = 4_000, 1_200  # that are looked at, for one column and for all the others
_CELLS = 400_000  # a wide table has fewer rows looked at
_FOLDS, _BINS, _MOST_CLASSES = 5, 200, 100
# Skill is Cohen's kappa on rows that were held out: 0 for guessing, and 1 for no mistake.
_HIGH, _PERFECT = 0.7, 0.96
_WORSE, _LEAST_LOSS = 2, 0.15  # the others make this many times its mistakes, and have this much less skill


def find_giveaways(sources: Sources, schema: Schema, split: Split) -> tuple[Caveat, ...]:
    """Test rows have no say in this."""
    own = 1 if sources.validation else 2
    rows, units = np.concatenate((split.train, split.validation)[:own]), np.concatenate(split.units[:own])
    most = int(np.clip(_CELLS // len(schema.inputs), _COMPARED_ROWS, _ROWS))
    places = np.random.default_rng(0).choice(len(rows), min(len(rows), most), replace=False)
    y = class_codes(sources.table, schema, rows)[places]
    sizes = np.bincount(y)
    if len(schema.inputs) < 2 or len(sizes) > _MOST_CLASSES or len(y) < 40 or len(y) - sizes.max() < 8:
        return ()
    cases, folds = Cases(((sources.table, rows[places]),), y, schema.inputs), deal_folds(y, units[places], _FOLDS, 0)
    skills = {column: _skill(y, _vote(_bins(cases, column, _BINS), y, folds)) for column in schema.inputs}
    best = max(skills, key=skills.__getitem__)
    if skills[best] < _HIGH:
        return ()
    # Two columns that each restate the class would otherwise vouch for each other.
    suspects = [column for column, skill in skills.items() if skill >= _PERFECT] or [best]
    others = sorted((column for column in skills if column not in suspects), key=skills.__getitem__, reverse=True)
    if not others or len(suspects) > 3:
        return ()
    without = max(skills[others[0]], _skill_together(replace(cases, inputs=tuple(others[:40])), folds))
    if 1 - without < _WORSE * (1 - skills[best]) or skills[best] - without < _LEAST_LOSS:
        return ()
    return tuple(giveaway(column.name) for column in suspects)


def _skill(y: np.ndarray, predicted: np.ndarray) -> float:
    classes = y.max() + 1
    by_chance = np.bincount(y, minlength=classes) @ np.bincount(predicted, minlength=classes)[:classes] / len(y) ** 2
    return float((np.mean(y == predicted) - by_chance) / (1 - by_chance)) if by_chance < 1 else 0.0


def _bins(cases: Cases, column: ColumnSchema, most: int) -> np.ndarray:
    """Each value of a text column has a bin, and so has a missing number, and any number that is common."""
    everything = np.arange(len(cases))
    if column.kind == "category":
        return np.unique(cases.keys(column, everything), return_inverse=True)[1]
    numbers = cases.numbers(column.name, everything)
    edges = np.sort(numbers)[:: max(5, len(cases) // most)]
    starts = np.flatnonzero(edges[1:] == edges[:-1])
    edges = np.unique(np.concatenate([edges, np.nextafter(edges[starts], np.inf), [np.inf]]))
    return np.searchsorted(edges[~np.isnan(edges)], numbers, "right")


def _vote(bins: np.ndarray, y: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """For each row, the commonest class in its bin among the other folds."""
    shape = (_FOLDS, bins.max() + 1, y.max() + 1)
    counts = np.bincount(np.ravel_multi_index((folds, bins, y), shape), minlength=np.prod(shape)).reshape(shape)
    return (counts.sum(axis=0) - counts + np.bincount(y) / (2 * len(y))).argmax(axis=2)[folds, bins]


def _skill_together(cases: Cases, folds: np.ndarray) -> float:
    """The best of a few quick learners: near neighbours by the best 2, 4, 8... columns, and least squares."""
    places = np.arange(min(len(cases), _COMPARED_ROWS))
    sketch, y, folds = Sketch(cases, places, cases.inputs), cases.y[places], folds[places]
    wanted = np.eye(y.max() + 1, dtype=np.float32)[y]
    distances = np.where(folds[:, None] == folds, np.float32(1e9), np.float32(0))
    guesses, axes = [], [np.ones((len(y), 1), np.float32)]
    for count, (values, is_text) in enumerate(zip(sketch.values.T, sketch.is_text, strict=True), 1):
        distances += np.float32(0.3) * (values[:, None] != values) if is_text else np.square(values[:, None] - values)
        if count in (2, 4, 8, 16, len(cases.inputs)):
            guesses.append(wanted[np.argpartition(distances, 3, axis=1)[:, :3]].sum(axis=1).argmax(axis=1))
        common = np.argsort(-np.bincount(values.astype(int)))[:12]
        axes.append(values[:, None] == common if is_text else np.stack([values, (2 * values - 1) ** 3], axis=1))
    x, fitted = np.concatenate(axes, axis=1, dtype=np.float64), np.empty(len(y), int)
    for fold in range(_FOLDS):
        learned = x[folds != fold]
        weights = np.linalg.solve(learned.T @ learned + 0.3 * np.eye(x.shape[1]), learned.T @ wanted[folds != fold])
        fitted[folds == fold] = (x[folds == fold] @ weights).argmax(axis=1)
    return max(_skill(y, guess) for guess in (*guesses, fitted))
