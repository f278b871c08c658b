"""Fitting a finished checklist again: to more rows at the end of a run, or after someone has edited it."""

from collections.abc import Sequence
from dataclasses import replace

from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job
from artmap_studio.checklist.lists import Checklist
from artmap_studio.evolution.checklist.breeding import fitted_within_directions
from artmap_studio.evolution.checklist.draft import Draft
from artmap_studio.evolution.checklist.fitting import Fitter
from artmap_studio.evolution.checklist.population import EFFORTS, Population
from artmap_studio.evolution.checklist.preparation import Parts, fitter_for
from artmap_studio.evolution.checklist.rounding import rounded, to_checklist, to_draft
from artmap_studio.evolution.records import Peer
from artmap_studio.evolution.settings import Settings

_MORE_ROWS = 3  # than the search had, as there is less to do
_NEARLY_HARD = 4  # doublings of the soft maximum, for the points that are printed


def last_fit(voters: Sequence[Peer], parts: Parts, classes: int, settings: Settings, workers: WorkerPool) -> list[Peer]:
    """A short evolution on these rows from the one voter. Conditions may change, but their number does not grow."""
    checklist, unit = _opened(voters[0])
    effort = EFFORTS[settings.effort]
    fitter = _fitter(checklist, parts, checklist.lists[-1].label, settings, workers.job)
    fitter.prices = replace(fitter.prices, condition=0.0)  # the size has been chosen
    brief = replace(effort, first_generation=1, generations=effort.generations // 2, work=effort.work / 2)
    population = Population(fitter, checklist.condition_count, brief, settings.seed + 1)
    population.adopt(to_draft(checklist, unit).without([], classes))
    while population.spent < 1:
        population.advance(workers)
    return [_printed(voters[0], population.best.draft, fitter)]


def refit_points(peer: Peer, parts: Parts, positive: int, settings: Settings, job: Job) -> Peer:
    """The same conditions with the points that suit these rows. One that is then worth nothing is left out."""
    checklist, unit = _opened(peer)
    fitter = _fitter(checklist, parts, positive, settings, job)
    draft = to_draft(checklist, unit).without([], fitter.classes)
    return _printed(peer, fitted_within_directions(fitter, draft).draft, fitter, unit)


def _opened(peer: Peer) -> tuple[Checklist, float]:
    """A checklist's sharpness is the log odds that a point is worth."""
    assert isinstance(peer.network, Checklist) and peer.sharpness
    return peer.network, peer.sharpness


def _fitter(checklist: Checklist, parts: Parts, positive: int, settings: Settings, job: Job) -> Fitter:
    classes = int(checklist.labels.max()) + 1
    rows = _MORE_ROWS * EFFORTS[settings.effort].rows
    return fitter_for(parts, checklist.encoder, classes, positive, rows, settings, job)


def _printed(peer: Peer, draft: Draft, fitter: Fitter, usual: float | None = None) -> Peer:
    fitter.doublings = _NEARLY_HARD
    fit = fitted_within_directions(fitter, draft)
    whole, unit = rounded(fit.draft, fit.curvature, fitter, usual)
    return replace(peer, network=to_checklist(whole, fitter), sharpness=unit)
