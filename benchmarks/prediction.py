"""Batch prediction from Python, encoding included, beside artlib's C++ and a random forest. All run on one core.

python -m benchmarks.prediction
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from artlib.optimized.backends.cpp.FuzzyARTMAP import native_predict
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from artmap_studio import ARTMAP, GeneticARTMAP
from benchmarks.measure import at_least, exit_status, seconds

TRAINING_ROWS, ROWS, FEATURES, CATEGORIES = 5_000, 100_000, 20, 200


def compare(title: str, ours: Callable[[], object], theirs: float, target: float) -> None:
    mine = seconds(lambda: [ours() for _ in range(5)], 5) / 5  # Windows counts processor time in steps of 16 ms
    at_least(title, theirs / mine, target, "x", f"({ROWS / mine:,.0f} rows/s)")


def against_artlib(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> None:
    """artlib is handed its rows already scaled and complement-coded, so only its C++ is timed."""
    model = ARTMAP(method="one-epoch", vigilance=0.7, max_categories=CATEGORIES, n_jobs=1).fit(x, y)
    network, low, high = model.classifier_.network, x.min(axis=0), x.max(axis=0)
    scaled = np.clip((rows - low) / (high - low), 0, 1)
    coded, weights = np.hstack([scaled, 1 - scaled]), np.hstack([network.parts["low"], 1 - network.parts["high"]])

    def artlib() -> np.ndarray:
        settings = {"rho": 0.0, "alpha": model.choice_parameter, "beta": 1.0, "MT": "", "epsilon": 0.0}
        return native_predict(coded, weights=weights.astype(float), cluster_labels=network.labels, **settings)[1]

    assert network.size == CATEGORIES and np.mean(artlib() == model.predict(rows)) > 0.999, "not the same network"
    theirs, frame = seconds(artlib, 3), pd.DataFrame(rows)
    for kind, data in (("array", rows), ("DataFrame", frame)):
        compare(f"{CATEGORIES} categories against artlib, {kind}", lambda data=data: model.predict(data), theirs, 10)


def against_forest(kind: str, x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> None:
    model = GeneticARTMAP().fit(x, y).set_params(n_jobs=1)
    forest = RandomForestClassifier(200, random_state=0, n_jobs=-1).fit(x, y).set_params(n_jobs=1)
    title = f"Default model ({model.n_categories_} categories) against 200 trees, {kind}"
    compare(title, lambda: model.predict(rows), seconds(lambda: forest.predict(rows), 2), 20)


def main() -> int:
    x, y = make_classification(TRAINING_ROWS + ROWS, FEATURES, n_informative=12, n_classes=4, random_state=0)
    (x, rows), y = np.split(x, [TRAINING_ROWS]), y[:TRAINING_ROWS]
    against_artlib(x, y, rows)
    against_forest("even", x, y, rows)
    against_forest("skewed", np.exp(x), y, np.exp(rows))  # these columns are scaled by rank, which is slower
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
