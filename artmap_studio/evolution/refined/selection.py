"""How the refined method compares networks on validation rows, and which one it recommends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from artmap_studio.art.descent import Descent
from artmap_studio.art.scoring import assign
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.ranking import area_under_roc
from artmap_studio.evolution.records import Candidate, Peer, front_of
from artmap_studio.evolution.refined.effort import Effort

MOST_GIVEN_UP = 0.0005  # of fitness, for a smaller network that is within noise of the best
_ERROR_SHARE = 0.3  # of the fitness; the rest is smooth
_MOST_PRICE = 0.3  # of the best fitness


@dataclass(frozen=True, eq=False)
class Scorer:
    """Some validation rows, with what each counts for in the accuracy (they sum to 1) and in the fitness."""

    tiles: Tiles
    y: np.ndarray
    in_accuracy: np.ndarray
    in_fitness: np.ndarray
    held: np.ndarray  # the training rows that its fold holds out
    ranks: bool = False  # one of two classes is rare, so people are shown the AUC: the accuracy would say little

    def score(self, descent: Descent, workers: WorkerPool) -> tuple[float, np.ndarray, np.ndarray]:
        """The accuracy, each row's part of the fitness, and the lead of each row's own class.

        Fitness is a smoothed error rate: near misses count in part, so luck moves it less than a count of errors.
        """
        network, rows = descent.network, np.arange(len(self.y))
        winners, peaks = assign(network, self.tiles, int(network.labels.max()) + 1, workers)
        right, own = network.labels[winners] == self.y, peaks[rows, self.y]
        peaks[rows, self.y] = -np.inf
        lead = (own - peaks.max(axis=1)) * np.float32(descent.sharpness)
        doubt = 0.5 - 0.5 * np.tanh(0.5 * lead)  # the best rival's share of a softmax between the two
        losses = np.float32(_ERROR_SHARE) * ~right + doubt * doubt  # a squared error is about 0.7 of an error rate
        return min(float(self.in_accuracy[right].sum()), 1.0), self.in_fitness * losses, lead


@dataclass(frozen=True, eq=False)
class Member:
    """One of a population: a network for each fold, all made by the same changes, and how they did."""

    descents: tuple[Descent, ...]
    candidate: Candidate  # the first fold's
    born: int
    losses: np.ndarray  # each row's part of the fitness, over all folds
    fitness: float
    ranked: tuple[np.ndarray, np.ndarray] | None = None  # the first fold's leads and labels, if its scorer ranks

    @classmethod
    def scored(
        cls,
        descents: tuple[Descent, ...],
        blur: float,
        born: int,
        scorers: Sequence[Scorer],
        workers: WorkerPool,
        linear: bool = False,
    ) -> "Member":
        results = [scorer.score(descent, workers) for scorer, descent in zip(scorers, descents, strict=True)]
        peers = tuple(
            Peer(descents[fold].network, descents[fold].sharpness, blur, linear, fold, scorers[fold].held)
            for fold in range(1, len(descents))
        )
        candidate = Candidate(descents[0].network, results[0][0], descents[0].sharpness, blur, peers, linear)
        losses = np.concatenate([losses for _, losses, _ in results])
        ranked = (results[0][2], scorers[0].y) if scorers[0].ranks else None
        return cls(descents, candidate, born, losses, float(losses.sum()), ranked)

    @cached_property
    def shown(self) -> Candidate:
        """With its AUC, if it is ranked. The search does not need that, and most children are never shown."""
        if self.ranked is None:
            return self.candidate
        leads, y = self.ranked
        return replace(self.candidate, auc=area_under_roc(leads[y == 1], -leads[y == 0]))

    @property
    def size(self) -> int:
        return self.candidate.network.size

    def lead_over(self, other: "Member") -> float:
        """How much fitter it is, in standard errors of their paired difference."""
        error = float((other.losses - self.losses).std()) * math.sqrt(len(self.losses))
        return (other.fitness - self.fitness) / max(error, 1e-12)

    def merit(self, size_price: float) -> float:
        """Fitness with size priced in; lower is better."""
        return self.fitness + size_price * math.log2(self.size)


def price_among(members: Sequence[Member], effort: Effort) -> float:
    """The fall in fitness that doubling the size must buy.

    Where errors are rare, a share of them is enough. Where rows are few, it must also outweigh some luck.
    """
    fitness, rows = min(member.fitness for member in members), len(members[0].losses)
    return min(effort.size_price, _MOST_PRICE * fitness) + effort.luck * math.sqrt(fitness / rows)


def by_merit(members: Sequence[Member], effort: Effort) -> list[Member]:
    price = price_among(members, effort)
    return sorted(members, key=lambda member: member.merit(price))


def front_among(members: Sequence[Member]) -> list[Member]:
    """The front of accuracy against size."""
    by_candidate = {member.candidate: member for member in members}
    return [by_candidate[each] for each in front_of(by_candidate)]


def shown_front(members: Sequence[Member], best: Member) -> tuple[Candidate, ...]:
    """The sizes that people can choose from. The best is among them, whatever its luck on these rows."""
    by_size = {each.network.size: each for each in (*front_of(member.shown for member in members), best.shown)}
    return tuple(by_size[size] for size in sorted(by_size))


def or_smaller(best: Member, members: Sequence[Member]) -> Member:
    """Where the AUC is what counts, a smaller network that ranks the rows better takes the best one's place."""
    if best.ranked is None or len(best.descents) > 1:  # one fold's few rows would decide by luck
        return best
    return max([best, *(each for each in members if each.size < best.size)], key=lambda each: each.shown.quality)


def recommend(members: Sequence[Member], effort: Effort) -> Member:
    """The smallest network within noise of the best: within a standard error of their paired difference, and close."""
    cross_validated = len(members[0].descents) > 1  # then the front, on one fold's few rows, is mostly luck
    runners = sorted(members, key=lambda each: (each.size, each.fitness)) if cross_validated else front_among(members)
    best = by_merit(runners, effort)[0]
    rows = len(best.losses)

    def within_noise(member: Member) -> bool:
        return member.fitness - best.fitness <= MOST_GIVEN_UP + 0.5 / rows and best.lead_over(member) <= 1

    return next(member for member in runners if within_noise(member))
