"""From a search's candidate to a classifier: calibration, the last fit, the decision and the scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.checklist.lists import AnyNetwork, Checklist
from artmap_studio.data.dataset import Dataset, Part
from artmap_studio.evolution.checklist import refitting
from artmap_studio.evolution.goal import Goal
from artmap_studio.evolution.records import Candidate, Peer
from artmap_studio.evolution.refined.batches import class_importance
from artmap_studio.evolution.refined.refinement import last_fit
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.calibration import calibrate, fit_offsets, thinned
from artmap_studio.model.classifier import Classifier, Learning, Provenance, assign
from artmap_studio.model.cutoffs import CutoffRows, decision_for
from artmap_studio.model.decision import Decision
from artmap_studio.model.profiling import profiled
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import Scores

_USUAL_ROWS = 10_000  # of each part, to set how far from every category a usual row can be, and the offsets
_MOST_PROFILED_AT_ONCE = 1500  # categories, after Stop; more get their profiles when those are first shown
_MOST_HELD_OUT = 20_000  # rows of each further fold


@dataclass(frozen=True, eq=False)
class Finished:
    """The parts of a Run that follow from its candidate."""

    classifier: Classifier
    forerunner: Classifier
    cutoff_rows: CutoffRows
    validation: Scores
    test: Scores | None

    def as_fields(self) -> dict[str, Any]:
        return dict(vars(self))


def has_last_fit(settings: Settings) -> bool:
    return settings.method == "refined" and settings.last_fit


def finish(
    candidate: Candidate, dataset: Dataset, settings: Settings, workers: WorkerPool, scored: Dataset | None = None
) -> Finished:
    """`scored` is given after Stop: a dataset that is quick to score. There is then no last fit."""
    forerunner, rows = _calibrated(candidate, scored or dataset, dataset.train, settings, workers)
    classifier, voters = forerunner, _voters(candidate, settings)
    stopped = scored is not None
    refits = has_last_fit(settings) and not stopped
    scored = scored or dataset
    if refits or any(voter.fold for voter in voters):
        parts = (scored.train, scored.validation)
        classifier = _from_voters(forerunner, voters, parts, settings if refits else None, workers)
        classifier = _with_provenance(classifier, fitted_on="training and validation")
    profiles = not stopped or classifier.size <= _MOST_PROFILED_AT_ONCE
    return _decided(classifier, forerunner, rows, scored, settings, workers, profiles)


def choose_from_front(run: Run, place: int, dataset: Dataset, job: Job | None = None) -> Run:
    """The same run with another of its front's networks, finished as the recommended one was."""
    with WorkerPool(run.settings.threads, job) as workers:
        finished = finish(run.outcome.front[place], dataset, run.settings, workers)
    return _changed(run, finished, chosen=place, edited=None)


def own_peer(run: Run) -> Peer:
    """A checklist's classifier as it is fitted: with what a point was worth before the calibration."""
    assert run.forerunner
    candidate = run.edited or run.outcome.front[run.chosen]
    calibrated = run.forerunner.calibration.sharpness[0] / (candidate.sharpness or 1.0)
    return Peer(run.classifier.network, run.classifier.calibration.sharpness[0] / calibrated, 0.0)


def finish_edited(run: Run, card: Peer, learned: Sequence[Part], dataset: Dataset, workers: WorkerPool) -> Run:
    """The run with this checklist, which was fitted to the `learned` parts, and with `run.edited` as its forerunner."""
    assert run.edited and isinstance(card.network, Checklist)
    dataset = replace(dataset, encoder=card.network.encoder)  # it may have gained a threshold
    forerunner, rows = _calibrated(run.edited, dataset, dataset.train, run.settings, workers)
    classifier = _from_voters(forerunner, [card], learned, None, workers, [run.edited.sharpness or 1.0])
    classifier = replace(classifier, provenance=run.classifier.provenance)
    return _changed(run, _decided(classifier, forerunner, rows, dataset, run.settings, workers))


def redecided(run: Run, goal: Goal, dataset: Dataset, job: Job | None = None) -> Run:
    """The same networks with the decision that this goal asks for. Nothing is trained."""
    run, settings = with_cutoff_rows(run, dataset, job), run.settings.with_goal(goal)
    assert run.forerunner and run.cutoff_rows
    with WorkerPool(settings.threads, job) as workers:
        finished = _decided(run.classifier, run.forerunner, run.cutoff_rows, dataset, settings, workers)
    return _changed(run, finished, settings=settings)


def with_cutoff_rows(run: Run, dataset: Dataset, job: Job | None = None) -> Run:
    """A run from a version 1 project gains its forerunner, cut-off rows and class offsets. Its answers stay."""
    if run.cutoff_rows:
        return run
    candidate, parts = run.outcome.front[run.chosen], (dataset.train, dataset.validation)
    with WorkerPool(run.settings.threads, job) as workers:
        forerunner, rows = _calibrated(candidate, dataset, dataset.train, run.settings, workers)
        classifier = replace(run.classifier, calibration=forerunner.calibration)
        if classifier.provenance.fitted_on != "training":
            calibration = replace(run.classifier.calibration, offsets=forerunner.calibration.offsets)
            classifier = _recentred(replace(classifier, calibration=calibration), parts, workers)
    return replace(run, classifier=classifier, forerunner=forerunner, cutoff_rows=rows)


def learn_from_all_rows(run: Run, dataset: Dataset, job: Job | None = None) -> Classifier:
    """The run's classifier after gradient steps on every row. Its test accuracy is then an estimate from before."""
    run, parts = with_cutoff_rows(run, dataset, job), (dataset.train, dataset.validation, dataset.test)
    assert run.forerunner
    voters = _voters(run.outcome.front[run.chosen], run.settings)
    with WorkerPool(run.settings.threads, job) as workers:
        if run.edited:  # its conditions are the user's, so only its points change
            rows, positive = [(part.x, part.y) for part in parts], int(run.edited.network.labels[-1])
            card = refitting.refit_points(own_peer(run), rows, positive, run.settings, workers.job)
            classifier = _from_voters(run.forerunner, [card], parts, None, workers, [run.edited.sharpness or 1.0])
        else:
            classifier = _from_voters(run.forerunner, voters, parts, run.settings, workers)
        if run.settings.method != "refined" and _hits(classifier, parts, workers) < _hits(
            run.classifier, parts, workers
        ):
            classifier = run.classifier  # gradient steps can undo the nested categories of ART training
    decision = run.classifier.decision.carried(run.classifier.calibration, classifier.calibration)
    provenance = replace(run.classifier.provenance, fitted_on="all")
    return profiled(replace(classifier, decision=decision, provenance=provenance).in_tie_order(), dataset.train)


def _hits(classifier: Classifier, parts: Sequence[Part], workers: WorkerPool) -> int:
    """Rows whose winning category is of their class."""
    network = classifier.network
    return sum(int((network.labels[assign(network, part.x, 1, workers)[0]] == part.y).sum()) for part in parts)


def _changed(run: Run, finished: Finished, **changes: Any) -> Run:
    return replace(run, **finished.as_fields(), **changes, cross_validation=None).with_caveats(run.caveats)


def _voters(candidate: Candidate, settings: Settings) -> tuple[Peer, ...]:
    """Those whose networks make up the classifier. One network's peers only stand in for it on their own folds."""
    return candidate.with_peers[: settings.votes]


def _calibrated(
    candidate: Candidate, dataset: Dataset, train: Part, settings: Settings, workers: WorkerPool
) -> tuple[Classifier, CutoffRows]:
    """The forerunner, made of the networks that did not learn from the validation rows, and the held-out rows."""
    classes, validation, account = len(dataset.classes), dataset.validation, dataset.account
    folds: dict[int, list[Peer]] = {}
    for peer in candidate.with_peers:
        folds.setdefault(peer.fold, []).append(peer)
    peaks, labels = [], []
    for fold, peers in folds.items():
        rows = peers[0].rows[:: len(peers[0].rows) // _MOST_HELD_OUT + 1]
        x, y = (train.x[rows], train.y[rows]) if fold else (validation.x, validation.y)
        peaks.append([assign(peer.network, x, classes, workers)[1] * (peer.sharpness or 1.0) for peer in peers])
        labels.append(y)
    counts = np.bincount(train.y, minlength=classes) + np.bincount(validation.y, minlength=classes)
    refined, y = settings.method == "refined" and settings.family != "checklist", np.concatenate(labels)
    # A network that gave rare classes more weight overstates them by as much. ART training knows nothing of shares.
    if settings.method != "refined":
        expected = np.log(counts)
    else:
        expected = -np.log(class_importance(counts, settings.balances)) if refined else np.zeros(classes)
    pooled, logits = calibrate(peaks, y, expected, saturates=refined)
    networks = tuple(peer.network for peer in folds[0])
    calibration = pooled.shared_out([peer.sharpness or 1.0 for peer in folds[0]])
    least = _least_score(networks[0], (dataset.train, validation), workers)
    counted = {"read": account.read, "train": account.train, "validation": account.validation, "test": account.test}
    provenance = Provenance(
        settings.method, settings.seed, "training", counted, split=dataset.split.description,
        caveats=tuple(caveat.text for caveat in dataset.caveats), renamed=dict(dataset.plan.renamed),
    )  # fmt: skip
    forerunner = Classifier(dataset.target, dataset.classes, dataset.encoder, networks, calibration, least, provenance)
    if settings.method != "refined":
        forerunner = replace(forerunner, learning=Learning(settings.rules))
    return forerunner, CutoffRows.of(logits, y, counts / counts.sum())


def _from_voters(
    forerunner: Classifier,
    voters: Sequence[Peer],
    parts: Sequence[Part],
    settings: Settings | None,
    workers: WorkerPool,
    own: Sequence[float] = (),
) -> Classifier:
    """All the voters, each with a last fit on these parts if there are `settings` for one.

    No rows are left to calibrate on afterwards, so each sharpness changes as the fit's own did. `own` is that of
    the forerunner's networks, if the voters are no longer those.
    """
    own = own or [voter.sharpness or 1.0 for voter in voters if not voter.fold]
    pooled = forerunner.calibration.pooled(own)
    if voters[0].sharpness is None:  # ART training gave it none, so the fit starts from the calibrated one
        voters, pooled = [replace(voters[0], sharpness=pooled.sharpness[0])], replace(pooled, sharpness=(1.0,))
    if settings:
        fit = refitting.last_fit if settings.family == "checklist" else last_fit
        voters = fit(voters, [(part.x, part.y) for part in parts], len(forerunner.classes), settings, workers)
    networks = tuple(voter.network for voter in voters)
    calibration = pooled.shared_out([voter.sharpness or 1.0 for voter in voters])
    least = _least_score(networks[0], parts, workers)
    return _recentred(
        replace(forerunner, networks=networks, calibration=calibration, least_score=least), parts, workers
    )


def _recentred(classifier: Classifier, parts: Sequence[Part], workers: WorkerPool) -> Classifier:
    """With offsets that make the mean risks the classes' shares again. Rows that were learned from serve for that."""
    samples = [(part, *thinned(part.y, _USUAL_ROWS)) for part in parts if len(part.y)]
    evidence = np.concatenate([classifier.evidence(part.x[rows], workers)[0] for part, rows, _ in samples])
    y = np.concatenate([part.y[rows] for part, rows, _ in samples])
    weights = np.concatenate([weights for _, _, weights in samples])
    offsets = fit_offsets(evidence, y, weights, np.array(classifier.calibration.offsets))
    return replace(classifier, calibration=replace(classifier.calibration, offsets=offsets))


def _decided(
    classifier: Classifier, forerunner: Classifier, rows: CutoffRows, dataset: Dataset, settings: Settings,
    workers: WorkerPool, profiles: bool = True,
) -> Finished:  # fmt: skip
    decision: Decision = decision_for(settings, rows, forerunner.calibration, classifier.classes, settings.usual_aim)
    if isinstance(classifier.network, Checklist):  # start values can hold shifts, but no matrix
        decision = replace(decision, costs=())
    forerunner = replace(forerunner, decision=decision).in_tie_order()
    classifier = replace(classifier, decision=decision.carried(forerunner.calibration, classifier.calibration))
    classifier = classifier.in_tie_order()
    validation = forerunner.score(dataset.validation, workers)
    test = classifier.score(dataset.test, workers) if dataset.test.total else None
    classifier = _with_provenance(
        classifier,
        validation_accuracy=validation.accuracy,
        test_accuracy=test and test.accuracy,
        test_sensitivities=_sensitivities(test),
        borderline=rows.borderline(forerunner.calibration, decision),
    )
    classifier = profiled(classifier, dataset.train, workers) if profiles else classifier
    return Finished(classifier, forerunner, rows, validation, test)


def _sensitivities(test: Scores | None) -> tuple[float, ...]:
    both = test and len(test.recall) == 2 and np.isfinite(test.recall).all()
    return tuple(test.recall.tolist()) if test and both else ()


def _least_score(network: AnyNetwork, parts: Sequence[Part], workers: WorkerPool) -> float:
    """A little under the lowest winning score of the rows seen, as new rows stray a little further.

    Training rows alone would not do: ART training leaves each of them inside a category.
    """
    if isinstance(network, Checklist):
        return -1e30  # a low total is an answer like any other
    x = np.concatenate([part.x[:: len(part.x) // _USUAL_ROWS + 1] for part in parts])
    scores = assign(network, x, workers=workers)[1]
    lowest, typical = float(scores.min()), float(np.median(scores))
    return lowest - 0.25 * (typical - lowest) - 1e-4 * abs(lowest)


def _with_provenance(classifier: Classifier, **changes: Any) -> Classifier:
    return replace(classifier, provenance=replace(classifier.provenance, **changes))
