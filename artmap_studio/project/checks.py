"""What must hold of records read from a file, beyond their types. The kernels check nothing themselves."""

import math
from functools import singledispatch

from artmap_studio.art.network import Network
from artmap_studio.base.errors import require
from artmap_studio.checklist.lists import Checklist
from artmap_studio.data.dataset import Sources
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.splitting.split import PARTS, Split
from artmap_studio.evolution.records import Candidate
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.cross_validation import CrossValidation
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import Scores
from artmap_studio.project.records import Project, SavedRun


@singledispatch
def check(record: object) -> None:
    """Raise ValueError if the record is not sound. The records inside it have been checked already."""


@check.register
def _network(network: Network | Checklist) -> None:
    network.check()


@check.register
def _candidate(candidate: Candidate) -> None:
    valid = 0 <= candidate.blur < math.inf and (candidate.sharpness is None or 0 < candidate.sharpness < math.inf)
    require(valid and not math.isinf(candidate.accuracy), "a network's figures are not valid")


@check.register
def _classifier(classifier: Classifier) -> None:
    classifier.check()
    accuracies = (classifier.provenance.validation_accuracy, classifier.provenance.test_accuracy)
    require(all(value is None or 0 <= value <= 1 for value in accuracies), "a run's accuracy is not valid")


@check.register
def _scores(scores: Scores) -> None:
    scores.check()


@check.register
def _split(split: Split) -> None:
    for part, units in zip(PARTS, split.units, strict=True):
        rows = split.rows(part)
        valid = all(each.dtype.kind == "i" and (each >= 0).all() for each in (rows, units))
        require(valid and rows.ndim == 1 and rows.shape == units.shape, "a run's split is not valid")


@check.register
def _cross_validation(found: CrossValidation) -> None:
    valid = len(found.folds) > 1 and all(fold.rows > 0 and 0 <= fold.accuracy <= 1 for fold in found.folds)
    valid = valid and all(set(fold.classifier.classes) <= set(found.classes) for fold in found.folds)
    require(valid and found.scores.confusion.shape == (len(found.classes),) * 2, "a run's folds are not valid")


@check.register
def _run(run: Run) -> None:
    outcome, features, classes = run.outcome, len(run.classifier.encoder.features), len(run.classifier.classes)
    whole = run.history and outcome.best in outcome.front and 0 <= run.chosen < len(outcome.front)
    require(whole, "a run is not whole")
    candidates = {*outcome.front, *outcome.by_family}
    for generation in set(run.history):
        candidates.update((generation.best, *generation.front))
    for network in {candidate.network for candidate in candidates}:
        require(network.features == features and network.labels.max() < classes, "a network does not fit its run")
    for scores in filter(None, (run.validation, run.test)):
        require(scores.confusion.shape == (classes, classes), "a run's scores do not fit its classes")


@check.register
def _saved_run(saved: SavedRun) -> None:
    _check_plan(saved.run.plan, saved.sources)
    names = tuple(column.name for column in saved.run.schema.columns)
    require(names == saved.sources.table.names, "its columns do not fit its data")
    inside = all((saved.run.split.rows(part) < saved.sources.of(part).row_count).all() for part in PARTS)
    require(inside, "a run's rows do not fit its data")
    classifier = saved.run.classifier
    fits = {classifier.target, *classifier.encoder.columns} <= set(saved.sources.table.names)
    require(fits, "a run does not fit its data")


@check.register
def _project(project: Project) -> None:
    if project.sources and project.plan:
        _check_plan(project.plan, project.sources)
    require(project.current is None or 0 <= project.current < len(project.runs), "the current run is missing")


def _check_plan(plan: Plan, sources: Sources) -> None:
    require(plan.named_columns <= set(sources.table.names), "its columns do not fit its data")
