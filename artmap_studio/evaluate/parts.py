"""Saying which rows a figure comes from. Nothing heavy is imported."""

from artmap_studio.data.words import counted
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.run import Run
from artmap_studio.model.scores import Scores

PART_TITLES = {"train": "training", "validation": "validation", "test": "test"}
_FITTED = {"training": ("train",), "training and validation": ("train", "validation")}


def fitted_parts(classifier: Classifier) -> tuple[str, ...]:
    """The parts of a Dataset that it learned from."""
    return _FITTED.get(classifier.provenance.fitted_on, tuple(PART_TITLES))


def judged_part(run: Run) -> str:
    return "test" if run.test else "validation"


def judged_scores(run: Run) -> Scores:
    return run.test or run.validation


def judged_rows(run: Run, used: int | None = None) -> str:
    """Such as "177 test rows", or "a sample of 5,000 of the 200,000 test rows" if only some were `used`."""
    scores = judged_scores(run)
    words = counted(scores.rows, f"{judged_part(run)} row")
    if used is not None and used < scores.rows - scores.unknown:
        words = f"a sample of {used:,} of the {words}"
    return words + (
        ", before the network learned from them" if judged_part(run) in fitted_parts(run.classifier) else ""
    )
