"""The ready experiments that reproduce the papers' tables. The list is quick to import, for `--help`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.errors import UserError
from artmap_studio.evolution.settings import Settings

if TYPE_CHECKING:
    from artmap_studio.experiments.design import Experiment


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    description: str
    replications: int
    families: tuple[str, ...]  # the paper's; a recipe with one runs one at a time
    uses_folder: bool
    methods: tuple[str, ...] = ("paper",)

    def build(
        self,
        settings: Settings | None = None,
        families: Sequence[str] = (),
        replications: int | None = None,
        folder: Path | None = None,
    ) -> Experiment:
        """Whatever is left out is as in the paper."""
        from artmap_studio.experiments.papers import modes_table, rivals_table, sampling_tables

        builder = {
            "time-allocation": sampling_tables.time_allocation,
            "sampling-time": sampling_tables.sampling_time,
            "sampling-accuracy": sampling_tables.sampling_accuracy,
            "rivals": rivals_table.rivals,
            "modes": modes_table.modes,
        }[self.name]
        families = list(dict.fromkeys(families or self.families))
        if not set(families) <= set(FAMILY_TITLES) or len(families) > len(self.families):
            amount = "one" if len(self.families) == 1 else "any"
            raise UserError(f"This recipe takes {amount} of the families {', '.join(FAMILY_TITLES)}.")
        settings = settings or Settings()
        if settings.aim == "auto":  # the papers know no cut-off, however rare a class is
            settings = replace(settings, decide="winner")
        return builder(settings, families, replications or self.replications, folder)


# fmt: off
RECIPES = {recipe.name: recipe for recipe in (
    Recipe(
        "time-allocation", "Table I: where the time goes",
        "The share of an evolution's time that goes to training, to validation and to the rest, without sampling.",
        11, ("fam",), True),
    Recipe(
        "sampling-time", "Table II: time saved by sampling",
        "Evolutions with and without sampling of the validation rows, on nine data sets.",
        10, tuple(FAMILY_TITLES), True),
    Recipe(
        "sampling-accuracy", "Table III: accuracy and size",
        "The best network with and without sampling. It is made from the same runs as Table II.",
        10, tuple(FAMILY_TITLES), True),
    Recipe(
        "rivals", "Evolved against semi-supervised networks",
        "GFAM, GEAM and GGAM beside ssFAM, ssEAM and ssGAM, in accuracy, size and time.",
        5, tuple(FAMILY_TITLES), True, ("paper", "complete")),
    Recipe(
        "modes", "Table 1: the three training modes",
        "The second paper's 18 Gaussian problems. With n replications, each has n data sets in n orders.",
        5, ("fam",), False, ("complete", "one-epoch", "validated")),
)}
# fmt: on
