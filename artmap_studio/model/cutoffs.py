"""From a goal to a decision. Cut-offs are chosen on held-out training and validation rows, never on test rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.stored import stored
from artmap_studio.data.words import label_key, listed, match, quoted
from artmap_studio.evolution.goal import Goal
from artmap_studio.model.calibration import calibrate
from artmap_studio.model.decision import Calibration, Decision, decide

_MOST_ROWS, _MOST_CELLS = 50_000, 1_000_000
_NUDGE, _NUDGED_ROWS = 0.2, 5000  # log odds, and rows at least
_SAME = 1e-5  # log odds
_WIDEST = 1000.0  # log odds, for a cut-off of 0 or 1


@stored("CutoffRows", "logits y shares")
@dataclass(frozen=True, eq=False)
class CutoffRows:
    """What networks said of rows that they had not learned from. Choosing a cut-off needs nothing else."""

    logits: np.ndarray  # float32 (rows, classes): their softmax is the calibrated probabilities
    y: np.ndarray
    shares: np.ndarray  # of each class, among all training and validation rows

    @classmethod
    def of(cls, logits: np.ndarray, y: np.ndarray, shares: np.ndarray) -> "CutoffRows":
        most = min(_MOST_ROWS, _MOST_CELLS // len(shares))
        kept = np.sort(np.random.default_rng(0).choice(len(y), most, replace=False)) if len(y) > most else slice(None)
        return cls(np.maximum(logits[kept], -1e30).astype(np.float32), y[kept].astype(np.int32), shares)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.answers(Calibration((1.0,)), Decision())[1]

    def log_odds(self, positive: int) -> np.ndarray:
        """Of a class against the likeliest other. `Goal.cutoff` is a threshold on this, as a probability."""
        odds = self.logits[:, positive].astype(float) - np.delete(self.logits, positive, axis=1).max(axis=1)
        # Rows with the same lead in a checklist's points differ by rounding, and no cut-off may come between them.
        levels, places = np.unique(odds, return_inverse=True)
        is_new = np.diff(levels, prepend=-np.inf) > _SAME
        return levels[is_new][is_new.cumsum() - 1][places]

    def answers(self, calibration: Calibration, decision: Decision) -> tuple[np.ndarray, np.ndarray]:
        """The class that a classifier with these would give each row, and the probabilities."""
        evidence = self.logits - np.array(calibration.offsets or [0.0])
        return decide(calibration, decision, evidence, evidence.argmax(axis=1))

    def borderline(self, calibration: Calibration, decision: Decision) -> float:
        """The share of answers that a small random error in the logits changes, divided by the error's size."""
        rows = np.resize(np.arange(len(self.y)), min(max(len(self.y), _NUDGED_ROWS), _MOST_CELLS // len(self.shares)))
        logits = self.logits[rows]
        nudged = logits + _NUDGE * np.random.default_rng(0).standard_normal(logits.shape, np.float32)
        answers = []
        for each in (logits, nudged):
            predicted, probabilities = CutoffRows(each, self.y[rows], self.shares).answers(calibration, decision)
            certain = probabilities[np.arange(len(rows)), predicted] >= decision.certainty
            answers.append(np.where(certain, predicted, -1))
        changed = float(np.mean(answers[0] != answers[1]))
        return round((changed + 1 / len(self.y)) / _NUDGE, 5)  # one row more, as few rows may miss the border


def decision_for(
    goal: Goal, rows: CutoffRows, calibration: Calibration, classes: tuple[str, ...], usual: str = "accuracy"
) -> Decision:
    """`usual` is the rule that "auto" starts from."""
    aim, positive = usual if goal.aim == "auto" else goal.aim, positive_class(goal, classes, rows.shares)
    offsets, favours = np.array(calibration.offsets or [0.0] * len(classes)), np.zeros(len(classes))
    costs: tuple[tuple[float, ...], ...] = ()
    if aim == "winner":
        favours -= offsets
    elif aim == "balanced":
        favours -= np.log(rows.shares)
    elif aim == "costs":
        favours, costs = _by_costs(goal.cost_rows(), classes)
    elif aim != "accuracy":
        favours[positive] = -_threshold(goal, rows.log_odds(positive), rows.y == positive, classes[positive])
    shifts = tuple((offsets + favours).tolist()) if (offsets + favours).any() else ()
    decision = Decision("costs" if aim == "miss_cost" else aim, positive, shifts, costs, goal.certainty or 0.0)
    if goal.aim == "auto" and aim != "balanced" and len(classes) == 2:
        rarer = rows.shares.argmin()
        found = rows.answers(calibration, decision)[0][rows.y == rarer] == rarer
        if 2 * found.sum() < len(found):
            return decision_for(goal, rows, calibration, classes, "balanced")
    return decision


def without_offsets(rows: CutoffRows, calibration: Calibration) -> Calibration:
    """The best calibration under which the winning category's class is always the most probable one."""
    fitted = calibrate([[rows.logits - np.array(calibration.offsets or [0.0], np.float32)]], rows.y, None)[0]
    (scale,) = fitted.sharpness
    return Calibration(tuple(scale * each for each in calibration.sharpness), (), calibration.saturation / scale)


def positive_class(goal: Goal, classes: tuple[str, ...], shares: np.ndarray) -> int:
    """The class that is named, or else the rarest: the last of equals, as "yes" comes after "no"."""
    if goal.positive is None:
        return len(classes) - 1 - int(shares[::-1].argmin())
    if (place := match([goal.positive], classes, label_key)[0]) < 0:
        known = listed(list(map(quoted, classes)), 12)
        raise UserError(f"There is no class {quoted(goal.positive)} to find (--positive). The classes are {known}.")
    return place


def check_goal(goal: Goal, classes: tuple[str, ...]) -> None:
    """Refuse, before any training, a goal that does not fit these classes."""
    positive_class(goal, classes, np.ones(len(classes)))
    if goal.costs:
        _by_costs(goal.cost_rows(), classes)


def cutoff_of(calibration: Calibration, decision: Decision) -> float:
    """With two classes: the probability of the positive one above which it is the answer."""
    favours = np.array(decision.shifts or [0.0, 0.0]) - np.array(calibration.offsets or [0.0, 0.0])
    positive = 1 if decision.positive is None else decision.positive
    return 0.5 - 0.5 * math.tanh((favours[positive] - favours[1 - positive]) / 2)


def _threshold(goal: Goal, log_odds: np.ndarray, is_positive: np.ndarray, label: str) -> float:
    """The log odds above which the positive class is the answer."""
    if goal.miss_cost is not None:
        return -math.log(goal.miss_cost)
    if goal.cutoff is not None:
        return math.log(goal.cutoff / (1 - goal.cutoff)) if 0 < goal.cutoff < 1 else (2 * goal.cutoff - 1) * _WIDEST
    if not is_positive.any():
        raise UserError(f"No held-out row is of class {quoted(label)}, so no cut-off can be chosen for it.")
    # Rows that tie are passed together, and a threshold lies halfway between two levels.
    levels, places = np.unique(-log_odds.clip(-_WIDEST, _WIDEST), return_inverse=True)
    found, alarms = np.bincount(places, is_positive).cumsum(), np.bincount(places).cumsum()
    if goal.sensitivity is not None:
        # A new positive row falls above the k-th highest of n with chance k / (n + 1), not k / n.
        last = int(np.searchsorted(found, min(goal.sensitivity * (found[-1] + 1) - 1e-9, found[-1])))
    else:
        # Likewise, the next alarm is counted as a false one, or the deepest lucky streak would set the cut-off.
        precision = found / (alarms + 1)
        reached = np.flatnonzero(precision >= min(goal.precision or 0, precision.max()))
        last = int(reached[found[reached].argmax()])
    return -float(levels[last] + np.append(levels, levels[-1] + 1)[last + 1]) / 2


def _by_costs(
    costs: tuple[tuple[float, ...], ...], classes: tuple[str, ...]
) -> tuple[np.ndarray, tuple[tuple[float, ...], ...]]:
    """What each class is favoured by, and the matrix unless that says it all: when a class's mistakes cost the same."""
    if len(costs) != len(classes):
        known = listed(list(map(quoted, classes)), 12)
        raise UserError(f"The costs (--costs) have {len(costs)} rows, but there are {len(classes)} classes: {known}.")
    regrets = np.array(costs) - np.diagonal(costs)[:, None]
    mistakes = regrets[~np.eye(len(costs), dtype=bool)].reshape(len(costs), -1)
    return np.log(mistakes.mean(axis=1)), costs if np.ptp(mistakes, axis=1).any() else ()
