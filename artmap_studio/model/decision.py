"""From the networks' scores to probabilities and a class. It is stated only here: exports trace these formulas.

Each formula works along the last axis, which has an entry for each class. Like a family's `score`, it uses + - * / and
only these of `xp`: exp, maximum, total and highest (over the classes), and mixed (a product with a matrix).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from artmap_studio.base.errors import require
from artmap_studio.base.stored import stored

RULES = ("winner", "accuracy", "balanced", "sensitivity", "precision", "costs", "cutoff")
NUMPY = SimpleNamespace(
    exp=np.exp,
    maximum=np.maximum,
    total=lambda x: x.sum(axis=-1, keepdims=True),
    highest=lambda x: x.max(axis=-1, keepdims=True),
    mixed=lambda x, matrix: np.einsum("...j,jk->...k", x, matrix),
)


@stored("Calibration", "sharpness offsets saturation")
@dataclass(frozen=True)
class Calibration:
    """What turns scores into real risks."""

    sharpness: tuple[float, ...]  # for each network
    offsets: tuple[float, ...] = ()  # for each class, or none
    saturation: float = 0.0  # one network's evidence against a class never passes 1 / saturation, as it may be wrong

    def evidence(self, xp: Any, peaks: Sequence[Any]) -> Any:
        """`peaks` has, for each network, the highest score among each class's categories."""
        terms = [(own - xp.highest(own)) * each for own, each in zip(peaks, self.sharpness, strict=True)]
        if self.saturation:
            terms = [xp.maximum(term, -1e15) for term in terms]  # a class with no category has minus infinity
            terms = [term / (1.0 - term * self.saturation) for term in terms]
        return sum(terms[1:], terms[0])

    def shared_out(self, own: Sequence[float]) -> "Calibration":
        """From a calibration of scores that each network has already sharpened, that of the mean of these networks."""
        sharpness = tuple(self.sharpness[0] * each / len(own) for each in own)
        return Calibration(sharpness, self.offsets, self.saturation * len(own))

    def pooled(self, own: Sequence[float]) -> "Calibration":
        """The inverse of `shared_out`."""
        return Calibration((self.sharpness[0] * len(own) / own[0],), self.offsets, self.saturation / len(own))

    def probabilities(self, xp: Any, evidence: Any) -> Any:
        logits = evidence + np.array(self.offsets) if any(self.offsets) else evidence
        shares = xp.exp(logits - xp.highest(logits))
        return shares / xp.total(shares)

    def check(self, networks: int, classes: int) -> None:
        valid = len(self.sharpness) == networks and all(0 < each < 1e38 for each in self.sharpness)
        require(valid and _fit(self.offsets, classes) and 0 <= self.saturation < 1e6, "its calibration is not valid")


@stored("Decision", "rule positive shifts costs certainty")
@dataclass(frozen=True)
class Decision:
    """The class of the highest merit is the answer. Of classes that tie, it is that of the first network's winner if
    that is among them, and otherwise the first. There is no answer if its probability is below `certainty`."""

    rule: str = "winner"  # what it was chosen for, one of RULES; only descriptions use this and `positive`
    positive: int | None = None  # the class to find
    shifts: tuple[float, ...] = ()  # for each class, or none. Equal to the offsets, they give the most probable class
    costs: tuple[tuple[float, ...], ...] = ()  # of each answer (across) for each true class; only if shifts cannot do
    certainty: float = 0.0

    def merits(self, xp: Any, evidence: Any, probabilities: Any) -> Any:
        """Without `costs` this needs no probabilities, and so no exponential."""
        if self.costs:
            return xp.mixed(probabilities, -np.array(self.costs))
        return evidence + np.array(self.shifts) if any(self.shifts) else evidence

    def carried(self, old: Calibration, new: Calibration) -> "Decision":
        """The same cut-offs on the probabilities, under another calibration."""
        if self.rule == "winner" or old.offsets == new.offsets:
            return self
        shifts, before, after = (np.array(each or [0.0]) for each in (self.shifts, old.offsets, new.offsets))
        return replace(self, shifts=tuple((shifts - before + after).tolist()))

    def check(self, classes: int) -> None:
        valid = self.rule in RULES and (self.positive is None or 0 <= self.positive < classes)
        valid = valid and _fit(self.shifts, classes) and 0 <= self.certainty <= 1 and len(self.costs) in (0, classes)
        require(valid and all(row and _fit(row, classes) for row in self.costs), "its decision is not valid")


def decide(
    calibration: Calibration, decision: Decision, evidence: np.ndarray, favourites: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class and its probabilities. `favourites` are the classes of the first network's winners."""
    probabilities, rows = calibration.probabilities(NUMPY, evidence), np.arange(len(evidence))
    merits = decision.merits(NUMPY, evidence, probabilities)
    predicted = favourites.astype(np.int32)
    beaten = np.flatnonzero(merits[rows, favourites] < merits.max(axis=1))
    predicted[beaten] = merits[beaten].argmax(axis=1)
    probabilities[rows, predicted] *= 1 + 1e-12  # it wins a tie among the probabilities too
    return predicted, np.minimum(probabilities, 1, out=probabilities)


def _fit(numbers: tuple[float, ...], classes: int) -> bool:
    return len(numbers) in (0, classes) and all(math.isfinite(each) and abs(each) < 1e30 for each in numbers)
