"""scikit-learn classifiers over the same engine as the window and the command line."""

from artmap_studio.estimators.artmap import ARTMAP
from artmap_studio.estimators.genetic import GeneticARTMAP
from artmap_studio.estimators.loading import load_model

__all__ = ["ARTMAP", "GeneticARTMAP", "load_model"]
