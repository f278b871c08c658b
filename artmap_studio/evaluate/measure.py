"""The one measure by which a run is compared with anything else. Nothing heavy is imported."""

from artmap_studio.evolution.settings import Settings
from artmap_studio.model.decision import Decision
from artmap_studio.model.run import Run


def measure_for(decision: Decision, settings: Settings) -> str:
    """What the answers aim at, as a key of `scores.MEASURES`.

    A chosen cut-off gives up accuracy on purpose, and no two models meet it at quite the same point. Such models are
    compared by their AUC, which no cut-off changes.
    """
    if decision.rule == "winner":
        return "balanced_accuracy" if settings.balances else "accuracy"
    return {"accuracy": "accuracy", "balanced": "balanced_accuracy"}.get(decision.rule, "auc")


def measure_of(run: Run) -> str:
    return measure_for(run.classifier.decision, run.settings)
