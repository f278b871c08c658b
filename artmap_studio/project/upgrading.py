"""What a project of version 1 lacks, worked out as that version would have."""

from dataclasses import replace

from artmap_studio.data.splitting.splitter import split_rows
from artmap_studio.project.records import Project, SavedRun


def with_splits(project: Project) -> Project:
    """Version 1 kept no split. It dealt the rows again from a run's schema and seed, and so does this, once."""
    plan = project.plan
    if plan and plan.split.split == "stratified":  # it was the default, so the next run takes today's
        plan = plan.with_split(split="auto")
    return replace(project, plan=plan, runs=tuple(map(_with_split, project.runs)))


def _with_split(saved: SavedRun) -> SavedRun:
    run = saved.run
    split, _ = split_rows(saved.sources, run.schema, run.settings.seed, version_1=True)
    return replace(saved, run=replace(run, split=split))
