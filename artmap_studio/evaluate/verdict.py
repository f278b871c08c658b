"""What a model finds and misses, beside what guessing would score, for the window, the command and the report."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.checklist.lists import length_text
from artmap_studio.data.words import class_name, counted, listed
from artmap_studio.evaluate.parts import judged_part, leading_folds, leading_scores
from artmap_studio.evolution.settings import SHAPES
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import Scores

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
    folds = leading_folds(run)
    found = verdict_on(scores, classifier, positive_class(run), "row" if folds else f"{judged_part(run)} row")
    if folds:
        found = replace(found, answer=f"In {len(folds.folds)}-fold cross-validation, i{found.answer[1:]}")
    if found.useful:
        return found
    ranks_well = scores.estimate("auc").low > 0.5  # so another cut-off would do better
    warning = "At this cut-off it is" if ranks_well else "It is"
    return replace(found, answer=f"{warning} not clearly better than guessing. {found.answer}")


def verdict_on(scores: Scores, classifier: Classifier, positive: int, noun: str) -> Verdict:
    """For any scored rows, which `noun` names."""
    names = [class_name(classifier.target, label) for label in classifier.classes]
    if len(names) == 2 and scores.confusion.sum(axis=1).all():
        return _two_classes(scores, names, positive, noun)
    return _several_classes(scores, names, noun)


def positive_class(run: Run) -> int:
    """The class to find: the one that was asked for, or else the rarest, or of equally rare ones the last."""
    if (chosen := run.classifier.decision.positive) is not None:
        return chosen
    rows = run.validation.confusion.sum(axis=1)
    return len(rows) - 1 - int(rows[::-1].argmin())


def shape_text(classifier: Classifier) -> str:
    """Voters may be of several."""
    return listed(list(dict.fromkeys(SHAPES[network.family_name] for network in classifier.networks)))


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
        f"misses {missed:,}, with {_alarms(alarms, others)}."
    )
    commonest = positive if wanted > others else other
    always = f"Always answering {names[commonest]} would be right on {max(wanted, others) / rows:.1%}"
    always += " and find none." if commonest == other else "."
    flagged = (
        f"Guessing, with as many alarms, would find {share_text((found + alarms) / rows)}. " if found + alarms else ""
    )
    return Verdict(answer, flagged + always, _beats_chance(scores))


def _alarms(alarms: int, others: int) -> str:
    if not alarms:
        return "no false alarms"
    return f"{counted(alarms, 'false alarm')} ({share_text(alarms / others)} of the rest)"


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
    """Whether a whole interval is above what guessing would score, on all rows or with the classes equal."""
    rows = scores.confusion.sum(axis=1)
    by_class = scores.estimate("balanced_accuracy").low > 1 / np.count_nonzero(rows)
    return bool(by_class or scores.interval[0] > rows.max() / scores.rows)
