"""scikit-learn classifiers over the same engine as the window and the command line."""

from artmap_studio.estimators.classifiers import ARTMAP, GeneticARTMAP, load_model

__all__ = ["ARTMAP", "GeneticARTMAP", "load_model"]
