"""A comparison in sentences, for the window and the command."""

from artmap_studio.data.words import listed
from artmap_studio.evaluate.baselines.comparison import Comparison
from artmap_studio.model.scoring.scores import MEASURES

LEADS = {1: "Better", 0: "No clear difference", -1: "Worse"}
_CLAIMS = {-1: "better than", 0: "not clearly different from", 1: "worse than"}
_WHY = {
    "accuracy": "",
    "balanced_accuracy": " All treat the classes as equally important.",
    "auc": " Each gets its own cut-off for the same goal, so they are compared by AUC, which no cut-off changes.",
}


def conclusion(comparison: Comparison) -> str:
    _, guess, *others = comparison.entrants
    start = f"By {MEASURES[comparison.measure]}, this {comparison.noun}"
    if guess.lead >= 0:
        ahead = listed([_named(each.name) for each in others if each.lead > 0])
        worse = f", and is worse than {ahead}" if ahead else ""
        return f"{start} does not clearly beat always guessing the commonest class{worse}."
    names = {lead: listed([_named(each.name) for each in others if each.lead == lead]) for lead in LEADS}
    return f"{start} is {', and '.join(f'{claim} {names[lead]}' for lead, claim in _CLAIMS.items() if names[lead])}."


def conditions(comparison: Comparison) -> str:
    """How it was made, and where it falls short of fair."""
    text = (
        f"All are judged on {comparison.rows}.{_WHY[comparison.measure]} The others come from scikit-learn. They get "
    )
    text += f"the same columns and learn from the same rows as the {comparison.noun}"
    if sampled := [f"{_named(each.name)} {each.learned:.0%}" for each in comparison.entrants if each.learned < 0.995]:
        text += f", or from a share of them to keep the wait short ({', '.join(sampled)}), and would do better with all"
    return text + "." + "".join(f" Left out: {_named(name)}, as {why}." for name, why in comparison.left_out)


def _named(name: str) -> str:
    name = name if name.isupper() else name.lower()
    return name if name.endswith(("regression", "boosting")) else f"the {name}"
