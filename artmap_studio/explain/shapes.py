"""Where a category's own shape lies along each of the user's columns, in words."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, Feature, NumberEncoding
from artmap_studio.model.profiles.bins import ANY, either, values_phrase

_EDGE = 0.005  # an encoded value this near 0 or 1 is at the end of the training range
_FEW_STEPS = 20  # whole numbers over a longer range read as measurements
_MOST_TELLING = 4


@dataclass(frozen=True)
class Extent:
    column: str
    phrase: str  # "18 to 35", "at least 3", "near 7.5", "male", "not C or Q", "missing" or ANY

    def __str__(self) -> str:
        return f"{self.column} is {self.phrase}"


class ShapeWording:
    """Words for the shapes of one network's categories. A column is given by its place in `Encoder.inputs`."""

    def __init__(self, encoder: Encoder, network: Network) -> None:
        self._encoder, self._starts = encoder, [span.start for span in encoder.spans]
        self._low, self._centres, self._high = network.extent()
        self._relevance, self._middle = network.relevance, self._centres.mean(axis=0)
        self._ignored = (np.maximum.reduceat(self._relevance, self._starts) < 0.01 * self._relevance.max()).tolist()

    def telling(self, category: int) -> tuple[Extent, ...]:
        """Along the few columns where it lies farthest from the other categories."""
        apart = np.maximum.reduceat(np.abs(self._centres[category] - self._middle) * self._relevance, self._starts)
        columns = np.argsort(-apart, kind="stable")[: 3 * _MOST_TELLING].tolist()
        extents = (self.extent(category, column) for column in columns)
        return tuple(each for each in extents if each.phrase != ANY)[:_MOST_TELLING]

    def extent(self, category: int, column: int) -> Extent:
        item, span = self._encoder.inputs[column], self._encoder.spans[column]
        centre = self._centres[category, span]
        if self._ignored[column]:
            return Extent(item.column, ANY)
        if isinstance(item, CategoryEncoding):
            return Extent(item.column, _leaning_phrase(item, centre))
        if item.indicator and centre[1] > 0.75:
            return Extent(item.column, "missing")
        low, high = float(self._low[category, span.start]), float(self._high[category, span.start])
        phrase = _range_phrase(self._encoder.features[span.start], low, high)
        if item.indicator and phrase != ANY and centre[1] > 0.4:
            phrase += ", or missing"
        elif item.indicator and phrase == ANY and centre[1] < 0.1:
            phrase = "not missing"
        return Extent(item.column, phrase)


def in_units(feature: Feature, encoded: float) -> str:
    """An encoded number in the column's units, with the digits that tell it from one 1% of the scale away."""
    below, value, above = feature.to_units([encoded - 0.01, encoded, encoded + 0.01]).tolist()
    if feature.whole and abs(value) < 1e12:
        return feature.shown(round(value), "{:.0f}".format)
    step = (above - below) / 2 * (100 if feature.percent else 1)
    return feature.shown(value, partial(_to_the_nearest, step))


def _to_the_nearest(step: float, value: float) -> str:
    decimals = -math.floor(math.log10(max(step, 1e-300)))
    if decimals > 7 or abs(value) >= 1e12:
        digits = decimals + math.floor(math.log10(abs(value))) + 1 if value else 1
        return f"{value:.{min(max(digits, 1), 16)}g}"
    # No thousands marks: 1,131 reads as a decimal in half the world, and years have none.
    text = f"{round(value, max(decimals, 0)) + 0.0:.{max(decimals, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def value_phrase(item: NumberEncoding | CategoryEncoding, encoded: np.ndarray) -> str:
    """One row's features of one column, read back as a cell."""
    if isinstance(item, CategoryEncoding):
        return (item.values[int(encoded.argmax())] or "empty") if encoded.any() else "another value"
    return "missing" if item.indicator and encoded[1] else in_units(item.features[0], float(encoded[0]))


def usual_phrase(item: NumberEncoding | CategoryEncoding) -> str:
    """The commonest value in training, or the median."""
    if isinstance(item, CategoryEncoding):
        return item.values[0] or "empty"
    return in_units(item.features[0], float(item.features[0].from_units(item.fill)))


def _span_phrase(feature: Feature, low: float, high: float) -> str:
    """Encoded limits, of which either may be infinite."""
    # Values past the training range are clipped to it, so a limit at its end is none.
    from_start, to_end = low <= 0, high >= 1
    if from_start and to_end:
        return ANY
    start, end = (in_units(feature, min(max(limit, 0), 1)) for limit in (low, high))
    if start == end and (feature.whole or not (from_start or to_end)):
        return start if feature.whole else f"near {start}"
    return f"at most {end}" if from_start else f"at least {start}" if to_end else f"{start} to {end}"


def _range_phrase(feature: Feature, low: float, high: float) -> str:
    if feature.whole and feature.knots[-1] - feature.knots[0] <= _FEW_STEPS:
        first, last = math.ceil(feature.to_units(low - 0.02)), math.floor(feature.to_units(high + 0.02))
        if first <= last:
            return _span_phrase(feature, feature.from_units(first), feature.from_units(last))
        return f"near {in_units(feature, (low + high) / 2)}"  # between two values, so named by the nearer
    if high - low < 0.04:
        return f"near {in_units(feature, (low + high) / 2)}"
    return _span_phrase(feature, 0 if low <= _EDGE else low, 1 if high >= 1 - _EDGE else high)


def _leaning_phrase(item: CategoryEncoding, centre: np.ndarray) -> str:
    """The values whose features the category is centred well towards."""
    phrase = values_phrase(item, (centre >= 0.45 * centre.max()) & (centre > 0))
    if phrase in (ANY, "not missing") and len(centre) > 1 and np.sort(centre)[-2] < 0.85 * centre.max():
        return f"leaning to {either(item, np.array([centre.argmax()]))}"
    return phrase
