import numpy as np

from artmap_studio.explain.decision_map import feature_map
from tests.export.samples import decided


def test_the_map_follows_the_cut_off():
    classifier = decided("shifts")
    held = np.full(classifier.network.features, 0.3, np.float32)
    found = feature_map(classifier, 0, 1, held, side=40)
    steps = np.clip(found.bounds[0] + (np.arange(40) + 0.5) / 40 * (found.bounds[1] - found.bounds[0]), 0, 1)
    x = np.tile(held, (1600, 1))
    x[:, 0], x[:, 1] = np.tile(steps, 40), np.repeat(steps, 40)
    labels = classifier.network.labels
    assert (labels[found.winners.ravel()] == classifier.predict(x)).all()
    assert (labels[classifier.network.scores(x).argmax(axis=1)] != classifier.predict(x)).any()
