"""Measuring what a run owes to a column that gives the answer away."""

from dataclasses import replace

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.arrangement import Arrangement
from artmap_studio.data.caveats import Caveat
from artmap_studio.data.dataset import Dataset, Sources
from artmap_studio.data.words import listed, quoted
from artmap_studio.model.run import Run
from artmap_studio.model.training.trainer import train


def with_accuracy_without(run: Run, sources: Sources, job: Job | None = None) -> Run:
    """The run, whose caveats also say how the same settings do on the same rows without those columns.

    It is returned as it was if it has no such column, or if it or this second run is stopped.
    """
    arranged = without_giveaways(run.arrangement(sources))
    if arranged is None or run.stopped:
        return run
    job = job or Job()
    job.report(f"Training again without {listed([quoted(name) for name in _giveaways(run.caveats)])}")
    return with_accuracy_on(run, arranged, job)


def without_giveaways(arranged: Arrangement) -> Arrangement | None:
    """The same rows without the columns that give the answer away, if there are any."""
    if not (names := _giveaways(arranged.caveats)):
        return None
    kept = tuple(replace(each, used=False) if each.name in names else each for each in arranged.schema.columns)
    return replace(arranged, schema=replace(arranged.schema, columns=kept), caveats=())


def with_accuracy_on(run: Run, rest: Arrangement | Dataset, job: Job) -> Run:
    """As `with_accuracy_without`, given what `without_giveaways` left."""
    names = _giveaways(run.caveats)
    columns = listed([quoted(name) for name in names])
    try:
        without = train(rest, run.plan, run.settings, job.quiet())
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


def _giveaways(caveats: tuple[Caveat, ...]) -> list[str]:
    return [caveat.column for caveat in caveats if caveat.kind == "giveaway" and caveat.column]
