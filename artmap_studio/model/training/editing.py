"""A run whose checklist someone has changed by hand, with its points, risks, cut-off and scores made anew."""

from dataclasses import replace

import numpy as np

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.checklist.edits import Edit
from artmap_studio.checklist.lists import Checklist
from artmap_studio.data.dataset import Dataset
from artmap_studio.evolution.checklist.refitting import refit_points
from artmap_studio.evolution.records import Peer
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.run import Run
from artmap_studio.model.training.finishing import finish_edited, own_peer

_COMPARED_ROWS = 20_000


def edited(run: Run, edit: Edit, dataset: Dataset, job: Job | None = None) -> Run:
    """The edit names a list and a condition of `run.classifier.checklist`."""
    return _refitted(run, edit, run.settings, dataset, job or Job())


def with_direction(run: Run, column: str, direction: int, dataset: Dataset, job: Job | None = None) -> Run:
    """The risk may only rise (1) or fall (-1) with this column. Bands that go against that are levelled."""
    return _refitted(run, None, run.settings.directed(column, direction), dataset, job or Job())


def _refitted(run: Run, edit: Edit | None, settings: Settings, dataset: Dataset, job: Job) -> Run:
    """The card has learned from the validation rows, so they cannot judge it. Its forerunners, which have not, get
    the nearest edit that they can take, and are judged in its place as they were before."""
    card, train, validation = run.classifier.network, dataset.train, dataset.validation
    assert isinstance(card, Checklist)
    candidate, sample = run.edited or run.outcome.front[run.chosen], train.x[:: len(train.x) // _COMPARED_ROWS + 1]
    positive = int(candidate.network.labels[-1])

    def forerunner(peer: Peer) -> Peer:
        assert isinstance(peer.network, Checklist)
        if nearest := edit and edit.counterpart(card, peer.network, sample):
            peer = replace(peer, network=nearest.applied(peer.network))
        kept = np.delete(np.arange(len(train.y)), peer.rows)
        parts = [(train.x[kept], train.y[kept]), (validation.x, validation.y)] if peer.fold else [(train.x, train.y)]
        return refit_points(peer, parts, positive, settings, job)

    changed = replace(own_peer(run), network=edit.applied(card) if edit else card)
    learned = (train,) if run.classifier.provenance.fitted_on == "training" else (train, validation)
    changed = refit_points(changed, [(part.x, part.y) for part in learned], positive, settings, job)
    if not (isinstance(changed.network, Checklist) and changed.network.condition_count):
        raise UserError("That would leave the checklist without any condition.")
    first, *peers = (
        (changed, *map(forerunner, candidate.peers)) if len(learned) == 1 else map(forerunner, candidate.with_peers)
    )
    candidate = replace(candidate, network=first.network, sharpness=first.sharpness, peers=tuple(peers))
    with WorkerPool(settings.threads, job) as workers:
        return finish_edited(replace(run, settings=settings, edited=candidate), changed, learned, dataset, workers)
