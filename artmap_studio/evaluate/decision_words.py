"""A run's decision in sentences, for the window, the command and the report."""

import numpy as np

from artmap_studio.data.words import class_name, counted
from artmap_studio.model.cutoffs import cutoff_of
from artmap_studio.model.run import Run

_FEW_POSITIVES = 20


def describe_decision(run: Run) -> str:
    return " ".join(filter(None, (describe_aim(run), _cutoff(run), _achieved(run), describe_referrals(run))))


def was_balanced_unasked(run: Run) -> bool:
    """Whether the classes were made equal because the most accurate cut-off would miss most of the rarer one."""
    return (
        run.classifier.decision.rule == "balanced"
        and run.settings.aim == "auto"
        and run.settings.usual_aim != "balanced"
    )


def _positive(run: Run) -> str:
    classifier = run.classifier
    return class_name(classifier.target, classifier.classes[classifier.decision.positive or 0])


def describe_aim(run: Run) -> str:
    goal, classifier = run.settings, run.classifier
    if was_balanced_unasked(run) and run.cutoff_rows:
        rarer = class_name(classifier.target, classifier.classes[run.cutoff_rows.shares.argmin()])
        return f"The classes count as equal, as the most accurate cut-off would miss most rows with {rarer}."
    if goal.sensitivity is not None:
        return f"It aims to find {100 * goal.sensitivity:.4g}% of the rows with {_positive(run)}."
    if goal.precision is not None:
        return f"It aims for {100 * goal.precision:.4g}% of its answers of {_positive(run)} to be right."
    if goal.miss_cost is not None:
        return f"Missing a row with {_positive(run)} counts as {goal.miss_cost:g} false alarms."
    return {
        "winner": "The winning category gives the class.",
        "accuracy": "It aims for the most rows right.",
        "balanced": "The classes count as equal.",
        "costs": "It aims for the least expected cost.",
        "cutoff": f"The cut-off for {_positive(run)} was set by hand.",
    }[classifier.decision.rule]


def _cutoff(run: Run) -> str:
    classifier = run.classifier
    if len(classifier.classes) > 2 or classifier.decision.rule == "winner":
        return ""
    cutoff = cutoff_of(classifier.calibration, classifier.decision)
    return f"It answers {_positive(run)} when that has a probability above {100 * cutoff:.3g}%."


def _achieved(run: Run) -> str:
    """A precision can be out of reach, and few rows make any cut-off a rough one."""
    rows, forerunner, wanted = run.cutoff_rows, run.forerunner, run.settings.precision
    if not (rows and forerunner) or forerunner.decision.rule not in ("sensitivity", "precision"):
        return ""
    is_positive = rows.y == forerunner.decision.positive
    alarms = rows.answers(forerunner.calibration, forerunner.decision)[0] == forerunner.decision.positive
    if wanted and alarms.any() and (reached := is_positive[alarms].mean()) < wanted:
        return f"No cut-off reached that on held-out rows, so this is the nearest, at {reached:.0%}."
    if (count := int(is_positive.sum())) < _FEW_POSITIVES:
        return f"The cut-off rests on only {counted(count, 'held-out row')} of that class, so it is rough."
    return ""


def describe_referrals(run: Run) -> str:
    rows, forerunner = run.cutoff_rows, run.forerunner
    if not (rows and forerunner and (certainty := forerunner.decision.certainty)):
        return ""
    predicted, probabilities = rows.answers(forerunner.calibration, forerunner.decision)
    referred = probabilities[np.arange(len(predicted)), predicted] < certainty
    words = f"Below {100 * certainty:.4g}% certainty it gives no answer, "
    words += f"which sends {referred.mean():.0%} of held-out rows to a person"
    if referred.all():
        return f"{words}."
    return f"{words}; {(predicted == rows.y)[~referred].mean():.1%} of the others are right."
