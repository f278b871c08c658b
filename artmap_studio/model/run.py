"""The record of one finished training run. With the tables that it was trained on, it can be carried on from."""

from dataclasses import dataclass

from artmap_studio.base.stored import stored
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.records import Generation, Outcome, Seconds
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.scores import Scores


@stored("Run", "plan settings history outcome chosen classifier validation test seconds")
@dataclass(frozen=True, eq=False)
class Run:
    plan: Plan
    settings: Settings
    history: tuple[Generation, ...]
    outcome: Outcome  # its `best` is the recommendation
    chosen: int  # the place in the outcome's front that the classifier was made from
    classifier: Classifier
    validation: Scores  # of the network as it was before any fit on validation rows
    test: Scores | None  # of the classifier, or of its forerunner if that has since learned from all rows
    seconds: Seconds  # the total is the wall time from typed table to finished classifier, without pauses

    @property
    def stopped(self) -> bool:
        """Whether it was stopped early, in which case the same settings would not give the same network."""
        return not self.outcome.reason

    @property
    def reason(self) -> str:
        sampled = self.validation.rows < self.classifier.provenance.rows.get("validation", 0)
        sampled |= bool(self.test and self.test.rows < self.classifier.provenance.rows.get("test", 0))
        scored = ", scored on a random sample of the rows" * sampled
        return self.outcome.reason or f"Stopped early; this is the best network so far{scored}."
