"""What every export says of the classifier that it holds."""

import textwrap

import numpy as np

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.checklist.lists import length_text
from artmap_studio.data.words import class_name, counted, listed, quoted
from artmap_studio.explain.card import card_of
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.cutoffs import cutoff_of


def summary(classifier: Classifier) -> str:
    """What the classifier is, and the caveats of its score, on one line."""
    return " ".join(
        [description(classifier), *(f"Caveat: {printable(text)}" for text in classifier.provenance.caveats)]
    )


def description(classifier: Classifier) -> str:
    networks = classifier.networks
    text = f"Predicts {quoted(classifier.target)} from {counted(len(classifier.encoder.inputs), 'column')}. "
    if classifier.checklist:
        text += f"A checklist of {length_text(classifier.checklist)}."
    else:
        shapes = listed(list(dict.fromkeys(FAMILY_TITLES[network.family_name] for network in networks)))
        text += (
            f"Voters: {len(networks)}. " * (len(networks) > 1) + f"Shape: {shapes}. Categories: {classifier.size:,}."
        )
    return f"{text} {scores_text(classifier)}".rstrip()


def scores_text(classifier: Classifier) -> str:
    """With two classes, what it finds comes first: on a rare one, the accuracy alone would mislead."""
    provenance, positive, finds = classifier.provenance, classifier.decision.positive, ""
    if provenance.test_accuracy is None:
        return ""
    if len(found := provenance.test_sensitivities) == len(classifier.classes) and positive is not None:
        name = class_name(classifier.target, classifier.classes[positive])
        finds = f"For {name}, its test sensitivity is {found[positive]:.1%} and specificity {found[1 - positive]:.1%}. "
    estimate = " (an estimate, from before it learned from all rows)" if provenance.fitted_on == "all" else ""
    return f"{finds}Accuracy on test rows: {provenance.test_accuracy:.1%}{estimate}."


def decision_text(classifier: Classifier) -> str:
    """How the class follows, and when there is no answer."""
    decision = classifier.decision
    if classifier.checklist:
        text = card_of(classifier).rule
    elif decision.costs:
        text = "It gives the class with the least expected cost, which need not be the most probable."
    else:
        text = _cutoff_text(classifier)
    if decision.certainty:
        text += f" It gives no answer where that class is less than {100 * decision.certainty:.4g}% probable."
    return text


def origin(classifier: Classifier) -> str:
    provenance = classifier.provenance
    if not provenance.method:
        return ""
    parts = {"train": "training", "validation": "validation", "test": "test"}
    rows = listed([f"{provenance.rows[key]:,} {name}" for key, name in parts.items() if provenance.rows.get(key)])
    had = f" It had {rows} rows, and learned from {provenance.fitted_on} rows." if rows else ""
    split = f" The rows were split {provenance.split}." if provenance.split else ""
    return f"Method: {provenance.method}. Seed: {provenance.seed}.{had}{split}"


def notes(classifier: Classifier) -> list[str]:
    """Short, printable lines for a comment at the top of a file."""
    texts = [summary(classifier), decision_text(classifier)]
    return [line for text in texts for line in textwrap.wrap(printable(text), 110)]


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _cutoff_text(classifier: Classifier) -> str:
    calibration, decision = classifier.calibration, classifier.decision
    if np.ptp(np.subtract(decision.shifts or 0, calibration.offsets or 0)) < 1e-9:
        return "It gives the most probable class."
    if len(classifier.classes) > 2:
        return "Each class has a cut-off of its own, so the class that it gives need not be the most probable."
    name = class_name(classifier.target, classifier.classes[1 if decision.positive is None else decision.positive])
    return f"It gives {name} where the probability of that is over {100 * cutoff_of(calibration, decision):.3g}%."
