"""How large a model a workbook takes. Nothing heavy is imported, so that the Export dialog can ask."""

from artmap_studio.model.classifier import Classifier

_LONGEST_TEXT = 32_767  # of a cell


def refusal(classifier: Classifier) -> str:
    """Why no workbook is made of it, or "" if one is. Past these sizes Excel takes too long over every edit."""
    encoder, checklist = classifier.encoder, classifier.checklist
    texts = (*classifier.classes, *encoder.columns, *(feature.value or "" for feature in encoder.features))
    sizes = [
        (len(encoder.inputs), 150, "columns"),
        (len(classifier.classes), 50, "classes"),
        (classifier.size, 500, "categories"),
        (checklist.condition_count, 500, "conditions")
        if checklist
        else (len(encoder.features), 1000, "features (one for each column of numbers, and each value of the others)"),
        (max(map(len, texts)), _LONGEST_TEXT, "characters in a name or value"),
    ]
    for size, most, what in sizes:
        if size > most:
            return (
                f"A workbook takes at most {most:,} {what}, and this model has {size:,}. Train a smaller one, such as "
                "a checklist, or use another format."
            )
    return ""
