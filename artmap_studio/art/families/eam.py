"""Ellipsoidal ARTMAP: a category has a centre, a unit direction (0 until it has one), a radius and an axis ratio.

With z = x - centre, dist = sqrt(|z|^2 - (1 - ratio^2) (direction . z)^2) / ratio, or |z| while there is no direction.
T = (span - radius - max(radius, dist)) / (span - 2 radius + beta), and the match is T's numerator over the span.
The score is T - 1.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from artmap_studio.art.families.contract import ArtParameters, Misfits, Parts
from artmap_studio.art.families.shapes import ellipses
from artmap_studio.art.jit import inline
from artmap_studio.art.lanes import Lanes, Pointer, fused, highest, maximum, shifted, spread, sqrt, total, where

NAME = "eam"
SHAPE = "ellipsoid"
EXTENT = "how far the ellipsoid reaches"
VECTORS = ("centre", "direction")
SCALARS = ("radius", "ratio")
CONSTANTS = ("choice_parameter", "span", "initial_ratio")

_RADIUS, _FLATNESS, _STRETCH, _BETA, _SLOPE, _PER_SPAN = range(6)  # a prepared category's numbers after its vectors
_LEAST_RATIO = 0.05
_MOST_RADIUS = 0.499  # of the span


@inline
def prepare(w: Pointer, c: Pointer, m: int, p: Pointer) -> None:
    directed = False
    for k in range(m):
        p[k] = w[k]
        p[m + k] = w[m + k]
        directed |= w[m + k] != 0
    radius, ratio = w[2 * m], w[2 * m + 1]
    p[2 * m + _RADIUS] = radius
    p[2 * m + _FLATNESS] = 1 - ratio * ratio
    p[2 * m + _STRETCH] = 1 / ratio if directed else 1.0
    p[2 * m + _BETA] = c[0]
    p[2 * m + _SLOPE] = 1 / (c[1] - 2 * radius + c[0])
    p[2 * m + _PER_SPAN] = -1 / c[1]


@inline
def _measure(x: Pointer, p: Pointer, m: int) -> tuple[Lanes, Lanes]:
    """The distance from the centre, and how far along the direction the row lies."""
    square = along = spread(0)
    for k in range(m):
        z = spread(x[k]) - p[k]
        square += z * z
        along += z * p[m + k]
    return sqrt(maximum(fused(-1 * p[2 * m + _FLATNESS] * along, along, square), 0)) * p[2 * m + _STRETCH], along


@inline
def activate(x: Pointer, p: Pointer, m: int) -> tuple[Lanes, Lanes]:
    radius = p[2 * m + _RADIUS]
    reach = maximum(_measure(x, p, m)[0], radius)
    score = (radius - reach - p[2 * m + _BETA]) * p[2 * m + _SLOPE]
    return score, fused(radius + reach, p[2 * m + _PER_SPAN], 1)


@inline
def uncommitted(c: Pointer, m: int) -> float:
    return -math.inf


@inline
def create(x: Pointer, c: Pointer, m: int, w: Pointer) -> None:
    for k in range(m):
        w[k] = x[k]
        w[m + k] = 0
    w[2 * m] = 0
    w[2 * m + 1] = c[2]


@inline
def learn(x: Pointer, p: Pointer, c: Pointer, m: int, rate: float, w: Pointer) -> bool:
    distance, radius = highest(_measure(x, p, m)[0]), w[2 * m]
    if distance <= radius * (1 + 1e-5):  # a row on the surface must not move it by rounding, epoch after epoch
        return False
    pull = 0.5 * rate * (1 - radius / distance)
    for k in range(m):
        z = x[k] - w[k]
        if radius == 0:
            w[m + k] = z / distance
        w[k] += pull * z
    w[2 * m] = 0.5 * ((2 - rate) * radius + rate * distance)
    return True


@inline
def gradient(
    x: Pointer, g: Pointer, s: Pointer, tiles: int, p: Pointer, m: int, work: Pointer, out: Pointer, relevance: Pointer
) -> float:
    """The moves are the centre, a turn of the direction, the radius and the log of the ratio."""
    slope, flatness, stretch = p[2 * m + _SLOPE], p[2 * m + _FLATNESS], p[2 * m + _STRETCH]
    plain = scored = outside = pulls = pulled_along = twist = spread(0)
    for t in range(tiles):
        distance, along = _measure(shifted(x, t * m), p, m)
        by_distance = where(distance > p[2 * m + _RADIUS], g[t] * -slope, 0)
        pull = by_distance * (stretch * stretch) / maximum(distance, 1e-6)
        work[2 * t], work[2 * t + 1] = pull, pull * along
        plain += g[t]
        scored += g[t] * s[t]
        outside += by_distance
        pulls += by_distance * distance
        pulled_along += pull * along
        twist += pull * along * along
    lengthwise, turning, by_size = flatness * total(pulled_along), total(twist), slope * total(scored)
    for k in range(m):
        shift = turn = square = spread(0)
        for t in range(tiles):
            z = x[t * m + k] - p[k]
            pulled = work[2 * t] * z
            shift += pulled
            square += pulled * z
            turn += work[2 * t + 1] * z
        direction, turned = p[m + k], total(turn)
        out[k] = lengthwise * direction - total(shift)
        out[m + k] = flatness * (turning * direction - turned)
        relevance[k] += total(square) - flatness * direction * turned
    out[2 * m] = 2 * by_size - total(outside)
    out[2 * m + 1] = turning / (stretch * stretch) - total(pulls)
    return -p[2 * m + _BETA] * (slope * total(plain) + by_size)


@inline
def step(move: Pointer, unit: Pointer, stretch: Pointer, top: Pointer, c: Pointer, m: int, w: Pointer) -> None:
    zero = length = units = np.float32(0)
    for k in range(m):
        centre = w[k] * stretch[k] + move[k] * unit[k]
        centre = centre if centre > zero else zero
        w[k] = centre if centre < top[k] else top[k]
        w[m + k] += move[m + k]
        length += w[m + k] * w[m + k]
        units += unit[k]
    shrink = np.float32(1 / math.sqrt(length + 1e-30))
    for k in range(m):
        w[m + k] *= shrink
    radius = w[2 * m] + move[2 * m] * units / m
    ratio = w[2 * m + 1] * (1 + move[2 * m + 1])
    w[2 * m] = 0.0 if radius < 0 else _MOST_RADIUS * c[1] if radius > _MOST_RADIUS * c[1] else radius
    w[2 * m + 1] = _LEAST_RATIO if ratio < _LEAST_RATIO else 1.0 if ratio > 1 else ratio


def constants(parameters: ArtParameters, m: int) -> tuple[float, ...]:
    span = math.sqrt(m) / min(parameters.axis_ratio, parameters.least_axis_ratio)
    return parameters.choice_parameter, span, parameters.axis_ratio


def _ratio(xp: Any, parts: Parts) -> Any:
    """The axis ratio, or 1 for a category with no direction yet."""
    return xp.maximum(parts["ratio"], 1.0 - xp.total(parts["direction"] * parts["direction"]))


def score(xp: Any, x: Any, parts: Parts, constants: Mapping[str, float], m: int) -> Any:
    radius, ratio, beta = parts["radius"], _ratio(xp, parts), constants["choice_parameter"]
    z = x - parts["centre"]
    along = xp.total(z * parts["direction"])
    distance = xp.sqrt(xp.maximum(xp.total(z * z) - (1.0 - ratio * ratio) * along * along, 0.0)) / ratio
    return (xp.maximum(distance - radius, 0.0) + beta) / (2.0 * radius - (constants["span"] + beta))


def costs(x: np.ndarray, parts: Parts, constants: Mapping[str, float]) -> np.ndarray:
    radius, direction = parts["radius"], parts["direction"]
    ratio = np.where(direction.any(axis=-1, keepdims=True), parts["ratio"], 1)
    z = x - parts["centre"]
    lengthwise = (z * direction).sum(axis=-1, keepdims=True) * direction
    squares = ((z - lengthwise) / ratio + lengthwise) ** 2  # they sum to dist^2
    square = squares.sum(axis=-1, keepdims=True)
    lost = np.maximum(np.sqrt(square) - radius, 0) / (constants["span"] - 2 * radius + constants["choice_parameter"])
    return lost * squares / np.maximum(square, 1e-30)


def is_valid(parts: Parts, constants: Mapping[str, float]) -> bool:
    radius, ratio = parts["radius"], parts["ratio"]
    length = np.linalg.norm(parts["direction"], axis=-1, keepdims=True)
    fits = (radius >= 0) & (2 * radius <= constants["span"]) & (ratio >= 1e-3) & (ratio <= 1)
    fits &= (length == 0) | (np.abs(length - 1) < 1e-3)
    return constants["choice_parameter"] > 0 and constants["span"] > 0 and bool(fits.all())


def mutate(parts: Parts, constants: Mapping[str, float], sd: np.ndarray, rng: np.random.Generator) -> None:
    centre, radius, ratio = parts["centre"], parts["radius"], parts["ratio"]
    np.clip(centre + rng.standard_normal(centre.shape, np.float32) * sd, 0, 1, out=centre)
    noise = rng.standard_normal(sd.shape, np.float32) * sd
    resize = rng.random(sd.shape) < 0.5
    np.clip(radius + noise * resize, 0, _MOST_RADIUS * constants["span"], out=radius)
    np.clip(ratio + noise * ~resize, _LEAST_RATIO, 1, out=ratio)


def around(centre: np.ndarray, sd: np.ndarray, share: np.ndarray, relevance: np.ndarray) -> Parts:
    """The direction is only a start, and must not be 0, which no gradient leaves."""
    direction = sd * relevance * np.where(centre > 0.5, 1, -1)
    length = np.linalg.norm(direction, axis=-1, keepdims=True)
    shape = {"direction": direction / length, "radius": 0.1 * length, "ratio": np.full_like(length, 0.7)}
    return {"centre": centre * relevance, **shape}


def placed(parts: Parts, centre: np.ndarray, scale: np.ndarray) -> Parts:
    return {**parts, "centre": centre, "radius": parts["radius"] * np.minimum(scale.mean(axis=-1, keepdims=True), 1)}


def misfit(parts: Parts, mean: np.ndarray, sd: np.ndarray, unit: np.ndarray) -> Misfits:
    radius = 0.5 * np.linalg.norm(sd, axis=-1, keepdims=True)
    return {"centre": (parts["centre"] - mean, unit), "radius": (parts["radius"] - radius, unit.mean())}


def extent(parts: Parts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    centre, ratio = parts["centre"], parts["ratio"]
    reach = parts["radius"] * np.sqrt(ratio**2 + (1 - ratio**2) * parts["direction"] ** 2)
    return centre - reach, centre, centre + reach


def outline(parts: Parts, across: int, up: int) -> np.ndarray:
    direction = parts["direction"][:, [across, up]]
    radius, ratio = parts["radius"][..., None], parts["ratio"][..., None]
    shadow = ratio**2 * np.eye(2) + (1 - ratio**2) * direction[:, :, None] * direction[:, None, :]
    return ellipses(parts["centre"][:, [across, up]], radius**2 * shadow)
