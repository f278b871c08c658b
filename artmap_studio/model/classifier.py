"""A classifier: encoding, networks, calibration and decision. It is all that prediction needs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from artmap_studio.art.families.contract import LearningRules
from artmap_studio.art.network import Network
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import require
from artmap_studio.base.stored import stored
from artmap_studio.checklist.lists import AnyNetwork, Checklist
from artmap_studio.data.dataset import Part, Sources
from artmap_studio.data.encoding.encoder import Encoder
from artmap_studio.model.decision import NUMPY, Calibration, Decision, decide
from artmap_studio.model.profiles.records import Profiles
from artmap_studio.model.scoring.scores import Scores

_BLOCK = 1 << 21  # probabilities at a time
_FARTHEST_CUTOFF = 10_000  # points; no total comes near


@dataclass(frozen=True, eq=False)
class Answers:
    """What a classifier says of some rows."""

    predicted: np.ndarray  # indices into the classes
    winners: np.ndarray  # the first network's best category of that class; users see them numbered from 1
    probabilities: np.ndarray  # (rows, classes)
    far: np.ndarray  # true where no category is as near as it was for the rows seen in training
    referred: np.ndarray  # true where the class is too uncertain to be given as the answer, so a person decides

    @property
    def probability(self) -> np.ndarray:
        """Of each row's predicted class, which a cut-off can make another than the most probable."""
        return self.probabilities[np.arange(len(self.predicted)), self.predicted]


@stored(
    "Provenance",
    "method seed fitted_on rows validation_accuracy test_accuracy array_width fingerprints split caveats renamed "
    "borderline label_type test_sensitivities",
)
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
    fingerprints: tuple[str, ...] = ()  # of the files that it was trained on, so that no output replaces them
    split: str = ""  # how the rows were split, in words
    caveats: tuple[str, ...] = ()  # to be read with its accuracy
    renamed: Mapping[str, str] = field(default_factory=dict)  # a label in the file -> its class, or "" if left out
    borderline: float | None = None  # CutoffRows.borderline; it tells an export how far numbers may be rounded
    label_type: str = "text"  # or "integer", "float" or "boolean", if it was fitted in Python on such labels
    test_sensitivities: tuple[float, ...] = ()  # of each of two classes, if the test rows have both


@stored("Learning", "rules counts")
@dataclass(frozen=True)
class Learning:
    """What ART training needs in order to carry on from a network. Prediction does not use it."""

    rules: LearningRules
    counts: tuple[int, ...] = ()  # a learner's, end to end; only an error tolerance needs them

    @classmethod
    def of(cls, rules: LearningRules, counts: np.ndarray | None) -> "Learning":
        return cls(rules, tuple(counts.ravel().tolist()) if counts is not None and rules.error_tolerance else ())

    def check(self, categories: int) -> None:
        whole = all(type(count) is int and 0 <= count < 2**62 for count in self.counts)
        require(whole and len(self.counts) in (0, 2 * categories), "its counts of learned rows are not valid")


def assign(
    network: AnyNetwork, x: np.ndarray, classes: int = 1, workers: WorkerPool | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """`scoring.assign`, for checklists too."""
    if isinstance(network, Checklist):
        return network.assign(x, classes)
    from artmap_studio.art import scoring  # numba loads only when it is needed

    return scoring.assign(network, x, classes, workers)


def best_of_class(
    network: AnyNetwork, x: np.ndarray, labels: np.ndarray, workers: WorkerPool | None = None
) -> np.ndarray:
    """Each row's best category among those of the class given for it, or -1 if the network has none of that class."""
    counts = np.bincount(network.labels, minlength=labels.max(initial=0) + 1)
    some = np.full(len(counts), -1, np.int32)
    some[network.labels] = np.arange(network.size)
    winners = some[labels]
    for label in np.unique(labels[counts[labels] > 1]):
        rows, own = np.flatnonzero(labels == label), np.flatnonzero(network.labels == label)
        winners[rows] = own[assign(network.subset(own), x[rows], 1, workers)[0]]
    return winners


def _upgraded(data: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one network, whose winner gave the class."""
    if "network" not in data:
        return data
    return data | {"networks": [data["network"]], "calibration": {"sharpness": [data["sharpness"]]}}


@stored(
    "Classifier",
    "target classes encoder networks calibration least_score provenance decision profiles learning",
    upgrade=_upgraded,
)
@dataclass(frozen=True, eq=False)
class Classifier:
    target: str
    classes: tuple[str, ...]
    encoder: Encoder
    networks: tuple[AnyNetwork, ...]  # several are voters; a checklist stands alone
    calibration: Calibration
    least_score: float  # a row whose winner in the first network scores lower is far from everything in training
    provenance: Provenance = Provenance()
    decision: Decision = field(default_factory=Decision)
    profiles: Profiles | None = None  # of these networks under this decision; only descriptions use them
    learning: Learning | None = None  # the papers' methods only

    @property
    def network(self) -> AnyNetwork:
        """The only network, or the first of the voters."""
        return self.networks[0]

    @property
    def size(self) -> int:
        """Categories in all."""
        return sum(network.size for network in self.networks)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each category's class, for every voter in turn."""
        return np.concatenate([network.labels for network in self.networks])

    @property
    def winner_title(self) -> str:
        """What wins a row, to head a column of their numbers. Voters have no one winner, nor has a plain risk score."""
        if self.checklist:
            return "" if self.checklist.has_bar and self.checklist.size == 2 else "List"
        return "Category" if len(self.networks) == 1 else ""

    @property
    def first_number(self) -> int:
        """What users see the first category numbered as. A checklist's bar is 0, so that its lists count from 1."""
        return 0 if self.checklist and self.checklist.has_bar else 1

    @cached_property
    def checklist(self) -> Checklist | None:
        """None for other shapes. Unlike `network`, it has the cut-off in its start values: it is the whole decision."""
        return self.network.shifted(self._cutoff_points) if isinstance(self.network, Checklist) else None

    @property
    def _shifts_in_points(self) -> list[float]:
        """From that of the first list's class."""
        shifts, first = self.decision.shifts or (0.0,) * len(self.classes), self.network.labels[0]
        points = ((shift - shifts[first]) / self.calibration.sharpness[0] for shift in shifts)
        return [min(max(round(each, 9), -_FARTHEST_CUTOFF), _FARTHEST_CUTOFF) for each in points]

    @property
    def _cutoff_points(self) -> list[int]:
        return list(map(math.ceil, self._shifts_in_points))

    def in_tie_order(self) -> "Classifier":
        """A checklist's classes that gain least from rounding their shifts up come first, and so win the ties.

        Whole points then decide exactly as the shifts would. With two classes, that needs no change.
        """
        if not isinstance(self.network, Checklist):
            return self
        gains = (np.array(self._cutoff_points) - self._shifts_in_points)[self.network.labels]
        return replace(self, networks=(self.network.subset(np.argsort(gains, kind="stable")),))

    def trained_on(self, sources: Sources) -> "Classifier":
        """For saving as a model file, which then knows these tables' files."""
        fingerprints = tuple(each for table in sources.tables for each in table.fingerprints)
        return replace(self, provenance=replace(self.provenance, fingerprints=fingerprints))

    def standalone(self) -> "Classifier":
        """What is saved, exported and applied to new tables. It gives the same answers, but may encode rows otherwise.

        A checklist then needs only the columns on its card, and has no shifts. Other shapes stay as they are.
        """
        if not self.checklist:
            return self
        checklist, (sharpness,) = self.checklist.trimmed(), self.calibration.sharpness
        offsets = np.array(self.calibration.offsets or 0.0) - sharpness * np.array(self._cutoff_points)
        calibration = replace(self.calibration, offsets=tuple(offsets.tolist()))
        decision = replace(self.decision, shifts=(), costs=())
        return replace(
            self, encoder=checklist.encoder, networks=(checklist,), calibration=calibration, decision=decision
        )

    def predict(self, x: np.ndarray, workers: WorkerPool | None = None) -> np.ndarray:
        """Each encoded row's class, as an index."""
        if self.checklist:
            return self.checklist.labels[self.checklist.assign(x)[0]]
        if len(self.networks) == 1 and not (any(self.decision.shifts) or self.decision.costs):
            return self.network.labels[assign(self.network, x, 1, workers)[0]]
        step = _BLOCK // len(self.classes)
        blocks = (self.evidence(x[start : start + step], workers) for start in range(0, max(len(x), 1), step))
        return np.concatenate([self._decided(evidence, winners)[0] for evidence, winners, _ in blocks])

    def answer(self, x: np.ndarray, workers: WorkerPool | None = None) -> Answers:
        evidence, winners, best = self.evidence(x, workers)
        predicted, probabilities = self._decided(evidence, winners)
        labels = self.network.labels
        if self.checklist:
            winners = self.checklist.assign(x)[0]
            predicted = labels[winners]
        overruled = np.flatnonzero(predicted != labels[winners])
        own = best_of_class(self.network, x[overruled], predicted[overruled], workers)
        winners[overruled[own >= 0]] = own[own >= 0]
        referred = probabilities[np.arange(len(x)), predicted] < self.decision.certainty
        return Answers(predicted, winners, probabilities, best < self.least_score, referred)

    def winners_by_voter(self, x: np.ndarray, workers: WorkerPool | None = None) -> np.ndarray:
        """(voters, rows): each voter's best category of the class that the row gets, as places in `labels`."""
        answers = self.answer(x, workers)
        found, start = [answers.winners], self.network.size
        for network in self.networks[1:]:
            winners = best_of_class(network, x, answers.predicted, workers)
            if len(lacking := np.flatnonzero(winners < 0)):
                winners[lacking] = assign(network, x[lacking], 1, workers)[0]
            found.append(start + winners)
            start += network.size
        return np.array(found, np.intp)

    def evidence(self, x: np.ndarray, workers: WorkerPool | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's evidence for each class, and the first network's winner with its score."""
        winners, peaks = zip(*(assign(each, x, len(self.classes), workers) for each in self.networks), strict=True)
        evidence = self.calibration.evidence(NUMPY, [each.astype(float) for each in peaks])
        return evidence, winners[0], peaks[0].max(axis=1)

    def check(self) -> None:
        """For a classifier from a file: raise ValueError unless its parts fit each other."""
        classes, features = len(self.classes), len(self.encoder.features)
        require(len(set(self.classes)) == classes > 1, "it needs two or more different classes")
        fits = all(each.features == features and each.labels.max() < classes for each in self.networks)
        require(self.networks and fits, "a network does not fit its columns or classes")
        alone = len(self.networks) == 1 or all(isinstance(each, Network) for each in self.networks)
        require(alone, "a checklist cannot vote")
        require(abs(self.least_score) < 1e38, "its calibration is not valid")
        self.calibration.check(len(self.networks), classes)
        self.decision.check(classes)
        if self.profiles:
            self.profiles.check(self.size, features)
        if self.learning:
            self.learning.check(self.size)

    def _decided(self, evidence: np.ndarray, winners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decide(self.calibration, self.decision, evidence, self.network.labels[winners])

    def score(self, part: Part, workers: WorkerPool | None = None) -> Scores:
        answers = self.answer(part.x, workers)
        units = np.concatenate([part.units, part.unknown_units])
        return Scores.of(part.y, answers.predicted, answers.probabilities, len(part.unknown_rows), units)
