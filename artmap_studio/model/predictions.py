"""Applying a classifier to a table: each row's class, how sure it is, and what was odd about the row."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.data.column import Column
from artmap_studio.data.dataset import class_indices, labelled_rows
from artmap_studio.data.encoding.encoder import NumberEncoding, Oddity
from artmap_studio.data.notices import reading_notices, strays
from artmap_studio.data.schema.classes import relabelled
from artmap_studio.data.table import Table
from artmap_studio.data.words import counted, listed, name_key, quoted
from artmap_studio.data.writing import restored, write_table
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.reasons import Reasons
from artmap_studio.model.scoring.scores import Scores

if TYPE_CHECKING:
    import polars as pl

ADDED = ("predicted", "probability", "winning category", "unlike training", "note")
MAIN_REASON = "main reason"
MOST_CLASSES = 20  # that each get a column with their probability
FAR_OUTSIDE = 0.25  # of a column's training range; new rows often go a little beyond it
_BLOCK_CELLS = 2_000_000
_MOST_NOTES = 3  # for one row
_FAR = "far from every category"
_INPUT = " (input)"  # after the name of an input column that is called like an added one
_WORDS = {  # the weightiest first
    "unseen": "was not seen in training",
    "stray": "is not a number",
    "outside": "is outside the training range",
    "missing": "is missing",
}


@dataclass(frozen=True, eq=False)
class Predictions:
    """Arrays have an entry for each row of the table. A ragged row's cells may be shifted, so it gets no class."""

    classifier: Classifier
    table: Table
    predicted: np.ndarray  # indices into the classes, or -1 for no answer: a ragged or a referred row
    guesses: np.ndarray  # the same, but a referred row has the class that it would have got
    reasons: np.ndarray | None  # the input that does most for that class, as a place in `Encoder.inputs`, or -1
    winners: np.ndarray  # indices into the categories; users see them numbered from 1
    probabilities: np.ndarray  # (rows, classes)
    far: np.ndarray  # from every category
    unusual: np.ndarray  # unlike anything in training: far, or with a new category, a wild number or mostly empty
    oddities: tuple[Oddity, ...]  # the weightiest first
    actual: np.ndarray | None  # if the table has the target: indices into the classes, or -1
    wrong: np.ndarray  # has a label, which is not the predicted one
    scores: Scores | None  # of the rows that have a label and were not referred

    def label(self, row: int) -> str:
        return self.classifier.classes[self.predicted[row]] if self.predicted[row] >= 0 else ""

    @property
    def probability(self) -> np.ndarray:
        """Of each row's predicted class, or of a referred row's best guess."""
        return np.where(self.guesses >= 0, self.probabilities[np.arange(len(self.guesses)), self.guesses], np.nan)

    @property
    def referred(self) -> np.ndarray:
        """True where the model is too unsure to answer, so that a person decides."""
        return self.predicted != self.guesses

    def reason(self, row: int) -> str:
        """Such as "Age = 71"."""
        if self.reasons is None or self.reasons[row] < 0:
            return ""
        column = self._input_columns[self.reasons[row]]
        return f"{column.name} = {cell}" if (cell := column.text(row).strip()) else f"{column.name} is empty"

    @cached_property
    def _input_columns(self) -> list[Column]:
        return self.classifier.encoder.find_columns(self.table)

    def notes(self, row: int) -> list[str]:
        """What is odd about one row, as phrases such as "Age is missing"."""
        if self.guesses[row] < 0:
            return [_not_predicted(self.table.ragged[row])]
        found = [item for item in self.oddities if row in item.rows[np.searchsorted(item.rows, row) :][:1]]
        return [_FAR] * bool(self.far[row]) + [_phrase(item) for item in found]

    def remarks(self) -> list[str]:
        """Sentences about the whole table that the user should see beside the result."""
        table, encoder = self.table, self.classifier.encoder
        notices = [*reading_notices(table)]
        pairs = encoder.paired(table)
        notices += filter(
            None, (strays(table, column, item.notation) for item, column in pairs if isinstance(item, NumberEncoding))
        )
        texts = [notice.text for notice in notices]
        for oddity in self.oddities:
            if oddity.kind == "unseen":
                column = table.column(oddity.column)
                values = [quoted(column.labels.values[code]) for code in np.unique(column.labels.codes[oddity.rows])]
                texts.append(f"In {quoted(oddity.column)}, training had no {listed(values, 3)}.")
            elif oddity.kind == "missing" and len(oddity.rows) == table.row_count > 1:
                texts.append(f"{quoted(oddity.column)} is empty in every row.")
        if self.scores and self.scores.unknown:
            texts.append(f"Counted as errors: {counted(self.scores.unknown, 'row')} of a class that the model lacks.")
        if count := int(self.referred.sum()):
            share, scored = count / table.row_count, " The scores are of the other rows." * bool(self.scores)
            texts.append(f"No answer for {counted(count, 'row')} ({share:.1%}): {self._unsure}.{scored}")
        if count := int(self.unusual.sum()):
            texts.append(f"Unlike anything in training, so less to be trusted: {counted(count, 'row')}.")
        return texts

    @property
    def _unsure(self) -> str:
        return f"less than {100 * self.classifier.decision.certainty:g}% sure"

    def as_table(self) -> Table:
        """Every input row and column, then `added_names`. An input column with one of their names is renamed."""
        import polars as pl

        def texts(values: list[str | None], places: np.ndarray) -> pl.Series:
            return pl.Series([*values, None], dtype=pl.String).gather(places.astype(np.int64))  # -1 is the null

        known = self.guesses >= 0
        refused: dict[str, list[int]] = {}
        for row, why in self.table.ragged.items():
            refused.setdefault(_not_predicted(why), []).append(row)
        phrases = [*refused, f"no answer: {self._unsure}", _FAR, *map(_phrase, self.oddities)]
        slots, used = np.full((_MOST_NOTES, len(known)), -1), np.zeros(len(known), int)
        groups = [*map(np.array, refused.values()), np.flatnonzero(self.referred), np.flatnonzero(self.far)]
        groups += [item.rows for item in self.oddities]
        for place, rows in enumerate(groups):
            rows = rows[used[rows] < _MOST_NOTES]
            slots[used[rows], rows] = place
            used[rows] += 1
        parts = pl.DataFrame({str(place): texts([*phrases], slot) for place, slot in enumerate(slots)})
        notes = parts.select(pl.concat_str(pl.all(), separator="; ", ignore_nulls=True).replace("", None)).to_series()
        names = added_names(self.classifier)
        shares = self.probabilities.T[: len(names) - len(ADDED) - 1]
        added: tuple[pl.Series | np.ndarray, ...] = (
            texts([*self.classifier.classes], self.predicted),
            self.probability.astype(np.float64).round(4),
            np.where(known, self.winners + self.classifier.first_number, np.nan),
            texts(["no", "yes"], np.where(known, self.unusual, -1)),
            notes,
            self._reason_cells(),
            *(np.where(known, each.astype(np.float64).round(4), np.nan) for each in shares),
        )
        ours, columns = set(map(name_key, names)), []
        for column in self.table.columns:
            name = column.name
            while name_key(name) in ours or (name != column.name and name in self.table.names):
                name += _INPUT
            columns.append(column if name == column.name else replace(column, name=name))
        return replace(self.table, columns=(*columns, *map(Column, names, added)), path=None)

    def _reason_cells(self) -> pl.Series:
        """`reason` for every row, a column at a time."""
        import polars as pl

        reasons = np.full(len(self.guesses), -1) if self.reasons is None else self.reasons
        order = np.argsort(reasons, kind="stable")
        places, starts = np.unique(reasons[order], return_index=True)
        pieces = [pl.Series([], dtype=pl.String)]
        for place, rows in zip(places.tolist(), np.split(order, starts[1:]), strict=False):
            if place < 0:
                pieces.append(pieces[0].clear(len(rows)))
                continue
            column = self._input_columns[place]
            cells = column.take(rows).cells.str.strip_chars().replace("", None)
            pieces.append((f"{column.name} = " + cells).fill_null(f"{column.name} is empty").alias(""))
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        return pl.concat(pieces, rechunk=True).gather(back)

    def save(self, path: Path, job: Job | None = None) -> None:
        """As .xlsx, .tsv or CSV, by the name's ending."""
        labels, target = [ADDED[0]], self.table.find(self.classifier.target)
        if target is not None and {"", *self.classifier.classes}.issuperset(target.labels.values):
            labels.append(target.name)  # so that it can be compared with the predictions
        write_table(self.as_table(), path, job, labels=labels)


def added_names(classifier: Classifier) -> tuple[str, ...]:
    """The columns that saved predictions add."""
    labels = classifier.classes if len(classifier.classes) <= MOST_CLASSES else ()
    return (*ADDED, MAIN_REASON, *(f"P({classifier.target} = {label})" for label in labels))


def predict_table(
    classifier: Classifier, table: Table, job: Job | None = None, threads: int | None = None, *, reasons: bool = False
) -> Predictions:
    """Read a file for it with `read_table(path, expected=classifier.encoder.columns, every_row=True)`.

    For one typed row, use `table_from_columns(name, {column: [text]}, decimal=classifier.encoder.decimal)`.
    """
    job, encoder, count = job or Job(), classifier.encoder, table.row_count
    table = _as_before_saving(table, [classifier.target, *encoder.columns], added_names(classifier))
    finder, referred = Reasons(classifier) if reasons else None, np.empty(count, bool)
    main = np.full(count, -1, np.int16 if len(encoder.inputs) < 2**15 else np.int32)
    predicted, winners, far = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, bool)
    probabilities = np.empty((count, len(classifier.classes)), np.float32)
    for place, column in enumerate(columns := encoder.find_columns(table)):
        job.report("Reading the columns", place / len(columns))
        encoder.inputs[place].read(column)
    encoder.check_numbers(table)
    step = max(2_000, _BLOCK_CELLS // max(len(encoder.features), len(classifier.classes)))
    with WorkerPool(threads, job) as workers:
        for start in range(0, count, step):
            job.report("Predicting", start / count)
            rows = np.arange(start, min(start + step, count))
            answers = classifier.answer(x := encoder.encode(table, rows), workers)
            predicted[rows], winners[rows], far[rows] = answers.predicted, answers.winners, answers.far
            probabilities[rows], referred[rows] = answers.probabilities, answers.referred
            if finder:
                main[rows] = finder.main(x, answers, workers)
    oddities = tuple(sorted(encoder.oddities(table), key=lambda item: list(_WORDS).index(item.kind)))
    unusual = far | _is_unusual(oddities, count, len(encoder.inputs))
    ragged = list(table.ragged)
    predicted[ragged], main[ragged], far[ragged], unusual[ragged], referred[ragged] = -1, -1, False, False, False
    compared = _compare(classifier, table, predicted, probabilities, referred)
    answered = np.where(referred, np.int32(-1), predicted) if referred.any() else predicted
    found = (answered, predicted, main if reasons else None, winners, probabilities, far, unusual, oddities)
    return Predictions(classifier, table, *found, *compared)


def _as_before_saving(table: Table, needed: list[str], titles: tuple[str, ...]) -> Table:
    """If the table is a saved prediction, the needed columns get back the names and cells that they had."""
    if not set(ADDED) <= set(table.names):
        return table
    keys, ours = set(map(name_key, needed)), set(map(name_key, titles))
    renamed = {name: name[1:] for name in table.names if name.startswith("'") and name_key(name) not in keys}
    renamed = {name: own for name, own in renamed.items() if name_key(own) in keys and own not in table.names}
    for name in table.names:
        own = name.removesuffix(_INPUT)
        if own != name and name_key(own) in keys & ours and name_key(name) not in keys:
            added = earlier = next(title for title in titles if name_key(title) == name_key(own))
            while earlier in table.names:
                earlier += " (earlier)"
            renamed |= {name: own, added: earlier}
    columns = []
    for column in table.columns:
        name = renamed.get(column.name, column.name)
        is_text = name_key(name) in keys and not isinstance(column.source, np.ndarray)
        columns.append(replace(column, name=name, source=restored(column.cells) if is_text else column.source))
    return replace(table, columns=tuple(columns))


def _not_predicted(why: str) -> str:
    return f"not predicted: the row {why}"


def _phrase(oddity: Oddity) -> str:
    return f"{oddity.column} {_WORDS[oddity.kind]}{oddity.unit and f' in {oddity.unit}'}"


def _is_unusual(oddities: tuple[Oddity, ...], count: int, columns: int) -> np.ndarray:
    """What the network cannot see for itself, because encoding clips it or fills it in."""
    unusual, gaps = np.zeros(count, bool), np.zeros(count, np.int32)
    for oddity in oddities:
        if oddity.kind == "unseen":
            unusual[oddity.rows] = True
        elif oddity.excess is not None:
            unusual[oddity.rows[oddity.excess > FAR_OUTSIDE]] = True
        else:
            gaps[oddity.rows] += 1
    return unusual | (gaps > columns / 2)


def _compare(
    classifier: Classifier, table: Table, predicted: np.ndarray, probabilities: np.ndarray, referred: np.ndarray
) -> tuple[np.ndarray | None, np.ndarray, Scores | None]:
    wrong = np.zeros(table.row_count, bool)
    if table.find_all([classifier.target, *classifier.encoder.columns])[0] is None:
        return None, wrong, None
    if renamed := classifier.provenance.renamed:  # a label that is a class already stays one
        table = relabelled(table, classifier.target, {label: label for label in classifier.classes} | dict(renamed))
    actual = class_indices(table, classifier.target, classifier.classes)
    rows = labelled_rows(table, classifier.target, classifier.classes)
    rows = rows[~referred[rows]]
    if not len(rows):
        return None, wrong, None
    wrong[rows] = actual[rows] != predicted[rows]
    known = rows[actual[rows] >= 0]
    kept = probabilities if len(known) == len(actual) else probabilities[known]  # a copy may be hundreds of megabytes
    return actual, wrong, Scores.of(actual[known], predicted[known], kept, len(rows) - len(known))
