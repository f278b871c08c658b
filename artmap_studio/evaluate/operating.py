"""What a cut-off would do, worked out from a run's held-out rows alone. It is quick enough to follow a drag."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from artmap_studio.evaluate.roc import Roc, roc
from artmap_studio.evolution.goal import Goal
from artmap_studio.model.cutoffs import cutoff_of, decision_for
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.intervals import Estimate
from artmap_studio.model.scoring.scores import Scores

CASES = 1000
_MEASURES = ("sensitivity", "specificity", "ppv", "npv")


class Outcomes(NamedTuple):
    """What becomes of rows, for the positive class against all others."""

    found: int
    missed: int
    false_alarms: int
    cleared: int
    referred: int

    def of(self, cases: int) -> "Outcomes":
        """In whole numbers that add up to this many."""
        exact = np.array(self) * cases / sum(self)
        whole = exact.astype(int)
        whole[np.argsort(whole - exact, kind="stable")[: cases - whole.sum()]] += 1
        return Outcomes(*whole.tolist())


@dataclass(frozen=True, eq=False)
class OperatingPoint:
    positive: int
    cutoff: float | None  # the probability above which the positive class is the answer, if there are two classes
    outcomes: Outcomes
    estimates: dict[str, Estimate]  # over the rows that get an answer
    hits: int  # as the curves count them: with no row referred
    alarms: int  # right and false ones


@dataclass(frozen=True, eq=False)
class Cutoffs:
    """The places along one class's ROC curve, from no alarm to all alarms."""

    curve: Roc
    positives: int

    @property
    def hits(self) -> np.ndarray:
        return (self.curve.found * self.positives).round()

    @property
    def alarms(self) -> np.ndarray:
        return self.hits + (self.curve.false_alarms * (self.curve.rows - self.positives)).round()

    def probability(self, place: int) -> float:
        """The `Goal.cutoff` that leads to a place, in as few digits as will do."""
        above, below = 0.5 + 0.5 * np.tanh(self.curve.gaps[place] / 2)
        tried = (round(float(above + below) / 2, digits) for digits in range(2, 16))
        return next((each for each in tried if below < each < above), float(above + below) / 2)


def cutoffs_of(run: Run, positive: int) -> Cutoffs | None:
    """None unless there are held-out rows of this class and of another."""
    assert run.cutoff_rows
    is_positive = run.cutoff_rows.y == positive
    if is_positive.all() or not is_positive.any():
        return None
    return Cutoffs(roc(positive, is_positive, run.cutoff_rows.log_odds(positive)), int(is_positive.sum()))


def operating_point(run: Run, goal: Goal) -> OperatingPoint:
    """The run must have its cut-off rows. A goal that cannot be met gives a UserError."""
    rows, forerunner = run.cutoff_rows, run.forerunner
    assert rows and forerunner
    classes = len(forerunner.classes)
    decision = decision_for(goal, rows, forerunner.calibration, forerunner.classes, run.settings.usual_aim)
    decision = replace(decision, costs=()) if forerunner.checklist else decision
    positive, (predicted, probabilities) = decision.positive or 0, rows.answers(forerunner.calibration, decision)
    answered = probabilities[np.arange(len(predicted)), predicted] >= decision.certainty
    is_positive, alarm = rows.y == positive, predicted == positive
    counts = np.bincount((2 * ~is_positive + ~alarm)[answered], minlength=4)
    scores = Scores(counts.reshape(2, 2), 0, 0.0, 0.0, np.zeros((0, 3))).widened(_design_effect(run, positive))
    estimates = {measure: scores.by_class(measure)[0] for measure in _MEASURES} if answered.any() else {}
    outcomes = Outcomes._make([*counts.tolist(), int((~answered).sum())])
    cutoff = cutoff_of(forerunner.calibration, decision) if classes == 2 else None
    return OperatingPoint(positive, cutoff, outcomes, estimates, int((alarm & is_positive).sum()), int(alarm.sum()))


def _design_effect(run: Run, positive: int) -> float:
    """How many rows are worth one independent one, going by the validation rows, whose units are known."""
    scores = run.validation
    own = scores.confusion[positive].sum()
    rows = {"sensitivity": own, "specificity": scores.confusion.sum() - own}
    worth = {
        measure: scores.effective_by_class[measure][positive] for measure in rows.keys() & scores.effective_by_class
    }
    return float(max([1.0, *(rows[measure] / each for measure, each in worth.items() if each > 0)]))
