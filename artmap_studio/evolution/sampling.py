"""How many validation rows a generation needs (eq. 8). It imports nothing heavy, so that forms can show the answer."""

import math
from statistics import NormalDist


def z_value(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def sample_size(error: float, half_width: float, confidence: float) -> int:
    """Eq. 8: (z / half-width)^2 p (1 - p) rows. The most is needed at an error rate of 0.5."""
    return max(1, math.ceil((z_value(confidence) / half_width) ** 2 * error * (1 - error)))


def bounded_error(error: float, rows: int, confidence: float) -> float:
    """The Agresti-Coull estimate. It is never 0, which would ask for no rows at all."""
    pseudo_rows = z_value(confidence) ** 2
    return (error * rows + pseudo_rows / 2) / (rows + pseudo_rows)
