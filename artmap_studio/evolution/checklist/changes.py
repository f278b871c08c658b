"""The changes that breeding makes to a fitted draft. Each gives a draft whose points are a first guess."""

import math

import numpy as np

from artmap_studio.evolution.checklist import scans
from artmap_studio.evolution.checklist.bins import BINS
from artmap_studio.evolution.checklist.draft import Draft, Test
from artmap_studio.evolution.checklist.fitting import LONGEST_STEP, Fit, Fitter

_REACH = 4  # bins that a threshold can move at once
_FIRST_POINTS = 2.0  # of each condition of a new list, in log odds
_SEEDS = 4  # conditions from which a new list is tried


def blank(fitter: Fitter) -> Draft:
    """A list for each class, with no conditions. The class to find comes last."""
    labels = sorted(range(fitter.classes), key=lambda label: label == fitter.positive)
    logits = (np.log(np.bincount(fitter.rows.y, minlength=fitter.classes) + 0.5) - fitter.rows.bias)[labels]
    return Draft(tuple(labels), (), logits - logits[0])


def add_condition(fitter: Fitter, fit: Fit, handicaps: np.ndarray) -> Draft | None:
    """The condition that promises most, in any list. `handicaps` scale each column's gain, and 0 bars the column."""
    draft, best, most = fit.draft, None, 0.0
    everyone = np.arange(len(fitter.rows.y))
    for owner in range(fitter.classes == 2, len(draft.labels)):
        label = draft.labels[owner]
        sums = _histogram(fitter, fit, everyone, fit.slopes(label, owner))
        found, carved = _carved(fitter, sums, fit, owner, label)
        gains = np.maximum(found[:, 0] + fitter.prices.condition, 0) * handicaps
        if gains[column := int(gains.argmax())] > most:
            most, best = gains[column], (Test(owner, column, int(carved[column])), found[column], sums[column])
    if best is None:
        return None
    test, (_, step, source), sums = best
    step, source, weights = min(max(step, -LONGEST_STEP), LONGEST_STEP), int(source), draft.weights.copy()
    taken = sums.imag[_members(test.bins)].sum()
    if source < 0:
        weights[test.owner] -= step * taken / (sums.imag.sum() + 1e-9)
        return draft.with_weights(weights).with_test(test, step)
    rest = draft.tests[source].bins & ~test.bins
    weights[len(draft.labels) + source] -= step * taken / (taken + sums.imag[_members(rest)].sum() + 1e-9)
    return (
        draft.with_weights(weights).with_bins(source, rest).with_test(test, weights[len(draft.labels) + source] + step)
    )


def add_list(fitter: Fitter, fit: Fit, rng: np.random.Generator) -> Draft | None:
    """A list for the rows that meet two or three conditions at once, and of which a class gets too little.

    It is the best of a few, each grown from a condition that is already in use.
    """
    draft, best, most = fit.draft, None, 0.0
    for place in rng.permutation(2 * draft.size)[:_SEEDS]:
        _, column, bins = draft.tests[place // 2]
        label = fitter.positive if fitter.classes == 2 else int(rng.integers(fitter.classes))
        gain, tests, rows = _conjunction(fitter, fit, label, (column, bins, 1 if place % 2 else -1))
        if gain > most:
            most, best = gain, (label, tests, rows)
    if best is None:
        return None
    label, tests, rows = best
    # Among the rows that it covers, the new list starts level with what its class has there now.
    patterns, owners = fit.patterns.table[fit.patterns.of_row[rows[:: len(rows) // 200 + 1]], 0], draft.arrays[1]
    ticks = (patterns[:, None] >> np.arange(draft.size, dtype=np.uint64)) & np.uint64(1)
    totals = draft.starts + (ticks * draft.points) @ (owners[:, None] == np.arange(len(draft.labels)))
    level = float(totals[:, draft.arrays[0] == label].max(axis=1).mean()) + 0.5
    start = level - _FIRST_POINTS * sum(sign > 0 for _, _, sign in tests)
    return draft.with_list(label, start, [(column, bins, sign * _FIRST_POINTS) for column, bins, sign in tests])


def _conjunction(
    fitter: Fitter, fit: Fit, label: int, first: tuple[int, int, int]
) -> tuple[float, list[tuple[int, int, int]], np.ndarray]:
    """Its gain, its tests with 1 for met and -1 for not met, and its rows."""
    slopes, tests, rows = fit.slopes(label), [first], np.arange(len(fitter.rows.y))
    best: tuple[float, list[tuple[int, int, int]], np.ndarray] = (0.0, [], rows)
    while True:
        column, bins, sign = tests[-1]
        rows = rows[_members(bins)[fitter.rows.by_column[column, rows]] == (sign > 0)]
        whole = slopes[fit.patterns.of_row[rows]].sum()
        gain = min(whole.real, 0) ** 2 / (whole.imag + fitter.prices.step_ridge) / 2 - fitter.prices.extra_list * (
            len(tests) - 2
        )
        if len(tests) > 1 and gain > best[0]:
            best = gain, list(tests), rows
        if len(tests) == 3:
            return best
        found, carved = _carved(fitter, _histogram(fitter, fit, rows, slopes), fit, -1, label)
        found[[column for column, _, _ in tests], 0] = -np.inf
        if found[column := int(found[:, 0].argmax()), 0] <= 0:
            return best
        tests.append((column, int(carved[column]), 1 if found[column, 1] > 0 else -1))


def split_list(fitter: Fitter, fit: Fit, rng: np.random.Generator) -> Draft | None:
    """Two of a list's columns become a list of their own: a separate way into its class, rather than more points."""
    draft = fit.draft
    if not draft.size:
        return None
    strengths = np.abs(draft.points) + 1e-9
    owner = draft.tests[rng.choice(draft.size, p=strengths / strengths.sum())].owner
    own = np.flatnonzero(draft.arrays[1] == owner)
    ranked = draft.arrays[2][own[np.argsort(-strengths[own] * rng.random(len(own)))]]
    columns = list(dict.fromkeys(ranked.tolist()))[: rng.integers(1, 4)]
    moved = [place for place in own.tolist() if draft.tests[place].column in columns]
    if len(moved) == len(own):
        return None
    table = fit.patterns.table
    counts = table[:, 2] * fit.shares[:, owner] * fit.chances[:, draft.labels[owner]]
    ticked = counts @ ((table[:, :1] >> own.astype(np.uint64)) & np.uint64(1)) / counts.sum()
    usual, leaves = ticked * draft.points[own], np.isin(own, moved)
    weights = draft.weights.copy()
    weights[owner] += usual[leaves].sum() - 0.5
    tests = [each for each in draft.of_list(owner) if each[0] in columns]
    start = draft.starts[owner] + usual[~leaves].sum() - 0.5
    return draft.with_weights(weights).with_list(draft.labels[owner], start, tests).without(moved, fitter.classes)


def drop_condition(fitter: Fitter, fit: Fit) -> tuple[Draft, float]:
    """Without the condition that is missed least, which may join a neighbour, and the expected rise in fitness."""
    draft, lists = fit.draft, len(fit.draft.labels)
    pairs = [(-1, place) for place in range(draft.size)]
    pairs += [(lower, upper) for lower, upper, _ in fit.borders.tolist() if min(lower, upper) >= 0]
    contrasts = np.zeros((len(pairs), len(draft.weights)))
    for contrast, (lower, upper) in zip(contrasts, pairs, strict=True):
        contrast[lists + upper] = 1
        if lower >= 0:
            contrast[lists + lower] = -1
    # As in Optimal Brain Surgeon: the curvature says how the other points would make up for each loss.
    remedies, gaps = np.linalg.solve(fit.curvature, contrasts.T).T, contrasts @ draft.weights
    variances = (remedies * contrasts).sum(axis=1)
    columns = draft.arrays[2][[upper for _, upper in pairs]]
    saved = fitter.prices.bins[columns, 0] + fitter.prices.column * (np.bincount(draft.arrays[2])[columns] == 1)
    rises = gaps**2 / variances / 2 - saved
    lower, upper = pairs[best := int(rises.argmin())]
    draft = draft.with_weights(draft.weights - remedies[best] * gaps[best] / variances[best])
    return joined(draft, lower, upper, fitter.classes), float(rises[best])


def joined(draft: Draft, lower: int, upper: int, classes: int) -> Draft:
    """With two neighbouring tests made one, or without the one whose neighbour is -1."""
    if min(lower, upper) < 0:
        return draft.without([max(lower, upper)], classes)
    return draft.with_bins(lower, draft.tests[lower].bins | draft.tests[upper].bins).without([upper], classes)


def move_thresholds(fitter: Fitter, fit: Fit) -> Draft | None:
    """Each column's threshold that gains most by it goes to its best place nearby."""
    draft, moves = fit.draft, dict[int, tuple[float, int, int, int]]()
    for (lower, upper, last), step in zip(fit.borders.tolist(), fit.steps.tolist(), strict=True):
        owner, column, _ = draft.tests[max(lower, upper)]
        if not last or fitter.layout.counts[column] <= 3:
            continue
        claimed = sum(test.bins for test in draft.tests if test[:2] == (owner, column))
        unclaimed = ((1 << int(fitter.layout.counts[column])) - 2) & ~claimed
        below, above = (draft.tests[place].bins if place >= 0 else unclaimed for place in (lower, upper))
        first = end = last  # each side keeps at least one bin
        while last - first < _REACH and below >> (first - 1) & 1:
            first -= 1
        while end - last < _REACH and above >> (end + 2) & 1:
            end += 1
        label, losses = draft.labels[owner], np.zeros(BINS)
        state = fit.patterns.of_row, fit.shares[:, owner], fit.chances[:, label], fit.patterns.table[:, 1] == label
        known, window = np.full(len(fit.shares), math.nan), (first + 1, last, end)
        scans.border_losses(fitter.rows.by_column[column], window, step, fitter.doublings, state, known, losses)
        fitter.work += 25_000 + 5 * len(fitter.rows.y)
        losses[: last + 1] *= -1
        losses = losses.cumsum() + fitter.prices.bins[column]
        place = first + int(losses[first : end + 1].argmin())
        if (gain := losses[last] - losses[place]) > moves.get(column, (0.05,))[0]:
            moves[column] = gain, lower, upper, (2 << max(place, last)) - (2 << min(place, last))
    for _, lower, upper, crossing in moves.values():
        for place in (lower, upper):
            draft = draft.with_bins(place, draft.tests[place].bins ^ crossing) if place >= 0 else draft
    return draft if moves else None


def cross(fitter: Fitter, mother: Draft, father: Draft, rng: np.random.Generator) -> Draft | None:
    """The mother, with one of the father's lists that she lacks. It replaces one of hers with much the same columns."""
    theirs = [{test[:2] for test in mother.of_list(owner)} for owner in range(len(mother.labels))]
    for owner in rng.permutation(len(father.labels)).tolist():
        tests, label = father.of_list(owner), father.labels[owner]
        if tests and {test[:2] for test in tests} not in theirs:
            columns = {column for column, _, _ in tests}
            alike = [
                other
                for other, own in enumerate(theirs)
                if mother.labels[other] == label and 2 * sum(column in columns for column, _ in own) > len(own)
            ]
            start = father.starts[owner] - father.starts[0] + mother.starts[0]
            replaced = [place for place, test in enumerate(mother.tests) if test.owner in alike[:1]]
            return mother.with_list(label, start, tests).without(replaced, fitter.classes)
    return None


def _members(bins: int) -> np.ndarray:
    return (np.uint64(bins) >> np.arange(BINS, dtype=np.uint64)) & np.uint64(1) > 0


def _histogram(fitter: Fitter, fit: Fit, rows: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(fitter.layout.counts), BINS), complex)
    scans.histogram(fitter.rows.by_row, rows, fit.patterns.of_row, slopes, sums)
    fitter.work += 50_000 + len(sums) * (len(rows) + 2000)
    return sums


def _carved(fitter: Fitter, sums: np.ndarray, fit: Fit, owner: int, label: int) -> tuple[np.ndarray, np.ndarray]:
    """As `scans.carve` gives them. A new list is owner -1."""
    layout, found, carved = fitter.layout, np.zeros((len(sums), 3)), np.zeros(len(sums), np.uint64)
    _, owners, columns, masks = fit.draft.arrays
    tests = fit.borders[:, :2].max(axis=1)
    own = (owners[tests] == owner) & (fit.borders[:, 2] > 0)
    trends = np.sign(np.bincount(columns[tests[own]], fit.steps[own], len(sums))).astype(np.int64)
    facts = layout.is_number, layout.counts, fitter.prices.bins, fitter.directions(label), trends, layout.middles
    scans.carve(
        sums, (owners, columns, masks), owner, facts, (fitter.prices.step_ridge, fitter.prices.turn), found, carved
    )
    found[:, 0] -= fitter.prices.column * (np.bincount(columns, minlength=len(sums)) == 0)
    found[fitter.twins, 0] = -np.inf
    return found, carved
