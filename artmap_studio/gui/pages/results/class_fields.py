"""The columns of a grid of scores by class, whose items are the classes' indices."""

import math
from collections.abc import Sequence

import numpy as np

from artmap_studio.gui import theme
from artmap_studio.gui.text import percent
from artmap_studio.gui.widgets.grid import Field
from artmap_studio.model.scores import Scores


def class_fields(scores: Scores, classes: Sequence[str]) -> list[Field]:
    rows = scores.confusion.sum(axis=1)

    def share(title: str, values: np.ndarray, help: str) -> Field:
        known = np.nan_to_num(values).tolist()
        return Field(
            title, lambda label: "–" if math.isnan(values[label]) else percent(values[label]), help, numeric=True,
            key=known.__getitem__, bar=known.__getitem__,
        )  # fmt: skip

    return [
        Field("Class", classes.__getitem__, stretch=True, colour=theme.class_colour, key=int),
        Field("Rows", lambda label: f"{rows[label]:,}", numeric=True, key=rows.__getitem__),
        share("Found", scores.recall, "Recall: the share of this class's rows that were predicted as it."),
        share("Trusted", scores.precision, "Precision: the share of predictions of this class that were right."),
    ]
