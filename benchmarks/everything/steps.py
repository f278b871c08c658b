"""What an interface offers for timing, and what comes of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, product
from pathlib import Path

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.evolution.settings import METHODS

PATIENCE = 3600  # seconds; Mode 3 takes minutes on a million rows
SENSITIVITY, VOTERS, FOLDS = 0.9, 9, 5


@dataclass(frozen=True)
class Step:
    feature: str
    action: Callable[[], object]
    needed: bool = False  # by later steps, so it runs even if it is not to be timed


@dataclass(frozen=True)
class Timing:
    feature: str
    start: float  # as time.time()
    seconds: float
    processor_seconds: float
    peak: int = 0  # bytes, of the whole process
    stall: float | None = None  # this and the next two in milliseconds
    own_stall: float | None = None
    stop: float | None = None


@dataclass(frozen=True)
class Case:
    """One input through one interface."""

    data: Path
    features: tuple[str, ...]  # words, one of which a feature's name must hold to be timed
    turn: int | None  # which family meets which method; over three turns each meets each once. None is all at once

    @property
    def new_rows(self) -> Path:
        return self.file("new rows.csv")

    @property
    def fits_a_workbook(self) -> bool:
        """The Excel export refuses a network with this many columns or classes."""
        return self.data.stem not in ("wide", "classes")

    def file(self, name: str) -> Path:
        return self.data.with_name(name)

    def wants(self, feature: str) -> bool:
        return not self.features or any(word in feature for word in self.features)

    def among(self, steps: Iterable[Step]) -> Iterator[Step]:
        return (step for step in steps if step.needed or self.wants(step.feature))

    def card_steps(self, first: Step, *later: Step) -> list[Step]:
        """A checklist refuses a hundred classes."""
        return [] if self.data.stem == "classes" else self.chain(first, *later)

    def chain(self, first: Step, *later: Step) -> list[Step]:
        """Steps that all need the first."""
        return [replace(first, needed=any(self.wants(step.feature) for step in later)), *later]

    def trainings(self) -> list[tuple[str, str]]:
        """Methods and families. The last, which is refined, gives the model for later steps."""
        families, methods = list(FAMILY_TITLES), list(METHODS)[::-1]
        if self.turn is None:
            return [*product(methods, families), ("refined", "auto")]
        turns = list(zip(methods, cycle(families[self.turn :] + families[: self.turn])))
        return turns + [("refined", "auto")] * (self.data.stem == "small")

    def exports(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name != "excel" or self.fits_a_workbook]

    def training_steps(self, train: Callable[[str, str], object], later: Iterable[Step]) -> list[Step]:
        *first, last = (Step(f"train {m} {family}", partial(train, m, family)) for m, family in self.trainings())
        return [*first, self.chain(last, *later)[0]]
