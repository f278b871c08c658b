"""The steps in the side rail.

A page is a QWidget made as `Class(studio)`. It may define `take_file(path) -> bool` and `take_text(text) -> bool`
to claim what is dropped or pasted while it shows.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    module: str  # imported in the background; the page is built when it is first shown
    widget: str


PAGES = (
    Page("start", "Start", "artmap_studio.gui.start_page", "StartPage"),
    Page("data", "Data", "artmap_studio.gui.data_page.page", "DataPage"),
    Page("evolve", "Evolve", "artmap_studio.gui.evolve.page", "EvolvePage"),
    Page("results", "Results", "artmap_studio.gui.results.page", "ResultsPage"),
    Page("predict", "Predict", "artmap_studio.gui.predict.page", "PredictPage"),
    Page("experiments", "Experiments", "artmap_studio.gui.experiments.page", "ExperimentsPage"),
)
