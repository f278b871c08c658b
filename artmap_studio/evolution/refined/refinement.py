"""How many gradient steps a network gets and how large they are, in the search and in the last fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from artmap_studio.art.descent import BATCH_TILES, Batches, Descent, descend
from artmap_studio.art.lanes import WIDTH
from artmap_studio.art.network import Network
from artmap_studio.art.scoring import assign
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.records import Peer
from artmap_studio.evolution.refined.batches import Rows, make_batches
from artmap_studio.evolution.refined.effort import EFFORTS, FEW_ROWS_TO_VOTE, Effort
from artmap_studio.evolution.refined.linear import CHANCES, linear_network
from artmap_studio.evolution.settings import Settings

RATE = 0.075  # of a standard deviation a step


def work_of(network: Network, steps: int) -> float:
    """Rows x categories x features, with a few features' worth for the softmax."""
    return float(steps * BATCH_TILES * WIDTH * network.size * (network.features + 8))


def steps_for(network: Network, batches: Batches, effort: Effort, lengths: int = 1) -> int:
    """About six passes over the rows, within limits. A huge network gets fewer, so that time stays bounded."""
    wanted = min(max(6 * len(batches.x) // BATCH_TILES, effort.steps), 3 * effort.steps)
    if len(batches.x) < 4 * BATCH_TILES:  # a few hundred rows are soon learned
        wanted //= 3
    return lengths * int(max(min(wanted, effort.work / 30 / work_of(network, 1)), 60))


def refine(
    network: Network, sharpness: float | None, blur: float, batches: Batches, steps: int, rng: np.random.Generator,
    workers: WorkerPool, pace: float = 1.0,
) -> Descent:  # fmt: skip
    """Refine a network. One that has never been refined has no sharpness yet. A pace below 1 shortens steps."""
    # Little blur is chosen where the border between classes is crisp, and long steps would overshoot it.
    # Heavy blur makes gradients noisy, which short steps average out.
    rate, pace = RATE * min(max(blur / 0.1, 0.15), 1), pace / max(blur, 1) ** 2
    if sharpness is None:
        tiles = batches.x[:8]
        peaks = np.sort(assign(network, Tiles(tiles, len(tiles) * WIDTH), batches.classes, workers)[1], axis=1)
        leads = np.sort(peaks[:, -1] - peaks[:, -2])[: len(peaks) * 9 // 10]
        sharpness, rate = 1.2 / max(float(leads.mean()), 1e-6), RATE * 2 / 3
    crowding = max(network.size / 30, 1) ** 0.35  # many categories lie close together
    return descend(network, sharpness, batches, steps, pace * rate / crowding, blur, rng, workers.job, pace)


def last_fit(
    voters: Sequence[Peer], rows: Sequence[Rows], classes: int, settings: Settings, workers: WorkerPool
) -> list[Peer]:
    """A longer refinement of each network, on more rows than the search could use."""
    rng, alone = np.random.default_rng([settings.seed, voters[0].network.size]), WorkerPool(1, workers.job)
    batches = make_batches(rows, classes, settings.balances, rng, workers.job)
    rngs = rng.spawn(len(voters))
    # A vote averages out what closer fits pick up by chance, but on few rows they all pick up the same.
    closer = len(voters) > 1 and sum(len(y) for _, y in rows) >= FEW_ROWS_TO_VOTE
    pace, blur = (0.7, 0.7) if closer else (0.4, 1.0)

    def fitted(place: int) -> Peer:
        voter, own_rng = voters[place], rngs[place]
        assert isinstance(voter.network, Network)
        if voter.linear:  # voters take one of the fits each, where a single network takes their mean
            chances = CHANCES if len(voters) == 1 else [CHANCES[place % len(CHANCES)]]
            fit = linear_network(rows, classes, settings.balances, chances)
        else:
            steps = steps_for(voter.network, batches, EFFORTS[settings.effort], lengths=5)
            fit = refine(voter.network, voter.sharpness, blur * voter.blur, batches, steps, own_rng, alone, pace)
        return replace(voter, network=fit.network, sharpness=fit.sharpness)

    return workers.map(fitted, range(len(voters)))
