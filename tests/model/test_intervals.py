import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn import metrics

from artmap_studio.model.scoring.scores import CLASS_MEASURES, MEASURES, Scores

RATES = ("sensitivity", "specificity", "ppv", "npv")


def guesses(rows, classes, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    shares = np.exp(rng.normal(size=(rows, classes)).round(1) + (y[:, None] == np.arange(classes)))
    return y, shares.argmax(axis=1), shares / shares.sum(axis=1, keepdims=True)


def every_estimate(scores):
    return np.array([*map(scores.estimate, MEASURES), *(e for name in CLASS_MEASURES for e in scores.by_class(name))])


@pytest.mark.parametrize("classes", [2, 4])
def test_independent_rows_agree_with_scikit_learn_and_scipy(classes):
    y, predicted, shares = guesses(300, classes)
    scores = Scores.of(y, predicted, shares)
    assert scores.auc == pytest.approx(
        metrics.roc_auc_score(y, shares if classes > 2 else shares[:, 1], multi_class="ovr")
    )
    for label, ((tn, fp), (fn, tp)) in enumerate(metrics.multilabel_confusion_matrix(y, predicted)):
        for name, (hits, misses) in zip(RATES, [(tp, fn), (tn, fp), (tp, fp), (tn, fn)], strict=True):
            test = binomtest(hits, hits + misses)
            assert scores.by_class(name)[label] == pytest.approx((test.statistic, *test.proportion_ci(method="wilson")))


def test_copying_every_row_makes_no_interval_narrower():
    y, predicted, shares = guesses(200, 3)
    copies = np.random.default_rng(0).permutation(np.arange(200).repeat(7))
    copied = Scores.of(y[copies], predicted[copies], shares[copies], units=10 * copies + 3)
    assert (copied.rows, copied.units) == (1400, 200)
    assert every_estimate(copied) == pytest.approx(every_estimate(Scores.of(y, predicted, shares)), abs=0.003)


def test_flawless_subjects_count_once_each():
    y = np.arange(6).repeat(40) % 2
    scores = Scores.of(y, y, np.eye(2)[y], units=np.arange(6).repeat(40))
    assert scores.interval == pytest.approx(binomtest(6, 6).proportion_ci(method="wilson"))


def test_subjects_whose_rows_are_unrelated_cost_little():
    y, predicted, shares = guesses(4000, 2)
    alone, grouped = (Scores.of(y, predicted, shares, units=units) for units in (None, np.arange(4000) // 10))
    assert np.ptp(grouped.interval) == pytest.approx(np.ptp(alone.interval), rel=0.15)


def test_absent_classes_and_unknown_rows_give_no_false_figures():
    y = np.zeros(4, int)
    scores = Scores.of(y, y, np.eye(3)[y], unknown=2, units=np.array([0, 0, 1, 1, 2, 2]))
    assert scores.interval == pytest.approx(binomtest(2, 3).proportion_ci(method="wilson"))
    assert not scores.estimate("auc").known and [each.known for each in scores.by_class("ppv")] == [True, False, False]
    assert Scores.of(y[:0], y[:0], np.zeros((0, 2)), unknown=2, units=np.array([5, 5])).interval[0] == 0


@pytest.mark.parametrize(("subjects", "each", "likeness", "gap"), [(40, 1, 0, 3), (8, 30, 0.9, 0), (25, 8, 0.5, 2)])
def test_intervals_hold_the_truth(subjects, each, likeness, gap):
    """Scores are normal with class means `gap` apart, so every true figure is known."""
    rng, units, held = np.random.default_rng(1), np.arange(subjects).repeat(each), []
    truths = [norm.cdf(gap / 2**0.5) if name == "auc" else norm.cdf(gap / 2) for name in (*MEASURES, *RATES)]
    for _ in range(200):
        y = rng.integers(2, size=subjects)[units]
        noise = likeness**0.5 * rng.normal(size=subjects)[units] + (1 - likeness) ** 0.5 * rng.normal(size=len(y))
        risk = norm.cdf(noise + gap * (y - 0.5))
        scores = Scores.of(y, (risk > 0.5).astype(int), np.column_stack([1 - risk, risk]), units=units)
        found = [*map(scores.estimate, MEASURES), *(scores.by_class(name)[1] for name in RATES)]
        held.append([not (truth < e.low or truth > e.high) for e, truth in zip(found, truths, strict=True)])
    assert np.mean(held, axis=0).min() >= 0.91
