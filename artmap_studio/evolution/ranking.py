"""How well scores put one class's rows above the others."""

import numpy as np


def area_under_roc(own: np.ndarray, others: np.ndarray) -> float:
    """From the scores of one class's rows and of the other rows."""
    return float(share_below(others, own).mean())


def share_below(scores: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Of the scores, for each mark. A tie counts half."""
    scores, order, shares = np.sort(scores), np.argsort(marks), np.empty(len(marks))
    rising = marks[order]  # which makes the search several times faster
    shares[order] = (np.searchsorted(scores, rising, "left") + np.searchsorted(scores, rising, "right")) / 2
    return shares / len(scores)
