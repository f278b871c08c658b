"""The network beside familiar classifiers from scikit-learn, which is imported only when they are asked for.

They get the network's encoded features, choose their settings on the validation rows, learn from the rows that it
learned from, and are judged on the same held-out rows. On large data each takes a sample, to bound its time.
"""

import math
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Dataset, Part
from artmap_studio.data.words import counted
from artmap_studio.evaluate.held_out import HeldOut, row_weights, sample
from artmap_studio.evaluate.parts import fitted_parts

Result = TypeVar("Result")
Rows = tuple[np.ndarray, np.ndarray]

NETWORK = "This network"
_CELLS = 2_000_000  # rows times features, for one tree and for judging
_TREES = 100
_DEPTH = 40  # on noise with many classes, a tree peels off a few rows at a time and would take minutes


@dataclass(frozen=True)
class Baseline:
    name: str
    settings: str  # in words
    accuracy: float
    balanced_accuracy: float
    parts: str  # its size in its own terms, such as "12 leaves"
    numbers: int  # that it stores, which compares across kinds
    learned: int  # rows that it learned from
    judged: int  # held-out rows behind the accuracies
    lead: int  # 1 if it is clearly more accurate than the network, -1 if clearly less (McNemar's test at 5%), else 0


@dataclass(frozen=True, eq=False)
class _Fitted:
    predicted: np.ndarray
    settings: str
    parts: str
    numbers: int
    learned: int


@dataclass(frozen=True, eq=False)
class _Contest:
    dataset: Dataset
    learned_from: tuple[Part, ...]
    x: np.ndarray  # the rows to predict; their classes are not here to be seen
    balanced: bool
    seed: int
    job: Job

    @property
    def options(self) -> dict[str, Any]:
        return {"class_weight": "balanced" if self.balanced else None, "random_state": self.seed}

    @property
    def class_cost(self) -> float:
        """A split is weighed class by class, so many classes slow a tree down."""
        return max(1.0, len(self.dataset.classes) / 20)

    def rows(self, most: float, *parts: Part) -> Rows:
        """A sample of these parts, or of those that the network learned from."""
        parts = parts or self.learned_from
        total = sum(len(part.y) for part in parts)
        chosen = [(part, sample(part.y, int(most) * len(part.y) // total, self.seed)) for part in parts]
        return np.concatenate([p.x[rows] for p, rows in chosen]), np.concatenate([p.y[rows] for p, rows in chosen])

    def merit(self, model: Any, learn: Rows, check: Rows) -> float:
        predicted = _unless_cancelled(lambda: model.fit(*learn).predict(check[0]), self.job)
        return round(float(row_weights(check[1], self.balanced)[predicted == check[1]].sum()), 9)


def compare_with_baselines(
    held: HeldOut, dataset: Dataset, balanced: bool = False, seed: int = 0, job: Job | None = None
) -> Iterator[Baseline]:
    """The network, then each baseline as soon as it is ready. With `balanced`, all aim at balanced accuracy."""
    job, classifier, network = job or Job(), held.classifier, held.classifier.network
    if not len(held.part.y):
        raise UserError(f"No {held.name} row has a class that training had, so there is nothing to compare on.")
    row_cost = network.features + 4 * len(classifier.classes)  # for the SVM, the slowest to answer
    chosen = sample(held.part.y, min(max(_CELLS // row_cost, 2000), 20_000), seed)
    x, y = held.part.x[chosen], held.part.y[chosen]
    parts = tuple(getattr(dataset, name) for name in fitted_parts(classifier))
    contest, known = _Contest(dataset, parts, x, balanced, seed, job), len(held.part.y) / held.part.total
    with WorkerPool(None, job) as workers:
        ours = classifier.predict(x, workers)

    def judge(name: str, fitted: _Fitted) -> Baseline:
        right = fitted.predicted == y
        gaps = row_weights(y, balanced) * (right.astype(int) - (ours == y))
        lead = int(np.sign(gaps.sum())) if abs(gaps.sum()) > 1.96 * math.sqrt((gaps**2).sum()) else 0
        counts = np.bincount(y)
        plain, even = float(right.mean()), float((np.bincount(y, right)[counts > 0] / counts[counts > 0]).mean())
        size = (fitted.parts, fitted.numbers)
        return Baseline(name, fitted.settings, plain * known, even, *size, fitted.learned, len(y), lead)

    numbers = network.weights.size + network.size + network.features
    size, learned = f"{network.size:,} categories", sum(len(part.y) for part in parts)
    yield judge(NETWORK, _Fitted(ours, f"Each category is one {network.family.SHAPE}", size, numbers, learned))
    for place, (name, fit) in enumerate(BASELINES.items()):
        job.report(f"Trying: {name}", place / len(BASELINES))
        yield judge(name, fit(contest))


def _majority(contest: _Contest) -> _Fitted:
    counts = np.bincount(np.concatenate([part.y for part in contest.learned_from]))
    settings = f"Always answers {contest.dataset.classes[counts.argmax()]}"
    return _Fitted(np.full(len(contest.x), counts.argmax()), settings, "1 answer", 1, int(counts.sum()))


def _tree(contest: _Contest) -> _Fitted:
    dataset, job = contest.dataset, contest.job
    most = min(max(_CELLS / contest.x.shape[1] / contest.class_cost, 1000), 50_000)
    learn, (x, y) = contest.rows(most, dataset.train), contest.rows(most, dataset.validation)
    trees = _unless_cancelled(_import, job).tree
    tree = trees.DecisionTreeClassifier(max_depth=_DEPTH, max_leaf_nodes=len(learn[1]) + 1, **contest.options)
    paths = _unless_cancelled(lambda: tree.fit(*learn).decision_path(x), job)
    # It grows best split first and numbers its nodes as it goes, so its first 2n - 1 nodes are the tree of n leaves.
    answers, weights = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)], row_weights(y, contest.balanced)

    def merit(leaves: int) -> float:
        reached = np.maximum.reduceat(np.where(paths.indices < 2 * leaves - 1, paths.indices, 0), paths.indptr[:-1])
        return round(float(weights[answers[reached] == y].sum()), 9)

    best = max(np.geomspace(2, max(tree.get_n_leaves(), 2), 30).round().astype(int).tolist(), key=merit)
    learn = contest.rows(most)
    predicted = _unless_cancelled(lambda: tree.set_params(max_leaf_nodes=best).fit(*learn).predict(contest.x), job)
    leaves, settings = int(tree.get_n_leaves()), "Its size was chosen on the validation rows"
    parts = f"{leaves:,} {'leaf' if leaves == 1 else 'leaves'}"
    return _Fitted(predicted, settings, parts, 3 * leaves - 2, len(learn[1]))


def _forest(contest: _Contest) -> _Fitted:
    """Grown a few trees at a time, which vote and are dropped: a whole forest with many classes fills gigabytes."""
    x, y = contest.rows(min(20_000, 120_000 / math.sqrt(contest.x.shape[1]) / contest.class_cost))
    votes, leaves, batch = np.zeros((len(contest.x), len(contest.dataset.classes))), 0, 10
    forest = _import().ensemble.RandomForestClassifier(batch, max_depth=_DEPTH, **contest.options)
    for seed in np.random.default_rng(contest.seed).integers(2**31, size=_TREES // batch).tolist():
        forest.set_params(random_state=seed, n_jobs=-1 if len(y) > 2000 else 1)
        votes += _unless_cancelled(lambda: forest.fit(x, y).set_params(n_jobs=1).predict_proba(contest.x), contest.job)
        leaves += sum(int(tree.get_n_leaves()) for tree in forest.estimators_)
    parts = f"{_TREES} trees, {leaves:,} leaves"
    return _Fitted(
        votes.argmax(axis=1),
        f"The usual settings, at most {_DEPTH} levels deep",
        parts,
        3 * leaves - 2 * _TREES,
        len(y),
    )


def _svm(contest: _Contest) -> _Fitted:
    dataset, features = contest.dataset, contest.x.shape[1]
    most = min(10_000, math.sqrt(3e9 / features))
    x, y = contest.rows(most)
    # Numbers are standardised. Yes-or-no features are not, as that would blow the rare ones up.
    is_number = [feature.kind == "number" for feature in dataset.encoder.features]
    scale = 1 / np.where(is_number, np.maximum(x.std(axis=0), 1e-3), 0.5)
    learn, check = ((x * scale, y) for x, y in (contest.rows(most / 5, p) for p in (dataset.train, dataset.validation)))
    usual = 1 / max(float(learn[0].var(axis=0).sum()), 1e-9)
    svm = _import().svm.SVC(max_iter=1_000_000, **contest.options)
    grid = [{"C": cost, "gamma": usual * factor} for cost in (1, 10, 100) for factor in (1, 0.25, 4)]
    best = max(grid, key=lambda choice: contest.merit(svm.set_params(**choice), learn, check))
    _unless_cancelled(lambda: svm.set_params(**best).fit(x * scale, y), contest.job)
    blocks = np.array_split(contest.x * scale, len(contest.x) // 1000 + 1)
    predicted = np.concatenate([_unless_cancelled(svm.predict, contest.job, block) for block in blocks])
    settings = f"Tuned RBF kernel: C = {best['C']}, gamma = {best['gamma']:.2g}"
    numbers = svm.support_vectors_.size + svm.dual_coef_.size + svm.intercept_.size
    return _Fitted(predicted, settings, counted(len(svm.support_), "support vector"), numbers, len(y))


BASELINES = {"Commonest class": _majority, "Decision tree": _tree, "Random forest": _forest, "SVM": _svm}


def _import() -> Any:
    import sklearn.ensemble
    import sklearn.svm
    import sklearn.tree

    # An SVM that ran out of steps is judged as it stands, and many small classes are no mistake here.
    warnings.filterwarnings("ignore", "Solver terminated early|The number of unique classes", module="sklearn")
    return sklearn


def _unless_cancelled(work: Callable[..., Result], job: Job, *arguments: Any) -> Result:
    """scikit-learn cannot be interrupted, so each of its short steps runs on a thread that can be left to end alone."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            # A forest's threads reset each other's warning filters, and then warn of that, once for each tree.
            with warnings.catch_warnings(record=True):
                result = work(*arguments)
            future.set_result(result)
        except Exception as error:
            future.set_exception(error)

    job.check()
    thread = threading.Thread(target=run, name="artmap-baseline", daemon=True)
    thread.start()
    while not wait([future], 0.05).done:
        job.check()
    thread.join()
    return future.result()
