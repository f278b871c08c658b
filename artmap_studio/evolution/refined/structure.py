"""The refined method's changes of structure. Each leaves every class a category; gradient steps then refine it."""

from dataclasses import replace

import numpy as np

from artmap_studio.art.descent import Batches
from artmap_studio.art.families.catalogue import refinable_family
from artmap_studio.art.lanes import WIDTH
from artmap_studio.art.network import Network, join_parts
from artmap_studio.art.scoring import assign
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool

_SEARCHED_TILES = 512  # for errors
_SHRINK = 0.7  # a new category is a smaller copy of the one that won its rows, so that it wins them instead


def grow(network: Network, count: int, batches: Batches, rng: np.random.Generator, workers: WorkerPool) -> Network:
    """Add categories where errors gather: among rows of one class that one category wins wrongly."""
    first = rng.integers(max(len(batches.x) - _SEARCHED_TILES, 0) + 1)
    tiles, y, weights = (part[first : first + _SEARCHED_TILES] for part in (batches.x, batches.y, batches.weights))
    y, weights = y.ravel().astype(np.intp), weights.ravel()
    winners = assign(network, Tiles(tiles, len(y)), workers=workers)[0]
    wrong = np.flatnonzero((network.labels[winners] != y) & (weights > 0))
    if not len(wrong):
        return network
    _, groups = np.unique(winners[wrong] * batches.classes + y[wrong], return_inverse=True)
    chances = weights[wrong] * np.sqrt(np.bincount(groups, weights[wrong]))[groups]
    seeds = rng.choice(len(wrong), count, p=chances / chances.sum())

    x = tiles[wrong // WIDTH, :, wrong % WIDTH] * network.relevance
    centres = np.empty((count, network.features))
    for place, seed in enumerate(seeds):
        group = x[groups == groups[seed]][:500]
        centres[place] = group[_squares(group, x[seed]).argsort()[: len(group) // 3 + 1]].mean(axis=0)
    new = _placed(network.subset(winners[wrong[seeds]]), centres, _SHRINK)
    return _joined(network, replace(new, labels=y[wrong[seeds]].astype(np.int32)))


def prune(network: Network, count: int, worth: np.ndarray, rng: np.random.Generator) -> Network:
    """Drop the categories that would be missed least, give or take some luck."""
    left, keep = np.bincount(network.labels), np.ones(network.size, bool)
    for category in (worth * rng.lognormal(0, 0.5, network.size)).argsort():
        if count and left[network.labels[category]] > 1:
            left[network.labels[category]] -= 1
            keep[category], count = False, count - 1
    return network.subset(keep)


def merge(network: Network, count: int, worth: np.ndarray, rng: np.random.Generator) -> Network:
    """Fold weak categories into their nearest neighbour of the same class, which moves towards them and widens."""
    centres, mass = _centres(network).astype(float), np.maximum(worth, 1e-9)
    keep, scale = np.ones(network.size, bool), np.ones((network.size, 1))
    for weak in (mass * rng.lognormal(0, 1, network.size)).argsort():
        peers = np.flatnonzero(keep & (network.labels == network.labels[weak]) & (np.arange(network.size) != weak))
        if len(peers):
            host = peers[_squares(centres[peers], centres[weak]).argmin()]
            mass[host] += mass[weak]
            centres[host] += mass[weak] / mass[host] * (centres[weak] - centres[host])
            keep[weak], scale[host], count = False, 1.1, count - 1
        if not count:
            break
    return _placed(network, centres, scale).subset(keep)


def cross(mother: Network, father: Network, rng: np.random.Generator) -> Network:
    """Each class's categories from one parent or the other, in the mother's relevance."""
    classes = mother.labels.max() + 1
    his = rng.permutation(classes) < rng.integers(1, classes // 2 + 1)
    given, ratio = father.subset(his[father.labels]), mother.relevance / father.relevance
    return _joined(mother.subset(~his[mother.labels]), _placed(given, _centres(given) * ratio, np.clip(ratio, 0.2, 5)))


def _centres(network: Network) -> np.ndarray:
    return network.family.extent(network.parts)[1]


def _squares(points: np.ndarray, point: np.ndarray) -> np.ndarray:
    return ((points - point) ** 2).sum(axis=1)


def _placed(network: Network, centres: np.ndarray, scale: np.ndarray | float) -> Network:
    parts = refinable_family(network.family_name).placed(network.parts, centres, np.broadcast_to(scale, centres.shape))
    return replace(network, weights=join_parts(network.family, parts))


def _joined(first: Network, second: Network) -> Network:
    weights, labels = np.concatenate([first.weights, second.weights]), np.concatenate([first.labels, second.labels])
    return replace(first, weights=weights, labels=labels)
