"""A model's scores on new rows beside those that it had when it was made, in words for the window and the command."""

import math
from dataclasses import dataclass

from artmap_studio.data.words import class_name, counted, listed
from artmap_studio.evaluate.parts import leading_scores
from artmap_studio.evaluate.verdict import positive_class
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.intervals import Estimate
from artmap_studio.model.scoring.scores import MEASURES, Scores

_WIDE = 0.25  # an interval as wide as this could hide a large loss


@dataclass(frozen=True)
class Comparison:
    measure: str  # one of MEASURES, or "sensitivity"
    title: str
    before: Estimate
    now: Estimate

    @property
    def has_fallen(self) -> bool:
        """By more than the two intervals explain (Newcombe's interval for a difference)."""
        before, now = self.before, self.now
        return before.value - now.value > math.hypot(before.value - before.low, now.high - now.value)


def compared(run: Run, now: Scores) -> list[Comparison]:
    before, classifier = leading_scores(run), run.classifier
    found = [Comparison(name, words, before.estimate(name), now.estimate(name)) for name, words in MEASURES.items()]
    if len(classifier.classes) == 2:
        positive = positive_class(run)
        words = f"sensitivity for {class_name(classifier.target, classifier.classes[positive])}"
        found.append(
            Comparison("sensitivity", words, *(each.by_class("sensitivity")[positive] for each in (before, now)))
        )
    return [each for each in found if each.now.known]


def conclusion(name: str, now: Scores, comparisons: list[Comparison]) -> str:
    start = f"{name} is right on {now.accuracy:.1%} of the {counted(now.rows, 'new row')}"
    if fallen := [each.title for each in comparisons if each.has_fallen]:
        return f"{start}. Its {listed(fallen)} {'has' if len(fallen) == 1 else 'have'} clearly fallen."
    if any(each.now.high - each.now.low > _WIDE for each in comparisons):
        return f"{start}. They are too few to tell whether it does as well as before."
    return f"{start}, and does not do clearly worse than before."
