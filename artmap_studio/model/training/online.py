"""Online learning: a network that ART training made learns more rows, or new classes, without the old rows."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.art.families.contract import LearningRules
from artmap_studio.art.learner import Learner
from artmap_studio.art.network import Network
from artmap_studio.art.scoring import assign
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.evolution.modes.search import LARGEST
from artmap_studio.model.calibration import calibrate
from artmap_studio.model.classifier import Classifier, Learning
from artmap_studio.model.decision import Decision

_FEWEST_ROWS, _MOST_ROWS = 30, 2000  # to calibrate on


@dataclass(frozen=True, eq=False)
class Forecasts:
    """What the network said of the latest rows just before it learned them. It is too sure of rows that it knows."""

    peaks: np.ndarray  # (rows, classes)
    y: np.ndarray


def learning_network(classifier: Classifier) -> Network:
    """Its network, or a UserError if ART training cannot carry on from it."""
    network = classifier.network
    if isinstance(network, Network) and classifier.provenance.method != "refined" and (network.relevance == 1).all():
        return network
    kind = "A refined network" if isinstance(network, Network) else "A checklist"
    raise UserError(
        f"{kind} is fitted to all its rows together, so it cannot learn new ones without the old. Open its project and "
        'use "Add rows" (artmap add-rows).'
    )


def learn_more(
    classifier: Classifier, x: np.ndarray, y: np.ndarray, classes: tuple[str, ...], rules: LearningRules,
    earlier: Forecasts | None = None, job: Job | None = None,
) -> tuple[Classifier, Forecasts]:  # fmt: skip
    """Present encoded rows once, in order. `y` has places in `classes`, which holds the classifier's and any new ones.

    The result follows its winning category, as an earlier cut-off was chosen for other scores.
    """
    place_of = {label: place for place, label in enumerate(classes)}
    start, places = learning_network(classifier), np.array([place_of[label] for label in classifier.classes], np.int32)
    counts = np.array(classifier.learning.counts if classifier.learning else (), np.int64).reshape(-1, 2)
    limited = replace(rules, max_categories=rules.max_categories or LARGEST)
    learner = Learner(
        replace(start, labels=places[start.labels]), len(classes), limited, counts if len(counts) else None
    )

    latest = len(y) if start.size and len(y) <= _FEWEST_ROWS else min(max(len(y) // 5, _FEWEST_ROWS), len(y) // 2)
    first = len(y) - min(latest, _MOST_ROWS)
    learner.present(x, y, np.arange(first), job)
    forecasts = _forecasts(learner.network(), x[first:], y[first:], places, len(classes), earlier)
    learner.present(x, y, np.arange(first, len(y)), job)

    calibration = replace(classifier.calibration, offsets=())
    if len(forecasts.y) >= (_FEWEST_ROWS if start.size else 1) and len(classes) > 1:
        calibration = calibrate([[forecasts.peaks]], forecasts.y, None)[0]
    rows = classifier.provenance.rows
    rows = {**rows, "read": rows.get("read", 0) + len(y), "train": rows.get("train", 0) + len(y)}
    provenance = replace(
        classifier.provenance,
        rows=rows,
        validation_accuracy=None,
        test_accuracy=None,
        test_sensitivities=(),
        borderline=None,
    )
    learned = replace(
        classifier, classes=classes, networks=(learner.network(),), calibration=calibration, profiles=None,
        decision=Decision(certainty=classifier.decision.certainty),
        provenance=provenance, learning=Learning.of(rules, learner.counts),
    )  # fmt: skip
    return learned, forecasts


def _forecasts(
    network: Network, x: np.ndarray, y: np.ndarray, places: np.ndarray, classes: int, earlier: Forecasts | None
) -> Forecasts:
    """A row whose class has no category yet could not have been right, and says nothing of the sharpness."""
    known = np.isin(y, network.labels)
    peaks = assign(network, x[known], classes)[1] if known.any() else np.zeros((0, classes), np.float32)
    if not earlier:
        return Forecasts(peaks, y[known])
    before = np.full((len(earlier.y), classes), -np.inf, np.float32)
    before[:, places] = earlier.peaks
    return Forecasts(np.vstack([before, peaks])[-_MOST_ROWS:], np.append(places[earlier.y], y[known])[-_MOST_ROWS:])
