import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from artmap_studio.model.calibration import calibrate
from artmap_studio.model.decision import Calibration, Decision, decide
from artmap_studio.model.scoring.scores import Scores


def probabilities(peaks, predicted, sharpness):
    return decide(Calibration((sharpness,)), Decision(), peaks.astype(float) * sharpness, predicted)[1]


def fit_sharpness(peaks, y):
    return calibrate([[peaks]], y, None)[0].sharpness[0]


def drawn(sharpness, rows=5000):
    """Scores, and labels drawn from their softmax."""
    rng = np.random.default_rng(0)
    peaks = (rng.standard_normal((rows, 4)) * 2 / sharpness).astype(np.float32)
    return peaks, (sharpness * peaks + rng.gumbel(size=peaks.shape)).argmax(axis=1)


@pytest.mark.parametrize("sharpness", [0.003, 1, 4000])
def test_calibration_recovers_the_sharpness(sharpness):
    assert fit_sharpness(*drawn(sharpness)) == pytest.approx(sharpness, rel=0.1)


def test_a_few_flawless_rows_do_not_give_certainty():
    peaks = np.array([[1, 0], [0, 1]] * 5, np.float32)
    predicted = peaks.argmax(axis=1)
    assert probabilities(peaks, predicted, fit_sharpness(peaks, predicted)).max() == pytest.approx(11 / 12, abs=0.02)


def test_the_predicted_class_wins_a_tie_of_probabilities():
    assert probabilities(np.zeros((1, 3), np.float32), np.array([2]), 1.0).argmax() == 2


def test_scores_agree_with_scikit_learn_and_scipy():
    peaks, y = drawn(1)
    predicted = peaks.argmax(axis=1)
    shares = probabilities(peaks, predicted, 1)
    scores = Scores.of(y, predicted, shares)
    assert (scores.confusion == metrics.confusion_matrix(y, predicted)).all()
    assert scores.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, predicted))
    assert scores.precision == pytest.approx(metrics.precision_score(y, predicted, average=None))
    assert scores.log_loss == pytest.approx(metrics.log_loss(y, shares))
    assert scores.interval == pytest.approx(
        binomtest(int((y == predicted).sum()), len(y)).proportion_ci(method="wilson")
    )
    assert (
        scores.calibration_error < 0.025 < Scores.of(y, predicted, probabilities(peaks, predicted, 2)).calibration_error
    )
    assert Scores.of(y, predicted, shares, unknown=len(y)).accuracy == scores.accuracy / 2
