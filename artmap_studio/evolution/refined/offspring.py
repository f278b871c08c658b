"""Planning a generation of the refined method: which networks to found, and which changes to make to which parents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from artmap_studio.art.descent import Batches
from artmap_studio.art.network import Network
from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.refined.initialisation import ClassSample, initial_network
from artmap_studio.evolution.refined.selection import Member
from artmap_studio.evolution.refined.structure import cross, grow, merge, prune

# How often each change is tried, relative to the others.
CHANGES = {"grow": 1.5, "prune": 1.5, "merge": 0.5, "move": 3.0, "cross": 1.0, "restart": 1.0, "reblur": 1.5}
# The first generation: categories for each class, and blur as a multiple of the usual.
FIRST_GENERATION = ((1, 2.0), (1, 0.25), (2, 1.0), (2, 2.0), (4, 1.0), (8, 1.0), (16, 1.0), (32, 0.7))
_WORTH_DOUBLING = 0.5  # standard errors
_MOST_BLUR = 5.0


@dataclass(frozen=True, eq=False)
class FoldRows:
    """What making a child needs in one fold."""

    index: int
    batches: Batches
    class_sample: ClassSample
    workers: WorkerPool


@dataclass(frozen=True, eq=False)
class Child:
    """How to make a network, and its sharpness if it inherits one, in any fold."""

    make: Callable[[FoldRows, np.random.Generator], tuple[Network, float | None]]
    blur: float
    size: int  # roughly; the largest are started first
    rng: np.random.Generator  # its own, so that no result depends on the threads


def first_generation(
    family: str, class_rows: np.ndarray, class_sample: ClassSample, most: int, limit: int, rng: np.random.Generator
) -> list[Child]:
    """Networks of up to `most` categories a class and `limit` in all. Fewer rows call for more blur."""
    blur = float(np.clip(0.15 * (1500 / class_rows.sum()) ** 0.25, 0.08, 0.3))

    def make(counts: np.ndarray, doubtful: float, fold: FoldRows, rng: np.random.Generator) -> tuple[Network, None]:
        return initial_network(
            family, fold.class_sample, counts, fold.class_sample.first_relevance(doubtful), rng
        ), None

    children = []
    for each, blurs in FIRST_GENERATION:
        counts = np.clip(class_rows // 8, 1, each)
        if each <= most and counts.sum() <= limit:
            for doubtful in (1.0,) if class_sample.telling.all() or not class_sample.telling.any() else (0.0, 0.3):
                children.append(Child(partial(make, counts, doubtful), blur * blurs, counts.sum(), rng.spawn(1)[0]))
    # With many features to a row, only heavy blur keeps the steps from learning each feature's accidents.
    if (width := len(class_sample.sd) / class_rows.sum()) > 0.05:
        make_plain = partial(make, np.ones_like(class_rows), 1.0)
        children.append(Child(make_plain, min(4 * float(np.sqrt(width)), _MOST_BLUR), len(class_rows), rng.spawn(1)[0]))
    return children


def children_of(
    ranked: Sequence[Member], count: int, limit: int, rng: np.random.Generator, doubles: bool = False
) -> list[Child]:
    """The best member tries to grow and, once larger ones have lost, to shrink. Other parents are drawn by rank.

    Where size is cheap, it `doubles` too, for as long as it is clearly fitter than those of half its size.
    """

    def drawn(members: Sequence[Member]) -> Member:
        return members[min(rng.geometric(0.45), len(members)) - 1]

    chances = np.array(list(CHANGES.values()))
    children: list[Child] = []
    largest = ranked[0].size == max(member.size for member in ranked)
    sure = ["grow"] * max(count // 3, 1) if largest else ["grow", "prune", "merge"][: count // 2]
    halves = [member for member in ranked if 1.8 * member.size <= ranked[0].size]
    if (
        doubles
        and largest
        and halves
        and ranked[0].lead_over(halves[0]) > _WORTH_DOUBLING
        and 2 * ranked[0].size <= limit
    ):
        sure.insert(0, "double")
    for change in sure + list(rng.choice(list(CHANGES), count - len(sure), p=chances / chances.sum())):
        parent = ranked[0] if len(children) < len(sure) else drawn(ranked)
        mate = drawn([member for member in ranked if member is not parent] or ranked)
        amount, blur = max(1, round(parent.size * rng.uniform(0.1, 0.35))), parent.candidate.blur
        if change == "reblur" or rng.random() < 0.3:
            blur = float(np.clip(blur * rng.choice([0.55, 1.8]), 0.002, _MOST_BLUR))
        make = partial(_changed, change, amount, parent, mate, limit, int(rng.integers(2**31)))
        children.append(
            Child(make, blur, parent.size + {"grow": 2 * amount, "double": parent.size}.get(change, 0), rng.spawn(1)[0])
        )
    return children


def _changed(
    change: str, amount: int, parent: Member, mate: Member, limit: int, seed: int, fold: FoldRows,
    rng: np.random.Generator,
) -> tuple[Network, float | None]:  # fmt: skip
    """A change that cannot be made, for want of room or of spare categories, leaves the network as it is."""
    before = parent.descents[fold.index]
    network, worth = before.network, before.worth
    spare, room = network.size - fold.batches.classes, limit - network.size
    if change == "grow" and room > 0:
        network = grow(network, min(2 * amount, room), fold.batches, rng, fold.workers)
    elif change == "prune":
        network = prune(network, amount, worth, rng)
    elif change == "merge":
        network = merge(network, amount, worth, rng)
    elif change == "move" and spare:
        moved = min(amount // 2 + 1, spare)
        network = grow(prune(network, moved, worth, rng), moved, fold.batches, rng, fold.workers)
    elif change == "cross":
        child = cross(network, mate.descents[fold.index].network, np.random.default_rng(seed))  # alike in every fold
        network = child if child.size <= limit else network
    elif change in ("restart", "double"):
        counts = np.bincount(network.labels) * (2 if change == "double" else 1)
        return initial_network(network.family_name, fold.class_sample, counts, network.relevance, rng), None
    return network, before.sharpness
