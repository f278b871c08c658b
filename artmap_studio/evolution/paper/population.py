"""The paper's population and its operators: confidence factors, tournaments, pruning, crossover and mutation."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np

from artmap_studio.art.families.catalogue import learning_family
from artmap_studio.art.jit import kernel
from artmap_studio.art.network import Network, split_parts
from artmap_studio.evolution.settings import Settings


@dataclass(frozen=True, eq=False)
class Population:
    """All networks end to end in one pool, so that a generation takes a few array operations whatever its size."""

    pool: Network
    starts: np.ndarray  # network i is the pool's categories from starts[i] to starts[i + 1]

    @classmethod
    def of(cls, networks: list[Network]) -> Self:
        weights, labels = zip(*((network.weights, network.labels) for network in networks), strict=True)
        pool = replace(networks[0], weights=np.concatenate(weights), labels=np.concatenate(labels))
        return cls(pool, np.cumsum([0] + [network.size for network in networks]))

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    def categories(self, member: int) -> np.ndarray:
        return np.arange(self.starts[member], self.starts[member + 1])

    def network(self, member: int) -> Network:
        return self.pool.subset(self.categories(member))

    def after(self, members: int) -> Self:
        """All but the first members."""
        first = self.starts[members]
        return type(self)(self.pool.subset(slice(first, None)), self.starts[members:] - first) if members else self


def fitness(errors: np.ndarray, sizes: np.ndarray, classes: int, size_max: int, size_weight: float) -> np.ndarray:
    """Eq. 3: error + alpha (size - Cat_min) / size_max."""
    return errors + size_weight * (sizes - classes) / size_max


def confidence_factors(population: Population, wins: np.ndarray, classes: int, accuracy_weight: float) -> np.ndarray:
    """Eq. 4: accuracy and frequency of selection, each relative to the best of that class in that network.

    `wins` counts the rows that each category won, and those of them that were of its class.
    """
    labels, picks = population.pool.labels, wins[:, 0].astype(float)
    accuracy = wins[:, 1] / np.maximum(picks, 1)
    members = len(population.starts) - 1
    peers = np.repeat(np.arange(members) * classes, population.sizes) + labels

    def relative(values: np.ndarray) -> np.ndarray:
        best = np.full(members * classes, 1e-300)
        np.maximum.at(best, peers, values)
        return values / best[peers]

    return accuracy_weight * relative(accuracy) + (1 - accuracy_weight) * relative(picks)


def tournaments(fitnesses: np.ndarray, count: int, size: int, rng: np.random.Generator) -> np.ndarray:
    entrants = rng.integers(len(fitnesses), size=(count, size))
    return entrants[np.arange(count), fitnesses[entrants].argmin(axis=1)]


@kernel
def _recombine(
    starts: Any, labels: Any, confidence: Any, parents: Any, cuts: Any, dice: Any, limit: int, best: Any, held: Any,
    out: Any, ends: Any,
) -> None:  # fmt: skip
    """Prune each pair of parents, then join the head of the first to the tail of the second, as indices in `out`.

    `dice` has a uniform number for each category of each parent, and is overwritten with 1 where it survives.
    """
    filled = rolled = 0
    for child in range(cuts.shape[0]):
        first = filled
        for label in range(held.shape[1]):
            held[1, label] = 0  # the classes in the child; row 0 has those in the pruned parent
        for side in range(2):
            start, end = starts[parents[2 * child + side]], starts[parents[2 * child + side] + 1]
            offset, rolled, survivors = rolled - start, rolled + end - start, 0
            for label in range(held.shape[1]):
                best[label], held[0, label] = -1, 0
            for j in range(start, end):
                label = labels[j]
                if best[label] < 0 or confidence[j] > confidence[best[label]]:
                    best[label] = j
                survives = dice[offset + j] < confidence[j]
                dice[offset + j] = survives
                held[0, label] |= survives
                survivors += survives
            for label in range(held.shape[1]):
                if best[label] >= 0 and not held[0, label]:
                    dice[offset + best[label]] = 1
                    survivors += 1

            cut, place = 1 + int(cuts[child, side] * survivors), 0
            for j in range(start, end):
                if dice[offset + j]:
                    place += 1
                    if (place > cut) == side:
                        out[filled] = j
                        filled += 1
                        held[1, labels[j]] += 1
        for label in range(held.shape[1]):
            if best[label] >= 0 and not held[1, label]:
                out[filled] = best[label]
                filled += 1
        excess, kept = filled - first - limit, first
        for place in range(first, filled):
            if excess > 0 and held[1, labels[out[place]]] > 1:
                held[1, labels[out[place]]] -= 1
                excess -= 1
            else:
                out[kept] = out[place]
                kept += 1
        ends[child] = filled = kept


def breed(
    population: Population, fitnesses: np.ndarray, confidence: np.ndarray, elites: np.ndarray, classes: int, limit: int,
    settings: Settings, rng: np.random.Generator,
) -> Population:  # fmt: skip
    """The next generation: the elites unchanged, then children of at most `limit` categories that lack no class."""
    pool, children = population.pool, len(fitnesses) - len(elites)
    parents = tournaments(fitnesses, 2 * children, settings.tournament, rng)
    dice = rng.random(population.sizes[parents].sum())
    inherited, ends = np.empty(len(dice) + classes, np.int64), np.empty(children, np.int64)
    best, held = np.empty(classes, np.int64), np.empty((2, classes), np.int64)
    cuts = rng.random((children, 2))
    _recombine(population.starts, pool.labels, confidence, parents, cuts, dice, limit, best, held, inherited, ends)
    inherited = inherited[: ends[-1]]

    # Mutating after crossover gives the same children as mutating before it, for half the work.
    bred = pool.subset(np.concatenate([*map(population.categories, elites), inherited]))
    elite_starts = [*accumulate(population.sizes[elites].tolist(), initial=0)]
    sd = (settings.mutation * (1 - confidence[inherited, None])).astype(np.float32)
    family = learning_family(pool.family_name)
    family.mutate(split_parts(family, bred.weights[elite_starts[-1] :], pool.features), pool.named_constants, sd, rng)
    return Population(bred, np.concatenate([elite_starts, elite_starts[-1] + ends]))
