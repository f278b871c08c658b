"""One network in ARTMAP training."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from artmap_studio.art.families.catalogue import learning_family
from artmap_studio.art.families.contract import ArtParameters, LearningRules
from artmap_studio.art.lanes import WIDTH, aligned_zeros, blocks
from artmap_studio.art.network import Network, weight_count
from artmap_studio.art.presenting import BATCH, Categories, present
from artmap_studio.art.revisiting import LEAST_EPSILON, Revisitor, revisit
from artmap_studio.art.scoring import prepared
from artmap_studio.art.tiles import frozen
from artmap_studio.base.job import Job

_MOST_CATEGORIES = 2**24  # lanes count them in float32
_WORTH_REVISITING = 1500  # categories


def untrained(family_name: str, features: int, parameters: ArtParameters) -> Network:
    """A network with no categories."""
    family = learning_family(family_name)
    weights = np.zeros((0, weight_count(family, features)), np.float32)
    constants = np.array(family.constants(parameters, features), np.float32)
    return Network(family_name, weights, np.zeros(0, np.int32), constants, np.ones(features, np.float32))


class Learner:
    """Trains a copy of an unrefined network. `counts` are those of an earlier learner that this one carries on from."""

    def __init__(self, start: Network, classes: int, rules: LearningRules, counts: np.ndarray | None = None) -> None:
        self._start, self._family, self.size = start, learning_family(start.family_name), start.size
        limit = min(rules.max_categories or _MOST_CATEGORIES, _MOST_CATEGORIES)
        self._rules = tuple(map(float, (rules.vigilance, rules.rate, rules.epsilon, rules.error_tolerance, limit)))
        self._may_revisit = rules.epsilon >= LEAST_EPSILON
        unseen = np.bincount(start.labels, minlength=classes) == 0
        self._fixed = frozen(start.constants, np.float32), np.append(unseen, unseen.sum())
        counts = np.tile([1, 0], (start.size, 1)) if counts is None else counts
        self._hold(start.weights, start.labels, counts.astype(np.int64), np.zeros(start.size, bool), prepared(start))

    @property
    def counts(self) -> np.ndarray:
        """The rows that each category has learned, and how many of them were of another class: (size, 2)."""
        return self._net.counts[: self.size].copy()

    def present(self, x: np.ndarray, y: np.ndarray, order: np.ndarray, job: Job | None = None) -> np.ndarray:
        """Learn the rows `order` of x and y. Returns the indices of the categories that changed or were made."""
        self._net.changed[:] = False
        return self._present(frozen(x, np.float32), frozen(y, np.int32), frozen(order, np.int64), job or Job())

    def epochs(self, x: np.ndarray, y: np.ndarray, order: np.ndarray, job: Job | None = None) -> Iterator[np.ndarray]:
        """The same as `present` again and again, but far quicker for a large network. Teach it nothing in between."""
        x, y, order, job = frozen(x, np.float32), frozen(y, np.int32), frozen(order, np.int64), job or Job()
        revisitor, stop = None, np.frombuffer(job.flag, np.uint8)
        changed = np.arange(self.size)
        while True:
            net, done = self._net, 0
            if self._may_revisit and self.size >= _WORTH_REVISITING and 2 * len(changed) < self.size:
                revisitor = revisitor or Revisitor(self._family, x, order)
                laid = revisitor.layout(net, self.size, stop)
                net.changed[:], work = False, aligned_zeros(BATCH, len(laid.lanewise), 2, WIDTH)
                self.size, done = revisit(self._family)(x, y, order, self._rules, self.size, net, laid, work, stop)
            else:
                net.changed[:] = False
            if done < len(order):
                revisitor = None
            changed = self._present(x, y, order[done:], job)
            yield changed

    def network(self, categories: np.ndarray | None = None) -> Network:
        """A copy of the network as it stands, or of some of its categories."""
        chosen = np.arange(self.size) if categories is None else categories
        return self._held.subset(chosen)

    def _present(self, x: np.ndarray, y: np.ndarray, order: np.ndarray, job: Job) -> np.ndarray:
        kernel, stop = present(self._family), np.frombuffer(job.flag, np.uint8)
        while len(order):
            if self.size == len(self._net.labels):
                self._hold(*self._net[:5])
            self.size, done = kernel(x, y, order, self._rules, self.size, self._net, self._work, stop)
            job.check()
            order = order[done:]
        return np.flatnonzero(self._net.changed)

    def _hold(self, *arrays: np.ndarray) -> None:
        """Take these as the first five of `Categories`, with room for as many again."""
        room, places = max(2 * self.size, 256), np.arange(self.size)
        weights, labels, counts, changed, ready = (
            np.concatenate([old, np.zeros((room - self.size, *old.shape[1:]), old.dtype)]) for old in arrays
        )
        lanewise = aligned_zeros(blocks(room), ready.shape[1], WIDTH)
        lanewise[places // WIDTH, :, places % WIDTH] = ready[places]
        self._net = Categories(weights, labels, counts, changed, ready, lanewise, *self._fixed)
        self._held = replace(self._start, weights=weights, labels=labels)
        self._work = aligned_zeros(BATCH, blocks(room), 2, WIDTH)
