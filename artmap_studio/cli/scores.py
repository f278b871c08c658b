"""Scores with their intervals, for a terminal and as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from artmap_studio.data.splitting.split import UNSPLIT, Split
from artmap_studio.data.words import class_name, counted
from artmap_studio.evaluate.statements import (
    estimate_text,
    figure_text,
    interval_text,
    units_text,
)
from artmap_studio.experiments.report import Report, Words
from artmap_studio.model.scoring.intervals import Estimate
from artmap_studio.model.scoring.scores import CLASS_MEASURES, MEASURES, Scores

_MOST_CLASSES = 30  # in the table by class


def describe_scores(scores: Scores, split: Split = UNSPLIT) -> str:
    counting = f", counting {units}" if (units := units_text(scores, split)) else ""
    interval = interval_text(scores.estimate("accuracy"))
    text = f"{figure_text(scores.accuracy)} of {counted(scores.rows, 'row')} (95% interval {interval}{counting}); "
    text += f"balanced {figure_text(scores.balanced_accuracy)}"
    return text + (f"; AUC {figure_text(scores.auc, 'auc')}" if scores.estimate("auc").known else "")


def by_class(scores: Scores, target: str, classes: Sequence[str], title: str) -> str:
    """Of many classes, the ones that are found least often."""
    shown, rows = np.sort(scores.recall.argsort(kind="stable")[:_MOST_CLASSES]), scores.confusion.sum(axis=1)
    columns = [
        Words("Class", [class_name(target, classes[place]) for place in shown]),
        Words("Rows", [f"{rows[place]:,}" for place in shown]),
    ]
    for measure, name in (("sensitivity", "Sensitivity"), ("ppv", "Precision (PPV)")):
        estimates = scores.by_class(measure)
        columns.append(Words(name, [estimate_text(estimates[place]) for place in shown]))
    notes = [f"These are the {len(shown)} of {len(classes):,} classes with the lowest sensitivity."]
    return Report(f"{title}, with 95% intervals:", columns, notes=notes * (len(shown) < len(classes))).text()


def scores_json(scores: Scores, classes: Sequence[str]) -> dict[str, Any]:
    by_class: dict[str, dict[str, Any]] = {label: {} for label in classes}
    for measure in CLASS_MEASURES:
        for label, estimate in zip(classes, scores.by_class(measure), strict=True):
            by_class[label] |= _figure(measure, estimate)
    return {"rows": scores.rows, "units": scores.units or scores.rows, **overall_json(scores), "classes": by_class}


def overall_json(scores: Scores) -> dict[str, Any]:
    return {key: value for measure in MEASURES for key, value in _figure(measure, scores.estimate(measure)).items()}


def _figure(measure: str, estimate: Estimate) -> dict[str, Any]:
    """JSON has no NaN, so a figure that no row bears on is null."""
    interval = "interval" if measure == "accuracy" else f"{measure}_interval"
    known = estimate.known and estimate.low == estimate.low
    return {measure: estimate.value if known else None, interval: estimate[1:] if known else None}
