"""The columns of a grid of scores by class, whose items are the classes' indices."""

from collections.abc import Sequence

import numpy as np

from artmap_studio.evaluate.statements import estimate_text
from artmap_studio.gui import theme
from artmap_studio.gui.text import brief_class_name
from artmap_studio.gui.widgets.grid import Field
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.scoring.scores import Scores

MEASURES = {
    "sensitivity": ("Sensitivity", "The share of the class's rows that are found. Also called recall."),
    "specificity": ("Specificity", "The share of the other rows that are cleared, with no false alarm."),
    "ppv": ("Precision (PPV)", "The share of the alarms for the class that are right: the positive predictive value."),
    "npv": ("NPV", "The share of the cleared rows that are rightly cleared: the negative predictive value."),
    "auc": ("AUC", "The area under the ROC curve: how often a row of the class ranks above another. 0.5 is guessing."),
}


def class_fields(scores: Scores, classifier: Classifier, measures: Sequence[str]) -> list[Field]:
    """Each of these MEASURES has its 95% interval in brackets."""
    rows, classes = scores.confusion.sum(axis=1), classifier.classes

    def field(measure: str) -> Field:
        estimates, (title, help) = scores.by_class(measure), MEASURES[measure]
        values = np.nan_to_num([each.value for each in estimates]).tolist()

        return Field(
            title, lambda label: estimate_text(estimates[label], measure), f"{help} The 95% interval is in brackets.",
            numeric=True, key=values.__getitem__,
        )  # fmt: skip

    return [
        Field(
            "Class", lambda label: brief_class_name(classifier.target, classes[label]), stretch=True,
            colour=theme.class_colour, key=int,
        ),
        Field("Rows", lambda label: f"{rows[label]:,}", numeric=True, key=rows.__getitem__),
        *map(field, measures),
    ]  # fmt: skip
