"""What the user is working on, as frozen records. Nothing here knows Qt, or imports anything heavy."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.evolution.settings import Settings
from artmap_studio.project.merging import next_run_name
from artmap_studio.project.records import Project, SavedRun

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.data.schema.plan import Plan
    from artmap_studio.experiments.keeping import SavedExperiment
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
    experiments: tuple[SavedExperiment, ...] = ()

    @property
    def current(self) -> KeptRun | None:
        return self.find(self.chosen)

    @property
    def title(self) -> str:
        return self.path.stem if self.path else self.sources.table.name if self.sources else ""

    @property
    def project(self) -> Project:
        runs = tuple(SavedRun(kept.name, kept.run, kept.sources) for kept in self.runs)
        current = self.runs.index(self.current) if self.current else None
        return Project(self.sources, self.plan, self.settings, runs, current, self.experiments)

    @property
    def at_stake(self) -> bool:
        """Whether a small change leaves something to save. Before there is any work, it is not worth a question."""
        return self.dirty or self.path is not None

    def find(self, number: int | None) -> KeptRun | None:
        return next((kept for kept in self.runs if kept.number == number), None)

    def with_run(self, run: Run, sources: Sources) -> Session:
        kept = KeptRun(next_run_name([kept.name for kept in self.runs]), run, sources)
        return replace(self, runs=(*self.runs, kept), chosen=kept.number, opened=None, dirty=True)

    def with_changed_run(self, changed: KeptRun) -> Session:
        runs = tuple(changed if kept.number == changed.number else kept for kept in self.runs)
        return replace(self, runs=runs, dirty=True)

    def with_merged(self, saved: Session, merged: Project) -> Session:
        """Take in the work of others that saving `saved` has found, and keep what was changed here meanwhile."""
        now = dict(zip(saved.runs, merged.runs, strict=False))
        runs = [
            replace(kept, name=new.name, run=new.run)
            if (new := now.get(kept)) and (new.name, new.run) != (kept.name, kept.run)
            else kept
            for kept in self.runs
        ]
        opened = merged if (self.sources, self.plan) == (saved.sources, saved.plan) else self
        runs += [KeptRun(new.name, new.run, new.sources) for new in merged.runs[len(saved.runs) :]]
        return replace(
            self,
            sources=opened.sources,
            plan=opened.plan,
            settings=merged.settings if self.settings == saved.settings else self.settings,
            runs=tuple(runs),
            experiments=self.experiments + merged.experiments[len(saved.experiments) :],
            chosen=self.chosen or (runs[-1].number if runs else None),
        )

    def without_run(self, number: int) -> Session:
        runs = tuple(kept for kept in self.runs if kept.number != number)
        chosen = self.chosen if self.chosen != number else runs[-1].number if runs else None
        return replace(self, runs=runs, chosen=chosen, dirty=True)
