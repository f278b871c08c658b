"""What the user is working on, as frozen records. Nothing here knows Qt, or imports anything heavy."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.evolution.settings import Settings

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.data.schema.plan import Plan
    from artmap_studio.model.classifier import Classifier
    from artmap_studio.model.run import Run

_numbers = count(1)


@dataclass(frozen=True, eq=False)
class KeptRun:
    """A run with the tables that it was trained on, which need not be those that are open now."""

    name: str
    run: Run
    sources: Sources
    number: int = field(default_factory=lambda: next(_numbers))  # stays through renaming; never used twice


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier to predict with."""

    name: str
    classifier: Classifier
    path: Path | None = None  # if it was opened from a file


@dataclass(frozen=True, eq=False)
class Session:
    sources: Sources | None = None
    plan: Plan | None = None  # there is one whenever there are sources
    settings: Settings = field(default_factory=Settings)
    runs: tuple[KeptRun, ...] = ()
    chosen: int | None = None  # the current run's number
    opened: Model | None = None  # stands in for the current run's classifier
    path: Path | None = None  # of the project file
    dirty: bool = False

    @property
    def current(self) -> KeptRun | None:
        return self.find(self.chosen)

    @property
    def title(self) -> str:
        return self.path.stem if self.path else self.sources.table.name if self.sources else ""

    def find(self, number: int | None) -> KeptRun | None:
        return next((kept for kept in self.runs if kept.number == number), None)

    def with_run(self, run: Run, sources: Sources) -> Session:
        taken = {kept.name for kept in self.runs}
        name = next(name for place in count(len(self.runs) + 1) if (name := f"Run {place}") not in taken)
        kept = KeptRun(name, run, sources)
        return replace(self, runs=(*self.runs, kept), chosen=kept.number, opened=None, dirty=True)

    def with_changed_run(self, changed: KeptRun) -> Session:
        runs = tuple(changed if kept.number == changed.number else kept for kept in self.runs)
        return replace(self, runs=runs, dirty=True)

    def without_run(self, number: int) -> Session:
        runs = tuple(kept for kept in self.runs if kept.number != number)
        chosen = self.chosen if self.chosen != number else runs[-1].number if runs else None
        return replace(self, runs=runs, chosen=chosen, dirty=True)
