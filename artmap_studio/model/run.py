"""The record of one finished training run. With the tables that it was trained on, it can be carried on from."""

from dataclasses import dataclass, replace
from typing import Any

from artmap_studio.base.stored import stored
from artmap_studio.data.arrangement import Arrangement
from artmap_studio.data.caveats import Caveat, giveaway
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.splitting.split import UNSPLIT, Sources, Split
from artmap_studio.evolution.records import Candidate, Generation, Outcome, Seconds
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.cross_validation import CrossValidation
from artmap_studio.model.cutoffs import CutoffRows
from artmap_studio.model.scoring.scores import Scores


def _with_schema(data: dict[str, Any]) -> dict[str, Any]:
    """In version 1, a run's plan was its schema too."""
    return {"schema": data["plan"]} | data


@stored(
    "Run",
    "plan settings history outcome chosen classifier validation test seconds schema split caveats forerunner "
    "cutoff_rows cross_validation edited",
    upgrade=_with_schema,
)
@dataclass(frozen=True, eq=False)
class Run:
    plan: Plan  # what the user chose
    settings: Settings
    history: tuple[Generation, ...]
    outcome: Outcome  # its `best` is the recommendation
    chosen: int  # the place in the outcome's front that the classifier was made from
    classifier: Classifier
    validation: Scores  # of the forerunner
    test: Scores | None  # of the classifier
    seconds: Seconds  # the total is the wall time from typed table to finished classifier, without pauses
    schema: Schema
    split: Split = UNSPLIT  # only while a project of version 1 is being opened
    caveats: tuple[Caveat, ...] = ()
    # A run from a version 1 project lacks these two until `finishing.with_cutoff_rows` adds them.
    forerunner: Classifier | None = None  # the classifier as it was before any network learned from validation rows
    cutoff_rows: CutoffRows | None = None
    cross_validation: CrossValidation | None = None  # whatever changes the answers must drop this
    edited: Candidate | None = None  # once a checklist has been changed by hand, this stands for the chosen candidate

    def with_caveats(self, caveats: tuple[Caveat, ...]) -> "Run":
        """They go wherever the classifier does."""
        provenance = replace(self.classifier.provenance, caveats=tuple(caveat.text for caveat in caveats))
        return replace(self, caveats=caveats, classifier=replace(self.classifier, provenance=provenance))

    def arrangement(self, sources: Sources) -> Arrangement:
        """As it was, given the tables that it was trained on."""
        caveats = tuple(giveaway(each.column) if each.column else each for each in self.caveats)
        return Arrangement(
            sources.with_classes(self.plan), self.plan, self.schema.columns, self.schema, self.split, caveats
        )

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
