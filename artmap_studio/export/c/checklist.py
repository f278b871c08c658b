"""A checklist's conditions in C: as plain expressions, and as a table of tests for small chips."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.checklist.conditions import Condition
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.decision import NUMPY

_PRESENT = ("UNDER", "EQUAL", "OVER")
_WIDEST_LEAD = 10_000  # points


@dataclass(frozen=True)
class Test:
    number: float
    column: int
    ways: tuple[str, ...]  # in which the cell may stand to the number
    points: int = 0  # with none, the next test counts only if this one passes


def expression(condition: Condition, encoder: Encoder, prefix: str) -> str:
    cell, item = f"x[{encoder.columns.index(condition.column)}]", encoder.by_column[condition.column][0]
    if isinstance(item, CategoryEncoding):
        sign, between = ("!=", " && ") if condition.negated else ("==", " || ")
        return between.join(f"{cell} {sign} {item.values.index(value)}" for value in condition.values)
    if condition.missing is not None:
        return f"{'' if condition.missing else '!'}{prefix}_missing_({cell})"
    ends = ((">", condition.above), ("<=", condition.at_most))
    return " && ".join(f"{cell} {sign} {end!r}" for sign, end in ends if end is not None)


def tests_of(condition: Condition, encoder: Encoder) -> list[Test]:
    column, item = encoder.columns.index(condition.column), encoder.by_column[condition.column][0]
    numbers: list[float]
    if isinstance(item, CategoryEncoding):
        numbers, empty = list(map(item.values.index, condition.values)), "" in condition.values
        among = not condition.negated
    else:
        numbers, empty, among = list(item.missing_codes), True, bool(condition.missing)
    if among:  # no two of these pass, so each has the points
        tests = [Test(number, column, ("EQUAL",), condition.points) for number in numbers]
        return tests + [Test(0, column, ("EMPTY",), condition.points)] * empty
    low = -np.inf if condition.above is None else condition.above
    high = np.inf if condition.at_most is None else condition.at_most
    other = ("UNDER", "OVER") if empty else ("UNDER", "OVER", "EMPTY")
    tests = [Test(number, column, other) for number in numbers if low < number <= high]
    tests += [Test(low, column, ("OVER",))] * (condition.above is not None)
    tests += [Test(high, column, ("UNDER", "EQUAL"))] * (condition.at_most is not None)
    *firsts, last = tests or [Test(0, column, _PRESENT)]
    return [*firsts, replace(last, points=condition.points)]


def least_leads(classifier: Classifier) -> list[int]:
    """With two classes: by how many points each must lead, to be certain enough."""
    leads, calibration = np.arange(_WIDEST_LEAD, dtype=float), classifier.calibration
    least = []
    for label in range(2):
        evidence = calibration.evidence(NUMPY, [np.outer(leads, np.arange(2) == label)])
        doubtful = calibration.probabilities(NUMPY, evidence)[:, label] < classifier.decision.certainty
        least.append(2_000_000_000 if doubtful.all() else int(doubtful.sum()))
    return least
