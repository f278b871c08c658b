"""Labels of any type, to and from the text that a classifier holds."""

from typing import Any

import numpy as np
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from artmap_studio.base.errors import UserError
from artmap_studio.data.column import number_text
from artmap_studio.model.classifier import Classifier

_TYPES = {"i": "integer", "u": "integer", "f": "float", "b": "boolean"}
_READERS: dict[str, Any] = {"integer": int, "float": float, "boolean": {"True": True, "False": False}.__getitem__}


def labels_of(y: Any) -> tuple[str, np.ndarray, np.ndarray]:
    """The target's name, its classes and each row's place among them."""
    if y is None:
        raise UserError("This classifier requires y to be passed, but the target y is None.")
    name, labels = getattr(y, "name", None), column_or_1d(y, warn=True)
    if labels.dtype.kind in "fO" and any(_is_missing(label) for label in set(labels.tolist())):
        raise UserError("Input y contains NaN, infinity or another missing label. Leave those rows out.")
    check_classification_targets(labels)
    return name if name and isinstance(name, str) else "class", *np.unique(labels, return_inverse=True)


def label_texts(classes: np.ndarray) -> tuple[str, ...]:
    return tuple(number_text(label) if classes.dtype.kind == "f" else str(label) for label in classes)


def label_type(classes: np.ndarray) -> str:
    return _TYPES.get(classes.dtype.kind, "text")


def typed_classes(classifier: Classifier) -> np.ndarray:
    """The labels as they were given to `fit`. They are text if one of them, learned since, is not of that type."""
    try:
        return np.array(list(map(_READERS[classifier.provenance.label_type], classifier.classes)))
    except (KeyError, ValueError):
        return np.array(classifier.classes, object)


def _is_missing(label: object) -> bool:
    return not np.isfinite(label) if isinstance(label, float) else label is None or type(label).__name__ == "NAType"
