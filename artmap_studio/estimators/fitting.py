"""From a table to a classifier, as scikit-learn expects one: no test rows, and the most probable class by default."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.data.arrangement import arrange_unsplit
from artmap_studio.data.dataset import Dataset, Part, Sources, encode, prepare
from artmap_studio.data.encoding.encoder import Encoder
from artmap_studio.data.limits import MIN_ROWS
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.splitting.folds import deal_folds
from artmap_studio.data.table import Table
from artmap_studio.estimators.parameters import learns_every_row
from artmap_studio.estimators.weights import Weights
from artmap_studio.evaluate.held_out import sample
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.cutoffs import without_offsets
from artmap_studio.model.run import Run
from artmap_studio.model.training.trainer import scaling_for, train

_TRIAL_ROWS = 5000
_FEW_ROWS, _MOST_ROWS, _MOST_CELLS = 300, 2000, 2_000_000  # of those kept to measure importance on


@dataclass(frozen=True, eq=False)
class Probe:
    """Some rows to measure importance on, with a classifier that has not merely memorised them."""

    classifier: Classifier
    rows: Part


@dataclass(frozen=True, eq=False)
class Fitted:
    classifier: Classifier
    run: Run
    probe: Probe


def dataset_of(
    table: Table, plan: Plan, settings: Settings, groups: np.ndarray | None, encoder: Encoder | None
) -> Dataset:
    """`groups` numbers each row's group. An `encoder` takes the place of the one that the rows would give."""
    scaling, dataset = scaling_for(settings), None
    if not learns_every_row(settings):
        if groups is not None:
            name = "group" + "_" * max(map(len, table.names))
            (column,) = table_from_columns("groups", {name: groups}).columns
            grouped = replace(table, columns=(column, *table.columns))
            dataset = prepare(Sources(grouped), plan.with_split(split="group", group=name), settings.seed, scaling)
        else:
            try:
                dataset = prepare(Sources(table), plan, settings.seed, scaling)
            except UserError:  # too few rows to split; any other fault is found again
                dataset = None
    dataset = dataset or encode(arrange_unsplit(table, plan), scaling)
    unsplit = dataset.validation is dataset.train

    def changed(part: Part) -> Part:
        part = replace(part, x=encoder.encode(table, part.rows)) if encoder else part
        return replace(part, units=groups[part.rows].astype(np.int32)) if unsplit and groups is not None else part

    first = changed(dataset.train)
    second = first if unsplit else changed(dataset.validation)
    return replace(dataset, train=first, validation=second, encoder=encoder or dataset.encoder)


def fit_classifier(dataset: Dataset, settings: Settings, weights: Weights) -> Fitted:
    if settings.aim == "auto":  # the most probable class, however rare another is
        settings = replace(settings, decide=settings.usual_aim)

    def trained(rows: Dataset) -> Run:
        rows = weights.repeated(rows, settings.seed)
        return weights.shifted(train(rows, rows.plan, settings), rows)

    run = calibrated = trained(dataset)
    classifier = run.classifier
    if dataset.validation is dataset.train:
        if trial := _trial(dataset, settings.seed):
            calibrated, dataset = trained(trial), trial
        classifier = replace(
            classifier, provenance=replace(classifier.provenance, validation_accuracy=None, fitted_on="all"),
            calibration=calibrated.classifier.calibration, decision=calibrated.classifier.decision,
        )  # fmt: skip
    if classifier.decision.rule == "winner" and calibrated.cutoff_rows:  # scikit-learn wants it the most probable
        classifier = replace(classifier, calibration=without_offsets(calibrated.cutoff_rows, classifier.calibration))
    few = len(dataset.validation.y) < _FEW_ROWS and settings.method == "refined"
    rows = dataset.train if few else dataset.validation
    most = min(_MOST_ROWS, max(_MOST_CELLS // rows.x.shape[1], _FEW_ROWS))
    return Fitted(classifier, run, Probe(calibrated.classifier, rows.take(sample(rows.y, most, settings.seed))))


def _trial(dataset: Dataset, seed: int) -> Dataset | None:
    """A network is too sure of rows that it has learned, so one that learns them all is calibrated through a trial.

    The trial network learns some of the rows and is calibrated on others. None if there are too few rows for that.
    """
    whole, share = dataset.train, dataset.plan.split.validation_share
    chosen = sample(whole.y, _TRIAL_ROWS, seed)
    y, units = whole.y[chosen], whole.units[chosen]
    if len(np.unique(units)) < len(units):
        learned = deal_folds(y, units, max(round(1 / share), 2), seed) > 0
        learned |= ~np.isin(y, y[learned])  # every class keeps a training row
    else:
        learned = np.zeros(len(chosen), bool)
        learned[sample(y, int(len(chosen) * (1 - share)), seed + 1)] = True
    if len(chosen) < MIN_ROWS or learned.all():
        return None
    return replace(dataset, train=whole.take(chosen[learned]), validation=whole.take(chosen[~learned]))
