"""Fitting a calibration to rows that the networks did not learn from."""

import math

import numpy as np

_ENOUGH_ROWS = 5000  # to fit one number
_GOLDEN = (math.sqrt(5) - 1) / 2


def fit_sharpness(peaks: np.ndarray, y: np.ndarray) -> float:
    """The sharpness with the least log loss on rows that the network was not fitted on.

    As in Platt's method, one row's worth of doubt is added, so that rows with no error do not give certainty.
    """
    stride = len(y) // _ENOUGH_ROWS + 1
    behind = np.ascontiguousarray(peaks[::stride].T)
    behind = behind - behind.max(axis=0)
    own = behind[y[::stride], np.arange(behind.shape[1])]
    gaps = -behind[np.isfinite(behind) & (behind < 0)]
    if not len(gaps):
        return 1.0
    doubt = 1 / (len(own) + 2)

    def loss(log_sharpness: float) -> float:
        sharpness = math.exp(log_sharpness)
        whole = np.exp(np.maximum(behind * sharpness, -30)).sum(axis=0)
        right = np.log(np.exp(np.maximum(own * sharpness, -30)) / whole + doubt / 10)
        return -float((1 - doubt) * right.mean() + doubt * np.log(1 + doubt / 10 - 1 / whole).mean())

    # A coarse scan finds the valley, as the loss levels off on both sides; a golden-section search finds its floor.
    start = min((step - math.log(float(np.median(gaps))) for step in range(-4, 11, 2)), key=loss)
    far, near, best = start - 2, start + 2, start + 4 * _GOLDEN - 2
    least = loss(best)
    for _ in range(9):
        trial = near + _GOLDEN * (far - near)
        if (value := loss(trial)) < least:
            near, best, least = best, trial, value
        else:
            far, near = near, trial
    return math.exp(best)
