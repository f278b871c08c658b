"""Figures with their intervals, in words, and the sentences for a paper's methods section."""

from dataclasses import replace

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.version import VERSION
from artmap_studio.checklist.lists import length_text
from artmap_studio.data.splitting.split import Split
from artmap_studio.data.words import class_name, counted, listed, quoted
from artmap_studio.evaluate.measure import measure_of
from artmap_studio.evaluate.parts import model_noun
from artmap_studio.evolution.records import Candidate
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.intervals import Estimate
from artmap_studio.model.scoring.scores import MEASURES, Scores

_MOST_NAMED = 6  # classes whose sensitivity the sentence gives


def figure_text(value: float, measure: str = "accuracy") -> str:
    """An AUC as 0.912, and any other measure as 91.2%. Only a perfect score reads as one."""
    if value != value:
        return "–"
    value = min(value, 0.999) if value < 1 - 4e-7 else value
    return f"{value:.3f}" if measure == "auc" else f"{value:.1%}"


def interval_text(estimate: Estimate, measure: str = "accuracy") -> str:
    return " to ".join(figure_text(end, measure) for end in estimate[1:]) if estimate.known else "–"


def estimate_text(estimate: Estimate, measure: str = "accuracy") -> str:
    """Such as "91.2% (85.0% to 95.1%)"."""
    return f"{figure_text(estimate.value, measure)} ({interval_text(estimate, measure)})" if estimate.known else "–"


def quality_text(candidate: Candidate) -> str:
    """What a search went by, on validation rows and before any cut-off: "AUC 0.912" or "91.2%"."""
    return figure_text(candidate.accuracy) if candidate.auc is None else f"AUC {figure_text(candidate.auc, 'auc')}"


def aimed_figure(run: Run, scores: Scores) -> tuple[str, Estimate]:
    """The name and estimate of the share to give beside the AUC. After a chosen cut-off, accuracy would mislead."""
    decision, measure = run.classifier.decision, measure_of(run)
    if measure != "auc":
        return MEASURES[measure], scores.estimate(measure)
    if decision.rule == "costs" and len(run.classifier.classes) > 2:
        return MEASURES["balanced_accuracy"], scores.estimate("balanced_accuracy")
    name, measure = ("precision", "ppv") if decision.rule == "precision" else ("sensitivity", "sensitivity")
    return name, scores.by_class(measure)[decision.positive or 0]


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def units_text(scores: Scores, split: Split) -> str:
    """What its intervals count, such as '20 values of "patient"', or nothing if that is rows."""
    if scores.units is None:
        return ""
    if split.unit == "subjects" and split.column:
        return f"{counted(scores.units, 'value')} of {quoted(split.column)}"
    if split.unit == "blocks":
        return f"{scores.units:,} {'stretch' if scores.units == 1 else 'stretches'} of the series"
    return counted(scores.units, "different row")


def methods_text(run: Run) -> str:
    """For a run that has been cross-validated."""
    found, settings, split = run.cross_validation, run.settings, run.split
    assert found
    scores, count = found.scores, len(found.folds)
    family = FAMILY_TITLES.get(settings.family, "ARTMAP")
    model = {"checklist": "The checklist", "vote": f"The vote of {len(run.classifier.networks)} {family} networks"}.get(
        model_noun(run.classifier), f"The {family} network"
    )
    others = " ".join(replace(settings, seed=0, threads=None).as_flags())
    made = f"ARTMAP Studio {VERSION}, seed {settings.seed}, " + (
        f"default settings but for {others}" if others else "default settings"
    )
    rows = counted(scores.rows, "row")
    if split.ordered:
        design = f"forward-chaining cross-validation on the last {rows}, in {count} folds that each learned only from "
        design += "earlier rows"
    else:
        kept = {"subjects": f", keeping the rows of each {quoted(split.column or '')} together"}
        kept["copies"] = ", keeping copies of a row together"
        pooled = ", pooled from separate files" * (found.separate_test or split.method == "files")
        design = f"stratified {count}-fold cross-validation on {rows}{pooled}{kept.get(split.unit, '')}"
    repeated = (
        "Column typing, encoding, the search, calibration and the cut-off were repeated in each fold without its "
    )
    repeated += "test rows" + ", treating the classes as equally important" * (
        run.classifier.decision.rule == "balanced"
    )
    if (picked := run.outcome.front[run.chosen]) is not run.outcome.best:
        repeated += f", taking the size nearest to {length_text(picked.network)}"
    figures = [
        f"{name} {estimate_text(estimate, measure)}"
        for measure, name in MEASURES.items()
        if (estimate := scores.estimate(measure)).known
    ]
    by_class = [
        f"{estimate_text(estimate)} for {class_name(run.classifier.target, label)}"
        for label, estimate in zip(found.classes, scores.by_class("sensitivity"), strict=True)
        if estimate.known
    ]
    sensitivity = f" Sensitivity was {listed(by_class, _MOST_NAMED)}." if 0 < len(by_class) <= _MOST_NAMED else ""
    units = f"counts {units} rather than rows, and " if (units := units_text(scores, split)) else ""
    return (
        f"{model} ({made}) was evaluated by {design}. {repeated}. The pooled out-of-fold predictions gave "
        f"{listed(figures)}.{sensitivity} Ranges are 95% Wilson intervals, at an effective sample size that {units}"
        "allows for the folds' shared training rows."
    )
