"""What a project holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.base.files import fingerprints
from artmap_studio.base.stored import stored
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.settings import Settings

if TYPE_CHECKING:  # these load numpy, which the first window does not wait for
    from artmap_studio.data.dataset import Sources
    from artmap_studio.experiments.keeping import SavedExperiment
    from artmap_studio.model.run import Run


@stored("SavedRun", "name run sources")
@dataclass(frozen=True, eq=False)
class SavedRun:
    name: str
    run: Run
    sources: Sources  # the tables that it was trained on, which need not be the ones that are open now


@stored("Project", "sources plan settings runs current experiments")
@dataclass(frozen=True, eq=False)
class Project:
    sources: Sources | None = None  # the open data
    plan: Plan | None = None
    settings: Settings = field(default_factory=Settings)
    runs: tuple[SavedRun, ...] = ()
    current: int | None = None  # the place in `runs` of the one on show
    experiments: tuple[SavedExperiment, ...] = ()

    @property
    def all_sources(self) -> list[Sources]:
        """The open data and that of each run, once each."""
        return list(dict.fromkeys(filter(None, (self.sources, *(saved.sources for saved in self.runs)))))

    def fingerprints(self, home: Path | None) -> set[str]:
        """Of the files behind its tables, for `check_output`. `home` is the project's own file."""
        found: set[str] = set()
        tried = (origin.sources for saved in self.experiments for origin in saved.design.origins if origin.sources)
        for table in (table for sources in (*self.all_sources, *tried) for table in sources.tables):
            found.update(table.fingerprints)
            if not table.fingerprints:  # format 1 has only a name and a path, and the folder may have moved
                for path in (table.path, home and home.parent / table.name):
                    found.update(fingerprints(path) if path else ())
        return found
