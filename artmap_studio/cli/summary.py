"""Results in words, for a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from artmap_studio.data.words import counted, listed, quoted
from artmap_studio.evolution.settings import SHAPES

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Dataset
    from artmap_studio.model.run import Run
    from artmap_studio.model.scores import Scores

_MOST_CLASSES = 30  # in the table by class


def describe_data(dataset: Dataset) -> list[tuple[str, str]]:
    schema, classes, used = dataset.schema, dataset.classes, dataset.encoder.columns
    aside = [
        f"{quoted(column.name)} ({(column.reason or 'as asked') if not column.used else 'does not vary in training'})"
        for column in schema.columns
        if schema.role(column.name) in ("input", "ignored") and column.name not in used
    ]
    return [
        ("Rows", str(dataset.account)),
        ("Target", f"{quoted(schema.target)}, with {len(classes):,} classes: {listed(list(map(quoted, classes)), 6)}"),
        ("Inputs", f"{counted(len(used), 'column')}: {listed(list(map(quoted, used)), 8)}"),
        *([("Set aside", listed(aside, 12))] if aside else []),
    ]


def describe_run(run: Run) -> list[tuple[str, str]]:
    from artmap_studio.evaluate.decision_words import describe_decision, was_balanced_unasked

    network = run.classifier.network
    size = f"{network.size:,} categor{'y' if network.size == 1 else 'ies'}"
    lines = [
        ("Network", f"{SHAPES[network.family_name]}, {size}"),
        ("Search", f"{counted(len(run.history), 'step')} in {run.seconds.total:.2f} s. {run.reason}"),
    ]
    if len(run.outcome.by_family) > 1:
        tried = [
            f"{item.network.family_name} {item.accuracy:.1%} with {item.network.size:,}"
            for item in run.outcome.by_family
        ]
        lines.append(("Families", f"{', '.join(tried)} (validation rows)"))
    if len(run.outcome.front) > 1:
        front = [f"{item.network.size:,}: {item.accuracy:.1%}" for item in run.outcome.front]
        lines.append(("Sizes", f"{', '.join(front)} (validation rows; choose with --pick)"))
    before = "" if run.classifier.provenance.fitted_on == "training" else ", before the last fit"
    lines.append(("Validation", f"{run.validation.accuracy:.1%} of {counted(run.validation.rows, 'row')}{before}"))
    undo = " --decide accuracy undoes this." * was_balanced_unasked(run)
    lines.append(("Decision", describe_decision(run) + undo))
    lines.append(("Test", describe_scores(run.test) if run.test else "no test rows"))
    return lines


def describe_scores(scores: Scores) -> str:
    low, high = scores.interval
    return (
        f"{scores.accuracy:.1%} of {counted(scores.rows, 'row')} (95% interval {low:.1%} to {high:.1%}); "
        f"balanced {scores.balanced_accuracy:.1%}"
    )


def by_class(scores: Scores, classes: tuple[str, ...], heading: str) -> str:
    """A table of recall and precision; of many classes, the ones that are found least often."""
    rows, recall, precision = scores.confusion.sum(axis=1), scores.recall, scores.precision
    shown = sorted(recall.argsort(kind="stable")[:_MOST_CLASSES])
    names = [quoted(classes[place])[1:-1] for place in shown]
    width = max(map(len, [*names, "Class"]))
    lines = [f"{'Class':{width}}  {heading:>10}  {'Recall':>7}  {'Precision':>9}"]
    for name, place in zip(names, shown, strict=True):
        shares = ["-" if share != share else f"{share:.1%}" for share in (recall[place], precision[place])]
        lines.append(f"{name:{width}}  {rows[place]:>10,}  {shares[0]:>7}  {shares[1]:>9}")
    if len(shown) < len(classes):
        lines.append(f"These are the {len(shown)} of {len(classes):,} classes with the lowest recall.")
    return "\n".join(lines)


def aligned(lines: list[tuple[str, str]]) -> str:
    return "\n".join(f"{title:<11} {text}" for title, text in lines)
