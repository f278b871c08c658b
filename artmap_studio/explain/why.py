"""Why one row got its class: the winner, the best rival of another class, and what each column did between them."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.data.table import Table
from artmap_studio.data.words import as_in_column
from artmap_studio.explain.conditions import Wording, by_column, value_phrase
from artmap_studio.model.classifier import Classifier


@dataclass(frozen=True)
class Contender:
    category: int  # an index into the network; users see it numbered from 1
    label: str
    probability: float  # of its class


@dataclass(frozen=True)
class Reason:
    column: str
    value: str  # the row's
    winner: str  # where the winner lies along this column, as a Condition's phrase
    rival: str
    push: float  # what the column adds to the log odds of the winner against the rival; below 0 it favours the rival


@dataclass(frozen=True)
class Explanation:
    """The reasons' pushes, `others` and `head_start` add up to the log odds of the winner against the rival."""

    winner: Contender
    rival: Contender | None  # None only if every category is of one class
    reasons: tuple[Reason, ...]  # the strongest first, whichever side it is on
    others: float  # the push of the columns that are not listed
    head_start: float  # from the two categories' own sizes and weights, whatever the row
    far: bool  # the row is unlike anything in training

    @property
    def deciding(self) -> tuple[Reason, ...]:
        """The few columns that did most for the winner."""
        helping = [reason for reason in self.reasons if reason.push > 0]
        return tuple(reason for reason in helping[:3] if reason.push >= 0.25 * helping[0].push)


def explain(classifier: Classifier, row: np.ndarray, cells: list[str] | None = None, most: int = 12) -> Explanation:
    """Explain one encoded row. `cells` has its text for each of `Encoder.inputs`; without it, the row is read back."""
    network, encoder = classifier.network, classifier.encoder
    answers = classifier.answer(row[None])  # the winner is the one that prediction gives, even in a near tie

    def contender(category: int) -> Contender:
        label = network.labels[category]
        return Contender(category, classifier.classes[label], float(answers.probabilities[0, label]))

    winner, far = contender(int(answers.winners[0])), bool(answers.far[0])
    scores = network.scores(row[None])[0]
    rivals = np.flatnonzero(network.labels != answers.predicted[0])
    if not len(rivals):
        return Explanation(winner, None, (), 0.0, 0.0, far)
    rival = contender(int(rivals[scores[rivals].argmax()]))
    pair = np.array([winner.category, rival.category])
    pushes = classifier.calibration.sharpness[0] * by_column(classifier, _gains(network.subset(pair), row))
    wording, reasons = Wording(classifier), []
    for column in np.argsort(-np.abs(pushes), kind="stable")[:most].tolist():
        item = encoder.inputs[column]
        value = cells[column] if cells else value_phrase(item, row[encoder.spans[column]])
        phrases = [wording.condition(category, column).phrase for category in pair]
        if phrases[0] == phrases[1] and abs(pushes[column]) > 0.1 * np.abs(pushes).max():  # these words hide the gap
            if isinstance(item, NumberEncoding) and item.whole:
                phrases = [wording.exactly(category, column) for category in pair]
            phrases[int(pushes[column] < 0)] += ", but nearer" * (phrases[0] == phrases[1])
        reasons.append(Reason(item.column, value, phrases[0], phrases[1], float(pushes[column])))
    odds = classifier.calibration.sharpness[0] * float(scores[pair[0]] - scores[pair[1]])
    others = float(pushes.sum()) - sum(reason.push for reason in reasons)
    return Explanation(winner, rival, tuple(reasons), others, odds - float(pushes.sum()), far)


def _gains(pair: Network, row: np.ndarray) -> np.ndarray:
    """What each feature gives the first category over the second.

    What it gives one side whatever its value belongs to the head start. Otherwise a column that the network ignores
    would seem to decide, merely because one Gaussian is narrower along it.
    """
    tried = [row.astype(float), *(np.full(len(row), value) for value in np.linspace(0, 1, 9))]
    gains = np.array([second - first for first, second in map(pair.costs, tried)])
    return gains[0] - np.clip(0, gains.min(axis=0), gains.max(axis=0))


def explain_row(classifier: Classifier, table: Table, row: int) -> Explanation:
    """Explain a row of any table that has the classifier's columns."""
    encoder, cells = classifier.encoder, []
    for item, column in encoder.paired(table):
        text = column.text(row).strip() or "empty"
        if isinstance(item, NumberEncoding) and not item.indicator and np.isnan(column.numbers[row]):
            text += f", so {as_in_column(item.fill, item.percent)}"  # the number that stands in for it
        cells.append(text)
    return explain(classifier, encoder.encode(table, np.array([row]))[0], cells)
