"""How an experiment is repeated, and where it runs."""

from dataclasses import dataclass

from artmap_studio.base.settings import Declared, setting


@dataclass(frozen=True)
class ExperimentSettings(Declared):
    # fmt: off
    replications: int | None = setting(
        None, "Replications", "How many times each run is made, each with the next seed. By default 10, or as many as "
        "the recipe's paper made.", kind=int, low=1, high=1000, only={"folds": (None,)})
    folds: int | None = setting(
        None, "Folds", "Use k-fold cross-validation, by the units of the split, instead of replications "
        "(eq. 2 of the second paper).", kind=int, low=2, high=1000)
    workers: int | None = setting(
        None, "Runs at a time", "How many runs this computer makes at once. By default one for each core, or just one "
        "where a recipe measures time.", kind=int, low=1, high=256, advanced=True, only={"dask": (None,)})
    dask: str | None = setting(
        None, "Dask scheduler", "The address of a Dask scheduler, such as tcp://HOST:8786, whose workers make the runs "
        "instead of this computer. They need this version of ARTMAP Studio, but not the files.", kind=str,
        advanced=True)
    # fmt: on
