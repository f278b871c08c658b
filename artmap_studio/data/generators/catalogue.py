"""Made-up data sets with a known answer. Importing this module loads nothing heavy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from artmap_studio.base.job import Job
from artmap_studio.data.generators.settings import GENERATORS, GeneratorSettings

if TYPE_CHECKING:
    from artmap_studio.data.table import Table

__all__ = ["DESCRIPTIONS", "GENERATORS", "TARGET", "GeneratorSettings", "generate"]

TARGET = "class"  # the last column of every generated table
DESCRIPTIONS = {
    "gaussian": "Round clouds of equal size, as far apart as the overlap asks.",
    "circle": "Is a point inside a circle that covers half of the unit square?",
    "g4c25": "Four Gaussian classes on a 2 × 2 grid. No classifier can expect more than 75%.",
    "g6c15": "Six Gaussian classes on a 3 × 2 grid. No classifier can expect more than 85%.",
    "iris": "The petals of Fisher's versicolor and virginica flowers, repeated with noise.",
    "waveform": "Breiman's three classes of noisy waves in 21 features. No classifier can expect much over 86%.",
}


def generate(settings: GeneratorSettings, job: Job | None = None) -> Table:
    """Rows in random order, with the label in the column TARGET."""
    from artmap_studio.data.generators.distributions import draw

    return draw(settings, job or Job()).table(settings.title, TARGET)
