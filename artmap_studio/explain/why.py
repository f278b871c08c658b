"""Why one row got its class: the nearest rival class, what each column did between the two, and how voters split."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.data.table import Table
from artmap_studio.explain.shapes import usual_phrase, value_phrase
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.reasons import Reasons

_LONG = 50_000  # rows


@dataclass(frozen=True)
class Contender:
    label: str
    probability: float
    votes: int  # the voters that would give this class, each on its own


@dataclass(frozen=True)
class Reason:
    column: str
    value: str  # the row's
    usual: str  # the median or commonest value in training
    push: float  # what the column adds to the log odds of the winner against the rival; below 0 it favours the rival


@dataclass(frozen=True)
class Explanation:
    winner: Contender
    rival: Contender
    category: int  # the first voter's best one of the winning class; users see them numbered from 1
    voters: int
    reasons: tuple[Reason, ...]  # the strongest first, whichever side it is on
    others: float  # the push of the columns that are not listed
    far: bool  # the row is unlike anything in training
    referred: bool  # the winner is too uncertain to be given as the answer

    @property
    def deciding(self) -> tuple[Reason, ...]:
        """The few columns that did most for the winner."""
        helping = [reason for reason in self.reasons if reason.push > 0]
        return tuple(reason for reason in helping[:3] if reason.push >= 0.25 * helping[0].push)


def explain(classifier: Classifier, row: np.ndarray, cells: list[str] | None = None, most: int = 12) -> Explanation:
    """Explain one encoded row. `cells` has its text for each of `Encoder.inputs`; without it, the row is read back."""
    encoder, x, finder = classifier.encoder, row[None], Reasons(classifier)
    answers = classifier.answer(x)
    pushes, votes = finder.pushes(x, answers)[0], _votes(classifier, x)
    winner, rival = (
        Contender(classifier.classes[label], float(answers.probabilities[0, label]), votes.count(label))
        for label in (int(answers.predicted[0]), int(finder.rivals(answers)[0]))
    )
    reasons = []
    for column in np.argsort(-np.abs(pushes), kind="stable")[:most].tolist():
        item = encoder.inputs[column]
        value = cells[column] if cells else value_phrase(item, row[encoder.spans[column]])
        reasons.append(Reason(item.column, value, usual_phrase(item), float(pushes[column])))
    others = float(pushes.sum()) - sum(reason.push for reason in reasons)
    far, referred = bool(answers.far[0]), bool(answers.referred[0])
    return Explanation(winner, rival, int(answers.winners[0]), len(votes), tuple(reasons), others, far, referred)


def _votes(classifier: Classifier, x: np.ndarray) -> list[int]:
    """The class that the model would give if every voter agreed with this one, for each in turn."""
    calibration, voters, votes = classifier.calibration, len(classifier.networks), []
    for network, sharpness in zip(classifier.networks, calibration.sharpness, strict=True):
        alone = replace(calibration, sharpness=(voters * sharpness,), saturation=calibration.saturation / voters)
        votes.append(int(replace(classifier, networks=(network,), calibration=alone).predict(x)[0]))
    return votes


def cut_to_row(table: Table, row: int) -> tuple[Table, int]:
    """A long table cut down to one row, and that row's place in it, so that reading it parses no others."""
    if table.row_count < _LONG:
        return table, row
    columns = tuple(replace(column, source=column.source[row : row + 1]) for column in table.columns)
    return Table(table.name, columns), 0


def explain_row(classifier: Classifier, table: Table, row: int) -> Explanation:
    """Explain a row of any table that has the classifier's columns."""
    encoder, cells = classifier.encoder, []
    for item, column in encoder.paired(table):
        text = column.text(row).strip() or "empty"
        if isinstance(item, NumberEncoding) and not item.indicator and np.isnan(item.read(column)[row]):
            text += f", so {item.shown(item.fill)}"  # the number that stands in for it
        cells.append(text)
    return explain(classifier, encoder.encode(table, np.array([row]))[0], cells)
