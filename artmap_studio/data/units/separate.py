"""The units of a separate validation or test file, and which of its rows the model will have seen."""

from dataclasses import dataclass

import numpy as np

from artmap_studio.data.units.cases import Cases
from artmap_studio.data.units.copies import Copies, first_like, plain_copies
from artmap_studio.data.units.finding import Units
from artmap_studio.data.units.near_copies import with_near_copies
from artmap_studio.data.units.subjects import subject_numbers

_ORDINARY = 0.15  # up to this share, rows that recur as often as they do in training are the nature of the data
_COARSE = 0.5  # where more rows than this recur by chance, nobody can tell which were copied


@dataclass(frozen=True, eq=False)
class Overlap:
    """Each array is over the rows of all files."""

    numbers: np.ndarray  # of units; the main table's are as they were
    seen: np.ndarray  # the last file's rows that repeat an earlier file's, if more do than chance explains
    known_subjects: np.ndarray  # the last file's rows whose subject is in an earlier file
    doubtful: bool  # too many rows repeat, but the columns are too coarse to say which


def find_overlap(pooled: Cases, units: Units, near: bool) -> Overlap:
    """`units` are those of the first file, which the others have no say in."""
    everything, main = np.arange(len(pooled)), len(units.numbers)
    start = len(pooled) - len(pooled.files[-1][1])
    last, copies = everything >= start, Copies(first_like(pooled, pooled.y), units.copies.natural)
    if not units.copies.count and copies.count:
        copies = plain_copies(pooled)
    if near and not (units.series or units.subjects):
        copies = with_near_copies(pooled, copies)
    seen, doubtful, earlier = last & (copies.first < start), False, copies.first[:start]
    recurring = float(np.mean(np.bincount(earlier)[earlier] > 1))
    if recurring or copies.natural:
        rate = max(recurring if copies.natural else min(recurring, _ORDINARY), 1 / start)
        error = (2 * rate * (1 - rate) * (1 / start + 1 / last.sum())) ** 0.5
        beyond_chance = seen[last].mean() > rate + 3 * error + 1e-9
        doubtful = bool(beyond_chance and rate > _COARSE)
        seen &= beyond_chance and not doubtful
    sets = everything if copies.natural else copies.first
    if units.subjects:
        _, firsts, subjects = np.unique(subject_numbers(pooled, units.subjects), return_index=True, return_inverse=True)
        sets = firsts[subjects]
    numbers = np.concatenate([units.numbers, units.numbers.max() + 1 + everything[: len(pooled) - main]])
    if not units.series:
        numbers[main:] = numbers[sets[main:]]
    return Overlap(numbers, seen, last & (sets < start) & bool(units.subjects), doubtful)
