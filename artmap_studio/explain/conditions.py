"""Where a category lies along each of the user's columns, in words."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from artmap_studio.data.encoding.encoder import CategoryEncoding, Feature, NumberEncoding
from artmap_studio.data.words import as_in_column, category_key
from artmap_studio.model.classifier import Classifier

ANY = "anything"
_EDGE = 0.005  # an encoded value this near 0 or 1 is at the end of the training range
_FEW_STEPS = 20  # whole numbers over a longer range read as measurements
_MOST_VALUES = 4  # named in one phrase


@dataclass(frozen=True)
class Condition:
    column: str
    phrase: str  # "18 to 35", "at least 3", "about 7.5", "male", "not C or Q", "missing" or ANY

    def __str__(self) -> str:
        return f"{self.column} is {self.phrase}"


class Wording:
    """Words for the shapes of one classifier's categories. A column is given by its place in `Encoder.inputs`."""

    def __init__(self, classifier: Classifier) -> None:
        self._encoder = classifier.encoder
        self._low, self._centres, self._high = classifier.network.extent()
        relevance = classifier.network.relevance
        self._ignored = (by_column(classifier, relevance >= 0.01 * relevance.max()) == 0).tolist()

    def condition(self, category: int, column: int) -> Condition:
        item, span = self._encoder.inputs[column], self._encoder.spans[column]
        centre = self._centres[category, span]
        if self._ignored[column]:
            return Condition(item.column, ANY)
        if isinstance(item, CategoryEncoding):
            return Condition(item.column, _leaning_phrase(item, centre))
        if item.indicator and centre[1] > 0.75:
            return Condition(item.column, "missing")
        low, high = float(self._low[category, span.start]), float(self._high[category, span.start])
        phrase = _range_phrase(self._encoder.features[span.start], low, high)
        if item.indicator and phrase != ANY and centre[1] > 0.4:
            phrase += ", or missing"
        elif item.indicator and phrase == ANY and centre[1] < 0.1:
            phrase = "not missing"
        return Condition(item.column, phrase)

    def exactly(self, category: int, column: int) -> str:
        """Where the category lies along a column of numbers, not rounded to the values that the column can have."""
        feature = replace(self._encoder.features[place := self._encoder.spans[column].start], whole=False)
        return _range_phrase(feature, float(self._low[category, place]), float(self._high[category, place]))

    def conditions(self, category: int) -> tuple[Condition, ...]:
        """One for every column, in the encoder's order."""
        return tuple(self.condition(category, column) for column in range(len(self._encoder.inputs)))


def by_column(classifier: Classifier, values: np.ndarray) -> np.ndarray:
    """Sum the last axis, which has an entry for each feature, into one for each column."""
    return np.add.reduceat(values, [span.start for span in classifier.encoder.spans], axis=-1)


def in_units(feature: Feature, encoded: float) -> str:
    """An encoded number in the column's units, with the digits that tell it from one 1% of the scale away."""
    below, value, above = feature.to_units([encoded - 0.01, encoded, encoded + 0.01]).tolist()
    if feature.whole and abs(value) < 1e12:
        return str(round(value))
    step = (above - below) / 2 * (100 if feature.percent else 1)
    return as_in_column(value, feature.percent, partial(_to_the_nearest, step))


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


def span_phrase(feature: Feature, low: float, high: float) -> str:
    """Encoded limits, of which either may be infinite."""
    # Values past the training range are clipped to it, so a limit at its end is none.
    from_start, to_end = low <= 0, high >= 1
    if from_start and to_end:
        return ANY
    start, end = (in_units(feature, min(max(limit, 0), 1)) for limit in (low, high))
    if start == end and (feature.whole or not (from_start or to_end)):
        return start if feature.whole else f"about {start}"
    return f"at most {end}" if from_start else f"at least {start}" if to_end else f"{start} to {end}"


def values_phrase(item: CategoryEncoding, wanted: np.ndarray, unlisted: bool = False) -> str:
    """`wanted` is a mask over the listed values. `unlisted` is whether the rarer ones are wanted too."""
    chosen, left_out = np.flatnonzero(wanted), np.flatnonzero(~wanted)
    if not len(left_out):
        return ANY if unlisted or item.complete else "one of the usual values"
    if not len(chosen):
        return "none of the usual values"
    if len(chosen) > 1 and not any(category_key(item.values[place]) for place in left_out):
        return "not missing"
    if unlisted or (item.complete and len(chosen) > max(2, len(left_out))):
        return "not " + _either(item, left_out)
    return _either(item, chosen)


def _range_phrase(feature: Feature, low: float, high: float) -> str:
    if feature.whole and feature.knots[-1] - feature.knots[0] <= _FEW_STEPS:
        first, last = math.ceil(feature.to_units(low - 0.02)), math.floor(feature.to_units(high + 0.02))
        if first <= last:
            return span_phrase(feature, feature.from_units(first), feature.from_units(last))
        return f"about {feature.to_units((low + high) / 2):.1f}"  # between two of its values
    if high - low < 0.04:
        return f"about {in_units(feature, (low + high) / 2)}"
    return span_phrase(feature, 0 if low <= _EDGE else low, 1 if high >= 1 - _EDGE else high)


def _leaning_phrase(item: CategoryEncoding, centre: np.ndarray) -> str:
    """The values whose features the category is centred well towards."""
    phrase = values_phrase(item, (centre >= 0.45 * centre.max()) & (centre > 0))
    if phrase in (ANY, "not missing") and len(centre) > 1 and np.sort(centre)[-2] < 0.85 * centre.max():
        return f"leaning to {_either(item, np.array([centre.argmax()]))}"
    return phrase


def _either(item: CategoryEncoding, places: np.ndarray) -> str:
    names = [item.values[place] or "empty" for place in places[:_MOST_VALUES]]
    if len(places) > _MOST_VALUES:
        names.append(f"{len(places) - _MOST_VALUES} more")
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
