"""What every export says of the classifier that it holds."""

from artmap_studio.data.words import counted, listed, quoted
from artmap_studio.evolution.settings import SHAPES
from artmap_studio.model.classifier import Classifier


def summary(classifier: Classifier) -> str:
    """What the classifier is, on one line."""
    networks, provenance = classifier.networks, classifier.provenance
    shapes = listed(list(dict.fromkeys(SHAPES[network.family_name] for network in networks)))
    voters = f"Voters: {len(networks)}. " if len(networks) > 1 else ""
    text = (
        f"Predicts {quoted(classifier.target)} from {counted(len(classifier.encoder.inputs), 'column')}. "
        f"{voters}Shape: {shapes}. Categories: {classifier.size:,}."
    )
    if provenance.test_accuracy is None:
        return text
    estimate = " (an estimate, from before it learned from all rows)" if provenance.fitted_on == "all" else ""
    return f"{text} Accuracy on test rows: {provenance.test_accuracy:.1%}{estimate}."
