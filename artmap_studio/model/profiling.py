"""Finding what sets each category's training rows apart from the others.

A category's own shape does not say that: refinement puts a shape wherever it best parts the classes, which can be far
from the rows that it wins. All categories are worked out together, a column at a time, so that it costs a run little.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.checklist.lists import Checklist
from artmap_studio.data.dataset import Part
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.profiles.bins import MOST_VALUES, NumberBins, ValueBins, binned
from artmap_studio.model.profiles.records import OCTILES, Profile, Profiles, Trait

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 10_000, 500, 2_000_000
_MOST_COLUMNS, _MOST_TRAITS = 32, 4
_MOST_LEFT_OUT = 0.12  # of a category's rows, by one limit
_LEAST_COVERED = 0.6  # of its rows, by all its traits together
_LEAST_GAP = 0.12  # between a trait's share of the category's rows and of the others
_PER_VALUE = 0.025  # what naming one more value of a text column must add to that gap
_PROBED = 40_000  # categories times the rows that are tried against their traits
_LEAST_NEW = 0.02  # of the other rows: those that a further trait must rule out, lest it only repeat the earlier ones


def profiled(classifier: Classifier, train: Part, workers: WorkerPool | None = None) -> Classifier:
    """With profiles of these rows as its decision shares them out. A checklist only has its rows counted."""
    if classifier.checklist and isinstance(classifier.network, Checklist):
        return replace(classifier, networks=(classifier.network.counted_as(classifier.checklist, train.x, train.y),))
    if not len(train.y):
        return replace(classifier, profiles=None)
    chosen = _sample(len(train.y), min(max(_MOST_CELLS // train.x.shape[1], _LEAST_ROWS), _MOST_ROWS))
    x, y, encoder = train.x[chosen], train.y[chosen], classifier.encoder
    winners = classifier.winners_by_voter(x, workers)
    rows = np.bincount(winners.ravel(), minlength=classifier.size)
    right = np.bincount(winners[classifier.labels[winners] == y], minlength=classifier.size)
    features = np.ascontiguousarray(x.T)
    columns = _telling_columns(classifier, features, winners[0])
    bins = [binned(encoder.inputs[column], features[encoder.spans[column]]) for column in columns]
    traits, covered = _traits(bins, winners, rows)
    profiles = tuple(map(Profile, rows.tolist(), right.tolist(), covered.tolist(), map(tuple, traits)))
    spread = np.sort(features[:, :: len(x) // 1000 + 1], axis=1)
    octiles = spread[:, ((np.arange(OCTILES) + 0.5) / OCTILES * spread.shape[1]).astype(int)].T
    return replace(classifier, profiles=Profiles(len(x), profiles, octiles.astype(float).round(3).astype(np.float32)))


def with_profiles(classifier: Classifier, train: Part) -> Classifier:
    """A run from an older project has none, but its rows are at hand."""
    return classifier if classifier.profiles else profiled(classifier, train)


def _sample(rows: int, most: int) -> np.ndarray | slice:
    return slice(None) if rows <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _telling_columns(classifier: Classifier, features: np.ndarray, winners: np.ndarray) -> list[int]:
    """Those whose means differ most between the first voter's categories, and that the voters heed."""
    spans = classifier.encoder.spans
    if len(spans) <= _MOST_COLUMNS:
        return list(range(len(spans)))
    order = np.argsort(winners, kind="stable")
    _, starts, counts = np.unique(winners[order], return_index=True, return_counts=True)
    centred = features[:, order] - features.mean(axis=1, keepdims=True)
    between = (np.add.reduceat(centred, starts, axis=1) ** 2 / counts).sum(axis=1)
    heeded = np.mean([each.relevance / each.relevance.max() for each in classifier.networks], axis=0)
    merits = between / (np.einsum("fr,fr->f", centred, centred) + 1e-6) * np.sqrt(heeded)
    merits = np.maximum.reduceat(merits, [span.start for span in spans])
    return sorted(np.argsort(-merits, kind="stable")[:_MOST_COLUMNS].tolist())


def _traits(
    bins: list[NumberBins | ValueBins], winners: np.ndarray, rows: np.ndarray
) -> tuple[list[list[Trait]], np.ndarray]:
    """Each category's traits, and how many of its rows have them all. `winners` is (voters, rows)."""
    size, total = len(rows), winners.shape[1]
    masks, shares, each_merits = zip(*(_best_bins(each, winners, rows) for each in bins), strict=True)
    merits = np.array(each_merits)
    ranked = np.argsort(-merits, axis=0, kind="stable")[: 2 * _MOST_TRAITS]
    starts = np.cumsum([0, *(each.count for each in bins)])
    wanted, codes = np.hstack(masks), np.stack([each.codes + start for each, start in zip(bins, starts, strict=False)])
    categories, probes = np.arange(size), np.arange(0, total, total // min(max(_PROBED // size, 100), 1000) + 1)
    covering = np.ones(winners.shape, bool)  # the rows that have all of their own category's traits so far
    alike = np.all([(winners[voter, probes] != categories[:, None]) for voter in range(len(winners))], axis=0)
    others = np.maximum(alike.sum(axis=1), 1)  # `alike` is the other categories' rows that have them too
    traits: list[list[Trait]] = [[] for _ in categories]
    counts, phrases = np.zeros(size, int), dict[tuple[int, bytes], str]()
    for columns in ranked:
        open_to_more = (merits[columns, categories] > 0) & (counts < _MOST_TRAITS)
        if not open_to_more.any():
            break
        meets = covering & wanted[winners, codes[columns[winners], np.arange(total)]]
        still = alike & wanted[categories[:, None], codes[:, probes][columns]]
        taken = open_to_more & (np.bincount(winners[meets], minlength=size) >= _LEAST_COVERED * rows)
        taken &= (counts < 2) | (alike.sum(axis=1) - still.sum(axis=1) >= _LEAST_NEW * others)
        covering, alike = np.where(taken[winners], meets, covering), np.where(taken[:, None], still, alike)
        counts += taken
        for category, column in zip(np.flatnonzero(taken).tolist(), columns[taken].tolist(), strict=True):
            mask = masks[column][category]
            if (key := (column, mask.tobytes())) not in phrases:
                phrases[key] = bins[column].phrase(mask)
            traits[category].append(Trait(bins[column].item.column, phrases[key], *shares[column][category].tolist()))
    return traits, np.bincount(winners[covering], minlength=size)


def _best_bins(
    bins: NumberBins | ValueBins, winners: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each category: a mask of the bins that best hold its rows, their share of those rows and of the others, and a
    merit, which is above 0 if they are worth naming."""
    counts = np.bincount((winners * bins.count + bins.codes).ravel(), minlength=len(rows) * bins.count)
    counts, rest = counts.reshape(len(rows), -1), np.maximum(len(bins.codes) - rows, 1)
    own = counts / np.maximum(rows, 1)[:, None]
    other = (counts.sum(axis=0) // len(winners) - counts) / rest[:, None]
    if isinstance(bins, NumberBins):
        mask, price = _stretch(own, other), np.zeros(len(rows))
    else:
        mask, price = _value_set(own, other)
    share, elsewhere = (own * mask).sum(axis=1), (other * mask).sum(axis=1)
    overall = (share * rows + elsewhere * rest) / (rows + rest)
    luck = np.sqrt(np.abs(overall * (1 - overall)) * (1 / np.maximum(rows, 1) + 1 / rest))
    merits = np.where(share - elsewhere >= _LEAST_GAP, share - elsewhere - price - np.minimum(2 * luck, 0.4), 0)
    return mask, np.column_stack([share, elsewhere]).round(4), merits


def _stretch(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The gap between the shares adds up over bins, so the two limits and the missing bin are chosen apart."""
    numbers = np.arange(own.shape[1] - 1)
    lower, upper = _left_out(own[:, :-1], other[:, :-1]), _left_out(own[:, -2::-1], other[:, -2::-1])

    def kept(limit: _Limit, opposite: _Limit) -> np.ndarray:
        """A limit must shut out many of the other rows, or a good part of those that the opposite limit lets in."""
        return np.where(limit.gain > np.clip(0.3 * (1 - opposite.shut_out), 0.01, _LEAST_GAP / 2), limit.bins, 0)

    first, last = kept(lower, upper), numbers[-1] - kept(upper, lower)
    inside = (numbers >= first[:, None]) & (numbers <= last[:, None]) & (own[:, -1:] < 1 - _MOST_LEFT_OUT)
    return np.column_stack([inside, own[:, -1] > np.minimum(other[:, -1], _MOST_LEFT_OUT)])


class _Limit(NamedTuple):
    """For each category."""

    bins: np.ndarray  # how many of the leading ones it leaves out
    gain: np.ndarray
    shut_out: np.ndarray  # the share of the other rows that are in those


def _left_out(own: np.ndarray, other: np.ndarray) -> _Limit:
    lost, shut_out = np.cumsum(own, axis=1), np.cumsum(other, axis=1)
    gains = np.where(lost <= _MOST_LEFT_OUT, shut_out - 1.5 * lost, 0)
    each, best = np.arange(len(own)), gains.argmax(axis=1)
    return _Limit(best + 1, gains[each, best], shut_out[each, best])


def _value_set(own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Either the few values that its rows have or all but the few that they lack, and the price of naming those."""
    each = np.arange(len(own))
    order = np.argsort(other - own, axis=1, kind="stable")  # the most its own first
    held, gaps = (np.cumsum(np.take_along_axis(shares, order, axis=1), axis=1) for shares in (own, own - other))
    sizes = np.arange(1, own.shape[1] + 1)
    prices = _PER_VALUE * (np.minimum(sizes, sizes[::-1]) - 1)
    allowed = (held >= 1 - 2 * _MOST_LEFT_OUT) & (np.minimum(sizes, sizes[::-1] - 1) <= MOST_VALUES)
    last = np.where(allowed, gaps - prices, -np.inf).argmax(axis=1)
    mask = np.zeros(own.shape, bool)
    mask[each[:, None], order] = sizes <= last[:, None] + 1
    mask[:, -1] &= (own[:, -1] + other[:, -1]).any()  # no row need have a rarer value
    return mask, prices[last]
