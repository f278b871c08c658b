"""The steps in the side rail.

A page is a QWidget that is given only the parts of the window which it `uses`. It may define `take_file(path) -> bool`
and `take_text(text) -> bool` to claim what is dropped or pasted while it shows. One that is slow to build lists makers
of its slow widgets as `PARTS`; they are made one at a time, and it gets them as further arguments.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    module: str  # imported in the background; the page is built when it is first shown
    widget: str
    uses: tuple[str, ...]  # the window's attributes that its constructor takes

    def load(self) -> Any:
        return getattr(import_module(self.module), self.widget)


PAGES = (
    Page("start", "Home", "artmap_studio.gui.pages.start", "StartPage", ("opening", "shell")),
    Page("data", "Data", "artmap_studio.gui.pages.data.page", "DataPage", ("studio", "opening", "shell")),
    Page("evolve", "Evolve", "artmap_studio.gui.pages.evolve.page", "EvolvePage", ("studio", "shell")),
    Page("results", "Results", "artmap_studio.gui.pages.results.page", "ResultsPage", ("studio", "shell")),
    Page("predict", "Predict", "artmap_studio.gui.pages.predict.page", "PredictPage", ("studio", "opening", "shell")),
    Page(
        "experiments", "Experiments", "artmap_studio.gui.pages.experiments.page", "ExperimentsPage", ("studio", "shell")
    ),
)
