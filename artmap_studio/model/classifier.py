"""A classifier: the columns that it reads, their encoding and the network. It is all that prediction needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.art.threads import Crew
from artmap_studio.data.dataset import Part
from artmap_studio.data.encoding import Encoder
from artmap_studio.model.calibration import probabilities
from artmap_studio.model.scores import Scores


@dataclass(frozen=True, eq=False)
class Answers:
    """What a classifier says of some rows."""

    predicted: np.ndarray  # indices into the classes
    winners: np.ndarray  # indices into the categories; users see them numbered from 1
    probabilities: np.ndarray  # (rows, classes)
    far: np.ndarray  # true where no category is as near as it was for the rows seen in training


@dataclass(frozen=True)
class Provenance:
    """Where a classifier came from. Prediction does not use it."""

    method: str = ""
    seed: int = 0
    fitted_on: str = "training"  # "training", "training and validation" or "all" rows
    rows: Mapping[str, int] = field(default_factory=dict)  # read, train, validation and test
    validation_accuracy: float | None = None  # from before any fit on validation rows
    test_accuracy: float | None = None  # an estimate, from before the fit, if it was fitted on all rows
    array_width: int | None = None  # if it was fitted on columns without names: how many, used or not


@dataclass(frozen=True, eq=False)
class Classifier:
    target: str
    classes: tuple[str, ...]
    encoder: Encoder
    network: Network
    sharpness: float  # see calibration.py
    least_score: float  # a row whose winner scores lower is far from everything in training
    provenance: Provenance = Provenance()

    def predict(self, x: np.ndarray, crew: Crew | None = None) -> np.ndarray:
        """Each encoded row's class, as an index."""
        from artmap_studio.art.scoring import predict  # numba loads only when it is needed

        return predict(self.network, x, crew)

    def answer(self, x: np.ndarray, crew: Crew | None = None) -> Answers:
        from artmap_studio.art.scoring import assign

        winners, peaks = assign(self.network, x, len(self.classes), crew)
        predicted = self.network.labels[winners]
        far = peaks[np.arange(len(x)), predicted] < self.least_score
        return Answers(predicted, winners, probabilities(peaks, predicted, self.sharpness), far)

    def score(self, part: Part, crew: Crew | None = None) -> Scores:
        answers = self.answer(part.x, crew)
        return Scores.of(part.y, answers.predicted, answers.probabilities, len(part.unknown_rows))
