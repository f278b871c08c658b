"""Each category in words. A checklist's words are its rule; a network's only describe it."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.explain.card import Line, card_of, lines_of
from artmap_studio.explain.shapes import Extent, ShapeWording
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.profiles.records import Profile, Trait

_BLOCK = 200_000  # rows at a time


@dataclass(frozen=True)
class Rule:
    category: int  # an index into the categories of all voters; users see `number`
    label: str
    conditions: tuple[Trait, ...] | tuple[Extent, ...] | tuple[Line, ...]  # the most telling first
    profile: Profile | None  # without one, the conditions are the category's own shape
    voter: int = 0
    start: int | None = None  # of a checklist's list, whose conditions are its lines

    @property
    def number(self) -> int:
        return self.category + 1

    @property
    def text(self) -> str:
        if self.start is not None:
            return "; ".join([f"Start at {self.start}", *map(str, self.conditions)])
        if self.conditions:
            return "; ".join(map(str, self.conditions))
        if self.profile is None:
            return "Any value of every column"
        return "No one column sets its rows apart" if self.profile.rows else "It wins none of these training rows"

    @property
    def covered(self) -> float | None:
        """The share of its training rows that meet all the conditions."""
        return self.profile.covered / self.profile.rows if self.profile and self.profile.traits else None

    @property
    def share_right(self) -> float | None:
        """The share of its training rows that are of its class."""
        return self.profile.right / self.profile.rows if self.profile and self.profile.rows else None


def caveat(classifier: Classifier) -> str:
    """How to read the descriptions. Show it wherever they are shown."""
    if classifier.checklist:
        return card_of(classifier).rule
    weighs = "The voters weigh" if len(classifier.networks) > 1 else "The network weighs"
    decides = f"{weighs} all columns at once, so a row can go to a category whose description it does not meet."
    if not (profiles := classifier.profiles):
        return f"These are the categories' own shapes, not rules, as this model holds no profiles. {decides}"
    sampled = "a sample of " * (profiles.rows < classifier.provenance.rows.get("train", 0))
    return f"These are profiles, not rules: they describe {sampled}{profiles.rows:,} training rows. {decides}"


def describe_categories(classifier: Classifier, job: Job | None = None) -> tuple[Rule, ...]:
    """One for each category, in the model's order: its profile, or else where its shape lies."""
    if checklist := classifier.checklist:
        return tuple(
            Rule(place, classifier.classes[each.label], lines_of(each, checklist.encoder), None, start=each.start)
            for place, each in enumerate(checklist.lists)
        )
    job, profiles, rules = job or Job(), classifier.profiles, list[Rule]()
    for voter, network in enumerate(classifier.networks):
        assert isinstance(network, Network)
        shapes = None if profiles else ShapeWording(classifier.encoder, network)
        for place, label in enumerate(network.labels.tolist()):
            job.report("Describing the categories", len(rules) / classifier.size)
            profile = profiles.categories[len(rules)] if profiles else None
            conditions = shapes.telling(place) if shapes else profile.traits if profile else ()
            rules.append(Rule(len(rules), classifier.classes[label], conditions, profile, voter))
    return tuple(rules)


def winners_by_voter(classifier: Classifier, x: np.ndarray, job: Job | None = None) -> np.ndarray:
    """`Classifier.winners_by_voter`, for any number of rows."""
    with WorkerPool(None, job) as workers:
        starts = range(0, max(len(x), 1), _BLOCK)
        return np.hstack([classifier.winners_by_voter(x[start : start + _BLOCK], workers) for start in starts])
