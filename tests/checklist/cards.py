"""A hand-written checklist with every kind of condition, and a person's way of adding one up."""

import math

from artmap_studio.checklist.conditions import Condition
from artmap_studio.checklist.lists import Checklist, PointList
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.decision import Calibration, Decision


def churn(shifts=()):
    encoder = Encoder((
        NumberEncoding("calls", (0.0, 9.0), (0.0, 1.0), 1.0, whole=True, cuts=(0.0, 3.0)),
        NumberEncoding("unused", (0.0, 1.0), (0.0, 1.0), 0.5, cuts=(0.5,)),
        NumberEncoding("minutes", (0.0, 100.0, 350.0), (0.0, 0.5, 1.0), 180.0, True, cuts=(160.0, 200.0, 400.0)),
        CategoryEncoding("plan", ("home", "world", "work", "")),
    ))  # fmt: skip
    first = (
        Condition("calls", 7, above=3.0),
        Condition("minutes", -2, above=160.0, at_most=200.0),
        Condition("minutes", -4, above=200.0),
        Condition("plan", 2, values=("home", "work"), negated=True),
    )
    second = (
        Condition("plan", 7, values=("world", "")),
        Condition("calls", 3, at_most=0.0),
        Condition("minutes", 1, missing=True),
        Condition("minutes", 4, above=400.0),
    )
    checklist = Checklist((PointList(0, 0), PointList(1, -5, first), PointList(1, -8, second)), encoder)
    calibration, decision = Calibration((0.4,), (0.0, -0.3)), Decision(shifts=shifts)
    return Classifier("churn", ("no", "yes"), encoder, (checklist,), calibration, -1e30, decision=decision)


def is_met(condition, cell):
    if "missing" in condition:
        return (cell == "") == condition["missing"]
    if "in" in condition:
        return cell in condition["in"]
    if "not_in" in condition:
        return cell not in condition["not_in"]
    return cell != "" and condition.get("above", -math.inf) < float(cell) <= condition.get("at_most", math.inf)


def by_hand(model, row):
    """The winning list for a row of text cells, from a model file's content alone."""
    totals = [
        each["start"] + sum(one["points"] for one in each["conditions"] if is_met(one, row[one["column"]]))
        for each in model["categories"]
    ]
    return totals.index(max(totals))
