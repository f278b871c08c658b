"""The baselines. Each chooses its settings on the validation rows, and takes a sample of large data to bound its time.

One that could not learn enough in that time gives the reason in words instead.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from artmap_studio.data.words import counted
from artmap_studio.evaluate.baselines.contest import Contest, Fitted, Rows, Tuned
from artmap_studio.model.calibration import calibrate

_CELLS = 2_000_000  # rows times features, for one tree
_DEPTH = 40  # on noise with many classes, a tree peels off a few rows at a time and would take minutes
_MANY_CLASSES = 100
_LEAST = 1e-4  # a probability of 0 could not be moved by any cut-off


def _logistic(contest: Contest) -> Tuned:
    row_cost = contest.features / 4 + contest.classes * (1 + contest.features / 60)
    most, many = min(max(3e6 / row_cost, 1000), 100_000), contest.classes > _MANY_CLASSES
    standardised, linear = _standardiser(contest), _sklearn().linear_model

    def model(**options: Any) -> Any:
        return linear.LogisticRegression(max_iter=25 if many else 200, tol=1e-3 if many else 1e-4, **options)

    best = 1.0
    if not many:
        (x, y), (check, truth) = ((standardised(x), y) for x, y in contest.tuning_rows(max(most / 4, 1000)))
        path, losses = model(warm_start=True), {}
        for cost in (0.001, 0.01, 0.1, 1.0, 10.0, 100.0):
            shares = contest.run(contest.run(path.set_params(C=cost).fit, x, y).predict_proba, check)
            losses[cost] = -_logits(shares[np.arange(len(truth)), truth]).mean()
            if losses[cost] > min(losses.values()):  # past the best, and weaker penalties take longer
                break
        best = min(losses, key=losses.__getitem__)

    def fit(rows: Rows, x: np.ndarray) -> Fitted:
        fitted = contest.run(model(C=best).fit, standardised(rows[0]), rows[1])
        numbers = fitted.coef_.size + fitted.intercept_.size
        return Fitted(_for_each_class(fitted.decision_function(standardised(x))), counted(numbers, "weight"), numbers)

    return Tuned(f"L2 penalty, C = {best:g}", most, fit)


def _tree(contest: Contest) -> Tuned:
    most = min(max(_CELLS / contest.features / _class_cost(contest), 1000), 50_000)
    learn, (check, truth) = contest.tuning_rows(most)
    even = contest.measure != "accuracy"  # or a small tree would never split off a rare class
    tree = _sklearn().tree.DecisionTreeClassifier(
        max_depth=_DEPTH, class_weight="balanced" if even else None, random_state=contest.seed
    )
    paths = contest.run(lambda: tree.set_params(max_leaf_nodes=len(learn[1]) + 1).fit(*learn).decision_path(check))
    values = tree.tree_.value[:, 0].astype(np.float32)

    def merit(leaves: int) -> float:
        """It grows best split first and numbers its nodes as it goes, so its first 2n - 1 are the tree of n leaves."""
        reached = np.maximum.reduceat(np.where(paths.indices < 2 * leaves - 1, paths.indices, 0), paths.indptr[:-1])
        return contest.merit(truth, values[reached])

    sizes = np.geomspace(2, max(tree.get_n_leaves(), 2), 30 if contest.classes <= _MANY_CLASSES else 6)
    best = max(np.unique(sizes.round().astype(int)).tolist(), key=merit)

    def fit(rows: Rows, x: np.ndarray) -> Fitted:
        shares = contest.run(lambda: tree.set_params(max_leaf_nodes=best).fit(*rows).predict_proba(x))
        leaves = int(tree.get_n_leaves())
        size = f"{leaves:,} {'leaf' if leaves == 1 else 'leaves'}"
        return Fitted(_logits(shares) + even * np.log(contest.shares), size, 3 * leaves - 2)

    return Tuned("size chosen on validation rows", most, fit)


def _forest(contest: Contest) -> Tuned:
    """Grown a few trees at a time, which vote and are dropped: a whole forest with many classes fills gigabytes."""
    trees, batch = min(100, max(2000 // contest.classes, 2) * 10), 10

    def fit(rows: Rows, x: np.ndarray) -> Fitted:
        votes, leaves = np.zeros((len(x), contest.classes)), 0
        forest = _sklearn().ensemble.RandomForestClassifier(batch, max_depth=_DEPTH)
        for seed in np.random.default_rng(contest.seed).integers(2**31, size=trees // batch).tolist():
            forest.set_params(random_state=seed, n_jobs=-1 if len(rows[1]) > 2000 else 1)
            votes += contest.run(lambda: forest.fit(*rows).set_params(n_jobs=1).predict_proba(x))
            leaves += sum(int(tree.get_n_leaves()) for tree in forest.estimators_)
        return Fitted(_logits(votes * batch / trees), f"{trees} trees, {leaves:,} leaves", 3 * leaves - 2 * trees)

    most = min(20_000, max(120_000 / math.sqrt(contest.features) / _class_cost(contest), 3 * contest.classes))
    return Tuned("the usual settings", most, fit)


def _boosting(contest: Contest) -> Tuned | str:
    from threadpoolctl import threadpool_limits

    trees = 1 if contest.classes == 2 else contest.classes  # in each round
    if (rounds := min(int(100_000 / trees / (contest.features + 40)), 300)) < 25:
        return f"{contest.classes:,} classes and {contest.features:,} features would take too long"
    most = min(100_000, max(2e7 / trees / (contest.features + 10), 2000))
    learn, (check, truth) = contest.tuning_rows(most)

    def boosted(rows: Rows, options: dict[str, Any], **validation: np.ndarray) -> Any:
        leaf = min(20, max(len(rows[1]) // (4 * contest.classes), 1))
        model = _sklearn().ensemble.HistGradientBoostingClassifier(min_samples_leaf=leaf, random_state=contest.seed)
        with threadpool_limits(1, "openmp"):  # on small data, its threads only wait for each other
            return model.set_params(**options).fit(*rows, **validation)

    stopping = {"max_iter": rounds, "early_stopping": True, "tol": 1e-4, "l2_regularization": 1.0}
    trial = contest.run(lambda: boosted(learn, stopping, X_val=check, y_val=truth))
    best = max(int(np.argmax(trial.validation_score_)), 10)

    def fit(rows: Rows, x: np.ndarray) -> Fitted:
        model = contest.run(boosted, rows, stopping | {"max_iter": best, "early_stopping": False})
        leaves = sum(int(tree.get_n_leaf_nodes()) for each in model._predictors for tree in each)
        logits = _for_each_class(contest.run(model.decision_function, x))
        return Fitted(logits, f"{best * trees:,} trees, {leaves:,} leaves", 3 * leaves - 2 * best * trees)

    return Tuned(f"{best} rounds, chosen on validation rows", most, fit)


def _svm(contest: Contest) -> Tuned | str:
    if contest.classes > _MANY_CLASSES:
        return f"it needs a machine for each pair of the {contest.classes:,} classes"
    most, standardised = min(10_000, math.sqrt(3e9 / contest.features)), _standardiser(contest)
    learn, (check, truth) = contest.tuning_rows(most / 5)
    usual, even = 1 / max(float(standardised(learn[0]).var(axis=0).sum()), 1e-9), contest.measure != "accuracy"
    svm = _sklearn().svm.SVC(max_iter=1_000_000, class_weight="balanced" if even else None)

    def margins(choice: tuple[float, float], rows: Rows, x: np.ndarray) -> np.ndarray:
        contest.run(svm.set_params(C=choice[0], gamma=choice[1]).fit, standardised(rows[0]), rows[1])
        blocks = np.array_split(standardised(x), len(x) // 1000 + 1)
        return _for_each_class(np.concatenate([contest.run(svm.decision_function, block) for block in blocks]))

    grid = [(cost, usual * factor) for cost in (1, 10, 100) for factor in (1, 0.25, 4)]
    grid = grid if contest.classes <= 30 else [grid[0], grid[1], grid[3]]  # each has a machine for every pair
    tried = {choice: margins(choice, learn, check) for choice in grid}
    best = max(grid, key=lambda choice: contest.merit(truth, tried[choice]))
    # Margins are no probabilities, and a cut-off or a cost needs those. Where neither is asked for, its answers stand.
    offsets = np.log(contest.shares) if even else np.zeros(contest.classes)
    calibration = calibrate([[tried[best].astype(np.float32)]], truth, offsets if even else None)[0]
    sharpness, offsets = (
        calibration.sharpness[0],
        np.array(calibration.offsets) if contest.measure == "auc" else offsets,
    )

    def fit(rows: Rows, x: np.ndarray) -> Fitted:
        logits = sharpness * margins(best, rows, x) + offsets
        numbers = svm.support_vectors_.size + svm.dual_coef_.size + svm.intercept_.size
        return Fitted(logits, counted(len(svm.support_), "support vector"), numbers)

    return Tuned(f"RBF kernel, C = {best[0]}, gamma = {best[1]:.2g}", most, fit)


LEARNERS: dict[str, Callable[[Contest], Tuned | str]] = {
    "Logistic regression": _logistic,
    "Decision tree": _tree,
    "Random forest": _forest,
    "Gradient boosting": _boosting,
    "SVM": _svm,
}


def _class_cost(contest: Contest) -> float:
    """A split is weighed class by class, so many classes slow a tree down."""
    return max(1.0, contest.classes / 20)


def _standardiser(contest: Contest) -> Callable[[np.ndarray], np.ndarray]:
    """Yes-or-no features are only centred, as standardising would blow the rare ones up."""
    x = contest.rows(max(_CELLS / contest.features, 1000), contest.dataset.train)[0]
    is_number = [feature.kind == "number" for feature in contest.dataset.encoder.features]
    centre, spread = x.mean(axis=0), np.where(is_number, np.maximum(x.std(axis=0), 1e-3), 0.5).astype(np.float32)
    return lambda rows: (rows - centre) / spread


def _logits(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + _LEAST)


def _for_each_class(scores: np.ndarray) -> np.ndarray:
    """With two classes, scikit-learn gives only the second one's lead."""
    return np.column_stack([np.zeros(len(scores)), scores]) if scores.ndim == 1 else scores


def _sklearn() -> Any:
    import sklearn.ensemble
    import sklearn.linear_model
    import sklearn.svm
    import sklearn.tree

    return sklearn
