"""What a family's module provides. Nothing outside those modules branches on the family.

There are three contracts, and a module need meet only those that it is used for. In the compiled parts, x is a row,
w weights, p a prepared category and c the constants: all pointers (see lanes.py).

A category is one float32 row of weights: the family's vector parts (m numbers each), then its scalar parts. A *score*
is the choice value T less a constant of the family's choosing, which changes no winner and no probability.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from artmap_studio.base.stored import stored

if TYPE_CHECKING:
    import numpy as np

SPARE = 4  # a prepared category has this many numbers more than its weights
Parts = Mapping[str, Any]  # by name: (categories, m) for a vector part, (categories, 1) for a scalar part
Misfits = Mapping[str, tuple[Any, Any]]  # by the part in whose place a move is: how far it is off, and the move's unit


@dataclass(frozen=True)
class ArtParameters:
    """The free parameters of ART training. Each family takes those that it has."""

    choice_parameter: float
    axis_ratio: float
    initial_spread: float
    least_axis_ratio: float = 1.0  # among networks that exchange categories, and so must share a span


@stored("LearningRules", "vigilance rate epsilon error_tolerance max_categories")
@dataclass(frozen=True)
class LearningRules:
    """How a row finds its category and changes it. Unlike the parameters, these leave no constant in the network."""

    vigilance: float = 0.0
    rate: float = 1.0
    epsilon: float = 1e-6  # of match tracking; this much is above float32's rounding
    error_tolerance: float = 0.0  # the largest share of a category's rows that may be of other classes
    max_categories: int | None = None  # at this size it goes on learning but makes no more


class Family(Protocol):
    """What scoring, explaining and exporting a network need. The first two functions are compiled."""

    NAME: str
    SHAPE: str  # what one category is called
    EXTENT: str  # what `extent` means, for a table's caption
    VECTORS: tuple[str, ...]
    SCALARS: tuple[str, ...]
    CONSTANTS: tuple[str, ...]  # numbers that all of a network's categories share

    def prepare(self, w: Any, c: Any, m: int, p: Any) -> None:
        """Work out, once, what scoring needs of a category."""

    def activate(self, x: Any, p: Any, m: int) -> tuple[Any, Any]:
        """The score and the match, as lanes. Either x or p points to lanes."""

    def score(self, xp: Any, x: Any, parts: Parts, constants: Mapping[str, float], m: int) -> Any:
        """The score as a formula, for explanations and exports; shaped like a scalar part.

        It uses + - * / and only these of `xp`: minimum, maximum, sqrt, log, and total (the sum over features).
        """

    def costs(self, x: np.ndarray, parts: Parts, constants: Mapping[str, float]) -> np.ndarray:
        """How much each feature of a row takes from each category's score."""

    def is_valid(self, parts: Parts, constants: Mapping[str, float]) -> bool: ...

    def extent(self, parts: Parts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each category starts, is centred and ends along each feature."""

    def outline(self, parts: Parts, across: int, up: int) -> np.ndarray:
        """Each category seen in the plane of two features, as closed polygons: (categories, points, 2)."""


class LearningFamily(Family, Protocol):
    """What ART training and the paper's evolution need as well. The first three functions are compiled."""

    # A row at a category's first vector part must score and match as well there as any row can.

    def uncommitted(self, c: Any, m: int) -> float:
        """The score that a category must beat to be chosen, in training, over making a new one."""

    def create(self, x: Any, c: Any, m: int, w: Any) -> None:
        """Fill in the category that one row makes."""

    def learn(self, x: Any, p: Any, c: Any, m: int, rate: float, w: Any) -> bool:
        """Let a category learn a row, at once if the rate is 1, and say whether it changed."""

    def constants(self, parameters: ArtParameters, m: int) -> tuple[float, ...]: ...

    def mutate(self, parts: Parts, constants: Mapping[str, float], sd: np.ndarray, rng: np.random.Generator) -> None:
        """Add Gaussian noise, in place, to one part of each category, with that category's standard deviation."""


class RefinableFamily(Family, Protocol):
    """What the refined method needs as well. The first two functions are compiled."""

    def gradient(
        self, x: Any, g: Any, s: Any, tiles: int, p: Any, m: int, work: Any, out: Any, relevance: Any
    ) -> float:
        """Carry g = dLoss/dScore back over `tiles` tiles of rows with scores s; `work` has two lanes for each tile.

        Sets `out` to the derivatives for `step`'s moves, adds those for the log of each feature's relevance to
        `relevance`, and returns the one for the log of the first constant.
        """

    def step(self, move: Any, unit: Any, stretch: Any, top: Any, c: Any, m: int, w: Any) -> None:
        """Move a category, following each feature as it is multiplied by `stretch`, and keep it valid.

        A move along a feature is in that feature's `unit`, and positions stay between 0 and its `top`.
        """

    def constants(self, parameters: ArtParameters, m: int) -> tuple[float, ...]: ...

    def around(self, centre: np.ndarray, sd: np.ndarray, share: np.ndarray, relevance: np.ndarray) -> Parts:
        """Categories to start refinement from, for clusters with these means, spreads and shares of the rows."""

    def placed(self, parts: Parts, centre: np.ndarray, scale: np.ndarray) -> Parts:
        """Copies of the categories at new centres, with their reach along each feature multiplied by `scale`."""

    def misfit(self, parts: Parts, mean: np.ndarray, sd: np.ndarray, unit: np.ndarray) -> Misfits:
        """How far each category is from depicting rows with this mean and spread, along the moves that can mend it."""
