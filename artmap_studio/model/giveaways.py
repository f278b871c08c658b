"""Measuring what a run owes to a column that gives the answer away."""

from dataclasses import replace

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.dataset import Sources
from artmap_studio.data.words import listed, quoted
from artmap_studio.model.run import Run
from artmap_studio.model.training import train


def with_accuracy_without(run: Run, sources: Sources, job: Job | None = None) -> Run:
    """The run, whose caveats also say how the same settings do on the same rows without those columns.

    It is returned as it was if it has no such column, or if it or this second run is stopped.
    """
    names = [caveat.column for caveat in run.caveats if caveat.kind == "giveaway" and caveat.column]
    if not names or run.stopped:
        return run
    job, columns = job or Job(), listed([quoted(name) for name in names])
    job.report(f"Training again without {columns}")
    kept = tuple(replace(column, used=False) if column.name in names else column for column in run.schema.columns)
    arranged = replace(run.arrangement(sources), schema=replace(run.schema, columns=kept), caveats=())
    try:
        without = train(arranged, run.plan, run.settings, job.quiet())
    except (Cancelled, UserError):  # a setting may name that column
        return run
    if without.stopped:
        return run
    scores, part = without.test or without.validation, "test" if without.test else "validation"
    sentence = (
        f" Without {'it' if len(names) == 1 else columns}, the accuracy on the same {part} rows is "
        f"{scores.accuracy:.1%} (balanced {scores.balanced_accuracy:.1%})."
    )
    return run.with_caveats(
        tuple(
            replace(each, text=each.text + sentence, accuracy_without=scores.accuracy) if each.column in names else each
            for each in run.caveats
        )
    )
