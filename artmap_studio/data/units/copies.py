"""Finding rows that are exact copies of each other in the columns that a model sees.

Where columns are coarse, different cases often look the same. Such repeats are natural: new rows will bring them too.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from artmap_studio.data.units.cases import Cases, mix

NATURAL = 0.25  # repeats are natural if shuffling each column within its class leaves this share of them
_MANY = 0.15  # of rows must be repeats for the finer tests
_EXPLAINED = 0.3  # of identical pairs, for the repeats to be natural; columns that go together bring it down to this
_PROBED = 6  # columns, that are left out in turn
_FEWEST_PAIRS = 20


@dataclass(frozen=True, eq=False)
class Copies:
    first: np.ndarray  # for each row, the place of the first like it
    natural: bool = False
    near: bool = False  # some are not exact

    @property
    def count(self) -> int:
        """Of rows that repeat an earlier one."""
        return int(np.count_nonzero(self.first != np.arange(len(self.first))))


def plain_copies(cases: Cases) -> Copies:
    """Rows with the same inputs and class. Runs saved by version 1 are split by this again, so it must not change."""
    copies = Copies(first_like(cases, cases.y))
    return Copies(copies.first, copies.count > 0 and _by_chance(cases) >= NATURAL * copies.count)


def exact_copies(cases: Cases) -> Copies:
    """As `plain_copies`, with finer tests of chance where the columns are coarse, as in a table of yes and no."""
    copies = plain_copies(cases)
    if copies.count < _MANY * len(cases):
        return copies
    if (share := 0.0 if _repeated_evenly(copies.first) else _natural_share(cases)) is None:
        return copies
    if share >= _EXPLAINED or not copies.natural:
        return Copies(copies.first, share >= _EXPLAINED)
    # Whatever their class: to join only those that agree would set each test row against its look-alikes.
    first = first_like(cases, np.zeros(len(cases), int))
    return Copies(np.where(np.bincount(first)[first] > largest_set(cases), np.arange(len(cases)), first))


def largest_set(cases: Cases) -> int:
    """More rows than this that are all alike are a common kind of case, rather than copies of one."""
    return max(12, min(len(cases) // 15, 200))


def first_like(cases: Cases, y: np.ndarray) -> np.ndarray:
    """For each row, the place of the first with the same inputs and `y`."""
    first = np.arange(len(cases))
    suspects, digest = first.copy(), y.astype(np.uint64)
    for place, column in enumerate(cases.inputs):
        digest = mix(digest, cases.keys(column, suspects))
        if place in (1, 7):  # most rows differ early, and need no more work
            ordered = np.sort(digest)
            shared = np.isin(digest, ordered[1:][ordered[1:] == ordered[:-1]], kind="sort")
            suspects, digest = suspects[shared], digest[shared]
            if not len(suspects):
                break
    _, firsts, inverse = np.unique(digest, return_index=True, return_inverse=True)
    first[suspects] = suspects[firsts[inverse]]
    return first


def column_terms(cases: Cases, places: np.ndarray) -> list[np.ndarray]:
    """They add up to a hash of each row, so that a column is left out by taking its term away."""
    return [mix(np.full(1, number, np.uint64), cases.keys(each, places)) for number, each in enumerate(cases.inputs, 1)]


def _by_chance(cases: Cases) -> int:
    """How many repeats there are once each column is shuffled within its class, which breaks up true copies."""
    random = np.random.default_rng(0)
    order = np.argsort(cases.y, kind="stable")
    by_class = np.split(order, np.flatnonzero(np.diff(cases.y[order])) + 1)
    digest = cases.y[order].astype(np.uint64)
    for place, column in enumerate(cases.inputs):
        digest = mix(digest, cases.keys(column, np.concatenate([random.permutation(part) for part in by_class])))
        if place in (1, 3, 7, 31) and not (np.diff(np.sort(digest)) == 0).any():
            return 0
    return int((np.diff(np.sort(digest)) == 0).sum())


def _repeated_evenly(first: np.ndarray) -> bool:
    """Whether far more rows occur k times than k - 1 and k + 1 times allow for, as when all were copied alike.

    Among cases drawn independently, from any distribution, the counts n have k n[k]² <= (k + 1) n[k-1] n[k+1].
    """
    n = np.bincount(np.bincount(first), minlength=103)[:103]
    k = np.arange(2, 102)
    most = np.sqrt((k + 1) / k * (n[k - 1] + 1) * (n[k + 1] + 1))
    return bool((np.sqrt(n[k]) > np.sqrt(most) + 2.5).any())  # a count's square root has a standard error of 1/2


def _natural_share(cases: Cases) -> float | None:
    """The share of the pairs of identical rows that chance explains, allowing for columns that go together.

    Among different cases, pairs that differ in two columns, in one and in none are ever rarer by about the same
    factor, so the first two counts foretell the third. Copying rows adds to the third alone. None if there are too few.
    """
    terms = column_terms(cases, cases.sample)
    whole = np.sum(terms, axis=0, dtype=np.uint64) + cases.y[cases.sample].astype(np.uint64)
    _, sets, sizes = np.unique(whole, return_inverse=True, return_counts=True)
    kept = sizes[sets] <= largest_set(cases)
    if kept.mean() >= 0.5:  # or one common kind of row would have most of the pairs
        whole, terms = whole[kept], [term[kept] for term in terms]
    if (same := _pairs(whole)) < _FEWEST_PAIRS:
        return None
    one_apart = {place: _pairs(whole - term) - same for place, term in enumerate(terms[:100])}
    # The columns that vary most freely: one that another column restates is never the only one to differ.
    probed = sorted(one_apart, key=one_apart.__getitem__)[-_PROBED:]
    products = two_apart = 0.0
    for one, other in combinations(probed, 2):
        products += one_apart[one] * one_apart[other]
        two_apart += _pairs(whole - terms[one] - terms[other]) - one_apart[one] - one_apart[other] - same
    return products / two_apart / same if two_apart >= same else None


def _pairs(digest: np.ndarray) -> float:
    """How many pairs have the same digest."""
    sizes = np.unique(digest, return_counts=True)[1]
    return float((sizes * (sizes - 1.0)).sum() / 2)
