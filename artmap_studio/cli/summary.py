"""Results in words, for a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from artmap_studio.data.words import counted, listed, quoted

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Dataset
    from artmap_studio.model.run import Run


def describe_data(dataset: Dataset) -> list[tuple[str, str]]:
    schema, classes, used = dataset.schema, dataset.classes, dataset.encoder.columns
    encoded = set(used)
    undoable = dataset.account.inferred and dataset.plan.split.split == "auto"
    aside = [
        f"{quoted(column.name)} ({(column.reason or 'as asked') if not column.used else 'does not vary in training'})"
        for column in schema.columns
        if schema.role(column.name) in ("input", "ignored") and column.name not in encoded
    ]
    return [
        ("Rows", str(dataset.account) + " (To undo that: --split stratified)" * undoable),
        ("Target", f"{quoted(schema.target)}, with {len(classes):,} classes: {listed(list(map(quoted, classes)), 6)}"),
        ("Inputs", f"{counted(len(used), 'column')}: {listed(list(map(quoted, used)), 8)}"),
        *([("Set aside", listed(aside, 12))] if aside else []),
    ]


def describe_run(run: Run) -> list[tuple[str, str]]:
    from artmap_studio.checklist.lists import length
    from artmap_studio.evaluate.decision_words import describe_decision, was_balanced_unasked
    from artmap_studio.evaluate.statements import quality_text
    from artmap_studio.evaluate.verdict import shape_text, size_text, verdict

    lines = [
        ("Network", f"{shape_text(run.classifier)}, {size_text(run.classifier)}"),
        ("Search", f"{counted(len(run.history), 'step')} in {run.seconds.total:.2f} s. {run.reason}"),
    ]
    if len(run.outcome.by_family) > 1:
        tried = [
            f"{item.network.family_name} {quality_text(item)} with {item.network.size:,}"
            for item in run.outcome.by_family
        ]
        lines.append(("Families", f"{', '.join(tried)} (validation rows, before any cut-off)"))
    if len(run.outcome.front) > 1:
        measure, form = ("AUC on ", ".3f") if run.outcome.best.auc is not None else ("", ".1%")
        front = [f"{length(item.network):,}: {item.quality:{form}}" for item in run.outcome.front]
        lines.append(("Sizes", f"{', '.join(front)} ({measure}validation rows; choose with --pick)"))
    before = "" if run.classifier.provenance.fitted_on == "training" else ", before the last fit"
    lines.append(("Validation", f"{run.validation.accuracy:.1%} of {counted(run.validation.rows, 'row')}{before}"))
    undo = " --decide accuracy undoes this." * was_balanced_unasked(run)
    lines.append(("Decision", describe_decision(run) + undo))
    lines.append(("Result", str(verdict(run))))
    return lines


def describe_card(run: Run) -> list[str]:
    """A checklist is short enough to print whole."""
    if not run.classifier.checklist:
        return []
    from artmap_studio.explain.card import card_of
    from artmap_studio.export.card import card_text

    return [card_text(card_of(run.classifier)).rstrip()]


def aligned(lines: list[tuple[str, str]]) -> str:
    return "\n".join(f"{title:<11} {text}" for title, text in lines)
