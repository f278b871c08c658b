"""Tables of 180 rows and 750 columns beside tuned logistic regression, and the time of a very wide one.

python -m benchmarks.short_wide
"""

import sys
from time import perf_counter

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler

from artmap_studio import GeneticARTMAP
from benchmarks.measure import at_least, at_most, exit_status, figure, seconds

ROWS, NEW_ROWS, COLUMNS, SEEDS = 180, 2000, 750, range(100, 106)
# Hidden factors, how many of them decide the class, and each column's own noise.
KINDS = {"a few strong factors": (20, 4, 1.0), "many weak factors": (100, 50, 1.0), "noisy columns": (10, 2, 6.0)}


def table(
    factors: int, deciding: int, noise: float, seed: int, columns: int = COLUMNS
) -> tuple[np.ndarray, np.ndarray]:
    """Each column mostly measures one factor. Every third is skewed."""
    rng = np.random.default_rng(seed)
    hidden = rng.standard_normal((ROWS + NEW_ROWS, factors))
    loadings = np.eye(factors)[:, rng.integers(factors, size=columns)] + 0.1 * rng.standard_normal((factors, columns))
    x = hidden @ loadings + noise * rng.standard_normal((len(hidden), columns))
    x[:, ::3] = np.exp(x[:, ::3] / x[:, ::3].std(axis=0))
    return x, 2.5 * hidden[:, :deciding].sum(axis=1) / deciding**0.5 + rng.logistic(size=len(x)) > 1.5


def aucs(x: np.ndarray, y: np.ndarray) -> list[float]:
    logistic = GridSearchCV(LogisticRegression(), {"C": np.geomspace(1e-3, 10, 5)}, scoring="neg_log_loss", cv=3)
    scaled = StandardScaler().fit(x[:ROWS]).transform(x)
    found = []
    for model, rows in ((logistic, scaled), (GeneticARTMAP(), x), (GeneticARTMAP(voters=9), x)):
        risks = model.fit(rows[:ROWS], y[:ROWS]).predict_proba(rows[ROWS:])[:, 1]
        found.append(100 * roc_auc_score(y[ROWS:], risks))
    return found


def main() -> int:
    for kind, recipe in KINDS.items():
        logistic, network, voters = np.mean([aucs(*table(*recipe, seed)) for seed in SEEDS], axis=0)
        figure(f"AUC of logistic regression, {kind}", logistic)
        at_least("  one network's lead", network - logistic, -0.5)
        at_least("  nine voters' lead", voters - logistic, -0.5)
    x, y = table(20, 4, 1.0, 0, 19_999)
    spent = seconds(lambda: GeneticARTMAP().fit(x[:200], y[:200]), 1, perf_counter)
    at_most("Training on 200 rows of 20,000 columns with the target", spent, 10, "s")
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
