"""A checklist's lists with the card's words, for the code that adds them up."""

from dataclasses import dataclass

from artmap_studio.checklist.conditions import Condition
from artmap_studio.data.words import class_name
from artmap_studio.explain.card import card_of, condition_text
from artmap_studio.model.classifier import Classifier


@dataclass(frozen=True)
class WordedList:
    title: str
    label: int
    start: int
    lines: list[tuple[str, Condition]]


def worded_lists(classifier: Classifier) -> list[WordedList]:
    """None, unless it is a checklist. A constant that the card leaves out is among them."""
    if not (checklist := classifier.checklist):
        return []
    titles = {each.place: each.title for each in card_of(classifier).lists}
    return [
        WordedList(
            titles.get(place) or f"Constant for {class_name(classifier.target, classifier.classes[each.label])}",
            each.label,
            each.start,
            [(f"{own.column} {condition_text(own, checklist.encoder)}", own) for own in each.conditions],
        )
        for place, each in enumerate(checklist.lists)
    ]
