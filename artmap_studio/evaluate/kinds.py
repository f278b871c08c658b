"""The three kinds of model, from the easiest to read to the most accurate."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.evaluate.parts import judged_part, judged_scores, model_noun
from artmap_studio.evaluate.preference import recommendation
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.run import Run

VOTERS = 9
KINDS = {
    "checklist": ("Checklist", "Points that can be added up by hand"),
    "network": ("Network", "A few categories, over all columns"),
    "vote": ("Voters", f"{VOTERS} networks vote; the hardest to read"),
}


def kind_of(run: Run) -> str:
    return model_noun(run.classifier)


def settings_for(kind: str, settings: Settings) -> Settings:
    """The same settings, changed only as far as this kind needs."""
    if kind == "checklist":
        return replace(settings, family="checklist", method="refined", voters=1)
    family = settings.family if kind == "network" and settings.family in FAMILY_TITLES else "auto"
    return replace(settings, family=family, method="refined", voters=VOTERS if kind == "vote" else 1)


def advice(runs: Mapping[str, Run]) -> str:
    """What the kinds that have been made, all on the same rows, gain and lose against the network."""
    if "network" not in runs or len(runs) < 2:
        return "Each kind learns from the same rows, and is scored on the same rows."
    sentences = [recommendation(runs["network"], runs["checklist"])[1]] if "checklist" in runs else []
    sentences += ["Test rows have no say in that."] * any(sentences)
    sentences += [_of_voters(runs["vote"], runs["network"])] if "vote" in runs else []
    return " ".join(filter(None, sentences))


def _of_voters(vote: Run, network: Run) -> str:
    gain = round(judged_scores(vote).auc, 3) - round(judged_scores(network).auc, 3)  # as they are shown
    if np.isnan(gain):
        return ""
    if gain < 0.0005:
        return f"On the {judged_part(vote)} rows, the voters gain no AUC over the network."
    times = vote.classifier.size / network.classifier.size
    words = f"On the {judged_part(vote)} rows, the voters gain {gain:.3f} of AUC, at {times:.0f} times the size."
    _, low, high = judged_scores(network).estimate("auc")
    return words + " That is well within the intervals, and may be luck." * bool(gain < (high - low) / 4)
