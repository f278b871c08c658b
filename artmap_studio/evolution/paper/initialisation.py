"""The first generation. The paper leaves its parameters open, and they decide the final size.

Eq. 3 prices a category against the first generation's most accurate network, and pruning rarely improves a large
network. So some are coarse, for problems that a few large shapes can solve, and some are fine, for the rest.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.art.families.contract import ArtParameters
from artmap_studio.art.learner import Learner, untrained
from artmap_studio.art.network import Network
from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.paper.population import Population
from artmap_studio.evolution.records import Problem
from artmap_studio.evolution.settings import Settings

LARGEST = 2000  # categories: noisy data would add them in step with its rows


@dataclass(frozen=True)
class Kind:
    """A share of the first networks, whose vigilances are spread evenly over a range."""

    share: float
    lowest_vigilance: float
    highest_vigilance: float
    axis_ratio: float = 1.0
    initial_spread: float = 1.0


@dataclass(frozen=True)
class Defaults:
    choice_parameter: float
    epochs: int
    room: float  # the categories allowed beyond one a class, over the square root of the number of training cells
    kinds: tuple[Kind, ...]  # the coarsest first


DEFAULTS = {
    "fam": Defaults(0.01, 5, 1.6, (Kind(1.0, 0.0, 0.8),)),
    "eam": Defaults(0.001, 3, 1.1, (Kind(0.6, 0.0, 0.5), Kind(0.4, 0.82, 0.93, axis_ratio=0.6))),
    "gam": Defaults(0.01, 1, 1.1, (Kind(0.6, 0.0, 0.5, initial_spread=4.0), Kind(0.4, 0.0, 0.2, initial_spread=0.15))),
}


def largest_size(problem: Problem, settings: Settings, family: str) -> int:
    usual = problem.classes + min(round(DEFAULTS[family].room * math.sqrt(problem.train_x.size)), LARGEST)
    return max(settings.max_categories or usual, problem.classes)


def initial_settings(family: str, settings: Settings) -> list[tuple[float, ArtParameters]]:
    """Each first network's vigilance and parameters. What the settings give holds for all of them."""
    defaults, count = DEFAULTS[family], settings.population
    ends = np.round(np.cumsum([0, *(kind.share for kind in defaults.kinds)]) * count).astype(int)
    members = [
        (float(vigilance), kind)
        for kind, size in zip(defaults.kinds, np.diff(ends), strict=True)
        for vigilance in np.linspace(kind.lowest_vigilance, kind.highest_vigilance, size)
    ]
    vigilances = [vigilance for vigilance, _ in members]
    low, high = settings.lowest_vigilance, settings.highest_vigilance
    if low is not None or high is not None:
        low = low or 0.0
        vigilances = np.linspace(low, max(low, *vigilances) if high is None else high, count).tolist()
    beta = settings.choice_parameter or defaults.choice_parameter
    least_ratio = settings.axis_ratio or min(kind.axis_ratio for _, kind in members)
    parameters = (
        ArtParameters(
            beta, settings.axis_ratio or kind.axis_ratio, settings.initial_spread or kind.initial_spread, least_ratio
        )
        for _, kind in members
    )
    return list(zip(vigilances, parameters, strict=True))


def first_population(
    problem: Problem, settings: Settings, family: str, seeds: list[np.random.SeedSequence], workers: WorkerPool
) -> Population:
    """Each first network sees the rows in its own order."""
    rules = replace(settings.rules, max_categories=largest_size(problem, settings, family))
    planned = initial_settings(family, settings)

    def train(member: int) -> Network:
        vigilance, parameters = planned[member]
        start = untrained(family, problem.train_x.shape[1], parameters)
        learner = Learner(start, problem.classes, replace(rules, vigilance=vigilance))
        order = np.random.default_rng(seeds[member]).permutation(len(problem.train_y))
        for _ in range(settings.epochs or DEFAULTS[family].epochs):
            if not len(learner.present(problem.train_x, problem.train_y, order, workers.job)):
                break
        return learner.network()

    return Population.of(workers.map(train, range(settings.population)[::-1]))  # the slowest first
