"""A checklist's card as lines of text, for the comments and sheets of its exports."""

from artmap_studio.checklist.conditions import Condition
from artmap_studio.data.encoding.encoder import Encoder, NumberEncoding
from artmap_studio.data.words import class_name, listed
from artmap_studio.model.classifier import Classifier


def card_rows(classifier: Classifier) -> list[tuple[str, list[tuple[str, int]]]]:
    """For each list, its title and its lines with their points. The first line is the start value."""
    assert classifier.checklist
    return [
        (
            f"List {number}: {class_name(classifier.target, classifier.classes[each.label])}",
            [("Start at", each.start), *((_text(own, classifier.encoder), own.points) for own in each.conditions)],
        )
        for number, each in enumerate(classifier.checklist.lists, 1)
    ]


def _text(condition: Condition, encoder: Encoder) -> str:
    item = encoder.by_column[condition.column][0]
    if not isinstance(item, NumberEncoding):
        values = listed([value or "empty" for value in condition.values], 999)
        return f"{item.column} is {'none' if condition.negated else 'one'} of {values}"
    ends = (("over", condition.above), ("at most", condition.at_most))
    tests = " and ".join(f"{word} {item.shown(end)}" for word, end in ends if end is not None)
    return f"{item.column} is {tests or ('empty' if condition.missing else 'not empty')}"
