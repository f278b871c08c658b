"""A small made-up problem whose search calls every kernel."""

import numpy as np

from artmap_studio.data.encoding.encoder import Encoder, NumberEncoding
from artmap_studio.evolution.records import Problem


def small_problem() -> Problem:
    encoder = Encoder((NumberEncoding("x", (0.0, 1.0), (0.0, 1.0), 0.5, cuts=(0.25, 0.5, 0.75)),))
    x = np.linspace(0.01, 1, 80, dtype=np.float32)[:, None]
    y = (x[:, 0] > 0.5).astype(np.int32)
    return Problem(x, y, x, y, 2, encoder=encoder)
