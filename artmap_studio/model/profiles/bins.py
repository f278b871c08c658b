"""One column's rows sorted into a few bins, and words for a set of those bins."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.data.encoding.encoder import CategoryEncoding, NumberEncoding
from artmap_studio.data.words import alternatives, natural_order

ANY = "anything"
_QUANTILES = np.sort([*np.linspace(0, 1, 31), 0.01, 0.02, 0.98, 0.99])  # small categories lie in the tails
_FEW_STEPS = 100  # whole numbers over a longer range read as measurements
MOST_VALUES = 6  # named in one phrase
_SLACK = 2e-7  # for float32's rounding, so that a value on an edge is not put below it


@dataclass(frozen=True, eq=False)
class NumberBins:
    """Bin k holds the numbers from edge k - 1 up to, but without, edge k. A last bin holds the missing ones."""

    item: NumberEncoding
    edges: np.ndarray  # round numbers in the column's units
    codes: np.ndarray  # each row's bin
    only: np.ndarray  # the one number that a bin's rows all have, or NaN

    @property
    def count(self) -> int:
        return len(self.edges) + 2

    def phrase(self, wanted: np.ndarray) -> str:
        """`wanted` is a mask over the bins, whose numbers are one stretch."""
        places = wanted[:-1].nonzero()[0]
        if not len(places):
            return "missing"
        if len(places) > len(self.edges):
            return "not missing"
        return self._stretch(int(places[0]), int(places[-1])) + ", or missing" * bool(wanted[-1])

    def _stretch(self, first: int, last: int) -> str:
        if first == last and not np.isnan(self.only[first]):
            return self._written(self.only[first])
        if last == len(self.edges):
            return f"at least {self._written(self.edges[first - 1])}"
        counted = self.item.whole and self.edges[last] - self.item.knots[0] <= _FEW_STEPS
        end = self._written(self.edges[last] - counted)
        if first == 0:
            return f"at most {end}" if counted else f"under {end}"
        return f"{self._written(self.edges[first - 1])} to {'' if counted else 'under '}{end}"

    def _written(self, number: float) -> str:
        return self.item.shown(float(number) + 0.0, "{:.12g}".format)


@dataclass(frozen=True, eq=False)
class ValueBins:
    """A bin for each listed value, and a last one for the rarer values."""

    item: CategoryEncoding
    codes: np.ndarray

    @property
    def count(self) -> int:
        return len(self.item.values) + 1

    def phrase(self, wanted: np.ndarray) -> str:
        return values_phrase(self.item, wanted[:-1], bool(wanted[-1]))


def binned(item: NumberEncoding | CategoryEncoding, x: np.ndarray) -> NumberBins | ValueBins:
    """`x` has this column's features only, with a row for each."""
    if isinstance(item, CategoryEncoding):
        places = np.arange(len(x), 0, -1, dtype=np.float32)
        return ValueBins(item, len(x) - np.einsum("f,fr->r", places, x).astype(np.intp))
    feature, missing = item.features[0], x[1] > 0.5 if item.indicator else np.zeros(x.shape[1], bool)
    rising = np.sort(x[0] if missing.all() else x[0, ~missing])
    values = feature.to_units(np.unique(rising[(_QUANTILES * (len(rising) - 1)).astype(int)]))
    edges = _round_edges(values.round() if item.whole else values, item.whole)
    limits = (feature.from_units(edges) - _SLACK).astype(np.float32)
    codes = np.add.reduce((x[0] >= limits[:, None]).view(np.uint8), 0, np.uint8).astype(np.intp)
    codes[missing] = len(edges) + 1
    ends = np.concatenate([[0], np.searchsorted(rising, limits), [len(rising)]])
    lowest, highest = (rising[np.clip(places, 0, len(rising) - 1)] for places in (ends[:-1], ends[1:] - 1))
    only = np.where((lowest == highest) & item.whole, feature.to_units(lowest).round(), np.nan)
    return NumberBins(item, edges, codes, only)


def _round_edges(values: np.ndarray, whole: bool) -> np.ndarray:
    """Between each two rising values, the roundest number that is above the first and not above the second."""
    values = np.unique(values)
    low, high = values[:-1], values[1:]
    steps = 10.0 ** np.floor(np.log10(high - low)) * np.array([[100], [10], [5], [1]])
    steps = np.maximum(steps, 1) if whole else steps
    tried = (np.floor(low / steps + 1e-3) + 1) * steps
    fits = tried <= high + 1e-3 * (high - low)
    return np.unique(tried[fits.argmax(axis=0), np.arange(len(low))][fits.any(axis=0)])


def values_phrase(item: CategoryEncoding, wanted: np.ndarray, unlisted: bool = False) -> str:
    """`wanted` is a mask over the listed values. `unlisted` is whether the rarer ones are wanted too."""
    chosen, left_out = np.flatnonzero(wanted), np.flatnonzero(~wanted)
    if not len(left_out):
        return ANY if unlisted or item.complete else "one of the usual values"
    if not len(chosen):
        return "none of the usual values"
    others = unlisted or item.complete  # naming those that are left out then says the same
    if others and len(chosen) > 1 and not any(item.values[place] for place in left_out):
        return "not missing"
    if unlisted and len(chosen) < len(left_out):
        return f"{either(item, chosen)}, or a rarer value"
    if unlisted or (others and len(chosen) > max(2, len(left_out))):
        return "not " + either(item, left_out)
    return either(item, chosen)


def either(item: CategoryEncoding, places: np.ndarray) -> str:
    names = sorted((item.values[place] or "empty" for place in places[:MOST_VALUES]), key=natural_order)
    if len(places) > MOST_VALUES:
        return alternatives(names, f"{len(places) - MOST_VALUES} more")
    return alternatives(names)
