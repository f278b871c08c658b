"""The list of families. Their modules load numba, so each is imported only when it is asked for."""

from functools import cache
from importlib import import_module
from typing import cast

from artmap_studio.art.families.contract import Family, LearningFamily, RefinableFamily

FAMILY_TITLES = {"fam": "Boxes (FAM)", "eam": "Ellipsoids (EAM)", "gam": "Gaussians (GAM)"}


@cache
@cache
def family_named(name: str) -> Family:
    return cast(Family, import_module(f"artmap_studio.art.families.{name}"))


def learning_family(name: str) -> LearningFamily:
    return cast(LearningFamily, family_named(name))


def refinable_family(name: str) -> RefinableFamily:
    return cast(RefinableFamily, family_named(name))
