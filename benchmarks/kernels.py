"""Each family's scoring kernel beside artlib's C++ prediction, on one core and on two.

python -m benchmarks.kernels
"""

import sys
from functools import partial
from time import perf_counter

import numpy as np
from artlib.optimized.backends.cpp import FuzzyARTMAP, GaussianARTMAP

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.art.families.contract import LearningRules
from artmap_studio.art.learner import Learner, untrained
from artmap_studio.art.network import Network
from artmap_studio.art.scoring import predict
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.settings import Settings
from benchmarks.measure import at_least, exit_status, figure, seconds

ROWS, THEIR_ROWS, CATEGORIES = 200_000, 20_000, 200


def artlib(network: Network, x: np.ndarray) -> partial:
    """The same network in artlib's layout, with the rows already coded, so that only its C++ is timed."""
    parts, x = {name: part.astype(float) for name, part in network.parts.items()}, x.astype(float)
    shared = {"rho": 0.0, "MT": "", "epsilon": 0.0, "cluster_labels": network.labels}
    if network.family_name == "fam":
        weights = np.hstack([parts["low"], 1 - parts["high"]])
        return partial(FuzzyARTMAP.native_predict, np.hstack([x, 1 - x]), weights=weights, alpha=0.01, beta=1, **shared)
    sigma = parts["sigma"]
    weights = np.hstack([parts["mean"], sigma, sigma**-2, sigma.prod(axis=1, keepdims=True), parts["count"]])
    return partial(GaussianARTMAP.native_predict, x, weights=weights, alpha=1e-300, sigma_init=sigma[0], **shared)


def main() -> int:
    for features in (8, 20, 60):
        x = np.random.default_rng(features).random((ROWS, features), np.float32)
        y, tiles, theirs = (x[:, 0] + x[:, 1] > 1).astype(np.int32), Tiles.of(x), {}
        for family in FAMILY_TITLES:
            learner = Learner(
                untrained(family, features, Settings().art), 2, LearningRules(0.8, max_categories=CATEGORIES)
            )
            learner.present(x, y, np.arange(20_000))
            network, title = learner.network(), f"{family.upper()}, {features} features"
            if family != "eam":  # artlib has no C++ for it, so FAM's figure stands in
                other = artlib(network, x[:THEIR_ROWS])
                assert np.mean(other()[1] == predict(network, x[:THEIR_ROWS])) > 0.999, "not the same network"
                theirs[family] = seconds(other, 3, perf_counter) * ROWS / THEIR_ROWS
            with WorkerPool(1) as one, WorkerPool(2) as two:
                alone, shared = (
                    seconds(partial(predict, network, tiles, workers), 9, perf_counter) for workers in (one, two)
                )
            figure(f"{title}: billions of steps a second", x.size * network.size / alone / 1e9)
            at_least(f"{title}: against artlib", theirs.get(family, theirs["fam"]) / alone, 15, "x")
            at_least(f"{title}: two threads against one", alone / shared, 1.7, "x")
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
