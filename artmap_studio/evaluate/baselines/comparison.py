"""Setting a model against the baselines, on its test rows or in its folds.

They get its encoded features, learn from the rows that it learned from, aim at what it aims at, and are judged on the
same rows by one measure.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.checklist.lists import length
from artmap_studio.data.dataset import Dataset, Part, Sources
from artmap_studio.data.words import class_name, counted
from artmap_studio.evaluate.baselines.contest import Contest, Tuned
from artmap_studio.evaluate.baselines.learners import LEARNERS
from artmap_studio.evaluate.folds import fold_datasets
from artmap_studio.evaluate.held_out import held_out, sample
from artmap_studio.evaluate.judged import Judged, lead
from artmap_studio.evaluate.measure import measure_for, measure_of
from artmap_studio.evaluate.parts import fitted_parts, judged_rows, model_noun
from artmap_studio.evolution.goal import Goal
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.cutoffs import CutoffRows, decision_for
from artmap_studio.model.decision import Calibration, Decision, decide
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import Scores

GUESS = "Commonest class"
_CELLS = 2_000_000  # rows times features, for judging
_AS_THEY_ARE = Calibration((1.0,))


@dataclass(frozen=True, eq=False)
class Entrant:
    """The model or a baseline. In folds, a baseline's settings and size are those of the first fold."""

    name: str
    settings: str  # in words
    size: str  # in its own terms, such as "12 leaves"
    numbers: int  # that it stores, which compares across kinds
    learned: float  # the share that it took of the rows that the model learned from
    scores: Scores
    lead: int  # 1 if it is clearly better than the model by the comparison's measure, -1 if clearly worse, else 0


@dataclass(frozen=True, eq=False)
class Comparison:
    noun: str  # "network", "checklist" or "vote"
    measure: str  # a key of scores.MEASURES
    rows: str  # that all were judged on, in words
    entrants: tuple[Entrant, ...]  # the model, the commonest class, and then the others
    left_out: tuple[tuple[str, str], ...] = ()  # baselines, each with the reason


@dataclass(frozen=True, eq=False)
class _Answered:
    judged: Judged
    settings: str
    size: str
    numbers: int
    learned: float = 1.0


def compare_on_test_rows(run: Run, dataset: Dataset, job: Job | None = None) -> Iterator[Comparison]:
    """The comparison so far, each time that another baseline is ready. The last is complete."""
    job = job or Job()
    held = held_out(run, dataset, job)
    if not len(held.part.y):
        raise UserError(f"No {held.name} row has a class that training had, so there is nothing to compare on.")
    heat = _Heat(run, held.classifier, dataset, held.part, 1, job)
    tally = _Tally(run, dataset.classes)
    for place, name in enumerate(names := _names(run)):
        job.report(f"Trying: {name}", place / len(names))
        tally.add(name, [heat.answered(name)])
        yield tally.comparison(judged_rows(run, len(heat.part.y)))


def compare_in_folds(run: Run, sources: Sources, job: Job | None = None) -> Comparison:
    """For a run that has been cross-validated: each baseline is tuned and trained anew in each of its folds."""
    job, names, folds, validated = job or Job(), _names(run), [], run.cross_validation
    assert validated
    count = len(validated.folds)
    for fold, (classifier, dataset) in enumerate(fold_datasets(run, sources, job)):
        heat, found = _Heat(run, classifier, dataset, dataset.test, count, job), {}
        for place, name in enumerate(names):
            job.report(f"Fold {fold + 1} of {count}: {name}", (fold + place / len(names)) / count)
            found[name] = heat.answered(name)
        folds.append(found)
    tally = _Tally(run, validated.classes)
    for name in names:
        tally.add(name, [found[name] for found in folds])
    used, rows = tally.entrants[0].scores.rows, counted(validated.scores.rows, "row")
    rows = rows if used == validated.scores.rows else f"a sample of {used:,} of the {rows}"
    return tally.comparison(f"{rows} in {count} folds")


def _names(run: Run) -> list[str]:
    return [f"This {model_noun(run.classifier)}", GUESS, *LEARNERS]


class _Tally:
    """The first to be added is the model, and the others are set against it."""

    def __init__(self, run: Run, classes: tuple[str, ...]) -> None:
        self._noun, self._measure, self._classes = model_noun(run.classifier), measure_of(run), classes
        self._ours: Judged | None = None
        self.entrants: list[Entrant] = []
        self._left_out: list[tuple[str, str]] = []

    def add(self, name: str, folds: Sequence[_Answered | str]) -> None:
        answers = [each for each in folds if isinstance(each, _Answered)]
        if reasons := [each for each in folds if isinstance(each, str)]:
            self._left_out.append((name, reasons[0]))
            return
        judged, first = Judged.pooled([each.judged for each in answers], self._classes), answers[0]
        self._ours = self._ours or judged
        learned, ahead = fmean(each.learned for each in answers), lead(judged, self._ours, self._measure)
        self.entrants.append(Entrant(name, first.settings, first.size, first.numbers, learned, judged.scores(), ahead))

    def comparison(self, rows: str) -> Comparison:
        return Comparison(self._noun, self._measure, rows, tuple(self.entrants), tuple(self._left_out))


class _Heat:
    """One split of the rows, on which the model and each baseline answer."""

    def __init__(self, run: Run, classifier: Classifier, dataset: Dataset, part: Part, folds: int, job: Job) -> None:
        settings, row_cost = run.settings, part.x.shape[1] + 4 * len(classifier.classes)  # the SVM's, the slowest
        chosen = sample(part.y, min(max(_CELLS // row_cost, 2000), 20_000) // folds, settings.seed)
        self.part = part.take(chosen, len(part.unknown_rows) * len(chosen) // max(len(part.y), 1))
        self._run, self._classifier, measure = run, classifier, measure_for(classifier.decision, settings)
        parts = tuple(getattr(dataset, name) for name in fitted_parts(classifier))
        self._contest = Contest(dataset, parts, measure, settings.seed, job)
        # Whatever "auto" came to for the model holds for the baselines too.
        self._goal = settings.goal if measure == "auc" else Goal(decide=measure.partition("_")[0])

    def answered(self, name: str) -> _Answered | str:
        contest = self._contest
        if name not in LEARNERS:
            return self._guess() if name == GUESS else self._model()
        if isinstance(tuned := LEARNERS[name](contest), str):
            return tuned
        rows, decision = contest.rows(tuned.most_rows), self._decision(tuned)
        fitted = tuned.fit(rows, self.part.x) if len(self.part.y) else tuned.fit(rows, rows[0][:1])
        logits = fitted.logits[: len(self.part.y)].astype(float)
        judged = self._judged(*decide(_AS_THEY_ARE, decision, logits, logits.argmax(axis=1)))
        learned = len(rows[1]) / sum(len(part.y) for part in contest.learned_from)
        return _Answered(judged, tuned.settings, fitted.size, fitted.numbers, learned)

    def _decision(self, tuned: Tuned) -> Decision:
        """The model's goal, met in the model's way. A cut-off for a target is chosen on rows that were held out."""
        contest = self._contest

        def for_goal(goal: Goal, logits: np.ndarray, y: np.ndarray) -> Decision:
            return decision_for(goal, CutoffRows.of(logits, y, contest.shares), _AS_THEY_ARE, contest.dataset.classes)

        none = np.zeros((0, contest.classes)), np.zeros(0, np.int32)
        if self._goal.aim not in ("sensitivity", "precision"):
            return for_goal(self._goal, *none)
        learn, (check, truth) = contest.tuning_rows(tuned.most_rows)
        with suppress(UserError):  # no validation row is of the class to find
            return for_goal(self._goal, tuned.fit(learn, check).logits, truth)
        return for_goal(Goal(decide="balanced"), *none)

    def _model(self) -> _Answered:
        classifier = self._run.classifier  # whose size is the one to show, whichever stands in for it here
        with WorkerPool(None, self._contest.job) as workers:
            judged = Judged.of(self._classifier, self.part, workers)
        if checklist := classifier.checklist:
            numbers = 2 * checklist.size + sum(
                2 + (len(each.values or each.thresholds) or 1) for each in checklist.conditions()
            )
            return _Answered(judged, "whole points", counted(length(checklist), "condition"), numbers)
        networks = [each for each in classifier.networks if isinstance(each, Network)]
        numbers = sum(each.weights.size + each.size + each.features for each in networks)
        kind = f"{len(networks)} networks vote" if networks[1:] else f"each is one {networks[0].family.SHAPE}"
        return _Answered(judged, kind, f"{classifier.size:,} categories", numbers)

    def _guess(self) -> _Answered:
        contest, rows = self._contest, len(self.part.y)
        commonest = int(contest.shares.argmax())
        judged = self._judged(np.full(rows, commonest), np.full((rows, contest.classes), 1 / contest.classes))
        answer = class_name(contest.dataset.target, contest.dataset.classes[commonest])
        return _Answered(judged, f"always {answer}", "1 answer", 1)

    def _judged(self, predicted: np.ndarray, probabilities: np.ndarray) -> Judged:
        part = self.part
        return Judged(self._classifier.classes, part.y, predicted, probabilities, part.units, part.unknown_units)
