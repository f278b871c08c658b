"""What a project holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from artmap_studio.base.stored import stored
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.settings import Settings

if TYPE_CHECKING:  # these load numpy, which the first window does not wait for
    from artmap_studio.data.dataset import Sources
    from artmap_studio.model.run import Run


@stored("SavedRun", "name run sources")
@dataclass(frozen=True, eq=False)
class SavedRun:
    name: str
    run: Run
    sources: Sources  # the tables that it was trained on, which need not be the ones that are open now


@stored("Project", "sources plan settings runs current")
@dataclass(frozen=True, eq=False)
class Project:
    sources: Sources | None = None  # the open data
    plan: Plan | None = None
    settings: Settings = field(default_factory=Settings)
    runs: tuple[SavedRun, ...] = ()
    current: int | None = None  # the place in `runs` of the one on show
