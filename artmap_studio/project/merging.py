"""Two versions of a project made into one. No run is ever dropped because the other version lacks it."""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING

from artmap_studio.project.records import Project, SavedRun

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.data.table import Table


@dataclass(frozen=True, eq=False)
class Merged:
    project: Project  # its first runs are ours, in their order
    whole: bool  # false if their open data or column choices are in neither it nor any of its runs


def merge(base: Project, ours: Project, theirs: Project) -> Merged:
    """`ours` with what `theirs` has changed since both were `base`. Where both changed one thing, ours stands."""
    theirs = with_tables_of(ours, theirs)
    known, there = ({_identity(saved): saved for saved in each.runs} for each in (base, theirs))
    names = {saved.name for saved in ours.runs}

    def named(saved: SavedRun, name: str) -> SavedRun:
        name = next(each for n in count(1) if (each := name if n == 1 else f"{name} ({n})") not in names)
        names.add(name)
        return replace(saved, name=name)

    runs = []
    for saved in ours.runs:
        key = _identity(saved)
        was, other = known.get(key), there.pop(key, None)
        if was and other and saved.name == was.name != other.name:
            saved = named(saved, other.name)
        if other and other.run.cross_validation and not saved.run.cross_validation:
            saved = replace(saved, run=replace(saved.run, cross_validation=other.run.cross_validation))
        runs.append(saved)
    runs += [named(saved, saved.name) for key, saved in there.items() if key not in known]

    in_runs = [(saved.sources, saved.run.plan) for saved in runs]
    sources, plan = ours.sources, ours.plan
    # Their open data takes the place of ours only if we have not touched it, and nothing is lost by that.
    unchanged = (sources, plan) == (base.sources, base.plan)
    if unchanged and theirs.sources and (sources == theirs.sources or (sources, plan) in in_runs):
        sources, plan = theirs.sources, theirs.plan
    settings = theirs.settings if ours.settings == base.settings else ours.settings
    held = [(None, None), (base.sources, base.plan), (sources, plan), *in_runs]
    whole = any(choices == theirs.plan and _same_tables(tables, theirs.sources) for tables, choices in held)
    tables = [saved.runs.to_json() for saved in (*base.experiments, *ours.experiments)]  # which have their times
    experiments = (*ours.experiments, *(saved for saved in theirs.experiments if saved.runs.to_json() not in tables))
    project = replace(ours, sources=sources, plan=plan, settings=settings, runs=tuple(runs), experiments=experiments)
    return Merged(project, whole)


def next_run_name(taken: Collection[str]) -> str:
    """One that is named after another, such as "Run 1, checklist", takes no number."""
    numbered = sum(name.rpartition(", ")[0] not in taken for name in taken)
    return next(name for place in count(numbered + 1) if (name := f"Run {place}") not in taken)


def with_tables_of(ours: Project, theirs: Project) -> Project:
    """`theirs`, sharing the tables that `ours` has too, so that each is held and saved once."""
    shared = {
        sources: next((own for own in ours.all_sources if _same_tables(own, sources)), sources)
        for sources in theirs.all_sources
    }
    runs = tuple(replace(saved, sources=shared[saved.sources]) for saved in theirs.runs)
    return replace(theirs, sources=theirs.sources and shared[theirs.sources], runs=runs)


def _identity(saved: SavedRun) -> object:
    """A run is known by its measured times, which no other shares, and by what can be changed in it afterwards."""
    from artmap_studio.model.modelfile import classifier_to_json

    classifier = replace(saved.run.classifier, profiles=None)  # an old run gains them by being looked at
    text = json.dumps(classifier_to_json(classifier), sort_keys=True)
    return saved.run.seconds, json.dumps(json.loads(text, parse_int=float))  # a stored 0 comes back as 0.0


def _same_tables(one: Sources | None, other: Sources | None) -> bool:
    if one is other or not (one and other):
        return one is other
    return all(map(_same_table, (one.table, one.validation, one.test), (other.table, other.validation, other.test)))


def _same_table(one: Table | None, other: Table | None) -> bool:
    if one is other or not (one and other):
        return one is other
    if (one.name, one.path, one.names, one.options) != (other.name, other.path, other.names, other.options):
        return False
    return all(a.cells.equals(b.cells) for a, b in zip(one.columns, other.columns, strict=True))
