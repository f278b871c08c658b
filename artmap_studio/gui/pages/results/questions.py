"""The four questions that Results answers, and the views under each."""

from collections.abc import Callable
from dataclasses import dataclass

from artmap_studio.gui.pages.results.compare.baselines import BaselinesView
from artmap_studio.gui.pages.results.compare.models import ModelsView
from artmap_studio.gui.pages.results.compare.runs import RunsView
from artmap_studio.gui.pages.results.cutoff.view import CutoffView
from artmap_studio.gui.pages.results.decides.card import CardView
from artmap_studio.gui.pages.results.decides.columns import ColumnsView
from artmap_studio.gui.pages.results.decides.map import MapView
from artmap_studio.gui.pages.results.decides.profiles import ProfilesView
from artmap_studio.gui.pages.results.decides.why import WhyView
from artmap_studio.gui.pages.results.trust.classes import ClassesView
from artmap_studio.gui.pages.results.trust.cross_validation import CrossValidationView
from artmap_studio.gui.pages.results.trust.mistakes import MistakesView
from artmap_studio.gui.pages.results.view import View
from artmap_studio.model.run import Run

QUESTIONS = {
    "trust": "Can I trust it?",
    "decides": "How does it decide?",
    "cutoff": "Where should the cut-off be?",
    "compare": "How does it compare?",
}


@dataclass(frozen=True)
class Entry:
    question: str
    title: str
    help: str
    # A View has one run; the others follow the whole session.
    kind: type[View | RunsView | ModelsView | CrossValidationView]
    applies: Callable[[Run], bool] = lambda run: True


# A question opens on the first of its views that applies to the run.
VIEWS = {
    "mistakes": Entry("trust", "Mistakes", "The confusion matrix, and the rows behind it", MistakesView),
    "classes": Entry("trust", "Classes", "Sensitivity, precision, ROC curves and calibration", ClassesView),
    "folds": Entry("trust", "Cross-validation", "Steadier figures, from repeating the run", CrossValidationView),
    "card": Entry(
        "decides",
        "Rules",
        "The checklist itself, which you can change and print",
        CardView,
        lambda run: bool(run.classifier.checklist),
    ),
    "profiles": Entry(
        "decides",
        "Profiles",
        "The training rows that each category wins",
        ProfilesView,
        lambda run: not run.classifier.checklist,
    ),
    "columns": Entry("decides", "Columns", "Which columns matter", ColumnsView),
    "map": Entry("decides", "Map", "The predicted class at each point of a plane", MapView),
    "why": Entry("decides", "Why this class?", "What decided any one row", WhyView),
    "cutoff": Entry("cutoff", "Cut-off", "What is found and missed, and at what cost", CutoffView),
    "models": Entry("compare", "Models", "This model beside simpler and more accurate ones", ModelsView),
    "baselines": Entry("compare", "Other classifiers", "Familiar classifiers on the same rows", BaselinesView),
    "runs": Entry("compare", "Runs", "Rename, compare, restore and delete runs", RunsView),
}


def views_of(question: str, run: Run) -> list[str]:
    return [name for name, entry in VIEWS.items() if entry.question == question and entry.applies(run)]
