"""Geometry that the round families share."""

import numpy as np

_ANGLES = np.linspace(0, 2 * np.pi, 41)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)


def ellipses(centres: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Polygons for the ellipses (x - centre)' shape^-1 (x - centre) = 1, from (n, 2) centres and (n, 2, 2) shapes."""
    squares, axes = np.linalg.eigh(shapes)
    half_axes = axes * np.sqrt(np.maximum(squares, 0))[:, None, :]
    return centres[:, None, :] + _CIRCLE @ half_axes.transpose(0, 2, 1)
