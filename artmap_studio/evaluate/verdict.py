"""What a model finds and misses, beside what guessing would score, for the window, the command and the report."""

import math
from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.checklist.lists import length_text
from artmap_studio.data.words import class_name, counted
from artmap_studio.evaluate.parts import judged_part, leading_folds, leading_scores
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.run import Run
from artmap_studio.model.scores import Scores

_WEAK = 0.1  # a class whose sensitivity is this far below the accuracy is named


@dataclass(frozen=True)
class Verdict:
    answer: str
    against_guessing: str
    useful: bool  # it beats guessing by more than chance explains

    def __str__(self) -> str:
        return f"{self.answer} {self.against_guessing}"


def verdict(run: Run) -> Verdict:
    scores, classifier = leading_scores(run), run.classifier
    names = [class_name(classifier.target, label) for label in classifier.classes]
    folds = leading_folds(run)
    noun = "row" if folds else f"{judged_part(run)} row"
    if len(names) == 2 and scores.confusion.sum(axis=1).all():
        found = _two_classes(scores, names, positive_class(run), noun)
    else:
        found = _several_classes(scores, names, noun)
    if folds:
        found = replace(found, answer=f"In {len(folds.folds)}-fold cross-validation, i{found.answer[1:]}")
    if found.useful:
        return found
    return replace(found, answer=f"Not clearly better than guessing. {found.answer}")


def positive_class(run: Run) -> int:
    """The class to find: the one that was asked for, or else the rarest, or of equally rare ones the last."""
    if (chosen := run.classifier.decision.positive) is not None:
        return chosen
    rows = run.validation.confusion.sum(axis=1)
    return len(rows) - 1 - int(rows[::-1].argmin())


def size_text(classifier: Classifier) -> str:
    """Such as "17 conditions", "12 categories" or "106 categories in 9 voters"."""
    if (voters := len(classifier.networks)) > 1:
        return f"{classifier.size:,} categories in {voters} voters"
    return length_text(classifier.network)


def share_text(share: float) -> str:
    """In whole percents, of which 0% and 100% mean none and all."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def _two_classes(scores: Scores, names: list[str], positive: int, noun: str) -> Verdict:
    other = 1 - positive
    found, missed = scores.confusion[positive, [positive, other]].tolist()
    alarms, cleared = scores.confusion[other, [positive, other]].tolist()
    wanted, others, rows = found + missed, alarms + cleared, int(scores.confusion.sum())
    answer = (
        f"It finds {found:,} of the {counted(wanted, noun)} with {names[positive]} ({share_text(found / wanted)}) and "
        f"misses {missed or 'none':{',' if missed else ''}}, with {_alarms(alarms, others)}."
    )
    commonest = positive if wanted > others else other
    always = f"Always answering {names[commonest]} would be right on {max(wanted, others) / rows:.1%}"
    always += " and find none." if commonest == other else "."
    flagged = f"Guessing as often would find {share_text((found + alarms) / rows)}. " if found + alarms else ""
    return Verdict(answer, flagged + always, _beats_chance(scores))


def _alarms(alarms: int, others: int) -> str:
    if not alarms:
        return "no false alarms"
    return f"{counted(alarms, 'false alarm')} among the other {others:,} ({share_text(alarms / others)})"


def _several_classes(scores: Scores, names: list[str], noun: str) -> Verdict:
    rows = scores.confusion.sum(axis=1)
    answer = f"It is right on {int(scores.confusion.trace()):,} of {counted(scores.rows, noun)} ({scores.accuracy:.1%})"
    if not rows.any():
        return Verdict(f"{answer}.", "None of them is of a class that training had.", False)
    weakest, commonest = int(np.nanargmin(scores.recall)), int(rows.argmax())
    if scores.recall[weakest] < scores.accuracy - _WEAK:
        found = int(scores.confusion[weakest, weakest])
        answer += f", but finds only {found:,} of the {rows[weakest]:,} with {names[weakest]}"
    guessing = f"Always answering {names[commonest]} would be right on {rows[commonest] / scores.rows:.1%}."
    return Verdict(f"{answer}.", guessing, _beats_chance(scores))


def _beats_chance(scores: Scores) -> bool:
    """Whether answers and classes agree more than they would if the answers were dealt out at random (Cohen's kappa).

    The accuracy's interval says how many independent rows these are worth, which is fewer if they come in groups.
    """
    rows = int(scores.confusion.sum())
    actual, predicted = scores.confusion.sum(axis=1) / rows, scores.confusion.sum(axis=0) / rows
    chance = float(actual @ predicted)
    variance = chance + chance**2 - float((actual * predicted) @ (actual + predicted))
    low, high = scores.interval
    middle = (low + high) / 2
    worth = min(rows, middle * (1 - middle) * (2 * 1.96 / (high - low)) ** 2)
    return bool(scores.confusion.trace() / rows - chance > 1.96 * math.sqrt(max(variance, 1e-12) / worth))
