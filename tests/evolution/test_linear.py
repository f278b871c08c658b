"""The network that is fitted in closed form."""

import numpy as np
import pytest

from artmap_studio.evolution.refined.linear import linear_network


@pytest.mark.parametrize("features", [2, 30])
def test_rows_that_are_all_alike_get_the_commoner_class(features):
    x, y = np.zeros((12, features), np.float32), np.int32([0, 1, 1] * 4)
    network = linear_network([(x, y)], 2, balanced=False).network
    assert (network.labels[network.scores(x).argmax(axis=1)] == 1).all()
