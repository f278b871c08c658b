"""What goes into a search and what comes out. All of it is frozen, so it can cross threads."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from artmap_studio.base.stored import stored
from artmap_studio.checklist.lists import AnyNetwork
from artmap_studio.data.encoding.encoder import Encoder

NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a search may see. It has no test rows, so they can influence nothing.

    Rows are float32 in [0, 1]; labels are int32 from 0, and every class has a training row.
    """

    train_x: np.ndarray
    train_y: np.ndarray
    validation_x: np.ndarray
    validation_y: np.ndarray
    classes: int
    train_units: np.ndarray | None = None  # training rows with the same number stay together in a fold
    ordered: bool = False  # the units are stretches of a series
    encoder: Encoder | None = None  # a checklist needs the columns behind the features,
    positive: int = 1  # and the class whose risk it states


@stored("Seconds", "training validation refinement algorithm")
@dataclass(frozen=True)
class Seconds:
    """Measured wall time, as in eq. 1, with gradient steps as a fourth part."""

    training: float = 0.0
    validation: float = 0.0
    refinement: float = 0.0
    algorithm: float = 0.0

    @property
    def total(self) -> float:
        return sum(vars(self).values())

    def __add__(self, other: "Seconds") -> "Seconds":
        return Seconds(**{part: spent + getattr(other, part) for part, spent in vars(self).items()})


@stored("Peer", "network sharpness blur linear fold rows")
@dataclass(frozen=True, eq=False)
class Peer:
    """A network beside a candidate: a fellow voter, or its counterpart on another fold."""

    network: AnyNetwork
    sharpness: float | None
    blur: float
    linear: bool = False
    fold: int = 0  # the first holds out the validation rows,
    rows: np.ndarray = field(default_factory=lambda: NO_ROWS)  # and each other these training rows


@stored("Candidate", "network accuracy sharpness blur peers linear auc")
@dataclass(frozen=True, eq=False)
class Candidate:
    """A network with its accuracy on validation rows, which it was not fitted on (balanced, if that was asked for)."""

    network: AnyNetwork
    accuracy: float
    sharpness: float | None = None  # of the softmax that it was refined with, if it was
    blur: float = 0.1  # the noise that rows get while it is refined, in standard deviations
    peers: tuple[Peer, ...] = ()
    linear: bool = False  # it was fitted in closed form, not by gradient steps
    auc: float | None = None  # on the same rows; checklists have it, and so have networks for a rare class

    @property
    def quality(self) -> float:
        """What its front is drawn by."""
        return self.accuracy if self.auc is None else self.auc

    @property
    def with_peers(self) -> tuple[Peer, ...]:
        return Peer(self.network, self.sharpness, self.blur, self.linear), *self.peers


@stored("Check", "patterns_seen accuracy size")
@dataclass(frozen=True)
class Check:
    """The one network of a training mode, as it stood when it was scored on the validation rows."""

    patterns_seen: int  # training rows presented so far
    accuracy: float
    size: int


def _with_check(data: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept a training mode's error and size in the places of a population's means."""
    if (seen := data.get("patterns_seen")) is None:
        return data
    check = {"patterns_seen": seen, "accuracy": 1 - data["mean_fitness"], "size": int(data["mean_size"])}
    return data | {"check": check, "mean_fitness": math.nan, "mean_size": math.nan}


@stored(
    "Generation",
    "number track best best_fitness mean_fitness mean_size sample_size seconds progress front check",
    upgrade=_with_check,
)
@dataclass(frozen=True, eq=False)
class Generation:
    """One step of a search: a generation of an evolution, or a check during plain training."""

    number: int  # from 1
    track: str  # the family, where families are searched one after another; a plot starts a new line when it changes
    best: Candidate  # what this track would choose now
    best_fitness: float  # lower is better; in the training modes it is the error of `best`
    mean_fitness: float  # both means are of the population, so they are NaN in the training modes
    mean_size: float
    sample_size: int  # validation rows behind these figures
    seconds: Seconds  # spent on this step alone
    progress: float  # a guess at the share of the whole search that is done
    front: tuple[Candidate, ...] = ()  # accuracy against size, by rising size, with `best`; refined only
    check: Check | None = None  # the three training modes only


@stored("Outcome", "best front by_family kept reason size_max counts")
@dataclass(frozen=True, eq=False)
class Outcome:
    """The end of a search. Accuracies are on the whole validation set."""

    best: Candidate
    front: tuple[Candidate, ...]  # holds `best`
    by_family: tuple[Candidate, ...]  # the choice of each family that was tried
    kept: int  # the number of the generation that `best` comes from
    reason: str  # why the search ended, as a sentence for users; empty if it was stopped
    size_max: int | None = None  # eq. 3's; the paper's method only
    counts: np.ndarray | None = None  # a learner's, for `best`; the training modes with an error tolerance only

    @classmethod
    def of(cls, best: Candidate, kept: int, reason: str) -> Self:
        """The outcome of a search that offers one network."""
        return cls(best, (best,), (best,), kept, reason)


def front_of(candidates: Iterable[Candidate]) -> tuple[Candidate, ...]:
    """Those of higher quality than every smaller one, by rising size."""
    front: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: (each.network.size, -each.quality)):
        if not front or candidate.quality > front[-1].quality:
            front.append(candidate)
    return tuple(front)
