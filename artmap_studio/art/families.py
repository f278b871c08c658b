"""The list of families. Their modules load numba, so each is imported only when it is asked for."""

from importlib import import_module
from typing import cast

from artmap_studio.art.family import Family

FAMILY_TITLES = {"fam": "Boxes (FAM)", "eam": "Ellipsoids (EAM)", "gam": "Gaussians (GAM)"}


def family_named(name: str) -> Family:
    return cast(Family, import_module(f"artmap_studio.art.{name}"))
