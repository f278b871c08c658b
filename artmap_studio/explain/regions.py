"""Summing up, in a few conditions, where each category wins.

A category's own shape does not say that. Refinement puts a shape wherever it best parts the classes, which can be far
from the rows that it wins. So the conditions are fitted to those rows: greedily, by information gain, as in FOIL.
"""

from dataclasses import dataclass

import numpy as np

from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder
from artmap_studio.explain.conditions import Condition, span_phrase, values_phrase

_TRIMS = np.array([0, 0.02, 0.05, 0.1, 0.16])  # the shares of its rows that one limit may leave out
_MOST_OWN, _MOST_VARIABLES = 1000, 24
_SIBLING = 0.3  # a row that another category of the same class wins counts this much against a rule
_WORTHWHILE = 0.05  # a limit must shut out this many rows more than it loses, for each row that the category wins


@dataclass(frozen=True)
class _Variable:
    column: int  # a place in Encoder.inputs
    span: slice  # its features
    choices: int  # 0 for a number; else its codes, of which the last is "none of the features is set"


class Regions:
    """`x` is encoded rows, `winners` the category that wins each, and `labels` each category's class."""

    def __init__(self, encoder: Encoder, x: np.ndarray, winners: np.ndarray, labels: np.ndarray) -> None:
        self._encoder, self._x, self._winners, self._labels = encoder, x, winners, labels
        self._variables = _variables(encoder)
        self._cells = np.stack([_read(x, variable) for variable in self._variables])  # (variables, rows)
        self._mean, self._sd = x.mean(axis=0), x.std(axis=0) + 1e-3
        self._order = np.argsort(winners, kind="stable")
        self._starts = np.searchsorted(winners[self._order], np.arange(len(labels) + 1))
        self._others = np.random.default_rng(0).permutation(len(x))[: max(500_000 // len(labels), 300)]

    def describe(self, category: int, most: int) -> tuple[tuple[Condition, ...], float | None]:
        """Conditions on at most this many columns, and the share of its rows that meet them. None if it has none."""
        won = self._order[self._starts[category] : self._starts[category + 1]]
        if not len(won):
            return (), None
        own, others = won[:: len(won) // _MOST_OWN + 1], self._others[self._winners[self._others] != category]
        weights = np.where(self._labels[self._winners[others]] == self._labels[category], _SIBLING, 1.0)
        weights *= len(self._x) / len(self._others) * len(own) / len(won)  # as if both were sampled alike
        places = self._promising(own)
        inside, outside = self._cells[np.ix_(places, own)], self._cells[np.ix_(places, others)]
        purities = {}
        for row, place in enumerate(places):
            # Once each value stands for how purely it is the category's, a set of values is a lower limit too.
            if choices := self._variables[place].choices:
                mine, theirs = inside[row].astype(int), outside[row].astype(int)
                counts, rivals = np.bincount(mine, minlength=choices), np.bincount(theirs, weights, choices)
                purities[row] = (counts / (counts + rivals + 0.5)).astype(np.float32)
                inside[row], outside[row] = purities[row][mine], purities[row][theirs]
        limits, kept = _fit_limits(inside, outside, weights, list(purities), most)
        phrases: dict[int, list[str]] = {}
        for row, (low, high) in limits.items():
            variable = self._variables[places[row]]
            phrase = self._phrase(variable, low, high, purities.get(row))
            phrases.setdefault(variable.column, []).append(phrase)
        conditions = (Condition(self._encoder.columns[column], _joined(parts)) for column, parts in phrases.items())
        return tuple(conditions), kept / len(own)

    def _promising(self, own: np.ndarray) -> np.ndarray:
        """The variables along which these rows lie off the middle, or close together."""
        if len(self._variables) <= _MOST_VARIABLES:
            return np.arange(len(self._variables))
        x = self._x[own]
        promise = (np.abs(x.mean(axis=0) - self._mean) + np.abs(x.std(axis=0) - self._sd) / 2) / (self._sd + 0.1)
        promise = np.maximum.reduceat(promise, [variable.span.start for variable in self._variables])
        return np.sort(np.argsort(-promise, kind="stable")[:_MOST_VARIABLES])

    def _phrase(self, variable: _Variable, low: float, high: float, purity: np.ndarray | None) -> str:
        item = self._encoder.inputs[variable.column]
        if purity is None:
            return span_phrase(self._encoder.features[variable.span.start], low, high)
        if isinstance(item, CategoryEncoding):
            return values_phrase(item, purity[:-1] >= low, bool(purity[-1] >= low))
        return "missing" if purity[0] >= low else "not missing"


def _fit_limits(
    inside: np.ndarray, outside: np.ndarray, weights: np.ndarray, only_lower: list[int], most: int
) -> tuple[dict[int, list[float]], int]:
    """Lower and upper limits by variable, the most telling first, and how many inside rows are within them all."""
    count, variables = inside.shape[1], len(inside)
    inside, outside = np.vstack([inside, -inside]), np.vstack([outside, -outside])  # an upper limit is a lower one
    allowed = np.ones(2 * variables, bool)
    allowed[[variables + row for row in only_lower]] = False
    limits: dict[int, list[float]] = {}
    weights = weights.astype(np.float32)
    while allowed.any() and len(weights):
        before, rivals = inside.shape[1], float(weights.sum())
        cuts = np.sort(inside, axis=1)[:, (_TRIMS * before).astype(int), None]
        kept, let_in = (inside[:, None] >= cuts).sum(axis=-1), ((outside[:, None] >= cuts) * weights).sum(axis=-1)
        gains = kept * np.log(kept / (kept + let_in) * (before + rivals) / before)
        worthwhile = rivals - let_in - 1.5 * (before - kept) >= max(_WORTHWHILE * count, 0.2)
        gains[~(worthwhile & allowed[:, None] & (kept >= 0.6 * count))] = 0
        side, trim = np.unravel_index(gains.argmax(), gains.shape)
        if gains[side, trim] <= 0:
            break
        cut, upper, row = cuts[side, trim, 0], side >= variables, int(side % variables)
        limits.setdefault(row, [-np.inf, np.inf])[int(upper)] = float(-cut if upper else cut)
        still = outside[side] >= cut
        inside, outside, weights = inside[:, inside[side] >= cut], outside[:, still], weights[still]
        if len(limits) == most:
            allowed &= np.isin(np.arange(2 * variables) % variables, list(limits))
    return limits, inside.shape[1]


def _joined(phrases: list[str]) -> str:
    """A number's range and whether it is missing. The range of a missing number says nothing."""
    return "missing" if "missing" in phrases else " and ".join(phrases)


def _variables(encoder: Encoder) -> list[_Variable]:
    found = []
    for column, (item, span) in enumerate(zip(encoder.inputs, encoder.spans, strict=True)):
        if isinstance(item, CategoryEncoding):
            found.append(_Variable(column, span, len(item.values) + 1))
        else:
            found.append(_Variable(column, slice(span.start, span.start + 1), 0))
            found += [_Variable(column, slice(span.start + 1, span.stop), 2)] * item.indicator
    return found


def _read(x: np.ndarray, variable: _Variable) -> np.ndarray:
    part = x[:, variable.span]
    if not variable.choices:
        return part[:, 0]
    return np.where(part.any(axis=1), part.argmax(axis=1), variable.choices - 1).astype(np.float32)


def made_up_rows(encoder: Encoder, centres: np.ndarray, pull: np.ndarray) -> np.ndarray:
    """A row for each centre, to stand in for data: drawn from what the encoding knows of each column, then pulled
    this share of the way to the centre."""
    rng, x = np.random.default_rng(0), np.zeros(centres.shape, np.float32)
    for item, span in zip(encoder.inputs, encoder.spans, strict=True):
        centre = centres[:, span]
        if isinstance(item, CategoryEncoding):
            usual = 1 / np.arange(1, len(item.values) + 1) ** 1.5  # the values are listed commonest first
            picked = rng.choice(len(usual), len(x), p=usual / usual.sum())
            x[np.arange(len(x)), span.start + np.where(rng.random(len(x)) < pull, centre.argmax(axis=1), picked)] = 1
            continue
        feature, middle = item.features[0], item.features[0].from_units(item.fill)
        drawn = rng.random(len(x)) if len(item.knots) > 2 else rng.triangular(0, middle, 1, len(x))
        drawn += pull * (centre[:, 0] - drawn)
        x[:, span.start] = feature.from_units(feature.to_units(drawn).round()) if item.whole else drawn
        if item.indicator:
            missing = rng.random(len(x)) < 0.1 + pull * (centre[:, 1] - 0.1)
            x[missing, span] = middle, 1
    return x
