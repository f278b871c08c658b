"""What each of the user's columns does for a row's class against its nearest rival, for any number of rows."""

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.art.workers import WorkerPool
from artmap_studio.checklist.lists import Checklist
from artmap_studio.data.encoding.encoder import Encoder, NumberEncoding
from artmap_studio.model.classifier import Answers, Classifier, assign, best_of_class
from artmap_studio.model.profiles.records import OCTILES

_BLOCK = 1 << 16  # numbers of x at a time, so that they stay in the cache


class Reasons:
    """A column's *push* is what it adds to the log odds of the row's class against the rival class.

    In a network it is counted from what the column does in an average training row, so a column that the network
    ignores pushes nothing. In a checklist it is the column's points in the two lists, as anyone can read off the card.
    """

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._starts = [span.start for span in classifier.encoder.spans]
        usual = classifier.profiles.octiles if classifier.profiles else _even_octiles(classifier.encoder)
        features = np.arange(usual.shape[1])
        rows = [usual[(turn + 3 * features) % OCTILES, features] for turn in range(OCTILES)]  # none is high all over
        self._usual_costs = [
            sum(map(network.costs, rows[1:]), network.costs(rows[0])) / OCTILES
            if isinstance(network, Network)
            else None
            for network in classifier.networks
        ]

    def rivals(self, answers: Answers) -> np.ndarray:
        """For each row, the most probable of the other classes."""
        others = answers.probabilities.copy()
        others[np.arange(len(others)), answers.predicted] = -1
        return others.argmax(axis=1)

    def pushes(self, x: np.ndarray, answers: Answers, workers: WorkerPool | None = None) -> np.ndarray:
        """(rows, columns). A voter that has no category of one of the two classes adds nothing."""
        classifier, rivals = self._classifier, self.rivals(answers)
        found = np.zeros(x.shape, np.float32)
        voters = zip(classifier.networks, classifier.calibration.sharpness, self._usual_costs, strict=True)
        for network, sharpness, usual in voters:
            first = network is classifier.network
            winners = answers.winners if first else best_of_class(network, x, answers.predicted, workers)
            losers = best_of_class(network, x, rivals, workers)
            weights = np.float32(sharpness) * ((winners >= 0) & (losers >= 0))
            if saturation := classifier.calibration.saturation:
                # A voter's evidence levels off, and its columns share in that: this is the slope between two classes.
                peaks, rows = assign(network, x, len(classifier.classes), workers)[1], np.arange(len(x))
                for labels in (answers.predicted, rivals):
                    weights /= 1 + np.float32(saturation * sharpness) * (peaks.max(axis=1) - peaks[rows, labels])
            if isinstance(network, Checklist):
                _add_points(found, network, x, winners, losers, weights)
            else:
                assert usual is not None
                _add_costs(found, network, usual, x, winners, losers, weights, workers)
        return found if len(self._starts) == x.shape[1] else np.add.reduceat(found, self._starts, axis=1)

    def main(self, x: np.ndarray, answers: Answers, workers: WorkerPool | None = None) -> np.ndarray:
        """For each row, the place of the column that pushes hardest for its class, or -1 if none does."""
        pushes = self.pushes(x, answers, workers)
        best = pushes.argmax(axis=1)
        return np.where(pushes[np.arange(len(x)), best] > 0, best, -1)


def _add_costs(
    found: np.ndarray, network: Network, usual: np.ndarray, x: np.ndarray, winners: np.ndarray, losers: np.ndarray,
    weights: np.ndarray, workers: WorkerPool | None,
) -> None:  # fmt: skip
    step = _BLOCK // network.features + 1

    def add(start: int) -> None:
        rows = slice(start, start + step)
        gains = network.subset(losers[rows]).costs(x[rows]) - usual[losers[rows]]
        gains -= network.subset(winners[rows]).costs(x[rows])
        gains += usual[winners[rows]]
        gains *= weights[rows, None]
        found[rows] += gains

    (workers or WorkerPool(1)).map(add, range(0, len(x), step))


def _add_points(
    found: np.ndarray, checklist: Checklist, x: np.ndarray, winners: np.ndarray, losers: np.ndarray, weights: np.ndarray
) -> None:
    encoder = checklist.encoder
    for place, each in enumerate(checklist.lists):
        side = weights * (winners == place) - weights * (losers == place)
        for condition in each.conditions:
            feature = encoder.by_column[condition.column][1].start
            found[:, feature] += condition.points * side * condition.met(encoder, x)


def _even_octiles(encoder: Encoder) -> np.ndarray:
    """For an older model file: numbers spread evenly over their scale, and text shared among its commonest values."""
    octiles = np.zeros((OCTILES, len(encoder.features)), np.float32)
    for item, span in zip(encoder.inputs, encoder.spans, strict=True):
        if isinstance(item, NumberEncoding):
            octiles[:, span.start] = (np.arange(OCTILES) + 0.5) / OCTILES
        else:
            octiles[np.arange(OCTILES), span.start + np.arange(OCTILES) % len(item.values)] = 1
    return octiles
