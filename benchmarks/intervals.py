"""How often the 95% intervals hold the truth, through the default pipeline, which has to find the units by itself.

The truth is the same model's figure on a large fresh draw of new cases. In every other seed the inputs say nothing
about a new case's class. `--folds` checks the cross-validated intervals too, and takes five times as long.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
from measure import at_least, exit_status, figure
from scipy.signal import lfilter

from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.table import Table
from artmap_studio.evaluate.folds import cross_validated
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.predictions import predict_table
from artmap_studio.model.scoring.intervals import Estimate
from artmap_studio.model.scoring.scores import CLASS_MEASURES, MEASURES, Scores
from artmap_studio.model.training.trainer import train

INPUTS = 5
Maker = Callable[
    [np.random.Generator, float, int], Table
]  # from the strength of the signal, and a multiple of the size


def table(x: np.ndarray, ill: np.ndarray, **others: list[str]) -> Table:
    inputs = {f"x{place}": x[:, place].round(4) for place in range(INPUTS)}
    return table_from_columns("made", others | inputs | {"class": np.where(ill, "yes", "no").tolist()})


def cases(random: np.random.Generator, signal: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    x = random.normal(size=(count, INPUTS))
    return x, signal * (x[:, 0] + x[:, 1]) + random.normal(size=count) > 0


def independent(random: np.random.Generator, signal: float, times: int) -> Table:
    return table(*cases(random, signal, 250 * times))


def subjects(random: np.random.Generator, signal: float, times: int) -> Table:
    """From 3 to 20 similar rows each, shuffled."""
    x, ill = cases(random, signal, 60 * times)
    who = random.permutation(np.arange(len(x)).repeat(random.integers(3, 21, len(x))))
    return table(x[who] + random.normal(0, 0.2, (len(who), INPUTS)), ill[who], site=[f"s{each}" for each in who])


def copies(random: np.random.Generator, signal: float, times: int) -> Table:
    x, ill = cases(random, signal, 150 * times)
    which = random.permutation(np.arange(len(x)).repeat(5))
    return table(x[which], ill[which])


def series(random: np.random.Generator, signal: float, times: int) -> Table:
    """The inputs and the hidden cause of the class all drift, and forget in about 30 rows."""
    rows, memory = 1200 * times, 0.97
    shocks = random.normal(0, (1 - memory**2) ** 0.5, (rows + 200, INPUTS + 1))
    drift = lfilter([1], [1, -memory], shocks, axis=0)[200:]
    days = np.datetime64("1900-01-01") + np.arange(rows)
    ill = signal * (drift[:, 0] + drift[:, 1]) + drift[:, -1] > 0
    return table(drift[:, :INPUTS] + random.normal(0, 0.05, (rows, INPUTS)), ill, date=list(map(str, days)))


KINDS: dict[str, Maker] = {"rows": independent, "subjects": subjects, "copies": copies, "series": series}


def estimates(scores: Scores) -> dict[str, Estimate]:
    by_class = {name: scores.by_class(key)[1] for key, name in CLASS_MEASURES.items() if key != "auc"}
    return {name: scores.estimate(key) for key, name in MEASURES.items()} | by_class


def check(kind: str, seeds: int, folds: bool) -> None:
    held, known, widths, splits = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    for seed in range(seeds):
        random, signal = np.random.default_rng(seed), seed % 2
        sources = Sources(KINDS[kind](random, signal, 1))
        run = train(sources, Plan("class"), Settings(effort="quick", seed=seed, threads=1))
        fresh = predict_table(run.classifier, KINDS[kind](random, signal, 50), threads=1).scores
        validated = cross_validated(run, sources).cross_validation if folds else None
        assert fresh and run.test
        splits[run.split.unit] += 1
        for where, scores in (("test rows", run.test), ("folds", validated and validated.scores)):
            for name, estimate in estimates(scores).items() if scores else ():
                if estimate.known and (truth := estimates(fresh)[name]).known:
                    key = f"{kind}, {where}: {name}"
                    held[key] += estimate.low <= truth.value <= estimate.high
                    known[key] += 1
                    widths[key] += estimate.high - estimate.low
    for unit, count in splits.items():
        figure(f"{kind}: seeds in which the units were taken to be {unit}", count)
    for key in sorted(known, key=lambda key: "folds" in key):
        share, width = 100 * held[key] / known[key], f"{100 * widths[key] / known[key]:.0f} points wide"
        if key.endswith(": accuracy"):
            at_least(key, share, 90, "%", width)
        else:
            figure(key, share, "%", width)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"Any of {', '.join(KINDS)}; all by default.")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--folds", action="store_true")
    given = parser.parse_args()
    for name in given.kinds or KINDS:
        check(name, given.seeds, given.folds)
    sys.exit(exit_status())
