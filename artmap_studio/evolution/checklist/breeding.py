"""Breeding: a child is one bold change to a parent, followed by small changes for as long as they pay."""

import copy

import numpy as np

from artmap_studio.evolution.checklist import changes
from artmap_studio.evolution.checklist.draft import MOST_CONDITIONS, Draft
from artmap_studio.evolution.checklist.fitting import Fit, Fitter, Member

_CHANCES = {"list": 0.4, "split": 0.25, "cross": 0.15, "prune": 0.2}  # of each bold change
_RETRIES = 1
_ROOM = MOST_CONDITIONS - 3  # a draft up to this size can take a new list


class Lineage:
    """One child and the drafts on the way to it, of which `found` has the fittest of each size."""

    def __init__(self, fitter: Fitter, limit: int, born: int, rng: np.random.Generator) -> None:
        self.fitter, self._limit, self._born, self.rng = copy.copy(fitter), limit, born, rng
        self.fitter.work = 0.0
        self.found: dict[int, Member] = {}
        self._handicaps = np.ones(len(fitter.layout.counts))

    def initialise(self, plain: bool) -> None:
        """Grow from nothing. Unless it is `plain`, it favours some columns and starts more lists early."""
        fit = self.fitted(changes.blank(self.fitter))
        if not plain:
            self._handicaps = np.exp(0.5 * self.rng.standard_normal(len(self._handicaps)))
            fit = self._grown(fit, 6)
            for _ in range(2):
                if draft := changes.add_list(self.fitter, fit, self.rng):
                    fit = self._grown(self.fitted(draft), 3)
            self._handicaps[:] = 1
        self.improved(self._grown(fit, MOST_CONDITIONS))

    def breed(self, mother: Draft, father: Draft) -> None:
        fitter, rng, draft = self.fitter, self.rng, None
        change = rng.choice(list(_CHANCES), p=list(_CHANCES.values()))
        if change == "cross":
            draft = changes.cross(fitter, mother, father, rng)
        elif change == "list" and mother.size <= _ROOM:
            draft = changes.add_list(fitter, self.fitted(mother), rng)
        elif change == "split":
            draft = changes.split_list(fitter, self.fitted(mother), rng)
        self.improved(self.fitted(draft if draft and draft.size <= MOST_CONDITIONS else self._pruned(mother)))

    def resize(self, draft: Draft) -> None:
        """Find what this draft shrinks to at every smaller size, and what it grows into at a few larger ones."""
        smaller = larger = self.fitted(draft)
        while smaller.size:
            smaller = self.fitted(changes.drop_condition(self.fitter, smaller)[0])
        for _ in range(min(draft.size // 3 + 2, self._limit - draft.size)):
            larger = self._grown(larger, 1)

    def fitted(self, draft: Draft) -> Fit:
        fit = fitted_within_directions(self.fitter, draft)
        if fit.size <= self._limit and (fit.size not in self.found or fit.fitness < self.found[fit.size].fitness):
            self.found[fit.size] = Member(fit.draft, fit.fitness, fit.curvature, self._born)
        return fit

    def improved(self, fit: Fit) -> Fit:
        fit = self._trimmed(self._grown(self._tuned(fit), MOST_CONDITIONS))
        self._handicaps[:] = 1
        return self._tuned(fit)

    def _pruned(self, draft: Draft) -> Draft:
        """Without one list, or without one column, which may then not come straight back."""
        if not draft.size:
            return draft
        owner, column, _ = draft.tests[self.rng.integers(draft.size)]
        if len(draft.labels) > self.fitter.classes and self.rng.random() < 0.3:
            places = [place for place, test in enumerate(draft.tests) if test.owner == owner]
        else:
            places = [place for place, test in enumerate(draft.tests) if test.column == column]
            self._handicaps[column] = self.rng.random() < 0.5
        return draft.without(places, self.fitter.classes)

    def _grown(self, fit: Fit, most: int) -> Fit:
        """It goes one condition past what pays, and a little past the limit, as another may then be spared."""
        handicaps, retries = self._handicaps.copy(), _RETRIES
        for _ in range(most):
            if fit.size >= min(self._limit + 2, MOST_CONDITIONS):
                break
            if (draft := changes.add_condition(self.fitter, fit, handicaps)) is None:
                break
            before, fit = fit, self.fitted(draft)
            if self.fitter.merit(fit) >= self.fitter.merit(before):
                if not retries or most == 1:
                    break
                # A gain is only an estimate, and one that misled would be tried first again and again.
                handicaps[draft.tests[-1].column], retries, fit = 0, retries - 1, before
        return fit

    def _trimmed(self, fit: Fit) -> Fit:
        while fit.size:
            draft, rise = changes.drop_condition(self.fitter, fit)
            if fit.size <= self._limit and rise > self.fitter.prices.condition + self.fitter.prices.slight:
                break
            smaller = self.fitted(draft)
            if fit.size <= self._limit and self.fitter.merit(smaller) > self.fitter.merit(fit):
                break
            fit = smaller
        return fit

    def _tuned(self, fit: Fit) -> Fit:
        draft = changes.move_thresholds(self.fitter, fit)
        return min(fit, self.fitted(draft), key=self.fitter.merit) if draft else fit


def fitted_within_directions(fitter: Fitter, draft: Draft) -> Fit:
    """A step that goes against its column's direction is levelled, until none is left."""
    fit = fitter.fit(draft)
    while fitter.layout.directions.any() and (wrong := _against_direction(fitter, fit)):
        fit = fitter.fit(changes.joined(fit.draft, *wrong, fitter.classes))
    return fit


def _against_direction(fitter: Fitter, fit: Fit) -> tuple[int, int] | None:
    for (lower, upper, last), step in zip(fit.borders.tolist(), fit.steps, strict=True):
        owner, column, _ = fit.draft.tests[max(lower, upper)]
        if last and step * fitter.directions(fit.draft.labels[owner])[column] < 0:
            return lower, upper
    return None
