"""What each part of the refined method is worth: the method with that one part taken out, and at each effort.

python -m benchmarks.parts [FOLDER ...]

Each folder holds train.csv, validation.csv and test.csv. Without any, built-in data is used. Prints a Markdown table.
"""

import sys
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from time import process_time
from typing import Any
from unittest import mock

import numpy as np

from artmap_studio.art import descent
from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.job import Job
from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.evolution.refined import initialisation, offspring, refinement
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.datasets import from_example, from_path
from artmap_studio.model.training import trainer
from artmap_studio.model.training.warmup import warm_up

SEEDS = 2


def unblurred(network: Any, sharpness: float, batches: Any, steps: int, rate: float, blur: float, *rest: Any) -> Any:
    return descent.descend(network, sharpness, batches, steps, rate, 0.0, *rest)


def unchanged(change: str, amount: int, parent: Any, mate: Any, limit: int, seed: int, fold: Any, rng: Any) -> Any:
    return parent.descents[fold.index].network, parent.descents[fold.index].sharpness


# For each row of the table: settings, and what is patched in the engine.
VARIANTS: dict[str, tuple[dict[str, Any], list[Any]]] = {
    "The whole method (Standard)": ({}, []),
    "Without gradient steps": ({}, [mock.patch.object(refinement, "RATE", 0.0)]),
    "Without changes of structure": ({}, [mock.patch.object(offspring, "_changed", unchanged)]),
    "Without the last fit": ({"last_fit": False}, []),
    "Without relevance": (
        {},
        [mock.patch.object(descent, "RELEVANCE_RATE", 0.0), mock.patch.object(initialisation, "TELLING_Z", -np.inf)],
    ),
    "Without rank scaling": ({}, [mock.patch.object(trainer, "scaling_for", lambda settings: "minmax")]),
    "Without blur": ({}, [mock.patch.object(refinement, "descend", unblurred)]),
    "Without the tether": ({}, [mock.patch.object(descent, "TETHER", 0.0)]),
    "Quick": ({"effort": "quick"}, []),
    "Thorough": ({"effort": "thorough"}, []),
}


def main() -> int:
    sets = [data for folder in sys.argv[1:] for data in from_path(Path(folder))] or list(map(from_example, EXAMPLES))
    loaded = [data.load(Job()) for data in sets]
    warm_up(Settings())
    print("| Variant | Test accuracy | Change | Categories | Processor seconds a run |\n|---|--:|--:|--:|--:|")
    whole = None
    for title, (values, patches) in VARIANTS.items():
        with ExitStack() as stack:
            for patch in patches:
                stack.enter_context(patch)
            cases, start = product(loaded, FAMILY_TITLES, range(SEEDS)), process_time()
            runs = (
                trainer.train(*data, Settings(family=family, seed=seed, threads=1, **values))
                for data, family, seed in cases
            )
            figures = [(100 * run.test.accuracy, run.classifier.network.size) for run in runs]
        (accuracy, size), seconds = np.mean(figures, axis=0), (process_time() - start) / len(figures)
        whole = whole or accuracy
        print(
            f"| {title} | {accuracy:.2f}% | {accuracy - whole:+.2f} | {size * len(sets):.0f} | {seconds:.2f} |",
            flush=True,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
