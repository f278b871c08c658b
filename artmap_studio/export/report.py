"""A run as one web page, with its data, settings, plots, scores and rules. It has no script and loads nothing."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from artmap_studio.base.colours import class_colour
from artmap_studio.base.files import write_text
from artmap_studio.base.job import Job
from artmap_studio.base.settings import Declared
from artmap_studio.checklist.lists import length
from artmap_studio.data.dataset import Dataset, Sources
from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.data.words import class_name, listed
from artmap_studio.evaluate.decision_words import describe_decision
from artmap_studio.evaluate.held_out import HeldOut, held_out, sample
from artmap_studio.evaluate.risks import risk_groups
from artmap_studio.evaluate.roc import roc_curves
from artmap_studio.evaluate.statements import methods_text, units_text
from artmap_studio.evaluate.verdict import positive_class, shape_text, verdict
from artmap_studio.evolution.records import Generation
from artmap_studio.evolution.settings import SHAPES
from artmap_studio.explain.card import card_of
from artmap_studio.explain.decision_map import project, projected_map
from artmap_studio.explain.importance import permutation_importance
from artmap_studio.explain.rules import caveat, describe_categories
from artmap_studio.export import charts
from artmap_studio.export.card import card_layout
from artmap_studio.export.charts import Axis, Chart, Series, chart
from artmap_studio.export.templates import render
from artmap_studio.model.profiling import with_profiles
from artmap_studio.model.run import Run
from artmap_studio.model.training.trainer import dataset_of

_MOST_RULES = 200  # those that win the most rows; the rules export has them all
_MOST_CLASSES = 26  # in the confusion matrix; with more, the commonest mistakes are listed
_MOST_NAMED = 12  # in a legend or a bar chart
_MAP_CELLS, _MAP_ROWS = 110, 600
_LEAST_BIN = 5  # rows behind a point of the calibration plot
_DIAGONAL = Series("", "#8c8c8c", [0, 1], [0, 1], "dashed")


def save_report(run: Run, sources: Sources, path: Path, name: str = "", job: Job | None = None) -> None:
    """`sources` are the tables that the run was trained on, and `name` is the run's, if it has one."""
    write_text(path, report(run, sources, name, job))


def report(run: Run, sources: Sources, name: str = "", job: Job | None = None) -> str:
    job = job or Job()
    dataset = dataset_of(run, sources, job)
    judged, classifier = held_out(run, dataset, job), run.classifier
    scores, classifier = run.test or run.validation, with_profiles(classifier, dataset.train)
    rules = describe_categories(classifier, job)
    shown = sorted(rules, key=lambda rule: -rule.profile.rows if rule.profile else 0)[:_MOST_RULES]
    importance = permutation_importance(judged.classifier, judged.part, run.settings.seed, job)
    job.report("Writing the report")
    return render(
        "report.html",
        name=name,
        run=run,
        sources=sources,
        dataset=dataset,
        part=judged.name,
        scores=scores,
        verdict=verdict(run),
        methods=methods_text(run) if run.cross_validation else "",
        units=units_text(scores, run.split),
        decision=describe_decision(run),
        shape=shape_text(classifier),
        family_titles=SHAPES,
        classes=[(label, class_colour(place)) for place, label in enumerate(dataset.classes)],
        training_rows=np.bincount(dataset.train.y, minlength=len(dataset.classes)),
        mistakes=_mistakes(scores.confusion) if len(dataset.classes) > _MOST_CLASSES else None,
        rules=sorted(shown, key=lambda rule: rule.number),
        caveat=caveat(classifier),
        **(card_layout(card_of(classifier)) if classifier.checklist else {"card": None}),
        importance=importance,
        important=list(zip(importance.columns, importance.loss, strict=True))[:_MOST_NAMED],
        score_charts=[_roc_chart(judged, job), _map_chart(judged, job), _calibration_chart(run, judged, job)],
        search_charts=list(_search_charts(run)),
        seconds=[(part.capitalize(), seconds) for part, seconds in asdict(run.seconds).items() if seconds > 0],
        columns=_columns(dataset),
        settings=[*_settings(run.settings), *(() if sources.validation else _settings(run.schema.split))],
        frame=charts,
    )


def _mistakes(confusion: np.ndarray) -> list[tuple[int, int, int]]:
    wrong = confusion - np.diag(confusion.diagonal())
    places = np.argsort(-wrong, axis=None, kind="stable")[: min(2 * _MOST_NAMED, np.count_nonzero(wrong))]
    return [(*divmod(int(place), len(wrong)), int(wrong.flat[place])) for place in places]


def _columns(dataset: Dataset) -> list[tuple[str, str, str]]:
    """Each column's name, use and details."""
    encodings, rows = dict(zip(dataset.encoder.columns, dataset.encoder.inputs, strict=True)), []
    for column in dataset.schema.columns:
        item, role = encodings.get(column.name), dataset.schema.role(column.name)
        if isinstance(item, NumberEncoding):
            scale = "by range" if len(item.knots) == 2 else "mostly by rank"
            low, high, fill = map(item.shown, (item.knots[0], item.knots[-1], item.fill))
            details = f"{low} to {high}, scaled {scale}; a missing one counts as {fill}"
            details = details + ", and is flagged" * item.indicator if item.cuts is None else f"{low} to {high}"
            rows.append((column.name, "Number", details))
        elif item:
            rows.append((column.name, "Text", listed([value or "(empty)" for value in item.values], 8)))
        elif role in ("target", "group"):
            rows.append((column.name, role.capitalize(), ""))
        else:
            rows.append((column.name, "Set aside", "does not vary in training" if column.used else column.reason))
    return rows


def _settings(settings: Declared) -> Iterator[tuple[str, str, str]]:
    for declared in settings.declarations():
        value = getattr(settings, declared.name)
        if declared.applies(settings):
            words = "Automatic" if value is None else (declared.choices or {}).get(value, str(value))
            text = ("Yes" if value else "No") if declared.kind is bool else words
            yield declared.label, text, declared.help


def _roc_chart(judged: HeldOut, job: Job) -> Chart:
    names = [class_name(judged.classifier.target, label) for label in judged.classifier.classes]
    curves = roc_curves(judged.classifier, judged.part, job)
    worst = sorted(curves, key=lambda curve: curve.area)[:_MOST_NAMED]
    series = [_DIAGONAL] + [
        Series(f"{names[roc.label]}: AUC {roc.area:.3f}", class_colour(roc.label), roc.false_alarms, roc.found)
        for roc in curves
        if roc in worst
    ]
    which = "Each class" if len(worst) == len(curves) else f"Each of the {len(worst)} hardest classes"
    note = f"{which} against the others on {judged.name} rows, with the area under its curve."
    return chart("ROC curves", note, "False alarms (1 − specificity) %", "Sensitivity %", series)


def _calibration_chart(run: Run, judged: HeldOut, job: Job) -> Chart:
    classifier, scores, positive = judged.classifier, run.test or run.validation, positive_class(run)
    if len(classifier.classes) == 2 and (groups := risk_groups(classifier, judged.part, positive, job)):
        ends = [0, max(groups.stated.max(), groups.observed.max())]
        series = [
            replace(_DIAGONAL, x=ends, y=ends),
            Series("", class_colour(0), groups.stated, groups.observed, "dots"),
        ]
        note = f"{groups.summary}. Each dot is a group of rows with similar risks; on the dashed line, they are real."
        across = f"Stated risk of {class_name(classifier.target, classifier.classes[positive])} %"
        return chart("Calibration", note, across, "Observed share %", series)
    _, stated, right = scores.reliability[scores.reliability[:, 0] >= _LEAST_BIN].T
    series = [_DIAGONAL, *(Series("", class_colour(0), stated, right, style) for style in ("line", "dots"))]
    note = f"Groups of {_LEAST_BIN} or more rows with similar probabilities. On the dashed line, they are as stated."
    return chart("Probabilities", note, "Stated probability %", "Right %", series)


def _map_chart(judged: HeldOut, job: Job) -> Chart:
    classifier, chosen = judged.classifier, sample(judged.part.y, _MAP_ROWS)
    x, y = judged.part.x[chosen], judged.part.y[chosen]
    projection = project(classifier, x)
    found, (first, second) = projected_map(classifier, projection, x, job), projection.place(x).T
    named = len(classifier.classes) <= _MOST_NAMED
    series = [
        Series(
            class_name(classifier.target, classifier.classes[label]) * named,
            class_colour(label),
            first[y == label],
            second[y == label],
            "dots",
        )
        for label in np.unique(y).tolist()
    ]
    note = (
        f"Dots are {judged.name} rows, on the plane that holds the most of their spread ({projection.share:.0%}). "
        "Regions show the prediction on that plane, with every other direction held at its mean."
    )
    across, up = Axis("First component", *found.bounds[:2], ()), Axis("Second component", *found.bounds[2:], ())
    made, cells = chart("Decision map", note, across, up, series), np.linspace(0, len(found.labels) - 1, _MAP_CELLS)
    grid = found.labels[np.ix_(*[cells.round().astype(int)] * 2)]
    return replace(made, marks=charts.regions(grid) + made.marks)


def _search_charts(run: Run) -> Iterator[Chart]:
    by_rows = run.history[0].check is not None
    across = "Training rows presented" if by_rows else "Generation"
    accuracy = "Balanced accuracy %" if run.settings.balances else "Accuracy %"
    tracks = [(track, list(steps)) for track, steps in groupby(run.history, lambda step: step.track)]

    def lines(value: Callable[[Generation], Any], style: str = "line") -> list[Series]:
        series = []
        for place, (track, steps) in enumerate(tracks):
            x = [step.check.patterns_seen for step in steps if step.check] if by_rows else range(1, len(steps) + 1)
            name = SHAPES.get(track, track) if style == "line" and len(tracks) > 1 else ""
            series.append(Series(name, class_colour(place), x, list(map(value, steps)), style))
        return series

    unit = "Conditions" if run.classifier.checklist else "Categories"
    quality = "Accuracy" if run.outcome.best.auc is None else "AUC"
    if len(front := run.outcome.front) > 1:
        sizes, accuracies = [length(item.network) for item in front], [item.quality for item in front]
        series = [Series("", class_colour(0), sizes, accuracies, style) for style in ("line", "dots")]
        series.append(Series("This network", class_colour(1), [sizes[run.chosen]], [accuracies[run.chosen]], "ring"))
        yield chart(
            f"{quality} against size", "On validation rows.", unit, accuracy.replace("Accuracy", quality), series
        )
    if by_rows:
        note = "Solid: the network that would be kept. Dashed: the one in training."
        series = lines(lambda step: 1 - step.best_fitness) + lines(
            lambda step: step.check and step.check.accuracy, "dashed"
        )
        yield chart("Validation accuracy", note, across, accuracy, series)
    else:
        note = "Solid: the best network. Dashed: the mean of the population."
        series = lines(lambda step: step.best_fitness) + lines(lambda step: step.mean_fitness, "dashed")
        yield chart("Fitness", note, across, "Fitness (lower is better)", series)
    series = lines(lambda step: length(step.best.network))
    series += lines(lambda step: step.check.size if step.check else step.mean_size, "dashed")
    yield chart("Size", note, across, unit, series)
